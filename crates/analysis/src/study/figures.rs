//! A study's figures beside the cells that should hold them.

use super::cells::{cell_value, value_text};
use super::error::StepError;
use super::file::Figure;
use super::rounding::{self, Rounding};
use super::source::SourceKind;
use itertools::Itertools;
use polars::prelude::DataFrame;
use serde::Serialize;
use serde_json::Value;

/// One expected value and the computed one.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// What the value is.
    pub name: String,
    /// The value in the source.
    pub expected: String,
    /// The value in the table: rounded as the source's is if it rounds to that alone, and otherwise in full.
    pub computed: String,
    /// Whether the two are numbers, and not text or lists.
    pub is_number: bool,
    /// The source's short name.
    pub source: String,
    /// Whether the source is published.
    pub kind: SourceKind,
    /// Whether the two are the same.
    pub agreement: Agreement,
    /// The study's explanation of an erratum.
    pub note: Option<String>,
}

/// How an expected value stands to the computed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agreement {
    /// They are the same, to as many digits as the source gives.
    Agrees,
    /// They differ, and the study says why the source is wrong.
    Erratum,
    /// They differ, unexplained.
    Differs,
    /// The value belongs to a rule set that runs only on request, and did not run.
    NotChecked,
}

/// A column's name, and the text that a row must have in it.
type RowKey<'a> = (&'a str, String);

impl Figure {
    /// The columns that it names.
    pub(super) fn columns(&self) -> impl Iterator<Item = &String> {
        [&self.column].into_iter().chain(self.row.keys()).chain(&self.by)
    }

    /// One comparison, or one for each key if the figure has `by`. `left_out` are the rule sets that were not run.
    pub(super) fn compare(
        &self,
        kind: SourceKind,
        table: &DataFrame,
        left_out: &[&str],
    ) -> Result<Vec<Comparison>, StepError> {
        let row: Vec<RowKey> = (self.row.iter())
            .map(|(column, value)| serde_json::to_value(value).map(|value| (column.as_str(), value_text(&value))))
            .try_collect()?;
        let compare_one = |name: String, expected: &Value, row: &[RowKey]| -> Result<Comparison, StepError> {
            let cell = self.cell(table, row)?;
            let is_left_out = row.iter().any(|(column, key)| *column == "set" && left_out.contains(&key.as_str()));
            let (agreement, computed) = match agreeing_text(&cell, expected) {
                _ if is_left_out => (Agreement::NotChecked, String::new()),
                Some(text) => (Agreement::Agrees, text),
                None if self.erratum.is_some() => (Agreement::Erratum, value_text(&cell)),
                None => (Agreement::Differs, value_text(&cell)),
            };
            let (source, note) = (self.source.clone(), self.erratum.clone());
            let is_number = if is_left_out { expected.is_number() } else { cell.is_number() };
            Ok(Comparison { name, expected: value_text(expected), computed, is_number, source, kind, agreement, note })
        };

        let expected = serde_json::to_value(&self.expected)?;
        let (Some(by), Value::Object(values)) = (&self.by, &expected) else {
            return Ok(vec![compare_one(self.name.clone(), &expected, &row)?]);
        };
        let compare_key = |(key, expected): (&String, &Value)| {
            let name =
                if self.name.contains("{}") { self.name.replace("{}", key) } else { format!("{}: {key}", self.name) };
            compare_one(name, expected, &[&row[..], &[(by, key.clone())]].concat())
        };
        values.iter().map(compare_key).collect()
    }

    /// The figure's cell in the one row that has these keys, or else a list of its cells in all such rows.
    fn cell(&self, table: &DataFrame, keys: &[RowKey]) -> Result<Value, StepError> {
        let cells = |name: &str| -> Result<Vec<Value>, StepError> {
            Ok(table.column(name)?.as_materialized_series().rechunk().iter().map(cell_value).collect())
        };
        let columns: Vec<_> = keys.iter().map(|(column, _)| cells(column)).try_collect()?;
        let is_picked = |row: usize| columns.iter().zip(keys).all(|(cells, (_, key))| value_text(&cells[row]) == *key);
        let picked = cells(&self.column)?.into_iter().enumerate().filter(|&(row, _)| is_picked(row));
        Ok(picked.map(|(_, cell)| cell).exactly_one().unwrap_or_else(Iterator::collect))
    }
}

/// The computed value as a page shows it, if it agrees with the expected one. Lists are compared item by item.
///
/// A float counts as the shortest decimal that names it, so the float 0.15 is exactly halfway from 0.1 to 0.2.
fn agreeing_text(cell: &Value, expected: &Value) -> Option<String> {
    let (computed, written) = (value_text(cell), value_text(expected));
    match (cell, expected) {
        _ if computed == written => Some(computed),
        (Value::Array(cells), Value::Array(items)) if cells.len() == items.len() => {
            let texts = cells.iter().zip(items).map(|(cell, item)| agreeing_text(cell, item));
            Some(value_text(&texts.collect::<Option<Value>>()?))
        }
        // Digits kept as text, such as a phone number, must match with their leading zeros.
        (Value::String(_), _) if !rounding::is_rounded(&written) => None,
        _ => match rounding::compare(&computed, &written)? {
            Rounding::Matches => Some(written),
            Rounding::Halfway => Some(computed),
            Rounding::Misses => None,
        },
    }
}
