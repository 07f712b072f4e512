//! From a batch of a table's cells to a block of usable rows.

use std::sync::Arc;

use super::{Block, Design, layout::Layout};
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
}

/// A batch, sorted into the rows that can be used and those that cannot.
#[derive(Debug)]
pub(crate) struct Sifted {
    pub block: Block,
    /// Whether each row of the batch, up to a bad one, is in the block.
    pub used: Vec<bool>,
    /// How many rows lack a value.
    pub skipped: u64,
    /// In a stream with such rows, the target of every row of the batch.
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
        let is_read = |&index: &usize| {
            purpose != Purpose::Predict
                || index < layout.predictors
                || (layout.weights == Some(index)
                    && table.column(&layout.sources[index].name).is_ok())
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
        Self { layout, purpose, requests, sources }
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

        let mut used = vec![true; batch.rows()];
        let required = if self.purpose == Purpose::Learn { lanes.len() } else { layout.predictors };
        for lane in lanes[..required].iter().filter(|lane| has_gaps(lane)) {
            used.iter_mut().zip(lane).for_each(|(used, value)| *used &= !value.is_nan());
        }
        let skipped = used.iter().filter(|used| !**used).count() as u64;
        for lane in layout.weights.into_iter().chain(layout.counts) {
            for (used, weight) in used.iter_mut().zip(&mut lanes[lane]) {
                match self.purpose {
                    Purpose::Learn => *used &= *weight != 0.0,
                    // To a posterior, zero stands for the mean weight.
                    Purpose::Predict if weight.is_nan() => *weight = 0.0,
                    _ => {}
                }
            }
        }

        let mut block = Block {
            layout: Arc::clone(layout),
            lanes,
            levels: Arc::new(levels),
            lines: batch.lines().to_vec(),
            files: vec![(0, batch.place(0, None))],
        };
        let mut actuals = Vec::new();
        if used.contains(&false) {
            if self.purpose == Purpose::Stream {
                let column = |name: &str| block.variable(layout.number_lane(name));
                actuals = layout.parts.target.evaluate(used.len(), &column).into_owned();
            }
            block.retain(&used);
        }
        let fault = block.derive().err();
        if fault.is_some() {
            let bad = (0..used.len()).filter(|&row| used[row]).nth(block.rows());
            used.truncate(bad.unwrap_or(0));
        }
        Sifted { block, used, skipped, actuals, copied, fault }
    }
}

/// Does not stop early, so that the loop is vectorised.
fn has_gaps(lane: &[f64]) -> bool {
    pulp::Arch::new().dispatch(|| lane.iter().fold(false, |any, value| any | value.is_nan()))
}
