//! The rules of arithmetic, prepared for the inner loops of a search: which operators and which values it may use.

use super::cost::{AWKWARD_VALUE, Cost, SYMBOLIC_VALUE};
use super::sub_hands::Sides;
use crate::operators::{Domain, Fraction, Level, MOST_ROOTS_OF_POWER, Number, Operator, OperatorSet, Radical};
use crate::rules::{Arithmetic, Brackets, MaxValue, Order};

/// Unary operators that a search takes in one step with a power or a root, so that it never holds the value between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PowerForm {
    /// Whether a minus stands before the exponent or the index: see [`Grammar::negates_exponents`].
    pub is_negated: bool,
    /// The square roots that bring the power back within the cap.
    pub roots: u8,
}

impl PowerForm {
    pub const PLAIN: Self = Self { is_negated: false, roots: 0 };

    /// The weight of those operators and of the values between.
    pub fn weight(self) -> u32 {
        u32::from(self.is_negated) * (Operator::Neg.weight() + AWKWARD_VALUE)
            + u32::from(self.roots) * Operator::Sqrt.weight()
            + u32::from(self.roots > 0) * SYMBOLIC_VALUE
    }

    /// The whole step, put together by `unary` and `binary`.
    pub fn write<T, Shared>(
        self,
        (operator, mut left, mut right): (Operator, T, T),
        shared: &mut Shared,
        unary: impl Fn(&mut Shared, Operator, T) -> T,
        binary: impl FnOnce(&mut Shared, Operator, T, T) -> T,
    ) -> T {
        match (self.is_negated, operator) {
            (true, Operator::Root) => left = unary(shared, Operator::Neg, left),
            (true, _) => right = unary(shared, Operator::Neg, right),
            _ => {}
        }
        let step = binary(shared, operator, left, right);
        (0..self.roots).fold(step, |operand, _| unary(shared, Operator::Sqrt, operand))
    }
}

/// The steps that a search may take.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grammar {
    pub ops: OperatorSet,
    pub order: Order,
    pub has_brackets: bool,
    pub domain: Domain,
    /// Every expression costs less than this.
    pub bound: Cost,
    /// A chain of unary operators may have this many that [apply to nearly every value](Operator::needs_chain_limit).
    pub chain: u32,
    pub unaries: OperatorSet,
    /// Whether `neg` is only for exponents and indices, and no other value is negative. With `add` and `sub` in free
    /// order, only there can a negative value make a size that its absolute value cannot.
    negates_exponents: bool,
    /// For each of [`Sides`]: the binary operators, and whether a split's smaller side is their left operand.
    moves: [Vec<(Operator, bool)>; 3],
}

impl Grammar {
    /// A search looks for simple expressions first, in stages, and these are the greatest weight of each stage. The
    /// first admits only the four operations on whole numbers, the second the four on any number, and each later one a
    /// few further operators.
    pub const STAGES: [u32; 9] = [AWKWARD_VALUE - 1, 999, 1999, 3200, 6400, 9000, 12_800, 17_000, 23_000];

    /// The most grammars that [`Grammar::stages`] or [`Grammar::tiers`] gives.
    pub const MOST_STAGES: usize = Self::STAGES.len() + 1;

    /// All that the rules allow. `signed` says whether negative values are wanted for their own sake.
    ///
    /// If not, they may be needless: with `add` and `sub`, in free order, and nothing beyond the four operations,
    /// `|a op b|` is also a sum, difference, product or quotient of `|a|` and `|b|`.
    pub fn new(arithmetic: &Arithmetic, signed: bool) -> Self {
        Self::up_to(arithmetic, signed, u32::MAX / 2)
    }

    /// Ever wider grammars, of which the last makes what [`Grammar::new`] does. Each holds every expression below its bound.
    pub fn stages(arithmetic: &Arithmetic, signed: bool) -> Vec<Self> {
        let stage = |grammar: Self| if signed { grammar } else { grammar.without_needless_negatives() };
        let all = stage(Self::new(arithmetic, signed));
        // A stage that has room for five of the heaviest operator costs nearly as much as the last.
        let last = 5 * arithmetic.ops.iter().map(Operator::weight).fold(200, u32::max);
        let early = Self::STAGES.into_iter().filter(|&heaviest| heaviest < last);
        let early = early.map(|heaviest| stage(Self::up_to(arithmetic, signed, heaviest)));
        let same_steps = |a: &Self, b: &Self| a.ops.is_basic() && (a.ops, a.domain) == (b.ops, b.domain);
        let mut stages: Vec<_> = early.filter(|stage| !same_steps(stage, &all)).collect();
        stages.dedup_by(|later, earlier| same_steps(later, earlier));
        stages.push(all);
        stages
    }

    /// The same steps below ever higher bounds, of which the last is its own. A row may be built for any of them.
    pub fn tiers(&self) -> Vec<Self> {
        let lower = Self::STAGES.into_iter().filter(|&weight| !self.ops.is_basic() && weight < self.bound.weight);
        let below = |weight| {
            let domain = if weight < SYMBOLIC_VALUE { self.domain.only_rational() } else { self.domain };
            Self { bound: Cost { weight, ..self.bound }, domain, ..self.clone() }
        };
        lower.map(below).chain([self.clone()]).collect()
    }

    /// The grammar of each [`Level`], with only that level's operators. With brackets there is one, with them all.
    pub fn levels(&self) -> Vec<Self> {
        let only = |level| {
            let mut moves = self.moves.clone();
            moves.iter_mut().for_each(|moves| moves.retain(|&(op, _)| Level::of(op) == level));
            Self { unaries: self.unaries.filter(|op| Level::of(op) == level), moves, ..self.clone() }
        };
        if self.has_brackets { vec![self.clone()] } else { Level::ALL.map(only).into() }
    }

    /// Whether a search of `widest` below this stage's bound is as quick as one of this stage itself.
    pub fn is_tier_of(&self, widest: &Self) -> bool {
        !widest.ops.is_basic() && (!self.ops.is_basic() || self.domain == widest.domain.only_rational())
    }

    fn up_to(arithmetic: &Arithmetic, signed: bool, heaviest: u32) -> Self {
        let ops = arithmetic.ops.filter(|op| op.weight() <= heaviest);
        let (order, has_brackets) = (arithmetic.without_preference().order, arithmetic.brackets == Brackets::Yes);
        let mirrored = ops.is_basic()
            && ops.contains(Operator::Add)
            && ops.contains(Operator::Sub)
            && order == Order::Free
            && has_brackets;
        let domain = match Domain::of(arithmetic) {
            domain if heaviest < AWKWARD_VALUE => domain.without_negatives().without_fractions(),
            domain if mirrored && !signed => domain.without_negatives(),
            domain if ops.is_basic() => domain.only_rational(),
            domain => domain,
        };
        let binaries = ops.iter().filter(|op| op.operands() == 2);
        let on = |left| binaries.clone().map(move |op| (op, left));
        let both = on(false).chain(on(true).filter(|(op, _)| !op.commutes()));
        Self {
            ops,
            order,
            has_brackets,
            domain,
            bound: Cost { weight: heaviest, peak: u64::MAX },
            chain: u32::MAX,
            unaries: ops.filter(|op| op.operands() == 1),
            negates_exponents: false,
            moves: [on(true).collect(), on(false).collect(), both.collect()],
        }
    }

    fn without_needless_negatives(self) -> Self {
        let has_signs = [Operator::Add, Operator::Sub, Operator::Neg].into_iter().all(|op| self.ops.contains(op));
        if !has_signs || self.order != Order::Free || !self.has_brackets || !self.domain.has_negatives() {
            return self;
        }
        let (domain, unaries) = (self.domain.without_negatives(), self.unaries.without(Operator::Neg));
        Self { domain, unaries, negates_exponents: true, ..self }
    }

    /// The same grammar, with a limit on chains.
    pub fn with_chain_limit(self, chain: u32) -> Self {
        Self { chain, ..self }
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

    /// The values that [`PowerForm::is_negated`] may have.
    #[inline]
    pub fn negations(&self) -> &'static [bool] {
        if self.negates_exponents { &[false, true] } else { &[false] }
    }

    /// The most [roots](PowerForm::roots) in a power that gives `value`. They go only as far as the first value that is
    /// within the cap, so there are none if its square is.
    #[inline]
    pub fn most_roots_to(&self, value: &Number) -> u8 {
        let is_large = value.small().is_some_and(|value| value.height() > const { MaxValue::LARGEST.get().isqrt() });
        if is_large && self.has_roots_of_powers() { MOST_ROOTS_OF_POWER } else { 0 }
    }

    #[inline]
    fn has_roots_of_powers(&self) -> bool {
        self.domain.has_large() && self.has_brackets && self.ops.contains(Operator::Sqrt)
    }

    /// `left^right` or `root(left,right)`, perhaps with the exponent or the index negated, in the form that has a value.
    #[inline]
    pub fn power(
        &self,
        operator: Operator,
        left: &Number,
        right: &Number,
        is_negated: bool,
    ) -> Option<(PowerForm, Number)> {
        let (base, exponent) = if operator == Operator::Pow { (left, right) } else { (right, left) };
        let exponent = exponent.small().filter(|&exponent| !is_negated || self.domain.holds(exponent))?;
        // Most exponents are far too large.
        if operator == Operator::Pow && exponent.odd_part() > Radical::MOST_EXPONENT && base.height() > 1 {
            return None;
        }
        let exponent = if is_negated { exponent.negated() } else { exponent }.into();
        match Self::apply(operator, base, operator == Operator::Pow, &exponent, self.domain) {
            Some(value) => Some((PowerForm { is_negated, roots: 0 }, value)),
            None if operator == Operator::Pow && self.has_roots_of_powers() => {
                let (roots, value) = self.domain.root_of_power(base, &exponent)?;
                Some((PowerForm { is_negated, roots }, value))
            }
            None => None,
        }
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
            if let Some(value) = integer.and_then(|integer| Fraction::reduced(integer, 1))
                && (value.height() <= MaxValue::LARGEST.get() || !domain.has_large())
            {
                return domain.holds(value).then(|| value.into());
            }
        }
        operator.binary(a, b, domain).ok()
    }
}
