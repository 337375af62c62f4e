//! Tells the files of an earlier build from the user's own files of the same names.

use std::fmt::Display;
use std::io;
use std::path::Path;

use memchr::memmem;
use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::replace::check_writable;

/// The first words of the header, of the C and of the Python and Rust modules, in every release.
const BANNER: &str = "Monitors written by `stlc build`.";

pub fn unwritable(path: &Path, reason: impl Display) -> Diagnostic {
    Diagnostic::unplaced(format!("cannot write {}: {reason}", path.display()))
}

/// Refuses a path that a build of `library` could not write, or not without a loss.
pub fn check_replaceable(path: &Path, library: &str) -> Result<()> {
    check_writable(path).map_err(|error| unwritable(path, error))?;

    match std::fs::read(path) {
        // Nothing is lost with an empty file.
        Ok(bytes) if bytes.is_empty() || is_built(path, &bytes, library) => Ok(()),
        Ok(_) => Err(
            unwritable(path, "it exists, and `stlc build` did not write it")
                .hint("give `--out` a folder of its own, or rename the script"),
        ),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(unwritable(path, error)),
    }
}

fn is_built(path: &Path, bytes: &[u8], library: &str) -> bool {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("h" | "c") => bytes.starts_with(format!("/* {BANNER}").as_bytes()),
        Some("py") => bytes.starts_with(format!("\"\"\"{BANNER}").as_bytes()),
        Some("rs") => bytes.starts_with(format!("//! {BANNER}").as_bytes()),
        Some("json") => serde_json::from_slice(bytes).is_ok_and(|manifest: Value| {
            manifest["library"] == library
                && manifest["abi_version"].is_number()
                && manifest["exports"].is_array()
        }),
        // The object and both libraries define these two functions, for every target.
        _ => ["abi_version", "fingerprint"].iter().all(|function| {
            memmem::find(bytes, format!("{library}_{function}\0").as_bytes()).is_some()
        }),
    }
}
