//! Bounds on a real number, in floating point. They can show that a value is not the target, and never that it is.

use super::sum::{Base, Monomial, Sum};
use crate::operators::{Fault, Number, Operator};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};
use std::fmt;

/// Each result is widened by this share of its size, which is hundreds of times the error of any function used here.
const MARGIN: f64 = 1e-13;

/// The least and the greatest that a number may be. A number beyond `f64::MAX` has that as one end, and no other.
#[derive(Clone, Copy, Debug)]
pub struct Interval(f64, f64);

impl Interval {
    const ANY: Self = Self(f64::NEG_INFINITY, f64::INFINITY);

    /// Bounds on the least and the greatest of some rounded results.
    fn covering<const N: usize>(results: [f64; N]) -> Self {
        if results.iter().any(|result| result.is_nan()) {
            return Self::ANY;
        }
        let below = |x: f64| x.min(f64::MAX) - (x.min(f64::MAX).abs() * MARGIN + f64::MIN_POSITIVE);
        let lowest = |sign: f64| results.iter().map(|&x| below(sign * x)).fold(f64::INFINITY, f64::min);
        Self(lowest(1.0), -lowest(-1.0))
    }

    /// Bounds on a number that was rounded once, and has this sign.
    pub fn around(rounded: f64, sign: i64) -> Self {
        Self::covering([rounded]).with_sign(sign)
    }

    fn with_sign(self, sign: i64) -> Self {
        Self(if sign < 0 { self.0 } else { self.0.max(0.0) }, if sign > 0 { self.1 } else { self.1.min(0.0) })
    }

    pub fn of(sum: &Sum) -> Self {
        let of_base = |base: &Base| match base {
            Base::Prime(prime) => Self::around(prime.to_f64().unwrap_or(f64::NAN), 1),
            Base::Factorial(_) => Self::around(f64::INFINITY, 1),
            Base::Sum(sum) => Self::of(sum).with_sign(1),
        };
        let of_term = |Monomial { powers, coefficient }: &Monomial| {
            let size = Self::around(coefficient.abs().to_f64().unwrap_or(f64::NAN), 1);
            let powers = powers.iter().map(|(base, exponent)| of_base(base).power(Self::of(exponent)));
            let size = powers.fold(size, |product, power| product.times(power).with_sign(1));
            if coefficient.is_negative() { size.negated() } else { size }
        };
        sum.0.iter().map(of_term).reduce(Self::plus).unwrap_or(Self(0.0, 0.0))
    }

    /// The bounds on a number that has both these and `other`.
    pub fn within(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 <= other.1 && other.0 <= self.1
    }

    pub fn least_size(self) -> f64 {
        self.0.max(-self.1).max(0.0)
    }

    /// The integer between the bounds, if they are so close that there can be no other.
    pub fn only_integer(self) -> Option<i64> {
        (self.1 - self.0 < 0.01 && self.0.ceil() <= self.1).then(|| self.0.ceil() as i64)
    }

    fn negated(self) -> Self {
        Self(-self.1, -self.0)
    }

    fn plus(self, other: Self) -> Self {
        Self::covering([self.0 + other.0, self.1 + other.1])
    }

    fn corners(self, other: Self, step: impl Fn(f64, f64) -> f64) -> Self {
        Self::covering([step(self.0, other.0), step(self.0, other.1), step(self.1, other.0), step(self.1, other.1)])
    }

    fn times(self, other: Self) -> Self {
        // An end that is infinite stands for a finite number, so zero times it is zero.
        self.corners(other, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
    }

    /// A power of a base that is not negative.
    fn power(self, exponent: Self) -> Self {
        self.corners(exponent, |base, exponent| base.abs().powf(exponent)).with_sign(1)
    }

    /// One of the four operations or a power. `fraction` is the second operand, if it is one.
    pub fn binary(self, operator: Operator, other: Self, fraction: Option<&Number>) -> Result<Self, Fault> {
        Ok(match operator {
            Operator::Add => self.plus(other),
            Operator::Sub => self.plus(other.negated()),
            Operator::Mul => self.times(other),
            Operator::Div if fraction.is_some_and(|divisor| divisor.sign() == 0) => return Err(Fault::DivisionByZero),
            Operator::Div if other.0 >= 0.0 => self.times(other.power(Self(-1.0, -1.0))),
            Operator::Div if other.1 <= 0.0 => self.negated().binary(operator, other.negated(), None)?,
            Operator::Pow if self.0 >= 0.0 => self.power(other),
            Operator::Pow if self.1 < 0.0 => match fraction.map(Number::to_big) {
                Some(exponent) if exponent.denom().is_even() => return Err(Fault::Undefined),
                Some(exponent) if exponent.numer().is_odd() => self.negated().power(other).negated(),
                Some(_) => self.negated().power(other),
                None => Self::ANY,
            },
            _ => Self::ANY,
        })
    }

    /// A factorial or one of its kin.
    pub fn of_whole_number(self, operator: Operator) -> Result<Self, Fault> {
        if self.1 < 0.0 || self.0.ceil() > self.1 {
            return Err(Fault::Undefined);
        }
        // All but the last few factors are 2 or more.
        let factors = (self.0 / operator.stride() as f64 - 4.0).floor();
        Ok(Self(if factors > 0.0 { Self::around(factors.exp2(), 1).0 } else { 0.0 }, f64::INFINITY))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = |x: f64| {
            let text = format!("{x:.8e}").parse::<f64>().unwrap_or(x);
            if x == 0.0 || (1e-6..1e15).contains(&x.abs()) { text.to_string() } else { format!("{text:e}") }
        };
        match (self.0.max(-1e300), self.1.min(1e300)) {
            (1e300.., _) => write!(f, "a number above 10^300"),
            (_, ..=-1e300) => write!(f, "a number below -10^300"),
            (low, high) if high - low <= low.abs() * 1e-9 => write!(f, "about {}", rounded(low.midpoint(high))),
            (low, high) if low >= -1e-300 && high <= 1e-300 => write!(f, "a number within 10^-300 of zero"),
            (low, 1e300) => write!(f, "a number above {}", rounded(low)),
            (-1e300, high) => write!(f, "a number below {}", rounded(high)),
            (low, high) => write!(f, "a number from {} to {}", rounded(low), rounded(high)),
        }
    }
}
