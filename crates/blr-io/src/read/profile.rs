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
    /// Nothing was seen, so numbers, dates and booleans all pass.
    Unknown,
}

/// How to read one column's text.
#[derive(Debug)]
pub(super) struct Profile {
    pub(super) kind: Kind,
    pub(super) style: Style,
    /// Filled from the first rows or, failing that, by the first cell that needs it. It then holds
    /// `None` if nothing in the source settles it.
    pub(super) decimal: OnceLock<Option<Decimal>>,
    pub(super) date_order: OnceLock<Option<DateOrder>>,
    /// Whether `1.200` stands beside `950`, so that an unsettled point may group thousands.
    pub(super) doubts_point: bool,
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
            decimal: settled(Some(Decimal::Point)),
            date_order: OnceLock::new(),
            doubts_point: false,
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
    booleans: usize,
    answers: usize,
    quantities: usize,
    prices_and_shares: usize,
    words: usize,
    distinct_numbers: HashSet<u64>,
    distinct_words: HashSet<String>,
    first_word: String,
    /// Cells that need a point, less those that need a comma.
    point_lead: isize,
    /// Whether `1.234` was seen where, with no sign of another mark, it needs no search to settle.
    presumes_point: bool,
    /// Whether a whole number of three digits was seen.
    has_hundreds: bool,
    /// Cells that need the day first, less those that need the month first.
    day_lead: isize,
}

impl Tally {
    /// Counts a trimmed cell. `points_are_decimal` says that decimal commas are unusual in the source.
    pub(super) fn add(&mut self, cell: &str, missing: &Missing, points_are_decimal: bool) {
        /// Enough distinct values to outnumber any stray words.
        const ENOUGH: usize = 32;
        if missing.has(cell) {
        } else if let Some(meaning) = number::parse(cell) {
            self.numbers += 1;
            let (Meaning::Plain(value) | Meaning::Only(_, value) | Meaning::Either(_, value, _)) =
                meaning;
            if self.distinct_numbers.len() < ENOUGH {
                self.distinct_numbers.insert(value.to_bits());
            }
            self.has_hundreds |= cell.len() == 3 && value >= 100.0;
            self.presumes_point |=
                points_are_decimal && matches!(meaning, Meaning::Either(Decimal::Point, ..));
            self.point_lead += match meaning {
                Meaning::Only(Decimal::Point, _) => 1,

                Meaning::Only(Decimal::Comma, _) => -1,
                _ => 0,
            };
        } else if let Some(meaning) = date::parse(cell) {
            self.dates += 1;
            self.day_lead += meaning
                .settles()
                .map_or(0, |order| if order == DateOrder::DayFirst { 1 } else { -1 });
        } else if date::dotted_time(cell).is_some() {
            self.dotted_times += 1;
        } else {
            self.words += 1;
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
        if self.numbers + times + self.words == 0 {
            (Kind::Missing, Style::Unknown)
        } else if times > self.numbers && times >= self.words {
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
/// own cells, or else from the other columns if they agree.
pub(super) fn profiles(tallies: Vec<Tally>, options: &Options) -> Vec<Profile> {
    let of_kind = |kind| tallies.iter().filter(move |tally| tally.kind() == kind);
    let shared_decimal = unanimous(of_kind(Kind::Number).filter_map(Tally::decimal));
    let shared_order = unanimous(of_kind(Kind::Date).filter_map(Tally::date_order));
    let profile = |tally: Tally| {
        let (kind, style) = tally.verdict();
        Profile {
            kind,
            style,
            decimal: settled(
                options
                    .decimal
                    .or(tally.decimal())
                    .or(shared_decimal)
                    .or(tally.presumes_point.then_some(Decimal::Point)),
            ),
            date_order: settled(options.date_order.or(tally.date_order()).or(shared_order)),
            tolerated_numbers: if tally.numbers == 0 { 0 } else { tally.distinct_words.len() },
            doubts_point: tally.has_hundreds,
            is_verbatim: false,
            first_word: tally.first_word,
        }
    };
    tallies.into_iter().map(profile).collect()
}

fn settled<C>(convention: Option<C>) -> OnceLock<Option<C>> {
    if convention.is_some() { OnceLock::from(convention) } else { OnceLock::new() }
}

fn leader<C>(lead: isize, ahead: C, behind: C) -> Option<C> {
    (lead != 0).then_some(if lead > 0 { ahead } else { behind })
}

fn unanimous<C: PartialEq>(mut votes: impl Iterator<Item = C>) -> Option<C> {
    votes.next().filter(|first| votes.all(|vote| vote == *first))
}
