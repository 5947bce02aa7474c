//! The `cycles` strategy, for troopers who have a watch and a compass but do not know which dot they are.
//!
//! The last to wake lies still until everyone has a snapshot, so its start is on every tour. The laps
//! are powers of different primes, so sooner or later all wait there together.

use super::overlap::{Schedule, first_overlap};
use super::tour::{Point, Tour};
use super::{Exact, Landing};
use crate::riddles::RiddleError;
use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive};

/// The most troopers for this strategy. Each has up to N(N-1) stops, so time grows with the cube of this.
pub const MAX_TOURING: usize = 1000;

/// No number may exceed ten to this power in ticks. The longest tour then fits an `i128`.
const MAX_TICKS_EXPONENT: u32 = 29;

/// One trooper's part in the meeting.
#[derive(Clone, Debug)]
pub struct Lap {
    /// The number of stops on its tour, its own start included.
    pub stops: usize,
    /// Its waits at the meeting point. If it starts there, they take in the rest of the lap.
    pub waits: Schedule,
}

/// The outcome of the `cycles` strategy.
#[derive(Clone, Debug)]
pub struct Cycles {
    /// The start of the last to wake. If several wake last, the one at which all meet first.
    pub point: [Exact; 2],
    /// The first moment at which all are awake and waiting there.
    pub time: Exact,
    /// Each trooper's part, in the landing's order.
    pub laps: Vec<Lap>,
}

impl Cycles {
    /// The hours after which all the laps repeat together.
    pub fn period(&self) -> BigInt {
        self.laps.iter().map(|lap| &lap.waits.lap).product()
    }

    /// The start and length of each overlap of the one-hour stops alone, during one period.
    pub fn shared_stops(&self) -> Result<Vec<(Exact, Exact)>, RiddleError> {
        let stops = self.laps.iter().map(|lap| Schedule { hours: One::one(), ..lap.waits.clone() }).collect_vec();
        let mut from = stops.iter().map(|stop| stop.first.clone()).max().expect("a landing has a trooper");
        let until = &from + self.period();
        let mut shared = Vec::new();
        while let Some(start) = first_overlap(&stops, &from)?.filter(|start| *start < until) {
            from = stops.iter().map(|stop| stop.end(&start)).fold(until.clone(), Ord::min);
            shared.push((Exact(start.clone()), Exact(&from - start)));
        }
        Ok(shared)
    }
}

/// A landing in ticks.
struct Ticks {
    hour: i128,
    starts: Vec<Point>,
    wakes: Vec<i128>,
}

impl Ticks {
    fn new(landing: &Landing) -> Option<Self> {
        let troopers = landing.troopers();
        let numbers = troopers.iter().flat_map(|trooper| trooper.start.iter().chain([&trooper.wakes]));
        let most = BigInt::from(10).pow(MAX_TICKS_EXPONENT);
        let widen = |hour: BigInt, denominator| Some(hour.lcm(denominator)).filter(|hour| *hour <= most);
        let hour = numbers.map(|number| number.0.denom()).try_fold(BigInt::one(), widen)?;
        let ticks =
            |number: &Exact| Some((&number.0 * &hour).to_integer()).filter(|ticks| ticks.abs() <= most)?.to_i128();
        Some(Self {
            hour: hour.to_i128()?,
            starts: troopers
                .iter()
                .map(|trooper| Some([ticks(&trooper.start[0])?, ticks(&trooper.start[1])?]))
                .collect::<Option<_>>()?,
            wakes: troopers.iter().map(|trooper| ticks(&trooper.wakes)).collect::<Option<_>>()?,
        })
    }

    fn hours(&self, ticks: i128) -> BigRational {
        BigRational::new(ticks.into(), self.hour.into())
    }
}

impl Landing {
    fn ticks(&self) -> Result<Ticks, RiddleError> {
        let count = self.troopers().len();
        if count > MAX_TOURING {
            let problem =
                format!("{count} troopers are too many for `cycles`; give at most {MAX_TOURING}, or use `median`");
            return Err(RiddleError::Invalid(problem));
        }
        Ticks::new(self).ok_or_else(|| {
            RiddleError::Invalid(format!(
                "over their common denominator, the times and coordinates exceed 10^{MAX_TICKS_EXPONENT}; round them"
            ))
        })
    }

    /// Wakes the troopers in turn, and shows `visit` each one's tour. Only one tour is in memory at a time.
    fn each_tour(&self, ticks: &Ticks, mut visit: impl FnMut(usize, &Tour)) {
        let wakings = self.wakings();
        let mut snapshots = vec![ticks.starts.clone(); wakings.len()];
        for (turn, woken) in wakings.iter().enumerate() {
            for &trooper in woken {
                let tour = Tour::plan(&snapshots[turn], self.troopers()[trooper].prime, ticks.hour);
                for (snapshot, later) in snapshots.iter_mut().zip(&wakings).skip(turn + 1) {
                    let moved = tour.position(ticks.wakes[later[0]] - ticks.wakes[trooper]);
                    snapshot[trooper] = [0, 1].map(|axis| ticks.starts[trooper][axis] + moved[axis]);
                }
                visit(trooper, &tour);
            }
        }
    }

    /// Each trooper's stops, in the order that it makes them.
    pub fn tours(&self) -> Result<Vec<Vec<[Exact; 2]>>, RiddleError> {
        let ticks = self.ticks()?;
        let mut tours = vec![Vec::new(); self.troopers().len()];
        self.each_tour(&ticks, |trooper, tour| {
            let place = |stop: &Point| [0, 1].map(|axis| Exact(ticks.hours(ticks.starts[trooper][axis] + stop[axis])));
            tours[trooper] = tour.stops.iter().map(place).collect();
        });
        Ok(tours)
    }

    /// Follows the `cycles` strategy, exactly.
    pub fn cycles(&self) -> Result<Cycles, RiddleError> {
        let ticks = self.ticks()?;
        let last = self.wakings().pop().expect("a landing has a trooper");
        let points = last.into_iter().map(|trooper| ticks.starts[trooper]).sorted().dedup().collect_vec();
        let mut laps = vec![vec![None; self.troopers().len()]; points.len()];
        self.each_tour(&ticks, |trooper, tour| {
            for (point, laps) in points.iter().zip(&mut laps) {
                let offset = [0, 1].map(|axis| point[axis] - ticks.starts[trooper][axis]);
                laps[trooper] = tour.arrival(offset).map(|arrival| {
                    let hours = if offset == [0, 0] { -ticks.hours(arrival) + &tour.lap_hours } else { One::one() };
                    let first = ticks.hours(ticks.wakes[trooper] + arrival);
                    Lap { stops: tour.stops.len(), waits: Schedule { first, hours, lap: tour.lap_hours.clone() } }
                });
            }
        });

        let meet = |(point, laps): (Point, Vec<Option<Lap>>)| -> Result<Cycles, RiddleError> {
            let laps = laps.into_iter().map(|lap| lap.expect("the last start is on every tour")).collect_vec();
            let waits = laps.iter().map(|lap| lap.waits.clone()).collect_vec();
            let time = first_overlap(&waits, &waits[0].first)?.expect("coprime laps overlap");
            Ok(Cycles { point: point.map(|along| Exact(ticks.hours(along))), time: Exact(time), laps })
        };
        let meetings = points.into_iter().zip(laps).map(meet);
        let first = meetings.process_results(|meetings| meetings.min_by(|a, b| a.time.cmp(&b.time)))?;
        Ok(first.expect("someone wakes last"))
    }
}
