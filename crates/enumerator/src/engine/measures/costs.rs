//! What a step costs a person. A *weight* is `exp(-cost)`, so the weight of an expression is the product of its parts'.
//!
//! The functions come from `libm`, which gives the same bits on every system.

use crate::operators::{Number, Operator};
use std::sync::LazyLock;

// These six are fitted to people by `scripts/fit_difficulty.py`. Addition costs nothing.
const SUBTRACTION: f64 = 0.02;
const MULTIPLICATION: f64 = 0.13;
const DIVISION: f64 = 0.91;
/// For a result that is no integer.
const FRACTION: f64 = 1.55;
/// Times the natural logarithm of the result's height.
const SIZE: f64 = 0.44;
/// For each operand that is 1.
const ONE: f64 = -0.87;

/// For every step. It cannot be fitted, since all the answers in the data have three. With this value a puzzle that
/// takes one step is easier than any that needs four, however many solutions that has.
const STEP: f64 = 3.0;

/// For an operator beyond the first four, and for a negative result. The data has neither, so each counts as a fraction.
const UNUSUAL: f64 = FRACTION;

/// Most results are below this, and their weights are looked up.
const USUAL_HEIGHTS: usize = 4096;

/// The weights, worked out once.
#[derive(Debug)]
pub struct Weights {
    operators: [f64; Operator::ALL.len()],
    heights: [f64; USUAL_HEIGHTS],
    /// For each power of two.
    doublings: [f64; u64::BITS as usize],
    fraction: f64,
    negative: f64,
    one: f64,
}

pub static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| {
    let cost = |operator| match operator {
        Operator::Add => 0.0,
        Operator::Sub => SUBTRACTION,
        Operator::Mul => MULTIPLICATION,
        Operator::Div => DIVISION,
        _ => UNUSUAL,
    };
    Weights {
        operators: Operator::ALL.map(|operator| libm::exp(-STEP - cost(operator))),
        heights: std::array::from_fn(|height| of_height(height as u64)),
        doublings: std::array::from_fn(|power| of_height(1 << power)),
        fraction: libm::exp(-FRACTION),
        negative: libm::exp(-UNUSUAL),
        one: libm::exp(-ONE),
    }
});

fn of_height(height: u64) -> f64 {
    libm::exp(-SIZE * libm::log(height.max(1) as f64))
}

impl Weights {
    /// For using an operator.
    #[inline(always)]
    pub fn operator(&self, operator: Operator) -> f64 {
        self.operators[operator as usize]
    }

    /// For a step that gives `value`.
    #[inline(always)]
    pub fn result(&self, value: &Number) -> f64 {
        let size =
            self.heights.get(value.height() as usize).copied().unwrap_or_else(|| self.large_height(value.height()));
        size * if value.is_integer() { 1.0 } else { self.fraction } * if value.sign() < 0 { self.negative } else { 1.0 }
    }

    /// Looks up the leading bits, and follows the tangent from there. That errs by less than one part in ten million.
    #[inline]
    fn large_height(&self, height: u64) -> f64 {
        let shift = height.ilog2() + 1 - USUAL_HEIGHTS.ilog2();
        let (leading, rest) = (height >> shift, height & ((1 << shift) - 1));
        self.heights[leading as usize]
            * self.doublings[shift as usize]
            * (1.0 - SIZE * rest as f64 / (height - rest) as f64)
    }

    /// For a step that takes this integer, or a value that is none.
    #[inline(always)]
    pub fn operand(&self, value: Option<i64>) -> f64 {
        if value == Some(1) { self.one } else { 1.0 }
    }
}

/// The difficulty of a target whose expressions weigh `weight` together. A lone tile's is 0.
#[inline]
pub fn difficulty(weight: f64) -> f64 {
    (-libm::log(weight)).max(0.0)
}
