//! One trooper's plan under the `cycles` strategy.
//!
//! It walks along x and then along y, so every time and coordinate is a whole number of *ticks*, an
//! hour being the common denominator of the landing's numbers.

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rayon::slice::ParallelSliceMut;

/// A position or a displacement, in ticks.
pub(super) type Point = [i128; 2];

/// A round of one-hour stops, relative to the trooper's start and to the moment when it wakes.
pub(super) struct Tour {
    /// The candidates in sorted order, and then the start.
    pub stops: Vec<Point>,
    /// When it reaches each stop.
    arrivals: Vec<i128>,
    /// The least power of its prime that the stops fit into, in hours.
    pub lap_hours: BigInt,
    /// That lap in ticks, or the largest number if it is longer.
    lap: i128,
    hour: i128,
}

impl Tour {
    /// The trooper is some dot b, and the last to wake lies at some dot a, so it visits every a - b.
    pub fn plan(snapshot: &[Point], prime: u32, hour: i128) -> Self {
        let dots = snapshot.iter().sorted().dedup().collect_vec();
        // The differences are symmetric about the start, so only the greater half is sorted.
        let mut ahead = dots.iter().tuple_combinations().map(|(b, a)| [a[0] - b[0], a[1] - b[1]]).collect_vec();
        ahead.par_sort_unstable();
        ahead.dedup();
        let behind = ahead.iter().rev().map(|&[x, y]| [-x, -y]);
        let stops = behind.chain(ahead.iter().copied()).chain([[0, 0]]).collect_vec();

        let (mut at, mut clock) = ([0, 0], 0);
        let arrive = |&stop: &Point| {
            clock += (stop[0] - at[0]).abs() + (stop[1] - at[1]).abs() + hour;
            at = stop;
            clock - hour
        };
        let arrivals = stops.iter().map(arrive).collect();
        let mut lap_hours = BigInt::from(prime);
        while &lap_hours * hour < clock.into() {
            lap_hours *= prime;
        }
        Self { stops, arrivals, lap: (&lap_hours * hour).to_i128().unwrap_or(i128::MAX), lap_hours, hour }
    }

    /// Where the trooper is, `awake` ticks after waking.
    pub fn position(&self, awake: i128) -> Point {
        let time = awake % self.lap;
        let next = self.arrivals.partition_point(|&arrival| arrival <= time);
        let (from, left) =
            next.checked_sub(1).map_or(([0, 0], 0), |last| (self.stops[last], self.arrivals[last] + self.hour));
        let to = self.stops.get(next).unwrap_or(&from);
        let mut walked = (time - left).max(0);
        [0, 1].map(|axis| {
            let leg = (to[axis] - from[axis]).clamp(-walked, walked);
            walked -= leg.abs();
            from[axis] + leg
        })
    }

    /// When it first stops at `point`, if it does.
    pub fn arrival(&self, point: Point) -> Option<i128> {
        let last = self.stops.len() - 1;
        let stop = if point == [0, 0] { Some(last) } else { self.stops[..last].binary_search(&point).ok() };
        stop.map(|stop| self.arrivals[stop])
    }
}
