//! What makes one expression simpler than another.

use crate::operators::Number;

/// The extra weight of a step whose result is negative or a fraction. It is more than all the plain steps of a hand
/// weigh together.
pub const AWKWARD_VALUE: u32 = 50;

/// The extra weight of a step whose result is irrational or over the cap.
pub const SYMBOLIC_VALUE: u32 = 2000;

/// How far an expression is from simple: the weight of its operators, then its largest step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost {
    pub weight: u32,
    pub peak: u64,
}

impl Cost {
    pub const ZERO: Self = Self { weight: 0, peak: 0 };

    /// One step that gives `value`.
    #[inline(always)]
    pub fn step(weight: u32, value: &Number) -> Self {
        let awkward = u32::from(value.sign() < 0) + u32::from(!value.is_integer());
        let weight = weight + if value.symbolic().is_some() { SYMBOLIC_VALUE } else { 0 };
        Self { weight: weight + awkward * AWKWARD_VALUE, peak: value.height().min(u64::MAX - 1) }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, peak: self.peak.max(other.peak) }
    }

    /// The bound that the rest of an expression must stay below, for the whole to stay below this one.
    #[inline(always)]
    pub fn after(self, spent: Self) -> Self {
        match self.weight.checked_sub(spent.weight) {
            Some(weight) => Self { weight, peak: if spent.peak < self.peak { self.peak } else { 0 } },
            None => Self::ZERO,
        }
    }
}
