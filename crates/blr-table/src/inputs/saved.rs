//! The record of inputs to and from its schema.

use super::{
    fingerprint::Fingerprint,
    record::{Input, Inputs, Likeness, MAX_INPUTS},
};
use crate::schema::{self, Hex};

impl Inputs {
    pub(crate) fn save(&self) -> schema::Inputs {
        let print = |Fingerprint { rows, ordered, unordered, tail }| {
            schema::Fingerprint(rows, Hex(ordered), Hex(unordered), Hex(tail))
        };
        let input = |input: &Input| {
            let likeness = match input.likeness {
                Likeness::Rows => schema::Likeness::Rows,
                Likeness::Order => schema::Likeness::Order,
                Likeness::Path(hash) => schema::Likeness::Path(Hex(hash)),
                Likeness::Stream => schema::Likeness::Stream,
            };
            (print(input.print), likeness)
        };
        schema::Inputs { all: print(self.all), each: self.each.iter().map(input).collect() }
    }

    /// Returns `None` if the record is past its bound, or has more rows than were `taken`.
    pub(crate) fn restore(saved: schema::Inputs, taken: u64) -> Option<Self> {
        let print = |schema::Fingerprint(rows, Hex(ordered), Hex(unordered), Hex(tail))| {
            Fingerprint { rows, ordered, unordered, tail }
        };
        let input = |(saved, likeness)| {
            let likeness = match likeness {
                schema::Likeness::Rows => Likeness::Rows,
                schema::Likeness::Order => Likeness::Order,
                schema::Likeness::Path(Hex(hash)) => Likeness::Path(hash),
                schema::Likeness::Stream => Likeness::Stream,
            };
            Input { print: print(saved), likeness }
        };
        let inputs =
            Self { all: print(saved.all), each: saved.each.into_iter().map(input).collect() };
        (inputs.all.rows <= taken && inputs.each.len() <= MAX_INPUTS).then_some(inputs)
    }
}
