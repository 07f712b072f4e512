//! Copying rows into a column-major block, less an origin. Every row of every fit passes through here.

use std::ops::Range;

use crate::linalg::MatMut;
use crate::linalg::vector::{LINE, prefetch, vectorized};

/// How many columns ahead memory is asked for. At one it comes too late, and eight gain nothing more.
const AHEAD: usize = 4;

/// Copies `rows` of some contiguous columns.
pub(super) fn columns<'s>(
    column: &dyn Fn(usize) -> &'s [f64],
    rows: Range<usize>,
    origin: &[f64],
    mut out: MatMut<'_>,
) {
    vectorized(
        #[inline(always)]
        || {
            for (j, shift) in origin.iter().enumerate() {
                let (lines, rest) = out.column(j).as_chunks_mut::<LINE>();
                let (values, last_values) = column(j)[rows.clone()].as_chunks::<LINE>();
                // After the last column comes the next block's first.
                let (later, width) = (j + AHEAD, origin.len());
                let (next, start) =
                    (column(later % width), rows.start + later / width * rows.len());
                for (line, (out, values)) in lines.iter_mut().zip(values).enumerate() {
                    prefetch(next, start + line * LINE);
                    *out = values.map(|value| value - shift);
                }
                rest.iter_mut().zip(last_values).for_each(|(out, value)| *out = value - shift);
            }
        },
    );
}

/// Copies some contiguous rows, where `row(0)` is the first.
#[inline(always)]
pub(super) fn rows<'s>(row: impl Fn(usize) -> &'s [f64], origin: &[f64], out: MatMut<'_>) {
    let (height, stride, out) = (out.rows(), out.stride(), out.into_values());
    let done = cfg_select! {
        target_arch = "x86_64" => x86::transpose(&row, origin, out, height, stride),
        _ => 0,
    };
    for i in done..height {
        for (j, (value, shift)) in row(i).iter().zip(origin).enumerate() {
            out[j * stride + i] = value - shift;
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::__m256d;

    use pulp::{Arch, cast};

    use crate::linalg::vector::{LINE, instructions, prefetch};

    /// Transposes in registers, four columns of a cache line's worth of rows at a time, which the compiler
    /// does not find by itself. Returns the number of rows done.
    #[inline(always)]
    pub(super) fn transpose<'s>(
        row: &impl Fn(usize) -> &'s [f64],
        origin: &[f64],
        out: &mut [f64],
        height: usize,
        stride: usize,
    ) -> usize {
        let width = origin.len();
        let simd = match instructions() {
            Arch::V3(simd) if width >= 4 => simd,
            Arch::V4(simd) if width >= 4 => *simd,
            _ => return 0,
        };
        let (avx, whole, ahead) = (simd.avx, height - height % LINE, 2 * width.max(64) * LINE);
        simd.vectorize(
            #[inline(always)]
            || {
                for top in (0..whole).step_by(LINE) {
                    let mut lines = [origin; LINE];
                    (0..LINE).for_each(|k| lines[k] = &row(top + k)[..width]);
                    // The last tile overlaps the one before it.
                    for left in (0..width).step_by(4).map(|left| left.min(width - 4)) {
                        (0..4).for_each(|k| prefetch(lines[0], ahead + (left + k) * LINE));
                        let shift = load(origin, left);
                        let mut halves = [[shift; 2]; 4];
                        for half in 0..2 {
                            let mut tile = [shift; 4];
                            for k in 0..4 {
                                tile[k] = avx._mm256_sub_pd(load(lines[4 * half + k], left), shift);
                            }
                            let even = [
                                avx._mm256_unpacklo_pd(tile[0], tile[1]),
                                avx._mm256_unpacklo_pd(tile[2], tile[3]),
                            ];
                            let odd = [
                                avx._mm256_unpackhi_pd(tile[0], tile[1]),
                                avx._mm256_unpackhi_pd(tile[2], tile[3]),
                            ];
                            halves[0][half] = avx._mm256_permute2f128_pd::<0x20>(even[0], even[1]);
                            halves[1][half] = avx._mm256_permute2f128_pd::<0x20>(odd[0], odd[1]);
                            halves[2][half] = avx._mm256_permute2f128_pd::<0x31>(even[0], even[1]);
                            halves[3][half] = avx._mm256_permute2f128_pd::<0x31>(odd[0], odd[1]);
                        }
                        for (k, halves) in halves.into_iter().enumerate() {
                            let line: [f64; LINE] = cast(halves);
                            out[(left + k) * stride + top..][..LINE].copy_from_slice(&line);
                        }
                    }
                }
            },
        );
        whole
    }

    #[inline(always)]
    fn load(values: &[f64], at: usize) -> __m256d {
        let four = &values[at..at + 4];
        cast([four[0], four[1], four[2], four[3]])
    }
}
