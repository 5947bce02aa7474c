//! Joining shards that were written to separate folders.

use super::atomic::Committer;
use super::error::cannot_write;
use super::folder::{Claim, Listing, Takeover, identify};
use super::manifest::{Entry, Header};
use super::{AtomicFile, Damage, DatasetError, Outcome};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Copies into `out` a sound copy of each file that it lacks, and completes the dataset there.
///
/// The shards are only read. Nothing is written unless they are of one run and, with `out`, hold all of it.
pub fn merge(shards: &[PathBuf], out: &Path, force: bool) -> Result<Outcome, DatasetError> {
    let header = &shared_header(shards, out)?;
    let is_out =
        |shard: &PathBuf| shard.canonicalize().is_ok_and(|shard| out.canonicalize().is_ok_and(|out| out == shard));
    if !force && shards.iter().any(is_out) {
        return Err(DatasetError::Occupied { dir: out.into(), what: "one of the shards to merge".into() });
    }
    let mut lacking: Vec<_> = (0..header.files()).collect();
    let mut entries = Takeover::plan(out, header, force)?.sound_files(out, header, &lacking);
    lacking.retain(|file| !entries.contains_key(file));
    let copies = find_copies(shards, header, lacking)?;

    let claim = Claim::new(out, header, force)?;
    Committer::scope(|committer| {
        copies.par_iter().try_for_each(|(_, (shard, entry))| {
            let (from, to) = (shard.join(&entry.name), out.join(&entry.name));
            let mut original = File::open(&from).map_err(|error| Damage::unreadable(&from, error))?;
            let copy = AtomicFile::create(&to)?;
            io::copy(&mut original, &mut copy.file()).map_err(cannot_write(&to))?;
            Ok::<_, DatasetError>(committer.submit(copy)?)
        })
    })?;
    let (written, kept) = (copies.len(), entries.len());
    entries.extend(copies.into_iter().map(|(file, (_, entry))| (file, entry)));
    let totals = header.totals(entries.values());
    Ok(Outcome { rules: header.rules.clone(), totals, written, kept, missing: claim.finish(entries)? })
}

fn shared_header(shards: &[PathBuf], out: &Path) -> Result<Header, DatasetError> {
    let header_of = |dir: &Path| identify(dir)?.ok_or_else(|| DatasetError::NoDataset(dir.into()));
    let ours = header_of(shards.first().map_or(out, PathBuf::as_path))?;
    for dir in shards {
        let theirs = header_of(dir)?;
        if theirs != ours {
            return Err(DatasetError::Unrelated {
                dir: dir.clone(),
                theirs: theirs.to_string(),
                ours: ours.to_string(),
            });
        }
    }
    Ok(ours)
}

/// For each of `files`, the first shard that has it sound.
fn find_copies<'a>(
    shards: &'a [PathBuf],
    header: &Header,
    mut files: Vec<usize>,
) -> Result<BTreeMap<usize, (&'a Path, Entry)>, DatasetError> {
    let (mut copies, mut damaged) = (BTreeMap::new(), BTreeMap::new());
    for shard in shards {
        for (file, inspected) in Listing::new(shard, header).inspect(shard, header, &files) {
            match inspected {
                Ok(entry) => drop(copies.insert(file, (shard.as_path(), entry))),
                Err(damage) => drop(damaged.insert(file, damage)),
            }
        }
        files.retain(|file| !copies.contains_key(file));
    }
    if let Some(damage) = files.iter().find_map(|file| damaged.remove(file)) {
        return Err(damage.into());
    }
    match files.first() {
        Some(&first) => {
            Err(DatasetError::MissingShards { missing: files.len(), files: header.files(), first: header.name(first) })
        }
        None => Ok(copies),
    }
}
