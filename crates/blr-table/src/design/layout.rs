//! Which columns a formula reads, and what is computed from them. No row that is learned changes it.

use std::collections::BTreeMap;

use blr_formula::{Factor, Formula, Terms, Value};
use blr_text::{Remedy, message};
use foldhash::HashMap;

use crate::error::{Error, Result};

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
    pub weights: Option<Weighting>,
    pub counts: Option<Weighting>,
}

/// The weights or the counts of the rows.
#[derive(Clone, Debug)]
pub(super) struct Weighting {
    /// A column's name or an expression, as it was given.
    pub text: String,
    pub value: Value,
}

/// A block holds one lane of numbers for each source, then one for each derived value.
#[derive(Clone, Debug)]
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
    /// The lane of the formula's left side.
    pub actual: usize,
    /// The lane of the sum of the offsets.
    pub offset: Option<usize>,
    /// The lane of the left side less the offsets.
    pub target: usize,
    pub weights: Option<usize>,
    pub counts: Option<usize>,
    /// The sources of the weights and the counts.
    pub weighing: Vec<usize>,
    /// Each level that a condition names, after its source.
    pub compared: Vec<(usize, String)>,
    /// The centre and the spread of each `scale()` that takes one of them from the first fit.
    pub scales: BTreeMap<String, [f64; 2]>,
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
        if parts.noise.as_ref().is_some_and(|noise| !noise.offsets.is_empty()) {
            return Err(Error::Setting(message!(
                "the terms of the noise take no offset; pass a known precision to {}",
                Remedy::Weights
            )));
        }
        let (mut sources, mut lanes) = (Vec::new(), HashMap::default());
        let mut read = |name: &str, is_levels: bool| {
            *lanes.entry(Source { name: name.to_owned(), is_levels }).or_insert_with_key(|source| {
                sources.push(source.clone());
                sources.len() - 1
            })
        };
        let mut read_all = |value: &Value, is_categories: bool| -> Vec<usize> {
            let columns = value.columns().into_iter();
            columns.map(|(name, is_levels)| read(name, is_levels || is_categories)).collect()
        };
        let factors = parts.factors().map(|factor| (&factor.value, factor.is_categories()));
        let offsets = parts.mean.offsets.iter().map(|offset| (offset, false));
        let used = factors.chain(offsets).flat_map(|(value, levels)| read_all(value, levels));
        let predictors = used.max().map_or(0, |last| last + 1);
        read_all(&parts.target, false);
        let weighing = parts.weightings().flat_map(|value| read_all(value, false)).collect();
        let mut compared = Vec::new();
        for part in parts.values().flat_map(Value::parts) {
            if let Value::Level { column, level, .. } = part {
                compared.push((read(column, true), level.clone()));
            }
        }
        compared.sort_unstable();
        compared.dedup();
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
        let (actual, offsets) = (lane(&parts.target, false), &parts.mean.offsets);
        let offset = Value::joined("+", offsets.clone()).map(|sum| lane(&sum, false));
        let net = Value::joined("-", [std::slice::from_ref(&parts.target), offsets].concat());
        let target = offset.and(net).map_or(actual, |net| lane(&net, false));
        let [weights, counts] = [&parts.weights, &parts.counts]
            .map(|given| given.as_ref().map(|given| lane(&given.value, false)));
        Ok(Self {
            formula: formula.clone(),
            parts,
            sources,
            predictors,
            derived,
            inputs,
            actual,
            offset,
            target,
            weights,
            counts,
            weighing,
            compared,
            scales: BTreeMap::new(),
            lanes,
            input_places,
        })
    }

    /// Returns the lane of a column that is read as levels, or as numbers.
    pub(super) fn lane(&self, name: &str, is_levels: bool) -> usize {
        self.lanes[&Source { name: name.to_owned(), is_levels }]
    }

    /// Tells whether a source is the input of a term, and not only used in computing one.
    pub(super) fn is_input(&self, source: usize) -> bool {
        self.inputs.iter().any(|input| input.1 == source)
    }

    /// Returns the levels of a source that conditions name.
    pub(super) fn compared_in(&self, source: usize) -> impl Iterator<Item = &str> {
        self.compared.iter().filter(move |named| named.0 == source).map(|named| named.1.as_str())
    }

    /// Tells whether every `scale()` in `value` has its numbers.
    pub(super) fn can_compute(&self, value: &Value) -> bool {
        value.open_scales().iter().all(|scaled| self.scales.contains_key(&scaled.to_string()))
    }

    /// Returns each `scale()` that still lacks a number.
    pub(super) fn unknown_scales(&self) -> Vec<&Value> {
        let open = self.derived.iter().flat_map(Value::open_scales);
        open.filter(|scaled| !self.can_compute(scaled)).collect()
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

    fn weightings(&self) -> impl Iterator<Item = &Value> {
        self.weights.iter().chain(&self.counts).map(|given| &given.value)
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.sides().flat_map(Terms::values).chain([&self.target]).chain(self.weightings())
    }

    pub(super) fn factors(&self) -> impl Iterator<Item = &Factor> {
        self.sides().flat_map(|terms| &terms.factors)
    }
}

fn input_name(factor: &Factor) -> String {
    if factor.is_categories() { factor.to_string() } else { factor.value.to_string() }
}
