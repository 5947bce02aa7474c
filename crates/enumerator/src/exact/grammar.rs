//! The rules in the form that inner loops want, and what an expression costs under them.

use super::subhands::Sides;
use crate::operators::{Domain, Fraction, Number, Operator, OperatorSet};
use crate::rules::{Arithmetic, Order};

/// What a step weighs on top of its operator for being negative or a fraction: more than a hand's worth of plain steps.
const AWKWARD_VALUE: u32 = 50;

/// How far an expression is from simple: the weight of its operators, then its largest step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost {
    pub weight: u32,
    pub peak: u64,
}

impl Cost {
    pub const ZERO: Self = Self { weight: 0, peak: 0 };

    /// One step that gives `value`.
    #[inline(always)]
    pub fn step(weight: u32, value: &Number) -> Self {
        let awkward = u32::from(value.sign() < 0) + u32::from(!value.is_integer());
        Self { weight: weight + awkward * AWKWARD_VALUE, peak: value.height().min(u64::MAX - 1) }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, peak: self.peak.max(other.peak) }
    }

    /// The bound that the rest of an expression must stay below, for the whole to stay below this one.
    #[inline(always)]
    pub fn after(self, spent: Self) -> Self {
        match self.weight.checked_sub(spent.weight) {
            Some(weight) => Self { weight, peak: if spent.peak < self.peak { self.peak } else { 0 } },
            None => Self::ZERO,
        }
    }
}

/// The steps that a search may take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grammar {
    pub ops: OperatorSet,
    pub order: Order,
    pub domain: Domain,
    /// Every expression costs less than this.
    pub bound: Cost,
    /// The most prolific operators in one chain of unary operators.
    pub chain: u32,
    pub unaries: OperatorSet,
    /// For each of [`Sides`]: the binary operators, and whether a split's smaller side is their left operand.
    moves: [Vec<(Operator, bool)>; 3],
}

impl Grammar {
    /// The weights at which a search stops to look for simple expressions first. The first admits only the four
    /// operations on whole numbers, the second the four on any number, and each later one a few further operators.
    const STAGES: [u32; 5] = [AWKWARD_VALUE - 1, 999, 3200, 6400, 12_800];

    /// All that the rules allow. `signed` says whether negative values are wanted for their own sake.
    ///
    /// If not, they may be needless: with `add` and `sub`, in free order, and nothing beyond the four operations,
    /// the size of `a op b` is also a sum, difference, product or quotient of the sizes of `a` and `b`.
    pub fn new(arithmetic: &Arithmetic, signed: bool) -> Self {
        Self::up_to(arithmetic, signed, u32::MAX / 2)
    }

    /// Ever wider grammars, of which the last is [`Grammar::new`]. Each holds every expression below its bound.
    pub fn stages(arithmetic: &Arithmetic, signed: bool) -> Vec<Self> {
        let all = Self::new(arithmetic, signed);
        let early = Self::STAGES.iter().map(|&heaviest| Self::up_to(arithmetic, signed, heaviest));
        let same_steps = |a: &Self, b: &Self| a.ops.is_basic() && (a.ops, a.domain) == (b.ops, b.domain);
        let mut stages: Vec<_> = early.filter(|stage| !same_steps(stage, &all)).collect();
        stages.dedup_by(|later, earlier| same_steps(later, earlier));
        stages.push(all);
        stages
    }

    fn up_to(arithmetic: &Arithmetic, signed: bool, heaviest: u32) -> Self {
        let ops = arithmetic.ops.filter(|op| op.weight() <= heaviest);
        let order = arithmetic.order;
        let mirrored =
            ops.is_basic() && ops.contains(Operator::Add) && ops.contains(Operator::Sub) && order == Order::Free;
        let domain = match Domain::of(arithmetic) {
            domain if heaviest < AWKWARD_VALUE => domain.without_negatives().without_fractions(),
            domain if mirrored && !signed => domain.without_negatives(),
            domain => domain,
        };
        let binaries = ops.iter().filter(|op| op.operands() == 2);
        let on = |left| binaries.clone().map(move |op| (op, left));
        let both = on(false).chain(on(true).filter(|(op, _)| !op.commutes()));
        Self {
            ops,
            order,
            domain,
            bound: Cost { weight: heaviest, peak: u64::MAX },
            chain: u32::MAX,
            unaries: ops.filter(|op| op.operands() == 1),
            moves: [on(true).collect(), on(false).collect(), both.collect()],
        }
    }

    /// Whether every regrouping of a sum or a product is as valid as the original.
    pub fn regroups(&self) -> bool {
        self.ops == OperatorSet::BASIC
            && self.order == Order::Free
            && self.domain.has_fractions()
            && !self.domain.is_capped()
    }

    #[inline]
    pub fn moves(&self, sides: Sides) -> &[(Operator, bool)] {
        &self.moves[sides as usize]
    }

    /// `a op b` if `a_is_left`, else `b op a`, where `domain` has it.
    #[inline(always)]
    pub fn apply(operator: Operator, a: &Number, a_is_left: bool, b: &Number, domain: Domain) -> Option<Number> {
        let (a, b) = if a_is_left { (a, b) } else { (b, a) };
        if let (Some(a), Some(b)) = (a.to_integer(), b.to_integer()) {
            let integer = match operator {
                Operator::Add => a.checked_add(b),
                Operator::Sub => a.checked_sub(b),
                Operator::Mul => a.checked_mul(b),
                Operator::Div if !domain.has_fractions() => Some((a.checked_rem(b)? == 0).then(|| a / b)?),
                _ => None,
            };
            if let Some(value) = integer.and_then(|integer| Fraction::reduced(integer, 1)) {
                return domain.holds(value).then(|| value.into());
            }
        }
        operator.binary(a, b, domain).ok()
    }
}
