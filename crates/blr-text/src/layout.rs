//! Numbers and tables as text for people.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::phrase::printable;

/// Returns `value` to `digits` significant digits, with an exponent only if it is very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    let exponent = scientific.split_once('e').and_then(|(_, exponent)| exponent.parse().ok());
    match exponent {
        _ if value == 0.0 => "0".to_owned(),
        Some(exponent @ -4..9_i32) => {
            format!("{value:.*}", (digits as i32 - 1 - exponent).max(0) as usize)
        }
        _ => scientific,
    }
}

/// Returns `value` with enough digits to show a change of a tenth of `scale`.
pub fn resolved(value: f64, scale: f64) -> String {
    let digits = value.abs().log10().floor() - scale.log10().floor() + 2.0;
    significant(value, (digits as usize).clamp(4, 10))
}

/// Returns `value` to at most `places` decimal places.
pub fn trimmed(value: f64, places: usize) -> String {
    format!("{value:.places$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Returns `0.975` as `97.5%`.
pub fn percent(share: f64) -> String {
    format!("{}%", trimmed(100.0 * share, 8))
}

/// Writes rows of cells with the first column flush left and the others flush right.
pub fn write_table(out: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    for row in &rows {
        let padded = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let gap = " ".repeat(width - cell.width());
            if column == 0 { format!("{cell}{gap}") } else { format!("  {gap}{cell}") }
        });
        writeln!(out, "{}", padded.collect::<String>().trim_end())?;
    }
    Ok(())
}
