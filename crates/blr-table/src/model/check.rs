//! How well a model predicts: each fitted row from the others, or rows that it has never seen.

use std::fmt;

use blr::{Forgetting, LeaveOneOut, Level, Predictive, Scores};
use foldhash::HashSet;
use serde::Serialize;

use super::{
    Model, checked_level,
    findings::Examination,
    text::{self, percent, resolved, significant},
};
use crate::{
    design::{Block, Design, Seen, Tally, Variable},
    error::{Error, Result, counted, printable},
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

/// The scores of a model on a table. It prints as text, and its fields are the keys of its JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// The model's formula.
    pub formula: String,
    /// How the rows were predicted.
    pub method: Method,
    /// The rows that were scored.
    pub rows: u64,
    /// The rows that lacked a value.
    pub skipped_rows: u64,
    /// The root mean squared error.
    pub rmse: f64,
    /// The mean log density of a row. Higher is better.
    pub log_density: f64,
    /// The standard error of that mean.
    pub log_density_se: Option<f64>,
    /// The probability that each interval was to hold.
    pub level: f64,
    /// The share of rows that fell inside theirs.
    pub coverage: f64,
    /// The same at several levels.
    pub calibration: Vec<Coverage>,
    /// What is wrong with the model, and what to try.
    pub findings: Vec<String>,
    /// What the reader should know of the check itself. They are not part of the printed text.
    pub notes: Vec<String>,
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
pub(super) type RowSet = HashSet<(String, u64)>;

/// The scores of some blocks.
#[derive(Debug, Default)]
pub(super) struct Scored {
    pub scores: Scores,
    pub rows: u64,
    /// The count inside the interval at each of [`LEVELS`].
    covered: [f64; LEVELS.len()],
    /// The rows that cannot be predicted from the others, which are at most as many as the coefficients.
    pub unscored: RowSet,
}

impl Scored {
    fn of(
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

    fn merge(&mut self, other: Self) {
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
            return Err(Error::Unsuitable(
                "a model with a half-life or a window has no leave-one-out check; pass --held-out \
                 to score new rows, or read its running scores with `blr show`"
                    .to_owned(),
            ));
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
        Err(Error::Unsuitable(format!(
            "{} does not hold exactly the {} that the model was fitted on, which leave-one-out \
             needs; give all of them, or use `blr check --held-out` to score new rows",
            table.name(),
            counted(self.online.rows(), "row")
        )))
    }

    /// Walks `table`, and tells whether it holds the fitted rows.
    fn walk_and_recognise<T: Send>(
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

    /// Scores the model's predictions of the rows of `table`, with intervals that hold `level`.
    /// There are findings only if the table [is repeatable](Table::is_repeatable).
    ///
    /// # Errors
    ///
    /// As [`Model::walk_fitted`] and [`Model::leave_one_out`], or for held-out rows as
    /// [`Design::walk`], and [`Error::Unsuitable`] if no row can be scored.
    pub fn check(&self, table: &Table, method: Method, level: f64) -> Result<Check> {
        let (intervals, none, mut notes) = (checked_level(level)?, RowSet::default(), Vec::new());
        let (mut scored, mut examination) = (Scored::default(), Examination::new(self, table)?);
        let tally = match method {
            Method::LeaveOneOut => {
                let score = |block: Block| {
                    let left_out = self.leave_one_out(&block)?;
                    Ok((
                        Scored::of(&block, left_out.predictions(), &intervals, &none)?,
                        block,
                        left_out,
                    ))
                };
                self.walk_fitted(table, score, |(more, block, left_out)| {
                    scored.merge(more);
                    examination.add_left_out(&block, &left_out)
                })?
            }
            Method::HeldOut => {
                let score = |block: Block| {
                    self.design.check_targets(&block)?;
                    let predictions = self.predict_block(&block)?;
                    let each: Vec<_> = predictions.iter().map(Some).collect();
                    Ok((Scored::of(&block, &each, &intervals, &none)?, block, predictions))
                };
                let (tally, are_fitted) =
                    self.walk_and_recognise(table, score, |(more, block, predictions)| {
                        scored.merge(more);
                        examination.add_held_out(&block, &predictions)
                    })?;
                notes.extend(are_fitted.then(|| {
                    "these are the fitted rows, so the scores flatter the model; leave out --held-out"
                        .to_owned()
                }));
                tally
            }
        };
        notes.extend(tally.note());
        notes.extend(examination.note());
        notes.extend(unscored_note(&scored.unscored));
        let scores = &scored.scores;
        let (Some(mse), Some(log_density), Some(coverage)) =
            (scores.mean_squared_error(), scores.log_density(), scores.coverage())
        else {
            return Err(nothing_scored());
        };
        let at =
            |(level, covered): (f64, f64)| Coverage { level, coverage: covered / scores.count() };
        Ok(Check {
            formula: self.design.formula().to_string(),
            method,
            rows: scored.rows,
            skipped_rows: tally.skipped,
            rmse: mse.sqrt(),
            log_density,
            log_density_se: scores.log_density_error().filter(|error| error.is_finite()),
            level,
            coverage,
            calibration: LEVELS.into_iter().zip(scored.covered).map(at).collect(),
            findings: examination.findings()?,
            notes,
        })
    }
}

pub(super) fn nothing_scored() -> Error {
    Error::Unsuitable(
        "no row can be predicted from the others; fit more rows, or fewer terms".to_owned(),
    )
}

pub(super) fn unscored_note(unscored: &RowSet) -> Option<String> {
    let (file, line) = unscored.iter().min()?;
    Some(format!(
        "left out of the scores {} that cannot be predicted from the others, the first on line \
         {line} of {file}",
        counted(unscored.len() as u64, "row")
    ))
}

impl Check {
    /// Returns the scores as JSON, whose numbers read back exactly.
    pub fn to_json(&self) -> String {
        text::json(self)
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = match self.method {
            Method::LeaveOneOut => "each predicted from the others",
            Method::HeldOut => "held out",
        };
        writeln!(out, "{}\n{}, {how}\n", printable(&self.formula), counted(self.rows, "row"))?;
        let error = self.log_density_se.map(|error| format!(" ± {}", significant(error, 2)));
        let mut coverages = self.calibration.clone();
        coverages.push(Coverage { level: self.level, coverage: self.coverage });
        coverages.sort_by(|a, b| a.level.total_cmp(&b.level));
        coverages.dedup_by_key(|at| at.level);
        let row = |name: &str, cell: fn(&Coverage) -> String| {
            std::iter::once(name.to_owned()).chain(coverages.iter().map(cell)).collect()
        };
        let rows = [
            row("interval", |at| percent(at.level)),
            row("rows inside", |at| format!("{:.1}%", 100.0 * at.coverage)),
        ];
        text::write_table(out, &rows)?;
        write!(
            out,
            "\nrmse {}, log density {}{} per row",
            significant(self.rmse, 4),
            resolved(self.log_density, 0.01),
            error.unwrap_or_default()
        )?;
        self.findings.iter().try_for_each(|finding| write!(out, "\n\n{finding}"))
    }
}
