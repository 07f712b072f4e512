//! The table of coefficients.

use crate::error::Error;
use crate::kinds::Coefficient;
use crate::number::{percent, significant};
use crate::text::html;

/// Returns the coefficients, with their intervals at `level`, as an HTML fragment.
///
/// It carries its own layout and takes its font and colours from the page, so it suits a notebook
/// with a light or a dark theme.
///
/// # Errors
///
/// [`Error::BadLevel`] if `level` is not between 0 and 1.
pub fn coefficient_table(level: f64, coefficients: &[Coefficient]) -> Result<String, Error> {
    Error::check_level(level)?;
    let rows: String = coefficients.iter().map(row).collect();
    Ok(format!(
        "<div class=\"blr-coefficients\"><style>{style}</style>\n<table>\n<thead><tr>\
         <th scope=\"col\">Coefficient</th><th scope=\"col\">Mean</th><th scope=\"col\">SD</th>\
         <th scope=\"col\">{level} interval</th></tr></thead>\n<tbody>\n{rows}</tbody>\n</table></div>\n",
        style = include_str!("table.css"),
        level = percent(level),
    ))
}

fn row(coefficient: &Coefficient) -> String {
    let sd = coefficient
        .sd
        .filter(|sd| sd.is_finite())
        .map_or("–".to_owned(), |sd| significant(sd, 3));
    let interval = coefficient.interval.map_or("pruned".to_owned(), |(lower, upper)| {
        format!(
            "<span>{}</span> <span>to {}</span>",
            coefficient.write(lower),
            coefficient.write(upper)
        )
    });
    let (name, mean) = (html(&coefficient.name), coefficient.write(coefficient.mean));
    format!(
        "<tr><th scope=\"row\">{name}</th><td>{mean}</td><td>{sd}</td><td>{interval}</td></tr>\n"
    )
}
