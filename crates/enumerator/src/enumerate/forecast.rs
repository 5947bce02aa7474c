//! The memory and the time that a run will take, known before it starts.

use super::plan::{Node, Plan, row_bytes};
use super::region::Region;
use super::source::{ExactSource, Source, tiles_of};
use super::{Batch, EnumerateError, one_hand};
use crate::kernel::{self, Kernel, VectorLevel};
use crate::memory::Memory;
use crate::rules::Rules;
use std::time::{Duration, Instant};

/// The places in the pool that a forecast looks at, evenly spaced.
const PLACES: u64 = 4;

/// The kernel's memory for one sample. Smaller regions share less, and so overstate the time.
const SAMPLE_MEMORY: u64 = 32 << 20;

/// The most hands in one sample.
const SAMPLE_HANDS: u64 = 1 << 15;

/// The time after which a sample fills no more bitmaps.
const SAMPLE_TIME: Duration = Duration::from_millis(40);

/// What the exact store is expected to cache: at least, for each hand, and at most. It keeps to any budget that holds
/// one hand's rows.
const EXACT_MEMORY: [u64; 3] = [64 << 20, 10 << 10, 1500 << 20];

/// A suggested budget is three times a small hand's estimate, and adds no more than twice this to a large one's.
const SPARE_MEMORY: u64 = 1 << 30;

impl Plan {
    /// The expected peak memory of [`Plan::run`] on the current rayon pool, or the refusal that it would give.
    pub fn peak_memory(&self, budget: Memory) -> Result<Memory, EnumerateError> {
        let room = self.room(budget)?;
        if self.least_room() > room {
            return Err(self.refusal(budget));
        }
        let [least, each, most] = EXACT_MEMORY;
        let (room, exact_room) = self.share(room);
        let exact = self.hands().saturating_mul(each).clamp(least, most).min(exact_room);
        let peak_at = |place: u64| {
            let mut path = self.path_to(self.hands() * place / PLACES);
            let piecewise = if exact_room == 0 { room } else { 0 };
            exact + path.find_map(|node| self.at_once(node, room)).map_or(piecewise, |kernel| kernel.memory())
        };
        Ok(Memory::from_bytes(self.batch_memory() + (0..PLACES).map(peak_at).max().unwrap_or(0)))
    }

    /// Computes a little of the job: the estimated time of all of it on one thread, and rows to size files by.
    pub fn sample(&self, budget: Memory) -> Result<(Duration, Batch), EnumerateError> {
        let (mut seconds, mut rows) = (0.0, Batch::default());
        let places = PLACES.min(self.hands());
        for place in 0..places {
            let part =
                self.path_to(self.hands() * (2 * place + 1) / (2 * places)).last().map(|part| part.region.clone());
            let region = part.unwrap_or_else(|| self.roots[0].region.clone());
            seconds += seconds_per_hand(self.rules(), region, budget, &mut rows)? * rayon::current_num_threads() as f64;
        }
        Ok((Duration::from_secs_f64(seconds / places as f64 * self.hands() as f64), rows))
    }

    /// The error for a budget that is too small. It names one with room to spare, since a hand's values are only
    /// estimated; a budget that seemed enough is doubled.
    pub(super) fn refusal(&self, budget: Memory) -> EnumerateError {
        let (hand, is_exact) = self.heaviest_hand();
        let spare = if is_exact { EXACT_MEMORY[0] } else { hand.min(SPARE_MEMORY).saturating_mul(2) };
        let least = self.batch_memory().saturating_add(self.least_room());
        let needed =
            if least > budget.bytes() { least.saturating_add(spare) } else { budget.bytes().saturating_mul(2) };
        EnumerateError::Memory { needed: Memory::from_bytes(needed), budget }
    }

    /// The memory in which a part of so many hands is gathered from pieces.
    pub(super) fn gathering_memory(&self, hands: u64) -> u64 {
        hands * (row_bytes(self.rules()) + 16)
    }

    /// The least room in which the heaviest part can be done, at once or a hand at a time.
    fn least_room(&self) -> u64 {
        let gathers = kernel::suffices(self.rules()) && self.largest_part() > 1;
        self.heaviest_hand().0.saturating_add(if gathers { self.gathering_memory(self.largest_part()) } else { 0 })
    }

    /// The memory that the kernel must have for the heaviest hand, and whether that hand needs the exact store.
    fn heaviest_hand(&self) -> (u64, bool) {
        let rules = self.rules();
        let heaviest = self.roots.iter().rev().take(PLACES as usize).map(|root| root.region.largest_hand(self.pool()));
        let alone = heaviest.filter_map(|hand| one_hand(&hand, rules.targets(), rules.arithmetic()).ok());
        let memory = |rules: Rules| {
            Kernel::new(&rules, &Region::whole(&rules))
                .filter(|_| kernel::suffices(&rules))
                .map(|kernel| kernel.memory())
        };
        alone
            .map(memory)
            .fold((0, false), |(most, is_exact), memory| (most.max(memory.unwrap_or(0)), is_exact || memory.is_none()))
    }

    /// The nodes that hold the hand with this place in the order of parts, from a root down to a part.
    fn path_to(&self, mut hand: u64) -> impl Iterator<Item = &Node> {
        let mut nodes = &self.roots;
        std::iter::from_fn(move || {
            let node = nodes.iter().find(|node| hand.checked_sub(node.hands).map(|rest| hand = rest).is_none())?;
            nodes = &node.children;
            Some(node)
        })
    }
}

/// The kernel's memory for a region, or nothing if the exact store takes it.
fn kernel_memory(rules: &Rules, region: &Region) -> u64 {
    Kernel::new(rules, region).map_or(0, |kernel| kernel.memory())
}

/// Times some hands of a region, and appends their rows.
fn seconds_per_hand(
    rules: &Rules,
    mut region: Region,
    budget: Memory,
    rows: &mut Batch,
) -> Result<f64, EnumerateError> {
    let (pool, hand_size) = (rules.pool().stacks(), rules.hand_size());
    while region.hand_count(pool) > if kernel_memory(rules, &region) > SAMPLE_MEMORY { 1 } else { SAMPLE_HANDS } {
        region = region.split(pool).into_iter().max_by_key(|piece| piece.hand_count(pool)).unwrap_or(region);
    }
    let tiles = region.largest_hand(pool);
    if kernel_memory(rules, &region) > 4 * SAMPLE_MEMORY && hand_size > 8 {
        // One hand is too much for a sample. Time grows much as memory does, so scale up from a tile fewer.
        let smaller = one_hand(&tiles[..hand_size - 1], rules.targets(), rules.arithmetic())?;
        let (whole, mut row) = (Region::whole(&smaller), Batch::default());
        let scale = kernel_memory(rules, &region) as f64 / kernel_memory(&smaller, &whole) as f64;
        let seconds = seconds_per_hand(&smaller, whole, budget, &mut row)?;
        rows.append(Batch { tiles, ..row });
        return Ok(seconds * scale);
    }
    let start = Instant::now();
    let exact = ExactSource::new(rules, budget.bytes());
    let source = Source::new(Kernel::new(rules, &region), &exact, VectorLevel::from_env()?, budget.bytes());
    let source = source.unwrap_or_else(|_| Source::exact(&exact));
    let (hands, shared) = (region.hands(pool), start.elapsed());
    let (mut rest, mut filled) = (hands.as_slice(), 0);
    while !rest.is_empty() && (filled == 0 || start.elapsed() < shared + SAMPLE_TIME) {
        let (hands, later) = rest.split_at(rest.len().min((3 * filled + 1) * hand_size));
        let mut batch = Batch::blank(rules, tiles_of(rules, hands));
        source.fill(hands, &mut batch.bitmaps, &mut batch.counts)?;
        (rest, filled) = (later, filled + batch.counts.len());
        if rows.bitmaps.len() < 1 << 20 {
            rows.append(batch);
        }
    }
    Ok(shared.as_secs_f64() / (hands.len() / hand_size) as f64
        + (start.elapsed() - shared).as_secs_f64() / filled as f64)
}
