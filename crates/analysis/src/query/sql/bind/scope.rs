//! The names that an expression can use.

use crate::query::error::{Result, mistake};
use crate::query::sql::expr::Expr;
use crate::query::sql::plan::{AggregateCall, Plan, WindowCall};
use crate::query::sql::values::ColumnId;
use itertools::Itertools;
use reachmap_enumerator::measure::Measure;
use std::fmt;

/// A column as a statement names it.
#[derive(Clone)]
pub struct Named {
    pub table: Option<String>,
    pub name: String,
    pub value: Expr,
    /// Whether it needs its table's name, since `USING` has merged it with another.
    pub is_hidden: bool,
}

impl Named {
    pub fn new(name: impl Into<String>, value: Expr) -> Self {
        Self { table: None, name: name.into(), value, is_hidden: false }
    }

    /// Whether `table.*`, or a bare `*`, has it.
    pub fn is_in(&self, table: Option<&str>) -> bool {
        table.map_or(!self.is_hidden, |table| self.table.as_ref().is_some_and(|ours| ours.eq_ignore_ascii_case(table)))
    }
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.iter().try_for_each(|table| write!(f, "{table}."))?;
        f.write_str(&self.name)
    }
}

/// Rows, and the names of their columns.
#[derive(Default)]
pub struct Relation {
    pub plan: Plan,
    pub columns: Vec<Named>,
}

/// The place of the column of this name, in any letter case. Two different ones are an error.
pub fn position(columns: &[Named], table: Option<&str>, name: &str) -> Result<Option<usize>> {
    let found = columns.iter().positions(|column| column.is_in(table) && column.name.eq_ignore_ascii_case(name));
    match found.collect_vec()[..] {
        [] => Ok(None),
        [at, ref others @ ..] if others.iter().all(|&other| columns[other].value == columns[at].value) => Ok(Some(at)),
        ref several => {
            let choices = several.iter().map(|&at| &columns[at]).join(" or ");
            Err(mistake(format!("the column {name} could be {choices}; say which")))
        }
    }
}

/// The message for a column that is not among these.
pub fn missing(columns: &[Named], name: impl fmt::Display) -> String {
    let has_one_table = columns.iter().map(|column| &column.table).all_equal();
    let shown = |column: &Named| if has_one_table { column.name.clone() } else { column.to_string() };
    let is_measure = Measure::ALL.iter().any(|measure| measure.column().eq_ignore_ascii_case(&name.to_string()));
    match columns.iter().filter(|column| !column.is_hidden).map(shown).join(", ") {
        names if is_measure && !names.is_empty() => format!(
            "there is no column {name}; the columns are {names}, and `pairs` has a measure only if it was enumerated with it"
        ),
        names if names.is_empty() => format!("there is no column {name}, and no table to take it from"),
        names => format!("there is no column {name}; the columns are {names}"),
    }
}

/// Gives each column a name of its own: a second `count` becomes `count_1`.
pub fn make_names_distinct(columns: &mut [Named]) {
    let mut taken = rustc_hash::FxHashSet::default();
    for column in columns {
        let (name, mut repeats) = (column.name.clone(), 0);
        while !taken.insert(column.name.to_ascii_lowercase()) {
            repeats += 1;
            column.name = format!("{name}_{repeats}");
        }
    }
}

/// The names within one `SELECT`, and the calls found in it that need steps of their own.
#[derive(Default)]
pub struct Scope {
    pub columns: Vec<Named>,
    /// The selected columns, which a name means if no column of a table has it.
    pub selected: Vec<Named>,
    /// Selected columns that a name means even if a column of a table has it.
    pub preferred: Vec<Named>,
    pub aggregates: Vec<(ColumnId, AggregateCall)>,
    pub windows: Vec<(ColumnId, WindowCall)>,
    pub unnested: Option<(ColumnId, Expr)>,
}

impl Scope {
    pub fn new(columns: Vec<Named>) -> Self {
        Self { columns, ..Self::default() }
    }

    pub fn find(&self, table: Option<&str>, name: &str) -> Result<Option<Expr>> {
        for columns in [&self.preferred, &self.columns, &self.selected] {
            if let Some(at) = position(columns, table, name)? {
                return Ok(Some(columns[at].value.clone()));
            }
        }
        Ok(None)
    }

    /// Refuses a value that needs a window or `UNNEST`, which come after `clause`.
    pub fn before_windows(&self, value: Expr, clause: &str) -> Result<Expr> {
        let (read, windows) = (value.columns(), self.windows.iter().map(|window| window.0));
        match windows.chain(self.unnested.as_ref().map(|list| list.0)).any(|id| read.contains(&id)) {
            true => Err(mistake(format!("{clause} cannot use a window or UNNEST; select that in a subquery first"))),
            false => Ok(value),
        }
    }

    /// Refuses a value that needs an aggregate, a window or `UNNEST`.
    pub fn before_groups(&self, value: Expr, clause: &str) -> Result<Expr> {
        let read = value.columns();
        match self.aggregates.iter().any(|(id, _)| read.contains(id)) {
            true => Err(mistake(format!("{clause} cannot use an aggregate; select that in a subquery first"))),
            false => self.before_windows(value, clause),
        }
    }
}
