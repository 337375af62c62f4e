//! What a regular file holds once it is unpacked, going by its start.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use flate2::bufread::MultiGzDecoder;

use super::location::{DiskFile, FileVersion};
use super::paths::FilePath;

pub const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

/// How much of a file shows what its rows are like, and how well it packs.
const START_BYTES: u64 = 64 << 10;
/// How much better than its start a packed file is taken to pack, if nothing else tells its size.
const MAX_GAIN: usize = 8;

pub struct Outline {
    pub name: String,
    pub file: DiskFile,
    pub is_packed: bool,
    pub start: Vec<u8>,
    /// An estimate, if it is packed.
    pub size: usize,
}

impl Outline {
    /// `None` for a pipe, and for a file that cannot be read. Loading that one says why.
    pub fn of(path: &FilePath) -> Option<Self> {
        let metadata = path.full.metadata().ok()?;
        if path.is_standard_input() || !metadata.is_file() {
            return None;
        }

        let mut handle = File::open(&path.full).ok()?;
        let mut start = Vec::new();
        (&handle).take(START_BYTES).read_to_end(&mut start).ok()?;

        let mut outline = Self {
            name: path.name().into(),
            file: DiskFile {
                path: path.full.clone(),
                version: FileVersion::of(&metadata),
            },
            is_packed: start.starts_with(GZIP_SIGNATURE),
            start,
            size: metadata.len() as usize,
        };
        if outline.is_packed {
            outline.unpack(stated_size(&mut handle).ok()?);
        }
        Some(outline)
    }

    fn unpack(&mut self, stated_size: usize) {
        let packed = std::mem::take(&mut self.start);
        let mut decoder = MultiGzDecoder::new(&packed[..]).take(16 * START_BYTES);
        // It ends in an error, unless this is the whole file.
        _ = decoder.read_to_end(&mut self.start);

        let used = packed.len() - decoder.get_ref().get_ref().len();
        let ratio = self.start.len() as f64 / used.max(1) as f64;
        let extrapolated = (self.size as f64 * ratio) as usize;
        self.size = if used == self.size {
            self.start.len()
        } else if (extrapolated / 2..=extrapolated * 2).contains(&stated_size) {
            stated_size.max(extrapolated)
        } else {
            stated_size.max(extrapolated * MAX_GAIN)
        };
    }
}

/// A gzip file ends in the size of its last member, less any multiple of 4 GiB.
fn stated_size(file: &mut File) -> io::Result<usize> {
    let mut trailer = [0; 4];
    file.seek(SeekFrom::End(-4))?;
    file.read_exact(&mut trailer)?;
    Ok(u32::from_le_bytes(trailer) as usize)
}
