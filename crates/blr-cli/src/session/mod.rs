//! One run of a stream: when to answer, when to save, and when to stop.

mod writer;

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use blr_table::{
    Error, Feed, ModelFile, Result, Results, Tally, checked_level,
    read::{Event, Problem, Table},
    write::Columns,
};
use writer::Writer;

use crate::{output, signals};

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// The batches of answers that may wait for the writer.
const MOST_UNWRITTEN: usize = 16;

/// Answers each row of `table` as it arrives, until the table ends or a signal comes, and returns
/// the rows of this run.
///
/// A row that the state has taken is not replayed, so its answer must be out first. The model is
/// saved to `state` after the first rows, every two seconds and at the end, or only at the end if
/// the answers go to a file that appears then.
pub(crate) fn run(
    feed: Feed<'_>,
    table: &Table,
    state: Option<&ModelFile>,
    (columns, results): (Columns, Results<'static>),
) -> Result<Tally> {
    let (requests, before) = (feed.requests().to_vec(), feed.model().tally());
    let level = checked_level(feed.model().online().scores().level())?;
    let mut session = Session {
        stop: signals::catch_interruptions(),
        is_deferred: results.is_deferred(),
        is_repeatable: table.is_repeatable(),
        writer: Writer::start(columns, results, level)?,
        feed,
        state,
        saved: before.clone(),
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
    let followed = followed
        .and_then(|()| if session.is_stopped() { Ok(()) } else { session.feed.expect_replayed() });
    session.finish(followed)?;
    Ok(session.feed.model().tally().since(&before))
}

struct Session<'a, 'b> {
    feed: Feed<'a>,
    state: Option<&'b ModelFile>,
    /// Set by a signal, to end the stream after the rows in hand.
    stop: Arc<AtomicBool>,
    writer: Writer,
    /// Whether no answer can be seen before the end.
    is_deferred: bool,
    /// Whether the input can be given again.
    is_repeatable: bool,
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
            self.writer.send(answers);
            outcome?;
            self.keep_up()?;
        }
        Ok(())
    }

    fn wait_for_writer(&mut self, most: usize) -> Result<()> {
        self.writer.wait(most, || self.stop.load(Ordering::Relaxed))
    }

    fn end_output(&mut self, finishes: bool) -> Result<()> {
        self.writer.end(finishes, || self.stop.load(Ordering::Relaxed))
    }

    fn keep_up(&mut self) -> Result<()> {
        let is_due = self.state.is_some()
            && !self.is_deferred
            && self.feed.model().tally() != self.saved
            && Instant::now() >= self.next_save;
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
        let has_news = self.state.is_some() && self.feed.model().tally() != self.saved;
        // A pipe's rows will not come again, so they are kept whatever went wrong.
        let must_keep = has_news && (!self.is_repeatable || self.is_stopped());
        let is_answered = match (&ended, &written) {
            (Err(error @ (Error::Output(_) | Error::File { .. })), _) | (_, Err(error)) => {
                output::is_closed_pipe(error)
            }
            (Err(_), _) => !self.is_deferred,
            (Ok(()), _) => true,
        };
        if !(is_answered || must_keep) {
            self.end_output(false)?;
            return ended.and(written);
        }
        let state = self.state.filter(|_| ended.is_ok() || has_news);
        let staged = state.map(|state| state.stage(self.feed.model())).transpose();
        let closed = self.end_output(staged.is_ok());
        if let Some(staged) = staged?.filter(|_| closed.is_ok() || must_keep) {
            staged.commit()?;
        }
        ended.and(written).and(closed)
    }
}
