//! Published figures beside the cells that should hold them.

use super::cells::{cell_value, value_text};
use super::error::unknown;
use super::{Cause, Figure};
use itertools::Itertools;
use polars::prelude::DataFrame;
use serde::Serialize;
use serde_json::Value;
use std::fmt;

/// One published value and the computed one.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// What the value is.
    pub name: String,
    /// The value in the source.
    pub published: String,
    /// The value in the table, to as many decimals as the source gives.
    pub computed: String,
    /// The source's short name.
    pub source: String,
    /// Whether the two are the same.
    pub agreement: Agreement,
    /// The study's explanation of an erratum.
    pub note: Option<String>,
}

/// How a published value stands to the computed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agreement {
    /// They are the same.
    Agrees,
    /// They differ, and the study says why the source is wrong.
    Erratum,
    /// They differ, unexplained.
    Differs,
    /// The value belongs to a rule set that runs only on request.
    NotRun,
}

/// A study's comparisons, counted. It displays as a sentence without its full stop.
pub struct Verdict<'a>(&'a [Comparison]);

impl<'a> Verdict<'a> {
    /// The verdict on these comparisons.
    pub fn of(comparisons: &'a [Comparison]) -> Self {
        Self(comparisons)
    }

    fn count(&self, agreement: Agreement) -> usize {
        self.0.iter().filter(|comparison| comparison.agreement == agreement).count()
    }
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clauses = [
            (Agreement::Agrees, "figure agrees", "figures agree"),
            (Agreement::Differs, "differs", "differ"),
            (Agreement::Erratum, "is an erratum in its source", "are errata in their sources"),
            (Agreement::NotRun, "is computed on request", "are computed on request"),
        ];
        let clause = |(agreement, one, several)| match self.count(agreement) {
            0 if agreement != Agreement::Agrees => None,
            1 => Some(format!("1 {one}")),
            count => Some(format!("{count} {several}")),
        };
        write!(f, "{}", clauses.into_iter().filter_map(clause).format("; "))
    }
}

impl Figure {
    /// One comparison, or one for each key if the figure has `by`. `left_out` are the rule sets that were not run.
    pub(super) fn compare(&self, table: &DataFrame, left_out: &[&str]) -> Result<Vec<Comparison>, Cause> {
        let picks: Vec<(&str, String)> = (self.row.iter())
            .map(|(column, value)| serde_json::to_value(value).map(|value| (column.as_str(), value_text(&value))))
            .try_collect()?;
        let published = serde_json::to_value(&self.published)?;
        let (Some(by), Value::Object(values)) = (&self.by, &published) else {
            return Ok(vec![self.compare_one(self.name.clone(), &published, table, &picks, left_out)?]);
        };
        let one = |(key, published): (&String, &Value)| {
            let name =
                if self.name.contains("{}") { self.name.replace("{}", key) } else { format!("{}: {key}", self.name) };
            self.compare_one(name, published, table, &[&picks[..], &[(by, key.clone())]].concat(), left_out)
        };
        values.iter().map(one).collect()
    }

    fn compare_one(
        &self,
        name: String,
        published: &Value,
        table: &DataFrame,
        picks: &[(&str, String)],
        left_out: &[&str],
    ) -> Result<Comparison, Cause> {
        let cells = |name: &str| -> Result<Vec<Value>, Cause> {
            let column = table.column(name).map_err(|_| unknown("column", name, table.get_column_names()))?;
            Ok(column.as_materialized_series().rechunk().iter().map(cell_value).collect())
        };
        let keys: Vec<_> = picks.iter().map(|(column, _)| cells(column)).try_collect()?;
        let is_picked = |row: usize| keys.iter().zip(picks).all(|(key, (_, wanted))| value_text(&key[row]) == *wanted);
        let picked = cells(&self.column)?.into_iter().enumerate().filter(|&(row, _)| is_picked(row));
        let cell = picked.map(|(_, cell)| cell).exactly_one().unwrap_or_else(Iterator::collect);

        let published = value_text(published);
        let mut computed = match (cell.as_f64().filter(|_| cell.is_f64()), published.split_once('.')) {
            (Some(number), Some((_, decimals))) => format!("{number:.*}", decimals.len().min(17)),
            (Some(number), None) => number.to_string(),
            (None, _) => value_text(&cell),
        };
        let agreement = if picks.iter().any(|(column, key)| *column == "set" && left_out.contains(&key.as_str())) {
            computed.clear();
            Agreement::NotRun
        } else if computed == published {
            Agreement::Agrees
        } else if self.erratum.is_some() {
            Agreement::Erratum
        } else {
            Agreement::Differs
        };
        Ok(Comparison { name, published, computed, source: self.source.clone(), agreement, note: self.erratum.clone() })
    }
}
