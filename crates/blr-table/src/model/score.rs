//! How well a model predicts: each fitted row from the others, or rows that it has never seen.

use blr::{Forgetting, LeaveOneOut, Level, Predictive, Scores};
use blr_text::{Message, Remedy, counted, message};
use foldhash::HashSet;
use serde::Serialize;

use super::{Model, checked_level};
use crate::{
    design::{Block, Design, Seen, Tally, Variable},
    error::{Error, Result},
    read::Table,
};

/// The levels at which coverage is always reported.
const LEVELS: [f64; 5] = [0.5, 0.8, 0.9, 0.95, 0.99];

/// Which rows a check is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The rows that the model was fitted on, each predicted from the others.
    LeaveOneOut,
    /// New rows.
    HeldOut,
}

impl Method {
    /// Returns [`Method::HeldOut`] if the rows are new, and [`Method::LeaveOneOut`] otherwise.
    pub fn held_out_if(rows_are_new: bool) -> Self {
        if rows_are_new { Self::HeldOut } else { Self::LeaveOneOut }
    }
}

/// How often the intervals of one level held their rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Coverage {
    /// The probability that each was to hold.
    pub level: f64,
    /// The share that did.
    pub coverage: f64,
}

/// Rows by their file and line.
pub type RowSet = HashSet<(String, u64)>;

/// The scores of some blocks.
#[derive(Debug, Default)]
pub struct Scored {
    /// The error, the log density and the coverage.
    pub scores: Scores,
    /// How many rows were scored.
    pub rows: u64,
    /// The count inside the interval at each of [`LEVELS`].
    covered: [f64; LEVELS.len()],
    /// The rows that cannot be predicted from the others, which are at most as many as the coefficients.
    pub unscored: RowSet,
}

impl Scored {
    /// Scores the rows of `block` that have a prediction and are not in `omit`.
    pub fn of(
        block: &Block,
        predictions: &[Option<Predictive>],
        level: &Level,
        omit: &RowSet,
    ) -> Result<Self> {
        let mut scored = Self { scores: Scores::new(level.clone()), ..Self::default() };
        let mut levels = LEVELS.map(checked_level).into_iter().collect::<Result<Vec<_>>>()?;
        let key = |row: usize| (block.place(row).source, block.lines()[row]);
        let weights = block.weights();
        for (row, (prediction, &actual)) in predictions.iter().zip(block.targets()).enumerate() {
            let Some(prediction) =
                prediction.filter(|_| omit.is_empty() || !omit.contains(&key(row)))
            else {
                scored.unscored.insert(key(row));
                continue;
            };
            let (count, observation) = (weights.of(row).count, prediction.observation());
            scored.scores.add(&prediction, actual, count);
            scored.rows += 1;
            for (covered, level) in scored.covered.iter_mut().zip(&mut levels) {
                *covered += if level.covers(&observation, actual) { count } else { 0.0 };
            }
        }
        Ok(scored)
    }

    /// Returns how often the intervals of each usual level held their rows.
    pub fn calibration(&self) -> Vec<Coverage> {
        let at = |(level, covered)| Coverage { level, coverage: covered / self.scores.count() };
        LEVELS.into_iter().zip(self.covered).map(at).collect()
    }

    /// Returns the error of a check that could score no row.
    pub fn nothing() -> Error {
        Error::Unsuitable(
            "no row can be predicted from the others; fit more rows, or fewer terms".into(),
        )
    }

    /// Says which rows could not be scored, if any.
    pub fn note(unscored: &RowSet) -> Option<Message> {
        let (file, line) = unscored.iter().min()?;
        Some(message!(
            "left out of the scores {} that cannot be predicted from the others, the first on line \
         {line} of {file}",
            counted(unscored.len() as u64, "row")
        ))
    }

    /// Adds the scores of other rows.
    pub fn merge(&mut self, other: Self) {
        self.scores.merge(&other.scores);
        self.rows += other.rows;
        self.covered.iter_mut().zip(other.covered).for_each(|(own, other)| *own += other);
        self.unscored.extend(other.unscored);
    }
}

impl Model {
    /// Predicts each row of a block of fitted rows from all the other rows.
    ///
    /// # Errors
    ///
    /// [`Error::Unsuitable`] if the model forgets, and as [`Model::predict_block`].
    pub fn leave_one_out(&self, block: &Block) -> Result<LeaveOneOut> {
        if self.online.forgetting() != Forgetting::Never {
            return Err(Error::Unsuitable(message!(
                "a model with a half-life or a window has no leave-one-out check; pass {} to score \
                 new rows, or read its running scores with {}",
                Remedy::HeldOut,
                Remedy::Show
            )));
        }
        if let Some(fit) = self.reweighted() {
            return self.design.observing(block, None, |rows| fit.leave_one_out(rows));
        }
        self.posterior()?
            .leave_one_out(&self.design.basis().of(block), block.targets(), block.weights())
            .map_err(|error| self.design.located(error, block))
    }

    /// As [`Design::walk`], for a table that must hold exactly the rows that were fitted.
    ///
    /// # Errors
    ///
    /// As [`Design::walk`] and [`Model::posterior`]. At the end, [`Error::Unsuitable`] if the number
    /// of rows, or the range, mean or levels of a column, are not those that the model learned.
    pub fn walk_fitted<T: Send>(
        &self,
        table: &Table,
        map: impl Fn(Block) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        let (tally, are_fitted) = self.walk_and_recognise(table, map, consume)?;
        if are_fitted {
            return Ok(tally);
        }
        Err(Error::Unsuitable(message!(
            "{} does not hold exactly the {} that the model was fitted on, which leave-one-out \
             needs; give all of them, or use {} to score new rows",
            table.name(),
            counted(self.online.rows(), "row"),
            Remedy::CheckHeldOut
        )))
    }

    /// Walks `table`, and tells whether it holds the fitted rows.
    pub fn walk_and_recognise<T: Send>(
        &self,
        table: &Table,
        map: impl Fn(Block) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<(Tally, bool)> {
        // Before the pool starts: its threads must not wait on each other for the posterior.
        self.posterior()?;
        let fitted = self.design.variables();
        let emptied =
            |own: &Variable| Variable { name: own.name.clone(), seen: own.seen.emptied() };
        let (mut variables, mut any): (Vec<Variable>, _) =
            (fitted.iter().map(emptied).collect(), false);
        let tally = self.design.walk_uncoded(
            table,
            |mut block| {
                let seen = block.seen();
                block.recode(fitted)?;
                Ok((seen, map(block)?))
            },
            |(seen, mapped): (Vec<Seen>, T)| {
                any = true;
                Design::observe(&mut variables, &seen, table.name())?;
                consume(mapped)
            },
        )?;
        if !any {
            return Err(self.design.no_rows(table, tally));
        }
        Ok((tally, variables.iter().zip(fitted).all(|(seen, own)| seen.seen.agrees(&own.seen))))
    }

    /// Scores the fitted rows but for those in `omit`, each predicted from the others.
    pub(super) fn score_fitted(
        &self,
        table: &Table,
        level: &Level,
        omit: &RowSet,
    ) -> Result<(Scored, Tally)> {
        let mut scored = Scored::default();
        let tally = self.walk_fitted(
            table,
            |block| Scored::of(&block, self.leave_one_out(&block)?.predictions(), level, omit),
            |more| {
                scored.merge(more);
                Ok(())
            },
        )?;
        Ok((scored, tally))
    }
}
