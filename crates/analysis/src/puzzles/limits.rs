//! The limits on a set, and on the searches for its puzzles.

use reachmap_enumerator::rules::{Numbers, Rules};

/// The most puzzles in a set.
pub const MAX_COUNT: u64 = 10_000_000;

/// The most puzzles on a worksheet: some hundreds of pages.
pub const MAX_WORKSHEET: u64 = 10_000;

/// The most levels of difficulty.
pub const MAX_LEVELS: usize = 1000;

/// The most operations for measuring one puzzle: a fraction of a second. It is enough for nine different tiles.
pub(super) const MOST_MEASURING_WORK: u64 = 1 << 25;

/// How many fruitless tries in a row end a search: some seconds' worth.
pub(super) fn most_fruitless_tries(hand_size: usize) -> usize {
    match hand_size {
        ..=4 => 1_000_000,
        5 => 100_000,
        _ => 20_000,
    }
}

/// How many puzzles stand for a game's difficulty: fewer where each takes long. Changing it changes grades and levels.
pub(super) fn sample_size(rules: &Rules) -> usize {
    let (size, arithmetic) = (rules.hand_size(), rules.arithmetic());
    let as_good_as_tiles =
        usize::from(arithmetic.numbers >= Numbers::Rational) + if arithmetic.ops.is_basic() { 0 } else { 2 };
    match size + as_good_as_tiles {
        _ if size <= 4 && arithmetic.ops.is_basic() => 3000,
        ..=6 => 600,
        7 => 240,
        8 => 90,
        _ => 30,
    }
}
