//! Which shrunk terms the rows show to matter.
//!
//! Freeing a term takes its rows out of the penalty. Under the shrunk model, the share of Q that goes with them is
//! Beta(r/2, (k − r)/2) for a term of rank r: the F test of deleting those pseudo-observations (Cook and
//! Weisberg, 1982). With the noise known, the fall in Q is σ²χ².
//!
//! A term may also be tested against zero. What Q gains when the term is left out then counts too.

use std::ops::Range;

use statrs::function::{beta::checked_beta_reg, gamma::checked_gamma_ur};

use crate::linalg::vector::{self, vectorized};
use crate::linalg::{Factor, MatRef, Matrix, Order, Stepwise, Triangle};
use crate::solver::{Problem, Solution};

/// The chance of freeing any term that does not matter, shared among the terms by Bonferroni's rule. Less leaves
/// real effects shrunk, and more costs accuracy on new rows.
const FAMILY_ALPHA: f64 = 0.1;

/// The test against zero is this many times as strict. A weaker effect is little biased by shrinkage, and freeing
/// it costs accuracy on new rows; at far more, effects of six standard errors are missed.
const STRICTER: f64 = 10.0;

/// Keeps I − H positive where a term's columns are dependent, as all of a category's are.
const JITTER: f64 = 1e-9;

/// A shrunk term, whose penalty rows are `root` times its `coordinates`.
pub(super) struct Candidate {
    pub term: usize,
    pub coordinates: Range<usize>,
    pub rank: usize,
    pub root: f64,
    /// Whether it is enough that it differs from zero.
    pub against_zero: bool,
}

/// A solution from which terms are freed, each in O(p²·r) by Woodbury's identity.
struct Freeing<'a> {
    problem: Problem<'a>,
    /// The columns of a U with A⁻¹ = UUᵀ. Each freed term adds some.
    inverse_root: Vec<f64>,
    mean: Vec<f64>,
    misfit: f64,
    free_rows: f64,
}

/// The test of one term.
struct Test {
    p_value: f64,
    /// The fall in Q.
    gain: f64,
    /// The factor R of I − H, where H is the hat matrix of its penalty rows, and R⁻ᵀ times their fitted values.
    factor: Factor,
    pull: Matrix,
}

/// Frees the candidates that pass, the strongest first and each given those before it, and returns their terms.
/// `terms` is the number among which the error rate is shared.
pub(super) fn free(
    problem: Problem<'_>,
    solution: &Solution,
    mut candidates: Vec<Candidate>,
    free_rows: f64,
    terms: usize,
) -> Vec<usize> {
    let mut freed = Vec::new();
    if candidates.is_empty() {
        return freed;
    }
    let inverse_root = solution.inverse_root(problem.algebra).into_vec();
    let mut state = Freeing {
        problem,
        inverse_root,
        mean: solution.mean(),
        misfit: solution.root_misfit().powi(2),
        free_rows,
    };
    loop {
        let (before, alpha) =
            (freed.len(), |freed: &[usize]| FAMILY_ALPHA / (terms - freed.len()) as f64);
        for index in state.ranking(&candidates, alpha(&freed)) {
            if state.try_to_free(&candidates[index], alpha(&freed)) {
                freed.push(candidates[index].term);
            }
        }
        candidates.retain(|candidate| !freed[before..].contains(&candidate.term));
        if freed.len() == before || candidates.is_empty() {
            return freed;
        }
    }
}

impl Freeing<'_> {
    /// Returns some rows of U.
    fn rows(&self, rows: Range<usize>) -> MatRef<'_> {
        let (size, columns) = (self.mean.len(), self.inverse_root.len() / self.mean.len());
        MatRef::strided(&self.inverse_root, size, columns, size, Order::ColumnMajor)
            .part(rows, 0..columns)
    }

    /// Returns the candidates that pass now, the strongest first.
    fn ranking(&self, candidates: &[Candidate], alpha: f64) -> Vec<usize> {
        let mut diagonal = vec![0.0; self.mean.len()];
        vectorized(
            #[inline(always)]
            || {
                self.inverse_root
                    .chunks_exact(self.mean.len())
                    .for_each(|column| vector::add_squares(&mut diagonal, column))
            },
        );
        let mut passed = Vec::new();
        for (index, candidate) in candidates.iter().enumerate() {
            let at = candidate.coordinates.clone();
            let block = match at.len() {
                1 => Matrix::from_fn(1, 1, |_, _| diagonal[at.start]),
                _ => Matrix::gram(self.problem.algebra, self.rows(at).transpose()),
            };
            // Single precision sends ties, as between twins, to the first whatever the rounding.
            let key = |test: Test| (test.p_value as f32, -(test.gain / self.misfit) as f32, index);
            passed.extend(
                self.test(candidate, block.view()).filter(|test| test.p_value <= alpha).map(key),
            );
        }
        passed.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        passed.into_iter().map(|key| key.2).collect()
    }

    /// `block` is the term's part of A⁻¹. With too few rows left there is no test.
    fn test(&self, candidate: &Candidate, block: MatRef<'_>) -> Option<Test> {
        let (Candidate { coordinates, root, .. }, rank) = (candidate, candidate.rank as f64);
        (rank > 0.0 && self.free_rows > rank + 2.0).then_some(())?;
        // Returns the factor of `identity·I + multiple·H`, the whitened fitted values, and their squared length.
        let form = |identity: f64, multiple: f64| {
            let mut factor = Factor::zeros(coordinates.len());
            for i in 0..factor.size() {
                for (j, entry) in factor.row_mut(i).iter_mut().enumerate().skip(i) {
                    *entry =
                        f64::from(i == j) * identity + multiple * root * root * block.get(j, i);
                }
            }
            let factor = factor.cholesky(self.problem.algebra).ok()?;
            let mut pull =
                Matrix::from_fn(1, factor.size(), |_, j| root * self.mean[coordinates.start + j]);
            self.problem.algebra.solve_right(pull.view_mut(), factor.view(), Triangle::Upper);
            let squares = vector::dot(pull.view().values(), pull.view().values());
            Some((factor, pull, squares))
        };
        let (factor, pull, gain) = form(1.0 + JITTER, -1.0)?;
        let mut p_value = self.p_value(rank, gain, 0.0)?;
        if candidate.against_zero {
            p_value = p_value.min(STRICTER * self.p_value(rank, gain, form(0.0, 1.0)?.2)?);
        }
        Some(Test { p_value, gain, factor, pull })
    }

    /// Tests a term whose freeing takes `gain` off Q, against a model whose Q is higher by `dropped`.
    fn p_value(&self, rank: f64, gain: f64, dropped: f64) -> Option<f64> {
        let (fall, misfit) = (gain + dropped, self.misfit + dropped);
        // No test passes with a statistic under its mean, and most end here.
        match self.problem.noise_precision {
            Some(precision) if precision * fall > rank => {
                checked_gamma_ur(0.5 * rank, 0.5 * precision * fall).ok()
            }
            None if fall * self.free_rows > rank * misfit => {
                let left = (self.misfit - gain).max(0.0) / misfit;
                checked_beta_reg(0.5 * (self.free_rows - rank), 0.5 * rank, left).ok()
            }
            _ => Some(1.0),
        }
    }

    fn try_to_free(&mut self, candidate: &Candidate, alpha: f64) -> bool {
        // Once Q has cancelled, the next term must wait for a solution of its own.
        const LEAST_LEFT: f64 = 1e-6;
        let (algebra, at, size) =
            (self.problem.algebra, candidate.coordinates.clone(), self.mean.len());
        let mut columns = Matrix::zeros(size, at.len());
        Stepwise(algebra).matmul(
            columns.view_mut(),
            1.0,
            self.rows(0..size),
            self.rows(at.clone()).transpose(),
        );
        let test = self.test(candidate, columns.view().part(at.clone(), 0..at.len()));
        let Some(test) = test.filter(|test| test.p_value <= alpha) else { return false };
        vector::scale(columns.view_mut().into_values(), candidate.root);
        algebra.solve_right(columns.view_mut(), test.factor.view(), Triangle::Upper);
        (0..at.len())
            .for_each(|j| vector::add_scaled(&mut self.mean, test.pull[(0, j)], columns.column(j)));
        self.inverse_root.extend(columns.into_vec());
        let is_spent = test.gain > (1.0 - LEAST_LEFT) * self.misfit;
        self.free_rows = if is_spent { 0.0 } else { self.free_rows - candidate.rank as f64 };
        self.misfit -= test.gain;
        true
    }
}
