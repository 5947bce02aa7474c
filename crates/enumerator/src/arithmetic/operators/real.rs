//! The steps that `numbers = real` adds for a search: those with a radical or a multiple of a factorial, and the square
//! roots of a power that is over the cap.

use super::number::Symbolic;
use super::radical::NoRadical;
use super::{Domain, FactorialMultiple, Fault, Fraction, Number, Operator, Radical};
use crate::arithmetic::settings::MaxValue;

/// The most square roots that may bring a power back within the cap.
pub(crate) const MOST_ROOTS_OF_POWER: u8 = 16;

/// A multiple of a factorial that is over the cap and within [its limits](Domain::has) is a multiple of this: 15!.
const LEAST_FACTORIAL: i128 = 1_307_674_368_000;

impl From<NoRadical> for Fault {
    fn from(reason: NoRadical) -> Self {
        if let NoRadical::TooLarge = reason { Self::OverCap } else { Self::Irrational }
    }
}

impl Operator {
    /// The step `a op b`, where it is not one from two fractions to a fraction within the cap.
    #[inline(never)]
    pub(super) fn of_two_reals(self, a: &Number, b: &Number, domain: Domain) -> Result<Number, Fault> {
        let (Some(x), Some(y)) = (a.radical(), b.radical()) else {
            return domain.admit(self.of_factorials(a, b, domain).ok_or(Fault::OverCap)?);
        };
        if let (Some(a), Some(b), Self::Add | Self::Sub | Self::Mul | Self::Div) = (a.small(), b.small(), self) {
            return match self.of_two(a, b) {
                Ok(value) if value.height() <= MaxValue::LARGEST.get() => domain.admit(value.into()),
                _ => domain.admit(self.as_multiple(a, b).ok_or(Fault::OverCap)?),
            };
        }
        let result = match self {
            Self::Add => x.plus(y),
            Self::Sub => x.plus(y.negated()),
            Self::Mul => x.times(y),
            Self::Div => x.times(y.reciprocal().ok_or(Fault::DivisionByZero)?),
            Self::Pow => Some(x.power(b.small().ok_or(Fault::Irrational)?)?),
            _ => Some(y.power(a.small().ok_or(Fault::Irrational)?.reciprocal().ok_or(Fault::Undefined)?)?),
        };
        domain.admit_radical(result.ok_or(Fault::Irrational)?)
    }

    /// The step `op(a)`, where it is not one from a fraction to a fraction within the cap.
    pub(super) fn of_one_real(self, a: &Number, domain: Domain) -> Result<Number, Fault> {
        let factorial = |n: Option<i64>| {
            let n = n.filter(|n| (20..=Domain::MOST_FACTORIAL).contains(n)).ok_or(Fault::OverCap)?;
            domain.admit(Symbolic::Multiple(FactorialMultiple::new(1, n)).into())
        };
        match (self, a.radical()) {
            (Self::Neg, _) => domain.admit(a.negated()),
            (Self::Factorial, _) => factorial(a.to_integer()),
            (Self::Gamma, _) => factorial(a.to_integer().map(|n| n - 1)),
            (Self::Sqrt, Some(x)) => domain.admit_radical(x.power(Fraction::HALF)?),
            (Self::Square, Some(x)) => domain.admit_radical(x.power(Fraction::integer(2))?),
            (Self::Percent, Some(_)) => Self::Div.of_two_reals(a, &100.into(), domain),
            _ => Err(Fault::OverCap),
        }
    }

    /// One of the four operations on two fractions, as a multiple of a factorial.
    fn as_multiple(self, a: Fraction, b: Fraction) -> Option<Number> {
        let b = match self {
            Self::Sub => b.negated(),
            Self::Div => b.reciprocal()?,
            _ => b,
        };
        let [p, q, r, s] = [a.numerator(), a.denominator(), b.numerator(), b.denominator()].map(i128::from);
        let above = if matches!(self, Self::Add | Self::Sub) { p * s + r * q } else { p * r };
        let is_multiple = above.trailing_zeros() >= LEAST_FACTORIAL.trailing_zeros()
            && above % LEAST_FACTORIAL == 0
            && above % (q * s) == 0;
        is_multiple.then(|| Symbolic::Multiple(FactorialMultiple::new(above / (q * s), 1)).into())
    }

    /// One of the four operations, where an operand is a multiple of a factorial.
    fn of_factorials(self, a: &Number, b: &Number, domain: Domain) -> Option<Number> {
        let whole =
            |x: &Number| x.multiple().or_else(|| Some(FactorialMultiple { times: x.to_integer()?.into(), n: 1 }));
        // From 20! on, a sum with a fraction is over the cap, so the fraction too must be a multiple of a factorial.
        let is_out_of_reach = |x: &Number, y: &Number| {
            x.multiple().is_some_and(|x| x.n >= 20) && y.to_integer().is_some_and(|y| y % LEAST_FACTORIAL as i64 != 0)
        };
        let written = |x: FactorialMultiple, factor| {
            x.to_fraction(factor, 1).filter(|&fraction| domain.holds(fraction.abs())).map(Number::from)
        };
        let number = |x| written(x, Fraction::ONE).unwrap_or_else(|| Symbolic::Multiple(x).into());
        let product = |x, factor| written(x, factor).or_else(|| x.times(factor).map(number));
        match (self, a.multiple(), b.multiple()) {
            (Self::Add | Self::Sub, ..) if is_out_of_reach(a, b) || is_out_of_reach(b, a) => None,
            (Self::Add, ..) => whole(a)?.plus(whole(b)?).map(number),
            (Self::Sub, ..) => whole(a)?.plus(whole(b)?.negated()).map(number),
            (Self::Mul, Some(x), None) => product(x, b.small()?),
            (Self::Mul, None, Some(y)) => product(y, a.small()?),
            (Self::Div, Some(x), None) => product(x, b.small()?.reciprocal()?),
            (Self::Div, None, Some(_)) if a.sign() == 0 => Some(a.clone()),
            (Self::Div, None, Some(y)) => Some(y.to_fraction(a.small()?.reciprocal()?, 1)?.reciprocal()?.into()),
            (Self::Div, Some(x), Some(y)) => {
                let divisor = Fraction::reduced(y.times.try_into().ok()?, 1)?;
                x.to_fraction(divisor.reciprocal()?, y.n).map(Number::from)
            }
            _ => None,
        }
    }
}

impl Domain {
    pub(super) fn admit_radical(self, radical: Radical) -> Result<Number, Fault> {
        match radical.index {
            1 => self.admit(radical.radicand.into()),
            _ if !self.has_radicals_of(radical.radicand.height()) => Err(Fault::Irrational),
            _ => self.admit(Symbolic::Radical(radical).into()),
        }
    }

    /// For a power of a positive base that is over the cap: the fewest square roots that bring it back to a fraction
    /// within the cap, and that fraction. So `6^24` gives 1 and `6^12`.
    pub(crate) fn root_of_power(self, base: &Number, exponent: &Number) -> Option<(u8, Number)> {
        let (base, mut exponent) = (base.radical().filter(|_| base.sign() > 0)?, exponent.small()?);
        // Each root halves the exponent, so the rest of its numerator must be small enough already.
        if !self.has_large() || exponent.odd_part() > Radical::MOST_EXPONENT {
            return None;
        }
        for roots in 0..=MOST_ROOTS_OF_POWER {
            match base.power(exponent) {
                Ok(Radical { radicand, index: 1 }) if self.holds(radicand) => {
                    return (roots > 0).then(|| (roots, radicand.into()));
                }
                Ok(Radical { index: 1, .. }) | Err(NoRadical::TooLarge) => exponent = exponent.times(Fraction::HALF)?,
                _ => break,
            }
        }
        None
    }
}
