//! The rules of arithmetic whose value is one word or one number.

use super::error::RulesError;
use std::{fmt, ops::RangeInclusive, str::FromStr};

/// Defines a rule whose value is one of a few words. The first is the default.
macro_rules! keyword_rule {
    ($(#[$about:meta])* $name:ident, $rule:literal: $($(#[$doc:meta])* $variant:ident = $word:literal,)+) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            #[default]
            $($(#[$doc])* $variant,)+
        }

        impl FromStr for $name {
            type Err = RulesError;

            fn from_str(text: &str) -> Result<Self, RulesError> {
                match text.trim().to_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(RulesError::new($rule, format!("`{text}` is unknown; use one of {}", [$($word),+].join(", ")))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $word,)+ })
            }
        }
    };
}

keyword_rule! {
    /// How many of a hand's tiles an expression uses.
    Use, "use":
    /// Every tile, exactly once.
    All = "all",
    /// Any non-empty subset; a lone tile counts.
    Any = "any",
}

impl Use {
    /// The numbers of tiles that an expression may use, of a hand of `hand_size`.
    pub fn sizes(self, hand_size: usize) -> RangeInclusive<usize> {
        (if self == Self::Any { 1 } else { hand_size })..=hand_size
    }
}

keyword_rule! {
    /// What every intermediate value must be. Each domain contains those before it.
    Numbers, "numbers":
    /// 1, 2, 3, ...
    Natural = "natural",
    /// Zero too.
    Whole = "whole",
    /// Negative numbers too.
    Integer = "integer",
    /// Fractions too.
    Rational = "rational",
    /// Irrational numbers too, and those too large to write out.
    Real = "real",
}

keyword_rule! {
    /// Whether tiles may be rearranged.
    Order, "order":
    /// In any order.
    Free = "free",
    /// Left to right, as written.
    Fixed = "fixed",
    /// In any order. A table of solutions tries them as written first.
    Prefer = "prefer",
}

keyword_rule! {
    /// Whether an expression may have brackets.
    Brackets, "brackets":
    /// It may.
    Yes = "yes",
    /// Operators go between the tiles, with the usual precedence.
    No = "no",
}

/// A cap on the size of every step's numerator and denominator: 1 to 10^18.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaxValue(u64);

impl MaxValue {
    /// The largest cap, and the default for operators beyond the first four.
    pub const LARGEST: Self = Self(1_000_000_000_000_000_000);

    /// The cap as a number.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl FromStr for MaxValue {
    type Err = RulesError;

    /// Reads `1000000`, `1_000_000`, `10^6` or `1e6`.
    fn from_str(text: &str) -> Result<Self, RulesError> {
        let plain = text.trim().replace('_', "");
        let read = || match (plain.split_once('^'), plain.split_once(['e', 'E'])) {
            (Some((base, power)), _) => base.parse::<u64>().ok()?.checked_pow(power.parse().ok()?),
            (_, Some((digits, zeros))) => 10u64.checked_pow(zeros.parse().ok()?)?.checked_mul(digits.parse().ok()?),
            _ => plain.parse().ok(),
        };
        read().filter(|cap| (1..=Self::LARGEST.0).contains(cap)).map(Self).ok_or_else(|| {
            RulesError::new(
                "max-value",
                format!("cannot use `{text}`; write a whole number from 1 to 10^18, such as 1000 or 10^6"),
            )
        })
    }
}

impl fmt::Display for MaxValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.ilog10() {
            zeros @ 6.. if 10u64.pow(zeros) == self.0 => write!(f, "10^{zeros}"),
            _ => write!(f, "{}", self.0),
        }
    }
}
