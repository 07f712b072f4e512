//! How well a model predicts: each fitted row from the others, or rows that it has never seen.

use std::borrow::Cow;

use blr::{Forgetting, LeaveOneOut, Level, Predictions, Predictive, Scores};
use blr_text::{Message, Remedy, counted, message};
use foldhash::HashSet;
use serde::Serialize;

use super::{Model, checked_level, lookout::Lookout};
use crate::{
    design::{Block, Design, Seen, Tally, Unusual, Variable},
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
    pub fn of(block: &Block, predicted: &Predicted, level: &Level, omit: &RowSet) -> Result<Self> {
        let mut scored = Self { scores: Scores::new(level.clone()), ..Self::default() };
        let mut levels = LEVELS.map(checked_level).into_iter().collect::<Result<Vec<_>>>()?;
        let key = |row: usize| (block.place(row).source, block.lines()[row]);
        let weights = block.weights();
        for (row, (prediction, &actual)) in predicted.each().iter().zip(block.actuals()).enumerate()
        {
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

/// The predictions of a block's rows, by one [`Method`] or the other.
#[derive(Debug)]
pub enum Predicted {
    /// Each from the other rows.
    LeftOut(LeaveOneOut),
    /// From the whole fit.
    HeldOut(Predictions),
}

impl Predicted {
    /// Returns each row's prediction, or `None` where the other rows give none.
    pub fn each(&self) -> Cow<'_, [Option<Predictive>]> {
        match self {
            Self::LeftOut(left_out) => left_out.predictions().into(),
            Self::HeldOut(predictions) => predictions.iter().map(Some).collect(),
        }
    }
}

impl Model {
    pub(super) fn predict_by(&self, method: Method, block: &Block) -> Result<Predicted> {
        if method == Method::HeldOut {
            self.design.check_targets(block)?;
            return self.predict_block(block).map(Predicted::HeldOut);
        }
        if self.online().forgetting() != Forgetting::Never {
            return Err(Error::Unsuitable(message!(
                "a model with a half-life or a window has no leave-one-out check; pass {} to score \
                 new rows, or read its running scores with {}",
                Remedy::HeldOut,
                Remedy::Show
            )));
        }
        self.leave_one_out(block).map(Predicted::LeftOut)
    }

    fn leave_one_out(&self, block: &Block) -> Result<LeaveOneOut> {
        let fitted = self.fitted()?;
        self.design
            .observing(block, None, |rows| Ok(fitted.leave_one_out(rows)?.shifted(block.offsets())))
    }

    /// As [`Design::walk`], with the predictions of each block. Also tells whether `table` holds
    /// the fitted rows: whether their number and each column's range, mean and levels are the model's.
    ///
    /// # Errors
    ///
    /// As [`Design::walk`] and [`Model::predict_block`]. [`Error::Unsuitable`] if there is no row,
    /// and for leave-one-out if the model forgets or the rows are not the fitted ones.
    pub fn walk_predicted<T: Send>(
        &self,
        table: &Table,
        method: Method,
        map: impl Fn(Block, Predicted) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<(Tally, bool)> {
        // Before the pool starts: its threads must not wait on each other for the posterior.
        let (lookout, mut unusual) = (Lookout::new(self)?, Unusual::default());
        let fitted = self.design.variables();
        let emptied = |own: &Variable| Variable { seen: own.seen.emptied(), ..own.clone() };
        let (mut variables, mut any): (Vec<Variable>, _) =
            (fitted.iter().map(emptied).collect(), false);
        let mut has_new_levels = false;
        let mut tally = self.design.walk_uncoded(
            table,
            |mut block| {
                let seen = block.seen();
                let odd = if method == Method::HeldOut {
                    let unseen = self.design.recode(&mut block)?;
                    lookout.look(&block, unseen.unusual)?
                } else {
                    block.recode(fitted).map(|()| Unusual::default())?
                };
                let predicted = self.predict_by(method, &block)?;
                Ok((seen, odd, map(block, predicted)?))
            },
            |(seen, odd, mapped): (Vec<Seen>, Unusual, T)| {
                // New levels already show that the rows are not the fitted ones, and may be any number.
                (any, has_new_levels) = (true, has_new_levels || odd.has_new_levels());
                unusual.add(odd);
                if !has_new_levels {
                    Design::observe(&mut variables, &seen, table.name())?;
                }
                consume(mapped)
            },
        )?;
        if !any {
            return Err(self.design.no_rows(table, tally));
        }
        tally.unusual = unusual;
        let are_fitted = !has_new_levels
            && variables.iter().zip(fitted).all(|(seen, own)| seen.seen.agrees(&own.seen));
        if method == Method::LeaveOneOut && !are_fitted {
            return Err(Error::Unsuitable(message!(
                "{} does not hold exactly the {} that the model was fitted on, which leave-one-out \
                 needs; give all of them, or use {} to score new rows",
                table.name(),
                counted(self.online().rows(), "row"),
                Remedy::CheckHeldOut
            )));
        }
        Ok((tally, are_fitted))
    }
}
