//! What every backend must do, checked against plain loops and closed forms.

mod bidiagonal;
mod cholesky;
mod input;
mod instructions;
mod operand;
mod product;
mod qr;
mod reference;
mod repeatable;
mod solve;

/// Widths of nothing, of a few columns, and on both sides of each point at which a backend changes
/// its kernel or splits its work.
const WIDTHS: [usize; 30] = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 48, 49, 63, 64, 65, 127, 128, 129,
    160, 161, 256, 257, 263,
];

/// Heights on both sides of the vector widths and tiles, and those of the core's blocks.
const HEIGHTS: [usize; 14] = [0, 1, 3, 5, 6, 7, 11, 12, 13, 23, 25, 240, 257, 384];

/// Pairs every narrow width with every height, and each wide one with a few.
fn block_shapes() -> impl Iterator<Item = (usize, usize)> {
    let all = WIDTHS.into_iter().flat_map(|width| HEIGHTS.map(|height| (height, width)));
    all.filter(|&(height, width)| width <= 65 || [0, 1, 6, 25, 257].contains(&height))
}
