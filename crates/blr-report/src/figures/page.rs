//! The report: one HTML page with the coefficients, the findings of a check and the figures.

use blr_plot::{Report, coefficient_table, paragraph};
use blr_table::{Error, Method, Model, Result, read::Table};
use blr_text::{Printed, percent, significant};

use super::{
    checks,
    drawing::Drawing,
    estimates::{self, Effects},
    fit, inputs, learning, refusal,
};
use crate::check::check;

const ESTIMATES: &str = "A slope whose interval holds zero may have no effect at all. A level is its \
    difference from the one that is not listed, if there is one.";
const FIT: &str = "The shaded band says where the true curve lies, and the dashed one where a new \
    row will fall. Each thin line is one curve that the data allow.";
const RESIDUALS: &str = "A sound model leaves a level, even cloud. A bend calls for a curve in the \
    formula, a funnel for noise that varies, and a drift along the rows for a term in time.";
const CALIBRATION: &str = "Honest intervals follow the diagonal and leave level bars. Below the \
    diagonal they are too narrow, and above it too wide.";
const JOINT: &str = "Where two coefficients lie together. The more the regions lean, the more one \
    can stand in for the other.";
const LEARNING: &str = "The model starts afresh, and predicts each row before it learns it. If the \
    rows are sorted, it is always predicting beyond what it has seen.";

/// Returns the table of coefficients as a piece of HTML, as for a notebook.
///
/// # Errors
///
/// As [`Model::overview`].
pub fn coefficients_html(model: &Model, level: f64) -> Result<String> {
    let overview = model.overview(level)?;
    let effects = Effects::of(&overview);
    let table = coefficient_table(level, &effects.coefficients()).map_err(refusal)?;
    Ok(effects.captions().fold(table, |html, caption| html + &paragraph(&caption)))
}

/// Returns one HTML page, with no script and nothing to load, of the coefficients, the findings
/// of [`check`](crate::check()) and every figure that the model has. `table` is read several times, so
/// open a pipe with [`Access::Repeated`](blr_table::read::Access::Repeated).
///
/// # Errors
///
/// As [`check`](crate::check()) and [`figure`](crate::figure).
pub fn report(model: &Model, table: &Table, drawing: &Drawing) -> Result<String> {
    drawing.check_ranges()?;
    let (level, method) = (drawing.level, drawing.method);
    let has_curve = !inputs::varying(model).is_empty() || !drawing.inputs.is_empty();
    let overview = model.overview(level)?.worded(drawing.wording);
    let effects = Effects::of(&overview);
    let has_pair = (estimates::estimated(model)?.len() > 1 && !effects.are_only_curves())
        || !drawing.coefficients.is_empty();
    // These come first, so that a mistyped name is refused before the table is checked.
    let joint = has_pair.then(|| estimates::joint(model, drawing)).transpose()?;
    let fit = has_curve.then(|| fit::figure(model, Some(table), drawing)).transpose()?;
    let check = check(model, table, method, level)?.worded(drawing.wording);
    let learning = match learning::figure(model, table, level) {
        Err(Error::Unsuitable(_)) => None,
        figure => Some(figure?),
    };

    let how = if method == Method::HeldOut { "Held-out" } else { "Leave-one-out" };
    let facts = [
        ("Rows".to_owned(), Some(overview.rows.to_string())),
        ("Prior".to_owned(), Some(overview.prior.to_owned())),
        ("Noise".to_owned(), overview.noise_sd.map(|sd| significant(sd, 4))),
        ("R²".to_owned(), overview.r_squared.map(|share| format!("{share:.4}"))),
        ("Log evidence".to_owned(), overview.log_evidence.map(|log| format!("{log:.1}"))),
        (format!("{how} RMSE"), Some(significant(check.rmse, 4))),
        (
            format!("Rows inside their {} interval", percent(level)),
            Some(format!("{:.1}%", 100.0 * check.coverage)),
        ),
    ];
    let report = Report::new(&overview.formula).coefficients(level, &effects.coefficients());
    let mut report = effects.captions().fold(report, |page, caption| page.footnote(&caption));
    for (name, value) in facts.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        report = report.fact(&name, &value);
    }
    if check.findings.is_empty() {
        report = report.finding("The check found nothing wrong.");
    }
    report = check.findings.iter().fold(report, |page, text| page.warning(&text.to_string()));
    let own_notes = overview.notes.iter().filter(|note| !check.notes.contains(note));
    report = own_notes
        .chain(&check.notes)
        .fold(report, |page, note| page.finding(&format!("Note: {note}.")));

    let figures = [
        ("Estimates", ESTIMATES, (!effects.are_only_curves()).then(|| effects.figure(level))),
        ("Fit", FIT, fit),
        ("Residuals", RESIDUALS, Some(checks::residuals(model, table, drawing)?)),
        ("Calibration", CALIBRATION, Some(checks::calibration(model, table, drawing)?)),
        ("Posterior", JOINT, joint),
        ("Learning", LEARNING, learning),
    ];
    for (heading, caption, figure) in figures {
        if let Some(figure) = figure {
            report = report.figure(heading, caption, figure);
        }
    }
    report.to_html().map_err(refusal)
}
