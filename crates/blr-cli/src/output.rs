//! Results go to standard output; notes and errors go to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
};

use blr_table::{Error, ModelFile, Result};
use blr_text::{Message, Printed};

use crate::{progress, wording};

/// Prints a result and ends its line.
pub(crate) fn print(result: impl Display) -> Result<()> {
    progress::clear();
    let mut out = io::stdout().lock();
    out.write_all(format!("{result}\n").as_bytes())
        .and_then(|()| out.flush())
        .map_err(Error::Output)
}

/// Prints a result as text or as JSON, and its notes to standard error.
pub(crate) fn result(result: impl Printed, as_json: bool) -> Result<()> {
    let result = result.worded(wording::flag);
    print(if as_json { result.to_json() } else { result.to_string() })?;
    result.notes().iter().cloned().for_each(note);
    Ok(())
}

pub(crate) fn note(note: impl Into<Message>) {
    tell("note", note);
}

pub(crate) fn error(error: Message) {
    tell("error", error);
}

fn tell(kind: &str, message: impl Into<Message>) {
    let message = message.into().worded(wording::flag);
    progress::clear();
    // With standard error closed there is nobody left to tell.
    let _ = io::stderr().write_all(format!("{kind}: {message}\n").as_bytes());
}

/// Takes the right to write a model file, and says so if that means waiting.
pub(crate) fn lock(path: &Path) -> Result<ModelFile> {
    ModelFile::lock(path, || {
        note(format!("waiting for another command to finish with {}", path.display()));
    })
}
