//! The steps on lists: each takes a vector of values and one operand.

use super::buffer::RangeFilter;
use super::value::{Lanes, Value, largest_factor, products, quotients};
use fearless_simd::prelude::*;

/// What is done with each value `v` of a vector and an operand `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// `v + c` and `|v - c|`
    AddAndSubtract,
    /// `v + c`
    Add,
    /// `|v - c|`
    Subtract,
    /// `v * c`
    Multiply,
    /// `v / c`
    Divide,
    /// `v / c` and `c / v`, which takes longer
    DivideEitherWay,
}

/// Vectors, each with an operand.
pub trait Jobs<S: Simd, V: Value> {
    /// Replaces each operand by what [`inverses`] gives for it, unless some operand is above `most`.
    fn invert(&mut self, simd: S, most: i64) -> bool;

    /// Visits each vector with its operand, the operand's number of factors of two if it was inverted, and the offset
    /// that turns a result into the place of its bit.
    fn each(&self, simd: S, visit: impl FnMut(Lanes<S, V>, V, V, Lanes<S, V>));
}

impl Step {
    /// Every step, in order.
    pub const ALL: [Self; 6] =
        [Self::AddAndSubtract, Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::DivideEitherWay];

    /// Offers the results of `jobs` to a filter that takes none above `high`.
    #[inline(always)]
    pub fn run<S: Simd, V: Value>(
        self,
        simd: S,
        jobs: &mut impl Jobs<S, V>,
        filter: &mut RangeFilter<S, V>,
        high: i64,
    ) {
        match self {
            Self::AddAndSubtract => jobs.each(
                simd,
                #[inline(always)]
                |values, term, _, offsets| {
                    filter.offer_moved(values + term, offsets);
                    filter.offer_moved((values - term).cast_signed().unsigned_abs(), offsets);
                },
            ),
            Self::Add => jobs.each(
                simd,
                #[inline(always)]
                |values, term, _, offsets| filter.offer_moved(values + term, offsets),
            ),
            Self::Subtract => jobs.each(
                simd,
                #[inline(always)]
                |values, term, _, offsets| filter.offer_moved((values - term).cast_signed().unsigned_abs(), offsets),
            ),
            Self::Multiply => jobs.each(
                simd,
                #[inline(always)]
                |values, factor, _, offsets| {
                    filter.offer_moved(products::<S, V>(simd, values, factor.get()), offsets);
                },
            ),
            // Divides without a division: multiply by the inverse of the divisor's odd part, and rotate right by its
            // number of factors of two. That permutes all the values of this width, and takes each multiple to its
            // quotient. So every other value goes above the greatest possible quotient, which must be above `high`.
            Self::Divide if jobs.invert(simd, largest_factor::<V>(high)) => jobs.each(
                simd,
                #[inline(always)]
                |values, inverse, twos, offsets| {
                    let (scaled, twos, mask) =
                        (values * inverse, Lanes::<S, V>::splat(simd, twos), V::of((V::WIDTH - 1).into()));
                    let left = Lanes::<S, V>::splat(simd, V::of(0)) - twos;
                    filter.offer_moved(scaled >> (twos & mask) | scaled << (left & mask), offsets);
                },
            ),
            Self::Divide => jobs.each(
                simd,
                #[inline(always)]
                |values, divisor, _, offsets| {
                    filter.offer_moved(
                        quotients::<S, V>(simd, values, Lanes::<S, V>::splat(simd, divisor), high),
                        offsets,
                    );
                },
            ),
            Self::DivideEitherWay => jobs.each(
                simd,
                #[inline(always)]
                |values, operand, _, offsets| {
                    filter
                        .offer_moved(quotients::<S, V>(simd, values.max(operand), values.min(operand), high), offsets);
                },
            ),
        }
    }
}

/// For each divisor: the inverse of its odd part, modulo 2 to the width, and its number of factors of two.
#[inline(always)]
pub fn inverses<S: Simd, V: Value>(simd: S, divisors: Lanes<S, V>) -> [Lanes<S, V>; 2] {
    let twos = ((divisors - V::of(1)) & !divisors).count_ones();
    let odd = divisors >> twos;
    // Right to 5 bits; each of Newton's steps doubles that.
    let mut inverse = (odd + odd + odd) ^ V::of(2);
    for _ in 0..V::WIDTH.ilog2() - 2 {
        inverse *= Lanes::<S, V>::splat(simd, V::of(2)) - odd * inverse;
    }
    [inverse, twos]
}

/// Many vectors in a row, with one operand.
pub struct LongJob<'a, V> {
    values: &'a [V],
    operand: V,
    twos: V,
    offset: V,
}

impl<'a, V: Value> LongJob<'a, V> {
    /// Jobs on whole vectors of `values`.
    #[inline(always)]
    pub fn new(values: &'a [V], operand: i64, offset: i64) -> Self {
        Self { values, operand: V::of(operand), twos: V::of(0), offset: V::of(offset) }
    }
}

impl<S: Simd, V: Value> Jobs<S, V> for LongJob<'_, V> {
    #[inline(always)]
    fn invert(&mut self, simd: S, most: i64) -> bool {
        if self.operand.get() > most {
            return false;
        }
        let [inverse, twos] = inverses::<S, V>(simd, Lanes::<S, V>::splat(simd, self.operand));
        (self.operand, self.twos) = (inverse[0], twos[0]);
        true
    }

    #[inline(always)]
    fn each(&self, simd: S, mut visit: impl FnMut(Lanes<S, V>, V, V, Lanes<S, V>)) {
        let (operand, twos, offsets) = (self.operand, self.twos, Lanes::<S, V>::splat(simd, self.offset));
        for values in self.values.chunks_exact(Lanes::<S, V>::LEN) {
            visit(Lanes::<S, V>::from_slice(simd, values), operand, twos, offsets);
        }
    }
}
