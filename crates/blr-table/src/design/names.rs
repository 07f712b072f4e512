//! Finding a formula's names among a table's columns.

use std::ops::Range;

use blr_formula::{Fault, Found, Names, Value, nearest};
use blr_text::{listed, named};
use foldhash::{HashMap, HashSet};

use super::{Variable, layout::Weighting};
use crate::{
    error::{Error, Result},
    read::{Column, Kind, Problem, Table},
};

pub(super) struct TableNames<'a> {
    table: &'a Table,
    /// The variables of a model whose columns of categories are to be categories here too.
    like: &'a [Variable],
    /// The first spelling of each column, by its name in the table.
    spellings: HashMap<&'a str, String>,
    /// The columns that `.` leaves out.
    reserved: HashSet<&'a str>,
}

impl<'a> TableNames<'a> {
    pub(super) fn new(table: &'a Table, like: &'a [Variable]) -> Self {
        Self { table, like, spellings: HashMap::default(), reserved: HashSet::default() }
    }

    /// Keeps the columns that have been named so far out of `.`.
    pub(super) fn reserve(&mut self) {
        self.reserved.extend(self.spellings.keys());
    }

    /// Returns the column called `text` or, if there is none, the expression that it is.
    pub(super) fn weighting(&mut self, text: &str) -> Result<Weighting> {
        let value = match self.table.column(text) {
            Ok(column) => {
                let name = self.spell(column, text).name;
                return Ok(Weighting { text: name.clone(), value: Value::Column(name) });
            }
            Err(error)
                if matches!(error.problem(), Problem::UnknownColumn { .. })
                    && text.contains(|letter| "+-*/^(`<>=!&|%".contains(letter)) =>
            {
                Value::parse(text, self)?
            }
            Err(error) => return Err(error.into()),
        };
        if !value.open_scales().is_empty() {
            return Err(Error::Setting("`scale()` cannot be used in weights or counts".into()));
        }
        Ok(Weighting { text: text.to_owned(), value })
    }

    fn spell(&mut self, column: &'a Column, name: &str) -> Found {
        let name = self.spellings.entry(&column.name).or_insert_with(|| name.to_owned()).clone();
        let mut alike = self.like.iter().filter(|variable| variable.name == name).peekable();
        let were_levels = alike.peek().is_some() && alike.all(|like| like.seen.is_levels());
        let is_date = (column.kind != Kind::Missing).then_some(column.kind == Kind::Date);
        Found { is_text: column.kind == Kind::Text || were_levels, is_date, name }
    }
}

impl Names for TableNames<'_> {
    fn find(&mut self, name: &str, span: &Range<usize>) -> Result<Found, Fault> {
        let error = match self.table.column(name) {
            Ok(column) => return Ok(self.spell(column, name)),
            Err(error) => error,
        };
        let message = if let Problem::UnknownColumn { columns, .. } = error.problem() {
            let columns = columns.iter().map(String::as_str);
            let advice = match nearest(name, columns.clone()) {
                Some(near) => format!("did you mean {}?", named(near)),
                None => format!("its columns are {}", listed(columns)),
            };
            format!("{} has no column {}; {advice}", self.table.name(), named(name))
        } else {
            error.to_string()
        };
        Err(Fault { is_unknown_column: true, ..Fault::new(span, message) })
    }

    fn others(&mut self) -> Vec<Found> {
        let is_other =
            |column: &&Column| !column.incidental && !self.reserved.contains(column.name.as_str());
        let others: Vec<&Column> = self.table.columns().iter().filter(is_other).collect();
        // By its name, a column that starts empty is judged further down.
        let others =
            others.into_iter().map(|column| self.table.column(&column.name).unwrap_or(column));
        others.map(|column| self.spell(column, &column.name)).collect()
    }
}
