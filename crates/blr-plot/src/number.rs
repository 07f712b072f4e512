//! Numbers as people read them.

/// The exponent of the leading digit of a value that is not zero.
pub(crate) fn exponent(value: f64) -> i32 {
    value.abs().log10().floor() as i32
}

/// Returns the nearest `f64` to `multiple` × 10^`power`, which repeated multiplication misses.
pub(crate) fn decimal(multiple: i64, power: i32) -> f64 {
    format!("{multiple}e{power}").parse().unwrap_or(f64::NAN)
}

/// Writes `value` down to the digit worth 10^`place`, in the notation that suits `magnitude`.
pub(crate) fn to_place(value: f64, place: i32, magnitude: f64) -> String {
    let leading = if magnitude == 0.0 { 0 } else { exponent(magnitude) };
    let written = if !value.is_finite() {
        value.to_string()
    } else if (-4..6).contains(&leading) || (leading >= 6 && place < leading - 3 && leading < 15) {
        format!("{value:.*}", (-place).clamp(0, 20) as usize)
    } else if value == 0.0 {
        "0".to_owned()
    } else {
        format!("{value:.*e}", (exponent(value) - place).clamp(0, 16) as usize)
    };
    let is_zero = written.chars().all(|character| "-0.".contains(character));
    if is_zero { written.replace('-', "") } else { written.replace('-', "−") }
}

/// Writes `value` to `digits` significant digits.
pub(crate) fn significant(value: f64, digits: i32) -> String {
    if value == 0.0 || !value.is_finite() {
        return to_place(value, 0, 0.0);
    }
    to_place(value, exponent(value) + 1 - digits, value)
}

/// Writes a share as a percentage with no needless zeros: 0.95 is "95%".
pub(crate) fn percent(share: f64) -> String {
    format!("{}%", (share * 1e10).round() / 1e8)
}

/// Writes a count with commas between thousands.
pub(crate) fn count(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}
