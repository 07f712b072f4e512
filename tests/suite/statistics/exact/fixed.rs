//! The priors that tune nothing.

use std::f64::consts::{PI, TAU};

use statrs::function::gamma::ln_gamma;

use super::dense::{Exact, Symmetric, Totals, dot, wide, with_one};
use crate::statistics::sample::Sample;

/// Least squares. The noise is that of a row of the mean precision weight.
pub(crate) fn flat(sample: &Sample, intercept: bool) -> Exact {
    let (mut products, totals) = (Symmetric::products(sample, intercept), Totals::of(sample));
    products.0.iter_mut().flatten().for_each(|sum| *sum /= wide(totals.mean_precision));
    let (exact, squares, _) = Exact::solve(products);
    let dof = totals.count - exact.mean.len() as f64;
    Exact { noise_sd: (squares / dof).sqrt(), dof, ..exact }
}

/// Minimises ‖y − Φw‖² + `share`·(w − m₀)ᵀV⁻¹(w − m₀). Returns Q and ln det(I + VΦᵀΦ/`share`) too.
fn ridge(sample: &Sample, mean: &[f64], spread: &Symmetric, share: f64) -> (Exact, f64, f64) {
    let (size, precision) = (mean.len(), spread.clone().inverse());
    let mean = with_one(mean, false);
    let mut pull = precision.times(&mean);
    pull.push(dot(&pull, &mean));
    let products = Symmetric::products(sample, size > sample.width);
    let (exact, squares, log_determinant) = Exact::solve(Symmetric::from_fn(size + 1, |i, j| {
        let prior = if i.max(j) == size { pull[i.min(j)] } else { precision.0[i][j] };
        products.0[i][j] + wide(share) * prior
    }));
    (exact, squares, log_determinant + spread.clone().sweep(size) - size as f64 * share.ln())
}

/// The model has an intercept if `mean` has an entry for it.
pub(crate) fn gaussian(sample: &Sample, mean: &[f64], spread: &Symmetric, precision: f64) -> Exact {
    let (exact, squares, log_determinant) = ridge(sample, mean, spread, 1.0 / precision);
    let Totals { count, log_precisions, .. } = Totals::of(sample);
    let twice =
        count * (precision / TAU).ln() - precision * squares - log_determinant + log_precisions;
    Exact { noise_sd: precision.powf(-0.5), log_evidence: Some(0.5 * twice), ..exact }
}

pub(crate) fn conjugate(
    sample: &Sample,
    mean: &[f64],
    spread: &Symmetric,
    (shape, scale): (f64, f64),
) -> Exact {
    let (exact, squares, log_determinant) = ridge(sample, mean, spread, 1.0);
    let Totals { count, log_precisions, .. } = Totals::of(sample);
    let (new_shape, new_scale) = (shape + 0.5 * count, scale + 0.5 * squares);
    let log_evidence = ln_gamma(new_shape) - ln_gamma(shape) + shape * scale.ln()
        - new_shape * new_scale.ln()
        + 0.5 * (log_precisions - log_determinant - count * TAU.ln());
    Exact {
        noise_sd: (new_scale / new_shape).sqrt(),
        dof: 2.0 * new_shape,
        log_evidence: Some(log_evidence),
        ..exact
    }
}

/// Returns the log density of all the targets at once, as one Student-t vector (Gaussian at infinite
/// `dof`) with centre Φm₀ and the n × n scale matrix `noise`·W⁻¹ + `multiple`·ΦVΦᵀ. Counts must be 1.
pub(crate) fn marginal_log_density(
    sample: &Sample,
    mean: &[f64],
    spread: &Symmetric,
    (noise, multiple, dof): (f64, f64, f64),
) -> f64 {
    let rows = sample.len();
    let design: Vec<_> =
        (0..rows).map(|row| with_one(&sample.features(row), mean.len() > sample.width)).collect();
    let curve = spread.between(&design);
    let gap = |row: usize| wide(sample.targets[row]) - dot(&design[row], &with_one(mean, false));
    let mut bordered = Symmetric::from_fn(rows + 1, |i, j| match (i.min(j), i.max(j)) {
        (first, _) if first == rows => wide(0.0),
        (row, last) if last == rows => gap(row),
        _ if i == j => wide(multiple) * curve.0[i][i] + wide(noise / sample.weight(i).precision),
        _ => wide(multiple) * curve.0[i][j],
    });
    let (log_determinant, n) = (bordered.sweep(rows), rows as f64);
    let distance = -bordered.0[rows][rows].0;
    if dof.is_infinite() {
        return -0.5 * (n * TAU.ln() + log_determinant + distance);
    }
    ln_gamma(0.5 * (dof + n))
        - ln_gamma(0.5 * dof)
        - 0.5 * (n * (dof * PI).ln() + log_determinant + (dof + n) * (distance / dof).ln_1p())
}
