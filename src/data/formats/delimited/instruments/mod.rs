//! The exports of instruments and simulators that are more than a table under a title.
//!
//! Each is turned into a plain table whose rows stay on their lines, so messages name the right one.

mod campbell;
mod labview;
mod lines;
mod ltspice;
mod plain;
mod rigol;
mod sampling;

pub use plain::{PlainText, Run};

use crate::data::error::Result;
use crate::data::files::TextFile;
use crate::data::options::Format;

pub fn to_plain(file: TextFile, format: &Format) -> Result<PlainText> {
    let mut plain = PlainText {
        file,
        format: format.clone(),
        starts_with_time: false,
        time_unit: None,
        runs: Vec::new(),
    };
    // A script that says where the header and the data are takes the lines as they stand.
    if format.header.is_some() || format.skip.is_some() {
        return Ok(plain);
    }

    // Each leaves any file but its own as it is.
    campbell::locate_header(&mut plain);
    labview::rewrite(&mut plain)?;
    ltspice::rewrite(&mut plain);
    rigol::rewrite(&mut plain)?;
    Ok(plain)
}

/// Whether a file that has these lines has to be rewritten to be a plain table.
pub fn needs_rewriting(lines: &TextFile, format: &Format) -> bool {
    let plain = to_plain(lines.clone(), format);
    !plain.is_ok_and(|plain| plain.file.text.as_bytes() == lines.text.as_bytes())
}
