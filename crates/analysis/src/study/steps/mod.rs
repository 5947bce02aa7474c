//! The steps that compute a study's tables.

mod choices;
mod rows;
mod scans;
mod solving;

use super::{RuleSet, Step, StepError};
use crate::query::{self, Changes, FileAccess, Selection, Sql, TargetSet};
use crate::tables::Table;
use indexmap::IndexMap;
use polars::prelude::{Column, DataFrame};
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::{Budget, Memory};
use std::path::Path;

/// The branches that a draft follows unless the study says otherwise.
const DRAFT_BRANCHES: usize = 100;

/// Tables by name, in the order in which they were computed.
pub type Tables = IndexMap<String, DataFrame>;

/// What a step may read.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    /// The rule set. A riddle has none.
    pub set: Option<&'a RuleSet>,
    /// The set's dataset, if the step reads one.
    pub dataset: Option<&'a Dataset>,
    /// The dataset of each rule set that has one.
    pub datasets: &'a IndexMap<&'a str, Dataset>,
    /// The ladder, unless the table names its own sets.
    pub ladder: &'a [&'a RuleSet],
    /// The tables before this one.
    pub earlier: &'a Tables,
    /// The folder under which SQL may read files.
    pub folder: Option<&'a Path>,
    pub memory: Memory,
}

impl Setting<'_> {
    const IN_RIDDLE: &'static str = "this step needs rules, and a riddle has none; use `sql`";

    fn set(&self) -> Result<&RuleSet, StepError> {
        Ok(self.set.ok_or(Self::IN_RIDDLE)?)
    }

    fn dataset(&self) -> Result<&Dataset, StepError> {
        Ok(self.dataset.ok_or(Self::IN_RIDDLE)?)
    }

    /// The memory that the earlier tables leave.
    fn budget(&self) -> Budget {
        Budget::from(self.memory).after(self.earlier.values().map(DataFrame::estimated_size).sum::<usize>() as u64)
    }

    fn select(&self, query: &str) -> Result<DataFrame, StepError> {
        let access = self.folder.map_or(FileAccess::Nowhere, |folder| FileAccess::Under(folder.into()));
        let mut sql = Sql::new(self.dataset, access, self.budget());
        for (set, dataset) in self.datasets.iter().filter(|(set, _)| self.datasets.len() > 1 || names_set(query, set)) {
            sql.attach(&sql_prefix(set), dataset);
        }
        for (name, frame) in self.earlier {
            sql.register(name, frame.clone());
        }
        Ok(sql.collect(query)?)
    }
}

/// SQL knows the table `hands` of the rule set `no-pictures` as `no_pictures_hands`.
fn sql_prefix(set: &str) -> String {
    set.replace('-', "_")
}

/// Whether a query has a name in it as a whole word, in any letter case.
fn names(query: &str, name: &str) -> bool {
    let (query, name) = (query.to_ascii_lowercase(), name.to_ascii_lowercase());
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = query.match_indices(&name).map(|(at, _)| at);
    places.any(|at| !query[..at].ends_with(is_in_word) && !query[at + name.len()..].starts_with(is_in_word))
}

/// Whether a query names one of a rule set's tables by its prefix.
fn names_set(query: &str, set: &str) -> bool {
    let mut tables = Table::ALL.into_iter().map(Table::name).chain(["pairs"]);
    tables.any(|table| names(query, &format!("{}_{table}", sql_prefix(set))))
}

impl Step {
    /// The SQL that gives its input rows, if it takes any.
    fn query(&self) -> Option<&str> {
        use Step::*;
        match self {
            Sql(query) | Reach(query) | Supersets(query) | Subsets(query) | Diff(query) | Similar(query)
            | Complements(query) | Common(query) | Union(query) | Solve(query) | Solutions(query) | Check(query)
            | Expressions(query) => Some(query),
            _ => None,
        }
    }

    /// Whether its SQL has the name of a table.
    pub(super) fn names_table(&self, table: &str) -> bool {
        self.query().is_some_and(|query| names(query, table))
    }

    /// Whether it reads a rule set's dataset by name, whichever set it runs under.
    pub(super) fn names_set(&self, set: &str) -> bool {
        matches!(self, Self::Compare { with, .. } if with == set)
            || self.query().is_some_and(|query| names_set(query, set))
    }

    /// Whether the step's rule set must be enumerated.
    pub(super) fn reads_dataset(&self) -> bool {
        !matches!(self, Self::Key { .. })
    }

    pub(super) fn run(&self, setting: &Setting) -> Result<DataFrame, StepError> {
        let budget = setting.budget();
        let for_each = |query: &str, answer: &dyn Fn(&rows::InputRow, Budget) -> _| {
            rows::for_each(&setting.select(query)?, budget, answer)
        };
        let select = |selection: Selection, budget| Ok(selection.within(budget).collect()?);
        let hands = |query: &str| rows::hands(&setting.select(query)?, budget);
        match self {
            Self::Sql(query) => setting.select(query),
            Self::Reach(query) => for_each(query, &|row, budget| match row.text("targets") {
                Ok(targets) => solving::reach(row, setting.set()?, targets.parse()?, budget),
                Err(_) => Ok(query::diff(setting.dataset()?, &row.hand("hand")?, &[], budget)?),
            }),
            Self::Supersets(query) => for_each(query, &|row, budget| {
                select(Selection::supersets(setting.dataset()?, &row.hand("hand")?)?, budget)
            }),
            Self::Subsets(query) => for_each(query, &|row, budget| {
                select(Selection::subsets(setting.dataset()?, &row.hand("hand")?)?, budget)
            }),
            Self::Diff(query) => for_each(query, &|row, budget| {
                Ok(query::diff(setting.dataset()?, &row.hand("hand")?, &[row.hand("other")?], budget)?)
            }),
            Self::Similar(query) => for_each(query, &|row, budget| {
                select(Selection::similar(setting.dataset()?, &row.hand("hand")?)?.top(row.top()?), budget)
            }),
            Self::Complements(query) => for_each(query, &|row, budget| {
                select(Selection::complements(setting.dataset()?, &row.hand("hand")?)?.top(row.top()?), budget)
            }),
            Self::Common(query) => Ok(TargetSet::common(setting.dataset()?, &hands(query)?, budget)?.collect()?),
            Self::Union(query) => Ok(TargetSet::union(setting.dataset()?, &hands(query)?, budget)?.collect()?),
            Self::Frontier {} => select(Selection::frontier(setting.dataset()?), budget),
            Self::Cover {} => cover(setting.dataset()?, budget),
            Self::Compare { with, by } => {
                let second =
                    setting.datasets.get(with.as_str()).ok_or_else(|| format!("the rule set `{with}` did not run"))?;
                Ok(Changes::new(setting.dataset()?, second, budget)?.collect(*by)?)
            }
            Self::Solve(query) => for_each(query, &|row, budget| solving::solve(row, setting.set()?, budget)),
            Self::Solutions(query) => for_each(query, &|row, budget| solving::solutions(row, setting.set()?, budget)),
            Self::Check(query) => for_each(query, &|row, _| solving::check(row, setting.set()?)),
            Self::Expressions(query) => for_each(query, &|row, _| solving::expressions(row)),
            Self::Key { targets } => solving::key(setting.set()?, setting.ladder, *targets, budget),
            Self::Draft { limit } => {
                Ok(query::draft(setting.dataset()?, limit.unwrap_or(DRAFT_BRANCHES), budget)?.frame)
            }
            Self::Distances { targets, answers, within } => {
                scans::distances(setting.dataset()?, *targets, *answers, *within, budget)
            }
            Self::DealtTargets {} => scans::dealt_targets(setting.dataset()?, budget),
            Self::Digest {} => scans::digest(setting.dataset()?, budget),
            Self::Choices { choose, from } => choices::table(setting.dataset()?, *choose, from, budget),
        }
    }
}

/// A cover's rows, each with what is known of the whole.
fn cover(dataset: &Dataset, budget: Budget) -> Result<DataFrame, StepError> {
    let cover = query::cover(dataset, budget)?;
    let rows = cover.frame.height();
    let lower_bound = Column::new("lower_bound".into(), vec![cover.lower_bound as i64; rows]);
    Ok(cover.frame.hstack(&[lower_bound, Column::new("proven".into(), vec![cover.is_proven_least(); rows])])?)
}
