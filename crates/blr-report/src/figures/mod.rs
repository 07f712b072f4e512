//! Figures of a model. Tables are read in constant memory.

mod checks;
mod drawing;
mod estimates;
mod fit;
mod inputs;
mod learning;
mod page;
mod panels;
mod remote;
mod scatter;
mod slices;

use blr_plot::Figure;
use blr_table::{Error, Model, Result, read::Table};
use blr_text::{counted, message};
pub use drawing::{Drawing, Kind};
pub use page::{coefficients_html, report};

/// Returns a figure under the formula as its title. [`Kind::Fit`] shows the rows of `table` if
/// there is one. Residuals, calibration and learning need it and read it once, and the others do
/// not read it.
///
/// # Errors
///
/// [`Error::Setting`] if a table is needed and not given, or `drawing` names what the model
/// lacks; [`Error::Unsuitable`] if the model has no such figure; and as [`check`](crate::check()).
pub fn figure(
    model: &Model,
    kind: Kind,
    table: Option<&Table>,
    drawing: &Drawing,
) -> Result<Figure> {
    drawing.check(kind)?;
    // Before the pool starts: its threads must not wait on each other for the posterior.
    model.posterior()?;
    let needed = || {
        table.ok_or_else(|| {
            Error::Setting(message!("the {kind} figure needs rows; give the table too"))
        })
    };
    let figure = match kind {
        Kind::Fit => fit::figure(model, table, drawing)?,
        Kind::Coefficients => estimates::intervals(model, drawing)?,
        Kind::Posterior => estimates::joint(model, drawing)?,
        Kind::Residuals => checks::residuals(model, needed()?, drawing)?,
        Kind::Calibration => checks::calibration(model, needed()?, drawing)?,
        Kind::Learning => learning::figure(model, needed()?, drawing.level)?,
    };
    Ok(figure.title(model.design().formula().to_string()))
}

/// Says how many rows a figure leaves out for a level that the model has not seen.
fn new_levels_note(rows: u64) -> Option<String> {
    let rows = (rows > 0).then(|| counted(rows, "row"))?;
    Some(format!("Not drawn: {rows} with a level that the model has not seen."))
}

/// Returns why a figure cannot be drawn or saved, as a fault of the settings or of the model.
pub fn refusal(error: blr_plot::Error) -> Error {
    match error {
        blr_plot::Error::UnknownFormat { .. }
        | blr_plot::Error::BadLevel(_)
        | blr_plot::Error::TooManyPanels { .. } => Error::Setting(message!("{error}")),
        _ => Error::Unsuitable(message!("{error}")),
    }
}
