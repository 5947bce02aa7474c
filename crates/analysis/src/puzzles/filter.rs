//! Which solvable puzzles a set may have.

use super::grade::Grade;
use itertools::Itertools;
use reachmap_enumerator::measure::{Measure, MeasureSet, Measures};
use std::fmt;

/// Some values of one measure, as [the integers that stand for them](Measure::scale).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MeasureRange {
    /// The measure.
    pub measure: Measure,
    /// The least.
    pub low: i64,
    /// The greatest.
    pub high: i64,
}

impl MeasureRange {
    /// Reads `3`, `4-6`, `4..6`, or a range with one end left out, such as `1001-`.
    pub fn parse(measure: Measure, text: &str) -> Result<Self, String> {
        let (low, high) = text.split_once("..").or_else(|| text.split_once('-')).unwrap_or((text, text));
        // A bound between two hundredths moves inwards. The margin undoes the error of the multiplication.
        let read = |bound: &str, open: i64, round: fn(f64) -> f64| match (bound.trim(), measure.scale()) {
            ("", _) => (low.trim() != high.trim()).then_some(open),
            (bound, None) => bound.parse().ok(),
            (bound, Some(scale)) => {
                bound.parse().ok().filter(|&bound: &f64| bound.is_finite()).map(|bound| round(bound * scale) as i64)
            }
        };
        match (read(low, 0, |low| (low - 1e-6).ceil()), read(high, i64::MAX, |high| (high + 1e-6).floor())) {
            (Some(low), Some(high)) if (0..=high).contains(&low) => Ok(Self { measure, low, high }),
            _ => Err("write a number or a rising range, such as 4, 4-6, or 4- for at least 4".into()),
        }
    }
}

impl fmt::Display for MeasureRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            |bound: i64| self.measure.scale().map_or(bound.to_string(), |scale| (bound as f64 / scale).to_string());
        match (self.low, self.high) {
            (low, high) if low == high => f.write_str(&text(low)),
            (low, i64::MAX) => write!(f, "{}-", text(low)),
            (low, high) => write!(f, "{}-{}", text(low), text(high)),
        }
    }
}

/// A puzzle passes if it is in one of the ranges of each measure that has any, and has one of the grades if there are
/// any.
#[derive(Clone, Debug, Default)]
pub(super) struct Filter {
    pub ranges: Vec<MeasureRange>,
    pub grades: Vec<Grade>,
}

impl Filter {
    /// The measures that it looks at.
    pub fn measures(&self) -> MeasureSet {
        let for_grades = (!self.grades.is_empty()).then_some(Measure::Difficulty);
        self.ranges.iter().map(|range| range.measure).chain(for_grades).collect()
    }

    /// Whether a puzzle is known to fail.
    pub fn rejects(&self, measures: &Measures, grade: Option<Grade>) -> bool {
        let is_within = |range: &MeasureRange| {
            measures.get(range.measure).is_none_or(|value| (range.low..=range.high).contains(&value))
        };
        let fails =
            |range: &MeasureRange| !self.ranges.iter().any(|other| other.measure == range.measure && is_within(other));
        self.ranges.iter().any(fails)
            || grade.is_some_and(|grade| !self.grades.is_empty() && !self.grades.contains(&grade))
    }

    /// Each measure's ranges, as in `fewest_tiles 3,5-6`.
    pub fn clauses(&self) -> Vec<String> {
        let ranges = self.ranges.iter().sorted().dedup().collect_vec();
        let clause = |ranges: &[&MeasureRange]| format!("{} {}", ranges[0].measure.column(), ranges.iter().format(","));
        ranges.chunk_by(|a, b| a.measure == b.measure).map(clause).collect()
    }
}
