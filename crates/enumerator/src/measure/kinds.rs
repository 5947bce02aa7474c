//! The five measures, a choice of them, and their values for one puzzle.

use crate::rules::RulesError;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// Something that is measured of a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Measure {
    /// The fewest tiles that any solution uses.
    FewestTiles,
    /// The number of distinct solutions.
    Solutions,
    /// The number of those whose tiles include no smaller set that also makes the target.
    MinimalSolutions,
    /// The least cap on steps under which it can still be solved. It is 0 for a lone tile.
    LargestStep,
    /// Higher is harder for a person. As an integer it is in hundredths.
    Difficulty,
}

impl Measure {
    /// Every measure, in the order of their columns.
    pub const ALL: [Self; 5] =
        [Self::FewestTiles, Self::Solutions, Self::MinimalSolutions, Self::LargestStep, Self::Difficulty];

    /// The name of its column.
    pub fn column(self) -> &'static str {
        ["fewest_tiles", "solutions", "minimal_solutions", "largest_step", "difficulty"][self as usize]
    }

    /// How many of the integer that stands for it make 1, unless it is an integer itself.
    #[inline]
    pub const fn scale(self) -> Option<f64> {
        if matches!(self, Self::Difficulty) { Some(100.0) } else { None }
    }
}

impl fmt::Display for Measure {
    /// Its name in a list of measures, such as `fewest-tiles`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.column().replace('_', "-"))
    }
}

/// Some measures. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MeasureSet(u8);

impl MeasureSet {
    /// No measure.
    pub const NONE: Self = Self(0);
    /// Every measure.
    pub const ALL: Self = Self((1 << Measure::ALL.len()) - 1);
    const COUNTS: Self = Self(1 << Measure::Solutions as u8 | 1 << Measure::MinimalSolutions as u8);

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        *self == Self::NONE
    }

    /// Whether it has `measure`.
    #[inline]
    pub fn contains(self, measure: Measure) -> bool {
        self.0 >> measure as u8 & 1 == 1
    }

    /// Whether it has all that `other` has.
    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    /// Whether it has either count of solutions.
    pub fn has_counts(self) -> bool {
        self.0 & Self::COUNTS.0 != 0
    }

    /// The same without the counts of solutions.
    pub fn without_counts(self) -> Self {
        Self(self.0 & !Self::COUNTS.0)
    }

    /// Its measures, in the order of their columns.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Measure> + Clone {
        Measure::ALL.into_iter().filter(move |&measure| self.contains(measure))
    }
}

impl FromIterator<Measure> for MeasureSet {
    fn from_iter<I: IntoIterator<Item = Measure>>(measures: I) -> Self {
        Self(measures.into_iter().fold(0, |set, measure| set | 1 << measure as u8))
    }
}

impl FromStr for MeasureSet {
    type Err = RulesError;

    /// Reads `all`, `none`, or names between commas.
    fn from_str(text: &str) -> Result<Self, RulesError> {
        let read = |word: &str| match word.trim().to_lowercase().replace('-', "_").as_str() {
            "all" => Ok(Self::ALL),
            "none" => Ok(Self::NONE),
            name => {
                Self::ALL.iter().find(|measure| measure.column() == name).map(|one| Self::from_iter([one])).ok_or_else(
                    || {
                        RulesError::new(
                            "measure",
                            format!("`{word}` is unknown; use all, or any of {}", Self::ALL.iter().format(", ")),
                        )
                    },
                )
            }
        };
        text.split(',').map(read).map_ok(Self::iter).flatten_ok().collect()
    }
}

impl fmt::Display for MeasureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { f.write_str("none") } else { write!(f, "{}", self.iter().format(",")) }
    }
}

crate::rules::stored_as_text!(MeasureSet);

/// The measures of one puzzle, as far as they are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measures {
    values: [i64; Measure::ALL.len()],
    known: MeasureSet,
}

impl Measures {
    /// Those of a puzzle that cannot be solved: it has no solutions, and nothing else to measure.
    pub const UNSOLVABLE: Self = Self { values: [0; Measure::ALL.len()], known: MeasureSet::COUNTS };

    /// One of them, as an integer: see [`Measure::scale`].
    #[inline]
    pub fn get(&self, measure: Measure) -> Option<i64> {
        self.known.contains(measure).then_some(self.values[measure as usize])
    }

    /// Changes one of them.
    #[inline]
    pub fn set(&mut self, measure: Measure, value: Option<i64>) {
        self.values[measure as usize] = value.unwrap_or(0);
        self.known.0 = self.known.0 & !(1 << measure as u8) | u8::from(value.is_some()) << measure as u8;
    }

    /// The difficulty.
    pub fn difficulty(&self) -> Option<f64> {
        Some(self.get(Measure::Difficulty)? as f64 / Measure::Difficulty.scale()?)
    }
}
