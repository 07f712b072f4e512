//! One run of a stream: when to answer, when to save, and when to stop.

mod answers;

use std::{
    io,
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use answers::Answers;
use blr_table::{
    Error, Feed, ModelFile, Result, Tally, checked_level,
    read::{Event, Problem, Table},
};
use blr_text::{counted, message};

use crate::signals;

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// The batches of answers that may wait for the writer.
const MOST_UNWRITTEN: usize = 16;

/// Answers each row of `table` on standard output as it arrives, until the table ends or a signal
/// comes, and returns the rows of this run. The model is saved to `state` after the first rows,
/// every two seconds, and however the stream ends.
pub(crate) fn run(feed: Feed<'_>, table: &Table, state: Option<&ModelFile>) -> Result<Tally> {
    let (requests, before) = (feed.requests().to_vec(), feed.model().tally());
    let mut session = Session {
        stop: signals::catch_interruptions(),
        answers: Answers::start(
            io::stdout(),
            checked_level(feed.model().online().scores().level())?,
        )?,
        feed,
        state,
        saved: before,
        next_save: Instant::now(),
    };
    let mut was_idle = false;
    let followed = table.follow(&requests, |event| {
        let is_idle = matches!(event, Event::Idle);
        match event {
            Event::Rows(batch) => session.feed.receive(batch)?,
            // The first `Idle` may only mean that the reading thread is a moment behind.
            Event::Idle if was_idle => session.feed.release(),
            Event::Idle => {}
        }
        was_idle = is_idle;
        session.take()?;
        session.keep_up()?;
        Ok(if session.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    });
    session.finish(followed)?;
    if session.feed.rows_to_pass() > 0 && !session.is_stopped() {
        return Err(Error::Unsuitable(message!(
            "{} ends {} short of those that the state has taken; give the input that it took",
            table.name(),
            counted(session.feed.rows_to_pass(), "row")
        )));
    }
    let after = session.feed.model().tally();
    Ok(Tally { taken: after.taken - before.taken, skipped: after.skipped - before.skipped })
}

struct Session<'a, 'b> {
    feed: Feed<'a>,
    state: Option<&'b ModelFile>,
    /// Set by a signal, to end the stream after the rows in hand.
    stop: Arc<AtomicBool>,
    answers: Answers,
    /// What the state file has taken.
    saved: Tally,
    next_save: Instant,
}

impl Session<'_, '_> {
    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Answers and learns the rows that are queued.
    fn take(&mut self) -> Result<()> {
        while !self.is_stopped()
            && let Some((answers, outcome)) = self.feed.advance()
        {
            self.answers.send(answers);
            outcome?;
            self.keep_up()?;
        }
        Ok(())
    }

    fn wait_for_writer(&mut self, most: usize) -> Result<()> {
        self.answers.wait(most, || self.stop.load(Ordering::Relaxed))
    }

    fn keep_up(&mut self) -> Result<()> {
        let is_due = self.state.is_some()
            && self.feed.model().tally() != self.saved
            && Instant::now() >= self.next_save;
        // A row that the state has taken is not replayed, so its answer must be out first.
        self.wait_for_writer(if is_due { 0 } else { MOST_UNWRITTEN })?;
        if is_due { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        let started = Instant::now();
        self.state.map_or(Ok(()), |state| state.save(self.feed.model()))?;
        // A large model spends at most a tenth of its time on being saved.
        self.next_save = Instant::now() + SAVE_INTERVAL.max(9 * started.elapsed());
        self.saved = self.feed.model().tally();
        Ok(())
    }

    /// Takes what is held, writes what is unwritten and saves, whatever ended the stream.
    fn finish(&mut self, followed: Result<()>) -> Result<()> {
        let ended = match &followed {
            Err(Error::Read(error)) if matches!(error.problem(), Problem::TooManyLevels) => {
                followed
            }
            Ok(()) | Err(Error::Read(_)) => {
                self.feed.release();
                self.take().and(followed)
            }
            Err(_) => followed,
        };
        let written = self.wait_for_writer(0);
        if ended.is_ok() || self.feed.model().tally() != self.saved {
            self.save()?;
        }
        ended.and(written)
    }
}
