//! The exponential, sine and cosine without branches or calls, so that loops over them vectorise.
//! Each is a Taylor series on a reduced argument, good to about two units in the last place.

use std::f64::consts::{LOG2_E, TAU};

/// Adding this rounds a number under 2⁵¹ to an integer, which then sits in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// 1/k! for k from 0 to 17.
const INVERSE_FACTORIALS: [f64; 18] = {
    let (mut values, mut factorial, mut k) = ([1.0; 18], 1.0, 1);
    while k < 18 {
        factorial *= k as f64;
        values[k] = 1.0 / factorial;
        k += 1;
    }
    values
};

/// Returns Σ xʲ/(first + step·j)! for j below `terms`.
#[inline(always)]
fn series(x: f64, first: usize, step: usize, terms: usize) -> f64 {
    let mut sum = INVERSE_FACTORIALS[first + step * (terms - 1)];
    for j in (0..terms - 1).rev() {
        sum = sum * x + INVERSE_FACTORIALS[first + step * j];
    }
    sum
}

/// Returns eˣ for x up to 700, and zero where that is under 1e-100: such tails count for nothing, and their
/// products would be subnormal, which is slow.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    // ln 2 in two pieces, the first with enough trailing zeros that its multiples are exact.
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    let rounded = x * LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = (x - doublings * LN_2_HIGH) - doublings * LN_2_LOW;
    let power_of_two = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < -230.0 { 0.0 } else { series(rest, 0, 1, 14) * power_of_two }
}

/// Returns the sine and cosine of `turns` whole circles. Both are exact at every quarter turn.
#[inline(always)]
pub(crate) fn sin_cos_turns(turns: f64) -> (f64, f64) {
    let within = turns - turns.round_ties_even();
    let rounded = 4.0 * within + ROUNDER;
    let angle = TAU * (within - 0.25 * (rounded - ROUNDER));
    let square = -angle * angle;
    let (sine, cosine) = (angle * series(square, 1, 2, 9), series(square, 0, 2, 9));
    let quarters = rounded.to_bits();
    let (sine, cosine) = if quarters & 1 == 0 { (sine, cosine) } else { (cosine, -sine) };
    if quarters & 2 == 0 { (sine, cosine) } else { (-sine, -cosine) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_match_the_standard_library() {
        for step in 0..20_000 {
            let x = 40.0 - 0.0133 * f64::from(step);
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-15, "exp({x})");
            let turns = 1.0 - 1.3e-4 * f64::from(step);
            let (sine, cosine) = sin_cos_turns(turns);
            assert!(
                (sine - (TAU * turns).sin()).abs() + (cosine - (TAU * turns).cos()).abs() < 3e-15,
                "{turns} turns"
            );
        }
        assert_eq!(
            (exp(-1e300), exp(f64::NEG_INFINITY), sin_cos_turns(2.5)),
            (0.0, 0.0, (0.0, -1.0))
        );
        assert!(exp(f64::NAN).is_nan() && sin_cos_turns(f64::INFINITY).0.is_nan());
    }
}
