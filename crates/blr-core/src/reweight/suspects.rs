//! The rows that a robust fit trusts least.

/// A row that a robust fit gives little weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distrusted {
    /// Its [label](super::Observations::labels).
    pub label: u64,
    /// Its weight (η+1)/(η + r²/s²), where a typical row has 1.
    pub trust: f64,
    /// r: its target less the fitted curve.
    pub residual: f64,
}

impl Distrusted {
    /// A row is distrusted if its trust is below this.
    pub const BELOW: f64 = 0.5;

    /// The most rows that are listed.
    pub const LISTED: usize = 20;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Suspects {
    /// How many rows are distrusted, listed or not.
    pub count: u64,
    /// Least trusted first; ties stay in the order of the rows.
    pub listed: Vec<Distrusted>,
}

impl Suspects {
    #[inline]
    pub(super) fn add(&mut self, row: Distrusted) {
        self.count += 1;
        self.list(row);
    }

    pub(super) fn merge(&mut self, later: &Self) {
        self.count += later.count;
        later.listed.iter().for_each(|&row| self.list(row));
    }

    #[inline]
    fn list(&mut self, row: Distrusted) {
        if self.listed.get(Distrusted::LISTED - 1).is_none_or(|last| row.trust < last.trust) {
            self.listed.insert(self.listed.partition_point(|own| own.trust <= row.trust), row);
            self.listed.truncate(Distrusted::LISTED);
        }
    }
}
