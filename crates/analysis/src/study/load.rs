//! Finding a study, parsing it, and checking that its parts fit together.

use super::error::unknown;
use super::file::{RuleSet, Step, StudyFile, Table};
use super::parse::{ParsedFile, parse};
use super::{FileFaults, Study, StudyError};
use crate::riddles::Riddle;
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use std::{fs, path::Path};

static BUILT_IN: Dir = include_dir!("$REACHMAP_STUDIES");

/// The name of the only rule set of a study that names none.
const DEFAULT_SET: &str = "default";

/// Names that SQL or a template already gives to something else.
const RESERVED: [&str; 10] =
    ["hands", "targets", "pairs", "histogram", "best", "worst", "dataset", "drawn", "plot", "table"];

impl Study {
    /// The names of the built-in studies, in alphabetical order.
    pub fn built_in_names() -> Vec<&'static str> {
        let files = BUILT_IN.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"));
        files.sorted().collect()
    }

    /// Every built-in study.
    pub fn built_in() -> Result<Vec<Self>, StudyError> {
        Self::built_in_names().into_iter().map(Self::load).collect()
    }

    /// The file of a built-in study.
    pub fn built_in_text(name: &str) -> Result<&'static str, StudyError> {
        let file = BUILT_IN.get_file(format!("{name}.toml"));
        file.and_then(|file| file.contents_utf8())
            .ok_or_else(|| StudyError::Unknown { name: name.into(), built_in: Self::built_in_names() })
    }

    /// Reads a built-in name or a path, either of which may end in `:SET`.
    pub fn load(reference: &str) -> Result<Self, StudyError> {
        Self::load_with_mistakes(reference)?.without_mistakes()
    }

    /// As [`Study::load`], but it leaves out the parts that have mistakes, if that leaves something to run. Running the
    /// study then fails with those mistakes, and with any that only running shows.
    pub fn load_with_mistakes(reference: &str) -> Result<Self, StudyError> {
        let (place, selection) = match reference.rsplit_once(':') {
            Some((place, set)) if !Path::new(reference).is_file() => (place, Some(set.to_owned())),
            _ => (reference, None),
        };
        let path = Path::new(place);
        let study = match Self::built_in_text(place) {
            Ok(text) => Self::read(place, text)?,
            Err(unknown) if path.extension().is_none() && !path.is_file() => return Err(unknown),
            Err(_) => {
                let text = fs::read_to_string(path).map_err(|source| StudyError::Read { path: path.into(), source })?;
                let folder = Path::new(".").join(path).parent().map(Path::to_owned);
                Self { folder, ..Self::read(&path.file_stem().unwrap_or_default().to_string_lossy(), &text)? }
            }
        };
        selection.as_deref().map(|name| study.set(name)).transpose()?;
        Ok(Self { selection, ..study })
    }

    /// Reads the text of a study file.
    pub fn parse(name: &str, text: &str) -> Result<Self, StudyError> {
        Self::read(name, text)?.without_mistakes()
    }

    /// The mistakes in its file.
    pub fn mistakes(&self) -> Vec<StudyError> {
        self.faults.problems.iter().map(|problem| self.invalid(problem)).collect()
    }

    fn without_mistakes(self) -> Result<Self, StudyError> {
        StudyError::refuse_any(self.mistakes()).map(|()| self)
    }

    fn read(name: &str, text: &str) -> Result<Self, StudyError> {
        let invalid = |problem| StudyError::Invalid { study: name.into(), problem };
        let ParsedFile { file, unread } = parse(&text.replace("\r\n", "\n")).map_err(invalid)?;
        let problems = unread.iter().map(|part| part.problem.clone());
        let mut study = match assemble(name, file) {
            Ok(study) => study,
            Err(problem) => return Err(StudyError::of_all(problems.chain([problem]).map(invalid).collect())),
        };
        let names_in = |section: &str| {
            unread
                .iter()
                .filter(|part| part.path[0] == section)
                .filter_map(|part| part.path.get(1).cloned())
                .collect_vec()
        };
        let (sets, tables, plots) = (names_in("sets"), names_in("tables"), names_in("plots"));
        study.faults = FileFaults { problems: problems.collect(), sets, tables, plots };
        if unread.iter().any(|part| part.path[0] == "rules") {
            study.faults.sets.extend(study.sets.iter().map(|set| set.name.clone()));
        }
        study.check_references(&names_in("sources"));
        Ok(study)
    }

    /// A problem for each figure and plot that names none of the `known` tables.
    pub(super) fn unknown_tables(&self, known: &[&String]) -> Vec<String> {
        let figures = self.figures.iter().map(|figure| ("figure", &figure.name, &figure.table));
        let all = figures.chain(self.plots.iter().map(|(name, plot)| ("plot", name, &plot.table)));
        let wrong = all.filter(|(.., table)| !known.contains(table) && !self.faults.tables.contains(table));
        wrong.map(|(kind, name, table)| format!("{kind} `{name}`: {}", unknown("table", table, known))).collect()
    }

    /// Notes each name that cannot be used or that names nothing, and leaves out the tables that have one.
    fn check_references(&mut self, unread_sources: &[String]) {
        let mut problems = Vec::new();
        for set in &self.sets {
            if let Some(problem) = unusable_name(&set.name) {
                problems.push(problem);
                self.faults.sets.push(set.name.clone());
            }
        }
        problems.extend(self.plots.keys().filter_map(|name| unusable_name(name)));
        problems.extend(self.ladder.iter().filter_map(|name| Some(format!("ladder: {}", self.unknown_set(name)?))));
        for (name, table) in &self.tables {
            for problem in self.table_problems(name, table) {
                problems.push(format!("table `{name}`: {problem}"));
                self.faults.tables.push(name.clone());
            }
        }
        self.tables.retain(|name, _| !self.faults.tables.contains(name));
        // A riddle's own tables are known only once it has run.
        if self.riddle.is_none() {
            problems.extend(self.unknown_tables(&self.tables.keys().collect_vec()));
        }
        for figure in &self.figures {
            let mut note = |problem| problems.push(format!("figure `{}`: {problem}", figure.name));
            if !self.sources.contains_key(&figure.source) && !unread_sources.contains(&figure.source) {
                note(unknown("source", &figure.source, self.sources.keys()));
            }
            if figure.by.is_some() != figure.expected.is_table() {
                note("`by` goes with a table of values, such as published = { 1 = 10, 2 = 25 }".into());
            }
        }
        self.faults.problems.extend(problems);
    }

    fn unknown_set(&self, name: &String) -> Option<String> {
        let is_known = self.set(name).is_ok() || self.faults.sets.contains(name);
        (!is_known).then(|| unknown("rule set", name, self.sets.iter().map(|set| &set.name)))
    }

    fn table_problems(&self, name: &str, table: &Table) -> Vec<String> {
        let is_on_request = |name: &String| self.set(name).is_ok_and(|set| set.on_request);
        let own_sets = table.set.iter().chain(&table.sets).collect_vec();
        let mut problems = Vec::from_iter(own_sets.iter().filter_map(|name| self.unknown_set(name)));
        problems.extend(unusable_name(name));
        if RESERVED.contains(&name.to_lowercase().as_str()) {
            problems.push("that name is taken; call the table something else".into());
        }
        if !own_sets.is_empty() && own_sets.into_iter().all(is_on_request) {
            problems.push("it reads no set that always runs; list one in `sets`".into());
        }
        if let Step::Compare { with, .. } = &table.step {
            problems.extend(self.unknown_set(with));
            problems.extend(
                is_on_request(with).then(|| format!("`{with}` runs only on request; name a set that always runs")),
            );
        }
        problems
    }
}

/// The names of sets, tables and plots become folders, files and names in SQL.
fn unusable_name(name: &str) -> Option<String> {
    let is_plain = !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c));
    (!is_plain).then(|| format!("cannot use the name `{name}`; write it with letters, digits, - and _"))
}

fn assemble(name: &str, file: StudyFile) -> Result<Study, String> {
    if name.is_empty() || name.starts_with('.') || name.eq_ignore_ascii_case("index") {
        return Err("that name cannot be a page's; rename the file".into());
    }
    let has_rules = !file.sets.is_empty() || file.rules.spec != Default::default();
    let riddle = match (file.kind.filter(|kind| kind != "arithmetic"), file.riddle) {
        (None, None) if has_rules => None,
        (None, None) => return Err("it has no rules; add [rules] with `pool`, `hand` and `targets`".into()),
        (None, Some(_)) => return Err("[riddle] needs the `kind` of riddle".into()),
        (Some(kind), _) if has_rules => return Err(format!("kind `{kind}` takes no rules; use kind `arithmetic`")),
        (Some(kind), settings) => {
            Some(Riddle::new(&kind, settings.unwrap_or_default()).map_err(|error| error.to_string())?)
        }
    };
    let mut named = file.sets;
    if named.is_empty() && riddle.is_none() {
        named.insert(DEFAULT_SET.into(), RuleSet::default());
    }
    let shared = file.rules;
    let fill = |(name, set): (String, RuleSet)| RuleSet {
        name,
        spec: set.spec.or(&shared.spec),
        keep: set.keep.or(shared.keep),
        measure: set.measure.or(shared.measure),
        dealt_target: set.dealt_target.or(shared.dealt_target),
        on_request: set.on_request,
    };
    let sets = named.into_iter().map(fill).collect_vec();
    if shared.on_request || sets.first().is_some_and(|set| set.on_request) {
        return Err(
            "the default rule set always runs; put `on-request` on a later set, or at the top of the file".into()
        );
    }
    Ok(Study {
        name: name.into(),
        title: file.title.unwrap_or_else(|| name.into()),
        question: file.question,
        on_request: file.on_request,
        index: file.index,
        riddle,
        sets,
        tables: file.tables,
        plots: file.plots,
        findings: file.findings,
        figures: file.figures,
        sources: file.sources,
        page: file.page,
        folder: None,
        ladder: file.ladder,
        selection: None,
        faults: FileFaults::default(),
    })
}
