//! What all the puzzles of one hand size share.

use super::bitmaps::AllBitmaps;
use super::grade::{Bands, Grade};
use super::limits::{MAX_WORKSHEET, MOST_MEASURING_WORK};
use reachmap_enumerator::measure::{Measure, MeasureSet, Measurers, Measures};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::Arithmetic;

/// The budget for rows that are kept between puzzles is one of this many shares, and no more than so many bytes. Half
/// of those hold every sub-hand of up to four Countdown tiles.
const ROW_SHARES: usize = 8;
const MOST_ROW_BYTES: u64 = 160 << 20;

/// How the puzzles of one game are measured and graded.
pub(super) struct Game {
    pub arithmetic: Arithmetic,
    pub measurers: Measurers,
    /// The thirds of its difficulty, if they are known.
    pub thirds: Option<Bands>,
    pub bitmaps: Option<AllBitmaps>,
    pub keeps_steps: bool,
}

impl Game {
    /// A game with no thirds yet, for a set of `count` puzzles. Its measurers' rows take a small share of `budget`.
    pub fn new(arithmetic: Arithmetic, count: u64, budget: Budget) -> Self {
        let measurers = Measurers::new(arithmetic, MeasureSet::ALL, budget.share(ROW_SHARES).at_most(MOST_ROW_BYTES));
        Self {
            arithmetic,
            measurers: measurers.with_most_work(MOST_MEASURING_WORK),
            thirds: None,
            bitmaps: None,
            keeps_steps: count <= MAX_WORKSHEET,
        }
    }

    pub fn grade(&self, measures: &Measures) -> Option<Grade> {
        Some(Grade::ALL[self.thirds.as_ref()?.band(measures.get(Measure::Difficulty)?)])
    }
}
