//! The two types that the recurrence's values may have: any exact number, and a whole number in one word.

use crate::engine::exact::grammar::Grammar;
use crate::operators::{Domain, Number, Operator};
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

/// The integers from `low` to `high`.
#[derive(Clone, Copy)]
pub struct Span {
    pub low: i64,
    pub high: i64,
}

impl Span {
    #[inline(always)]
    pub fn holds(self, value: &impl Value) -> bool {
        value.integer().is_some_and(|integer| self.low <= integer && integer <= self.high)
    }
}

pub trait Value: Clone + Debug + Eq + Hash + From<i64> {
    fn of(number: Number) -> Option<Self>;

    fn number(&self) -> Number;

    fn integer(&self) -> Option<i64>;

    /// `self op other` if `is_left`, and else `other op self`, where `domain` has it.
    fn apply(&self, operator: Operator, is_left: bool, other: &Self, domain: Domain) -> Option<Self>;

    /// The places of those of a row's values which may give a result in `span`, in the same step.
    fn partners(&self, _operator: Operator, _is_left: bool, row: &[Self], _span: Span) -> Range<usize> {
        0..row.len()
    }

    /// The places of those of a row's values which may be in `span`.
    fn within(row: &[Self], span: Span) -> Range<usize> {
        Self::from(0).partners(Operator::Add, false, row, span)
    }
}

impl Value for Number {
    fn of(number: Number) -> Option<Self> {
        Some(number)
    }

    #[inline(always)]
    fn number(&self) -> Number {
        self.clone()
    }

    #[inline(always)]
    fn integer(&self) -> Option<i64> {
        self.to_integer()
    }

    #[inline(always)]
    fn apply(&self, operator: Operator, is_left: bool, other: &Self, domain: Domain) -> Option<Self> {
        Grammar::apply(operator, self, is_left, other, domain)
    }
}

/// For the four operations, where no value is negative or past 62 bits. A row of these is ascending.
impl Value for i64 {
    fn of(number: Number) -> Option<Self> {
        number.to_integer()
    }

    #[inline(always)]
    fn number(&self) -> Number {
        (*self).into()
    }

    #[inline(always)]
    fn integer(&self) -> Option<i64> {
        Some(*self)
    }

    #[inline(always)]
    fn apply(&self, operator: Operator, is_left: bool, other: &Self, domain: Domain) -> Option<Self> {
        let ((a, b), (least, greatest)) = (if is_left { (*self, *other) } else { (*other, *self) }, domain.integers());
        let result = match operator {
            Operator::Add => a.checked_add(b)?,
            Operator::Sub => a - b,
            Operator::Mul => a.checked_mul(b)?,
            _ => ((a as u64).checked_rem(b as u64)? == 0).then(|| a as u64 / b as u64)? as i64,
        };
        (least <= result && result <= greatest).then_some(result)
    }

    #[inline(always)]
    fn partners(&self, operator: Operator, is_left: bool, row: &[Self], Span { low, high }: Span) -> Range<usize> {
        let (known, over) = (*self, |a: i64, b: i64| (a as u64).checked_div(b as u64).map_or(i64::MAX, |q| q as i64));
        let (least, greatest) = match (operator, is_left) {
            (Operator::Add, _) => (low - known, high - known),
            (Operator::Sub, true) => (known - high, known - low),
            (Operator::Sub, false) => (low + known, high.saturating_add(known)),
            (Operator::Mul, _) if known == 0 => (0, i64::MAX),
            (Operator::Mul, _) => (over(low, known), over(high, known)),
            (_, true) => (over(known, high.max(1)), over(known, low)),
            (_, false) => (low.saturating_mul(known), high.saturating_mul(known)),
        };
        let start = if row.first().is_none_or(|&first| first >= least) { 0 } else { count_below(row, least) };
        start..count_below(row, greatest.saturating_add(1)).max(start)
    }
}

/// The number of an ascending row's values that are below `limit`.
#[inline(always)]
fn count_below(row: &[i64], limit: i64) -> usize {
    match *row {
        [] => 0,
        [.., last] if last < limit => row.len(),
        _ => {
            let (mut below, mut len) = (0, row.len());
            while len > 1 {
                let half = len / 2;
                below = std::hint::select_unpredictable(row[below + half] < limit, below + half, below);
                len -= half;
            }
            below + usize::from(row[below] < limit)
        }
    }
}
