//! The table of operators: how each is named, written, weighed and computed. `undo.rs` says how each is undone.

use super::{Fault, Fraction};

/// An operator, in the order of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    /// `a+b`
    Add,
    /// `a-b`
    Sub,
    /// `a*b`
    Mul,
    /// `a/b`
    Div,
    /// `44`, from single-digit tiles
    Concat,
    /// `a^b`
    Pow,
    /// `sqrt(a)`
    Sqrt,
    /// `root(n,a)`
    Root,
    /// `a!`
    Factorial,
    /// `a!!`
    DoubleFactorial,
    /// `subfactorial(a)`
    Subfactorial,
    /// `gamma(a)`
    Gamma,
    /// `.4`
    Decimal,
    /// `.(4)`
    Repeating,
    /// `a%`
    Percent,
    /// `square(a)`
    Square,
    /// `-a`
    Neg,
    /// `a!!!`, the first of those that the rules call `multifactorial`
    TripleFactorial,
    /// `a!!!!`
    QuadrupleFactorial,
    /// `a!!!!!`
    QuintupleFactorial,
    /// `a!!!!!!`
    SextupleFactorial,
    /// `a!!!!!!!`
    SeptupleFactorial,
    /// `a!!!!!!!!`
    OctupleFactorial,
    /// `a!!!!!!!!!`
    NonupleFactorial,
    /// `a!!!!!!!!!!`
    DecupleFactorial,
}

/// How an operator is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Between its two operands.
    Infix(&'static str),
    /// Before its operand.
    Prefix(&'static str),
    /// After its operand.
    Postfix(&'static str),
    /// By name, with this many operands in brackets.
    Call(usize),
    /// As part of a [`Literal`](super::Literal).
    Digits,
}

/// Operator, name, notation, weight, and what a hint calls it.
///
/// The simplest expression has the least total weight. Any other operator outweighs a hand's worth of the first four.
type Entry = (Operator, &'static str, Notation, u32, &'static str);

const TABLE: [Entry; 25] = {
    use {Notation::*, Operator::*};
    [
        (Add, "add", Infix("+"), 2, "addition"),
        (Sub, "sub", Infix("-"), 2, "subtraction"),
        (Mul, "mul", Infix("*"), 2, "multiplication"),
        (Div, "div", Infix("/"), 3, "division"),
        (Concat, "concat", Digits, 1000, "digits joined"),
        (Pow, "pow", Infix("^"), 1400, "a power"),
        (Sqrt, "sqrt", Call(1), 1200, "a square root"),
        (Root, "root", Call(2), 3000, "a root"),
        (Factorial, "factorial", Postfix("!"), 1300, "a factorial"),
        (DoubleFactorial, "double-factorial", Postfix("!!"), 3200, "a double factorial"),
        (Subfactorial, "subfactorial", Call(1), 6000, "a subfactorial"),
        (Gamma, "gamma", Call(1), 6500, "the gamma function"),
        (Decimal, "decimal", Digits, 1500, "a decimal point"),
        (Repeating, "repeating", Digits, 2800, "a recurring decimal"),
        (Percent, "percent", Postfix("%"), 3400, "a percent sign"),
        (Square, "square", Call(1), 3600, "a square"),
        (Neg, "neg", Prefix("-"), 1100, "a leading minus"),
        (TripleFactorial, "multifactorial", Postfix("!!!"), 4000, "a multifactorial"),
        (QuadrupleFactorial, "multifactorial", Postfix("!!!!"), 4100, "a multifactorial"),
        (QuintupleFactorial, "multifactorial", Postfix("!!!!!"), 4200, "a multifactorial"),
        (SextupleFactorial, "multifactorial", Postfix("!!!!!!"), 4300, "a multifactorial"),
        (SeptupleFactorial, "multifactorial", Postfix("!!!!!!!"), 4400, "a multifactorial"),
        (OctupleFactorial, "multifactorial", Postfix("!!!!!!!!"), 4500, "a multifactorial"),
        (NonupleFactorial, "multifactorial", Postfix("!!!!!!!!!"), 4600, "a multifactorial"),
        (DecupleFactorial, "multifactorial", Postfix("!!!!!!!!!!"), 4700, "a multifactorial"),
    ]
};

/// The first `N` values of a factorial or one of its kin, starting with its value at 0.
const fn terms<const N: usize>(operator: Operator) -> [i64; N] {
    let mut terms = [1; N];
    let mut n = 1;
    while n < N {
        terms[n] = match operator {
            Operator::Subfactorial => n as i64 * terms[n - 1] + if n % 2 == 0 { 1 } else { -1 },
            _ => n as i64 * terms[n.saturating_sub(operator.stride())],
        };
        n += 1;
    }
    terms
}

const FACTORIALS: [i64; 21] = terms(Operator::Factorial);
const DOUBLE_FACTORIALS: [i64; 34] = terms(Operator::DoubleFactorial);
const SUBFACTORIALS: [i64; 21] = terms(Operator::Subfactorial);
const MULTIFACTORIALS: [&[i64]; 8] = [
    &terms::<45>(Operator::TripleFactorial),
    &terms::<55>(Operator::QuadrupleFactorial),
    &terms::<66>(Operator::QuintupleFactorial),
    &terms::<75>(Operator::SextupleFactorial),
    &terms::<85>(Operator::SeptupleFactorial),
    &terms::<94>(Operator::OctupleFactorial),
    &terms::<102>(Operator::NonupleFactorial),
    &terms::<112>(Operator::DecupleFactorial),
];

fn power(base: Fraction, exponent: Fraction) -> Result<Fraction, Fault> {
    match (base.numerator().signum(), exponent.numerator().signum()) {
        (0, 0) => Err(Fault::Undefined),
        (0, -1) => Err(Fault::DivisionByZero),
        (-1, _) if exponent.denominator() % 2 == 0 => Err(Fault::Undefined),
        _ => base
            .root(exponent.denominator())
            .ok_or(Fault::Irrational)?
            .power(exponent.numerator())
            .ok_or(Fault::OverCap),
    }
}

impl Operator {
    /// Every operator.
    pub const ALL: [Self; TABLE.len()] = {
        let mut all = [Self::Add; TABLE.len()];
        let mut at = 0;
        while at < all.len() {
            all[at] = TABLE[at].0;
            assert!(all[at] as usize == at);
            at += 1;
        }
        all
    };

    /// The name in the `ops` rule.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// How it is written.
    #[inline]
    pub const fn notation(self) -> Notation {
        TABLE[self as usize].2
    }

    /// What using it adds to an expression's weight. The simplest expression has the least total weight.
    #[inline]
    pub fn weight(self) -> u32 {
        TABLE[self as usize].3
    }

    /// A phrase that can follow "solvable with".
    pub fn phrase(self) -> &'static str {
        TABLE[self as usize].4
    }

    /// The number of operands: 0 for an operator that builds literals.
    pub const fn operands(self) -> usize {
        match self.notation() {
            Notation::Infix(_) => 2,
            Notation::Prefix(_) | Notation::Postfix(_) => 1,
            Notation::Call(operands) => operands,
            Notation::Digits => 0,
        }
    }

    /// Whether its two operands can change places.
    #[inline]
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul)
    }

    /// Whether it applies to nearly every value, so that chains of it multiply the values of a hand.
    pub fn needs_chain_limit(self) -> bool {
        matches!(self, Self::Percent | Self::Square | Self::Neg)
    }

    /// For a factorial or one of its kin: the difference between one factor and the next.
    pub(crate) const fn stride(self) -> usize {
        if let Notation::Postfix(marks) = self.notation() { marks.len() } else { 1 }
    }

    /// For an operator on whole numbers: its least operand, and its values from there on.
    pub(super) fn sequence(self) -> Option<(i64, &'static [i64])> {
        match self {
            Self::Factorial => Some((0, &FACTORIALS)),
            Self::DoubleFactorial => Some((0, &DOUBLE_FACTORIALS)),
            Self::Subfactorial => Some((0, &SUBFACTORIALS)),
            Self::Gamma => Some((1, &FACTORIALS)),
            _ => Some((0, MULTIFACTORIALS.get((self as usize).checked_sub(Self::TripleFactorial as usize)?)?)),
        }
    }

    /// `a` and `b` combined. [`Fault::OverCap`] stands for a result beyond 63 bits.
    #[inline(always)]
    pub(crate) fn of_two(self, a: Fraction, b: Fraction) -> Result<Fraction, Fault> {
        let fits = |result: Option<Fraction>| result.ok_or(Fault::OverCap);
        match self {
            Self::Add => fits(a.plus(b)),
            Self::Sub => fits(a.plus(b.negated())),
            Self::Mul => fits(a.times(b)),
            Self::Div => fits(a.times(b.reciprocal().ok_or(Fault::DivisionByZero)?)),
            Self::Pow => power(a, b),
            Self::Root => power(b, a.reciprocal().ok_or(Fault::Undefined)?),
            _ => Err(Fault::Undefined),
        }
    }

    /// The operator applied to `a`. [`Fault::OverCap`] stands for a result beyond 63 bits.
    #[inline]
    pub(crate) fn of_one(self, a: Fraction) -> Result<Fraction, Fault> {
        match self {
            Self::Sqrt if a.numerator() < 0 => Err(Fault::Undefined),
            Self::Sqrt => a.root(2).ok_or(Fault::Irrational),
            Self::Percent => Self::Div.of_two(a, Fraction::integer(100)),
            Self::Square => a.power(2).ok_or(Fault::OverCap),
            Self::Neg => Ok(a.negated()),
            _ => {
                let (least, terms) = self.sequence().ok_or(Fault::Undefined)?;
                let n = a.to_integer().filter(|&n| n >= least).ok_or(Fault::Undefined)?;
                terms.get((n - least) as usize).map(|&term| Fraction::integer(term)).ok_or(Fault::OverCap)
            }
        }
    }
}
