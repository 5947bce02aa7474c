//! Computing parts. All threads work on one region at a time, the largest that fits: its size changes no row.

use super::plan::{Node, Plan, row_bytes};
use super::region::Region;
use super::source::{ExactSource, Source, tiles_of};
use super::{Batch, EnumerateError, PartSink, one_hand};
use crate::kernel::{self, Kernel, VectorLevel};
use crate::memory::Memory;
use itertools::Itertools;
use rayon::prelude::*;
use std::cmp::Reverse;

/// The bytes of rows in a batch. It stays in the cache until it is compressed. It is part of the file format.
const BATCH_BYTES: u64 = 1 << 20;

/// The most hands, and bytes of their bitmaps, that are worked on at once where parts are smaller. Doubling them
/// saves about 3% of the time.
const ROOMY_HANDS: u64 = 1 << 19;
const ROOMY_BITMAP_BYTES: u64 = 160 << 20;

/// The same for the kernel's memory in all, where a region has several hands.
const ROOMY_MEMORY: u64 = 1 << 30;

impl Plan {
    /// Computes `parts` on the current rayon pool, each into the sink that `open` gives. Stops at the first error.
    pub fn run<S: PartSink>(
        &self,
        parts: &[usize],
        budget: Memory,
        open: impl Fn(usize) -> Result<S, S::Error> + Sync,
    ) -> Result<(), S::Error> {
        self.run_at(VectorLevel::from_env()?, parts, budget, open)
    }

    /// As [`Plan::run`], at a chosen vector level.
    pub fn run_at<S: PartSink>(
        &self,
        level: VectorLevel,
        parts: &[usize],
        budget: Memory,
        open: impl Fn(usize) -> Result<S, S::Error> + Sync,
    ) -> Result<(), S::Error> {
        let mut wanted = vec![false; self.parts()];
        parts.iter().for_each(|&part| wanted[part] = true);
        let (room, exact_room) = self.share(self.room(budget)?);
        let run =
            Run { plan: self, level, budget, room, exact: ExactSource::new(self.rules(), exact_room), wanted, open };
        let result = self.roots.iter().try_for_each(|root| run.visit(root));
        run.exact.discard();
        result
    }

    /// The kernel's share of the room, and that of the exact store which follows it from region to region.
    pub(super) fn share(&self, room: u64) -> (u64, u64) {
        match kernel::suffices(self.rules()) {
            true => (room, 0),
            false => (room / 8, room - room / 8),
        }
    }

    /// The memory that listing hands and filling batches takes, beside the stores.
    pub(super) fn batch_memory(&self) -> u64 {
        let rules = self.rules();
        let largest_part = self.largest_part();
        let each = largest_part * 4 * rules.hand_size() as u64 + batch_rows(self).min(largest_part) * row_bytes(rules);
        each * rayon::current_num_threads().min(self.parts()) as u64
    }

    /// What the budget leaves for the stores.
    pub(super) fn room(&self, budget: Memory) -> Result<u64, EnumerateError> {
        budget.bytes().checked_sub(self.batch_memory()).ok_or_else(|| self.refusal(budget))
    }

    /// The kernel's work on a node, if the node is best done all at once.
    pub(super) fn at_once<'a>(&'a self, node: &'a Node, room: u64) -> Option<Kernel<'a>> {
        let bitmap_bytes = node.hands * self.rules().targets().bitmap_bytes() as u64;
        let is_roomy = node.children.is_empty() || (node.hands <= ROOMY_HANDS && bitmap_bytes <= ROOMY_BITMAP_BYTES);
        let room = if node.hands > 1 { room.min(ROOMY_MEMORY) } else { room };
        is_roomy.then(|| Kernel::new(self.rules(), &node.region))?.filter(|kernel| kernel.memory() <= room)
    }
}

fn batch_rows(plan: &Plan) -> u64 {
    (BATCH_BYTES / row_bytes(plan.rules())).max(1)
}

struct Run<'a, Open> {
    plan: &'a Plan,
    level: VectorLevel,
    budget: Memory,
    /// The kernel's share of the budget.
    room: u64,
    exact: ExactSource<'a>,
    wanted: Vec<bool>,
    open: Open,
}

impl<S: PartSink, Open: Fn(usize) -> Result<S, S::Error> + Sync> Run<'_, Open> {
    fn visit(&self, node: &Node) -> Result<(), S::Error> {
        let wanted_hands: u64 =
            node.parts.clone().filter(|&part| self.wanted[part]).map(|part| self.plan.hands_in(part)).sum();
        if wanted_hands == 0 {
            return Ok(());
        }
        let kernel = (4 * wanted_hands >= 3 * node.hands).then(|| self.plan.at_once(node, self.room)).flatten();
        match kernel.and_then(|kernel| Source::new(Some(kernel), &self.exact, self.level, self.room).ok()) {
            Some(source) => self.write(node, &source),
            None if node.children.is_empty() && kernel::suffices(self.plan.rules()) => self.write_piecewise(node),
            None if node.children.is_empty() => self.write(node, &Source::exact(&self.exact)),
            None => node.children.iter().try_for_each(|child| self.visit(child)),
        }
    }

    /// Writes the wanted parts of a node, several at a time.
    fn write(&self, node: &Node, source: &Source) -> Result<(), S::Error> {
        let (mut parts, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            pending.extend(&node.children);
            parts.extend(Some(node).filter(|node| node.children.is_empty() && self.wanted[node.parts.start]));
        }
        // Neighbours end together, so that summaries are saved as the run goes; small ones last, so that threads do too.
        parts.sort_by_key(|part| part.parts.start);
        parts.rchunks_mut(16).for_each(|neighbours| neighbours.sort_by_key(|part| Reverse(part.hands)));
        parts.into_iter().par_bridge().try_for_each(|part| {
            self.write_part(part, |hands, batch| source.fill(hands, &mut batch.bitmaps, &mut batch.counts))
        })
    }

    fn write_part(
        &self,
        part: &Node,
        mut fill: impl FnMut(&[u32], &mut Batch) -> Result<(), EnumerateError>,
    ) -> Result<(), S::Error> {
        let rules = self.plan.rules();
        let mut sink = (self.open)(part.parts.start)?;
        for hands in part.region.hands(self.plan.pool()).chunks(batch_rows(self.plan) as usize * rules.hand_size()) {
            let mut batch = Batch::blank(rules, tiles_of(rules, hands));
            fill(hands, &mut batch)?;
            sink.push(batch)?;
        }
        sink.finish()
    }

    /// Whether the kernel's lanes hold the values of a region's least hand, but not those of all its hands.
    fn is_partly_too_wide(&self, region: &Region) -> bool {
        let rules = self.plan.rules();
        let least = || one_hand(&region.least_hand(self.plan.pool()), rules.targets(), rules.arithmetic());
        Kernel::new(rules, region).is_none()
            && least().is_ok_and(|least| Kernel::new(&least, &Region::whole(&least)).is_some())
    }

    /// Writes a part that the kernel cannot do at once: piece by piece, gathering the rows in the part's order.
    fn write_piecewise(&self, part: &Node) -> Result<(), S::Error> {
        let (rules, pool) = (self.plan.rules(), self.plan.pool());
        let (hand_size, bitmap_bytes) = (rules.hand_size(), rules.targets().bitmap_bytes());
        let room = self
            .room
            .checked_sub(self.plan.gathering_memory(part.hands))
            .ok_or_else(|| self.plan.refusal(self.budget))?;
        let hands = part.region.hands(pool);
        let order = hands.chunks(hand_size).collect_vec();
        let (mut bitmaps, mut counts) = (vec![0; order.len() * bitmap_bytes], vec![0; order.len()]);
        let mut pieces: Vec<Region> = vec![part.region.clone()];
        while let Some(piece) = pieces.pop() {
            let is_one_hand = piece.hand_count(pool) == 1;
            if self.is_partly_too_wide(&piece) {
                pieces.extend(piece.split(pool));
                continue;
            }
            let (exact, budget) =
                (ExactSource::new(rules, room), if is_one_hand { room } else { room.min(ROOMY_MEMORY) });
            let source = match Source::new(Kernel::new(rules, &piece), &exact, self.level, budget) {
                Ok(source) => source,
                Err(_) if is_one_hand => return Err(self.plan.refusal(self.budget).into()),
                Err(_) => {
                    pieces.extend(piece.split(pool));
                    continue;
                }
            };
            for hands in piece.hands(pool).chunks(batch_rows(self.plan) as usize * hand_size) {
                let mut batch = Batch::blank(rules, tiles_of(rules, hands));
                source.fill(hands, &mut batch.bitmaps, &mut batch.counts)?;
                for ((hand, bitmap), count) in
                    hands.chunks(hand_size).zip(batch.bitmaps.chunks(bitmap_bytes)).zip(batch.counts)
                {
                    let row = order.partition_point(|earlier| *earlier < hand);
                    bitmaps[row * bitmap_bytes..][..bitmap_bytes].copy_from_slice(bitmap);
                    counts[row] = count;
                }
            }
        }
        let mut first_row = 0;
        self.write_part(part, |_, batch| {
            let rows = first_row..first_row + batch.counts.len();
            batch.bitmaps.copy_from_slice(&bitmaps[rows.start * bitmap_bytes..rows.end * bitmap_bytes]);
            batch.counts.copy_from_slice(&counts[rows.clone()]);
            first_row = rows.end;
            Ok(())
        })
    }
}
