//! The operators on exact sums, and the sign of a sum. There is no floating point here.

use super::sum::{Base, Effort, Monomial, Sum, WRITTEN_BITS, WRITTEN_FACTORIAL, bits};
use crate::operators::{Fault, Operator};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

/// The highest power of a sum that is multiplied out.
const MOST_EXPANDED: u32 = 64;

/// The most times that a sum is squared to find its sign or its reciprocal.
const MOST_SQUARINGS: usize = 200;

impl Effort {
    /// One of the four operations or a power. `Ok(None)` if the result has no exact form that can be found.
    pub(super) fn binary(&self, operator: Operator, a: &Sum, b: &Sum) -> Result<Option<Sum>, Fault> {
        Ok(match operator {
            Operator::Add => self.plus(a, b),
            Operator::Sub => self.plus(a, &b.negated()),
            Operator::Mul => self.times(a, b),
            Operator::Div => self.power(b, &Sum::integer(-1))?.and_then(|reciprocal| self.times(a, &reciprocal)),
            _ => self.power(a, b)?,
        })
    }

    /// A factorial or one of its kin.
    pub(super) fn of_whole_number(&self, operator: Operator, n: &BigRational) -> Result<Option<Sum>, Fault> {
        let n = n - BigInt::from(operator == Operator::Gamma);
        if !n.is_integer() || n.is_negative() {
            return Err(Fault::Undefined);
        }
        let Some(n) = n.to_u64() else { return Ok(None) };
        Ok(match operator {
            Operator::Factorial | Operator::Gamma if n > WRITTEN_FACTORIAL => {
                Some(Sum::power(Base::Factorial(n), Sum::integer(1)))
            }
            _ if n > WRITTEN_FACTORIAL || self.spend(n).is_none() => None,
            Operator::Subfactorial => {
                Some(Sum::integer((1..=n).fold(BigInt::one(), |last, k| last * k + if k % 2 == 0 { 1 } else { -1 })))
            }
            _ => Some(Sum::integer((1..=n).rev().step_by(operator.stride()).product::<BigInt>())),
        })
    }

    pub(super) fn plus(&self, a: &Sum, b: &Sum) -> Option<Sum> {
        self.joined(self.expanded(a)?, &self.expanded(b)?)
    }

    /// A product, in which sums stay whole if their signs are known.
    fn times(&self, a: &Sum, b: &Sum) -> Option<Sum> {
        match self.as_term(a).zip(self.as_term(b)) {
            Some((a, b)) => Some(Sum(vec![self.product(&a, &b)?])),
            None => self.distributed(a, b),
        }
    }

    /// A product, multiplied out.
    fn distributed(&self, a: &Sum, b: &Sum) -> Option<Sum> {
        itertools::iproduct!(&a.0, &b.0)
            .try_fold(Sum::default(), |sum, (a, b)| self.joined(sum, &self.expanded_term(self.product(a, b)?)?))
    }

    fn power(&self, base: &Sum, exponent: &Sum) -> Result<Option<Sum>, Fault> {
        let (Some(sign), Some(exponent)) = (self.sign(base), self.expanded(exponent)) else { return Ok(None) };
        let fraction = exponent.to_fraction();
        let is_negative = match (sign, &fraction) {
            (0, _) => {
                return match self.sign(&exponent) {
                    Some(0) => Err(Fault::Undefined),
                    Some(-1) => Err(Fault::DivisionByZero),
                    sign => Ok(sign.map(|_| Sum::default())),
                };
            }
            (-1, Some(fraction)) if fraction.denom().is_even() => return Err(Fault::Undefined),
            (-1, Some(fraction)) => fraction.numer().is_odd(),
            (-1, None) if exponent.is_surely_irrational() => return Err(Fault::Undefined),
            (-1, None) => return Ok(None),
            _ => false,
        };
        let raised = || {
            let mut term = self.as_term(base)?;
            let whole = fraction.filter(BigRational::is_integer).map(|whole| whole.to_integer());
            let size = match whole.filter(|whole| whole.abs() * bits(&term.coefficient) <= WRITTEN_BITS.into()) {
                Some(whole) => Pow::pow(term.coefficient.abs(), whole),
                None => {
                    term = self.factored(term)?;
                    One::one()
                }
            };
            term.coefficient = if is_negative { -size } else { size };
            term.powers.values_mut().try_for_each(|x| self.distributed(x, &exponent).map(|product| *x = product))?;
            term.powers.retain(|_, exponent| !exponent.0.is_empty());
            Some(Sum(vec![self.shortened(term)?]))
        };
        Ok(raised())
    }

    /// A sum as one term, if it is known not to be zero.
    fn as_term(&self, sum: &Sum) -> Option<Monomial> {
        if let [term] = &sum.0[..] {
            return Some(term.clone());
        }
        let sign = self.sign(sum).filter(|&sign| sign != 0)?;
        let coefficient = sum.0[0].coefficient.abs() * BigInt::from(sign);
        let base = Base::Sum(sum.scaled(&coefficient.recip()));
        Some(Monomial { powers: [(base, Sum::integer(1))].into(), coefficient })
    }

    /// The same sum, with the whole powers of the sums in it multiplied out as far as they can be.
    pub(super) fn expanded(&self, sum: &Sum) -> Option<Sum> {
        if !sum.0.iter().flat_map(|term| term.powers.keys()).any(|base| matches!(base, Base::Sum(_))) {
            return self.spend(1).map(|()| sum.clone());
        }
        sum.0.iter().try_fold(Sum::default(), |sum, term| self.joined(sum, &self.expanded_term(term.clone())?))
    }

    fn expanded_term(&self, mut term: Monomial) -> Option<Sum> {
        let whole_power = |(base, exponent): (&Base, &Sum)| {
            let (Base::Sum(sum), Some(exponent)) = (base, exponent.to_fraction()) else { return None };
            let times = exponent.floor().abs().to_u32().filter(|times| (1..=MOST_EXPANDED).contains(times))?;
            let factor = if exponent.is_negative() { self.reciprocal(sum)? } else { sum.clone() };
            Some((base.clone(), &exponent - exponent.floor(), factor, times))
        };
        let Some((base, rest, factor, times)) = term.powers.iter().find_map(whole_power) else {
            return Some(Sum(vec![term]));
        };
        term.powers.remove(&base);
        term.powers.extend((!rest.is_zero()).then(|| (base, rest.into())));
        (0..times).try_fold(Sum(vec![term]), |product, _| self.distributed(&product, &factor))
    }

    /// `1 / sum` with no sum below the line: `1/(a+b)` is `(a-b) / (a^2-b^2)`, which has fewer roots there.
    fn reciprocal(&self, sum: &Sum) -> Option<Sum> {
        let (mut above, mut below) = (Sum::integer(1), sum.clone());
        for _ in 0..MOST_SQUARINGS {
            if below.0.len() <= 1 {
                return self.distributed(&above, &self.power(&below, &Sum::integer(-1)).ok()??);
            }
            let (a, b) = split(&below)?;
            let conjugate = self.joined(a, &b.negated())?;
            (above, below) = (self.distributed(&above, &conjugate)?, self.distributed(&below, &conjugate)?);
        }
        None
    }

    /// -1, 0 or 1. Where `a` and `b` differ in sign, `a+b` has that of `a` times that of `a^2-b^2`.
    pub(super) fn sign(&self, sum: &Sum) -> Option<i64> {
        self.sign_within(sum, MOST_SQUARINGS)
    }

    fn sign_within(&self, sum: &Sum, squarings: usize) -> Option<i64> {
        let Some(first) = sum.0.first() else { return Some(0) };
        if sum.0.iter().all(|term| term.coefficient.is_negative() == first.coefficient.is_negative()) {
            return Some(if first.coefficient.is_negative() { -1 } else { 1 });
        }
        self.spend(sum.0.len() as u64)?;
        let ((a, b), left) = (split(sum)?, squarings.checked_sub(1)?);
        if a.0.is_empty() {
            // Every term has the root, so it can be divided out.
            let root = Monomial { coefficient: One::one(), ..first.clone() };
            return self.sign_within(&self.distributed(sum, &Sum(vec![root]))?, left);
        }
        match (self.sign_within(&a, left)?, self.sign_within(&b, left)?) {
            (first, second) if first * second >= 0 => Some((first + second).signum()),
            (first, _) => {
                let squares = self.joined(self.distributed(&a, &a)?, &self.distributed(&b, &b)?.negated())?;
                Some(first * self.sign_within(&squares, left)?)
            }
        }
    }
}

/// The terms without and with one square root: that of the outermost base, and of it the one that is taken most often.
fn split(sum: &Sum) -> Option<(Sum, Sum)> {
    let halvings = |exponent: &Sum| exponent.to_fraction()?.denom().trailing_zeros().filter(|&count| count > 0);
    let depth = |base: &Base| if let Base::Sum(sum) = base { sum.depth() } else { 0 };
    let powers = sum.0.iter().flat_map(|term| &term.powers);
    let (_, base, most) = powers.filter_map(|(base, exponent)| Some((depth(base), base, halvings(exponent)?))).max()?;
    let (with, without) =
        sum.0.iter().cloned().partition(|term| term.powers.get(base).and_then(halvings) == Some(most));
    Some((Sum(without), Sum(with)))
}
