//! Making users' text safe to write, and fitting it into a width.

use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::raw::TableProvider;
use skrifa::{FontRef, MetadataProvider};

/// The glyph of each character, the width of each glyph, and the units of width in an em.
static FONT: LazyLock<Option<(Charmap, GlyphMetrics, u16)>> = LazyLock::new(|| {
    let font = FontRef::new(dejavu::sans::regular()).ok()?;
    let widths = font.glyph_metrics(Size::unscaled(), LocationRef::default());
    Some((font.charmap(), widths, font.head().ok()?.units_per_em()))
});

/// Replaces the characters that XML forbids, and those that would reorder the text around them.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(|character| match character {
            '\t' | '\n' | '\r' => ' ',
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}' => {
                '\u{FFFD}'
            }
            _ if character.is_control() => '\u{FFFD}',
            _ => character,
        })
        .collect()
}

/// Returns `text` as it is written in an HTML element or quoted attribute.
pub(crate) fn html(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

/// The width in ems. What the font lacks is mostly East Asian, and so one em wide.
fn advance(character: char) -> f64 {
    let known = FONT.as_ref().and_then(|(glyphs, widths, em)| {
        Some(f64::from(widths.advance_width(glyphs.map(character)?)?) / f64::from(*em))
    });
    known.unwrap_or(1.0)
}

pub(crate) fn width(text: &str, size: f64) -> f64 {
    text.chars().map(advance).sum::<f64>() * size
}

/// Cuts the middle out of text wider than `room`: the names of coefficients differ at their ends.
pub(crate) fn shorten(text: &str, size: f64, room: f64) -> String {
    let text = printable(text);
    if width(&text, size) <= room {
        return text;
    }
    let half = (room / size - advance('…')) / 2.0;
    let take = |characters: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut used = 0.0;
        let fits = |&character: &char| {
            used += advance(character);
            used <= half
        };
        characters.take_while(fits).collect()
    };
    let (head, tail) = (take(&mut text.chars()), take(&mut text.chars().rev()));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}

/// Breaks `text` at spaces into at most three lines no wider than `room`.
pub(crate) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    wrap_into(3, text, size, room)
}

/// Breaks `text` at spaces into at most `most` lines no wider than `room`.
pub(crate) fn wrap_into(most: usize, text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(text).split_whitespace() {
        let is_full = lines.len() == most;
        match lines.last_mut() {
            Some(line) if is_full || width(&format!("{line} {word}"), size) <= room => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| shorten(line, size, room)).collect()
}
