//! Exact numbers.

use super::{FactorialMultiple, Fraction, Radical};
use crate::arithmetic::tile::{self, Tile};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use std::fmt;

/// An exact number. A fraction is two machine words while it fits, and as large as it needs beyond. Under
/// `numbers = real` it may also be a root, or a multiple of a factorial.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Number(Size);

/// Within one domain a value has one form: `Boxed` holds only what `Small` cannot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Size {
    Small(Fraction),
    Boxed(Box<Boxed>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Boxed {
    Big(BigRational),
    Symbolic(Symbolic),
}

/// A number that is not written out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbolic {
    /// It is irrational.
    Radical(Radical),
    /// It is over the cap.
    Multiple(FactorialMultiple),
}

impl Number {
    /// The number on a tile.
    #[inline(always)]
    pub(crate) fn of_tile(tile: Tile) -> Self {
        let (numerator, denominator) = tile::parts(tile);
        Fraction::reduced(numerator, denominator).unwrap_or(Fraction::ZERO).into()
    }

    #[inline(always)]
    pub(crate) fn small(&self) -> Option<Fraction> {
        match self.0 {
            Size::Small(fraction) => Some(fraction),
            Size::Boxed(_) => None,
        }
    }

    #[inline(always)]
    pub(crate) fn symbolic(&self) -> Option<Symbolic> {
        let Size::Boxed(boxed) = &self.0 else { return None };
        if let Boxed::Symbolic(symbolic) = **boxed { Some(symbolic) } else { None }
    }

    /// The number as a root, if it is one or is a fraction of two machine words.
    #[inline]
    pub(crate) fn radical(&self) -> Option<Radical> {
        if let Some(Symbolic::Radical(radical)) = self.symbolic() {
            Some(radical)
        } else {
            self.small().map(Into::into)
        }
    }

    #[inline]
    pub(crate) fn multiple(&self) -> Option<FactorialMultiple> {
        if let Some(Symbolic::Multiple(multiple)) = self.symbolic() { Some(multiple) } else { None }
    }

    /// The same number, in the form that has no limit. An irrational one is rounded.
    pub fn to_big(&self) -> BigRational {
        match &self.0 {
            Size::Small(small) => BigRational::new_raw(small.numerator().into(), small.denominator().into()),
            Size::Boxed(boxed) => match &**boxed {
                Boxed::Big(big) => big.clone(),
                Boxed::Symbolic(Symbolic::Multiple(x)) => ((2..=x.n).product::<BigInt>() * x.times).into(),
                Boxed::Symbolic(Symbolic::Radical(x)) => BigRational::from_float(x.to_f64()).unwrap_or_default(),
            },
        }
    }

    /// The number, rounded.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        match (self.small(), self.symbolic()) {
            (Some(small), _) => small.to_f64(),
            (_, Some(Symbolic::Radical(radical))) => radical.to_f64(),
            (_, Some(Symbolic::Multiple(multiple))) => multiple.to_f64(),
            _ => self.to_big().to_f64().unwrap_or(f64::NAN),
        }
    }

    /// The number with the other sign.
    #[inline]
    pub fn negated(&self) -> Self {
        match (self.small(), self.symbolic()) {
            (Some(small), _) => small.negated().into(),
            (_, Some(Symbolic::Radical(radical))) => Symbolic::Radical(radical.negated()).into(),
            (_, Some(Symbolic::Multiple(multiple))) => Symbolic::Multiple(multiple.negated()).into(),
            _ => (-self.to_big()).into(),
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
            Size::Boxed(boxed) => match &**boxed {
                Boxed::Big(big) => big.is_integer(),
                Boxed::Symbolic(symbolic) => matches!(symbolic, Symbolic::Multiple(_)),
            },
        }
    }

    /// -1, 0 or 1.
    #[inline]
    pub fn sign(&self) -> i64 {
        match &self.0 {
            Size::Small(small) => small.numerator().signum(),
            Size::Boxed(boxed) => match &**boxed {
                Boxed::Big(big) => 1 - 2 * i64::from(big.is_negative()),
                Boxed::Symbolic(Symbolic::Radical(x)) => x.radicand.numerator().signum(),
                Boxed::Symbolic(Symbolic::Multiple(x)) => x.times.signum() as i64,
            },
        }
    }

    /// The larger of the numerator's absolute value and the denominator, or `u64::MAX` for any number that is
    /// not a fraction of 63 bits.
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
        Self(small().map_or_else(|| Size::Boxed(Box::new(Boxed::Big(big))), Size::Small))
    }
}

impl From<Symbolic> for Number {
    fn from(symbolic: Symbolic) -> Self {
        Self(Size::Boxed(Box::new(Boxed::Symbolic(symbolic))))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.to_integer(), self.symbolic()) {
            (Some(integer), _) => integer.fmt(f),
            (_, Some(Symbolic::Radical(Radical { radicand, index }))) => {
                write!(f, "{}root({index},{})", if self.sign() < 0 { "-" } else { "" }, Self::from(radicand.abs()))
            }
            _ => self.to_big().fmt(f),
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
