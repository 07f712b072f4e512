//! Finding the cells of regular rows with vector compares.
//!
//! Once every cell's end is known, cells no longer wait for each other and a column is one tight
//! loop. A row is regular if it has the table's width and no separator between a pair of quotes.
//! The [`Cursor`](super::cursor::Cursor) would split it at the same places, and reads all others.

use wide::u8x16;

use super::cursor::may_be_no_row;
use crate::read::options::Delimiter;

/// How much text a run of rows covers: it is walked once for each column, so it must stay in cache.
const RUN_BYTES: usize = 24 << 10;

/// The fewest rows that make a loop over a column worth starting.
const RUN_ROWS: usize = 16;

/// The cells of a run of regular rows, each of which is one line.
pub(super) struct Grid {
    width: usize,
    /// The offset of each row, and of what follows the last.
    starts: Vec<u32>,
    /// The offset of the byte that ends each cell, row by row, and then junk.
    ends: Vec<u32>,
}

impl Grid {
    pub(super) fn new(width: usize) -> Self {
        Self { width, starts: Vec::new(), ends: Vec::new() }
    }

    pub(super) fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// Returns the offset of `row`, which may be one past the last.
    pub(super) fn start(&self, row: usize) -> usize {
        self.starts[row] as usize
    }

    /// Returns the start and the end of each row's cell in `column`.
    #[inline(always)]
    pub(super) fn cells(&self, column: usize) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.ends.chunks_exact(self.width).zip(&self.starts[..self.rows()]);
        rows.map(move |(ends, &start)| {
            (if column == 0 { start } else { ends[column - 1] + 1 } as usize, ends[column] as usize)
        })
    }

    /// Finds the regular rows, if any, from the start of a row at `at`.
    #[inline(always)]
    pub(super) fn scan(&mut self, text: &[u8], at: usize, delimiter: Delimiter) {
        self.starts.clear();
        self.starts.push(at as u32);
        if delimiter == Delimiter::SPACES {
            return;
        }
        let (mut cells, mut after_return) = (0, 0);
        let mut is_quoted = false;
        for (index, block) in text[at..].as_chunks::<64>().0.iter().enumerate() {
            let base = at + 64 * index;
            let (returns, quotes) = (matches(block, b'\r'), matches(block, b'"'));
            let mut breaks = returns | (matches(block, b'\n') & !(returns << 1 | after_return));
            after_return = returns >> 63;
            let separators = breaks | matches(block, delimiter.0);
            let hidden = separators & between_quotes(quotes, &mut is_quoted);
            breaks &= below_lowest(hidden);
            self.record(cells, base as u32, separators);
            while breaks != 0 {
                let through_break = separators & (breaks ^ (breaks - 1));
                let is_full =
                    cells + through_break.count_ones() as usize == self.starts.len() * self.width;
                if !is_full || may_be_no_row(&text[self.start(self.rows())..], delimiter) {
                    return;
                }
                let end = base + breaks.trailing_zeros() as usize;
                self.starts.push((end + 1 + usize::from(text[end..].starts_with(b"\r\n"))) as u32);
                breaks &= breaks - 1;
            }
            cells += separators.count_ones() as usize;
            let is_long_enough = base - at >= RUN_BYTES && self.rows() >= RUN_ROWS;
            if hidden != 0 || is_long_enough || cells > self.starts.len() * self.width {
                return;
            }
        }
    }

    /// Writes the offsets of the set bits from index `cells` on, eight at a time to spare branches.
    #[inline(always)]
    fn record(&mut self, cells: usize, base: u32, mut bits: u64) {
        if self.ends.len() < cells + 64 {
            self.ends.resize(2 * cells + 64, 0);
        }
        for group in self.ends[cells..cells + 64].as_chunks_mut::<8>().0 {
            for end in group {
                *end = base + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
    }
}

/// Returns the length of some rows at the start of `bytes` in which no quotes hide a separator.
pub(super) fn unhidden_rows(bytes: &[u8], delimiter: Delimiter) -> usize {
    if delimiter == Delimiter::SPACES {
        return 0;
    }
    let (mut length, mut is_quoted) = (0, false);
    for (index, block) in bytes.as_chunks::<64>().0.iter().enumerate() {
        let breaks = matches(block, b'\r') | matches(block, b'\n');
        let hidden = (breaks | matches(block, delimiter.0))
            & between_quotes(matches(block, b'"'), &mut is_quoted);
        if let Some(last) = (breaks & below_lowest(hidden)).checked_ilog2() {
            length = 64 * index + last as usize + 1;
        }
        if hidden != 0 {
            break;
        }
    }
    length
}

/// Returns a bit for each byte of `block` that equals `byte`.
#[inline(always)]
fn matches(block: &[u8; 64], byte: u8) -> u64 {
    let mut bits = 0;
    for (index, lanes) in block.as_chunks::<16>().0.iter().enumerate() {
        bits |= u64::from(u8x16::from_array(*lanes).simd_eq(u8x16::splat(byte)).to_bitmask())
            << (16 * index);
    }
    bits
}

/// Returns a bit for each byte with an odd number of quotes up to it, carrying that from block to block.
#[inline(always)]
fn between_quotes(mut quotes: u64, is_quoted: &mut bool) -> u64 {
    if quotes == 0 && !*is_quoted {
        return 0;
    }
    quotes ^= u64::from(*is_quoted);
    for shift in [1, 2, 4, 8, 16, 32] {
        quotes ^= quotes << shift;
    }
    *is_quoted = quotes >> 63 == 1;
    quotes
}

/// Returns the bits below the lowest that is set, or all of them if none is.
#[inline(always)]
fn below_lowest(bits: u64) -> u64 {
    bits.wrapping_sub(1) & !bits
}
