//! Expressions for targets: the simplest, the nearest miss, every distinct one, and what a miss would need.
//!
//! ```
//! use reachmap_enumerator::{memory::Memory, rules::{Arithmetic, Numbers}, solve::Solver};
//!
//! let arithmetic = Arithmetic { numbers: Numbers::Rational, ..Arithmetic::default() };
//! let expression = Solver::new(arithmetic, Memory::default()).solve(&[3, 3, 8, 8], 24)?;
//! assert_eq!(expression.unwrap().to_string(), "8/(3-8/3)");
//! # Ok::<(), reachmap_enumerator::solve::SolveError>(())
//! ```

mod census;
mod difficulty;
mod distinct;
mod form;
mod hint;
mod ladder;
mod nearest;
mod search;
mod tidy;

pub use difficulty::Difficulty;
pub use distinct::Solutions;
pub use form::inequivalent_expressions;
pub use hint::{Hint, hint};
pub use ladder::{Ladder, climb};
pub use search::Solver;

use crate::exact::LimitError;
use crate::expression::Expression;
use crate::rules::RulesError;
use std::fmt;

/// Why a puzzle got no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SolveError {
    /// The rules do not admit the hand.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// The answer is out of reach.
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// What a hand can do about one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The target.
    pub target: i64,
    /// Whether the hand makes it.
    pub reached: bool,
    /// The target, or else the nearest integer that the hand makes: of two, the one nearer zero.
    pub value: Option<i64>,
    /// The simplest expression for `value`.
    pub expression: Option<Expression>,
    /// Where the search stopped, if it did not cover all that the rules allow.
    pub limit: Option<Limit>,
}

/// A limit that a search reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Limit {
    /// The target is reached, but the search for a simpler expression was cut short.
    Simplest,
    /// The target is not reached, and the search for the nearest value was cut short.
    Nearest,
    /// No chain of unary operators had more than this many of `percent`, `square` and `neg`.
    Chain(u32),
    /// With operators beyond the first four, the search for the target was cut short.
    Work,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simplest => write!(f, "the search for a simpler expression stopped at its limit"),
            Self::Nearest => write!(f, "the search for the nearest value stopped at its limit"),
            Self::Chain(most) => write!(f, "unary chains were searched up to {most} of percent, square and neg"),
            Self::Work => write!(f, "the search stopped at its limit on work"),
        }
    }
}
