//! Exact numbers, and the domain that a step must stay in.

use super::Fraction;
use crate::arithmetic::settings::{MaxValue, Numbers};
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use std::fmt;

/// An exact rational number: two machine words while it fits, and as large as it needs beyond.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number(Size);

/// A value has one form: `Big` holds only what `Small` cannot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Size {
    Small(Fraction),
    Big(Box<BigRational>),
}

impl Number {
    #[inline(always)]
    pub(crate) fn small(&self) -> Option<Fraction> {
        match self.0 {
            Size::Small(fraction) => Some(fraction),
            Size::Big(_) => None,
        }
    }

    /// The same number, in the form that has no limit.
    pub fn to_big(&self) -> BigRational {
        match &self.0 {
            Size::Small(small) => BigRational::new_raw(small.numerator().into(), small.denominator().into()),
            Size::Big(big) => (**big).clone(),
        }
    }

    /// The number, if it is an integer of 64 bits.
    #[inline]
    pub fn to_integer(&self) -> Option<i64> {
        self.small()?.to_integer()
    }

    /// Whether the number has no fractional part.
    #[inline]
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Size::Small(small) => small.denominator() == 1,
            Size::Big(big) => big.is_integer(),
        }
    }

    /// -1, 0 or 1.
    #[inline]
    pub fn sign(&self) -> i64 {
        match &self.0 {
            Size::Small(small) => small.numerator().signum(),
            Size::Big(big) if big.is_negative() => -1,
            Size::Big(_) => 1,
        }
    }

    /// The larger of the numerator's absolute value and the denominator, or `u64::MAX` beyond 63 bits.
    #[inline]
    pub fn height(&self) -> u64 {
        self.small().map_or(u64::MAX, Fraction::height)
    }
}

impl From<Fraction> for Number {
    #[inline(always)]
    fn from(fraction: Fraction) -> Self {
        Self(Size::Small(fraction))
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(integer: i64) -> Self {
        Fraction::reduced(integer, 1).map_or_else(|| BigRational::from_integer(integer.into()).into(), Self::from)
    }
}

impl From<BigRational> for Number {
    fn from(big: BigRational) -> Self {
        let small = || Fraction::reduced(big.numer().to_i64()?, big.denom().to_i64()?);
        Self(small().map_or_else(|| Size::Big(Box::new(big)), Size::Small))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_integer() {
            Some(integer) => integer.fmt(f),
            None => self.to_big().fmt(f),
        }
    }
}

/// Why a step has no value under the rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// A division by zero, or a negative power of it.
    #[error("division by zero")]
    DivisionByZero,
    /// No real value: `0^0`, an even root of a negative number, the factorial of a fraction.
    #[error("a step is undefined")]
    Undefined,
    /// A real value that is not rational.
    #[error("a step is irrational")]
    Irrational,
    /// A numerator or denominator over the cap.
    #[error("a step is over the cap")]
    OverCap,
    /// A value outside the number domain.
    #[error("{0} is outside the number domain")]
    Outside(Number),
}

/// The values that a step may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain {
    least: i64,
    fractions: bool,
    cap: u64,
}

impl Domain {
    /// Every rational number.
    pub const UNBOUNDED: Self = Self { least: i64::MIN, fractions: true, cap: u64::MAX };

    pub(crate) fn new(numbers: Numbers, cap: Option<MaxValue>) -> Self {
        let least = match numbers {
            Numbers::Natural => 1,
            Numbers::Whole => 0,
            Numbers::Integer | Numbers::Rational => i64::MIN,
        };
        let cap = cap.map_or(u64::MAX, MaxValue::get);
        Self { least, fractions: numbers == Numbers::Rational, cap }
    }

    pub(crate) fn without_negatives(self) -> Self {
        Self { least: self.least.max(0), ..self }
    }

    pub(crate) fn without_fractions(self) -> Self {
        Self { fractions: false, ..self }
    }

    #[inline(always)]
    pub(crate) fn without_cap(self) -> Self {
        Self { cap: u64::MAX, ..self }
    }

    #[inline(always)]
    pub(crate) fn has_fractions(self) -> bool {
        self.fractions
    }

    pub(crate) fn is_capped(self) -> bool {
        self.cap != u64::MAX
    }

    /// The least and the greatest integer of 64 bits in the domain.
    #[inline(always)]
    pub(crate) fn integers(self) -> (i64, i64) {
        let greatest = i64::try_from(self.cap).unwrap_or(i64::MAX);
        (self.least.max(-greatest), greatest)
    }

    #[inline(always)]
    pub(crate) fn holds(self, value: Fraction) -> bool {
        value.numerator() >= self.least && (self.fractions || value.denominator() == 1) && value.height() <= self.cap
    }

    /// The value, if a step may have it.
    #[inline(always)]
    pub fn admit(self, value: Number) -> Result<Number, Fault> {
        if value.sign() < self.least || !(self.fractions || value.is_integer()) {
            Err(Fault::Outside(value))
        } else if value.height() > self.cap {
            Err(Fault::OverCap)
        } else {
            Ok(value)
        }
    }
}
