//! The rows of many given hands, with no part read twice.

use super::error::{QueryError, Result};
use itertools::Itertools;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::{HandRow, Plan};
use reachmap_enumerator::rules::Tile;

/// Finds hands in a dataset that keeps bitmaps.
pub(super) struct Lookup<'a> {
    dataset: &'a Dataset,
    /// Only a hint: the dataset may have been cut into parts in another way.
    plan: Option<Plan>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(dataset: &'a Dataset) -> Result<Self> {
        dataset.require(Keep::Bitmaps)?;
        Ok(Self { dataset, plan: Plan::new(dataset.rules()).ok() })
    }

    /// Gives `visit` the row of each hand, and its place in `hands`. They must be distinct, ascending, and written as
    /// the dataset stores them.
    pub(super) fn for_each(&self, hands: &[&[Tile]], mut visit: impl FnMut(usize, HandRow)) -> Result<()> {
        let (mut is_found, mut is_read) = (vec![false; hands.len()], vec![false; self.dataset.parts()]);
        for (wanted, hand) in hands.iter().enumerate() {
            while !is_found[wanted] {
                let hint = self.plan.as_ref().map(|plan| plan.part_of(hand));
                let part = hint.into_iter().chain(0..is_read.len()).find(|&part| is_read.get(part) == Some(&false));
                let lacking = || QueryError::Question(format!("the dataset lacks the hand {}", hand.iter().join(" ")));
                let part = part.ok_or_else(lacking)?;
                is_read[part] = true;
                let mut at = 0;
                for batch in self.dataset.read(part, Keep::Bitmaps)? {
                    for row in batch?.rows() {
                        // A part's rows ascend, so the last row's place is usually this one's or just before it.
                        let is_place = |at: usize| {
                            hands.get(at).is_none_or(|&next| row.hand <= next) && (at == 0 || hands[at - 1] < row.hand)
                        };
                        if !is_place(at) {
                            at = hands.partition_point(|&hand| hand < row.hand);
                        }
                        if hands.get(at) == Some(&row.hand) {
                            visit(at, row);
                            (is_found[at], at) = (true, at + 1);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
