//! Seeded fuzzing of the rules' parsers: any text is refused with a reason, or read as something that prints back.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::dataset::{Keep, Shard};
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::operators::OperatorSet;
use reachmap_enumerator::rules::{Hand, MaxValue, Numbers, Pool, Quota, RuleSpec, Rules, TargetRange};
use serde_json::json;
use std::fmt::{Debug, Display};
use std::str::FromStr;

const PIECES: &str = "0 1 2 7 10 99 007 - - -- .. ..= . , , x X × : / + ^ e _ [ ] – − ² ٣ 😀 \u{0} \u{feff} \t G Mi NaN inf \
    add neg 4294967295 4294967296 1000000000000 1000000000001 1000000000000000000 9223372036854775807 \
    9223372036854775808 18446744073709551615 18446744073709551616";

/// One of `examples`, with a few pieces put in or characters taken out.
fn mutant(examples: &[&str], random: &mut ChaCha8Rng) -> String {
    let pieces: Vec<_> = PIECES.split(' ').chain([" "]).collect();
    let mut text: Vec<_> = examples.choose(random).unwrap().chars().collect();
    for _ in 0..random.random_range(0..4) {
        let start = random.random_range(0..=text.len());
        let end = (start + random.random_range(0..3)).min(text.len());
        let piece = if random.random_bool(0.8) { pieces.choose(random).unwrap() } else { "" };
        text.splice(start..end, piece.chars());
    }
    text.into_iter().collect()
}

fn fuzz<T: FromStr<Err: Display> + Display + Debug>(examples: &[&str], is_faithful: fn(&T, &T) -> bool) {
    let random = &mut ChaCha8Rng::seed_from_u64(11);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..4000 {
        let text = mutant(examples, random);
        match text.parse::<T>() {
            Ok(value) => {
                let again = value.to_string().parse::<T>().ok();
                assert!(again.as_ref().is_some_and(|again| is_faithful(&value, again)), "{text:?}: {value} {again:?}");
                read += 1;
            }
            Err(error) => {
                assert!(error.to_string().contains(';'), "{text:?}: {error} does not say what would work");
                refused += 1;
            }
        }
    }
    assert!(read > 100 && refused > 100, "{read} read and {refused} refused");
}

const POOLS: &[&str] = &["1-24", "1-10x2,25,50,75,100", "4x4", "2,0,1,9", ""];
const RANGES: &[&str] = &["100-999", "-20..20", "24", "-9--3"];
const QUOTAS: &[&str] = &["0-4:11-100", "2:25-100"];

#[test]
fn any_text_is_refused_or_survives_printing() {
    fuzz(POOLS, Pool::eq);
    fuzz(RANGES, TargetRange::eq);
    fuzz(QUOTAS, Quota::eq);
    fuzz(&["1,2,3", "[3, 7, 25]", "4 4"], Hand::eq);
    fuzz(&["1000", "10^6", "1e6", "1_000"], MaxValue::eq);
    fuzz(&["add,sub", "double-factorial"], OperatorSet::eq);
    fuzz(&["rational"], Numbers::eq);
    fuzz(&["3/8", "1/1"], Shard::eq);
    fuzz(&["counts"], Keep::eq);
    fuzz(&["2G", "1.5 GiB", "500000"], Memory::le);
}

#[test]
fn any_rules_that_are_accepted_survive_the_manifest() {
    let random = &mut ChaCha8Rng::seed_from_u64(12);
    let mut accepted = 0;
    for _ in 0..6000 {
        let written = json!({
            "pool": mutant(POOLS, random),
            "hand": random.random_range(0..7),
            "targets": mutant(RANGES, random),
            "quota": if random.random() { vec![mutant(QUOTAS, random)] } else { vec![] },
            "numbers": "whole",
            "order": if random.random() { "free" } else { "fixed" },
        });
        if let Some(rules) = serde_json::from_value::<RuleSpec>(written).ok().and_then(|spec| spec.rules().ok()) {
            assert_eq!(serde_json::from_str::<Rules>(&serde_json::to_string(&rules).unwrap()).unwrap(), rules);
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}
