//! How tightly each operator holds its operands, for `brackets = no`.

use super::Operator;

/// What an expression is, by its last operator. Each may stand without brackets wherever an earlier one may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Level {
    Sum,
    Term,
    Factor,
    Number,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Sum, Self::Term, Self::Factor, Self::Number];

    /// The level of an operator's result. A unary operator's operand must be of that level too.
    pub fn of(operator: Operator) -> Self {
        match operator {
            Operator::Add | Operator::Sub => Self::Sum,
            Operator::Mul | Operator::Div => Self::Term,
            Operator::Pow | Operator::Root | Operator::Neg => Self::Factor,
            _ => Self::Number,
        }
    }

    /// What the left and the right operand of a binary operator of this level must be.
    pub fn of_operands(self) -> Option<[Self; 2]> {
        match self {
            Self::Sum => Some([Self::Sum, Self::Term]),
            Self::Term => Some([Self::Term, Self::Factor]),
            Self::Factor => Some([Self::Number, Self::Factor]),
            Self::Number => None,
        }
    }
}
