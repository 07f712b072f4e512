//! The backends that are timed. Another joins with one line in `on_every_backend`.

use blr::{AnyBackend, Backend};
use criterion::{Bencher, Criterion, SamplingMode, Throughput};

/// Evaluates `body` with `backend` bound to each backend in turn.
macro_rules! on_every_backend {
    (|$backend:ident| $body:expr) => {{
        (|$backend: blr_faer::Faer| $body)(blr_faer::Faer);
        (|$backend: blr_nalgebra::Nalgebra| $body)(blr_nalgebra::Nalgebra);
        (|$backend: blr_ndarray::Ndarray| $body)(blr_ndarray::Ndarray);
    }};
}

/// Times `job` on each backend. Criterion's elements are rows.
pub(crate) fn side_by_side(
    criterion: &mut Criterion,
    name: &str,
    rows: usize,
    job: impl Fn(&mut Bencher<'_>, AnyBackend),
) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(rows as u64));
    for &backend in AnyBackend::ALL {
        group.bench_function(backend.name(), |bencher| job(bencher, backend));
    }
    group.finish();
}
