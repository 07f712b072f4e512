//! A model's answer at one moment, which later rows do not change.

use std::borrow::Cow;

use crate::check::{LeaveOneOut, leave_one_out};
use crate::error::{Error, Result, Setting};
use crate::input::Rows;
use crate::linalg::Backend;
use crate::posterior::Posterior;
use crate::reweight::{Observations, Reweighted};

/// A posterior, with whatever says how noisy each row is. From [`Model::fitted`](super::Model::fitted).
#[derive(Clone, Debug)]
pub struct Fitted<B>(pub(super) Kind<B>);

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "it lives behind an `Arc`")]
pub(super) enum Kind<B> {
    Plain { posterior: Posterior<B>, forgets: bool },
    Reweighted(Reweighted<B>),
}

impl<B: Backend> Fitted<B> {
    /// Returns the posterior. Give its methods the weights from [`Fitted::precisions`].
    pub fn posterior(&self) -> &Posterior<B> {
        match &self.0 {
            Kind::Plain { posterior, .. } => posterior,
            Kind::Reweighted(fit) => fit.posterior(),
        }
    }

    /// Returns what a robust fit, or one whose noise varies, has learned of the noise.
    pub fn reweighted(&self) -> Option<&Reweighted<B>> {
        if let Kind::Reweighted(fit) = &self.0 { Some(fit) } else { None }
    }

    /// Returns the precision weights of new rows: those `given`, times those of any noise model.
    ///
    /// # Errors
    ///
    /// As [`Reweighted::precisions`].
    pub fn precisions<'a, Z>(
        &self,
        noise_features: &(impl Rows<Z> + ?Sized),
        given: Option<&'a [f64]>,
    ) -> Result<Option<Cow<'a, [f64]>>> {
        match self.reweighted().filter(|fit| fit.noise_slopes().is_some()) {
            Some(fit) => Ok(Some(fit.precisions(noise_features, given)?.into())),
            None => Ok(given.map(Cow::Borrowed)),
        }
    }

    /// Predicts each of some rows that were fitted from all the others.
    ///
    /// # Errors
    ///
    /// As [`Posterior::leave_one_out`], and [`Error::Incompatible`] if the model forgets.
    pub fn leave_one_out(&self, rows: &Observations<'_>) -> Result<LeaveOneOut> {
        match &self.0 {
            Kind::Plain { forgets: true, .. } => Err(Error::Incompatible(
                "rows cannot be left out of a model that forgets them; score each row before it is learned",
            )),
            Kind::Plain { posterior: Posterior { backend, state }, .. } => {
                state.expect_features("features", &rows.features)?;
                leave_one_out(backend, state, &rows.features, &rows.targets, rows.weights)
            }
            Kind::Reweighted(fit) => fit.leave_one_out(rows),
        }
    }

    /// Returns how far a robust fit trusts each of `rows`.
    ///
    /// # Errors
    ///
    /// As [`Reweighted::trust`], and [`Error::Clash`] unless the fit is robust.
    pub fn trust(&self, rows: &Observations<'_>) -> Result<Vec<f64>> {
        let alike =
            || Error::clash("this fit trusts every row alike; fit with {}", &[Setting::Robust]);
        self.reweighted().filter(|fit| fit.tail_dof().is_some()).ok_or_else(alike)?.trust(rows)
    }
}
