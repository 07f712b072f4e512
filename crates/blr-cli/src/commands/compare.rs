//! `blr compare`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{Comparison, Formula, Result, read::Access};

use crate::{
    flags::{Assumptions, Format},
    output,
};

/// Rank formulas on the rows that all of them can use
///
/// They are ranked by evidence where that is comparable, and otherwise by leave-one-out.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr compare engel.csv \"foodexp ~ income\" \"foodexp ~ log(income)\" \"foodexp ~ poly(income, 2)\"")]
pub(crate) struct Compare {
    /// The table; - is standard input
    data: PathBuf,
    /// Formulas with the same target
    #[arg(required = true, value_name = "FORMULA")]
    formulas: Vec<String>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    format: Format,
}

impl Compare {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let formulas = self.formulas.iter().map(|text| Formula::parse(text));
        let formulas = formulas.collect::<Result<Vec<_>, _>>()?;
        let settings = self.assumptions.settings(backend)?;
        let table = self.format.open(&[self.data], Access::Repeated)?;
        let comparison = Comparison::of(&formulas, &table, &settings)?;
        output::result(comparison, self.json)
    }
}
