//! A row's file and line as one number, which is how the statistics name rows.

use blr_text::printable;

use crate::{
    design::Block,
    read::{Position, Table},
};

/// The line takes the bits below this, and the index of the file those above.
const FILE_SHIFT: u32 = 44;

/// The sources of a table, in order.
#[derive(Clone, Debug)]
pub struct Labels(pub(super) Vec<File>);

#[derive(Clone, Debug)]
pub(super) struct File {
    pub name: String,
    /// Whether it is text. The others have numbered rows.
    pub has_lines: bool,
}

impl Labels {
    /// Returns the labels of the rows of `table`.
    pub fn of(table: &Table) -> Self {
        let file = |place: crate::read::Place| File {
            has_lines: matches!(place.position, Some(Position::Line(_))),
            name: place.source,
        };
        Self(table.starts().map(file).collect())
    }

    /// Returns the label of each row of a block of that table.
    pub fn of_rows(&self, block: &Block) -> Vec<u64> {
        let mut labels = block.lines().to_vec();
        for (rows, source) in block.sources() {
            let file = self.0.iter().position(|file| file.name == source).unwrap_or(0) as u64;
            labels[rows].iter_mut().for_each(|label| *label |= file << FILE_SHIFT);
        }
        labels
    }

    pub(super) fn knows(&self, label: u64) -> bool {
        label >> FILE_SHIFT < self.0.len() as u64
    }

    fn file(&self, label: u64) -> &File {
        &self.0[(label >> FILE_SHIFT) as usize]
    }

    /// Returns the file and the line of a label that it [knows](Labels::knows).
    pub(super) fn place(&self, label: u64) -> (&str, u64) {
        (&self.file(label).name, label & ((1 << FILE_SHIFT) - 1))
    }

    /// Returns `line 7` or `row 7` for one of its labels, with the file if there are several.
    pub fn describe(&self, label: u64) -> String {
        let (name, line) = self.place(label);
        let unit = if self.file(label).has_lines { "line" } else { "row" };
        match self.0.len() {
            1 => format!("{unit} {line}"),
            _ => format!("{unit} {line} of {}", printable(name)),
        }
    }
}
