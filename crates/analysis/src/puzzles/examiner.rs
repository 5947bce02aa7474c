//! Solves, checks and measures one puzzle after another, on one thread.

use super::error::PuzzleError;
use super::game::Game;
use super::puzzle::Solved;
use reachmap_enumerator::check::Checker;
use reachmap_enumerator::measure::{Measure, MeasureError, Measurer, Measures};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::operators::Domain;
use reachmap_enumerator::rules::{Hand, TargetRange};
use reachmap_enumerator::solve::Solver;

pub(super) struct Examiner<'a> {
    game: &'a Game,
    solver: Solver,
    measurer: Measurer,
    last: Option<LastHand>,
}

/// What is known of the hand that was measured last.
struct LastHand {
    hand: Hand,
    /// How many of its targets have been asked for.
    asked: usize,
    /// The same of the hand before, which is likely to be alike.
    asked_before: usize,
    /// The measures of all of them, if those have been asked for: nothing if that was past the limit on work.
    all: Option<Option<Vec<(i64, Measures)>>>,
}

impl<'a> Examiner<'a> {
    pub fn new(game: &'a Game, budget: Budget) -> Self {
        let (solver, measurer) = (Solver::new(game.arithmetic, budget.share(2)), game.measurers.start(budget.share(2)));
        Self { game, solver, measurer, last: None }
    }

    /// Forgets the last hand, whose targets were of another range.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// The targets in a range that the hand reaches, with their measures but for any that need the solver. Nothing if
    /// that is past the limit on work.
    pub fn measure_range(
        &mut self,
        hand: &Hand,
        targets: TargetRange,
    ) -> Result<Option<&[(i64, Measures)]>, PuzzleError> {
        let last = LastHand::of(&mut self.last, hand);
        if last.all.is_none() {
            last.all = Some(within_work(self.measurer.measure_but_for_solver(hand, targets))?.map(<[_]>::to_vec));
        }
        Ok(last.all.as_ref().and_then(Option::as_deref))
    }

    /// The same for one of the `targets` that the hand reaches. Past the limit on work none is known.
    ///
    /// A hand's first few targets are measured one at a time, and then all of them at once.
    pub fn measure(&mut self, hand: &Hand, target: i64, targets: TargetRange) -> Result<Measures, PuzzleError> {
        let last = LastHand::of(&mut self.last, hand);
        // Under further operators one target takes as long as all. Otherwise all take as long as so many singly.
        let is_basic = self.game.arithmetic.ops.is_basic();
        let most_singles = if is_basic { 1 << hand.len().saturating_sub(4) } else { 0 };
        last.asked += 1;
        if last.all.is_some() || last.asked.max(last.asked_before / 4) > most_singles {
            match self.measure_range(hand, targets)? {
                Some(all) => {
                    return Ok(all
                        .binary_search_by_key(&target, |pair| pair.0)
                        .map_or_else(|_| Measures::default(), |at| all[at].1));
                }
                None if !is_basic => return Ok(Measures::default()),
                None => {}
            }
        }
        let found = within_work(
            self.measurer.measure_but_for_solver(hand, TargetRange::new(target, target).map_err(MeasureError::from)?),
        )?;
        Ok(found.and_then(<[_]>::first).map_or_else(Measures::default, |pair| pair.1))
    }

    /// The answer to a puzzle that has these measures so far, unless it has none. It has passed the checker.
    pub fn solve(&mut self, hand: &Hand, target: i64, mut measures: Measures) -> Result<Option<Solved>, PuzzleError> {
        let Some(needs) = self.solver.difficulty(hand, target, 0)? else { return Ok(None) };
        let (arithmetic, expression) = (&self.game.arithmetic, needs.expression.to_string());
        if Checker::new(arithmetic).check(hand, target, &expression).correct() != Some(true) {
            return Err(PuzzleError::Disagreement { hand: hand.to_vec(), target });
        }
        if measures.get(Measure::Difficulty).is_some() {
            self.measurer.count_with_solver(hand, target, &mut measures)?;
        }
        measures.set(Measure::FewestTiles, measures.get(Measure::FewestTiles).or(Some(needs.fewest_tiles as i64)));
        let steps = self.game.keeps_steps.then(|| needs.expression.steps(Domain::of(arithmetic)).ok()).flatten();
        let (needs_division, needs_fraction, grade) =
            (needs.needs_division, needs.needs_fraction, self.game.grade(&measures));
        Ok(Some(Solved {
            expression,
            steps: steps.unwrap_or_default(),
            measures,
            needs_division,
            needs_fraction,
            grade,
        }))
    }
}

impl LastHand {
    fn of<'a>(last: &'a mut Option<Self>, hand: &Hand) -> &'a mut Self {
        let asked_before = last.take_if(|last| last.hand != *hand).map_or(0, |before| before.asked);
        last.get_or_insert_with(|| Self { hand: hand.clone(), asked: 0, asked_before, all: None })
    }
}

fn within_work<T>(measured: Result<T, MeasureError>) -> Result<Option<T>, MeasureError> {
    if let Err(MeasureError::Work(_)) = measured { Ok(None) } else { measured.map(Some) }
}
