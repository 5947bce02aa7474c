//! `brackets = no`: what each part of an expression may be, for the whole to need no brackets.
//!
//! ```text
//! sum    = term   | sum + term    | sum - term
//! term   = factor | term * factor | term / factor
//! factor = number | number ^ factor | root(number, factor) | -factor
//! number = a tile or a literal, under any unary operators but neg
//! ```
//!
//! A sub-hand then has a row for each of these four *levels*, and carries its level above the bits of its tiles. With
//! brackets there is only the first, at which anything goes.

use crate::engine::exact::sub_hands::{Sides, Split, SubHand};
use crate::operators::Level;
use crate::rules::MAX_HAND;

/// The number of tiles in a sub-hand of any level.
#[inline(always)]
pub fn size(sub: SubHand) -> u32 {
    tiles_of(sub).count_ones()
}

/// The same tiles, at the first level.
#[inline(always)]
pub fn tiles_of(sub: SubHand) -> SubHand {
    sub & ((1 << MAX_HAND) - 1)
}

/// A sub-hand's place in [`Level::ALL`].
#[inline(always)]
pub fn level_of(sub: SubHand) -> usize {
    sub >> MAX_HAND
}

pub fn at_level(sub: SubHand, level: Level) -> SubHand {
    tiles_of(sub) | (level as usize) << MAX_HAND
}

/// The same tiles at the next level, whose values this one has too.
pub fn inner(sub: SubHand) -> Option<SubHand> {
    Level::ALL.get(level_of(sub) + 1).map(|&level| at_level(sub, level))
}

/// A split of `sub` with its sides at their levels, if the smaller side may stand on that side.
pub fn leveled(sub: SubHand, split: Split, small_is_left: bool) -> Option<Split> {
    let [left, right] = Level::ALL[level_of(sub)].of_operands()?;
    let (sides, small, large) = if small_is_left { (Sides::Left, left, right) } else { (Sides::Right, right, left) };
    let split = Split { small: at_level(split.small, small), large: at_level(split.large, large), ..split };
    [sides, Sides::Either].contains(&split.sides).then_some(Split { sides, ..split })
}
