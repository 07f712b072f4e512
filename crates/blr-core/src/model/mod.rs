//! A summary, a prior, a way of forgetting and perhaps a reweighting, assembled once.

mod fitted;
mod spec;

use std::sync::{Arc, OnceLock};

pub use fitted::Fitted;
use fitted::Kind;
use spec::all_rows_at_once;
pub use spec::{Covariance, PriorKind, Spec};

use crate::error::{Error, Result, Setting};
use crate::linalg::{Backend, MatRef};
use crate::posterior::Predictive;
use crate::reweight::{Observations, Pass, Reweighted, Totals};
use crate::stream::{Forgetting, Online};
use crate::summary::Summary;

/// The rows learned so far under a [`Spec`], and their posterior. A call that fails leaves it as it was.
#[derive(Clone, Debug)]
pub struct Model<B> {
    /// Of a reweighted model, the rows with the weights that they were given.
    online: Online<B>,
    /// Worked out when it is first needed, and dropped when a row is learned. A reweighted fit is there from the start.
    fitted: OnceLock<Result<Arc<Fitted<B>>>>,
}

impl<B: Backend> Model<B> {
    /// Goes on from the rows of `summary`, which may be none. If `spec` reweights them, [`Model::reweight`] is to follow.
    ///
    /// # Errors
    ///
    /// As [`Spec::check`], and whatever is wrong with the prior, the forgetting or the number of features.
    pub fn new(spec: &Spec, summary: Summary<B>) -> Result<Self> {
        spec.check()?;
        let online = Online::from_summary(summary, spec.prior());
        online.usable()?;
        let online = match spec.forgetting() {
            Forgetting::Never => online,
            Forgetting::HalfLife(rows) => online.half_life(rows)?,
            Forgetting::Window(rows) => online.window(rows)?,
        };
        Self::from_parts(online, None)
    }

    /// Returns the model of rows that are in memory.
    ///
    /// # Errors
    ///
    /// As [`Model::new`], [`Online::learn_rows`] and [`Model::reweight`].
    pub fn fit(spec: &Spec, rows: &Observations<'_>) -> Result<Self> {
        let mut model = Self::new(spec, Summary::new(rows.features.columns))?;
        model.online.learn_source(&rows.features, &rows.targets, rows.weights)?;
        model.reweight(spec, |pass| pass.read(rows)).map(|()| model)
    }

    /// Joins what [`Model::online`] and [`Model::reweighted`] give, as when they have been saved.
    ///
    /// # Errors
    ///
    /// [`Error::Inconsistent`] if the two do not belong together.
    pub fn from_parts(online: Online<B>, reweighted: Option<Reweighted<B>>) -> Result<Self> {
        let Some(fit) = reweighted else { return Ok(Self { online, fitted: OnceLock::new() }) };
        let belongs = fit.prior() == online.prior()
            && online.forgetting() == Forgetting::Never
            && fit.posterior().features() == online.features()
            && fit
                .terms()
                .zip(online.summary()?.terms())
                .is_none_or(|(own, other)| own.has_columns_of(other))
            && (fit.tail_dof().is_some() || fit.noise_slopes().is_some());
        belongs.ok_or(Error::Inconsistent("the noise model is not of the same terms and prior"))?;
        Ok(Self { online, fitted: Ok(Arc::new(Fitted(Kind::Reweighted(fit)))).into() })
    }

    /// Learns the rows' weights, if `spec` asks for that. `read` is as in
    /// [`Reweighting::fit_in_passes`](crate::Reweighting::fit_in_passes).
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn reweight<E: From<Error>>(
        &mut self,
        spec: &Spec,
        read: impl FnMut(&Pass<'_>) -> Result<Totals, E>,
    ) -> Result<(), E> {
        if let Some(reweighting) = spec.reweighting() {
            let fit = reweighting.fit_in_passes(&*self.online.summary()?, read)?;
            self.fitted = Ok(Arc::new(Fitted(Kind::Reweighted(fit)))).into();
        }
        Ok(())
    }

    /// Tells whether `spec` has this model's prior and forgetting, and does not reweight.
    pub fn follows(&self, spec: &Spec) -> bool {
        spec.reweighted_by().is_none()
            && spec.forgetting() == self.online.forgetting()
            && spec.prior() == *self.online.prior()
    }

    /// Returns the model of the rows that this one remembers, under other settings.
    ///
    /// # Errors
    ///
    /// As [`Model::new`], and [`Error::Clash`] if either reweights its rows or `spec` has a window.
    pub fn with_spec(&self, spec: &Spec) -> Result<Self> {
        self.expect_incremental()?;
        spec.check_incremental()?;
        if spec.window.is_some() {
            return Err(Error::clash(
                "the settings of a model with {} cannot change between rows; fit it anew",
                &[Setting::Window],
            ));
        }
        Self::new(spec, self.online.summary()?.into_owned())
    }

    /// Returns the same model, to be worked on by another backend.
    pub fn with_backend<C: Backend>(self, backend: C) -> Model<C> {
        let moved = |fit: &Reweighted<B>| {
            Ok(Arc::new(Fitted(Kind::Reweighted(fit.clone().with_backend(backend)?))))
        };
        let fitted = self.reweighted().map(moved).map_or_else(OnceLock::new, OnceLock::from);
        Model { online: self.online.with_backend(backend), fitted }
    }

    /// Returns the prior, the summary, the way of forgetting and a stream's running scores.
    pub fn online(&self) -> &Online<B> {
        &self.online
    }

    /// Gives them, to learn more rows.
    ///
    /// # Errors
    ///
    /// As [`Model::expect_incremental`].
    #[inline]
    pub fn online_mut(&mut self) -> Result<&mut Online<B>> {
        self.expect_incremental()?;
        self.fitted.take();
        Ok(&mut self.online)
    }

    /// Refuses a model that can take no more rows.
    ///
    /// # Errors
    ///
    /// [`Error::Clash`] if its rows were reweighted.
    #[inline]
    pub fn expect_incremental(&self) -> Result<()> {
        let setting =
            |fit: &Reweighted<B>| fit.tail_dof().map_or(Setting::VaryingNoise, |_| Setting::Robust);
        self.reweighted().map_or(Ok(()), |fit| Err(all_rows_at_once(setting(fit))))
    }

    /// Adds the rows of `other`.
    ///
    /// # Errors
    ///
    /// As [`Online::merge`] and [`Model::expect_incremental`].
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        other.expect_incremental()?;
        self.online_mut()?.merge(&other.online)
    }

    /// Returns the fit of a model that is robust or whose noise varies.
    #[inline]
    pub fn reweighted(&self) -> Option<&Reweighted<B>> {
        self.fitted.get()?.as_ref().ok()?.reweighted()
    }

    /// Returns the exact posterior, with the noise model if there is one.
    ///
    /// # Errors
    ///
    /// As [`Online::posterior`].
    pub fn fitted(&self) -> Result<&Arc<Fitted<B>>> {
        let plain = || {
            let forgets = self.online.forgetting() != Forgetting::Never;
            Ok(Arc::new(Fitted(Kind::Plain { posterior: self.online.posterior()?, forgets })))
        };
        self.fitted.get_or_init(plain).as_ref().map_err(Clone::clone)
    }

    /// Predicts one row as [`Online::predict_weighted`] does. Its noise features are those at `noise_columns`.
    ///
    /// # Errors
    ///
    /// The same as there.
    #[inline]
    pub fn predict_row(
        &mut self,
        features: &[f64],
        noise_columns: &[usize],
        precision: f64,
    ) -> Result<Option<Predictive>> {
        if self.reweighted().is_none() {
            return self.online.predict_weighted(features, precision);
        }
        let noise: Vec<f64> =
            noise_columns.iter().filter_map(|&at| features.get(at).copied()).collect();
        let (fitted, given) = (self.fitted()?, [precision]);
        let precisions =
            fitted.precisions(&MatRef::row_major(&noise, 1, noise.len())?, Some(&given))?;
        let row = MatRef::row_major(features, 1, features.len())?;
        Ok(fitted.posterior().predict_weighted(&row, precisions.as_deref())?.get(0))
    }
}
