//! All the puzzles of one hand size and kind, in an order that depends only on the rules and the seed.
//!
//! Hands are dealt in rounds of a fixed size, and made into puzzles on all threads, only as far as is asked. A hand
//! whose targets have all been given is *spent*. Once most deals fall on spent hands, the others are listed and drawn
//! by their number of deals, which is the same distribution. So a small game is drawn to its last puzzle, and a vast
//! one is never listed.

use super::chance::{Purpose, Seed, Weights};
use super::deck::Deck;
use super::maker::{Kind, Maker};
use super::{Puzzle, PuzzleError, patience};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{Order, Rules, Tile};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::ControlFlow;

/// Deals in a round. Changing it changes every seed's puzzles.
const ROUND_DEALS: usize = 4096;

/// The most hands that are listed: about 300 MB.
const MAX_LISTED: usize = 4_000_000;

/// The number of visits that marks a spent hand.
const SPENT: usize = usize::MAX;

enum Dealer<'a> {
    Deck { deck: Deck<'a>, is_too_large: bool },
    List(Vec<Box<[Tile]>>, Weights),
}

pub(super) struct Stream<'a> {
    rules: &'a Rules,
    kind: Kind,
    seed: Seed,
    memory: Memory,
    dealer: Dealer<'a>,
    rng: ChaCha8Rng,
    visits: FxHashMap<Box<[Tile]>, usize>,
    /// Hands not yet made into puzzles, each with the number of times that it came before.
    dealt: VecDeque<(Box<[Tile]>, usize)>,
    /// What hands have given. An error waits its turn, so that looking ahead changes nothing.
    made: VecDeque<Result<Option<Puzzle>, PuzzleError>>,
    hands_tried: usize,
    /// How many deals of the last round fell on spent hands.
    wasted: usize,
    /// Whether it ended for lack of patience, and not of puzzles.
    pub gave_up: bool,
}

impl<'a> Stream<'a> {
    pub fn new(rules: &'a Rules, kind: Kind, seed: Seed, memory: Memory) -> Result<Self, PuzzleError> {
        let deck = Deck::new(rules).ok_or(PuzzleError::NoHand(rules.hand_size()))?;
        let dealer = match rules.arithmetic().order {
            Order::Free => Dealer::Deck { deck, is_too_large: false },
            Order::Fixed => listed(rules, vec![rules.pool().as_written().collect()]),
        };
        let rng = seed.about(Purpose::Deals, &[rules.hand_size() as i64, kind as i64]).rng();
        let (visits, dealt, made) = Default::default();
        Ok(Self {
            rules,
            kind,
            seed,
            memory,
            dealer,
            rng,
            visits,
            dealt,
            made,
            hands_tried: 0,
            wasted: 0,
            gave_up: false,
        })
    }

    pub fn next(&mut self) -> Result<Option<Puzzle>, PuzzleError> {
        let mut blanks = 0;
        while blanks < patience(self.rules.hand_size()) {
            match self.made.pop_front().transpose()? {
                Some(Some(puzzle)) => return Ok(Some(puzzle)),
                Some(None) => blanks += 1,
                None if !self.dealt.is_empty() => self.make_some(),
                None if self.deal_round() => blanks += usize::from(self.dealt.is_empty()) * ROUND_DEALS / 16,
                None => return Ok(None),
            }
        }
        self.gave_up = true;
        Ok(None)
    }

    /// Returns whether any hand is left.
    fn deal_round(&mut self) -> bool {
        if self.wasted > ROUND_DEALS * 3 / 4 {
            self.list_unspent();
        }
        self.wasted = 0;
        for _ in 0..ROUND_DEALS {
            let hand = match &self.dealer {
                Dealer::Deck { deck, .. } => deck.deal(&mut self.rng),
                Dealer::List(hands, weights) => match weights.pick(&mut self.rng) {
                    Some(at) => hands[at].clone(),
                    None => return false,
                },
            };
            match self.visits.entry(hand.clone()).or_insert(0) {
                &mut SPENT => self.wasted += 1,
                visits => {
                    self.dealt.push_back((hand, *visits));
                    *visits += 1;
                }
            }
        }
        true
    }

    fn list_unspent(&mut self) {
        let is_unspent = |hand: &[Tile]| self.visits.get(hand) != Some(&SPENT);
        let mut unspent = Vec::new();
        match &mut self.dealer {
            Dealer::List(hands, _) => unspent.extend(hands.drain(..).filter(|hand| is_unspent(hand))),
            Dealer::Deck { is_too_large: true, .. } => return,
            Dealer::Deck { deck, is_too_large } => {
                let listing = deck.each_hand(&mut |hand| {
                    unspent.extend(is_unspent(hand).then(|| hand.into()));
                    if unspent.len() > MAX_LISTED { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                });
                if listing.is_break() {
                    *is_too_large = true;
                    return;
                }
            }
        }
        self.dealer = listed(self.rules, unspent);
    }

    /// Looks ahead by a sixteenth of the work so far, which is all that can go to waste.
    fn make_some(&mut self) {
        let threads = rayon::current_num_threads();
        let len = (self.hands_tried / 16).max(2 * threads).min(self.dealt.len());
        let hands: Vec<_> = self.dealt.drain(..len).collect();
        let memory = Memory::from_bytes(self.memory.bytes() / threads as u64);
        let make = |maker: &mut Maker, (hand, visit): &(Box<[Tile]>, usize)| {
            if self.visits[hand] == SPENT { Ok((None, false)) } else { maker.make(hand, *visit) }
        };
        let made: Vec<_> =
            hands.par_iter().map_init(|| Maker::new(self.rules, self.kind, self.seed, memory), make).collect();
        for ((hand, visit), made) in hands.into_iter().zip(made) {
            if matches!(made, Ok((_, false))) {
                self.visits.insert(hand, SPENT);
            }
            // Only a first visit can be a blank. A later one that gives nothing has fallen on a spent hand.
            if visit == 0 || !matches!(made, Ok((None, _))) {
                self.made.push_back(made.map(|(puzzle, _)| puzzle));
            }
        }
        self.hands_tried += len;
    }
}

fn listed<'a>(rules: &Rules, hands: Vec<Box<[Tile]>>) -> Dealer<'a> {
    let weights = Weights::new(hands.iter().map(|hand| rules.deals(hand) as f64));
    Dealer::List(hands, weights)
}
