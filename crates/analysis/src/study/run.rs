//! Running a study: its datasets, then its tables in order, then its figures.

use super::error::unknown;
use super::overview::Overview;
use super::steps::{Setting, Tables};
use super::{Comparison, RuleSet, SourceKind, StepError, Study, StudyError, Table, UnsavedFiles};
use crate::tables;
use indexmap::IndexMap;
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Job, Progress};
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::Clause;
use std::path::Path;
use std::time::Duration;

/// Once a study is known to have a mistake, a dataset that takes longer than this is not made just to look for more.
const QUICK_RUN: Duration = Duration::from_secs(5);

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
    /// The tables that a mistake kept from being made. Only an [`Attempt`] has any.
    pub unmade_tables: Vec<String>,
    /// The plots that cannot be drawn for such a reason.
    pub unmade_plots: Vec<String>,
}

/// A run that went on past its mistakes, to find them all. Save nothing of it unless there is none.
pub struct Attempt {
    /// All that could be computed.
    pub results: Results,
    /// Its files, not yet in place.
    pub files: UnsavedFiles,
    /// Each mistake in the file, the tables, the figures and the plots' columns.
    pub mistakes: Vec<StudyError>,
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
        let Attempt { results, files, mistakes } = self.attempt(options)?;
        StudyError::refuse_any(mistakes).map(|()| (results, files))
    }

    /// As [`Study::prepare`], for a caller that has mistakes of its own to add. It fails only if it cannot reach the
    /// tables, and then with every mistake found so far.
    pub fn attempt(&self, options: RunOptions) -> Result<Attempt, StudyError> {
        let (mut mistakes, mut files) = (self.mistakes(), UnsavedFiles::default());
        match self.results(options, &mut files, &mut mistakes) {
            Ok(results) => Ok(Attempt { results, files, mistakes }),
            Err(last) => Err(StudyError::of_all(mistakes.into_iter().chain(last).collect())),
        }
    }

    /// Fails with the error that ended the run, unless that is among the `mistakes` already.
    fn results(
        &self,
        options: RunOptions,
        files: &mut UnsavedFiles,
        mistakes: &mut Vec<StudyError>,
    ) -> Result<Results, Option<StudyError>> {
        let (sets, left_out): (Vec<_>, Vec<_>) =
            self.sets.iter().partition(|set| !set.on_request || self.is_selected(set));
        let left_out = left_out.iter().map(|set| set.name.as_str()).collect_vec();
        let mut rules: IndexMap<_, _> = sets.iter().map(|set| (set.name.clone(), set.describe())).collect();
        let mut faulty_sets = self.faults.sets.clone();
        let datasets = self.datasets(&sets, &mut faulty_sets, options, files, mistakes)?;

        let (mut tables, mut unmade_tables) = (Tables::new(), self.faults.tables.clone());
        if let Some(riddle) = &self.riddle {
            rules.insert(self.name.clone(), riddle.to_string());
            tables.extend(riddle.tables().map_err(|error| self.failure("kind", "riddle")(error.into()))?);
            let known = tables.keys().chain(self.tables.keys()).collect_vec();
            mistakes.extend(self.unknown_tables(&known).into_iter().map(|problem| self.invalid(problem)));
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
            if faulty_sets.iter().any(|set| self.sets_of(table).contains(&set) || table.step.names_set(set)) {
                unmade_tables.push(name.clone());
                continue;
            }
            match self.compute(table, setting, &left_out) {
                Ok(frame) => _ = tables.insert(name.clone(), frame),
                Err(error) => {
                    let follows_another = unmade_tables.iter().any(|unmade| table.step.names_table(unmade));
                    mistakes.extend((!follows_another).then(|| self.failure("table", name)(error)));
                    unmade_tables.push(name.clone());
                }
            }
        }
        let comparisons = self.comparisons(&tables, &left_out, mistakes);
        let mut unmade_plots = self.faults.plots.clone();
        for (name, plot) in &self.plots {
            if !tables
                .get(&plot.table)
                .is_some_and(|table| self.has_columns(("plot", name), table, plot.columns(), mistakes))
            {
                unmade_plots.push(name.clone());
            }
        }
        if mistakes.is_empty() {
            let described =
                tables.iter().map(|(name, frame)| (&**name, frame, self.rules_of(self.tables.get(name), &rules)));
            let saved = tables::prepare_study(described, &self.dir(options.root), options.force);
            files.add(saved.map_err(|error| self.failure("folder", tables::FOLDER)(error.into()))?);
        }
        let overview = datasets.first().map(|(name, dataset)| {
            Overview::of(dataset, options.memory.into()).map_err(self.failure("rule set", name))
        });
        let requested = sets.iter().filter(|set| set.on_request).map(|set| &set.name);
        let name = [&self.name].into_iter().chain(requested).join("-");
        Ok(Results { name, rules, tables, comparisons, overview: overview.transpose()?, unmade_tables, unmade_plots })
    }

    /// The datasets of those `sets` that need one. A set whose rules do not fit together joins the `faulty` ones.
    fn datasets<'a>(
        &self,
        sets: &[&'a RuleSet],
        faulty: &mut Vec<String>,
        options: RunOptions,
        files: &mut UnsavedFiles,
        mistakes: &mut Vec<StudyError>,
    ) -> Result<IndexMap<&'a str, Dataset>, Option<StudyError>> {
        let mut jobs = Vec::new();
        for &set in sets.iter().filter(|set| self.is_selected(set) || self.needs_dataset(set)) {
            match set.job(options) {
                _ if faulty.contains(&set.name) => {}
                Ok(job) => jobs.push((set, job)),
                Err(error) => {
                    mistakes.push(self.failure("rule set", &set.name)(error));
                    faulty.push(set.name.clone());
                }
            }
        }
        let is_quick =
            |job: &Job| job.estimate().is_ok_and(|estimate| estimate.time.is_some_and(|time| time < QUICK_RUN));
        let has_default = sets.first().is_none_or(|default| !faulty.contains(&default.name));
        if !(has_default && (mistakes.is_empty() || jobs.iter().all(|(_, job)| is_quick(job)))) {
            return Err(None);
        }
        let mut datasets = IndexMap::new();
        for (set, job) in jobs {
            let dataset = self.enumerate(set, job, options, files).map_err(self.failure("rule set", &set.name))?;
            datasets.insert(set.name.as_str(), dataset);
        }
        Ok(datasets)
    }

    fn comparisons(&self, tables: &Tables, left_out: &[&str], mistakes: &mut Vec<StudyError>) -> Vec<Comparison> {
        let mut comparisons = Vec::new();
        for figure in &self.figures {
            if let Some(table) = tables.get(&figure.table)
                && self.has_columns(("figure", &figure.name), table, figure.columns(), mistakes)
            {
                let kind = self.sources.get(&figure.source).map_or(SourceKind::Unmarked, |source| source.kind);
                match figure.compare(kind, table, left_out) {
                    Ok(compared) => comparisons.extend(compared),
                    Err(error) => mistakes.push(self.failure("figure", &figure.name)(error)),
                }
            }
        }
        comparisons
    }

    /// Whether a table has all the columns that a figure or a plot names. Each one that it lacks is a mistake.
    fn has_columns<'a>(
        &self,
        (kind, name): (&str, &str),
        table: &DataFrame,
        columns: impl Iterator<Item = &'a String>,
        mistakes: &mut Vec<StudyError>,
    ) -> bool {
        let missing = columns.unique().filter(|column| table.column(column).is_err()).collect_vec();
        let problems = missing.iter().map(|column| unknown("column", column, table.get_column_names()));
        mistakes.extend(problems.map(|problem| self.failure(kind, name)(problem.into())));
        missing.is_empty()
    }

    fn is_selected(&self, set: &RuleSet) -> bool {
        self.selection.as_ref() == Some(&set.name)
    }

    /// The rule sets that a table's step runs under.
    fn sets_of<'a>(&'a self, table: &'a Table) -> Vec<&'a String> {
        match table.set.iter().chain(&table.sets).collect_vec() {
            named if !named.is_empty() => named,
            _ if !table.step.reads_dataset() && !self.ladder.is_empty() => self.ladder.iter().collect(),
            _ => self.sets.iter().take(1).map(|set| &set.name).collect(),
        }
    }

    /// A ladder's later sets need no dataset for an answer key: solving just the missed targets is far cheaper.
    fn needs_dataset(&self, set: &RuleSet) -> bool {
        let reads = |table: &Table| {
            let runs_under = table.set.iter().chain(&table.sets).contains(&set.name);
            (runs_under && table.step.reads_dataset()) || table.step.names_set(&set.name)
        };
        set.name == self.sets[0].name || !self.ladder.contains(&set.name) || self.tables.values().any(reads)
    }

    fn enumerate(
        &self,
        set: &RuleSet,
        job: Job,
        options: RunOptions,
        files: &mut UnsavedFiles,
    ) -> Result<Dataset, StepError> {
        let RunOptions { root, force, memory, progress } = options;
        let dir = self.dataset_dir(root, set);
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
            self.sets_of(table)
                .into_iter()
                .chain(rules.keys().filter(|set| table.step.names_set(set)))
                .unique()
                .collect()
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
    fn job(&self, RunOptions { force, memory, .. }: RunOptions) -> Result<Job, StepError> {
        let (keep, measure) = (self.keep.unwrap_or_default(), self.measure.unwrap_or_default());
        Ok(Job { keep, measure, force, memory, ..Job::new(self.spec.rules()?) })
    }

    /// The rules as one line: all of them, or only the arithmetic if the set has no whole pool.
    pub fn describe(&self) -> String {
        Clause::join(&self.clauses())
    }
}
