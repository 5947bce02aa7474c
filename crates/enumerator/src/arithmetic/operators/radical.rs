//! Square, cube and fourth roots of fractions, for `numbers = real`.

use super::Fraction;

/// Why a power is no [`Radical`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum NoRadical {
    /// Its radicand is beyond 63 bits.
    TooLarge,
    /// Its index would be too high, or it has no value.
    Other,
}

/// The real root of a fraction. With the index 1 it is the fraction itself.
///
/// A value has one form: the index is as low as it can be, and a negative value has a negative radicand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Radical {
    pub radicand: Fraction,
    pub index: i64,
}

impl From<Fraction> for Radical {
    #[inline]
    fn from(radicand: Fraction) -> Self {
        Self { radicand, index: 1 }
    }
}

impl Radical {
    /// The highest index.
    pub const MOST_INDEX: i64 = 4;

    /// A multiple of every index.
    pub const EVERY_INDEX: u32 = 12;

    /// Of a radical that is not 0, 1 or -1, no power whose exponent has a greater numerator is a radical.
    pub const MOST_EXPONENT: u64 = 63 * Self::MOST_INDEX as u64;

    fn sign(self) -> i64 {
        self.radicand.numerator().signum()
    }

    fn with_sign(self, sign: i64) -> Self {
        if self.sign() == sign { self } else { self.negated() }
    }

    pub fn negated(self) -> Self {
        Self { radicand: self.radicand.negated(), ..self }
    }

    /// `None` for zero.
    pub fn reciprocal(self) -> Option<Self> {
        Some(Self { radicand: self.radicand.reciprocal()?, ..self })
    }

    pub fn to_f64(self) -> f64 {
        self.radicand.abs().to_f64().powf(1.0 / self.index as f64) * self.sign() as f64
    }

    pub fn power(self, exponent: Fraction) -> Result<Self, NoRadical> {
        let sign = match (self.sign(), exponent.numerator().signum()) {
            (0, ..=0) => return Err(NoRadical::Other),
            (0, _) => return Ok(self),
            (-1, _) if exponent.denominator() % 2 == 0 => return Err(NoRadical::Other),
            (-1, _) if exponent.numerator() % 2 != 0 => -1,
            _ => 1,
        };
        let exponent = Fraction::reduced(1, self.index).and_then(|root| exponent.times(root));
        let (above, below) = exponent.map(|x| (x.numerator(), x.denominator())).ok_or(NoRadical::Other)?;
        let mut indices = (1..=Self::MOST_INDEX).filter(|index| below % index == 0);
        let lowest = indices.find_map(|index| Some((self.radicand.abs().root(below / index)?, index)));
        let (base, index) = lowest.ok_or(NoRadical::Other)?;
        Ok(Self { radicand: base.power(above).ok_or(NoRadical::TooLarge)?, index }.with_sign(sign))
    }

    pub fn times(self, other: Self) -> Option<Self> {
        let index = self.index.max(other.index);
        let raised = |x: Self| x.radicand.abs().power(Some(index / x.index).filter(|_| index % x.index == 0)?);
        let size = Self::from(raised(self)?.times(raised(other)?)?).power(Fraction::reduced(1, index)?).ok()?;
        Some(size.with_sign(self.sign() * other.sign()))
    }

    /// A sum is a radical only if one term is a rational multiple of the other.
    pub fn plus(self, other: Self) -> Option<Self> {
        match (self.sign(), other.sign()) {
            (0, _) => Some(other),
            (_, 0) => Some(self),
            _ if self.index != other.index => None,
            _ => {
                let ratio = self.times(other.reciprocal()?).filter(|ratio| ratio.index == 1)?;
                other.times(ratio.radicand.plus(Fraction::ONE)?.into())
            }
        }
    }

    /// The only rational `x` for which `|base|^x` can be `|self|`. The base's height is above 1.
    pub fn logarithm(self, base: Self) -> Option<Fraction> {
        self.radicand.logarithm(base.radicand)?.times(Fraction::new(base.index, self.index)?)
    }
}
