//! Givens rotations that fold rows into an upper triangular factor.
//!
//! The textbook rotation waits on a square root and a division in every column. Here the incoming
//! row is eliminated unscaled, x ← x − zⱼRⱼ with zⱼ = xⱼ/Rⱼⱼ, and the scale it would have had is
//! kept apart as tⱼ = 1 + Σ z². Then Rⱼ ← √(tⱼ₋₁/tⱼ)·Rⱼ + zⱼ/√(tⱼ₋₁tⱼ)·x is the same rotation, and
//! nothing waits on its roots. Four columns go at a time, so x is loaded and stored once for the four.

use pulp::{Simd, WithSimd};

use super::vector;

/// Rows are padded with zeros to a multiple of the widest vector.
pub(super) const PADDING: usize = 8;

/// The number of columns that are eliminated together. Factors have a multiple of this many rows.
pub(super) const PANEL: usize = 4;

/// The most rows that are rotated together, so that each row of the factor is fetched once for them all.
pub(super) const GROUP: usize = 8;

/// Past this t is in danger of overflow, and the textbook rotation is used.
const LARGEST_TOTAL: f64 = 1e100;

/// Read from offset `PADDING - 1 - lane`, this clears the lanes up to and including `lane`.
static MASK: [f64; 2 * PADDING] = [0., 0., 0., 0., 0., 0., 0., 0., 1., 1., 1., 1., 1., 1., 1., 1.];

/// Returns the multiples of a panel's rows that take the panel's entries out of `incoming`.
///
/// It rounds exactly as the vector loops do. Where an entry is itself rounding error, a multiple of the
/// other sign would otherwise make a pivot negative.
#[inline(always)]
fn multiples<S: Simd>(
    simd: S,
    panel: &[f64],
    stride: usize,
    first: usize,
    incoming: &[f64],
) -> [f64; PANEL] {
    let corner = |k: usize| &panel[k * stride + first..][..PANEL];
    let corner = [corner(0), corner(1), corner(2), corner(3)];
    let (mut entries, mut multiples) = ([0.0; PANEL], [0.0; PANEL]);
    entries.copy_from_slice(&incoming[first..first + PANEL]);
    for k in 0..PANEL {
        // A zero entry needs no pivot, and any other entry over a zero pivot is far too large.
        multiples[k] = entries[k] * (1.0 / (corner[k][k] + f64::MIN_POSITIVE));
        for later in k + 1..PANEL {
            let mut lanes = [0.0; PADDING];
            let [multiple, row, entry] = [-multiples[k], corner[k][later], entries[later]];
            S::as_mut_simd_f64s(&mut lanes).0[0] = simd.mul_add_e_f64s(
                simd.splat_f64s(multiple),
                simd.splat_f64s(row),
                simd.splat_f64s(entry),
            );
            entries[later] = lanes[0];
        }
    }
    multiples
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

/// What the rotation of a single row finds out on the way.
#[derive(Clone, Copy)]
pub(crate) struct Rotated {
    /// The last t. With a negative sign, that is the share of the determinant of RᵀR that is left.
    pub total: f64,
    /// Σ zⱼ² over all but the last column, against the factor as it was. NaN if that is beyond reach.
    pub squares: f64,
    /// The least-squares prediction of the last entry, from the factor as it was.
    pub fitted: f64,
}

impl<const N: usize> WithSimd for Rotation<'_, N> {
    type Output = Rotated;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Rotated {
        let Self { factor, incoming, size, stride, fade, sign } = self;
        let (used, per_fade) = (size.next_multiple_of(S::F64_LANES.max(PANEL)), 1.0 / fade);
        let (mut deferred, mut squares, mut fitted) = ([Deferred::ONE; N], 0.0, 0.0);
        for first in (0..size).step_by(PANEL) {
            let panel = &mut factor[first * stride..][..PANEL * stride];
            for (index, deferred) in deferred.iter_mut().enumerate() {
                let Some(incoming) = incoming.get_mut(index * stride..index * stride + used) else {
                    break;
                };
                if fade == 1.0 && incoming[first..first + PANEL] == [0.0; PANEL] {
                    continue;
                }
                let multiples = multiples(simd, panel, stride, first, incoming);
                if N == 1 {
                    for (k, multiple) in multiples.iter().enumerate().take(size - 1 - first) {
                        squares += multiple * multiple;
                        fitted += multiple * panel[k * stride + size - 1];
                    }
                }
                match deferred.advance(multiples, fade, per_fade, sign) {
                    Some([keep, take]) => {
                        rotate_panel(simd, panel, stride, first, incoming, [keep, take, multiples])
                    }
                    None => {
                        rotate_panel_plainly(panel, stride, first, incoming, deferred, fade, sign);
                        squares = if first + PANEL < size { f64::NAN } else { squares };
                    }
                }
            }
        }
        Rotated { total: deferred[0].total, squares, fitted }
    }
}

/// The scale that is kept apart from an incoming row: t, √t and 1/√t.
#[derive(Clone, Copy)]
struct Deferred {
    total: f64,
    root: f64,
    inverse_root: f64,
}

impl Deferred {
    const ONE: Self = Self { total: 1.0, root: 1.0, inverse_root: 1.0 };

    /// Moves past a panel, and returns how much each of its rows keeps of itself and takes of x.
    #[inline(always)]
    fn advance(
        &mut self,
        multiples: [f64; PANEL],
        fade: f64,
        per_fade: f64,
        sign: f64,
    ) -> Option<[[f64; PANEL]; 2]> {
        let (mut totals, mut signed, mut total) = ([0.0; PANEL], [0.0; PANEL], self.total);
        for k in 0..PANEL {
            signed[k] = sign * per_fade * multiples[k];
            total += signed[k] * (per_fade * multiples[k]);
            totals[k] = total;
        }
        if !(f64::MIN_POSITIVE..LARGEST_TOTAL).contains(&total) {
            return None;
        }
        let (mut keep, mut take) = ([0.0; PANEL], [0.0; PANEL]);
        let roots = [totals[0].sqrt(), totals[1].sqrt(), totals[2].sqrt(), totals[3].sqrt()];
        // The division does not wait for the root.
        let inverse = |k: usize| roots[k] * (1.0 / totals[k]);
        let inverses = [inverse(0), inverse(1), inverse(2), inverse(3)];
        let (last_roots, last_inverses) = (
            [self.root, roots[0], roots[1], roots[2]],
            [self.inverse_root, inverses[0], inverses[1], inverses[2]],
        );
        for k in 0..PANEL {
            keep[k] = fade * last_roots[k] * inverses[k];
            take[k] = signed[k] * last_inverses[k] * inverses[k];
        }
        *self = Self { total, root: roots[PANEL - 1], inverse_root: inverses[PANEL - 1] };
        Some([keep, take])
    }
}

#[inline(always)]
fn splats<S: Simd>(simd: S, values: [f64; PANEL]) -> [S::f64s; PANEL] {
    [
        simd.splat_f64s(values[0]),
        simd.splat_f64s(values[1]),
        simd.splat_f64s(values[2]),
        simd.splat_f64s(values[3]),
    ]
}

#[inline(always)]
fn rotate_panel<S: Simd>(
    simd: S,
    panel: &mut [f64],
    stride: usize,
    first: usize,
    incoming: &mut [f64],
    [keep, take, remove]: [[f64; PANEL]; 3],
) {
    let (keep, take, remove) = (splats(simd, keep), splats(simd, take), splats(simd, remove));
    let lane = first % S::F64_LANES;
    let incoming = S::as_mut_simd_f64s(&mut incoming[first - lane..]).0;
    let length = incoming.len();
    let (upper, lower) = panel.split_at_mut(2 * stride);
    let ((a, b), (c, d)) = (upper.split_at_mut(stride), lower.split_at_mut(stride));
    let rows = [
        vectors::<S>(a, first - lane, length),
        vectors::<S>(b, first - lane, length),
        vectors::<S>(c, first - lane, length),
        vectors::<S>(d, first - lane, length),
    ];
    // The vectors that hold the panel's own columns are masked, so that the triangle stays one.
    let masked = PANEL.div_ceil(S::F64_LANES).min(length);
    for at in 0..masked {
        for k in 0..PANEL {
            let (r, x) = (rows[k][at], incoming[at]);
            let mask = S::as_simd_f64s(&MASK[PADDING - 1 - lane - k + at * S::F64_LANES..]).0[0];
            rows[k][at] = simd.mul_add_e_f64s(take[k], x, simd.mul_f64s(keep[k], r));
            incoming[at] = simd.mul_f64s(mask, simd.negate_mul_add_e_f64s(remove[k], r, x));
        }
    }
    for at in masked..length {
        let mut x = incoming[at];
        for k in 0..PANEL {
            let r = rows[k][at];
            rows[k][at] = simd.mul_add_e_f64s(take[k], x, simd.mul_f64s(keep[k], r));
            x = simd.negate_mul_add_e_f64s(remove[k], r, x);
        }
        incoming[at] = x;
    }
}

#[inline(always)]
fn vectors<S: Simd>(row: &mut [f64], start: usize, length: usize) -> &mut [S::f64s] {
    &mut S::as_mut_simd_f64s(&mut row[start..]).0[..length]
}

/// The textbook rotations, which also serve a zero pivot.
#[inline(never)]
fn rotate_panel_plainly(
    panel: &mut [f64],
    stride: usize,
    first: usize,
    incoming: &mut [f64],
    deferred: &mut Deferred,
    fade: f64,
    sign: f64,
) {
    if sign < 0.0 {
        // A row that outweighs the factor cannot be taken out of it.
        incoming.fill(0.0);
        deferred.total = 0.0;
        return;
    }
    vector::scale(&mut incoming[first..], std::mem::replace(deferred, Deferred::ONE).inverse_root);
    for (row, column) in panel.chunks_exact_mut(stride).zip(first..) {
        let (pivot, entry) = (fade * row[column], incoming[column]);
        if entry == 0.0 && fade == 1.0 {
            continue;
        }
        let length = vector::hypot(pivot, entry);
        let (cosine, sine) =
            if length == 0.0 { (1.0, 0.0) } else { (pivot / length, entry / length) };
        for (row, incoming) in row[column..].iter_mut().zip(&mut incoming[column..]) {
            let (r, x) = (fade * *row, *incoming);
            (*row, *incoming) = (cosine * r + sine * x, cosine * x - sine * r);
        }
        incoming[column] = 0.0;
    }
}

/// Eliminates all but the last entry of one row, without changing the factor. The row is left as zeros.
pub(super) struct Elimination<'a> {
    pub factor: &'a [f64],
    pub incoming: &'a mut [f64],
    pub size: usize,
    pub stride: usize,
}

impl WithSimd for Elimination<'_> {
    /// [`Rotated::squares`] and [`Rotated::fitted`], with the same bits.
    type Output = (f64, f64);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> (f64, f64) {
        let Self { factor, incoming, size, stride } = self;
        let incoming = &mut incoming[..size.next_multiple_of(S::F64_LANES.max(PANEL))];
        let (last, mut squares, mut fitted) = (size - 1, 0.0, 0.0);
        for first in (0..last).step_by(PANEL) {
            let panel = &factor[first * stride..][..PANEL * stride];
            let mut multiples = multiples(simd, panel, stride, first, incoming);
            for (k, multiple) in multiples.iter_mut().enumerate() {
                *multiple = if first + k < last { *multiple } else { 0.0 };
                squares += *multiple * *multiple;
                fitted += *multiple * panel[k * stride + last];
            }
            if first + PANEL >= last {
                break;
            }
            let start = (first + PANEL) / S::F64_LANES * S::F64_LANES;
            let (remove, incoming) =
                (splats(simd, multiples), S::as_mut_simd_f64s(&mut incoming[start..]).0);
            let row = |k: usize| &S::as_simd_f64s(&panel[k * stride + start..]).0[..incoming.len()];
            let rows = [row(0), row(1), row(2), row(3)];
            for (at, x) in incoming.iter_mut().enumerate() {
                for k in 0..PANEL {
                    *x = simd.negate_mul_add_e_f64s(remove[k], rows[k][at], *x);
                }
            }
        }
        incoming.fill(0.0);
        (squares, fitted)
    }
}
