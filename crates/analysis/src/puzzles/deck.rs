//! Deals from the physical pool, within the quotas, without listing its hands.

use super::chance::{Weights, shuffled};
use itertools::Itertools;
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::rules::{Rules, Stack, Tile};
use std::ops::ControlFlow;

/// Consecutive stacks of the pool that every quota treats alike.
struct Suit<'a> {
    stacks: &'a [Stack],
    /// How many tiles there are up to the end of each stack.
    ends: Vec<u64>,
}

impl Suit<'_> {
    fn size(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }
}

/// A deal first picks how many tiles come from each suit, by the number of deals that do so, and then the tiles.
/// Every deal that meets the quotas is then equally likely, however few do.
pub(super) struct Deck<'a> {
    suits: Vec<Suit<'a>>,
    /// Each way to share a hand among the suits, as the suit of each tile, ascending.
    shapes: Vec<Vec<usize>>,
    weights: Weights,
}

impl<'a> Deck<'a> {
    /// `None` if no hand meets the quotas.
    pub fn new(rules: &'a Rules) -> Option<Self> {
        let are_alike = |a: &Stack, b: &Stack| {
            rules.quotas().iter().all(|quota| quota.tiles().contains(&a.tile) == quota.tiles().contains(&b.tile))
        };
        let suit = |stacks: &'a [Stack]| {
            let ends = stacks.iter().scan(0, |end, stack| {
                *end += u64::from(stack.copies);
                Some(*end)
            });
            Suit { stacks, ends: ends.collect() }
        };
        let suits: Vec<_> = rules.pool().stacks().chunk_by(are_alike).map(suit).collect();
        let deals = |shape: &[usize]| {
            let choose = |(count, &suit): (usize, &usize)| {
                (0..count as u64).fold(1.0, |ways, drawn| {
                    ways * suits[suit].size().saturating_sub(drawn) as f64 / (drawn + 1) as f64
                })
            };
            shape.iter().dedup_with_count().map(choose).product::<f64>()
        };
        let is_possible = |shape: &Vec<usize>| {
            let example: Vec<_> = shape.iter().map(|&suit| suits[suit].stacks[0].tile).collect();
            deals(shape) > 0.0 && rules.quotas().iter().all(|quota| quota.admits(&example))
        };
        let shapes: Vec<_> =
            (0..suits.len()).combinations_with_replacement(rules.hand_size()).filter(is_possible).collect();
        let weights = Weights::new(shapes.iter().map(|shape| deals(shape)));
        (!shapes.is_empty()).then_some(Self { suits, shapes, weights })
    }

    /// A hand, ascending.
    pub fn deal(&self, rng: &mut ChaCha8Rng) -> Box<[Tile]> {
        let shape = &self.shapes[self.weights.pick(rng).expect("a deck has a shape")];
        let mut hand = Vec::with_capacity(shape.len());
        for (count, &suit) in shape.iter().dedup_with_count() {
            let suit = &self.suits[suit];
            let tile = |place| suit.stacks[suit.ends.partition_point(|&end| end <= place)].tile;
            hand.extend(shuffled(suit.size(), rng).take(count).map(tile));
        }
        hand.sort_unstable();
        hand.into()
    }

    /// Visits every hand, ascending, until `visit` breaks.
    pub fn each_hand(&self, visit: &mut impl FnMut(&[Tile]) -> ControlFlow<()>) -> ControlFlow<()> {
        self.shapes.iter().try_for_each(|shape| self.extend(shape, &mut Vec::new(), visit))
    }

    fn extend(
        &self,
        shape: &[usize],
        hand: &mut Vec<Tile>,
        visit: &mut impl FnMut(&[Tile]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(&suit) = shape.get(hand.len()) else { return visit(hand) };
        let stacks = self.suits[suit].stacks;
        let first = stacks.partition_point(|stack| Some(&stack.tile) < hand.last());
        for stack in &stacks[first..] {
            if hand.iter().filter(|&&tile| tile == stack.tile).count() < stack.copies as usize {
                hand.push(stack.tile);
                self.extend(shape, hand, visit)?;
                hand.pop();
            }
        }
        ControlFlow::Continue(())
    }
}
