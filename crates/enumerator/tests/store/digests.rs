//! The bitmaps of four whole games, read back from the files, against those of an independent program.

use crate::{rows, rules, write};
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::rules::Rules;
use sha2::{Digest, Sha256};

const COUNTDOWN_POOL: &str = "1-10x2,25,50,75,100";

/// `digest` is the SHA-256 of all bitmaps joined, hands in lexicographic order, as scripts/baseline.rs writes them.
fn assert_digest(rules: Rules, hands: u64, pairs: u64, digest: &str) {
    let dir = tempfile::tempdir().unwrap();
    let totals = write(&rules, Keep::Bitmaps, dir.path()).totals;
    assert_eq!((totals.hands, totals.pairs), (hands, pairs));
    let mut sha = Sha256::new();
    rows(&Dataset::open(dir.path()).unwrap()).unwrap().iter().for_each(|(_, _, bitmap)| sha.update(bitmap));
    assert_eq!(sha.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>(), digest);
}

#[test]
fn ernie() {
    let digest = "84fc2202c03ad19f37c271ebc6a95215917cd9f55d56929a998217d866cde117";
    assert_digest(rules("1-24", 6, "all", "1000-9999"), 134_596, 631_768_646, digest);
}

#[test]
fn countdown() {
    let digest = "f2402d35199a629922ccc21ab8b974a3c09a538d554d4a4d3c38cee35a0d3adf";
    assert_digest(rules(COUNTDOWN_POOL, 6, "any", "100-999"), 13_243, 10_871_986, digest);
}

#[test]
fn seven() {
    let digest = "26dd6e67a367518f941e03530479020db06415570cbc0edf88dbafb15319f19c";
    assert_digest(rules(COUNTDOWN_POOL, 7, "any", "101-999"), 27_522, 24_691_553, digest);
}

#[test]
fn wide() {
    let digest = "7333370e9570c562ae56c68a598872ccf96ec2af742d6f4af126c34924645a11";
    assert_digest(rules("1-20x6", 6, "any", "101-999"), 177_100, 143_420_705, digest);
}
