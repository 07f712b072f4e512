//! The mapping from a formula and a table to a basis and its rows.

mod align;
mod block;
mod features;
mod gather;
mod layout;
mod levels;
mod names;
mod reader;
mod remote;
mod saved;
mod scales;
mod tally;
mod terms;
mod unseen;
mod unusual;
mod variable;
mod walk;

use std::{collections::BTreeMap, sync::Arc};

use blr::{Basis, MAX_VALUE};
use blr_formula::{Formula, Shape, Value};
use blr_text::message;
use layout::{Layout, Parts};
use levels::Order;
use names::TableNames;

use crate::{
    error::{Error, Result},
    read::{Kind, MAX_LEVELS, Place, Position, Problem, ReadError, Table},
};

pub use block::Block;
pub(crate) use layout::Source;
pub(crate) use reader::{Purpose, Reader, Sifted};
pub(crate) use remote::Outlying;
pub use remote::Remote;
pub use tally::Tally;
pub use unseen::NewLevels;
pub(crate) use unusual::{Oddity, Unusual};
pub use variable::{Extent, Seen, Variable};

/// How the rows of a table become features: the terms of a formula, with the ranges and the
/// levels that the data gave them.
#[derive(Clone, Debug)]
pub struct Design {
    layout: Arc<Layout>,
    /// One for each source of the layout.
    variables: Vec<Variable>,
    /// The range in the first fit of each input whose basis needs one.
    ranges: BTreeMap<String, [f64; 2]>,
    /// The typical row that products are taken about. It is empty if they are taken about zero.
    anchor: BTreeMap<String, f64>,
    /// The columns that are categories only because the table being fitted starts with words.
    inferred: Vec<String>,
    basis: Basis,
    noise_basis: Option<Basis>,
    /// A choice for one use of the model, which its file does not keep.
    pub(crate) new_levels: NewLevels,
}

/// What a design is made from, beside its table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan<'a> {
    pub formula: &'a Formula,
    /// A second set of terms, for the noise.
    pub noise: Option<&'a Formula>,
    pub weights: Option<&'a str>,
    pub counts: Option<&'a str>,
    /// The design to take ranges and scales from.
    pub like: Option<&'a Design>,
    /// Whether the prior is stated by position, so that terms stay as they were written and levels
    /// sorted. Otherwise they come in the order of R's `lm`.
    pub is_positional: bool,
    /// More columns in which a row must have a value.
    pub also: &'a [Source],
}

impl Design {
    /// Finds the plan's columns in `table`, and reads no row. The bases are still to be made.
    pub(crate) fn bind(plan: Plan<'_>, table: &Table) -> Result<Self> {
        let mut names = TableNames::new(table, plan.like.map_or(&[], Self::variables));
        let target = plan.formula.target(&mut names)?;
        let weights = plan.weights.map(|text| names.weighting(text)).transpose()?;
        let counts = plan.counts.map(|text| names.weighting(text)).transpose()?;
        names.reserve();
        let mut mean = plan.formula.terms(&mut names)?;
        if !plan.is_positional {
            mean.sort_by_degree();
        }
        let noise = plan.noise.map(|noise| noise.terms(&mut names)).transpose()?;
        let layout =
            Layout::new(plan.formula, Parts { target, mean, noise, weights, counts }, plan.also)?;

        let (mut variables, mut inferred) = (Vec::new(), Vec::new());
        for (index, Source { name, is_levels }) in layout.sources.iter().enumerate() {
            let column = table.column(name)?;
            let kind = column.kind;
            let seen = match kind {
                _ if *is_levels => Seen::Levels(Vec::new()),
                Kind::Date => Seen::Dates(Extent::default()),
                _ => Seen::Numbers(Extent::default()),
            };
            let mut order = Order::default();
            if *is_levels && layout.is_input(index) {
                if kind == Kind::Text && !plan.formula.declares_categories(name) {
                    inferred.push(name.clone());
                }
                let own = layout.parts.factors().filter(|factor| factor.short_name() == *name);
                order.reference = own.filter_map(|factor| factor.reference.clone()).next();
                let declared = column.declared_levels.as_ref().filter(|_| !plan.is_positional);
                order.declared = declared.cloned().unwrap_or_default();
            }
            variables.push(Variable { name: name.clone(), seen, order });
        }
        Ok(Self { inferred, ..Self::assemble(layout, variables) })
    }

    /// Returns the design of no rows. Ranges and scales come from the plan, or else from passes
    /// over `table` if `may_scan`.
    pub(crate) fn new(plan: Plan<'_>, table: &Table, may_scan: bool) -> Result<Self> {
        let mut design = Self::bind(plan, table)?;
        if let Some(like) = plan.like {
            let mut known = design.by_own_names(&like.ranges);
            let ranged = design.layout.ranged_inputs().into_iter();
            design.ranges = ranged
                .filter_map(|input| known.remove_entry(&design.layout.inputs[input].0))
                .collect();
            for scaled in Arc::clone(&design.layout).unknown_scales() {
                if let Some(scaling) = like.scaling(&scaled.to_string()) {
                    design.fix_scale(scaled, scaling);
                }
            }
        } else if may_scan {
            design.scan_scales(table)?;
            design.scan_ranges(table)?;
        }
        design.expect_scales()?;
        design.rebuild()?;
        Ok(design)
    }

    fn assemble(layout: Layout, variables: Vec<Variable>) -> Self {
        Self {
            layout: Arc::new(layout),
            variables,
            ranges: BTreeMap::new(),
            anchor: BTreeMap::new(),
            inferred: Vec::new(),
            basis: Basis::default(),
            noise_basis: None,
            new_levels: NewLevels::default(),
        }
    }

    /// Returns the formula as it was given.
    pub fn formula(&self) -> &Formula {
        &self.layout.formula
    }

    /// Returns the target as a label: a column's name, or a transform such as `log(y)`.
    pub fn target_name(&self) -> String {
        match &self.layout.parts.target {
            Value::Column(name) => name.clone(),
            target => target.to_string(),
        }
    }

    /// Tells whether the formula has an intercept.
    pub fn has_intercept(&self) -> bool {
        self.layout.parts.mean.intercept
    }

    /// Returns the column or the expression of the precision weights.
    pub fn weights(&self) -> Option<&str> {
        self.layout.parts.weights.as_ref().map(|given| given.text.as_str())
    }

    /// Returns the column or the expression of the counts.
    pub fn counts(&self) -> Option<&str> {
        self.layout.parts.counts.as_ref().map(|given| given.text.as_str())
    }

    /// Returns every column that is read: the predictors, then those of the target and the weights.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Returns the first of the [variables](Design::variables): those that the terms are made from.
    pub fn predictors(&self) -> &[Variable] {
        &self.variables[..self.layout.predictors]
    }

    /// Returns the basis of the formula's terms, whose inputs a [`Block`] holds.
    pub fn basis(&self) -> &Basis {
        &self.basis
    }

    /// Returns the basis of the terms that the noise depends on, over the same inputs.
    pub fn noise_basis(&self) -> Option<&Basis> {
        self.noise_basis.as_ref()
    }

    /// Returns made-up rows to predict at, from a column for each of the
    /// [predictors](Design::predictors), with codes for levels.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] unless each predictor has a column of `rows` values, and [`Error::Row`]
    /// where a transform is not finite.
    pub fn block(&self, rows: usize, mut predictors: Vec<Vec<f64>>) -> Result<Block> {
        if predictors.len() != self.layout.predictors
            || predictors.iter().any(|column| column.len() != rows)
        {
            return Err(Error::Setting(message!("each predictor needs {rows} values")));
        }
        predictors.resize(self.variables.len(), Vec::new());
        let level_names = |variable: &Variable| variable.level_names().map(str::to_owned).collect();
        let source = "the points to predict".to_owned();
        let mut block = Block {
            layout: Arc::clone(&self.layout),
            lanes: predictors,
            levels: Arc::new(self.variables.iter().map(level_names).collect()),
            lines: (1..=rows as u64).collect(),
            files: vec![(0, Place { source, position: Some(Position::Row(1)), column: None })],
        };
        block.derive().map(|()| block)
    }

    /// Returns each input of the bases as it is written in a formula, and whether it holds categories.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, bool)> {
        let is_levels =
            |lane: usize| self.sources().get(lane).is_some_and(|source| source.is_levels);
        self.layout.inputs.iter().map(move |(name, lane)| (name.as_str(), is_levels(*lane)))
    }

    /// Tells whether the formula has more than a straight line in one of those inputs.
    pub fn is_curved_in(&self, input: &str) -> bool {
        let mut factors = self.layout.parts.mean.factors.iter();
        factors.any(|factor| {
            !matches!(factor.shape, Shape::Power(1)) && factor.value.to_string() == input
        })
    }

    pub(crate) fn target_columns(&self) -> Vec<&str> {
        self.layout.parts.target.columns().into_iter().map(|column| column.0).collect()
    }

    pub(crate) fn sources(&self) -> &[Source] {
        &self.layout.sources
    }

    pub(crate) fn has_categories(&self) -> bool {
        self.layout.parts.factors().any(blr_formula::Factor::is_categories)
    }

    pub(crate) fn has_products(&self) -> bool {
        let parts = &self.layout.parts;
        parts.sides().flat_map(|terms| &terms.products).any(|product| product.len() > 1)
            || parts.factors().any(|factor| matches!(factor.shape, Shape::Power(2..)))
    }

    pub(crate) fn anchor(&self) -> &BTreeMap<String, f64> {
        &self.anchor
    }

    /// Returns each numeric input's median in the first rows of `blocks`.
    pub(crate) fn typical_row(&self, blocks: &[Block]) -> BTreeMap<String, f64> {
        let median = |(input, (name, _)): (usize, (&str, bool))| {
            let values = blocks.iter().flat_map(|block| block.input(input));
            let mut values: Vec<f64> = values.copied().take(1001).collect();
            values.sort_unstable_by(f64::total_cmp);
            Some((name.to_owned(), values.get(values.len() / 2)?.clamp(-MAX_VALUE, MAX_VALUE)))
        };
        let numeric = self.inputs().enumerate().filter(|(_, (_, is_levels))| !is_levels);
        numeric.filter_map(median).collect()
    }

    /// Adds what more rows of `source` held to `variables`, and refuses too many levels.
    pub(crate) fn observe(variables: &mut [Variable], seen: &[Seen], source: &str) -> Result<()> {
        for (variable, seen) in variables.iter_mut().zip(seen) {
            variable.seen.merge(seen, &variable.order);
            if variable.seen.levels().len() > MAX_LEVELS {
                let column = Some(variable.name.clone());
                let place = Place { source: source.to_owned(), position: None, column };
                return Err(ReadError::new(place, Problem::TooManyLevels).into());
            }
        }
        Ok(())
    }

    /// Returns the design with other levels or another anchor.
    pub(crate) fn with(
        &self,
        variables: Vec<Variable>,
        anchor: BTreeMap<String, f64>,
    ) -> Result<Self> {
        let mut design = Self { variables, anchor, ..self.clone() };
        design.rebuild().map(|()| design)
    }

    /// Gives the variables to add rows to, which must bring no new level.
    pub(crate) fn variables_mut(&mut self) -> &mut [Variable] {
        &mut self.variables
    }
}
