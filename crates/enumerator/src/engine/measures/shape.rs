//! A hand's sub-hands and splits, with what the recurrence needs to know of its equal tiles. All hands with equal tiles
//! in the same places have the same *shape*.

use crate::engine::exact::sub_hands::{Sides, SubHand, SubHands};
use crate::rules::{Order, Tile};
use num_integer::binomial;

/// One way to divide a sub-hand in two.
#[derive(Debug)]
pub struct Split {
    pub small: SubHand,
    pub large: SubHand,
    pub sides: Sides,
    /// The ways to pick the smaller side, if equal tiles are told apart.
    pub ways: f64,
    /// The same, for an operator whose sides can change places.
    pub unordered_ways: f64,
    /// The copies of the [pivot](super::tally) on each side. Two equal sides give links only once.
    pub pivots: [f64; 2],
}

/// Two or more equal links that can be taken off a chain together.
#[derive(Debug)]
pub struct EqualLinks {
    /// The tiles of one of them, and how many of those are the pivot.
    pub link: SubHand,
    pub pivots: f64,
    /// How many links there are.
    pub count: usize,
    /// The tiles that they leave, which may be none.
    pub rest: SubHand,
}

/// What is known of one sub-hand.
#[derive(Debug, Default)]
pub struct Part {
    pub splits: Vec<Split>,
    pub equal_links: Vec<EqualLinks>,
    /// The copies of its pivot, which is its rarest tile.
    pub pivots: f64,
    /// The ways to pick it from the hand, if equal tiles are told apart.
    pub ways: f64,
}

#[derive(Debug)]
pub struct Shape {
    /// The sub-hands, each after all of its own.
    pub names: Vec<SubHand>,
    /// By name.
    pub parts: Vec<Part>,
}

/// A mask of the copies of each tile. In free order the tiles are ascending.
pub fn stacks(tiles: &[Tile], order: Order) -> impl Iterator<Item = SubHand> {
    tiles.chunk_by(move |a, b| order == Order::Free && a == b).scan(0, |first, equal| {
        *first += equal.len();
        Some(((1 << equal.len()) - 1) << (*first - equal.len()))
    })
}

/// About the number of splits of all the sub-hands.
pub fn split_count(tiles: &[Tile], order: Order) -> u64 {
    stacks(tiles, order).map(|stack| binomial(u64::from(stack.count_ones()) + 2, 2)).product::<u64>() / 2
}

impl Shape {
    pub fn new(tiles: &[Tile], order: Order) -> Self {
        let (mut hand, stacks) = (SubHands::new(order), Vec::from_iter(stacks(tiles, order)));
        hand.load(tiles);
        let copies = |sub: SubHand, stack: SubHand| (sub & stack).count_ones();
        let ways = |from: SubHand, picked: SubHand| -> f64 {
            stacks.iter().map(|&stack| f64::from(binomial(copies(from, stack), copies(picked, stack)))).product()
        };
        let without = |from: SubHand, taken: SubHand| -> SubHand {
            stacks.iter().map(|&stack| (from & stack) >> copies(taken, stack) & stack).sum()
        };
        let names = Vec::from_iter((1..=hand.whole()).filter(|&sub| hand.is_name(sub)));
        let mut parts = Vec::from_iter((0..=hand.whole()).map(|_| Part::default()));
        for &sub in &names {
            let held = stacks.iter().copied().filter(|stack| sub & stack != 0);
            let pivot = held.min_by_key(|&stack| copies(sub, stack)).unwrap_or(0);
            let pivots = |side: SubHand| f64::from(copies(side, pivot));
            let part = &mut parts[sub];
            (part.pivots, part.ways) = (pivots(sub), ways(hand.whole(), sub));
            for split in hand.splits(sub) {
                let (small, large, sides, ways) = (split.small, split.large, split.sides, ways(sub, split.small));
                let (unordered_ways, in_large) = if small == large { (ways / 2.0, 0.0) } else { (ways, pivots(large)) };
                part.splits.push(Split {
                    small,
                    large,
                    sides,
                    ways,
                    unordered_ways,
                    pivots: [pivots(small), in_large],
                });
                let (mut rest, mut count) = (large, 1);
                while small & pivot != 0 && small & !rest == 0 {
                    (rest, count) = (without(rest, small), count + 1);
                    part.equal_links.push(EqualLinks { link: small, pivots: pivots(small), count, rest });
                }
            }
        }
        Self { names, parts }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let lists = |part: &Part| size_of_val(&part.splits[..]) + size_of_val(&part.equal_links[..]);
        self.parts.iter().map(|part| size_of::<Part>() + 2 * lists(part)).sum()
    }
}
