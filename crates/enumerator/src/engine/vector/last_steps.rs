//! Which last steps a split takes: those that the rules allow, less those that a regrouping finds elsewhere.

use crate::operators::{Operator, OperatorSet};

/// The last steps to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LastSteps {
    pub adds: bool,
    pub subtracts: bool,
    pub multiplies: bool,
    pub divides: bool,
    /// Whether sums cannot be regrouped, so that any value may have to be a term.
    pub takes_any_term: bool,
    /// The same for products and factors.
    pub takes_any_factor: bool,
}

impl LastSteps {
    /// All that some rules need, by shortcut 4 of the [parent module](super).
    ///
    /// A regrouped step may be larger than any of the original's, so nothing is regrouped under a cap that `binds`.
    /// Regrouping `a-(b-c)` takes an addition, and `a/(b/c)` a multiplication. A chain whose rest is zero becomes a
    /// product and a quotient, unless those tiles can be left out.
    pub fn new(ops: OperatorSet, allows_subsets: bool, binds: bool) -> Self {
        let [adds, subtracts, multiplies, divides] =
            [Operator::Add, Operator::Sub, Operator::Mul, Operator::Div].map(|operator| ops.contains(operator));
        let regroups_differences = adds && (allows_subsets || (multiplies && divides));
        let (takes_any_term, takes_any_factor) =
            (binds || (subtracts && !regroups_differences), binds || (divides && !multiplies));
        Self { adds, subtracts, multiplies, divides, takes_any_term, takes_any_factor }
    }

    /// Only those that make sums and differences.
    pub fn sums(self) -> Self {
        Self { multiplies: false, divides: false, ..self }
    }

    /// Only those that make differences.
    pub fn differences(self) -> Self {
        Self { adds: false, ..self.sums() }
    }

    /// Only those that make products and quotients.
    pub fn products(self) -> Self {
        Self { adds: false, subtracts: false, ..self }
    }

    #[inline(always)]
    pub fn makes_sums(self) -> bool {
        self.adds | self.subtracts
    }

    #[inline(always)]
    pub fn makes_products(self) -> bool {
        self.multiplies | self.divides
    }

    pub fn has_all_four(self) -> bool {
        self.adds && self.subtracts && self.multiplies && self.divides
    }
}
