//! One process's share of a run.

use itertools::Itertools;
use std::{cmp::Reverse, collections::BinaryHeap, fmt, str::FromStr};

/// Share I of N, counting from 1. The default is the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    of: usize,
}

impl Shard {
    /// This shard's items, ascending, given the size of every item.
    ///
    /// Each item, largest first, goes to the shard that has least. No two shards then differ by more than one item's
    /// size, and each draws from all over the pool, which evens out the cost of large tiles.
    pub(super) fn select(self, sizes: &[u64]) -> Vec<usize> {
        let mut loads: BinaryHeap<_> = (1..=self.of.min(sizes.len())).map(|number| Reverse((0, number))).collect();
        let is_ours = |&item: &usize| {
            loads.peek_mut().is_some_and(|mut least| {
                let Reverse((load, number)) = &mut *least;
                *load += sizes[item];
                *number == self.number
            })
        };
        (0..sizes.len()).sorted_by_key(|&item| Reverse(sizes[item])).filter(is_ours).sorted().collect()
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { number: 1, of: 1 }
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = |(number, of): (&str, &str)| Some((number.trim().parse().ok()?, of.trim().parse().ok()?));
        match text.split_once('/').and_then(read) {
            Some((number, of)) if (1..=of).contains(&number) => Ok(Self { number, of }),
            _ => Err(format!("cannot use `{text}`; write I/N with I from 1 to N, such as 3/8")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn shards_hold_each_item_once_and_differ_by_at_most_one_item() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..200 {
            let sizes = (0..random.random_range(1..60)).map(|_| random.random_range(1..1000)).collect_vec();
            let of = random.random_range(1..12);
            let shards = (1..=of).map(|number| Shard { number, of }.select(&sizes)).collect_vec();
            assert_eq!(shards.concat().into_iter().sorted().collect_vec(), (0..sizes.len()).collect_vec());
            let loads = shards.iter().map(|items| items.iter().map(|&item| sizes[item]).sum::<u64>());
            let (least, most) = loads.minmax().into_option().unwrap();
            assert!(most - least <= *sizes.iter().max().unwrap());
        }
    }
}
