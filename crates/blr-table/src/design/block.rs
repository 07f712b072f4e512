//! Some rows of a table, as the numbers that a model works on.

use std::{ops::Range, sync::Arc};

use blr::{Rows, Weights};
use blr_formula::{Value, literal};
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

    /// Returns the targets, after any transform. Rows that are only to be predicted have none.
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
            let column = |name: &str| self.lanes[layout.number_lane(name)].as_slice();
            let columns: Vec<&[f64]> = value.columns().into_iter().map(column).collect();
            let mut lane = Vec::new();
            if columns.iter().all(|column| column.len() == rows) {
                lane = value.evaluate(rows, &column).into_owned();
            }
            let sound_rows = fault.as_ref().map_or(rows, |(row, _)| *row);
            let is_bad = |&row: &usize| {
                !lane[row].is_finite() && columns.iter().all(|column| !column[row].is_nan())
            };
            if let Some(row) = (0..sound_rows.min(lane.len())).find(is_bad) {
                fault = Some((row, self.not_finite(value, lane[row], row)));
            }
            self.lanes.push(lane);
        }
        fault.map_or(Ok(()), |(row, error)| {
            *self = self.slice(0..row);
            Err(error)
        })
    }

    fn not_finite(&self, value: &Value, result: f64, row: usize) -> Error {
        let mut names = value.columns();
        names.sort_unstable();
        names.dedup();
        let cell = |name: &str| {
            let number = literal(self.lanes[self.layout.number_lane(name)][row]);
            format!("{} is {number}", named(name))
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
            self.lanes[index].iter().for_each(|&code| counts[code as usize] += 1);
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

    /// Makes the codes those of `variables`.
    pub(crate) fn recode(&mut self, variables: &[Variable]) -> Result<()> {
        for (index, codes) in self.translations(variables) {
            let lane = &mut self.lanes[index];
            if let Some(row) = lane.iter().position(|&code| codes[code as usize].is_none()) {
                let Variable { name, seen } = &variables[index];
                let reason = format!(
                    "the model has not seen the level {}; its levels are {}; fix the cell, or \
                     fit rows of that level too",
                    named(self.levels[index][lane[row] as usize].as_str()),
                    listed(seen.levels().iter().map(|level| level.0.as_str()))
                );
                let place = Place { column: Some(name.clone()), ..self.place(row) };
                return Err(Error::row(place, reason));
            }
            lane.iter_mut().for_each(|code| *code = codes[*code as usize].unwrap_or(0) as f64);
        }
        self.levels = Arc::default();
        Ok(())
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
