//! The recurrence: a sub-hand's values, from the rows of its splits.

use super::bounds::{Bounds, value_bound};
use super::collector::{Buffers, Collector};
use super::cost_model::CostModel;
use super::last_steps::LastSteps;
use super::rows::{FullRow, RowKind, StoredRows, TINY};
use super::sign::Sign;
use super::simd::bitmap::{Bitmap, MARGIN, Window};
use super::simd::buffer::{Aligned, Span};
use super::simd::bytes::block_bytes;
use super::simd::value::Value;
use super::sub_hands::{SubHand, SubHandIndex};
use crate::engine::room::{OutOfRoom, Room};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// Which of a sub-hand's values to find.
#[derive(Clone, Copy)]
pub struct RowRequest {
    pub kind: RowKind,
    /// Values below this go in the bitmap.
    pub bits_end: i64,
    /// Those above this are dropped.
    pub cap: i64,
    /// The most tiles on the smaller side of a split.
    pub most_small: usize,
    /// The last steps to take.
    pub steps: LastSteps,
}

impl RowRequest {
    /// The values past the bitmap that the row lists, of those up to `high`.
    fn listed_up_to(&self, high: i64) -> Option<Span> {
        let low = match self.kind {
            RowKind::Exact => self.bits_end,
            RowKind::Partial => return None,
            RowKind::Transient { list_start } => list_start,
        };
        (low <= high).then_some(Span { low, high })
    }
}

/// The memory in which one thread computes a row.
pub struct RowBuffer<V: Value> {
    with_margins: Aligned<u8>,
    /// The bytes of the bitmap.
    len: usize,
    /// The bits that smaller sub-hands had already reached.
    inherited: Vec<u8>,
    buffers: Buffers<V>,
}

impl<V: Value> RowBuffer<V> {
    /// A buffer whose list of large values takes its memory from `room`.
    pub fn new(room: &Room) -> Self {
        let buffers = Buffers::with_reservation(room.reserve());
        Self { with_margins: Aligned::default(), len: 0, inherited: Vec::new(), buffers }
    }

    /// The row's bitmap, and the buffers that hold its large values.
    #[inline(always)]
    pub fn row(&mut self) -> (Bitmap<'_>, &mut Buffers<V>) {
        (Bitmap::new(&self.with_margins[..self.len + 2 * MARGIN]), &mut self.buffers)
    }

    /// Lists the row's values, ascending, without those in its bitmap that fewer tiles reach.
    #[simd]
    #[inline(never)]
    pub fn list_values<S: Simd>(&mut self, _simd: S, list: &mut Vec<V>) {
        let inherited = self.inherited.as_chunks().0;
        for (at, word) in self.with_margins[MARGIN..][..self.len].as_chunks().0.iter().enumerate() {
            let mut fresh = u64::from_le_bytes(*word) & !inherited.get(at).map_or(0, |word| u64::from_le_bytes(*word));
            while fresh != 0 {
                list.push(V::of(64 * at as i64 + i64::from(fresh.trailing_zeros())));
                fresh &= fresh - 1;
            }
        }
        let large = self.buffers.large.values();
        large.sort_unstable();
        list.extend_from_slice(large);
        list.dedup();
    }
}

/// The rows from which the larger and the smaller side of some splits are read, and the tiles of each.
type SidesOfSplits<'a, V> = ((StoredRows<'a, V>, StoredRows<'a, V>), (usize, usize));

/// All that the recurrence reads.
#[derive(Clone, Copy)]
pub struct Recurrence<'a, S, V> {
    pub simd: S,
    pub bounds: &'a Bounds,
    pub model: &'a CostModel,
    pub index: &'a SubHandIndex,
    /// The sign of the values to find.
    pub sign: Sign,
    /// The rows so far, of each sign. They lie in one table.
    pub rows: [StoredRows<'a, V>; 2],
    /// What was asked of the rows of each size, from one tile.
    pub requests: &'a [RowRequest],
    /// The memory that is left.
    pub room: &'a Room,
}

impl<'a, S: Simd, V: Value> Recurrence<'a, S, V> {
    /// The same, for finding the values of another sign.
    #[inline(always)]
    pub fn of_sign(&self, sign: Sign) -> Self {
        Self { sign, ..*self }
    }

    /// The rows of one sign.
    #[inline(always)]
    pub fn rows(&self, sign: Sign) -> StoredRows<'a, V> {
        self.rows[sign as usize]
    }

    /// The table that holds all the rows.
    #[inline(always)]
    pub fn table(&self) -> &'a [V] {
        self.rows[0].table
    }

    /// The stored row, among `rows`, of a sub-hand of `size` tiles that is not tiny.
    #[inline(always)]
    pub fn row(&self, rows: StoredRows<'a, V>, size: usize, id: u32) -> FullRow<'a, V> {
        let request = &self.requests[size - 1];
        rows.full(id, request.kind, request.bits_end)
    }

    /// No value of the sub-hand is above this.
    #[inline(always)]
    pub fn value_bound(&self, sub_hand: &SubHand) -> i64 {
        value_bound(sub_hand.iter().map(|&tile| self.index.tile(tile)))
    }

    /// Computes into `buffer` the row of a sub-hand of two tiles or more.
    pub fn compute_row(
        &self,
        buffer: &mut RowBuffer<V>,
        sub_hand: &SubHand,
        request: RowRequest,
    ) -> Result<(), OutOfRoom> {
        let cap = request.cap.min(self.value_bound(sub_hand));
        buffer.len = block_bytes(request.bits_end.min(cap + 1));
        buffer.inherited.clear();
        buffer.buffers.large.clear();
        let bytes = &mut buffer.with_margins.zeroed(buffer.len + 2 * MARGIN)[MARGIN..][..buffer.len];
        let window = Window { bytes, start: 0 };
        let in_window = Span { low: 1, high: cap.min(window.end() - 1) };
        let mut collector = Collector::new(self.simd, self.table(), window, in_window, &mut buffer.buffers);
        if self.bounds.allows_subsets {
            // Past the bitmap, an inherited value is of use only as a target.
            let lists_targets = request.steps == self.bounds.steps && sub_hand.len() > TINY;
            collector.in_list = request.listed_up_to(cap.min(self.bounds.high)).filter(|_| lists_targets);
            self.inherit(&mut collector, sub_hand);
            if request.kind == RowKind::Exact {
                collector.flush();
                buffer.inherited.extend_from_slice(collector.window().bytes);
            }
        }
        collector.in_list = request.listed_up_to(cap);
        for small in 1..=request.most_small {
            self.join(&mut collector, sub_hand, self.index.splits(sub_hand, small), request.steps);
        }
        collector.flush();
        collector.window().bytes[0] &= !1;
        if self.bounds.max_value < collector.window().end() {
            collector.window().clear_above(self.bounds.max_value);
        }
        if buffer.buffers.is_overfull() { Err(OutOfRoom) } else { Ok(()) }
    }

    /// Collects the values of some splits of one size, each given by the positions of its smaller side.
    pub fn join(&self, collector: &mut Collector<S, V>, sub_hand: &SubHand, splits: &[u32], steps: LastSteps) {
        let small_size = splits.first().map_or(0, |positions| positions.count_ones() as usize);
        let sizes = (sub_hand.len() - small_size, small_size);
        for (large, small, steps) in self.sign.sources(steps) {
            let rows = (self.rows(large), self.rows(small));
            if sizes.0 <= TINY {
                self.join_tiny_sides(self.simd, collector, sub_hand.sides(splits), (rows, sizes), steps);
            } else {
                self.join_stored_rows(self.simd, collector, sub_hand.sides(splits), (rows, sizes), steps);
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn join_tiny_sides(
        &self,
        _simd: S,
        collector: &mut Collector<S, V>,
        sides: impl Iterator<Item = (u32, u32)>,
        ((large_rows, small_rows), sizes): SidesOfSplits<'a, V>,
        steps: LastSteps,
    ) {
        for (large, small) in sides {
            collector.join_tiny(large_rows.tiny(large), small_rows.tiny(small), sizes, steps);
        }
    }

    #[simd]
    #[inline(never)]
    fn join_stored_rows(
        &self,
        simd: S,
        collector: &mut Collector<S, V>,
        sides: impl Iterator<Item = (u32, u32)>,
        ((large_rows, small_rows), sizes): SidesOfSplits<'a, V>,
        steps: LastSteps,
    ) {
        for (large, small) in sides {
            let row = self.row(large_rows, sizes.0, large);
            if row.is_exact() {
                // The next sub-hand mostly differs in its last tile, and so needs the next row.
                large_rows.prefetch(simd, large + 1);
            }
            collector.join_row(&row, small_rows.sums_and_products(small), sizes.1, steps);
            if collector.buffers.is_overfull() {
                break;
            }
        }
    }

    /// Collects what fewer of a sub-hand's tiles make.
    pub fn inherit(&self, collector: &mut Collector<S, V>, sub_hand: &SubHand) {
        if sub_hand.len() - 1 > TINY {
            // A row that is not tiny already holds what it inherited.
            let without_one = sub_hand.distinct().map(|at| sub_hand.all() ^ 1 << at);
            self.copy_rows(self.simd, collector, sub_hand, without_one);
        } else {
            self.copy_rows(self.simd, collector, sub_hand, 1..sub_hand.all());
        }
    }

    /// Collects the values of the tiles at each of these sets of positions.
    #[simd]
    #[inline(never)]
    pub fn copy_rows(
        &self,
        _simd: S,
        collector: &mut Collector<S, V>,
        sub_hand: &SubHand,
        subsets: impl Iterator<Item = u32>,
    ) {
        let rows = self.rows(self.sign);
        for subset in subsets {
            match subset.count_ones() as usize {
                ..=TINY => collector.copy_tiny(rows.tiny(sub_hand.id(subset))),
                size => collector.copy_row(&self.row(rows, size, sub_hand.id(subset))),
            }
        }
    }
}
