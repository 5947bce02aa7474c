//! The splits that take one or two tiles off a hand.
//!
//! A row one tile short of a hand is the largest, so it is never stored. It passes: it is painted once, and pushed
//! into the window of each hand that one more tile makes of it, while it and its own sub-hands are in the cache.

use super::TooLarge;
use super::bits::Window;
use super::buffer::Aligned;
use super::canvas::{Canvas, Lists};
use super::combine::Steps;
use super::painter::{Easel, Extent, Painter};
use super::rows::{Row, SHORT};
use super::sketch::Open;
use super::sub_hands::SubHand;
use super::value::{LINE, Value};
use super::windows::{Shape, Shared};
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// The bytes of windows that are painted together, before they are merged into the hands' own.
const BATCH_BYTES: usize = 24 << 10;

/// A tile to add, by its index, and the number of the hand that it makes.
type Push = (u32, u32);

/// One thread's working memory.
#[derive(Default)]
struct Scratch<V: Value> {
    sub_hand: SubHand,
    pushes: Vec<Push>,
    easel: Easel<V>,
    batch: Aligned<u8>,
    lists: Lists<V>,
}

/// Paints these splits into the window of every open hand.
pub fn push_all<S: Simd, V: Value>(
    painter: &Painter<S, V>,
    open: &Open,
    shape: &Shape,
    windows: &Shared,
) -> Result<(), TooLarge> {
    let (simd, limits, sub_hands) = (painter.simd, painter.limits, painter.sub_hands);
    let (size, saturates, batch_len) = (limits.hand_size - 1, limits.saturates(), (BATCH_BYTES / shape.bytes).max(1));
    let ids = open.ids(sub_hands, size);
    ids.into_par_iter().try_for_each_init(Scratch::default, |Scratch { sub_hand, pushes, easel, batch, lists }, id| {
        sub_hands.load(sub_hand, size, id);
        pushes.clear();
        sub_hands.completions(sub_hand, |index, id| {
            if open.contains(id) && !(saturates && windows.is_full(simd, id)) {
                windows.prefetch(simd, id);
                pushes.push((index, id));
            }
        });
        if pushes.is_empty() {
            return Ok(());
        }
        let (row, table) = passing_row(painter, easel, sub_hand, pushes)?;
        for pushes in pushes.chunks(batch_len) {
            let bytes = batch.zeroed(pushes.len() * shape.bytes);
            let mut canvas =
                Canvas::new(simd, painter.rows.table, Window { bytes, start: shape.start }, limits.span(), lists);
            push_pairs(painter, &mut canvas, sub_hand, pushes, shape.bytes);
            canvas.switch_table(table);
            push_tiles(painter, &mut canvas, &row, pushes, shape.bytes);
            canvas.settle();
            simd.vectorize(
                #[inline(always)]
                || {
                    for ((_, id), bytes) in pushes.iter().zip(batch.chunks_exact(shape.bytes)) {
                        windows.merge(simd, *id, bytes);
                    }
                },
            );
        }
        Ok(())
    })
}

/// Paints as much of a row as the pushes can use. It comes with the table that holds its lists.
fn passing_row<'a, S: Simd, V: Value>(
    painter: &Painter<S, V>,
    easel: &'a mut Easel<V>,
    sub_hand: &SubHand,
    pushes: &[Push],
) -> Result<(Row<'a, V>, &'a [V]), TooLarge> {
    let (limits, size) = (painter.limits, sub_hand.len());
    let [least_tile, greatest_tile] = [0, pushes.len() - 1].map(|at| painter.sub_hands.tile(pushes[at].0));
    let bits_end = limits.passing_end(least_tile, greatest_tile);
    // Past the reach of a sum, a value is of use only as a dividend.
    let only_dividends = bits_end > limits.high + greatest_tile;
    let tail_low = if only_dividends { bits_end.max(limits.low.saturating_mul(least_tile)) } else { bits_end };
    let cap = limits.caps[size].min(limits.high.max(2).saturating_mul(greatest_tile.max(2)));
    painter.paint_row(
        easel,
        sub_hand,
        Extent { bits_end, tail_low, cap, most_small: size / 2, steps: Steps::All },
        false,
    )?;
    let (bits, lists) = easel.row();
    let lines = lists.tail.pad() / LINE;
    if greatest_tile >= limits.low {
        bits.values(greatest_tile / limits.low).for_each(|value| lists.tail.push(V::of(value)));
    }
    let table = lists.tail.lines();
    Ok((
        Row { bits, bits_end, lines: 0..lines, list_start: tail_low, fences: &[], divisors: lines..table.len() / LINE },
        table,
    ))
}

/// The splits that take off the pushed tile, and another that is no larger.
#[inline(never)]
fn push_pairs<S: Simd, V: Value>(
    painter: &Painter<S, V>,
    canvas: &mut Canvas<S, V>,
    sub_hand: &SubHand,
    pushes: &[Push],
    bytes: usize,
) {
    let (rows, size) = (painter.rows, sub_hand.len() - 1);
    painter.simd.vectorize(
        #[inline(always)]
        move || {
            for at in sub_hand.distinct() {
                let (other, rest) = (sub_hand[at], sub_hand.id(sub_hand.places() ^ 1 << at));
                let first = pushes.partition_point(|&(index, _)| index < other);
                let pairs =
                    (first..).zip(pushes[first..].iter().map(|&(index, _)| painter.sub_hands.pair(other, index)));
                if size <= SHORT {
                    for (nth, pair) in pairs {
                        canvas.aim(nth, bytes);
                        canvas.join_short(rows.short(rest), rows.short(pair), (SHORT, 2), Steps::All);
                    }
                } else {
                    let row = rows.row(rest, painter.extents[size - 1].bits_end, 1);
                    for (nth, pair) in pairs {
                        canvas.aim(nth, bytes);
                        canvas.join_row(&row, rows.typed(pair), 2, Steps::All);
                    }
                }
            }
        },
    );
}

/// The splits that take off the pushed tile alone.
#[inline(never)]
fn push_tiles<S: Simd, V: Value>(
    painter: &Painter<S, V>,
    canvas: &mut Canvas<S, V>,
    row: &Row<V>,
    pushes: &[Push],
    bytes: usize,
) {
    painter.simd.vectorize(
        #[inline(always)]
        move || {
            for (nth, &(index, _)) in pushes.iter().enumerate() {
                canvas.aim(nth, bytes);
                if painter.limits.any || painter.sub_hands.tile(index) == 0 {
                    canvas.copy_row(row);
                }
                canvas.join_row(row, painter.rows.typed(painter.sub_hands.single(index)), 1, Steps::All);
            }
        },
    );
}
