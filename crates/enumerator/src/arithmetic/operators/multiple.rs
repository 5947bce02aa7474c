//! Whole multiples of factorials, for `numbers = real`. They are never written out, so `26!/24!` takes two products.

use super::{Fraction, gcd};

/// The number `times * n!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FactorialMultiple {
    pub times: i128,
    pub n: i64,
}

impl FactorialMultiple {
    /// The same number in its one form, where `n` is as high as it can be.
    pub fn new(mut times: i128, mut n: i64) -> Self {
        while times != 0 && times % i128::from(n + 1) == 0 {
            n += 1;
            times /= i128::from(n);
        }
        Self { times, n }
    }

    pub fn negated(self) -> Self {
        Self { times: -self.times, ..self }
    }

    pub fn to_f64(self) -> f64 {
        (2..=self.n).fold(self.times as f64, |product, factor| product * factor as f64)
    }

    /// The number over `n!`, for an `n` that is no higher than its own.
    fn over(self, n: i64) -> Option<i128> {
        (n + 1..=self.n).try_fold(self.times, |product, factor| product.checked_mul(factor.into()))
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let n = self.n.min(other.n);
        Some(Self::new(self.over(n)?.checked_add(other.over(n)?)?, n))
    }

    /// The product with a fraction, if it is whole.
    pub fn times(self, factor: Fraction) -> Option<Self> {
        let mut below = factor.denominator();
        let common = gcd((self.times % i128::from(below)) as i64, below);
        let (mut times, mut n) = ((self.times / i128::from(common)).checked_mul(factor.numerator().into())?, self.n);
        below /= common;
        while below > 1 && n > 1 {
            let common = gcd(below, n);
            (times, below, n) = (times.checked_mul((n / common).into())?, below / common, n - 1);
        }
        (below == 1).then(|| Self::new(times, n))
    }

    /// The number times `factor` and over `n!`, if that fits.
    pub fn to_fraction(self, factor: Fraction, n: i64) -> Option<Fraction> {
        let start = factor.times(Fraction::reduced(self.times.try_into().ok()?, 1)?)?;
        let product = (n + 1..=self.n).try_fold(start, |product, factor| product.times(Fraction::integer(factor)))?;
        (self.n + 1..=n).try_fold(product, |quotient, divisor| quotient.times(Fraction::reduced(1, divisor)?))
    }
}
