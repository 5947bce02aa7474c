//! One step, on numbers of any size, within a domain.

use super::{Domain, Fault, Fraction, Number, Operator, Radical};
use num_integer::Integer;
use num_rational::BigRational;

/// Whether a step on two fractions that gives no fraction of the domain is worth trying among the reals.
#[inline(always)]
fn may_be_real(operator: Operator, a: Fraction, b: Fraction) -> bool {
    match operator {
        Operator::Pow => b.denominator() > 1 && b.height() <= Radical::MOST_EXPONENT,
        Operator::Root => a.height() <= Radical::MOST_EXPONENT,
        _ => a.height().max(b.height()) > 1 << 29,
    }
}

impl Operator {
    /// The step `a op b`, or `root(a,b)`. Only the four operations go beyond 63 bits.
    #[inline(always)]
    pub fn binary(self, a: &Number, b: &Number, domain: Domain) -> Result<Number, Fault> {
        if let (Some(a), Some(b)) = (a.small(), b.small()) {
            match self.of_two(a, b) {
                Ok(value) if domain.holds(value) => return Ok(value.into()),
                Err(Fault::OverCap) if !domain.is_capped() => {}
                Ok(_) | Err(Fault::OverCap | Fault::Irrational) if domain.is_real() && may_be_real(self, a, b) => {}
                result => return domain.admit(result?.into()),
            }
        }
        if domain.is_real() {
            return self.of_two_reals(a, b, domain);
        }
        domain.admit(self.of_two_big(a, b)?)
    }

    /// The step `op(a)`.
    #[inline]
    pub fn unary(self, a: &Number, domain: Domain) -> Result<Number, Fault> {
        match a.small().map_or(Err(Fault::OverCap), |a| domain.admit(self.of_one(a)?.into())) {
            Err(Fault::OverCap | Fault::Irrational) if domain.is_real() => self.of_one_real(a, domain),
            Err(Fault::OverCap) if self == Self::Neg => domain.admit(a.negated()),
            result => result,
        }
    }

    #[cold]
    fn of_two_big(self, a: &Number, b: &Number) -> Result<Number, Fault> {
        if self == Self::Div && b.sign() == 0 {
            return Err(Fault::DivisionByZero);
        }
        let ((p, q), (r, s)) = (a.to_big().into_raw(), b.to_big().into_raw());
        let (numerator, denominator) = match self {
            Self::Add => (p * &s + r * &q, q * s),
            Self::Sub => (p * &s - r * &q, q * s),
            Self::Mul => (p * r, q * s),
            Self::Div => (p * s * b.sign(), q * r * b.sign()),
            _ => return Err(Fault::OverCap),
        };
        // Euclid's steps down to 128 bits are many times faster than the big integers' own gcd.
        let (mut common, mut rest) = (denominator.clone(), numerator.mod_floor(&denominator));
        while rest.bits() > 0 {
            if let (Ok(a), Ok(b)) = (u128::try_from(&common), u128::try_from(&rest)) {
                common = a.gcd(&b).into();
                break;
            }
            (rest, common) = (common % &rest, rest);
        }
        Ok(BigRational::new_raw(numerator / &common, denominator / common).into())
    }
}
