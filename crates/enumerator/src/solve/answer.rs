//! What a search tells its caller.

use crate::expression::Expression;
use crate::memory::OverBudget;
use crate::rules::{RulesError, Target};
use std::fmt;

/// Why a puzzle got no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SolveError {
    /// The rules do not admit the hand.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// The values that the answer needs do not fit the budget.
    #[error("this hand has too many values to search")]
    Memory(#[from] OverBudget),
    /// Under the four operations, the search neither found this target nor ruled it out.
    #[error(
        "the target {0} was neither found nor ruled out within the limit on work; use fewer tiles, a narrower domain of \
         numbers or a lower cap on values"
    )]
    Undecided(Target),
}

/// What a hand can do about one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The target, or its numerator if it is a fraction.
    pub target: i64,
    /// What `target` and `value` are both over: 1, unless the target is a fraction.
    pub denominator: i64,
    /// Whether the hand makes it.
    pub reached: bool,
    /// The target, or else the nearest integer that the hand makes: of two, the one nearer zero. A fraction that is
    /// missed has none.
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

impl Answer {
    pub(super) fn reached(target: Target, expression: Expression, limit: Option<Limit>) -> Self {
        Self {
            reached: true,
            value: Some(target.parts().0),
            expression: Some(expression),
            ..Self::missed(target, limit)
        }
    }

    pub(super) fn missed(target: Target, limit: Option<Limit>) -> Self {
        let (target, denominator) = target.parts();
        Self { target, denominator, reached: false, value: None, expression: None, limit }
    }

    /// The target, with its denominator.
    pub fn exact_target(&self) -> Target {
        Target::reduced(self.target, self.denominator)
    }

    /// The value, with its denominator.
    pub fn exact_value(&self) -> Option<Target> {
        Some(Target::reduced(self.value?, self.denominator))
    }
}
