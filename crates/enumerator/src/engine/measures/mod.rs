//! Measures of a hand's targets: the recurrence for its values, with a [`Tally`](tally::Tally) beside each value.
//!
//! ```text
//! tally(S, v) = ⊕ step(op) ⊗ tally(A, a) ⊗ tally(B, b)     over each split of S into A and B, and each a op b = v
//! ```
//!
//! | part of the tally | ⊕ | ⊗ | gives |
//! | --- | --- | --- | --- |
//! | whether there is one | or | and | `fewest_tiles` |
//! | `peak` | min | max | `largest_step` |
//! | `weight` | + | × | `difficulty`, by the costs in [`costs`] |
//! | `sums`, `products` | + | × | `solutions` and `minimal_solutions`, under the rules that [`counts_solutions`] names |
//!
//! For many targets, every sub-hand gets a row of values, and the whole hand's row is limited to the targets. For a
//! few, only the small sub-hands get rows, and each larger one is asked for just the values that are needed.
//!
//! | file | holds |
//! | --- | --- |
//! | [`costs`], [`tally`] | the cost of a step for a person; ⊕ and ⊗ |
//! | [`value`], [`table`] | the two types of value; a map from values that is quick for the small ones |
//! | [`shape`], [`row`] | the splits of a hand; the rows, and the cache that threads share |
//! | [`recurrence`] | the tallies of one hand's sub-hands |
//! | [`totals`] | from those to each target's totals |

mod costs;
mod recurrence;
mod row;
mod shape;
mod table;
mod tally;
mod totals;
mod value;

pub use recurrence::TooLarge;
pub use row::KeptRows;
pub use totals::Totals;

use super::exact::backward::Allowance;
use super::exact::grammar::Grammar;
use super::vector::value_bound;
use crate::operators::{Number, Operator};
use crate::rules::{Arithmetic, Numbers, Order, TargetRange, Tile, Use};
use recurrence::Workspace;
use row::RowCache;
use std::sync::Arc;

/// Whether the recurrence counts solutions under these rules: see [`tally`].
pub fn counts_solutions(arithmetic: &Arithmetic) -> bool {
    let undoes = |inverse, operator| !arithmetic.ops.contains(inverse) || arithmetic.ops.contains(operator);
    (arithmetic.numbers, arithmetic.order, arithmetic.cap()) == (Numbers::Natural, Order::Free, None)
        && undoes(Operator::Sub, Operator::Add)
        && undoes(Operator::Div, Operator::Mul)
}

/// The rows that the engines of several threads keep together, under one set of rules.
#[derive(Clone, Debug)]
pub struct SharedRows {
    whole_numbers: Arc<RowCache<i64>>,
    /// For targets of zero and up, and for negative ones.
    any_numbers: [Arc<RowCache<Number>>; 2],
}

impl SharedRows {
    /// Room for about `bytes` of rows.
    pub fn new(bytes: u64) -> Self {
        let kept = Arc::default();
        let any_numbers = [(); 2].map(|()| Arc::new(RowCache::new(Arc::clone(&kept), bytes)));
        Self { whole_numbers: Arc::new(RowCache::new(kept, bytes)), any_numbers }
    }

    /// What it holds of rows of `size` tiles.
    pub fn kept(&self, size: usize) -> KeptRows {
        self.any_numbers.iter().fold(self.whole_numbers.kept(size), |kept, cache| kept + cache.kept(size))
    }
}

/// Measures one hand after another, on one thread.
#[derive(Debug)]
pub struct MeasureEngine {
    usage: Use,
    /// For hands whose values are all whole numbers of 62 bits.
    whole_numbers: Option<Workspace<i64>>,
    /// For targets of zero and up, which take no needless negative step, and for negative ones.
    any_numbers: [Workspace<Number>; 2],
}

impl MeasureEngine {
    pub fn new(arithmetic: &Arithmetic, rows: SharedRows) -> Self {
        let ([unsigned, signed], counts) =
            ([false, true].map(|signed| Grammar::new(arithmetic, signed)), counts_solutions(arithmetic));
        let is_whole = unsigned.ops.is_basic() && !unsigned.domain.has_fractions() && unsigned.domain.integers().0 >= 0;
        let [for_unsigned, for_signed] = rows.any_numbers;
        Self {
            usage: arithmetic.usage,
            whole_numbers: is_whole.then(|| Workspace::new(unsigned.clone(), counts, rows.whole_numbers)),
            any_numbers: [Workspace::new(unsigned, counts, for_unsigned), Workspace::new(signed, counts, for_signed)],
        }
    }

    /// Visits the totals of each target that the hand reaches, ascending.
    pub fn measure(
        &mut self,
        hand: &[Tile],
        targets: TargetRange,
        allowance: Allowance,
        mut visit: impl FnMut(i64, &Totals),
    ) -> Result<(), TooLarge> {
        let ([unsigned, signed], usage) = (&mut self.any_numbers, self.usage);
        if let Ok(negative) = TargetRange::new(targets.low(), targets.high().min(-1))
            && signed.grammar().domain.integers().0 < 0
        {
            totals::measure(signed, (hand, usage), negative, allowance, &mut visit)?;
        }
        let Ok(others) = TargetRange::new(targets.low().max(0), targets.high()) else { return Ok(()) };
        match self.whole_numbers.as_mut().filter(|_| value_bound(hand.iter().copied()) < 1 << 62) {
            Some(whole_numbers) => totals::measure(whole_numbers, (hand, usage), others, allowance, visit),
            None => totals::measure(unsigned, (hand, usage), others, allowance, visit),
        }
    }
}
