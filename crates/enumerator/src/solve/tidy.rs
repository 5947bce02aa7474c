//! Regroups an expression so that its text needs fewer brackets.

use crate::expression::Expression::{self, Binary, Unary};
use crate::operators::Domain;
use crate::operators::Operator::{self, Add, Div, Mul, Neg, Sub};
use crate::rules::{Arithmetic, Order};

/// Whether `expression` ends in the commutative `operator` or in its inverse.
fn continues(operator: Operator, expression: &Expression) -> bool {
    matches!((operator, expression), (Add, Binary(Add | Sub, ..)) | (Mul, Binary(Mul | Div, ..)))
}

/// The negative of an expression whose text starts with a minus, by dropping that minus.
fn without_leading_minus(expression: &Expression) -> Option<Expression> {
    match expression {
        Unary(Neg, operand) => Some((**operand).clone()),
        Binary(operator @ (Mul | Div), a, b) => Some(Binary(*operator, without_leading_minus(a)?.into(), b.clone())),
        _ => None,
    }
}

/// Where the rules allow, turns `a+(b-c)` into `b-c+a` or `a+b-c`, `a*(b/c)` likewise, and `a-(b-c)` into `a-b+c` unless
/// that goes below zero. It turns `-(a*b)` into `-a*b`, `-(a-b)` into `b-a`, `a+-b` into `a-b` and `a--b` into `a+b`.
pub(super) fn tidy(mut expression: Expression, arithmetic: &Arithmetic) -> Expression {
    regroup(&mut expression, arithmetic);
    expression
}

fn regroup(expression: &mut Expression, arithmetic: &Arithmetic) {
    match expression {
        Unary(_, operand) => regroup(operand, arithmetic),
        Binary(_, left, right) => [left, right].into_iter().for_each(|operand| regroup(operand, arithmetic)),
        _ => return,
    }
    let regrouped = match expression {
        Unary(Neg, operand) if let Some(positive) = without_leading_minus(operand) => positive,
        Unary(Neg, operand) => match &**operand {
            Binary(inner @ (Mul | Div), a, b) => Binary(*inner, Unary(Neg, a.clone()).into(), b.clone()),
            Binary(Sub, a, b) if arithmetic.order == Order::Free => Binary(Sub, b.clone(), a.clone()),
            _ => return,
        },
        Binary(operator @ (Add | Sub), left, right)
            if let opposite = (if *operator == Add { Sub } else { Add })
                && arithmetic.ops.contains(opposite)
                && let Some(positive) = without_leading_minus(right) =>
        {
            Binary(opposite, left.clone(), positive.into())
        }
        Binary(operator, left, right) => {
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
