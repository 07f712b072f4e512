//! Cells that mean one thing or another, by the convention that they are read under.

/// A value that may depend on a convention with two choices: a decimal mark, or a date order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::read) enum Meaning<C> {
    /// The same under both: `12`, `2020-03-04`.
    Plain(f64),
    /// Valid under one only, which it therefore settles: `1,5`, `31/01/2020`.
    Only(C, f64),
    /// One value under the named choice, and another under the other: `1,234`, `03/04/2020`.
    Either(C, f64, f64),
}

impl<C: Copy + PartialEq> Meaning<C> {
    /// Joins what a cell means under each of the two choices.
    pub(super) fn of(
        (first, one): (C, Option<f64>),
        (second, other): (C, Option<f64>),
    ) -> Option<Self> {
        match (one, other) {
            (Some(one), Some(other)) if one == other => Some(Self::Plain(one)),
            (Some(one), Some(other)) => Some(Self::Either(first, one, other)),
            (Some(one), None) => Some(Self::Only(first, one)),
            (None, other) => Some(Self::Only(second, other?)),
        }
    }

    pub(in crate::read) fn under(self, convention: C) -> Option<f64> {
        match self {
            Self::Plain(value) => Some(value),
            Self::Only(needed, value) => (needed == convention).then_some(value),
            Self::Either(named, one, other) => Some(if named == convention { one } else { other }),
        }
    }

    /// Returns the value under whichever convention comes first.
    pub(in crate::read) fn any(self) -> f64 {
        let (Self::Plain(value) | Self::Only(_, value) | Self::Either(_, value, _)) = self;
        value
    }

    pub(in crate::read) fn settles(self) -> Option<C> {
        match self {
            Self::Only(convention, _) => Some(convention),
            _ => None,
        }
    }
}
