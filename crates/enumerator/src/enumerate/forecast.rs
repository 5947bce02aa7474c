//! The memory and the time that a run will take, scaled up from samples.

use super::admission::MODEL_ERROR;
use super::batch::Batch;
use super::error::EnumerateError;
use super::plan::{Node, Plan};
use super::sample::{MOST_BYTES, Sample};
use crate::engine::exact::forward::CacheKind;
use crate::engine::vector::{Kernel, VectorLevel};
use crate::memory::{Budget, Memory, OverBudget};
use crate::rules::Region;
use std::panic::resume_unwind;
use std::time::Duration;

/// The places in the pool that a forecast samples, evenly spaced.
const PLACES: u64 = 6;

/// What a run is expected to take. A figure is `None` where one hand is too much for a quick sample.
#[derive(Clone, Debug, Default)]
pub struct Forecast {
    /// The threads that the budget has room for, and that the machine can run at once.
    pub threads: usize,
    /// The peak memory of the process.
    pub memory: Option<Memory>,
    /// The wall time of all the parts, without the sinks' own.
    pub time: Option<Duration>,
    /// Rows from several places, to size files by.
    pub rows: Batch,
}

/// What the hands around one place take.
struct PlaceCost {
    seconds_per_hand: f64,
    bytes: u64,
}

impl Plan {
    /// Forecasts [`Plan::run`] on the current rayon pool, or gives the refusal that it would give.
    pub fn forecast(&self, budget: impl Into<Budget>) -> Result<Forecast, EnumerateError> {
        let (level, (threads, budget)) = (VectorLevel::from_env()?, self.admit(budget.into())?);
        let places = PLACES.min(self.hands());
        let paths =
            Vec::from_iter((0..places).map(|place| self.path_to(self.hands() * (2 * place + 1) / (2 * places))));
        budget.on_threads(1, |budget| self.try_heaviest_hands(level, budget)).map_err(|_| self.refusal(budget))?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(threads);
        let Some(samples) = self.samples(&paths, level, budget, cores) else {
            return Ok(Forecast { threads: cores, ..Forecast::default() });
        };
        let (mut samples, for_measures) = (samples, self.bitmaps_and_measures(budget.after_threads(threads)).1);
        let mut costs = budget.on_threads(threads, |budget| {
            let budget = self.bitmaps_and_measures(budget).0;
            Vec::from_iter(paths.iter().zip(&samples).map(|(path, sample)| self.cost(path, sample, budget)))
        });
        let mut kept_bytes = 0;
        for (cost, sample) in costs.iter_mut().zip(&mut samples).filter(|_| !self.measures().is_empty()) {
            let Some(measuring) = self.measuring_cost(&sample.rows, for_measures)? else {
                return Ok(Forecast { threads: cores, ..Forecast::default() });
            };
            cost.seconds_per_hand += measuring.seconds_per_hand;
            (kept_bytes, sample.rows) = (kept_bytes + measuring.bytes / places, measuring.rows);
        }
        let bytes = costs.iter().map(|cost| cost.bytes).max().unwrap_or(0);
        let memory = budget.after_threads(threads).expected_peak(bytes + kept_bytes);
        let seconds = costs.iter().map(|cost| cost.seconds_per_hand).sum::<f64>() / places as f64 * self.hands() as f64;
        // The kernel shares even one hand among threads, and the other engines do not.
        let busy =
            if self.is_for_kernel() && self.measures().is_empty() { cores } else { cores.min(self.hands() as usize) };
        let mut rows = Batch::default();
        samples.into_iter().for_each(|sample| rows.append(sample.rows));
        Ok(Forecast {
            threads: cores,
            memory: Some(memory),
            time: Duration::try_from_secs_f64(seconds / busy as f64).ok(),
            rows,
        })
    }

    /// A sample of the part at the end of each path. Each is taken on one thread, and several at once if they fit.
    fn samples(&self, paths: &[Vec<&Node>], level: VectorLevel, budget: Budget, cores: usize) -> Option<Vec<Sample>> {
        let at_once = budget.threads_up_to(cores, MOST_BYTES);
        let take = |paths: &[Vec<&Node>]| {
            budget.share(at_once).on_threads(1, |budget| {
                paths
                    .iter()
                    .map(|path| self.sample(path.last()?.region.clone(), level, budget))
                    .collect::<Option<Vec<_>>>()
            })
        };
        std::thread::scope(|scope| {
            let (ours, others) = paths.split_at(paths.len().div_ceil(at_once));
            let others = Vec::from_iter(others.chunks(ours.len()).map(|paths| scope.spawn(|| take(paths))));
            let others = others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            Some([take(ours)].into_iter().chain(others).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    /// Where the cost model cannot tell whether the heaviest hand fits the kernel, finds out by computing it.
    fn try_heaviest_hands(&self, level: VectorLevel, budget: Budget) -> Result<(), OverBudget> {
        let room = budget.less(self.least_gathering_bytes())?;
        let is_in_doubt = self.heaviest_hand_bytes().is_some_and(|bytes| bytes.safe > room.bytes());
        for rules in self.heaviest_hands().filter(|_| is_in_doubt) {
            Kernel::new(&rules, &Region::whole(&rules)).prepare(level, room.bytes()).map_err(|_| room.exceeded())?;
        }
        Ok(())
    }

    /// Scales a sample to the region in which a run would compute it.
    fn cost(&self, path: &[&Node], sample: &Sample, budget: Budget) -> PlaceCost {
        let (kernel_budget, forward_budget) = self.shares(budget);
        let (kernel, forward) =
            (self.kernel_cost(path, sample, kernel_budget), self.forward_cost(sample, forward_budget));
        PlaceCost {
            seconds_per_hand: kernel.seconds_per_hand + forward.seconds_per_hand + sample.hand_seconds,
            bytes: kernel.bytes + forward.bytes,
        }
    }

    fn kernel_cost(&self, path: &[&Node], sample: &Sample, budget: Budget) -> PlaceCost {
        let of = |kernel: &Kernel| {
            let memory = kernel.memory();
            let ratio = sample.kernel_row_ratio.max(1.0 / MODEL_ERROR as f64);
            PlaceCost {
                seconds_per_hand: sample.kernel_seconds * kernel.work_per_hand() / sample.kernel_work,
                bytes: memory.known() + (ratio * (memory.expected() - memory.known()) as f64) as u64,
            }
        };
        if let Some((_, kernel)) = path.iter().find_map(|node| self.at_once(node, budget.bytes())) {
            return of(&kernel);
        }
        let (part, pool) = (path[path.len() - 1], self.pool());
        let (gathering, mut piece) = (self.gathering_bytes(part.hands), part.region.clone());
        while self.is_for_kernel() && piece.hand_count(pool) > 1 {
            piece = piece.split(pool).into_iter().max_by_key(|piece| piece.hand_count(pool)).unwrap_or(piece);
            if let Some((_, kernel)) = self.kernel_within(&piece, budget.after(gathering).bytes()) {
                let cost = of(&kernel);
                return PlaceCost { bytes: cost.bytes + gathering, ..cost };
            }
        }
        PlaceCost { seconds_per_hand: 0.0, bytes: 0 }
    }

    /// A row is built once if its cache holds all that the run needs, and else about as often as in the sample.
    fn forward_cost(&self, sample: &Sample, budget: Budget) -> PlaceCost {
        let sub_hands = Region::whole(self.rules()).sub_hand_counts(self.pool());
        let (threads, scale) = (rayon::current_num_threads(), self.hands() as f64 / sample.hands as f64);
        let (mut sampled, mut built, mut kept) = (0.0, 0.0, 0.0);
        for cache in CacheKind::ALL {
            let rows = || sample.forward_rows.iter().filter(|((of, _), _)| *of == cache);
            let in_sample: f64 = rows().map(|&(_, (_, bytes))| bytes as f64).sum();
            let in_all = |&((_, size), (count, bytes)): &((_, usize), (u64, u64))| {
                bytes as f64 * scale.min(sub_hands[size] as f64 / count as f64)
            };
            let (needed, limit) =
                (rows().map(in_all).sum::<f64>(), cache.limit(budget.share(threads).bytes() as usize, threads) as f64);
            sampled += in_sample;
            built += if needed <= limit { needed } else { in_sample * scale };
            kept += needed.min(limit) * if cache == CacheKind::Own { threads as f64 } else { 1.0 };
        }
        let seconds = if sampled > 0.0 { sample.row_seconds * built / sampled } else { 0.0 };
        PlaceCost { seconds_per_hand: seconds / self.hands() as f64, bytes: kept as u64 }
    }

    /// The nodes that hold the hand with this place in the order of parts, from a root down to a part.
    fn path_to(&self, mut hand: u64) -> Vec<&Node> {
        let (mut path, mut nodes) = (Vec::new(), &self.roots);
        while let Some(node) = nodes.iter().find(|node| hand.checked_sub(node.hands).map(|rest| hand = rest).is_none())
        {
            path.push(node);
            nodes = &node.children;
        }
        path
    }
}
