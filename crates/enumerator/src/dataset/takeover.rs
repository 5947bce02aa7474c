//! What writing a dataset would do to a folder, and whether it may.

use super::folder::{ARROW_FOLDERS, Listing, arrow_files, identify};
use super::lock::LOCK;
use super::manifest::{Header, MANIFEST, Manifest};
use super::{DatasetError, sealed, swap};
use crate::files::{Obstacle, Standing, is_partial, name_of, paths_in};
use serde::de::IgnoredAny;
use std::fs;
use std::path::{Path, PathBuf};

/// What a folder may hold and still count as empty.
const HARMLESS: [&str; 4] = [LOCK, MANIFEST, "lost+found", ".DS_Store"];

/// What must be done to write a dataset to a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takeover {
    /// Mark the folder, which has no dataset, as this one's.
    Start,
    /// Nothing: it is this dataset's folder.
    Resume,
    /// It is this dataset's folder, once stray copies and a waiting dataset are deleted.
    DeleteOthers,
    /// Write beside the dataset that is there, and swap the two in the end.
    Replace,
}

impl Takeover {
    /// Decides what must be done, and changes nothing. `force` allows replacing another dataset, but never deleting a
    /// file that is not reachmap's.
    pub fn plan(dir: &Path, header: &Header, force: bool) -> Result<Self, DatasetError> {
        let found = identify(dir)?;
        match Self::given(found.as_ref(), dir, header, force) {
            // Another run has taken the folder since we looked.
            Err(_) if identify(dir)? != found => Self::plan(dir, header, force),
            planned => planned,
        }
    }

    fn given(found: Option<&Header>, dir: &Path, header: &Header, force: bool) -> Result<Self, DatasetError> {
        let strays = found.map_or_else(|| arrow_files(dir), |found| Listing::new(dir, found).strays);
        let mut foreign = Vec::from_iter(strays.iter().map(|name| dir.join(name)));
        foreign.retain(|path| sealed::inspect(path).is_err());
        if manifest_standing(dir, found.is_some()) == Standing::Foreign {
            foreign.push(dir.join(MANIFEST));
        }
        if found.is_some_and(|found| found != header) {
            // A swap renames these folders, and would not keep a link to another disk.
            foreign.extend(ARROW_FOLDERS.map(|name| dir.join(name)).into_iter().filter(|folder| folder.is_symlink()));
        }
        if let Some(path) = foreign.first() {
            return Err(Obstacle::InDataset.at(path).into());
        }

        let waiting = identify(&swap::waiting(dir))?;
        let other_waiting = waiting.as_ref().filter(|&waiting| waiting != header);
        let another = |other: &Header| format!("another dataset ({other})");
        let (takeover, in_the_way) = match found {
            Some(found) if found == header => match strays.first() {
                Some(stray) => (Self::DeleteOthers, Some(format!("{stray}, which is not a file of this dataset"))),
                None if force && other_waiting.is_some() => (Self::DeleteOthers, None),
                None => (Self::Resume, None),
            },
            // The same rows, cut into other files, in another format version, or with fewer measures.
            Some(found) if found.is_within(&header.rules, header.keep, header.measure) => {
                (Self::Replace, other_waiting.map(another))
            }
            Some(found) => (Self::Replace, Some(another(found))),
            // The old dataset has been deleted, perhaps to make room.
            None if waiting.as_ref() == Some(header) => (Self::Replace, None),
            None => (Self::Start, other_data(dir).map(|name| format!("other data, such as {name}"))),
        };
        match in_the_way {
            Some(what) if !force => Err(Obstacle::Other(what).at(dir).into()),
            _ => Ok(takeover),
        }
    }

    /// The folder in which the dataset's files are written.
    pub fn place(self, dir: &Path) -> PathBuf {
        if self == Self::Replace { swap::waiting(dir) } else { dir.into() }
    }
}

/// The standing of a folder's `manifest.json`. Beside a dataset's files, one that is not even JSON may be damage.
pub(super) fn manifest_standing(dir: &Path, has_dataset: bool) -> Standing {
    let path = dir.join(MANIFEST);
    if path.symlink_metadata().is_err() {
        return Standing::Own;
    }
    match fs::read(path) {
        Ok(bytes) if Manifest::is_or_was_one(&bytes) => Standing::Own,
        Ok(bytes) if has_dataset && serde_json::from_slice::<IgnoredAny>(&bytes).is_err() => Standing::Unproven,
        _ => Standing::Foreign,
    }
}

/// The name of something in a folder with no dataset that a run cut short would not have left.
fn other_data(dir: &Path) -> Option<String> {
    let is_ours = |path: &PathBuf| match name_of(path).as_str() {
        name if ARROW_FOLDERS.contains(&name) => paths_in(path).iter().all(|path| is_partial(path)),
        name => HARMLESS.contains(&name) || is_partial(path),
    };
    paths_in(dir).iter().find(|path| !is_ours(path)).map(|path| name_of(path))
}
