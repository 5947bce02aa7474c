//! Files that appear whole or not at all, and survive a power cut once they have.

use super::error::cannot_write;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::thread;
use tempfile::NamedTempFile;

/// An unfinished file's name starts with this and then its own name. Readers of Arrow folders skip hidden files.
pub(super) const PARTIAL_PREFIX: &str = ".partial-";

/// Files that are synced at once share one commit of the file system's journal.
const SYNC_THREADS: usize = 4;

/// Files that may wait for the disk before the workers must. It stays far below the usual limit on open files.
const SYNC_BACKLOG: usize = 64;

/// An unbuffered file that takes its name only on [`AtomicFile::commit`]. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct AtomicFile {
    partial: NamedTempFile,
    path: PathBuf,
}

impl AtomicFile {
    /// Starts a file that will replace `path`, making its folder if need be.
    pub fn create(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        let folder = folder_of(&path);
        let prefix = partial_prefix(&path);
        let open = |partial: &Path| File::create_new(partial);
        let partial = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().prefix(&prefix).make_in(folder, open))
            .map_err(cannot_write(&path))?;
        Ok(Self { partial, path })
    }

    /// Deletes what killed writers of `path` left behind. The caller must know that none is still writing.
    pub fn sweep(path: &Path) -> io::Result<()> {
        let (prefix, entries) = (partial_prefix(path), fs::read_dir(folder_of(path))?.flatten());
        entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            .try_for_each(|entry| fs::remove_file(entry.path()))
    }

    /// The file being written.
    pub fn file(&self) -> &File {
        self.partial.as_file()
    }

    /// Puts the file on the disk under its name.
    pub fn commit(self) -> io::Result<()> {
        let folder = folder_of(&self.path).to_owned();
        self.sync_and_rename()?;
        sync_folder(&folder)
    }

    /// The first steps of a commit, for callers that sync the folder once for many files.
    pub(super) fn sync_and_rename(self) -> io::Result<()> {
        self.file().sync_data().map_err(cannot_write(&self.path))?;
        self.rename()
    }

    /// Names the file without waiting for the disk, so a power cut may leave it empty.
    pub(super) fn rename(self) -> io::Result<()> {
        self.partial.persist(&self.path).map(drop).map_err(|failure| cannot_write(&self.path)(failure.error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes).map_err(cannot_write(&self.path))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Replaces `path` with `bytes`, through an [`AtomicFile`].
pub fn write_atomically(path: impl Into<PathBuf>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes.as_ref())?;
    file.commit()
}

fn partial_prefix(path: &Path) -> String {
    format!("{PARTIAL_PREFIX}{:.32}-", path.file_name().unwrap_or_default().to_string_lossy())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes the names in a folder durable, where the system has a way to ask: Windows and some network disks have none.
pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
        synced => synced.map_err(cannot_write(folder)),
    }
}

/// Syncs and renames files in the background, so that workers do not wait for the disk.
pub(super) struct Committer<'a> {
    queue: mpsc::SyncSender<AtomicFile>,
    failure: &'a Mutex<Option<io::Error>>,
}

impl Committer<'_> {
    /// Runs `work`, then waits until every file that it submitted has its name, even if `work` failed.
    pub fn scope<T, E: From<io::Error>>(work: impl FnOnce(&Committer) -> Result<T, E>) -> Result<T, E> {
        let (queue, files) = mpsc::sync_channel::<AtomicFile>(SYNC_BACKLOG);
        let (files, failure) = (Mutex::new(files), Mutex::new(None));
        let next = || files.lock().unwrap().recv().ok();
        let commit_all = || {
            while let Some(file) = next() {
                if let Err(error) = file.sync_and_rename() {
                    *failure.lock().unwrap() = Some(error);
                }
            }
        };
        let result = thread::scope(|scope| {
            let committer = Committer { queue, failure: &failure };
            for _ in 0..SYNC_THREADS {
                thread::Builder::new().spawn_scoped(scope, commit_all)?;
            }
            work(&committer)
        })?;
        failure.into_inner().unwrap().map_or(Ok(result), |error| Err(error.into()))
    }

    /// Hands over a finished file. Fails if an earlier one could not be committed.
    pub fn submit(&self, file: AtomicFile) -> io::Result<()> {
        self.queue.send(file).map_err(io::Error::other)?;
        self.failure.lock().unwrap().take().map_or(Ok(()), Err)
    }
}
