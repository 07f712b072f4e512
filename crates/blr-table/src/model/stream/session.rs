//! One run of a stream: when to answer, when to save, and when to stop.

use std::{
    io::Write,
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use super::{answers::Answers, rows::Cursor};
use crate::{
    design::{Design, Purpose, Reader, Sifted, Tally, Variable},
    error::{Error, Result, counted},
    model::{Model, ModelFile, checked_level},
    read::{Event, MAX_LEVELS, Problem, Table},
};

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// The batches of answers that may wait for the writer.
const MOST_UNWRITTEN: usize = 16;

/// Each new level costs O(p³). Rows that bring more than this many at once are held back until it
/// is clear that the column is no ID, so that one is refused before the summary grows.
const FLOOD: usize = 100;

/// What looks after a running stream.
#[derive(Clone, Copy, Debug)]
pub struct Watch<'a> {
    /// Where the model is saved: after the first rows, every two seconds, and however the stream ends.
    pub state: Option<&'a ModelFile>,
    /// Set this to end the stream after the rows in hand.
    pub stop: &'a AtomicBool,
    /// How many rows at the start of the table to pass over, because they have been taken before.
    pub pass_over: u64,
}

impl Model {
    /// Predicts each row of `table` as it arrives, writes a CSV row of
    /// [`STREAM_COLUMNS`](super::STREAM_COLUMNS) to `out`, and learns the row if it has a target.
    /// Returns the rows of this run. Open a pipe with [`Access::Live`](crate::read::Access::Live).
    ///
    /// # Errors
    ///
    /// If a row is at fault, or the output or the state cannot be written. The model then holds
    /// every row before that, and has been saved if it could be.
    pub fn stream(
        &mut self,
        table: &Table,
        out: impl Write + Send + 'static,
        watch: Watch<'_>,
    ) -> Result<Tally> {
        let (reader, before) = (Reader::new(&self.design, table, Purpose::Stream, &[]), self.tally);
        reader.requests.iter().try_for_each(|request| table.column(&request.column).map(drop))?;
        let mut session = Session {
            answers: Answers::start(out, checked_level(self.online.scores().level())?)?,
            model: self,
            watch,
            saved: before,
            next_save: Instant::now(),
            held: None,
        };
        let mut was_idle = false;
        let followed = table.follow(&reader.requests, |event| {
            let is_idle = matches!(event, Event::Idle);
            match event {
                Event::Rows(batch) => session.receive(reader.sift(batch), table.name())?,
                // The first `Idle` may only mean that the reading thread is a moment behind.
                Event::Idle if was_idle => session.release()?,
                Event::Idle => {}
            }
            was_idle = is_idle;
            session.keep_up()?;
            Ok(if session.is_stopped() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        });
        session.finish(followed)?;
        if session.watch.pass_over > 0 && !session.is_stopped() {
            return Err(Error::Unsuitable(format!(
                "{} ends {} short of those that the state has taken; give the input that it took",
                table.name(),
                counted(session.watch.pass_over, "row")
            )));
        }
        Ok(Tally {
            taken: self.tally.taken - before.taken,
            skipped: self.tally.skipped - before.skipped,
        })
    }
}

struct Session<'a> {
    model: &'a mut Model,
    watch: Watch<'a>,
    answers: Answers,
    /// What the state file has taken.
    saved: Tally,
    next_save: Instant,
    /// Batches that are held back, and the levels that there would be with them.
    held: Option<(Vec<Cursor>, Vec<Variable>)>,
}

impl Session<'_> {
    fn is_stopped(&self) -> bool {
        self.watch.stop.load(Ordering::Relaxed)
    }

    fn receive(&mut self, sifted: Sifted, source: &str) -> Result<()> {
        let passed = self.watch.pass_over.min(sifted.used.len() as u64);
        self.watch.pass_over -= passed;
        let (cursor, variables) =
            (Cursor::new(sifted, passed as usize), self.model.design.variables());
        let block = &cursor.sifted.block;
        let floods = |(_, codes): &(usize, Vec<Option<usize>>)| {
            codes.iter().filter(|code| code.is_none()).count() > FLOOD
        };
        let translations = block.translations(variables);
        if self.held.is_none() && translations.iter().all(|(_, codes)| !codes.contains(&None)) {
            return self.take(cursor);
        }
        let is_flood = self.held.is_some() || translations.iter().any(floods);
        let (held, levels) = self.held.get_or_insert_with(|| (Vec::new(), variables.to_vec()));
        Design::observe(levels, &block.seen(), source)?;
        // Levels that multiply past the limit on coefficients are refused before the summary grows, too.
        self.model.design.with(levels.clone(), self.model.design.anchor().clone())?;
        let is_last = !is_flood || cursor.sifted.fault.is_some();
        held.push(cursor);
        let rows: usize = held.iter().map(|cursor| cursor.sifted.used.len()).sum();
        if is_last || rows > 4 * MAX_LEVELS { self.release() } else { Ok(()) }
    }

    fn release(&mut self) -> Result<()> {
        self.held
            .take()
            .into_iter()
            .flat_map(|held| held.0)
            .try_for_each(|cursor| self.take(cursor))
    }

    fn take(&mut self, mut cursor: Cursor) -> Result<()> {
        while !cursor.is_done() {
            if self.is_stopped() {
                return Ok(());
            }
            let mut answers = Vec::with_capacity(cursor.sifted.used.len().min(1024));
            let advanced = self.model.advance(&mut cursor, &mut answers);
            self.answers.send(answers);
            advanced?;
            self.keep_up()?;
        }
        cursor.sifted.fault.map_or(Ok(()), Err)
    }

    fn wait_for_writer(&mut self, most: usize) -> Result<()> {
        self.answers.wait(most, || self.watch.stop.load(Ordering::Relaxed))
    }

    fn keep_up(&mut self) -> Result<()> {
        let is_due = self.watch.state.is_some()
            && self.model.tally != self.saved
            && Instant::now() >= self.next_save;
        // A row that the state has taken is not replayed, so its answer must be out first.
        self.wait_for_writer(if is_due { 0 } else { MOST_UNWRITTEN })?;
        if is_due { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        let started = Instant::now();
        self.watch.state.map_or(Ok(()), |state| state.save(self.model))?;
        // A large model spends at most a tenth of its time on being saved.
        self.next_save = Instant::now() + SAVE_INTERVAL.max(9 * started.elapsed());
        self.saved = self.model.tally;
        Ok(())
    }

    /// Takes what is held, writes what is unwritten and saves, whatever ended the stream.
    fn finish(&mut self, followed: Result<()>) -> Result<()> {
        let ended = match &followed {
            Err(Error::Read(error)) if matches!(error.problem(), Problem::TooManyLevels) => {
                followed
            }
            Ok(()) | Err(Error::Read(_)) => self.release().and(followed),
            Err(_) => followed,
        };
        let written = self.wait_for_writer(0);
        if ended.is_ok() || self.model.tally != self.saved {
            self.save()?;
        }
        ended.and(written)
    }
}
