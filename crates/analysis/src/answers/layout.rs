//! Which columns hold the puzzle and the answer.

use super::error::{AuditError, Role};
use super::puzzle::{RowPuzzle, read_hand, read_target};
use crate::import::Options;
use crate::import::names::quoted;
use itertools::Itertools;
use reachmap_enumerator::rules::{Arithmetic, Target, TargetRange};
use std::borrow::Cow;

/// The usual names. The paths are those of reasoning-gym and of verl.
const TILES_NAMES: &[&str] =
    &["nums", "numbers", "tiles", "hand", "metadata.numbers", "reward_model.ground_truth.numbers"];
const TARGET_NAMES: &[&str] = &["target", "metadata.target", "reward_model.ground_truth.target"];

/// The most columns, and the most paths inside them, that a message lists.
const LISTED_NAMES: usize = 40;

/// Where a table keeps its puzzles. A name may be a path into a nested column, such as `metadata.numbers`.
#[derive(Clone, Debug, Default)]
pub struct ColumnNames {
    /// The tiles, if they are not under a usual name such as `nums`.
    pub nums: Option<String>,
    /// The target, if it is not under a usual name such as `target`.
    pub target: Option<String>,
    /// The answer to grade, if it is not `answer`.
    pub answer: Option<String>,
    /// The target of rows that have none.
    pub default_target: Option<Target>,
    /// Or else a range of them, for each of which such a row comes once.
    pub default_targets: Option<TargetRange>,
}

impl ColumnNames {
    /// How to read a file that has these columns.
    pub fn import_options(&self) -> Options {
        Options {
            main_names: self.sought(Role::Tiles).map(String::from).collect(),
            second_name: self.sought(Role::Target).next().map(String::from),
            list_name: self.nums.is_none().then(|| TILES_NAMES[0].into()),
            keeps_spelling: true,
        }
    }

    fn sought(&self, role: Role) -> impl Iterator<Item = &str> {
        let (chosen, usual) = match role {
            Role::Tiles => (&self.nums, TILES_NAMES),
            Role::Target => (&self.target, TARGET_NAMES),
            Role::Answer => (&self.answer, &["answer"][..]),
        };
        chosen.as_deref().into_iter().chain(usual.iter().copied().filter(|_| chosen.is_none()))
    }

    /// The columns that `find` finds.
    pub(super) fn layout<C>(
        &self,
        grades: bool,
        find: impl Fn(&str) -> Result<Option<C>, AuditError>,
    ) -> Result<ColumnLayout<C>, AuditError> {
        let first = |role| self.sought(role).find_map(|name| find(name).transpose()).transpose();
        Ok(ColumnLayout {
            nums: first(Role::Tiles)?,
            target: first(Role::Target)?,
            answer: if grades { first(Role::Answer)? } else { None },
            generator: find("metadata.source_dataset")?,
            default_targets: self
                .default_target
                .map(|target| (target, 0))
                .or(self.default_targets.map(|targets| (targets.low().into(), targets.high() - targets.low()))),
        })
    }

    /// Refuses a layout that lacks a column. `present` gives the columns that there are, and the paths inside them.
    pub(super) fn require<C>(
        &self,
        layout: &ColumnLayout<C>,
        grades: bool,
        present: impl FnOnce() -> [Vec<String>; 2],
    ) -> Result<(), AuditError> {
        let has_other_target =
            self.target.is_none() && (layout.default_targets.is_some() || layout.generator.is_some());
        let role = match layout {
            ColumnLayout { nums: None, .. } => Role::Tiles,
            ColumnLayout { target: None, .. } if !has_other_target => Role::Target,
            ColumnLayout { answer: None, .. } if grades => Role::Answer,
            _ => return Ok(()),
        };
        let present = present().iter().filter(|names| !names.is_empty()).map(|names| listed(names)).join(", ");
        Err(AuditError::MissingColumn { role, name: self.sought(role).take(1).collect(), present })
    }
}

/// Names for a message.
pub(super) fn listed(names: &[String]) -> String {
    let more = (names.len() > LISTED_NAMES).then(|| "...".into());
    names.iter().take(LISTED_NAMES).map(|name| quoted(name)).chain(more).join(", ")
}

/// The columns that were found.
pub(super) struct ColumnLayout<C> {
    pub nums: Option<C>,
    pub target: Option<C>,
    pub answer: Option<C>,
    /// The name of the reasoning-gym generator that made the row. Its `puzzle24` writes no target.
    generator: Option<C>,
    /// The first target of a row that has none, and how many follow it.
    default_targets: Option<(Target, i64)>,
}

impl<C> ColumnLayout<C> {
    /// Reads the row whose cells `get` gives.
    pub fn read<'a>(&'a self, rules: &Arithmetic, get: impl Fn(&'a C) -> Option<Cow<'a, str>>) -> RowPuzzle {
        let filled = |column: &'a Option<C>| get(column.as_ref()?).filter(|cell| !cell.trim().is_empty());
        let hand = filled(&self.nums).ok_or_else(|| "there are no tiles".to_owned()).and_then(|cell| read_hand(&cell));
        let hand = hand.and_then(|hand| rules.admit_tiles(&hand).map_err(|error| error.to_string()).map(|()| hand));
        let implied = || filled(&self.generator).filter(|name| name == "puzzle24").map(|_| 24.into());
        let (target, later_targets) = match (filled(&self.target), &self.default_targets) {
            (Some(cell), _) => (read_target(&cell), 0),
            (None, &Some((first, later))) => (Ok(first), later),
            (None, None) => (implied().ok_or_else(|| "there is no target".to_owned()), 0),
        };
        RowPuzzle { later_targets, ..RowPuzzle::new(hand, target, rules.order) }
    }
}
