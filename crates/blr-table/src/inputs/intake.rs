//! Following the rows of one table into the record, and refusing those that are in it already.

use std::collections::VecDeque;

use blr_text::{Message, Remedy, counted, message};

use super::{
    fingerprint::{Fingerprint, RowHasher, TAIL_ROWS},
    record::{Input, Inputs, Likeness, MAX_INPUTS, distinct},
};
use crate::{
    error::{Error, Result},
    read::{Batch, Values},
};

/// How many changes of its target an input is judged by.
const JUDGED_CHANGES: usize = 64;

/// What to do with an input that a model already holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeats {
    /// Fail, and leave the model as it was.
    #[default]
    Refuse,
    /// Count its rows again.
    Count,
}

impl Repeats {
    /// Returns [`Repeats::Count`] if `again`.
    pub fn count_if(again: bool) -> Self {
        if again { Self::Count } else { Self::Refuse }
    }
}

/// What any thread can work out of a batch, for an [`Intake`].
#[derive(Debug)]
pub(crate) struct Hashed {
    source: String,
    /// The first and the last.
    lines: [u64; 2],
    hashes: Vec<u64>,
    print: Fingerprint,
    targets: Targets,
}

/// What shows whether some rows could come twice by chance.
#[derive(Debug, Default)]
struct Targets {
    /// The first values that the target changes to.
    changes: Vec<f64>,
    /// Its last [`TAIL_ROWS`].
    last: Vec<f64>,
}

impl Targets {
    fn of(targets: &[f64]) -> Self {
        let mut of = Self::default();
        of.extend(targets, &targets[targets.len().saturating_sub(TAIL_ROWS)..]);
        of
    }

    fn extend(&mut self, first: &[f64], last: &[f64]) {
        for target in first.iter().filter(|target| !target.is_nan()) {
            if self.changes.len() == JUDGED_CHANGES {
                break;
            } else if self.changes.last() != Some(target) {
                self.changes.push(*target);
            }
        }
        self.last.extend(last);
        self.last.drain(..self.last.len().saturating_sub(TAIL_ROWS));
    }
}

impl Hashed {
    pub(crate) fn of(batch: &Batch, hasher: &RowHasher) -> Self {
        let (hashes, lines) = (hasher.hashes(batch), batch.lines());
        let targets = match batch.columns().get(hasher.target) {
            Some(Values::Numbers(targets)) => Targets::of(targets),
            _ => Targets::default(),
        };
        Self {
            source: batch.place(0, None).source,
            lines: [lines[0], lines[lines.len() - 1]],
            print: Fingerprint::of(&hashes),
            hashes,
            targets,
        }
    }
}

/// Takes the batches of a table in order. Each of its sources is an input.
#[derive(Debug)]
pub(crate) struct Intake {
    inputs: Inputs,
    repeats: Repeats,
    /// The model's earlier inputs as one.
    joined: Option<Input>,
    /// The names of the last of `inputs`: those from this table.
    names: VecDeque<String>,
    /// The table's rows so far.
    table: Fingerprint,
    current: Option<Source>,
}

#[derive(Debug)]
struct Source {
    name: String,
    path: Option<Likeness>,
    last_line: u64,
    print: Fingerprint,
    targets: Targets,
    /// How many of its first rows are those of a known input, and that input.
    repeated: Option<(u64, Input)>,
}

impl Intake {
    pub(crate) fn new(inputs: Inputs, repeats: Repeats) -> Self {
        let (joined, table) = (inputs.joined(), Fingerprint::default());
        Self { inputs, repeats, joined, names: VecDeque::new(), table, current: None }
    }

    fn known(&self) -> impl Iterator<Item = &Input> {
        self.inputs.each.iter().chain(&self.joined).filter(|_| self.repeats == Repeats::Refuse)
    }

    pub(crate) fn take(&mut self, batch: Hashed) -> Result<()> {
        // A file that is named twice starts its lines anew.
        let has_ended =
            |source: &mut Source| source.name != batch.source || batch.lines[0] <= source.last_line;
        if let Some(source) = self.current.take_if(has_ended) {
            self.close(source)?;
        }
        let mut source = self.current.take().unwrap_or_else(|| Source {
            name: batch.source.clone(),
            path: Likeness::of_path(&batch.source),
            last_line: 0,
            print: Fingerprint::default(),
            targets: Targets::default(),
            repeated: None,
        });
        // A file may have grown since it was taken, or an input have been cut into several files.
        for before in [source.print, self.table] {
            let ends_here = |known: &Input| {
                let rows = known.print.rows.checked_sub(before.rows).filter(|&rows| rows > 0)?;
                let start = batch.hashes.get(..usize::try_from(rows).ok()?)?;
                let is_known = known.is(before.then(Fingerprint::of(start)), source.path);
                is_known.then_some((source.print.rows + rows, *known))
            };
            let found = self.known().filter_map(ends_here).chain(source.repeated);
            source.repeated = found.max_by_key(|(rows, _)| *rows);
        }
        (source.print, source.last_line) = (source.print.then(batch.print), batch.lines[1]);
        source.targets.extend(&batch.targets.changes, &batch.targets.last);
        self.table = self.table.then(batch.print);
        self.current = Some(source);
        Ok(())
    }

    /// Returns the record with the table's inputs in it.
    pub(crate) fn finish(mut self) -> Result<Inputs> {
        self.current.take().map_or(Ok(()), |source| self.close(source))?;
        self.inputs.all = self.inputs.all.then(self.table);
        Ok(self.inputs)
    }

    fn close(&mut self, source: Source) -> Result<()> {
        let Source { name, print, targets, repeated, .. } = source;
        if let Some((rows, known)) = repeated {
            let part = match counted(rows, "row") {
                all if rows == print.rows => format!("its {all}"),
                some => format!("its first {some}"),
            };
            return Err(self.refusal(&name, &part, &known));
        }
        // Days of readings may all end with the same quiet hours.
        if distinct(&targets.last) > TAIL_ROWS / 2
            && let Some(known) = self.known().find(|known| known.print.tail == print.tail)
        {
            return Err(self.refusal(&name, "its last rows", known));
        }
        let Some(likeness) = Likeness::of(&targets.changes, &name) else { return Ok(()) };
        self.inputs.push(Input { print, likeness });
        if self.names.len() == MAX_INPUTS {
            self.names.pop_front();
        }
        self.names.push_back(name);
        Ok(())
    }

    fn refusal(&self, name: &str, part: &str, known: &Input) -> Error {
        let mut named = self.inputs.each.iter().rev().zip(self.names.iter().rev());
        let holder: Message = match named.find(|(input, _)| *input == known) {
            Some((_, earlier)) => message!("{earlier} has already given {part}"),
            None => message!("the model already holds {part}"),
        };
        Error::Unsuitable(message!(
            "{name}: {}; give only new rows, or pass {} to count them twice",
            holder,
            Remedy::Again
        ))
    }
}
