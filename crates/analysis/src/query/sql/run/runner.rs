//! The state of a running statement, and the steps that work on a frame at a time.

use super::evaluate::{Evaluator, with_columns_of};
use super::pieces::{self, Pieces, Stream, in_order, one_each};
use super::reaches::Bitmaps;
use crate::query::error::{Result, mistake};
use crate::query::sql::expr::Expr;
use crate::query::sql::plan::{Plan, Subquery};
use crate::query::sql::values::cells::{Cell, column};
use crate::query::sql::values::keys::KeySet;
use crate::query::sql::values::lists::Items;
use crate::query::sql::values::{ColumnId, ColumnIds, Held, Ledger, Rows, Type};
use itertools::Itertools;
use polars::prelude::{IdxSize, PlSmallStr, Series};
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::Budget;
use std::ops::Range;
use std::{iter, slice};

/// The pages of code that a statement runs, beyond those of any command.
const CODE_BYTES: u64 = 20_000_000;

/// What a piece takes: a stored batch of rows, the frames made from it, and those that wait.
const PIECE_BYTES: u64 = 10_000_000;

/// The least that a statement may hold, so that a small one runs under any budget that starts it.
const LEAST_HELD_BYTES: u64 = 2_000_000;

/// The pieces in progress. They take at most a third of the budget, and there are at most two for each thread, so that
/// a thread with a short piece has another to take.
pub fn pieces_at_once(budget: Budget) -> usize {
    let fitting = budget.after(CODE_BYTES).share(3).bytes() / PIECE_BYTES;
    (fitting as usize).clamp(1, 2 * rayon::current_num_threads())
}

/// What a statement may hold, beside its pieces.
pub fn budget_to_hold(budget: Budget) -> Budget {
    let rest = budget.after(CODE_BYTES + pieces_at_once(budget) as u64 * PIECE_BYTES);
    // The allocator keeps some of what is freed: up to a fifth more than is counted, in large groupings.
    rest.after(rest.bytes() / 4)
}

pub struct Runner {
    pub evaluator: Evaluator,
    pub ledger: Ledger,
    pub(super) pieces_at_once: usize,
}

impl Runner {
    /// Runs the subqueries.
    pub fn new(dataset: Option<&Dataset>, subqueries: &[Subquery], budget: Budget) -> Result<Self> {
        budget.less(CODE_BYTES + PIECE_BYTES + LEAST_HELD_BYTES)?;
        let (pieces_at_once, ledger) = (pieces_at_once(budget), Ledger::new(budget_to_hold(budget)));
        let bitmaps = dataset.map(|dataset| Bitmaps::new(dataset, &ledger));
        let evaluator = Evaluator { bitmaps, subqueries: Vec::new(), ledger: Some(ledger.clone()) };
        let mut runner = Self { evaluator, ledger, pieces_at_once };
        for subquery in subqueries {
            let answer = runner.subquery(subquery)?;
            runner.evaluator.subqueries.push(answer);
        }
        Ok(runner)
    }

    fn subquery(&self, Subquery { plan, value, is_set }: &Subquery) -> Result<(Series, KeySet)> {
        let (mut one, mut all) = (None, KeySet::new(&self.ledger));
        for rows in self.frames(plan, &value.columns())? {
            let values = self.evaluator.column(value, &rows?)?;
            if *is_set {
                all.number_rows(slice::from_ref(&values), values.len())?;
            } else if values.len() > 1 || one.replace(values).is_some() {
                return Err(mistake("a subquery that stands for one value has more than one row; use IN, or LIMIT 1"));
            }
        }
        Ok((one.unwrap_or_else(|| Series::full_null(PlSmallStr::EMPTY, 1, &value.of_type.dtype())), all))
    }

    /// The frames of a plan in order, with just those of its columns that are `needed`. None is empty.
    pub fn frames<'a>(&'a self, plan: &'a Plan, needed: &ColumnIds) -> Result<Stream<'a>> {
        Ok(self.in_order(self.pieces(plan, needed)?))
    }

    pub(super) fn in_order<'a>(&self, pieces: Pieces<'a>) -> Stream<'a> {
        in_order(pieces, self.pieces_at_once, Rows::bytes)
    }

    /// All the rows of a plan as one frame.
    pub(super) fn gather(&self, plan: &Plan, needed: &ColumnIds) -> Result<(Rows, Held)> {
        let (mut frames, mut held) = (Vec::new(), self.ledger.open());
        for rows in self.frames(plan, needed)? {
            let rows = rows?;
            held.add(gathered_bytes(&rows))?;
            frames.push(rows);
        }
        Ok((no_rows(plan, needed).followed_by(&frames)?, held))
    }

    /// As [`Runner::frames`], in pieces.
    pub(super) fn pieces<'a>(&'a self, plan: &'a Plan, needed: &ColumnIds) -> Result<Pieces<'a>> {
        let pieces = match plan {
            Plan::Scan(scan) => self.scan(scan, needed)?,
            Plan::Values(columns, rows) => one_each(self.constants(columns, rows)?.frames()),
            Plan::Filter(input, conditions) => {
                let (input, needed) = (self.pieces(input, &with_columns_of(conditions, needed))?, needed.clone());
                pieces::map(input, move |rows| self.evaluator.filter(conditions, rows, &needed))
            }
            Plan::Compute(input, values) => {
                let values = values.iter().filter(|value| needed.contains(&value.0)).collect_vec();
                let input = self.pieces(input, &with_columns_of(values.iter().map(|value| &value.1), needed))?;
                pieces::map(input, move |mut rows| {
                    for (id, value) in &values {
                        rows.columns.push((*id, self.evaluator.column(value, &rows)?));
                    }
                    Ok(rows)
                })
            }
            Plan::Unnest(input, id, list) => {
                let (input, needed) = (self.pieces(input, &with_columns_of([list], needed))?, needed.clone());
                pieces::flat_map(input, move |rows| {
                    unnest(self.evaluator.column(list, &rows)?, *id, rows.only(&needed))
                })
            }
            Plan::Join(join) => self.join(join, needed)?,
            Plan::Group(input, keys, calls) => one_each(self.group(input, keys, calls, needed)?),
            Plan::Window(input, id, call) if needed.contains(id) => one_each(self.window(input, *id, call, needed)?),
            Plan::Window(input, ..) => return self.pieces(input, needed),
            Plan::Sort(input, keys, first) => one_each(self.sort(input, keys, *first, needed)?),
            Plan::Limit(input, places) => one_each(limit(self.frames(input, needed)?, places.clone())),
            Plan::Union(sides, _) => Box::new(self.pieces(&sides[0], needed)?.chain(self.pieces(&sides[1], needed)?)),
        };
        let needed = needed.clone();
        Ok(pieces::map(pieces, move |rows| Ok(rows.only(&needed))))
    }

    fn constants(&self, columns: &[(ColumnId, Type)], rows: &[Vec<Expr>]) -> Result<Rows> {
        let (mut all, one_row) = (Rows { len: rows.len(), columns: Vec::new() }, Rows { len: 1, columns: Vec::new() });
        for (at, (id, of_type)) in columns.iter().enumerate() {
            let mut column = Series::new_empty(PlSmallStr::EMPTY, &of_type.dtype());
            for row in rows {
                column.append(&self.evaluator.value(&row[at], &one_row)?)?;
            }
            all.columns.push((*id, column.rechunk()));
        }
        Ok(all)
    }
}

/// What a frame takes when it is joined with others, which copies it, and each row is given a number.
pub fn gathered_bytes(rows: &Rows) -> usize {
    2 * rows.bytes() + 8 * rows.len
}

/// A frame with no rows, and those columns of the plan that are `needed`.
pub fn no_rows(plan: &Plan, needed: &ColumnIds) -> Rows {
    let columns = plan.columns().into_iter().filter(|column| needed.contains(&column.0));
    Rows {
        len: 0,
        columns: columns.map(|(id, of_type)| (id, Series::new_empty(PlSmallStr::EMPTY, &of_type.dtype()))).collect(),
    }
}

fn unnest(lists: Series, id: ColumnId, rows: Rows) -> Result<impl Iterator<Item = Result<Rows>>> {
    let list = Option::<Items>::reader(&lists);
    let items = |row| list(row).into_iter().flat_map(|list| list.iter());
    let owners = (0..rows.len).flat_map(|row| items(row).map(move |_| row as IdxSize)).collect_vec();
    let items = Rows { len: owners.len(), columns: vec![(id, column((0..rows.len).flat_map(items))?)] };
    let mut done = 0;
    Ok(items.frames().map(move |items| {
        let items = items?;
        done += items.len;
        Ok(rows.take(&owners[done - items.len..done])?.beside(items))
    }))
}

/// Asks for no frame after the one that has the last of the `places`.
fn limit(mut frames: Stream<'_>, places: Range<usize>) -> impl Iterator<Item = Result<Rows>> {
    let mut seen = 0;
    iter::from_fn(move || {
        let rows = if seen < places.end { frames.next()? } else { return None };
        Some(rows.and_then(|rows| {
            let [start, end] = [places.start, places.end].map(|place| place.saturating_sub(seen).min(rows.len));
            seen += rows.len;
            rows.slice(start..end)
        }))
    })
}
