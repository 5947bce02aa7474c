//! Bands of difficulty that hold equal shares of a game, and one word for each of three.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// The third of its game that a puzzle's difficulty is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Grade {
    /// The lowest.
    Easy,
    /// The middle one.
    Medium,
    /// The highest.
    Hard,
}

/// The least difficulty of each band but the first, ascending.
#[derive(Clone, Debug)]
pub(super) struct Bands(Vec<i64>);

impl Bands {
    /// So many bands, which share a sample's difficulties equally, unless it has none.
    pub fn of(mut sample: Vec<i64>, count: usize) -> Option<Self> {
        sample.sort_unstable();
        (!sample.is_empty()).then(|| Self((1..count).map(|band| sample[band * sample.len() / count]).collect()))
    }

    /// The band, from 0, that holds a difficulty.
    pub fn band(&self, difficulty: i64) -> usize {
        self.0.partition_point(|&least| least <= difficulty)
    }
}

impl Grade {
    /// Every grade, easiest first.
    pub const ALL: [Self; 3] = [Self::Easy, Self::Medium, Self::Hard];

    /// The word for it.
    pub fn name(self) -> &'static str {
        ["easy", "medium", "hard"][self as usize]
    }
}

impl FromStr for Grade {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let grade = Self::ALL.into_iter().find(|grade| grade.name().eq_ignore_ascii_case(text.trim()));
        grade.ok_or_else(|| format!("`{text}` is unknown; use easy, medium or hard"))
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
