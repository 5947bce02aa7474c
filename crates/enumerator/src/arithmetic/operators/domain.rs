//! The values that a step may have.

use super::number::Symbolic;
use super::{Fault, Fraction, Number};
use crate::arithmetic::settings::{MaxValue, Numbers};
use crate::arithmetic::tile::MAX_TILE;

/// The values that a step may have. Under `numbers = real`, they are those that a search holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Domain {
    least: i64,
    fractions: bool,
    cap: u64,
    radicals: bool,
    /// Whether it has multiples of factorials, and roots of powers, that are over the cap.
    large: bool,
}

impl Domain {
    /// Every rational number.
    pub const UNBOUNDED: Self = Self { least: i64::MIN, fractions: true, cap: u64::MAX, radicals: false, large: false };

    /// The greatest height of an irrational root's radicand. Higher limits here and below make every row longer. These
    /// are about the least with which seven fours match all but three of the players' records up to 2017.
    const MOST_RADICAND: u64 = 2000;

    /// The greatest `n` and the greatest `m` of a value `m * n!` that is over the cap.
    pub(super) const MOST_FACTORIAL: i64 = 150;
    const MOST_MULTIPLE: u128 = 1_000_000;

    pub(crate) fn new(numbers: Numbers, cap: Option<MaxValue>) -> Self {
        let least = match numbers {
            Numbers::Natural => 1,
            Numbers::Whole => 0,
            _ => i64::MIN,
        };
        let radicals = numbers == Numbers::Real;
        let large = radicals && cap.is_none();
        let cap = cap.or(radicals.then_some(MaxValue::LARGEST)).map_or(u64::MAX, MaxValue::get);
        Self { least, fractions: numbers >= Numbers::Rational, cap, radicals, large }
    }

    pub(crate) fn without_negatives(self) -> Self {
        Self { least: self.least.max(0), ..self }
    }

    pub(crate) fn without_fractions(self) -> Self {
        Self { fractions: false, ..self.only_rational() }
    }

    /// The same, with only the fractions that are within the cap.
    pub(crate) fn only_rational(self) -> Self {
        Self { radicals: false, large: false, ..self }
    }

    /// The values that an operand may have: a tile may be over the cap.
    #[inline(always)]
    pub(crate) fn of_operands(self) -> Self {
        Self { cap: self.cap.max(MAX_TILE as u64), ..self }
    }

    /// The same, for a lone tile, which may be a fraction too.
    #[inline(always)]
    pub(crate) fn of_tiles(self) -> Self {
        Self { fractions: true, ..self.of_operands() }
    }

    pub(crate) fn has_negatives(self) -> bool {
        self.least < 0
    }

    #[inline(always)]
    pub(crate) fn has_fractions(self) -> bool {
        self.fractions
    }

    #[inline(always)]
    pub(crate) fn is_real(self) -> bool {
        self.radicals
    }

    /// Whether it has the irrational roots of fractions of this height.
    #[inline]
    pub(crate) fn has_radicals_of(self, height: u64) -> bool {
        self.radicals && height <= self.cap.min(Self::MOST_RADICAND)
    }

    #[inline]
    pub(crate) fn has_large(self) -> bool {
        self.large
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

    /// Whether a step may have this value.
    #[inline(always)]
    pub(crate) fn has(self, value: &Number) -> bool {
        if let Some(fraction) = value.small() {
            return self.holds(fraction);
        }
        value.sign() >= self.least
            && match value.symbolic() {
                None => !self.is_capped() && (self.fractions || value.is_integer()),
                Some(Symbolic::Radical(x)) => self.has_radicals_of(x.radicand.height()),
                Some(Symbolic::Multiple(x)) => {
                    self.large && x.n <= Self::MOST_FACTORIAL && x.times.unsigned_abs() <= Self::MOST_MULTIPLE
                }
            }
    }

    /// The value, if a step may have it.
    #[inline(always)]
    pub fn admit(self, value: Number) -> Result<Number, Fault> {
        if self.has(&value) {
            Ok(value)
        } else if value.sign() < self.least || !(self.fractions || value.is_integer()) {
            Err(Fault::Outside(value))
        } else {
            Err(Fault::OverCap)
        }
    }
}
