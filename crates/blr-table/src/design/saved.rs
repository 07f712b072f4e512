//! A design as it is kept in a model file.

use std::collections::BTreeMap;

use blr_formula::{AsWritten, Formula};
use blr_text::{message, quoted};
use serde::{Deserialize, Serialize};

use super::{
    Design, Variable,
    layout::{Layout, Parts},
};
use crate::error::{Error, Result};

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedDesign {
    target: String,
    /// The formula multiplied out, so that it means the same without its table.
    terms: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    noise_terms: Option<Vec<String>>,
    weights: Option<String>,
    counts: Option<String>,
    ranges: BTreeMap<String, [f64; 2]>,
    anchor: BTreeMap<String, f64>,
    columns: Vec<Variable>,
}

impl SavedDesign {
    pub(crate) fn of(design: &Design) -> Self {
        let parts = &design.layout.parts;
        Self {
            target: parts.target.to_string(),
            terms: parts.mean.texts(),
            noise_terms: parts.noise.as_ref().map(|terms| terms.texts()),
            weights: parts.weights.clone(),
            counts: parts.counts.clone(),
            ranges: design.ranges.clone(),
            anchor: design.anchor.clone(),
            columns: design.variables.clone(),
        }
    }

    /// Returns the design of a model that has learned `rows` rows, if the parts hold together.
    pub(crate) fn restore(self, formula: &str, rows: u64) -> Result<Design> {
        let printed = |terms: &[String]| {
            Formula::parse_printed(&format!("{} ~ {}", self.target, terms.join(" + ")))
        };
        let mean = printed(&self.terms)?;
        let noise = self.noise_terms.as_deref().map(|terms| printed(terms)?.terms(&mut AsWritten));
        let parts = Parts {
            target: mean.target(&mut AsWritten)?,
            mean: mean.terms(&mut AsWritten)?,
            noise: noise.transpose()?,
            weights: self.weights,
            counts: self.counts,
        };
        let layout = Layout::new(&Formula::parse(formula)?, parts, &[])?;
        let sources = layout.sources.iter().map(|source| (&source.name, source.is_levels));
        if !sources.eq(self.columns.iter().map(|column| (&column.name, column.seen.is_levels()))) {
            return Err(Error::Unsuitable("its columns are not those of its terms".into()));
        }
        if let Some(column) = self.columns.iter().find(|column| !column.seen.is_sound(rows)) {
            let reason = message!(
                "what it says of the column {} does not fit its rows",
                quoted(&column.name)
            );
            return Err(Error::Unsuitable(reason));
        }
        let mut design = Design::assemble(layout, self.columns);
        (design.ranges, design.anchor) = (self.ranges, self.anchor);
        design.rebuild()?;
        Ok(design)
    }
}
