//! Phase 3: the splits that take one or two tiles off a hand.
//!
//! A row one tile short of a hand is the largest, so it is *transient*: it is computed once and never stored. While it
//! and its own sub-hands are in the cache, it is *pushed*: joined to each tile that makes a hand of it, with the
//! results going to that hand's window.

use super::collector::{Buffers, Collector};
use super::last_steps::LastSteps;
use super::recurrence::{Recurrence, RowBuffer, RowRequest};
use super::rows::{FullRow, RowKind, TINY};
use super::sign::Sign;
use super::simd::bitmap::Window;
use super::simd::buffer::{Aligned, Span};
use super::simd::value::{LINE, Value};
use super::sub_hands::SubHand;
use super::unfinished::Unfinished;
use super::windows::SharedWindows;
use crate::engine::room::OutOfRoom;
use crate::task::stop_if_asked;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

/// The bytes of windows that one thread fills together, before it merges them into the hands' own.
const BATCH_BYTES: usize = 24 << 10;

/// A tile to add to a sub-hand, and the hand that it makes.
#[derive(Clone, Copy)]
struct Push {
    /// The tile's index.
    tile: u32,
    /// The hand's number.
    hand: u32,
}

/// One thread's working memory.
struct PushMemory<V: Value> {
    sub_hand: SubHand,
    pushes: Vec<Push>,
    row: RowBuffer<V>,
    batch: Aligned<u8>,
    buffers: Buffers<V>,
}

/// Adds the results of these splits to the window of every unfinished hand.
#[inline(never)]
pub fn push_rows<S: Simd, V: Value>(
    recurrence: &Recurrence<S, V>,
    unfinished: &Unfinished,
    windows: &SharedWindows,
) -> Result<(), OutOfRoom> {
    let Recurrence { simd, bounds, model, index, room, .. } = *recurrence;
    let (size, layout, skips_full) = (bounds.hand_size - 1, windows.layout, model.expects_full_windows());
    let new_scratch = || {
        let (sub_hand, pushes, batch, buffers) = Default::default();
        PushMemory { sub_hand, pushes, row: RowBuffer::new(room), batch, buffers }
    };
    unfinished.ids(index, size).into_par_iter().try_for_each_init(new_scratch, |scratch, id| {
        stop_if_asked();
        let PushMemory { sub_hand, pushes, row, batch, buffers } = scratch;
        index.load(sub_hand, size, id);
        pushes.clear();
        index.completions(sub_hand, |tile, hand| {
            if unfinished.contains(hand) && !(skips_full && windows.is_full(simd, hand)) {
                windows.prefetch(simd, hand);
                pushes.push(Push { tile, hand });
            }
        });
        if pushes.is_empty() {
            return Ok(());
        }
        // A lone tile is never negative. The pairs go with the first row, so that each is taken once.
        let sources = layout.sign.sources(bounds.steps).filter(|&(_, small, _)| small == Sign::Positive);
        for (row_sign, _, steps) in sources {
            let (row, row_table) = transient_row(&recurrence.of_sign(row_sign), row, sub_hand, pushes, steps)?;
            for pushes in pushes.chunks((BATCH_BYTES / layout.bytes).max(1)) {
                let window = Window { bytes: batch.zeroed(pushes.len() * layout.bytes), start: layout.start };
                let mut collector = Collector::new(simd, recurrence.table(), window, layout.targets, buffers);
                if row_sign == Sign::Positive {
                    for source in layout.sign.sources(bounds.steps) {
                        push_pairs(simd, recurrence, &mut collector, sub_hand, (pushes, layout.bytes), source);
                    }
                }
                collector.switch_table(row_table);
                let inherits = bounds.allows_subsets && row_sign == layout.sign;
                push_tiles(simd, recurrence, &mut collector, &row, (pushes, layout.bytes), (steps, inherits));
                collector.flush();
                windows.merge(simd, pushes.iter().map(|push| push.hand), batch);
            }
        }
        Ok(())
    })
}

/// Computes as much of a row as the pushes can use in their `last_steps`. It comes with the table that holds its lists.
///
/// The bitmap is complete up to its end, and [`Bounds::before_last_tile`](super::bounds::Bounds::before_last_tile) says
/// which values past it can matter. A value in the bitmap serves in every step but `tile / value`. For that it is
/// listed too, if it is at most `tile / low`, since a larger one gives a quotient below every target.
fn transient_row<'a, S: Simd, V: Value>(
    recurrence: &Recurrence<S, V>,
    buffer: &'a mut RowBuffer<V>,
    sub_hand: &SubHand,
    pushes: &[Push],
    last_steps: LastSteps,
) -> Result<(FullRow<'a, V>, &'a [V]), OutOfRoom> {
    let Recurrence { bounds, model, index, .. } = *recurrence;
    let tiles = Span { low: index.tile(pushes[0].tile), high: index.tile(pushes[pushes.len() - 1].tile) };
    let bits_end = model.transient_bits_end(tiles);
    let mut listed = bounds.before_last_tile(bits_end, tiles);
    if !last_steps.divides {
        listed.high = listed.high.min(bounds.high + tiles.high);
    }
    let kind = RowKind::Transient { list_start: listed.low };
    let request =
        RowRequest { kind, bits_end, cap: listed.high, most_small: sub_hand.len() / 2, steps: recurrence.bounds.steps };
    recurrence.compute_row(buffer, sub_hand, request)?;

    let (bits, Buffers { large, .. }) = buffer.row();
    let lines = large.pad() / LINE;
    if tiles.high >= bounds.low {
        bits.values(tiles.high / bounds.low).for_each(|divisor| large.push(V::of(divisor)));
    }
    let table = large.lines();
    Ok((FullRow { kind, bits, bits_end, lines: 0..lines, index: &[], divisors: lines..table.len() / LINE }, table))
}

/// The splits that take off the pushed tile and another that is no larger. So each pair is taken once for each hand.
#[simd]
#[inline(never)]
fn push_pairs<S: Simd, V: Value>(
    _simd: S,
    recurrence: &Recurrence<S, V>,
    collector: &mut Collector<S, V>,
    sub_hand: &SubHand,
    (pushes, window_bytes): (&[Push], usize),
    (rest_sign, pair_sign, steps): (Sign, Sign, LastSteps),
) {
    let (rest_rows, pair_rows, size) = (recurrence.rows(rest_sign), recurrence.rows(pair_sign), sub_hand.len() - 1);
    for at in sub_hand.distinct() {
        let (other, rest) = (sub_hand[at], sub_hand.id(sub_hand.all() ^ 1 << at));
        let first = pushes.partition_point(|push| push.tile < other);
        let pairs = (first..).zip(pushes[first..].iter().map(|push| recurrence.index.pair(other, push.tile)));
        if size <= TINY {
            for (nth, pair) in pairs {
                collector.select_window(nth, window_bytes);
                collector.join_tiny(rest_rows.tiny(rest), pair_rows.tiny(pair), (TINY, 2), steps);
            }
        } else {
            let row = rest_rows.full(rest, RowKind::Exact, recurrence.requests[size - 1].bits_end);
            for (nth, pair) in pairs {
                collector.select_window(nth, window_bytes);
                collector.join_row(&row, pair_rows.sums_and_products(pair), 2, steps);
            }
        }
    }
}

/// The splits that take off the pushed tile alone. A hand that `inherits` gets the row's own values too.
#[simd]
#[inline(never)]
fn push_tiles<S: Simd, V: Value>(
    _simd: S,
    recurrence: &Recurrence<S, V>,
    collector: &mut Collector<S, V>,
    row: &FullRow<V>,
    (pushes, window_bytes): (&[Push], usize),
    (steps, inherits): (LastSteps, bool),
) {
    let (Recurrence { bounds, index, .. }, rows) = (*recurrence, recurrence.rows(Sign::Positive));
    for (nth, push) in pushes.iter().enumerate() {
        collector.select_window(nth, window_bytes);
        if inherits || (bounds.allows_zero && index.tile(push.tile) == 0) {
            collector.copy_row(row);
        }
        collector.join_row(row, rows.sums_and_products(index.single(push.tile)), 1, steps);
    }
}
