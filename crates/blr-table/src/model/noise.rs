//! What `fit` and `show` report of noise that varies or has heavy tails.

use std::fmt;

use blr_text::{counted, printable, significant, trimmed};
use serde::Serialize;

use super::Model;

/// The part of an [`Overview`](super::Overview) that only a reweighted fit has. Its fields are keys of the
/// same JSON object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoiseOverview {
    /// The terms that the noise varies with, as they were given.
    pub noise: Option<String>,
    /// The slopes of the logarithm of the noise variance.
    pub noise_coefficients: Vec<NoiseSlope>,
    /// η, the degrees of freedom of a robust fit's noise.
    pub tail_dof: Option<f64>,
    /// How many rows have a trust below one half.
    pub distrusted_rows: u64,
    /// The least trusted of them, worst first.
    pub distrusted: Vec<DistrustedRow>,
    /// How many times the fit went over the rows.
    pub passes: u32,
}

/// The slope of the logarithm of the noise variance on one feature.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoiseSlope {
    /// Such as `x` or `spline(x)[2]`.
    pub name: String,
    /// The posterior mean.
    pub mean: f64,
}

/// A row that a robust fit gives little weight.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DistrustedRow {
    /// The file, as it was given.
    pub file: String,
    /// The line in it, or the row where it is not text, counted from 1.
    pub line: u64,
    /// The row's weight, where a typical row has 1.
    pub trust: f64,
    /// Its target less the fitted curve.
    pub residual: f64,
    #[serde(skip)]
    place: String,
}

impl Model {
    pub(super) fn noise_overview(&self) -> Option<NoiseOverview> {
        let (refit, fit) = (self.refit.as_ref()?, self.reweighted()?);
        let slopes = self
            .design
            .noise_feature_names()
            .into_iter()
            .zip(fit.noise_slopes().unwrap_or_default());
        let row = |row: &blr::Distrusted| {
            let (file, line) = refit.files.place(row.label);
            let (file, place) = (file.to_owned(), refit.files.describe(row.label));
            DistrustedRow { file, line, trust: row.trust, residual: row.residual, place }
        };
        Some(NoiseOverview {
            noise: refit.noise.clone(),
            noise_coefficients: slopes.map(|(name, &mean)| NoiseSlope { name, mean }).collect(),
            tail_dof: fit.tail_dof(),
            distrusted_rows: fit.distrusted_count(),
            distrusted: fit.distrusted().iter().map(row).collect(),
            passes: fit.passes(),
        })
    }
}

impl NoiseOverview {
    /// Returns `robust`, `noise ~ x`, or both.
    pub(super) fn heading(&self) -> String {
        let robust = self.tail_dof.map(|_| "robust".to_owned());
        let noise = self.noise.as_ref().map(|terms| format!("noise {}", printable(terms)));
        robust.into_iter().chain(noise).collect::<Vec<_>>().join(", ")
    }

    /// Says what the σ of the overview stands for.
    pub(super) fn figure(&self, sd: f64) -> String {
        let (typical, sd) =
            (if self.noise.is_some() { "typical " } else { "" }, significant(sd, 4));
        match self.tail_dof {
            Some(dof) => format!("{typical}noise scale {sd} with t({}) tails", trimmed(dof, 1)),
            None => format!("{typical}noise sd {sd}"),
        }
    }

    /// Returns the table of distrusted rows as rounded text, its header first.
    pub fn cells(&self) -> Vec<Vec<String>> {
        let cells = |row: &DistrustedRow| {
            vec![row.place.clone(), significant(row.trust, 2), significant(row.residual, 4)]
        };
        let header = ["", "trust", "residual"].map(str::to_owned).to_vec();
        std::iter::once(header).chain(self.distrusted.iter().map(cells)).collect()
    }
}

/// What follows the figures of a fit: the distrusted rows, if it is robust.
impl fmt::Display for NoiseOverview {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.distrusted.is_empty() {
            return self.tail_dof.map_or(Ok(()), |_| out.write_str("\nno row is distrusted"));
        }
        out.write_str("\n\n")?;
        blr_text::write_table(out, &self.cells())?;
        write!(out, "\n{} distrusted", counted(self.distrusted_rows, "row"))?;
        if self.distrusted_rows > self.distrusted.len() as u64 {
            write!(out, ", of which these are the worst {}", self.distrusted.len())?;
        }
        Ok(())
    }
}
