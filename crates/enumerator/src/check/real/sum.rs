//! Sums of terms, each a fraction times powers: the exact form of `√3+1`, of `9^9^9` and of `(9!)!`.
//!
//! Every change of form here is an identity, so a sum that comes to a fraction is that fraction. The converse may fail:
//! two forms of one value need not be alike. Any function returns `None` once the [`Effort`] is used up.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};
use std::cell::Cell;
use std::collections::BTreeMap;

/// The most bits of a numerator or denominator that is written out: enough for `((3!)!)!`.
pub const WRITTEN_BITS: u64 = 8192;

/// The greatest number whose factorial is written out. Two greater factorials are compared if they are this close.
pub const WRITTEN_FACTORIAL: u64 = 900;

/// Prime factors are sought up to here. What is left of a number then serves as if it were a prime.
const MOST_DIVISOR: u32 = 1 << 12;

/// The deepest that sums may lie within bases and exponents, which bounds all recursion.
const MOST_DEPTH: usize = 12;

/// A positive number that is raised to a power.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Prime(BigInt),
    Factorial(u64),
    /// It has two terms or more.
    Sum(Sum),
}

/// A fraction that is not zero, times some bases, each with an exponent that is not zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Monomial {
    pub powers: BTreeMap<Base, Sum>,
    pub coefficient: BigRational,
}

/// Terms in ascending order. Zero has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum(pub Vec<Monomial>);

impl From<BigRational> for Sum {
    fn from(coefficient: BigRational) -> Self {
        Self(Vec::from_iter((!coefficient.is_zero()).then(|| Monomial { powers: BTreeMap::new(), coefficient })))
    }
}

impl Sum {
    pub fn integer(integer: impl Into<BigInt>) -> Self {
        BigRational::from_integer(integer.into()).into()
    }

    pub fn power(base: Base, exponent: Self) -> Self {
        Self(vec![Monomial { powers: [(base, exponent)].into(), coefficient: One::one() }])
    }

    pub fn to_fraction(&self) -> Option<BigRational> {
        match &self.0[..] {
            [] => Some(Zero::zero()),
            [term] if term.powers.is_empty() => Some(term.coefficient.clone()),
            _ => None,
        }
    }

    /// Whether it has unlike roots of true primes and nothing else but a fraction. No such sum is rational.
    pub fn is_surely_irrational(&self) -> bool {
        let is_prime = |base: &Base| matches!(base, Base::Prime(prime) if *prime < MOST_DIVISOR.pow(2).into());
        self.0.iter().all(|term| term.has_only_roots() && term.powers.keys().all(is_prime))
            && self.to_fraction().is_none()
    }

    /// The sum times a fraction that is not zero.
    pub fn scaled(&self, factor: &BigRational) -> Self {
        Self(self.0.iter().map(|term| Monomial { coefficient: &term.coefficient * factor, ..term.clone() }).collect())
    }

    pub fn negated(&self) -> Self {
        self.scaled(&-BigRational::one())
    }

    pub fn depth(&self) -> usize {
        1 + self.0.iter().map(Monomial::depth).max().unwrap_or(0)
    }
}

impl Monomial {
    fn depth(&self) -> usize {
        let of_base = |base: &Base| if let Base::Sum(sum) = base { sum.depth() } else { 0 };
        self.powers.iter().map(|(base, exponent)| of_base(base).max(exponent.depth())).max().unwrap_or(0)
    }

    /// Whether each power is a root of a prime or of a sum. Two such terms are alike only if their powers are the same.
    fn has_only_roots(&self) -> bool {
        let is_root = |exponent: &Sum| exponent.to_fraction().is_some_and(|x| x.floor().is_zero());
        self.powers.iter().all(|(base, exponent)| !matches!(base, Base::Factorial(_)) && is_root(exponent))
    }

    /// The bits that the whole powers of its primes would take, if they were part of the coefficient.
    fn written_bits(&self) -> BigInt {
        let each = |(base, exponent): (&Base, &Sum)| match (base, exponent.to_fraction()) {
            (Base::Prime(prime), Some(exponent)) => exponent.floor().to_integer().abs() * prime.bits(),
            _ => BigInt::ZERO,
        };
        self.powers.iter().map(each).sum::<BigInt>() + bits(&self.coefficient)
    }
}

/// The bits of the longer of a fraction's two parts.
pub fn bits(fraction: &BigRational) -> u64 {
    fraction.numer().bits().max(fraction.denom().bits())
}

/// The work that exact arithmetic may still do for one answer, in units of about a microsecond.
#[derive(Debug)]
pub struct Effort(Cell<u64>);

impl Effort {
    pub fn new(work: u64) -> Self {
        Self(work.into())
    }

    pub(super) fn spend(&self, work: u64) -> Option<()> {
        let left = self.0.get().checked_sub(work);
        self.0.set(left.unwrap_or(0));
        left.map(drop)
    }

    /// Counts one operation on two terms. Reducing a fraction takes time as the square of its length.
    fn spend_on(&self, a: &Monomial, b: &Monomial) -> Option<()> {
        let length = (bits(&a.coefficient) + bits(&b.coefficient)) / 256;
        self.spend(1 + length * length + 2 * (a.powers.len() + b.powers.len()) as u64)
    }

    /// Adds two sums as they stand, and joins the terms whose ratio is a fraction.
    pub(super) fn joined(&self, mut sum: Sum, other: &Sum) -> Option<Sum> {
        'terms: for term in &other.0 {
            let has_only_roots = term.has_only_roots();
            for (at, known) in sum.0.iter().enumerate() {
                self.spend(1)?;
                let added = if known.powers == term.powers {
                    Some(term.coefficient.clone())
                } else if has_only_roots && known.has_only_roots() {
                    None
                } else {
                    let powers = known.powers.iter().map(|(base, exponent)| (base.clone(), exponent.negated()));
                    let ratio = self.product(term, &Monomial { powers: powers.collect(), coefficient: One::one() })?;
                    ratio.powers.is_empty().then_some(ratio.coefficient)
                };
                if let Some(added) = added {
                    self.spend_on(known, term)?;
                    sum.0[at].coefficient += added;
                    sum.0.retain(|term| !term.coefficient.is_zero());
                    continue 'terms;
                }
            }
            sum.0.push(term.clone());
        }
        sum.0.sort();
        Some(sum)
    }

    pub(super) fn product(&self, a: &Monomial, b: &Monomial) -> Option<Monomial> {
        self.spend_on(a, b)?;
        let mut product = Monomial { powers: a.powers.clone(), coefficient: &a.coefficient * &b.coefficient };
        b.powers.iter().try_for_each(|(base, exponent)| self.raise(&mut product, base.clone(), exponent))?;
        self.shortened(product)
    }

    /// Multiplies a term by one power.
    fn raise(&self, term: &mut Monomial, base: Base, exponent: &Sum) -> Option<()> {
        let total = self.joined(term.powers.remove(&base).unwrap_or_default(), exponent)?;
        term.powers.extend((!total.0.is_empty()).then_some((base, total)));
        Some(())
    }

    /// The same term, with the whole powers of its primes in its coefficient if they all fit, or else none of them.
    pub(super) fn shortened(&self, mut term: Monomial) -> Option<Monomial> {
        let factorials =
            term.powers.keys().filter_map(|base| if let Base::Factorial(n) = base { Some(*n) } else { None });
        for pair in Vec::from_iter(factorials).windows(2).rev().filter(|pair| pair[1] - pair[0] <= WRITTEN_FACTORIAL) {
            let Some(exponent) = term.powers.remove(&Base::Factorial(pair[1])) else { continue };
            (pair[0] + 1..=pair[1]).try_for_each(|factor| self.raise_factors(&mut term, factor.into(), &exponent))?;
            self.raise(&mut term, Base::Factorial(pair[0]), &exponent)?;
        }
        if term.written_bits() > WRITTEN_BITS.into() {
            term = self.factored(term)?;
        }
        if term.written_bits() <= WRITTEN_BITS.into() {
            term.powers.retain(|base, exponent| {
                let (Base::Prime(prime), Some(power)) = (base, exponent.to_fraction()) else { return true };
                term.coefficient *= Pow::pow(BigRational::from(prime.clone()), power.floor().to_integer());
                *exponent = (&power - power.floor()).into();
                !power.is_integer()
            });
        }
        (term.depth() <= MOST_DEPTH).then_some(term)
    }

    /// The same term, with a coefficient of 1 or -1.
    pub(super) fn factored(&self, mut term: Monomial) -> Option<Monomial> {
        let sign = term.coefficient.signum();
        let (above, below) = std::mem::replace(&mut term.coefficient, sign).into_raw();
        self.raise_factors(&mut term, above.abs(), &Sum::integer(1))?;
        self.raise_factors(&mut term, below, &Sum::integer(-1))?;
        Some(term)
    }

    /// Multiplies a term by a power of a positive number, a prime at a time.
    fn raise_factors(&self, term: &mut Monomial, mut number: BigInt, exponent: &Sum) -> Option<()> {
        let mut raise = |prime: BigInt, times: u64| {
            self.raise(term, Base::Prime(prime), &exponent.scaled(&BigInt::from(times).into()))
        };
        for divisor in [2].into_iter().chain((3..MOST_DIVISOR).step_by(2)) {
            if number.to_u32().is_some_and(|number| number < divisor * divisor) {
                break;
            }
            let mut times = 0;
            while (&number % divisor).is_zero() {
                (number, times) = (number / divisor, times + 1);
            }
            self.spend(u64::from(divisor % 16 == 1) + (1 + times) * number.bits() / 2048)?;
            if times > 0 {
                raise(divisor.into(), times)?;
            }
        }
        let mut times = 1;
        for index in [2, 3, 5, 7, 11, 13] {
            while number.bits() > 12 * u64::from(index) {
                self.spend(1 + number.bits() / 16)?;
                let root = number.nth_root(index);
                if !number.is_multiple_of(&root) || Pow::pow(&root, index) != number {
                    break;
                }
                (number, times) = (root, times * u64::from(index));
            }
        }
        if number.is_one() { Some(()) } else { raise(number, times) }
    }
}
