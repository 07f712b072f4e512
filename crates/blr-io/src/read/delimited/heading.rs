//! What stands above the rows: titles, the header and lines of units.

use foldhash::HashSet;

use super::{
    cursor::Cursor,
    excerpt::{Row, is_value, kind},
};
use crate::read::{
    cell::{Missing, date, number},
    column::Kind,
    options::Delimiter,
};

/// The most lines of units under a header. Loggers write a unit and a statistic.
const MOST_UNIT_LINES: usize = 3;

const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2200.0;

/// What the first row of a table is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstRow {
    Names,
    /// Names that are numbers: positions or years.
    Numbers,
    Data,
    Unsure,
}

pub(super) struct Judge<'a> {
    pub(super) missing: &'a Missing,
}

impl Judge<'_> {
    /// Counts the rows above the table: a title, or details of an export.
    pub(super) fn titles(&self, rows: &[Row]) -> usize {
        let above_data =
            rows.iter().take_while(|row| row.filled().count() < 2 || !is_numeric(row)).count();
        let titles = (1..above_data)
            .rfind(|&index| self.starts_table(&rows[..index], &rows[index], &rows[index + 1..]))
            .unwrap_or(0);
        // A lone phrase is a title even over a table with no header, or with years for names.
        let is_phrase = |pair: &&[Row]| {
            pair[0].extent() == 1
                && pair[0].cells[0].contains(' ')
                && !is_value(&pair[0].cells[0], self.missing)
                && pair[1].filled().count() > 1
        };
        titles + rows[titles..].windows(2).take_while(is_phrase).count()
    }

    /// Whether `row` is a header, and what is `above` it is no part of its table.
    fn starts_table(&self, above: &[Row], row: &Row, below: &[Row]) -> bool {
        let (Some(previous), true) = (above.last(), row.is_all_words(self.missing)) else {
            return false;
        };
        let units = self.units(below);
        let below = &below[units..];
        let Some(next) = below.first() else {
            return row.extent() > 1 && above.iter().all(|title| title.cells.len() == 1);
        };
        let (width, filled) = (row.cells.len(), row.filled().count());
        let fits = next.cells.len() >= row.extent()
            && next.extent() <= width + 1
            && below.iter().any(|row| !row.is_all_words(self.missing));
        // The rows above a repeated header are data, and a header with an empty corner is still one.
        let is_repeated =
            above.iter().any(|other| other.cells.iter().take(2).eq(row.cells.iter().take(2)));
        let is_under_corner =
            previous.cells[0].is_empty() && previous.filled().count() + 1 == filled && filled > 2;

        let is_fullest = above.iter().all(|title| title.filled().count() < filled);
        // A title may split into as many cells as the table has, or more, at its spaces or commas.
        let stands_apart = row.start.1 > previous.end.1
            || above.iter().all(|title| title.cells.len() != width)
            || (units > 0 && above.iter().all(|title| !title.is_all_words(self.missing)));
        let heads_values = filled > 1
            && below
                .iter()
                .take(3)
                .all(|row| row.cells.len() == width && !row.is_all_words(self.missing));
        let is_under_table = above.windows(2).any(|pair| {
            pair[0].is_all_words(self.missing)
                && pair.iter().all(|row| row.filled().count() == width)
                && width > 2
        });
        fits && !is_repeated
            && !is_under_corner
            && (is_fullest || (stands_apart && heads_values && !is_under_table))
    }

    /// A header has no values, or has a cell of another kind than the values below it.
    pub(super) fn first_row(&self, first: &Row, others: &[Row]) -> FirstRow {
        let is_word = |cell: &str| {
            !is_value(cell, self.missing)
                && date::dotted_time(cell).is_none()
                && date::duration(cell).is_none()
        };
        let names_values =
            |(column, cell): (usize, &String)| match (is_word(cell), date::parse(cell)) {
                (true, _) => self.holds_values(others, column),
                (_, Some(_)) => {
                    others.iter().any(|row| {
                        row.cells.get(column).is_some_and(|cell| number::parse(cell).is_some())
                    }) && kind(others, column, self.missing) == Kind::Number
                }
                _ => false,
            };
        let has_only_words = first.filled().any(|cell| is_word(cell))
            && first.filled().all(|cell| is_word(cell) || self.missing.has(cell));
        if has_only_words || first.cells.iter().enumerate().any(names_values) {
            return FirstRow::Names;
        }
        let values =
            first.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty() && !is_word(cell));
        let labels: Option<Vec<(usize, f64)>> =
            values.map(|(column, cell)| Some((column, cell.parse::<u32>().ok()?.into()))).collect();
        let is_repeated = others.iter().any(|row| row.cells == first.cells);
        match labels {
            Some(labels) if !labels.is_empty() && !is_repeated => {
                self.labels(first, &labels, others)
            }
            _ => FirstRow::Data,
        }
    }

    /// Judges a first row whose values are whole numbers, given with their columns. They are names if
    /// they count or are rising years, and stand out from the cells below.
    fn labels(&self, first: &Row, labels: &[(usize, f64)], others: &[Row]) -> FirstRow {
        let counts_from = |start: u32| {
            labels.iter().zip(start..).all(|(label, index)| label.1 == f64::from(index))
        };
        let are_years = labels.iter().all(|(_, label)| YEARS.contains(label))
            && labels.array_windows().all(|[one, next]| one.1 < next.1);
        let (count, has_words) = (labels.len(), first.filled().count() > labels.len());
        let are_positions = counts_from(0) && (count > 2 || !has_words);
        if !(are_positions || are_years || (counts_from(1) && count > 2)) {
            return FirstRow::Data;
        } else if are_positions
            && first.cells[0].is_empty()
            && others.iter().all(|row| !row.cells[0].is_empty())
        {
            // pandas leaves the cell above its index empty.
            return FirstRow::Names;
        }
        let (mut unlike, mut has_years_below) = (0, !others.is_empty());
        for &(column, label) in labels {
            let cells = others.iter().filter_map(|row| row.cells.get(column));
            let below: Vec<f64> =
                cells.filter_map(|cell| Some(number::parse(cell)?.any())).collect();
            has_years_below &=
                below.iter().all(|value| YEARS.contains(value) && value.fract() == 0.0);
            let is_other_kind =
                matches!(kind(others, column, self.missing), Kind::Text | Kind::Date);
            unlike += usize::from(is_other_kind || stands_out(label, &below));
        }
        match (unlike == count, unlike > 0) {
            _ if are_years && has_years_below => FirstRow::Data,
            (true, _) if are_years && count == 1 => FirstRow::Unsure,
            (true, _) => FirstRow::Numbers,
            (_, true) if are_positions && count > 2 => FirstRow::Numbers,
            _ if are_positions && count > 1 => FirstRow::Unsure,
            (_, is_odd) if are_years && (is_odd || count > 2 || (count == 2 && has_words)) => {
                FirstRow::Unsure
            }
            _ => FirstRow::Data,
        }
    }

    fn holds_values(&self, rows: &[Row], column: usize) -> bool {
        matches!(kind(rows, column, self.missing), Kind::Number | Kind::Date)
    }

    /// Counts the lines of units that start `rows`: only words, over columns of values.
    ///
    /// A first row such as `Ann,tbc` is data with a fault, so the words must look like units or differ.
    pub(super) fn units(&self, rows: &[Row]) -> usize {
        let lines = rows
            .iter()
            .take_while(|row| row.is_all_words(self.missing))
            .take(MOST_UNIT_LINES + 1)
            .count();
        let (1..=MOST_UNIT_LINES, (units, below)) = (lines, rows.split_at(lines)) else { return 0 };
        let over_values = |row: &'_ Row| -> Vec<String> {
            let cells = row.cells.iter().enumerate();
            let cells = cells
                .filter(|&(column, cell)| !cell.is_empty() && self.holds_values(below, column));
            cells.map(|(_, cell)| cell.clone()).collect()
        };
        let words: HashSet<String> = over_values(&units[0]).into_iter().collect();
        let recurs = below.iter().flat_map(Row::filled).any(|cell| words.contains(cell));
        if recurs || !(words.len() > 1 || words.iter().any(|word| is_unit(word))) {
            return 0;
        }
        units.iter().take_while(|row| !over_values(row).is_empty()).count()
    }

    /// Whether `rows`, which are all that a live stream has given, may hold no data yet.
    pub(super) fn may_be_all_units(&self, rows: &[Row]) -> bool {
        rows.len() <= MOST_UNIT_LINES
            && rows.iter().all(|row| row.is_all_words(self.missing))
            && rows.first().is_none_or(|row| row.filled().any(|cell| has_unit_signs(cell)))
    }

    /// Returns the index of the comment that names `width` columns, and the names. It is the last of
    /// the lines `above` the rows, but for units.
    pub(super) fn comment_header(
        &self,
        above: &[(&str, u64)],
        delimiter: Delimiter,
        width: usize,
    ) -> Option<(usize, Vec<String>)> {
        for (index, (line, _)) in above.iter().enumerate().rev().take(1 + MOST_UNIT_LINES) {
            let text = format!("{}\n", line.strip_prefix('#')?.trim_start_matches('#'));
            let names = [delimiter, Delimiter::COMMA, Delimiter::SPACES].into_iter().find_map(
                |delimiter| {
                    let mut names = Vec::new();
                    Cursor::new(&text, delimiter, 0)
                        .row(|_, name| names.push(name.to_owned()))
                        .ok()?;
                    (names.len() == width).then_some(names)
                },
            )?;
            if !names.iter().all(|name| name.starts_with(['[', '('])) {
                let are_names =
                    names.iter().all(|name| !is_value(name, self.missing) && !name.ends_with(':'));
                return are_names.then_some((index, names));
            }
        }
        None
    }
}

/// Whether a whole number is unlike the numbers `below` it: far from them, or alone in being whole.
fn stands_out(label: f64, below: &[f64]) -> bool {
    if below.is_empty() {
        return false;
    } else if YEARS.contains(&label) && below.iter().all(|value| !(1000.0..4000.0).contains(value))
    {
        return true;
    }
    // A series that rises or falls starts outside the rest of itself.
    let lead = below[0] - label;
    let steps = || below.array_windows().map(|[one, next]| next - one);
    let longest = steps().map(f64::abs).fold(0.0, f64::max);
    if below.len() == 1 || (steps().all(|step| step * lead > 0.0) && lead.abs() <= 3.0 * longest) {
        return false;
    }
    let (low, high) = below
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let reach = low - (high - low)..=high + (high - low);
    below.len() > 2 && (!reach.contains(&label) || below.iter().all(|value| value.fract() != 0.0))
}

fn has_unit_signs(cell: &str) -> bool {
    cell.starts_with(['[', '(']) || cell.contains(['%', '°', 'µ', 'μ', '²', '³', '$', '€', '£'])
}

fn is_unit(cell: &str) -> bool {
    const UNITS: &str = "m cm mm km in ft g mg kg t lb s ms sec min h K C F degC V mV A mA W kW kWh Hz N Pa hPa kPa \
                         bar l L ml mL ppm dB rpm USD EUR GBP";
    has_unit_signs(cell) || cell.split('/').all(|part| UNITS.split(' ').any(|unit| unit == part))
}

/// Whether the header lacks a cell for the first column, as R's `write.table` leaves it.
///
/// A short header is otherwise a fault, so the cells must look like R's: quoted, or counting, or
/// words, and never repeated. pandas does the same when it is told to label no index.
pub(super) fn has_row_names(header: &Row, rows: &[Row], delimiter: Delimiter) -> bool {
    let width = header.cells.len() + 1;
    let labels = || rows.iter().filter(|row| row.cells.len() == width).map(|row| &row.cells[0]);
    let indices: Option<Vec<u64>> = labels().map(|label| label.parse().ok()).collect();
    let counts_up = indices.is_some_and(|indices| match delimiter {
        // A frame that was filtered or sorted keeps its labels.
        Delimiter::SPACES => indices.len() > 1,
        _ => {
            indices.len() > 2
                && indices[0] <= 1
                && indices.array_windows().all(|[one, next]| one.checked_add(1) == Some(*next))
        }
    });
    let are_words = rows.len() > 2
        && labels().all(|label| number::parse(label).is_none() && date::parse(label).is_none());
    rows.first().is_some_and(|row| row.cells.len() == width)
        && 2 * rows.iter().filter(|row| row.cells.len() == width).count() > rows.len()
        && rows.iter().any(|row| row.extent() == width)
        && labels()
            .enumerate()
            .all(|(index, label)| labels().take(index).all(|other| other != label))
        && (counts_up
            || are_words
            || rows.iter().all(|row| row.starts_quoted || row.cells.len() != width))
}

fn is_numeric(row: &Row) -> bool {
    row.filled().all(|cell| number::parse(cell).is_some())
}
