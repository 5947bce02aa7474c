//! The set that adds most, again and again.

use crate::query::bits;
use crate::query::set_index::ReachedSet;
use std::collections::BTreeMap;

/// Picks from `candidates` until all of `targets` are reached. Gives each pick, and the number of targets that it adds.
///
/// A set never adds more than it would have earlier, so it is counted again only when its last count is the highest.
pub fn picks(sets: &[ReachedSet], candidates: impl Iterator<Item = usize>, targets: &[u8]) -> Vec<(usize, i64)> {
    let mut by_last_count = BTreeMap::<i64, Vec<u32>>::new();
    candidates.for_each(|set| by_last_count.entry(sets[set].count()).or_default().push(set as u32));
    let (mut left, mut left_count, mut picks) = (targets.to_vec(), bits::shared(targets, targets), Vec::new());
    while let Some((most, mut tied)) = by_last_count.pop_last() {
        tied.sort_unstable();
        for set in tied {
            if left_count == 0 {
                return picks;
            }
            let bitmap = &sets[set as usize].bitmap;
            match bits::shared(bitmap, &left) {
                0 => {}
                added if added < most => by_last_count.entry(added).or_default().push(set),
                added => {
                    bits::combine(&mut left, bitmap, |left, reached| left & !reached);
                    left_count -= added;
                    picks.push((set as usize, added));
                }
            }
        }
    }
    picks
}
