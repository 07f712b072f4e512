//! From a batch of a table's cells to a block of usable rows.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Block, Design, layout::Layout, levels::Spellings, tally::Respelled};
use crate::{
    error::{Error, Result},
    read::{Batch, Categories, Reading, Request, Table, Texts, Values},
};

/// What rows are read for, which decides the values that they must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Every value, and a weight above zero.
    Learn,
    /// The predictors. The precision weight is read if the table has it.
    Predict,
    /// The predictors. Other values are NaN where they are missing.
    Stream,
}

#[derive(Debug)]
pub(crate) struct Reader {
    layout: Arc<Layout>,
    purpose: Purpose,
    /// Those for the sources, then those for cells that are copied.
    pub requests: Vec<Request>,
    /// The source of each of the first requests.
    sources: Vec<usize>,
    /// The levels that each source is known to have. A first fit knows none.
    spellings: Vec<Spellings>,
    is_first_fit: bool,
}

/// A batch, sorted into the rows that can be used and those that cannot.
#[derive(Debug)]
pub(crate) struct Sifted {
    pub block: Block,
    /// Whether each row of the batch, up to a bad one, is in the block.
    pub used: Vec<bool>,
    /// How many rows lack a value.
    pub skipped: u64,
    /// Each column that lacks a value, and the rows of the batch in which it does.
    pub gaps: Vec<(String, Vec<usize>)>,
    pub respelled: Respelled,
    /// In a first fit, the levels in the batch of each column that a condition compares.
    pub compared: BTreeMap<String, BTreeSet<String>>,
    /// In a stream with rows that lack a value, the target of every row of the batch.
    pub actuals: Vec<f64>,
    /// The cells to copy, for every row of the batch.
    pub copied: Vec<Texts>,
    /// What is wrong with the row after these.
    pub fault: Option<Error>,
}

impl Sifted {
    /// Fails if any row of the batch was bad.
    pub(crate) fn whole(mut self) -> Result<Self> {
        self.fault.take().map_or(Ok(self), Err)
    }
}

impl Reader {
    pub(crate) fn new(design: &Design, table: &Table, purpose: Purpose, copy: &[Request]) -> Self {
        let layout = Arc::clone(&design.layout);
        let mut weighing =
            layout.parts.weights.as_ref().map_or(Vec::new(), |own| own.value.columns());
        if weighing.iter().any(|(name, _)| table.column(name).is_err()) {
            weighing.clear();
        }
        let is_read = |&index: &usize| {
            let source = &layout.sources[index];
            purpose != Purpose::Predict
                || index < layout.predictors
                || weighing.contains(&(&source.name, source.is_levels))
        };
        let sources: Vec<usize> = (0..layout.sources.len()).filter(is_read).collect();
        let request = |&index: &usize| {
            let source = &layout.sources[index];
            let reading = match source.is_levels {
                false => Reading::Number,
                true if design.inferred.contains(&source.name) => Reading::InferredCategory,
                true => Reading::Category,
            };
            let dates = (!source.is_levels).then_some(design.variables[index].seen.is_dates());
            Request { dates, ..Request::new(&source.name, reading) }
        };
        let requests = sources.iter().map(request).chain(copy.iter().cloned()).collect();
        let is_first_fit = purpose == Purpose::Learn
            && design.variables.iter().all(|variable| variable.seen.levels().is_empty());
        let known =
            |source| if is_first_fit { Spellings::default() } else { design.spellings(source) };
        let spellings = (0..layout.sources.len()).map(known).collect();
        Self { layout, purpose, requests, sources, spellings, is_first_fit }
    }

    /// As [`Reader::sift`], for a stream, in which the first spelling to be learned is the level's.
    pub(crate) fn sift_next(&mut self, batch: Batch) -> Sifted {
        let is_whole = |&row: &usize| {
            batch.columns().iter().all(|values| match values {
                Values::Numbers(numbers) => !numbers[row].is_nan(),
                Values::Categories(categories) => categories.get(row).is_some(),
                Values::Texts(_) => true,
            })
        };
        for (values, &source) in batch.columns().iter().zip(&self.sources) {
            let spellings = &mut self.spellings[source];
            if let Values::Categories(categories) = values
                && !categories.levels.iter().all(|level| spellings.knows(level))
            {
                for level in
                    (0..batch.rows()).filter(is_whole).filter_map(|row| categories.get(row))
                {
                    if !spellings.knows(level) {
                        spellings.add(level);
                    }
                }
            }
        }
        self.sift(batch)
    }

    /// Gives each level the model's spelling, and returns the first change in each column.
    fn respell(&self, levels: &mut [Vec<String>]) -> Respelled {
        let mut respelled = Respelled::new();
        for ((cells, spellings), source) in
            levels.iter_mut().zip(&self.spellings).zip(&self.layout.sources)
        {
            for cell in cells {
                if let Some(level) = spellings.respelling(cell) {
                    let written = std::mem::replace(cell, level.to_owned());
                    respelled.entry(source.name.clone()).or_insert([written, level.to_owned()]);
                }
            }
        }
        respelled
    }

    pub(crate) fn sift(&self, mut batch: Batch) -> Sifted {
        let layout = &self.layout;
        let mut lanes = vec![Vec::new(); layout.sources.len()];
        let (mut levels, mut copied) = (vec![Vec::new(); lanes.len()], Vec::new());
        for (request, values) in batch.take_columns().into_iter().enumerate() {
            match values {
                Values::Numbers(numbers) => lanes[self.sources[request]] = numbers,
                Values::Categories(Categories { codes, levels: names }) => {
                    let number =
                        |code| if code == Categories::MISSING { f64::NAN } else { f64::from(code) };
                    lanes[self.sources[request]] = codes.into_iter().map(number).collect();
                    levels[self.sources[request]] = names;
                }
                Values::Texts(texts) => copied.push(texts),
            }
        }

        let respelled = self.respell(&mut levels);
        let compared = layout.compared.iter().filter(|_| self.is_first_fit).map(|&(source, _)| {
            (layout.sources[source].name.clone(), levels[source].iter().cloned().collect())
        });
        let compared = compared.collect();

        let (mut used, mut gaps) = (vec![true; batch.rows()], Vec::new());
        let required = if self.purpose == Purpose::Learn { lanes.len() } else { layout.predictors };
        let needed = if self.purpose == Purpose::Predict { required } else { lanes.len() };
        for (index, lane) in lanes[..needed].iter().enumerate().filter(|lane| has_gaps(lane.1)) {
            let rows = Vec::from_iter((0..lane.len()).filter(|&row| lane[row].is_nan()));
            rows.iter().for_each(|&row| used[row] &= index >= required);
            gaps.push((layout.sources[index].name.clone(), rows));
        }
        let skipped = used.iter().filter(|used| !**used).count() as u64;

        let mut block = Block {
            layout: Arc::clone(layout),
            lanes,
            levels: Arc::new(levels),
            lines: batch.lines().to_vec(),
            files: vec![(0, batch.place(0, None))],
        };
        if self.purpose == Purpose::Learn {
            for given in layout.parts.weights.iter().chain(&layout.parts.counts) {
                let weights = block.evaluate(&given.value);
                used.iter_mut().zip(&*weights).for_each(|(used, weight)| *used &= *weight != 0.0);
            }
        }
        let mut actuals = Vec::new();
        if used.contains(&false) {
            if self.purpose == Purpose::Stream {
                actuals = block.evaluate(&layout.parts.target).into_owned();
            }
            block.retain(&used);
        }
        let fault = block.derive().err();
        if fault.is_some() {
            let bad = (0..used.len()).filter(|&row| used[row]).nth(block.rows());
            used.truncate(bad.unwrap_or(0));
        }
        if let Some(lane) = layout.weights.filter(|_| self.purpose == Purpose::Predict) {
            // To a posterior, zero stands for the mean weight.
            block.lanes[lane]
                .iter_mut()
                .filter(|weight| weight.is_nan())
                .for_each(|weight| *weight = 0.0);
        }
        Sifted { block, used, skipped, gaps, respelled, compared, actuals, copied, fault }
    }
}

/// Does not stop early, so that the loop is vectorised.
fn has_gaps(lane: &[f64]) -> bool {
    pulp::Arch::new().dispatch(|| lane.iter().fold(false, |any, value| any | value.is_nan()))
}
