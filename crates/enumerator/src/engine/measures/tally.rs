//! What is known of all the expressions in which one sub-hand makes one value, and how a step adds to it.
//!
//! # Counting solutions without listing them
//!
//! Flatten the sums and the products of an expression, so that `a-(b-c)` is `(a+c)-b`. Under natural numbers that form
//! is unique to a solution, and is legal exactly when each of its nodes is natural. In it:
//!
//! - a *term* is a tile or a product, and a *factor* is a tile or a sum;
//! - a *chain* is one or more terms added, or one or more factors multiplied. They are its *links*;
//! - a sum is a chain of two or more terms, or one chain less another. A product is the same with factors.
//!
//! A subtraction or a division therefore counts the product of its sides' chains. To count each chain just once, pick
//! one of the sub-hand's tiles, its *pivot*, and take off the link that holds it.
//!
//! If the pivot has `w` copies, each link is taken off in turn and counted once for each copy that it holds. That
//! counts a chain `w` times, but for one that has equal links, of which only one was taken off. So `k` equal links are
//! also taken off together, for each `k` from 2. This is the Euler transform, which counts multisets.

use super::costs::WEIGHTS;
use super::shape::Split;
use crate::operators::{Number, Operator};

/// Numbers of expressions. They are exact below 2^53, and [`totals`](super::totals) refuses any that come near.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub links: f64,
    pub chains: f64,
}

/// What is known of the expressions for one value.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// The least, over the expressions, of the greatest height of a step.
    pub peak: u64,
    /// Their weights together, with that of taking the value as an operand. Equal tiles are told apart.
    pub weight: f64,
    /// Its terms and their chains; its factors and theirs.
    pub counts: [Counts; 2],
}

/// Which of a tally's counts a step with this operator reads: those of terms or those of factors.
#[inline(always)]
pub fn kind_of_link(operator: Operator) -> usize {
    usize::from(matches!(operator, Operator::Mul | Operator::Div))
}

impl Tally {
    pub fn of_tile(tile: i64) -> Self {
        Self { peak: 0, weight: WEIGHTS.operand(Some(tile)), counts: [Counts { links: 1.0, chains: 1.0 }; 2] }
    }

    /// The number of distinct expressions, for a sub-hand of `size` tiles.
    #[inline(always)]
    pub fn solutions(&self, size: u32) -> f64 {
        self.counts[0].links + if size > 1 { self.counts[1].links } else { 0.0 }
    }

    /// The tally of `result`, by a unary operator on this one's value.
    pub fn after_unary(&self, operator: Operator, result: &Number) -> Self {
        let weight = self.weight * WEIGHTS.operator(operator);
        LastSteps { peak: self.peak, weight, ..LastSteps::NONE }.close(result, 1.0)
    }

    /// Takes the lower peak and the higher weight, and returns whether either changed.
    pub fn improve(&mut self, other: &Self) -> bool {
        let is_better = other.peak < self.peak || other.weight > self.weight;
        (self.peak, self.weight) = (self.peak.min(other.peak), self.weight.max(other.weight));
        is_better
    }
}

/// An operator with its operand from the smaller side of a split.
#[derive(Clone, Copy)]
pub struct Step {
    operator: Operator,
    peak: u64,
    weight: f64,
    /// What each link and each chain of the other operand counts for.
    factors: Counts,
}

impl Step {
    #[inline(always)]
    pub fn new(operator: Operator, operand: &Tally, split: &Split) -> Self {
        let (Counts { links, chains }, [small, large]) = (operand.counts[kind_of_link(operator)], split.pivots);
        let (factors, ways) = match operator.commutes() {
            true => (Counts { links: large * chains, chains: small * links }, split.unordered_ways),
            false => (Counts { links: 0.0, chains }, split.ways),
        };
        Self { operator, peak: operand.peak, weight: operand.weight * WEIGHTS.operator(operator) * ways, factors }
    }
}

/// A tally in the making: the last steps so far that give one value.
#[derive(Clone, Copy, Debug)]
pub struct LastSteps {
    peak: u64,
    weight: f64,
    /// The expressions that end in each of the four operations, in the order of the table of operators.
    counts: [f64; 4],
}

impl LastSteps {
    pub const NONE: Self = Self { peak: u64::MAX, weight: 0.0, counts: [0.0; 4] };

    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.weight == 0.0
    }

    /// Adds a step whose other operand has the tally `other`.
    #[inline(always)]
    pub fn add(&mut self, step: &Step, other: &Tally) {
        let Counts { links, chains } = other.counts[kind_of_link(step.operator)];
        self.peak = self.peak.min(step.peak.max(other.peak));
        self.weight += step.weight * other.weight;
        self.counts[step.operator as usize % 4] += step.factors.links * links + step.factors.chains * chains;
    }

    /// Adds a number that is written with these operators.
    pub fn add_literal(&mut self, operators: impl Iterator<Item = Operator>) {
        self.peak = 0;
        self.weight += operators.map(|operator| WEIGHTS.operator(operator)).product::<f64>();
    }

    /// Adds chains of `add` or `mul` that have equal links.
    pub fn add_chains(&mut self, operator: Operator, count: f64) {
        self.counts[operator as usize] += count;
    }

    /// The tally of `value`, in a sub-hand that has `pivots` copies of its pivot.
    #[inline(always)]
    pub fn close(&self, value: &Number, pivots: f64) -> Tally {
        let [mut added, subtracted, mut multiplied, divided] = self.counts;
        if pivots > 1.0 {
            (added, multiplied) = (added / pivots, multiplied / pivots);
        }
        let (terms, factors) = (multiplied + divided, added + subtracted);
        Tally {
            peak: self.peak.max(value.height()),
            weight: self.weight * WEIGHTS.result(value) * WEIGHTS.operand(value.to_integer()),
            counts: [
                Counts { links: terms, chains: terms + added },
                Counts { links: factors, chains: factors + multiplied },
            ],
        }
    }
}
