//! Cutting a stream of text into chunks of whole rows.

use std::{
    io::{self, Read},
    sync::mpsc::{self, Receiver, Sender},
};

use super::{cursor::count_lines, footer, layout::Layout};
use crate::read::{
    cell::Missing,
    error::{MAX_ROW_BYTES, Problem},
    input::Stream,
};

/// Whole rows, ending with a line break.
pub(super) struct Chunk {
    buffer: Vec<u8>,
    length: usize,
    pub(super) first_line: u64,
    pub(super) lines: u64,
    /// Whether the text is known to end here.
    pub(super) is_last: bool,
    recycle: Sender<Vec<u8>>,
}

impl Chunk {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

impl Drop for Chunk {
    /// Hands the buffer back: a fresh one costs more in page faults than reading into it does.
    fn drop(&mut self) {
        drop(self.recycle.send(std::mem::take(&mut self.buffer)));
    }
}

/// The chunks of a stream. An error comes with its line, and after the rows before it.
pub(super) struct Chunks<'a> {
    stream: Option<Stream>,
    layout: &'a Layout,
    missing: &'a Missing,
    size: usize,
    /// Whether to hand over rows as soon as there are any, and not wait to fill a chunk.
    is_live: bool,
    line: u64,
    /// The start of a row, and any lines that may be below the table, left over from the last chunk.
    carried: Vec<u8>,
    /// Whether the last chunk ended with a CR, whose LF may start the next.
    after_return: bool,
    failure: Option<io::Error>,
    recycled: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
}

impl<'a> Chunks<'a> {
    pub(super) fn new(
        stream: Stream,
        layout: &'a Layout,
        missing: &'a Missing,
        size: usize,
        is_live: bool,
    ) -> Self {
        let (carried, recycled) = (Vec::new(), mpsc::channel());
        Self {
            stream: Some(stream),
            layout,
            missing,
            size,
            is_live,
            line: layout.body.1,
            carried,
            after_return: false,
            failure: None,
            recycled,
        }
    }

    /// Reads into `buffer` after its first `filled` bytes, and returns how many it then holds.
    fn fill(&mut self, buffer: &mut [u8], mut filled: usize) -> usize {
        while let Some(stream) = self.stream.as_mut().filter(|_| filled < buffer.len()) {
            let start = filled;
            match stream.read(&mut buffer[filled..]) {
                Ok(0) => self.stream = None,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.stream, self.failure) = (None, Some(error)),
            }
            if filled > start && std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                buffer.copy_within(1..filled, 0);
                filled -= 1;
            }
            // A pipe gives a long row in pieces, and only one that ends a line is worth a search.
            let arrived = &buffer[start..filled];
            let may_end_row = if filled <= self.size {
                arrived
            } else {
                &arrived[arrived.len().saturating_sub(1)..]
            };
            if self.is_live && memchr::memchr2(b'\n', b'\r', may_end_row).is_some() {
                break;
            }
        }
        filled
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk, (u64, Problem)>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut filled = self.carried.len();
        let mut capacity = (self.size + filled).min(MAX_ROW_BYTES + 1);
        let mut buffer = self.recycled.1.try_recv().unwrap_or_else(|_| vec![0; capacity]);
        buffer.resize(buffer.len().max(capacity), 0);
        buffer[..filled].copy_from_slice(&self.carried);
        self.carried.clear();
        let length = loop {
            filled = self.fill(&mut buffer[..capacity], filled);
            if self.stream.is_none() && self.failure.is_none() {
                if filled > 0 && !matches!(buffer[filled - 1], b'\n' | b'\r') {
                    buffer.truncate(filled);
                    buffer.push(b'\n');
                    filled += 1;
                }
                break (filled > 0).then_some(filled)?;
            }
            // Empty rows and text belong to the table only if a row follows, so they wait for one.
            let whole = self.layout.whole_rows(&buffer[..filled]);
            let rows = footer::find(&buffer[..whole], self.layout, self.missing).rows;
            let most_held = if self.is_live { 16 << 10 } else { MAX_ROW_BYTES / 2 };
            let can_wait =
                whole - rows <= most_held && filled <= MAX_ROW_BYTES && self.failure.is_none();
            let length = if can_wait { rows } else { whole };
            if length > 0 {
                break length;
            } else if let Some(error) = self.failure.take() {
                return Some(Err((self.line, Problem::Io(error))));
            } else if filled > MAX_ROW_BYTES {
                self.stream = None;
                return Some(Err((self.line, Problem::RowTooLong)));
            } else if filled == capacity {
                capacity = (2 * capacity).min(MAX_ROW_BYTES + 1);
                buffer.resize(buffer.len().max(capacity), 0);
            }
        };
        self.carried.extend_from_slice(&buffer[length..filled]);
        self.after_return = length == filled && buffer[length - 1] == b'\r';
        let (first_line, lines) = (self.line, count_lines(&buffer[..length]));
        self.line += lines;
        let is_last = self.stream.is_none() && self.failure.is_none();
        Some(Ok(Chunk {
            buffer,
            length,
            first_line,
            lines,
            is_last,
            recycle: self.recycled.0.clone(),
        }))
    }
}
