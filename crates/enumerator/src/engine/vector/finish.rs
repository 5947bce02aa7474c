//! Phase 4: the splits that no push took, and the move from a hand's window to its bitmap.

use super::collector::{Buffers, Collector};
use super::recurrence::Recurrence;
use super::row_store::RowStore;
use super::sign::Sign;
use super::simd::bitmap::{Bitmap, MARGIN, Window};
use super::simd::buffer::Aligned;
use super::simd::bytes::block_bytes;
use super::simd::value::Value;
use super::sub_hands::SubHand;
use super::unfinished::Unfinished;
use super::windows::{WindowLayout, Windows};
use super::zero::Zeros;
use crate::rules::TargetRange;
use arrow_buffer::bit_util::set_bit;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use itertools::Itertools;
use rayon::prelude::*;

/// A region whose shared work is done, whatever its vector level and width of value.
pub trait PreparedRegion: Sync {
    /// Writes the bitmap and the count of each of `hands`, which are given as stacks of the pool. Bitmaps start at
    /// zero.
    fn finish_hands(&self, hands: &[u32], bitmaps: &mut [u8], counts: &mut [i64]);

    /// The bytes of its stored rows.
    fn row_bytes(&self) -> u64;
}

/// What phases 1 to 3 leave.
pub struct Prepared<S, V> {
    pub store: RowStore<S, V>,
    pub targets: TargetRange,
    /// One for each sign that has targets, the positive first.
    pub layouts: Vec<WindowLayout>,
    /// The same, or none if nothing was pushed.
    pub windows: Vec<Windows>,
    pub unfinished: Unfinished,
    pub zeros: Zeros,
}

/// One thread's working memory.
#[derive(Default)]
struct FinishMemory<V: Value> {
    hand: SubHand,
    /// The hand's windows, each between margins.
    with_margins: [Aligned<u8>; 2],
    /// The same bits, moved to the targets' places.
    moved: Aligned<u8>,
    buffers: Buffers<V>,
}

/// Collects the splits that no push took, and the values that leave out tiles where the rules allow it.
fn join_remaining_splits<S: Simd, V: Value>(
    recurrence: &Recurrence<S, V>,
    zeros: &Zeros,
    mut collector: Collector<S, V>,
    hand: &SubHand,
) {
    let Recurrence { simd, bounds, model, index, .. } = *recurrence;
    for small in if model.pushes() { 3 } else { 1 }..=hand.len() / 2 {
        recurrence.join(&mut collector, hand, index.splits(hand, small), recurrence.bounds.steps);
    }
    if hand.len() == 1 {
        recurrence.copy_rows(simd, &mut collector, hand, 1..2);
    } else if bounds.allows_subsets && !model.pushes() {
        recurrence.inherit(&mut collector, hand);
    }
    if bounds.gains_by_zeros(recurrence.sign) {
        let rest_makes_zero = |kept: &u32| {
            zeros.contains(hand.id(hand.all() ^ kept)) && kept.count_ones() as usize <= model.stored_size()
        };
        recurrence.of_sign(Sign::Positive).copy_rows(
            simd,
            &mut collector,
            hand,
            (1..hand.all()).filter(rest_makes_zero),
        );
    }
    collector.flush();
}

impl<S: Simd, V: Value> Prepared<S, V> {
    /// Finishes one hand into its zeroed bitmap, and counts its targets.
    #[simd]
    fn finish_hand(
        &self,
        simd: S,
        recurrence: &Recurrence<S, V>,
        scratch: &mut FinishMemory<V>,
        stacks: &[u32],
        bitmap: &mut [u8],
    ) -> i64 {
        let (FinishMemory { hand, with_margins, moved, buffers }, bounds) = (scratch, recurrence.bounds);
        let id = recurrence.index.hand_id(stacks);
        let is_unfinished = self.unfinished.contains(id);
        if is_unfinished {
            recurrence.index.load(hand, stacks.len(), id);
        }
        let mut count = 0;
        for (nth, (layout, with_margins)) in self.layouts.iter().zip(with_margins).enumerate() {
            if with_margins.is_empty() {
                with_margins.resize(layout.bytes + 2 * MARGIN);
            }
            let bytes = &mut with_margins[MARGIN..][..layout.bytes];
            match self.windows.get(nth) {
                Some(windows) => windows.copy(simd, id, bytes),
                None => bytes.fill(0),
            }
            if is_unfinished
                && let Some(missing) = layout.missing(simd, bytes)
                && missing.low <= recurrence.value_bound(hand)
            {
                let window = Window { bytes, start: layout.start };
                let collector = Collector::new(simd, recurrence.table(), window, missing, buffers);
                join_remaining_splits(&recurrence.of_sign(layout.sign), &self.zeros, collector, hand);
            }
            layout.trim(bytes);
            count += self.copy_window(simd, layout, &mut with_margins[..layout.bytes + 2 * MARGIN], moved, bitmap);
        }
        if self.targets.high() > bounds.max_value {
            count += self.add_tiles_over_cap(stacks, bitmap);
        }
        if let Some(bit) = self.targets.bit_of(0).filter(|_| bounds.allows_zero)
            && (!is_unfinished || self.zeros.makes_zero(recurrence, hand))
        {
            set_bit(bitmap, bit);
            count += 1;
        }
        count
    }

    /// Adds the targets over the cap that are lone tiles, and so take no step. Returns how many there are.
    #[inline(never)]
    fn add_tiles_over_cap(&self, stacks: &[u32], bitmap: &mut [u8]) -> i64 {
        let RowStore { bounds, index, .. } = &self.store;
        let lone_tiles = stacks.iter().dedup().filter(|_| bounds.allows_subsets || stacks.len() == 1);
        let over_cap = lone_tiles.map(|&stack| index.tile_of_stack(stack)).filter(|&tile| tile > bounds.max_value);
        over_cap.filter_map(|tile| self.targets.bit_of(tile)).map(|bit| set_bit(bitmap, bit)).count() as i64
    }

    /// Copies a window into a bitmap, whose bytes need not line up with it and may start far below it. Counts its bits.
    #[inline(always)]
    fn copy_window(
        &self,
        simd: S,
        layout: &WindowLayout,
        with_margins: &mut [u8],
        moved: &mut Aligned<u8>,
        bitmap: &mut [u8],
    ) -> i64 {
        let (mut start, mut least) = (layout.start, layout.targets.low);
        if layout.sign == Sign::Negative {
            with_margins.reverse();
            with_margins.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
            (start, least) = (1 - start - 8 * layout.bytes as i64, -layout.targets.high);
        }
        let (window, first_byte) = (Bitmap::new(with_margins), (least - self.targets.low()) as usize / 8);
        let offset = start - self.targets.low() - 8 * first_byte as i64;
        let moved = moved.zeroed(block_bytes(8 * layout.bytes as i64 + offset.max(0)));
        Window { bytes: moved, start: 0 }.shift(simd, window, offset);
        let len = moved.len().min(bitmap.len() - first_byte);
        let (bytes, moved) = (&mut bitmap[first_byte..][..len], &moved[..len]);
        match layout.sign {
            Sign::Positive => bytes.copy_from_slice(moved),
            Sign::Negative => bytes.iter_mut().zip(moved).for_each(|(byte, moved)| *byte |= moved),
        }
        window.bytes().as_chunks().0.iter().map(|word| i64::from(u64::from_le_bytes(*word).count_ones())).sum()
    }
}

impl<S: Simd, V: Value> PreparedRegion for Prepared<S, V> {
    fn finish_hands(&self, hands: &[u32], bitmaps: &mut [u8], counts: &mut [i64]) {
        let (hand_size, bitmap_bytes) = (self.store.bounds.hand_size, self.targets.bitmap_bytes());
        // Give each task enough hands to repay setting up its working memory.
        let window_bytes: usize = self.layouts.iter().map(|layout| layout.bytes).sum();
        let least = if hand_size < 7 { (1 << 16) / (window_bytes + 256) + 1 } else { 1 };
        let rows = hands.par_chunks(hand_size).zip(bitmaps.par_chunks_mut(bitmap_bytes)).zip(counts);
        let recurrence = self.store.recurrence();
        rows.with_min_len(least).for_each_init(FinishMemory::default, |scratch, ((stacks, bitmap), count)| {
            *count = self.finish_hand(recurrence.simd, &recurrence, scratch, stacks, bitmap);
        });
    }

    fn row_bytes(&self) -> u64 {
        self.store.bytes() as u64
    }
}
