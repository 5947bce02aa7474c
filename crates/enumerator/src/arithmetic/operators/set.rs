//! The `ops` rule.

use super::Operator;
use crate::arithmetic::error::RulesError;
use itertools::Itertools;
use std::{fmt, str::FromStr};

/// A set of operators. The default is the four operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperatorSet(u32);

impl OperatorSet {
    /// No operator.
    pub const NONE: Self = Self(0);
    /// The four operations.
    pub const BASIC: Self = Self(0b1111);
    /// Every operator.
    pub const ALL: Self = Self((1 << Operator::ALL.len()) - 1);

    /// Whether the set holds `operator`.
    #[inline]
    pub fn contains(self, operator: Operator) -> bool {
        self.0 >> operator as u32 & 1 == 1
    }

    /// Whether the set holds nothing beyond the four operations.
    #[inline]
    pub fn is_basic(self) -> bool {
        self.0 & !Self::BASIC.0 == 0
    }

    /// Whether the set holds a root or a power, which can give an irrational number.
    pub fn has_roots(self) -> bool {
        [Operator::Pow, Operator::Sqrt, Operator::Root].into_iter().any(|operator| self.contains(operator))
    }

    /// The set with `operator` too.
    pub fn with(self, operator: Operator) -> Self {
        Self(self.0 | 1 << operator as u32)
    }

    /// The set less `operator`.
    pub fn without(self, operator: Operator) -> Self {
        Self(self.0 & !(1 << operator as u32))
    }

    /// The operators in either set.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The operators, in the order of the table.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Operator> + Clone {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let operator = Operator::ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(*operator)
        })
    }

    /// The operators' names. The multifactorials share one.
    fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(Operator::name).dedup()
    }

    /// The operators that pass `test`.
    pub fn filter(self, test: impl Fn(Operator) -> bool) -> Self {
        self.iter().filter(|&operator| test(operator)).collect()
    }
}

impl Default for OperatorSet {
    fn default() -> Self {
        Self::BASIC
    }
}

impl FromIterator<Operator> for OperatorSet {
    fn from_iter<I: IntoIterator<Item = Operator>>(operators: I) -> Self {
        operators.into_iter().fold(Self::NONE, Self::with)
    }
}

impl FromStr for OperatorSet {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let read = |word: &str| {
            let named = Self::ALL.filter(|operator| operator.name().eq_ignore_ascii_case(word.trim()));
            let unknown =
                || RulesError::new("ops", format!("`{word}` is unknown; use any of {}", Self::ALL.names().join(", ")));
            Some(named).filter(|&named| named != Self::NONE).ok_or_else(unknown)
        };
        text.split(',').map(read).fold_ok(Self::NONE, Self::union)
    }
}

impl fmt::Display for OperatorSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.names().format(","))
    }
}
