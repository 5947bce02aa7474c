//! Studies: a game's rules, the tables to compute, the page to write and the figures to check, as one
//! TOML file.
//!
//! [`Study::load`] reads and checks a file without computing anything. [`Study::run`] makes or reuses its
//! datasets, computes its tables in order, and compares the figures with their cells.

mod cells;
mod definition;
mod error;
mod figures;
mod file;
mod load;
pub mod overview;
mod parse;
mod rounding;
mod run;
mod save;
mod source;
mod steps;
mod tile_index;
mod verdict;

pub use cells::cell_value;
pub use error::{StepError, StudyError, listed};
pub use figures::{Agreement, Comparison};
pub use file::{Chart, ChartKind, FORMAT, Figure, IndexPlace, RuleSet, Step, Table};
pub use run::{Attempt, Results, RunOptions};
pub use save::UnsavedFiles;
pub use source::{FigureSource, SourceKind};
pub use steps::Tables;
pub use verdict::Verdict;

use crate::riddles::Riddle;
use indexmap::IndexMap;
use std::path::{Path, PathBuf};

/// A study. Its parts all refer to things that exist, unless it came from [`Study::load_with_mistakes`].
#[derive(Clone, Debug)]
pub struct Study {
    /// The file's name without `.toml`, which names the study's folders and pages.
    pub name: String,
    /// The page's heading.
    pub title: String,
    /// What the study asks, in a sentence or two.
    pub question: String,
    /// Whether `analyze` runs it only when it is named.
    pub on_request: bool,
    /// Where the index lists it.
    pub index: Option<IndexPlace>,
    /// The riddle, if the study is not arithmetic.
    pub riddle: Option<Riddle>,
    /// The rule sets; the first is the default.
    pub sets: Vec<RuleSet>,
    /// The tables, in the order in which they are computed.
    pub tables: IndexMap<String, Table>,
    /// The plots that the page may show.
    pub plots: IndexMap<String, Chart>,
    /// The headline results, each a label and a template.
    pub findings: IndexMap<String, String>,
    /// The figures to check: published ones, and reference values.
    pub figures: Vec<Figure>,
    /// The sources that figures cite, by short name.
    pub sources: IndexMap<String, FigureSource>,
    /// The page's prose, as a template.
    pub page: Option<String>,
    /// The folder of the study's file, under which its SQL may read files. A study without one may read none.
    folder: Option<PathBuf>,
    ladder: Vec<String>,
    selection: Option<String>,
    faults: FileFaults,
}

/// What is wrong with a study's file.
#[derive(Clone, Debug, Default)]
struct FileFaults {
    problems: Vec<String>,
    /// The rule sets that cannot run.
    sets: Vec<String>,
    /// The tables and plots that are left out of the study. To name one of them is no further mistake.
    tables: Vec<String>,
    plots: Vec<String>,
}

impl Study {
    /// The rule set of this name.
    pub fn set(&self, name: &str) -> Result<&RuleSet, StudyError> {
        let known = self.sets.iter().map(|set| &set.name);
        self.sets
            .iter()
            .find(|set| set.name == name)
            .ok_or_else(|| self.invalid(error::unknown("rule set", name, known)))
    }

    /// The rule set that `NAME:SET` named, or else the default.
    pub fn selected(&self) -> Result<&RuleSet, StudyError> {
        match &self.selection {
            Some(name) => self.set(name),
            None => {
                self.sets.first().ok_or_else(|| self.invalid("a riddle has no rule sets; name an arithmetic study"))
            }
        }
    }

    /// The rule sets to try in turn, if the study has a ladder and no single set was named.
    pub fn ladder(&self) -> Option<Vec<&RuleSet>> {
        (self.selection.is_none() && !self.ladder.is_empty()).then(|| self.rungs())
    }

    /// The folder under `root` that holds the study's tables and the default set's dataset.
    pub fn dir(&self, root: &Path) -> PathBuf {
        root.join("data").join("runs").join(&self.name)
    }

    /// The folder under `root` that holds a set's dataset.
    pub fn dataset_dir(&self, root: &Path, set: &RuleSet) -> PathBuf {
        if self.sets[0].name == set.name { self.dir(root) } else { self.dir(root).join("sets").join(&set.name) }
    }

    fn rungs(&self) -> Vec<&RuleSet> {
        self.ladder.iter().filter_map(|name| self.set(name).ok()).collect()
    }

    /// The error for something that the study says and that cannot hold.
    pub fn invalid(&self, problem: impl Into<String>) -> StudyError {
        StudyError::Invalid { study: self.name.clone(), problem: problem.into() }
    }
}
