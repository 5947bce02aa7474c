//! Turns a dealt hand into a puzzle.

use super::chance::{Purpose, Seed, shuffled};
use super::error::PuzzleError;
use super::examiner::Examiner;
use super::excluded::Excluded;
use super::filter::Filter;
use super::game::Game;
use super::puzzle::{Puzzle, Solved};
use itertools::{Either, Itertools};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::enumerate::HandEnumerator;
use reachmap_enumerator::measure::Measures;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::operators::Operator;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Order, Rules, Tile};
use reachmap_enumerator::solve::SolveError;

/// Four tiles have so few values that listing them is quicker than a bitmap of this many targets. Each further tile
/// needs eight times as many.
const WIDE_RANGE: u64 = 1 << 20;

/// Which of a hand's targets make puzzles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Solvable,
    /// Out of reach however one reads the four operations: with fractions, with no cap, and with a leading minus.
    Unsolvable,
    /// Solvable, and wanted only for their measures. They get no answer.
    Sample,
}

/// Which puzzles are made of the hands of one size.
#[derive(Clone, Copy)]
pub(super) struct Recipe<'a> {
    pub rules: &'a Rules,
    pub game: &'a Game,
    pub kind: Kind,
    pub seed: Seed,
    pub filter: &'a Filter,
    pub excluded: &'a Excluded,
    /// Whether the target is one of the tiles that the hand leaves in the pool.
    pub has_dealt_target: bool,
    /// Whether a hand gives no more than one puzzle.
    pub has_distinct_hands: bool,
}

/// One thread's enumerator and examiner.
pub(super) struct Maker<'a> {
    recipe: Recipe<'a>,
    targets: HandEnumerator,
    /// The targets' negatives, where a leading minus could make one of a target that is otherwise out of reach.
    negatives: Option<HandEnumerator>,
    examiner: Examiner<'a>,
}

impl<'a> Maker<'a> {
    pub fn new(recipe: Recipe<'a>, budget: Budget) -> Self {
        let Recipe { rules, kind, .. } = recipe;
        let (targets, arithmetic) = (rules.targets(), *rules.arithmetic());
        let has_minus = kind == Kind::Unsolvable && arithmetic.ops.contains(Operator::Sub);
        // With minus signs anywhere, `a - -b` adds, and an expression is one without them or its negative.
        let ops = if has_minus { arithmetic.ops.with(Operator::Add) } else { arithmetic.ops };
        let reaching = match kind {
            Kind::Solvable | Kind::Sample => arithmetic,
            Kind::Unsolvable => Arithmetic { numbers: Numbers::Rational, max_value: None, ops, ..arithmetic },
        };
        // In free order, a hand that makes a negative number makes its absolute value too.
        let needs_negatives = has_minus && (arithmetic.order == Order::Fixed || targets.low() < 0);
        let share = budget.share(if needs_negatives { 2 } else { 3 });
        let negatives = needs_negatives.then(|| HandEnumerator::new(reaching, targets.negated(), share));
        let (targets, examiner) =
            (HandEnumerator::new(reaching, targets, share), Examiner::new(recipe.game, budget.after(share.bytes())));
        Self { recipe, targets, negatives, examiner }
    }

    /// The puzzle for a hand that has been dealt `visit` times before, and whether the hand may have more after it.
    ///
    /// Each hand gives its targets in a random order of its own, so none comes twice. Those that a filter rejects are
    /// passed over.
    pub fn make(&mut self, hand: &[Tile], visit: usize) -> Result<(Option<Puzzle>, bool), PuzzleError> {
        let Self { recipe, targets, negatives, examiner } = self;
        let (hand, range) = (&Hand::new(hand.to_vec()).map_err(SolveError::from)?, recipe.rules.targets());
        let is_wide = range.width() as u64 >= WIDE_RANGE << (3 * hand.len().saturating_sub(4));
        let is_listed = is_wide && recipe.kind != Kind::Unsolvable && recipe.game.arithmetic.ops.is_basic();
        let listed = if is_listed { examiner.measure_range(hand, range)? } else { None };
        let mut listed = listed.map(|pairs| pairs.iter().map(|pair| pair.0).collect_vec());
        let negatives = negatives.as_mut().map(|negatives| negatives.reach(hand)).transpose()?;
        let bitmap = match recipe
            .game
            .bitmaps
            .as_ref()
            .filter(|_| recipe.kind != Kind::Unsolvable)
            .and_then(|all| all.get(hand))
        {
            Some(bitmap) => bitmap,
            None if listed.is_some() => &[],
            None => targets.reach(hand)?,
        };
        let is_missed = |&target: &i64| {
            !range.is_reached(bitmap, target)
                && !negatives.is_some_and(|bitmap| range.negated().is_reached(bitmap, -target))
        };
        let in_bitmap = || match recipe.kind {
            Kind::Unsolvable => Either::Left(range.iter().filter(is_missed)),
            _ => Either::Right(range.reached(bitmap)),
        };
        let is_filtered = !recipe.filter.measures().is_empty();
        if listed.is_none() && (is_filtered || recipe.has_dealt_target) {
            listed = Some(in_bitmap().filter(|&target| recipe.copies_left(hand, target) > 0).collect());
        }
        let count = match &listed {
            Some(listed) => listed.len(),
            None if recipe.kind == Kind::Unsolvable => in_bitmap().count(),
            None => range.count(bitmap),
        };
        let seed = recipe.seed.about(Purpose::Targets, hand);
        let rng = &mut seed.rng();
        let order = match listed.as_ref().filter(|_| recipe.has_dealt_target) {
            Some(listed) => Either::Left(as_cards(listed.iter().map(|&target| recipe.copies_left(hand, target)), rng)),
            None => Either::Right(shuffled(count as u64, rng).map(|place| place as usize)),
        };
        // Where every target passes, the earlier ones need not be looked at.
        let skipped = if is_filtered || !recipe.excluded.is_empty() { 0 } else { visit };
        let mut earlier = visit - skipped;
        for (nth, place) in order.enumerate().skip(skipped) {
            let target = listed.as_ref().map_or_else(|| in_bitmap().nth(place), |listed| Some(listed[place]));
            let target = target.expect("the place is below the count");
            if recipe.excluded.contains(hand, target) {
                continue;
            }
            let solved = match recipe.kind {
                Kind::Unsolvable => None,
                _ => match recipe.examine(examiner, (hand, target), earlier == 0)? {
                    Verdict::Rejected => continue,
                    Verdict::Passed(solved) => solved,
                },
            };
            if earlier > 0 {
                earlier -= 1;
                continue;
            }
            let mut nums = hand.to_vec();
            if recipe.game.arithmetic.order == Order::Free {
                nums.shuffle(&mut seed.about(Purpose::Tiles, &[target]).rng());
            }
            let has_more = nth + 1 < count && !recipe.has_distinct_hands;
            return Ok((Some(Puzzle { nums, target, solved, round_and_level: None }), has_more));
        }
        Ok((None, false))
    }
}

/// What a filter makes of a solvable puzzle.
enum Verdict {
    Rejected,
    /// It has an answer if one was wanted, or was needed to tell.
    Passed(Option<Solved>),
}

impl Recipe<'_> {
    /// How many of the tiles that a hand leaves could be this target. If targets are not dealt, each has one.
    fn copies_left(&self, hand: &Hand, target: i64) -> u64 {
        let held = || hand.iter().filter(|&&tile| tile == target).count() as u64;
        if self.has_dealt_target { u64::from(self.rules.pool().copies(target)) - held() } else { 1 }
    }

    /// Measures a puzzle, and solves it only if it may pass.
    fn examine(
        &self,
        examiner: &mut Examiner,
        (hand, target): (&Hand, i64),
        is_wanted: bool,
    ) -> Result<Verdict, PuzzleError> {
        let (needed, measures) = (self.filter.measures(), examiner.measure(hand, target, self.rules.targets())?);
        let rejects = |measures: &Measures| self.filter.rejects(measures, self.game.grade(measures));
        let is_decided = |measures: &Measures| needed.iter().all(|measure| measures.get(measure).is_some());
        if rejects(&measures) {
            return Ok(Verdict::Rejected);
        }
        if self.kind == Kind::Sample {
            let (expression, steps, needs_division, needs_fraction, grade) = Default::default();
            return Ok(Verdict::Passed(Some(Solved {
                expression,
                steps,
                measures,
                needs_division,
                needs_fraction,
                grade,
            })));
        }
        if !is_wanted && is_decided(&measures) {
            return Ok(Verdict::Passed(None));
        }
        // The enumerator, the solver and the checker must all agree.
        let disagreement = || PuzzleError::Disagreement { hand: hand.to_vec(), target };
        let solved = examiner.solve(hand, target, measures)?.ok_or_else(disagreement)?;
        match is_decided(&solved.measures) {
            _ if rejects(&solved.measures) => Ok(Verdict::Rejected),
            true => Ok(Verdict::Passed(Some(solved))),
            false => Err(PuzzleError::Unmeasured),
        }
    }
}

/// The places of some targets, in the order in which each first turns up among so many shuffled copies of them.
fn as_cards(copies: impl Iterator<Item = u64>, rng: &mut ChaCha8Rng) -> impl Iterator<Item = usize> {
    let ends = copies.scan(0, |sum, copies| Some(std::mem::replace(sum, *sum + copies) + copies)).collect_vec();
    let cards = shuffled(ends.last().copied().unwrap_or(0), rng);
    cards.map(move |card| ends.partition_point(|&end| end <= card)).unique()
}
