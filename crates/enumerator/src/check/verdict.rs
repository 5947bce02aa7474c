//! Whether an answer is right, and why not.

use crate::operators::Number;
use std::fmt;

/// The kind of thing that is wrong with an answer. Of several, a verdict names the first in this order that
/// settles the matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    /// The reply is empty, or commits to no expression.
    NoAnswer,
    /// It is no expression or list of steps.
    Unreadable,
    /// It holds a number that is no tile.
    Foreign,
    /// It spends a tile, or a step's result, more often than there is one.
    Reused,
    /// It leaves out a tile, under `use = all`.
    Unused,
    /// It rearranges the tiles, under `order = fixed`.
    Order,
    /// It needs brackets, under `brackets = no`.
    Brackets,
    /// It has an operator that the rules lack.
    Operator,
    /// It divides by zero.
    DivisionByZero,
    /// A step has no real value, such as `0^0`.
    Undefined,
    /// A step is outside the number domain.
    Domain,
    /// A step is irrational, and the rules have only fractions or its value cannot be found exactly.
    Irrational,
    /// A step is over the cap, so the answer cannot be checked exactly.
    OverCap,
    /// Its value is not the target.
    Value,
    /// It states a result that a step does not have.
    Misstated,
}

impl Reason {
    /// The words for it in a `reason` column.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoAnswer => "no answer",
            Self::Unreadable => "does not parse",
            Self::Foreign => "foreign tile",
            Self::Reused => "tile reused",
            Self::Unused => "tile unused",
            Self::Order => "tiles out of order",
            Self::Brackets => "brackets not allowed",
            Self::Operator => "operator not allowed",
            Self::DivisionByZero => "division by zero",
            Self::Undefined => "undefined step",
            Self::Domain => "outside the number domain",
            Self::Irrational => "irrational step",
            Self::OverCap => "over the cap",
            Self::Value => "another value",
            Self::Misstated => "misstated step",
        }
    }

    /// Whether no expression could be read in the reply, so that its arithmetic was never tried.
    pub fn is_unread(self) -> bool {
        matches!(self, Self::NoAnswer | Self::Unreadable)
    }

    /// Whether it leaves open if the answer is right.
    pub fn is_undecided(self) -> bool {
        matches!(self, Self::Irrational | Self::OverCap)
    }
}

/// The grade of one answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// What is wrong, and the particulars. `None` for a right answer.
    pub fault: Option<(Reason, String)>,
    /// The answer's exact value, if it is made of the hand's tiles and is a fraction.
    pub value: Option<Number>,
    /// The changes of rules under which it would be right, such as `use any; ops +pow`.
    pub looser: Option<String>,
    /// The part of the reply that was graded. `None` if the reply holds no answer.
    pub read: Option<String>,
}

impl Verdict {
    pub(super) fn wrong(reason: Reason, detail: impl Into<String>) -> Self {
        Self { fault: Some((reason, detail.into())), value: None, looser: None, read: None }
    }

    /// Whether the answer is right. `None` if it cannot be checked exactly.
    pub fn correct(&self) -> Option<bool> {
        self.reason().map_or(Some(true), |reason| (!reason.is_undecided()).then_some(false))
    }

    /// The kind of thing that is wrong.
    pub fn reason(&self) -> Option<Reason> {
        self.fault.as_ref().map(|&(reason, _)| reason)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fault {
            None => f.write_str("correct"),
            Some((reason, detail)) => write!(f, "{}: {detail}", reason.name()),
        }
    }
}
