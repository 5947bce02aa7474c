//! Queries and tables, against plain loops over sets of targets.

mod compare;
mod many_hands;
mod sets;
mod sql;
mod tables;

use itertools::Itertools;
use polars::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::dataset::{Dataset, Job, Keep};
use reachmap_enumerator::oracle;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Rules, Use};
use std::collections::{BTreeMap, BTreeSet};
use tempfile::TempDir;

/// A dataset, and each hand's targets according to the oracle.
struct Game {
    dataset: Dataset,
    reached: BTreeMap<Vec<i64>, BTreeSet<i64>>,
    _dir: TempDir,
}

impl Game {
    fn new(rules: &Rules, keep: Keep) -> Self {
        let dir = tempfile::tempdir().unwrap();
        Job { keep, ..Job::new(rules.clone()) }.run(dir.path(), &|_| ()).unwrap();
        let hands = rules.pool().as_written().combinations(rules.hand_size()).unique();
        let hands = hands.filter(|hand| rules.quotas().iter().all(|quota| quota.admits(hand)));
        let reach = |hand: Vec<i64>| {
            let bitmap = oracle::reach(&Hand::new(hand.clone()).unwrap(), rules.targets(), rules.arithmetic());
            (hand, rules.targets().reached(&bitmap).collect())
        };
        Self { dataset: Dataset::open(dir.path()).unwrap(), reached: hands.map(reach).collect(), _dir: dir }
    }

    /// The hands that pass `test`, with their counts, best first.
    fn ranked(&self, test: impl Fn(&[i64], &BTreeSet<i64>) -> bool) -> Vec<(Vec<i64>, i64)> {
        let passing = self.reached.iter().filter(|(hand, targets)| test(hand, targets));
        passing.map(|(hand, targets)| (hand.clone(), targets.len() as i64)).sorted_by_key(|row| -row.1).collect()
    }
}

fn rules(pool: &str, hand_size: usize, targets: &str) -> Rules {
    Rules::new(pool.parse().unwrap(), hand_size, vec![], targets.parse().unwrap(), Arithmetic::default()).unwrap()
}

/// Small games with repeats, a large tile, and ranges of odd widths on both sides of zero.
fn random_games(seed: u64, games: usize) -> impl Iterator<Item = (Game, ChaCha8Rng)> {
    (seed..).take(games).map(|seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let pool = format!("1-{}x2,7-9,{}", random.random_range(2..5), random.random_range(10..400));
        let low = random.random_range(-9..12);
        let targets = format!("{low}..{}", low + random.random_range(0..90));
        let arithmetic = Arithmetic {
            usage: [Use::All, Use::Any][random.random_range(0..2)],
            numbers: [Numbers::Natural, Numbers::Integer][random.random_range(0..2)],
            ..Arithmetic::default()
        };
        let rules =
            Rules::new(pool.parse().unwrap(), random.random_range(2..4), vec![], targets.parse().unwrap(), arithmetic);
        (Game::new(&rules.unwrap(), Keep::Bitmaps), random)
    })
}

fn backwards(tiles: &[i64]) -> Hand {
    Hand::new(tiles.iter().rev().copied().collect()).unwrap()
}

fn cells(frame: &DataFrame, name: &str) -> Vec<Option<i64>> {
    frame.column(name).unwrap().i64().unwrap().iter().collect()
}

fn integers(frame: &DataFrame, name: &str) -> Vec<i64> {
    cells(frame, name).into_iter().map(Option::unwrap).collect()
}

fn hands(frame: &DataFrame) -> Vec<Vec<i64>> {
    let lists = frame.column("hand").unwrap().list().unwrap();
    (0..lists.len()).map(|row| lists.get_as_series(row).unwrap().i64().unwrap().into_no_null_iter().collect()).collect()
}

fn scored(frame: &DataFrame) -> Vec<(Vec<i64>, i64)> {
    hands(frame).into_iter().zip(integers(frame, "count")).collect()
}

fn flip_a_bit(path: &std::path::Path) {
    let mut bytes = std::fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    std::fs::write(path, bytes).unwrap();
}
