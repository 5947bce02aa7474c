//! Finding a study, parsing it, and checking that its parts fit together.

use super::error::unknown;
use super::file::{FORMAT, RuleSet, Step, StudyFile};
use super::{Study, StudyError};
use crate::riddles::Riddle;
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use serde::Deserialize;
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
        let (place, selection) = match reference.rsplit_once(':') {
            Some((place, set)) if !Path::new(reference).is_file() => (place, Some(set.to_owned())),
            _ => (reference, None),
        };
        let path = Path::new(place);
        let study = match Self::built_in_text(place) {
            Ok(text) => Self::parse(place, text)?,
            Err(unknown) if path.extension().is_none() && !path.is_file() => return Err(unknown),
            Err(_) => {
                let text = fs::read_to_string(path).map_err(|source| StudyError::Read { path: path.into(), source })?;
                let folder = Path::new(".").join(path).parent().map(Path::to_owned);
                Self { folder, ..Self::parse(&path.file_stem().unwrap_or_default().to_string_lossy(), &text)? }
            }
        };
        selection.as_deref().map(|name| study.set(name)).transpose()?;
        Ok(Self { selection, ..study })
    }

    /// Reads the text of a study file.
    pub fn parse(name: &str, text: &str) -> Result<Self, StudyError> {
        let study = read_file(&text.replace("\r\n", "\n")).and_then(|file| assemble(name, file));
        let study = study.map_err(|problem| StudyError::Invalid { study: name.into(), problem })?;
        study.check_references()?;
        Ok(study)
    }

    /// Checks that every figure and plot names one of the `known` tables.
    pub(super) fn check_table_names(&self, known: &[&String]) -> Result<(), StudyError> {
        let mut names =
            self.figures.iter().map(|figure| &figure.table).chain(self.plots.values().map(|plot| &plot.table));
        names.find(|name| !known.contains(name)).map_or(Ok(()), |name| Err(self.invalid(unknown("table", name, known))))
    }

    fn check_references(&self) -> Result<(), StudyError> {
        let read_by_tables = self.tables.values().flat_map(|table| table.set.iter().chain(&table.sets));
        for name in self.ladder.iter().chain(read_by_tables) {
            self.set(name)?;
        }
        for (name, table) in &self.tables {
            if RESERVED.contains(&name.to_lowercase().as_str()) {
                return Err(self.invalid(format!("the name `{name}` is taken; call the table something else")));
            }
            if let Step::Compare { with, .. } = &table.step
                && self.set(with)?.on_request
            {
                return Err(self.invalid(format!("table {name} compares with `{with}`, which does not always run")));
            }
            let mut read = table.set.iter().chain(&table.sets).peekable();
            if read.peek().is_some() && read.all(|name| self.set(name).is_ok_and(|set| set.on_request)) {
                return Err(self.invalid(format!("table {name} reads no set that always runs; list one in `sets`")));
            }
        }
        // A riddle's own tables are known only once it has run.
        if self.riddle.is_none() {
            self.check_table_names(&self.tables.keys().collect_vec())?;
        }
        for figure in &self.figures {
            let refuse = |problem| Err(self.invalid(format!("figure `{}`: {problem}", figure.name)));
            if !self.sources.contains_key(&figure.source) {
                return refuse(unknown("source", &figure.source, self.sources.keys()));
            }
            if figure.by.is_some() != figure.expected.is_table() {
                return refuse("`by` goes with a table of values, such as published = { 1 = 10, 2 = 25 }".into());
            }
        }
        Ok(())
    }
}

/// Reads the version first, since a newer format may have keys that this one refuses.
fn read_file(text: &str) -> Result<StudyFile, String> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<i64>,
    }
    let explain = |error: toml::de::Error| error.to_string().trim_end().to_owned();
    match toml::from_str::<Version>(text).map_err(explain)?.format {
        Some(1..=FORMAT) => toml::from_str(text).map_err(explain),
        Some(other) => Err(format!("it has format {other}, and this reachmap reads format {FORMAT}; use a newer one")),
        None => Err(format!("it states no format; make its first line `format = {FORMAT}`")),
    }
}

fn assemble(name: &str, file: StudyFile) -> Result<Study, String> {
    if name.is_empty() || name.starts_with('.') || name.eq_ignore_ascii_case("index") {
        return Err("that name cannot be a page's; rename the file".into());
    }
    // These names become folders, files and names in SQL.
    let is_plain =
        |name: &str| !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c));
    if let Some(name) = file.sets.keys().chain(file.tables.keys()).chain(file.plots.keys()).find(|name| !is_plain(name))
    {
        return Err(format!("cannot use the name `{name}`; write it with letters, digits, - and _"));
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
    })
}
