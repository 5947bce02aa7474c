//! What is known about one row.

use reachmap_enumerator::check::Verdict;
use reachmap_enumerator::measure::Measures;
use reachmap_enumerator::solve::{Answer, Hint};
use std::sync::Arc;

/// What the solver found for a puzzle.
#[derive(Debug)]
pub struct Solution {
    /// The index of the first rule set that reaches the target, or else of the last.
    pub rung: usize,
    /// The solver's answer under that set.
    pub answer: Answer,
    /// What a miss would need, if that was sought.
    pub hint: Option<Box<Hint>>,
    /// Whether a miss was solved with fractions.
    pub needs_fractions: bool,
    /// The puzzle's measures, if they were sought.
    pub measures: Option<Box<Measures>>,
}

impl Solution {
    /// An answer about which nothing more was sought.
    pub fn new(rung: usize, answer: Answer) -> Self {
        Self { rung, answer, hint: None, needs_fractions: false, measures: None }
    }
}

/// What the checker made of an answer.
#[derive(Debug)]
pub struct Graded {
    /// The index of the first rule set that accepts the answer, or else of the last.
    pub rung: usize,
    /// The verdict under that set.
    pub verdict: Verdict,
}

/// All that was found out about one row. A column is null where its part is missing.
#[derive(Debug, Default)]
pub struct Findings {
    /// The puzzle's solution, which the rows that set the same puzzle share.
    pub solution: Option<Arc<Solution>>,
    /// The answer's verdict.
    pub graded: Option<Graded>,
    /// Whether an earlier row sets the same puzzle.
    pub is_duplicate: Option<bool>,
    /// Where a bad row is, and why it is bad.
    pub error: Option<String>,
}

impl Findings {
    /// Whether a solved puzzle can be made. A right answer shows so, even in a notation that the solver does not use.
    pub fn is_reached(&self) -> Option<bool> {
        Some(self.answer()?.reached || self.verdict().is_some_and(|verdict| verdict.fault.is_none()))
    }

    pub(super) fn answer(&self) -> Option<&Answer> {
        Some(&self.solution.as_ref()?.answer)
    }

    pub(super) fn measures(&self) -> Option<Measures> {
        self.solution.as_ref()?.measures.as_deref().copied()
    }

    pub(super) fn verdict(&self) -> Option<&Verdict> {
        Some(&self.graded.as_ref()?.verdict)
    }

    pub(super) fn rung(&self) -> Option<usize> {
        self.graded.as_ref().map(|graded| graded.rung).or_else(|| Some(self.solution.as_ref()?.rung))
    }
}

impl From<Solution> for Findings {
    fn from(solution: Solution) -> Self {
        Self { solution: Some(solution.into()), ..Self::default() }
    }
}

impl From<Graded> for Findings {
    fn from(graded: Graded) -> Self {
        Self { graded: Some(graded), ..Self::default() }
    }
}
