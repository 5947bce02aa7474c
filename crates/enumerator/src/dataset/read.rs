//! Reading a complete dataset. No row comes from a file whose checksum has not been checked.

use super::folder::{Listing, identify};
use super::manifest::Manifest;
use super::summary_file::{self, ROW_TARGETS, SUMMARY_COLUMNS, TALLY_COLUMNS};
use super::{Damage, DatasetError, DatasetLock, Keep, Summary, TargetTally, Totals, part, sealed, swap};
use crate::enumerate::{Batch, Plan};
use crate::files::Obstacle;
use crate::measure::MeasureSet;
use crate::rules::{Hand, Rules, RulesError, TargetRange};
use crate::task::stop_if_asked;
use arrow_array::RecordBatch;
use arrow_ipc::reader::FileReader;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::{fs, ops::Range, sync::Arc};

/// What a thread takes to read batches of the usual size.
const READING_BYTES: u64 = 4_000_000;

/// A complete dataset. A clone is cheap.
#[derive(Clone, Debug)]
pub struct Dataset {
    dir: PathBuf,
    manifest: Arc<Manifest>,
}

impl Dataset {
    /// Checks the manifest, and that exactly its files are there, at their sizes. Their bytes are checked as they are
    /// read.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, DatasetError> {
        let dir = dir.as_ref();
        swap::finish_interrupted(dir)?;
        let manifest = match Manifest::read(dir) {
            Err(DatasetError::Damaged(_)) if identify(dir)?.is_none() => Err(DatasetError::NoDataset(dir.into())),
            manifest => manifest,
        }?;
        let header = &manifest.header;
        let Listing { missing, strays } = Listing::new(dir, header);
        if !manifest.complete {
            return Err(match missing.first() {
                Some(&first) => DatasetError::Incomplete {
                    dir: dir.into(),
                    missing: missing.len(),
                    files: header.files(),
                    first: header.name(first),
                },
                None => Manifest::unfinished(dir).into(),
            });
        }
        for entry in &manifest.files {
            let path = dir.join(&entry.name);
            let bytes = fs::metadata(&path).map_err(|error| Damage::unreadable(&path, error))?.len();
            if bytes != entry.bytes {
                let problem = format!("is cut short or foreign: it has {bytes} bytes, not {}", entry.bytes);
                return Err(Damage::new(&path, problem).into());
            }
        }
        match strays.first() {
            Some(stray) => Err(Damage::stray(&dir.join(stray)).into()),
            None => Ok(Self { dir: dir.into(), manifest: Arc::new(manifest) }),
        }
    }

    /// Keeps other runs from replacing the dataset, while something that is made from it is saved in its folder.
    pub fn lock(&self) -> Result<Option<DatasetLock>, DatasetError> {
        let lock = DatasetLock::shared(&self.dir);
        if Manifest::read(&self.dir)? != *self.manifest {
            return Err(Obstacle::Busy.at(&self.dir).into());
        }
        Ok(lock)
    }

    /// The folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The rules that made it.
    pub fn rules(&self) -> &Rules {
        &self.manifest.header.rules
    }

    /// What it stores.
    pub fn keep(&self) -> Keep {
        self.manifest.header.keep
    }

    /// What it stores for each pair.
    pub fn measures(&self) -> MeasureSet {
        self.manifest.header.measure
    }

    /// What all its hands add up to.
    pub fn totals(&self) -> Totals {
        self.manifest.totals
    }

    /// Sixteen hexadecimal digits that change when the rules or any stored byte does.
    pub fn fingerprint(&self) -> &str {
        &self.manifest.checksum
    }

    /// The number of parts, which count from 0. There are none under [`Keep::Summary`].
    pub fn parts(&self) -> usize {
        self.manifest.header.parts
    }

    /// The number of hands in a part.
    pub fn hands_in(&self, part: usize) -> u64 {
        self.manifest.files[part].totals.hands
    }

    /// Fails, saying what was not kept, unless the dataset has at least `needed`.
    pub fn require(&self, needed: Keep) -> Result<(), DatasetError> {
        if self.keep() < needed {
            return Err(DatasetError::NotKept { dir: self.dir.clone(), kept: self.keep(), needed });
        }
        Ok(())
    }

    /// The memory that a thread takes to read it: one batch as it is stored, and the same decoded.
    pub fn reading_bytes(&self) -> u64 {
        READING_BYTES + 3 * self.rules().targets().bitmap_bytes() as u64 * u64::from(self.keep() == Keep::Bitmaps)
    }

    /// The path of a part whose checksum is right, for another Arrow reader.
    pub fn checked_path(&self, part: usize) -> Result<PathBuf, DatasetError> {
        let entry = &self.manifest.files[part];
        sealed::open_checked(&self.dir, entry)?;
        Ok(self.dir.join(&entry.name))
    }

    /// A part's rows, a batch at a time. Bitmaps are left empty unless they are `wanted`.
    pub fn read(
        &self,
        part: usize,
        wanted: Keep,
    ) -> Result<impl Iterator<Item = Result<Batch, DatasetError>> + Send + use<>, DatasetError> {
        self.require(wanted.max(Keep::Counts))?;
        self.decode(part, 0, part::projection(wanted, MeasureSet::NONE, MeasureSet::NONE), part::decode)
    }

    /// The same, with bitmaps and these measures.
    pub fn read_measured(
        &self,
        part: usize,
        measures: MeasureSet,
    ) -> Result<impl Iterator<Item = Result<Batch, DatasetError>> + Send + use<>, DatasetError> {
        self.require(Keep::Bitmaps)?;
        if let Some(measure) = measures.iter().find(|&measure| !self.measures().contains(measure)) {
            return Err(DatasetError::NotMeasured { dir: self.dir.clone(), measure });
        }
        let columns = part::projection(Keep::Bitmaps, self.measures(), measures);
        self.decode(part, 0, columns, move |rows| part::decode_measured(rows, measures))
    }

    /// How today's program cuts its hands into parts. It is only a hint: the manifest says what the dataset is.
    pub fn plan(&self) -> Option<Plan> {
        Plan::measuring(self.rules(), self.measures()).ok()
    }

    /// Folds every batch, with parts in parallel. `merge` gets its arguments in the order of the parts.
    pub fn fold<T: Send>(
        &self,
        wanted: Keep,
        init: impl Fn() -> T + Sync + Send,
        add: impl Fn(T, &Batch) -> T + Sync + Send,
        merge: impl Fn(T, T) -> T + Sync + Send,
    ) -> Result<T, DatasetError> {
        self.require(wanted.max(Keep::Counts))?;
        let add_part = |sum, part| self.read(part, wanted)?.try_fold(sum, |sum, batch| Ok(add(sum, &batch?)));
        fold_files(0..self.parts(), init, add_part, merge)
    }

    /// The one row of a hand, given in any order, or the reason why the dataset does not have it.
    pub fn find(&self, hand: &Hand, wanted: Keep) -> Result<Batch, DatasetError> {
        self.require(wanted.max(Keep::Counts))?;
        let hand = self.rules().admit(hand)?;
        let hint = self.plan().map(|plan| plan.part_of(&hand)).filter(|&part| part < self.parts());
        for part in hint.into_iter().chain(0..self.parts()) {
            for batch in self.read(part, wanted)? {
                let batch = batch?;
                if let Some(at) = batch.rows().position(|row| *row.hand == *hand) {
                    let mut found = Batch::default();
                    found.extend_from(&batch, at..at + 1);
                    return Ok(found);
                }
            }
        }
        Err(Damage::new(&self.dir, format!("lacks the hand {hand}")).into())
    }

    /// The histogram of counts, and the best and worst hands.
    pub fn summary(&self) -> Result<Summary, DatasetError> {
        let hand_size = self.rules().hand_size();
        if self.keep() == Keep::Bitmaps {
            let add = |mut summary: Summary, batch: &Batch| {
                summary.add(batch, &batch.deals(self.rules()));
                summary
            };
            return self.fold(Keep::Counts, Summary::default, add, Summary::merge);
        }
        let add = |summary: Summary, file| {
            let stored =
                self.decode(file, 0, SUMMARY_COLUMNS.into(), move |row| summary_file::decode_summary(&row, hand_size));
            stored?.take(1).try_fold(summary, |summary, more| Ok(summary.merge(more?)))
        };
        fold_files(self.summary_files(), Summary::default, add, Summary::merge)
    }

    /// The hands and deals that reach each target of `window`. Each thread holds 16 bytes for each of those targets.
    pub fn tally(&self, window: TargetRange) -> Result<TargetTally, DatasetError> {
        let targets = self.rules().targets();
        let (Some(first), Some(last)) = (targets.bit_of(window.low()), targets.bit_of(window.high())) else {
            return Err(RulesError::new("targets", format!("{window} is not within this dataset's {targets}")).into());
        };
        let empty = || TargetTally::new(targets, window);
        if self.keep() == Keep::Bitmaps {
            let add = |mut tally: TargetTally, batch: &Batch| {
                tally.add(&batch.bitmaps, &batch.deals(self.rules()));
                tally
            };
            return self.fold(Keep::Bitmaps, empty, add, TargetTally::merge);
        }
        let rows = first / ROW_TARGETS..=last / ROW_TARGETS;
        let columns = |row: RecordBatch| summary_file::cells::<2>(&row).map(|cells| cells.map(<[u64]>::to_vec));
        let add = |mut tally: TargetTally, file| {
            for (row, columns) in rows.clone().zip(self.decode(file, *rows.start(), TALLY_COLUMNS.into(), columns)?) {
                let [hands, deals] = columns?;
                let (start, skipped) = (row * ROW_TARGETS, first.saturating_sub(row * ROW_TARGETS));
                tally.add_columns(start + skipped - first, (&hands[skipped..], &deals[skipped..]));
            }
            Ok(tally)
        };
        fold_files(self.summary_files(), empty, add, TargetTally::merge)
    }

    fn summary_files(&self) -> Range<usize> {
        self.parts()..self.manifest.files.len()
    }

    /// Checks a file, then reads some of its columns through `decode`, from one of its batches on.
    fn decode<T, F: Fn(RecordBatch) -> Option<T>>(
        &self,
        file: usize,
        first_batch: usize,
        columns: Vec<usize>,
        decode: F,
    ) -> Result<impl Iterator<Item = Result<T, DatasetError>> + use<T, F>, DatasetError> {
        let entry = &self.manifest.files[file];
        let path = self.dir.join(&entry.name);
        let garbled = move |why: String| Damage::new(&path, format!("cannot be decoded: {why}")).into();
        let reader = FileReader::try_new(sealed::open_checked(&self.dir, entry)?, Some(columns));
        match reader.and_then(|mut reader| reader.set_index(first_batch).map(|()| reader)) {
            Ok(batches) => Ok(batches.map(move |rows| {
                stop_if_asked();
                let rows = rows.map_err(|error| garbled(error.to_string()))?;
                decode(rows).ok_or_else(|| garbled("its columns are not those of this format".into()))
            })),
            Err(error) => Err(garbled(error.to_string())),
        }
    }
}

fn fold_files<T: Send>(
    files: Range<usize>,
    init: impl Fn() -> T + Sync + Send,
    add: impl Fn(T, usize) -> Result<T, DatasetError> + Sync + Send,
    merge: impl Fn(T, T) -> T + Sync + Send,
) -> Result<T, DatasetError> {
    let sum = files.into_par_iter().try_fold(&init, add).try_reduce_with(|earlier, later| Ok(merge(earlier, later)));
    sum.unwrap_or_else(|| Ok(init()))
}
