//! The ways to find a hand's values, and the one choice among them.
//!
//! | engine | finds | under | in |
//! | --- | --- | --- | --- |
//! | kernel | the bitmaps of many hands at once | any of the four operations, without fractions | [`vector`] |
//! | forward | one hand's bitmap, from its sub-hands' values | any rules | [`exact::forward`] |
//! | backward | expressions for one target, from the target down | any rules | [`exact::backward`] |
//! | exhaustive | the same, by trying every expression | the four operations, on up to four tiles | [`exact::exhaustive`] |
//!
//! [`measures`] says more of a target than yes or no. It takes any rules, so there is nothing to choose.

pub mod exact;
pub mod measures;
pub mod room;
pub mod vector;

use crate::memory::{Budget, OverBudget};
use crate::operators::{Operator, OperatorSet};
use crate::rules::{Arithmetic, Brackets, Order, Tile};
use exact::backward::{Allowance, BackwardEngine, Outcome};
use exact::exhaustive;
use exact::forward::{ForwardEngine, KnownTargets, RowTooLarge};
use std::ops::RangeInclusive;

/// The kernel takes longer to start on a lone hand of fewer tiles than the forward engine takes to finish it.
const LONE_HAND_FOR_KERNEL: usize = 6;

/// With powers and this many tiles, the rows that the forward engine needs cost more than a walk for each target.
const POWERS_FOR_BACKWARD: usize = 7;

/// What is wanted of an engine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// The bitmaps of a region's hands, for `enumerate`.
    Region,
    /// The bitmap of one hand, for `puzzles`.
    Hand,
    /// An expression, for `solve`.
    Expression,
}

/// An engine, or two in turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Kernel,
    /// The kernel finds what the four operations make without fractions, and the forward engine adds the rest.
    KernelThenForward,
    Forward,
    Backward,
    Exhaustive,
}

impl Engine {
    /// Whether the kernel has a part in it.
    pub fn uses_kernel(self) -> bool {
        matches!(self, Self::Kernel | Self::KernelThenForward)
    }
}

/// Chooses the engine for a task. For a bitmap, `hand` is ascending; for a region, it is the largest.
pub fn choose(task: Task, arithmetic: &Arithmetic, hand: &[Tile], targets: RangeInclusive<i64>) -> Engine {
    let is_any_shape = arithmetic.order != Order::Fixed && arithmetic.brackets == Brackets::Yes;
    if task == Task::Expression {
        let is_plain = is_any_shape && arithmetic.ops == OperatorSet::BASIC && arithmetic.cap().is_none();
        let is_small = is_plain && *targets.start() > 0 && exhaustive::can_list(hand);
        return if is_small { Engine::Exhaustive } else { Engine::Backward };
    }
    let suits_kernel = is_any_shape
        && OperatorSet::BASIC.iter().any(|operator| arithmetic.ops.contains(operator))
        && (task == Task::Region || hand.len() >= LONE_HAND_FOR_KERNEL)
        && vector::fits_lanes(arithmetic, hand, &targets);
    match (suits_kernel, vector::finds_all(arithmetic, *targets.start())) {
        (true, true) => Engine::Kernel,
        (true, false) => Engine::KernelThenForward,
        (false, _) => Engine::Forward,
    }
}

/// Completes a hand's bitmap with the forward engine, which has `budget`.
///
/// Only the work itself shows that a row is too large. The backward engine then looks for each target still missing,
/// in at most `most_work` operations. That is far slower for many targets, so a row that would fit if there were fewer
/// threads is refused instead.
///
/// The forward engine has only fractions and any brackets, so under `numbers = real` or `brackets = no` the
/// backward engine does it all.
pub fn complete_bitmap(
    forward: &mut ForwardEngine,
    (hand, known): (&[Tile], KnownTargets),
    bitmap: &mut [u8],
    (budget, most_work): (Budget, u64),
) -> Result<(), OverBudget> {
    let (grammar, targets) = (forward.whole_grammar(), forward.targets());
    let has_long_rows = grammar.ops.contains(Operator::Pow) && hand.len() >= POWERS_FOR_BACKWARD;
    let suits_forward = !grammar.domain.is_real() && grammar.has_brackets && !has_long_rows;
    let bytes = match suits_forward.then(|| forward.add_targets(hand, known, bitmap)) {
        Some(Ok(())) => return Ok(()),
        Some(Err(RowTooLarge::ForRoom { bytes })) if budget.fewer_threads_would_give(bytes) => {
            return Err(budget.exceeded());
        }
        _ => forward.give_up_room(),
    };
    let (mut backward, sizes) =
        (BackwardEngine::new(forward.whole_grammar().clone()), forward.usage().sizes(hand.len()));
    match backward.search(hand, Allowance { work: most_work, bytes }).add_targets(sizes, targets, bitmap) {
        Outcome::Found { stop: None, .. } => Ok(()),
        _ => Err(budget.exceeded()),
    }
}
