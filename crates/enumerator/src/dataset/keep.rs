//! How much of a run's results a dataset stores.

use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// What a dataset stores. Each answers whatever those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keep {
    /// The histogram of counts, each target's hands and deals, and the best and worst hands.
    Summary,
    /// Every hand and its count too.
    Counts,
    /// Every hand's bitmap too.
    #[default]
    Bitmaps,
}

impl FromStr for Keep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut choices = [Self::Bitmaps, Self::Counts, Self::Summary].into_iter();
        let keep = choices.find(|keep| keep.to_string().eq_ignore_ascii_case(text.trim()));
        keep.ok_or_else(|| format!("`{text}` is unknown; use one of bitmaps, counts, summary"))
    }
}

impl fmt::Display for Keep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Summary => "summary",
            Self::Counts => "counts",
            Self::Bitmaps => "bitmaps",
        })
    }
}
