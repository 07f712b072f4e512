//! What the first rows say about each column of text: its kind and its conventions.

use std::sync::OnceLock;

use foldhash::HashSet;

use super::{
    cell::{self, Meaning, Missing, date, number},
    column::Kind,
    options::{DateOrder, Decimal, Options},
};

/// How many rows a column is judged by.
pub(super) const SAMPLE_ROWS: usize = 1000;

/// What a column's cells must be to read as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Numbers,
    Booleans,
    Dates,
    DottedTimes,
    /// Lengths of time, in days.
    Durations,
    /// Nothing was seen, so numbers, dates and booleans all pass.
    Unknown,
}

/// How to read one column's text.
#[derive(Clone, Debug)]
pub(super) struct Profile {
    pub(super) kind: Kind,
    pub(super) style: Style,
    /// Filled from the first rows or, failing that, by the first cell that needs it. It then holds
    /// `None` if nothing in the source settles it.
    pub(super) decimal: OnceLock<Option<Decimal>>,
    pub(super) date_order: OnceLock<Option<DateOrder>>,
    /// How to read `1.234` and `1,234` if nothing settles the mark. `None` makes such a cell an error.
    pub(super) lone_point: Option<Decimal>,
    pub(super) lone_comma: Option<Decimal>,
    /// How to read `03/04/2020` if nothing settles the order.
    pub(super) remembered_order: Option<DateOrder>,
    /// The [spellings](date::spelling) that the order holds for: `31.01.2020` does not settle `03/04/2020`.
    pub(super) ordered_spellings: u8,
    /// Whether its owner declared it to be categories, so that `NA` and `1.10` are names like any other.
    pub(super) is_verbatim: bool,
    pub(super) first_word: String,
    /// How many distinct numbers a batch may have before the column stops passing as words.
    pub(super) tolerated_numbers: usize,
}

#[cfg(feature = "arrow")]
impl Profile {
    /// Returns the profile of a column whose type is declared, and whose text is our own writing.
    pub(super) fn declared(kind: Kind, style: Style) -> Self {
        Self {
            kind,
            style,
            decimal: OnceLock::from(None),
            date_order: OnceLock::from(None),
            lone_point: Some(Decimal::Point),
            lone_comma: None,
            remembered_order: None,
            ordered_spellings: u8::MAX,
            is_verbatim: false,
            first_word: String::new(),
            tolerated_numbers: usize::MAX,
        }
    }
}

/// The count of each sort of cell in one column.
#[derive(Clone, Default)]
pub(super) struct Tally {
    numbers: usize,
    dates: usize,
    dotted_times: usize,
    durations: usize,
    /// Words with several numbers in them, as a date in an unknown spelling has.
    near_dates: usize,
    booleans: usize,
    answers: usize,
    quantities: usize,
    prices_and_shares: usize,
    words: usize,
    distinct_numbers: HashSet<u64>,
    distinct_dates: HashSet<String>,
    distinct_words: HashSet<String>,
    first_word: String,
    /// Cells that need a point, less those that need a comma.
    point_lead: isize,
    /// Whether `1.234` was seen.
    has_lone_point: bool,
    /// Whether a whole number of three digits was seen.
    has_hundreds: bool,
    /// Cells that need the day first, less those that need the month first.
    day_lead: isize,
    ordered_spellings: u8,
}

impl Tally {
    /// Counts a trimmed cell.
    pub(super) fn add(&mut self, cell: &str, missing: &Missing) {
        /// Enough distinct values to outnumber any stray words.
        const ENOUGH: usize = 32;
        if missing.has(cell) {
        } else if let Some(meaning) = number::parse(cell) {
            self.numbers += 1;
            let value = meaning.any();
            if self.distinct_numbers.len() < ENOUGH {
                self.distinct_numbers.insert(value.to_bits());
            }
            self.has_hundreds |= cell.len() == 3 && value >= 100.0;
            self.has_lone_point |= matches!(meaning, Meaning::Either(Decimal::Point, ..));
            self.point_lead += match meaning {
                Meaning::Only(Decimal::Point, _) => 1,
                Meaning::Only(Decimal::Comma, _) => -1,
                _ => 0,
            };
        } else if let Some(meaning) = date::parse(cell) {
            self.dates += 1;
            if self.distinct_dates.len() < ENOUGH && !self.distinct_dates.contains(cell) {
                self.distinct_dates.insert(cell.to_owned());
            }
            if let Some(order) = meaning.settles() {
                self.day_lead += if order == DateOrder::DayFirst { 1 } else { -1 };
                self.ordered_spellings |= date::spelling(cell);
            }
        } else if date::dotted_time(cell).is_some() {
            self.dotted_times += 1;
        } else if cell.contains(':') && date::duration(cell).is_some() {
            self.durations += 1;
        } else {
            self.words += 1;
            let numbers = cell.split(|letter: char| !letter.is_ascii_digit());
            self.near_dates += usize::from(numbers.filter(|digits| !digits.is_empty()).count() > 1);
            self.booleans += usize::from(cell::boolean(cell).is_some());
            self.answers += usize::from(cell::answer(cell).is_some());
            if number::has_unit(cell) {
                self.quantities += 1;
                self.prices_and_shares += usize::from(cell.contains(['%', '$', '€', '£', '¥']));
            }
            if self.words == 1 {
                self.first_word = cell.to_owned();
            }
            if self.distinct_words.len() < ENOUGH && !self.distinct_words.contains(cell) {
                self.distinct_words.insert(cell.to_owned());
            }
        }
    }

    pub(super) fn kind(&self) -> Kind {
        self.verdict().0
    }

    fn verdict(&self) -> (Kind, Style) {
        let times = self.dates + self.dotted_times;
        // A word that fills many gaps, such as `-`, is still one word among many numbers.
        let numbers_are_more_varied = self.distinct_numbers.len() > self.distinct_words.len();
        // A few doses such as `10 mg` are levels, but many such values are measurements.
        let are_measurements = 2 * self.prices_and_shares > self.words
            || (2 * self.quantities > self.words
                && self.distinct_words.len() >= (self.words / 2).clamp(8, 24));
        let are_dates = times >= self.words
            || self.distinct_dates.len() > self.distinct_words.len()
            || (10 * times >= self.words && 2 * self.near_dates > self.words);
        if self.numbers + times + self.durations + self.words == 0 {
            (Kind::Missing, Style::Unknown)
        } else if self.durations > self.numbers
            && self.durations + times >= self.words - self.quantities
        {
            (Kind::Number, Style::Durations)
        } else if times > self.numbers && are_dates {
            (
                Kind::Date,
                if self.dotted_times * 10 > times { Style::DottedTimes } else { Style::Dates },
            )
        } else if self.numbers >= self.words || numbers_are_more_varied || are_measurements {
            (Kind::Number, Style::Numbers)
        } else if self.booleans == self.words {
            (Kind::Number, Style::Booleans)
        } else {
            (
                Kind::Text,
                if self.answers * 2 > self.words { Style::Booleans } else { Style::Numbers },
            )
        }
    }

    fn decimal(&self) -> Option<Decimal> {
        leader(self.point_lead, Decimal::Point, Decimal::Comma)
    }

    fn date_order(&self) -> Option<DateOrder> {
        leader(self.day_lead, DateOrder::DayFirst, DateOrder::MonthFirst)
    }
}

/// Returns each column's profile. A convention comes from the options, or else from the column's
/// own cells, or else from the other columns if they agree. What is remembered comes last of all.
///
/// `customary` is the decimal mark that goes with the source's format or delimiter.
pub(super) fn profiles(
    tallies: Vec<Tally>,
    options: &Options,
    customary: Option<Decimal>,
) -> Vec<Profile> {
    let of_kind = |kind| tallies.iter().filter(move |tally| tally.kind() == kind);
    let shared_decimal = unanimous(of_kind(Kind::Number).filter_map(Tally::decimal));
    let shared_order = unanimous(of_kind(Kind::Date).filter_map(Tally::date_order));
    let remembered = options.remembered.decimal;
    // Memory makes thousands of `1,234` only if the delimiter does not speak for a decimal comma.
    let recalled = |mark| remembered.filter(|&other| other == mark || customary != Some(mark));
    let profile = |tally: Tally| {
        let (kind, style) = tally.verdict();
        // This spares the usual CSV a search.
        let presumes_point = tally.has_lone_point
            && customary == Some(Decimal::Point)
            && remembered != Some(Decimal::Comma);
        let is_own_order = options.date_order.is_none() && tally.date_order().is_some();
        Profile {
            kind,
            style,
            decimal: settled(
                options
                    .decimal
                    .or(tally.decimal())
                    .or(shared_decimal)
                    .or(presumes_point.then_some(Decimal::Point)),
            ),
            date_order: settled(options.date_order.or(tally.date_order()).or(shared_order)),
            lone_point: match remembered {
                Some(_) => recalled(Decimal::Point),
                // Beside `950`, the point in `1.200` may group thousands.
                None => (!tally.has_hundreds).then_some(Decimal::Point),
            },
            lone_comma: recalled(Decimal::Comma),
            remembered_order: options.remembered.date_order,
            ordered_spellings: if is_own_order { tally.ordered_spellings } else { u8::MAX },
            tolerated_numbers: if tally.numbers + tally.dates == 0 {
                0
            } else {
                tally.distinct_words.len()
            },
            is_verbatim: false,
            first_word: tally.first_word,
        }
    };
    tallies.into_iter().map(profile).collect()
}

impl Profile {
    /// Returns this profile of a column that starts empty, with the kind of its later cells.
    pub(super) fn revised(&self, later: Tally) -> Self {
        let (kind, style) = later.verdict();
        let tolerated_numbers = if later.numbers == 0 { 0 } else { later.distinct_words.len() };
        Self { kind, style, tolerated_numbers, first_word: later.first_word, ..self.clone() }
    }
}

fn settled<C>(convention: Option<C>) -> OnceLock<Option<C>> {
    if convention.is_some() { OnceLock::from(convention) } else { OnceLock::new() }
}

fn leader<C>(lead: isize, ahead: C, behind: C) -> Option<C> {
    (lead != 0).then_some(if lead > 0 { ahead } else { behind })
}

pub(super) fn unanimous<C: PartialEq>(mut votes: impl Iterator<Item = C>) -> Option<C> {
    votes.next().filter(|first| votes.all(|vote| vote == *first))
}
