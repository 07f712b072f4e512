//! The terms of a design: their names, their features, and the ranges that their bases span.

use std::ops::Range;

use blr_formula::{Centres, Factor, Shape};
use blr_text::printable;

use super::{Block, Design, Extent, Oddity, Unusual};

/// One term of the formula.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub name: String,
    pub features: Range<usize>,
    /// Whether its columns are local basis functions, which mean nothing one by one.
    pub is_curve: bool,
}

fn is_local(factor: &Factor) -> bool {
    matches!(factor.shape, Shape::Spline { .. } | Shape::Bumps { .. })
}

impl Design {
    /// Returns the terms of [`Design::basis`], in its order.
    pub(crate) fn terms(&self) -> Vec<Term> {
        let terms = &self.layout.parts.mean;
        let name = |factor: &Factor| match factor.shape {
            Shape::Power(_) | Shape::Categories => factor.short_name(),
            _ => factor.to_string(),
        };
        let products = terms.products.iter().map(|ids| ids.iter().map(|&id| &terms.factors[id]));
        let has_columns = |factor: &Factor| self.factor_width(factor) > 0;
        let products = products.filter(|factors| factors.clone().all(has_columns));
        let term = |(factors, features): (_, Range<usize>)| {
            let factors = Vec::from_iter(factors);
            let names = Vec::from_iter(factors.iter().copied().map(name));
            Term { name: names.join(":"), features, is_curve: factors.into_iter().any(is_local) }
        };
        products.zip(self.basis.terms().ranges()).map(term).collect()
    }

    /// Counts the rows of `block` that lie beyond the range of a local basis.
    pub(crate) fn outside_bases(&self, block: &Block) -> Unusual {
        let is_ranged = |factor: &&Factor| {
            is_local(factor)
                && !matches!(factor.shape, Shape::Bumps { centres: Centres::Given(_), .. })
        };
        let exceeded =
            self.layout.parts.mean.factors.iter().filter(is_ranged).filter_map(|factor| {
                let (values, range) =
                    (block.input(self.layout.input(factor)), self.range(factor).ok()?);
                let (least, greatest) = Extent::of(values).range().into_inner();
                (least < range.start || greatest > range.end).then_some((factor, values, range))
            });
        let (exceeded, mut unusual) = (Vec::from_iter(exceeded), Unusual::default());
        let rows = (0..block.rows()).filter_map(|row| {
            let mut beyond = exceeded.iter();
            let beyond =
                beyond.find(|(_, values, range)| !(range.start..=range.end).contains(&values[row]));
            Some((row, beyond?.0))
        });
        unusual.count(Oddity::OutsideBasis, rows, |(row, factor)| {
            format!("{}: {}", block.place(row), printable(&factor.to_string()))
        });
        unusual
    }
}
