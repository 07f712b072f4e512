//! A table of results on its way to a file or a stream.

use std::{
    fmt,
    io::{self, Write},
    path::{Path, PathBuf},
};

use blr_text::message;

use super::{Content, failure};
use crate::{
    error::{Error, Result},
    read::{Column, Kind, Table},
    write::{Columns, Draft, Encoded, Format, OutputFile, TableWriter},
};

/// Where a table of results is to go, and which columns of the input go in front of it.
///
/// Whatever answers rows with numbers calls [`Output::start`] with their names, asks the input for
/// [`Columns::requests`] too, and gives [`Columns::encode`] of each batch to [`Results::write`].
#[derive(Debug)]
pub struct Output<'a> {
    place: Place<'a>,
    format: Format,
    keep: Vec<String>,
    is_raw: bool,
}

#[derive(Debug)]
enum Place<'a> {
    Stream(Sink<'a>),
    File { path: PathBuf, on_wait: fn(&Path) },
}

impl<'a> Output<'a> {
    /// Writes to `out` as the rows come.
    pub fn stream(out: impl Write + Send + 'a, format: Format) -> Self {
        Self::at(Place::Stream(Sink::Stream(Box::new(out))), format)
    }

    /// Writes the file at `path` atomically, in the format of its extension. `on_wait` is called
    /// if another process is writing it.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if it is one of `inputs`, or its format cannot be written.
    /// [`Error::File`] if it is a folder, or in none.
    pub fn file<'b>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'b PathBuf>,
        on_wait: fn(&Path),
    ) -> Result<Self> {
        Content::Results(&[]).check_inputs(path, inputs)?;
        let format = Format::of(path).ok_or_else(|| {
            let path = path.display();
            Error::Setting(message!(
                "{path} names a format that cannot be written; end it in .csv, .parquet or .jsonl"
            ))
        })?;
        Ok(Self::at(Place::File { path: path.to_owned(), on_wait }, format))
    }

    fn at(place: Place<'a>, format: Format) -> Self {
        Self { place, format, keep: Vec::new(), is_raw: false }
    }

    /// Copies these columns of the input in front. `all` is every one, unless one has that name.
    #[must_use]
    pub fn keep(self, keep: Vec<String>) -> Self {
        Self { keep, ..self }
    }

    /// Says whether CSV gets kept text exactly, with no apostrophe for spreadsheets.
    #[must_use]
    pub fn raw(self, is_raw: bool) -> Self {
        Self { is_raw, ..self }
    }

    /// Starts a table with a column of numbers for each of `names`, in answer to `input`.
    ///
    /// # Errors
    ///
    /// If the input lacks a column to keep, and as [`Content::check`].
    pub fn start(
        self,
        input: Option<&Table>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<(Columns, Results<'a>)> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let kept = input.map_or(Ok(Vec::new()), |input| kept(input, &self.keep))?;
        let (sink, path) = match self.place {
            Place::Stream(sink) => (sink, None),
            Place::File { path, on_wait } => {
                Content::Results(&names).check(&path, [])?;
                let draft =
                    OutputFile::lock(&path, || on_wait(&path)).and_then(|file| file.draft());
                (Sink::File(draft.map_err(failure("write", &path))?), Some(path))
            }
        };
        let is_deferred = matches!(&sink, Sink::File(draft) if draft.is_deferred());
        // A device fails as a stream does, by a closed pipe for one.
        let path = path.filter(|_| is_deferred);
        let columns = Columns::new(self.format, kept, names, self.is_raw);
        let writer = TableWriter::new(&columns, sink).map_err(blame(path.as_deref()))?;
        Ok((columns, Results { writer, path }))
    }
}

fn kept(input: &Table, names: &[String]) -> Result<Vec<Column>> {
    let mut kept = Vec::new();
    for name in names {
        match input.column(name) {
            Ok(column) => kept.push(Column { name: name.clone(), ..column.clone() }),
            Err(_) if name == "all" => {
                // A delimiter at the end of each line makes a column with no name and no value.
                let is_real =
                    |column: &&Column| !(column.incidental && column.kind == Kind::Missing);
                kept.extend(input.columns().iter().filter(is_real).cloned());
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(kept)
}

/// A table of results that is being written. Dropped unfinished, it leaves any old file as it was.
#[derive(Debug)]
pub struct Results<'a> {
    writer: TableWriter<Sink<'a>>,
    /// The file that the table will replace.
    path: Option<PathBuf>,
}

impl Results<'_> {
    /// Tells whether the rows stay unseen until the table is finished.
    pub fn is_deferred(&self) -> bool {
        self.path.is_some()
    }

    /// Adds rows.
    ///
    /// # Errors
    ///
    /// [`Error::File`] for a file, and otherwise [`Error::Output`].
    pub fn write(&mut self, rows: Encoded) -> Result<()> {
        self.writer.write(rows).map_err(blame(self.path.as_deref()))
    }

    /// Lets the reader of a stream have the rows so far.
    ///
    /// # Errors
    ///
    /// As [`Results::write`].
    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(blame(self.path.as_deref()))
    }

    /// Ends the table, and puts a file in its place.
    ///
    /// # Errors
    ///
    /// As [`Results::write`].
    pub fn finish(self) -> Result<()> {
        let finished = self.writer.finish().and_then(|sink| match sink {
            Sink::File(draft) => draft.commit(),
            Sink::Stream(_) => Ok(()),
        });
        finished.map_err(blame(self.path.as_deref()))
    }
}

fn blame(path: Option<&Path>) -> impl Fn(io::Error) -> Error {
    move |error| match path {
        Some(path) => failure("write", path)(error),
        None => Error::Output(error),
    }
}

enum Sink<'a> {
    Stream(Box<dyn Write + Send + 'a>),
    File(Draft),
}

impl Sink<'_> {
    fn out(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(out) => out,
            Self::File(draft) => draft,
        }
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out().flush()
    }
}

impl fmt::Debug for Sink<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Sink")
    }
}
