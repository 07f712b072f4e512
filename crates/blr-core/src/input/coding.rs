//! Which columns of a model are redundant by construction, as in R's treatment coding (Chambers and Hastie, 1992).

use std::collections::HashMap;

use super::terms::{Combination, Part, Terms};

/// A column, and the combination of others that it equals.
pub(crate) type Relation = (usize, Combination);

impl Terms {
    /// Returns the columns that the intercept or another term makes redundant: the reference of a part that
    /// sums to one, where the rest of its term is already in the model. Each is written in terms of columns
    /// that are not listed before it, so they can be substituted in order.
    pub(crate) fn references(&self, intercept: bool) -> Vec<Relation> {
        // For each product of parts, a term whose columns add up to it. `None` is the intercept.
        let mut spanned: HashMap<_, _> =
            self.index().into_iter().map(|(key, term)| (key, Some(term))).collect();
        if intercept {
            spanned.insert(Vec::new(), None);
        }
        let (ranges, mut by_term) = (self.ranges(), Vec::new());
        let columns = |term: usize, digit: &dyn Fn(&Part) -> Option<usize>| {
            self.0[term].columns(digit).into_iter().map({
                let start = ranges[term].start;
                move |column| start + column
            })
        };
        let mut order: Vec<usize> = (0..self.0.len()).collect();
        order.sort_by_key(|&index| self.0[index].0.len());
        for index in order {
            let (term, mut relations) = (&self.0[index], Vec::new());
            // Each part that sums to one can be summed over, and so can all of them together.
            let all: Vec<usize> =
                term.0.iter().filter(|part| part.sums_to_one()).map(|part| part.id).collect();
            let sums = all.chunks(1).chain((all.len() > 1).then_some(&all[..]));
            let mut keys = Vec::new();
            for summed in sums {
                let key = term.key(|_, part| !summed.contains(&part.id));
                if let Some(&lower) = spanned.get(&key) {
                    for column in columns(index, &|part| {
                        summed.contains(&part.id).then_some(part.reference())
                    }) {
                        let digits = term.digits(column - ranges[index].start);
                        let held = |part: &Part| {
                            let at = term.0.iter().position(|own| own.id == part.id);
                            at.filter(|_| key.contains(&part.id)).map(|at| digits[at])
                        };
                        let others = columns(index, &held).filter(|&other| other != column);
                        let sum = lower.into_iter().flat_map(|lower| columns(lower, &held));
                        let parts =
                            others.map(|j| (j, -1.0)).chain(sum.map(|j| (j, 1.0))).collect();
                        relations.push((
                            column,
                            Combination { constant: lower.is_none().into(), parts },
                        ));
                    }
                }
                keys.push(key);
            }
            keys.into_iter().for_each(|key| _ = spanned.entry(key).or_insert(Some(index)));
            by_term.push(relations);
        }
        by_term.into_iter().rev().flatten().collect()
    }
}
