//! An expression as one line of ASCII, and as steps.

use super::Expression;
use crate::arithmetic::operators::{Domain, Fault, Notation, Operator};
use crate::arithmetic::tile;
use std::fmt::{self, Display};

/// How tightly a piece of text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Sum,
    Product,
    Sign,
    Power,
    Factorial,
    Atom,
}

impl Binding {
    /// How tightly an operator's result binds, and how tightly its first and second operands must bind to need no
    /// brackets.
    fn of(operator: Operator) -> (Self, [Self; 2]) {
        match (operator, operator.notation()) {
            (Operator::Add | Operator::Sub, _) => (Self::Sum, [Self::Sum, Self::Product]),
            (Operator::Mul | Operator::Div, _) => (Self::Product, [Self::Product, Self::Sign]),
            (_, Notation::Infix(_)) => (Self::Power, [Self::Factorial, Self::Sign]),
            (_, Notation::Prefix(_)) => (Self::Sign, [Self::Power; 2]),
            (Operator::Percent, _) => (Self::Atom, [Self::Factorial; 2]),
            (_, Notation::Postfix(_)) => (Self::Factorial, [Self::Atom; 2]),
            _ => (Self::Atom, [Self::Sum; 2]),
        }
    }
}

/// Writes one operator with its operands, and `gap` on each side of an infix sign.
fn write_operation(
    f: &mut fmt::Formatter<'_>,
    operator: Operator,
    operands: &[(&dyn Display, Binding)],
    gap: &str,
) -> fmt::Result {
    let (before, between, after) = match operator.notation() {
        Notation::Infix(sign) => (["", ""], [gap, sign, gap], ""),
        Notation::Prefix(sign) => ([sign, ""], [""; 3], ""),
        Notation::Postfix(sign) => (["", ""], [""; 3], sign),
        Notation::Call(_) | Notation::Digits => ([operator.name(), "("], [",", "", ""], ")"),
    };
    for ((&(operand, binding), needed), lead) in
        operands.iter().zip(Binding::of(operator).1).zip([&before[..], &between])
    {
        lead.iter().filter(|text| !text.is_empty()).try_for_each(|text| f.write_str(text))?;
        if binding < needed { write!(f, "({operand})") } else { write!(f, "{operand}") }?;
    }
    f.write_str(after)
}

impl Expression {
    fn binding(&self) -> Binding {
        match self {
            Self::Tile(_) | Self::Literal(_) => Binding::Atom,
            Self::Unary(operator, _) | Self::Binary(operator, ..) => Binding::of(*operator).0,
        }
    }

    /// Whether it is a product or a lone operand whose text starts with a minus. After a sign it gets brackets.
    fn starts_with_minus(&self) -> bool {
        match self {
            Self::Binary(Operator::Mul | Operator::Div, first, _) => first.starts_with_minus(),
            _ => matches!(self, Self::Unary(Operator::Neg, _)),
        }
    }

    /// One line for each operator, such as `7 * 8 = 56`. An expression that is a lone number has one step: that number.
    /// A value that is irrational or over the cap gets no line, and stays as it is written: `sqrt(5) ^ 4 = 25`.
    pub fn steps(&self, domain: Domain) -> Result<Vec<String>, Fault> {
        self.value(domain)?;
        let mut nodes = Vec::new();
        self.visit(&mut |node| nodes.push(node));
        let mut steps = Vec::new();
        let mut results: Vec<(String, Binding)> = Vec::new();
        for node in nodes {
            let (Self::Unary(operator, _) | Self::Binary(operator, ..)) = node else {
                results.push((node.to_string(), Binding::Atom));
                continue;
            };
            let taken = results.split_off(results.len() - operator.operands());
            let operands: Vec<_> = taken.iter().map(|(text, binding)| (text as &dyn Display, *binding)).collect();
            let text = |gap| fmt::from_fn(|f| write_operation(f, *operator, &operands, gap)).to_string();
            let Some(value) = node.value(domain).ok().filter(|value| value.symbolic().is_none()) else {
                results.push((text(""), node.binding()));
                continue;
            };
            steps.push(format!("{} = {value}", text(" ")));
            let is_plain = value.is_integer() && value.sign() >= 0;
            results.push((if is_plain { value.to_string() } else { format!("({value})") }, Binding::Atom));
        }
        if steps.is_empty() {
            steps.push(self.to_string());
        }
        Ok(steps)
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            &Self::Tile(each) if tile::has_slash(each) => write!(f, "({})", tile::text(each)),
            &Self::Tile(each) => tile::text(each).fmt(f),
            Self::Literal(literal) => write!(f, "{literal}"),
            Self::Unary(operator, a) => write_operation(f, *operator, &[(a, a.binding())], ""),
            Self::Binary(operator, a, b) => {
                let follows_sign = matches!(operator, Operator::Add | Operator::Sub) && b.starts_with_minus();
                let binding = if follows_sign { Binding::Sum } else { b.binding() };
                write_operation(f, *operator, &[(a, a.binding()), (b, binding)], "")
            }
        }
    }
}
