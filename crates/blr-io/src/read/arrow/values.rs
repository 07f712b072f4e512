//! The values of one Arrow array, as numbers or as text.

use std::fmt::Write;

use arrow_array::{Array, ArrowPrimitiveType, cast::AsArray, downcast_integer_array, types};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};

use crate::read::cell::{date, number};

/// Appends the text of a row that is not null, or returns `None` if its bytes are no text.
pub(super) type Speller<'a> = Box<dyn Fn(usize, &mut String) -> Option<()> + 'a>;

/// Appends the values of `array` if its type is numeric, boolean or temporal. Nulls are left as junk.
pub(super) fn extend_numbers(array: &dyn Array, numbers: &mut Vec<f64>) -> Option<()> {
    fn extend<T: ArrowPrimitiveType>(
        array: &dyn Array,
        numbers: &mut Vec<f64>,
        convert: impl Fn(T::Native) -> f64,
    ) {
        numbers.extend(array.as_primitive::<T>().values().iter().map(|&value| convert(value)));
    }
    downcast_integer_array!(
        array => numbers.extend(array.values().iter().map(|&value| value as f64)),
        DataType::Float64 => numbers.extend_from_slice(array.as_primitive::<types::Float64Type>().values()),
        DataType::Float32 => extend::<types::Float32Type>(array, numbers, f64::from),
        DataType::Float16 => extend::<types::Float16Type>(array, numbers, f64::from),
        DataType::Boolean => numbers.extend(array.as_boolean().values().iter().map(f64::from)),
        &DataType::Decimal32(_, scale) => extend::<types::Decimal32Type>(array, numbers, |digits| decimal(digits.into(), scale)),
        &DataType::Decimal64(_, scale) => extend::<types::Decimal64Type>(array, numbers, |digits| decimal(digits.into(), scale)),
        &DataType::Decimal128(_, scale) => extend::<types::Decimal128Type>(array, numbers, |digits| decimal(digits, scale)),
        &DataType::Decimal256(_, scale) => extend::<types::Decimal256Type>(array, numbers, |digits| long_decimal(digits, scale)),
        _ => numbers.extend(instants(array)?.into_iter().map(days)),
    );
    Some(())
}

/// Returns digits · 10⁻ˢᶜᵃˡᵉ, correctly rounded.
fn decimal(digits: i128, scale: i8) -> f64 {
    if digits.unsigned_abs() < 1 << 53 && (0..=18).contains(&scale) {
        return digits as i64 as f64 / 10_i64.pow(scale as u32) as f64;
    }
    long_decimal(digits, scale)
}

fn long_decimal(digits: impl std::fmt::Display, scale: i8) -> f64 {
    fast_float2::parse(format!("{digits}e{}", -i32::from(scale))).unwrap_or(f64::NAN)
}

/// The seconds of a date that is infinite, which databases write as the end of its integer type.
const FOREVER: i64 = i64::MAX;

fn days((seconds, nanoseconds): (i64, i64)) -> f64 {
    if seconds.abs() == FOREVER {
        f64::INFINITY.copysign(seconds as f64)
    } else {
        date::days(seconds, nanoseconds)
    }
}

/// Returns the seconds and nanoseconds of an interval. A month is 30 days, as in SQL databases.
fn interval(months: i32, days: i32, nanoseconds: i64) -> (i64, i64) {
    let seconds = (30 * i64::from(months) + i64::from(days)) * 86_400;
    (seconds + nanoseconds.div_euclid(1_000_000_000), nanoseconds.rem_euclid(1_000_000_000))
}

/// Returns the seconds and nanoseconds of a temporal array: since 1970 in UTC, since midnight, or in all.
fn instants(array: &dyn Array) -> Option<Vec<(i64, i64)>> {
    let per_second = match array.data_type() {
        DataType::Date32 => {
            let days = array.as_primitive::<types::Date32Type>().values();
            let seconds = |day: i64| {
                if day.abs() >= i32::MAX.into() { day.signum() * FOREVER } else { day * 86_400 }
            };
            return Some(days.iter().map(|&day| (seconds(day.into()), 0)).collect());
        }
        DataType::Interval(IntervalUnit::YearMonth) => {
            let spans = array.as_primitive::<types::IntervalYearMonthType>().values().iter();
            return Some(spans.map(|&months| interval(months, 0, 0)).collect());
        }
        DataType::Interval(IntervalUnit::DayTime) => {
            let spans = array.as_primitive::<types::IntervalDayTimeType>().values().iter();
            return Some(
                spans
                    .map(|span| interval(0, span.days, i64::from(span.milliseconds) * 1_000_000))
                    .collect(),
            );
        }
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            let spans = array.as_primitive::<types::IntervalMonthDayNanoType>().values().iter();
            return Some(
                spans.map(|span| interval(span.months, span.days, span.nanoseconds)).collect(),
            );
        }
        DataType::Date64 => 1000,
        DataType::Timestamp(unit, _)
        | DataType::Time32(unit)
        | DataType::Time64(unit)
        | DataType::Duration(unit) => match unit {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => 1_000_000_000,
        },
        _ => return None,
    };
    let split = |ticks: i64| {
        if ticks.saturating_abs() == i64::MAX {
            return (ticks.signum() * FOREVER, 0);
        }
        (ticks.div_euclid(per_second), ticks.rem_euclid(per_second) * (1_000_000_000 / per_second))
    };
    let data = array.to_data();
    Some(match array.data_type() {
        DataType::Time32(_) => {
            data.buffer::<i32>(0)[..array.len()].iter().map(|&ticks| split(ticks.into())).collect()
        }
        _ => data.buffer::<i64>(0)[..array.len()].iter().map(|&ticks| split(ticks)).collect(),
    })
}

/// Returns what writes the rows of `array` as a CSV would hold them, or `None` if it has no such form.
pub(super) fn speller(array: &dyn Array) -> Option<Speller<'_>> {
    fn of_strings<'a>(string: impl Fn(usize) -> &'a str + 'a) -> Speller<'a> {
        Box::new(move |row, text| text.write_str(string(row)).ok())
    }
    // Some writers of Parquet do not mark their strings as text.
    fn of_bytes<'a>(bytes: impl Fn(usize) -> &'a [u8] + 'a) -> Speller<'a> {
        Box::new(move |row, text| text.write_str(str::from_utf8(bytes(row)).ok()?).ok())
    }
    fn of_values<'a, T: std::fmt::Display>(value: impl Fn(usize) -> T + 'a) -> Speller<'a> {
        Box::new(move |row, text| write!(text, "{}", value(row)).ok())
    }
    Some(downcast_integer_array!(
        array => of_values(move |row| array.value(row)),
        DataType::Null => Box::new(|_, _| Some(())),
        DataType::Binary => of_bytes(|row| array.as_binary::<i32>().value(row)),
        DataType::LargeBinary => of_bytes(|row| array.as_binary::<i64>().value(row)),
        DataType::BinaryView => of_bytes(|row| array.as_binary_view().value(row)),
        DataType::Utf8 => {
            let strings = array.as_string::<i32>();
            of_strings(|row| strings.value(row))
        }
        DataType::LargeUtf8 => {
            let strings = array.as_string::<i64>();
            of_strings(|row| strings.value(row))
        }
        DataType::Utf8View => {
            let strings = array.as_string_view();
            of_strings(|row| strings.value(row))
        }
        DataType::Boolean => of_values(|row| array.as_boolean().value(row)),
        // Widened first, 0.1 would be written as 0.10000000149011612.
        DataType::Float32 => of_values(|row| array.as_primitive::<types::Float32Type>().value(row)),
        DataType::Dictionary(..) => {
            let (keys, entries) = (keys(array)?, array.as_any_dictionary().values());
            let spell = speller(entries)?;
            Box::new(move |row, text| {
                if entries.is_valid(keys[row]) { spell(keys[row], text) } else { Some(()) }
            })
        }
        DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => {
            let instants = instants(array)?;
            of_values(move |row| match instants[row] {
                instant if days(instant).is_infinite() => days(instant).to_string(),
                (seconds, nanoseconds) => date::iso(seconds, nanoseconds),
            })
        }
        DataType::Time32(_) | DataType::Time64(_) => {
            let instants = instants(array)?;
            of_values(move |row| date::clock(instants[row].0, instants[row].1))
        }
        _ => {
            let mut numbers = Vec::new();
            extend_numbers(array, &mut numbers)?;
            of_values(move |row| number::level_name(numbers[row]))
        }
    ))
}

/// Returns each row's entry if `array` is a dictionary. A null row's is junk.
pub(super) fn keys(array: &dyn Array) -> Option<Vec<usize>> {
    let dictionary = array.as_any_dictionary_opt()?;
    Some(if dictionary.values().is_empty() {
        vec![0; array.len()]
    } else {
        dictionary.normalized_keys()
    })
}
