//! Results go to standard output; notes and errors go to standard error.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    path::Path,
};

use blr_table::{Error, Model, ModelFile, Result};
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
    ModelFile::lock(path, || waiting(path))
}

pub(crate) fn waiting(path: &Path) {
    note(format!("waiting for another command to finish with {}", path.display()));
}

/// Tells whether whoever read the output has stopped, as `head` does. That is no failure.
pub(crate) fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::Output(error) if error.kind() == ErrorKind::BrokenPipe)
}

/// Saves `model` only if the `rest` of the command succeeds, so that a failed one can be run again.
pub(crate) fn save_if(
    file: &ModelFile,
    model: &Model,
    rest: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let staged = file.stage(model)?;
    match rest() {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        done => staged.commit().and(done),
    }
}
