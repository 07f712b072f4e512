//! The `ridge` and `ard` priors: a fine grid for the one, and a search that starts afresh at each step
//! for the other.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use qd::Quad;
use statrs::function::gamma::ln_gamma;

use super::dense::{Exact, Symmetric, Totals, dot, wide};
use crate::statistics::sample::Sample;

/// Some features that share a scale, and independent features that span the lower-order terms they contain.
pub(crate) type Term = (Range<usize>, Vec<usize>);

pub(crate) struct Standardized {
    /// The products of `[1 | features | target]`, or without the 1.
    products: Symmetric,
    /// The intercept if any, each column of Z, and the target, as combinations of those columns.
    axes: Vec<Vec<Quad>>,
    /// The products of the axes.
    equations: Symmetric,
    /// 1 with an intercept.
    first: usize,
    free_count: f64,
    /// ½Σ ln weight.
    weights_term: f64,
    noise_precision: Option<f64>,
}

impl Standardized {
    /// With no `terms`, each feature is a term of its own.
    pub(crate) fn new(sample: &Sample, terms: &[Term], prior: &blr::Prior) -> Self {
        let (first, noise_precision) =
            (usize::from(prior.has_intercept()), prior.known_noise_precision());
        let (mut products, totals) = (Symmetric::products(sample, first == 1), Totals::of(sample));
        let unit = if noise_precision.is_some() { 1.0 } else { totals.mean_precision };
        products.0.iter_mut().flatten().for_each(|sum| *sum /= wide(unit));
        let size = products.size();
        let column = |j: usize| (0..size).map(|i| wide(f64::from(i == j))).collect::<Vec<_>>();
        let residual = |j: usize, on: &[usize]| {
            let columns: Vec<_> = on.iter().copied().chain([j]).map(column).collect();
            let (mut axis, fit) = (column(j), Exact::solve(products.between(&columns)).0);
            on.iter().zip(fit.mean).for_each(|(&lower, multiple)| axis[lower] = -multiple);
            axis
        };

        let plain: Vec<Term> = (0..sample.width).map(|j| (j..j + 1, Vec::new())).collect();
        let mut axes: Vec<_> = (0..first).map(column).collect();
        for (features, lower) in if terms.is_empty() { &plain } else { terms } {
            let on: Vec<usize> = (0..first).chain(lower.iter().map(|j| j + first)).collect();
            let residuals: Vec<_> = features.clone().map(|j| residual(j + first, &on)).collect();
            let squares: f64 =
                residuals.iter().map(|axis| dot(axis, &products.times(axis)).0).sum();
            let weight = totals.count * totals.mean_precision / unit;
            let scale = wide((squares / (weight * features.len() as f64)).sqrt());
            axes.extend(residuals.iter().map(|axis| axis.iter().map(|&x| x / scale).collect()));
        }
        axes.push(column(size - 1));
        Self {
            equations: products.between(&axes),
            free_count: totals.count - first as f64,
            weights_term: 0.5 * (totals.log_precisions - totals.count * unit.ln()),
            products,
            axes,
            first,
            noise_precision,
        }
    }

    /// Returns the same Z, with the intercept and the sums of squares of other rows. The weights of the
    /// two must be divided by the same mean.
    pub(crate) fn on_rows(&self, sample: &Sample) -> Self {
        let products = Symmetric::products(sample, self.first == 1);
        Self {
            equations: products.between(&self.axes),
            free_count: Totals::of(sample).count - self.first as f64,
            axes: self.axes.clone(),
            products,
            ..*self
        }
    }

    fn columns(&self) -> usize {
        self.axes.len() - 1 - self.first
    }

    /// Returns the axes whose shrinkage is finite, and the equations of those and of `extra`.
    fn penalised(&self, shrinkages: &[f64], extra: &[usize]) -> (Vec<usize>, Symmetric) {
        let shrinkages = [&[0.0][..self.first], shrinkages].concat();
        let kept: Vec<usize> =
            (0..shrinkages.len()).filter(|&j| shrinkages[j].is_finite()).collect();
        let all = [&kept, extra, &[shrinkages.len()]].concat();
        let mut equations = Symmetric::from_fn(all.len(), |i, j| self.equations.0[all[i]][all[j]]);
        kept.iter().enumerate().for_each(|(i, &j)| equations.0[i][i] += wide(shrinkages[j]));
        (kept, equations)
    }

    /// Returns ln p(y | λ₁ … λ_d).
    fn log_likelihood(&self, shrinkages: &[f64]) -> f64 {
        let (kept, mut equations) = self.penalised(shrinkages, &[]);
        let priors: f64 = shrinkages.iter().filter(|value| value.is_finite()).map(|x| x.ln()).sum();
        let log_determinant = equations.sweep(kept.len()) - priors;
        let (squares, half) = (equations.0[kept.len()][kept.len()].0, 0.5 * self.free_count);
        let misfit = match self.noise_precision {
            Some(precision) => half * (precision / TAU).ln() - 0.5 * precision * squares,
            None => ln_gamma(half) - half * (PI * squares).ln(),
        };
        misfit - 0.5 * log_determinant + self.weights_term
    }

    /// Returns λ at the posterior median of u, and the log evidence.
    pub(crate) fn median(&self) -> (f64, f64) {
        const STEP: f64 = 0.04;
        // Under 1e-5 of the prior lies above this range, and under 1e-6 below.
        let grid: Vec<f64> = (-1400..1150).map(|cell| (f64::from(cell) + 0.5) * STEP).collect();
        let shrinkage = |u: f64| self.columns() as f64 * (-u).exp();
        let log_beta = 2.0 * ln_gamma(0.25) - ln_gamma(0.5);
        let log_joint = |&u: &f64| {
            self.log_likelihood(&vec![shrinkage(u); self.columns()]) + 0.25 * u
                - 0.5 * u.exp().ln_1p()
                - log_beta
        };
        let logs: Vec<f64> = grid.iter().map(log_joint).collect();
        let peak = logs.iter().copied().fold(f64::MIN, f64::max);
        let masses: Vec<f64> = logs.iter().map(|log| (log - peak).exp()).collect();
        let total: f64 = masses.iter().sum();
        let (mut left, mut cell) = (0.5 * total, 0);
        while left > masses[cell] {
            (left, cell) = (left - masses[cell], cell + 1);
        }
        (shrinkage(grid[cell] + (left / masses[cell] - 0.5) * STEP), peak + (total * STEP).ln())
    }

    /// Returns the posterior with σ = 1, Q and γ.
    fn solve(&self, shrinkages: &[f64]) -> (Exact, f64, f64) {
        let (kept, equations) = self.penalised(shrinkages, &[]);
        let (on_axes, squares, _) = Exact::solve(equations);
        let share =
            |i: usize| 1.0 - shrinkages[kept[i] - self.first] * on_axes.unit_scale.0[i][i].0;
        let determined = (self.first..kept.len()).map(share).sum();
        let coefficients: Vec<Vec<Quad>> = (0..self.products.size() - 1)
            .map(|column| kept.iter().map(|&axis| self.axes[axis][column]).collect())
            .collect();
        let exact = Exact {
            mean: coefficients.iter().map(|row| dot(row, &on_axes.mean)).collect(),
            unit_scale: on_axes.unit_scale.between(&coefficients),
            ..on_axes
        };
        (exact, squares, determined)
    }

    fn with_noise(&self, exact: Exact, variance: f64, dof: f64) -> Exact {
        match self.noise_precision {
            Some(precision) => Exact { noise_sd: precision.powf(-0.5), ..exact },
            None => Exact { noise_sd: variance.sqrt(), dof, ..exact },
        }
    }

    /// Returns the `ridge` posterior at a given λ, without its evidence.
    pub(crate) fn ridge(&self, shrinkage: f64) -> Exact {
        let (exact, squares, determined) = self.solve(&vec![shrinkage; self.columns()]);
        self.with_noise(exact, squares / self.free_count, (self.free_count - determined).max(1.0))
    }

    /// Returns the λ of column `j` that maximises the evidence while the others stay.
    fn best_shrinkage(&self, shrinkages: &[f64], j: usize) -> f64 {
        let mut others = shrinkages.to_vec();
        others[j] = f64::INFINITY;
        let (kept, mut equations) = self.penalised(&others, &[j + self.first]);
        equations.sweep(kept.len());
        let left = |i: usize, j: usize| equations.0[kept.len() + i][kept.len() + j].0;
        let (own, explained, k) = (left(0, 0), left(0, 1).powi(2) / left(0, 0), self.free_count);
        // The share v = s/(s + λ) of the column's least-squares effect that is kept.
        let share = match self.noise_precision {
            Some(precision) => 1.0 - 1.0 / (precision * explained),
            None => (k - left(1, 1) / explained) / (k - 1.0),
        };
        if share > 0.0 { own * (1.0 / share - 1.0) } else { f64::INFINITY }
    }

    /// Returns the `ard` posterior, or `None` if the data do not single out columns.
    pub(crate) fn ard(&self) -> Option<Exact> {
        let (columns, price) = (self.columns(), (self.columns() as f64).ln());
        let kept = |all: &[f64]| all.iter().filter(|value| value.is_finite()).count() as f64;
        let wide = self.noise_precision.is_none() && self.free_count < columns as f64;
        let markup =
            |j: f64| if wide { self.free_count / (self.free_count - j).max(1.0) } else { 1.0 };
        let score = |all: &[f64]| {
            let markups: f64 = (1..=kept(all) as u32).map(|j| markup(j.into())).sum();
            self.log_likelihood(all) - 0.5 * price * markups
        };
        let mut shrinkages = vec![f64::INFINITY; columns];
        loop {
            let mut best = (score(&shrinkages) + 1e-11, None);
            for j in 0..columns {
                for shrinkage in [self.best_shrinkage(&shrinkages, j), f64::INFINITY] {
                    let mut step = shrinkages.clone();
                    step[j] = shrinkage;
                    let score = score(&step);
                    if score > best.0 {
                        best = (score, Some(step));
                    }
                }
            }
            let Some(step) = best.1 else { break };
            shrinkages = step;
        }
        let dense = self.log_likelihood(&vec![self.median().0; columns]);
        let (exact, squares, _) = self.solve(&shrinkages);
        let dof = (self.free_count - kept(&shrinkages)).max(1.0);
        (self.log_likelihood(&shrinkages) - price * kept(&shrinkages) >= dense)
            .then(|| self.with_noise(exact, squares / dof, dof))
    }
}
