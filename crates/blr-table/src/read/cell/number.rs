//! Numbers as text: a quick reader for the usual form, and a full one for all that people write.

use super::Meaning;
use crate::read::options::Decimal;

const POWERS_OF_TEN: [u64; 16] = {
    let mut powers = [1; 16];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Reads a finite number like `-12.5` or `1e-3` from the start of `bytes`, and returns its length.
///
/// `mark` is the decimal mark. `None` means only that [`parse`] must decide.
#[inline(always)]
pub(in crate::read) fn prefix(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    short_prefix(bytes, mark).or_else(|| long_prefix(bytes, mark))
}

/// Up to 15 digits and their power of ten are both exact as floats, so one division rounds correctly.
#[inline(always)]
fn short_prefix(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    let window: &[u8; 32] = bytes.first_chunk()?;
    let negative = window[0] == b'-';
    let mut end = usize::from(negative);
    let (mut digits, whole) = leading_digits(window, end);
    end += whole;
    let mut places = 0;
    if whole == 0 || whole == 8 {
        return None;
    }
    if window[end] == mark {
        let (fraction, count) = leading_digits(window, end + 1);
        (digits, places) = (digits * POWERS_OF_TEN[count] + fraction, count);
        if count == 8 {
            let (fraction, count) = leading_digits(window, end + 9);
            places += count;
            if whole + places > 15 {
                return None;
            }
            digits = digits * POWERS_OF_TEN[count] + fraction;
        }
        if places == 0 {
            return None;
        }
        end += 1 + places;
    }
    if window[end & 31] | 0x20 == b'e' {
        return None;
    }
    let size = digits as i64 as f64 / POWERS_OF_TEN[places & 15] as i64 as f64;
    Some((f64::from_bits(size.to_bits() | u64::from(negative) << 63), end))
}

/// Returns the value and the count of the digits, at most eight, that start at `start`.
#[inline(always)]
fn leading_digits(window: &[u8; 32], start: usize) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let word = window[start..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    let word = word ^ (EACH * u64::from(b'0'));
    // Adding 0x76 sets the top bit of a byte above 9. A carry only disturbs the bytes after that one.
    let others = (word.wrapping_add(EACH * 0x76) | word) & (EACH * 0x80);
    let count = others.trailing_zeros() / 8;
    let word = word.unbounded_shl(64 - 8 * count);
    let pairs = (word.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(1 + (10_000 << 32)) >> 32, count as usize)
}

fn long_prefix(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    let mut copy;
    let bytes = if mark == b',' {
        copy = *bytes.first_chunk::<32>()?;
        let at = copy.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b'-'))?;
        if copy[at] != b',' || !copy.get(at + 1)?.is_ascii_digit() {
            return None;
        }
        copy[at] = b'.';
        &copy
    } else {
        bytes
    };
    let (value, length) = fast_float2::parse_partial::<f64, _>(bytes).ok()?;
    let has_foreign_mark = !matches!(mark, b'.' | b',') && bytes[..length].contains(&b'.');
    (value.is_finite() && length < bytes.len() && !has_foreign_mark).then_some((value, length))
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
