//! The operators.

use crate::rules::RulesError;
use itertools::Itertools;
use std::{fmt, str::FromStr};

/// An operator.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Concat,
    Pow,
    Sqrt,
    Root,
    Factorial,
    DoubleFactorial,
    Subfactorial,
    Gamma,
    Decimal,
    Repeating,
    Percent,
    Square,
    Neg,
}

const NAMES: [&str; 17] = [
    "add",
    "sub",
    "mul",
    "div",
    "concat",
    "pow",
    "sqrt",
    "root",
    "factorial",
    "double-factorial",
    "subfactorial",
    "gamma",
    "decimal",
    "repeating",
    "percent",
    "square",
    "neg",
];

/// A set of operators. The default is the four operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperatorSet(u32);

impl OperatorSet {
    /// The four operations.
    pub const BASIC: Self = Self(0b1111);

    /// Whether the set holds `operator`.
    pub fn contains(self, operator: Operator) -> bool {
        self.0 >> operator as u32 & 1 == 1
    }

    /// Whether the set holds nothing beyond the four operations.
    pub fn is_basic(self) -> bool {
        self.0 & !Self::BASIC.0 == 0
    }
}

impl Default for OperatorSet {
    fn default() -> Self {
        Self::BASIC
    }
}

impl FromStr for OperatorSet {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let bit = |word: &str| {
            let at = NAMES.iter().position(|name| name.eq_ignore_ascii_case(word.trim()));
            at.ok_or_else(|| RulesError::new("ops", format!("`{word}` is unknown; use any of {}", NAMES.join(", "))))
        };
        text.split(',').try_fold(Self(0), |set, word| Ok(Self(set.0 | 1 << bit(word)?)))
    }
}

impl fmt::Display for OperatorSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (0..NAMES.len()).filter(|at| self.0 >> at & 1 == 1).map(|at| NAMES[at]).format(","))
    }
}
