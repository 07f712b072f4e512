//! How `auto` chooses its variances.
//!
//! Plain terms of the same rank form a class with one λ, and each pooled term is a class of its own. Each λ is
//! its posterior median given the others, by backfitting, and is capped: a plain class's at zero where rows are
//! ample. A term that the rows show to matter is freed from its class.

use std::ops::Range;

use super::confounding::largest_shrinkage;
use super::design::WEAK_SD;
use super::freeing::{Candidate, free};
use super::marginal::{Median, Misfit};
use crate::input::Kind;
use crate::solver::{Solution, Solver, Variances};
use crate::summary::AMPLE_ROWS;

/// Backfitting ends when no ln λ moves by more than this, which is far inside its own uncertainty.
const SETTLED: f64 = 0.02;

/// It ends after this many cycles in any case. Only classes that the rows cannot tell apart need as many.
const MOST_CYCLES: usize = 20;

/// Under forgetting, a term with less than this share of its usual variance is idle. Its remembered rows could
/// not free it however much it matters, so it is not shrunk.
const IDLE: f64 = 0.1;

/// Under a cap of this much for each column, from 2.7 rows to a column, shrinking a clear effect gains next to nothing
/// and biases it by most of a standard error, so any term that differs from zero is freed. With fewer rows that
/// would cost accuracy on new ones.
const LIGHT_CAP: f64 = 0.5;

struct Term {
    axes: Range<usize>,
    rank: usize,
    is_pooled: bool,
}

struct Class {
    /// The terms that are still shrunk.
    members: Vec<usize>,
    /// Of each plain term, or `usize::MAX` for a pooled one.
    rank: usize,
    /// λ for rows of the mean weight, and the effective degrees of freedom at it.
    shrinkage: f64,
    edf: f64,
    log_occam_factor: f64,
    /// The cap of a pooled term.
    most: f64,
}

pub(super) struct Classes<'a> {
    solver: &'a Solver<'a>,
    terms: Vec<Term>,
    /// Pooled terms first, then by falling rank: each cap needs the edf of the classes before it.
    classes: Vec<Class>,
    /// The λ of a term that is not shrunk: that of the weak prior under forgetting, and otherwise zero.
    least: f64,
    pub variances: Variances,
}

/// Returns the largest λ for `columns` that leave `spare` degrees of freedom: d·max(2ρ − ½, 0)² with ρ = d/spare.
/// The rule was found by simulation. A higher cap loses coverage, and a lower one accuracy on new rows.
fn cap(columns: f64, spare: f64) -> f64 {
    let excess = columns / spare - 1.0 / (AMPLE_ROWS - 1.0);
    if spare > 1e-6 { columns * (2.0 * excess.max(0.0)).powi(2) } else { f64::INFINITY }
}

impl<'a> Classes<'a> {
    pub(super) fn new(solver: &'a Solver<'a>) -> Self {
        let moments = solver.problem.moments;
        let term = |(index, axes): &(usize, Range<usize>)| Term {
            axes: axes.clone(),
            rank: solver.rank_of(&Vec::from_iter(axes.clone())),
            is_pooled: moments.terms.as_ref().is_some_and(|terms| terms.0[*index].is_pooled()),
        };
        let terms: Vec<Term> = solver.terms.iter().map(term).collect();
        let activity = moments.unfaded.as_ref().map(|_| solver.variances_of_columns());
        let is_idle = |term: &Term| {
            activity.as_ref().is_some_and(|all| {
                all[term.axes.clone()].iter().sum::<f64>() < IDLE * term.axes.len() as f64
            })
        };
        let class_rank =
            |&index: &usize| if terms[index].is_pooled { usize::MAX } else { terms[index].rank };
        let mut shrunk = Vec::from_iter(
            (0..terms.len()).filter(|&index| terms[index].is_pooled || !is_idle(&terms[index])),
        );
        shrunk.sort_by_key(|index| std::cmp::Reverse(class_rank(index)));
        let class = |members: &[usize]| Class {
            members: members.to_vec(),
            rank: class_rank(&members[0]),
            shrinkage: 1.0,
            edf: members.iter().map(|&index| terms[index].rank as f64).sum(),
            log_occam_factor: 0.0,
            most: f64::INFINITY,
        };
        let classes = shrunk
            .chunk_by(|a, b| class_rank(a) == class_rank(b) && !terms[*a].is_pooled)
            .map(class)
            .collect();
        let weak = || (solver.rough_noise() / (WEAK_SD * solver.target_scale)).powi(2);
        let least = if activity.is_some() { weak() } else { 0.0 };
        let mut all = Self {
            solver,
            terms,
            classes,
            least,
            variances: Variances::shared(solver.width(), least),
        };
        // Every edf is still at its most, so a cap that is zero now stays so.
        for index in 0..all.classes.len() {
            all.set(index, all.cap(index).min(1.0));
        }
        all.classes.retain(|class| class.shrinkage > 0.0);
        all.protect_effects();
        all
    }

    /// Caps each spline's λ so that it biases no effect that is not shrunk.
    fn protect_effects(&mut self) {
        let Some(described) = &self.solver.problem.moments.terms else { return };
        let (described, mut free) =
            (|term: usize| &described.0[self.solver.terms[term].0], Vec::new());
        for (index, term) in self.terms.iter().enumerate() {
            if !term.is_pooled && self.variances.shrinkages[term.axes.start] == self.least {
                free.extend(
                    term.axes.clone().map(|axis| (axis, index, described(index).is_effect())),
                );
            }
        }
        for class in
            self.classes.iter_mut().filter(|class| described(class.members[0]).has(Kind::Wiggles))
        {
            let wiggles = Vec::from_iter(self.terms[class.members[0]].axes.clone());
            class.most = largest_shrinkage(self.solver, &wiggles, &free);
        }
    }

    fn set(&mut self, index: usize, shrinkage: f64) {
        self.classes[index].shrinkage = shrinkage;
        let shrinkage = (shrinkage * self.solver.problem.mean_weight()).max(self.least);
        for &term in &self.classes[index].members {
            self.variances.shrinkages[self.terms[term].axes.clone()].fill(shrinkage);
        }
    }

    /// d counts the plain terms that are no wider than the class's own. All other terms use up their edf.
    fn cap(&self, index: usize) -> f64 {
        let rank = self.classes[index].rank;
        if rank == usize::MAX {
            return self.classes[index].most;
        }
        let (mut columns, all) =
            (self.columns_up_to(rank), self.terms.iter().map(|term| term.rank).sum::<usize>());
        let saved: f64 =
            self.classes[..index].iter().map(|class| self.rank_of(class) as f64 - class.edf).sum();
        let mut used = all as f64 - saved;
        if self.solver.has_spare_rows() {
            (columns, used) =
                (columns.min(self.solver.rank()), used.min(self.solver.rank() as f64));
        }
        cap(columns as f64, self.solver.problem.free_count() - used)
    }

    fn columns_up_to(&self, rank: usize) -> usize {
        self.terms
            .iter()
            .filter(|term| !term.is_pooled && term.rank <= rank)
            .map(|term| term.rank)
            .sum()
    }

    fn rank_of(&self, class: &Class) -> usize {
        class.members.iter().map(|&term| self.terms[term].rank).sum()
    }

    fn shrunk(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter().filter(|class| class.shrinkage > 0.0)
    }

    /// Returns the number of independent columns that are not shrunk.
    pub(super) fn unshrunk_rank(&self) -> usize {
        let all: usize = self.terms.iter().map(|term| term.rank).sum();
        (all - self.shrunk().map(|class| self.rank_of(class)).sum::<usize>())
            .min(self.solver.rank())
    }

    /// Returns k less that number: the degrees of freedom of the restricted likelihood.
    pub(super) fn free_rows(&self) -> f64 {
        let free_count = self.solver.problem.free_count();
        (free_count - self.unshrunk_rank() as f64).max(free_count.min(1.0))
    }

    /// Sets one class's λ given the others, and returns by how much its logarithm moved.
    fn tune(&mut self, index: usize) -> f64 {
        let (problem, cap, old) =
            (self.solver.problem, self.cap(index), self.classes[index].shrinkage);
        if cap == 0.0 {
            self.classes[index].edf = self.rank_of(&self.classes[index]) as f64;
            self.set(index, 0.0);
        } else {
            // So that its columns are not counted among the unshrunk.
            self.set(index, 1.0);
            let axes =
                self.classes[index].members.iter().flat_map(|&term| self.terms[term].axes.clone());
            let ridge = self.solver.profile_given(&self.variances, &Vec::from_iter(axes));
            let misfit = Misfit::new(problem, &ridge, self.free_rows());
            let median = Median::new(problem, &ridge, misfit, problem.mean_weight(), cap);
            let class = &mut self.classes[index];
            class.edf = median.edf;
            class.log_occam_factor =
                if median.shrinkage < cap { median.log_occam_factor } else { 0.0 };
            self.set(index, median.shrinkage);
        }
        let new = self.classes[index].shrinkage;
        if new == old { 0.0 } else { (new / old).ln().abs() }
    }

    /// Returns γ at the `solution` of the settled variances. A lone class has it from its tuning.
    pub(super) fn edf(&self, solution: &Solution) -> f64 {
        let (problem, plain) =
            (self.solver.problem, self.terms.iter().all(|term| term.axes.len() == 1));
        match &self.classes[..] {
            _ if self.least == 0.0 && self.shrunk().next().is_none() => self.solver.rank() as f64,
            // Only without pins is the number of unshrunk columns their rank.
            [class]
                if self.least == 0.0
                    && plain
                    && solution.penalty.rows.len() == class.members.len() =>
            {
                self.unshrunk_rank() as f64 + class.edf
            }
            _ => solution.edf(problem.algebra) - f64::from(problem.intercept),
        }
    }

    fn backfit(&mut self) {
        for _ in 0..if self.classes.len() > 1 { MOST_CYCLES } else { 1 } {
            if (0..self.classes.len()).map(|index| self.tune(index)).fold(0.0, f64::max) < SETTLED {
                break;
            }
        }
    }

    /// Tunes and frees until neither changes anything, and returns the solution there.
    pub(super) fn settle(&mut self) -> Solution {
        let mut plain_terms = self.terms.iter().filter(|term| !term.is_pooled).count();
        loop {
            self.backfit();
            let solution = self.solver.solve(&self.variances);
            let (first, mut candidates) = (solution.frame.first(), Vec::new());
            for (index, class) in self.classes.iter().enumerate() {
                let against_zero =
                    self.cap(index) <= LIGHT_CAP * self.columns_up_to(class.rank) as f64;
                for &term in class
                    .members
                    .iter()
                    .filter(|_| class.shrinkage > 0.0 && class.rank != usize::MAX)
                {
                    let Term { axes, rank, .. } = &self.terms[term];
                    let root = self.solver.scale(axes.start)
                        * self.variances.shrinkages[axes.start].sqrt();
                    let coordinates = first + axes.start..first + axes.end;
                    candidates.push(Candidate {
                        term,
                        coordinates,
                        rank: *rank,
                        root,
                        against_zero,
                    });
                }
            }
            let freed =
                free(self.solver.problem, &solution, candidates, self.free_rows(), plain_terms);
            if freed.is_empty() {
                return solution;
            }
            plain_terms -= freed.len();
            freed.iter().for_each(|&term| {
                self.variances.shrinkages[self.terms[term].axes.clone()].fill(self.least)
            });
            self.classes
                .iter_mut()
                .for_each(|class| class.members.retain(|term| !freed.contains(term)));
            self.classes.retain(|class| !class.members.is_empty());
        }
    }

    /// Returns the variances with every shrunk term left out, unless there is none.
    pub(super) fn unshrunk_alone(&self) -> Option<Variances> {
        let mut variances = self.variances.clone();
        for &term in self.shrunk().flat_map(|class| &class.members) {
            variances.shrinkages[self.terms[term].axes.clone()].fill(f64::INFINITY);
        }
        (variances != self.variances).then_some(variances)
    }

    /// Returns what integrating over each tuned λ takes off the log evidence at its median.
    pub(super) fn log_occam_factor(&self) -> f64 {
        self.shrunk().map(|class| class.log_occam_factor).sum()
    }

    /// Returns, for each feature, whether it belongs to a pooled term.
    pub(super) fn pooled_features(&self) -> Vec<bool> {
        let mut pooled = vec![false; self.solver.frame.features()];
        for axis in
            self.terms.iter().filter(|term| term.is_pooled).flat_map(|term| term.axes.clone())
        {
            pooled[self.solver.columns[axis]] = true;
        }
        pooled
    }
}
