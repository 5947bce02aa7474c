//! An expression over tiles: its value, its text and its steps.
//!
//! ```
//! use reachmap_enumerator::expression::Expression::{self, Tile};
//! use reachmap_enumerator::operators::{Domain, Operator};
//!
//! let sum = Expression::binary(Operator::Add, Tile(3), Tile(5));
//! let product = Expression::binary(Operator::Mul, sum, Tile(3));
//! assert_eq!(product.to_string(), "(3+5)*3");
//! assert_eq!(product.steps(Domain::UNBOUNDED)?, ["3 + 5 = 8", "8 * 3 = 24"]);
//! # Ok::<(), reachmap_enumerator::operators::Fault>(())
//! ```

mod text;

use super::operators::{Domain, Fault, Literal, Number, Operator, OperatorSet};
use super::tile::Tile;

/// A tree of operators over tiles. Its text reads back as the same tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// A tile as it is.
    Tile(Tile),
    /// Single-digit tiles written as one number.
    Literal(Literal),
    /// An operator with one operand.
    Unary(Operator, Box<Self>),
    /// An operator with two operands.
    Binary(Operator, Box<Self>, Box<Self>),
}

impl Expression {
    /// `operator` applied to `operand`.
    pub fn unary(operator: Operator, operand: Self) -> Self {
        Self::Unary(operator, Box::new(operand))
    }

    /// `operator` applied to `left` and `right`.
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// The exact value, or the fault of the first step that has none in `domain`.
    pub fn value(&self, domain: Domain) -> Result<Number, Fault> {
        match self {
            Self::Tile(tile) => Ok(Number::of_tile(*tile)),
            Self::Literal(literal) => literal.value(domain),
            Self::Unary(operator, operand) => match operand.value(domain) {
                Ok(operand) => operator.unary(&operand, domain),
                Err(fault) => self.root_of_power(domain).ok_or(fault),
            },
            Self::Binary(operator, left, right) => operator.binary(&left.value(domain)?, &right.value(domain)?, domain),
        }
    }

    /// The value of square roots that have just brought a power back within the cap.
    fn root_of_power(&self, domain: Domain) -> Option<Number> {
        let (mut inner, mut roots) = (self, 0);
        while let Self::Unary(Operator::Sqrt, operand) = inner {
            (inner, roots) = (operand, roots + 1);
        }
        let Self::Binary(Operator::Pow, base, exponent) = inner else { return None };
        let (needed, value) = domain.root_of_power(&base.value(domain).ok()?, &exponent.value(domain).ok()?)?;
        (usize::from(needed) == roots).then_some(value)
    }

    /// The tiles spent, left to right.
    pub fn tiles(&self) -> Vec<Tile> {
        let mut tiles = Vec::new();
        self.visit(&mut |node| match node {
            Self::Tile(tile) => tiles.push(*tile),
            Self::Literal(literal) => tiles.extend(literal.digits().iter().map(|&digit| Tile::from(digit))),
            _ => {}
        });
        tiles
    }

    /// The operators used.
    pub fn operators(&self) -> OperatorSet {
        let mut used = OperatorSet::NONE;
        self.visit(&mut |node| match node {
            Self::Tile(_) => {}
            Self::Literal(literal) => used = used.union(literal.operators()),
            Self::Unary(operator, _) | Self::Binary(operator, ..) => used = used.with(*operator),
        });
        used
    }

    /// Visits every node, operands first and left to right.
    fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        match self {
            Self::Tile(_) | Self::Literal(_) => {}
            Self::Unary(_, operand) => operand.visit(visitor),
            Self::Binary(_, left, right) => {
                left.visit(visitor);
                right.visit(visitor);
            }
        }
        visitor(self);
    }
}
