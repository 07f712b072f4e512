//! Loops over slices, written so that the compiler turns them into vector instructions.

use std::cell::Cell;

use pulp::Arch;

thread_local!(static INSTRUCTIONS: Cell<Arch> = Cell::new(Arch::new()));

/// Returns the vector instructions that our kernels run on: the widest that this processor has.
#[inline]
pub fn instructions() -> Arch {
    INSTRUCTIONS.get()
}

/// Picks others for this thread, so that one processor can test the kernels of narrower ones.
pub fn use_instructions(instructions: Arch) {
    INSTRUCTIONS.set(instructions);
}

/// Runs `work` compiled for those instructions. Only code that is inlined into `work` gains.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    instructions().dispatch(work)
}

/// Returns Σ aᵢbᵢ.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) + rest
}

/// Adds `scale · values` to `out`.
#[inline(always)]
pub(crate) fn add_scaled(out: &mut [f64], scale: f64, values: &[f64]) {
    for (out, value) in out.iter_mut().zip(values) {
        *out += scale * value;
    }
}

/// Multiplies `out` by `scale`.
#[inline(always)]
pub(crate) fn scale(out: &mut [f64], scale: f64) {
    for out in out {
        *out *= scale;
    }
}

/// Multiplies `out` by `values`, entry by entry.
#[inline(always)]
pub(crate) fn multiply(out: &mut [f64], values: &[f64]) {
    for (out, value) in out.iter_mut().zip(values) {
        *out *= value;
    }
}

/// Adds the squares of `values` to `out`, entry by entry.
#[inline(always)]
pub(crate) fn add_squares(out: &mut [f64], values: &[f64]) {
    for (out, value) in out.iter_mut().zip(values) {
        *out += value * value;
    }
}

/// Returns √(a² + b²), by the slow and safe route only where a square would overflow or underflow.
#[inline(always)]
pub(crate) fn hypot(a: f64, b: f64) -> f64 {
    let squares = a * a + b * b;
    if (1e-280..1e280).contains(&squares) { squares.sqrt() } else { a.hypot(b) }
}

/// The number of values in a cache line.
pub(crate) const LINE: usize = 8;

/// Asks for the cache line of `values[index]`, which need not exist, ahead of its use. Blocks are read in
/// short or interleaved runs, which the processor's own prefetcher follows poorly.
#[inline(always)]
#[allow(unused_variables)]
pub(crate) fn prefetch(values: &[f64], index: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        let address = values.as_ptr().wrapping_add(index);
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
