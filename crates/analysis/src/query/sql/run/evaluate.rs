//! The value of an expression in each row of a frame.

use super::reaches::Bitmaps;
use crate::query::error::Result;
use crate::query::sql::expr::{Expr, Operation};
use crate::query::sql::values::cast::cast;
use crate::query::sql::values::cells::{Arguments, column, spread, true_rows};
use crate::query::sql::values::keys::{KeySet, NULL};
use crate::query::sql::values::{ColumnIds, Ledger, Rows, Type, take};
use itertools::Itertools;
use polars::prelude::{IdxSize, PlSmallStr, Series};

/// The text of a frame's column that a piece has room for anyway.
const USUAL_TEXT_BYTES: usize = 1 << 20;

/// Text that is made is held about this many times over: as arguments, as a result that grows, and by later steps.
const TEXT_COPIES: usize = 6;

/// What expressions can ask, beside their rows.
#[derive(Default)]
pub struct Evaluator {
    pub(super) bitmaps: Option<Bitmaps>,
    /// For each subquery that has run, its one value, and all its values if it is for `IN`.
    pub(super) subqueries: Vec<(Series, KeySet)>,
    /// Counts the text that functions make.
    pub(super) ledger: Option<Ledger>,
}

impl Evaluator {
    /// A value for each row.
    pub fn column(&self, expr: &Expr, rows: &Rows) -> Result<Series> {
        Ok(spread(&self.value(expr, rows)?, rows.len))
    }

    pub(super) fn values<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>, rows: &Rows) -> Result<Vec<Series>> {
        exprs.into_iter().map(|expr| self.value(expr, rows)).collect()
    }

    /// A value for each row, or one for them all.
    pub(super) fn value(&self, expr: &Expr, rows: &Rows) -> Result<Series> {
        let given = || -> Result<Arguments> {
            let values = self.values(&expr.arguments, rows)?;
            Ok(Arguments { len: values.iter().map(|values| values.len()).max().unwrap_or(1), values })
        };
        match &expr.operation {
            _ if rows.len == 0 => Ok(Series::new_empty(PlSmallStr::EMPTY, &expr.of_type.dtype())),
            Operation::Column(id) => Ok(rows.column(*id).clone()),
            Operation::Constant(value) => Ok(value.clone()),
            Operation::Subquery(number) => Ok(self.subqueries[*number].0.clone()),
            Operation::Case => self.case(expr, rows),
            Operation::Call(function) => {
                let given = given()?;
                let counting = self.ledger.as_ref().filter(|_| expr.of_type == Type::Text);
                let _held = counting.map(|ledger| ledger.hold(long_text_bytes(&given))).transpose()?;
                (function.run)(&given)
            }
            Operation::Compare(comparison) => comparison.run(&given()?),
            Operation::Cast => cast(&given()?, &expr.arguments[0].of_type, &expr.of_type),
            Operation::In(number) => is_in(&given()?, &self.subqueries[*number].1),
            Operation::Reaches => {
                let bitmaps = self.bitmaps.as_ref().expect("`reaches` is bound only where there is a dataset");
                bitmaps.reaches(&given()?, expr.arguments[1].columns().is_empty())
            }
        }
    }

    /// Each value is computed only for the rows that take it, so that a condition can guard against an error.
    fn case(&self, case: &Expr, rows: &Rows) -> Result<Series> {
        let (mut open, mut open_rows) = (rows.only(&case.columns()), (0..rows.len).collect_vec());
        let mut values = Series::new_empty(PlSmallStr::EMPTY, &case.of_type.dtype());
        let mut places = vec![0; rows.len];
        for branch in case.arguments.chunks(2) {
            let value = &branch[branch.len() - 1];
            let holds = match branch {
                [condition, _] => true_rows(&self.column(condition, &open)?),
                _ => polars_arrow::bitmap::Bitmap::new_with_value(true, open.len),
            };
            let chosen = self.value(value, &open.only(&value.columns()).filter(&holds)?)?;
            let (first, step) = (values.len(), usize::from(chosen.len() > 1));
            for (nth, at) in holds.true_idx_iter().enumerate() {
                places[open_rows[at]] = (first + nth * step) as IdxSize;
            }
            values.append(&chosen)?;
            let fails = !&holds;
            (open, open_rows) = (open.filter(&fails)?, fails.true_idx_iter().map(|at| open_rows[at]).collect());
        }
        take(&values.rechunk(), &places)
    }

    /// The rows that meet every condition, with the `needed` columns. A condition sees only what earlier ones kept.
    pub(super) fn filter(&self, conditions: &[Expr], mut rows: Rows, needed: &ColumnIds) -> Result<Rows> {
        for (at, condition) in conditions.iter().enumerate() {
            let holds = true_rows(&self.column(condition, &rows)?);
            rows = rows.only(&with_columns_of(&conditions[at + 1..], needed)).filter(&holds)?;
        }
        Ok(rows)
    }
}

/// The `needed` columns, and those that the expressions read.
pub fn with_columns_of<'e>(exprs: impl IntoIterator<Item = &'e Expr>, needed: &ColumnIds) -> ColumnIds {
    exprs.into_iter().flat_map(Expr::columns).chain(needed.iter().copied()).collect()
}

/// The memory for text that is made from these arguments, beyond the usual.
fn long_text_bytes(given: &Arguments) -> usize {
    let in_all_rows = |values: &Series| values.estimated_size() * (given.len / values.len().max(1));
    TEXT_COPIES * given.values.iter().map(in_all_rows).sum::<usize>().saturating_sub(USUAL_TEXT_BYTES)
}

/// Null where a null, on either side, might have been equal.
fn is_in(given: &Arguments, set: &KeySet) -> Result<Series> {
    let (validity, has_null) = (given.validity(), set.keys.contains(&[NULL][..]));
    column(set.find_rows(&given.values, given.len).into_iter().enumerate().map(|(row, found)| match found {
        _ if set.keys.is_empty() => Some(false),
        _ if validity.as_ref().is_some_and(|valid| !valid.get_bit(row)) => None,
        Some(_) => Some(true),
        None => (!has_null).then_some(false),
    }))
}
