//! A range of whole numbers, cut into runs of one width.

use std::ops::RangeInclusive;

/// Runs that start at `low`. The last ends at `high`, and may be shorter.
#[derive(Clone, Copy, Debug)]
pub struct Bins {
    /// The first number.
    pub low: i64,
    /// The last number.
    pub high: i64,
    /// The numbers in a run.
    pub width: u64,
}

impl Bins {
    /// At most `most` runs, of the least width among 1, 2, 5, 10, 20, ... that allows it.
    pub(super) fn new(low: i64, high: i64, most: u64) -> Self {
        let single = Self { low, high, width: 1 };
        let mut widths = (0..19).flat_map(|zeros| [1, 2, 5].map(|digit| digit * 10u64.pow(zeros)));
        Self { width: widths.find(|&width| single.span().div_ceil(width) <= most).unwrap_or(u64::MAX), ..single }
    }

    /// How many numbers the runs cover.
    pub fn span(self) -> u64 {
        self.high.abs_diff(self.low) + 1
    }

    /// The runs, ascending.
    pub fn iter(self) -> impl Iterator<Item = RangeInclusive<i64>> {
        let starts = (self.low..=self.high).step_by(self.width as usize);
        starts.map(move |start| start..=start.saturating_add_unsigned(self.width - 1).min(self.high))
    }

    /// How many numbers each run holds.
    pub fn sizes(self) -> impl Iterator<Item = f64> {
        self.iter().map(|run| (run.end() - run.start() + 1) as f64)
    }

    /// The place of the run that holds `number`.
    pub(super) fn place(self, number: i64) -> usize {
        (number.abs_diff(self.low) / self.width) as usize
    }
}
