//! Dates and times as text, counted in days since 1970. A time with no offset is taken as UTC.

use jiff::{SignedDuration, civil};

use super::meaning::Meaning;
use crate::read::options::DateOrder;

const SECONDS_IN_A_DAY: i64 = 86_400;
const NANOSECONDS: i64 = 1_000_000_000;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Returns the days for an instant. Every format comes through here, and so gives the same bits.
pub(in crate::read) fn days(seconds: i64, nanoseconds: i64) -> f64 {
    (seconds as f64 + nanoseconds as f64 / NANOSECONDS as f64) / SECONDS_IN_A_DAY as f64
}

/// Writes an instant in ISO 8601, with no time if it is midnight.
#[cfg(any(feature = "arrow", feature = "xlsx"))]
pub(in crate::read) fn iso(seconds: i64, nanoseconds: i64) -> String {
    let since = SignedDuration::new(seconds, nanoseconds as i32);
    let Ok(civil) = civil::datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(since) else {
        return days(seconds, nanoseconds).to_string();
    };
    if civil.time() == civil::Time::midnight() {
        civil.date().to_string()
    } else {
        format!("{} {}", civil.date(), civil.time())
    }
}

/// Writes a time of day in ISO 8601.
#[cfg(feature = "arrow")]
pub(in crate::read) fn clock(seconds: i64, nanoseconds: i64) -> String {
    civil::Time::midnight()
        .wrapping_add(SignedDuration::new(seconds, nanoseconds as i32))
        .to_string()
}

/// Reads a date, a date with a time, or a time of day.
pub(in crate::read) fn parse(cell: &str) -> Option<Meaning<DateOrder>> {
    let mut text = Text(cell.as_bytes());
    if matches!(text.0, [_, b':', ..] | [_, _, b':', ..]) {
        let (seconds, nanoseconds) = text.time(b':')?;
        return Some(Meaning::Plain(days(seconds, nanoseconds)));
    }
    let [day_first, month_first] = text.date()?;
    let (seconds, nanoseconds) = match text.0 {
        [] => (0, 0),
        _ => {
            text.skip(b", T").then_some(())?;
            text.time(if text.0.contains(&b':') { b':' } else { b'.' })?
        }
    };
    let count = |date: civil::Date| {
        let since: SignedDuration = date.duration_since(civil::date(1970, 1, 1));
        days(since.as_secs() + seconds, nanoseconds)
    };
    Meaning::of(
        (DateOrder::DayFirst, day_first.map(count)),
        (DateOrder::MonthFirst, month_first.map(count)),
    )
}

/// Reads `18.00.00`. Such a cell may also be a date, so only its column can tell.
pub(in crate::read) fn dotted_time(cell: &str) -> Option<f64> {
    matches!(cell.as_bytes(), [_, _, b'.', _, _, b'.', _, _]).then_some(())?;
    Text(cell.as_bytes()).time(b'.').map(|(seconds, nanoseconds)| days(seconds, nanoseconds))
}

/// Reads a length of time as pandas, Python and databases write it, in days: `1 days 02:00:00`,
/// `-1 day, 23:00:00`, `3 days` or `25:30:00`.
pub(in crate::read) fn duration(cell: &str) -> Option<f64> {
    let mut text = Text(cell.as_bytes());
    let mut whole_days = 0;
    if cell.contains(" day") {
        whole_days = text.sign() * text.digits()?.0;
        text.0 = text.0.strip_prefix(b" days").or(text.0.strip_prefix(b" day"))?;
        if text.0.is_empty() {
            return Some(whole_days as f64);
        }
        text.skip(b", ");
    }
    let sign = text.sign();
    // Without its seconds, `45:30` may as well be minutes and seconds.
    let (hours, seconds, Some(nanoseconds)) = text.clock(b':')? else { return None };
    let seconds = whole_days * SECONDS_IN_A_DAY + sign * (hours * 3600 + seconds);
    text.0.is_empty().then(|| days(seconds, sign * nanoseconds))
}

/// Returns a bit for the separator of a date in digits, by which two spellings are told apart.
pub(in crate::read) fn spelling(cell: &str) -> u8 {
    match cell.bytes().find(|byte| !byte.is_ascii_digit()) {
        Some(b'/') => 1,
        Some(b'.') => 2,
        _ => 4,
    }
}

#[derive(Clone, Copy)]
enum Field {
    /// A value and its count of digits.
    Digits(i64, usize),
    Month(i64),
}

/// What is left of a cell.
struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn skip(&mut self, bytes: &[u8]) -> bool {
        !self.take_while(|byte| bytes.contains(byte)).is_empty()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.0.strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    fn digits(&mut self) -> Option<(i64, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = || digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
        (1..=9).contains(&digits.len()).then(|| (value(), digits.len()))
    }

    fn field(&mut self) -> Option<Field> {
        if self.0.first()?.is_ascii_digit() {
            let (value, count) = self.digits()?;
            if let [b's', b't', rest @ ..]
            | [b'n' | b'r', b'd', rest @ ..]
            | [b't', b'h', rest @ ..] = self.0
            {
                self.0 = rest;
            }
            return Some(Field::Digits(value, count));
        }
        let word = self.take_while(u8::is_ascii_alphabetic);
        let starts = |month: &&str| {
            month.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        (word.len() >= 3).then_some(())?;
        MONTHS.iter().position(starts).map(|index| Field::Month(index as i64 + 1))
    }

    /// Returns the date if the day comes before the month, and if it comes after.
    fn date(&mut self) -> Option<[Option<civil::Date>; 2]> {
        use Field::{Digits, Month};
        let is_separator = |byte: &u8| matches!(byte, b'-' | b'/' | b'.' | b',' | b' ');
        let first = self.field()?;
        let separator = self.take_while(is_separator);
        let second = self.field()?;
        let is_regular =
            self.take_while(is_separator) == separator && matches!(separator, b"-" | b"/" | b".");
        let date = |year: i64, month: i64, day: i64| {
            civil::Date::new(year as i16, month as i8, day as i8).ok()
        };
        // Two-digit years follow POSIX: 69 is 1969 and 68 is 2068.
        let full = |year: i64, digits| {
            if digits == 4 { year } else { year + if year < 69 { 2000 } else { 1900 } }
        };
        match (first, second, self.field()?) {
            (Digits(year, 4), Digits(month, 1..=2), Digits(day, 1..=2)) if is_regular => {
                Some([date(year, month, day); 2])
            }
            (Digits(year, 4), Month(month), Digits(day, 1..=2)) => {
                Some([date(year, month, day); 2])
            }
            (Digits(day, 1..=2), Month(month), Digits(year, digits @ (2 | 4)))
            | (Month(month), Digits(day, 1..=2), Digits(year, digits @ (2 | 4))) => {
                Some([date(full(year, digits), month, day); 2])
            }
            // `1.2.10` is a version, and `20-01-02` may well start with the year.
            (
                Digits(one, left @ 1..=2),
                Digits(other, middle @ 1..=2),
                Digits(year, digits @ (2 | 4)),
            ) if is_regular
                && (digits == 4
                    || separator == b"/"
                    || (separator == b"." && left + middle == 4)) =>
            {
                let year = full(year, digits);
                Some([date(year, other, one), date(year, one, other)])
            }
            _ => None,
        }
    }

    fn sign(&mut self) -> i64 {
        if self.eat(b'-') {
            return -1;
        }
        self.eat(b'+');
        1
    }

    /// Returns the hours, the seconds past the hour and, if seconds were written, the nanoseconds.
    fn clock(&mut self, separator: u8) -> Option<(i64, i64, Option<i64>)> {
        let (hours, _) = self.digits()?;
        self.eat(separator).then_some(())?;
        let (minute @ 0..60, 2) = self.digits()? else { return None };
        if !self.eat(separator) {
            return Some((hours, minute * 60, None));
        }
        let (second @ 0..=60, 2) = self.digits()? else { return None };
        let (fraction, count) =
            if self.eat(b'.') || self.eat(b',') { self.digits()? } else { (0, 0) };
        Some((
            hours,
            minute * 60 + second,
            Some(fraction * (NANOSECONDS / 10_i64.pow(count as u32))),
        ))
    }

    /// Reads all that is left as a time, and returns its seconds and nanoseconds from midnight UTC.
    fn time(&mut self, separator: u8) -> Option<(i64, i64)> {
        let (mut hour, past, nanoseconds) = self.clock(separator)?;
        self.skip(b" ");
        match self.take_while(u8::is_ascii_alphabetic) {
            b"AM" | b"am" if hour <= 12 => hour %= 12,
            b"PM" | b"pm" if hour <= 12 => hour = hour % 12 + 12,
            b"" | b"Z" | b"z" | b"UTC" | b"GMT" => {}
            _ => return None,
        }
        let seconds = hour * 3600 + past;
        (seconds <= SECONDS_IN_A_DAY)
            .then_some((seconds - self.offset()?, nanoseconds.unwrap_or(0)))
    }

    /// Reads all that is left as nothing, `+01`, `+0100` or `+01:00`, in seconds.
    fn offset(&mut self) -> Option<i64> {
        if self.0.is_empty() {
            return Some(0);
        }
        let sign = if self.eat(b'-') { -1 } else { self.eat(b'+').then_some(1)? };
        let (hours, minutes) = match self.digits()? {
            (both, 4) => (both / 100, both % 100),
            (hours, 2) => (hours, if self.eat(b':') { self.digits()?.0 } else { 0 }),
            _ => return None,
        };
        // No zone is further out, and `09:00-17:00` is a span and not a time.
        (self.0.is_empty() && hours <= 14 && minutes < 60)
            .then_some(sign * (hours * 3600 + minutes * 60))
    }
}
