//! SQL over datasets, frames and files. It accepts the subset that `docs/queries.md` lists, and refuses the rest by
//! name.
//!
//! | file | job |
//! | --- | --- |
//! | `run/` | runs a plan, a frame of rows at a time, on all cores and within a budget of memory |
//! | `bind/` | turns a syntax tree into a plan: finds names, checks types, and refuses what is not in the subset |
//! | `parse`, `files` | read the text; decide which files it may name |
//! | `plan`, `expr` | the steps of a plan, and its typed expressions |
//! | `functions/` | the tables of functions and aggregates |
//! | `values/` | types, columns, keys, and the count of memory |
//!
//! Imports run down that list. `scripts/sql_fuzz.py` compares the answers with DuckDB's.

mod bind;
mod expr;
mod files;
mod functions;
mod parse;
mod plan;
mod run;
mod values;

pub use files::FileAccess;

use super::error::{QueryError, Result, mistake};
use crate::tables::{Table, join_frames};
use bind::{Binder, Catalog, Relation};
use plan::{Storage, Subquery};
use polars::prelude::{DataFrame, IntoColumn};
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::Budget;
use run::Runner;
use std::path::PathBuf;
use std::{iter, panic, thread};
use values::Rows;

/// The parser takes tens of kilobytes of stack for each level of an expression, which a usual thread lacks.
const STACK_BYTES: usize = 32 << 20;

/// Named tables that SQL can read.
#[derive(Clone)]
pub struct Sql {
    catalog: Catalog,
    budget: Budget,
}

impl Sql {
    /// Offers a dataset as `hands`, `targets`, `pairs`, `histogram`, `best` and `worst`, with the function `reaches`.
    pub fn new(dataset: Option<&Dataset>, access: FileAccess, budget: Budget) -> Self {
        let file_budget = run::budget_to_hold(budget).share(run::pieces_at_once(budget));
        let catalog = Catalog { dataset: dataset.cloned(), tables: Default::default(), access, file_budget };
        let mut sql = Self { catalog, budget };
        dataset.inspect(|dataset| sql.add_tables("", dataset));
        sql
    }

    /// Offers another dataset's tables as `PREFIX_hands`, `PREFIX_targets` and so on.
    pub fn attach(&mut self, prefix: &str, dataset: &Dataset) {
        self.add_tables(&format!("{prefix}_"), dataset);
    }

    /// Offers a frame as a table, in place of any table of that name.
    pub fn register(&mut self, name: &str, frame: DataFrame) {
        self.catalog.tables.insert(name.to_owned(), Storage::Frame(frame));
    }

    fn add_tables(&mut self, prefix: &str, dataset: &Dataset) {
        let stored = Table::ALL.map(|table| (table.name(), Storage::Table(dataset.clone(), table)));
        for (name, storage) in stored.into_iter().chain([("pairs", Storage::Pairs(dataset.clone()))]) {
            self.catalog.tables.insert(format!("{prefix}{name}"), storage);
        }
    }

    /// Reads one statement, opens its files, and checks its tables, columns and types.
    pub fn prepare(&self, text: &str) -> Result<Statement> {
        thread::scope(|scope| {
            let reading = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || self.bind(text));
            reading.map_err(mistake)?.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
        })
    }

    fn bind(&self, text: &str) -> Result<Statement> {
        let query = parse::parse(text)?;
        let mut binder = Binder::new(&self.catalog);
        let result = binder.query(&query)?;
        let Binder { subqueries, files, .. } = binder;
        Ok(Statement { result, subqueries, files, dataset: self.catalog.dataset.clone(), budget: self.budget })
    }

    /// The whole result of one statement, which must fit the budget too.
    pub fn collect(&self, text: &str) -> Result<DataFrame> {
        let statement = self.prepare(text)?;
        let runner = statement.runner()?;
        let mut held = runner.ledger.open();
        join_frames(statement.frames(&runner)?.map(|frame| {
            let (frame, bytes) = frame?;
            // Joining the frames copies them.
            held.add(2 * bytes)?;
            Ok(frame)
        }))
    }
}

/// A statement that is ready to run.
pub struct Statement {
    result: Relation,
    subqueries: Vec<Subquery>,
    files: Vec<PathBuf>,
    /// The dataset that `reaches` asks.
    dataset: Option<Dataset>,
    budget: Budget,
}

impl Statement {
    /// Every file that it reads with `read_csv` or `read_parquet`, with patterns and folders expanded.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Hands the result to `take` a frame at a time, and stops at the first error. The first frame is empty.
    pub fn run<E: From<QueryError>>(self, mut take: impl FnMut(DataFrame) -> Result<(), E>) -> Result<(), E> {
        let runner = self.runner()?;
        self.frames(&runner)?.try_for_each(|frame| take(frame?.0))
    }

    fn runner(&self) -> Result<Runner> {
        Runner::new(self.dataset.as_ref(), &self.subqueries, self.budget)
    }

    /// The frames of the result, each with the bytes that it takes.
    fn frames<'a>(&'a self, runner: &'a Runner) -> Result<impl Iterator<Item = Result<(DataFrame, usize)>>> {
        let Relation { plan, columns } = &self.result;
        let needed = columns.iter().flat_map(|column| column.value.columns()).collect();
        let frames = iter::once(Ok(run::no_rows(plan, &needed))).chain(runner.frames(plan, &needed)?);
        Ok(frames.map(move |rows| {
            let rows: Rows = rows?;
            let named = columns.iter().map(|column| {
                Ok(runner.evaluator.column(&column.value, &rows)?.with_name(column.name.as_str().into()).into_column())
            });
            Ok((DataFrame::new(rows.len, named.collect::<Result<_>>()?)?, rows.bytes()))
        }))
    }
}
