//! What each binary operator makes of two sorted rows.

use super::Grammar;
use super::cache::Coverage;
use super::sorted::{Sorted, Sorter, Span};
use super::subhands::Sides;
use crate::operators::{Fault, Fraction, Operator};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A row and, for dividing by it, its reciprocals.
#[derive(Debug)]
pub(super) struct Operand {
    pub values: Sorted,
    pub reciprocals: Sorted,
    /// `None` if it has every value.
    pub coverage: Option<Coverage>,
    pub regrouped: Option<Box<Regrouped>>,
    pub halves: Option<Box<Halves>>,
}

/// A row in two: values that are known to need no fraction, and the rest.
///
/// A step between two of the first kind needs none either, so a head start has its result already.
#[derive(Debug)]
pub(super) struct Halves {
    plain: Operand,
    rest: Operand,
}

impl Halves {
    /// Divides a row that was built from `pairs`, if theirs are divided.
    pub fn new(grammar: &Grammar, row: &Operand, pairs: &[Pair]) -> Option<Self> {
        let mut plain = FxHashSet::default();
        if pairs.is_empty() {
            plain.extend(row.values.values().map(Fraction::numerator));
        }
        for (small, large, sides) in pairs {
            let (small, large) = (&small.halves.as_ref()?.plain, &large.halves.as_ref()?.plain);
            integers(grammar, small, large, *sides, (0, row.values.ceiling() as i64), &mut |integer| {
                plain.extend([integer])
            });
        }
        let is_plain = |value: Fraction| value.to_integer().is_some_and(|integer| plain.contains(&integer));
        Some(Self { plain: row.only(is_plain), rest: row.only(|value| !is_plain(value)) })
    }
}

/// The values that a row of two tiles or more must offer as a split's smaller side, where steps regroup freely.
///
/// `x + (p - q)` is also `(x + p) - q`, and `x * (p / q)` is `(x * p) / q`: splits whose smaller side is smaller still.
/// So only products and quotients need adding, and only sums and differences need multiplying. The product of two
/// lone tiles stays a factor too, because `x * p` may be a fraction that a short row leaves out.
#[derive(Debug)]
pub(super) struct Regrouped {
    terms: Sorted,
    factors: Sorted,
    divisors: Sorted,
}

impl Regrouped {
    pub fn new(grammar: &Grammar, tiles: usize, pairs: &[Pair], sorter: &mut Sorter) -> Self {
        let mut made_by = |operators: &[Operator]| {
            for (small, large, sides) in pairs {
                for &(op, small_is_left) in grammar.moves(*sides).iter().filter(|(op, _)| operators.contains(op)) {
                    results(op, small, small_is_left, large, |result| {
                        result
                            .into_iter()
                            .filter(|&value| grammar.domain.holds(value))
                            .for_each(|value| sorter.push(value));
                    });
                }
            }
            sorter.finish()
        };
        let terms = made_by(&[Operator::Mul, Operator::Div]);
        let factors = made_by(&[Operator::Add, Operator::Sub, Operator::Mul][..if tiles == 2 { 3 } else { 2 }]);
        factors.values().filter_map(Fraction::reciprocal).for_each(|divisor| sorter.push(divisor));
        Self { terms, factors, divisors: sorter.finish() }
    }
}

impl Operand {
    fn only(&self, wanted: impl Fn(Fraction) -> bool) -> Self {
        let only = |row: &Sorted, is_inverted: bool| {
            row.only(|value| if is_inverted { value.reciprocal().is_some_and(&wanted) } else { wanted(value) })
        };
        let regrouped = self.regrouped.as_deref().map(|Regrouped { terms, factors, divisors }| {
            Box::new(Regrouped {
                terms: only(terms, false),
                factors: only(factors, false),
                divisors: only(divisors, true),
            })
        });
        Self {
            values: only(&self.values, false),
            reciprocals: only(&self.reciprocals, true),
            coverage: None,
            regrouped,
            halves: None,
        }
    }

    pub fn bytes(&self) -> usize {
        let extra = self.regrouped.iter().flat_map(|rows| [&rows.terms, &rows.factors, &rows.divisors]);
        let halves = self.halves.as_ref().map_or(0, |halves| halves.plain.bytes() + halves.rest.bytes());
        extra.chain([&self.values, &self.reciprocals]).map(|row| row.bytes() + 3 * size_of::<Sorted>()).sum::<usize>()
            + halves
    }
}

/// The rows of a split's smaller and larger side.
pub(super) type Pair = (Arc<Operand>, Arc<Operand>, Sides);

/// Visits the result of `op` on every pair of values.
#[inline(always)]
pub(super) fn results(
    op: Operator,
    small: &Operand,
    small_is_left: bool,
    large: &Operand,
    mut visit: impl FnMut(Result<Fraction, Fault>),
) {
    for a in small.values.values() {
        large.values.values().for_each(|b| visit(if small_is_left { op.of_two(a, b) } else { op.of_two(b, a) }));
    }
}

/// Emits the integers in `span` that one binary step makes of two rows.
pub(super) fn integers(
    grammar: &Grammar,
    small: &Operand,
    large: &Operand,
    sides: Sides,
    span: Span,
    emit: &mut impl FnMut(i64),
) {
    let (terms, factors, divisors) = match small.regrouped.as_deref() {
        Some(Regrouped { terms, factors, divisors }) => (terms, factors, divisors),
        None => (&small.values, &small.values, &small.reciprocals),
    };
    for &(op, small_is_left) in grammar.moves(sides) {
        match (op, small_is_left) {
            (Operator::Add, _) => large.values.sums(1, terms, 1, span, emit),
            (Operator::Sub, true) => large.values.sums(-1, terms, 1, span, emit),
            (Operator::Sub, false) => large.values.sums(1, terms, -1, span, emit),
            (Operator::Mul, _) => large.values.products(factors, span, emit),
            (Operator::Div, true) => large.reciprocals.products(factors, span, emit),
            (Operator::Div, false) => large.values.products(divisors, span, emit),
            _ if small_is_left == (op == Operator::Pow) => powers(&small.values, op, &large.values, span, emit),
            _ => powers(&large.values, op, &small.values, span, emit),
        }
    }
}

/// As [`integers`], but after a head start it may leave out those that need no fraction.
pub(super) fn new_integers(
    grammar: &Grammar,
    (small, large, sides): &Pair,
    span: Span,
    head_start: bool,
    emit: &mut impl FnMut(i64),
) {
    match (&small.halves, &large.halves) {
        (Some(small), Some(halves)) if head_start => {
            integers(grammar, &small.rest, large, *sides, span, emit);
            integers(grammar, &small.plain, &halves.rest, *sides, span, emit);
        }
        _ => integers(grammar, small, large, *sides, span, emit),
    }
}

/// Emits the integers in `span` among the powers or roots of `bases`.
fn powers(bases: &Sorted, op: Operator, exponents: &Sorted, span: Span, emit: &mut impl FnMut(i64)) {
    let exponents = || exponents.values().filter_map(|x| if op == Operator::Root { x.reciprocal() } else { Some(x) });
    // Only 0, 1 and -1 have a rational power within the cap for an exponent of greater height.
    let mut modest: Vec<_> = exponents().filter(|exponent| exponent.height() < 64).collect();
    modest
        .sort_unstable_by(|a, b| (a.numerator().abs() * b.denominator()).cmp(&(b.numerator().abs() * a.denominator())));
    let most_bits = i64::from(span.1.max(-span.0).max(1).ilog2() + 1);
    for base in bases.values().filter(|base| base.denominator() == 1 || base.numerator().abs() == 1) {
        let raise = |exponent| {
            let integer = Operator::Pow.of_two(base, exponent).ok().and_then(Fraction::to_integer);
            integer.filter(|integer| (span.0..=span.1).contains(integer)).into_iter().for_each(&mut *emit);
        };
        match i64::from(base.height().ilog2()) {
            0 => exponents().for_each(raise),
            bits => modest
                .iter()
                .copied()
                .take_while(|x| bits * x.numerator().abs() <= most_bits * x.denominator())
                .for_each(raise),
        }
    }
}
