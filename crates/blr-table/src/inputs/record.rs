//! The record of a model's inputs, and what it takes for two to be the same.

use std::{collections::VecDeque, path::Path};

use super::fingerprint::{Fingerprint, hash_of};

/// How many inputs a model remembers. Past this, it forgets the oldest.
pub const MAX_INPUTS: usize = 4096;

/// Targets with this many bits in all hardly come twice by chance. With fewer, the small batches of a
/// bandit would be refused, and with more, a table of four rows could be counted twice.
const RARE_BITS: u32 = 24;

/// With this many different targets, the same rows in another order are no accident either.
const VARIED: usize = 16;

/// What a later input must share with an earlier one to be the same. Rows can repeat by chance, so
/// the less the targets vary, the more it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    /// The rows, in any order.
    Rows,
    /// The rows in their order.
    Order,
    /// The rows in their order, and the path that has this hash.
    Path(u64),
    /// As `Order`, for a stream's rows, which are one input over all its runs.
    Stream,
}

impl Likeness {
    /// Judges an input by the first values that its target changes to. One that is neither rare
    /// nor a file cannot be recognised, and one with no target need not be.
    pub(super) fn of(changes: &[f64], source: &str) -> Option<Self> {
        let significant = |target: &f64| 53 - (target.to_bits() | 1 << 52).trailing_zeros();
        let bits = changes.iter().map(|target| significant(target).min(8)).sum();
        match (distinct(changes), bits) {
            (0, _) => None,
            (VARIED.., _) => Some(Self::Rows),
            (_, RARE_BITS..) => Some(Self::Order),
            _ => Self::of_path(source),
        }
    }

    pub(super) fn of_path(source: &str) -> Option<Self> {
        Path::new(source).is_file().then(|| Self::Path(hash_of(source.trim_start_matches("./"))))
    }
}

/// Returns how many different numbers there are among `targets`.
pub(super) fn distinct(targets: &[f64]) -> usize {
    let mut targets = Vec::from_iter(targets.iter().filter(|target| !target.is_nan()));
    targets.sort_unstable_by(|a, b| a.total_cmp(b));
    targets.dedup();
    targets.len()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Input {
    pub print: Fingerprint,
    pub likeness: Likeness,
}

impl Input {
    /// Tells whether the rows of `print` are this input again. `path` is that of their file.
    pub(super) fn is(&self, print: Fingerprint, path: Option<Likeness>) -> bool {
        let own = self.print;
        own.rows == print.rows
            && match self.likeness {
                Likeness::Rows => own.unordered == print.unordered,
                Likeness::Order => own == print,
                Likeness::Stream => own == print && own.rows >= RARE_BITS.into(),
                Likeness::Path(_) => own == print && path == Some(self.likeness),
            }
    }
}

/// The inputs that a model has taken.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    /// The last rows that it has taken: all of them, unless some came before there was a record.
    pub(crate) all: Fingerprint,
    /// Each file, frame or pipe, oldest first.
    pub(super) each: VecDeque<Input>,
}

impl Inputs {
    pub(super) fn push(&mut self, input: Input) {
        if self.each.len() == MAX_INPUTS {
            self.each.pop_front();
        }
        self.each.push_back(input);
    }

    /// Returns all the inputs as one, which a table that joins their files would be.
    pub(super) fn joined(&self) -> Option<Input> {
        let is_varied = self.each.iter().any(|input| input.likeness == Likeness::Rows);
        is_varied.then_some(Input { print: self.all, likeness: Likeness::Rows })
    }

    /// Adds the next rows of a stream.
    pub(crate) fn stream(&mut self, hashes: &[u64]) {
        let print = Fingerprint::of(hashes);
        self.all = self.all.then(print);
        match self.each.back_mut() {
            Some(last) if last.likeness == Likeness::Stream => last.print = last.print.then(print),
            _ if hashes.is_empty() => {}
            _ => self.push(Input { print, likeness: Likeness::Stream }),
        }
    }

    /// Tells whether the two records share an input.
    pub(crate) fn overlap(&self, other: &Self) -> bool {
        let all =
            |inputs: &Self| Vec::from_iter(inputs.each.iter().copied().chain(inputs.joined()));
        let theirs = all(other);
        all(self)
            .iter()
            .any(|own| theirs.iter().any(|other| own.is(other.print, Some(other.likeness))))
    }

    /// Adds the record of a model that has taken `taken` rows.
    pub(crate) fn append(&mut self, other: &Self, taken: u64) {
        self.all = if other.all.rows == taken { self.all.then(other.all) } else { other.all };
        other.each.iter().for_each(|input| self.push(*input));
    }
}
