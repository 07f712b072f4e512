//! Predicting and learning rows one by one. What happens to a row depends only on the rows before
//! it, never on how they were batched, so a resumed stream goes on bit for bit.

use blr::{Predictive, Weight};

use crate::{
    design::{Block, Design, Seen, Sifted},
    error::Result,
    model::Model,
};

/// What a stream says of one row. A figure that is not known is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// The row's target.
    pub actual: f64,
    /// What was predicted before the row was learned.
    pub prediction: Option<Predictive>,
    /// The share of the rows so far that fell inside their intervals.
    pub coverage: f64,
    /// The mean squared error so far.
    pub mse: f64,
}

/// How far a stream has come through a batch.
#[derive(Debug)]
pub(super) struct Cursor {
    pub sifted: Sifted,
    /// The next row of the batch.
    pub position: usize,
    /// The next row of its block.
    row: usize,
}

impl Cursor {
    /// Starts after the first `passed` rows of the batch.
    pub(super) fn new(sifted: Sifted, passed: usize) -> Self {
        let row = sifted.used[..passed].iter().filter(|used| **used).count();
        Self { sifted, position: passed, row }
    }

    pub(super) fn is_done(&self) -> bool {
        self.position == self.sifted.used.len()
    }
}

/// Returns a row's target and weight, unless one of them is missing.
#[inline]
fn lesson(block: &Block, row: usize) -> Option<(f64, Weight)> {
    let (target, weight) = (block.targets()[row], block.weights().of(row));
    (!(target.is_nan() || weight.precision.is_nan() || weight.count.is_nan()))
        .then_some((target, weight))
}

fn is_learned(block: &Block, row: usize) -> bool {
    lesson(block, row).is_some_and(|(_, weight)| weight.precision * weight.count != 0.0)
}

impl Model {
    /// Takes some more rows of a batch, few enough that a signal is not kept waiting. After an
    /// error the model and `answers` hold every row before the bad one.
    pub(super) fn advance(&mut self, cursor: &mut Cursor, answers: &mut Vec<Answer>) -> Result<()> {
        let (block, first) = (&cursor.sifted.block, cursor.row);
        if first == block.rows() {
            self.pass_gaps(cursor, answers);
            return Ok(());
        }
        let step = ((1 << 22) / (self.online().features() + 1).pow(2)).clamp(1, 1024);
        let (last, needs_anchor) = (block.rows().min(first + step), self.needs_anchor());
        let translations = block.translations(self.design.variables());
        let changes_features = |&row: &usize| {
            translations.iter().any(|(index, codes)| {
                codes[block.variable(*index)[row] as usize].is_none()
                    && (block.has_coefficients(*index) || is_learned(block, row))
            }) || (needs_anchor && is_learned(block, row))
        };
        let end = (first..last).find(changes_features).unwrap_or(last);
        if end > first {
            return self.take_rows(block.slice(first..end), cursor, answers);
        }

        let row = block.slice(first..first + 1);
        self.pass_gaps(cursor, answers);
        if !is_learned(&row, 0) {
            self.answer(row.actuals()[0], None, lesson(&row, 0).is_none(), cursor, answers);
            cursor.row += 1;
            return Ok(());
        }
        let (mut grown, mut variables) = (self.clone(), self.design.variables().to_vec());
        let levels: Vec<Seen> = row.seen().iter().map(Seen::emptied).collect();
        Design::observe(&mut variables, &levels, &row.place(0).to_string())?;
        grown.core.online_mut()?.refresh()?;
        grown.make_room(&variables, std::slice::from_ref(&row))?;
        grown.take_rows(row, cursor, answers)?;
        *self = grown;
        Ok(())
    }

    /// Takes the next rows of the cursor's block, which bring no new level.
    fn take_rows(
        &mut self,
        mut rows: Block,
        cursor: &mut Cursor,
        answers: &mut Vec<Answer>,
    ) -> Result<()> {
        rows.recode(self.design.variables())?;
        let design = match self.design.basis().of(&rows).to_matrix() {
            Ok(design) => design,
            // The bad row comes first in the next call.
            Err(blr::Error::BadValue { row, .. }) if row > 0 => {
                return self.take_rows(rows.slice(0..row), cursor, answers);
            }
            Err(error) => {
                self.pass_gaps(cursor, answers);
                return Err(self.design.located(error, &rows));
            }
        };
        let by_rows = design.view().transpose().to_matrix();
        for row in 0..rows.rows() {
            self.pass_gaps(cursor, answers);
            let features = by_rows.column(row);
            let online = self.core.online_mut()?;
            let (lesson, before) = (lesson(&rows, row), online.rows());
            let prediction = match lesson {
                Some((target, weight)) => {
                    online.predict_then_learn_weighted(features, target, weight)
                }
                None => {
                    let precision = rows.weights().precisions.map(|all| all[row]);
                    online.predict_weighted(
                        features,
                        precision.filter(|x| !x.is_nan()).unwrap_or(0.0),
                    )
                }
            };
            let prediction = prediction
                .map_err(|error| self.design.located(error, &rows.slice(row..row + 1)))?;
            if self.online().rows() > before {
                for (index, variable) in self.design.variables_mut().iter_mut().enumerate() {
                    variable.seen.add(rows.variable(index)[row]);
                }
            }
            let offset = rows.offsets().get(row).copied().unwrap_or(0.0);
            let prediction = prediction.map(|prediction| prediction.shifted(offset));
            self.answer(rows.actuals()[row], prediction, lesson.is_none(), cursor, answers);
            cursor.row += 1;
        }
        Ok(())
    }

    /// Answers the rows that lack an input, up to the next that does not.
    #[inline]
    fn pass_gaps(&mut self, cursor: &mut Cursor, answers: &mut Vec<Answer>) {
        while cursor.sifted.used.get(cursor.position) == Some(&false) {
            self.answer(cursor.sifted.actuals[cursor.position], None, true, cursor, answers);
        }
    }

    #[inline]
    fn answer(
        &mut self,
        actual: f64,
        prediction: Option<Predictive>,
        is_skipped: bool,
        cursor: &mut Cursor,
        answers: &mut Vec<Answer>,
    ) {
        let scores = self.online().scores();
        let [coverage, mse] =
            [scores.coverage(), scores.mean_squared_error()].map(|score| score.unwrap_or(f64::NAN));
        answers.push(Answer { actual, prediction, coverage, mse });
        self.tally.add_row(&cursor.sifted, cursor.position, is_skipped);
        cursor.position += 1;
    }
}
