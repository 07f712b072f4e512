//! The few values of each input that lie far from all its others, found in one reading and constant memory.

use std::sync::Arc;

use super::{Block, Design, Extent, Seen};

/// A value is remote if the gap to the others is more than this many times their range: Dixon's ratio (1950).
const LEAST_GAP: f64 = 2.0;

/// More distinct values than this are a tail or a cluster, and no slips.
const MOST_VALUES: usize = 4;

/// From this many rows, an input with one usual value is a flag, and its other value is usual too.
const FLAG_ROWS: u64 = 32;

/// The remote values of a design's inputs among some rows.
#[derive(Clone, Debug, Default)]
pub struct Remote(Vec<Reach>);

/// The values of one input.
#[derive(Clone, Debug, Default)]
struct Reach {
    rows: u64,
    sum: f64,
    /// The range of all but the remote ones.
    bulk: Option<[f64; 2]>,
    far: Vec<Far>,
}

#[derive(Clone, Debug)]
struct Far {
    value: f64,
    rows: u64,
    /// The first row that has it, and the block of that row, once that is picked out.
    row: usize,
    block: Option<Arc<Block>>,
}

/// One remote value.
pub(crate) struct Outlying {
    pub input: usize,
    pub value: f64,
    /// The range of the other values, and the gap to them in units of that.
    pub bulk: [f64; 2],
    pub gap: f64,
    /// How many rows have it, and the first of them.
    pub rows: u64,
    pub first: Block,
}

impl Remote {
    /// Starts from the ranges that `design` has seen, which count as usual.
    pub(crate) fn after(design: &Design) -> Self {
        let reach = |(_, lane): &(String, usize)| {
            let extent = design.variables().get(*lane).and_then(|own| own.seen.extent());
            extent.filter(|extent| extent.rows > 0).map(Reach::spanning).unwrap_or_default()
        };
        Self(design.layout.inputs.iter().map(reach).collect())
    }

    /// Returns the ranges alone. A block that stays near them need not be searched.
    pub(crate) fn ranges(&self) -> Vec<Option<[f64; 2]>> {
        self.0.iter().map(|reach| reach.bulk).collect()
    }

    /// Adds the next rows.
    pub fn add(&mut self, block: &Block) {
        self.merge(Self::of(block, &[], &self.ranges()));
    }

    /// Searches `block`. What has been `seen` of it and the `ranges` of earlier rows only save work.
    pub(crate) fn of(block: &Block, seen: &[Seen], ranges: &[Option<[f64; 2]>]) -> Self {
        let reach = |(input, (_, lane)): (usize, &(String, usize))| {
            if block.layout.sources.get(*lane).is_some_and(|source| source.is_levels) {
                return Reach::default();
            }
            let (values, known) = (block.input(input), seen.get(*lane).and_then(Seen::extent));
            let extent = known.copied().unwrap_or_else(|| Extent::of(values));
            let holds = |bulk| is_near(bulk, extent.least) && is_near(bulk, extent.greatest);
            let is_usual = ranges.get(input).is_some_and(|bulk| bulk.is_some_and(holds));
            if is_usual { Reach::spanning(&extent) } else { Reach::of(values, &extent) }
        };
        let mut all = Vec::from_iter(block.layout.inputs.iter().enumerate().map(reach));
        let mut rows = Vec::from_iter(all.iter().flat_map(|reach| &reach.far).map(|far| far.row));
        rows.sort_unstable();
        rows.dedup();
        let picked = (!rows.is_empty()).then(|| Arc::new(block.picked(&rows)));
        for far in all.iter_mut().flat_map(|reach| &mut reach.far) {
            (far.row, far.block) = (rows.partition_point(|&row| row < far.row), picked.clone());
        }
        Self(all)
    }

    pub(crate) fn merge(&mut self, later: Self) {
        self.0.resize_with(later.0.len(), Reach::default);
        for (own, later) in self.0.iter_mut().zip(later.0) {
            own.rows += later.rows;
            own.sum += later.sum;
            later.bulk.into_iter().flatten().for_each(|end| own.widen(end));
            later.far.into_iter().for_each(|far| own.offer(far));
            own.settle(own.rows >= FLAG_ROWS);
        }
    }

    /// Returns the `most` remote values, the farthest first.
    pub(crate) fn values(&self, most: usize) -> Vec<Outlying> {
        let mut found = Vec::new();
        // The range of two or three values is too often small by chance.
        for (input, reach) in self.0.iter().enumerate().filter(|(_, reach)| reach.rows >= 5) {
            let mut reach = reach.clone();
            reach.settle(true);
            // The few amounts in a column of zeros are to be measured by each other.
            if reach.far.len() > 1 && reach.is_sparse() {
                reach.far.split_off(1).iter().for_each(|far| reach.widen(far.value));
                reach.settle(false);
            }
            let Some(bulk) = reach.bulk else { continue };
            let ratio = |far: &Far| gap(bulk, far.value) / (bulk[1] - bulk[0]);
            found.extend(reach.far.into_iter().map(|far| (ratio(&far), input, bulk, far)));
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let outlying = |(gap, input, bulk, far): (f64, usize, [f64; 2], Far)| {
            let first = far.block?.slice(far.row..far.row + 1);
            Some(Outlying { input, value: far.value, bulk, gap, rows: far.rows, first })
        };
        found.into_iter().take(most).filter_map(outlying).collect()
    }
}

fn gap([least, greatest]: [f64; 2], value: f64) -> f64 {
    (least - value).max(value - greatest)
}

fn is_near(bulk: [f64; 2], value: f64) -> bool {
    gap(bulk, value) <= LEAST_GAP * (bulk[1] - bulk[0])
}

impl Reach {
    fn spanning(extent: &Extent) -> Self {
        Self {
            rows: extent.rows,
            sum: extent.sum,
            bulk: Some([extent.least, extent.greatest]),
            far: Vec::new(),
        }
    }

    /// Grows the bulk outward from a value that is typical.
    fn of(values: &[f64], extent: &Extent) -> Self {
        const RUN: usize = 16;
        let mut sample = Vec::from_iter(values.iter().step_by(values.len() / 7 + 1).copied());
        let mut reach = Self { bulk: median(&mut sample), ..Self::spanning(extent) };
        for (run, values) in values.chunks(RUN).enumerate() {
            // It does not stop early, so that the loop is vectorised.
            let holds = |[least, greatest]: [f64; 2]| {
                values.iter().fold(true, |all, &x| all & (least <= x) & (x <= greatest))
            };
            if !reach.bulk.is_some_and(holds) {
                for (row, &value) in (run * RUN..).zip(values) {
                    reach.offer(Far { value, rows: 1, row, block: None });
                }
            }
        }
        reach.settle(false);
        reach
    }

    /// Tells whether the mean of the bulk lies in the last twentieth of its range, at either end.
    fn is_sparse(&self) -> bool {
        let less = |(sum, rows): (f64, u64), far: &Far| {
            (sum - far.value * far.rows as f64, rows - far.rows)
        };
        let (sum, rows) = self.far.iter().fold((self.sum, self.rows), less);
        self.bulk
            .is_some_and(|bulk| gap(bulk, sum / rows as f64).abs() < (bulk[1] - bulk[0]) / 20.0)
    }

    #[inline]
    fn widen(&mut self, value: f64) {
        let [least, greatest] = self.bulk.unwrap_or([value; 2]);
        self.bulk = Some([least.min(value), greatest.max(value)]);
    }

    #[inline]
    fn offer(&mut self, far: Far) {
        if self.bulk.is_some_and(|bulk| is_near(bulk, far.value)) {
            self.widen(far.value);
        } else if let Some(same) = self.far.iter_mut().find(|own| own.value == far.value) {
            same.rows += far.rows;
        } else {
            self.far.push(far);
            self.settle(false);
        }
    }

    /// Takes the nearest value into the bulk while it is not remote, or there are too many, or the bulk
    /// `needs_range` and has none.
    fn settle(&mut self, needs_range: bool) {
        if self.bulk.is_none() {
            self.bulk = median(&mut Vec::from_iter(self.far.iter().map(|far| far.value)));
        }
        while let Some(bulk) = self.bulk {
            self.far.sort_by(|a, b| gap(bulk, b.value).total_cmp(&gap(bulk, a.value)));
            let must = self.far.len() > MOST_VALUES || (needs_range && bulk[0] == bulk[1]);
            let Some(nearest) = self.far.pop_if(|far| must || is_near(bulk, far.value)) else {
                return;
            };
            self.widen(nearest.value);
        }
    }
}

/// Returns the range that holds only the median of three or more values.
fn median(values: &mut [f64]) -> Option<[f64; 2]> {
    values.sort_by(f64::total_cmp);
    (values.len() >= 3).then(|| [values[values.len() / 2]; 2])
}

impl Block {
    /// Returns a copy of the `rows`, which ascend.
    fn picked(&self, rows: &[usize]) -> Self {
        let lane =
            |lane: &Vec<f64>| rows.iter().filter_map(|&row| lane.get(row).copied()).collect();
        let before = |first: usize| rows.partition_point(|&row| row < first);
        Self {
            layout: Arc::clone(&self.layout),
            lanes: self.lanes.iter().map(lane).collect(),
            levels: Arc::clone(&self.levels),
            lines: rows.iter().map(|&row| self.lines[row]).collect(),
            files: self.files.iter().map(|file| (before(file.0), file.1.clone())).collect(),
        }
    }
}
