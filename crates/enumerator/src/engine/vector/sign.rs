//! Negative targets, which rows hold by their size.
//!
//! Some tiles make `-v` exactly if they make `v` with a subtraction. One way, the first negative step of an expression
//! is a subtraction of sizes. The other way, turn `a - b` round, and pass the sign up: `-a * b`, `-a / b`, `-a - b`.
//! So the sizes of negative values follow the same recurrence, in rows of their own:
//!
//! ```text
//! negatives(a lone tile) = {}
//! negatives(S) = { |a - b| }          for a in values(A),    b in values(B)
//!              + { any step }         for a in negatives(A), b in values(B)
//!              + { any step }         for a in values(A),    b in negatives(B)
//! ```
//!
//! Regrouping keeps a subtraction unless it meets a zero. That is left to [`zero`](super::zero), as `0 - v`.

use super::last_steps::LastSteps;

/// The sign of the values that a row or a window stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Positive,
    Negative,
}

impl Sign {
    /// The ways to get this sign from a split by some `steps`: the signs of its larger side and of its smaller side, and
    /// those of the steps that serve.
    #[inline(always)]
    pub fn sources(self, steps: LastSteps) -> impl Iterator<Item = (Self, Self, LastSteps)> {
        let sides: &[_] = match self {
            Self::Positive => &[(Self::Positive, Self::Positive)],
            Self::Negative => {
                &[(Self::Positive, Self::Positive), (Self::Negative, Self::Positive), (Self::Positive, Self::Negative)]
            }
        };
        sides.iter().map(move |&(large, small)| {
            (large, small, if large == self || small == self { steps } else { steps.differences() })
        })
    }
}
