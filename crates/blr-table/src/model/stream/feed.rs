//! The rows of a stream on their way into a model. It has no thread and no clock.

use std::{collections::VecDeque, sync::Arc};

use blr::Level;
use blr_text::{Remedy, counted, message};

use super::rows::{Answer, Cursor};
use crate::{
    design::{Design, Purpose, Reader, Variable},
    error::{Error, Result},
    inputs::{Fingerprint, Hashed, Intake, Repeats, RowHasher},
    model::Model,
    read::{Batch, MAX_LEVELS, Request, Table, Texts},
    write::{Columns, Encoded},
};

/// Each new level costs O(p³). Rows that bring more than this many at once are held back until it
/// is clear that the column is no ID, so that one is refused before the summary grows.
const FLOOD: usize = 100;

/// What a stream writes for each row. The last two are running figures.
pub const STREAM_COLUMNS: [&str; 7] = ["actual", "mean", "sd", "lower", "upper", "coverage", "mse"];

/// What a stream says of some consecutive rows.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// One for each row.
    pub rows: Vec<Answer>,
    /// The kept cells of their batch, and the first row's place in it.
    kept: (Arc<[Texts]>, usize),
}

impl Answers {
    /// Returns the rows under [`STREAM_COLUMNS`], with intervals that hold `level`.
    pub fn encode(&self, columns: &Columns, level: &mut Level) -> Encoded {
        let figures = |answer: &Answer| {
            let [mean, sd, lower, upper] = answer.prediction.map_or([f64::NAN; 4], |prediction| {
                let observation = prediction.observation();
                let interval = level.interval(&observation);
                [observation.mean(), observation.sd(), interval.lower, interval.upper]
            });
            [answer.actual, mean, sd, lower, upper, answer.coverage, answer.mse]
        };
        let (figures, (kept, first)) = (Vec::from_iter(self.rows.iter().map(figures)), &self.kept);
        columns.encode(kept, *first..first + figures.len(), figures.as_flattened())
    }
}

/// How a stream's input stands to the rows that the model has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// It follows them. Files are read once beforehand, if that could find a repeat to refuse.
    After(Repeats),
    /// It starts with them, and they are passed over.
    Replay,
}

/// A batch that waits its turn.
#[derive(Debug)]
struct Queued {
    cursor: Cursor,
    kept: Arc<[Texts]>,
    hashes: Vec<u64>,
}

/// Takes the batches of a table, predicts each row, and learns it if it has a target.
#[derive(Debug)]
pub struct Feed<'a> {
    model: &'a mut Model,
    reader: Reader,
    hasher: RowHasher,
    table: &'a Table,
    pass_over: u64,
    /// The rows passed over so far, of those that the model has a record of.
    passed: Fingerprint,
    ready: VecDeque<Queued>,
    /// Batches that are held back, and the levels that there would be with them.
    held: Option<(Vec<Queued>, Vec<Variable>)>,
}

impl<'a> Feed<'a> {
    /// Starts on `table`. The answers carry the cells that `keep` asks for.
    ///
    /// # Errors
    ///
    /// If the table lacks a column, or has a file that the model already holds.
    pub fn new(
        model: &'a mut Model,
        table: &'a Table,
        start: Start,
        keep: &[Request],
    ) -> Result<Self> {
        let reader = Reader::new(&model.design, table, Purpose::Stream, keep);
        reader.requests.iter().try_for_each(|request| table.column(&request.column).map(drop))?;
        let hasher = RowHasher::new(&model.design);
        if start == Start::After(Repeats::Refuse) {
            expect_new(model, table, &reader.requests[..model.design.variables().len()], &hasher)?;
        }
        let pass_over = if start == Start::Replay { model.tally.taken } else { 0 };
        Ok(Self {
            model,
            reader,
            hasher,
            table,
            passed: Fingerprint::default(),
            pass_over,
            ready: VecDeque::new(),
            held: None,
        })
    }

    /// Returns the model of the rows so far.
    pub fn model(&self) -> &Model {
        self.model
    }

    /// Returns the columns to ask the table for.
    pub fn requests(&self) -> &[Request] {
        &self.reader.requests
    }

    /// Call it when the input has ended.
    ///
    /// # Errors
    ///
    /// If a replay has not reached the rows that are new.
    pub fn expect_replayed(&self) -> Result<()> {
        (self.pass_over == 0).ok_or_else(|| {
            Error::Unsuitable(message!(
                "{} ends {} short of those that the state has taken; give the input that it took",
                self.table.name(),
                counted(self.pass_over, "row")
            ))
        })
    }

    /// Passes over rows, and after the last of them checks that they are the model's.
    fn pass(&mut self, hashes: &[u64]) -> Result<()> {
        let taken = self.model.inputs.all;
        let unrecorded = self.pass_over.saturating_sub(taken.rows).min(hashes.len() as u64);
        self.passed = self.passed.then(Fingerprint::of(&hashes[unrecorded as usize..]));
        self.pass_over -= hashes.len() as u64;
        (hashes.is_empty() || self.pass_over > 0 || self.passed == taken).ok_or_else(|| {
            Error::Unsuitable(message!(
                "{} does not start with the {} that the state has taken; give the input that it \
                 took, or leave out {} if these rows are new",
                self.table.name(),
                counted(self.model.tally.taken, "row"),
                Remedy::Replay
            ))
        })
    }

    /// Queues the next batch, or holds it back if it brings a flood of new levels.
    ///
    /// # Errors
    ///
    /// If its levels take the model past a limit, or it shows that a replay is of other rows.
    pub fn receive(&mut self, batch: Batch) -> Result<()> {
        let hashes = self.hasher.hashes(&batch);
        let mut sifted = self.reader.sift_next(batch);
        self.model.tally.add_respelled(&sifted.respelled);
        let passed = self.pass_over.min(sifted.used.len() as u64);
        self.pass(&hashes[..passed as usize])?;
        self.model.remember(self.table.conventions());
        let design = &self.model.design;
        let kept = std::mem::take(&mut sifted.copied).into();
        let cursor = Cursor::new(sifted, passed as usize);
        let block = &cursor.sifted.block;
        let translations = block.translations(design.variables());
        let new_levels = translations
            .iter()
            .map(|(_, codes)| codes.iter().filter(|code| code.is_none()).count());
        let new_levels = new_levels.max().unwrap_or(0);
        if self.held.is_none() && new_levels == 0 {
            self.ready.push_back(Queued { cursor, kept, hashes });
            return Ok(());
        }
        let is_flood = self.held.is_some() || new_levels > FLOOD;
        let (held, levels) =
            self.held.get_or_insert_with(|| (Vec::new(), design.variables().to_vec()));
        Design::observe(levels, &block.seen(), self.table.name())?;
        // Levels that multiply past the limit on coefficients are refused before the summary grows, too.
        design.with(levels.clone(), design.anchor().clone())?;
        let is_last = !is_flood || cursor.sifted.fault.is_some();
        held.push(Queued { cursor, kept, hashes });
        let rows: usize = held.iter().map(|queued| queued.cursor.sifted.used.len()).sum();
        if is_last || rows > 4 * MAX_LEVELS {
            self.release();
        }
        Ok(())
    }

    /// Queues the batches that are held back. Call it when the input pauses or ends.
    pub fn release(&mut self) {
        self.ready.extend(self.held.take().into_iter().flat_map(|held| held.0));
    }

    /// Takes some queued rows, few enough that a signal is not kept waiting, or returns `None` if
    /// there are none. After an error the model and the answers hold every row before the bad one.
    pub fn advance(&mut self) -> Option<(Answers, Result<()>)> {
        let Queued { cursor, kept, hashes } = self.ready.front_mut()?;
        let kept = (Arc::clone(kept), cursor.position);
        let mut answers = Vec::with_capacity(cursor.sifted.used.len().min(1024));
        let mut outcome =
            if cursor.is_done() { Ok(()) } else { self.model.advance(cursor, &mut answers) };
        self.model.inputs.stream(&hashes[kept.1..][..answers.len()]);
        if outcome.is_ok()
            && let Some(done) = self.ready.pop_front_if(|queued| queued.cursor.is_done())
        {
            outcome = done.cursor.sifted.whole().map(drop);
        }
        if outcome.is_err() {
            self.ready.clear();
        }
        Some((Answers { rows: answers, kept }, outcome))
    }
}

/// Refuses files that the model holds. A pipe shows that only when its rows have been learned.
fn expect_new(
    model: &Model,
    table: &Table,
    requests: &[Request],
    hasher: &RowHasher,
) -> Result<()> {
    if !table.is_repeatable() || (model.tally.taken == 0 && table.starts().count() == 1) {
        return Ok(());
    }
    let mut intake = Intake::new(model.inputs.clone(), Repeats::Refuse);
    let hash = |batch| Ok(Hashed::of(&batch, hasher));
    let checked = match table.read(requests, hash, |hashed| intake.take(hashed)) {
        // A bad row stops the stream when it gets there.
        Ok(()) | Err(Error::Read(_)) => intake.finish().map(drop),
        refused => refused,
    };
    checked.map_err(|error| match model.tally.taken {
        0 => error,
        _ => Error::Unsuitable(message!(
            "{}, or {} to pass over all that the state has taken",
            error.message(),
            Remedy::Replay
        )),
    })
}
