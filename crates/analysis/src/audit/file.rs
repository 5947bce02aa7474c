//! A whole file, audited a block of rows at a time on all threads.

use super::findings::{Findings, Output, Solution, our_name};
use super::row::{Columns, Layout, Row};
use super::sheet::{Cells, Sheet, is_same_name};
use super::{Audit, AuditError, Summary};
use crate::tables::hand_column;
use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::Path;

/// Rows in a block: a few megabytes of findings.
const BLOCK_ROWS: usize = 1 << 15;

/// Where a column of the result comes from.
enum Source {
    Kept(Column),
    Nums(String),
    Target(String),
    Found(String, Output),
}

/// The rows of a file with their findings, in the file's order, as frames of one schema. There is at least one.
pub struct AuditedFile<'a> {
    audit: &'a Audit,
    sheet: Sheet,
    /// `None` for a file with no rows and no header.
    layout: Option<Layout<Cells>>,
    sources: Vec<Source>,
    next_row: Option<usize>,
    /// Each distinct puzzle's number, which is its place in `solutions`.
    seen: FxHashMap<u128, usize>,
    solutions: Vec<Result<Solution, String>>,
    summary: Summary,
}

impl<'a> AuditedFile<'a> {
    /// Reads CSV, JSON, JSON Lines or Parquet, and finds its columns.
    pub fn open(audit: &'a Audit, path: &Path, columns: &Columns) -> Result<Self, AuditError> {
        let sheet = Sheet::read(path, &columns.nums_names())?;
        let present = || sheet.columns.iter().take(30).map(|column| super::row::quoted(column.name())).join(", ");
        let layout = (!sheet.columns.is_empty())
            .then(|| columns.layout(audit.grades, |name| sheet.cells(name), present))
            .transpose()?;
        let sources = sources(audit, &sheet, layout.as_ref());
        let seen = FxHashMap::with_capacity_and_hasher(sheet.height, Default::default());
        Ok(Self {
            audit,
            sheet,
            layout,
            sources,
            next_row: Some(0),
            seen,
            solutions: Vec::new(),
            summary: Summary::new(audit),
        })
    }

    /// The totals of the rows so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    fn read_row(&self, row: usize) -> Row {
        let read = match &self.layout {
            Some(layout) => layout.read(self.audit.widest(), |cells| cells.get(row)),
            None => Row::bad("there are no tiles".into()),
        };
        match self.sheet.fault(row) {
            None => read,
            fault => Row { fault, key: None, ..read },
        }
    }

    fn block(&mut self, first: usize, len: usize) -> DataFrame {
        let audit = self.audit;
        let rows: Vec<_> = (first..first + len).into_par_iter().map(|row| self.read_row(row)).collect();
        let mut fresh = Vec::new();
        let mut number = |row: &'_ Row, at: usize| {
            let next = self.seen.len();
            let number = *self.seen.entry(row.key?).or_insert(next);
            fresh.extend((number == next).then_some(at));
            Some((number, number != next))
        };
        let numbers: Vec<_> = rows.iter().enumerate().map(|(at, row)| number(row, at)).collect();
        if audit.solves {
            let puzzles = fresh.par_iter().map(|&at| rows[at].puzzle().expect("a row with a key has a puzzle"));
            let solvers = || audit.solvers(rayon::current_num_threads());
            self.solutions.par_extend(puzzles.map_init(solvers, |solvers, (hand, target)| solvers.solve(hand, target)));
        }
        let answers = self.layout.as_ref().and_then(|layout| layout.answer.as_ref());
        let find = |at: usize| {
            let (row, number) = (&rows[at], numbers[at]);
            let solved = number.and_then(|(number, _)| self.solutions.get(number));
            let grade = |(answers, (hand, target)): (&Cells, _)| {
                audit.grade(hand, target, &answers.get(first + at).unwrap_or_default())
            };
            let fault = row.fault.as_ref().or(solved.and_then(|solved| solved.as_ref().err()));
            Findings {
                solution: solved.and_then(|solved| solved.as_ref().ok()),
                graded: answers.zip(row.puzzle()).map(grade),
                is_duplicate: number.map(|(_, is_duplicate)| is_duplicate),
                error: fault.map(|fault| format!("{}: {fault}", self.sheet.place(first + at))),
            }
        };
        let findings: Vec<_> = (0..len).into_par_iter().map(find).collect();
        findings.iter().for_each(|row| self.summary.add(row));
        let column = |source: &Source| match source {
            Source::Kept(column) => column.slice(first as i64, len),
            Source::Nums(name) => hand_column(name, rows.iter().map(|row| row.hand.as_deref().unwrap_or_default())),
            Source::Target(name) => {
                Int64Chunked::from_iter_options(name.into(), rows.iter().map(|row| row.target)).into_column()
            }
            Source::Found(name, output) => output.column(name, audit, &findings),
        };
        DataFrame::new(len, self.sources.par_iter().map(column).collect())
            .expect("the columns have one length and distinct names")
    }
}

impl Iterator for AuditedFile<'_> {
    type Item = DataFrame;

    fn next(&mut self) -> Option<DataFrame> {
        let first = self.next_row?;
        let len = BLOCK_ROWS.min(self.sheet.height - first);
        self.next_row = Some(first + len).filter(|&next| next < self.sheet.height);
        Some(self.block(first, len))
    }
}

/// The file's columns, then ours. Its own `nums` and `target` come back as they were read.
fn sources(audit: &Audit, sheet: &Sheet, layout: Option<&Layout<Cells>>) -> Vec<Source> {
    let theirs: Vec<_> = sheet.columns.iter().map(|column| column.name().as_str()).collect();
    let place = |cells: Option<&Cells>, name: &str| {
        let is_ours = |&at: &usize| theirs[at] == name || (is_same_name(theirs[at], name) && !theirs.contains(&name));
        cells?.whole_column.filter(is_ours)
    };
    let nums = place(layout.map(|layout| &layout.nums), "nums");
    let target = place(layout.and_then(|layout| layout.target.as_ref()), "target");
    let source = |(at, column)| match Some(at) {
        at if at == nums => Source::Nums("nums".into()),
        at if at == target => Source::Target("target".into()),
        _ => Source::Kept(sheet.typed(column)),
    };
    let mut sources: Vec<_> = sheet.columns.par_iter().enumerate().map(source).collect();
    sources.extend(nums.is_none().then(|| Source::Nums(our_name("nums", &theirs))));
    sources.extend(target.is_none().then(|| Source::Target(our_name("target", &theirs))));
    sources.extend(audit.outputs().into_iter().map(|output| Source::Found(our_name(output.name, &theirs), output)));
    sources
}
