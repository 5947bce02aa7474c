//! The bitmap of one hand at a time.

use super::error::EnumerateError;
use crate::engine::exact::forward::{ForwardEngine, KnownTargets};
use crate::engine::room::OutOfRoom;
use crate::engine::vector::{Kernel, VectorLevel};
use crate::engine::{self, Engine, Task};
use crate::memory::Budget;
use crate::rules::{Arithmetic, Hand, Region, Rules, TargetRange};

/// The bitmap of one hand.
///
/// ```
/// use reachmap_enumerator::{enumerate::reach, memory::Memory, rules::TargetRange};
///
/// let targets = TargetRange::new(1, 30)?;
/// let bitmap = reach(&"2 3 5".parse()?, targets, &Default::default(), Memory::default())?;
/// assert_eq!(Vec::from_iter(targets.reached(&bitmap)), [1, 4, 5, 6, 7, 9, 10, 11, 13, 16, 17, 21, 25, 30]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reach(
    hand: &Hand,
    targets: TargetRange,
    arithmetic: &Arithmetic,
    budget: impl Into<Budget>,
) -> Result<Vec<u8>, EnumerateError> {
    let mut enumerator = HandEnumerator::new(*arithmetic, targets, budget);
    enumerator.reach(hand)?;
    Ok(enumerator.bitmap)
}

/// Finds the targets of one hand after another. Keep one for each thread: it reuses what hands have in common.
#[derive(Debug)]
pub struct HandEnumerator {
    arithmetic: Arithmetic,
    /// What the bitmap leaves.
    budget: Budget,
    forward: ForwardEngine,
    bitmap: Vec<u8>,
}

impl HandEnumerator {
    /// An enumerator that keeps within a [`Memory`](crate::memory::Memory), or within a [`Budget`] cut from one.
    pub fn new(arithmetic: Arithmetic, targets: TargetRange, budget: impl Into<Budget>) -> Self {
        let budget = budget.into().after(targets.bitmap_bytes() as u64);
        let forward = ForwardEngine::for_threads(&arithmetic, targets, 1, budget.bytes() as usize).remove(0);
        Self { arithmetic, budget, forward, bitmap: Vec::new() }
    }

    /// The bitmap of `hand`.
    pub fn reach(&mut self, hand: &Hand) -> Result<&[u8], EnumerateError> {
        hand.require_whole()?;
        self.arithmetic.admit_tiles(hand)?;
        if self.budget.bytes() == 0 {
            return Err(self.budget.exceeded().into());
        }
        self.bitmap.clear();
        self.bitmap.resize(self.forward.targets().bitmap_bytes(), 0);
        let engine = engine::choose(Task::Hand, &self.arithmetic, &hand.sorted(), self.forward.targets().iter());
        let known = match engine.uses_kernel() && self.run_kernel(hand)? {
            true if engine == Engine::Kernel => return Ok(&self.bitmap),
            true => KnownTargets::FromKernel,
            false => KnownTargets::None,
        };
        engine::complete_bitmap(&mut self.forward, (hand, known), &mut self.bitmap, (self.budget, u64::MAX))?;
        Ok(&self.bitmap)
    }

    /// Writes the kernel's targets. Returns false if it does not fit beside the forward engine's rows.
    fn run_kernel(&mut self, hand: &Hand) -> Result<bool, EnumerateError> {
        let rules = Rules::of_hand(hand, self.forward.targets(), self.arithmetic)?;
        let region = Region::whole(&rules);
        match Kernel::new(&rules, &region)
            .prepare(VectorLevel::from_env()?, self.budget.after(self.forward.bytes()).bytes())
        {
            Ok(prepared) => prepared.finish_hands(&region.hands(rules.pool().stacks()), &mut self.bitmap, &mut [0]),
            Err(OutOfRoom) => return Ok(false),
        }
        Ok(true)
    }
}
