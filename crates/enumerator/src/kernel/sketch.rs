//! A cheap first pass that finishes the hands which reach every target with ease.

use super::TooLarge;
use super::bits::Window;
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

/// The splits that a sketch takes before it looks whether a window is full.
const SPLITS_PER_LOOK: usize = 3;

/// The hands that still lack a target and their sub-hands, by their numbers. The default is all of them.
#[derive(Default)]
pub struct Open(Vec<bool>);

impl Open {
    fn new(sub_hands: &SubHands, hand_size: usize, hands: Vec<bool>) -> Self {
        let mut open = vec![true; sub_hands.ids(ALWAYS_EXACT).end as usize];
        open.resize(sub_hands.ids(hand_size).start as usize, false);
        open.extend(hands);
        let mut hand = SubHand::default();
        for id in sub_hands.ids(hand_size) {
            if open[id as usize] {
                sub_hands.load(&mut hand, hand_size, id);
                (0..hand.places()).for_each(|places| open[hand.id(places) as usize] = true);
            }
        }
        Self(open)
    }

    /// Whether the sub-hand with this number is open.
    #[inline(always)]
    pub fn contains(&self, id: u32) -> bool {
        self.0.get(id as usize) != Some(&false)
    }

    /// The numbers of the open sub-hands of `size` tiles.
    pub fn ids(&self, sub_hands: &SubHands, size: usize) -> Vec<u32> {
        sub_hands.ids(size).filter(|&id| self.contains(id)).collect()
    }
}

/// Paints a lower bound into every hand's window. The store is left with its first exact rows.
pub fn sketch<S: Simd, V: Value>(
    store: &mut Store<S, V>,
    shape: &Shape,
    windows: &Shared,
    needs_zero: bool,
) -> Result<Open, TooLarge> {
    let hand_size = store.limits.hand_size;
    store.add_exact(ALWAYS_EXACT, &|_| true)?;
    store.add_sketches(hand_size - 1)?;
    let painter = store.painter();
    let (simd, limits, sub_hands) = (painter.simd, painter.limits, painter.sub_hands);
    let zeros = if needs_zero { Zeros::new(&painter, &Open::default(), ALWAYS_EXACT) } else { Zeros::default() };
    let is_open = |(hand, lists): &mut (SubHand, Lists<V>), id: u32| {
        sub_hands.load(hand, hand_size, id);
        let is_full = windows.with(id, |bytes| {
            let mut canvas =
                Canvas::new(simd, painter.rows.table, Window { bytes, start: shape.start }, limits.span(), lists);
            if limits.any {
                painter.inherit(&mut canvas, hand);
            }
            let is_full = (1..=SKETCH_SPLIT)
                .flat_map(|small| sub_hands.splits(hand, small).chunks(SPLITS_PER_LOOK))
                .any(|splits| {
                    painter.join(&mut canvas, hand, splits, Steps::All);
                    simd.vectorize(
                        #[inline(always)]
                        || shape.missing(simd, canvas.window().bytes).is_none(),
                    )
                });
            canvas.settle();
            is_full
        });
        !is_full || (needs_zero && !(1..hand.places()).any(|places| zeros.contains(hand.id(places))))
    };
    let hands = sub_hands.ids(hand_size).into_par_iter().map_init(Default::default, is_open).collect();
    let open = Open::new(sub_hands, hand_size, hands);
    store.truncate(ALWAYS_EXACT);
    Ok(open)
}
