//! A lower bound on the size of a cover, by Lagrangian relaxation.
//!
//! Give each target a weight of 0 or more, and call the weight of a set's targets its *load*. The loads of a cover's
//! sets add up to at least the weight of all targets. Each load is at most 1 plus its *excess* over 1. So a cover has
//! at least as many sets as the weight of all targets, less the excess of all sets. That holds for any weights, and
//! the search only looks for good ones. It weighs only the rarest targets, which are those that force picks.

use crate::query::bits;
use crate::query::set_index::SetIndex;
use itertools::Itertools;

/// The most pairs of a weighed target and a set that holds it.
const MOST_PAIRS: usize = 1 << 20;

/// The memory that those pairs take.
pub const BYTES: u64 = (2 * MOST_PAIRS * size_of::<u32>()) as u64;

/// The pairs and sets to visit, over all rounds: about a quarter of a second.
const WORK: usize = 300_000_000;

/// A small problem has its best weights long before this many rounds.
const MOST_ROUNDS: usize = 3000;

/// How much of a round's direction is new. Keeping the rest of the last one's stops the weights from zigzagging.
const NEW_DIRECTION: f64 = 0.06;

/// Far more than the error of adding up the weights.
const ROUNDING: f64 = 1e-6;

/// Weights on some targets.
#[derive(Default)]
pub struct TargetWeights {
    /// A target's bit, and its weight.
    targets: Vec<(usize, f64)>,
    excess: f64,
}

impl TargetWeights {
    /// Weights that give a high bound. A cover of `known_size` sets is known.
    pub fn new(index: &SetIndex, known_size: usize) -> Self {
        let targets = worth_weighing(index);
        let (mut sets, mut ends) = (Vec::new(), vec![0]);
        for &target in &targets {
            sets.extend(index.holding(target).map(|set| set as u32));
            ends.push(sets.len());
        }
        let holding = || ends.array_windows().map(|&[start, end]| &sets[start..end]);
        let mut loads = vec![0.0; index.sets.len()];
        let weigh = |weights: &[f64], loads: &mut [f64]| {
            loads.fill(0.0);
            for (sets, weight) in holding().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                sets.iter().for_each(|&set| loads[set as usize] += weight);
            }
            loads.iter().map(|load| (load - 1.0).max(0.0)).sum::<f64>()
        };

        // Start with weights that leave no set an excess.
        weigh(&vec![1.0; targets.len()], &mut loads);
        let fair = |sets: &[u32]| 1.0 / sets.iter().map(|&set| loads[set as usize]).fold(1.0, f64::max);
        let mut best = holding().map(fair).collect_vec();
        let mut best_excess = weigh(&best, &mut loads);
        let mut bound = best.iter().sum::<f64>() - best_excess;
        let (mut direction, mut tried, mut step) = (vec![1.0; targets.len()], best.clone(), 0.1);
        for _ in 0..(WORK / (2 * sets.len() + loads.len())).min(MOST_ROUNDS) {
            if round_up(bound) >= known_size {
                break;
            }
            let movable = direction.iter().zip(&best).filter(|&(&way, &weight)| way > 0.0 || weight > 0.0);
            let length = movable.map(|(way, _)| way * way).sum::<f64>().max(ROUNDING);
            let scale = step * (known_size as f64 - bound) / length;
            for ((tried, best), way) in tried.iter_mut().zip(&best).zip(&direction) {
                *tried = (best + scale * way).clamp(0.0, 1.0);
            }
            let excess = weigh(&tried, &mut loads);
            // More weight raises the bound by 1, less 1 for each set that holds the target and has an excess.
            for (way, sets) in direction.iter_mut().zip(holding()) {
                let slope = 1.0 - sets.iter().filter(|&&set| loads[set as usize] > 1.0).count() as f64;
                *way += NEW_DIRECTION * (slope - *way);
            }
            let tried_bound = tried.iter().sum::<f64>() - excess;
            // Steps grow while they help, and shrink while they do not.
            if tried_bound > bound {
                best.copy_from_slice(&tried);
                (bound, best_excess, step) = (tried_bound, excess, (step * 1.15).min(2.0));
            } else {
                step = (step * 0.91).max(1e-4);
            }
        }
        Self { targets: targets.into_iter().zip(best).filter(|target| target.1 > 0.0).collect(), excess: best_excess }
    }

    /// The number of targets that have a weight.
    pub fn targets(&self) -> usize {
        self.targets.len()
    }

    /// No fewer sets than this hold all the targets of a bitmap between them.
    pub fn least_sets(&self, bitmap: &[u8]) -> usize {
        let weights = self.targets.iter().map(|&(bit, weight)| weight * f64::from(bits::bit(bitmap, bit)));
        round_up(weights.sum::<f64>() - self.excess)
    }
}

/// The rarest targets, as many as fit. A set that alone holds a target is in every cover, so its other targets force
/// nothing.
fn worth_weighing(index: &SetIndex) -> Vec<usize> {
    let (mut targets, mut pairs, mut forced) = (Vec::new(), 0, vec![0; index.sets[0].bitmap.len()]);
    for target in index.rarest_first.iter().map(|&(target, _)| target as usize) {
        let holders = index.holders[target] as usize;
        if holders == 0 || bits::bit(&forced, target) == 1 {
            continue;
        }
        pairs += holders;
        if pairs > MOST_PAIRS {
            break;
        }
        targets.push(target);
        for set in index.holding(target).take(usize::from(holders == 1)) {
            bits::combine(&mut forced, &index.sets[set].bitmap, |ours, theirs| ours | theirs);
        }
    }
    targets
}

fn round_up(bound: f64) -> usize {
    (bound - ROUNDING).ceil() as usize
}
