//! A table, audited a block of rows at a time on all threads.

use super::audit::{Audit, History};
use super::cells::{TextCells, paths};
use super::error::AuditError;
use super::findings::Findings;
use super::layout::{ColumnLayout, ColumnNames};
use super::outputs::{exact_column, our_name};
use super::puzzle::RowPuzzle;
use super::summary::Summary;
use crate::import::Block;
use crate::import::names::is_same_name;
use crate::tables::hand_column;
use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Arithmetic, Hand};
use std::borrow::Cow;

/// Fewer rows than this are not worth a thread.
const LEAST_TASK_ROWS: usize = 64;

/// Where one row gives many, so many are answered at a time.
const LEAST_FRAME_ROWS: usize = 1024;

const LATE_FRACTION: &str = "it has a fraction, but the result has columns of whole numbers, since the first rows have \
                             none; move a row with a fraction to the top";

/// A row of the result: the index of a row of the block, that of one of its puzzles, and one of its answers.
struct Reply<'a> {
    row: usize,
    puzzle: usize,
    text: Cow<'a, str>,
}

/// Takes a table's blocks in order, and gives back their rows with the findings beside them.
pub struct FrameAuditor<'a> {
    history: History<'a>,
    repeated_names: Vec<&'a str>,
    is_started: bool,
    /// Whether the first block has a fraction, so that tiles, targets and values are all given as text.
    has_fractions: Option<bool>,
}

impl<'a> FrameAuditor<'a> {
    /// Starts a table, whose header has `repeated_names` more than once. `budget` does not cover the blocks.
    pub fn new(audit: &'a Audit, repeated_names: Vec<&'a str>, budget: Budget) -> Self {
        Self { history: History::new(audit, budget), repeated_names, is_started: false, has_fractions: None }
    }

    /// The totals of the rows so far.
    pub fn summary(&self) -> &Summary {
        &self.history.summary
    }

    /// Gives `take` the block's rows, with a row for each answer where a cell holds several, and for each target
    /// where a range stands in for a row's own.
    ///
    /// There is at least one frame, and blocks of one schema give frames of one schema.
    pub fn answer<E: From<AuditError>>(
        &mut self,
        block: &Block,
        mut take: impl FnMut(DataFrame) -> Result<(), E>,
    ) -> Result<(), E> {
        let (audit, is_first) = (self.history.audit, !std::mem::replace(&mut self.is_started, true));
        let layout = frame_layout(&block.frame, (&audit.columns, audit.grades), &self.repeated_names, is_first)?;
        let read = |row| layout.read_row(audit.rules.widest(), block, row);
        let mut by_row: Vec<_> =
            (0..block.frame.height()).into_par_iter().with_min_len(LEAST_TASK_ROWS).map(read).collect();
        if !*self.has_fractions.get_or_insert_with(|| by_row.iter().any(RowPuzzle::has_fractions)) {
            for puzzle in by_row.iter_mut().filter(|puzzle| puzzle.has_fractions()) {
                *puzzle = RowPuzzle::default().with_fault(LATE_FRACTION.into());
            }
        }
        let (order, most) = (audit.rules.widest().order, by_row.len().max(LEAST_FRAME_ROWS));
        let with_rows =
            |(row, puzzle): (usize, RowPuzzle)| puzzle.for_each_target(order).map(move |puzzle| (row, puzzle));
        let mut all = by_row.into_iter().enumerate().flat_map(with_rows).peekable();
        loop {
            let (rows, puzzles): (Vec<_>, Vec<_>) = all.by_ref().take(most).unzip();
            self.answer_puzzles((block, &layout), &rows, &puzzles, &mut take)?;
            if all.peek().is_none() {
                return Ok(());
            }
        }
    }

    /// The same for some of a block's puzzles, which come from these of its `rows`.
    fn answer_puzzles<E: From<AuditError>>(
        &mut self,
        (block, layout): (&Block, &ColumnLayout<TextCells>),
        rows: &[usize],
        puzzles: &[RowPuzzle],
        mut take: impl FnMut(DataFrame) -> Result<(), E>,
    ) -> Result<(), E> {
        let (audit, repeats) = (self.history.audit, self.history.add(puzzles)?);
        let answers = |row| layout.answer.as_ref().map_or_else(|| vec![Cow::default()], |cells| cells.answers(row));
        let replies_to = |(puzzle, &row)| answers(row).into_iter().map(move |text| Reply { row, puzzle, text });
        let replies: Vec<_> =
            rows.par_iter().enumerate().with_min_len(LEAST_TASK_ROWS).flat_map_iter(replies_to).collect();
        for replies in replies.chunks(puzzles.len().max(LEAST_FRAME_ROWS)).pad_using(1, |_| &[]) {
            let find = |&Reply { row, puzzle, ref text }: &Reply| {
                self.history.findings(&puzzles[puzzle], repeats[puzzle], block.place(row), text)
            };
            let findings: Vec<_> = replies.par_iter().map(find).collect();
            for (found, reply) in findings.iter().zip(replies) {
                self.history.summary.add(found, block.place(reply.row), &reply.text);
            }
            let theirs = their_rows(&block.frame, layout.answer.as_ref(), replies).map_err(AuditError::from)?;
            let puzzles = replies.iter().map(|reply| &puzzles[reply.puzzle]).collect_vec();
            let puzzles = (&puzzles[..], self.has_fractions == Some(true));
            take(with_ours(theirs, layout, audit, puzzles, &findings).map_err(AuditError::from)?)?;
        }
        Ok(())
    }
}

/// The columns of one block. Only the first must have them all: JSON text may lack a path in some rows.
pub(super) fn frame_layout(
    frame: &DataFrame,
    (columns, grades): (&ColumnNames, bool),
    repeated_names: &[&str],
    is_first: bool,
) -> Result<ColumnLayout<TextCells>, AuditError> {
    let layout = columns.layout(grades, |name| {
        if repeated_names.iter().any(|repeated| is_same_name(repeated, name)) {
            return Err(AuditError::RepeatedColumn(name.into()));
        }
        TextCells::find(frame, name)
    })?;
    if is_first && frame.width() > 0 {
        columns.require(&layout, grades, || {
            let inside = frame.materialized_column_iter().flat_map(|series| paths(series, series.name()));
            [frame.columns().iter().map(|column| column.name().to_string()).collect(), inside.collect()]
        })?;
    }
    Ok(layout)
}

impl ColumnLayout<TextCells> {
    pub(super) fn read_row(&self, rules: &Arithmetic, block: &Block, row: usize) -> RowPuzzle {
        let puzzle = self.read(rules, |cells| cells.get(row));
        block.fault(row).into_iter().fold(puzzle, |puzzle, fault| puzzle.with_fault(fault.into()))
    }
}

/// The table's own columns, with a row for each reply. A column of several answers a cell then has one.
fn their_rows(frame: &DataFrame, answers: Option<&TextCells>, replies: &[Reply]) -> PolarsResult<Vec<Column>> {
    let rows = IdxCa::from_iter_values("".into(), replies.iter().map(|reply| reply.row as IdxSize));
    let is_each_once = replies.iter().map(|reply| reply.row).eq(0..frame.height());
    let column = |(at, column): (usize, &Column)| match answers.filter(|cells| cells.whole_column == Some(at)) {
        Some(cells) if cells.is_list() || column.dtype().is_string() => {
            let is_written = |row| column.str().is_ok_and(|texts| texts.get(row) == Some(""));
            let texts =
                replies.iter().map(|Reply { row, text, .. }| (!text.is_empty() || is_written(*row)).then_some(text));
            Ok(StringChunked::from_iter_options(column.name().clone(), texts).into_column())
        }
        _ if is_each_once => Ok(column.clone()),
        _ => column.take(&rows),
    };
    frame.columns().iter().enumerate().map(column).collect()
}

/// The table's columns, then ours. Its own `nums` and `target` come back as they were read.
fn with_ours(
    mut columns: Vec<Column>,
    layout: &ColumnLayout<TextCells>,
    audit: &Audit,
    (puzzles, has_fractions): (&[&RowPuzzle], bool),
    findings: &[Findings],
) -> PolarsResult<DataFrame> {
    let names = columns.iter().map(|column| column.name().clone()).collect_vec();
    let theirs = names.iter().map(PlSmallStr::as_str).collect_vec();
    let renamed = |column: Column| {
        let name = our_name(column.name(), &theirs);
        column.with_name(name.into())
    };
    let hands = puzzles.iter().map(|puzzle| puzzle.hand.as_ref());
    let nums = if has_fractions {
        StringChunked::from_iter_options("nums".into(), hands.map(|hand| hand.map(Hand::to_string))).into_column()
    } else {
        hand_column("nums", hands.map(|hand| hand.map_or(&[][..], |hand| hand)))
    };
    let target = exact_column("target".into(), puzzles.iter().map(|puzzle| puzzle.target), has_fractions);
    for (cells, column) in [(&layout.nums, nums), (&layout.target, target)] {
        let name = column.name().as_str();
        let is_ours = |&at: &usize| theirs[at] == name || (is_same_name(theirs[at], name) && !theirs.contains(&name));
        match cells.as_ref().and_then(|cells| cells.whole_column).filter(is_ours) {
            Some(at) => columns[at] = column,
            None => columns.push(renamed(column)),
        }
    }
    columns.par_extend(
        audit
            .outputs()
            .par_iter()
            .map(|output| renamed(output.with_fractions(has_fractions).column(&audit.rules, findings))),
    );
    DataFrame::new(findings.len(), columns)
}
