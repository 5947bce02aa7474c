//! The kernel's work on one region: what it will take, and its phases in order.

use super::bounds::Bounds;
use super::cost_model::{ALWAYS_EXACT, CostModel};
use super::finish::{Prepared, PreparedRegion};
use super::memory::RegionMemory;
use super::partial_pass::partial_pass;
use super::push::push_rows;
use super::row_store::RowStore;
use super::simd::level::{VectorLevel, VectorTask};
use super::simd::value::Value;
use super::sub_hands::SubHandIndex;
use super::unfinished::Unfinished;
use super::windows::{WindowLayout, Windows};
use super::zero::Zeros;
use crate::engine::room::OutOfRoom;
use crate::rules::{Region, Rules};
use fearless_simd::Simd;
use itertools::Itertools;

/// The work on one region, not yet done.
pub struct Kernel<'a> {
    rules: &'a Rules,
    region: &'a Region,
    bounds: Bounds,
    model: CostModel,
    /// The number of sub-hands of each size.
    counts: Vec<u64>,
}

impl<'a> Kernel<'a> {
    /// The work on a region for which [`choose`](crate::engine::choose) has picked the kernel.
    pub fn new(rules: &'a Rules, region: &'a Region) -> Self {
        let stacks = rules.pool().stacks();
        let bounds = Bounds::new(rules.arithmetic(), &region.largest_hand(stacks), &rules.targets().iter());
        assert!(bounds.fit::<u64>(), "the kernel is chosen only where its lanes hold every value");
        let model = CostModel::new(&bounds, region, stacks);
        Self { rules, region, bounds, model, counts: region.sub_hand_counts(stacks) }
    }

    /// The memory that the work takes.
    pub fn memory(&self) -> RegionMemory<'_> {
        RegionMemory { bounds: &self.bounds, model: &self.model, counts: &self.counts }
    }

    /// The work of [`Kernel::prepare`] for each hand, in no unit. It is for comparing regions.
    pub fn work_per_hand(&self) -> f64 {
        self.model.shared_work(&self.counts) / self.counts[self.bounds.hand_size] as f64
    }

    /// Does the work that the hands share, within `bytes` of memory.
    pub fn prepare(&self, level: VectorLevel, bytes: u64) -> Result<Box<dyn PreparedRegion>, OutOfRoom> {
        level.run(Preparation { kernel: self, room: bytes.checked_sub(self.memory().known()).ok_or(OutOfRoom)? })
    }

    /// Phases 1 to 3. Phase 4 is [`PreparedRegion::finish_hands`].
    fn run_phases<S: Simd, V: Value>(&self, simd: S, room: u64) -> Result<Box<dyn PreparedRegion>, OutOfRoom> {
        let Self { rules, bounds, model, .. } = self;
        let (hand_size, layouts) =
            (bounds.hand_size, Vec::from_iter(bounds.targets.iter().copied().map(WindowLayout::new)));
        let zero_is_target = bounds.allows_zero && rules.targets().bit_of(0).is_some();

        // 1. Number the sub-hands, and give each hand a window for each sign.
        let index = SubHandIndex::new(self.region, rules.pool().stacks());
        let pushed = layouts.iter().filter(|_| model.pushes());
        let mut windows: Vec<_> = pushed.map(|&layout| Windows::new(index.ids(hand_size), layout)).try_collect()?;
        let shared = Vec::from_iter(windows.iter_mut().map(Windows::share));
        let region = (bounds.clone(), model.clone(), index);
        let mut store = RowStore::<S, V>::new(simd, region, room, self.memory().expected_rows())?;

        // 2. Store rows, for the hands that a partial pass does not finish.
        let mut unfinished = Unfinished::ALL;
        if model.has_partial_pass() {
            unfinished = partial_pass(&mut store, &shared, zero_is_target)?;
            self.expect_to_fit(&store, &unfinished)?;
        }
        store.add_exact_rows(model.stored_size(), &unfinished)?;
        let recurrence = store.recurrence();
        let zero_matters = zero_is_target || bounds.row_signs().iter().any(|&sign| bounds.gains_by_zeros(sign));
        let zeros = if zero_matters { Zeros::new(&recurrence, &unfinished, hand_size - 1) } else { Zeros::default() };

        // 3. Push the rows that are one tile short of a hand.
        for shared in shared {
            push_rows(&recurrence, &unfinished, &shared)?;
        }
        let targets = rules.targets();
        Ok(Box::new(Prepared { store, targets, layouts, windows, unfinished, zeros }))
    }

    /// Refuses at once if the exact rows of the unfinished hands are not expected to fit.
    fn expect_to_fit<S: Simd, V: Value>(
        &self,
        store: &RowStore<S, V>,
        unfinished: &Unfinished,
    ) -> Result<(), OutOfRoom> {
        let count = |size| if size > ALWAYS_EXACT { unfinished.ids(&store.index, size).len() as u64 } else { 0 };
        let expected = self.memory().exact_rows(&Vec::from_iter((0..=self.model.stored_size()).map(count)));
        if expected > store.recurrence().room.left() as u64 { Err(OutOfRoom) } else { Ok(()) }
    }
}

/// Phases 1 to 3, in the narrowest lanes that hold the region's values.
struct Preparation<'a> {
    kernel: &'a Kernel<'a>,
    room: u64,
}

impl VectorTask for Preparation<'_> {
    type Output = Result<Box<dyn PreparedRegion>, OutOfRoom>;

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        match self.kernel.bounds.fit::<u32>() {
            true => self.kernel.run_phases::<S, u32>(simd, self.room),
            false => self.kernel.run_phases::<S, u64>(simd, self.room),
        }
    }
}
