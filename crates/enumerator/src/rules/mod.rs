//! The rules of a game: which hands exist, which targets count, and what a step may be.
//!
//! A [`RuleSpec`] is what a study file or a command line says, with gaps. It resolves to
//! [`Rules`] for a whole pool, or to just the [`Arithmetic`] for one hand. Both are valid once built.

mod game;
mod hand;
mod pool;
mod quota;
mod region;
mod span;
mod spec;
mod target;
mod targets;

pub use crate::arithmetic::clause::Clause;
pub use crate::arithmetic::error::RulesError;
pub use crate::arithmetic::rules::Arithmetic;
pub use crate::arithmetic::settings::{Brackets, MaxValue, Numbers, Order, Use};
pub use crate::arithmetic::tile::{MAX_HAND, MAX_TILE, Tile};
pub use game::Rules;
pub use hand::{Hand, whole_number};
pub use pool::{MAX_POOL, Pool, Stack};
pub use quota::Quota;
pub use region::{Group, Region};
pub use spec::RuleSpec;
pub(crate) use spec::{RuleValue, stored_as_text};
pub use target::Target;
pub use targets::{MAX_RANGE, MAX_TARGET, TargetRange};
