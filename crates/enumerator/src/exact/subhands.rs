//! The sub-hands of one hand, and the ways to split each in two.

use crate::rules::{MAX_HAND, Order, Tile};
use std::ops::Deref;

/// A bit for each tile taken. Of equal tiles in free order, the first ones are taken, so a multiset has one name.
pub(crate) type SubHand = usize;

/// Where a split's smaller side may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sides {
    Left,
    Right,
    Either,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub small: SubHand,
    pub large: SubHand,
    pub sides: Sides,
}

/// A sub-hand's tiles, without an allocation.
pub(crate) struct Tiles([Tile; MAX_HAND], usize);

impl Deref for Tiles {
    type Target = [Tile];

    fn deref(&self) -> &[Tile] {
        &self.0[..self.1]
    }
}

#[derive(Debug, Default)]
pub(crate) struct SubHands {
    order: Order,
    /// Ascending in free order.
    tiles: Vec<Tile>,
    /// The runs of equal tiles that can stand in for each other.
    runs: Vec<SubHand>,
}

impl SubHands {
    pub fn load(&mut self, hand: &[Tile], order: Order) {
        self.order = order;
        hand.clone_into(&mut self.tiles);
        self.runs.clear();
        if order == Order::Free {
            self.tiles.sort_unstable();
            let mut start = 0;
            for run in self.tiles.chunk_by(|a, b| a == b) {
                self.runs.extend((run.len() > 1).then_some(((1 << run.len()) - 1) << start));
                start += run.len();
            }
        }
    }

    pub fn whole(&self) -> SubHand {
        (1 << self.tiles.len()) - 1
    }

    #[inline]
    pub fn tiles(&self, sub: SubHand) -> Tiles {
        let mut tiles = Tiles([0; MAX_HAND], 0);
        for (at, &tile) in self.tiles.iter().enumerate() {
            tiles.0[tiles.1] = tile;
            tiles.1 += sub >> at & 1;
        }
        tiles
    }

    fn canonical(&self, sub: SubHand) -> SubHand {
        self.runs
            .iter()
            .fold(sub, |sub, run| sub & !run | ((1 << (sub & run).count_ones()) - 1) << run.trailing_zeros())
    }

    /// The sub-hands of `size` tiles, those with the last tiles first.
    pub fn of_size(&self, size: usize) -> impl Iterator<Item = SubHand> {
        let least = (1 << size) - 1;
        (least..=self.whole()).rev().filter(move |&sub| sub.count_ones() as usize == size && self.canonical(sub) == sub)
    }

    /// Replaces `splits` with those of `sub`, the most lopsided first.
    pub fn split(&self, sub: SubHand, splits: &mut Vec<Split>) {
        splits.clear();
        let rank = |sub: SubHand| (sub.count_ones(), sub);
        let mut part = (sub - 1) & sub;
        while part != 0 {
            let rest = self.canonical(sub ^ part);
            match self.order {
                Order::Free if rank(part) <= rank(rest) && self.canonical(part) == part => {
                    let sides = if part == rest { Sides::Left } else { Sides::Either };
                    splits.push(Split { small: part, large: rest, sides });
                }
                Order::Fixed if part.ilog2() < rest.trailing_zeros() => splits.push(match rank(part) <= rank(rest) {
                    true => Split { small: part, large: rest, sides: Sides::Left },
                    false => Split { small: rest, large: part, sides: Sides::Right },
                }),
                _ => {}
            }
            part = (part - 1) & sub;
        }
        splits.sort_unstable_by_key(|split| rank(split.small));
    }
}
