//! HDF5, through the `hdf5-pure` crate. That includes netCDF-4, and the files of pandas and PyTables.
//!
//! | Part | Its job |
//! |---|---|
//! | `container` | The open file, even if it is cut short, and the limits on a damaged one |
//! | `source` | Its bytes, as the crate asks for them |
//! | `patches` | Headers that the crate would refuse |
//! | `attributes` | Units, scales and even times, under the names that programs give them |
//! | `storage` | Whether a dataset can be read, and how much of it |
//! | `datasets` | Those that have been listed, and the reading of their bytes |
//! | `columns` | A dataset as one array, or as one for each of its columns |
//! | `field` | The values of one such array, from the dataset's bytes |
//! | `pandas` | The names and the index of a data frame |

mod attributes;
mod columns;
mod container;
mod datasets;
mod field;
mod pandas;
mod patches;
mod source;
mod storage;

pub use attributes::Attributes;
pub use container::Container;
use container::refusal;
pub use datasets::Datasets;
use hdf5_pure::{Dataset, Group, Object};

use super::arrays::{self, Array, Convention, Listing, Spacing};
use super::file_format::FileFormat;
use crate::base::context::Context;
use crate::data::error::{DataError, Result};
use crate::data::files::DataFile;
use crate::data::options::LoadRequest;
use crate::data::samples::LoadedFile;

const CLASSIC_NETCDF: [&[u8]; 3] = [b"CDF\x01", b"CDF\x02", b"CDF\x05"];
const MAX_DEPTH: usize = 48;

pub struct Hdf5;

impl FileFormat for Hdf5 {
    fn extensions(&self) -> &[&'static str] {
        &["h5", "hdf5", "hdf", "nc"]
    }

    // The signature may follow a block of the user's own, so the extension counts too.
    fn recognises(&self, file: &DataFile) -> bool {
        file.starts_with(patches::FILE_SIGNATURE)
            || is_classic_netcdf(file)
            || ["h5", "hdf5", "hdf"]
                .iter()
                .any(|it| file.has_extension(it))
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        arrays::load(list(&request.context, file)?, request)
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        arrays::names(context, &list(context, file)?)
    }
}

fn is_classic_netcdf(file: &DataFile) -> bool {
    CLASSIC_NETCDF.iter().any(|it| file.starts_with(it))
}

fn list(context: &Context, file: DataFile) -> Result<Listing> {
    if is_classic_netcdf(&file) {
        let error = DataError::new(file.name(), "this is classic netCDF, which is not read");
        return Err(error.with_hint("`nccopy -k nc4` turns it into netCDF-4, which is"));
    }

    let container = Container::open(context, file)?;
    let mut walk = Walk {
        container: &container,
        datasets: Datasets::new(&container),
        arrays: Vec::new(),
    };
    let _visit = container.parts.visit()?;
    walk.add_group(&container.root(), &[], None)?;
    Ok(container.listing(walk.arrays, walk.datasets, Convention::C))
}

struct Walk<'a> {
    container: &'a Container,
    datasets: Datasets,
    arrays: Vec<Array>,
}

impl Walk<'_> {
    /// `spacing` is what the groups around it state.
    fn add_group(
        &mut self,
        group: &Group,
        path: &[String],
        spacing: Option<Spacing>,
    ) -> Result<()> {
        let attributes = Attributes::new(self.container.check(group.attrs())?);
        let spacing = attributes.spacing().or(spacing);
        let members = self.container.members(group)?;

        if pandas::is_frame(&attributes) {
            let frame = pandas::Frame {
                container: self.container,
                attributes: &attributes,
                members: &members,
                path,
            };
            return frame.add_to(&mut self.datasets, &mut self.arrays);
        }

        for (name, member) in members {
            self.container.count_object(path.len(), MAX_DEPTH)?;
            let added = match member {
                Object::Dataset(dataset) => self.add_dataset(&dataset, path, name, spacing),
                Object::Group(inner) => self.add_group(&inner, &[path, &[name]].concat(), spacing),
                _ => Ok(()),
            };
            self.container.unless_cut_off(added)?;
        }
        Ok(())
    }

    fn add_dataset(
        &mut self,
        dataset: &Dataset,
        path: &[String],
        name: String,
        spacing: Option<Spacing>,
    ) -> Result<()> {
        let slashed = [path, std::slice::from_ref(&name)].concat().join("/");
        let array = Array {
            group: path.into(),
            name,
            aliases: vec![format!("/{slashed}"), slashed],
            ..Array::default()
        };
        let attributes = match dataset.attrs() {
            Ok(attributes) => Attributes::new(attributes),
            Err(error) => {
                return self
                    .datasets
                    .refuse(&mut self.arrays, array, refusal(&error));
            }
        };
        if attributes.is_bare_dimension() {
            return Ok(());
        }

        let array = Array {
            unit: attributes.unit(),
            role: attributes.role(),
            spacing: attributes.spacing().or(spacing),
            ..array
        };
        self.datasets
            .add(&mut self.arrays, array, dataset, &attributes)
    }
}
