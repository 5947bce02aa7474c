//! Hands' sets of targets, with an index from each target to the sets that hold it.
//!
//! The index is the bitmaps turned on their side, 512 sets at a time:
//!
//! ```text
//!              block 0: sets 0-511      block 1: sets 512-1023
//! target 0     [ a lane of 512 bits ]   [ a lane of 512 bits ]
//! target 1     [                    ]   [                    ]
//! ...
//! last         [ a 1 for every set  ]   [ a 1 for every set  ]
//! ```
//!
//! So one vector operation asks 512 sets about a target.

use super::bits;
use itertools::Itertools;
use rayon::prelude::*;
use reachmap_enumerator::enumerate::HandRow;
use std::cmp::Reverse;

/// The sets in a block: the bits of a cache line.
pub(super) const BLOCK_SETS: usize = 512;

/// A search for a superset asks the index about this many targets. Few sets hold them all, and those are read whole.
const PROBES: usize = 32;

/// The targets that one hand reaches. The largest sets sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ReachedSet {
    count: Reverse<i64>,
    pub bitmap: Box<[u8]>,
}

impl ReachedSet {
    /// What a set takes besides its bitmap: itself in a half-empty tree and in a list, and the allocator's share.
    pub const OVERHEAD_BYTES: u64 = 104;

    pub fn of(row: HandRow) -> Self {
        Self { count: Reverse(row.count), bitmap: row.bitmap.into() }
    }

    /// Another hand's set, in this one's memory.
    pub fn overwritten(mut self, row: HandRow) -> Self {
        self.bitmap.copy_from_slice(row.bitmap);
        Self { count: Reverse(row.count), ..self }
    }

    pub fn count(&self) -> i64 {
        self.count.0
    }

    /// Where this set sorts beside a hand's.
    pub fn cmp_row(&self, row: HandRow) -> std::cmp::Ordering {
        (self.count, &*self.bitmap).cmp(&(Reverse(row.count), row.bitmap))
    }
}

/// One bit for each set of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lane(pub [u64; BLOCK_SETS / 64]);

impl Lane {
    #[inline(always)]
    pub fn with(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        for at in 0..self.0.len() {
            self.0[at] = operation(self.0[at], other.0[at]);
        }
        self
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        let [a, b, c, d, e, f, g, h] = self.0;
        a | b | c | d | e | f | g | h == 0
    }

    #[inline(always)]
    pub fn ones(self) -> impl Iterator<Item = usize> {
        bits::ones_in(self.0.into_iter())
    }
}

/// Distinct sets, largest first, and their index.
#[derive(Default)]
pub(super) struct SetIndex {
    pub sets: Vec<ReachedSet>,
    /// For each block, a lane for each indexed target and one more.
    pub blocks: Vec<Vec<Lane>>,
    /// For each indexed target, the number of sets that hold it.
    pub holders: Vec<u32>,
    /// The indexed targets, by the number of sets that hold them. Each is its lane, and its bit in a bitmap.
    pub rarest_first: Vec<(u32, u32)>,
    /// One word of each bitmap in this many is indexed.
    stride: usize,
}

impl SetIndex {
    /// The memory that the index of so many sets takes, for so many words of each bitmap.
    pub fn bytes(sets: u64, words: usize) -> u64 {
        (64 * words as u64 + 1) * (sets.div_ceil(BLOCK_SETS as u64) * size_of::<Lane>() as u64 + 16)
    }

    /// Indexes at most `most_words` evenly spaced words of each bitmap. If that is all, a target's lane is its bit.
    pub fn new(sets: Vec<ReachedSet>, most_words: usize) -> Self {
        let Some(first) = sets.first() else { return Self::default() };
        let all_words = first.bitmap.len().div_ceil(8);
        let stride = all_words.div_ceil(most_words);
        let words = all_words.div_ceil(stride);
        let blocks: Vec<_> = sets.par_chunks(BLOCK_SETS).map(|sets| block(sets, words, stride)).collect();
        let mut holders = vec![0; 64 * words];
        for lanes in &blocks {
            bits::vectorized(
                #[inline(always)]
                || {
                    for (holders, lane) in holders.iter_mut().zip(lanes) {
                        *holders += lane.0.iter().map(|word| word.count_ones()).sum::<u32>();
                    }
                },
            );
        }
        let targets = (0..holders.len()).map(|lane| (lane as u32, (lane / 64 * stride * 64 + lane % 64) as u32));
        let mut rarest_first = targets.filter(|&(_, bit)| (bit as usize) < 8 * first.bitmap.len()).collect_vec();
        rarest_first.sort_unstable_by_key(|&(lane, _)| (holders[lane as usize], lane));
        Self { sets, blocks, holders, rarest_first, stride }
    }

    /// The sets that hold the target of a lane, largest first.
    pub fn holding(&self, lane: usize) -> impl Iterator<Item = usize> {
        bits::ones_in(self.blocks.iter().flat_map(move |lanes| lanes[lane].0))
    }

    /// The lanes of the rarest of a bitmap's targets, which number about `count`. If it has too few, the lane that every
    /// set is in stands for the rest.
    pub fn rarest(&self, bitmap: &[u8], count: i64) -> [u32; PROBES] {
        let (mut lanes, mut found) = ([0; PROBES], 0);
        // Sorting a few targets is quicker than looking for them among all.
        if (count as usize) < (8 * PROBES).min(self.stride * self.holders.len() / 8) {
            let words = (0..self.holders.len() / 64).map(|at| bits::word(bitmap, at * self.stride));
            let mut own = Vec::with_capacity(count as usize);
            own.extend(bits::ones_in(words).map(|lane| u64::from(self.holders[lane]) << 32 | lane as u64));
            own.sort_unstable();
            lanes.iter_mut().zip(&own).for_each(|(lane, &key)| *lane = key as u32);
            found = own.len().min(PROBES);
        } else {
            for &(lane, bit) in &self.rarest_first {
                let Some(next) = lanes.get_mut(found) else { break };
                *next = lane;
                found += usize::from(bits::bit(bitmap, bit as usize));
            }
        }
        lanes[found..].fill(self.holders.len() as u32);
        lanes
    }

    /// For each bitmap and least count, a set of at least that count which holds all the bitmap's targets.
    ///
    /// It asks a block about all the bitmaps before it goes on to the next, so that the block stays in the cache.
    pub fn supersets<'a>(&self, wanted: impl Iterator<Item = (&'a [u8], i64)>) -> Vec<Option<usize>> {
        let (mut found, mut searches) = (Vec::new(), Vec::new());
        for (at, (bitmap, least_count)) in wanted.enumerate() {
            let end = self.sets.partition_point(|set| set.count() >= least_count);
            searches.extend((end > 0).then(|| (at, end, bitmap, self.rarest(bitmap, least_count))));
            found.push(None);
        }
        let mut going = searches.iter().collect_vec();
        bits::vectorized(
            #[inline(always)]
            || {
                for (lanes, start) in self.blocks.iter().zip((0..).step_by(BLOCK_SETS)) {
                    let mut kept = 0;
                    for next in 0..going.len() {
                        let search @ &(at, end, bitmap, ref probes) = going[next];
                        let holding = holding_all(lanes, probes);
                        if !holding.is_empty() {
                            found[at] = self.first_superset(holding, start..end, bitmap);
                        }
                        going[kept] = search;
                        kept += usize::from(found[at].is_none() && start + BLOCK_SETS < end);
                    }
                    going.truncate(kept);
                }
            },
        );
        found
    }

    /// The first of a block's `candidates` that lies in `sets`, which starts with the block, and holds the bitmap.
    fn first_superset(&self, candidates: Lane, sets: std::ops::Range<usize>, bitmap: &[u8]) -> Option<usize> {
        let mut places = candidates.ones().map(|set| sets.start + set).take_while(|set| sets.contains(set));
        places.find(|&set| bits::has_none(bitmap, &self.sets[set].bitmap, |ours, theirs| ours & !theirs))
    }
}

#[inline(always)]
fn holding_all(lanes: &[Lane], probes: &[u32; PROBES]) -> Lane {
    let mut holding = Lane([u64::MAX; _]);
    for probes in probes.as_chunks::<8>().0 {
        for &probe in probes {
            holding = holding.with(lanes[probe as usize], |ours, theirs| ours & theirs);
        }
        if holding.is_empty() {
            break;
        }
    }
    holding
}

/// The lanes of one block, for `words` words of each bitmap that lie `stride` words apart.
fn block(sets: &[ReachedSet], words: usize, stride: usize) -> Vec<Lane> {
    let mut lanes = vec![Lane::default(); 64 * words + 1];
    bits::vectorized(
        #[inline(always)]
        || {
            for (at, square) in lanes.as_chunks_mut::<64>().0.iter_mut().enumerate() {
                for (place, set) in sets.iter().enumerate() {
                    square[place % 64].0[place / 64] = bits::word(&set.bitmap, at * stride);
                }
                transpose(square);
            }
        },
    );
    (0..sets.len()).for_each(|place| lanes[64 * words].0[place / 64] |= 1 << (place % 64));
    lanes
}

/// Transposes eight squares of 64 by 64 bits, one in each word of the lanes, by swapping ever smaller corners.
#[inline(always)]
fn transpose(square: &mut [Lane; 64]) {
    for side in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << side) + 1);
        for top in (0..64).filter(|row| row & side == 0) {
            let swapped = square[top].with(square[top + side], |top, bottom| (top >> side ^ bottom) & low_halves);
            square[top] = square[top].with(swapped, |top, swapped| top ^ swapped << side);
            square[top + side] = square[top + side].with(swapped, |bottom, swapped| bottom ^ swapped);
        }
    }
}
