//! What an audit finds about one row, and the columns that show it.

use super::Audit;
use super::sheet::{free_name, is_same_name};
use polars::prelude::*;
use reachmap_enumerator::check::Verdict;
use reachmap_enumerator::rules::Numbers;
use serde_json::Value;
use std::borrow::Cow;

/// A puzzle's answer from the solver.
pub(super) struct Solution {
    pub set: usize,
    pub reached: bool,
    pub value: Option<i64>,
    pub expression: Option<Box<str>>,
    pub limit: Option<Box<str>>,
    /// Whether a puzzle that was not solved would be with fractions.
    pub needs_fractions: bool,
}

#[derive(Default)]
pub(super) struct Findings<'a> {
    pub solution: Option<&'a Solution>,
    /// The rule set that gave the verdict, and the verdict.
    pub graded: Option<(usize, Verdict)>,
    pub is_duplicate: Option<bool>,
    /// Where a bad row is, and why it is bad.
    pub error: Option<String>,
}

impl Findings<'_> {
    /// Whether a solved puzzle can be made. A right answer shows so, even in a notation that the solver does not use.
    pub fn is_reached(&self) -> Option<bool> {
        Some(self.solution?.reached || self.verdict().is_some_and(|verdict| verdict.fault.is_none()))
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.graded.as_ref().map(|(_, verdict)| verdict)
    }
}

/// One of the columns that an audit adds.
pub(super) struct Output {
    pub name: &'static str,
    cell: Cell,
}

enum Cell {
    Flag(fn(&Findings) -> Option<bool>),
    Number(fn(&Findings) -> Option<i64>),
    Text(for<'a> fn(&'a Findings) -> Option<Cow<'a, str>>),
    /// The name of a rule set.
    Set(fn(&Findings) -> Option<usize>),
}

impl Output {
    pub fn column(&self, name: &str, audit: &Audit, rows: &[Findings]) -> Column {
        let rows = rows.iter();
        match self.cell {
            Cell::Flag(cell) => BooleanChunked::from_iter_options(name.into(), rows.map(cell)).into_column(),
            Cell::Number(cell) => Int64Chunked::from_iter_options(name.into(), rows.map(cell)).into_column(),
            Cell::Text(cell) => StringChunked::from_iter_options(name.into(), rows.map(cell)).into_column(),
            Cell::Set(cell) => {
                let names = rows.map(|row| Some(&audit.rule_sets[cell(row)?].0));
                StringChunked::from_iter_options(name.into(), names).into_column()
            }
        }
    }

    pub fn json(&self, audit: &Audit, row: &Findings) -> Value {
        match self.cell {
            Cell::Flag(cell) => cell(row).into(),
            Cell::Number(cell) => cell(row).into(),
            Cell::Text(cell) => cell(row).into(),
            Cell::Set(cell) => cell(row).map(|set| audit.rule_sets[set].0.as_str()).into(),
        }
    }
}

/// The name of one of our columns beside the file's own, which keep theirs.
pub(super) fn our_name(name: &str, theirs: &[&str]) -> String {
    free_name(
        name.into(),
        |name| format!("reachmap_{name}"),
        |name| theirs.iter().any(|their| is_same_name(their, name)),
    )
}

fn wanted(outputs: impl IntoIterator<Item = (bool, &'static str, Cell)>) -> impl Iterator<Item = Output> {
    outputs.into_iter().filter(|&(is_wanted, ..)| is_wanted).map(|(_, name, cell)| Output { name, cell })
}

impl Audit {
    pub(super) fn grade_outputs(&self) -> Vec<Output> {
        let outputs = [
            (true, "correct", Cell::Flag(|row| row.verdict()?.correct())),
            (true, "reason", Cell::Text(|row| Some(row.verdict()?.reason()?.name().into()))),
            (true, "detail", Cell::Text(|row| Some(row.verdict()?.fault.as_ref()?.1.as_str().into()))),
            (true, "value", Cell::Text(|row| Some(row.verdict()?.value.as_ref()?.to_string().into()))),
            (true, "looser", Cell::Text(|row| Some(row.verdict()?.looser.as_deref()?.into()))),
            (self.rule_sets.len() > 1, "set", Cell::Set(|row| Some(row.graded.as_ref()?.0))),
        ];
        wanted(outputs).filter(|_| self.grades).collect()
    }

    /// All the columns that follow a file's own.
    pub(super) fn outputs(&self) -> Vec<Output> {
        let only_solves = !self.grades;
        let is_basic = self.widest().ops.is_basic();
        let may_need_fractions = only_solves && is_basic && self.widest().numbers != Numbers::Rational;
        let outputs = [
            (self.solves, "reached", Cell::Flag(|row| row.is_reached())),
            (only_solves, "value", Cell::Number(|row| row.solution?.value)),
            (only_solves, "expression", Cell::Text(|row| Some(row.solution?.expression.as_deref()?.into()))),
            (only_solves && self.rule_sets.len() > 1, "set", Cell::Set(|row| Some(row.solution?.set))),
            (self.solves && !is_basic, "limit", Cell::Text(|row| Some(row.solution?.limit.as_deref()?.into()))),
            (
                may_need_fractions,
                "looser",
                Cell::Text(|row| row.solution?.needs_fractions.then_some("numbers rational".into())),
            ),
            (true, "duplicate", Cell::Flag(|row| row.is_duplicate)),
            (true, "error", Cell::Text(|row| Some(row.error.as_deref()?.into()))),
        ];
        self.grade_outputs().into_iter().chain(wanted(outputs)).collect()
    }
}
