//! One or several sources, read as one table.

use std::{
    collections::BTreeMap,
    fmt,
    io::Read,
    ops::ControlFlow,
    path::Path,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use blr_text::{Message, counted, message};

use super::{
    batch::{Batch, Request},
    column::{Column, Kind},
    error::{Place, Problem, ReadError},
    folder,
    note::Note,
    open,
    options::{Conventions, Options},
    partition::Plan,
    pipeline,
    profile::{Style, unanimous},
    source::{self, Part, Parts, Source, Wanted},
};

/// How long [`Table::follow`] stays silent while no rows come.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);

/// The rows of one or several sources, one source after another.
///
/// Sources may differ in format, dialect, column order and letter case. Clones share their sources.
#[derive(Clone)]
pub struct Table {
    sources: Arc<[Box<dyn Source>]>,
    columns: Vec<Column>,
    /// The columns that start empty, once they have been judged by their later cells.
    revised: Arc<[OnceLock<Column>]>,
    options: Options,
    /// The notes on folders.
    passed_over: Vec<Message>,
    /// The notes on sources that the listener has had.
    told: Arc<Mutex<Vec<Note>>>,
}

/// What [`Table::follow`] reports.
#[derive(Clone, Debug)]
pub enum Event {
    /// Rows have arrived.
    Rows(Batch),
    /// No row is waiting. Reported as soon as that is so, and then every tenth of a second.
    Idle,
}

impl Table {
    /// Opens files, where `-` is standard input. Each one's format is recognised by its content.
    ///
    /// A folder stands for its tables in name order, and Hive's `key=value` folders in it give columns.
    ///
    /// # Errors
    ///
    /// If there is no path, or a source cannot be read, is empty or is damaged.
    pub fn open(paths: &[impl AsRef<Path>], options: &Options) -> Result<Self, ReadError> {
        let (mut sources, mut passed_over) = (Vec::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            if path != "-" && path.is_dir() {
                sources.extend(folder::open(path, options, &mut passed_over)?);
            } else {
                sources.push(open::path(path, options)?);
            }
        }
        if let Some(listener) = options.listener {
            passed_over.iter().cloned().for_each(listener);
        }
        Ok(Self { passed_over, ..Self::of(sources, options)? })
    }

    /// Opens any stream of bytes as [`Table::open`] does a pipe. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// If the stream cannot be read, is empty or is damaged.
    pub fn from_reader(
        name: &str,
        reader: impl Read + Send + 'static,
        options: &Options,
    ) -> Result<Self, ReadError> {
        Self::of(vec![open::stream(name, Box::new(reader), options)?], options)
    }

    /// Makes a table of Arrow record batches, without copying them. Errors call it `name`.
    ///
    /// A dictionary column is of [`Kind::Text`](super::Kind::Text), since its owner declared it to be
    /// categories. A column of a type that cannot be read is an error only if it is requested.
    ///
    /// # Errors
    ///
    /// If a batch does not have the types of `schema`.
    #[cfg(feature = "arrow")]
    pub fn from_arrow(
        name: &str,
        schema: arrow_schema::SchemaRef,
        batches: Vec<arrow_array::RecordBatch>,
        options: &Options,
    ) -> Result<Self, ReadError> {
        Self::of(
            vec![Box::new(super::arrow::Frame::new(name, &schema, batches, options)?)],
            options,
        )
    }

    fn of(sources: Vec<Box<dyn Source>>, options: &Options) -> Result<Self, ReadError> {
        let Some((first, others)) = sources.split_first() else {
            let place =
                Place { source: "the list of files".to_owned(), position: None, column: None };
            return Err(ReadError::new(place, Problem::Empty));
        };
        let mut columns = first.schema().header.columns.clone();
        // Numbers in any source outrank words, so that a stray word is reported wherever it is.
        for header in others.iter().map(|source| &source.schema().header) {
            for column in &mut columns {
                if let Ok(index) = header.find(&column.name) {
                    column.widen(&header.columns[index]);
                }
            }
        }
        let revised = columns.iter().map(|_| OnceLock::new()).collect();
        let (sources, options, (passed_over, told)) =
            (sources.into(), options.clone(), Default::default());
        let table = Self { sources, columns, revised, options, passed_over, told };
        table.tell();
        Ok(table)
    }

    /// Returns notes on what has been passed over so far, such as titles, units and other files in
    /// a folder. Comments among the rows and text below them are known only after a read.
    pub fn notes(&self) -> Vec<Message> {
        self.passed_over.iter().cloned().chain(self.source_notes().map(|(_, note)| note)).collect()
    }

    /// Words each note for the first source that has it.
    fn source_notes(&self) -> impl Iterator<Item = (Note, Message)> {
        let mut notes = BTreeMap::new();
        for schema in self.sources.iter().map(|source| source.schema()) {
            for (note, lines) in schema.notes() {
                notes.entry(note).or_insert_with(|| (note.message(&schema.origin, &lines), 0)).1 +=
                    1;
            }
        }
        notes.into_iter().map(|(note, (first, sources))| match sources - 1 {
            0 => (note, first),
            others => (note, message!("{} (likewise in {})", first, counted(others, "other file"))),
        })
    }

    fn tell(&self) {
        let Some(listener) = self.options.listener else { return };
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        for (note, message) in self.source_notes() {
            if !told.contains(&note) {
                told.push(note);
                listener(message);
            }
        }
    }

    /// Returns the name of the first source.
    pub fn name(&self) -> &str {
        &self.sources[0].schema().origin.name
    }

    /// Returns the place of line or row 1 in each source.
    pub fn starts(&self) -> impl Iterator<Item = super::Place> {
        self.sources.iter().map(|source| source.schema().origin.place(Some(1), None))
    }

    /// Returns the columns of the first source, with their kinds judged from all the sources.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Returns the column with exactly this name, or else the one with it in another letter case.
    /// If it starts empty, its kind is judged by its first values further down.
    ///
    /// # Errors
    ///
    /// [`Problem::UnknownColumn`] or [`Problem::AmbiguousColumn`].
    pub fn column(&self, name: &str) -> Result<&Column, ReadError> {
        let index = find(&*self.sources[0], name)?;
        let column = &self.columns[index];
        if column.kind != Kind::Missing {
            return Ok(column);
        }
        Ok(self.revised[index].get_or_init(|| {
            let kinds = self.sources.iter().filter_map(|source| {
                Some(source::profile(&**source, find(&**source, name).ok()?).kind)
            });
            Column { kind: kinds.max().unwrap_or(Kind::Missing), ..column.clone() }
        }))
    }

    /// Returns how the cells have been read, for [`Options::remembered`]. Ask after a read, since a
    /// cell far down may settle a convention. Where the table shows none, or its columns disagree,
    /// the one that was remembered stays.
    pub fn conventions(&self) -> Conventions {
        let of_kind = |kind| {
            let all = self.sources.iter().flat_map(|source| source.schema().known_profiles());
            all.filter(move |profile| profile.kind == kind)
        };
        let marks = of_kind(Kind::Number).filter_map(|profile| *profile.decimal.get()?);
        let orders = of_kind(Kind::Date).filter_map(|profile| *profile.date_order.get()?);
        let Options { decimal, date_order, remembered, .. } = &self.options;
        Conventions {
            missing: self.options.markers(),
            decimal: decimal.or(unanimous(marks)).or(remembered.decimal),
            date_order: date_order.or(unanimous(orders)).or(remembered.date_order),
        }
    }

    /// Returns whether the table can be read more than once.
    pub fn is_repeatable(&self) -> bool {
        self.sources.iter().all(|source| source.is_repeatable())
    }

    /// Reads the requested columns: `map` gets each batch on the current rayon pool, and `consume`
    /// gets its results in the order of the rows, on the calling thread.
    ///
    /// Batches do not depend on the number of threads, and a small table never touches the pool.
    ///
    /// # Errors
    ///
    /// The first error in the order of the rows, from the table, `map` or `consume`. Every row
    /// before a bad one has been consumed. A column that any source lacks is reported before any row.
    pub fn read<T: Send, E: Send + From<ReadError>>(
        &self,
        requests: &[Request],
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        consume: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        pipeline::run(self.parts(&self.resolve(requests)?), map, consume).inspect(|()| self.tell())
    }

    /// Reads the requested columns as the rows arrive, until the input ends or `consume` breaks.
    ///
    /// Open a pipe with [`Access::Live`](super::Access::Live) for this. A thread reads and converts
    /// ahead of `consume`; after a break it ends when the pipe next gives a row or closes.
    ///
    /// # Errors
    ///
    /// As for [`Table::read`].
    pub fn follow<E: From<ReadError>>(
        &self,
        requests: &[Request],
        mut consume: impl FnMut(Event) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let (table, wanted) = (self.clone(), self.resolve(requests)?);
        let (sender, receiver) = mpsc::sync_channel(2);
        let reader = thread::Builder::new().spawn(move || {
            for part in table.parts(&wanted) {
                let (batch, error) = (part?.convert)();
                if batch.rows() > 0 && sender.send(batch).is_err() {
                    break;
                }
                error.map_or(Ok(()), Err)?;
            }
            Ok::<(), ReadError>(())
        });
        let reader = reader.map_err(|error| self.sources[0].schema().origin.io_error(error))?;
        let mut patience = IDLE_INTERVAL;
        loop {
            let event;
            (event, patience) = match receiver.recv_timeout(patience) {
                Ok(batch) => (Event::Rows(batch), Duration::ZERO),
                Err(RecvTimeoutError::Timeout) => (Event::Idle, IDLE_INTERVAL),
                Err(RecvTimeoutError::Disconnected) => break,
            };
            if consume(event)?.is_break() {
                return Ok(());
            }
        }
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        self.tell();
        Ok(())
    }

    /// Finds the requested columns in every source.
    fn resolve(&self, requests: &[Request]) -> Result<Vec<Plan>, ReadError> {
        let in_source = |source: &dyn Source| {
            let wanted = |request: &Request| {
                let (schema, column) = (source.schema(), find(source, &request.column)?);
                let name = &schema.header.columns[column].name;
                let (profile, Request { reading, dates, .. }) =
                    (source::profile(source, column), request);
                // A length of time may have been learned as a time of day.
                let problem =
                    match (dates.filter(|_| profile.style != Style::Durations), profile.kind) {
                        (Some(true), Kind::Number) => Problem::NumbersForDates,
                        (Some(false), Kind::Date) => Problem::DatesForNumbers,
                        _ => return Ok(Wanted { column, reading: *reading, dates: *dates }),
                    };
                Err(ReadError::new(schema.origin.place(None, Some(name)), problem))
            };
            Ok(Plan::new(source, requests.iter().map(wanted).collect::<Result<_, _>>()?))
        };
        self.sources.iter().map(|source| in_source(&**source)).collect()
    }

    /// Returns the parts of every source in turn, and reports progress as they are fetched.
    fn parts<'a>(&'a self, plans: &'a [Plan]) -> impl Iterator<Item = Result<Part<'a>, ReadError>> {
        let total: Option<u64> = self.sources.iter().map(|source| source.schema().size).sum();
        let mut finished = 0;
        self.sources.iter().zip(plans).flat_map(move |(source, plan)| {
            let before = finished;
            finished += source.schema().size.unwrap_or(0);
            let parts = source
                .parts(&plan.stored)
                .unwrap_or_else(|error| -> Parts<'a> { Box::new(std::iter::once(Err(error))) });
            parts.map(move |part| {
                let Part { convert, bytes, done } = part?;
                if let Some(report) = &self.options.progress {
                    (report.0)(before + done, total);
                }
                Ok(Part {
                    convert: Box::new(move || plan.complete(&**source, convert())),
                    bytes,
                    done,
                })
            })
        })
    }
}

fn find(source: &dyn Source, name: &str) -> Result<usize, ReadError> {
    let schema = source.schema();
    schema.header.find(name).map_err(|problem| schema.origin.error(problem))
}

impl fmt::Debug for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Table")
            .field("name", &self.name())
            .field("columns", &self.columns)
            .finish_non_exhaustive()
    }
}
