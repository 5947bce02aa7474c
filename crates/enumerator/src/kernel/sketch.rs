//! A cheap first pass that finishes the hands which reach every target with ease.

use super::TooLarge;
use super::canvas::{Canvas, Lists};
use super::combine::Steps;
use super::limits::ALWAYS_EXACT;
use super::store::{SKETCH_SPLIT, Store};
use super::sub_hands::{SubHand, SubHands};
use super::value::Value;
use super::windows::{Shape, Shared};
use super::zero::Zeros;
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// The hands that still lack a target, and their sub-hands. The default is all of them.
#[derive(Default)]
pub struct Open {
    by_size: Vec<Vec<bool>>,
}

impl Open {
    fn new(sub_hands: &SubHands, hand_size: usize, hands: Vec<bool>) -> Self {
        let mut by_size = vec![Vec::new(); hand_size + 1];
        by_size[hand_size] = hands;
        for size in (ALWAYS_EXACT + 1..hand_size).rev() {
            let mut open = vec![false; sub_hands.count(size)];
            for (id, _) in (0..).zip(&by_size[size + 1]).filter(|(_, open)| **open) {
                let larger = sub_hands.get(size + 1, id);
                for at in larger.distinct() {
                    open[sub_hands.id(&larger, larger.places() ^ 1 << at) as usize] = true;
                }
            }
            by_size[size] = open;
        }
        Self { by_size }
    }

    /// Whether the sub-hand of `size` tiles with this number is open.
    #[inline(always)]
    pub fn contains(&self, size: usize, id: u32) -> bool {
        self.by_size.get(size).and_then(|open| open.get(id as usize)).is_none_or(|&open| open)
    }

    /// The numbers of the open sub-hands of `size` tiles.
    pub fn ids(&self, sub_hands: &SubHands, size: usize) -> Vec<u32> {
        (0..sub_hands.count(size) as u32).filter(|&id| self.contains(size, id)).collect()
    }
}

/// Paints a lower bound into every hand's window. The store is left with its first exact tiers.
pub fn sketch<S: Simd, V: Value>(
    store: &mut Store<S, V>,
    shape: &Shape,
    windows: &Shared,
    needs_zero: bool,
) -> Result<Open, TooLarge> {
    let hand_size = store.limits.hand_size;
    store.add_exact(ALWAYS_EXACT, |_, _| true)?;
    store.add_sketches(hand_size - 1)?;
    let (simd, limits, sub_hands) = (store.simd, &store.limits, &store.sub_hands);
    let zeros = if needs_zero { Zeros::new(store, ALWAYS_EXACT) } else { Zeros::default() };
    let shows_zero = |hand: &SubHand| {
        let mut sets = (1..hand.places()).filter(|places| places.count_ones() as usize == ALWAYS_EXACT);
        sets.any(|places| zeros.contains(ALWAYS_EXACT, sub_hands.id(hand, places)))
    };
    let is_open = |lists: &mut Lists<V>, id: u32| {
        simd.vectorize(
            #[inline(always)]
            || {
                windows.with(
                    id,
                    #[inline(always)]
                    |window| {
                        let hand = sub_hands.get(hand_size, id);
                        let mut canvas = Canvas::new(simd, window, limits.low, limits.high, lists);
                        if limits.any {
                            store.inherit(&mut canvas, &hand, limits.high);
                        }
                        for places in (1..=SKETCH_SPLIT).flat_map(|small| sub_hands.splits(&hand, small)) {
                            if shape.is_full(simd, canvas.window.bytes) {
                                break;
                            }
                            store.join(&mut canvas, &hand, places, Steps::All);
                        }
                        canvas.settle();
                        !shape.is_full(simd, canvas.window.bytes) || (needs_zero && !shows_zero(&hand))
                    },
                )
            },
        )
    };
    let hands = (0..sub_hands.count(hand_size) as u32).into_par_iter().map_init(Lists::default, is_open).collect();
    let open = Open::new(sub_hands, hand_size, hands);
    store.truncate(ALWAYS_EXACT);
    Ok(open)
}
