//! The `ard` prior: one shrinkage for each standardised column, found by greedy steps in the manner of
//! Tipping and Faul (2003), with a price on each column that is kept.

use super::fit::{Fit, Tuning};
use super::marginal::Misfit;
use super::ridge::{expect_two_rows, shrink};
use crate::error::Result;
use crate::linalg::vector::{self, vectorized};
use crate::linalg::{Algebra, Matrix};
use crate::solver::{Problem, Ridge, Solver, Variances};

/// The search stops when no step gains this many nats.
const LEAST_GAIN: f64 = 1e-9;

/// A column whose part outside the kept ones is a smaller share of it than this has no digits left.
const LEAST_SHARE: f64 = 1e-12;

pub(super) fn fit(problem: Problem<'_>) -> Result<Fit> {
    expect_two_rows(problem, "ard")?;
    let solver = Solver::standardized(problem)?;
    let ridge = &solver.profile();
    let misfit = Misfit::new(problem, ridge, problem.free_count());
    let log_columns = (solver.width().max(1) as f64).ln();
    let mut shrinkages = Search::new(problem.algebra, ridge, misfit, 0.5 * log_columns).run();
    vector::scale(&mut shrinkages, ridge.column_unit.powi(2));

    let variances = Variances { shrinkages };
    let kept = variances.kept().len();
    let dof = (problem.free_count() - kept as f64).max(1.0);
    let sparse = Fit::at(&solver, &variances, [dof, dof], Tuning::Relevance { kept });
    let dense = Fit { log_evidence: None, ..shrink(&solver, ridge) };
    let log_likelihood = |Fit { solution, .. }: &Fit| {
        let squares = (solution.root_misfit() / ridge.target_unit).powi(2);
        misfit.gain(1.0, squares - 1.0, squares)
            - solution.half_log_determinant(solution.frame.first())
    };
    let singled_out = log_likelihood(&sparse) - kept as f64 * log_columns >= log_likelihood(&dense);
    Ok(if singled_out { sparse } else { dense })
}

/// The cross products of `[y | Z]`, swept on the kept columns, so that every step is one rank-one update.
///
/// For a kept column the matrix holds −Σⱼⱼ and, beside y, the mean μⱼ. For any other it holds the squared
/// length sⱼ of what the kept ones leave of it, and that part's product qⱼ with y.
struct Search<'a> {
    ridge: &'a Ridge,
    misfit: Misfit,
    price: f64,
    swept: Matrix,
    /// Each column's λ, which is infinite unless it is kept. Index 0 stands for y.
    shrinkages: Vec<f64>,
    lengths: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(algebra: &dyn Algebra, ridge: &'a Ridge, misfit: Misfit, price: f64) -> Self {
        let size = ridge.rows.columns();
        let swept = Matrix::gram(algebra, ridge.rows.view());
        let lengths = (0..size).map(|j| swept[(j, j)]).collect();
        Self { ridge, misfit, price, swept, shrinkages: vec![f64::INFINITY; size], lengths }
    }

    fn run(mut self) -> Vec<f64> {
        // Each step raises a bounded score. The cap only cuts short a crawl between near twins, where
        // what is left to gain is negligible.
        for _ in 0..50 * self.shrinkages.len() + 1000 {
            crate::linalg::checkpoint::pass();
            let squares = self.squares();
            let kept = self.shrinkages.iter().filter(|shrinkage| shrinkage.is_finite()).count();
            let mut best = (0, f64::INFINITY, LEAST_GAIN);
            for column in 1..self.shrinkages.len() {
                let (shrinkage, gain) = self.best_step(column, squares, kept);
                // Ties, as between twins, go to the first column whatever the rounding.
                if gain > best.2 * (1.0 + 1e-7) {
                    best = (column, shrinkage, gain);
                }
            }
            if best.0 == 0 {
                break;
            }
            self.set(best.0, best.1);
        }
        self.shrinkages.split_off(1)
    }

    /// Returns Q. Once most of y is explained, the swept value has cancelled, and the rows give it anew.
    fn squares(&self) -> f64 {
        let swept = self.ridge.residual + self.swept[(0, 0)];
        if swept > 1e-5 {
            return swept;
        }
        let (mut residual, mut penalty) = (self.ridge.rows.column(0).to_vec(), 0.0);
        for (column, shrinkage) in
            self.shrinkages.iter().enumerate().filter(|(_, shrinkage)| shrinkage.is_finite())
        {
            let mean = self.swept[(column, 0)];
            vector::add_scaled(&mut residual, -mean, self.ridge.rows.column(column));
            penalty += shrinkage * mean * mean;
        }
        self.ridge.residual + vector::dot(&residual, &residual) + penalty
    }

    /// Returns the price of keeping a `j`th column.
    ///
    /// The best of d useless columns gains about k/(k − j) times what it would among many rows. That matters
    /// only with more columns than rows, where the search could otherwise go on until no noise is left.
    fn price(&self, j: usize) -> f64 {
        match self.misfit {
            Misfit::Learned { free_count } if free_count < (self.shrinkages.len() - 1) as f64 => {
                self.price * free_count / (free_count - j as f64).max(1.0)
            }
            _ => self.price,
        }
    }

    /// Returns the best λ for one column, and its gain over the present one.
    ///
    /// With ρ = λ/(s + λ) and E = q²/s, the log evidence depends on the column through ½·ln ρ and
    /// Q = Q₀ + Eρ. Leaving the column out is ρ = 1.
    fn best_step(&self, column: usize, squares: f64, all_kept: usize) -> (f64, f64) {
        let (diagonal, beside, shrinkage) =
            (self.swept[(column, column)], self.swept[(column, 0)], self.shrinkages[column]);
        let kept = shrinkage.is_finite();
        if !kept && diagonal <= LEAST_SHARE * self.lengths[column] {
            return (shrinkage, 0.0);
        }
        let (now, length, explained) = if kept {
            let now = (-diagonal * shrinkage).min(1.0 - LEAST_SHARE);
            (now, (1.0 - now) / -diagonal, beside * beside / (-diagonal * (1.0 - now)))
        } else {
            (1.0, diagonal, beside * beside / diagonal)
        };
        let (rest, best) = match self.misfit {
            Misfit::Learned { free_count } => {
                // The floor keeps the rounding errors in q from passing for signal in an exact fit.
                let floor =
                    (f64::EPSILON * squares).max(free_count * (64.0 * f64::EPSILON).powi(2));
                let rest = (squares - explained * now).max(floor);
                (rest, rest / ((free_count - 1.0).max(0.0) * explained))
            }
            Misfit::Known { precision } => (0.0, 1.0 / (precision * explained)),
        };
        let gain = |to: f64| {
            0.5 * (to / now).ln()
                + self.misfit.gain(
                    rest + explained * now,
                    explained * (to - now),
                    rest + explained * to,
                )
        };
        let price = self.price(all_kept + usize::from(!kept));
        let without = (f64::INFINITY, if kept { gain(1.0) + price } else { 0.0 });
        if best >= 1.0 {
            return without;
        }
        let with = (length * best / (1.0 - best), gain(best) - if kept { 0.0 } else { price });
        if with.1 > without.1 { with } else { without }
    }

    /// Adds a column (a sweep), removes it (the reverse sweep) or changes its λ (Sherman and Morrison).
    fn set(&mut self, column: usize, shrinkage: f64) {
        let old = std::mem::replace(&mut self.shrinkages[column], shrinkage);
        let (line, diagonal) = (self.swept.column(column).to_vec(), self.swept[(column, column)]);
        let (outer, along, corner) = if old.is_infinite() {
            let per_pivot = 1.0 / (diagonal + shrinkage);
            (-per_pivot, per_pivot, -per_pivot)
        } else if shrinkage.is_infinite() {
            (-1.0 / diagonal, -1.0 / diagonal, -1.0 / diagonal - old)
        } else {
            let along = 1.0 / (1.0 - (shrinkage - old) * diagonal);
            ((shrinkage - old) * along, along, diagonal * along)
        };
        vectorized(
            #[inline(always)]
            || {
                for (j, entry) in line.iter().enumerate() {
                    vector::add_scaled(self.swept.column_mut(j), outer * entry, &line);
                    self.swept[(column, j)] = along * entry;
                }
            },
        );
        self.swept
            .column_mut(column)
            .iter_mut()
            .zip(&line)
            .for_each(|(out, entry)| *out = along * entry);
        self.swept[(column, column)] = corner;
    }
}
