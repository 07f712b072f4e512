//! Rows as CSV.

/// Rows of comma-separated cells in a buffer, so that each thread of a parallel map can fill one.
///
/// ```
/// use blr_io::write::CsvWriter;
///
/// let mut csv = CsvWriter::new();
/// csv.header(["name", "mean", "sd"]);
/// csv.text("Lee, Ann").number(-0.25).number(f64::NAN).end_row();
/// assert_eq!(csv.as_bytes(), b"name,mean,sd\n\"Lee, Ann\",-0.25,\n");
/// ```
#[derive(Clone, Debug, Default)]
pub struct CsvWriter {
    /// Every cell is followed by a comma, which the end of its row turns into a line break.
    bytes: Vec<u8>,
    row_start: usize,
}

impl CsvWriter {
    /// Returns an empty writer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns an empty writer with room for this many numbers.
    pub fn with_capacity(cells: usize) -> Self {
        Self { bytes: Vec::with_capacity(cells * 21), row_start: 0 }
    }

    /// Writes a whole row of names.
    pub fn header(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        for name in names {
            self.text(name.as_ref());
        }
        self.end_row();
    }

    /// Writes the shortest text that reads back as `value`, or an empty cell if it is not finite.
    #[inline]
    pub fn number(&mut self, value: f64) -> &mut Self {
        self.numbers([value])
    }

    /// Writes several numbers, faster than one by one: reading digits back just after they were
    /// written stalls the processor.
    #[inline]
    pub fn numbers(&mut self, values: impl AsRef<[f64]>) -> &mut Self {
        const RUN: usize = 8;
        for values in values.as_ref().chunks(RUN) {
            let (mut buffers, mut cells) = ([(); RUN].map(|()| zmij::Buffer::new()), [""; RUN]);
            for ((cell, buffer), &value) in cells.iter_mut().zip(&mut buffers).zip(values) {
                if value.is_finite() {
                    *cell = buffer.format_finite(value);
                }
            }
            for cell in &cells[..values.len()] {
                self.bytes.extend_from_slice(cell.as_bytes());
                self.empty();
            }
        }
        self
    }

    /// Writes an empty cell.
    #[inline]
    fn empty(&mut self) -> &mut Self {
        self.bytes.push(b',');
        self
    }

    /// Writes text, quoted if it must be. Text that a spreadsheet would run as a formula gets an
    /// apostrophe in front, which keeps it text; a signed number is left as it is.
    pub fn text(&mut self, cell: &str) -> &mut Self {
        self.cell(cell, would_run(cell))
    }

    /// Writes text as it is, quoted if it must be.
    pub fn raw(&mut self, cell: &str) -> &mut Self {
        self.cell(cell, false)
    }

    fn cell(&mut self, cell: &str, has_apostrophe: bool) -> &mut Self {
        // Semicolons and tabs are quoted too: where they are the delimiter, what follows them starts a cell.
        let needs_quotes = cell.starts_with(['#', ' '])
            || cell.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'));
        self.bytes.extend(needs_quotes.then_some(b'"'));
        self.bytes.extend(has_apostrophe.then_some(b'\''));
        if needs_quotes {
            for piece in cell.split_inclusive('"') {
                self.bytes.extend_from_slice(piece.as_bytes());
                self.bytes.extend(piece.ends_with('"').then_some(b'"'));
            }
            self.bytes.push(b'"');
        } else {
            self.bytes.extend_from_slice(cell.as_bytes());
        }
        self.empty()
    }

    /// Ends the row.
    #[inline]
    pub fn end_row(&mut self) {
        let length = self.bytes.len() - self.row_start;
        self.bytes.truncate(self.row_start + length.saturating_sub(1));
        // Readers drop an empty line, and would lose a row that is one empty cell.
        if length == 1 {
            self.bytes.extend_from_slice(b"\"\"");
        }
        self.bytes.push(b'\n');
        self.row_start = self.bytes.len();
    }

    /// Returns the rows that have been ended.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.row_start]
    }

    /// Returns the rows that have been ended, without a copy.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.truncate(self.row_start);
        self.bytes
    }

    /// Forgets all that was written, and keeps the memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.row_start = 0;
    }
}

/// Whether a spreadsheet would take `cell` for a formula.
fn would_run(cell: &str) -> bool {
    let mut letters = cell.trim_start().chars();
    match letters.next() {
        Some('=' | '@' | '＝' | '＠' | '＋' | '－') => true,
        Some('+' | '-') => !is_unsigned_number(letters.as_str()),
        _ => cell.starts_with(['\t', '\r']),
    }
}

/// Whether `text` is digits with any marks and an exponent, or nothing, as after a lone dash.
fn is_unsigned_number(text: &str) -> bool {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    text.is_empty()
        || (digits.bytes().any(|byte| byte.is_ascii_digit())
            && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
            && exponent.parse::<i32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(fill: impl FnOnce(&mut CsvWriter) -> &mut CsvWriter) -> String {
        let mut writer = CsvWriter::new();
        fill(&mut writer).end_row();
        String::from_utf8(writer.into_bytes()).unwrap()
    }

    #[test]
    fn numbers_are_short_and_never_nan() {
        let values = [0.1, -2.5e-300, 0.1 + 0.2, f64::NAN, f64::INFINITY];
        assert_eq!(
            row(|csv| values.into_iter().fold(csv, CsvWriter::number)),
            "0.1,-2.5e-300,0.30000000000000004,,\n"
        );
        assert_eq!(row(|csv| csv.number(f64::NAN)), "\"\"\n");
    }

    #[test]
    fn formulas_stay_text_and_signed_numbers_stay_numbers() {
        for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-1e5+A1", "-inf", "＝1"] {
            assert_eq!(row(|csv| csv.text(formula)), format!("'{formula}\n"));
        }
        for plain in ["-3", "+1.5e-3", "-.5", "-", "a=b", "2020-01-02"] {
            assert_eq!(row(|csv| csv.text(plain)), format!("{plain}\n"));
        }
        assert_eq!(
            row(|csv| csv.text(" =F(\"a\",1)").text("a;=1")),
            "\"' =F(\"\"a\"\",1)\",\"a;=1\"\n"
        );
    }
}
