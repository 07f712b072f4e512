//! Users' names and counts inside a sentence.

/// Returns users' text as it can safely be shown on a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Returns some names for a message, in backticks, and cut short if they are many.
pub fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    at_most(12, names.map(named))
}

/// Returns the first `most` of `items` between commas, and how many more there are.
pub fn at_most(most: usize, items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items.take(most).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// Returns `1 row` or `2 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Returns a cell for a message: in double quotes, cut short, and with control characters escaped.
pub fn quoted(cell: &str) -> String {
    match cell.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &cell[..end]),
        None => format!("{cell:?}"),
    }
}

/// Returns one name for a message, in backticks and cut short.
pub fn named(name: &str) -> String {
    format!("`{}`", printable(&name[..name.floor_char_boundary(80)]))
}
