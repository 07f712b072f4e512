//! Walking rows in a posterior's coordinates, block by block and on all threads.

use std::ops::Range;

use crate::error::{Error, Result, in_range};
use crate::input::{Source, block_rows, blocks};
use crate::linalg::vector::{self, vectorized};
use crate::linalg::{MatMut, MatRef, Scratch};
use crate::solver::{Axis, Frame};

/// Takes the indices of some rows, their coordinates, and their share of each output, which it fills in.
pub(crate) type Work<'a> = &'a (dyn Fn(Range<usize>, MatMut<'_>, &mut [&mut [f64]]) + Sync);

/// Calls `work` on every block of `source`. Each of `outputs` has one entry for each row, and an entry
/// that is not finite is an error. Few rows never touch the thread pool.
pub(crate) fn for_each_block(
    frame: &Frame,
    source: &Source<'_>,
    outputs: Vec<&mut [f64]>,
    work: Work<'_>,
) -> Result<()> {
    if walk(frame, source, 0..source.rows, outputs, work) {
        return Ok(());
    }
    source.check(None)?;
    Err(Error::Overflow)
}

/// Returns whether all was finite.
fn walk(
    frame: &Frame,
    source: &Source<'_>,
    range: Range<usize>,
    mut outputs: Vec<&mut [f64]>,
    work: Work<'_>,
) -> bool {
    let size = block_rows(source.columns);
    if range.len() > ((1 << 18) / (1 + source.columns + outputs.len())).max(2 * size) {
        let half = (range.len() / 2).next_multiple_of(size);
        let (left, right) = outputs.into_iter().map(|output| output.split_at_mut(half)).unzip();
        let (first, second) = (range.start..range.start + half, range.start + half..range.end);
        return rayon::join(
            || walk(frame, source, first, left, work),
            || walk(frame, source, second, right, work),
        ) == (true, true);
    }
    let height = size.min(range.len());
    let (mut scratch, mut features) = (
        Scratch::new(height, frame.size()),
        frame.axes().map(|axes| (axes, Scratch::new(height, source.columns))),
    );
    let (mut finite, mut parts) = (true, Vec::with_capacity(outputs.len()));
    for rows in blocks(range, size) {
        let mut block = scratch.block(rows.len());
        let (mut ones, axes) = block.split_columns(frame.first());
        (0..frame.first()).for_each(|j| ones.column(j).fill(1.0));
        match &mut features {
            None => source.write(rows.start, &frame.origin, axes),
            Some((sums, features)) => {
                let mut features = features.block(rows.len());
                source.write(rows.start, &frame.origin, features.reborrow());
                finite &= write_axes(sums, features.view(), axes);
            }
        }
        parts.clear();
        parts.extend(outputs.iter_mut().filter_map(|output| output.split_off_mut(..rows.len())));
        work(rows, block, &mut parts);
        finite &= vectorized(|| {
            parts.iter().all(|part| part.iter().fold(true, |all, value| all & value.is_finite()))
        });
    }
    finite
}

/// Returns whether all the features are in range, since one that has no coordinate shows in no result.
fn write_axes(axes: &[Axis], features: MatRef<'_>, mut out: MatMut<'_>) -> bool {
    vectorized(
        #[inline(always)]
        || {
            for (index, axis) in axes.iter().enumerate() {
                let (out, (first, multiple)) = (out.column(index), axis[0]);
                for (out, feature) in out.iter_mut().zip(features.lane(first)) {
                    *out = multiple * feature;
                }
                for &(column, multiple) in &axis[1..] {
                    vector::add_scaled(out, multiple, features.lane(column));
                }
            }
            (0..features.columns()).all(|j| {
                features.lane(j).iter().fold(true, |all, value| all & in_range(0.5 * value))
            })
        },
    )
}

/// Sets each entry of `out` to `finish(Σⱼ term(j, entry j of its row))`, with the sums held in registers.
#[inline(always)]
pub(crate) fn sum_rows(
    block: MatRef<'_>,
    out: &mut [f64],
    term: impl Fn(usize, f64) -> f64,
    finish: impl Fn(f64) -> f64,
) {
    const TILE: usize = 24;
    vectorized(
        #[inline(always)]
        move || {
            let (values, stride) = (block.values(), block.stride());
            let (tiles, rest) = out.as_chunks_mut::<TILE>();
            for (tile, out) in tiles.iter_mut().enumerate() {
                let mut sums = [0.0; TILE];
                for j in 0..block.columns() {
                    let values = &values[j * stride + tile * TILE..][..TILE];
                    for at in 0..TILE {
                        sums[at] += term(j, values[at]);
                    }
                }
                *out = sums;
            }
            for (out, row) in rest.iter_mut().zip(tiles.len() * TILE..) {
                *out = (0..block.columns()).fold(0.0, |sum, j| sum + term(j, block.get(row, j)));
            }
            finish_all(out, &finish);
        },
    );
}

/// As an argument `out` is known to alias nothing that `finish` reads, which lets the loop vectorise.
#[inline(always)]
fn finish_all(out: &mut [f64], finish: &impl Fn(f64) -> f64) {
    for out in out {
        *out = finish(*out);
    }
}
