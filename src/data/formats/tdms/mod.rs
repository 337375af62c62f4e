//! National Instruments' TDMS, after NI's "TDMS File Format Internal Structure".
//!
//! A file is a run of segments. Each may change the list of channels and their properties, and then
//! has chunks of samples in the `layout` that the list gives. Loading reads only the descriptions.
//!
//! No crate is used, since `tedium` 0.2 and `tdms` 0.3 read no DAQmx raw data and apply no scaling.
//! That is how NI's driver logs, and so how most measurements are stored.
//!
//! | Part | Its job |
//! |---|---|
//! | `metadata` | What one segment says of its objects |
//! | `layout` | Where each channel's samples lie within a chunk |
//! | `segments` | The pass over all segments |
//! | `samples` | One channel's samples, from all segments |
//! | `scaling`, `sensors`, `thermocouples` | Raw readings as physical values |

mod layout;
mod metadata;
mod samples;
mod scaling;
mod segments;
mod sensors;
mod thermocouples;

use metadata::{DataType, Properties, Property};
use samples::Samples;
use segments::{Contents, Object};

use super::arrays::{self, Array, Content, Convention, Listing, Spacing};
use super::file_format::FileFormat;
use super::scalar::Scalar;
use crate::base::context::Context;
use crate::base::decimal::Decimal;
use crate::data::error::Result;
use crate::data::files::{DataFile, Reader};
use crate::data::options::LoadRequest;
use crate::data::samples::LoadedFile;
use crate::logic::TimeUnit;

pub struct Tdms;

impl FileFormat for Tdms {
    fn extensions(&self) -> &[&'static str] {
        &["tdms"]
    }

    fn recognises(&self, file: &DataFile) -> bool {
        file.starts_with(segments::SIGNATURE)
            || file.starts_with(segments::INDEX_SIGNATURE)
            || file.has_extension("tdms")
    }

    fn load(&self, file: DataFile, request: &LoadRequest) -> Result<LoadedFile> {
        arrays::load(list(&request.context, file)?, request)
    }

    fn column_names(&self, context: &Context, file: DataFile) -> Result<Vec<String>> {
        arrays::names(context, &list(context, file)?)
    }
}

fn list(context: &Context, file: DataFile) -> Result<Listing> {
    let name = file.name().to_owned();
    let location = file.into_location();
    let contents = Contents::read(context, &mut Reader::open(&name, &location)?)?;

    let mut arrays = Vec::new();
    let mut channels = Vec::new();
    for (number, object) in contents.objects.iter().enumerate() {
        if let [group, name] = &object.path[..] {
            arrays.push(array(group, name, object, contents.is_cut_short));
            channels.push(number);
        }
    }

    Ok(Listing {
        file: name.clone(),
        arrays,
        convention: Convention::C,
        is_cut_short: contents.is_cut_short,
        store: Box::new(Samples {
            context: context.clone(),
            name,
            location,
            contents,
            channels,
        }),
    })
}

fn array(group: &str, name: &str, channel: &Object, is_cut_short: bool) -> Array {
    let properties = &channel.properties;
    let unit = ["unit_string", "NI_UnitDescription", "unit", "Unit", "units"]
        .into_iter()
        .find_map(|name| properties.text(name).filter(|unit| !unit.is_empty()));
    let index = channel.index.as_ref();

    Array {
        group: vec![group.into()],
        name: name.into(),
        aliases: vec![format!("{group}/{name}")],
        shape: vec![channel.samples as usize],
        lost: match index {
            Some(index) if is_cut_short => index.count as usize,
            _ => 0,
        },
        unit: unit.unwrap_or_default().into(),
        content: match index.map(|index| index.data_type) {
            Some(DataType::Number(Scalar::Bool)) => Content::Truths,
            Some(DataType::Text) => Content::Words,
            Some(DataType::Timestamp) => Content::Timestamps,
            Some(DataType::Complex { .. }) => Content::complex(),
            _ => Content::Numbers,
        },
        spacing: waveform(properties),
        ..Array::default()
    }
}

fn waveform(properties: &Properties) -> Option<Spacing> {
    // A spectrum is a waveform too, along an axis of hertz.
    let unit = match properties.text("wf_xunit_string") {
        None | Some("") => TimeUnit::Second,
        Some(word) => TimeUnit::from_word(word)?,
    };
    let date = match properties.get(metadata::START_TIME) {
        Some(Property::Timestamp(time)) if time.is_date() => time.nanoseconds(),
        _ => None,
    };

    let start = properties.number("wf_start_offset").unwrap_or(0.0);
    let step = properties.number("wf_increment")?;
    Some(Spacing {
        date: date
            .filter(|_| unit == TimeUnit::Second)
            .map(|nanoseconds| Decimal::new(nanoseconds.into(), -9)),
        ..Spacing::new(start, step, Some(unit))?
    })
}
