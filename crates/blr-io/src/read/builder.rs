//! Cells into columns: the one place that decides what text means, for every format.

use foldhash::HashMap;

use super::{
    batch::{Batch, Categories, Reading, Texts, Values},
    cell::{self, Meaning, Missing, date, number},
    error::{MAX_LEVELS, Problem, ReadError},
    options::{DateOrder, Decimal},
    profile::{Profile, Style},
    source::{self, Converted, Source, Wanted},
};

/// A byte that UTF-8 never holds: the decimal mark of a column that has not settled on one.
const NO_MARK: u8 = 0xff;

/// Collects one requested column of a batch.
pub(super) struct Builder<'a> {
    /// The values so far, if numbers are wanted. Readers push the ones that need no judgement.
    pub(super) numbers: Vec<f64>,
    /// The decimal mark for [`number::plain`], if a plain number is all that a cell can be.
    pub(super) quick_mark: Option<u8>,
    categories: Categories,
    code_of_short_cell: HashMap<ShortKey, u32>,
    code_of_long_cell: HashMap<Box<str>, u32>,
    code_of_level: HashMap<String, u32>,
    pub(super) texts: Texts,
    pub(super) wanted: Wanted,
    source: &'a dyn Source,
    profile: &'a Profile,
    style: Style,
    is_literal: bool,
    pub(super) missing: &'a Missing,
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: &'a dyn Source, wanted: Wanted, rows: usize) -> Self {
        let schema = source.schema();
        let profile = source::profile(source, wanted.column);
        let style = match (profile.style, wanted.dates) {
            (Style::Unknown, Some(true)) => Style::Dates,
            (style, _) => style,
        };
        let is_number = wanted.reading == Reading::Number;
        let is_plain = is_number && matches!(style, Style::Numbers | Style::Unknown);
        Self {
            numbers: Vec::with_capacity(if is_number { rows } else { 0 }),
            quick_mark: is_plain.then(|| mark(profile)),
            categories: Categories::default(),
            code_of_short_cell: HashMap::default(),
            code_of_long_cell: HashMap::default(),
            code_of_level: HashMap::default(),
            texts: Texts::default(),
            wanted,
            source,
            profile,
            style,
            is_literal: false,
            missing: &schema.missing,
        }
    }

    /// Adds a trimmed cell.
    #[inline]
    pub(super) fn push(&mut self, cell: &str) -> Result<(), Problem> {
        match self.wanted.reading {
            Reading::Number => {
                let value = self.value(cell)?;
                self.numbers.push(value);
            }
            Reading::Category | Reading::InferredCategory => {
                let code = self.code(cell)?;
                self.push_code(code);
            }
            Reading::Text | Reading::Stored => self.texts.push(cell),
        }
        Ok(())
    }

    /// Adds a cell that its format declares to be a number, and so writes with a decimal point.
    pub(super) fn push_literal(&mut self, cell: &str) -> Result<(), Problem> {
        self.is_literal = true;
        let outcome = self.push(cell);
        self.is_literal = false;
        outcome
    }

    /// Fills the empty builder with `rows` copies of a trimmed cell.
    pub(super) fn repeat(&mut self, cell: &str, rows: usize) -> Result<(), Problem> {
        match self.wanted.reading {
            Reading::Number => self.numbers = vec![self.value(cell)?; rows],
            Reading::Text => (0..rows).for_each(|_| self.texts.push(cell)),
            _ => self.categories.codes = vec![self.code(cell)?; rows],
        }
        Ok(())
    }

    #[inline]
    pub(super) fn push_code(&mut self, code: u32) {
        self.categories.codes.push(code);
    }

    /// Returns the code of a trimmed cell, which must then be pushed.
    #[inline]
    pub(super) fn code(&mut self, cell: &str) -> Result<u32, Problem> {
        let known = match short_key(cell.as_bytes()) {
            Some(key) => self.code_of_short_cell.get(&key),
            None => self.code_of_long_cell.get(cell),
        };
        match known {
            Some(&code) => Ok(code),
            None => self.new_code(cell),
        }
    }

    #[cold]
    fn new_code(&mut self, cell: &str) -> Result<u32, Problem> {
        let code = match self.level(cell)? {
            None => Categories::MISSING,
            Some(level) => match self.code_of_level.get(&level) {
                Some(&code) => code,
                None if self.categories.levels.len() == MAX_LEVELS => {
                    return Err(Problem::TooManyLevels);
                }
                None => {
                    let code = self.categories.levels.len() as u32;
                    self.categories.levels.push(level.clone());
                    self.code_of_level.insert(level, code);
                    code
                }
            },
        };
        match short_key(cell.as_bytes()) {
            Some(key) => self.code_of_short_cell.insert(key, code),
            None => self.code_of_long_cell.insert(cell.into(), code),
        };
        Ok(code)
    }

    /// Returns the name of a cell's level, which is the same for every spelling of one value.
    fn level(&mut self, cell: &str) -> Result<Option<String>, Problem> {
        if let Some(truth) = cell::boolean(cell).filter(|_| !self.missing.was_given(cell)) {
            return Ok(Some(truth.to_string()));
        }
        if self.profile.is_verbatim && !cell.is_empty() && !self.missing.was_given(cell) {
            return Ok(Some(cell::tidy(cell).into_owned()));
        }
        if self.missing.has(cell) {
            return Ok(None);
        }
        let value = match number::parse(cell).map(|meaning| self.number(cell, meaning)) {
            Some(Ok(value)) if self.missing.numbers.contains(&value) => return Ok(None),
            // Bare digits are kept: `007` is a code, and a long ID does not fit in a float.
            Some(Ok(value))
                if value.is_finite() && !cell.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                value
            }
            Some(Err(problem @ Problem::AmbiguousNumber(_))) => return Err(problem),
            _ => return Ok(Some(cell::tidy(cell).into_owned())),
        };
        let is_long_integer =
            value <= -1e15 && cell.bytes().skip(1).all(|byte| byte.is_ascii_digit());
        Ok(Some(if is_long_integer { cell.to_owned() } else { number::level_name(value) }))
    }

    fn value(&mut self, cell: &str) -> Result<f64, Problem> {
        if self.missing.has(cell) {
            return Ok(f64::NAN);
        }
        if self.quick_mark == Some(b'.')
            && let Some(value) =
                fast_float2::parse::<f64, _>(cell).ok().filter(|value| value.is_finite())
        {
            return Ok(value);
        }
        let style = self.style;
        let is_temporal = matches!(style, Style::Dates | Style::DottedTimes);
        if !is_temporal && let Some(meaning) = number::parse(cell) {
            return self
                .number(cell, meaning)
                .and_then(|value| self.finite(value, || cell.to_owned()));
        }
        if matches!(style, Style::Dates | Style::Unknown)
            && let Some(meaning) = date::parse(cell)
        {
            if style == Style::Unknown && self.wanted.dates == Some(false) {
                return Err(Problem::LateDate(cell.to_owned()));
            }
            return self.date(cell, meaning);
        }
        let value = match style {
            Style::Booleans => cell::answer(cell).map(f64::from),
            Style::Unknown => cell::boolean(cell).map(f64::from),
            Style::DottedTimes => date::dotted_time(cell),
            Style::Durations => date::duration(cell),
            Style::Numbers | Style::Dates => None,
        };
        value.ok_or_else(|| {
            let cell = cell.to_owned();
            if is_temporal { Problem::NotADate { cell } } else { Problem::NotANumber { cell } }
        })
    }

    /// Refuses an infinity, unless it was declared missing.
    pub(super) fn finite(&self, value: f64, cell: impl Fn() -> String) -> Result<f64, Problem> {
        if value.is_infinite() && !self.missing.numbers.contains(&value) {
            return Err(Problem::Infinite { cell: cell() });
        }
        Ok(value)
    }

    fn number(&mut self, cell: &str, meaning: Meaning<Decimal>) -> Result<f64, Problem> {
        if let Meaning::Plain(value) = meaning {
            return Ok(value);
        }
        if self.is_literal
            && let Some(value) = meaning.under(Decimal::Point)
        {
            return Ok(value);
        }
        let decimal = *self.profile.decimal.get_or_init(|| self.settle(number::parse));
        self.quick_mark = self.quick_mark.map(|_| mark(self.profile));
        match (decimal, meaning) {
            (Some(decimal), _) => {
                meaning.under(decimal).ok_or_else(|| Problem::OtherDecimal(cell.to_owned()))
            }
            (None, Meaning::Only(_, value)) => Ok(value),
            (None, _) => {
                let is_point = matches!(meaning, Meaning::Either(Decimal::Point, ..));
                let decimal =
                    if is_point { self.profile.lone_point } else { self.profile.lone_comma };
                let value = decimal.and_then(|decimal| meaning.under(decimal));
                value.ok_or_else(|| Problem::AmbiguousNumber(cell.to_owned()))
            }
        }
    }

    fn date(&self, cell: &str, meaning: Meaning<DateOrder>) -> Result<f64, Problem> {
        if let Meaning::Plain(value) = meaning {
            return Ok(value);
        }
        match (*self.profile.date_order.get_or_init(|| self.settle(date::parse)), meaning) {
            (_, Meaning::Either(..))
                if self.profile.ordered_spellings & date::spelling(cell) == 0 =>
            {
                Err(Problem::AmbiguousDate(cell.to_owned()))
            }
            (Some(order), _) => {
                meaning.under(order).ok_or_else(|| Problem::NotADate { cell: cell.to_owned() })
            }
            (None, Meaning::Only(_, value)) => Ok(value),
            (None, _) => (self.profile.remembered_order.and_then(|order| meaning.under(order)))
                .ok_or_else(|| Problem::AmbiguousDate(cell.to_owned())),
        }
    }

    /// Returns the convention of the column's first cell that is valid under only one.
    fn settle<C: Copy + PartialEq>(&self, parse: fn(&str) -> Option<Meaning<C>>) -> Option<C> {
        let mut convention = None;
        self.source.search(&[self.wanted.column], &mut |_, cell| {
            convention = parse(cell).filter(|_| !self.missing.has(cell)).and_then(Meaning::settles);
            convention.is_some()
        });
        convention
    }

    /// Returns the error for `problem` in this column, on `line`.
    pub(super) fn error(&self, line: u64, problem: Problem) -> ReadError {
        let schema = self.source.schema();
        schema.origin.error_at(line, Some(&schema.header.columns[self.wanted.column].name), problem)
    }

    /// Returns the first row with a number, if a column that passed as words is made of numbers here.
    fn numbers_among_words(&self) -> Option<(usize, Problem)> {
        (self.wanted.reading == Reading::InferredCategory).then_some(())?;
        let Categories { codes, levels } = &self.categories;
        let is_number =
            |level: &String| number::parse(level).is_some() || date::parse(level).is_some();
        let numbers = levels.iter().filter(|level| is_number(level)).count();
        (numbers > self.profile.tolerated_numbers.max(levels.len() - numbers)).then_some(())?;
        let first = levels.iter().position(is_number)?;
        let (word, number) = (self.profile.first_word.clone(), levels[first].clone());
        let row = codes.iter().position(|&code| code as usize == first)?;
        Some((row, Problem::NumbersAmongWords { word, number }))
    }

    fn into_values(mut self) -> Values {
        match self.wanted.reading {
            Reading::Number => {
                // Day −999 is a date like any other, but no date is infinite.
                let is_plain = matches!(self.style, Style::Numbers | Style::Unknown);
                let sentinels = self.missing.numbers.iter().copied();
                clear(&mut self.numbers, sentinels.filter(|value| is_plain || value.is_infinite()));
                Values::Numbers(self.numbers)
            }
            Reading::Category | Reading::InferredCategory => Values::Categories(self.categories),
            Reading::Text | Reading::Stored => Values::Texts(self.texts),
        }
    }
}

/// Marks the `numbers` that stand for no value as missing.
pub(super) fn clear(numbers: &mut [f64], sentinels: impl Iterator<Item = f64>) {
    for sentinel in sentinels {
        for value in &mut *numbers {
            *value = if *value == sentinel { f64::NAN } else { *value };
        }
    }
}

/// A cell of up to 16 bytes as its two ends, which may overlap, and its length.
type ShortKey = (u64, u64, u8);

/// Most levels are short, and comparing words is much quicker than comparing strings.
#[inline(always)]
fn short_key(cell: &[u8]) -> Option<ShortKey> {
    let (head, tail) = match cell.len() {
        17.. => return None,
        8.. => (u64::from_le_bytes(*cell.first_chunk()?), u64::from_le_bytes(*cell.last_chunk()?)),
        4.. => (
            u32::from_le_bytes(*cell.first_chunk()?).into(),
            u32::from_le_bytes(*cell.last_chunk()?).into(),
        ),
        _ => (cell.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0),
    };
    Some((head, tail, cell.len() as u8))
}

/// Returns the mark that is sure to be a decimal one in a column.
fn mark(profile: &Profile) -> u8 {
    match profile.decimal.get() {
        Some(Some(Decimal::Comma)) => b',',
        Some(Some(Decimal::Point)) => b'.',
        Some(None) if profile.lone_point == Some(Decimal::Point) => b'.',
        _ => NO_MARK,
    }
}

/// Makes the batch of the rows on `lines`. `error` is that of the row after them, of which the
/// builders may hold a part.
pub(super) fn finish(
    source: &dyn Source,
    builders: Vec<Builder<'_>>,
    mut lines: Vec<u64>,
    mut error: Option<ReadError>,
) -> Converted {
    for builder in &builders {
        if let Some((row, problem)) =
            builder.numbers_among_words().filter(|(row, _)| *row < lines.len())
        {
            error = Some(builder.error(lines[row], problem));
            lines.truncate(row);
        }
    }
    let columns = builders.into_iter().map(Builder::into_values).collect();
    let mut batch = Batch { origin: source.schema().origin.clone(), lines, columns };
    if error.is_some() {
        batch.truncate(batch.rows());
    }
    (batch, error)
}
