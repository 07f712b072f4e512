//! From terms to a basis, and to the names of its features.

use std::ops::Range;

use blr::{Basis, MAX_COEFFICIENTS, evenly_spaced};
use blr_formula::{Bump, Centres, Factor, Shape, Terms, literal};
use blr_text::{Remedy, message};
use foldhash::HashMap;

use super::{Design, Seen, levels::Spellings};
use crate::error::{Error, Result};

impl Design {
    fn levels(&self, factor: &Factor) -> &[(String, u64)] {
        if !factor.is_categories() {
            return &[];
        }
        self.variables[self.layout.inputs[self.layout.input(factor)].1].seen.levels()
    }

    pub(super) fn factor_width(&self, factor: &Factor) -> usize {
        factor.width(self.levels(factor).len())
    }

    /// Makes the bases anew, from the ranges, the levels and the anchor.
    pub(super) fn rebuild(&mut self) -> Result<()> {
        let parts = &self.layout.parts;
        self.basis = self.basis_of(&parts.mean)?;
        self.noise_basis = parts.noise.as_ref().map(|terms| self.basis_of(terms)).transpose()?;
        Ok(())
    }

    fn basis_of(&self, terms: &Terms) -> Result<Basis> {
        let found = terms.coefficients(|factor| self.factor_width(factor));
        if found > MAX_COEFFICIENTS {
            return Err(Error::Unsuitable(message!(
                "with the levels of its categories the model would have {found} coefficients, more \
                 than the limit of 10,000; leave out an interaction or a column of many levels"
            )));
        }
        // Before the first row categories have no levels, and their terms no columns.
        let family =
            |factor| (self.factor_width(factor) > 0).then(|| self.family(factor)).transpose();
        let families = terms.factors.iter().map(family).collect::<Result<Vec<_>>>()?;
        let mut basis = Basis::default();
        for product in &terms.products {
            let factors: Option<Vec<&Basis>> =
                product.iter().map(|&id| families[id].as_ref()).collect();
            if let Some([first, rest @ ..]) = factors.as_deref() {
                basis = basis.and(rest.iter().copied().try_fold((*first).clone(), Basis::times)?);
            }
        }
        if self.anchor.is_empty() || !terms.intercept {
            return Ok(basis);
        }
        let typical = |(name, _): &(String, usize)| self.anchor.get(name).copied().unwrap_or(0.0);
        Ok(basis.anchored(&self.layout.inputs.iter().map(typical).collect::<Vec<_>>())?)
    }

    fn family(&self, factor: &Factor) -> Result<Basis> {
        let input = self.layout.input(factor);
        let family = match &factor.shape {
            Shape::Power(power) => Basis::power(input, *power),
            Shape::Categories => Basis::categories(input, self.levels(factor).len()),
            Shape::Polynomial { degree, .. } => {
                Basis::polynomial(input, *degree, self.range(factor)?)
            }
            Shape::Spline { count, .. } => Basis::spline(input, *count, self.range(factor)?),
            Shape::Fourier { harmonics, period } => Basis::fourier(input, *harmonics, *period),
            Shape::Bumps { bump, centres, width } => {
                let (centres, span) = match centres {
                    Centres::Even { count, .. } => {
                        let range = self.range(factor)?;
                        (evenly_spaced(*count, range.clone()), range.end - range.start)
                    }
                    Centres::Given(centres) => {
                        let range = super::Extent::of(centres).range();
                        (centres.clone(), range.end() - range.start())
                    }
                };
                let width = width.unwrap_or(span / (centres.len() - 1).max(1) as f64);
                match bump {
                    Bump::Gaussian => Basis::gaussian(input, &centres, width),
                    Bump::Sigmoid => Basis::sigmoid(input, &centres, width),
                }
            }
        };
        family.map_err(|error| Error::Unsuitable(message!("in {factor}, {error}")))
    }

    pub(super) fn range(&self, factor: &Factor) -> Result<Range<f64>> {
        let (ends, seen) = (factor.ends(), self.ranges.get(&factor.value.to_string()));
        let from = ends.and_then(|ends| ends.from).or(seen.map(|seen| seen[0]));
        let to = ends.and_then(|ends| ends.to).or(seen.map(|seen| seen[1]));
        match from.zip(to) {
            Some((from, to)) if from < to => Ok(from..to),
            Some((from, to)) => Err(Error::Unsuitable(message!(
                "{factor} needs a range to spread over, and has only {} to {}; give it from= and \
                 to=, or remove it",
                literal(from),
                literal(to)
            ))),
            None => Err(Error::Setting(message!(
                "the range of {factor} is not known in advance; give the term from= and to=, or \
                 pass {} with a model that took that range from its data",
                Remedy::Like
            ))),
        }
    }

    /// Returns, for each feature of `terms`, the names of the columns that it multiplies.
    fn columns_of(&self, terms: &Terms, stems: &[String]) -> Vec<Vec<String>> {
        let columns = |(factor, stem): (&Factor, &String)| -> Vec<String> {
            let name = |column: usize| match factor.shape {
                Shape::Power(_) => stem.clone(),
                Shape::Categories => format!("{stem}[{}]", self.levels(factor)[column].0),
                Shape::Fourier { .. } => {
                    format!("{stem}[{}{}]", ["sin", "cos"][column % 2], column / 2 + 1)
                }
                _ => format!("{stem}[{}]", column + 1),
            };
            (0..self.factor_width(factor)).map(name).collect()
        };
        let columns: Vec<Vec<String>> = terms.factors.iter().zip(stems).map(columns).collect();
        let features = |product: &Vec<usize>| {
            // The first factor varies fastest, as in a basis.
            product.iter().fold(vec![Vec::new()], |before: Vec<Vec<String>>, &id| {
                let extended = columns[id].iter().flat_map(|column| {
                    before.iter().map(|names| [names, std::slice::from_ref(column)].concat())
                });
                extended.collect()
            })
        };
        terms.products.iter().flat_map(features).collect()
    }

    fn names_of(&self, terms: &Terms) -> Vec<String> {
        let key = |factor: &Factor| (factor.short_name(), factor.is_categories());
        let mut uses: HashMap<(String, bool), usize> = HashMap::default();
        terms.factors.iter().for_each(|factor| *uses.entry(key(factor)).or_default() += 1);
        let stem = |factor: &Factor| {
            if uses[&key(factor)] == 1 { factor.short_name() } else { factor.to_string() }
        };
        let stems: Vec<String> = terms.factors.iter().map(stem).collect();
        self.columns_of(terms, &stems).iter().map(|columns| columns.join(":")).collect()
    }

    /// Returns the name of each feature of [`Design::basis`], such as `x`, `region[north]:x` or
    /// `spline(x)[3]`.
    pub fn feature_names(&self) -> Vec<String> {
        self.names_of(&self.layout.parts.mean)
    }

    /// Returns the name of each feature of [`Design::noise_basis`].
    pub fn noise_feature_names(&self) -> Vec<String> {
        self.layout.parts.noise.as_ref().map_or(Vec::new(), |terms| self.names_of(terms))
    }

    /// Returns, for each feature, the one of `other` that it is, or `None` if that has not seen its level.
    pub(crate) fn features_in(&self, other: &Self) -> Vec<Option<usize>> {
        let fold = self.fold();
        let keys = |design: &Self| {
            let terms = &design.layout.parts.mean;
            let stems: Vec<String> =
                terms.factors.iter().map(|factor| fold(&factor.to_string())).collect();
            let mut keys = design.columns_of(terms, &stems);
            keys.iter_mut().for_each(|key| key.sort_unstable());
            keys
        };
        let mut other = other.clone();
        for theirs in &mut other.variables {
            let Seen::Levels(levels) = &mut theirs.seen else { continue };
            let own = self.variables.iter().filter(|own| fold(&own.name) == fold(&theirs.name));
            let spellings = Spellings::of(own.flat_map(super::Variable::level_names));
            for (level, _) in levels {
                if let Some(spelling) = spellings.respelling(level) {
                    spelling.clone_into(level);
                }
            }
        }
        let places: HashMap<Vec<String>, usize> = keys(&other).into_iter().zip(0..).collect();
        keys(self).iter().map(|key| places.get(key).copied()).collect()
    }
}
