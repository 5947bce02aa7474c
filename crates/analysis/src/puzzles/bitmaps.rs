//! The bitmaps of all of a small game's hands, which are quicker to find together than a few of them are singly.

use reachmap_enumerator::enumerate::{self, Batch, Plan};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Rules, Tile};

/// One hand alone takes as long as about this many in a whole game, if it has at least so many tiles.
const HANDS_FOR_ONE: u64 = 30;
const LEAST_TILES: usize = 6;

pub(super) struct AllBitmaps {
    rows: Batch,
    /// The rows in lexicographic order of their hands.
    order: Vec<usize>,
}

impl AllBitmaps {
    /// Enumerates the game if that fits `budget`, and saves time when `wanted` hands are to be looked up.
    pub fn new(rules: &Rules, wanted: u64, budget: Budget) -> Option<Self> {
        let plan = Plan::new(rules).ok().filter(|plan| rules.hand_size() >= LEAST_TILES && plan.is_for_kernel())?;
        (plan.hands() <= wanted.saturating_mul(HANDS_FOR_ONE) && plan.hands() > 1).then_some(())?;
        let rows = enumerate::rows(rules, budget).ok()?;
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by_key(|&at| rows.row(at).hand);
        Some(Self { rows, order })
    }

    /// The bitmap of an ascending hand.
    pub fn get(&self, hand: &[Tile]) -> Option<&[u8]> {
        let at = self.order.binary_search_by_key(&hand, |&at| self.rows.row(at).hand).ok()?;
        Some(self.rows.row(self.order[at]).bitmap)
    }

    pub fn bytes(&self) -> u64 {
        (self.rows.bitmaps.capacity() + 8 * (self.rows.tiles.capacity() + 2 * self.order.len())) as u64
    }
}
