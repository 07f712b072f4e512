//! Reading enough of a text to know its layout.

use std::io::{self, Read};

use super::{
    cursor::count_lines,
    layout::{self, Layout, MAX_COLUMNS},
};
use crate::read::{
    cell::Missing,
    error::{MAX_ROW_BYTES, Origin, Problem, ReadError},
    input::Stream,
    options::Options,
};

/// The fewest rows that a table is judged by, however long they are.
pub(super) const FEW_ROWS: usize = 20;

/// How much of a pipe is held to be searched, and how much JSON is looked at for its keys.
pub(super) const PIPE_BYTES: usize = 4 << 20;

/// The start of a text.
#[derive(Default)]
pub(super) struct Head {
    bytes: Vec<u8>,
    has_ended: bool,
    /// Why the text ended early. It is reported after the rows before it.
    failure: Option<io::Error>,
}

impl Head {
    /// Reads at least `enough` bytes and the first row. With `enough` at zero it never waits for more.
    pub(super) fn read(
        stream: &mut Stream,
        mut enough: usize,
        origin: &Origin,
        options: &Options,
        missing: &Missing,
    ) -> Result<(Self, Layout), ReadError> {
        let is_live = enough == 0;
        let mut head = Self::default();
        loop {
            head.fill(stream, enough);
            let is_full = head.bytes.len() > MAX_ROW_BYTES;
            let is_final = head.has_ended || is_full;
            if is_final || is_live || count_lines(&head.bytes) > FEW_ROWS as u64 {
                let text = head.text();
                // UTF-16 with no byte-order mark is valid UTF-8 with a NUL in every other byte.
                if matches!(head.bytes[..], [0, _, 0, ..] | [_, 0, _, 0, ..]) {
                    return Err(origin.error_at(1, None, Problem::NotUtf8));
                }
                let is_header_text =
                    |layout: &Layout| head.bad_line(&text).is_none_or(|line| line >= layout.body.1);
                let layout = layout::find(&text, options, missing)
                    .map_err(|(line, problem)| origin.error_at(line, None, problem))?;
                match layout.filter(is_header_text) {
                    Some(layout) if layout.names.len() > MAX_COLUMNS => {
                        return Err(origin.error(Problem::TooManyColumns));
                    }
                    // A key may be absent from many rows.
                    Some(layout)
                        if layout.is_json && !is_live && !is_final && enough < PIPE_BYTES =>
                    {
                        enough = PIPE_BYTES;
                        continue;
                    }
                    Some(mut layout) if layout.has_rows || is_final => {
                        layout.body.0 = layout.body.0.min(head.bytes.len());
                        return Ok((head, layout));
                    }
                    None if is_final || head.bad_line(&text).is_some() => {
                        return Err(head.explain(origin, options));
                    }
                    _ => {}
                }
            }
            // Doubling keeps the repeated search linear, while a trickle is answered at once.
            let is_trickle = is_live && head.bytes.len() < 256 << 10;
            enough = if is_trickle {
                head.bytes.len() + 1
            } else {
                (2 * head.bytes.len()).min(MAX_ROW_BYTES + 1)
            };
        }
    }

    fn fill(&mut self, stream: &mut Stream, enough: usize) {
        let mut block = vec![0; 64 << 10];
        while self.bytes.len() < enough && !self.has_ended {
            match stream.read(&mut block) {
                Ok(0) => self.has_ended = true,
                Ok(count) => self.bytes.extend_from_slice(&block[..count]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.has_ended, self.failure) = (true, Some(error)),
            }
        }
        if self.has_ended
            && self.failure.is_none()
            && !matches!(self.bytes.last(), None | Some(b'\n' | b'\r'))
        {
            self.bytes.push(b'\n');
        }
    }

    /// Returns the whole lines, with `?` for each byte that is not UTF-8, so that offsets hold.
    pub(super) fn text(&self) -> String {
        // A CR at the very end may be half of a CRLF, which would then count as two lines.
        let is_open = !self.has_ended && self.bytes.ends_with(b"\r") && self.bytes.contains(&b'\n');
        let bytes = &self.bytes[..self.bytes.len() - usize::from(is_open)];
        let length = memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |last| last + 1);
        if let Ok(text) = simdutf8::basic::from_utf8(&bytes[..length]) {
            return text.to_owned();
        }
        let mut text = String::with_capacity(length);
        for piece in bytes[..length].utf8_chunks() {
            text.push_str(piece.valid());
            text.extend(piece.invalid().iter().map(|_| '?'));
        }
        text
    }

    /// Returns the first line of `text` that is not UTF-8 in the source.
    fn bad_line(&self, text: &str) -> Option<u64> {
        let error = simdutf8::compat::from_utf8(&self.bytes[..text.len()]).err()?;
        Some(1 + count_lines(&self.bytes[..error.valid_up_to()]))
    }

    /// Returns why no header was found.
    fn explain(mut self, origin: &Origin, options: &Options) -> ReadError {
        let text = self.text();
        let first_quote = || {
            text.split_inclusive('\n')
                .zip(1..)
                .skip(options.skip_rows)
                .find(|(line, _)| line.contains('"') && !line.starts_with('#'))
        };
        if let Some(error) = self.failure.take() {
            origin.io_error(error)
        } else if let Some(line) = self.bad_line(&text) {
            origin.error_at(line, None, Problem::NotUtf8)
        } else if !self.has_ended {
            let line =
                first_quote().map_or_else(|| 1 + count_lines(text.as_bytes()), |(_, line)| line);
            origin.error_at(line, None, Problem::RowTooLong)
        } else if let Some((_, line)) = first_quote() {
            origin.error_at(line, None, Problem::UnclosedQuote)
        } else {
            origin.error(Problem::Empty)
        }
    }

    /// Returns the bytes from `offset` on and, if the stream has ended, what stands in for it.
    pub(super) fn into_rest(mut self, offset: usize) -> (Vec<u8>, Option<Stream>) {
        self.bytes.drain(..offset);
        (self.bytes, self.has_ended.then(|| Box::new(Ended(self.failure)) as Stream))
    }
}

/// A stream that has ended, and must not be read again: a terminal would wait for more.
struct Ended(Option<io::Error>);

impl Read for Ended {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
