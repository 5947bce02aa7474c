//! The backward engine: from a target down to the tiles.
//!
//! To make a value from a sub-hand, it takes each split, and each value in the row of the smaller side. For each
//! operator, only one value of the larger side would do, its *partner*, so it asks the larger side for that value in
//! the same way. The rows of large sub-hands are then never needed, though one is built if it is asked often enough.
//!
//! | file | holds |
//! | --- | --- |
//! | [`meter`] | the work and the memory that one search may spend |
//! | [`estimates`], [`row`] | a sub-hand's values, and the rounded copies that rule out most steps at a glance |
//! | [`store`], [`shared`] | the rows of one hand, which outlast a search and may serve several threads |
//! | [`levels`] | the sums, terms, factors and numbers of an expression without brackets |
//! | [`partners`], [`ways`] | the last steps that can give a value |
//! | [`search`] | the walk over those steps, and how a search ends |
//! | [`simplest`], [`listing`] | the two things that a walk collects: the simplest expression, or every distinct one |
//! | [`integers`] | searches among many targets |

mod estimates;
mod integers;
mod levels;
mod listing;
mod meter;
mod partners;
mod row;
mod search;
mod shared;
mod simplest;
mod store;
mod ways;

pub use meter::Allowance;
pub use search::{BackwardEngine, Outcome, Search, Stop};
pub use shared::SharedRows;
