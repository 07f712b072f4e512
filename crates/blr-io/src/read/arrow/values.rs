//! The values of one Arrow array, as numbers or as text.

use std::fmt::Write;

use arrow_array::{Array, ArrowPrimitiveType, cast::AsArray, downcast_integer_array, types};
use arrow_schema::{DataType, TimeUnit};

use crate::read::cell::{date, number};

/// Appends the text of a row that is not null.
pub(super) type Speller<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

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
        _ => numbers.extend(instants(array)?.into_iter().map(|(seconds, nanoseconds)| date::days(seconds, nanoseconds))),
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

/// Returns the seconds and nanoseconds of a temporal array: since 1970 in UTC, since midnight, or in all.
fn instants(array: &dyn Array) -> Option<Vec<(i64, i64)>> {
    let per_second = match array.data_type() {
        DataType::Date32 => {
            let days = array.as_primitive::<types::Date32Type>().values();
            return Some(days.iter().map(|&day| (i64::from(day) * 86_400, 0)).collect());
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
        Box::new(move |row, text| text.push_str(string(row)))
    }
    fn of_values<'a, T: std::fmt::Display>(value: impl Fn(usize) -> T + 'a) -> Speller<'a> {
        // Writing to a string cannot fail.
        Box::new(move |row, text| _ = write!(text, "{}", value(row)))
    }
    Some(downcast_integer_array!(
        array => of_values(move |row| array.value(row)),
        DataType::Null => Box::new(|_, _| {}),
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
                if entries.is_valid(keys[row]) {
                    spell(keys[row], text);
                }
            })
        }
        DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => {
            let instants = instants(array)?;
            of_values(move |row| date::iso(instants[row].0, instants[row].1))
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
