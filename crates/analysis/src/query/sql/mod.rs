//! SQL over a dataset, on polars' streaming engine.
//!
//! Polars can stream only from files that it opens itself, and it would not check their checksums. So a statement is
//! planned over placeholders, and once the plan is optimised, and says which columns and rows each scan needs, each
//! placeholder is replaced by a stream from the dataset's checked parts.
//!
//! | file | job |
//! | --- | --- |
//! | `syntax` | rewrites the statement before polars sees it |
//! | `plan` | replaces the placeholders, and runs the plan |
//! | `feed` | gives the engine frames from an iterator |
//! | `pairs` | expands bitmaps to rows, after the conditions that can skip some |
//! | `reaches` | the function `reaches(hand, target)` |

mod feed;
mod pairs;
mod plan;
mod reaches;
mod syntax;

use super::QueryError;
use crate::tables::{Table, join_frames};
use itertools::Itertools;
use plan::{Placeholder, Source};
use polars::prelude::*;
use polars::sql::SQLContext;
use reachmap_enumerator::dataset::{Dataset, Keep};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc;
use std::{iter, thread};

/// Named tables that SQL can read.
#[derive(Clone, Default)]
pub struct Sql {
    /// The dataset that `reaches` asks.
    dataset: Option<Dataset>,
    tables: BTreeMap<String, LazyFrame>,
}

impl Sql {
    /// Offers a dataset as `hands`, `targets`, `pairs`, `histogram`, `best` and `worst`, with the function `reaches`.
    pub fn new(dataset: Option<&Dataset>) -> Self {
        let mut sql = Self { dataset: dataset.cloned(), tables: BTreeMap::new() };
        dataset.inspect(|dataset| sql.add_tables("", dataset));
        sql
    }

    /// Offers another dataset's tables as `PREFIX_hands`, `PREFIX_targets` and so on.
    pub fn attach(&mut self, prefix: &str, dataset: &Dataset) {
        self.add_tables(&format!("{prefix}_"), dataset);
    }

    /// Offers a frame as a table, in place of any table of that name.
    pub fn register(&mut self, name: &str, frame: DataFrame) {
        self.tables.insert(name.to_owned(), frame.lazy());
    }

    fn add_tables(&mut self, prefix: &str, dataset: &Dataset) {
        for source in Table::ALL.map(Source::Table).into_iter().chain([Source::Pairs]) {
            self.tables.insert(format!("{prefix}{}", source.name()), Placeholder::frame(dataset, source));
        }
    }

    /// Reads one statement, and checks its tables and columns.
    pub fn prepare(&self, text: &str) -> Result<Statement, QueryError> {
        let rewritten = syntax::rewrite(text).map_err(QueryError::Sql)?;
        let mut context = SQLContext::new();
        self.tables.iter().for_each(|(name, table)| context.register(name, table.clone()));
        let planned = context.execute(&rewritten.text).and_then(|mut frame| Ok((frame.collect_schema()?, frame)));
        let (schema, frame) = planned.map_err(|error| self.explain(&error))?;
        Ok(Statement { frame, schema, dataset: self.dataset.clone(), files: rewritten.files })
    }

    /// The whole result of one statement.
    pub fn collect(&self, text: &str) -> Result<DataFrame, QueryError> {
        let mut frames = Vec::new();
        self.prepare(text)?.run(|frame| {
            frames.push(Ok(frame));
            Ok::<_, QueryError>(())
        })?;
        join_frames(frames.into_iter())
    }

    /// Adds to polars' complaint what would work.
    fn explain(&self, error: &PolarsError) -> QueryError {
        let problem = first_paragraph(error);
        if problem.contains("\"first_gap\"")
            && let Some(Err(not_kept)) = self.dataset.as_ref().map(|dataset| dataset.require(Keep::Bitmaps))
        {
            return QueryError::Sql(format!("the column first_gap needs bitmaps: {not_kept}"));
        }
        if problem.contains("relation") && problem.contains("not found") {
            return QueryError::Sql(format!("{problem}; the tables are {}", self.tables.keys().join(", ")));
        }
        QueryError::Sql(problem)
    }
}

/// A statement that is ready to run.
pub struct Statement {
    frame: LazyFrame,
    schema: SchemaRef,
    dataset: Option<Dataset>,
    files: Vec<PathBuf>,
}

impl Statement {
    /// The files that it reads with `read_csv`, `read_parquet` and the like.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Hands the result to `take` a frame at a time, and stops at the first error. The first frame is empty.
    pub fn run<E: From<QueryError>>(self, mut take: impl FnMut(DataFrame) -> Result<(), E>) -> Result<(), E> {
        let first = DataFrame::empty_with_schema(&self.schema);
        let (sender, receiver) = mpsc::sync_channel(1);
        thread::scope(|scope| {
            let send = move |frame| Ok(sender.send(frame).is_err());
            let engine = scope.spawn(move || plan::run(self.frame, self.dataset.as_ref(), send));
            let taken = iter::once(first).chain(receiver).try_for_each(|frame| take(widen(frame)?));
            let unsupported = || QueryError::Sql("the engine cannot run this statement; write it another way".into());
            engine.join().map_err(|_| unsupported())?.map_err(|error| QueryError::Sql(first_paragraph(&error)))?;
            taken
        })
    }
}

/// Makes every integer column Int64, as in the dataset's own tables.
fn widen(frame: DataFrame) -> Result<DataFrame, QueryError> {
    let height = frame.height();
    let widen = |column: Column| match column.dtype() {
        dtype if dtype.is_integer() && *dtype != DataType::Int128 => column.strict_cast(&DataType::Int64),
        _ => Ok(column),
    };
    Ok(DataFrame::new(height, frame.into_columns().into_iter().map(widen).try_collect()?)?)
}

/// Polars follows a message with the plan so far, which names placeholders and means nothing to a user.
fn first_paragraph(error: &PolarsError) -> String {
    error.to_string().split("\n\n").next().unwrap_or_default().to_owned()
}
