//! MATLAB's MAT-files, after The MathWorks' "MAT-File Format".
//!
//! Version 7.3 is HDF5, which `hdf5-pure` reads. The others are read here: `matfile` 0.5 has neither
//! version 4, in which solvers write their results, nor structs or text, and `matrw` 0.1 has no
//! version 4 either. Both decode every variable on opening.
//!
//! | Part | Its job |
//! |---|---|
//! | `v4` | Level 4: matrices, one after another |
//! | `solver` | The results of Dymola and OpenModelica, which are level 4 files |
//! | `v5` | Level 5, which MATLAB calls versions 6 and 7 |
//! | `elements` | Its tagged elements, and their compression |
//! | `classes` | The arrays within one of its variables |
//! | `v73` | Version 7.3 |
//! | `variables` | What those two versions share: names, objects, and the structs that Simulink logs to |

mod classes;
mod elements;
mod solver;
mod v4;
mod v5;
mod v73;
mod variables;

use super::arrays::{self, Listing};
use super::file_format::FileFormat;
use super::scalar::ByteOrder;
use crate::base::context::Context;
use crate::data::channels;
use crate::data::error::{DataError, Result};
use crate::data::files::DataFile;
use crate::data::options::LoadRequest;
use crate::data::samples::LoadedFile;

pub struct Mat;

enum Version {
    Four,
    Five(ByteOrder),
    Hdf5,
    OctaveText,
}

impl Version {
    fn of(file: &DataFile) -> Option<Self> {
        let header = file.first_bytes(v5::HEADER_BYTES).ok()?;
        let is_named = file.has_extension("mat");
        // Text never has a zero among its first four bytes, and a level 4 file always has.
        if header.first_chunk::<4>()?.contains(&0) {
            let is_result = header.get(20..27) == Some(b"Aclass\0");
            return (is_named || is_result).then_some(Self::Four);
        }

        match header.get(124..) {
            Some(b"\x00\x01IM") => Some(Self::Five(ByteOrder::Little)),
            Some(b"\x01\x00MI") => Some(Self::Five(ByteOrder::Big)),
            Some(b"\x00\x02IM" | b"\x02\x00MI") => Some(Self::Hdf5),
            _ if !is_named => None,
            _ if header.starts_with(b"MATLAB ") => Some(Self::Five(ByteOrder::Little)),
            _ if header.starts_with(b"# Created by Octave") => Some(Self::OctaveText),
            _ => None,
        }
    }
}

enum Opened {
    Arrays(Listing),
    Results(solver::Results),
}

fn open(context: &Context, file: DataFile) -> Result<Opened> {
    let name = file.name().to_owned();
    match Version::of(&file) {
        Some(Version::Hdf5) => v73::list(context, file).map(Opened::Arrays),
        Some(Version::Five(order)) => v5::list(context, file, order).map(Opened::Arrays),
        Some(Version::OctaveText) => {
            let error = DataError::new(&name, "this is Octave's text format, not a MAT-file");
            Err(error.with_hint("write it with `save -v7`"))
        }
        Some(Version::Four) | None => {
            let matrices = v4::Matrices::read(&file.into_bytes()?).map_err(|it| it.at(&name))?;
            if solver::is_result(&matrices) {
                solver::Results::read(&name, &matrices).map(Opened::Results)
            } else {
                Ok(Opened::Arrays(matrices.into_listing(name)))
            }
        }
    }
}

impl FileFormat for Mat {
    fn extensions(&self) -> &[&'static str] {
        &["mat"]
    }

    fn recognises(&self, file: &DataFile) -> bool {
        Version::of(file).is_some()
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        let name = file.name().to_owned();
        match open(&request.context, file)? {
            Opened::Arrays(listing) => arrays::load(listing, request),
            Opened::Results(results) => {
                results.check_time(&name, request)?;
                channels::load(&name, results.catalog, Box::new(results.decoder), request)
            }
        }
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        match open(context, file)? {
            Opened::Arrays(listing) => arrays::names(context, &listing),
            Opened::Results(results) => Ok(results.catalog.names()),
        }
    }
}
