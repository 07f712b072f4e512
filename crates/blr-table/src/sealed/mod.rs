//! JSON with a format version and a checksum, as model files and pickles hold it.

mod checksum;
mod outline;

use std::io::{self, Write};

use blr_text::{Message, Remedy, message};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::error::Category;

use checksum::Seal;
use outline::Outline;

/// The version of the model files that are written, and the newest that can be read.
pub const FORMAT_VERSION: u64 = 2;

/// Writes the keys of `content` between `format_version` and `checksum`.
///
/// # Errors
///
/// Those of `out`.
pub fn write(content: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        format_version: u64,
        #[serde(flatten)]
        content: &'a T,
    }
    let mut json = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut json, Outline::default());
    Versioned { format_version: FORMAT_VERSION, content }.serialize(&mut serializer)?;
    let checksum = serde_json::from_slice::<Seal>(&json)?.computed;
    out.write_all(json.strip_suffix(b"\n}").unwrap_or(&json))?;
    writeln!(out, ",\n  \"checksum\": \"{checksum}\"\n}}")
}

/// Returns the content of `json`, whose type must pass over those two keys.
///
/// # Errors
///
/// Why it is not whole, or not of a known version.
pub fn read<T: DeserializeOwned>(json: &[u8]) -> Result<T, Message> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let seal: Seal = serde_json::from_slice(json).map_err(|error| unreadable(json, &error))?;
    let Some(version) = seal.version.filter(|version| *version > 0) else {
        return Err(message!(
            "it has no `format_version`; {} writes model files",
            Remedy::FitAndSave
        ));
    };
    if version > FORMAT_VERSION {
        return Err(message!(
            "it comes from a newer release: it has format version {version}, and this blr reads up \
             to version {FORMAT_VERSION}; use a newer blr"
        ));
    }
    let content =
        serde_json::from_slice(json).map_err(|error| message!("it is damaged: {error}"))?;
    // Format 1 has no checksum.
    if seal.stated != (version > 1).then_some(seal.computed) {
        return Err("it is damaged: its content does not match its checksum, so it has changed \
                    since it was saved; restore it, or fit it again"
            .into());
    }
    Ok(content)
}

fn unreadable(json: &[u8], error: &serde_json::Error) -> Message {
    match (json.trim_ascii_start().first(), error.classify()) {
        (None, _) => "it is empty".into(),
        (Some(b'{'), Category::Eof) => "it is truncated; restore it, or fit it again".into(),
        (Some(b'{'), _) => message!("it is damaged: {error}"),
        _ => message!("it is not a JSON object; {} writes model files", Remedy::FitAndSave),
    }
}
