//! Which columns a formula reads, and what is computed from them. No row ever changes it.

use blr_formula::{Factor, Formula, Terms, Value};
use foldhash::HashMap;

use crate::error::Result;

/// A column of the table, read in one way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    pub name: String,
    pub is_levels: bool,
}

/// A formula with its names found and its terms multiplied out.
#[derive(Clone, Debug)]
pub(super) struct Parts {
    pub target: Value,
    pub mean: Terms,
    /// The terms that the noise depends on.
    pub noise: Option<Terms>,
    pub weights: Option<String>,
    pub counts: Option<String>,
}

/// A block holds one lane of numbers for each source, then one for each derived value.
#[derive(Debug)]
pub(super) struct Layout {
    pub formula: Formula,
    pub parts: Parts,
    /// Those that the terms need come first.
    pub sources: Vec<Source>,
    /// How many of the sources the terms need.
    pub predictors: usize,
    pub derived: Vec<Value>,
    /// The name and the lane of each input of the bases.
    pub inputs: Vec<(String, usize)>,
    pub target: usize,
    pub weights: Option<usize>,
    pub counts: Option<usize>,
    lanes: HashMap<Source, usize>,
    input_places: HashMap<String, usize>,
}

impl Layout {
    /// A row must also have a value in each of `also` to be used.
    pub(super) fn new(formula: &Formula, parts: Parts, also: &[Source]) -> Result<Self> {
        let target_text = parts.target.as_term();
        if parts.sides().any(|terms| terms.texts()[1..].contains(&target_text)) {
            let message = format!("the target {target_text} is among the terms; remove it");
            return Err(formula.fault(message).into());
        }
        if parts.mean.products.is_empty() && !parts.mean.intercept {
            return Err(formula.fault("there is no term and no intercept to fit").into());
        }
        let (mut sources, mut lanes) = (Vec::new(), HashMap::default());
        let mut read = |name: &str, is_levels: bool| {
            *lanes.entry(Source { name: name.to_owned(), is_levels }).or_insert_with_key(|source| {
                sources.push(source.clone());
                sources.len() - 1
            })
        };
        let mut predictors = 0;
        for factor in parts.factors() {
            for name in factor.value.columns() {
                predictors = predictors.max(read(name, factor.is_categories()) + 1);
            }
        }
        for name in parts.target.columns() {
            read(name, false);
        }
        let weights = parts.weights.as_deref().map(|name| read(name, false));
        let counts = parts.counts.as_deref().map(|name| read(name, false));
        for source in also {
            read(&source.name, source.is_levels);
        }

        let mut derived = Vec::new();
        let mut lane = |value: &Value, is_levels: bool| match value {
            Value::Column(name) => lanes[&Source { name: name.clone(), is_levels }],
            _ => {
                derived.push(value.clone());
                sources.len() + derived.len() - 1
            }
        };
        let (mut inputs, mut input_places) = (Vec::new(), HashMap::default());
        for factor in parts.factors() {
            input_places.entry(input_name(factor)).or_insert_with_key(|name| {
                inputs.push((name.clone(), lane(&factor.value, factor.is_categories())));
                inputs.len() - 1
            });
        }
        let target = lane(&parts.target, false);
        Ok(Self {
            formula: formula.clone(),
            parts,
            sources,
            predictors,
            derived,
            inputs,
            target,
            weights,
            counts,
            lanes,
            input_places,
        })
    }

    /// Returns the lane of a column that is read as numbers.
    pub(super) fn number_lane(&self, name: &str) -> usize {
        self.lanes[&Source { name: name.to_owned(), is_levels: false }]
    }

    /// Returns the place among the inputs of the one that `factor` is a function of.
    pub(super) fn input(&self, factor: &Factor) -> usize {
        self.input_places[&input_name(factor)]
    }

    /// Returns the inputs whose ranges the formula leaves to the data.
    pub(super) fn ranged_inputs(&self) -> Vec<usize> {
        let ranged = self.parts.factors().filter(|factor| factor.needs_range());
        let mut inputs: Vec<usize> = ranged.map(|factor| self.input(factor)).collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}

impl Parts {
    pub(super) fn sides(&self) -> impl Iterator<Item = &Terms> {
        std::iter::once(&self.mean).chain(&self.noise)
    }

    pub(super) fn factors(&self) -> impl Iterator<Item = &Factor> {
        self.sides().flat_map(|terms| &terms.factors)
    }
}

fn input_name(factor: &Factor) -> String {
    if factor.is_categories() { factor.to_string() } else { factor.value.to_string() }
}
