//! How well a model predicts, and what is wrong with it.

use std::fmt;

use blr_table::{Coverage, Method, Model, Result, RowSet, Scored, read::Table};
use blr_text::{
    Message, Printed, Remedy, counted, message, percent, printable, resolved, significant,
};
use serde::Serialize;

use crate::findings::Examination;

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
    pub findings: Vec<Message>,
    /// What the reader should know of the check itself. They are not part of the printed text.
    pub notes: Vec<Message>,
}

/// Scores the model's predictions of the rows of `table`, with intervals that hold `level`.
/// There are findings only if the table [is repeatable](Table::is_repeatable).
///
/// # Errors
///
/// As [`Model::walk_predicted`], and if no row can be scored.
pub fn check(model: &Model, table: &Table, method: Method, level: f64) -> Result<Check> {
    let (intervals, none, mut notes) =
        (blr_table::checked_level(level)?, RowSet::default(), Vec::new());
    let (mut scored, mut examination) = (Scored::default(), Examination::new(model, table)?);
    let score = |block, predicted| {
        Ok((Scored::of(&block, &predicted, &intervals, &none)?, block, predicted))
    };
    let (tally, are_fitted) =
        model.walk_predicted(table, method, score, |(more, block, predicted)| {
            scored.merge(more);
            examination.add(&block, &predicted)
        })?;
    if are_fitted && method == Method::HeldOut {
        notes.push(message!(
            "these are the fitted rows, so the scores flatter the model; leave out {}",
            Remedy::HeldOut
        ));
    }
    notes.extend(tally.notes());
    notes.extend(examination.note());
    notes.extend(Scored::note(&scored.unscored));
    let scores = &scored.scores;
    let (Some(mse), Some(log_density), Some(coverage)) =
        (scores.mean_squared_error(), scores.log_density(), scores.coverage())
    else {
        return Err(Scored::nothing());
    };
    Ok(Check {
        formula: model.design().formula().to_string(),
        method,
        rows: scored.rows,
        skipped_rows: tally.skipped,
        rmse: mse.sqrt(),
        log_density,
        log_density_se: scores.log_density_error().filter(|error| error.is_finite()),
        level,
        coverage,
        calibration: scored.calibration(),
        findings: examination.findings()?,
        notes,
    })
}

impl Printed for Check {
    fn notes(&self) -> &[Message] {
        &self.notes
    }

    fn messages(&mut self) -> impl Iterator<Item = &mut Message> {
        self.findings.iter_mut().chain(&mut self.notes)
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
        blr_text::write_table(out, &rows)?;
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
