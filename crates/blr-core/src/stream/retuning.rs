//! How often a stream tunes its prior anew. Tuning takes O(p³), and a stale one shows in the predictions.

use super::memory::Memory;

/// A tuning lasts until one row in this many is new. With more the predictions are no better; with fewer
/// they stray past the stated tolerance.
const NEW_ROWS: u64 = 8;

/// The same while there are under this many rows to a coefficient, when each row moves λ further.
const YOUNG: u64 = 16;

/// A tuning lasts at most this share of a half-life, and of a window, whose rows leave all at once.
const SHARE_OF_HALF_LIFE: f64 = 0.5;
const SHARE_OF_WINDOW: f64 = 0.125;

/// With fewer remembered rows to a coefficient than this, those shares fall with the square of the rows.
const LONG_MEMORY: f64 = 50.0;

/// They fall to no less than this much of themselves, or tuning would take all of a short memory's time.
const LEAST_SHARE: f64 = 0.05;

/// A prior with less leverage than this hardly shows in a prediction, and may be that many times as stale.
const WEAK_LEVERAGE: f64 = 0.05;
const WEAK_STRETCH: f64 = 4.0;

/// Returns the retuning interval, in rows, after `learned` of them.
pub(super) fn interval(
    memory: &Memory,
    learned: u64,
    coefficients: usize,
    prior_leverage: f64,
) -> u64 {
    let stretch = if prior_leverage < WEAK_LEVERAGE { WEAK_STRETCH } else { 1.0 };
    let part_of = |rows: f64, share: f64| {
        let ampleness =
            (rows / (LONG_MEMORY * coefficients as f64)).powi(2).clamp(LEAST_SHARE, 1.0);
        (stretch * rows * share * ampleness) as u64
    };
    let until_forgotten = match memory {
        Memory::All => u64::MAX,
        Memory::HalfLife(half_life) => part_of(half_life.rows, SHARE_OF_HALF_LIFE),
        Memory::Window(window) => part_of(window.capacity as f64, SHARE_OF_WINDOW),
    };
    let is_young = learned < YOUNG * coefficients as u64;
    (learned / if is_young { YOUNG } else { NEW_ROWS }).min(until_forgotten).max(1)
}

/// Returns for how many more rows a tuning may last once a new level has come. The cost of the next is then spread
/// over enough rows to be O(p²) for each, however fast levels come.
pub(super) fn after_new_level(coefficients: usize) -> u64 {
    (coefficients as u64 / 4).max(1)
}
