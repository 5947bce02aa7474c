//! A row's values in floating point, which rule out nearly all steps before any exact work is done.
//!
//! They only ever say "no" or "perhaps". An estimate errs by less than 2^-44 of its value, and so does a product or a
//! quotient of two, near enough. A sum is trusted only if it is at least [`LEAST_SUM`] of a term, and then errs by less
//! than 2^-31. A row's [`SizeFilter`] has every size within [`MARGIN`] of one of its own, so no true partner is refused.

use crate::engine::exact::cost::Cost;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::value_set::ValueSet;
use crate::operators::{Number, Operator, Radical};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

const LEAST_SUM: f64 = 1.0 / (1u64 << 11) as f64;
const MARGIN: f64 = 1.0 / (1u64 << 30) as f64;

/// About one size in this many passes a filter that does not have it.
const BITS_PER_VALUE: usize = 32;

/// The absolute values of a row up to some weight, each rounded to 25 bits and hashed to one bit.
#[derive(Debug)]
pub struct SizeFilter {
    pub weight: u32,
    words: Vec<u64>,
    shift: u32,
}

impl SizeFilter {
    /// Filters for a row that is built up to `weight`: one of it all, then ever lighter ones, which pass less and fit
    /// a nearer cache.
    pub fn all(values: &ValueSet, weight: u32) -> Vec<Self> {
        let (mut filters, mut last_len) = (Vec::new(), usize::MAX);
        for weight in [weight].into_iter().chain(Grammar::STAGES.into_iter().rev().filter(|&lower| lower < weight)) {
            let light = || values.entries().iter().filter(|(_, cost)| cost.weight <= weight);
            let len = light().count();
            if len <= last_len / 3 {
                filters.push(Self::new(light().map(|(value, _)| value.to_f64()), len, weight));
                last_len = len;
            }
            if last_len < 64 {
                break;
            }
        }
        filters
    }

    fn new(sizes: impl Iterator<Item = f64>, len: usize, weight: u32) -> Self {
        let bits = (len * BITS_PER_VALUE).next_power_of_two().max(1 << 12);
        let mut filter = Self { weight, words: vec![0; bits / 64], shift: 64 - bits.ilog2() };
        for size in sizes {
            for bit in [1.0 - MARGIN, 1.0 + MARGIN].map(|factor| filter.bit(size * factor)) {
                filter.words[bit / 64] |= 1 << (bit % 64);
            }
        }
        filter
    }

    pub fn bytes(&self) -> usize {
        self.words.len() * 8
    }

    #[inline(always)]
    fn bit(&self, size: f64) -> usize {
        let rounded = (size.abs().to_bits() + (1 << 27)) >> 28;
        (rounded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    #[inline(always)]
    fn may_have(&self, size: f64) -> bool {
        let bit = self.bit(size);
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }
}

/// A value as `r^(n/index)`, for a fraction `r` that is no power: `r`'s height, a hash of `r` or its reciprocal, and `n`.
/// `None` for 0, 1 and -1, and for a value that takes no part in powers.
#[inline]
fn as_power(value: &Number) -> Option<(u64, u32, u32)> {
    let (base, n) = value.radical().filter(|x| x.radicand.height() > 1)?.radicand.as_power();
    Some((base.height(), FxBuildHasher.hash_one((base.height(), base.numerator().min(base.denominator()))) as u32, n))
}

/// One value of a row.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    value: f64,
    /// The weight of its simplest expression.
    pub weight: u32,
    /// Its place in the row.
    pub at: u32,
    /// The hash from [`as_power`]. Two values can be powers of each other only if these are equal.
    base: u32,
    /// Its numerator's absolute value and its denominator, or `u32::MAX` if they are more or it has none.
    parts: [u32; 2],
    /// Whether it is 0, 1 or -1, whose powers follow no rule of the others.
    is_unit: bool,
}

impl Estimate {
    /// Those of a row's values, the lightest first.
    pub fn all(values: &ValueSet) -> Vec<Self> {
        let estimate = |((value, cost), at): (&(Number, Cost), u32)| {
            let parts = value.small().map_or([i64::MAX; 2], |x| [x.numerator().abs(), x.denominator()]);
            Self {
                value: value.to_f64(),
                weight: cost.weight,
                at,
                base: as_power(value).map_or(0, |(_, hash, _)| hash),
                parts: parts.map(|part| part.try_into().unwrap_or(u32::MAX)),
                is_unit: value.height() == 1,
            }
        };
        let mut all = Vec::from_iter(values.entries().iter().zip(0..).map(estimate));
        all.sort_by_key(|estimate| estimate.weight);
        all
    }
}

/// The bit of a binary operator with the known operand on one side, in a set of moves.
#[inline(always)]
pub const fn move_bit(operator: Operator, known_is_left: bool) -> u32 {
    1 << (2 * operator as u32 + known_is_left as u32)
}

#[inline(always)]
const fn both_sides(operator: Operator) -> u32 {
    move_bit(operator, true) | move_bit(operator, false)
}

/// A value that is sought, prepared for [`Sought::moves_with`].
pub struct Sought {
    value: f64,
    /// `None` if no power is ruled out.
    power: Option<SoughtPower>,
}

/// What the operands of a power must be, for it to give the value.
#[derive(Clone, Copy, Default)]
struct SoughtPower {
    /// The base has this [`Estimate::base`].
    base: u32,
    /// The exponent's numerator divides this, or the base would be irrational and not held.
    multiple: u32,
    /// The exponent is this large at least, or the base would be over the cap.
    least_exponent: f64,
}

impl Sought {
    pub fn new(value: &Number, grammar: &Grammar) -> Self {
        let has_powers = grammar.ops.contains(Operator::Pow) || grammar.ops.contains(Operator::Root);
        let power = || {
            let (height, base, n) = as_power(value)?;
            let indices = if grammar.domain.has_radicals_of(height) { Radical::EVERY_INDEX } else { 1 };
            let least_exponent = f64::from(height.ilog2() * n) / (64 * value.radical()?.index) as f64;
            Some(SoughtPower { base, multiple: (n * indices) << grammar.most_roots_to(value), least_exponent })
        };
        Self { value: value.to_f64(), power: if has_powers { power() } else { Some(SoughtPower::default()) } }
    }

    /// The [moves](move_bit) that may give the value from `known` and a partner, which `partners` has if it is given.
    #[inline(always)]
    pub fn moves_with(&self, known: &Estimate, partners: Option<&SizeFilter>) -> u32 {
        use Operator::*;
        let (t, a) = (self.value, known.value);
        let when = |is_possible: bool, moves: u32| u32::from(is_possible) * moves;
        let four = partners.filter(|_| t != 0.0).map_or(
            both_sides(Add) | both_sides(Sub) | both_sides(Mul) | both_sides(Div),
            |partners| {
                let may_have_sum = |sum: f64| partners.may_have(sum) | (sum.abs() < t.abs() * LEAST_SUM);
                when(may_have_sum(t - a), both_sides(Add) | move_bit(Sub, true))
                    | when(may_have_sum(t + a), move_bit(Sub, false))
                    | when(partners.may_have(t / a), both_sides(Mul))
                    | when(partners.may_have(a / t), move_bit(Div, true))
                    | when(partners.may_have(t * a), move_bit(Div, false))
            },
        );
        let Some(power) = self.power.filter(|_| !known.is_unit) else {
            return four | both_sides(Pow) | both_sides(Root);
        };
        let divides = |part: u32| part <= power.multiple && (part == 1 || power.multiple.is_multiple_of(part));
        four | when(known.base == power.base, move_bit(Pow, true) | move_bit(Root, false))
            | when(divides(known.parts[0]) && a.abs() >= power.least_exponent, move_bit(Pow, false))
            | when(divides(known.parts[1]) && a.abs() * power.least_exponent <= 1.0, move_bit(Root, true))
    }
}
