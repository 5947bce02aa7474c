//! Fractions of two machine words. An operation gives the exact result, or `None` when that does not fit.

use num_integer::Integer;
use std::num::NonZeroI64;

/// A fraction in lowest terms. The denominator is positive, and the numerator can be negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fraction {
    numerator: i64,
    denominator: NonZeroI64,
}

/// In nearly every gcd one number is below this, so one remainder and a 16 kB table replace Euclid's loop.
const SMALL: usize = 128;

static SMALL_GCDS: [[u8; SMALL]; SMALL] = {
    let mut table = [[0; SMALL]; SMALL];
    let mut a = 1;
    while a < SMALL {
        table[a][0] = a as u8;
        let mut b = 1;
        while b < a {
            table[a][b] = table[b][a % b];
            b += 1;
        }
        a += 1;
    }
    table
};

/// The greatest common divisor of any number and a positive one.
#[inline(always)]
pub(crate) fn gcd(any: i64, positive: i64) -> i64 {
    if positive == 1 {
        return 1;
    }
    let (mut large, mut small) = (any.unsigned_abs(), positive as u64);
    while small >= SMALL as u64 {
        (large, small) = (small, large % small);
    }
    if small == 0 { large as i64 } else { SMALL_GCDS[small as usize][(large % small) as usize].into() }
}

#[inline(always)]
fn cancel(any: i64, positive: i64) -> (i64, i64) {
    match gcd(any, positive) {
        1 => (any, positive),
        common => (any / common, positive / common),
    }
}

/// The `index`th root of a number that is not negative, if it is whole.
fn whole_root(radicand: i64, index: i64) -> Option<i64> {
    /// Bit r is set when r is a square modulo 64.
    const SQUARES: u64 = 0x0202_0212_0203_0213;
    if radicand <= 1 || index == 1 {
        return Some(radicand);
    }
    if index > radicand.ilog2().into() || (index % 2 == 0 && SQUARES >> (radicand % 64) & 1 == 0) {
        return None;
    }
    // A root is below 2^32, so the rounded guess is the right one if any is.
    let guess = if index == 2 { (radicand as f64).sqrt() } else { (radicand as f64).powf(1.0 / index as f64) };
    let root = (guess + 0.5) as i64;
    (root.checked_pow(index as u32) == Some(radicand)).then_some(root)
}

impl Fraction {
    pub const ZERO: Self = Self::integer(0);
    pub const ONE: Self = Self::integer(1);
    pub const HALF: Self = Self { numerator: 1, denominator: NonZeroI64::new(2).unwrap() };

    #[inline(always)]
    pub const fn integer(numerator: i64) -> Self {
        Self { numerator, denominator: NonZeroI64::new(1).unwrap() }
    }

    /// From parts that are in lowest terms, with a denominator that is not negative.
    #[inline(always)]
    pub fn reduced(numerator: i64, denominator: i64) -> Option<Self> {
        (numerator != i64::MIN).then_some(Self { numerator, denominator: NonZeroI64::new(denominator)? })
    }

    /// From any numerator and a positive denominator.
    pub fn new(numerator: i64, denominator: i64) -> Option<Self> {
        let (numerator, denominator) = cancel(numerator, denominator);
        Self::reduced(numerator, denominator)
    }

    #[inline(always)]
    pub fn numerator(self) -> i64 {
        self.numerator
    }

    #[inline(always)]
    pub fn denominator(self) -> i64 {
        self.denominator.get()
    }

    #[inline(always)]
    pub fn to_integer(self) -> Option<i64> {
        (self.denominator() == 1).then_some(self.numerator)
    }

    /// The fraction's *height*: the larger of the numerator's absolute value and the denominator. That of -7/3 is 7.
    #[inline(always)]
    pub fn height(self) -> u64 {
        self.numerator.abs().max(self.denominator()) as u64
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { numerator: -self.numerator, ..self }
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { numerator: self.numerator.abs(), ..self }
    }

    #[inline(always)]
    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator() as f64
    }

    /// The numerator's absolute value, without its factors of 2.
    #[inline]
    pub fn odd_part(self) -> u64 {
        self.numerator.unsigned_abs().unbounded_shr(self.numerator.trailing_zeros())
    }

    /// `None` for zero.
    #[inline(always)]
    pub fn reciprocal(self) -> Option<Self> {
        Self::reduced(self.denominator() * self.numerator.signum(), self.numerator.abs())
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Option<Self> {
        let cross =
            |a: i64, b: i64| i128::from(self.numerator) * i128::from(b) + i128::from(other.numerator) * i128::from(a);
        let (a, b) = (self.denominator(), other.denominator());
        let common = if a == 1 { 1 } else { gcd(a, b) };
        if common == 1 {
            return Self::reduced(cross(a, b).try_into().ok()?, a.checked_mul(b)?);
        }
        let (a, b) = (a / common, b / common);
        let (numerator, common) = match i64::try_from(cross(a, b)) {
            Ok(numerator) => cancel(numerator, common),
            Err(_) => {
                let shared = cross(a, b).gcd(&common.into());
                ((cross(a, b) / shared).try_into().ok()?, common / shared as i64)
            }
        };
        Self::reduced(numerator, a.checked_mul(b)?.checked_mul(common)?)
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Option<Self> {
        let (a, d) = cancel(self.numerator, other.denominator());
        let (c, b) = cancel(other.numerator, self.denominator());
        Self::reduced(a.checked_mul(c)?, b.checked_mul(d)?)
    }

    /// The real `index`th root, if it is rational. A negative number has one only for an odd index.
    pub fn root(self, index: i64) -> Option<Self> {
        if self.numerator < 0 && index % 2 == 0 {
            return None;
        }
        let numerator = whole_root(self.numerator.abs(), index)? * self.numerator.signum();
        Self::reduced(numerator, whole_root(self.denominator(), index)?)
    }

    /// The positive fraction that is no power, and the whole `n`, whose `n`th power is this one's absolute value. The
    /// height is above 1.
    pub fn as_power(self) -> (Self, u32) {
        let (mut base, mut n) = (self.abs(), 1);
        // The exponent divides that of each prime, so one small prime factor leaves few to try.
        let count = |prime: u64| {
            let quotients = std::iter::successors(Some(self.height()), |&x| x.is_multiple_of(prime).then(|| x / prime));
            quotients.count() as i64 - 1
        };
        let counted = [2, 3, 5, 7].into_iter().map(count).find(|&count| count > 0);
        for index in [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61] {
            if index > counted.unwrap_or_else(|| i64::from(base.height().ilog2()) / 3) {
                break;
            }
            while let Some(root) = counted.is_none_or(|count| count % index == 0).then(|| base.root(index)).flatten() {
                (base, n) = (root, n * index as u32);
            }
        }
        (base, n)
    }

    pub fn power(self, exponent: i64) -> Option<Self> {
        let base = if exponent < 0 { self.reciprocal()? } else { self };
        // From 64 on, only 0, 1 and -1 have a power that fits, and only the exponent's parity matters to them.
        let exponent = exponent.unsigned_abs().min(64 + exponent.unsigned_abs() % 2) as u32;
        Self::reduced(base.numerator.checked_pow(exponent)?, base.denominator().checked_pow(exponent)?)
    }

    /// The only rational `x` for which `|base|^x` can be `|self|`. The base's height is above 1.
    pub fn logarithm(self, base: Self) -> Option<Self> {
        /// Euclid's algorithm on the exponents: `(m, n)` such that `a = r^m` and `b = r^n`.
        fn exponents(a: u64, b: u64) -> Option<(i64, i64)> {
            match (a, b) {
                (1, _) => Some((0, 1)),
                _ if a < b => exponents(b, a).map(|(n, m)| (m, n)),
                _ if a.is_multiple_of(b) => exponents(a / b, b).map(|(m, n)| (m + n, n)),
                _ => None,
            }
        }
        let (m, n) = exponents(self.height(), base.height())?;
        let is_large = |x: Self| x.numerator.abs() > x.denominator();
        Self::new(if is_large(self) == is_large(base) { m } else { -m }, n)
    }
}
