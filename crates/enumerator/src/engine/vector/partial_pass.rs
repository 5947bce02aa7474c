//! A cheap first pass that finishes the hands which reach every target with ease.
//!
//! It is the same recurrence, on small values and small splits only. So it finds only true targets, and a hand whose
//! window it fills needs no more work.

use super::collector::{Buffers, Collector};
use super::cost_model::{ALWAYS_EXACT, PARTIAL_SPLIT};
use super::recurrence::Recurrence;
use super::row_store::RowStore;
use super::simd::bitmap::Window;
use super::simd::value::Value;
use super::sub_hands::SubHand;
use super::unfinished::Unfinished;
use super::windows::{SharedWindows, WindowLayout};
use super::zero::Zeros;
use crate::engine::room::OutOfRoom;
use fearless_simd::prelude::*;
use rayon::prelude::*;

/// The splits that are taken before looking whether a window is full.
const SPLITS_PER_LOOK: usize = 3;

/// Sets some targets in every hand's window. The store is left with the rows that are always exact.
#[inline(never)]
pub fn partial_pass<S: Simd, V: Value>(
    store: &mut RowStore<S, V>,
    windows: &[SharedWindows],
    zero_is_target: bool,
) -> Result<Unfinished, OutOfRoom> {
    let hand_size = store.bounds.hand_size;
    store.add_exact_rows(ALWAYS_EXACT, &Unfinished::ALL)?;
    store.add_partial_rows(hand_size - 1)?;
    let recurrence = store.recurrence();
    let zeros = if zero_is_target { Zeros::new(&recurrence, &Unfinished::ALL, ALWAYS_EXACT) } else { Zeros::default() };
    let is_unfinished = |(hand, buffers): &mut (SubHand, Buffers<V>), id: u32| {
        recurrence.index.load(hand, hand_size, id);
        let is_full = windows.iter().all(|windows| {
            let recurrence = recurrence.of_sign(windows.layout.sign);
            windows.with(id, |window| try_to_fill(&recurrence, hand, windows.layout, window, buffers))
        });
        !is_full || (zero_is_target && !(1..hand.all()).any(|subset| zeros.contains(hand.id(subset))))
    };
    let hands = recurrence.index.ids(hand_size).into_par_iter().map_init(Default::default, is_unfinished).collect();
    let unfinished = Unfinished::new(recurrence.index, hand_size, hands);
    store.truncate(ALWAYS_EXACT);
    Ok(unfinished)
}

/// Takes a hand's small splits until its window is full, and says whether it is.
fn try_to_fill<S: Simd, V: Value>(
    recurrence: &Recurrence<S, V>,
    hand: &SubHand,
    layout: &WindowLayout,
    bytes: &mut [u8],
    buffers: &mut Buffers<V>,
) -> bool {
    let Recurrence { simd, bounds, index, .. } = *recurrence;
    let mut collector =
        Collector::new(simd, recurrence.table(), Window { bytes, start: layout.start }, layout.targets, buffers);
    if bounds.allows_subsets {
        recurrence.inherit(&mut collector, hand);
    }
    let mut some_splits = (1..=PARTIAL_SPLIT).flat_map(|small| index.splits(hand, small).chunks(SPLITS_PER_LOOK));
    let is_full = some_splits.any(|splits| {
        recurrence.join(&mut collector, hand, splits, recurrence.bounds.steps);
        layout.is_full(simd, collector.window().bytes)
    });
    collector.flush();
    is_full
}
