//! From a result back to an operand, for the backward engine.

use super::{Domain, Fraction, Number, Operator, Radical};

/// The values that an unknown operand can have. Each must still be confirmed by applying the operator.
pub(crate) enum Operands {
    /// At most these two.
    Few([Option<Number>; 2]),
    /// Too many to list, as in `0*x = 0`.
    Many,
}

#[inline]
fn either_sign(value: Option<Number>) -> [Option<Number>; 2] {
    let negative = value.as_ref().filter(|value| value.sign() != 0).map(Number::negated);
    [value, negative]
}

impl Operator {
    /// The operands that this unary operator turns into `result`, which is in `domain`.
    pub(crate) fn undo_one(self, result: &Number, domain: Domain) -> impl Iterator<Item = Number> + use<> {
        let domain = domain.of_operands();
        let operands = match (self, self.sequence(), result.multiple()) {
            (Self::Neg, ..) => [Some(result.negated()), None],
            (Self::Factorial | Self::Gamma, Some((least, _)), Some(multiple)) => {
                [(multiple.times == 1).then(|| (multiple.n + least).into()), None]
            }
            (.., Some(_)) => [None, None],
            (Self::Sqrt, ..) => [Self::Square.unary(result, domain).ok().filter(|_| result.sign() >= 0), None],
            (Self::Percent, ..) => {
                [Self::Mul.binary(result, &100.into(), domain).ok().filter(|x| x.multiple().is_none()), None]
            }
            (Self::Square, ..) => either_sign(Self::Sqrt.unary(result, domain).ok()),
            (_, Some((least, terms)), _) if let Some(result) = result.to_integer() => {
                let near = (least..).zip(terms).take_while(|&(_, &term)| term <= result.max(1));
                let mut hits = near.filter(|&(_, &term)| term == result).map(|(n, _)| n.into());
                [hits.next(), hits.next()]
            }
            _ => [None, None],
        };
        operands.into_iter().flatten()
    }

    /// How to undo one of the four operations, given its result and one operand. Returns the operation that gives the
    /// other operand, and whether the known operand goes on its left. For `known - x = result` that is `(Sub, true)`,
    /// since `x = known - result`.
    #[inline(always)]
    pub(crate) fn inverse(self, known_is_left: bool) -> Option<(Self, bool)> {
        match (self, known_is_left) {
            (Self::Add, _) => Some((Self::Sub, false)),
            (Self::Mul, _) => Some((Self::Div, false)),
            (Self::Sub | Self::Div, true) => Some((self, true)),
            (Self::Sub, false) => Some((Self::Add, false)),
            (Self::Div, false) => Some((Self::Mul, false)),
            _ => None,
        }
    }

    /// For `pow` and `root`: whether the operand on this side is the base.
    #[inline]
    pub(crate) fn has_base_on(self, is_left: bool) -> bool {
        is_left == (self == Self::Pow)
    }

    /// For `pow` and `root`: the other operands that may give `result` with `known`, if the exponent is first multiplied
    /// by `scale`.
    pub(crate) fn undo_power(
        self,
        (known, known_is_left): (Radical, bool),
        scale: Fraction,
        result: Radical,
        domain: Domain,
    ) -> Operands {
        assert!(matches!(self, Self::Pow | Self::Root), "each binary operator needs a way to undo it");
        let exponent = |x: Fraction| if self == Self::Root { x.reciprocal() } else { Some(x) };
        let many_if = |many| if many { Operands::Many } else { Operands::Few([None, None]) };
        let is_one = result == Fraction::ONE.into();
        if !self.has_base_on(known_is_left) {
            if known.index > 1 || known.radicand == Fraction::ZERO {
                return many_if(known.index == 1 && self == Self::Pow && is_one);
            }
            let size = Radical { radicand: result.radicand.abs(), ..result };
            let base = || size.power(exponent(known.radicand)?.times(scale)?.reciprocal()?).ok();
            Operands::Few(either_sign(base().and_then(|base| domain.admit_radical(base).ok())))
        } else if known.radicand.height() == 1 {
            many_if(result == known || (is_one && known.radicand != Fraction::ZERO))
        } else {
            let operand = || exponent(result.logarithm(known)?.times(scale.reciprocal()?)?);
            Operands::Few([operand().map(Number::from), None])
        }
    }
}
