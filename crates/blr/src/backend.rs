//! The backends that are compiled in.

use blr_core::linalg::{
    Algebra, Backend, Bidiagonal, Cholesky, MatMut, MatRef, NotPositive, Product, Qr, Solve,
    Triangle,
};
#[cfg(feature = "faer")]
pub use blr_faer::{Faer, faer, to_faer};
#[cfg(feature = "nalgebra")]
pub use blr_nalgebra::{Nalgebra, nalgebra, to_nalgebra};
#[cfg(feature = "ndarray")]
pub use blr_ndarray::{Ndarray, ndarray, to_ndarray};

/// The first of faer, nalgebra and ndarray that is compiled in.
pub type DefaultBackend = cfg_select! {
    feature = "faer" => Faer,
    feature = "nalgebra" => Nalgebra,
    _ => Ndarray,
};

/// A backend that is picked at run time, from those compiled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnyBackend {
    /// See [`Faer`].
    #[cfg(feature = "faer")]
    Faer,
    /// See [`Nalgebra`].
    #[cfg(feature = "nalgebra")]
    Nalgebra,
    /// See [`Ndarray`].
    #[cfg(feature = "ndarray")]
    Ndarray,
}

impl AnyBackend {
    /// Every backend that is compiled in, the default first.
    pub const ALL: &[Self] = &[
        #[cfg(feature = "faer")]
        Self::Faer,
        #[cfg(feature = "nalgebra")]
        Self::Nalgebra,
        #[cfg(feature = "ndarray")]
        Self::Ndarray,
    ];

    /// Returns the backend of that [name](Backend::name), if it is compiled in.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|backend| backend.name() == name)
    }

    fn resolve(self) -> (&'static dyn Algebra, &'static str) {
        match self {
            #[cfg(feature = "faer")]
            Self::Faer => (&Faer, Faer.name()),
            #[cfg(feature = "nalgebra")]
            Self::Nalgebra => (&Nalgebra, Nalgebra.name()),
            #[cfg(feature = "ndarray")]
            Self::Ndarray => (&Ndarray, Ndarray.name()),
        }
    }
}

impl Default for AnyBackend {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl Backend for AnyBackend {
    fn name(&self) -> &'static str {
        self.resolve().1
    }
}

impl Product for AnyBackend {
    fn matmul(&self, out: MatMut<'_>, scale: f64, left: MatRef<'_>, right: MatRef<'_>) {
        self.resolve().0.matmul(out, scale, left, right);
    }

    fn gram(&self, out: MatMut<'_>, rows: MatRef<'_>) {
        self.resolve().0.gram(out, rows);
    }
}

impl Cholesky for AnyBackend {
    fn cholesky(&self, matrix: MatMut<'_>) -> Result<(), NotPositive> {
        self.resolve().0.cholesky(matrix)
    }
}

impl Solve for AnyBackend {
    fn solve_right(&self, rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
        self.resolve().0.solve_right(rows, triangle, half);
    }
}

impl Qr for AnyBackend {
    fn qr(&self, matrix: MatMut<'_>) {
        self.resolve().0.qr(matrix);
    }
}

impl Bidiagonal for AnyBackend {
    fn bidiagonalize(&self, matrix: MatMut<'_>) {
        self.resolve().0.bidiagonalize(matrix);
    }
}
