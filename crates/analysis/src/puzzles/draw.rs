//! Mixes streams of puzzles into one set. Each place is filled without regard to the count, so a larger set extends
//! a smaller one.

use super::bitmaps::AllBitmaps;
use super::chance::{self, Purpose, Seed, ShuffledRounds};
use super::error::PuzzleError;
use super::excluded::Excluded;
use super::filter::{Filter, MeasureRange};
use super::game::Game;
use super::grade::{Bands, Grade};
use super::limits::{MAX_COUNT, sample_size};
use super::maker::{Kind, Recipe};
use super::puzzle::Puzzle;
use super::request::{Balance, Request};
use super::solvable;
use super::source::{Source, difficulty};
use super::stream::Stream;
use super::visits::{BYTES_PER_HAND, Visits};
use crate::tables::POLARS_BYTES;
use itertools::Itertools;
use reachmap_enumerator::measure::Measure;
use reachmap_enumerator::memory::{Budget, OverBudget};
use reachmap_enumerator::rules::Rules;

/// Where few hands give a puzzle, the sample for the grades ends once it has this many, and has cost this many
/// fruitless tries for each puzzle that it was to have.
const LEAST_SAMPLE: usize = 30;
const TRIES_PER_SAMPLED: usize = 10;

/// With no more puzzles than this in a game, those that pass a filter are counted by drawing them all.
const MOST_COUNTED_BY_DRAWING: u64 = 100_000;

/// What saving a set takes for each puzzle, until it has filled the blocks that train and test are written in.
const SAVING_BYTES_PER_PUZZLE: u64 = 500;
const MOST_SAVING_BYTES: u64 = 30_000_000;

/// No less than [`Budget::map`] gives a thread. It would otherwise start new threads for each batch of hands, and the
/// allocator keeps memory for every thread that has worked.
const THREAD_BYTES: u64 = 16_000_000;

/// The thirds of a game's difficulty, from a sample that depends on nothing but the game.
pub(super) fn thirds(
    rules: &Rules,
    game: &Game,
    has_dealt_target: bool,
    budget: Budget,
) -> Result<Option<Bands>, PuzzleError> {
    let (filter, excluded, size) = (&Filter::default(), &Excluded::default(), sample_size(rules));
    let recipe = Recipe {
        rules,
        game,
        kind: Kind::Sample,
        seed: Seed(0),
        filter,
        excluded,
        has_dealt_target,
        has_distinct_hands: false,
    };
    let (mut stream, mut sample) = (Stream::new(recipe)?, Vec::new());
    while sample.len() < size
        && (sample.len() < LEAST_SAMPLE || stream.blanks < TRIES_PER_SAMPLED * size)
        && let Some(puzzle) = stream.next(budget)?
    {
        let Some(difficulty) = difficulty(&puzzle) else { return Ok(None) };
        sample.push(difficulty);
    }
    Ok(Bands::of(sample, Grade::ALL.len()))
}

impl Request {
    /// A filter for each source of solvable puzzles. A class that a filter names has a source of its own, however rare
    /// it is.
    fn filters(&self) -> Vec<Filter> {
        let whole = self.filter();
        let (tiles, others): (Vec<_>, Vec<_>) =
            whole.ranges.iter().partition(|range| range.measure == Measure::FewestTiles);
        let named: Vec<_> = match self.balance {
            Some(Balance::Grade) => whole
                .grades
                .iter()
                .sorted()
                .dedup()
                .map(|&grade| Filter { grades: vec![grade], ..whole.clone() })
                .collect(),
            Some(Balance::FewestTiles) => {
                let is_named =
                    |count: &i64| tiles.iter().any(|range: &MeasureRange| (range.low..=range.high).contains(count));
                let only = |count| {
                    [&others[..], &[MeasureRange { measure: Measure::FewestTiles, low: count, high: count }]].concat()
                };
                self.possible_tiles()
                    .filter(is_named)
                    .map(|count| Filter { ranges: only(count), ..whole.clone() })
                    .collect()
            }
            _ => Vec::new(),
        };
        if named.is_empty() { vec![whole] } else { named }
    }

    /// Refuses a count that is too large, counting the game's puzzles if it has at most `most_hands` hands.
    /// With no more hands than puzzles wanted, that costs less than drawing them.
    fn admit_count(&self, most_hands: u64) -> Result<(), PuzzleError> {
        let solvable = self.count.saturating_sub((self.count as f64 * self.unsolvable).ceil() as u64);
        let is_selective = self.balance.is_some()
            || !self.filter().measures().is_empty()
            || !self.excluded.is_empty()
            || self.has_dealt_target
            || self.has_distinct_hands;
        match solvable::solvable_puzzles(&self.rules, most_hands, self.memory) {
            Some(count)
                if count < solvable && is_selective && count <= MOST_COUNTED_BY_DRAWING && self.count <= MAX_COUNT =>
            {
                Ok(())
            }
            Some(count) if count < solvable => Err(PuzzleError::TooFew { count, what: "solvable puzzles".into() }),
            _ if self.count > MAX_COUNT => Err(PuzzleError::TooMany),
            _ => Ok(()),
        }
    }

    /// Runs `work`, which draws and saves the set, on as many threads as its memory allows.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.drawing_budget().after(self.count.saturating_mul(BYTES_PER_HAND)).install(THREAD_BYTES, |_| work())
    }

    fn drawing_budget(&self) -> Budget {
        let saving = self.count.saturating_mul(SAVING_BYTES_PER_PUZZLE).min(MOST_SAVING_BYTES);
        Budget::from(self.memory).after(POLARS_BYTES + saving + self.excluded.bytes())
    }

    /// Hands the set's puzzles to `take` in order, and stops at the first error.
    pub fn draw<E: From<PuzzleError>>(&self, mut take: impl FnMut(Puzzle) -> Result<(), E>) -> Result<(), E> {
        self.validate()?;
        self.admit_count(self.count)?;
        let (games, budget) = self.games()?;
        let (seed, filters, no_filter) = (Seed(self.seed), self.filters(), Filter::default());
        let source = |kind, filter, balance| {
            let (excluded, has_dealt_target, has_distinct_hands) =
                (&self.excluded, self.has_dealt_target, self.has_distinct_hands);
            let recipe = |(rules, game)| Recipe {
                rules,
                game,
                kind,
                seed,
                filter,
                excluded,
                has_dealt_target,
                has_distinct_hands,
            };
            Source::new(self.rules.iter().zip(&games).map(recipe).collect(), balance, self.count)
        };
        let balance = self.balance.filter(|_| filters.len() == 1);
        let solvable = filters.iter().map(|filter| source(Kind::Solvable, filter, balance));
        let mut sources: Vec<_> = solvable.chain([source(Kind::Unsolvable, &no_filter, None)]).try_collect()?;
        let mut turns = Vec::new();
        for (at, source) in sources[..filters.len()].iter_mut().enumerate() {
            turns.extend(
                source.classes(budget).map_err(|error| self.restate(error))?.into_iter().map(|class| (at, class)),
            );
        }
        let mut shuffled_turns = ShuffledRounds::new(0..turns.len(), seed.about(Purpose::Classes, &[]));
        let mut unsolvable_places = chance::places(self.unsolvable, seed.about(Purpose::Unsolvable, &[])).peekable();
        let mut used = Visits::default();
        for place in 0..self.count {
            let round_and_level = self.levels().map(|levels| (place / levels as u64 + 1, place % levels as u64 + 1));
            let (source, class) = match round_and_level {
                _ if unsolvable_places.next_if_eq(&place).is_some() => (filters.len(), 0),
                Some((_, level)) => turns[level as usize - 1],
                None => turns[shuffled_turns.turn().unwrap_or(0)],
            };
            let held = sources.iter().map(Source::bytes).sum::<u64>() - sources[source].bytes() + used.bytes();
            // Each source gives a hand only once, but two may give the same.
            let is_new = |puzzle: &Puzzle| {
                !self.has_distinct_hands || used.add(&puzzle.nums.iter().copied().sorted().collect_vec()) == Some(0)
            };
            let puzzle =
                sources[source].next(class, budget.after(held), is_new).map_err(|error| self.restate(error))?;
            take(Puzzle { round_and_level, ..puzzle })?;
        }
        Ok(())
    }

    /// The game of each hand size, with its grades, and what they leave of the budget.
    fn games(&self) -> Result<(Vec<Game>, Budget), PuzzleError> {
        let share = self.drawing_budget().share(self.rules.len());
        let mut games = self.rules.iter().map(|rules| Game::new(*rules.arithmetic(), self.count, share)).collect_vec();
        let mut budget = self.drawing_budget().after(games.iter().map(|game| game.measurers.kept_bytes()).sum());
        for (rules, game) in self.rules.iter().zip(&mut games).filter(|_| self.unsolvable < 1.0) {
            game.bitmaps = AllBitmaps::new(rules, self.count + sample_size(rules) as u64, budget.share(2));
            budget = budget.after(game.bitmaps.as_ref().map_or(0, AllBitmaps::bytes));
            game.thirds = thirds(rules, game, self.has_dealt_target, budget).map_err(|error| self.restate(error))?;
        }
        Ok((games, budget))
    }

    /// Says what an error that stopped one puzzle means for the whole set.
    fn restate(&self, error: PuzzleError) -> PuzzleError {
        match error {
            // The search was long already, so count the game's puzzles after all, to say how many exist.
            PuzzleError::TooRare { .. } => self.admit_count(u64::MAX).err().unwrap_or(error),
            // The hands still to be dealt would need more again, and how many they are is not known.
            PuzzleError::Memory(refusal) => OverBudget { needed: None, ..refusal }.into(),
            error => error,
        }
    }
}
