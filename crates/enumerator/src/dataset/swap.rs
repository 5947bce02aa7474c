//! Putting a complete dataset in the place of another.
//!
//! The new dataset is an ordinary one in a hidden folder, whose name says how far the swap has come:
//!
//! | name | means |
//! | --- | --- |
//! | [`WAITING`] | it is being written, and the old dataset is whole |
//! | [`DECIDED`] | the old files are moving into this folder |
//! | [`EMPTYING`] | the new files are moving out of it, and the manifest last |
//!
//! Every step is a rename from or into that folder. A step that has been done, or that belongs to an earlier name,
//! finds a path gone and does nothing. So any run can finish a swap that a kill cut short, and several can do so at
//! once where each node has locks of its own.

use super::folder::{ARROW_FOLDERS, Listing, is_dataset_file};
use super::lock::DatasetLock;
use super::manifest::{MANIFEST, Manifest};
use crate::files::{self, FileError, Obstacle, cannot_write, name_of, paths_in, sync_folder};
use std::path::{Path, PathBuf};
use std::{fs, io};

const WAITING: &str = ".reachmap-new";
const DECIDED: &str = ".reachmap-swap";
const EMPTYING: &str = ".reachmap-swap-2";

/// Where a dataset is written that is to replace the one in `dir`.
pub(super) fn waiting(dir: &Path) -> PathBuf {
    dir.join(WAITING)
}

/// The places of that dataset's manifest, in order, from the moment at which the swap is decided.
pub(super) fn later_places(dir: &Path) -> [PathBuf; 3] {
    [dir.join(DECIDED), dir.join(EMPTYING), dir.into()]
}

/// Deletes the dataset that waits in `dir`, if there is one.
pub(super) fn discard_waiting(dir: &Path) -> io::Result<()> {
    remove_folder(&waiting(dir))
}

/// Swaps in the waiting dataset. The caller holds the lock exclusively.
pub(super) fn run(dir: &Path) -> io::Result<()> {
    files::rename(&waiting(dir), &dir.join(DECIDED))?;
    sync_folder(dir)?;
    finish(dir)
}

/// Finishes a swap that was cut short, or waits for one that is going on.
pub(super) fn finish_interrupted(dir: &Path) -> Result<(), FileError> {
    let is_begun = || is_folder(&dir.join(DECIDED)) || is_folder(&dir.join(EMPTYING));
    if !is_begun() {
        return Ok(());
    }
    let lock = DatasetLock::open(dir)?;
    if lock.wait_alone(is_begun)? {
        finish(dir)?;
    }
    let is_unmoved = |name: &&str| is_folder(&dir.join(name)) && dir.join(name).join(MANIFEST).exists();
    if [DECIDED, EMPTYING].iter().any(is_unmoved) { Err(Obstacle::Busy.at(dir)) } else { Ok(()) }
}

fn finish(dir: &Path) -> io::Result<()> {
    if is_folder(&dir.join(DECIDED)) {
        move_old_files_out(dir)?;
    }
    if is_folder(&dir.join(EMPTYING)) { move_new_files_in(dir) } else { Ok(()) }
}

/// All the old files go before any new one comes, so that no other program reads some of each.
fn move_old_files_out(dir: &Path) -> io::Result<()> {
    let decided = dir.join(DECIDED);
    // A node that comes late may have renamed what another late node began to write after the real swap.
    let is_whole = Manifest::read(&decided)
        .is_ok_and(|manifest| manifest.complete && Listing::new(&decided, &manifest.header).missing.is_empty());
    if !is_whole && !ARROW_FOLDERS.iter().any(|name| old_folder(&decided, name).exists()) {
        return remove_folder(&decided);
    }
    for name in ARROW_FOLDERS {
        files::rename(&dir.join(name), &old_folder(&decided, name))?;
    }
    files::rename(&decided, &dir.join(EMPTYING))?;
    sync_folder(dir)
}

fn move_new_files_in(dir: &Path) -> io::Result<()> {
    let emptying = dir.join(EMPTYING);
    for name in ARROW_FOLDERS.into_iter().chain([MANIFEST]) {
        files::rename(&emptying.join(name), &dir.join(name))?;
    }
    sync_folder(dir)?;
    // The user's own files among the old ones go back to where they were.
    for (name, old) in ARROW_FOLDERS.map(|name| (name, old_folder(&emptying, name))) {
        for path in paths_in(&old).iter().filter(|path| is_folder(&old) && !is_dataset_file(path)) {
            fs::create_dir_all(dir.join(name)).map_err(cannot_write(dir))?;
            files::rename(path, &dir.join(name).join(name_of(path)))?;
        }
    }
    remove_folder(&emptying)
}

fn old_folder(hidden: &Path, name: &str) -> PathBuf {
    hidden.join(format!("old-{name}"))
}

/// A symbolic link to a folder is not one: reachmap makes none.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(cannot_write(folder)(error)),
        _ => Ok(()),
    }
}
