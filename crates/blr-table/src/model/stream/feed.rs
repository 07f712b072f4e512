//! The rows of a stream on their way into a model. It has no thread and no clock.

use std::collections::VecDeque;

use super::rows::{Answer, Cursor};
use crate::{
    design::{Design, Purpose, Reader, Variable},
    error::Result,
    model::Model,
    read::{Batch, MAX_LEVELS, Request, Table},
};

/// Each new level costs O(p³). Rows that bring more than this many at once are held back until it
/// is clear that the column is no ID, so that one is refused before the summary grows.
const FLOOD: usize = 100;

/// Takes the batches of a table, predicts each row, and learns it if it has a target.
#[derive(Debug)]
pub struct Feed<'a> {
    model: &'a mut Model,
    reader: Reader,
    source: &'a str,
    pass_over: u64,
    ready: VecDeque<Cursor>,
    /// Batches that are held back, and the levels that there would be with them.
    held: Option<(Vec<Cursor>, Vec<Variable>)>,
}

impl<'a> Feed<'a> {
    /// Starts after the first `pass_over` rows of `table`, which the model has taken before.
    ///
    /// # Errors
    ///
    /// If the table lacks a column.
    pub fn new(model: &'a mut Model, table: &'a Table, pass_over: u64) -> Result<Self> {
        let reader = Reader::new(&model.design, table, Purpose::Stream, &[]);
        reader.requests.iter().try_for_each(|request| table.column(&request.column).map(drop))?;
        Ok(Self {
            model,
            reader,
            source: table.name(),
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

    /// Returns how many rows are still to be passed over.
    pub fn rows_to_pass(&self) -> u64 {
        self.pass_over
    }

    /// Queues the next batch, or holds it back if it brings a flood of new levels.
    ///
    /// # Errors
    ///
    /// If its levels take the model past a limit.
    pub fn receive(&mut self, batch: Batch) -> Result<()> {
        let (sifted, design) = (self.reader.sift(batch), &self.model.design);
        let passed = self.pass_over.min(sifted.used.len() as u64);
        self.pass_over -= passed;
        let cursor = Cursor::new(sifted, passed as usize);
        let block = &cursor.sifted.block;
        let translations = block.translations(design.variables());
        let new_levels = translations
            .iter()
            .map(|(_, codes)| codes.iter().filter(|code| code.is_none()).count());
        let new_levels = new_levels.max().unwrap_or(0);
        if self.held.is_none() && new_levels == 0 {
            self.ready.push_back(cursor);
            return Ok(());
        }
        let is_flood = self.held.is_some() || new_levels > FLOOD;
        let (held, levels) =
            self.held.get_or_insert_with(|| (Vec::new(), design.variables().to_vec()));
        Design::observe(levels, &block.seen(), self.source)?;
        // Levels that multiply past the limit on coefficients are refused before the summary grows, too.
        design.with(levels.clone(), design.anchor().clone())?;
        let is_last = !is_flood || cursor.sifted.fault.is_some();
        held.push(cursor);
        let rows: usize = held.iter().map(|cursor| cursor.sifted.used.len()).sum();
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
    pub fn advance(&mut self) -> Option<(Vec<Answer>, Result<()>)> {
        let cursor = self.ready.front_mut()?;
        let mut answers = Vec::with_capacity(cursor.sifted.used.len().min(1024));
        let mut outcome =
            if cursor.is_done() { Ok(()) } else { self.model.advance(cursor, &mut answers) };
        if outcome.is_ok()
            && let Some(done) = self.ready.pop_front_if(|cursor| cursor.is_done())
        {
            outcome = done.sifted.whole().map(drop);
        }
        if outcome.is_err() {
            self.ready.clear();
        }
        Some((answers, outcome))
    }
}
