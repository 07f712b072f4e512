//! Walking delimited text cell by cell.
//!
//! A quote is special only where it opens a cell, so `5'10"` is plain text. Spaces may come before
//! it. Every line ending counts: LF, CRLF and CR.

use crate::read::{
    cell::{number, trim},
    error::Problem,
    options::Delimiter,
};

/// A place in text that ends with a line break.
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub(super) at: usize,
    pub(super) line: u64,
    delimiter: Delimiter,
    quoted: Quoted,
    /// The line of the first comment that was passed.
    pub(super) first_comment: Option<u64>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, delimiter: Delimiter, line: u64) -> Self {
        Self { text, at: 0, line, delimiter, quoted: Quoted::new(delimiter), first_comment: None }
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        while is_padding(self.peek(), self.delimiter) {
            self.at += 1;
        }
    }

    /// Moves past empty rows and comments, and returns whether a row follows.
    ///
    /// A line that starts with `#` is data if it has `width` cells, as `#ff0000,1` and `# 1001,2` may,
    /// and does not read as prose. Above the header there is no width, and only `#,` is a cell.
    pub(super) fn find_row(&mut self, width: Option<usize>) -> bool {
        self.find_any_row(width, None)
    }

    /// As [`Cursor::find_row`], but stops too at an empty row that has the `required` cells.
    pub(super) fn find_any_row(&mut self, width: Option<usize>, required: Option<usize>) -> bool {
        while !self.rest().is_empty() {
            if is_empty_row(self.rest(), self.delimiter) {
                // Writers quote a lone empty cell so that it is not taken for an empty line.
                let is_lone_cell = width == Some(1) && self.rest().starts_with(b"\"\"");
                // CRLF that is written in text mode becomes `\r\r\n`.
                let ends_line_above =
                    self.text[..self.at].ends_with('\r') && self.rest().starts_with(b"\r\n");
                if is_lone_cell
                    || (!ends_line_above
                        && required.is_some_and(|required| self.look_at_row(|_| {}) >= required))
                {
                    return true;
                }
            } else if self.is_comment(width) {
                self.first_comment.get_or_insert(self.line);
            } else {
                return true;
            }
            self.skip_line();
        }
        false
    }

    fn is_comment(&mut self, width: Option<usize>) -> bool {
        let indent = self.rest().iter().take_while(|&&byte| byte == b' ').count();
        match (&self.rest()[indent..], width) {
            ([b'`', b'`', b'`', ..], _) => true,
            ([b'#', b' ', ..], _) if self.delimiter == Delimiter::SPACES => true,
            ([b'#', next, ..], None) => *next != self.delimiter.0,
            ([b'#', rest @ ..], Some(width)) => {
                let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
                let is_prose = matches!(line, [b' ', next, ..] if !next.is_ascii_digit())
                    && line
                        .split(|&byte| byte == self.delimiter.0)
                        .all(|piece| piece.starts_with(b" "));
                // A stray quote in a comment must not reach into the rows below.
                let is_open =
                    line.starts_with(b" ") && memchr::memchr_iter(b'"', line).count() % 2 == 1;
                let mut has_number = false;
                (is_prose && is_open)
                    || self.look_at_row(|cell| has_number |= number::parse(cell).is_some()) != width
                    || (is_prose && !has_number)
            }
            _ => false,
        }
    }

    /// Shows the cells of the row and stays where it is. Returns how many there are, or 0 for a fault.
    fn look_at_row(&mut self, mut visit: impl FnMut(&str)) -> usize {
        let start = (self.at, self.line);
        let cells = self.row(|_, cell| visit(cell));
        (self.at, self.line) = start;
        cells.unwrap_or(0)
    }

    pub(super) fn skip_line(&mut self) {
        self.at += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
        self.end_line();
    }

    #[inline(always)]
    fn end_line(&mut self) {
        let length = if self.rest().starts_with(b"\r\n") { 2 } else { 1 };
        self.at = (self.at + length).min(self.text.len());
        self.line += 1;
    }

    /// Returns the next cell, trimmed and unquoted, and stops on the byte that ends it.
    #[inline(always)]
    fn cell(&mut self) -> Result<&str, Problem> {
        self.skip_spaces();
        let start = self.at;
        if self.peek() != b'"' {
            self.at += plain_length(self.rest(), self.delimiter);
            return Ok(trim(&self.text[start..self.at]));
        }
        let span =
            self.quoted.read(&self.text.as_bytes()[start..])?.ok_or(Problem::UnclosedQuote)?;
        self.at += span.length;
        Ok(trim(match span.inner {
            Some(inner) => &self.text[start + 1..start + 1 + inner],
            None => {
                self.line += count_lines(&self.text.as_bytes()[start..self.at]);
                self.quoted.unescaped()
            }
        }))
    }

    /// Returns the cell that is known to lie between two offsets, and stops anywhere.
    #[inline(always)]
    pub(super) fn cell_at(&mut self, start: usize, end: usize) -> Result<&str, Problem> {
        if !matches!(self.text.as_bytes()[start], b'"' | b' ' | b'\t') {
            return Ok(trim(&self.text[start..end]));
        }
        self.at = start;
        self.cell()
    }

    /// Moves past the end of a cell, and returns whether its row has another.
    #[inline(always)]
    fn next_cell(&mut self) -> bool {
        if self.delimiter == Delimiter::SPACES {
            self.skip_spaces();
        }
        if matches!(self.peek(), b'\r' | b'\n') {
            self.end_line();
            return false;
        }
        self.at += usize::from(self.delimiter != Delimiter::SPACES);
        true
    }

    /// Shows each cell of the row with its index, and returns how many there are.
    pub(super) fn row(&mut self, mut visit: impl FnMut(usize, &str)) -> Result<usize, Problem> {
        let mut count = 0;
        loop {
            visit(count, self.cell()?);
            count += 1;
            if !self.next_cell() {
                return Ok(count);
            }
        }
    }
}

/// Whether the line that starts `bytes` is empty or might be a comment.
#[inline(always)]
pub(super) fn may_be_no_row(bytes: &[u8], delimiter: Delimiter) -> bool {
    !matches!(bytes.first(), Some(b'-'..=b'9'))
        && (is_empty_row(bytes, delimiter)
            || matches!(bytes.trim_ascii_start().first(), Some(b'#' | b'`')))
}

pub(super) fn is_empty_row(mut bytes: &[u8], delimiter: Delimiter) -> bool {
    loop {
        bytes = match bytes {
            [] | [b'\r' | b'\n', ..] => return true,
            // Old DOS programs end a file with SUB.
            [b' ' | b'\t' | b'\0' | b'\x1a', rest @ ..] | [b'"', b'"', rest @ ..] => rest,
            [byte, rest @ ..] if *byte == delimiter.0 => rest,
            _ => return false,
        };
    }
}

#[inline(always)]
fn is_padding(byte: u8, delimiter: Delimiter) -> bool {
    byte == b' ' || (byte == b'\t' && delimiter != Delimiter::TAB)
}

#[inline(always)]
fn ends_cell(byte: u8, delimiter: Delimiter) -> bool {
    byte == delimiter.0
        || matches!(byte, b'\n' | b'\r')
        || (byte == b'\t' && delimiter == Delimiter::SPACES)
}

/// Returns the length of a cell that has no quotes.
#[inline(always)]
fn plain_length(bytes: &[u8], delimiter: Delimiter) -> usize {
    let mut length = 0;
    loop {
        length += first_candidate(&bytes[length..], delimiter.0);
        if bytes.get(length).is_none_or(|&byte| ends_cell(byte, delimiter)) {
            return length;
        }
        length += 1;
    }
}

/// Finds `wanted` or a byte up to CR, eight bytes at a time: cells are too short to repay a call to memchr.
#[inline(always)]
fn first_candidate(bytes: &[u8], wanted: u8) -> usize {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let below =
        |word: u64, bound: u8| word.wrapping_sub(EACH * u64::from(bound)) & !word & (EACH * 0x80);
    let mut at = 0;
    while let Some(word) = bytes[at..].first_chunk().copied().map(u64::from_le_bytes) {
        let found = below(word, b'\r' + 1) | below(word ^ (EACH * u64::from(wanted)), 1);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|&&byte| byte != wanted && byte > b'\r').count()
}

/// The extent of a quoted cell.
struct Span {
    /// The bytes up to the one that ends the cell.
    length: usize,
    /// The length of the text inside the quotes, if that is the cell as it stands.
    inner: Option<usize>,
}

/// The reader of quoted cells.
struct Quoted {
    delimiter: Delimiter,
    unescaped: Vec<u8>,
}

impl Quoted {
    fn new(delimiter: Delimiter) -> Self {
        Self { delimiter, unescaped: Vec::new() }
    }

    /// Measures the cell whose quote starts `bytes`, or returns `None` if it runs past their end.
    #[inline(always)]
    fn read(&mut self, bytes: &[u8]) -> Result<Option<Span>, Problem> {
        let inner = first_candidate(&bytes[1..], b'"');
        match bytes[1 + inner..] {
            [b'"', next, ..] if ends_cell(next, self.delimiter) => {
                Ok(Some(Span { length: inner + 2, inner: Some(inner) }))
            }
            _ => self.parse(bytes),
        }
    }

    /// Reads a cell as RFC 4180 has it. As in spreadsheets, text after the closing quote joins the cell.
    fn parse(&mut self, bytes: &[u8]) -> Result<Option<Span>, Problem> {
        self.unescaped.clear();
        let mut at = 0;
        while bytes.get(at) == Some(&b'"') {
            let Some(length) = memchr::memchr(b'"', &bytes[at + 1..]) else { return Ok(None) };
            // A quote that opens a later piece is the second of a doubled pair, and so is text.
            self.unescaped.extend_from_slice(&bytes[at.max(1)..at + 1 + length]);
            at += length + 2;
        }
        let length = at + plain_length(&bytes[at..], self.delimiter);
        if length == bytes.len() {
            return Ok(None);
        }
        // A stray quote pairs with the next cell's opening one, and would swallow the rows between.
        let (inside, after) = bytes[..length].split_at(at);
        if memchr::memchr2(b'\n', b'\r', inside).is_some() && !after.trim_ascii().is_empty() {
            return Err(Problem::UnclosedQuote);
        }
        self.unescaped.extend_from_slice(after);
        Ok(Some(Span { length, inner: None }))
    }

    fn unescaped(&self) -> &str {
        // Taking quotes out of UTF-8 leaves UTF-8.
        str::from_utf8(&self.unescaped).unwrap_or_default()
    }
}

/// Returns the length of the whole rows at the start of `bytes`.
pub(super) fn whole_rows(bytes: &[u8], delimiter: Delimiter) -> usize {
    let mut quoted = Quoted::new(delimiter);
    let line_start = |from: usize, to: usize| {
        memchr::memrchr2(b'\n', b'\r', &bytes[from..to]).map(|at| from + at + 1)
    };
    let has_hash = std::cell::LazyCell::new(|| memchr::memmem::find(bytes, b"# ").is_some());
    // `at` is outside quotes, and only breaks from `clear` on are sure to be. `rows` is a row's start.
    let (mut at, mut clear, mut rows) = (0, 0, 0);
    let mut end = bytes.len();
    while let Some(quote) = memchr::memchr(b'"', &bytes[at..]).map(|offset| at + offset) {
        at = quote + 1;
        if *has_hash {
            (rows, clear) = (line_start(clear, quote).unwrap_or(rows), quote);
            if bytes[rows..quote].trim_ascii_start().starts_with(b"# ") {
                continue;
            }
        }
        let before = bytes[..quote]
            .iter()
            .rev()
            .find(|&&byte| ends_cell(byte, delimiter) || !is_padding(byte, delimiter));
        if !before.is_none_or(|&byte| ends_cell(byte, delimiter)) {
            continue;
        }
        match quoted.read(&bytes[quote..]) {
            Ok(Some(span)) => {
                at = quote + span.length;
                if span.inner.is_none() {
                    (rows, clear) = (line_start(clear, quote).unwrap_or(rows), at);
                }
            }
            Ok(None) => {
                end = quote;
                break;
            }
            // Whoever reads these rows meets the same fault, and knows its line.
            Err(_) => break,
        }
    }
    line_start(clear, end).unwrap_or(rows)
}

/// Counts line endings.
pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    let feeds = memchr::memchr_iter(b'\n', bytes).count();
    if memchr::memchr(b'\r', bytes).is_none() {
        return feeds as u64;
    }
    // Sums of at most 128 fit in a byte, which lets the compiler use the widest vectors.
    let in_block = |(these, next): (&[u8], &[u8])| {
        let alone = these
            .iter()
            .zip(next)
            .map(|(&this, &next)| u8::from((this == b'\r') & (next != b'\n')));
        usize::from(alone.fold(0, u8::wrapping_add))
    };
    let returns: usize = bytes.chunks(128).zip(bytes[1..].chunks(128)).map(in_block).sum();
    (feeds + returns + usize::from(bytes.ends_with(b"\r"))) as u64
}
