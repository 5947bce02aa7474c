//! Deals from the physical pool, within the quotas, without listing its hands.

use super::chance::{Weights, shuffled};
use super::error::PuzzleError;
use itertools::Itertools;
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::enumerate::EnumerateError;
use reachmap_enumerator::rules::{Group, Quota, Region, Rules, Stack, Tile};
use std::ops::{ControlFlow, Range};

/// A deal first picks one of the regions that the quotas make, by its number of deals, and then the tiles of each of
/// its groups. Every deal that meets the quotas is then equally likely, however few do.
pub(super) struct Deck<'a> {
    stacks: &'a [Stack],
    /// How many tiles the pool has before each stack, and in all.
    starts: Vec<u64>,
    regions: Vec<Region>,
    weights: Weights,
}

impl<'a> Deck<'a> {
    pub fn new(rules: &'a Rules) -> Result<Self, PuzzleError> {
        let stacks = rules.pool().stacks();
        // The regions and their order decide what a seed draws, so a quota that bounds nothing must not cut them.
        let matters =
            |quota: &Quota| !quota.admits(&[]) || stacks.iter().any(|stack| quota.tiles().contains(&stack.tile));
        let quotas = rules.quotas().iter().copied().filter(matters).collect_vec();
        let mut regions = Region::within_quotas(rules, &quotas).ok_or(EnumerateError::TooManyQuotas)?;
        if regions.is_empty() {
            return Err(PuzzleError::NoHand(rules.hand_size()));
        }
        regions.sort_by_cached_key(|region| {
            region.groups().iter().flat_map(|group| vec![group.stacks.start; group.count]).collect_vec()
        });
        let mut starts = vec![0];
        stacks.iter().for_each(|stack| starts.push(starts[starts.len() - 1] + u64::from(stack.copies)));
        let deals = |group: &Group| {
            let Range { start, end } = places(&starts, group);
            (0..group.count as u64).fold(1.0, |ways, drawn| ways * (end - start - drawn) as f64 / (drawn + 1) as f64)
        };
        let weights = Weights::new(regions.iter().map(|region| region.groups().iter().map(deals).product::<f64>()));
        Ok(Self { stacks, starts, regions, weights })
    }

    /// A hand, ascending.
    pub fn deal(&self, rng: &mut ChaCha8Rng) -> Box<[Tile]> {
        let region = &self.regions[self.weights.pick(rng).expect("a deck has a region")];
        let mut hand = Vec::with_capacity(region.hand_size());
        for group in region.groups() {
            let Range { start, end } = places(&self.starts, group);
            let tile = |place| self.stacks[self.starts.partition_point(|&first| first <= start + place) - 1].tile;
            hand.extend(shuffled(end - start, rng).take(group.count).map(tile));
        }
        hand.sort_unstable();
        hand.into()
    }

    /// Visits every hand, ascending, until `visit` breaks.
    pub fn each_hand(&self, visit: &mut impl FnMut(&[Tile]) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut hand = Vec::new();
        let mut visit_tiles = |stacks: &[u32]| {
            hand.clear();
            hand.extend(stacks.iter().map(|&stack| self.stacks[stack as usize].tile));
            visit(&hand)
        };
        self.regions.iter().try_for_each(|region| region.each_hand(self.stacks, &mut visit_tiles))
    }
}

/// The places of a group's tiles among all those of the pool.
fn places(starts: &[u64], group: &Group) -> Range<u64> {
    starts[group.stacks.start as usize]..starts[group.stacks.end as usize]
}
