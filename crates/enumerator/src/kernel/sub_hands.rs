//! Numbers for the sub-hands of a region's hands, with no hashing.
//!
//! Sub-hands form a trie, in which a child adds a tile no smaller than its parent's last. The tiles that may come
//! next are always consecutive, so a child's number is one stored for its parent, plus the tile's index.

use crate::enumerate::Region;
use crate::rules::{MAX_HAND, Stack, Tile};
use std::ops::{Deref, Range};

/// Ascending indexes into a region's distinct tiles.
#[derive(Clone, Copy, Default)]
pub struct SubHand {
    indexes: [u32; MAX_HAND],
    len: usize,
}

impl SubHand {
    /// The mask of all its places.
    #[inline(always)]
    pub fn places(&self) -> u32 {
        (1 << self.len) - 1
    }

    /// The mask of the places that hold the same tile as the place before.
    #[inline(always)]
    pub fn repeats(&self) -> u32 {
        (1..self.len).fold(0, |mask, at| mask | u32::from(self.indexes[at] == self.indexes[at - 1]) << at)
    }

    /// The places of the first copy of each tile.
    #[inline(always)]
    pub fn distinct(&self) -> impl Iterator<Item = usize> {
        (0..self.len).filter(|&at| at == 0 || self[at] != self[at - 1])
    }

    /// The sub-hand with one more tile.
    #[inline(always)]
    pub fn with(&self, index: u32) -> Self {
        let mut larger = Self { len: self.len + 1, ..*self };
        let mut carried = index;
        for place in &mut larger.indexes[..self.len] {
            (*place, carried) = (carried.min(*place), carried.max(*place));
        }
        larger.indexes[self.len] = carried;
        larger
    }
}

impl Deref for SubHand {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.indexes[..self.len]
    }
}

/// A distinct tile of the region.
struct Member {
    stack: Stack,
    group: Range<u32>,
    group_count: usize,
}

/// The sub-hands of one size, in lexicographic order.
#[derive(Default)]
struct Nodes {
    parents: Vec<u32>,
    lasts: Vec<u32>,
    /// A child's number, less its last tile's index; wrapping.
    child_bases: Vec<u32>,
}

/// All the sub-hands of a region, numbered from 0 within each size.
pub struct SubHands {
    members: Vec<Member>,
    /// For each group: its stacks in the pool, and the index of the first.
    groups: Vec<(Range<u32>, u32)>,
    by_size: Vec<Nodes>,
    /// By size, then by the smaller side's size: the places of that side, for each split of distinct tiles.
    splits: Vec<Vec<Vec<u32>>>,
}

impl SubHands {
    /// The memory that each sub-hand takes here, at most.
    pub const BYTES_EACH: u64 = 16;

    /// Numbers the sub-hands of `region`, which must have fewer than 2^32 of each size.
    pub fn new(region: &Region, stacks: &[Stack]) -> Self {
        let (mut members, mut groups) = (Vec::new(), Vec::new());
        for group in region.groups() {
            let indexes = members.len() as u32..(members.len() + group.stacks.len()) as u32;
            groups.push((group.stacks.clone(), indexes.start));
            let member = |&stack| Member { stack, group: indexes.clone(), group_count: group.count };
            members.extend(group.of(stacks).iter().map(member));
        }
        let mut by_size = vec![Nodes { parents: vec![0], lasts: vec![0], child_bases: Vec::new() }];
        // For each node: the copies of its last tile, and the tiles from that one's group.
        let mut used = vec![(0u8, 0u8)];
        for size in 0..region.hand_size() {
            let (parents, mut children, mut children_used) = (&mut by_size[size], Nodes::default(), Vec::new());
            for (parent, (&last, &(copies, in_group))) in parents.lasts.iter().zip(&used).enumerate() {
                let member = &members[last as usize];
                let first = match usize::from(in_group) == member.group_count {
                    true => member.group.end,
                    false => last + u32::from(u32::from(copies) == member.stack.copies),
                };
                parents.child_bases.push((children.lasts.len() as u32).wrapping_sub(first));
                let next = first..members.len() as u32;
                children.lasts.extend(next.clone());
                children.parents.resize(children.lasts.len(), parent as u32);
                children_used.extend(next.map(|index| {
                    (
                        if index == last { copies + 1 } else { 1 },
                        if index < member.group.end { in_group + 1 } else { 1 },
                    )
                }));
            }
            by_size.push(children);
            used = children_used;
        }
        Self { members, groups, by_size, splits: (0..=region.hand_size()).map(splits_of).collect() }
    }

    /// The number of sub-hands of `size` tiles.
    pub fn count(&self, size: usize) -> usize {
        self.by_size[size].lasts.len()
    }

    /// The tile with this index.
    #[inline(always)]
    pub fn tile(&self, index: u32) -> Tile {
        self.members[index as usize].stack.tile
    }

    /// The sub-hand of `size` tiles with this number.
    #[inline(always)]
    pub fn get(&self, size: usize, mut id: u32) -> SubHand {
        let mut sub_hand = SubHand { len: size, ..SubHand::default() };
        for at in (0..size).rev() {
            let nodes = &self.by_size[at + 1];
            (sub_hand.indexes[at], id) = (nodes.lasts[id as usize], nodes.parents[id as usize]);
        }
        sub_hand
    }

    /// The hand of the region that is made of these stacks of the pool.
    #[inline(always)]
    pub fn hand(&self, stacks: &[u32]) -> SubHand {
        let mut hand = SubHand { len: stacks.len(), ..SubHand::default() };
        let mut group = 0;
        for (index, &stack) in hand.indexes.iter_mut().zip(stacks) {
            group += usize::from(stack >= self.groups[group].0.end);
            let (in_pool, first_index) = &self.groups[group];
            *index = stack - in_pool.start + first_index;
        }
        hand
    }

    /// The number of the sub-hand at `places`.
    #[inline(always)]
    pub fn id(&self, sub_hand: &SubHand, mut places: u32) -> u32 {
        let mut id = 0u32;
        for nodes in &self.by_size[..places.count_ones() as usize] {
            id = nodes.child_bases[id as usize]
                .wrapping_add(sub_hand.indexes[places.trailing_zeros() as usize % MAX_HAND]);
            places &= places - 1;
        }
        id
    }

    /// The number of the sub-hand of two tiles, given in order.
    #[inline(always)]
    pub fn pair(&self, first: u32, second: u32) -> u32 {
        self.by_size[1].child_bases[first as usize].wrapping_add(second)
    }

    /// The places of the smaller side, for each way to split off `small` tiles. Equal tiles split only one way.
    #[inline(always)]
    pub fn splits(&self, sub_hand: &SubHand, small: usize) -> impl Iterator<Item = u32> {
        let repeats = sub_hand.repeats();
        self.splits[sub_hand.len][small].iter().copied().filter(move |places| (places & repeats) >> 1 & !places == 0)
    }

    /// The tiles that turn a sub-hand one tile short into a hand, ascending.
    pub fn completions(&self, sub_hand: &SubHand) -> impl Iterator<Item = u32> {
        let mut start = 0;
        let short_group = self.groups.iter().map(|(_, first)| &self.members[*first as usize]).find(|member| {
            start += member.group_count;
            sub_hand.get(start - 1).is_none_or(|index| !member.group.contains(index))
        });
        short_group.map_or(0..0, |member| member.group.clone()).filter(move |&index| {
            sub_hand.iter().filter(|&&held| held == index).count() < self.members[index as usize].stack.copies as usize
        })
    }
}

fn splits_of(size: usize) -> Vec<Vec<u32>> {
    let mut by_small = vec![Vec::new(); size / 2 + 1];
    for places in 1..1u32 << size {
        let small = places.count_ones() as usize;
        // Of two halves, the smaller is the one without the last tile.
        if 2 * small < size || (2 * small == size && places >> (size - 1) == 0) {
            by_small[small].push(places);
        }
    }
    by_small
}
