//! Fits for noise that varies or has outliers: loops that reweight the rows and summarise them again.

mod anderson;
mod census;
mod estimate;
mod fitted;
mod histogram;
mod line;
mod observations;
mod outcome;
mod pass;
mod reader;
#[cfg(feature = "serde")]
mod saved;
mod search;
mod suspects;

pub use fitted::Reweighted;
pub use observations::Observations;
pub use pass::{Pass, Totals};
pub use suspects::Distrusted;

use crate::error::{Error, Result, Setting};
use crate::linalg::Backend;
use crate::prior::Prior;
use crate::summary::Summary;

/// The settings of a fit whose noise has heavy tails, varies from row to row, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct Reweighting {
    prior: Prior,
    robust: bool,
    varying_noise: bool,
}

impl Reweighting {
    /// Starts from the plain fit under `prior`.
    pub fn new(prior: Prior) -> Self {
        Self { prior, robust: false, varying_noise: false }
    }

    /// Says whether the noise is Student-t, with from 3 to 200 degrees of freedom that are learned. A noise
    /// level that the prior gives is then its scale.
    #[must_use]
    pub fn robust(self, robust: bool) -> Self {
        Self { robust, ..self }
    }

    /// Says whether the logarithm of the noise variance is linear in the rows'
    /// [noise features](Observations::noise_features).
    #[must_use]
    pub fn varying_noise(self, varying_noise: bool) -> Self {
        Self { varying_noise, ..self }
    }

    /// Fits rows that are in memory, on all threads and without copying them.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_weighted_rows`] and [`Reweighting::fit_in_passes`].
    pub fn fit<B: Backend>(&self, rows: &Observations<'_>) -> Result<Reweighted<B>> {
        self.fit_in_passes(&rows.summary()?, |pass| pass.read(rows))
    }

    /// Fits rows that can be read again and again, in constant memory. `plain` is their ordinary summary. Each
    /// call of `read` gives every block of them to [`Pass::read`], and returns the results joined by
    /// [`Totals::merge`].
    ///
    /// # Errors
    ///
    /// Those of `read` and of [`Prior::posterior`]; [`Error::NotConverged`]; those of
    /// [`Reweighting::check`], and [`Error::Incompatible`] if a pass does not have the rows of `plain`, or so
    /// many targets have one value that their noise would be zero.
    pub fn fit_in_passes<B: Backend, E: From<Error>>(
        &self,
        plain: &Summary<B>,
        mut read: impl FnMut(&Pass<'_>) -> Result<Totals, E>,
    ) -> Result<Reweighted<B>, E> {
        self.check()?;
        // The loop is compiled once, so the caller's error waits here while a stand-in ends it.
        let mut failure = None;
        let mut read = |pass: &Pass<'_>| {
            read(pass).map_err(|error| {
                failure = Some(error);
                Error::NoRows
            })
        };
        match search::run(self, &plain.backend, plain.usable()?, &mut read) {
            Ok(outcome) => Ok(Reweighted::new(outcome, plain.backend)?),
            Err(error) => Err(failure.unwrap_or_else(|| error.into())),
        }
    }

    /// Refuses settings that no rows could put right, before any is read.
    ///
    /// # Errors
    ///
    /// [`Error::Clash`] if the noise is both given and to vary.
    pub fn check(&self) -> Result<()> {
        if self.varying_noise && self.prior.known_noise_precision().is_some() {
            return Err(Error::clash(
                "{} learns the noise from the rows, so it cannot also be given; if each row's noise \
                 is known, use {}",
                &[Setting::VaryingNoise, Setting::Weights],
            ));
        }
        Ok(())
    }
}
