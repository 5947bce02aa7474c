//! Exact values of a hand under any rules.
//!
//! A sub-hand's *row* is the set of values that use all of its tiles:
//!
//! ```text
//! row(S) = unary closure of ( literals(S) ∪ { a op b : S = A + B, a in row(A), b in row(B) } )
//! ```
//!
//! The largest rows cost the most, and are seldom needed whole. There are two ways around them:
//!
//! - For many targets, a [`Reacher`] keeps small rows sorted by denominator and lists only the integers in range
//!   that two rows give (`sorted.rs`).
//! - For few targets, a `Store` meets in the middle: for each value of a split's smaller side it asks the larger
//!   side for the one partner that the target needs (`descent.rs`). The solver works this way.

mod cache;
mod descent;
mod grammar;
mod operand;
mod reacher;
mod row;
mod sorted;
mod store;
mod subhands;
mod ways;

pub(crate) use grammar::{Cost, Grammar};
pub use reacher::Reacher;
pub(crate) use store::Store;
pub(crate) use subhands::SubHand;
pub(crate) use ways::Way;

use crate::memory::Memory;

/// Why an exact answer is out of reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    /// The rows that the answer needs do not fit the budget.
    #[error(
        "one hand's values need more than the {0} of memory left for them; raise --memory, or use fewer tiles, fewer \
         operators or a lower --max-value"
    )]
    Memory(Memory),
    /// The search neither found a target nor ruled it out.
    #[error(
        "the target {0} was neither found nor ruled out within the limit on work; use fewer tiles, a narrower \
         --numbers or a lower --max-value"
    )]
    Work(i64),
}

/// A row would outgrow the memory left for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Full;
