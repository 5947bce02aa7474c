//! The measures of solved puzzles, each under the rule set that solved it.

use super::findings::Solution;
use super::rule_ladder::RuleLadder;
use reachmap_enumerator::measure::{MeasureError, MeasureSet, Measurer, Measures};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Arithmetic, Hand, TargetRange};

/// The most targets of a range that are measured together.
const TARGETS_AT_ONCE: i64 = 1 << 16;

/// Adds measures to one solution after another, on one thread.
pub struct SolutionMeasurer {
    wanted: MeasureSet,
    /// One rung's share.
    budget: Budget,
    rungs: Vec<(Arithmetic, Option<Rung>)>,
}

/// The measurer for one rule set, and what it found last.
struct Rung {
    measurer: Measurer,
    asked: Option<(Hand, TargetRange)>,
    found: Vec<(i64, Measures)>,
}

impl SolutionMeasurer {
    /// A measurer, if any measure is wanted, and what it leaves of `budget` for a solver.
    pub fn new(rules: &RuleLadder, wanted: MeasureSet, budget: Budget) -> (Option<Self>, Budget) {
        if wanted.is_empty() {
            return (None, budget);
        }
        let rungs = Vec::from_iter(rules.sets.iter().map(|set| (set.1, None)));
        (Some(Self { wanted, budget: budget.share(2 * rungs.len()), rungs }), budget.share(2))
    }

    /// Measures a solution's puzzle. If the hand's later targets up to `last` will follow, they share the work.
    /// A puzzle with a fraction gets no measures.
    pub fn add_to(&mut self, solution: &mut Solution, hand: &Hand, last: i64) -> Result<(), MeasureError> {
        let (target, (rules, rung)) = (solution.answer.target, &mut self.rungs[solution.rung]);
        if hand.has_fractions() || solution.answer.denominator > 1 {
            return Ok(());
        }
        if !solution.answer.reached {
            // A search that stopped at a limit has not shown that there is no solution.
            solution.measures =
                (rules.ops.is_basic() || solution.answer.limit.is_none()).then(|| Measures::UNSOLVABLE.into());
            return Ok(());
        }
        let start =
            || Rung { measurer: Measurer::new(*rules, self.wanted, self.budget), asked: None, found: Vec::new() };
        let Rung { measurer, asked, found } = rung.get_or_insert_with(start);
        if !asked.as_ref().is_some_and(|(known, targets)| known == hand && targets.bit_of(target).is_some()) {
            let targets = TargetRange::new(target, last.clamp(target, target + TARGETS_AT_ONCE - 1))?;
            measurer.measure_but_for_solver(hand, targets)?.clone_into(found);
            *asked = Some((hand.clone(), targets));
        }
        let mut measures =
            found.binary_search_by_key(&target, |pair| pair.0).map_or_else(|_| Measures::default(), |at| found[at].1);
        measurer.count_with_solver(hand, target, &mut measures)?;
        solution.measures = Some(measures.into());
        Ok(())
    }
}
