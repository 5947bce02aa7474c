//! The values of an answer under `numbers = real`, which go further than those that a search holds.
//!
//! A value that is no fraction has an exact form where one can be found, and always has bounds. Only the exact form can
//! show that it is the target. Either can show that it is not.
//!
//! | file | holds |
//! | --- | --- |
//! | [`sum`] | the exact form, and how it is kept short |
//! | [`algebra`] | the operators on exact forms, and their signs |
//! | [`interval`] | the bounds |

mod algebra;
mod interval;
mod sum;

pub(super) use sum::Effort;

use crate::operators::{Domain, Fault, Number, Operator};
use interval::Interval;
use std::fmt;
use std::rc::Rc;
use sum::Sum;

/// A fraction of more bits than this is described and not written out. The four operations make none.
const MOST_SHOWN_BITS: u64 = 700;

/// The value of a step.
#[derive(Clone, Debug)]
pub(super) enum StepValue {
    Fraction(Number),
    /// It is irrational, or too large to write out, or not known to be neither.
    Other(Option<Rc<Sum>>, Interval),
}

impl StepValue {
    /// The step `op(a)`, or `a op b`. With no `effort` it must give a fraction, and beyond the four operations one of 63
    /// bits.
    pub fn apply(operator: Operator, a: &Self, b: Option<&Self>, effort: Option<&Effort>) -> Result<Self, Fault> {
        let is_small = |x: &Number| effort.is_none() || x.small().is_some();
        let plain = match (a, b) {
            (Self::Fraction(a), None) if is_small(a) => operator.unary(a, Domain::UNBOUNDED),
            (Self::Fraction(a), Some(Self::Fraction(b))) if is_small(a) && is_small(b) => {
                operator.binary(a, b, Domain::UNBOUNDED)
            }
            _ => Err(Fault::OverCap),
        };
        let (Err(Fault::OverCap | Fault::Irrational), Some(effort)) = (&plain, effort) else {
            return plain.map(Self::Fraction);
        };
        let fraction =
            |x: i64, y: i64| Operator::Div.binary(&x.into(), &y.into(), Domain::UNBOUNDED).map(Self::Fraction);
        let apply = |operator, a: &Self, b: Self| Self::apply(operator, a, Some(&b), Some(effort));
        match (operator, b) {
            (Operator::Sqrt, _) => apply(Operator::Pow, a, fraction(1, 2)?),
            (Operator::Square, _) => apply(Operator::Pow, a, fraction(2, 1)?),
            (Operator::Percent, _) => apply(Operator::Mul, a, fraction(1, 100)?),
            (Operator::Neg, _) => apply(Operator::Mul, a, fraction(-1, 1)?),
            (Operator::Root, Some(b)) => {
                apply(Operator::Pow, b, apply(Operator::Div, &fraction(1, 1)?, a.clone()).or(Err(Fault::Undefined))?)
            }
            (_, Some(b)) => {
                let exact = a.exact().zip(b.exact()).map(|(a, b)| effort.binary(operator, &a, &b));
                let bounds = a.bounds().binary(operator, b.bounds(), b.fraction())?;
                Ok(Self::new(exact.transpose()?.flatten(), bounds, effort))
            }
            (_, None) => {
                let bounds = a.bounds().of_whole_number(operator)?;
                let exact = a.fraction().map(|n| effort.of_whole_number(operator, &n.to_big()));
                Ok(Self::new(exact.transpose()?.flatten(), bounds, effort))
            }
        }
    }

    /// A value in its plainest form.
    fn new(exact: Option<Sum>, bounds: Interval, effort: &Effort) -> Self {
        let Some(exact) = exact else { return Self::Other(None, bounds) };
        // A power of a sum stays a power, so that a root can undo it, unless multiplying it out leaves one term.
        let exact = effort.expanded(&exact).filter(|sum| sum.0.len() <= 1).unwrap_or(exact);
        if let Some(fraction) = exact.to_fraction() {
            return Self::Fraction(fraction.into());
        }
        let bounds = bounds.within(Interval::of(&exact));
        let whole = bounds.only_integer().map(Number::from);
        let value = Self::Other(Some(exact.into()), bounds);
        whole.filter(|whole| value.equals(whole, effort) == Some(true)).map_or(value, Self::Fraction)
    }

    pub fn fraction(&self) -> Option<&Number> {
        if let Self::Fraction(number) = self { Some(number) } else { None }
    }

    fn exact(&self) -> Option<Rc<Sum>> {
        match self {
            Self::Fraction(number) => Some(Sum::from(number.to_big()).into()),
            Self::Other(exact, _) => exact.clone(),
        }
    }

    fn bounds(&self) -> Interval {
        match self {
            Self::Fraction(number) => Interval::around(number.to_f64(), number.sign()),
            Self::Other(_, bounds) => *bounds,
        }
    }

    /// Whether it is `number`, if that can be told.
    pub fn equals(&self, number: &Number, effort: &Effort) -> Option<bool> {
        match self {
            Self::Fraction(value) => Some(value == number),
            Self::Other(_, bounds) if !bounds.meets(Interval::around(number.to_f64(), number.sign())) => Some(false),
            Self::Other(exact, _) => {
                let difference = effort.plus(exact.as_ref()?, &(-number.to_big()).into())?;
                Some(effort.sign(&difference)? == 0)
            }
        }
    }

    /// What `max-value` is compared with: a fraction's height, and the size of any other value.
    pub fn height(&self) -> u64 {
        self.fraction().map_or_else(|| self.bounds().least_size().ceil() as u64, Number::height)
    }
}

impl fmt::Display for StepValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fraction() {
            Some(number) if number.small().is_some() || sum::bits(&number.to_big()) <= MOST_SHOWN_BITS => number.fmt(f),
            _ => self.bounds().fmt(f),
        }
    }
}
