//! Regroups an expression so that its text needs fewer brackets.

use crate::expression::Expression::{self, Binary, Unary};
use crate::operators::Domain;
use crate::operators::Operator::{self, Add, Div, Mul, Neg, Sub};
use crate::rules::{Arithmetic, Order};

/// Whether `expression` ends in the commutative `operator` or in its inverse.
fn continues(operator: Operator, expression: &Expression) -> bool {
    matches!((operator, expression), (Add, Binary(Add | Sub, ..)) | (Mul, Binary(Mul | Div, ..)))
}

/// Where the rules allow, turns `a+(b-c)` into `b-c+a` or `a+b-c`, `a*(b/c)` likewise, `-(a*b)` into `-a*b`, and
/// `a-(b-c)` into `a-b+c` unless that goes below zero.
pub(super) fn tidy(mut expression: Expression, arithmetic: &Arithmetic) -> Expression {
    regroup(&mut expression, arithmetic);
    expression
}

fn regroup(expression: &mut Expression, arithmetic: &Arithmetic) {
    let regrouped = match expression {
        Unary(operator, operand) => {
            regroup(operand, arithmetic);
            let (Neg, Binary(inner @ (Mul | Div), a, b)) = (*operator, &**operand) else { return };
            Binary(*inner, Box::new(tidy(Unary(Neg, a.clone()), arithmetic)), b.clone())
        }
        Binary(operator, left, right) => {
            regroup(left, arithmetic);
            regroup(right, arithmetic);
            let Binary(inner, b, c) = &**right else { return };
            let last = match (*operator, *inner) {
                (Sub, Add) => Sub,
                (Sub, Sub) if arithmetic.ops.contains(Add) => Add,
                _ if !continues(*operator, right) => return,
                _ if arithmetic.order == Order::Free && !continues(*operator, left) => {
                    return std::mem::swap(left, right);
                }
                _ => *inner,
            };
            let first = Binary(*operator, left.clone(), b.clone());
            if *operator == Sub && !first.value(Domain::of(arithmetic)).is_ok_and(|value| value.sign() >= 0) {
                return;
            }
            Binary(last, Box::new(tidy(first, arithmetic)), c.clone())
        }
        _ => return,
    };
    if regrouped.value(Domain::of(arithmetic)).is_ok() {
        *expression = tidy(regrouped, arithmetic);
    }
}
