//! What each binary operator makes of two sorted rows.

use super::Grammar;
use super::cache::Coverage;
use super::sorted::{Sorted, Span};
use super::subhands::Sides;
use crate::operators::{Fault, Fraction, Operator};
use std::sync::Arc;

/// A row and, for dividing by it, its reciprocals.
#[derive(Debug)]
pub(super) struct Operand {
    pub values: Sorted,
    pub reciprocals: Sorted,
    /// `None` if it has every value.
    pub coverage: Option<Coverage>,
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
    for &(op, small_is_left) in grammar.moves(sides) {
        match (op, small_is_left) {
            (Operator::Add, _) => large.values.sums(1, &small.values, 1, span, emit),
            (Operator::Sub, true) => large.values.sums(-1, &small.values, 1, span, emit),
            (Operator::Sub, false) => large.values.sums(1, &small.values, -1, span, emit),
            (Operator::Mul, _) => large.values.products(&small.values, span, emit),
            (Operator::Div, true) => large.reciprocals.products(&small.values, span, emit),
            (Operator::Div, false) => large.values.products(&small.reciprocals, span, emit),
            _ if small_is_left == (op == Operator::Pow) => powers(&small.values, op, &large.values, span, emit),
            _ => powers(&large.values, op, &small.values, span, emit),
        }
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
