//! The backends that are timed. Another joins with one line in `on_every_backend`.

/// Evaluates `body` with `backend` bound to each backend in turn.
macro_rules! on_every_backend {
    (|$backend:ident| $body:expr) => {{
        (|$backend: blr_faer::Faer| $body)(blr_faer::Faer);
        (|$backend: blr_nalgebra::Nalgebra| $body)(blr_nalgebra::Nalgebra);
        (|$backend: blr_ndarray::Ndarray| $body)(blr_ndarray::Ndarray);
    }};
}
