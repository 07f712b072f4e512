//! P-splines in their mixed-model form (Eilers and Marx, 1996; Currie and Durbán, 2002).
//!
//! A penalty on the second differences of K B-spline coefficients leaves a constant and a straight line free.
//! The other K − 2 directions, the wiggles, are scaled so that their coefficients are those differences. The
//! penalty is then one variance for a term, like any other.

use std::collections::HashSet;

use super::terms::{Combination, Kind, Part, Term, Terms};
use crate::linalg::vector;

/// A part, with each of its columns as multiples of an old part's. The constant has no part.
type Piece = (Option<Part>, Columns);

type Columns = Vec<Vec<(usize, f64)>>;

impl Terms {
    /// Returns the terms with each spline replaced by its line and its wiggles, and their columns in terms of
    /// these. Its constant is kept only where the model has it in no other way.
    pub(crate) fn split_splines(&self, intercept: bool) -> (Self, Vec<Combination>) {
        let is_spline = |part: &Part| part.kind == Kind::Spline;
        let whole = self.0.iter().filter(|term| !term.0.iter().any(is_spline));
        let has_constant =
            intercept || whole.clone().any(|term| term.0.iter().all(Part::sums_to_one));
        let mut known: HashSet<Vec<usize>> = whole.map(|term| term.key(|_, _| true)).collect();
        known.extend(has_constant.then(Vec::new));
        let ids = 1 + self.0.iter().flat_map(|term| &term.0).map(|part| part.id).max().unwrap_or(0);

        let (mut terms, mut combinations) = (Vec::new(), Vec::new());
        for (term, range) in self.0.iter().zip(self.ranges()) {
            let (mut products, mut stride) =
                (vec![(Vec::new(), vec![vec![(range.start, 1.0)]])], 1);
            for part in &term.0 {
                let times = |(piece, own): &Piece, (parts, columns): &(Vec<Part>, Columns)| {
                    let product = |own: &Vec<(usize, f64)>,
                                   column: &Vec<(usize, f64)>|
                     -> Vec<(usize, f64)> {
                        let by = |&(digit, a): &(usize, f64)| {
                            column.iter().map(move |&(j, b)| (j + digit * stride, a * b))
                        };
                        own.iter().flat_map(by).collect()
                    };
                    let columns = own
                        .iter()
                        .flat_map(|own| columns.iter().map(|column| product(own, column)));
                    (parts.iter().chain(piece).copied().collect(), columns.collect())
                };
                let pieces = pieces(part, ids);
                products = pieces
                    .iter()
                    .flat_map(|piece| products.iter().map(|before| times(piece, before)))
                    .collect();
                stride *= part.width;
            }
            for (parts, columns) in products {
                let new = Term(parts);
                if new == *term || known.insert(new.key(|_, _| true)) {
                    combinations.extend(
                        columns.into_iter().map(|parts| Combination { constant: 0.0, parts }),
                    );
                    terms.push(new);
                }
            }
        }
        (Self(terms), combinations)
    }
}

/// Returns the constant, the line and the wiggles of a spline, and any other part as it is. New parts take
/// their ids from `ids` on.
fn pieces(part: &Part, ids: usize) -> Vec<Piece> {
    let count = part.width;
    if part.kind != Kind::Spline {
        return vec![(Some(*part), (0..count).map(|digit| vec![(digit, 1.0)]).collect())];
    }
    let line: Vec<f64> = (0..count).map(|j| j as f64 - 0.5 * (count - 1) as f64).collect();
    // A hinge has a second difference of 1 at its corner and no other, with any line taken off it.
    let wiggle = |corner: usize| {
        let mut hinge: Vec<f64> = (0..count).map(|j| j.saturating_sub(corner) as f64).collect();
        let (mean, slope) = (
            hinge.iter().sum::<f64>() / count as f64,
            vector::dot(&hinge, &line) / vector::dot(&line, &line),
        );
        hinge.iter_mut().zip(&line).for_each(|(hinge, line)| *hinge -= mean + slope * line);
        hinge.into_iter().enumerate().collect()
    };
    let new = |id: usize, width: usize, kind: Kind| Some(Part { id, width, kind, anchor: 0.0 });
    vec![
        (None, vec![(0..count).map(|digit| (digit, 1.0)).collect()]),
        (new(ids + 2 * part.id, 1, Kind::Line), vec![line.iter().copied().enumerate().collect()]),
        (
            new(ids + 2 * part.id + 1, count - 2, Kind::Wiggles),
            (1..count - 1).map(wiggle).collect(),
        ),
    ]
}
