//! All the puzzles of one hand size and kind, in an order that depends only on the rules and the seed.
//!
//! Hands are dealt in rounds of a fixed size, and made into puzzles on all threads, only as far as is asked. A hand
//! whose targets have all been given is *spent*. Once most deals fall on spent hands, the others are listed and drawn
//! by their number of deals, which is the same distribution. So a small game is drawn to its last puzzle, and a vast
//! one is never listed.

use super::chance::{Purpose, Weights};
use super::deck::Deck;
use super::error::PuzzleError;
use super::limits::most_fruitless_tries;
use super::maker::{Kind, Maker, Recipe};
use super::puzzle::Puzzle;
use super::visits::Visits;
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::memory::{Budget, OverBudget};
use reachmap_enumerator::rules::{Order, Rules, Tile};
use std::collections::VecDeque;
use std::ops::ControlFlow;

/// Deals in a round. Changing it changes every seed's puzzles.
const ROUND_DEALS: usize = 4096;

/// The most hands that are listed. Changing it changes some seeds' puzzles.
const MAX_LISTED: usize = 4_000_000;

/// The least that must be left for making a puzzle. It holds the search of a usual one.
const SEARCH_BYTES: u64 = 4_000_000;

enum Dealer<'a> {
    Deck {
        deck: Deck<'a>,
        is_too_large: bool,
    },
    /// The tiles of every hand, joined, and each hand's deals.
    List(Vec<Tile>, Weights),
}

pub(super) struct Stream<'a> {
    rules: &'a Rules,
    recipe: Recipe<'a>,
    dealer: Dealer<'a>,
    rng: ChaCha8Rng,
    visits: Visits,
    /// Hands not yet made into puzzles, each with the number of times that it came before.
    dealt: VecDeque<(Box<[Tile]>, usize)>,
    /// What hands have given. An error waits its turn, so that looking ahead changes nothing.
    made: VecDeque<Result<Option<Puzzle>, PuzzleError>>,
    hands_tried: usize,
    /// How many deals of the last round fell on spent hands.
    wasted: usize,
    /// Whether it gave up after many fruitless tries, and did not run out of puzzles.
    pub gave_up: bool,
    /// The fruitless tries before the puzzles so far.
    pub blanks: usize,
}

impl<'a> Stream<'a> {
    pub fn new(recipe: Recipe<'a>) -> Result<Self, PuzzleError> {
        let Recipe { rules, kind, seed, .. } = recipe;
        let deck = Deck::new(rules)?;
        let dealer = match rules.arithmetic().order {
            Order::Free | Order::Prefer => Dealer::Deck { deck, is_too_large: false },
            Order::Fixed => listed(rules, rules.pool().as_written().collect()),
        };
        let rng = seed.about(Purpose::Deals, &[rules.hand_size() as i64, (kind == Kind::Unsolvable).into()]).rng();
        let (visits, dealt, made) = Default::default();
        Ok(Self {
            rules,
            recipe,
            dealer,
            rng,
            visits,
            dealt,
            made,
            hands_tried: 0,
            wasted: 0,
            gave_up: false,
            blanks: 0,
        })
    }

    /// The memory that it holds between puzzles.
    pub fn bytes(&self) -> u64 {
        let listed = match &self.dealer {
            Dealer::List(tiles, _) => tiles.len() / self.rules.hand_size(),
            Dealer::Deck { .. } => 0,
        };
        self.visits.bytes() + self.list_bytes(listed)
    }

    fn list_bytes(&self, hands: usize) -> u64 {
        (hands * (self.rules.hand_size() * size_of::<Tile>() + size_of::<f64>())) as u64
    }

    /// The next puzzle, if there is one. `budget` is for this stream alone, and for all that it holds.
    pub fn next(&mut self, budget: Budget) -> Result<Option<Puzzle>, PuzzleError> {
        let mut blanks = 0;
        while blanks < most_fruitless_tries(self.rules.hand_size()) {
            match self.made.pop_front().transpose()? {
                Some(Some(puzzle)) => {
                    self.blanks += blanks;
                    return Ok(Some(puzzle));
                }
                Some(None) => blanks += 1,
                None if !self.dealt.is_empty() => {
                    budget.less(self.bytes() + SEARCH_BYTES)?;
                    self.make_some(budget.after(self.bytes()));
                }
                None if self.deal_round(budget)? => blanks += usize::from(self.dealt.is_empty()) * ROUND_DEALS / 16,
                None => return Ok(None),
            }
        }
        self.gave_up = true;
        Ok(None)
    }

    /// Returns whether any hand is left.
    fn deal_round(&mut self, budget: Budget) -> Result<bool, OverBudget> {
        if self.wasted > ROUND_DEALS * 3 / 4 {
            self.list_unspent(budget)?;
        }
        self.wasted = 0;
        for _ in 0..ROUND_DEALS {
            let hand = match &self.dealer {
                Dealer::Deck { deck, .. } => deck.deal(&mut self.rng),
                Dealer::List(tiles, weights) => match weights.pick(&mut self.rng) {
                    Some(at) => tiles[at * self.rules.hand_size()..][..self.rules.hand_size()].into(),
                    None => return Ok(false),
                },
            };
            match self.visits.add(&hand) {
                Some(visit) => self.dealt.push_back((hand, visit)),
                None => self.wasted += 1,
            }
        }
        Ok(true)
    }

    fn list_unspent(&mut self, budget: Budget) -> Result<(), OverBudget> {
        let mut hands = 0;
        let counting = self.each_unspent(|_| {
            hands += 1;
            if hands > MAX_LISTED { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if counting.is_break() {
            if let Dealer::Deck { is_too_large, .. } = &mut self.dealer {
                *is_too_large = true;
            }
            return Ok(());
        }
        budget.less(self.bytes() + self.list_bytes(hands))?;
        let mut tiles = Vec::with_capacity(hands * self.rules.hand_size());
        let _ = self.each_unspent(|hand| {
            tiles.extend_from_slice(hand);
            ControlFlow::Continue(())
        });
        self.dealer = listed(self.rules, tiles);
        Ok(())
    }

    /// Visits the hands that are not spent, until `visit` breaks. A deck that is too large to list breaks at once.
    fn each_unspent(&self, mut visit: impl FnMut(&[Tile]) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut visit =
            |hand: &[Tile]| if self.visits.is_spent(hand) { ControlFlow::Continue(()) } else { visit(hand) };
        match &self.dealer {
            Dealer::List(tiles, _) => tiles.chunks(self.rules.hand_size()).try_for_each(visit),
            Dealer::Deck { is_too_large: true, .. } => ControlFlow::Break(()),
            Dealer::Deck { deck, .. } => deck.each_hand(&mut visit),
        }
    }

    /// Makes puzzles of the next few dealt hands, in parallel. It takes about a sixteenth as many hands as it has tried
    /// so far, which bounds the work that is wasted if no more puzzles are wanted.
    fn make_some(&mut self, budget: Budget) {
        let len = (self.hands_tried / 16).max(2 * rayon::current_num_threads()).min(self.dealt.len());
        let hands: Vec<_> = self.dealt.drain(..len).collect();
        let make = |maker: &mut Maker, (hand, visit): &(Box<[Tile]>, usize)| {
            let is_spent = self.visits.is_spent(hand) || (self.recipe.has_distinct_hands && *visit > 0);
            if is_spent { Ok((None, false)) } else { maker.make(hand, *visit) }
        };
        let made = budget.map(&hands, |share| Maker::new(self.recipe, share), make, Result::is_err);
        for ((hand, visit), made) in hands.into_iter().zip(made) {
            if matches!(made, Ok((_, false))) {
                self.visits.spend(&hand);
            }
            // Only a hand's first deal can count as a fruitless try. If a later deal gives nothing, the hand was spent.
            if visit == 0 || !matches!(made, Ok((None, _))) {
                self.made.push_back(made.map(|(puzzle, _)| puzzle));
            }
        }
        self.hands_tried += len;
    }
}

fn listed<'a>(rules: &Rules, tiles: Vec<Tile>) -> Dealer<'a> {
    let weights = Weights::new(tiles.chunks(rules.hand_size()).map(|hand| rules.deals(hand) as f64));
    Dealer::List(tiles, weights)
}
