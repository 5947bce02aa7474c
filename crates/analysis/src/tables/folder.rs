//! A dataset's `tables` folder: a Parquet file for each table, and a record of what they were made from.

use super::parquet::{ParquetStream, RULES_KEY};
use super::{Table, TableError};
use reachmap_enumerator::dataset::{AtomicFile, Dataset, Keep, checksum, write_atomically};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

const RECORD_FILE: &str = "checksums.json";

/// The key, in a table's metadata, of the checksum in its dataset's manifest.
const DATASET_KEY: &str = "reachmap.dataset";

/// Which dataset the tables were made from, and the checksum of each.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    dataset: String,
    files: BTreeMap<String, String>,
}

/// A table that must not be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableFault {
    /// Its file.
    pub path: PathBuf,
    /// What is wrong with it, and what would mend it.
    pub problem: String,
}

/// Writes the tables that the dataset has and its folder lacks, or holds stale or damaged.
pub fn write(dataset: &Dataset) -> Result<(), TableError> {
    // One writer at a time, so that an unfinished table is known to be a killed one's.
    let lock = fs::File::open(dataset.dir()).and_then(|dir| dir.lock().map(|()| dir));
    if lock.is_ok() && folder(dataset).is_dir() {
        Table::ALL.into_iter().try_for_each(|table| AtomicFile::sweep(&path_of(dataset, table)))?;
    }
    let old = Record::read(dataset);
    let mut new = Record { dataset: dataset.fingerprint().to_owned(), files: BTreeMap::new() };
    for table in Table::ALL {
        let path = path_of(dataset, table);
        if table == Table::Hands && dataset.keep() == Keep::Summary {
            // Any such file is left from another dataset.
            if path.exists() {
                fs::remove_file(path)?;
            }
            continue;
        }
        let sum = match old.vouch(dataset, table) {
            Ok(sum) => sum,
            Err(_) => write_table(dataset, table)?,
        };
        new.files.insert(file_name(table), sum);
    }
    if (&old.dataset, &old.files) != (&new.dataset, &new.files) {
        let text = serde_json::to_string_pretty(&new).expect("names and checksums are JSON") + "\n";
        write_atomically(folder(dataset).join(RECORD_FILE), text)?;
    }
    Ok(())
}

/// The tables in the folder that are stale or damaged, and those that are recorded but gone.
pub fn check(dataset: &Dataset) -> Result<Vec<TableFault>, TableError> {
    let record = Record::read(dataset);
    let mut faults = Vec::new();
    for table in Table::ALL {
        let path = path_of(dataset, table);
        if (path.try_exists()? || record.files.contains_key(&file_name(table)))
            && let Err(why) = record.vouch(dataset, table)
        {
            let problem = format!("{why}; `reachmap report {}` makes it again", dataset.dir().display());
            faults.push(TableFault { path, problem });
        }
    }
    Ok(faults)
}

impl Record {
    /// A record that is absent or unreadable vouches for nothing.
    fn read(dataset: &Dataset) -> Self {
        let bytes = fs::read(folder(dataset).join(RECORD_FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// The checksum of a table's file, or why the file cannot be trusted.
    fn vouch(&self, dataset: &Dataset, table: Table) -> Result<String, String> {
        let recorded = self.files.get(&file_name(table)).ok_or(format!("has no checksum in {RECORD_FILE}"))?;
        if self.dataset != dataset.fingerprint() {
            return Err("is stale: it was made from other bitmaps".into());
        }
        let sum = checksum(&path_of(dataset, table)).map_err(|error| format!("cannot be read: {error}"))?;
        if sum == *recorded { Ok(sum) } else { Err("is damaged: its checksum is wrong".into()) }
    }
}

/// Returns the file's checksum.
fn write_table(dataset: &Dataset, table: Table) -> Result<String, TableError> {
    let (path, schema) = (path_of(dataset, table), table.schema(dataset.keep()));
    let file = AtomicFile::create(&path)?;
    let metadata = [(RULES_KEY, &*dataset.rules().to_string()), (DATASET_KEY, dataset.fingerprint())];
    let mut stream = ParquetStream::new(file.file(), &schema, &metadata)?;
    for frame in table.frames(dataset, &schema)?.frames {
        stream.push(&frame?)?;
    }
    stream.finish()?;
    file.commit()?;
    Ok(checksum(&path)?)
}

fn folder(dataset: &Dataset) -> PathBuf {
    dataset.dir().join("tables")
}

fn file_name(table: Table) -> String {
    format!("{}.parquet", table.name())
}

fn path_of(dataset: &Dataset, table: Table) -> PathBuf {
    folder(dataset).join(file_name(table))
}
