//! The top of the recurrence: a region's hands, from nothing to finished bitmaps.

use super::bits::{Bits, MARGIN, Window, window_bytes};
use super::buffer::Aligned;
use super::canvas::{Canvas, Lists};
use super::combine::Steps;
use super::limits::{ALWAYS_EXACT, Limits};
use super::push::push_all;
use super::sketch::{Open, sketch};
use super::store::Store;
use super::sub_hands::{SubHand, SubHands};
use super::value::Value;
use super::windows::{Shape, Shared, Windows};
use super::zero::Zeros;
use super::{Bitmaps, TooLarge};
use crate::rules::TargetRange;
use arrow_buffer::bit_util::set_bit;
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// The fewest tiles in a hand that is worth sharing among threads.
const LARGE_HAND: usize = 8;

/// A region whose rows are built and pushed. Each hand's even splits are painted when its bitmap is asked for.
pub struct Hands<S, V> {
    store: Store<S, V>,
    targets: TargetRange,
    shape: Shape,
    windows: Option<Windows>,
    open: Open,
    zeros: Zeros,
    /// Whether the even splits are in the windows already.
    joined: bool,
}

/// One thread's working memory: a hand's window between margins, and the same bits moved to the targets' places.
struct Scratch<V> {
    with_margins: Aligned<u8>,
    moved: Aligned<u8>,
    lists: Lists<V>,
}

impl<S: Simd, V: Value> Hands<S, V> {
    /// Builds and pushes the rows, which may take `room` bytes.
    pub fn new(
        simd: S,
        limits: Limits,
        sub_hands: SubHands,
        targets: TargetRange,
        room: u64,
    ) -> Result<Self, TooLarge> {
        let (shape, hand_size, stored) = (Shape::new(&limits), limits.hand_size, limits.stored);
        let needs_zero = limits.whole && targets.bit_of(0).is_some();
        let has_targets = limits.low <= limits.high;
        let mut windows =
            (limits.pushes() && has_targets).then(|| Windows::new(sub_hands.count(hand_size), shape)).transpose()?;
        let shared = windows.as_mut().map(Windows::share);
        let mut store = Store::new(simd, limits, sub_hands, room);
        let mut open = Open::default();
        if let Some(shared) = shared.as_ref().filter(|_| store.limits.sketches()) {
            open = sketch(&mut store, &shape, shared, needs_zero)?;
            let count = |size| if size > ALWAYS_EXACT { open.ids(&store.sub_hands, size).len() as u64 } else { 0 };
            if store.limits.rows_memory(&Vec::from_iter((0..=stored).map(count))) > store.room() {
                return Err(TooLarge);
            }
        }
        store.add_exact(stored, |size, id| open.contains(size, id))?;
        let zero_matters = needs_zero || (store.limits.whole && !store.limits.any);
        let zeros = if zero_matters { Zeros::new(&store, hand_size - 1) } else { Zeros::default() };
        let mut hands = Self { store, targets, shape, windows: None, open, zeros, joined: !has_targets };
        if let Some(shared) = shared {
            push_all(&hands.store, &hands.open, &shape, &shared)?;
            hands.joined = hand_size >= LARGE_HAND && hands.join_if_few(&shared);
        }
        Ok(Self { windows, ..hands })
    }

    /// Shares each hand's even splits among the threads, if the hands are too few to keep them busy.
    fn join_if_few(&self, windows: &Shared) -> bool {
        let (hand_size, shares) = (self.store.limits.hand_size, 8 * rayon::current_num_threads());
        let ids = self.open.ids(&self.store.sub_hands, hand_size);
        if ids.len() >= shares {
            return false;
        }
        let tasks = ids.par_iter().flat_map(|&id| (0..shares).into_par_iter().map(move |share| (id, share)));
        tasks.for_each_init(
            || self.scratch(),
            |scratch, (id, share)| {
                let bytes = &mut scratch.with_margins[MARGIN..][..self.shape.bytes];
                windows.with(id, |window| bytes.copy_from_slice(window.bytes));
                self.join_evenly(bytes, &mut scratch.lists, &self.store.sub_hands.get(hand_size, id), share, shares);
                windows.with(id, |window| window.bytes.iter_mut().zip(bytes).for_each(|(old, new)| *old |= *new));
            },
        );
        true
    }

    fn scratch(&self) -> Scratch<V> {
        let (mut with_margins, mut moved) = (Aligned::default(), Aligned::default());
        with_margins.resize(self.shape.bytes + 2 * MARGIN);
        moved.resize(window_bytes(8 * self.shape.bytes as i64 + 8));
        Scratch { with_margins, moved, lists: Lists::default() }
    }

    /// Paints one in every `shares` of the splits that no push took, and what the rules let a hand leave out.
    #[inline(always)]
    fn join_evenly(&self, bytes: &mut [u8], lists: &mut Lists<V>, hand: &SubHand, share: usize, shares: usize) {
        let (store, simd, limits) = (&self.store, self.store.simd, &self.store.limits);
        simd.vectorize(
            #[inline(always)]
            || {
                if self.shape.is_full(simd, bytes) {
                    return;
                }
                let mut canvas =
                    Canvas::new(simd, Window { bytes, start: self.shape.start }, limits.low, limits.high, lists);
                let mut wait = share;
                for small in if limits.pushes() { 3 } else { 1 }..=hand.len() / 2 {
                    for places in store.sub_hands.splits(hand, small) {
                        if wait == 0 {
                            store.join(&mut canvas, hand, places, Steps::All);
                            wait = shares;
                        }
                        wait -= 1;
                    }
                }
                if hand.len() == 1 {
                    store.copy(&mut canvas, hand, 1, limits.high);
                } else if limits.any && !limits.pushes() {
                    store.inherit(&mut canvas, hand, limits.high);
                } else if limits.whole && !limits.any && share == 0 {
                    for kept in (1..hand.places()).filter(|kept| kept.count_ones() as usize <= limits.stored) {
                        let left_out = hand.places() ^ kept;
                        if self.zeros.contains(left_out.count_ones() as usize, store.sub_hands.id(hand, left_out)) {
                            store.copy(&mut canvas, hand, kept, limits.high);
                        }
                    }
                }
                canvas.settle();
            },
        );
    }

    /// Finishes one hand into its zeroed bitmap, and counts its targets.
    #[inline(always)]
    fn finish(&self, scratch: &mut Scratch<V>, stacks: &[u32], bitmap: &mut [u8]) -> i64 {
        let (store, limits) = (&self.store, &self.store.limits);
        let hand = store.sub_hands.hand(stacks);
        let id = store.sub_hands.id(&hand, hand.places());
        let is_open = self.open.contains(hand.len(), id);
        let bytes = &mut scratch.with_margins[MARGIN..][..self.shape.bytes];
        match &self.windows {
            Some(windows) => bytes.copy_from_slice(windows.get(id)),
            None => bytes.fill(0),
        }
        if is_open && !self.joined {
            self.join_evenly(bytes, &mut scratch.lists, &hand, 0, 1);
        }
        let mut count = 0;
        if limits.low <= limits.high {
            self.shape.trim(store.simd, bytes);
            // The bitmap's bytes need not line up with the window's, and may start far below it.
            let first_byte = (limits.low - self.targets.low()) as usize / 8;
            let offset = self.shape.start - self.targets.low() - 8 * first_byte as i64;
            scratch.moved.fill(0);
            let source = Bits::new(&scratch.with_margins[..self.shape.bytes + 2 * MARGIN]);
            Window { bytes: &mut scratch.moved, start: 0 }.shift(store.simd, source, offset);
            let len = scratch.moved.len().min(bitmap.len() - first_byte);
            bitmap[first_byte..][..len].copy_from_slice(&scratch.moved[..len]);
            count =
                source.bytes().as_chunks().0.iter().map(|word| i64::from(u64::from_le_bytes(*word).count_ones())).sum();
        }
        if let Some(bit) = self.targets.bit_of(0).filter(|_| limits.whole)
            && (!is_open || self.zeros.examine(store, &hand))
        {
            set_bit(bitmap, bit);
            count += 1;
        }
        count
    }
}

impl<S: Simd, V: Value> Bitmaps for Hands<S, V> {
    fn fill(&self, hands: &[u32], bitmaps: &mut [u8], counts: &mut [i64]) {
        let (hand_size, row_bytes) = (self.store.limits.hand_size, self.targets.bitmap_bytes());
        // A task should outlast the making of its scratch.
        let least = if hand_size < 7 { (1 << 16) / (self.shape.bytes + 256) + 1 } else { 1 };
        let rows = hands.par_chunks(hand_size).zip(bitmaps.par_chunks_mut(row_bytes)).zip(counts).with_min_len(least);
        rows.for_each_init(
            || self.scratch(),
            |scratch, ((stacks, bitmap), count)| {
                *count = self.store.simd.vectorize(
                    #[inline(always)]
                    || self.finish(scratch, stacks, bitmap),
                );
            },
        );
    }
}
