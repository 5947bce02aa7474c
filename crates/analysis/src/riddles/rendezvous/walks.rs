//! The `median` strategy, for troopers who know which dot they are but have no watch and no compass.
//!
//! Each walks straight to the geometric median of its snapshot and stays there. Walking at the median
//! shortens one's distance to it as much as to any other point, so it stays the median.

use super::median::{Vector, fermat_construction, geometric_median, width};
use super::{Exact, Landing};
use crate::riddles::RiddleError;
use itertools::Itertools;

/// Troopers have met if they stop within this share of the landing's width of one point.
pub const TOLERANCE: f64 = 1e-6;

/// Results are rounded to this many digits, counted from the landing's width.
const DIGITS: f64 = 10.0;

/// One trooper's walk.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    /// The point that its snapshot gave it.
    pub aim: [f64; 2],
    /// When it gets there.
    pub arrives: f64,
}

/// Where and when all stand together.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    /// The aim of the first to wake.
    pub point: [f64; 2],
    /// When the last has woken and arrived.
    pub time: f64,
}

/// The outcome of walking straight.
#[derive(Clone, Debug)]
pub struct Walks {
    /// Each trooper's walk, in the landing's order, or none if they have nowhere to aim.
    pub walks: Vec<Walk>,
    /// The meeting, or the reason why there is none.
    pub meeting: Result<Meeting, String>,
}

impl Landing {
    /// Follows the `median` strategy, in floats, to within [`TOLERANCE`].
    pub fn median(&self) -> Walks {
        match self.median_segment() {
            None => self.walk(geometric_median),
            Some([[x1, y1], [x2, y2]]) => {
                let reason = format!(
                    "an even number of troopers lie on one line, so the median is not unique: \
                     every point from ({x1}, {y1}) to ({x2}, {y2}) is one"
                );
                Walks { walks: Vec::new(), meeting: Err(reason) }
            }
        }
    }

    /// Sends three troopers to the point of the 120-degree construction, whatever their triangle's shape.
    pub fn fermat(&self) -> Result<Walks, RiddleError> {
        match self.troopers().len() {
            3 => Ok(self.walk(fermat_construction)),
            count => Err(RiddleError::Invalid(format!("`fermat` takes 3 troopers, not {count}; use `median`"))),
        }
    }

    /// The ends of the segment of medians, if there is more than one. This test is exact.
    ///
    /// Only the first snapshot needs it: a median that is unique stays so while troopers walk at it.
    fn median_segment(&self) -> Option<[&[Exact; 2]; 2]> {
        let starts = self.troopers().iter().map(|trooper| &trooper.start).sorted().collect_vec();
        let [a, b] = [starts[(starts.len() - 1) / 2], starts[starts.len() / 2]];
        let along = |point: &[Exact; 2], axis: usize| &point[axis].0 - &a[axis].0;
        let is_in_line = |point: &&[Exact; 2]| along(point, 0) * along(b, 1) == along(point, 1) * along(b, 0);
        (a != b && starts.iter().all(is_in_line)).then_some([a, b])
    }

    /// Wakes the troopers in turn, and sends each to the point that `aim` finds in its snapshot.
    fn walk(&self, aim: fn(&[Vector]) -> Vector) -> Walks {
        // Measuring from the first to wake keeps a small landing far from the origin accurate.
        let wakings = self.wakings();
        let origin = &self.troopers()[wakings[0][0]];
        let from = |value: &Exact, zero: &Exact| Exact(&value.0 - &zero.0).to_f64();
        let relative = |[x, y]: &[Exact; 2]| Vector(from(x, &origin.start[0]), from(y, &origin.start[1]));
        let starts = self.troopers().iter().map(|trooper| relative(&trooper.start)).collect_vec();
        let wakes = self.troopers().iter().map(|trooper| from(&trooper.wakes, &origin.wakes)).collect_vec();

        let (mut aims, mut snapshot) = (starts.clone(), starts.clone());
        let mut distances = vec![0.0; starts.len()];
        for woken in &wakings {
            for (trooper, dot) in snapshot.iter_mut().enumerate() {
                let walked = (wakes[woken[0]] - wakes[trooper]).max(0.0);
                let left = if walked < distances[trooper] { 1.0 - walked / distances[trooper] } else { 0.0 };
                *dot = aims[trooper] + (starts[trooper] - aims[trooper]) * left;
            }
            let point = aim(&snapshot);
            for &trooper in woken {
                (aims[trooper], distances[trooper]) = (point, (point - starts[trooper]).length());
            }
        }

        let size = width(&starts);
        let decimals = (DIGITS - size.log10().ceil()).clamp(0.0, 80.0) as usize;
        let absolute = |value: f64, zero: &Exact| {
            let value = value + zero.to_f64();
            format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
        };
        let walk = |((aim, distance), wakes): ((&Vector, f64), f64)| Walk {
            aim: [absolute(aim.0, &origin.start[0]), absolute(aim.1, &origin.start[1])],
            arrives: absolute(wakes + distance, &origin.wakes),
        };
        let walks = aims.iter().zip(distances).zip(wakes).map(walk).collect_vec();
        let apart = width(&aims);
        let meeting = if apart <= TOLERANCE * size {
            let time = walks.iter().map(|walk| walk.arrives).fold(f64::NEG_INFINITY, f64::max);
            Ok(Meeting { point: walks[wakings[0][0]].aim, time })
        } else {
            Err(format!("their snapshots give different points, {} apart", absolute(apart, &0.into())))
        };
        Walks { walks, meeting }
    }
}
