//! The precisions of a `gaussian` prior that maximise the evidence (MacKay, 1992).

use crate::error::{Error, Result};
use crate::linalg::{Factor, Matrix, Stepwise, Triangle, vector};
use crate::solver::{Penalty, Point, Problem, Ridge, Sizes, Spectrum};

/// ln(α/β) is searched, in the ridge's units, from minus this to this: past ε⁴ either way.
const REACH: i32 = 160;

pub(super) struct Maximum {
    /// √(α/β), where α multiplies the penalty's precision. It is finite even where α is not.
    pub root_ratio: f64,
    pub prior_precision: f64,
    pub noise_precision: f64,
    /// The summary's factor, with what is only rounding error set to zero.
    pub centred: Factor,
}

/// Sets α if `tune_prior`, and β unless it is given.
///
/// The evidence depends on one ratio λ = α/β, and may have several maxima in it. Each is bracketed on a
/// grid and then found as a root of the derivative, which is MacKay's fixed point; the highest wins.
pub(super) fn maximize(
    problem: Problem<'_>,
    penalty: &Penalty,
    tune_prior: bool,
) -> Result<Maximum> {
    let moments = problem.moments;
    if moments.tally.rows == 0 {
        return Err(Error::NoRows);
    }
    let (sizes, target) = (Sizes::of(problem), moments.features());
    problem.expect_not_tiny(target, sizes.norms[target])?;
    let (data, centred) = problem.deflated(&sizes);

    let ridge = Ridge::new(whiten(problem, Ridge::rows_of(&data), penalty), data.last_pivot());
    let evidence = Evidence {
        spectrum: Spectrum::new(problem.algebra, &ridge),
        residual: ridge.residual,
        count: moments.tally.count,
        noise_precision: problem
            .noise_precision
            .map(|precision| precision * ridge.target_unit.powi(2)),
        prior_precision: (!tune_prior).then(|| (ridge.target_unit / ridge.column_unit).powi(2)),
    };
    let log_ratio = evidence.best_log_ratio()?;
    let root_ratio = (0.5 * log_ratio).exp() * ridge.column_unit;
    let noise_precision = problem
        .noise_precision
        .unwrap_or_else(|| evidence.at([log_ratio])[0].noise_precision / ridge.target_unit.powi(2));
    let prior_precision = if log_ratio < f64::from(REACH) {
        root_ratio * root_ratio * noise_precision
    } else {
        f64::INFINITY
    };
    Ok(Maximum { root_ratio, prior_precision, noise_precision, centred })
}

/// Turns `[y | Φ]` into `[y − Φm₀ | Φ·S₀^½]`, whose coefficients have a standard normal prior.
fn whiten(problem: Problem<'_>, mut rows: Matrix, penalty: &Penalty) -> Matrix {
    let mut view = rows.view_mut();
    let (mut target, mut design) = view.split_columns(1);
    if penalty.rows.iter().all(|row| row.values.len() == 1) {
        for row in &penalty.rows {
            vector::scale(design.column(row.start), 1.0 / row.values[0]);
        }
    } else {
        let root = penalty.matrix(design.columns());
        Stepwise(problem.algebra).solve_right(design.reborrow(), root.view(), Triangle::Lower);
    }
    for (j, row) in penalty.rows.iter().enumerate() {
        vector::add_scaled(target.column(0), -row.target, design.column(j));
    }
    rows
}

/// The log evidence as a function of ln λ, in the ridge's units. At most one precision is given.
struct Evidence {
    spectrum: Spectrum,
    residual: f64,
    count: f64,
    noise_precision: Option<f64>,
    prior_precision: Option<f64>,
}

#[derive(Clone, Copy)]
struct Sample {
    log_ratio: f64,
    noise_precision: f64,
    /// Twice the log evidence, less a constant: n·ln β − βQ − Σ ln(1 + eᵢ/λ).
    value: f64,
    slope: f64,
}

impl Evidence {
    fn at<const N: usize>(&self, log_ratios: [f64; N]) -> [Sample; N] {
        let ratios = log_ratios.map(f64::exp);
        let points = self.spectrum.points(ratios);
        std::array::from_fn(|at| {
            let Point { log_determinant, excess, edf, penalty } = points[at];
            let squares = self.residual + excess;
            let by_prior = self.prior_precision.map(|precision| precision / ratios[at]);
            let noise_precision = self.noise_precision.or(by_prior).unwrap_or(self.count / squares);
            let through_noise =
                if by_prior.is_some() { noise_precision * squares - self.count } else { 0.0 };
            Sample {
                log_ratio: log_ratios[at],
                noise_precision,
                value: self.count * noise_precision.ln()
                    - noise_precision * squares
                    - log_determinant,
                slope: edf - noise_precision * penalty + through_noise,
            }
        })
    }

    fn best_log_ratio(&self) -> Result<f64> {
        let grid: Vec<Sample> = (-REACH..=REACH)
            .step_by(8)
            .flat_map(|first| self.at::<8>(std::array::from_fn(|at| f64::from(first + at as i32))))
            .take_while(|sample| sample.log_ratio <= f64::from(REACH))
            .collect();
        let peaks = grid
            .array_windows()
            .filter(|[left, right]| left.slope > 0.0 && right.slope <= 0.0)
            .map(|&[left, right]| self.refine(left, right));
        // Both ends flatten out, so a peak that only rounding lifts above an end is that end.
        let higher = |best: Sample, next: Sample| {
            if next.value > best.value + 1e-12 * (1.0 + self.count + next.value.abs()) {
                next
            } else {
                best
            }
        };
        let best = peaks.fold(higher(grid[0], grid[grid.len() - 1]), higher);
        let diverges = best.log_ratio == grid[0].log_ratio || !best.value.is_finite();
        if diverges && self.noise_precision.is_none() {
            return Err(if self.residual == 0.0 { Error::NoiseDiverges } else { Error::Overflow });
        }
        Ok(best.log_ratio)
    }

    /// Narrows a bracket ninefold at a time, then cuts it where the slope's chord crosses zero.
    fn refine(&self, mut left: Sample, mut right: Sample) -> Sample {
        for _ in 0..6 {
            let step = (right.log_ratio - left.log_ratio) / 9.0;
            let inside =
                self.at::<8>(std::array::from_fn(|at| left.log_ratio + step * (at + 1) as f64));
            let rising = inside.iter().take_while(|sample| sample.slope > 0.0).count();
            left = rising.checked_sub(1).map_or(left, |at| inside[at]);
            right = inside.get(rising).copied().unwrap_or(right);
        }
        self.at([left.log_ratio
            + (right.log_ratio - left.log_ratio) * left.slope / (left.slope - right.slope)])[0]
    }
}
