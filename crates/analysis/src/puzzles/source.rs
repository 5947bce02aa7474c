//! The puzzles of one kind that pass one filter, with the hand sizes taking turns.
//!
//! In a balanced set they are sorted into *classes*, such as the grades, and wait for their class to have its turn.

use super::chance::{Purpose, ShuffledRounds};
use super::error::PuzzleError;
use super::grade::{Bands, Grade};
use super::limits::{most_fruitless_tries, sample_size};
use super::maker::{Kind, Recipe};
use super::puzzle::Puzzle;
use super::queue::Queue;
use super::request::Balance;
use super::stream::Stream;
use itertools::Itertools;
use reachmap_enumerator::measure::Measure;
use reachmap_enumerator::memory::Budget;
use std::collections::BTreeMap;

/// How many puzzles are sampled to choose the classes of a balanced set. One is chosen if at least 1% of them have it.
const CLASS_SAMPLE: usize = 500;

/// The least number of puzzles for each level in the sample that sets the levels.
const SAMPLE_PER_LEVEL: usize = 10;

pub(super) struct Source<'a> {
    /// That of the largest hands.
    recipe: Recipe<'a>,
    streams: Vec<Stream<'a>>,
    sizes: ShuffledRounds,
    balance: Option<Balance>,
    levels: Option<Bands>,
    /// By class. Without balance there is one.
    waiting: BTreeMap<usize, Queue>,
    /// No set needs more of one class than its count.
    most_waiting: usize,
    given: BTreeMap<usize, u64>,
}

impl<'a> Source<'a> {
    /// A source for a set of `count` puzzles, with a recipe for each hand size, ascending.
    pub fn new(recipes: Vec<Recipe<'a>>, balance: Option<Balance>, count: u64) -> Result<Self, PuzzleError> {
        let recipe = *recipes.last().expect("a set has a hand size");
        let sizes = ShuffledRounds::new(0..recipes.len(), recipe.seed.about(Purpose::Sizes, &[recipe.kind as i64]));
        let (streams, (waiting, given)) = (recipes.into_iter().map(Stream::new).try_collect()?, Default::default());
        Ok(Self { recipe, streams, sizes, balance, levels: None, waiting, most_waiting: count as usize, given })
    }

    pub fn bytes(&self) -> u64 {
        self.streams.iter().map(Stream::bytes).sum()
    }

    /// The next puzzle of whichever hand size has its turn, if any is left.
    fn draw(&mut self, budget: Budget) -> Result<Option<Puzzle>, PuzzleError> {
        while let Some(size) = self.sizes.turn() {
            let budget = budget.after(self.bytes() - self.streams[size].bytes());
            match self.streams[size].next(budget)? {
                Some(puzzle) => return Ok(Some(puzzle)),
                None => self.sizes.retire(size),
            }
        }
        Ok(None)
    }

    fn class(&self, puzzle: &Puzzle) -> Result<usize, PuzzleError> {
        let (Some(balance), Some(solved)) = (self.balance, &puzzle.solved) else { return Ok(0) };
        let class = match balance {
            Balance::Grade => solved.grade.map(|grade| grade as usize),
            Balance::FewestTiles => solved.measures.get(Measure::FewestTiles).map(|tiles| tiles as usize),
            Balance::Levels(_) => {
                self.levels.as_ref().zip(difficulty(puzzle)).map(|(levels, difficulty)| levels.band(difficulty))
            }
        };
        class.ok_or(PuzzleError::Unmeasured)
    }

    /// Draws a sample, which is kept for the set, and gives the classes that take turns.
    pub fn classes(&mut self, budget: Budget) -> Result<Vec<usize>, PuzzleError> {
        let size = match self.balance {
            None => return Ok(vec![0]),
            Some(Balance::Levels(levels)) => sample_size(self.recipe.rules).max(SAMPLE_PER_LEVEL * levels),
            Some(_) => CLASS_SAMPLE,
        };
        let sample: Vec<_> = std::iter::from_fn(|| self.draw(budget).transpose()).take(size).try_collect()?;
        if let Some(Balance::Levels(levels)) = self.balance {
            self.levels = Bands::of(sample.iter().filter_map(difficulty).collect(), levels);
        }
        let size = sample.len();
        for puzzle in sample {
            let class = self.class(&puzzle)?;
            self.waiting.entry(class).or_default().push(puzzle)?;
        }
        let common = self.waiting.iter().filter(|(_, queue)| 100 * queue.len() >= size).map(|(&class, _)| class);
        Ok(if let Some(Balance::Levels(levels)) = self.balance {
            (0..levels).collect()
        } else {
            common.pad_using(1, |_| 0).collect()
        })
    }

    /// The next puzzle of a class that `admits` accepts.
    pub fn next(
        &mut self,
        class: usize,
        budget: Budget,
        mut admits: impl FnMut(&Puzzle) -> bool,
    ) -> Result<Puzzle, PuzzleError> {
        let mut is_exhausted = false;
        for _ in 0..most_fruitless_tries(self.recipe.rules.hand_size()) {
            if let Some(puzzle) = self.waiting.get_mut(&class).map_or(Ok(None), Queue::pop)? {
                if admits(&puzzle) {
                    *self.given.entry(class).or_default() += 1;
                    return Ok(puzzle);
                }
            } else if let Some(puzzle) = self.draw(budget)? {
                let queue = self.waiting.entry(self.class(&puzzle)?).or_default();
                if queue.len() < self.most_waiting {
                    queue.push(puzzle)?;
                }
            } else {
                is_exhausted = true;
                break;
            }
        }
        let (count, what) = (self.given.get(&class).copied().unwrap_or(0), self.describe(class));
        let is_proven = is_exhausted && !self.streams.iter().any(|stream| stream.gave_up);
        Err(if is_proven { PuzzleError::TooFew { count, what } } else { PuzzleError::TooRare { count, what } })
    }

    /// The puzzles of a class, in words.
    fn describe(&self, class: usize) -> String {
        let Recipe { kind, filter, excluded, has_distinct_hands, .. } = self.recipe;
        let (mut grades, mut conditions) = (filter.grades.clone(), filter.clauses());
        match self.balance {
            _ if self.waiting.is_empty() => {}
            Some(Balance::Grade) => grades = vec![Grade::ALL[class]],
            Some(Balance::FewestTiles) => conditions.push(format!("fewest_tiles {class}")),
            Some(Balance::Levels(_)) => conditions.push(format!("level {}", class + 1)),
            None => {}
        }
        conditions.extend(has_distinct_hands.then(|| "distinct hands".into()));
        let puzzles = match &grades[..] {
            _ if kind == Kind::Unsolvable => "puzzles that are unsolvable even with fractions".into(),
            [] => "solvable puzzles".into(),
            grades => format!("{} puzzles", grades.iter().format(" or ")),
        };
        let with = if conditions.is_empty() { String::new() } else { format!(" with {}", conditions.join(" and ")) };
        format!("{puzzles}{with}{}", if excluded.is_empty() { "" } else { ", apart from those excluded" })
    }
}

pub(super) fn difficulty(puzzle: &Puzzle) -> Option<i64> {
    puzzle.solved.as_ref()?.measures.get(Measure::Difficulty)
}
