//! Figures of a model, and its report. Tables are read in constant memory.
//!
//! ```
//! use blr_table::figures::{Drawing, Kind};
//! use blr_table::read::{Access, Options, Table};
//! use blr_table::{Model, Settings};
//!
//! let text = "dose,response\n1,1.2\n2,2.1\n3,2.9\n4,4.2\n5,5.1\n";
//! let options = Options { access: Access::Repeated, ..Options::default() };
//! let table = Table::from_reader("example", text.as_bytes(), &options)?;
//! let model = Model::fit(&"response ~ dose".parse()?, &table, &Settings::default())?;
//! let figure = model.figure(Kind::Fit, Some(&table), &Drawing::default())?;
//! assert!(figure.to_svg()?.contains("95% for the curve"));
//! # Ok::<(), blr_table::Error>(())
//! ```

mod checks;
mod drawing;
mod estimates;
mod fit;
mod inputs;
mod learning;
mod remote;
mod report;
mod scatter;
mod slices;

pub use blr_plot::{Figure, Format};
pub use drawing::{Drawing, Kind};

use crate::{Error, Model, Result, read::Table};

impl Model {
    /// Returns a figure under the formula as its title. [`Kind::Fit`] shows the rows of `table` if
    /// there is one, the kinds that [need a table](Kind::needs_table) read it once, and the others
    /// do not read it.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if a table is needed and not given, or `drawing` names what the model
    /// lacks; [`Error::Unsuitable`] if the model has no such figure; and as [`Model::check`].
    pub fn figure(&self, kind: Kind, table: Option<&Table>, drawing: &Drawing) -> Result<Figure> {
        drawing.check(kind)?;
        // Before the pool starts: its threads must not wait on each other for the posterior.
        self.posterior()?;
        let needed = || {
            table.ok_or_else(|| {
                Error::Setting(format!("the {kind} figure needs rows; give the table too"))
            })
        };
        let figure = match kind {
            Kind::Fit => fit::figure(self, table, drawing)?,
            Kind::Coefficients => estimates::intervals(self, drawing)?,
            Kind::Posterior => estimates::joint(self, drawing)?,
            Kind::Residuals => checks::residuals(self, needed()?, drawing.method)?,
            Kind::Calibration => checks::calibration(self, needed()?, drawing.method)?,
            Kind::Learning => learning::figure(self, needed()?, drawing.level)?,
        };
        Ok(figure.title(self.design().formula().to_string()))
    }
}

impl From<blr_plot::Error> for Error {
    fn from(error: blr_plot::Error) -> Self {
        match error {
            blr_plot::Error::UnknownFormat { .. }
            | blr_plot::Error::BadLevel(_)
            | blr_plot::Error::TooManyPanels { .. } => Self::Setting(error.to_string()),
            _ => Self::Unsuitable(error.to_string()),
        }
    }
}
