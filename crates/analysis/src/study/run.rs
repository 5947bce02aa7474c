//! Running a study: its datasets, then its tables in order, then its figures.

use super::overview::Overview;
use super::steps::{Setting, Tables};
use super::{Comparison, RuleSet, StepError, Study, StudyError, Table, UnsavedFiles};
use crate::tables;
use indexmap::IndexMap;
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Job, Progress};
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::Clause;
use std::path::Path;

/// Where and how to run a study.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// The folder that holds `data/runs`.
    pub root: &'a Path,
    /// Whether to replace a long run of other rules, and to set aside files of the user's that are in the way.
    pub force: bool,
    /// The memory that any one step may use.
    pub memory: Memory,
    /// Told how far the enumeration of a rule set has come.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// All that a study's page is made from.
#[derive(Debug)]
pub struct Results {
    /// The page's name: the study's, followed by that of a rule set which ran on request.
    pub name: String,
    /// The rules of each set that took part, as text, the default first.
    pub rules: IndexMap<String, String>,
    /// A riddle's own tables, then the study's.
    pub tables: Tables,
    /// The study's figures beside the computed ones.
    pub comparisons: Vec<Comparison>,
    /// The statistics of the default rule set. A riddle has none.
    pub overview: Option<Overview>,
}

impl Study {
    /// Makes or reuses the datasets, and computes and saves the tables.
    pub fn run(&self, options: RunOptions) -> Result<Results, StudyError> {
        let (results, mut files) = self.prepare(options)?;
        files.commit(tables::remove).map_err(self.failure("folder", &self.dir(options.root).display().to_string()))?;
        Ok(results)
    }

    /// All of [`Study::run`] but the last step, for a caller that has more to do before the last run's files may go.
    pub fn prepare(&self, options: RunOptions) -> Result<(Results, UnsavedFiles), StudyError> {
        let is_selected = |set: &RuleSet| self.selection.as_ref() == Some(&set.name);
        let (sets, left_out): (Vec<_>, Vec<_>) = self.sets.iter().partition(|set| !set.on_request || is_selected(set));
        let left_out = left_out.iter().map(|set| set.name.as_str()).collect_vec();
        let mut rules: IndexMap<_, _> = sets.iter().map(|set| (set.name.clone(), set.describe())).collect();

        let (mut datasets, mut files) = (IndexMap::new(), UnsavedFiles::default());
        for set in sets.iter().filter(|set| is_selected(set) || self.needs_dataset(set)) {
            let dataset = self.enumerate(set, options, &mut files).map_err(self.failure("rule set", &set.name))?;
            datasets.insert(set.name.as_str(), dataset);
        }
        let mut tables = Tables::new();
        if let Some(riddle) = &self.riddle {
            rules.insert(self.name.clone(), riddle.to_string());
            tables.extend(riddle.tables().map_err(|error| self.failure("kind", "riddle")(error.into()))?);
        }
        for (name, table) in &self.tables {
            let setting = Setting {
                set: None,
                dataset: None,
                datasets: &datasets,
                ladder: &self.rungs(),
                earlier: &tables,
                folder: self.folder.as_deref(),
                memory: options.memory,
            };
            let frame = self.compute(table, setting, &left_out).map_err(self.failure("table", name))?;
            tables.insert(name.clone(), frame);
        }
        self.check_table_names(&tables.keys().collect_vec())?;
        let described =
            tables.iter().map(|(name, frame)| (&**name, frame, self.rules_of(self.tables.get(name), &rules)));
        let saved = tables::prepare_study(described, &self.dir(options.root), options.force);
        files.add(saved.map_err(|error| self.failure("folder", tables::FOLDER)(error.into()))?);

        let mut comparisons = Vec::new();
        for figure in &self.figures {
            let compared = figure.compare(self.sources[&figure.source].kind, &tables[&figure.table], &left_out);
            comparisons.extend(compared.map_err(self.failure("figure", &figure.name))?);
        }
        let overview = datasets.first().map(|(name, dataset)| {
            Overview::of(dataset, options.memory.into()).map_err(self.failure("rule set", name))
        });
        let requested = sets.iter().filter(|set| set.on_request).map(|set| &set.name);
        let name = [&self.name].into_iter().chain(requested).join("-");
        Ok((Results { name, rules, tables, comparisons, overview: overview.transpose()? }, files))
    }

    /// A ladder's later sets need no dataset for an answer key: solving just the missed targets is far cheaper.
    fn needs_dataset(&self, set: &RuleSet) -> bool {
        let reads = |table: &Table| {
            let runs_under = table.set.iter().chain(&table.sets).contains(&set.name);
            (runs_under && table.step.reads_dataset()) || table.step.names_set(&set.name)
        };
        set.name == self.sets[0].name || !self.ladder.contains(&set.name) || self.tables.values().any(reads)
    }

    fn enumerate(&self, set: &RuleSet, options: RunOptions, files: &mut UnsavedFiles) -> Result<Dataset, StepError> {
        let RunOptions { root, force, memory, progress } = options;
        let dir = self.dataset_dir(root, set);
        let (keep, measure) = (set.keep.unwrap_or_default(), set.measure.unwrap_or_default());
        let job = Job { keep, measure, force, memory, ..Job::new(set.spec.rules()?) };
        let dataset = files.enumerate(job, &dir, progress)?;
        files.add(tables::prepare(&dataset, &dir, force, memory.into())?);
        Ok(dataset)
    }

    fn compute(&self, table: &Table, setting: Setting, left_out: &[&str]) -> Result<DataFrame, StepError> {
        let datasets = setting.datasets;
        let under = |name: &str| -> Result<_, StepError> {
            table.step.run(&Setting { set: self.set(name).ok(), dataset: datasets.get(name), ladder: &[], ..setting })
        };
        if let Some(name) = &table.set {
            return under(name);
        }
        if table.sets.is_empty() {
            return table.step.run(&Setting { set: self.sets.first(), dataset: datasets.values().next(), ..setting });
        }
        let mut stacked = DataFrame::empty();
        for name in table.sets.iter().filter(|name| !left_out.contains(&name.as_str())) {
            let mut frame = under(name)?;
            frame.insert_column(0, Column::new("set".into(), vec![name.as_str(); frame.height()]))?;
            stacked.vstack_mut(&frame)?;
        }
        Ok(stacked)
    }

    /// The rules that a table carries: its set's, or by name those of each set that it reads.
    fn rules_of(&self, table: Option<&Table>, rules: &IndexMap<String, String>) -> String {
        let names = table.map_or(Vec::new(), |table| {
            let own = match table.set.iter().chain(&table.sets).collect_vec() {
                named if !named.is_empty() => named,
                _ if !table.step.reads_dataset() => self.ladder.iter().collect(),
                _ => rules.keys().take(1).collect(),
            };
            own.into_iter().chain(rules.keys().filter(|set| table.step.names_set(set))).unique().collect()
        });
        match names[..] {
            [] => rules[0].clone(),
            [name] => rules.get(name).cloned().unwrap_or_default(),
            _ => names.iter().filter_map(|&name| Some(format!("{name}: {}", rules.get(name)?))).join(" | "),
        }
    }

    fn failure(&self, kind: &str, name: &str) -> impl FnOnce(StepError) -> StudyError {
        let (study, part) = (self.name.clone(), format!("{kind} `{name}`"));
        move |source| StudyError::Run { study, part, source: source.into() }
    }
}

impl RuleSet {
    /// The rules as one line: all of them, or only the arithmetic if the set has no whole pool.
    pub fn describe(&self) -> String {
        Clause::join(&self.clauses())
    }
}
