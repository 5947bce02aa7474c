//! A committed dataset pins format version 1: every later reachmap must read it, or refuse it by its version.
//!
//! It was made in this crate's folder by
//! `reachmap enumerate --pool 1-3x2,25 --hand 3 --use any --targets 1-30 --out tests/store/format-1/KEEP --keep KEEP`.

use crate::{EVERY_KEEP, contents, rows, rules};
use itertools::Itertools;
use reachmap_enumerator::dataset::{Dataset, FORMAT_VERSION, Job, Keep, Totals, verify};
use std::fs;
use std::path::{Path, PathBuf};

fn golden(keep: Keep) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/store/format-1/{keep}"))
}

#[test]
fn version_1_opens_and_reads_whole() {
    let plain = Dataset::open(golden(Keep::Bitmaps)).unwrap();
    let (all, targets) = (rows(&plain).unwrap(), plain.rules().targets());
    assert_eq!(all[0], (vec![1, 1, 2], 4, vec![0b1111, 0, 0, 0]));
    let pairs = all.iter().map(|row| row.1 as u64).sum();
    for keep in EVERY_KEEP {
        let dataset = Dataset::open(golden(keep)).unwrap();
        assert_eq!((dataset.rules(), dataset.keep()), (&rules("1-3x2,25", 3, "any", "1-30"), keep));
        assert_eq!(dataset.totals(), Totals { hands: 13, pairs, perfect: 0 });
        assert_eq!(dataset.summary().unwrap(), plain.summary().unwrap());
        assert_eq!(
            dataset.tally(targets).unwrap().rows().collect_vec(),
            plain.tally(targets).unwrap().rows().collect_vec()
        );
        let inspection = verify(&golden(keep), Some(13), 0).unwrap();
        assert_eq!((inspection.sampled, inspection.damage), (13, vec![]));
    }
}

#[test]
fn a_newer_version_is_refused_by_name_and_left_alone() {
    let dir = tempfile::tempdir().unwrap();
    let newer = FORMAT_VERSION + 1;
    fs::write(dir.path().join("manifest.json"), format!(r#"{{"format_version": {newer}, "rules": []}}"#)).unwrap();
    let before = contents(dir.path());
    let errors = [
        Dataset::open(&dir).unwrap_err(),
        verify(dir.path(), None, 0).unwrap_err(),
        Job::new(rules("1-3", 2, "all", "1-9")).run(dir.path(), &|_| ()).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains(&format!("format version {newer}"))), "{errors:?}");
    assert_eq!(contents(dir.path()), before);
}
