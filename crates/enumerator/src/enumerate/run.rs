//! Computing parts. All threads work on one region at a time, the largest that fits: its size changes no row.

use super::batch::{Batch, PartSink};
use super::error::EnumerateError;
use super::measuring::BatchMeasurer;
use super::plan::{Node, Plan};
use super::region_bitmaps::{ForwardEngines, RegionBitmaps};
use crate::engine::Engine;
use crate::engine::vector::VectorLevel;
use crate::memory::{Budget, OverBudget};
use crate::rules::Region;
use itertools::Itertools;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Parts are written in runs of this many neighbours, so that summary files are completed as the run goes.
const NEIGHBOURS: usize = 16;

impl Plan {
    /// Computes `parts`, each into the sink that `open` gives. Stops at the first error.
    ///
    /// It uses as many threads of the current rayon pool as the budget has room for.
    pub fn run<S: PartSink>(
        &self,
        parts: &[usize],
        budget: impl Into<Budget>,
        open: impl Fn(usize) -> Result<S, S::Error> + Sync,
    ) -> Result<(), S::Error> {
        self.run_at(VectorLevel::from_env().map_err(EnumerateError::from)?, parts, budget, open)
    }

    /// As [`Plan::run`], at a chosen vector level.
    pub fn run_at<S: PartSink>(
        &self,
        level: VectorLevel,
        parts: &[usize],
        budget: impl Into<Budget>,
        open: impl Fn(usize) -> Result<S, S::Error> + Sync,
    ) -> Result<(), S::Error> {
        let (threads, budget) = self.admit(budget.into()).map_err(EnumerateError::from)?;
        let pending = Vec::from_iter((0..self.parts()).map(|_| AtomicBool::new(false)));
        parts.iter().for_each(|&part| pending[part].store(true, Relaxed));
        let run_pending = |budget: Budget| {
            let (budget, measuring_budget) = self.bitmaps_and_measures(budget);
            let (budget, forward_budget) = self.shares(budget);
            let forward = ForwardEngines::new(self.rules(), forward_budget, u64::MAX);
            let run = PlanRun {
                plan: self,
                is_for_kernel: self.is_for_kernel(),
                level,
                budget,
                forward,
                measurer: BatchMeasurer::new(self, measuring_budget),
                pending: &pending,
                open: &open,
            };
            self.roots.iter().try_for_each(|root| run.visit(root))
        };
        budget.retry(threads, run_pending, |result| matches!(result, Err(Failure::Memory))).map_err(|failure| {
            match failure {
                Failure::Memory => EnumerateError::from(self.refusal(budget)).into(),
                Failure::Sink(error) => error,
            }
        })
    }

    /// The refusal that [`Plan::run`] would give before it starts.
    pub fn check(&self, budget: impl Into<Budget>) -> Result<(), OverBudget> {
        self.admit(budget.into()).map(drop)
    }
}

/// Why a run stopped.
enum Failure<SinkError> {
    Memory,
    Sink(SinkError),
}

impl<SinkError> From<OverBudget> for Failure<SinkError> {
    fn from(_: OverBudget) -> Self {
        Self::Memory
    }
}

/// One try at the parts, on one number of threads.
struct PlanRun<'a, Open> {
    plan: &'a Plan,
    /// See [`Plan::is_for_kernel`].
    is_for_kernel: bool,
    level: VectorLevel,
    /// The kernel's share.
    budget: Budget,
    forward: ForwardEngines<'a>,
    measurer: Option<BatchMeasurer<'a>>,
    /// For each part: whether it is still to be written.
    pending: &'a [AtomicBool],
    open: Open,
}

impl<S: PartSink, Open: Fn(usize) -> Result<S, S::Error> + Sync> PlanRun<'_, Open> {
    /// Writes the pending parts of a node.
    fn visit(&self, node: &Node) -> Result<(), Failure<S::Error>> {
        let pending = node.parts.clone().filter(|&part| self.pending[part].load(Relaxed));
        let pending_hands: u64 = pending.map(|part| self.plan.hands_in(part)).sum();
        if pending_hands == 0 {
            return Ok(());
        }
        // The kernel works for every hand of a region, so it takes one only if most of them are wanted.
        let bytes = self.budget.bytes();
        let kernel = (4 * pending_hands >= 3 * node.hands).then(|| self.plan.at_once(node, bytes)).flatten();
        let prepared = kernel.and_then(|(engine, kernel)| {
            RegionBitmaps::with_kernel((engine, &kernel), &self.forward, self.level, bytes).ok()
        });
        match prepared {
            Some(bitmaps) => self.write(node, &bitmaps),
            None if !node.children.is_empty() => node.children.iter().try_for_each(|child| self.visit(child)),
            None if !self.is_for_kernel => self.write(node, &RegionBitmaps::without_kernel(&self.forward)),
            None if node.hands > 1 => self.write_in_pieces(node),
            None if self.plan.engine(&node.region) == Engine::Kernel => Err(Failure::Memory),
            None => self.write(
                node,
                &RegionBitmaps::without_kernel(&ForwardEngines::new(self.plan.rules(), self.budget, u64::MAX)),
            ),
        }
    }

    /// Writes the pending parts of a node, several at a time.
    fn write(&self, node: &Node, bitmaps: &RegionBitmaps) -> Result<(), Failure<S::Error>> {
        let (mut parts, mut nodes) = (Vec::new(), vec![node]);
        while let Some(node) = nodes.pop() {
            nodes.extend(&node.children);
            parts.extend(
                Some(node).filter(|node| node.children.is_empty() && self.pending[node.parts.start].load(Relaxed)),
            );
        }
        // Among neighbours the small parts go last, so that the threads end together.
        parts.sort_by_key(|part| part.parts.start);
        parts.rchunks_mut(NEIGHBOURS).for_each(|neighbours| neighbours.sort_by_key(|part| Reverse(part.hands)));
        parts
            .into_iter()
            .par_bridge()
            .try_for_each(|part| self.write_part(part, |hands| bitmaps.batch(self.plan.rules(), hands)))
    }

    fn write_part(
        &self,
        part: &Node,
        mut batch_of: impl FnMut(&[u32]) -> Result<Batch, OverBudget>,
    ) -> Result<(), Failure<S::Error>> {
        let mut sink = (self.open)(part.parts.start).map_err(Failure::Sink)?;
        for hands in self.batches(&part.region.hands(self.plan.pool())) {
            let mut batch = batch_of(hands)?;
            self.measurer.iter().try_for_each(|measurer| measurer.complete(&mut batch)).map_err(
                |error| match error {
                    EnumerateError::Memory(_) => Failure::Memory,
                    error => Failure::Sink(error.into()),
                },
            )?;
            sink.push(batch).map_err(Failure::Sink)?;
        }
        sink.finish().map_err(Failure::Sink)?;
        self.pending[part.parts.start].store(false, Relaxed);
        Ok(())
    }

    fn batches<'a>(&self, hands: &'a [u32]) -> impl Iterator<Item = &'a [u32]> + use<'a, S, Open> {
        hands.chunks(self.plan.batch_rows() as usize * self.plan.rules().hand_size())
    }

    /// Writes a part that the kernel cannot do at once. It is cut into smaller regions, and their rows are gathered in
    /// the part's order.
    fn write_in_pieces(&self, part: &Node) -> Result<(), Failure<S::Error>> {
        let (rules, pool) = (self.plan.rules(), self.plan.pool());
        let (hand_size, bitmap_bytes) = (rules.hand_size(), rules.targets().bitmap_bytes());
        let budget = self.budget.less(self.plan.gathering_bytes(part.hands))?;
        let hands = part.region.hands(pool);
        let in_order = hands.chunks(hand_size).collect_vec();
        let mut gathered = Batch::blank(rules, &hands);
        let mut pieces = vec![part.region.clone()];
        while let Some(piece) = pieces.pop() {
            let forward = ForwardEngines::new(rules, budget, u64::MAX);
            let Some(source) = self.prepare_piece(&piece, &forward, budget) else {
                if piece.hand_count(pool) == 1 {
                    return Err(Failure::Memory);
                }
                pieces.extend(piece.split(pool));
                continue;
            };
            for hands in self.batches(&piece.hands(pool)) {
                for (hand, row) in hands.chunks(hand_size).zip(source.batch(rules, hands)?.rows()) {
                    let at = in_order.partition_point(|earlier| *earlier < hand);
                    gathered.bitmaps[at * bitmap_bytes..][..bitmap_bytes].copy_from_slice(row.bitmap);
                    gathered.counts[at] = row.count;
                }
            }
        }
        let mut first_row = 0;
        self.write_part(part, |hands| {
            let (mut batch, rows) = (Batch::default(), first_row..first_row + hands.len() / hand_size);
            batch.extend_from(&gathered, rows.clone());
            first_row = rows.end;
            Ok(batch)
        })
    }

    /// The bitmaps of a piece, unless it should be cut further: for want of memory, or because only some of its hands
    /// are too large for the kernel's lanes.
    fn prepare_piece<'a>(
        &self,
        piece: &Region,
        forward: &'a ForwardEngines<'a>,
        budget: Budget,
    ) -> Option<RegionBitmaps<'a>> {
        if !self.plan.engine_for(&piece.least_hand(self.plan.pool())).uses_kernel() {
            return Some(RegionBitmaps::without_kernel(forward));
        }
        let (engine, kernel) = self.plan.kernel_within(piece, budget.bytes())?;
        RegionBitmaps::with_kernel((engine, &kernel), forward, self.level, budget.bytes()).ok()
    }
}
