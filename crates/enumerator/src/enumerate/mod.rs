//! Rules to bitmaps. A [`Plan`] cuts a pool's hands into parts and computes any of them; [`rows`] gives them all in
//! memory; a [`HandEnumerator`] takes one hand at a time.

mod admission;
mod batch;
mod error;
mod forecast;
mod in_memory;
mod measuring;
mod one_hand;
mod plan;
mod region_bitmaps;
mod run;
mod sample;

pub use crate::engine::vector::{UnknownVectorLevel, VectorLevel};
pub use batch::{Batch, HandRow, PartSink};
pub use error::EnumerateError;
pub use forecast::Forecast;
pub use in_memory::{rows, rows_at};
pub use one_hand::{HandEnumerator, reach};
pub use plan::Plan;
