//! The model file's format: JSON whose numbers read back exactly.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use blr::{AnyBackend, generic::Online};
use blr_text::{Message, Remedy, message};
use serde::{Deserialize, Serialize};
use serde_json::{error::Category, ser::Formatter};

use super::{Model, reweight::Refit};
use crate::{
    design::{SavedDesign, Tally},
    error::{Error, Result},
};

/// The version of the model files that are written, and the newest that can be read.
pub const FORMAT_VERSION: u64 = 1;

/// A key that is not known could change what the model means, so it is refused.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved<'a> {
    format_version: u64,
    formula: String,
    rows_taken: u64,
    skipped_rows: u64,
    design: SavedDesign,
    fit: Cow<'a, Online<AnyBackend>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reweighted: Option<Cow<'a, Refit>>,
}

#[derive(Deserialize)]
struct Version {
    format_version: u64,
}

impl Model {
    /// Writes the text of the model's file.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        let saved = Saved {
            format_version: FORMAT_VERSION,
            formula: self.design.formula().to_string(),
            rows_taken: self.tally.taken,
            skipped_rows: self.tally.skipped,
            design: SavedDesign::of(&self.design),
            fit: Cow::Borrowed(&self.online),
            reweighted: self.refit.as_deref().map(Cow::Borrowed),
        };
        saved
            .serialize(&mut serde_json::Serializer::with_formatter(&mut out, Outline::default()))?;
        out.write_all(b"\n")
    }

    /// Reads the text of a model file, which errors call `name`. The model is on the default backend.
    ///
    /// # Errors
    ///
    /// [`Error::BadModel`] if it is truncated, inconsistent, or of a newer version.
    pub fn from_json(name: &str, json: &[u8]) -> Result<Self> {
        let refuse = |reason| Error::BadModel { name: name.to_owned(), reason };
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let saved = serde_json::from_slice::<Saved<'_>>(json);
        let version = match &saved {
            Ok(saved) => Ok(saved.format_version),
            Err(_) => serde_json::from_slice::<Version>(json).map(|found| found.format_version),
        };
        match version {
            Ok(FORMAT_VERSION) => {}
            Ok(version) => {
                return Err(refuse(message!(
                    "it has format version {version}, and this blr reads version {FORMAT_VERSION}; \
                     use a newer blr"
                )));
            }
            Err(error) => return Err(refuse(unreadable(json, &error))),
        }
        let saved = saved.map_err(|error| refuse(message!("it is damaged: {error}")))?;
        Self::restore(saved)
            .map_err(|error| refuse(message!("it is inconsistent: {}", error.message())))
    }

    fn restore(saved: Saved<'_>) -> Result<Self> {
        let online = saved.fit.into_owned();
        let design = saved.design.restore(&saved.formula, online.rows())?;
        if online.summary()?.terms() != Some(&design.basis().terms())
            || online.prior().has_intercept() != design.has_intercept()
        {
            return Err(Error::Unsuitable("its summary is not of its terms".into()));
        }
        let accounted = online.rows().checked_add(saved.skipped_rows);
        if accounted.is_none_or(|rows| rows > saved.rows_taken) {
            return Err(Error::Unsuitable("it holds more rows than it has taken".into()));
        }
        let tally = Tally { taken: saved.rows_taken, skipped: saved.skipped_rows };
        Self { tally, ..Self::assemble(design, online, AnyBackend::default()) }
            .with_refit(saved.reweighted.map(Cow::into_owned))
    }
}

fn unreadable(json: &[u8], error: &serde_json::Error) -> Message {
    match (json.trim_ascii_start().first(), error.classify()) {
        (None, _) => "it is empty".into(),
        (Some(b'{'), Category::Eof) => "it is truncated; restore it, or fit it again".into(),
        (Some(b'{'), Category::Syntax) => message!("it is damaged: {error}"),
        (Some(b'{'), _) => {
            message!("it has no `format_version`; {} writes model files", Remedy::FitAndSave)
        }
        _ => message!("it is not a JSON object; {} writes model files", Remedy::FitAndSave),
    }
}

/// Puts each key of the outer objects on a line, and keeps the long lists inside them compact.
#[derive(Default)]
struct Outline {
    objects: usize,
    arrays: usize,
    /// Whether the innermost object has no key so far.
    is_empty: bool,
}

impl Outline {
    fn is_open(&self) -> bool {
        self.arrays == 0 && self.objects <= 3
    }

    fn new_line<W: Write + ?Sized>(&self, out: &mut W, depth: usize) -> io::Result<()> {
        if self.is_open() { write!(out, "\n{:1$}", "", 2 * depth) } else { Ok(()) }
    }
}

impl Formatter for Outline {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays += 1;
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays -= 1;
        out.write_all(b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.objects += 1;
        self.is_empty = true;
        out.write_all(b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            self.new_line(out, self.objects - 1)?;
        }
        self.objects -= 1;
        out.write_all(b"}")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.is_empty = false;
        out.write_all(if first { b"" } else { b"," })?;
        self.new_line(out, self.objects)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.is_open() { b": " } else { b":" })
    }
}
