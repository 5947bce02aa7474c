//! The right to add one dataset's files to a folder, from taking the folder to completing the dataset.

use super::folder::{ARROW_FOLDERS, ARROW_STEMS, Listing, identify};
use super::lock::DatasetLock;
use super::manifest::{Entry, Header, MANIFEST, Manifest};
use super::takeover::{Takeover, manifest_standing};
use super::{DatasetError, committer, swap};
use crate::files::{self, AtomicFile, FileError, Notice, Obstacle, Standing, sync_folder};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

/// A run's right to write one dataset to a folder. It holds the folder's lock in shared mode.
pub(super) struct Claim {
    dir: PathBuf,
    /// Where the files go: `dir`, or the folder in which they wait to replace its dataset.
    pub place: PathBuf,
    header: Header,
    force: bool,
    lock: DatasetLock,
    notices: Vec<Notice>,
}

impl Claim {
    pub fn new(dir: &Path, header: &Header, force: bool) -> Result<Self, DatasetError> {
        let lock = DatasetLock::open(dir)?;
        if lock.try_alone()? {
            take_over(dir, header, force)?;
        }
        lock.share()?;
        // Another run may have taken the folder first, or between our exclusive lock and our shared one.
        let takeover = Takeover::plan(dir, header, force)?;
        let place = takeover.place(dir);
        if takeover == Takeover::DeleteOthers || !holds(&place, header) {
            return Err(Obstacle::Busy.at(dir).into());
        }
        sweep(&place, false);
        Ok(Self { dir: dir.into(), place, header: header.clone(), force, lock, notices: Vec::new() })
    }

    /// Makes the files so far durable, and lists them in the manifest if none is lacking. Returns how many are.
    ///
    /// `known` has the files that the caller wrote or checked. Others' files are read only when all are there.
    pub fn finish(&mut self, mut known: BTreeMap<usize, Entry>) -> Result<usize, DatasetError> {
        let (place, header) = (&self.place.clone(), &self.header.clone());
        ARROW_FOLDERS.iter().chain(&[".."]).try_for_each(|folder| sync_folder(&place.join(folder)))?;
        let listing = Listing::new(place, header);
        let mut lacking = listing.missing.len();
        if lacking == 0 {
            let unknown: Vec<_> = (0..header.files()).filter(|file| !known.contains_key(file)).collect();
            known.extend(listing.sound(place, header, &unknown));
            lacking = header.files() - known.len();
        }
        if lacking == 0 {
            self.spare_manifest(place)?;
            let manifest = Manifest::new(header.clone(), known.into_values().collect());
            committer::commit(AtomicFile::holding(place.join(MANIFEST), manifest.text())?)?;
            sweep(place, true);
        }
        sync_folder(place)?;
        // Where locks are local to each node, another shard may have finished too, and swapped the datasets.
        Ok(if self.is_waiting() && self.is_swapped() { 0 } else { lacking })
    }

    /// Puts the dataset, which is complete, in the place of any other. `clear` runs just before that one goes.
    pub fn commit(
        &mut self,
        clear: impl FnOnce(&Path) -> Result<Vec<Notice>, FileError>,
    ) -> Result<Vec<Notice>, DatasetError> {
        let dir = &self.dir.clone();
        if self.is_waiting() {
            if self.lock.wait_alone(|| !self.is_swapped())? && !self.is_swapped() && holds(&self.place, &self.header) {
                // The work may have taken hours, so check again what the folder holds and whether it may be replaced.
                Takeover::plan(dir, &self.header, self.force)?;
                self.notices.extend(clear(dir)?);
                self.spare_manifest(dir)?;
                swap::run(dir)?;
            }
            self.lock.share()?;
            if !self.is_swapped() {
                return Err(Obstacle::Busy.at(dir).into());
            }
        }
        Ok(std::mem::take(&mut self.notices))
    }

    fn spare_manifest(&mut self, dir: &Path) -> io::Result<()> {
        if manifest_standing(dir, true) != Standing::Own {
            self.notices.push(files::set_aside(&dir.join(MANIFEST))?);
        }
        Ok(())
    }

    fn is_waiting(&self) -> bool {
        self.place != self.dir
    }

    /// Whether the swap for this dataset is done, or is past the point from which any run would finish it.
    fn is_swapped(&self) -> bool {
        swap::later_places(&self.dir).iter().any(|place| holds(place, &self.header))
    }
}

impl Drop for Claim {
    /// Removes the folder of a replacement that holds no file, because the run failed at once or the swap is done.
    fn drop(&mut self) {
        let is_unused = |folder: &&str| files::paths_in(&self.place.join(folder)).is_empty();
        if self.is_waiting() && self.lock.try_alone().unwrap_or(false) && ARROW_FOLDERS.iter().all(is_unused) {
            let _ = swap::discard_waiting(&self.dir);
        }
    }
}

/// Makes room for a dataset, and marks its place as taken. The caller holds the lock exclusively.
fn take_over(dir: &Path, header: &Header, force: bool) -> Result<(), DatasetError> {
    let takeover = Takeover::plan(dir, header, force)?;
    let place = takeover.place(dir);
    let is_other_waiting = identify(&swap::waiting(dir))?.is_some_and(|waiting| waiting != *header);
    let keeps_waiting = takeover == if is_other_waiting { Takeover::Resume } else { Takeover::Replace };
    if !keeps_waiting {
        swap::discard_waiting(dir)?;
    }
    if takeover == Takeover::DeleteOthers {
        Listing::new(dir, header).strays.iter().try_for_each(|name| files::remove(&dir.join(name)))?;
    }
    if !holds(&place, header) {
        // This first manifest needs no sync: if a power cut loses it, the parts still say which dataset this is.
        let mark = AtomicFile::holding(place.join(MANIFEST), Manifest::new(header.clone(), Vec::new()).text())?;
        if mark.path().exists() && identify(&place)?.is_none() {
            mark.rename()?;
        } else {
            mark.rename_if_vacant()?;
        }
    }
    Ok(())
}

/// Whether a folder holds this very dataset, complete or not.
fn holds(dir: &Path, header: &Header) -> bool {
    identify(dir).is_ok_and(|found| found.as_ref() == Some(header))
}

/// Deletes the unfinished files that no run will finish. Those of other nodes go only once the dataset is complete.
pub(super) fn sweep(dir: &Path, is_complete: bool) {
    let finished = if is_complete { [&ARROW_STEMS[..], &[MANIFEST]].concat() } else { Vec::new() };
    ARROW_FOLDERS.iter().chain(&["."]).for_each(|folder| files::sweep(&dir.join(folder), &finished));
}
