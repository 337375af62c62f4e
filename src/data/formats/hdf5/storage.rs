//! Whether a dataset can be read, and how much of it.

use hdf5_pure::{Dataset, Error, Filter, FilterId, Layout};

use super::container::{product, refusal};
use crate::data::error::quoted;
use crate::data::formats::arrays::Content;

/// Space that was never written takes none in the file. This much of it is believed.
const MAX_UNWRITTEN_BYTES: u64 = 1 << 24;
/// Deflate cannot shrink anything by more.
const MAX_RATIO: u64 = 1040;

pub struct Stored {
    pub dataset: Dataset,
    /// As far as the file goes.
    pub shape: Vec<u64>,
    /// How much longer its first long axis was, before the file was cut short.
    pub lost: u64,
    pub bytes: usize,
}

impl From<Error> for Content {
    fn from(error: Error) -> Self {
        refusal(&error)
    }
}

impl Stored {
    /// The error is what the dataset is refused with, while the others can still be read.
    pub fn of(dataset: &Dataset, file_size: u64, is_cut_short: bool) -> Result<Self, Content> {
        let filters = dataset.filter_pipeline()?;
        if let Some(filter) = filters.iter().find_map(unsupported_name) {
            return Err(Content::refused(
                format!("is compressed with {filter}, which is not supported"),
                "`h5repack -f GZIP=4` writes a copy that can be read",
            ));
        }

        let layout = dataset.layout()?;
        let chunk = match &layout {
            Layout::Virtual => {
                let problem = "is a virtual dataset, whose values lie elsewhere";
                return Err(Content::refused(problem, "load the files that hold them"));
            }
            Layout::Chunked { chunk_shape, .. } => product(chunk_shape),
            _ => 0,
        };

        let mut shape = dataset.shape()?;
        let mut lost = 0;
        if is_cut_short && let Some(axis) = shape.iter().position(|length| *length > 1) {
            let kept = length_before_cut(dataset, &layout, &shape, axis, file_size)?;
            if kept < 2 {
                return Err(Content::cut_off());
            }
            lost = shape[axis] - kept;
            shape[axis] = kept;
        }

        let size = dataset.element_size()?;
        let ratio = if filters.is_empty() { 1 } else { MAX_RATIO };
        let max_bytes = file_size.saturating_mul(ratio) + MAX_UNWRITTEN_BYTES;
        if product(&shape).max(chunk).saturating_mul(size.max(1)) > max_bytes {
            let problem = format!("has the shape {shape:?}, which is far more than the file holds");
            return Err(Content::unreadable(problem));
        }
        Ok(Self {
            dataset: dataset.clone(),
            bytes: (product(&shape) * size) as usize,
            shape,
            lost,
        })
    }
}

fn unsupported_name(filter: &Filter) -> Option<String> {
    let number = match filter.id() {
        FilterId::Szip => return Some("SZIP".into()),
        FilterId::Nbit => return Some("the N-bit filter".into()),
        FilterId::Zfp => return Some("ZFP".into()),
        FilterId::Custom(id) => id.get(),
        _ => return None,
    };
    // A name may go on with a version or an address.
    let name = filter.name().and_then(|name| name.split(';').next());
    Some(match name {
        Some(name) => format!("the filter {} ({number})", quoted(name)),
        None => format!("filter {number}"),
    })
}

fn length_before_cut(
    dataset: &Dataset,
    layout: &Layout,
    shape: &[u64],
    axis: usize,
    file_size: u64,
) -> Result<u64, Error> {
    let length = match layout {
        Layout::Contiguous {
            address: Some(address),
            ..
        } => {
            let row_bytes = product(&shape[axis + 1..]).saturating_mul(dataset.element_size()?);
            file_size.saturating_sub(*address) / row_bytes.max(1)
        }
        Layout::Chunked { .. } => {
            // Without all of its index, none of it can be found.
            let Ok(chunks) = dataset.chunks() else {
                return Ok(0);
            };

            let lost = chunks
                .iter()
                .filter(|chunk| chunk.address.saturating_add(chunk.storage_size) > file_size);
            let starts = lost.filter_map(|chunk| chunk.offset.get(axis).copied());
            starts.min().unwrap_or(u64::MAX)
        }
        _ => u64::MAX,
    };
    Ok(length.min(shape[axis]))
}
