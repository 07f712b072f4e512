//! Arrow arrays into batches, for frames in memory and for Parquet alike.

use std::ops::Range;

use arrow_array::{Array, ArrayRef, cast::AsArray};
use arrow_schema::{DataType, Field, Fields};

use super::{
    declared::{self, Period},
    values,
};
use crate::read::{
    batch::{Categories, Reading},
    builder::{self, Builder},
    cell::{self, Missing},
    column::Kind,
    error::{MAX_LEVELS, MAX_ROW_BYTES, Origin, Problem, ReadError},
    options::{Decimal, Options},
    profile::{self, Profile, SAMPLE_ROWS, Style, Tally},
    source::{Converted, Schema, Source, Wanted},
};

/// Returns how many rows of this many columns make a batch: enough to share out, and few enough for the cache.
pub(in crate::read) fn batch_rows(columns: usize) -> usize {
    ((128 << 10) / columns.max(1)).clamp(512, 16_384)
}

/// Describes the columns of `arrow`. Strings are judged as a CSV's cells are, for which `search`
/// shows the cells of one column. `dictionary` returns the first rows of a column, if the order of
/// their dictionary is the owner's.
pub(in crate::read) fn schema(
    origin: Origin,
    arrow: &arrow_schema::Schema,
    size: u64,
    options: &Options,
    search: impl Fn(usize, &mut dyn FnMut(&str) -> bool),
    dictionary: impl Fn(usize) -> Option<ArrayRef>,
) -> Schema {
    let (fields, missing) = (arrow.fields(), Missing::new(options));
    let mut tallies = vec![Tally::default(); fields.len()];
    for (column, tally) in tallies
        .iter_mut()
        .enumerate()
        .filter(|(column, _)| holds_strings(fields[*column].data_type()))
    {
        let mut rows = 0;
        search(column, &mut |cell| {
            tally.add(cell, &missing);
            rows += 1;
            rows == SAMPLE_ROWS
        });
    }
    let mut profiles = profile::profiles(tallies, options, Some(Decimal::Point));
    for (profile, field) in profiles.iter_mut().zip(fields) {
        match field.data_type() {
            DataType::Dictionary(_, entries) if holds_strings(entries) => {
                (profile.kind, profile.tolerated_numbers) = (Kind::Text, usize::MAX);
                profile.is_verbatim = true;
            }
            DataType::Dictionary(..) => *profile = Profile::declared(Kind::Text, Style::Unknown),
            strings if holds_strings(strings) => {}
            DataType::Null => *profile = Profile::declared(Kind::Missing, Style::Unknown),
            DataType::Boolean => *profile = Profile::declared(Kind::Number, Style::Booleans),
            DataType::Duration(_) | DataType::Interval(_) => {
                *profile = Profile::declared(Kind::Number, Style::Durations)
            }
            temporal if temporal.is_temporal() || declared::is_period(field) => {
                *profile = Profile::declared(Kind::Date, Style::Dates)
            }
            _ => *profile = Profile::declared(Kind::Number, Style::Numbers),
        }
    }
    let names = fields.iter().map(|field| field.name());
    let mut schema = Schema::new(origin, names, profiles, missing, Some(size));
    let index = declared::index_columns(arrow);
    for (position, (column, field)) in schema.header.columns.iter_mut().zip(fields).enumerate() {
        column.field = Some(field.clone());
        column.incidental |= index.contains(field.name());
        column.declared_levels = declared_levels(field, || dictionary(position));
    }
    schema
}

fn declared_levels(field: &Field, rows: impl Fn() -> Option<ArrayRef>) -> Option<Vec<String>> {
    let level = |cell: &str| {
        cell::boolean(cell).map_or_else(|| cell::tidy(cell).into_owned(), |truth| truth.to_string())
    };
    let mut levels = Vec::new();
    if let Some(names) = declared::enum_levels(field) {
        levels.extend(names.into_iter().map(level));
    } else if matches!(field.data_type(), DataType::Dictionary(..))
        && !declared::is_unordered(field)
    {
        search(rows()?.as_any_dictionary_opt()?.values(), &mut |cell| {
            levels.push(level(cell));
            levels.len() > MAX_LEVELS
        });
    }
    (1..=MAX_LEVELS).contains(&levels.len()).then_some(())?;
    let mut seen = foldhash::HashSet::default();
    levels.retain(|level| !level.is_empty() && seen.insert(level.clone()));
    Some(levels)
}

fn holds_strings(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, entries) => holds_strings(entries),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => true,
        _ => data_type.is_string(),
    }
}

/// Refuses the first wanted column whose type cannot be read.
pub(in crate::read) fn check_types(
    schema: &Schema,
    fields: &Fields,
    wanted: &[Wanted],
) -> Result<(), ReadError> {
    fn is_readable(data_type: &DataType) -> bool {
        match data_type {
            DataType::Dictionary(_, entries) => is_readable(entries),
            DataType::Null | DataType::Boolean => true,
            _ => data_type.is_numeric() || data_type.is_temporal() || holds_strings(data_type),
        }
    }
    let converted = wanted.iter().filter(|wanted| wanted.reading != Reading::Stored);
    let Some(field) = converted.map(|wanted| &fields[wanted.column]).find(|field| {
        !is_readable(field.data_type())
            || (declared::is_period(field) && Period::of(field).is_none())
    }) else {
        return Ok(());
    };
    let problem = Problem::UnsupportedType(
        field.extension_type_name().map_or(field.data_type().to_string(), str::to_owned),
    );
    Err(ReadError::new(schema.origin.place(None, Some(field.name())), problem))
}

/// Shows the cells of `array` until `found` returns true, and returns whether it did.
pub(in crate::read) fn search(array: &dyn Array, found: &mut dyn FnMut(&str) -> bool) -> bool {
    Cells::of(array)
        .is_ok_and(|mut cells| (0..array.len()).any(|row| cells.get(row).is_ok_and(&mut *found)))
}

/// Converts `rows`, counted from 0, of which there is an array for each wanted column.
pub(in crate::read) fn convert(
    source: &dyn Source,
    fields: &Fields,
    wanted: &[Wanted],
    arrays: &[ArrayRef],
    rows: Range<u64>,
) -> Converted {
    let mut lines: Vec<u64> = (rows.start + 1..rows.end + 1).collect();
    let mut builders: Vec<_> =
        wanted.iter().map(|&wanted| Builder::new(source, wanted, lines.len())).collect();
    let mut error = None;
    for (builder, array) in builders.iter_mut().zip(arrays) {
        if builder.wanted.reading == Reading::Stored {
            builder.texts.stored = Some(array.clone());
            continue;
        }
        let starts =
            Period::of(&fields[builder.wanted.column]).and_then(|period| period.starts(array));
        if let Err((row, problem)) = fill(builder, starts.as_ref().unwrap_or(array))
            && row < lines.len()
        {
            error = Some(builder.error(lines[row], problem));
            lines.truncate(row);
        }
    }
    builder::finish(source, builders, lines, error)
}

/// Gives `builder` the rows of `array`, or returns the first bad one.
fn fill(builder: &mut Builder<'_>, array: &dyn Array) -> Result<(), (usize, Problem)> {
    let reading = builder.wanted.reading;
    if reading == Reading::Number && values::extend_numbers(array, &mut builder.numbers).is_some() {
        if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
            (!nulls.inner()).set_indices().for_each(|row| builder.numbers[row] = f64::NAN);
        }
        if *array.data_type() == DataType::Float32 {
            let narrowed =
                builder.missing.numbers.iter().map(|&sentinel| f64::from(sentinel as f32));
            builder::clear(&mut builder.numbers, narrowed);
        }
        // With no early exit the usual case is one vectorised pass.
        let infinite = |any, value: &f64| any | (value.abs() == f64::INFINITY);
        if pulp::Arch::new().dispatch(|| builder.numbers.iter().fold(false, infinite)) {
            for (row, &value) in builder.numbers.iter().enumerate() {
                builder.finite(value, || value.to_string()).map_err(|problem| (row, problem))?;
            }
        }
        return Ok(());
    }
    let mut cells = Cells::of(array).map_err(|problem| (0, problem))?;
    let entries =
        array.as_any_dictionary_opt().map_or(usize::MAX, |dictionary| dictionary.values().len());
    if matches!(reading, Reading::Category | Reading::InferredCategory)
        && entries <= 16 * array.len()
        && let Some(keys) = values::keys(array)
    {
        let (mut codes, nulls) = (vec![None; entries], array.nulls());
        for (row, key) in keys.into_iter().enumerate() {
            let code = match codes
                .get_mut(key)
                .filter(|_| nulls.is_none_or(|nulls| nulls.is_valid(row)))
            {
                None => Categories::MISSING,
                Some(Some(code)) => *code,
                Some(slot) => *slot.insert(
                    cells
                        .get(row)
                        .and_then(|cell| builder.code(cell))
                        .map_err(|problem| (row, problem))?,
                ),
            };
            builder.push_code(code);
        }
        return Ok(());
    }
    (0..array.len()).try_for_each(|row| {
        cells.get(row).and_then(|cell| builder.push(cell)).map_err(|problem| (row, problem))
    })
}

/// The rows of an array as trimmed text, with an empty cell for a null.
struct Cells<'a> {
    array: &'a dyn Array,
    has_nulls: bool,
    spell: values::Speller<'a>,
    text: String,
}

impl<'a> Cells<'a> {
    fn of(array: &'a dyn Array) -> Result<Self, Problem> {
        let spell = values::speller(array)
            .ok_or_else(|| Problem::UnsupportedType(array.data_type().to_string()))?;
        Ok(Self { array, has_nulls: array.null_count() > 0, spell, text: String::new() })
    }

    #[inline]
    fn get(&mut self, row: usize) -> Result<&str, Problem> {
        self.text.clear();
        if !self.has_nulls || self.array.is_valid(row) {
            (self.spell)(row, &mut self.text)
                .ok_or_else(|| Problem::UnsupportedType("Binary".into()))?;
        }
        if self.text.len() > MAX_ROW_BYTES {
            Err(Problem::RowTooLong)
        } else {
            Ok(cell::trim(&self.text))
        }
    }
}
