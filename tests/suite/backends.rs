//! The backends under test. Another joins with one line in `on_every_backend`.

/// Makes a test on each backend from each function named, which takes a reference to the backend:
/// `&dyn Algebra`, or `&B` for any `B: Backend`. Use it once in a module.
macro_rules! on_every_backend {
    ($($test:ident),+ $(,)?) => {
        on_backend!(faer, blr_faer::Faer, $($test),+);
        on_backend!(nalgebra, blr_nalgebra::Nalgebra, $($test),+);
        on_backend!(ndarray, blr_ndarray::Ndarray, $($test),+);
    };
}

macro_rules! on_backend {
    ($name:ident, $backend:expr, $($test:ident),+) => {
        mod $name {
            $(
                #[test]
                fn $test() {
                    super::$test(&$backend);
                }
            )+
        }
    };
}

/// As `on_every_backend`, for functions that take `&AnyBackend` and so are compiled only once.
macro_rules! on_any_backend {
    ($($test:ident),+ $(,)?) => {
        on_backend!(faer, blr::AnyBackend::Faer, $($test),+);
        on_backend!(nalgebra, blr::AnyBackend::Nalgebra, $($test),+);
        on_backend!(ndarray, blr::AnyBackend::Ndarray, $($test),+);
    };
}
