//! Some rows of a table, as the numbers that a model works on.

use std::{borrow::Cow, ops::Range, sync::Arc};

use blr::{Rows, Weights};
use blr_formula::{Cells, Value, literal};
use blr_text::{Remedy, listed, message, named};

use super::{
    layout::Layout,
    variable::{Extent, Seen, Variable},
};
use crate::{
    error::{Error, Result},
    read::{Place, Position},
};

/// Rows that a model can use. As [`Rows`] it gives the inputs of the design's bases, so their
/// features are `design.basis().of(&block)`.
#[derive(Clone, Debug)]
pub struct Block {
    pub(super) layout: Arc<Layout>,
    /// A lane that was not asked for is empty.
    pub(super) lanes: Vec<Vec<f64>>,
    /// What the codes of each source stand for, until they are made the design's.
    pub(super) levels: Arc<Vec<Vec<String>>>,
    pub(super) lines: Vec<u64>,
    /// The first row from each file, and that file.
    pub(super) files: Vec<(usize, Place)>,
}

impl Block {
    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Returns the line (or row number) of each row in its file, counted from 1.
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }

    /// Returns the file and the line of `row`.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn place(&self, row: usize) -> Place {
        let mut place = self.files[self.files.partition_point(|file| file.0 <= row) - 1].1.clone();
        if let Some(Position::Line(line) | Position::Row(line)) = &mut place.position {
            *line = self.lines[row];
        }
        place
    }

    /// Returns the values of one of the design's [variables](super::Design::variables), with codes
    /// for levels.
    ///
    /// # Panics
    ///
    /// If there is no such variable.
    pub fn variable(&self, index: usize) -> &[f64] {
        &self.lanes[..self.layout.sources.len()][index]
    }

    /// Returns the formula's left side, which predictions are of. Rows that are only to be
    /// predicted have none.
    pub fn actuals(&self) -> &[f64] {
        &self.lanes[self.layout.actual]
    }

    /// Returns what the formula adds to each row's prediction, or nothing if it has no offset.
    pub fn offsets(&self) -> &[f64] {
        self.layout.offset.map_or(&[], |lane| &self.lanes[lane])
    }

    /// Adds the offsets to values of the terms: a row for each row here, and any number of columns.
    pub fn add_offsets(&self, values: &mut blr::Matrix) {
        for column in 0..values.columns() {
            for (row, offset) in self.offsets().iter().enumerate() {
                values[(row, column)] += offset;
            }
        }
    }

    /// Returns what the terms are fitted to: the [actuals](Block::actuals) less any offset. Rows that are only to be predicted have none.
    pub fn targets(&self) -> &[f64] {
        &self.lanes[self.layout.target]
    }

    /// Returns the precision weights and the counts.
    pub fn weights(&self) -> Weights<'_> {
        let lane = |lane: Option<usize>| {
            lane.map(|lane| self.lanes[lane].as_slice()).filter(|lane| !lane.is_empty())
        };
        Weights { precisions: lane(self.layout.weights), counts: lane(self.layout.counts) }
    }

    /// Returns the rows that come from each file, with its name.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let ends = self.files.iter().skip(1).map(|file| file.0).chain([self.rows()]);
        let clip = |row: usize| row.min(self.rows());
        (self.files.iter().zip(ends))
            .map(move |((first, place), end)| (clip(*first)..clip(end), place.source.as_str()))
    }

    pub(crate) fn input(&self, input: usize) -> &[f64] {
        &self.lanes[self.layout.inputs[input].1]
    }

    /// Returns a copy of some of the rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let part = |lane: &Vec<f64>| lane.get(rows.clone()).unwrap_or_default().to_vec();
        let file =
            |(first, place): &(usize, Place)| (first.saturating_sub(rows.start), place.clone());
        Self {
            layout: Arc::clone(&self.layout),
            lanes: self.lanes.iter().map(part).collect(),
            levels: Arc::clone(&self.levels),
            lines: self.lines[rows.clone()].to_vec(),
            files: self.files.iter().map(file).collect(),
        }
    }

    /// Returns the rows of blocks whose codes mean the same, or `None` if there is no block.
    pub(crate) fn joined(blocks: Vec<Self>) -> Option<Self> {
        let rows: usize = blocks.iter().map(Self::rows).sum();
        blocks.into_iter().reduce(|mut all, next| {
            let before = all.rows();
            all.files.extend(next.files.into_iter().map(|(first, place)| (before + first, place)));
            all.lines.extend(next.lines);
            for (lane, more) in all.lanes.iter_mut().zip(next.lanes) {
                blr::checkpoint::pass();
                lane.reserve_exact(rows - before);
                lane.extend(more);
            }
            all
        })
    }

    /// Returns the rows in the order of the category that has the most levels, if that is enough of them for
    /// runs of rows to leave most features at zero. Such rows no longer know their files.
    pub(crate) fn grouped(&self, variables: &[Variable]) -> Option<Self> {
        const LEAST_LEVELS: usize = 24;
        let levels = |index: &usize| variables[*index].seen.levels().len();
        let widest = (0..self.layout.predictors).max_by_key(levels)?;
        let mut groups =
            (levels(&widest) >= LEAST_LEVELS).then(|| vec![Vec::new(); levels(&widest)])?;
        self.lanes[widest]
            .iter()
            .enumerate()
            .for_each(|(row, &code)| groups[code as usize].push(row));
        let _room = blr::checkpoint::room(self.rows() * self.lanes.len());
        let order = groups.concat();
        let sorted =
            |lane: &Vec<f64>| order.iter().filter_map(|&row| lane.get(row).copied()).collect();
        Some(Self {
            layout: Arc::clone(&self.layout),
            lanes: self.lanes.iter().map(sorted).collect(),
            levels: Arc::clone(&self.levels),
            lines: order.iter().map(|&row| self.lines[row]).collect(),
            files: self.files.clone(),
        })
    }

    /// Keeps the rows for which `keep` is true.
    pub fn retain(&mut self, keep: &[bool]) {
        fn retain<T>(values: &mut Vec<T>, keep: &[bool]) {
            let mut keep = keep.iter();
            values.retain(|_| keep.next() == Some(&true));
        }
        self.lanes.iter_mut().for_each(|lane| retain(lane, keep));
        retain(&mut self.lines, keep);
    }

    /// Computes the derived lanes. If one is not finite in some row, keeps only the rows before it.
    pub(super) fn derive(&mut self) -> Result<()> {
        let (layout, rows) = (Arc::clone(&self.layout), self.rows());
        let mut fault = None;
        for value in &layout.derived {
            let lane = self.evaluate(value).into_owned();
            let sound_rows = fault.as_ref().map_or(rows, |(row, _)| *row);
            fault = self.first_fault(value, &lane[..sound_rows.min(lane.len())]).or(fault);
            self.lanes.push(lane);
        }
        fault.map_or(Ok(()), |(row, error)| {
            *self = self.slice(0..row);
            Err(error)
        })
    }

    /// Returns `value` in each row, or nothing if a column or a scale of it is not known.
    pub(super) fn evaluate(&self, value: &Value) -> Cow<'_, [f64]> {
        let is_known = self.layout.can_compute(value)
            && self.lanes_of(value).iter().all(|&lane| self.lanes[lane].len() == self.rows());
        if is_known { value.evaluate(self) } else { Cow::default() }
    }

    /// As [`Block::evaluate`], but a value that is not finite is an error.
    pub(super) fn computed(&self, value: &Value) -> Result<Cow<'_, [f64]>> {
        let values = self.evaluate(value);
        self.first_fault(value, &values).map_or(Ok(values), |(_, error)| Err(error))
    }

    fn lanes_of(&self, value: &Value) -> Vec<usize> {
        let columns = value.columns().into_iter();
        columns.map(|(name, is_levels)| self.layout.lane(name, is_levels)).collect()
    }

    /// Returns the first row in which `value` is not finite, though none of its cells is missing.
    fn first_fault(&self, value: &Value, values: &[f64]) -> Option<(usize, Error)> {
        let lanes = self.lanes_of(value);
        let is_bad = |&row: &usize| {
            !values[row].is_finite() && lanes.iter().all(|&lane| !self.lanes[lane][row].is_nan())
        };
        let row = (0..values.len()).find(is_bad)?;
        Some((row, self.not_finite(value, values[row], row)))
    }

    fn not_finite(&self, value: &Value, result: f64, row: usize) -> Error {
        let mut names = value.columns();
        names.sort_unstable();
        names.dedup();
        let cell = |(name, is_levels): (&str, bool)| {
            let lane = self.layout.lane(name, is_levels);
            let number = self.lanes[lane][row];
            let cell = if is_levels {
                named(&self.levels[lane][number as usize])
            } else {
                literal(number)
            };
            format!("{} is {cell}", named(name))
        };
        let reason = message!(
            "{} is {} where {}; fix the row, change the term, or pass {} for a number that \
             stands for no value",
            value.as_term(),
            if result.is_nan() { "undefined" } else { "infinite" },
            names.into_iter().map(cell).collect::<Vec<_>>().join(" and "),
            Remedy::AnyMissing
        );
        Error::row(self.place(row), reason)
    }

    /// Returns what each source holds, before the codes are made the design's.
    pub(crate) fn seen(&self) -> Vec<Seen> {
        let seen = |index: usize| {
            if !self.layout.sources[index].is_levels {
                return Seen::Numbers(Extent::of(&self.lanes[index]));
            }
            let mut counts = vec![0; self.levels[index].len()];
            let codes = self.lanes[index].iter().filter(|code| !code.is_nan());
            codes.for_each(|&code| counts[code as usize] += 1);
            let levels = self.levels[index].iter().zip(counts).filter(|level| level.1 > 0);
            Seen::Levels(levels.map(|(level, count)| (level.clone(), count)).collect())
        };
        (0..self.layout.sources.len()).map(seen).collect()
    }

    /// Returns, for each source of levels, its index and the code in `variables` of each code here.
    pub(crate) fn translations(&self, variables: &[Variable]) -> Vec<(usize, Vec<Option<usize>>)> {
        let translation = |(index, levels): (usize, &Vec<String>)| {
            let codes = variables[index].seen.codes();
            (index, levels.iter().map(|level| codes.get(level.as_str()).copied()).collect())
        };
        self.levels
            .iter()
            .enumerate()
            .filter(|source| !source.1.is_empty())
            .map(translation)
            .collect()
    }

    /// Tells whether each level of a source has coefficients, and is not just tested by conditions.
    pub(crate) fn has_coefficients(&self, source: usize) -> bool {
        self.layout.is_input(source)
    }

    /// Makes the codes those of `variables`.
    pub(crate) fn recode(&mut self, variables: &[Variable]) -> Result<()> {
        self.recode_or(variables, None)
    }

    /// As [`Block::recode`], with the code `unseen`, if there is one, for a level that they lack.
    pub(super) fn recode_or(&mut self, variables: &[Variable], unseen: Option<f64>) -> Result<()> {
        for (index, mut codes) in self.translations(variables) {
            if !self.has_coefficients(index) {
                // Conditions have been computed by now, and to them all other levels are alike.
                let is_other = |level| self.layout.compared_in(index).all(|named| named != level);
                let other = variables[index].level_names().position(is_other).unwrap_or(0);
                codes.iter_mut().for_each(|code| *code = code.or(Some(other)));
            }
            let lane = &mut self.lanes[index];
            if unseen.is_none()
                && let Some(row) = lane.iter().position(|&code| codes[code as usize].is_none())
            {
                let Variable { name, seen, .. } = &variables[index];
                let reason = format!(
                    "the model has not seen the level {}; its levels are {}; fix the cell, or \
                     fit rows of that level too",
                    named(self.levels[index][lane[row] as usize].as_str()),
                    listed(seen.levels().iter().map(|level| level.0.as_str()))
                );
                let place = Place { column: Some(name.clone()), ..self.place(row) };
                return Err(Error::row(place, reason));
            }
            let new = unseen.unwrap_or(0.0);
            lane.iter_mut()
                .for_each(|code| *code = codes[*code as usize].map_or(new, |own| own as f64));
        }
        self.levels = Arc::default();
        Ok(())
    }
}

impl Cells for Block {
    fn rows(&self) -> usize {
        self.lines.len()
    }

    fn numbers(&self, column: &str) -> &[f64] {
        &self.lanes[self.layout.lane(column, false)]
    }

    fn indicator(&self, column: &str, level: &str) -> Vec<f64> {
        let lane = self.layout.lane(column, true);
        let by_code = Vec::from_iter(self.levels[lane].iter().map(|own| f64::from(own == level)));
        let of = |&code: &f64| if code.is_nan() { code } else { by_code[code as usize] };
        self.lanes[lane].iter().map(of).collect()
    }

    fn scaling(&self, scaled: &Value) -> [f64; 2] {
        match *scaled {
            Value::Scaled { centre: Some(centre), spread: Some(spread), .. } => [centre, spread],
            _ => self.layout.scales[&scaled.to_string()],
        }
    }
}

impl Rows for Block {
    fn shape(&self) -> blr::Result<(usize, usize)> {
        Ok((self.rows(), self.layout.inputs.len()))
    }

    fn write(&self, block: blr::Block<'_>) {
        block.copy_columns(&|input| self.input(input));
    }
}
