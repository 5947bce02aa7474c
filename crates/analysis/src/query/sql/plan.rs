//! The steps that make a statement's rows. A condition moves as near to its table as it can when it is added.

use super::expr::{Expr, Operation};
use super::functions::aggregate::Aggregate;
use super::functions::compare::Comparison;
use super::values::keys::Direction;
use super::values::{ColumnId, ColumnIds, Type};
use crate::{import, tables};
use polars::prelude::{DataFrame, PlSmallStr};
use reachmap_enumerator::dataset::Dataset;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

/// A step. It gives the columns of its input too, unless it is a group or a union.
pub enum Plan {
    Scan(Scan),
    /// Rows of constants, each with a value for every column.
    Values(Vec<(ColumnId, Type)>, Vec<Vec<Expr>>),
    Filter(Box<Plan>, Vec<Expr>),
    Compute(Box<Plan>, Vec<(ColumnId, Expr)>),
    /// A row for each item of a list.
    Unnest(Box<Plan>, ColumnId, Expr),
    Join(Box<Join>),
    /// A row for each distinct key, or just one if there are no keys.
    Group(Box<Plan>, Vec<(ColumnId, Expr)>, Vec<(ColumnId, AggregateCall)>),
    Window(Box<Plan>, ColumnId, Box<WindowCall>),
    /// Only so many of the first rows are wanted.
    Sort(Box<Plan>, Vec<SortKey>, usize),
    /// The rows at these places.
    Limit(Box<Plan>, std::ops::Range<usize>),
    /// The rows of one and then of the other. Both give these columns.
    Union(Box<[Plan; 2]>, ColumnIds),
}

/// What a table's rows come from.
#[derive(Clone)]
pub enum Storage {
    Table(Dataset, tables::Table),
    Pairs(Dataset),
    Frame(DataFrame),
    Files(Arc<[(PathBuf, import::InputFile)]>),
}

pub struct Scan {
    pub storage: Storage,
    pub columns: Vec<(ColumnId, PlSmallStr, Type)>,
    /// For `pairs`, the conditions on `hand` alone or on `target` alone, which are applied before rows are made.
    pub conditions: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JoinKind {
    Inner,
    Left,
    Full,
    Semi,
    Anti,
}

pub struct Join {
    pub kind: JoinKind,
    pub left: Plan,
    pub right: Plan,
    /// A value of each side, and the comparison, `Equal` or `Same`, that they must pass.
    pub keys: Vec<([Expr; 2], Comparison)>,
    /// The other conditions for a match.
    pub conditions: Vec<Expr>,
}

#[derive(Clone, PartialEq)]
pub struct AggregateCall {
    pub function: &'static Aggregate,
    pub argument: Expr,
    pub of_type: Type,
}

#[derive(Clone, PartialEq)]
pub struct SortKey {
    pub value: Expr,
    pub direction: Direction,
}

#[derive(PartialEq)]
pub struct WindowCall {
    pub function: WindowFunction,
    pub argument: Expr,
    pub of_type: Type,
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    /// The first and the last row of the frame, counted from the current row. Without them, the frame runs from the
    /// start of the partition to the last row that ties with the current one.
    pub rows: Option<[i64; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WindowFunction {
    RowNumber,
    Rank,
    DenseRank,
    /// The argument so many rows later.
    Shift(i64),
    Aggregate(&'static Aggregate),
}

/// A query within an expression. It uses no column of the query around it, so it runs once, before that one.
pub struct Subquery {
    pub plan: Plan,
    pub value: Expr,
    /// Whether all its values are wanted, for `IN`, and not just one.
    pub is_set: bool,
}

impl Default for Plan {
    /// One row with no columns.
    fn default() -> Self {
        Self::Values(Vec::new(), vec![Vec::new()])
    }
}

impl Plan {
    /// The columns that it can give, each with its type.
    pub fn columns(&self) -> Vec<(ColumnId, Type)> {
        let typed = |(id, value): &(ColumnId, Expr)| (*id, value.of_type.clone());
        let (mut columns, added) = match self {
            Self::Scan(scan) => return scan.columns.iter().map(|(id, _, of_type)| (*id, of_type.clone())).collect(),
            Self::Values(columns, _) => return columns.clone(),
            Self::Filter(input, _) | Self::Sort(input, ..) | Self::Limit(input, _) => return input.columns(),
            Self::Union(sides, ids) => {
                return sides[0].columns().into_iter().filter(|(id, _)| ids.contains(id)).collect();
            }
            Self::Join(join) if matches!(join.kind, JoinKind::Semi | JoinKind::Anti) => return join.left.columns(),
            Self::Join(join) => (join.left.columns(), join.right.columns()),
            Self::Compute(input, values) => (input.columns(), values.iter().map(typed).collect()),
            Self::Unnest(input, id, _) => (input.columns(), vec![(*id, Type::Integer)]),
            Self::Window(input, id, call) => (input.columns(), vec![(*id, call.of_type.clone())]),
            Self::Group(_, keys, calls) => {
                (keys.iter().map(typed).collect(), calls.iter().map(|(id, call)| (*id, call.of_type.clone())).collect())
            }
        };
        columns.extend(added);
        columns
    }

    /// Whether it gives every column that `value` reads.
    pub fn can_compute(&self, value: &Expr) -> bool {
        value.columns().is_subset(&self.columns().into_iter().map(|column| column.0).collect())
    }

    /// A rough number of rows, for choosing the side of a join to hold.
    pub fn rough_rows(&self) -> u64 {
        match self {
            Self::Scan(Scan { storage, conditions, .. }) => match storage {
                Storage::Pairs(dataset) if conditions.is_empty() => dataset.totals().pairs,
                Storage::Pairs(dataset) | Storage::Table(dataset, tables::Table::Hands) => dataset.totals().hands,
                Storage::Table(dataset, tables::Table::Targets) => dataset.rules().targets().width() as u64,
                Storage::Table(..) => 100,
                Storage::Frame(frame) => frame.height() as u64,
                Storage::Files(files) => {
                    files.iter().flat_map(|file| file.0.metadata()).map(|file| file.len() / 16).sum()
                }
            },
            Self::Values(_, rows) => rows.len() as u64,
            Self::Group(input, keys, _) => {
                if keys.is_empty() {
                    1
                } else {
                    input.rough_rows().isqrt()
                }
            }
            Self::Limit(input, rows) => input.rough_rows().min(rows.len() as u64),
            Self::Join(join) => join.left.rough_rows().max(join.right.rough_rows()),
            Self::Union(sides, _) => sides[0].rough_rows().saturating_add(sides[1].rough_rows()),
            Self::Filter(input, _) | Self::Compute(input, _) => input.rough_rows(),
            Self::Unnest(input, ..) | Self::Window(input, ..) | Self::Sort(input, ..) => input.rough_rows(),
        }
    }

    /// Keeps the rows that meet a condition.
    pub fn filter(&mut self, condition: Expr) {
        for condition in condition.conjuncts() {
            if let Some(condition) = self.absorb(condition) {
                *self = Self::Filter(Box::new(mem::take(self)), vec![condition]);
            }
        }
    }

    /// Applies a condition within this step, or gives it back if it must come after.
    fn absorb(&mut self, condition: Expr) -> Option<Expr> {
        match self {
            Self::Scan(Scan { storage: Storage::Pairs(_), conditions, columns })
                if columns[..2].iter().any(|column| condition.columns() == [column.0].into()) =>
            {
                conditions.push(condition);
            }
            Self::Filter(input, conditions) => conditions.extend(input.absorb(condition)),
            Self::Compute(input, _) | Self::Unnest(input, ..) if input.can_compute(&condition) => {
                input.filter(condition)
            }
            Self::Join(join) if join.kind == JoinKind::Inner => join.require(condition),
            Self::Join(join) if join.kind != JoinKind::Full && join.left.can_compute(&condition) => {
                join.left.filter(condition);
            }
            _ => return Some(condition),
        }
        None
    }
}

impl Join {
    pub fn new(kind: JoinKind, left: Plan, right: Plan) -> Self {
        Self { kind, left, right, keys: Vec::new(), conditions: Vec::new() }
    }

    /// Adds a condition for two rows to match.
    pub fn require(&mut self, condition: Expr) {
        if self.kind != JoinKind::Full && self.right.can_compute(&condition) {
            return self.right.filter(condition);
        }
        if matches!(self.kind, JoinKind::Inner | JoinKind::Semi) && self.left.can_compute(&condition) {
            return self.left.filter(condition);
        }
        if let (Operation::Compare(comparison @ (Comparison::Equal | Comparison::Same)), [first, second]) =
            (&condition.operation, &condition.arguments[..])
        {
            let fits = |[left, right]: &[&Expr; 2]| self.left.can_compute(left) && self.right.can_compute(right);
            if let Some(sides) = [[first, second], [second, first]].into_iter().find(fits) {
                return self.keys.push((sides.map(Expr::clone), *comparison));
            }
        }
        self.conditions.push(condition);
    }
}
