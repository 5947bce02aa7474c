//! The first moment at which several repeating waits overlap.
//!
//! An overlap begins when one of the waits does, so its time is a whole number of hours plus one of a
//! few fractions. For each fraction, a one-hour wait fixes the whole number modulo its lap, and the
//! Chinese remainder theorem joins those. A longer wait allows a run of remainders, which is met by
//! leaping along the progression that the theorem gives.

use crate::riddles::RiddleError;
use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Zero};
use rayon::prelude::*;

/// The most leaps among long waits. Each trooper that starts at the meeting point about doubles them.
const MAX_LEAPS: u32 = 1_000_000;

/// A wait that repeats. It includes its first moment and not its last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// When it first begins.
    pub first: BigRational,
    /// How long it lasts: an hour or more.
    pub hours: BigRational,
    /// The hours from one beginning to the next.
    pub lap: BigInt,
}

impl Schedule {
    /// When the wait that is under way at `time` ends.
    pub(super) fn end(&self, time: &BigRational) -> BigRational {
        ((time - &self.first) / &self.lap).floor() * &self.lap + &self.first + &self.hours
    }
}

/// The whole numbers that are `least` to `least + count - 1`, modulo `lap`.
struct Run<'a> {
    least: BigInt,
    count: BigInt,
    lap: &'a BigInt,
}

impl Run<'_> {
    /// The fewest strides that take `number` into the run.
    fn strides(&self, number: &BigInt, stride: &BigInt) -> Option<BigInt> {
        let past = (number - &self.least).mod_floor(self.lap);
        if past < self.count {
            return Some(BigInt::zero());
        }
        let low = self.lap - past;
        first_multiple(&(stride % self.lap), self.lap, &low, &(&low + &self.count - 1))
    }
}

/// The least k for which `k * step` lies in `low..=high` modulo `modulus`, where `0 < low <= high < modulus`.
///
/// If the first lap steps over the range, the number of laps answers the same question with `modulus` as
/// the step and `step` as the modulus, as in Euclid's algorithm.
fn first_multiple(step: &BigInt, modulus: &BigInt, low: &BigInt, high: &BigInt) -> Option<BigInt> {
    if step.is_zero() {
        return None;
    }
    let k = low.div_ceil(step);
    if &k * step <= *high {
        return Some(k);
    }
    let laps = first_multiple(&(modulus % step), step, &(-high).mod_floor(step), &(-low).mod_floor(step))?;
    Some((low + laps * modulus).div_ceil(step))
}

/// The first moment from `from` on at which every wait is under way, if there is one.
pub fn first_overlap(schedules: &[Schedule], from: &BigRational) -> Result<Option<BigRational>, RiddleError> {
    let from = schedules.iter().map(|schedule| &schedule.first).fold(from, Ord::max);
    let beginnings = schedules.iter().map(|schedule| &schedule.first).chain([from]);
    let fractions = beginnings.map(|time| time - time.floor()).unique().collect_vec();
    let firsts = fractions.par_iter().map(|fraction| first_with_fraction(schedules, from, fraction));
    Ok(firsts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().min())
}

fn first_with_fraction(
    schedules: &[Schedule],
    from: &BigRational,
    fraction: &BigRational,
) -> Result<Option<BigRational>, RiddleError> {
    let next_whole = |time: &BigRational| (time - fraction).ceil().to_integer();
    let runs = schedules.iter().map(|Schedule { first, hours, lap }| {
        let least = next_whole(first);
        Run { count: next_whole(&(first + hours)) - &least, least, lap }
    });
    let (single, long): (Vec<_>, Vec<_>) = runs.partition(|run| run.count.is_one());

    let (mut whole, mut period) = (next_whole(from), BigInt::one());
    for run in single {
        let Some(strides) = run.strides(&whole, &period) else { return Ok(None) };
        whole += strides * &period;
        period *= run.lap / (&period % run.lap).gcd(run.lap);
    }

    // Counting periods from `whole` keeps the numbers in this loop as small as the laps.
    let long = long.iter().map(|run| (run, whole.mod_floor(run.lap), &period % run.lap)).collect_vec();
    let repeat = long.iter().fold(BigInt::one(), |repeat, (run, ..)| repeat.lcm(run.lap));
    let mut periods = BigInt::zero();
    for _ in 0..MAX_LEAPS {
        let mut needs = long.iter().map(|(run, start, stride)| run.strides(&(start + &periods * stride), stride));
        match needs.find(|strides| *strides != Some(BigInt::zero())) {
            None => return Ok(Some(fraction + (whole + periods * period))),
            Some(Some(strides)) if periods < repeat => periods += strides,
            Some(_) => return Ok(None),
        }
    }
    Err(RiddleError::Invalid(format!(
        "{} troopers start at the meeting point, and the first overlap of their waits is not among the first {MAX_LEAPS} \
         tried; let fewer share that start",
        long.len()
    )))
}
