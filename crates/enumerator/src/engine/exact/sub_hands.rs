//! The sub-hands of one hand, and the ways to split each in two.

use crate::rules::{MAX_HAND, Order, Tile};
use std::ops::{Deref, Range};

/// The splits that are kept even with no memory to spare: all those of 11 different tiles.
const LEAST_KEPT_SPLITS: usize = 1 << 17;

/// A bit for each tile taken. Of equal tiles in free order, the first ones are taken, so each multiset has just one
/// mask, called its *name*. In the hand `3 3 8`, the sub-hand `3 8` takes the first 3 and never the second.
pub type SubHand = usize;

/// Sets of tiles, each with its number of solutions.
pub type TileSets = Vec<(Vec<Tile>, usize)>;

/// Where a split's smaller side may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    Left,
    Right,
    Either,
}

/// A sub-hand's tiles, in two sides. Of two sides with equally many, the smaller is the one with the earlier tiles.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub small: SubHand,
    pub large: SubHand,
    pub sides: Sides,
}

/// A [`Split`] as it is kept. Sixteen different tiles have 21 million.
type KeptSplit = (u16, u16, Sides);

fn unpacked(&(small, large, sides): &KeptSplit) -> Split {
    Split { small: small.into(), large: large.into(), sides }
}

/// A sub-hand's tiles, without an allocation.
pub struct Tiles([Tile; MAX_HAND], usize);

impl Deref for Tiles {
    type Target = [Tile];

    fn deref(&self) -> &[Tile] {
        &self.0[..self.1]
    }
}

/// One hand. Its splits are listed when they are first wanted. They serve the next hand too if it has equal tiles at
/// the same positions, as `3 3 8` and `5 5 7` do.
#[derive(Debug, Default)]
pub struct SubHands {
    order: Order,
    /// Ascending in free order.
    tiles: Vec<Tile>,
    /// A bit for each tile that equals the one before, and can stand in for it.
    repeats: SubHand,
    splits: Vec<KeptSplit>,
    /// For each sub-hand: its place in `splits`, which is empty until they are listed.
    places: Vec<Range<u32>>,
    /// The bytes of splits beyond which all are forgotten.
    split_room: usize,
}

impl SubHands {
    /// No hand yet.
    pub fn new(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    /// Starts on another hand.
    pub fn load(&mut self, hand: &[Tile]) {
        let shape = (self.tiles.len(), self.repeats);
        hand.clone_into(&mut self.tiles);
        if self.order == Order::Free {
            self.tiles.sort_unstable();
            self.repeats = (1..hand.len()).map(|at| usize::from(self.tiles[at - 1] == self.tiles[at]) << at).sum();
        }
        if shape != (hand.len(), self.repeats) {
            self.forget_splits();
        }
    }

    /// Lets the splits take about this many bytes.
    pub fn set_split_room(&mut self, bytes: usize) {
        self.split_room = bytes;
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.splits.capacity() * size_of::<KeptSplit>() + self.places.capacity() * size_of::<Range<u32>>()
    }

    /// The sub-hand of all the tiles.
    pub fn whole(&self) -> SubHand {
        (1 << self.tiles.len()) - 1
    }

    /// The tiles of a sub-hand.
    #[inline]
    pub fn tiles(&self, sub: SubHand) -> Tiles {
        let mut tiles = Tiles([0; MAX_HAND], 0);
        for (at, &tile) in self.tiles.iter().enumerate() {
            tiles.0[tiles.1] = tile;
            tiles.1 += sub >> at & 1;
        }
        tiles
    }

    /// The bits of tiles that are taken although an equal one just before is not.
    #[inline]
    fn taken_before_an_equal(&self, sub: SubHand) -> SubHand {
        sub & self.repeats & !(sub << 1)
    }

    /// Whether this mask is a sub-hand's name: of equal tiles, it takes the first ones.
    #[inline]
    pub fn is_name(&self, sub: SubHand) -> bool {
        self.taken_before_an_equal(sub) == 0
    }

    /// The name of the same tiles: the mask that takes the first of any equal ones.
    fn name(&self, mut sub: SubHand) -> SubHand {
        while let late @ 1.. = self.taken_before_an_equal(sub) {
            sub ^= late | late >> 1;
        }
        sub
    }

    /// The sub-hands of `size` tiles, those with the last tiles first.
    pub fn of_size(&self, size: usize) -> impl Iterator<Item = SubHand> {
        let least = (1 << size) - 1;
        (least..=self.whole()).rev().filter(move |&sub| sub.count_ones() as usize == size && self.is_name(sub))
    }

    /// The splits of `sub`, the most lopsided first.
    #[inline]
    pub fn splits(&mut self, sub: SubHand) -> impl ExactSizeIterator<Item = Split> + DoubleEndedIterator + Clone {
        self.listed(sub).iter().map(unpacked)
    }

    /// One of [`SubHands::splits`], for a caller that asks for other sub-hands' splits in between.
    #[inline]
    pub fn split(&mut self, sub: SubHand, nth: usize) -> Split {
        unpacked(&self.listed(sub)[nth])
    }

    #[inline]
    fn listed(&mut self, sub: SubHand) -> &[KeptSplit] {
        if self.places[sub].is_empty() && !sub.is_power_of_two() {
            self.list(sub);
        }
        &self.splits[self.places[sub].start as usize..self.places[sub].end as usize]
    }

    fn list(&mut self, sub: SubHand) {
        // The list doubles its capacity as it grows.
        if self.splits.len() > LEAST_KEPT_SPLITS.max(self.split_room / size_of::<KeptSplit>() / 2) {
            self.forget_splits();
        }
        let (start, rank) = (self.splits.len(), |side: SubHand| (side.count_ones(), side));
        let mut part = (sub - 1) & sub;
        while part != 0 {
            let rest = self.name(sub ^ part);
            let split = match (self.order, rank(part) <= rank(rest)) {
                (Order::Free, true) if part == rest => Some((part, rest, Sides::Left)),
                (Order::Free, true) if self.is_name(part) => Some((part, rest, Sides::Either)),
                (Order::Free, _) => None,
                (_, _) if part.ilog2() > rest.trailing_zeros() => None,
                (_, true) => Some((part, rest, Sides::Left)),
                (_, false) => Some((rest, part, Sides::Right)),
            };
            self.splits.extend(split.map(|(small, large, sides)| (small as u16, large as u16, sides)));
            part = (part - 1) & sub;
        }
        self.splits[start..].sort_unstable_by_key(|&(small, ..)| rank(small.into()));
        self.places[sub] = start as u32..self.splits.len() as u32;
    }

    fn forget_splits(&mut self) {
        self.splits.clear();
        self.places.clear();
        self.places.resize(self.whole() + 1, 0..0);
    }
}
