//! A vector of targets.

use std::borrow::Cow;

use super::Plain;

/// A vector of numbers. `Library` only lets a backend's crate implement this for its library's types.
pub trait Values<Library = Plain> {
    /// Returns the numbers, copied only if they are not contiguous.
    fn values(&self) -> Cow<'_, [f64]>;
}

impl Values for [f64] {
    fn values(&self) -> Cow<'_, [f64]> {
        Cow::Borrowed(self)
    }
}

impl<const N: usize> Values for [f64; N] {
    fn values(&self) -> Cow<'_, [f64]> {
        Cow::Borrowed(self)
    }
}

impl Values for Vec<f64> {
    fn values(&self) -> Cow<'_, [f64]> {
        Cow::Borrowed(self)
    }
}

impl<T: Values + ?Sized> Values for &T {
    fn values(&self) -> Cow<'_, [f64]> {
        T::values(self)
    }
}
