//! The splits that take one or two tiles off a hand.
//!
//! A row one tile short of a hand is the largest, so it is never stored. It passes: it is painted once, and pushed
//! into the window of each hand that one more tile makes of it, while it and its own sub-hands are in the cache.

use super::TooLarge;
use super::buffer::Buffer;
use super::canvas::{Canvas, Lists};
use super::combine::Steps;
use super::rows::Row;
use super::sketch::Open;
use super::store::{Easel, Extent, Store};
use super::sub_hands::SubHand;
use super::value::Value;
use super::windows::{Shape, Shared};
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// One thread's working memory.
#[derive(Default)]
struct Scratch<V> {
    easel: Easel<V>,
    divisors: Buffer<V>,
    lists: Lists<V>,
    /// The tile to add, and the number of the hand that it makes.
    pushes: Vec<(u32, u32)>,
}

/// Paints these splits into the window of every open hand.
pub fn push_all<S: Simd, V: Value>(
    store: &Store<S, V>,
    open: &Open,
    shape: &Shape,
    windows: &Shared,
) -> Result<(), TooLarge> {
    let size = store.limits.hand_size - 1;
    open.ids(&store.sub_hands, size).into_par_iter().try_for_each_init(Scratch::default, |scratch, id| {
        let sub_hand = store.sub_hands.get(size, id);
        store.simd.vectorize(
            #[inline(always)]
            || push(store, open, shape, windows, &sub_hand, scratch),
        )
    })
}

#[inline(always)]
fn push<S: Simd, V: Value>(
    store: &Store<S, V>,
    open: &Open,
    shape: &Shape,
    windows: &Shared,
    sub_hand: &SubHand,
    Scratch { easel, divisors, lists, pushes }: &mut Scratch<V>,
) -> Result<(), TooLarge> {
    let (simd, limits, sub_hands, size) = (store.simd, &store.limits, &store.sub_hands, sub_hand.len());
    pushes.clear();
    for index in sub_hands.completions(sub_hand) {
        let hand = sub_hand.with(index);
        let id = sub_hands.id(&hand, hand.places());
        if open.contains(size + 1, id) {
            pushes.push((index, id));
        }
    }
    let (Some(first), Some(last)) = (pushes.first(), pushes.last()) else { return Ok(()) };
    let (least_tile, greatest_tile) = (sub_hands.tile(first.0), sub_hands.tile(last.0));

    let bits_end = limits.passing_end(greatest_tile);
    // Past the reach of a sum, a value is of use only as a dividend.
    let only_dividends = bits_end > limits.high + greatest_tile;
    let tail_low = if only_dividends { bits_end.max(limits.low.saturating_mul(least_tile)) } else { bits_end };
    let cap = limits.caps[size].min(limits.high.max(2).saturating_mul(greatest_tile.max(2)));
    store.paint_row(
        easel,
        sub_hand,
        Extent { bits_end, tail_low, cap, most_small: size / 2, steps: Steps::All },
        false,
    )?;
    let (bits, painted) = easel.row();
    divisors.clear();
    if greatest_tile >= limits.low {
        bits.values(greatest_tile / limits.low).for_each(|value| divisors.push(V::of(value)));
    }
    let row = Row {
        bits,
        bits_end,
        list: painted.tail.lines(),
        list_start: tail_low,
        fences: &[],
        divisors: divisors.lines(),
    };

    let mut rests = [(0, 0); crate::rules::MAX_HAND];
    let mut rest_count = 0;
    for at in sub_hand.distinct() {
        rests[rest_count] = (sub_hand[at], sub_hands.id(sub_hand, sub_hand.places() ^ 1 << at));
        rest_count += 1;
    }
    for &(index, id) in &*pushes {
        windows.with(
            id,
            #[inline(always)]
            |window| {
                if shape.is_full(simd, window.bytes) {
                    return;
                }
                let mut canvas = Canvas::new(simd, window, limits.low, limits.high, lists);
                if limits.any || sub_hands.tile(index) == 0 {
                    canvas.copy_row(&row, limits.high);
                }
                canvas.join_row(&row, store.tier(1).typed(index), 1, Steps::All);
                // Each pair comes off in the push of its larger tile.
                for &(other, rest) in rests[..rest_count].iter().take_while(|(other, _)| *other <= index) {
                    store.join_ids(&mut canvas, (size - 1, rest), (2, sub_hands.pair(other, index)), Steps::All);
                }
                canvas.settle();
            },
        );
    }
    Ok(())
}
