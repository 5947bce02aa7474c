//! The recurrence: each sub-hand's row is painted from the rows of its splits, one size after another.

use super::TooLarge;
use super::bits::{Bits, MARGIN, Window, window_bytes};
use super::buffer::Aligned;
use super::canvas::{Canvas, Lists};
use super::combine::Steps;
use super::limits::{Limits, weight};
use super::rows::{SHORT, ShelfBuilder, Tier};
use super::sub_hands::{SubHand, SubHands};
use super::value::Value;
use fearless_simd::prelude::*;
use rayon::prelude::*;
use std::sync::atomic::{AtomicI64, Ordering};

/// The most tiles on the smaller side of a split that a sketch takes.
pub const SKETCH_SPLIT: usize = 2;

/// The rows of a region's sub-hands.
pub struct Store<S, V> {
    /// The vector level.
    pub simd: S,
    /// The region's limits.
    pub limits: Limits,
    /// The region's sub-hands.
    pub sub_hands: SubHands,
    /// The tier of each size, from one tile.
    tiers: Vec<Tier<V>>,
    /// The bytes of the budget that rows may still take.
    room: AtomicI64,
}

/// What to find of a sub-hand's values.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Values below this go in the bitmap.
    pub bits_end: i64,
    /// Those from here up go in the tail.
    pub tail_low: i64,
    /// Those above this are dropped.
    pub cap: i64,
    /// The most tiles on the smaller side of a split.
    pub most_small: usize,
    /// The last steps to take.
    pub steps: Steps,
}

/// One thread's place to paint a row.
#[derive(Default)]
pub struct Easel<V> {
    with_margins: Aligned<u8>,
    len: usize,
    /// The bits that smaller sub-hands had already reached.
    inherited: Vec<u8>,
    /// The lists, with the row's tail.
    pub lists: Lists<V>,
}

impl<V: Value> Easel<V> {
    /// The row's bitmap, and its lists.
    #[inline(always)]
    pub fn row(&mut self) -> (Bits<'_>, &mut Lists<V>) {
        (Bits::new(&self.with_margins[..self.len + 2 * MARGIN]), &mut self.lists)
    }

    /// The row's values, ascending, without those in its bitmap that fewer tiles reach.
    #[inline(always)]
    fn list(&mut self, list: &mut Vec<V>) {
        list.clear();
        let inherited = self.inherited.as_chunks().0;
        for (at, word) in self.with_margins[MARGIN..][..self.len].as_chunks().0.iter().enumerate() {
            let mut fresh = u64::from_le_bytes(*word) & !inherited.get(at).map_or(0, |word| u64::from_le_bytes(*word));
            while fresh != 0 {
                list.push(V::of(64 * at as i64 + i64::from(fresh.trailing_zeros())));
                fresh &= fresh - 1;
            }
        }
        let tail = self.lists.tail.values();
        tail.sort_unstable();
        list.extend_from_slice(tail);
        list.dedup();
    }
}

impl<S: Simd, V: Value> Store<S, V> {
    /// A store with no rows yet, which may take `room` bytes for them.
    pub fn new(simd: S, limits: Limits, sub_hands: SubHands, room: u64) -> Self {
        Self { simd, limits, sub_hands, tiers: Vec::new(), room: AtomicI64::new(room.min(i64::MAX as u64) as i64) }
    }

    /// The rows of the sub-hands of `size` tiles.
    #[inline(always)]
    pub fn tier(&self, size: usize) -> &Tier<V> {
        &self.tiers[size - 1]
    }

    /// Adds tiers of exact rows, up to `last` tiles. Rows that are not `wanted` stay empty.
    pub fn add_exact(&mut self, last: usize, wanted: impl Fn(usize, u32) -> bool + Sync) -> Result<(), TooLarge> {
        for size in self.tiers.len() + 1..=last {
            let (bits_end, cap) = (self.limits.bits_end(size), self.limits.caps[size]);
            let extent = Extent { bits_end, tail_low: bits_end, cap, most_small: size / 2, steps: Steps::All };
            self.add_tier(extent, true, |id| wanted(size, id))?;
        }
        Ok(())
    }

    /// Adds tiers of bitmaps that hold only what small values and small splits make, up to `last` tiles.
    pub fn add_sketches(&mut self, last: usize) -> Result<(), TooLarge> {
        for size in self.tiers.len() + 1..=last {
            let bits_end = self.limits.sketch_end();
            let cap = self.limits.caps[size].min(bits_end - 1);
            let extent = Extent { bits_end, tail_low: bits_end, cap, most_small: SKETCH_SPLIT, steps: Steps::All };
            self.add_tier(extent, false, |_| true)?;
        }
        Ok(())
    }

    /// Drops the tiers above `last` tiles.
    pub fn truncate(&mut self, last: usize) {
        let freed: u64 = self.tiers.drain(last..).flat_map(|tier| tier.shelves).map(|shelf| shelf.bytes()).sum();
        *self.room.get_mut() += freed as i64;
    }

    /// The bytes that rows may still take.
    pub fn room(&self) -> u64 {
        self.room.load(Ordering::Relaxed).max(0) as u64
    }

    fn add_tier(&mut self, extent: Extent, exact: bool, wanted: impl Fn(u32) -> bool + Sync) -> Result<(), TooLarge> {
        let size = self.tiers.len() + 1;
        let count = self.sub_hands.count(size);
        // Enough shelves to share among threads, yet few enough that finding one hits the cache.
        let shelf_shift = (count / (16 * rayon::current_num_threads())).clamp(1, 256).ilog2();
        let scratch = || (Easel::default(), ShelfBuilder::new(), [Vec::new(), Vec::new(), Vec::new()]);
        let shelves =
            (0..count.div_ceil(1 << shelf_shift)).into_par_iter().map_init(scratch, |(easel, shelf, lists), nth| {
                for id in (nth << shelf_shift..count.min((nth + 1) << shelf_shift)).map(|id| id as u32) {
                    lists.iter_mut().for_each(Vec::clear);
                    easel.len = 0;
                    if wanted(id) {
                        self.find_row(easel, &self.sub_hands.get(size, id), extent, exact.then_some(&mut *lists))?;
                    }
                    let bits = if size > SHORT && easel.len > 0 { easel.row().0.bytes() } else { &[] };
                    shelf.push(lists.each_ref().map(Vec::as_slice), bits);
                }
                let shelf = shelf.finish();
                let room = self.room.fetch_sub(shelf.bytes() as i64, Ordering::Relaxed);
                if room < shelf.bytes() as i64 { Err(TooLarge) } else { Ok(shelf) }
            });
        let shelves = shelves.collect::<Result<_, _>>()?;
        self.tiers.push(Tier {
            shelves,
            shelf_shift,
            bits_end: extent.bits_end,
            list_start: if exact { 1 } else { i64::MAX },
        });
        Ok(())
    }

    /// Leaves a row's bitmap on the easel and, if asked, those lists that a row of its size keeps.
    fn find_row(
        &self,
        easel: &mut Easel<V>,
        sub_hand: &SubHand,
        extent: Extent,
        lists: Option<&mut [Vec<V>; 3]>,
    ) -> Result<(), TooLarge> {
        let Some([sums, products, all]) = lists else { return self.paint_row(easel, sub_hand, extent, false) };
        if let [index] = **sub_hand {
            let tile = Some(self.sub_hands.tile(index)).filter(|tile| (1..=extent.cap).contains(tile));
            sums.extend(tile.map(V::of));
            products.extend(tile.map(V::of));
            return Ok(());
        }
        let typed = sub_hand.len() <= SHORT.max(self.limits.hand_size / 2);
        let long = sub_hand.len() > SHORT;
        for (steps, list, kept) in
            [(Steps::Sums, sums, typed), (Steps::Products, products, typed), (Steps::All, all, long)]
        {
            if kept {
                self.paint_row(easel, sub_hand, Extent { steps, ..extent }, true)?;
                self.simd.vectorize(
                    #[inline(always)]
                    || easel.list(list),
                );
            }
        }
        Ok(())
    }

    /// Paints the values of a sub-hand of two tiles or more, noting if asked which of them it inherited.
    pub fn paint_row(
        &self,
        easel: &mut Easel<V>,
        sub_hand: &SubHand,
        extent: Extent,
        note_inherited: bool,
    ) -> Result<(), TooLarge> {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let cap = extent.cap.min(weight(sub_hand.iter().map(|&index| self.sub_hands.tile(index))));
                easel.len = window_bytes(extent.bits_end.min(cap + 1));
                if easel.with_margins.len() < easel.len + 2 * MARGIN {
                    easel.with_margins.resize(easel.len + 2 * MARGIN);
                }
                easel.with_margins[MARGIN..][..easel.len + MARGIN].fill(0);
                easel.inherited.clear();
                let window = Window { bytes: &mut easel.with_margins[MARGIN..][..easel.len], start: 0 };
                let mut canvas = Canvas::new(self.simd, window, 1, cap, &mut easel.lists);
                canvas.tail_low = extent.tail_low;
                canvas.tail_limit = self.room() as usize / (2 * size_of::<V>() * rayon::current_num_threads());
                if self.limits.any {
                    // Past the bitmap, an inherited value is of use only as a target.
                    let targets = if extent.steps == Steps::All { self.limits.high } else { 0 };
                    self.inherit(&mut canvas, sub_hand, cap.min(targets.max(extent.bits_end - 1)));
                    if note_inherited {
                        canvas.settle();
                        easel.inherited.extend_from_slice(canvas.window.bytes);
                    }
                }
                for small in 1..=extent.most_small {
                    for places in self.sub_hands.splits(sub_hand, small) {
                        self.join(&mut canvas, sub_hand, places, extent.steps);
                    }
                }
                canvas.settle();
                canvas.window.bytes[0] &= !1;
            },
        );
        if easel.lists.overflowed { Err(TooLarge) } else { Ok(()) }
    }

    /// Paints one split, whose smaller side is at `places`.
    #[inline(always)]
    pub fn join(&self, canvas: &mut Canvas<S, V>, sub_hand: &SubHand, places: u32, steps: Steps) {
        let side = |places: u32| (places.count_ones() as usize, self.sub_hands.id(sub_hand, places));
        self.join_ids(canvas, side(sub_hand.places() ^ places), side(places), steps);
    }

    /// Paints one split, given the size and the number of each side.
    #[inline(always)]
    pub fn join_ids(&self, canvas: &mut Canvas<S, V>, large: (usize, u32), small: (usize, u32), steps: Steps) {
        let lists = self.tier(small.0).typed(small.1);
        if large.0 <= SHORT {
            canvas.join_lists(self.tier(large.0).typed(large.1), lists, small.0, steps);
        } else {
            canvas.join_row(&self.tier(large.0).row(large.1), lists, small.0, steps);
        }
    }

    /// Paints what fewer of a sub-hand's tiles make, up to `high` at least.
    #[inline(always)]
    pub fn inherit(&self, canvas: &mut Canvas<S, V>, sub_hand: &SubHand, high: i64) {
        if sub_hand.len() - 1 > SHORT {
            // A long row already holds what it inherited.
            for at in sub_hand.distinct() {
                self.copy(canvas, sub_hand, sub_hand.places() ^ 1 << at, high);
            }
        } else {
            for places in 1..sub_hand.places() {
                self.copy(canvas, sub_hand, places, high);
            }
        }
    }

    /// Paints the values of the tiles at `places`, up to `high` at least.
    #[inline(always)]
    pub fn copy(&self, canvas: &mut Canvas<S, V>, sub_hand: &SubHand, places: u32, high: i64) {
        let (size, id) = (places.count_ones() as usize, self.sub_hands.id(sub_hand, places));
        if size <= SHORT {
            canvas.copy_lists(self.tier(size).typed(id), high);
        } else {
            canvas.copy_row(&self.tier(size).row(id), high);
        }
    }
}
