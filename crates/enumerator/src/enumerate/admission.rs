//! Whether a run fits its budget, on how many threads, and how the engines share the memory. A run and its forecast
//! both ask here.

use super::plan::{Node, Plan};
use crate::engine::Engine;
use crate::engine::vector::Kernel;
use crate::memory::{Budget, OverBudget, USUAL_SHARE_BYTES};
use crate::rules::{Hand, Region, Rules};

/// The most hands, and bytes of their bitmaps, that are worked on at once where parts are smaller. Doubling them
/// saves about 3% of the time.
const MOST_HANDS_AT_ONCE: u64 = 1 << 19;
const MOST_BITMAP_BYTES_AT_ONCE: u64 = 160 << 20;

/// The same for all of the kernel's memory, where a region has several hands.
const MOST_BYTES_AT_ONCE: u64 = 1 << 30;

/// A thread's stack, its buffers in the kernel, and what the allocator keeps for it.
const THREAD_BYTES: u64 = 500_000;

/// The kernel's real memory for one hand is within this factor of what its cost model expects, either way.
pub const MODEL_ERROR: u64 = 3;

/// A hand that takes more than this has lists of many megabytes, which grow by being copied.
const LARGE_HAND_BYTES: u64 = 16 << 20;

/// Where the forward engine works too, the kernel gets one of this many shares of the memory.
const KERNEL_SHARES: usize = 8;

/// Where pairs are measured too, the bitmaps get one of this many shares of the memory.
const BITMAP_SHARES: usize = 4;

/// The heaviest hand is looked for in this many of the last regions that quotas make, since those have the largest
/// tiles.
const LAST_ROOTS: usize = 4;

impl Plan {
    /// The number of threads on which to start a run, with a budget that knows their cost. Refuses a run that has no
    /// chance to fit.
    pub(super) fn admit(&self, budget: Budget) -> Result<(usize, Budget), OverBudget> {
        let budget = budget.with_thread_cost(THREAD_BYTES + self.part_bytes_in_hand());
        let least = self.heaviest_hand_bytes().map_or(0, |bytes| bytes.known + bytes.expected / MODEL_ERROR);
        let for_bitmaps = self.bitmaps_and_measures(budget.after_threads(1)).0;
        if for_bitmaps.less(least.saturating_add(self.least_gathering_bytes())).is_err() {
            return Err(self.refusal(budget));
        }
        if let Some(bytes) = self.heaviest_hand_bytes().filter(|bytes| bytes.expected > LARGE_HAND_BYTES) {
            budget.free_large_buffers_near(bytes.safe);
        }
        // Threads may take half of the memory. Smaller regions share less work, so more threads would gain nothing.
        let threads = match self.is_for_kernel() && self.measures().is_empty() {
            true => budget.share(2).threads(0),
            false => budget.threads(USUAL_SHARE_BYTES),
        };
        Ok((threads, budget))
    }

    /// The error for a budget that is too small. It names one that will do, where that can be known.
    pub(super) fn refusal(&self, budget: Budget) -> OverBudget {
        let work = match self.heaviest_hand_bytes() {
            Some(bytes) => {
                Some(bytes.safe).filter(|&safe| safe < MOST_BYTES_AT_ONCE.max(bytes.expected * MODEL_ERROR * 2))
            }
            None => self.is_usual().then_some(USUAL_SHARE_BYTES),
        };
        let needed = work.map(|work| work.saturating_add(self.least_gathering_bytes()));
        let needed = needed.filter(|_| self.measures().is_empty() || self.is_usual());
        let with_measures =
            needed.map(|bytes| if self.measures().is_empty() { bytes } else { bytes.max(USUAL_SHARE_BYTES) });
        let for_bitmaps = self.bitmaps_and_measures(budget.after_threads(1)).0;
        with_measures.and_then(|bytes| for_bitmaps.less(bytes).err()).unwrap_or(budget.exceeded())
    }

    /// Whether the exact engines are known to do each hand in a usual share of memory.
    fn is_usual(&self) -> bool {
        self.rules().hand_size() <= if self.rules().arithmetic().ops.is_basic() { 6 } else { 2 }
    }

    /// Whether the kernel does all the work, apart from any hands whose values are too large for its lanes.
    pub fn is_for_kernel(&self) -> bool {
        let is_all_kernel = || self.roots.iter().all(|root| self.engine(&root.region) == Engine::Kernel);
        match self.rules().arithmetic().cap() {
            None => self.engine_for(&self.roots[0].region.least_hand(self.pool())) == Engine::Kernel,
            Some(_) => is_all_kernel(),
        }
    }

    /// The share of a budget that is for the bitmaps, and the share for the measures.
    pub(super) fn bitmaps_and_measures(&self, budget: Budget) -> (Budget, Budget) {
        let bitmaps = if self.measures().is_empty() { budget } else { budget.share(BITMAP_SHARES) };
        (bitmaps, budget.after(bitmaps.bytes()))
    }

    /// The kernel's share of a budget, and that of the forward engines which follow it from region to region.
    pub(super) fn shares(&self, budget: Budget) -> (Budget, Budget) {
        let kernel = if self.is_for_kernel() { budget } else { budget.share(KERNEL_SHARES) };
        (kernel, budget.after(kernel.bytes()))
    }

    /// The kernel's work on a node's whole region, or `None` if the region is better split.
    pub(super) fn at_once<'a>(&'a self, node: &'a Node, bytes: u64) -> Option<(Engine, Kernel<'a>)> {
        let bitmap_bytes = node.hands * self.rules().targets().bitmap_bytes() as u64;
        let is_modest = node.hands <= MOST_HANDS_AT_ONCE && bitmap_bytes <= MOST_BITMAP_BYTES_AT_ONCE;
        (is_modest || node.children.is_empty()).then(|| self.kernel_within(&node.region, bytes))?
    }

    /// The kernel's work on a region, if it is worth starting within `bytes`. A lone hand cannot be split, so it always
    /// is.
    pub(super) fn kernel_within<'a>(&'a self, region: &'a Region, bytes: u64) -> Option<(Engine, Kernel<'a>)> {
        let engine = Some(self.engine(region)).filter(|engine| engine.uses_kernel())?;
        let kernel = Kernel::new(self.rules(), region);
        let most = match region.hand_count(self.pool()) {
            1 => bytes.saturating_mul(MODEL_ERROR),
            _ => bytes.min(MOST_BYTES_AT_ONCE),
        };
        (kernel.memory().expected() <= most).then_some((engine, kernel))
    }

    /// What a thread holds of the part that it is writing: the list of its hands, and one batch.
    fn part_bytes_in_hand(&self) -> u64 {
        let (hands, listed_hand) = (self.largest_part(), (size_of::<u32>() * self.rules().hand_size()) as u64);
        hands * listed_hand + self.batch_rows().min(hands) * self.row_bytes()
    }

    /// The memory in which a part of so many hands is gathered from smaller regions.
    pub(super) fn gathering_bytes(&self, hands: u64) -> u64 {
        if hands > 1 { hands * (self.row_bytes() + size_of::<&[u32]>() as u64) } else { 0 }
    }

    pub(super) fn least_gathering_bytes(&self) -> u64 {
        if self.is_for_kernel() { self.gathering_bytes(self.largest_part()) } else { 0 }
    }

    /// The rules of each hand that may take the most memory.
    pub(super) fn heaviest_hands(&self) -> impl Iterator<Item = Rules> {
        let hands = self.roots.iter().rev().take(LAST_ROOTS).map(|root| root.region.largest_hand(self.pool()));
        hands.filter_map(|hand| {
            Rules::of_hand(&Hand::new(hand).ok()?, self.rules().targets(), *self.rules().arithmetic()).ok()
        })
    }

    /// The kernel's memory for the heaviest hand, unless that hand needs an exact engine.
    pub(super) fn heaviest_hand_bytes(&self) -> Option<HandBytes> {
        let of_hand = |rules: Rules| {
            let region = Region::whole(&rules);
            (self.engine_for(&region.largest_hand(rules.pool().stacks())) == Engine::Kernel).then(|| {
                let kernel = Kernel::new(&rules, &region);
                let (known, memory) = (kernel.memory().known(), kernel.memory());
                let safe = (memory.expected_if_all_exact() - known).saturating_mul(MODEL_ERROR).saturating_add(known);
                HandBytes { known, expected: memory.expected() - known, safe: safe.saturating_add(THREAD_BYTES) }
            })
        };
        self.heaviest_hands().map(of_hand).collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|bytes| bytes.safe)
    }
}

/// The kernel's memory for one hand.
#[derive(Clone, Copy)]
pub struct HandBytes {
    /// What does not depend on the values.
    pub known: u64,
    /// What the values are expected to add.
    pub expected: u64,
    /// Enough for both, even if the model errs and a partial pass does not finish the hand.
    pub safe: u64,
}
