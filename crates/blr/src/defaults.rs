//! The main types, on the default backend.

use crate::{DefaultBackend, Prior, Result, Rows, Values, generic};

/// [`generic::Summary`] on the default backend.
pub type Summary = generic::Summary<DefaultBackend>;

/// [`generic::Posterior`] on the default backend.
pub type Posterior = generic::Posterior<DefaultBackend>;

/// [`generic::Draws`] on the default backend.
pub type Draws<'a> = generic::Draws<'a, DefaultBackend>;

/// [`generic::Online`] on the default backend.
pub type Online = generic::Online<DefaultBackend>;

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
