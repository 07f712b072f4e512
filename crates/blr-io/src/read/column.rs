//! The columns of a table, and finding one by name.

use foldhash::{HashMap, HashSet};

use super::{cell, error::Problem};

/// What a column holds, judged from the first rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// No value so far. Read it as numbers, so that a later word is an error and not a category.
    Missing,
    /// Words.
    Text,
    /// Dates or times, which read as days since 1970.
    Date,
    /// Numbers, or `true` and `false`. Stray words among numbers leave the column of this kind.
    Number,
}

/// A column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// The name in the header, or `V1`, `V2` and so on by position where there is none.
    pub name: String,
    /// What the first rows hold.
    pub kind: Kind,
    /// Its stored type, if every source has one and it is the same.
    #[cfg(feature = "arrow")]
    pub field: Option<arrow_schema::FieldRef>,
    /// Whether the column is no variable: row names, a stored index, or unnamed and empty. `.`
    /// leaves it out.
    pub incidental: bool,
    /// The levels in the order that a pandas `Categorical`, a polars `Enum` or another Arrow
    /// dictionary declares, spelled as batches spell them. Some may occur in no row.
    pub declared_levels: Option<Vec<String>>,
}

impl Column {
    /// Takes in what another source says of the same column.
    pub(super) fn widen(&mut self, other: &Self) {
        self.kind = self.kind.max(other.kind);
        #[cfg(feature = "arrow")]
        self.field.take_if(|own| {
            other.field.as_ref().is_none_or(|other| other.data_type() != own.data_type())
        });
        if let (Some(levels), Some(others)) = (&mut self.declared_levels, &other.declared_levels)
            && levels != others
        {
            let known: HashSet<String> = levels.iter().cloned().collect();
            levels.extend(others.iter().filter(|level| !known.contains(*level)).cloned());
        }
    }
}

/// A source's columns, indexed so that looking up every one of thousands stays quick.
#[derive(Debug)]
pub(super) struct Header {
    pub(super) columns: Vec<Column>,
    by_folded_name: HashMap<String, Vec<usize>>,
}

impl Header {
    /// Names the columns from the header's cells, of which any may be empty.
    pub(super) fn new<'a>(cells: impl Iterator<Item = (&'a str, Kind)>) -> Self {
        let mut header = Self { columns: Vec::new(), by_folded_name: HashMap::default() };
        cells.for_each(|(text, kind)| header.push(text, kind));
        header
    }

    pub(super) fn push(&mut self, text: &str, kind: Kind) {
        let (index, mut name) = (self.columns.len(), cell::tidy(text).into_owned());
        let incidental =
            is_row_names(&fold(&name), index) || (name.is_empty() && kind == Kind::Missing);
        if name.is_empty() {
            name = format!("V{}", index + 1);
        }
        self.by_folded_name.entry(fold(&name)).or_default().push(index);
        self.columns.push(Column {
            name,
            kind,
            incidental,
            declared_levels: None,
            #[cfg(feature = "arrow")]
            field: None,
        });
    }

    /// Lets the columns be called `V1`, `V2` and so on as well, unless those names are taken.
    pub(super) fn add_positions(&mut self) {
        for index in 0..self.columns.len() {
            self.by_folded_name.entry(format!("v{}", index + 1)).or_insert_with(|| vec![index]);
        }
    }

    /// Returns the position of the column with exactly this name, or else with it in another case.
    pub(super) fn find(&self, name: &str) -> Result<usize, Problem> {
        let name_of = |index: &usize| self.columns[*index].name.clone();
        let Some(alike) = self.by_folded_name.get(&fold(name)) else {
            let columns = self.columns.iter().map(|column| column.name.clone()).collect();
            return Err(Problem::UnknownColumn { name: name.to_owned(), columns });
        };
        let mut exact = alike.iter().filter(|&&index| self.columns[index].name == name);
        match (exact.next(), exact.next(), alike.as_slice()) {
            (Some(&index), None, _) | (None, _, &[index]) => Ok(index),
            _ => Err(Problem::AmbiguousColumn {
                name: name.to_owned(),
                matches: alike.iter().map(name_of).collect(),
            }),
        }
    }
}

fn fold(name: &str) -> String {
    cell::tidy(name).to_lowercase()
}

/// Recognises the names that R, readr and pandas give to row names, on writing or on reading back.
fn is_row_names(name: &str, index: usize) -> bool {
    (index == 0 && name.is_empty())
        || ["rownames", "row.names", "...1", "unnamed: 0"].contains(&name)
        || name.starts_with("unnamed: 0.")
        || name.starts_with("__index_level_")
}
