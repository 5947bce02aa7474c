//! `manifest.json`: what a dataset is, and the checksum of each of its files.

use super::{Damage, DatasetError, FORMAT_VERSION, Keep};
use crate::measure::MeasureSet;
use crate::rules::Rules;
use serde::{Deserialize, Serialize};
use std::{fmt, fs, iter::Sum, ops::Add, path::Path};
use xxhash_rust::xxh3::xxh3_64;

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const PARTS_FOLDER: &str = "bitmaps";
pub(super) const SUMMARIES_FOLDER: &str = "summaries";

/// What some hands add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// The number of hands.
    pub hands: u64,
    /// The number of pairs of a hand and a target that it reaches.
    pub pairs: u64,
    /// The number of hands that reach every target.
    pub perfect: u64,
}

impl Totals {
    pub(super) fn of(counts: &[i64], targets: usize) -> Self {
        let perfect = counts.iter().filter(|&&count| count == targets as i64).count();
        Self { hands: counts.len() as u64, pairs: counts.iter().sum::<i64>() as u64, perfect: perfect as u64 }
    }
}

impl Add for Totals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { hands: self.hands + other.hands, pairs: self.pairs + other.pairs, perfect: self.perfect + other.perfect }
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        totals.fold(Self::default(), Add::add)
    }
}

/// Which dataset this is. The manifest and every Arrow file carry it.
///
/// Files are numbered from 0: the parts, then the summaries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Header {
    pub format_version: u64,
    pub rules: Rules,
    pub keep: Keep,
    #[serde(default, skip_serializing_if = "MeasureSet::is_empty")]
    pub measure: MeasureSet,
    pub parts: usize,
    pub summaries: usize,
    /// A digest of where the parts were cut, so that parts of two ways of cutting are never mixed.
    pub cut: String,
}

impl Header {
    /// Reads the header from JSON that was found in `path`.
    pub fn parse(json: &[u8], path: &Path) -> Result<Self, DatasetError> {
        parse_versioned(json, path)
    }

    pub fn to_json(&self) -> String {
        to_json(self)
    }

    /// Whether a dataset of these rules, which stores this much, has all that this one has, in whatever files.
    pub fn is_within(&self, rules: &Rules, keep: Keep, measure: MeasureSet) -> bool {
        self.rules == *rules && self.keep == keep && measure.includes(self.measure)
    }

    /// Whether each file of the two has the same rows, in whatever format version.
    pub fn has_rows_of(&self, other: &Self) -> bool {
        *self == Self { format_version: self.format_version, ..other.clone() }
    }

    pub fn files(&self) -> usize {
        self.parts + self.summaries
    }

    pub fn name(&self, file: usize) -> String {
        match file.checked_sub(self.parts) {
            None => format!("{PARTS_FOLDER}/part-{file:06}.arrow"),
            Some(summary) => format!("{SUMMARIES_FOLDER}/summary-{summary:06}.arrow"),
        }
    }

    /// What the hands of the given files add up to. Where there are parts, summaries only repeat them.
    pub fn totals<'a>(&self, entries: impl IntoIterator<Item = &'a Entry>) -> Totals {
        let folder = if self.parts > 0 { PARTS_FOLDER } else { SUMMARIES_FOLDER };
        entries.into_iter().filter(|entry| entry.name.starts_with(folder)).map(|entry| entry.totals).sum()
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; keep {}", self.rules, self.keep)?;
        if self.measure.is_empty() { Ok(()) } else { write!(f, "; measure {}", self.measure) }
    }
}

/// One finished file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    pub bytes: u64,
    pub xxh3: String,
    #[serde(flatten)]
    pub totals: Totals,
}

/// The contents of `manifest.json`. At first it has only the header, which marks the folder as this dataset's. The
/// files are listed once all of them are there.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Manifest {
    #[serde(flatten)]
    pub header: Header,
    pub complete: bool,
    #[serde(flatten)]
    pub totals: Totals,
    pub files: Vec<Entry>,
    /// Of this manifest as compact JSON, with an empty checksum.
    pub checksum: String,
}

impl Manifest {
    pub fn new(header: Header, files: Vec<Entry>) -> Self {
        let (complete, totals) = (files.len() == header.files(), header.totals(&files));
        let mut manifest = Self { header, complete, totals, files, checksum: String::new() };
        manifest.checksum = hex(xxh3_64(to_json(&manifest).as_bytes()));
        manifest
    }

    pub fn read(dir: &Path) -> Result<Self, DatasetError> {
        let path = dir.join(MANIFEST);
        let json = fs::read(&path).map_err(|error| Damage::unreadable(&path, error))?;
        let found: Self = parse_versioned(&json, &path)?;
        if found != Self::new(found.header.clone(), found.files.clone()) {
            return Err(Damage::new(&path, "does not match its checksum").into());
        }
        Ok(found)
    }

    /// Whether bytes are a manifest, or what damage has left of one: its start, or most of its keys.
    pub fn is_or_was_one(bytes: &[u8]) -> bool {
        const START: &str = "{\n  \"format_version\": ";
        const OWN_KEYS: [&str; 4] = ["\"summaries\":", "\"cut\":", "\"perfect\":", "\"checksum\":"];
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_end_matches('\0');
        let is_cut_short = START.starts_with(text) || (text.starts_with(START) && !text.trim_end().ends_with('}'));
        is_cut_short || OWN_KEYS.iter().filter(|key| text.contains(*key)).count() >= OWN_KEYS.len() - 1
    }

    /// The damage to report when all the files are there, but the manifest does not list them.
    pub fn unfinished(dir: &Path) -> Damage {
        Damage::new(
            &dir.join(MANIFEST),
            "does not list the files yet: a run was cut short, or a shard is missing or damaged",
        )
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest is plain data") + "\n"
    }
}

/// Looks at the version first, since another version's other keys may be anything.
fn parse_versioned<'a, T: Deserialize<'a>>(json: &'a [u8], path: &Path) -> Result<T, DatasetError> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u64,
    }
    let garbled = |error| Damage::new(path, format!("is damaged or not reachmap's: {error}"));
    match serde_json::from_slice::<Versioned>(json).map_err(garbled)?.format_version {
        version if version > FORMAT_VERSION => Err(DatasetError::Version { path: path.into(), version }),
        _ => Ok(serde_json::from_slice(json).map_err(garbled)?),
    }
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("what a dataset records is plain data")
}

pub(super) fn hex(checksum: u64) -> String {
    format!("{checksum:016x}")
}
