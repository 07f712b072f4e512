//! Givens rotations that fold rows into an upper triangular factor.
//!
//! The textbook rotation waits on a square root and a division in every column. Here the incoming
//! row is eliminated unscaled, x ← x − zⱼRⱼ with zⱼ = xⱼ/Rⱼⱼ, and the scale it would have had is
//! kept apart as tⱼ = 1 + Σ z². Then Rⱼ ← √(tⱼ₋₁/tⱼ)·Rⱼ + zⱼ/√(tⱼ₋₁tⱼ)·x is the same rotation, and
//! nothing waits on its roots.

use pulp::{Simd, WithSimd};

use super::vector;

/// Rows are padded with zeros to a multiple of the widest vector.
pub(super) const PADDING: usize = 8;

/// The most rows that are rotated together, so that each row of the factor is fetched once for them all.
pub(super) const GROUP: usize = 8;

/// Past this zⱼ, t could overflow, and the textbook rotation is used.
const LARGEST_RATIO: f64 = 1e50;

/// Read from offset `PADDING - 1 - lane`, this clears the lanes up to and including `lane`.
static MASK: [f64; 2 * PADDING] = [0., 0., 0., 0., 0., 0., 0., 0., 1., 1., 1., 1., 1., 1., 1., 1.];

/// The scale that is kept apart from an incoming row: t, √t and 1/√t.
#[derive(Clone, Copy)]
struct Deferred {
    total: f64,
    root: f64,
    inverse_root: f64,
}

impl Deferred {
    const ONE: Self = Self { total: 1.0, root: 1.0, inverse_root: 1.0 };
}

/// Sets RᵀR to `fade²·RᵀR + sign·XᵀX` for at most `N` rows X, which are left as zeros.
pub(super) struct Rotation<'a, const N: usize> {
    pub factor: &'a mut [f64],
    pub incoming: &'a mut [f64],
    pub size: usize,
    pub stride: usize,
    /// Applied once for each incoming row.
    pub fade: f64,
    pub sign: f64,
}

impl<const N: usize> WithSimd for Rotation<'_, N> {
    /// The first row's t. With a negative sign, that is the share of the determinant of RᵀR that is left.
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self { factor, incoming, size, stride, fade, sign } = self;
        let used = size.next_multiple_of(S::F64_LANES);
        let mut deferred = [Deferred::ONE; N];
        for (column, row) in factor.chunks_exact_mut(stride).take(size).enumerate() {
            let lane = column % S::F64_LANES;
            let part = column - lane..used;
            for (index, deferred) in deferred.iter_mut().enumerate() {
                let Some(incoming) = incoming.get_mut(index * stride..(index + 1) * stride) else {
                    break;
                };
                eliminate(
                    simd,
                    &mut row[part.clone()],
                    &mut incoming[part.clone()],
                    lane,
                    deferred,
                    fade,
                    sign,
                );
            }
        }
        deferred[0].total
    }
}

/// Rotates `incoming[lane]` into `row[lane]`. Both slices are whole vectors, and zero before `lane`.
#[inline(always)]
fn eliminate<S: Simd>(
    simd: S,
    row: &mut [f64],
    incoming: &mut [f64],
    lane: usize,
    deferred: &mut Deferred,
    fade: f64,
    sign: f64,
) {
    let entry = incoming[lane];
    if entry == 0.0 {
        if fade != 1.0 {
            vector::scale(row, fade);
        }
        return;
    }
    let ratio = entry * (1.0 / (fade * row[lane]));
    if ratio.abs() > LARGEST_RATIO {
        // A row that outweighs the factor cannot be taken out of it; NaN marks that for the caller.
        let scale = if sign > 0.0 { deferred.inverse_root } else { f64::NAN };
        rotate_plainly(&mut row[lane..], &mut incoming[lane..], fade, scale);
        *deferred = Deferred { total: if sign > 0.0 { 1.0 } else { f64::NAN }, ..Deferred::ONE };
        return;
    }
    let total = deferred.total + sign * ratio * ratio;
    let root = total.sqrt();
    let inverse_root = 1.0 / root;
    let keep = simd.splat_f64s(fade * deferred.root * inverse_root);
    let take = simd.splat_f64s(sign * ratio * deferred.inverse_root * inverse_root);
    let remove = simd.splat_f64s(-fade * ratio);
    *deferred = Deferred { total, root, inverse_root };

    let mut pairs = S::as_mut_simd_f64s(row).0.iter_mut().zip(S::as_mut_simd_f64s(incoming).0);
    let mask = S::as_simd_f64s(&MASK[PADDING - 1 - lane..]).0[0];
    if let Some((row, incoming)) = pairs.next() {
        let (r, x) = (*row, *incoming);
        *incoming = simd.mul_f64s(mask, simd.mul_add_e_f64s(remove, r, x));
        *row = simd.mul_add_e_f64s(take, x, simd.mul_f64s(keep, r));
    }
    for (row, incoming) in pairs {
        let (r, x) = (*row, *incoming);
        *incoming = simd.mul_add_e_f64s(remove, r, x);
        *row = simd.mul_add_e_f64s(take, x, simd.mul_f64s(keep, r));
    }
}

/// The textbook rotation of `fade · row` and `scale · incoming`, which also serves a zero pivot.
#[inline(never)]
fn rotate_plainly(row: &mut [f64], incoming: &mut [f64], fade: f64, scale: f64) {
    let (pivot, entry) = (fade * row[0], scale * incoming[0]);
    let length = vector::hypot(pivot, entry);
    let (cosine, sine) = if length == 0.0 { (1.0, 0.0) } else { (pivot / length, entry / length) };
    for (row, incoming) in row.iter_mut().zip(incoming.iter_mut()) {
        let (r, x) = (fade * *row, scale * *incoming);
        (*row, *incoming) = (cosine * r + sine * x, cosine * x - sine * r);
    }
    incoming[0] = 0.0;
}

/// Eliminates all but the last entry of one row, without changing the factor. The row is left as zeros.
pub(super) struct Elimination<'a> {
    pub factor: &'a [f64],
    pub incoming: &'a mut [f64],
    pub size: usize,
    pub stride: usize,
}

impl WithSimd for Elimination<'_> {
    /// Σ zⱼ², and what is left of the last entry.
    type Output = (f64, f64);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> (f64, f64) {
        let Self { factor, incoming, size, stride } = self;
        let (used, mut squares) = (size.next_multiple_of(S::F64_LANES), 0.0);
        for (column, row) in factor.chunks_exact(stride).take(size - 1).enumerate() {
            let ratio = incoming[column] * (1.0 / row[column]);
            squares += ratio * ratio;
            let (part, remove) = (column - column % S::F64_LANES..used, simd.splat_f64s(-ratio));
            for (x, &r) in S::as_mut_simd_f64s(&mut incoming[part.clone()])
                .0
                .iter_mut()
                .zip(S::as_simd_f64s(&row[part]).0)
            {
                *x = simd.mul_add_e_f64s(remove, r, *x);
            }
        }
        let left = incoming[size - 1];
        incoming.fill(0.0);
        (squares, left)
    }
}
