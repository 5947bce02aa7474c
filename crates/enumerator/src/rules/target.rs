//! One target, which for `solve` and `check` may be a fraction.

use super::hand::{fraction, whole_number};
use super::{MAX_TARGET, RulesError};
use crate::arithmetic::tile::decimal_text;
use crate::operators::{Fraction, Number};
use std::{fmt, str::FromStr};

/// A whole number, or a fraction such as `15/2` or `7.5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    numerator: i64,
    denominator: i64,
}

impl Target {
    /// From parts that are in lowest terms, with a positive denominator.
    pub(crate) fn reduced(numerator: i64, denominator: i64) -> Self {
        Self { numerator, denominator }
    }

    /// Its numerator and its positive denominator, in lowest terms.
    pub fn parts(self) -> (i64, i64) {
        (self.numerator, self.denominator)
    }

    /// The target, if it is a whole number.
    #[inline]
    pub fn whole(self) -> Option<i64> {
        (self.denominator == 1).then_some(self.numerator)
    }

    #[inline]
    pub(crate) fn number(self) -> Number {
        Fraction::reduced(self.numerator, self.denominator).map_or_else(|| self.numerator.into(), Number::from)
    }

    /// The target with the other sign, unless that does not fit.
    pub(crate) fn negated(self) -> Option<Self> {
        Some(Self { numerator: self.numerator.checked_neg()?, ..self })
    }
}

impl From<i64> for Target {
    #[inline]
    fn from(numerator: i64) -> Self {
        Self { numerator, denominator: 1 }
    }
}

impl FromStr for Target {
    type Err = RulesError;

    /// Reads `24`, `-3/4` or `7.5`, and a whole number as a spreadsheet writes it.
    fn from_str(text: &str) -> Result<Self, RulesError> {
        let signed = || {
            let size = text.trim().strip_prefix(['-', '−']);
            let value = fraction(size.unwrap_or(text.trim()))?;
            Some(Self::reduced(value.numerator() * if size.is_some() { -1 } else { 1 }, value.denominator()))
        };
        let target = whole_number(text.trim()).map(Self::from).or_else(signed);
        target.filter(|target| (-MAX_TARGET..=MAX_TARGET).contains(&target.numerator)).ok_or_else(|| {
            let advice = "write a number within 10^18 of zero, with no thousands separator or exponent, such as 1024, 7.5 or 3/4";
            RulesError::new("target", advice)
        })
    }
}

impl fmt::Display for Target {
    /// A decimal where that is exact, and else a fraction.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match decimal_text(self.numerator, self.denominator) {
            Some(text) => f.write_str(&text),
            None => self.number().fmt(f),
        }
    }
}
