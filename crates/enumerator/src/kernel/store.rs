//! The stored rows of a region, built one size after another.

use super::TooLarge;
use super::combine::Steps;
use super::limits::{ALWAYS_EXACT, Limits};
use super::pages::map_memory;
use super::painter::{Easel, Extent, Painter};
use super::rows::{Entry, Rows, SHORT, Shelf, Space, Typed};
use super::sub_hands::{SubHand, SubHands};
use super::value::{LINE, Value};
use fearless_simd::prelude::*;
use memmap2::MmapMut;
use rayon::prelude::*;
use std::{iter, marker::PhantomData, sync::Mutex};

/// The most tiles on the smaller side of a split that a sketch takes.
pub const SKETCH_SPLIT: usize = 2;

/// The most memory for rows: their vectors are counted in 32 bits.
const MOST_BYTES: u64 = 1 << 36;

/// The rows of a region's sub-hands.
pub struct Store<S, V> {
    simd: S,
    /// The region's limits.
    pub limits: Limits,
    /// The region's sub-hands.
    pub sub_hands: SubHands,
    /// Address space for all the rows allowed. Only what is written takes memory.
    memory: MmapMut,
    entries: Vec<Entry>,
    /// For each size from one tile: what was found of its rows.
    extents: Vec<Extent>,
    /// For each size from none: the bytes used by its rows and all smaller ones.
    used: Vec<usize>,
    value: PhantomData<V>,
}

/// One thread's working memory.
#[derive(Default)]
struct Scratch<V: Value> {
    sub_hand: SubHand,
    easel: Easel<V>,
    shelf: Shelf<V>,
    sums: Vec<V>,
    products: Vec<V>,
    all: Vec<V>,
}

impl<S: Simd, V: Value> Store<S, V> {
    /// A store with no rows yet. They may take `room` bytes, and are expected to take `expected`.
    pub fn new(simd: S, limits: Limits, sub_hands: SubHands, room: u64, expected: u64) -> Result<Self, TooLarge> {
        // Address space may be limited too.
        let sizes =
            iter::successors(Some(room.min(MOST_BYTES)), |&bytes| Some(bytes / 2).filter(|&half| half > expected));
        let memory = sizes.map(|bytes| map_memory(bytes as usize, expected)).find_map(Result::ok).ok_or(TooLarge)?;
        let entries = vec![Entry::default()];
        Ok(Self { simd, limits, sub_hands, memory, entries, extents: Vec::new(), used: vec![0], value: PhantomData })
    }

    /// The means to paint from these rows.
    pub fn painter(&self) -> Painter<'_, S, V> {
        let rows = Rows::new(&self.memory[..self.used[self.extents.len()]], &self.entries);
        Painter {
            simd: self.simd,
            limits: &self.limits,
            sub_hands: &self.sub_hands,
            rows,
            extents: &self.extents,
            tail_limit: self.tail_limit(),
        }
    }

    /// Adds exact rows, up to `last` tiles. Those that are not `wanted` must not be read.
    pub fn add_exact(&mut self, last: usize, wanted: &(dyn Fn(u32) -> bool + Sync)) -> Result<(), TooLarge> {
        (self.extents.len() + 1..=last).try_for_each(|size| {
            let (bits_end, cap) = (self.limits.bits_end(size), self.limits.caps[size]);
            self.add(Extent { bits_end, tail_low: bits_end, cap, most_small: size / 2, steps: Steps::All }, wanted)
        })
    }

    /// Adds bitmaps that hold only what small values and small splits make, up to `last` tiles.
    pub fn add_sketches(&mut self, last: usize) -> Result<(), TooLarge> {
        (self.extents.len() + 1..=last).try_for_each(|size| {
            let (bits_end, cap) = (self.limits.sketch_end(), self.limits.caps[size]);
            // Past the first size, rows are so full that pairs add little.
            let most_small = if size == ALWAYS_EXACT + 1 { SKETCH_SPLIT } else { 1 };
            self.add(Extent { bits_end, tail_low: i64::MAX, cap, most_small, steps: Steps::All }, &|_| true)
        })
    }

    /// Drops the rows of more than `last` tiles.
    pub fn truncate(&mut self, last: usize) {
        self.extents.truncate(last);
        self.used.truncate(last + 1);
        self.entries.truncate(self.sub_hands.ids(last).end as usize);
    }

    /// The bytes that rows may still take.
    pub fn room(&self) -> usize {
        self.memory.len() - self.used[self.extents.len()]
    }

    fn tail_limit(&self) -> usize {
        (self.room() / (2 * size_of::<V>() * rayon::current_num_threads())).min(1 << 31)
    }

    fn add(&mut self, extent: Extent, wanted: &(dyn Fn(u32) -> bool + Sync)) -> Result<(), TooLarge> {
        let (ids, start, tail_limit) =
            (self.sub_hands.ids(self.extents.len() + 1), self.used[self.extents.len()], self.tail_limit());
        self.entries.resize(ids.end as usize, Entry::default());
        let (done, free) = self.memory.split_at_mut(start);
        let (entries, new_entries) = self.entries.split_at_mut(ids.start as usize);
        let painter = Painter {
            simd: self.simd,
            limits: &self.limits,
            sub_hands: &self.sub_hands,
            rows: Rows::new(done, entries),
            extents: &self.extents,
            tail_limit,
        };
        let space = Mutex::new(Space { free, start });
        // Enough shelves to share among threads, each small enough to stay in the cache.
        let shelf_len = (ids.len() / (16 * rayon::current_num_threads())).clamp(1, 64);
        new_entries.par_chunks_mut(shelf_len).enumerate().try_for_each_init(
            Scratch::<V>::default,
            |scratch, (nth, entries)| {
                for id in (ids.start + (nth * shelf_len) as u32..).take(entries.len()) {
                    if wanted(id) {
                        painter.sub_hands.load(&mut scratch.sub_hand, painter.extents.len() + 1, id);
                        shelve(&painter, scratch, extent)?;
                    } else {
                        scratch.shelf.skip();
                    }
                }
                scratch.shelf.store(&space, entries)
            },
        )?;
        self.used.push(space.into_inner().map_err(|_| TooLarge)?.start);
        self.extents.push(extent);
        Ok(())
    }
}

/// Paints a sub-hand, and shelves what a row of its size keeps.
fn shelve<S: Simd, V: Value>(
    painter: &Painter<S, V>,
    scratch: &mut Scratch<V>,
    extent: Extent,
) -> Result<(), TooLarge> {
    let Scratch { sub_hand, easel, shelf, sums, products, all } = scratch;
    if let [index] = **sub_hand {
        let tile = Some(painter.sub_hands.tile(index)).filter(|tile| (1..=extent.cap).contains(tile)).map(V::of);
        shelf.push(Some(Typed { sums: tile.as_slice(), products: tile.as_slice() }), None);
        return Ok(());
    }
    let is_exact = !extent.is_sketch();
    let (is_typed, is_long) =
        (is_exact && sub_hand.len() <= SHORT.max(painter.limits.hand_size / 2), sub_hand.len() > SHORT);
    for (steps, list, kept) in [
        (Steps::Sums, &mut *sums, is_typed),
        (Steps::Products, &mut *products, is_typed),
        (Steps::All, &mut *all, is_long),
    ] {
        list.clear();
        if kept {
            painter.paint_row(easel, sub_hand, Extent { steps, ..extent }, is_exact)?;
        }
        if kept && is_exact {
            painter.simd.vectorize(
                #[inline(always)]
                || easel.list(list),
            );
        }
    }
    assert!(is_long || sums.len().max(products.len()) <= LINE, "three tiles have at most 16 values of each type");
    shelf.push(is_typed.then_some(Typed { sums, products }), is_long.then(|| (&all[..], easel.row().0.bytes())));
    Ok(())
}
