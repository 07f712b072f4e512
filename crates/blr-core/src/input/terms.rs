//! How columns group into terms, and which terms contain which.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::error::{Error, Result};

/// What the priors need to know of a family of functions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Plain,
    /// A 0/1 column for each level. The others are reported as differences from the reference.
    Category {
        reference: usize,
    },
    /// B-splines, in order.
    Spline,
    /// Functions whose coefficients are alike, and so share a variance of their own.
    Pooled,
    /// The straight line of a spline that has been split, which is plain.
    Line,
    /// The rest of it, which is pooled.
    Wiggles,
}

/// One factor of a term: a family of functions, or an input itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    /// The same in every term that has this factor.
    pub id: usize,
    pub width: usize,
    pub kind: Kind,
    /// What was subtracted from this input before it was multiplied.
    pub anchor: f64,
}

impl Part {
    /// Tells whether the columns add up to one.
    pub(crate) fn sums_to_one(&self) -> bool {
        matches!(self.kind, Kind::Category { .. } | Kind::Spline)
    }

    /// Returns the column that is then redundant.
    pub(super) fn reference(&self) -> usize {
        if let Kind::Category { reference } = self.kind { reference } else { 0 }
    }
}

/// A product of parts. In its columns the first part varies fastest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term(pub Vec<Part>);

impl Term {
    pub(crate) fn width(&self) -> usize {
        self.0.iter().fold(1, |width, part| width.saturating_mul(part.width))
    }

    /// Returns the sorted ids of the parts that `keep` accepts, which name a term whatever its order.
    pub(super) fn key(&self, keep: impl Fn(usize, &Part) -> bool) -> Vec<usize> {
        let mut ids: Vec<usize> = self
            .0
            .iter()
            .enumerate()
            .filter(|(at, part)| keep(*at, part))
            .map(|(_, part)| part.id)
            .collect();
        ids.sort_unstable();
        ids
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.0.iter().any(|part| part.kind == kind)
    }

    /// Tells whether it has a variance of its own.
    pub(crate) fn is_pooled(&self) -> bool {
        self.has(Kind::Pooled) || self.has(Kind::Wiggles)
    }

    /// Tells whether its coefficients are effects that people read: slopes, and differences between levels.
    pub(crate) fn is_effect(&self) -> bool {
        self.0.iter().all(|part| {
            matches!((part.kind, part.width), (Kind::Plain, 1) | (Kind::Category { .. }, _))
        })
    }

    /// Returns the columns into which each part goes with its `digit`, or with any if that is `None`.
    pub(super) fn columns(&self, digit: &dyn Fn(&Part) -> Option<usize>) -> Vec<usize> {
        self.0.iter().rev().fold(vec![0], |slower, part| {
            let digits = digit(part).map_or(0..part.width, |digit| digit..digit + 1);
            slower
                .iter()
                .flat_map(|slower| digits.clone().map(move |digit| slower * part.width + digit))
                .collect()
        })
    }

    /// Returns which column of each part goes into `column`.
    pub(super) fn digits(&self, mut column: usize) -> Vec<usize> {
        let digit = |part: &Part| {
            let digit = column % part.width;
            column /= part.width;
            digit
        };
        self.0.iter().map(digit).collect()
    }
}

/// A new column, as a constant plus multiples of old ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Combination {
    pub constant: f64,
    pub parts: Vec<(usize, f64)>,
}

impl Combination {
    pub(crate) fn column(index: usize) -> Self {
        Self { constant: 0.0, parts: vec![(index, 1.0)] }
    }

    /// Returns the old column that it equals, if it is just that.
    pub(crate) fn feature(&self) -> Option<usize> {
        if let [(index, 1.0)] = self.parts[..] { Some(index) } else { None }
    }

    /// Adds `slope` times this column to a function of the old ones.
    pub(crate) fn add_to(&self, slope: f64, intercept: &mut f64, slopes: &mut [f64]) {
        if slope != 0.0 {
            *intercept += slope * self.constant;
            self.parts.iter().for_each(|&(column, multiple)| slopes[column] += slope * multiple);
        }
    }

    /// Returns a function of the new `columns` as one of the `width` old ones.
    pub(crate) fn expand(
        columns: &[Self],
        width: usize,
        mut intercept: f64,
        slopes: &[f64],
    ) -> (f64, Vec<f64>) {
        let mut old = vec![0.0; width];
        columns
            .iter()
            .zip(slopes)
            .for_each(|(column, &slope)| column.add_to(slope, &mut intercept, &mut old));
        (intercept, old)
    }

    /// Returns the combination of `row`, without the constant.
    pub(crate) fn of(&self, row: &[f64]) -> f64 {
        self.parts.iter().map(|&(index, multiple)| multiple * row[index]).sum()
    }
}

/// The grouping of a basis's columns into terms. The priors give each term one scale and one variance, and
/// read from it which columns are redundant.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms(pub(crate) Vec<Term>);

impl Terms {
    pub(crate) fn width(&self) -> usize {
        self.0.iter().fold(0, |width, term| width.saturating_add(term.width()))
    }

    /// Returns each term's columns.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        let next =
            |end: &mut usize, term: &Term| Some(std::mem::replace(end, *end + term.width())..*end);
        self.0.iter().scan(0, next).collect()
    }

    /// Tells whether both describe the same columns. They may differ in what a prior is told of them, such as
    /// the reference level.
    pub fn has_columns_of(&self, other: &Self) -> bool {
        let key = |part: &Part| (part.id, part.width, part.sums_to_one(), part.anchor);
        let same = |(own, other): (&Term, &Term)| own.0.iter().map(key).eq(other.0.iter().map(key));
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(same)
    }

    /// Returns each column that the part `id` goes into, with the part's own column there.
    pub(crate) fn digits_of(&self, id: usize) -> Vec<(usize, usize)> {
        let mut digits = Vec::new();
        for (term, range) in self.0.iter().zip(self.ranges()) {
            if let Some(at) = term.0.iter().position(|part| part.id == id) {
                digits.extend(
                    range.enumerate().map(|(within, column)| (column, term.digits(within)[at])),
                );
            }
        }
        digits
    }

    /// Returns, for each category that goes into `column`, the columns that differ from it only in that level.
    pub(crate) fn other_levels(&self, column: usize) -> Vec<Vec<usize>> {
        let found = self.0.iter().zip(self.ranges()).find(|(_, range)| range.contains(&column));
        let Some((term, range)) = found else { return Vec::new() };
        let digits = term.digits(column - range.start);
        let along = |free: &Part| {
            let held = |part: &Part| {
                term.0
                    .iter()
                    .position(|own| own.id == part.id && own.id != free.id)
                    .map(|at| digits[at])
            };
            term.columns(&held).into_iter().map(|within| range.start + within).collect()
        };
        term.0.iter().filter(|part| matches!(part.kind, Kind::Category { .. })).map(along).collect()
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.0.iter().any(|term| term.has(kind))
    }

    pub(crate) fn has_products(&self) -> bool {
        self.0.iter().any(|term| term.0.len() > 1)
    }

    pub(crate) fn is_anchored(&self) -> bool {
        self.0.iter().flat_map(|term| &term.0).any(|part| part.anchor != 0.0)
    }

    /// Returns the same terms, without anchors.
    pub(crate) fn unanchored(&self) -> Self {
        Self(
            self.0
                .iter()
                .map(|term| Term(term.0.iter().map(|&part| Part { anchor: 0.0, ..part }).collect()))
                .collect(),
        )
    }

    /// Returns the same terms, with each input that can be shifted anchored at its mean, given each column's.
    pub(crate) fn centred(&self, mean: impl Fn(usize) -> f64) -> Self {
        let (index, ranges, mut centred) = (self.index(), self.ranges(), self.clone());
        let shiftable = self.shiftable();
        for part in centred.0.iter_mut().flat_map(|term| &mut term.0) {
            if part.width == 1 && !part.sums_to_one() && shiftable.contains(&part.id) {
                part.anchor +=
                    index.get(&vec![part.id]).map_or(0.0, |&term| mean(ranges[term].start));
            }
        }
        centred
    }

    pub(super) fn index(&self) -> HashMap<Vec<usize>, usize> {
        self.0
            .iter()
            .enumerate()
            .rev()
            .map(|(index, term)| (term.key(|_, _| true), index))
            .collect()
    }

    /// Returns, for each term, the lower-order terms that it contains.
    pub(crate) fn contained(&self) -> Vec<Vec<usize>> {
        let keys: Vec<Vec<usize>> = self.0.iter().map(|term| term.key(|_, _| true)).collect();
        let within = |lower: &[usize], higher: &[usize]| {
            let mut higher_ids = higher.iter();
            lower.len() < higher.len() && lower.iter().all(|id| higher_ids.any(|other| other == id))
        };
        let lower = |key: &Vec<usize>| match key.len() {
            0 | 1 => Vec::new(),
            _ => (0..keys.len()).filter(|&other| within(&keys[other], key)).collect(),
        };
        keys.iter().map(lower).collect()
    }

    /// Returns the parts that can be shifted by a constant without changing the span of the model:
    /// those in a product, all of whose products have every term that is one order lower.
    pub(crate) fn shiftable(&self) -> Vec<usize> {
        let index = self.index();
        let mut verdicts = BTreeMap::new();
        for term in self.0.iter().filter(|term| term.0.len() > 1) {
            let complete =
                (0..term.0.len()).all(|out| index.contains_key(&term.key(|at, _| at != out)));
            for part in &term.0 {
                *verdicts.entry(part.id).or_insert(true) &= complete;
            }
        }
        verdicts.into_iter().filter(|&(_, verdict)| verdict).map(|(id, _)| id).collect()
    }

    /// Returns the columns of `other`, which differs only in its anchors, as combinations of these
    /// columns, by multiplying out Π((x − anchor) + (anchor − other anchor)).
    pub(crate) fn rebase(&self, other: &Self) -> Result<Vec<Combination>> {
        let (index, ranges) = (self.index(), self.ranges());
        let mut combinations = Vec::new();
        for (term, new) in self.0.iter().zip(&other.0) {
            // Each monomial is the list of the parts left in it; equal ones have equal keys.
            let mut monomials = BTreeMap::from([(Vec::new(), 1.0)]);
            for (part, new) in term.0.iter().zip(&new.0) {
                let (shift, mut next) = (part.anchor - new.anchor, BTreeMap::new());
                for (mut key, multiple) in monomials {
                    if shift != 0.0 {
                        *next.entry(key.clone()).or_insert(0.0) += multiple * shift;
                    }
                    key.insert(key.partition_point(|&id| id < part.id), part.id);
                    *next.entry(key).or_insert(0.0) += multiple;
                }
                monomials = next;
                if monomials.len() > self.0.len() + 1 {
                    return Err(MISSING_TERM);
                }
            }
            for column in 0..term.width() {
                let (digits, mut combination) = (term.digits(column), Combination::default());
                for (key, &multiple) in &monomials {
                    if key.is_empty() {
                        combination.constant = multiple;
                    } else if key.len() == term.0.len() {
                        combination.parts.push((combinations.len(), multiple));
                    } else {
                        let lower = *index.get(key).ok_or(MISSING_TERM)?;
                        let digit = |part: &Part| {
                            term.0
                                .iter()
                                .position(|own| own.id == part.id)
                                .map_or(0, |at| digits[at])
                        };
                        let offset = self.0[lower]
                            .0
                            .iter()
                            .rev()
                            .fold(0, |offset, part| offset * part.width + digit(part));
                        combination.parts.push((ranges[lower].start + offset, multiple));
                    }
                }
                combinations.push(combination);
            }
        }
        Ok(combinations)
    }
}

const MISSING_TERM: Error = Error::Inconsistent("an anchored product lacks a lower-order term");
