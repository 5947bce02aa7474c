//! Rule sets from the strictest to the most permissive, tried in turn.

use super::{Answer, SolveError, Solver};
use crate::memory::Memory;
use crate::rules::{Arithmetic, TargetRange, Tile};

/// A solver for each rung. A rung is asked only for the targets that those below it missed.
#[derive(Debug)]
pub struct Ladder {
    rungs: Vec<Solver>,
    memory: Memory,
}

impl Ladder {
    /// Solvers that share `memory`.
    ///
    /// # Panics
    ///
    /// If there is no rung.
    pub fn new(rungs: impl IntoIterator<Item = Arithmetic>, memory: Memory) -> Self {
        let rungs: Vec<_> = rungs.into_iter().map(|arithmetic| Solver::new(arithmetic, memory)).collect();
        assert!(!rungs.is_empty(), "a ladder needs a rung");
        Self { rungs, memory }
    }

    /// The index and the answer of the first rung that reaches `target`, or else of the last.
    pub fn answer(&mut self, hand: &[Tile], target: i64) -> Result<(usize, Answer), SolveError> {
        let last = self.rungs.len() - 1;
        for rung in 0..last {
            let answer = self.solver(rung).seek(hand, target)?;
            if answer.reached {
                return Ok((rung, answer));
            }
        }
        Ok((last, self.solver(last).answer(hand, target)?))
    }

    /// The solver of one rung. The others keep their rows while those take little of the memory.
    pub fn solver(&mut self, rung: usize) -> &mut Solver {
        let mut held = 0;
        for (_, other) in self.rungs.iter_mut().enumerate().filter(|&(at, _)| at != rung) {
            if (held + other.bytes()) as u64 > self.memory.bytes() / 4 {
                other.release();
            }
            held += other.bytes();
        }
        self.rungs[rung].held_elsewhere = held;
        &mut self.rungs[rung]
    }
}

/// [`Ladder::answer`] for each target.
pub fn climb(
    hand: &[Tile],
    targets: TargetRange,
    rungs: &[Arithmetic],
    memory: Memory,
) -> Result<Vec<(usize, Answer)>, SolveError> {
    let mut ladder = Ladder::new(rungs.iter().copied(), memory);
    targets.iter().map(|target| ladder.answer(hand, target)).collect()
}
