//! Results go to standard output; notes and errors go to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
};

use blr_table::{Error, ModelFile, Result};

use crate::progress;

/// Prints a result and ends its line.
pub(crate) fn print(result: impl Display) -> Result<()> {
    progress::clear();
    let mut out = io::stdout().lock();
    out.write_all(format!("{result}\n").as_bytes())
        .and_then(|()| out.flush())
        .map_err(Error::Output)
}

pub(crate) fn note(note: impl Display) {
    tell("note", note);
}

pub(crate) fn error(error: impl Display) {
    tell("error", error);
}

fn tell(kind: &str, message: impl Display) {
    progress::clear();
    // With standard error closed there is nobody left to tell.
    let _ = io::stderr().write_all(format!("{kind}: {message}\n").as_bytes());
}

/// Takes the right to write a model file, and says so if that means waiting.
pub(crate) fn lock(path: &Path) -> Result<ModelFile> {
    ModelFile::lock(path, || {
        note(format_args!("waiting for another command to finish with {}", path.display()));
    })
}
