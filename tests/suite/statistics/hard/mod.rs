//! Ordinary inputs on which regressions go wrong.

mod conditioning;
mod fitting;
mod weights;

/// Householder QR, a Gram product, and a Gram product that a sample of the rows preconditions.
const SIZES: [usize; 3] = [30, 700, 9000];
