//! What stlc's own files share: JSON that starts with the name and the version of its format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub struct Format {
    pub name: &'static str,
    /// The version that is written. Every earlier one is read too.
    pub version: u64,
    /// What a user calls such a file.
    pub noun: &'static str,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct Headed<'a, T> {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    contents: &'a T,
}

pub struct Stored<T> {
    pub version: u64,
    pub contents: T,
}

impl Format {
    pub fn write(&self, contents: &impl Serialize) -> serde_json::Result<Vec<u8>> {
        let header = Header {
            format: self.name.into(),
            version: self.version,
        };
        serde_json::to_vec_pretty(&Headed { header, contents })
    }

    /// Fails with what is wrong with the file.
    pub fn read<T: DeserializeOwned>(&self, text: &str) -> Result<Stored<T>, String> {
        let Self {
            name,
            version: known,
            noun,
        } = self;
        let unreadable = |error: serde_json::Error| match error.is_eof() {
            true if text.trim().is_empty() => "it is empty".into(),
            true => format!("it is cut off at line {}", error.line()),
            false => format!("it is not {noun} ({error})"),
        };
        let Header { format, version } = serde_json::from_str(text).map_err(unreadable)?;
        if format != *name {
            Err(format!("its format is `{format}`, not `{name}`"))
        } else if !(1..=*known).contains(&version) {
            Err(format!(
                "it has format version {version}, and this stlc reads up to version {known}; upgrade stlc"
            ))
        } else {
            let contents =
                serde_json::from_str(text).map_err(|error| format!("it is damaged: {error}"))?;
            Ok(Stored { version, contents })
        }
    }
}
