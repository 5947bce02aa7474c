//! Numbers for the sub-hands of a region's hands, with no hashing.
//!
//! Sub-hands form a trie, in which a child adds a tile no smaller than its parent's last. The tiles that may come
//! next are always consecutive, so a child's number is one stored for its parent, plus the tile's index.

use crate::rules::{MAX_HAND, Region, Stack, Tile};
use std::ops::{Deref, Range};

/// The tiles of one sub-hand, as ascending indexes into a region's distinct tiles, and the number of each subset.
#[derive(Default)]
pub struct SubHand {
    indexes: [u32; MAX_HAND],
    len: usize,
    /// The mask of the positions that hold the same tile as the position before.
    repeats: u32,
    /// By mask of positions.
    ids: Vec<u32>,
}

impl SubHand {
    /// The mask of all its positions.
    #[inline(always)]
    pub fn all(&self) -> u32 {
        (1 << self.len) - 1
    }

    /// The number of the sub-hand at the positions in `subset`.
    #[inline(always)]
    pub fn id(&self, subset: u32) -> u32 {
        self.ids[subset as usize]
    }

    /// The positions of the first copy of each tile.
    #[inline(always)]
    pub fn distinct(&self) -> impl Iterator<Item = usize> {
        (0..self.len).filter(|at| self.repeats >> at & 1 == 0)
    }

    /// The numbers of the larger and the smaller side, for each of `splits`. Equal tiles split only one way.
    #[inline(always)]
    pub fn sides(&self, splits: &[u32]) -> impl Iterator<Item = (u32, u32)> {
        let distinct = splits.iter().filter(|&subset| (subset & self.repeats) >> 1 & !subset == 0);
        distinct.map(|&subset| (self.id(self.all() ^ subset), self.id(subset)))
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

/// All the sub-hands of a region, numbered by size and then in lexicographic order. The empty one is 0.
pub struct SubHandIndex {
    members: Vec<Member>,
    /// For each group: its stacks in the pool, and the index of the first.
    groups: Vec<(Range<u32>, u32)>,
    /// For each sub-hand: its parent, and its last tile.
    nodes: Vec<(u32, u32)>,
    /// For each that is not a hand: a child's number, less the index of that child's last tile; wrapping.
    child_bases: Vec<u32>,
    /// The first number of each size, and the end of the last.
    firsts: Vec<u32>,
    /// By size, then by the smaller side's size: the positions of that side, for each split of distinct tiles.
    splits: Vec<Vec<Vec<u32>>>,
}

impl SubHandIndex {
    /// The memory that each sub-hand takes here, at most.
    pub const BYTES_EACH: u64 = 20;

    /// Numbers the sub-hands of `region`, which must have fewer than 2^32 of them.
    #[inline(never)]
    pub fn new(region: &Region, stacks: &[Stack]) -> Self {
        let (mut members, mut groups) = (Vec::new(), Vec::new());
        for group in region.groups() {
            let indexes = members.len() as u32..(members.len() + group.stacks.len()) as u32;
            groups.push((group.stacks.clone(), indexes.start));
            let member = |&stack| Member { stack, group: indexes.clone(), group_count: group.count };
            members.extend(group.of(stacks).iter().map(member));
        }
        let count = region.sub_hand_counts(stacks).iter().sum::<u64>() as usize;
        let (mut nodes, mut child_bases, mut firsts) =
            (Vec::with_capacity(count), Vec::with_capacity(count), vec![0, 1]);
        nodes.push((0, 0));
        // For each node: the copies of its last tile, and the tiles from that one's group.
        let mut used = vec![(0u8, 0u8)];
        for size in 0..region.hand_size() {
            for parent in firsts[size]..firsts[size + 1] {
                let ((_, last), (copies, in_group)) = (nodes[parent as usize], used[parent as usize]);
                let member = &members[last as usize];
                let first = match usize::from(in_group) == member.group_count {
                    true => member.group.end,
                    false => last + u32::from(u32::from(copies) == member.stack.copies),
                };
                child_bases.push((nodes.len() as u32).wrapping_sub(first));
                let next = first..members.len() as u32;
                nodes.extend(next.clone().map(|index| (parent, index)));
                if size + 1 < region.hand_size() {
                    used.extend(next.map(|index| {
                        (
                            if index == last { copies + 1 } else { 1 },
                            if index < member.group.end { in_group + 1 } else { 1 },
                        )
                    }));
                }
            }
            firsts.push(nodes.len() as u32);
        }
        Self { members, groups, nodes, child_bases, firsts, splits: (0..=region.hand_size()).map(splits_of).collect() }
    }

    /// The numbers of the sub-hands of `size` tiles.
    pub fn ids(&self, size: usize) -> Range<u32> {
        self.firsts[size]..self.firsts[size + 1]
    }

    /// The tile with this index.
    #[inline(always)]
    pub fn tile(&self, index: u32) -> Tile {
        self.members[index as usize].stack.tile
    }

    /// The tile of this stack of the pool, which the region has.
    pub fn tile_of_stack(&self, stack: u32) -> Tile {
        let (in_pool, first_index) = &self.groups[self.groups.partition_point(|group| group.0.end <= stack)];
        self.tile(stack - in_pool.start + first_index)
    }

    /// Makes `sub_hand` the one of `size` tiles with this number.
    #[inline(always)]
    pub fn load(&self, sub_hand: &mut SubHand, size: usize, mut id: u32) {
        for index in sub_hand.indexes[..size].iter_mut().rev() {
            (id, *index) = self.nodes[id as usize];
        }
        self.number(sub_hand, size);
    }

    /// The number of the hand that is made of these stacks of the pool.
    #[inline(always)]
    pub fn hand_id(&self, stacks: &[u32]) -> u32 {
        let mut group = 0;
        stacks.iter().fold(0, |id, &stack| {
            group += usize::from(stack >= self.groups[group].0.end);
            let (in_pool, first_index) = &self.groups[group];
            self.child(id, stack - in_pool.start + first_index)
        })
    }

    #[inline(never)]
    fn number(&self, sub_hand: &mut SubHand, size: usize) {
        let SubHand { indexes, len, repeats, ids } = sub_hand;
        (*len, *repeats) = (size, 0);
        ids.resize(1 << size, 0);
        for (at, &index) in indexes[..size].iter().enumerate() {
            let (without, with) = ids[..2 << at].split_at_mut(1 << at);
            for (with, without) in with.iter_mut().zip(without) {
                *with = self.child(*without, index);
            }
            *repeats |= u32::from(at > 0 && indexes[at - 1] == index) << at;
        }
    }

    #[inline(always)]
    fn child(&self, parent: u32, index: u32) -> u32 {
        self.child_bases[parent as usize].wrapping_add(index)
    }

    /// The number of the sub-hand of one tile.
    #[inline(always)]
    pub fn single(&self, index: u32) -> u32 {
        index + 1
    }

    /// The number of the sub-hand of two tiles, given in order.
    #[inline(always)]
    pub fn pair(&self, first: u32, second: u32) -> u32 {
        self.child(self.single(first), second)
    }

    /// The positions of the smaller side, for each way to split off `small` tiles.
    #[inline(always)]
    pub fn splits(&self, sub_hand: &SubHand, small: usize) -> &[u32] {
        &self.splits[sub_hand.len][small]
    }

    /// Visits each tile that turns a sub-hand one tile short into a hand, ascending, with that hand's number.
    #[inline(always)]
    pub fn completions(&self, sub_hand: &SubHand, mut visit: impl FnMut(u32, u32)) {
        let mut end = 0;
        let short_group = self.groups.iter().map(|(_, first)| &self.members[*first as usize]).find(|member| {
            end += member.group_count;
            sub_hand.get(end - 1).is_none_or(|index| !member.group.contains(index))
        });
        let mut below = 0;
        for index in short_group.map_or(0..0, |member| member.group.clone()) {
            below += sub_hand[below..].iter().take_while(|&&held| held < index).count();
            let last_copy = below + self.members[index as usize].stack.copies as usize - 1;
            if sub_hand.get(last_copy) != Some(&index) {
                let with_it = self.child(sub_hand.id((1 << below) - 1), index);
                visit(index, sub_hand[below..].iter().fold(with_it, |id, &held| self.child(id, held)));
            }
        }
    }
}

fn splits_of(size: usize) -> Vec<Vec<u32>> {
    let mut by_small = vec![Vec::new(); size / 2 + 1];
    for subset in 1..1u32 << size {
        let small = subset.count_ones() as usize;
        // Of two halves, the smaller is the one without the last tile.
        if 2 * small < size || (2 * small == size && subset >> (size - 1) == 0) {
            by_small[small].push(subset);
        }
    }
    by_small
}
