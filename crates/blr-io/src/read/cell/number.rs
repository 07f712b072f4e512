//! Numbers as text: a quick reader for the usual form, and a full one for all that people write.

use super::meaning::Meaning;
use crate::read::options::Decimal;

/// The most digits that always fit in 64 bits.
const MOST_DIGITS: usize = 19;

const POWERS_OF_TEN: [u64; MOST_DIGITS + 1] = {
    let mut powers = [1; MOST_DIGITS + 1];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

const EACH: u64 = 0x0101_0101_0101_0101;

/// Reads the first `length` of `bytes` if they are like `-12.5`, with `mark` for the point.
///
/// It looks at eight bytes at a time, and so past the number. `None` means only that the number is
/// of another form, or too near the end of `bytes`.
#[inline(always)]
pub(in crate::read) fn plain(bytes: &[u8], length: usize, mark: u8) -> Option<f64> {
    let negative = *bytes.first()? == b'-';
    let window: &[u8; 32] = bytes[usize::from(negative)..].first_chunk()?;
    let length = length.wrapping_sub(usize::from(negative));
    if !(1..=MOST_DIGITS + 1).contains(&length) {
        return None;
    }
    let word = |at: usize| {
        window[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
            ^ (EACH * u64::from(b'0'))
    };
    let first = word(0);
    let whole = (non_digits(first).trailing_zeros() / 8) as usize;
    let (first, count, places, gap) = if whole >= length.min(8) {
        (first, length, 0, 0)
    } else if window[whole] == mark && whole + 1 < length {
        // The digits after the mark move up to close the gap.
        let before = (1_u64 << (8 * whole)) - 1;
        ((first & before) | (word(1) & !before), length - 1, length - 1 - whole, 1)
    } else {
        return None;
    };
    let mut digits = value_of(first, count.min(8))?;
    if count > 8 {
        let more = (count - 8).min(8);
        digits = digits * POWERS_OF_TEN[more] + value_of(word(8 + gap), more)?;
    }
    let size = if count < 16 {
        // Both are exact as floats, so one division rounds correctly.
        digits as i64 as f64 / POWERS_OF_TEN[places] as i64 as f64
    } else if count <= MOST_DIGITS {
        long_quotient(
            digits * POWERS_OF_TEN[count - 16] + value_of(word(16 + gap), count - 16)?,
            POWERS_OF_TEN[places],
        )
    } else {
        return None;
    };
    Some(f64::from_bits(size.to_bits() | u64::from(negative) << 63))
}

/// Sets the top bit of the first byte above 9. A carry from it disturbs only the bytes after it.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(EACH * 0x76) | word) & (EACH * 0x80)
}

/// Returns the number that the first `count` bytes of `word` spell, if each is from 0 to 9.
#[inline(always)]
fn value_of(word: u64, count: usize) -> Option<u64> {
    let word = word.unbounded_shl(64 - 8 * count as u32);
    let pairs = (word.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    (non_digits(word) == 0).then_some(fours.wrapping_mul(1 + (10_000 << 32)) >> 32)
}

/// Returns the float nearest to `digits / power`.
#[inline(always)]
fn long_quotient(digits: u64, power: u64) -> f64 {
    let (up, down) = ((digits | 1).leading_zeros(), power.leading_zeros());
    let (numerator, denominator) = (u128::from(digits << up) << 62, u128::from(power << down));
    let quotient = (numerator / denominator) as u64;
    // The quotient has over 60 bits. Its last one records a remainder, which breaks a false tie.
    let is_inexact = u128::from(quotient) * denominator != numerator;
    (quotient | u64::from(is_inexact)) as i64 as f64
        * f64::from_bits(u64::from(1023 + down - up - 62) << 52)
}

/// Reads a whole cell as a number, which may be infinite, under both decimal marks.
///
/// An ambiguous cell names the choice that makes its mark a decimal one.
pub(in crate::read) fn parse(cell: &str) -> Option<Meaning<Decimal>> {
    let unsigned = cell.strip_prefix(['-', '+', '−']).unwrap_or(cell);
    let sign = if cell.starts_with(['-', '−']) { -1.0 } else { 1.0 };
    if !unsigned.starts_with(|letter| matches!(letter, '0'..='9' | '.' | ',')) {
        let infinite =
            ["inf", "infinity", "∞"].iter().any(|word| unsigned.eq_ignore_ascii_case(word));
        return infinite.then_some(Meaning::Plain(sign * f64::INFINITY));
    }
    let point = (Decimal::Point, magnitude(unsigned, '.').map(|size| sign * size));
    let comma = (Decimal::Comma, magnitude(unsigned, ',').map(|size| sign * size));
    if unsigned.contains(',') { Meaning::of(comma, point) } else { Meaning::of(point, comma) }
}

/// Whether a cell that is not a number is one with a unit: `$12`, `45%`, `3.5 mm`.
pub(in crate::read) fn has_unit(cell: &str) -> bool {
    let rest = cell.trim_start_matches(['$', '€', '£', '¥', '-', ' ']);
    let digits = rest.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    // `12A` is a seat or a class.
    !rest[digits.len()..].starts_with(char::is_alphabetic) && parse(digits).is_some()
}

fn magnitude(text: &str, mark: char) -> Option<f64> {
    if !text.contains(|letter: char| letter == ',' || is_separator(letter, mark)) {
        return fast_float2::parse(text).ok();
    }
    let (whole, fraction) = match text.split_once(mark) {
        Some((_, "")) => return None,
        Some(parts) => parts,
        None => (text, "0"),
    };
    let mut digits = String::with_capacity(text.len() + 2);
    match whole.chars().find(|&letter| is_separator(letter, mark)) {
        None => digits.push_str(whole),
        Some(separator) => {
            for (index, group) in whole.split(separator).enumerate() {
                let leads = (1..=3).contains(&group.len()) && !group.starts_with('0');
                let fits = if index == 0 { leads } else { group.len() == 3 };
                if !fits || !group.bytes().all(|byte| byte.is_ascii_digit()) {
                    return None;
                }
                digits.push_str(group);
            }
        }
    }
    digits.push('.');
    digits.push_str(fraction);
    fast_float2::parse(digits).ok()
}

/// Whether `letter` can separate thousands where `mark` is the decimal mark.
fn is_separator(letter: char, mark: char) -> bool {
    letter != mark
        && matches!(letter, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')
}

/// Returns the one name that a number has as a level, whatever the format it came in.
pub(in crate::read) fn level_name(value: f64) -> String {
    // Adding zero turns −0 into 0.
    let value = value + 0.0;
    if value == 0.0 || (1e-7..1e21).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}
