//! The relations that the fitted rows keep to, in the names of their columns.

use blr::Alias;
use blr_text::{Message, listed, message, named};

/// The most relations that are written out, and the most parts of each.
const MOST_RELATIONS: usize = 5;
const MOST_PARTS: usize = 8;

/// Rounds away the digits that only rounding errors fill.
fn short(value: f64) -> String {
    blr_formula::literal(format!("{value:.5e}").parse().unwrap_or(value))
}

/// Returns a relation such as `` `c` = 1 + `a` - 2 * `b` ``.
pub(super) fn relation(alias: &Alias, names: &[String]) -> String {
    let size = alias.parts.iter().fold(0.0, |size: f64, part| size.max(part.1.abs()));
    let has_constant = alias.parts.is_empty() || alias.constant.abs() > 1e-9 * size;
    let mut sum = if has_constant { short(alias.constant + 0.0) } else { String::new() };
    for &(feature, multiple) in alias.parts.iter().take(MOST_PARTS) {
        sum += match (sum.is_empty(), multiple < 0.0) {
            (true, true) => "-",
            (true, false) => "",
            (false, true) => " - ",
            (false, false) => " + ",
        };
        let times = short(multiple.abs());
        if times != "1" {
            sum += &format!("{times} * ");
        }
        sum += &named(&names[feature]);
    }
    if alias.parts.len() > MOST_PARTS {
        sum += &format!(" and {} more", alias.parts.len() - MOST_PARTS);
    }
    format!("{} = {sum}", named(&names[alias.feature]))
}

/// Says what each aliased feature equals.
pub(super) fn notes(aliases: &[Alias], names: &[String]) -> Vec<Message> {
    let (written, others) = aliases.split_at(aliases.len().min(MOST_RELATIONS));
    let note = |alias: &Alias| {
        let effect = match alias.parts.is_empty() {
            true => "its effect cannot be estimated",
            false => "the coefficients on the right take in its effect",
        };
        message!("aliased, since in every row {}; {effect}", relation(alias, names))
    };
    let others = (!others.is_empty()).then(|| {
        message!("also aliased: {}", listed(others.iter().map(|own| names[own.feature].as_str())))
    });
    written.iter().map(note).chain(others).collect()
}
