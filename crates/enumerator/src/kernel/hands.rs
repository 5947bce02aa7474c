//! The top of the recurrence: a region's hands, from nothing to finished bitmaps.

use super::bits::{Bits, MARGIN, Window, window_bytes};
use super::buffer::Aligned;
use super::canvas::{Canvas, Lists};
use super::combine::Steps;
use super::limits::{ALWAYS_EXACT, Limits};
use super::painter::Painter;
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

/// One thread's working memory.
#[derive(Default)]
struct Scratch<V: Value> {
    hand: SubHand,
    /// The hand's window, between margins.
    with_margins: Aligned<u8>,
    /// The same bits, moved to the targets' places.
    moved: Aligned<u8>,
    lists: Lists<V>,
}

impl<S: Simd, V: Value> Hands<S, V> {
    /// Builds and pushes the rows, which may take `room` bytes and are expected to take `expected`.
    pub fn new(
        simd: S,
        limits: Limits,
        sub_hands: SubHands,
        targets: TargetRange,
        room: u64,
        expected: u64,
    ) -> Result<Self, TooLarge> {
        let (shape, hand_size, stored) = (Shape::new(&limits), limits.hand_size, limits.stored);
        let needs_zero = limits.whole && targets.bit_of(0).is_some();
        let has_targets = limits.low <= limits.high;
        let mut windows =
            (limits.pushes() && has_targets).then(|| Windows::new(sub_hands.ids(hand_size), shape)).transpose()?;
        let shared = windows.as_mut().map(Windows::share);
        let mut store = Store::new(simd, limits, sub_hands, room, expected)?;
        let mut open = Open::default();
        if let Some(shared) = shared.as_ref().filter(|_| store.limits.sketches()) {
            open = sketch(&mut store, &shape, shared, needs_zero)?;
            let count = |size| if size > ALWAYS_EXACT { open.ids(&store.sub_hands, size).len() as u64 } else { 0 };
            if store.limits.rows_memory(&Vec::from_iter((0..=stored).map(count))) > store.room() as u64 {
                return Err(TooLarge);
            }
        }
        store.add_exact(stored, &|id| open.contains(id))?;
        let zero_matters = needs_zero || (store.limits.whole && !store.limits.any);
        let zeros = if zero_matters { Zeros::new(&store.painter(), &open, hand_size - 1) } else { Zeros::default() };
        let mut hands = Self { store, targets, shape, windows: None, open, zeros, joined: !has_targets };
        if let Some(shared) = shared {
            push_all(&hands.store.painter(), &hands.open, &shape, &shared)?;
            hands.joined = hand_size >= LARGE_HAND && hands.join_if_few(&shared);
        }
        Ok(Self { windows, ..hands })
    }

    /// Shares each hand's even splits among the threads, if the hands are too few to keep them busy.
    fn join_if_few(&self, windows: &Shared) -> bool {
        let (painter, shares) = (self.store.painter(), 8 * rayon::current_num_threads());
        let ids = self.open.ids(painter.sub_hands, painter.limits.hand_size);
        if ids.len() >= shares {
            return false;
        }
        let tasks = ids.par_iter().flat_map(|&id| (0..shares).into_par_iter().map(move |share| (id, share)));
        tasks.for_each_init(Scratch::default, |Scratch { hand, moved, lists, .. }, (id, share)| {
            painter.sub_hands.load(hand, painter.limits.hand_size, id);
            let bytes = moved.zeroed(self.shape.bytes);
            let window = Window { bytes, start: self.shape.start };
            self.join_evenly(
                &painter,
                Canvas::new(painter.simd, painter.rows.table, window, painter.limits.span(), lists),
                hand,
                (share, shares),
            );
            painter.simd.vectorize(
                #[inline(always)]
                || windows.merge(painter.simd, id, bytes),
            );
        });
        true
    }

    /// Paints one share of the splits that no push took, and what the rules let a hand leave out.
    fn join_evenly(
        &self,
        painter: &Painter<S, V>,
        mut canvas: Canvas<S, V>,
        hand: &SubHand,
        (share, shares): (usize, usize),
    ) {
        let limits = painter.limits;
        for small in if limits.pushes() { 3 } else { 1 }..=hand.len() / 2 {
            let splits = painter.sub_hands.splits(hand, small);
            let ours = if shares == 1 {
                splits
            } else {
                &splits[splits.len() * share / shares..splits.len() * (share + 1) / shares]
            };
            painter.join(&mut canvas, hand, ours, Steps::All);
        }
        if hand.len() == 1 {
            painter.copy(&mut canvas, hand, 1..2);
        } else if limits.any && !limits.pushes() {
            painter.inherit(&mut canvas, hand);
        } else if limits.whole && !limits.any && share == 0 {
            let can_be_kept = |kept: &u32| {
                self.zeros.contains(hand.id(hand.places() ^ kept)) && kept.count_ones() as usize <= limits.stored
            };
            painter.copy(&mut canvas, hand, (1..hand.places()).filter(can_be_kept));
        }
        canvas.settle();
    }

    /// Finishes one hand into its zeroed bitmap, and counts its targets.
    #[inline(always)]
    fn finish(&self, painter: &Painter<S, V>, scratch: &mut Scratch<V>, stacks: &[u32], bitmap: &mut [u8]) -> i64 {
        let (Scratch { hand, with_margins, moved, lists }, simd, limits) = (scratch, painter.simd, painter.limits);
        let id = painter.sub_hands.hand_id(stacks);
        let is_open = self.open.contains(id);
        if is_open {
            painter.sub_hands.load(hand, stacks.len(), id);
        }
        if with_margins.is_empty() {
            with_margins.resize(self.shape.bytes + 2 * MARGIN);
        }
        let bytes = &mut with_margins[MARGIN..][..self.shape.bytes];
        match &self.windows {
            Some(windows) => windows.copy(simd, id, bytes),
            None => bytes.fill(0),
        }
        if is_open
            && !self.joined
            && let Some(missing) = self.shape.missing(simd, bytes)
            && missing.low <= painter.weight(hand)
        {
            let window = Window { bytes, start: self.shape.start };
            self.join_evenly(painter, Canvas::new(simd, painter.rows.table, window, missing, lists), hand, (0, 1));
        }
        let mut count = 0;
        if limits.low <= limits.high {
            self.shape.trim(bytes);
            // The bitmap's bytes need not line up with the window's, and may start far below it.
            let first_byte = (limits.low - self.targets.low()) as usize / 8;
            let offset = self.shape.start - self.targets.low() - 8 * first_byte as i64;
            let moved = moved.zeroed(window_bytes(8 * self.shape.bytes as i64 + offset.max(0)));
            let source = Bits::new(&with_margins[..self.shape.bytes + 2 * MARGIN]);
            Window { bytes: moved, start: 0 }.shift(simd, source, offset);
            let len = moved.len().min(bitmap.len() - first_byte);
            bitmap[first_byte..][..len].copy_from_slice(&moved[..len]);
            count =
                source.bytes().as_chunks().0.iter().map(|word| i64::from(u64::from_le_bytes(*word).count_ones())).sum();
        }
        if let Some(bit) = self.targets.bit_of(0).filter(|_| limits.whole)
            && (!is_open || self.zeros.examine(painter, hand))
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
        let painter = self.store.painter();
        rows.for_each_init(Scratch::default, |scratch, ((stacks, bitmap), count)| {
            *count = painter.simd.vectorize(
                #[inline(always)]
                || self.finish(&painter, scratch, stacks, bitmap),
            );
        });
    }
}
