//! What can be said of a fit beside its formula.

use blr::{AnyBackend, PriorKind, Spec};
use blr_formula::Formula;
use blr_text::message;

use super::Model;
use crate::{
    design::Plan,
    error::{Error, Result},
    inputs::Repeats,
};

/// Returns the prior that a table's model knows by `name`, or [`Error::Setting`].
pub fn prior_named(name: &str) -> Result<PriorKind> {
    let offered = || PriorKind::ALL.iter().copied().filter(|kind| *kind != PriorKind::Conjugate);
    offered().find(|kind| kind.name() == name).ok_or_else(|| {
        let names = Vec::from_iter(offered().map(PriorKind::name)).join(", ");
        Error::Setting(message!("there is no prior {name:?}; the priors are {names}"))
    })
}

/// The settings of a fit, a stream or a comparison. The defaults need no tuning.
#[derive(Clone, Debug, Default)]
pub struct Settings<'a> {
    /// The prior, the noise and the forgetting. The formulas say whether there is an intercept, and
    /// whether the noise varies.
    pub spec: Spec,
    /// The terms that the logarithm of the noise variance is linear in, as `~ terms`.
    pub noise: Option<Formula>,
    /// The column of precision weights, or an expression such as `1 / se^2`.
    pub weights: Option<String>,
    /// The column or the expression that says how many times each row occurred.
    pub counts: Option<String>,
    /// The model to take basis ranges from, so that the two can be merged.
    pub like: Option<&'a Model>,
    /// What to do with a file whose rows are those of an earlier one.
    pub repeats: Repeats,
    /// What does the linear algebra.
    pub backend: AnyBackend,
}

impl Settings<'_> {
    /// Refuses settings that no data could put right.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] for a number out of range, or settings that contradict each other.
    pub fn check(&self) -> Result<()> {
        if self.noise.as_ref().is_some_and(Formula::has_target) {
            return Err(Error::Setting(
                "the terms of the noise have nothing before the `~`, as in \"~ x\"".into(),
            ));
        }
        self.spec_with(true).check().map_err(Error::setting)
    }

    /// Tells whether a fit reweights the rows, and so needs a table that
    /// [is repeatable](crate::read::Table::is_repeatable).
    pub fn reweights(&self) -> bool {
        self.spec.robust || self.noise.is_some()
    }

    pub(super) fn spec_with(&self, intercept: bool) -> Spec {
        Spec {
            through_origin: !intercept,
            varying_noise: self.noise.is_some(),
            ..self.spec.clone()
        }
    }

    pub(super) fn plan<'a>(&'a self, formula: &'a Formula) -> Plan<'a> {
        Plan {
            formula,
            noise: self.noise.as_ref(),
            weights: self.weights.as_deref(),
            counts: self.counts.as_deref(),
            like: self.like.map(Model::design),
            is_positional: self.spec.prior().name() == PriorKind::Gaussian.name(),
            also: &[],
        }
    }
}
