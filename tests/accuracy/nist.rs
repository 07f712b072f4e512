//! NIST's certified problems for linear regression, under the `flat` prior and the default.

use std::path::Path;

use blr::{AnyBackend, Basis, Matrix, Prior, Summary};
use serde_json::Value;

use crate::table::{self, Result};

/// The digits that the worst coefficient must have.
const REQUIRED: [(&str, f64); 11] = [
    ("Norris", 11.8),
    ("Pontius", 11.8),
    ("NoInt1", 14.0),
    ("NoInt2", 14.0),
    ("Filip", 7.0),
    ("Longley", 12.5),
    ("Wampler1", 9.0),
    ("Wampler2", 12.3),
    ("Wampler3", 9.0),
    ("Wampler4", 7.2),
    ("Wampler5", 5.3),
];

struct Problem {
    /// The target, then the inputs.
    rows: Vec<Vec<f64>>,
    basis: Basis,
    prior: Prior,
    certified: Vec<f64>,
}

impl Problem {
    fn read(file: &Path, facts: &Value, prior: Prior) -> Result<Self> {
        let missing = || format!("certified.json does not describe {}", file.display());
        let rows = table::read(file, ',')?;
        let degree = facts["model"]["degree"].as_u64().ok_or_else(missing)? as usize;
        let intercept = facts["model"]["intercept"].as_bool().ok_or_else(missing)?;
        let estimates: Vec<String> = serde_json::from_value(facts["estimates"].clone())?;

        let (mut basis, mut medians) = (Basis::default(), Vec::new());
        for input in 0..rows.first().ok_or_else(missing)?.len() - 1 {
            let mut values: Vec<f64> = rows.iter().map(|row| row[input + 1]).collect();
            medians.push(*values.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1);
            basis = basis.and(Basis::raw_polynomial(input, degree)?);
        }
        Ok(Self {
            rows,
            basis: if intercept { basis.anchored(&medians)? } else { basis },
            prior: prior.intercept(intercept),
            certified: estimates.iter().map(|text| Ok(text.parse()?)).collect::<Result<_>>()?,
        })
    }

    /// The certified values are those of least squares, which the default is only from five rows to a slope.
    fn repeats_to_be_ample(&self) -> usize {
        (5 * self.basis.width() + usize::from(self.prior.has_intercept())).div_ceil(self.rows.len())
    }

    /// Repeating the rows leaves the coefficients as they are, and takes the path for large inputs.
    fn digits(&self, on: AnyBackend, repeats: usize) -> Result<f64> {
        let (count, row) = (self.rows.len() * repeats, |i: usize| &self.rows[i % self.rows.len()]);
        let inputs = Matrix::from_fn(count, row(0).len() - 1, |i, j| row(i)[j + 1]);
        let targets: Vec<f64> = (0..count).map(|i| row(i)[0]).collect();
        let mut summary = Summary::for_basis(&self.basis).with_backend(on);
        summary.add_rows(&self.basis.of(&inputs), &targets)?;
        Ok(table::digits(self.prior.posterior(&summary)?.mean(), &self.certified))
    }
}

/// Prints the correct digits, and returns whether they are enough.
pub(crate) fn check(folder: &Path) -> Result<bool> {
    let file = folder.join("certified.json");
    let text =
        std::fs::read(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let (facts, mut enough): (Value, bool) = (serde_json::from_slice(&text)?, true);
    for (title, prior, repeats, allowance) in [
        ("NIST, as published", Prior::flat(), Some(1), 0.0),
        ("NIST, repeated 10,000 times", Prior::flat(), Some(10_000), 2.0),
        ("The default, on ample rows", Prior::auto(), None, 0.0),
        ("The default, 10,000 times", Prior::auto(), Some(10_000), 2.0),
    ] {
        table::print_header(title);
        for (name, required) in REQUIRED {
            let file = folder.join(format!("{name}.csv"));
            let problem = Problem::read(&file, &facts[name], prior.clone())?;
            let repeats = repeats.unwrap_or_else(|| problem.repeats_to_be_ample());
            enough &=
                table::print_row(name, required - allowance, |on| problem.digits(on, repeats))?;
        }
    }
    Ok(enough)
}
