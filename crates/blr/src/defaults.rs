//! The main types, on the default backend.

use crate::{DefaultBackend, Observations, Prior, Result, Reweighting, Rows, Values, generic};

/// [`generic::Summary`] on the default backend.
pub type Summary = generic::Summary<DefaultBackend>;

/// [`generic::Posterior`] on the default backend.
pub type Posterior = generic::Posterior<DefaultBackend>;

/// [`generic::Draws`] on the default backend.
pub type Draws<'a> = generic::Draws<'a, DefaultBackend>;

/// [`generic::Online`] on the default backend.
pub type Online = generic::Online<DefaultBackend>;

/// [`generic::Reweighted`] on the default backend.
pub type Reweighted = generic::Reweighted<DefaultBackend>;

/// [`generic::Model`] on the default backend.
pub type Model = generic::Model<DefaultBackend>;

/// [`generic::Fitted`] on the default backend.
pub type Fitted = generic::Fitted<DefaultBackend>;

/// Fits `targets` on an intercept and `features` under the `auto` prior.
///
/// # Errors
///
/// As [`Summary::of`] and [`Prior::posterior`].
pub fn fit<X, Y>(
    features: &(impl Rows<X> + ?Sized),
    targets: &(impl Values<Y> + ?Sized),
) -> Result<Posterior> {
    Prior::auto().posterior(&Summary::of(features, targets)?)
}

/// Fits as [`fit`] does, but with Student-t noise, so that wild targets do not drag the curve.
///
/// ```
/// let x = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0];
/// let y = [2.1, 3.9, 6.0, 8.1, -999.0, 11.9, 14.0, 16.1, 17.9, 20.0];
/// let fit = blr::fit_robust(&x, &y)?;
/// assert!((fit.posterior().slopes()[0] - 2.0).abs() < 0.05);
/// assert_eq!(fit.distrusted()[0].label, 4);
/// # Ok::<(), blr::Error>(())
/// ```
///
/// # Errors
///
/// As [`Reweighting::fit`].
pub fn fit_robust<X, Y>(
    features: &(impl Rows<X> + ?Sized),
    targets: &(impl Values<Y> + ?Sized),
) -> Result<Reweighted> {
    Reweighting::new(Prior::auto()).robust(true).fit(&Observations::new(features, targets)?)
}

/// Fits as [`fit`] does, but with a log noise variance that is linear in `noise_features`.
///
/// ```
/// let x: Vec<f64> = (1..=200).map(f64::from).collect();
/// let y: Vec<f64> = x.iter().map(|x| 2.0 * x + 0.1 * x * (x * x).sin()).collect();
/// let fit = blr::fit_varying_noise(&x, &y, &x)?;
/// let new = [20.0, 180.0];
/// let (_, sds) = fit.predict(&new, &new)?.into_means_and_sds();
/// assert!(sds[1] > 4.0 * sds[0]);
/// # Ok::<(), blr::Error>(())
/// ```
///
/// # Errors
///
/// As [`Reweighting::fit`].
pub fn fit_varying_noise<X, Y, Z>(
    features: &(impl Rows<X> + ?Sized),
    targets: &(impl Values<Y> + ?Sized),
    noise_features: &(impl Rows<Z> + ?Sized),
) -> Result<Reweighted> {
    let rows = Observations::new(features, targets)?.noise_features(noise_features)?;
    Reweighting::new(Prior::auto()).varying_noise(true).fit(&rows)
}
