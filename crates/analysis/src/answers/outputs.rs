//! The columns that show solutions and verdicts. Each is defined here and nowhere else.

use super::findings::Findings;
use super::rule_ladder::RuleLadder;
use crate::import::names::{free_name, is_same_name};
use crate::tables::measures_column;
use polars::prelude::*;
use reachmap_enumerator::measure::{Measure, MeasureSet};
use reachmap_enumerator::operators::Domain;
use reachmap_enumerator::rules::{Order, Target};
use serde_json::Value;
use std::borrow::Cow;

/// A column: its name, and how it makes a cell from a row's findings.
#[derive(Clone, Copy)]
pub struct Output {
    name: &'static str,
    cell: Cell,
}

type TextCell = for<'a> fn(&'a Findings, &'a RuleLadder) -> Option<Cow<'a, str>>;

#[derive(Clone, Copy)]
enum Cell {
    Flag(fn(&Findings) -> Option<bool>),
    InOrder,
    Number(fn(&Findings) -> Option<i64>),
    /// A column of whole numbers, or of text if any row has a fraction or the flag says so.
    Exact(fn(&Findings) -> Option<Target>, bool),
    Text(TextCell),
    Measure(Measure),
}

/// The columns of a solution.
impl Output {
    /// The target.
    pub const TARGET: Self =
        Self { name: "target", cell: Cell::Exact(|row| Some(row.answer()?.exact_target()), false) };
    /// Whether the hand makes it.
    pub const REACHED: Self = Self::flag("reached", Findings::is_reached);
    /// The target, or else the nearest integer that the hand makes.
    pub const VALUE: Self = Self { name: "value", cell: Cell::Exact(|row| row.answer()?.exact_value(), false) };
    /// The simplest expression for that value.
    pub const EXPRESSION: Self = Self::text("expression", |row, _| shown(row.answer()?.expression.as_ref()));
    /// Under `order = prefer`: whether a target was reached with the tiles in their written order.
    pub const IN_ORDER: Self = Self { name: "in_order", cell: Cell::InOrder };
    /// The expression as steps, between semicolons.
    pub const STEPS: Self = Self::text("steps", |row, rules| {
        let domain = Domain::of(&rules.sets[row.rung()?].1);
        Some(row.answer()?.expression.as_ref()?.steps(domain).ok()?.join("; ").into())
    });
    /// The limit that the search reached.
    pub const LIMIT: Self = Self::text("limit", |row, _| shown(row.answer()?.limit));
    /// What a miss means, and any limit that the search reached.
    pub const NOTE: Self = Self::text("note", |row, rules| {
        let is_proof = rules.sets[row.rung()?].1.ops.is_basic();
        let miss = if is_proof { "impossible under these rules" } else { "not found within these limits" };
        match (row.answer()?.reached, row.answer()?.limit) {
            (true, limit) => shown(limit),
            (false, None) => Some(miss.into()),
            (false, Some(limit)) => Some(format!("{miss}: {limit}").into()),
        }
    });
    /// What a miss would need.
    pub const HINT: Self = Self::text("hint", |row, _| shown(row.solution.as_ref()?.hint.as_ref()));
    /// The change of rules that would solve a miss, where fractions would.
    pub const FRACTIONS: Self =
        Self::text("looser", |row, _| row.solution.as_ref()?.needs_fractions.then_some("numbers rational".into()));
}

/// The columns of the rule set that gave a solution or a verdict, and of a row among others.
impl Output {
    /// The set's name.
    pub const SET: Self = Self::text("set", |row, rules| Some(rules.sets[row.rung()?].0.as_str().into()));
    /// The set's place in the ladder, from 1.
    pub const RUNG: Self = Self::number("rung", |row| Some(row.rung()? as i64 + 1));
    /// The set's rules as one line.
    pub const RULES: Self = Self::text("rules", |row, rules| shown(Some(rules.sets[row.rung()?].1)));
    /// Whether an earlier row sets the same puzzle.
    pub const DUPLICATE: Self = Self::flag("duplicate", |row| row.is_duplicate);
    /// Where a bad row is, and why it is bad.
    pub const ERROR: Self = Self::text("error", |row, _| Some(row.error.as_deref()?.into()));
}

impl RuleLadder {
    /// The columns that every table of solutions has.
    pub fn solution_outputs(&self) -> Vec<Output> {
        let in_order = (self.widest().order == Order::Prefer).then_some(Output::IN_ORDER);
        [Output::REACHED, Output::VALUE, Output::EXPRESSION]
            .into_iter()
            .chain(in_order)
            .chain(self.set_output())
            .collect()
    }

    /// The columns of a verdict.
    pub fn verdict_outputs(&self) -> Vec<Output> {
        let verdict = [
            Output::flag("correct", |row| row.verdict()?.correct()),
            Output::text("reason", |row, _| Some(row.verdict()?.reason()?.name().into())),
            Output::text("detail", |row, _| Some(row.verdict()?.fault.as_ref()?.1.as_str().into())),
            Output::text("value", |row, _| shown(row.verdict()?.value.as_ref())),
            Output::text("looser", |row, _| Some(row.verdict()?.looser.as_deref()?.into())),
        ];
        let read = Output::text("read", |row, _| Some(row.verdict()?.read.as_deref()?.into()));
        verdict.into_iter().chain(self.set_output()).chain([read]).collect()
    }

    /// The column that names a row's set, if there are several.
    pub fn set_output(&self) -> Option<Output> {
        self.has_several_names().then_some(Output::SET)
    }
}

impl Output {
    const fn flag(name: &'static str, cell: fn(&Findings) -> Option<bool>) -> Self {
        Self { name, cell: Cell::Flag(cell) }
    }

    const fn number(name: &'static str, cell: fn(&Findings) -> Option<i64>) -> Self {
        Self { name, cell: Cell::Number(cell) }
    }

    const fn text(name: &'static str, cell: TextCell) -> Self {
        Self { name, cell: Cell::Text(cell) }
    }

    /// The columns of some measures.
    pub fn measures(measures: MeasureSet) -> impl Iterator<Item = Self> {
        measures.iter().map(|measure| Self { name: measure.column(), cell: Cell::Measure(measure) })
    }

    /// The column's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The same column under another name.
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The same column, as text if it may hold fractions.
    pub(super) fn with_fractions(self, has_fractions: bool) -> Self {
        if let Cell::Exact(cell, _) = self.cell {
            Self { cell: Cell::Exact(cell, has_fractions), ..self }
        } else {
            self
        }
    }

    /// The column for these rows.
    pub fn column(&self, rules: &RuleLadder, rows: &[Findings]) -> Column {
        let (name, rows) = (self.name.into(), rows.iter());
        match self.cell {
            Cell::Flag(cell) => BooleanChunked::from_iter_options(name, rows.map(cell)).into_column(),
            Cell::InOrder => {
                BooleanChunked::from_iter_options(name, rows.map(|row| is_in_order(row, rules))).into_column()
            }
            Cell::Exact(cell, is_text) => {
                let is_text = is_text || rows.clone().filter_map(Findings::answer).any(|answer| answer.denominator > 1);
                exact_column(name, rows.map(cell), is_text)
            }
            Cell::Number(cell) => Int64Chunked::from_iter_options(name, rows.map(cell)).into_column(),
            Cell::Text(cell) => StringChunked::from_iter_options(name, rows.map(|row| cell(row, rules))).into_column(),
            Cell::Measure(measure) => measures_column(measure, rows.map(Findings::measures)).with_name(name),
        }
    }

    /// The cell for one row.
    pub fn value(&self, rules: &RuleLadder, row: &Findings) -> Value {
        match self.cell {
            Cell::Flag(cell) => cell(row).into(),
            Cell::InOrder => is_in_order(row, rules).into(),
            Cell::Exact(cell, _) => {
                cell(row).map(|each| each.whole().map_or_else(|| each.to_string().into(), Value::from)).into()
            }
            Cell::Number(cell) => cell(row).into(),
            Cell::Text(cell) => cell(row, rules).into(),
            Cell::Measure(Measure::Difficulty) => row.measures().and_then(|measures| measures.difficulty()).into(),
            Cell::Measure(measure) => row.measures().and_then(|measures| measures.get(measure)).into(),
        }
    }
}

/// These columns for these rows.
///
/// # Panics
///
/// If two of the columns have one name.
pub fn table(outputs: &[Output], rules: &RuleLadder, rows: &[Findings]) -> DataFrame {
    let columns = outputs.iter().map(|output| output.column(rules, rows)).collect();
    DataFrame::new(rows.len(), columns).expect("the columns have distinct names")
}

/// The name of one of our columns beside someone else's, which keep theirs.
pub(super) fn our_name(name: &str, theirs: &[&str]) -> String {
    let is_taken = |name: &str| theirs.iter().any(|their| is_same_name(their, name));
    free_name(name.into(), |name| format!("reachmap_{name}"), is_taken)
}

/// Targets as whole numbers, or as text.
pub(super) fn exact_column(name: PlSmallStr, cells: impl Iterator<Item = Option<Target>>, is_text: bool) -> Column {
    if is_text {
        StringChunked::from_iter_options(name, cells.map(shown)).into_column()
    } else {
        Int64Chunked::from_iter_options(name, cells.map(|cell| cell?.whole())).into_column()
    }
}

fn is_in_order(row: &Findings, rules: &RuleLadder) -> Option<bool> {
    row.answer()?.reached.then_some(rules.sets[row.rung()?].1.order == Order::Fixed)
}

fn shown<'a>(value: Option<impl ToString>) -> Option<Cow<'a, str>> {
    value.map(|value| value.to_string().into())
}
