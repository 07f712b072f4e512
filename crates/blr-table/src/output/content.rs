//! The rule for every output: it replaces an earlier one of its own kind, and nothing else.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use blr_text::message;
use serde::Deserialize;

use crate::{
    error::{Error, Result},
    read::{Options, Table},
    write::{OutputFile, real_path},
};

/// Columns that together mark a table as results of ours, whatever else it has.
const MARKS: [&[&str]; 4] = [
    &["mean_sd", "mean_lower", "mean_upper"],
    &["actual", "mean", "coverage", "mse"],
    &["draw_1"],
    &["(intercept)"],
];

/// What a file is to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    /// A model.
    Model,
    /// An SVG or a PNG.
    Figure,
    /// An HTML page.
    Report,
    /// A table that ends with these columns.
    Results(&'a [String]),
}

impl Content<'_> {
    /// Refuses a path that this should not be written to, so that it is known before any long work.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if it is one of `inputs`, or holds something of another kind.
    /// [`Error::File`] if it is a folder, or in none.
    pub fn check<'a>(
        self,
        path: &Path,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        self.check_inputs(path, inputs)?;
        let has_content = fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
        if has_content && !OutputFile::is_device(path) && !self.is_in(path) {
            return Err(self.refusal(path, false));
        }
        Ok(())
    }

    pub(super) fn check_inputs<'a>(
        self,
        path: &Path,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        if path.is_dir() {
            return Err(failure("write", path)(io::ErrorKind::IsADirectory.into()));
        }
        if OutputFile::is_device(path) {
            return Ok(());
        }
        let real = real_path(path).map_err(failure("write", path))?;
        // A table in a folder of input is input.
        let may_be_read = matches!(self, Self::Results(_)) && real.exists();
        let holds_it = |input: &PathBuf| {
            let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
            real_path(input)
                .is_ok_and(|input| input == real || (may_be_read && real.starts_with(input)))
        };
        if inputs.into_iter().any(holds_it) { Err(self.refusal(path, true)) } else { Ok(()) }
    }

    /// [Checks](Content::check) `path`, and replaces it with `bytes` atomically.
    ///
    /// # Errors
    ///
    /// As [`Content::check`], and [`Error::File`], with any old file as it was.
    pub fn save(self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check(path, [])?;
        let write = || {
            let mut draft = OutputFile::lock(path, || {})?.draft()?;
            draft.write_all(bytes)?;
            draft.commit()
        };
        write().map_err(failure("write", path))
    }

    /// Tells whether the file at `path` holds something of this kind.
    fn is_in(self, path: &Path) -> bool {
        let is_named = |names: &[&str]| {
            let extension = path.extension().unwrap_or_default();
            names.iter().any(|name| extension.eq_ignore_ascii_case(name))
        };
        let starts_with =
            |byte| start_of(path).is_ok_and(|(_, start)| first_byte(&start) == Some(byte));
        match self {
            Self::Model => (is_named(&["json"]) || starts_with(b'{')) && !is_json_lines(path),
            Self::Figure => is_named(&["svg", "png"]),
            Self::Report => is_named(&["html", "htm"]) || starts_with(b'<'),
            Self::Results(names) => Table::open(&[path], &Options::default()).is_ok_and(|old| {
                let old: Vec<&str> = old.columns().iter().map(|column| &*column.name).collect();
                old.iter().eq(names)
                    || MARKS.iter().any(|marks| marks.iter().all(|mark| old.contains(mark)))
            }),
        }
    }

    fn refusal(self, path: &Path, is_input: bool) -> Error {
        let path = path.display().to_string();
        let (noun, example) = match self {
            Self::Model => ("model", "model.json"),
            Self::Figure => ("figure", "fit.svg"),
            Self::Report => ("report", "report.html"),
            Self::Results(_) => ("table of results", "results.csv"),
        };
        Error::Setting(if is_input && self != Self::Model {
            message!("the {noun} would replace its own input, {path}; name another file")
        } else {
            message!(
                "{path} is not a {noun}, and saving would overwrite it; name another file, such \
                 as {example}"
            )
        })
    }
}

/// Tells whether the file starts with a whole object that is no model, and goes on.
fn is_json_lines(path: &Path) -> bool {
    #[derive(Deserialize)]
    struct Object {
        format_version: Option<u64>,
    }
    let Ok(file) = File::open(path) else { return false };
    let start = BufReader::new(file.take(1 << 16));
    let mut objects = serde_json::Deserializer::from_reader(start).into_iter();
    matches!(objects.next(), Some(Ok(Object { format_version: None }))) && objects.next().is_some()
}

pub(crate) fn failure(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::File { action, path: path.to_owned(), error }
}

/// Returns a file and its first bytes, which have been read from it.
pub(crate) fn start_of(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    Read::by_ref(&mut file).take(256).read_to_end(&mut start)?;
    Ok((file, start))
}

/// Returns the first byte that is neither a space nor a byte-order mark.
pub(crate) fn first_byte(start: &[u8]) -> Option<u8> {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    start.trim_ascii_start().first().copied()
}
