//! The standardised columns Z, which depend on no unit or origin.

use std::borrow::Cow;
use std::ops::Range;

use super::frame::Axis;
use super::problem::{Problem, Sizes, about_origin};
use crate::error::Result;
use crate::input::{Combination, Terms};
use crate::linalg::{Factor, vector};

/// The coordinates z, and what each is divided by to give Z.
pub(super) struct Standardized {
    pub axes: Vec<Axis>,
    pub scales: Vec<f64>,
    /// The index of each term that has any z, and those z.
    pub terms: Vec<(usize, Range<usize>)>,
    pub target_scale: f64,
}

/// Returns the standardised columns.
///
/// A term that contains lower-order ones is replaced by its residual on them. All the columns of a term
/// then share one scale, their root mean variance; a term with none is left out. Once rows have faded,
/// the residuals and scales come from all rows seen, or a column that stops moving would lose its scale.
pub(super) fn standardize(problem: Problem<'_>, current: &Sizes) -> Result<Standardized> {
    let moments = problem.moments;
    let products = moments.terms.as_ref().filter(|terms| terms.has_products());
    let unfaded =
        moments.unfaded.as_deref().filter(|unfaded| products.is_none() || unfaded.factor.is_some());
    let centre = unfaded.map_or(&moments.centre, |unfaded| &unfaded.centre);
    let past = unfaded.map(|unfaded| {
        Sizes::new(
            problem,
            centre,
            &unfaded.squares.iter().map(|sum| sum.sqrt()).collect::<Vec<_>>(),
        )
    });
    let sizes = past.as_ref().unwrap_or(current);

    let ranges = moments
        .terms
        .as_ref()
        .map_or_else(|| (0..moments.features()).map(|j| j..j + 1).collect(), Terms::ranges);
    let mut order: Vec<usize> = (0..ranges.len()).collect();
    let mut nesting = None;
    if let Some(terms) = products {
        order.sort_by_key(|&term| terms.0[term].0.len());
        let factor =
            unfaded.and_then(|unfaded| unfaded.factor.as_ref()).unwrap_or(moments.scatter());
        let centred =
            terms.centred(|column| if problem.intercept { centre.mean(column) } else { 0.0 });
        let about_means = centred.rebase(terms)?;
        let factor = about_origin(factor, centre, problem.intercept);
        nesting = Some(Nesting { contained: terms.contained(), factor, about_means, sizes });
    }

    let (mut axes, mut scale_of) = (Vec::<Axis>::new(), vec![0.0; moments.features()]);
    let mut terms = Vec::new();
    for term in order {
        let range = ranges[term].clone();
        let widest = range
            .clone()
            .max_by(|&a, &b| sizes.norms[a].total_cmp(&sizes.norms[b]))
            .unwrap_or(range.start);
        problem.expect_not_tiny(widest, current.norms[widest])?;
        let residual = match &nesting {
            Some(nesting) if !nesting.contained[term].is_empty() => {
                let below = nesting.contained[term].iter().flat_map(|&term| ranges[term].clone());
                let below: Vec<usize> = below.filter(|&column| scale_of[column] > 0.0).collect();
                nesting.residual(&below, range.clone(), &scale_of)
            }
            _ => Residual {
                norm: length(&sizes.norms[range.clone()]),
                rounding: length(&sizes.rounding[range.clone()]),
                axes: range.clone().map(|column| vec![(column, 1.0)]).collect(),
            },
        };
        if residual.norm > residual.rounding {
            scale_of[range.clone()]
                .fill(residual.norm / (centre.weight * range.len() as f64).sqrt());
            terms.push((term, axes.len()..axes.len() + range.len()));
            axes.extend(residual.axes);
        }
    }
    let scales = axes.iter().map(|axis| scale_of[axis[0].0]).collect();
    let target_scale = sizes.norms[moments.features()] / centre.weight.sqrt();
    Ok(Standardized { axes, scales, terms, target_scale })
}

fn length(values: &[f64]) -> f64 {
    if let [value] = values { *value } else { vector::dot(values, values).sqrt() }
}

/// What is left of a term's columns, all together, after lower-order ones.
struct Residual {
    norm: f64,
    rounding: f64,
    /// Each of its columns, less multiples of the lower-order ones.
    axes: Vec<Axis>,
}

/// What is needed to take a term's residual on the terms that it contains.
struct Nesting<'a> {
    contained: Vec<Vec<usize>>,
    factor: Cow<'a, Factor>,
    /// Each column, in terms of the products of the centred inputs.
    about_means: Vec<Combination>,
    sizes: &'a Sizes,
}

impl Nesting<'_> {
    fn residual(&self, below: &[usize], term: Range<usize>, scale_of: &[f64]) -> Residual {
        let (sizes, columns) =
            (self.sizes, below.iter().copied().chain(term.clone()).collect::<Vec<_>>());
        let mut factor = self.factor.select(&columns);
        if factor.deflate(&below.iter().map(|&column| sizes.rounding[column]).collect::<Vec<_>>())
            < below.len()
        {
            // Where the lower columns are dependent, as all the levels of a category are, a vanishing penalty
            // picks the multiples that are shortest about the inputs' means. No level and no origin is then special.
            let vanishing = 1e-40
                * below
                    .iter()
                    .map(|&column| sizes.norms[column] / scale_of[column])
                    .fold(0.0, f64::max);
            factor.add_rows(below.len(), |index, row| {
                for (entry, &column) in row.iter_mut().zip(&columns) {
                    let part =
                        self.about_means[column].parts.iter().find(|part| part.0 == below[index]);
                    *entry = part.map_or(0.0, |part| vanishing * scale_of[part.0] * part.1);
                }
            });
        }
        let squares: f64 =
            (below.len()..factor.size()).map(|j| vector::dot(factor.row(j), factor.row(j))).sum();
        let (mut rounding, mut axes) = (sizes.rounding[term.clone()].to_vec(), Vec::new());
        for (within, rounding) in rounding.iter_mut().enumerate() {
            let mut axis = vec![(term.start + within, 1.0)];
            for (&column, multiple) in
                below.iter().zip(factor.regress(below.len() + within, below.len()))
            {
                *rounding += multiple.abs() * sizes.rounding[column];
                axis.push((column, -multiple));
            }
            axes.push(axis);
        }
        Residual { norm: squares.sqrt(), rounding: length(&rounding), axes }
    }
}
