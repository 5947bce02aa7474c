//! A dataset's folder: whose it is, who may write there, and when it is complete.
//!
//! Any number of runs of one dataset may write at once, each holding a shared lock. They cannot harm each other,
//! since a file appears by a rename and has the same bytes whoever made it. What could do harm needs the lock
//! exclusively: taking a folder for a dataset, deleting another dataset, and sweeping up unfinished files.

use super::atomic::{PARTIAL_PREFIX, sync_folder};
use super::error::cannot_write;
use super::manifest::{Entry, Header, MANIFEST, Manifest, PARTS_FOLDER, SUMMARIES_FOLDER};
use super::{AtomicFile, Damage, DatasetError, sealed, write_atomically};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const LOCK: &str = ".lock";

/// Where the analysis of a dataset is saved. It is out of date once the dataset is replaced.
const TABLES_FOLDER: &str = "tables";

/// The record, in that folder, of the tables that were made from the dataset: its `files` are keyed by their names.
const TABLES_RECORD: &str = "checksums.json";

/// What a folder may hold and still count as empty. A study keeps its further rule sets in `sets`.
const HARMLESS: [&str; 4] = [LOCK, "sets", "lost+found", ".DS_Store"];

/// The names in a folder, sorted. One that cannot be listed has none, and fails later with the path at fault.
fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

fn paths_in(folder: PathBuf, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = PathBuf> {
    names_in(&folder).into_iter().filter(move |name| is_wanted(name)).map(move |name| folder.join(name))
}

/// The files that runs are writing, or were when they were killed.
pub(super) fn unfinished_files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    let is_manifest = |name: &str| name.strip_prefix(PARTIAL_PREFIX).is_some_and(|name| name.starts_with(MANIFEST));
    let folders = [PARTS_FOLDER, SUMMARIES_FOLDER].map(|folder| dir.join(folder));
    let arrow_files = folders.into_iter().flat_map(|folder| paths_in(folder, |name| name.starts_with(PARTIAL_PREFIX)));
    arrow_files.chain(paths_in(dir.into(), is_manifest))
}

/// The Arrow files in a dataset's folder, named as the manifest names them.
pub(super) fn arrow_files(dir: &Path) -> BTreeSet<String> {
    let listed = |folder| names_in(&dir.join(folder)).into_iter().map(move |name| (folder, name));
    let files = [PARTS_FOLDER, SUMMARIES_FOLDER].into_iter().flat_map(listed);
    files
        .filter(|(_, name)| name.ends_with(".arrow") && !name.starts_with('.'))
        .map(|(folder, name)| format!("{folder}/{name}"))
        .collect()
}

/// The tables that were made from the folder's dataset, and then their record.
fn recorded_tables(dir: &Path) -> impl Iterator<Item = PathBuf> {
    let folder = dir.join(TABLES_FOLDER);
    let record =
        fs::read(folder.join(TABLES_RECORD)).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let files =
        record.as_ref().filter(|record| record["dataset"].is_string()).and_then(|record| record["files"].as_object());
    let mut names: Vec<_> =
        names_in(&folder).into_iter().filter(|name| files.is_some_and(|files| files.contains_key(name))).collect();
    names.extend(files.map(|_| TABLES_RECORD.to_owned()));
    names.into_iter().map(move |name| folder.join(name))
}

/// Whether an Arrow file is named as a dataset's are, or holds a dataset's rows under another name.
fn is_of_a_dataset(dir: &Path, name: &str) -> bool {
    let stem = name.trim_end_matches(".arrow").trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered =
        [format!("{PARTS_FOLDER}/part-"), format!("{SUMMARIES_FOLDER}/summary-")].iter().any(|ours| ours == stem);
    is_numbered || sealed::inspect(&dir.join(name)).is_ok()
}

/// A folder's Arrow files, set against those that its dataset should have.
pub(super) struct Listing {
    pub missing: Vec<usize>,
    pub strays: BTreeSet<String>,
}

impl Listing {
    pub fn new(dir: &Path, header: &Header) -> Self {
        let mut strays = arrow_files(dir);
        let missing = (0..header.files()).filter(|&file| !strays.remove(&header.name(file))).collect();
        Self { missing, strays }
    }

    /// Those of `files` that are there, each with its entry or with what is wrong with it.
    pub fn inspect(&self, dir: &Path, header: &Header, files: &[usize]) -> Vec<(usize, Result<Entry, Damage>)> {
        let header_json = header.to_json();
        let present: Vec<_> = files.iter().filter(|file| self.missing.binary_search(file).is_err()).collect();
        present.into_par_iter().map(|&file| (file, sealed::inspect_as(dir, &header.name(file), &header_json))).collect()
    }

    /// The entries of those of `files` that are there and sound.
    pub fn sound(&self, dir: &Path, header: &Header, files: &[usize]) -> BTreeMap<usize, Entry> {
        self.inspect(dir, header, files).into_iter().filter_map(|(file, entry)| Some((file, entry.ok()?))).collect()
    }
}

/// The dataset in a folder. If the manifest is lost or damaged, any sound file can tell.
pub(super) fn identify(dir: &Path) -> Result<Option<Header>, DatasetError> {
    match Manifest::read(dir) {
        Ok(manifest) => Ok(Some(manifest.header)),
        Err(DatasetError::Damaged(_)) => {
            let mut paths = arrow_files(dir).into_iter().map(|name| dir.join(name));
            let header = paths.find_map(|path| Some(Header::parse(sealed::inspect(&path).ok()?.0.as_bytes(), &path)));
            header.transpose()
        }
        Err(error) => Err(error),
    }
}

/// What must be done before a dataset is written to a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takeover {
    /// Nothing: it is this dataset's folder.
    Resume,
    /// Delete the Arrow files that are not this dataset's.
    DeleteStrays,
    /// Delete any dataset that is there, and mark the folder as this one's.
    Replace,
}

impl Takeover {
    /// Looks, and changes nothing. Whatever would lose data is refused without `force`.
    pub fn plan(dir: &Path, header: &Header, force: bool) -> Result<Self, DatasetError> {
        if let Some(name) = arrow_files(dir).into_iter().find(|name| !is_of_a_dataset(dir, name)) {
            return Err(DatasetError::Foreign { path: dir.join(name) });
        }
        let forced =
            |takeover, what| if force { Ok(takeover) } else { Err(DatasetError::Occupied { dir: dir.into(), what }) };
        match identify(dir) {
            Ok(Some(found)) if found == *header => match Listing::new(dir, header).strays.first() {
                None => Ok(Self::Resume),
                Some(stray) => forced(Self::DeleteStrays, format!("{stray}, which is not a file of this dataset")),
            },
            Ok(Some(found)) if (&found.rules, found.keep) == (&header.rules, header.keep) => Ok(Self::Replace),
            Ok(Some(found)) => forced(Self::Replace, format!("another dataset ({found})")),
            Ok(None) => match other_data(dir) {
                None => Ok(Self::Replace),
                // Another run has taken the folder since we looked.
                Some(_) if Manifest::read(dir).is_ok() => Self::plan(dir, header, force),
                Some(name) => forced(Self::Replace, format!("other data, such as {name}")),
            },
            Err(_) if force => Ok(Self::Replace),
            Err(error) => Err(error),
        }
    }

    /// The entries of those of `files` that need not be made again.
    pub fn sound_files(self, dir: &Path, header: &Header, files: &[usize]) -> BTreeMap<usize, Entry> {
        if self == Self::Replace { BTreeMap::new() } else { Listing::new(dir, header).sound(dir, header, files) }
    }
}

/// The name of something in a folder with no dataset that a run cut short would not have left.
fn other_data(dir: &Path) -> Option<String> {
    let names = names_in(dir);
    let is_leftover = |name: &str| HARMLESS.contains(&name) || name.starts_with(PARTIAL_PREFIX);
    let is_ours = |name: &str| match name {
        MANIFEST => names.contains(LOCK),
        PARTS_FOLDER | SUMMARIES_FOLDER => names_in(&dir.join(name)).iter().all(|name| is_leftover(name)),
        _ => is_leftover(name),
    };
    names.iter().find(|name| !is_ours(name)).cloned()
}

/// The right to add one dataset's files to a folder.
pub(super) struct Claim<'a> {
    dir: &'a Path,
    header: &'a Header,
    lock: File,
}

impl<'a> Claim<'a> {
    pub fn new(dir: &'a Path, header: &'a Header, force: bool) -> Result<Self, DatasetError> {
        let open = |()| File::options().read(true).append(true).create(true).open(dir.join(LOCK));
        let claim = Self { dir, header, lock: fs::create_dir_all(dir).and_then(open).map_err(cannot_write(dir))? };
        if claim.lock_alone()? {
            claim.sweep()?;
            claim.take_over(Takeover::plan(dir, header, force)?)?;
            claim.lock.unlock()?;
        }
        claim.lock.lock_shared().map_err(cannot_write(dir))?;
        // Another run may have come first, or between the two locks.
        match Takeover::plan(dir, header, force)? {
            Takeover::Resume => Ok(claim),
            _ => Err(DatasetError::Busy { dir: dir.into() }),
        }
    }

    fn lock_alone(&self) -> io::Result<bool> {
        match self.lock.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(cannot_write(&self.dir.join(LOCK))(error)),
        }
    }

    fn take_over(&self, takeover: Takeover) -> io::Result<()> {
        let remove_named = |names: BTreeSet<String>| remove(names.iter().map(|name| self.dir.join(name)));
        match takeover {
            Takeover::Resume => Ok(()),
            Takeover::DeleteStrays => remove_named(Listing::new(self.dir, self.header).strays),
            Takeover::Replace => {
                remove(recorded_tables(self.dir))?;
                remove_named(arrow_files(self.dir))?;
                // This mark needs no sync: if a power cut takes it, the parts say whose folder it is.
                let mut file = AtomicFile::create(self.dir.join(MANIFEST))?;
                file.write_all(Manifest::new(self.header.clone(), Vec::new()).text().as_bytes())?;
                file.rename()
            }
        }
    }

    fn sweep(&self) -> io::Result<()> {
        remove(unfinished_files(self.dir))
    }

    /// Makes the files so far durable, and lists them in the manifest if none is lacking. Returns how many are.
    ///
    /// `known` has the files that the caller wrote or checked. Others' files are read only when all are there.
    pub fn finish(self, mut known: BTreeMap<usize, Entry>) -> Result<usize, DatasetError> {
        let Self { dir, header, .. } = self;
        let folders = [PARTS_FOLDER, SUMMARIES_FOLDER, ".."].map(|folder| dir.join(folder));
        folders.iter().filter(|folder| folder.is_dir()).try_for_each(|folder| sync_folder(folder))?;
        let listing = Listing::new(dir, header);
        let mut lacking = listing.missing.len();
        if lacking == 0 {
            let unknown: Vec<_> = (0..header.files()).filter(|file| !known.contains_key(file)).collect();
            known.extend(listing.sound(dir, header, &unknown));
            lacking = header.files() - known.len();
        }
        if lacking == 0 {
            write_atomically(dir.join(MANIFEST), Manifest::new(header.clone(), known.into_values().collect()).text())?;
        } else {
            sync_folder(dir)?;
        }
        self.lock.unlock()?;
        if self.lock_alone()? {
            self.sweep()?;
        }
        Ok(lacking)
    }
}

fn remove(mut paths: impl Iterator<Item = PathBuf>) -> io::Result<()> {
    paths.try_for_each(|path| fs::remove_file(&path).map_err(cannot_write(&path)))
}
