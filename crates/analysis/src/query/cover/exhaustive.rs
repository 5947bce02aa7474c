//! Trying every cover of a given size.
//!
//! Some set of a cover holds the rarest target that is left, so the search tries each such set in turn. It turns back
//! once a lower bound says that the sets it may still pick are too few.

use super::bound::TargetWeights;
use crate::query::bits;
use crate::query::set_index::SetIndex;

/// The words of bitmaps and of the index to read: about a fifth of a second.
const WORK: usize = 400_000_000;

/// What a step of the search costs besides its reading, in words.
const STEP_WORK: usize = 500;

/// The search is not tried for larger covers. It holds a bitmap for each pick, and would seldom end.
const MOST_PICKS: usize = 128;

/// The work ran out.
struct Unfinished;

struct CoverSearch<'a> {
    index: &'a SetIndex,
    weights: &'a TargetWeights,
    /// The sets that an earlier branch has tried, with every way to complete them.
    is_tried: Vec<bool>,
    work_left: usize,
}

/// A lower bound on the sets that hold all of `targets` between them, and a cover of that size if the search found one.
/// A cover of `known_size` sets is known, and no one set is a cover.
pub fn search(
    index: &SetIndex,
    weights: &TargetWeights,
    targets: &[u8],
    known_size: usize,
) -> (usize, Option<Vec<usize>>) {
    let mut search = CoverSearch { index, weights, is_tried: vec![false; index.sets.len()], work_left: WORK };
    let mut size = search.least_sets(targets, bits::shared(targets, targets));
    while size < known_size && size <= MOST_PICKS {
        match search.cover(targets, size) {
            Ok(None) => size += 1,
            Ok(found) => return (size, found),
            Err(Unfinished) => break,
        }
    }
    (size, None)
}

impl CoverSearch<'_> {
    fn least_sets(&self, targets: &[u8], count: i64) -> usize {
        self.weights.least_sets(targets).max((count as usize).div_ceil(self.index.sets[0].count() as usize))
    }

    /// At most `picks` sets that hold all of `targets` between them, if there are such.
    fn cover(&mut self, targets: &[u8], picks: usize) -> Result<Option<Vec<usize>>, Unfinished> {
        let (index, count) = (self.index, bits::shared(targets, targets));
        if count == 0 {
            return Ok(Some(Vec::new()));
        }
        self.spend(STEP_WORK + targets.len() / 4 + index.holders.len() / 8 + 32 * index.blocks.len())?;
        if picks == 1 {
            return Ok(index.supersets([(targets, count)].into_iter())[0].map(|set| vec![set]));
        }
        self.spend(4 * self.weights.targets())?;
        if self.least_sets(targets, count) > picks {
            return Ok(None);
        }
        let (rarest, mut tried) = (index.rarest(targets, count)[0] as usize, Vec::new());
        let mut left = targets.to_vec();
        for set in index.holding(rarest) {
            if std::mem::replace(&mut self.is_tried[set], true) {
                continue;
            }
            tried.push(set as u32);
            left.copy_from_slice(targets);
            bits::combine(&mut left, &index.sets[set].bitmap, |left, reached| left & !reached);
            if let Some(mut cover) = self.cover(&left, picks - 1)? {
                cover.push(set);
                return Ok(Some(cover));
            }
        }
        tried.into_iter().for_each(|set| self.is_tried[set as usize] = false);
        Ok(None)
    }

    fn spend(&mut self, work: usize) -> Result<(), Unfinished> {
        self.work_left = self.work_left.checked_sub(work).ok_or(Unfinished)?;
        Ok(())
    }
}
