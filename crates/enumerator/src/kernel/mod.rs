//! The vector kernel: the four operations on natural and whole numbers.
//!
//! # The recurrence
//!
//! ```text
//! values(a lone tile) = {that tile}
//! values(S) = { a + b, |a - b|, a * b, a / b, b / a }    for each split of S into A and B,
//!                                                        a in values(A), b in values(B),
//!                                                        where the result is a natural number
//! ```
//!
//! Under `use = any`, S also inherits the values of its sub-hands. A hand's bitmap is its values within the targets.
//!
//! # The shortcuts, and why each loses no answer
//!
//! 1. **Sub-hands are shared.** Their values depend on nothing else, so each gets a number ([`sub_hands`]) and one
//!    row ([`store`]) for all the hands of a region.
//! 2. **Values are capped** ([`limits`]). Call the product of some tiles, with 0 and 1 counted as 2, their weight. None
//!    of their values is above it. A step with `b` brings a value down by a factor of at most `max(b, 2)`, or to less
//!    than 2. So a value that leads to a target is at most `max(target, 2)` times the weight of the other tiles. The
//!    caps choose 32-bit or 64-bit lanes ([`value`]); a region that fits neither goes to the exact store.
//! 3. **Small values are bits, the rest a list** ([`rows`], [`canvas`]). One step on a whole bitmap is a shift, a
//!    reflection, a spread or a gather ([`bits`]). On a list it is vector arithmetic and a compress ([`buffer`]).
//! 4. **Re-associations are skipped** ([`combine`]). Take an expression for the value with the fewest tiles allowed,
//!    and then the fewest additions and subtractions.
//!    - If its last step is `+` or `-`, it is a chain of terms, none of them a sum. Take off the term `t` with the
//!      fewest tiles. The rest is not zero, or `t + p - n` could be `t * p / n`. Its size is then natural at each
//!      step if the added terms come first. So only the products and quotients of the smaller side need be added or
//!      subtracted; and if the larger side has under twice its tiles, that side is one term too.
//!    - If its last step is `*` or `/`, it is a chain of factors, none of them a product. If one divides, take it
//!      off: the rest is natural if the multiplications come first. If not, take off the factor with the fewest
//!      tiles. So only sums and differences need be multipliers or divisors. Dividends are not pruned, since
//!      `(6 * 4) / 3` is legal where `4 / 3` is not.
//! 5. **Inherited values are not operands.** In that same expression, no value is one that fewer of its tiles make.
//!    So under `use = any`, lists may leave such values out.
//! 6. **The largest rows are never stored** ([`push`]). Each is painted once and pushed into the windows of its hands
//!    ([`windows`]); the even splits follow ([`hands`]). Only the order of the work changes.
//! 7. **A full window ends the work**, and where that is likely, a lower bound is tried first ([`sketch`]).
//! 8. **Zero is a flag**, not a value ([`zero`]).
//! 9. **Integers are whole numbers**, for targets of zero and up. Replace each value of an expression by its size:
//!    `|a + b|` and `|a - b|` are each the sum or the difference of `|a|` and `|b|`.
//!
//! All of this needs all four operations, in any order, and no cap below those of 2: see [`Kernel::new`]. The code is
//! written once, over the portable vectors of `fearless_simd`, and compiled for each [`VectorLevel`].

mod bits;
mod buffer;
mod canvas;
mod combine;
mod hands;
mod level;
mod limits;
mod pages;
mod painter;
mod push;
mod queue;
mod rows;
mod sketch;
mod steps;
mod store;
mod strides;
mod sub_hands;
mod value;
mod windows;
mod zero;

pub use level::VectorLevel;

use crate::enumerate::Region;
use crate::operators::OperatorSet;
use crate::rules::{Numbers, Order, Rules};
use fearless_simd::{Level, Simd};
use hands::Hands;
use limits::Limits;
use sub_hands::SubHands;

/// The rows of a region outgrew the memory allowed.
#[derive(Debug)]
pub struct TooLarge;

/// The bitmaps of a region's hands.
pub trait Bitmaps: Sync {
    /// Writes the bitmap and the count of each of `hands`, which are given as stacks of the pool. Bitmaps start at zero.
    fn fill(&self, hands: &[u32], bitmaps: &mut [u8], counts: &mut [i64]);
}

/// Whether the kernel finds every target under these rules, wherever its lanes hold the values.
pub fn suffices(rules: &Rules) -> bool {
    has_every_step(rules) && rules.arithmetic().cap().is_none()
}

/// Whether the rules have no step that the kernel lacks.
fn has_every_step(rules: &Rules) -> bool {
    let arithmetic = rules.arithmetic();
    let numbers_suit = match arithmetic.numbers {
        Numbers::Natural | Numbers::Whole => true,
        Numbers::Integer => rules.targets().low() >= 0,
        Numbers::Rational => false,
    };
    numbers_suit && arithmetic.ops == OperatorSet::BASIC && arithmetic.order == Order::Free
}

/// The kernel's work on one region, not yet done.
pub struct Kernel<'a> {
    rules: &'a Rules,
    region: &'a Region,
    limits: Limits,
    /// The number of sub-hands of each size.
    counts: Vec<u64>,
}

impl<'a> Kernel<'a> {
    /// The work on a region, if the rules allow every step that the kernel might take on its way to a target.
    pub fn new(rules: &'a Rules, region: &'a Region) -> Option<Self> {
        let arithmetic = rules.arithmetic();
        let applies =
            OperatorSet::BASIC.iter().all(|op| arithmetic.ops.contains(op)) && arithmetic.order == Order::Free;
        let within_cap = |limits: &Limits| {
            arithmetic.cap().is_none_or(|cap| limits.caps.iter().all(|&most| most as u64 <= cap.get()))
        };
        let limits = applies.then(|| Limits::new(rules, region)).filter(Limits::fit::<u64>).filter(within_cap)?;
        Some(Self { rules, region, limits, counts: region.sub_hand_counts(rules.pool().stacks()) })
    }

    /// Whether it finds every target. If not, it finds those that the four operations make through whole numbers (or
    /// natural ones, if the rules say so), and the exact store must add the rest.
    pub fn is_complete(&self) -> bool {
        has_every_step(self.rules)
    }

    /// About how many bytes it takes on the current rayon pool, if a sketch (where one is tried) finishes every hand.
    pub fn memory(&self) -> u64 {
        let threads = rayon::current_num_threads();
        let mut exact = self.counts.clone();
        let mut scratch =
            self.limits.scratch_memory().saturating_mul(exact[self.limits.hand_size - 1].min(threads as u64));
        if self.limits.sketches() {
            exact[limits::ALWAYS_EXACT + 1..].fill(0);
            scratch = 0;
        }
        self.limits
            .fixed_memory(&self.counts, threads)
            .saturating_add(self.limits.rows_memory(&exact))
            .saturating_add(scratch)
    }

    /// Does the shared part of the work, within `budget` bytes.
    pub fn run(self, level: VectorLevel, budget: u64) -> Result<Box<dyn Bitmaps>, TooLarge> {
        match level.level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => self.run_on(simd, budget),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => self.run_on(simd, budget),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(simd) => self.run_on(simd, budget),
            _ => self.run_on(fearless_simd::Fallback::new(), budget),
        }
    }

    fn run_on<S: Simd>(self, simd: S, budget: u64) -> Result<Box<dyn Bitmaps>, TooLarge> {
        let room =
            budget.checked_sub(self.limits.fixed_memory(&self.counts, rayon::current_num_threads())).ok_or(TooLarge)?;
        let (sub_hands, targets) = (SubHands::new(self.region, self.rules.pool().stacks()), self.rules.targets());
        let expected = self.limits.rows_memory(&self.counts).min(self.memory());
        Ok(match self.limits.fit::<u32>() {
            true => Box::new(Hands::<S, u32>::new(simd, self.limits, sub_hands, targets, room, expected)?),
            false => Box::new(Hands::<S, u64>::new(simd, self.limits, sub_hands, targets, room, expected)?),
        })
    }
}
