//! Cards, and the three-card poker that is played with them.

use itertools::Itertools;
use serde::Deserialize;
use std::cmp::{Ordering, Reverse};
use std::fmt;

/// The suits, in the order that indexes them.
pub const SUITS: [char; 4] = ['C', 'D', 'H', 'S'];

/// The ranks of a full deck, from high to low.
pub(super) const RANKS: &str = "AKQJT98765432";

/// A playing card, written as rank then suit: `TH` is the ten of hearts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card {
    /// One of `AKQJT98765432`.
    pub rank: char,
    /// An index into [`SUITS`].
    pub suit: usize,
}

impl Card {
    /// Reads `TH`, `th` or `10H`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_uppercase().replace("10", "T");
        let [rank, suit] = text.chars().collect::<Vec<_>>()[..] else { return None };
        let suit = SUITS.iter().position(|&letter| letter == suit)?;
        RANKS.contains(rank).then_some(Self { rank, suit })
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rank, SUITS[self.suit])
    }
}

/// The kind of a three-card hand. Each hand is of exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Category {
    ThreeOfAKind,
    StraightFlush,
    Flush,
    Straight,
    Pair,
    HighCard,
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ThreeOfAKind => "three-of-a-kind",
            Self::StraightFlush => "straight-flush",
            Self::Flush => "flush",
            Self::Straight => "straight",
            Self::Pair => "pair",
            Self::HighCard => "high-card",
        })
    }
}

/// Who won a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Winner {
    /// The hand in the first three columns.
    First,
    /// The hand in the last three.
    Second,
    /// Neither.
    Split,
}

impl TryFrom<String> for Winner {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        [Self::First, Self::Second, Self::Split]
            .into_iter()
            .find(|winner| winner.to_string().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("`{text}` is not a winner; write \"P1\", \"P2\" or \"split\""))
    }
}

impl fmt::Display for Winner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::First => "P1",
            Self::Second => "P2",
            Self::Split => "split",
        })
    }
}

/// The deck and the ranking of hands. A rank's *height* is its place in `ranks`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Poker {
    /// The ranks in the deck, from low to high.
    pub ranks: Vec<char>,
    /// What each height counts for in a product.
    pub values: Vec<u64>,
    /// All six categories, from high to low.
    pub categories: Vec<Category>,
    /// Whether the highest rank makes a straight with the two lowest.
    pub ace_low_straight: bool,
}

impl Default for Poker {
    fn default() -> Self {
        use Category::*;
        Self {
            ranks: RANKS.chars().rev().collect(),
            values: RANKS.chars().rev().map(usual_value).collect(),
            categories: vec![ThreeOfAKind, StraightFlush, Flush, Straight, Pair, HighCard],
            ace_low_straight: false,
        }
    }
}

/// What a rank counts for unless the puzzle says otherwise.
pub(super) fn usual_value(rank: char) -> u64 {
    match rank {
        'A' => 1,
        'K' => 13,
        'Q' => 0,
        'J' => 11,
        'T' => 10,
        digit => digit.to_digit(10).map_or(0, u64::from),
    }
}

impl Poker {
    /// The height of a card of this deck.
    pub fn height(&self, card: Card) -> usize {
        self.ranks.iter().position(|&rank| rank == card.rank).expect("the card is in the deck")
    }

    /// The category of a hand, given its heights as written.
    pub fn category(&self, heights: &[usize], flush: bool) -> Category {
        let (a, b, c) = (heights[0], heights[1], heights[2]);
        let straight = b == c + 1 && (a == b + 1 || self.ace_low_straight && c == 0 && a + 1 == self.ranks.len());
        match (flush, straight) {
            _ if a == b && b == c => Category::ThreeOfAKind,
            _ if a == b => Category::Pair,
            (true, true) => Category::StraightFlush,
            (true, false) => Category::Flush,
            (false, true) => Category::Straight,
            (false, false) => Category::HighCard,
        }
    }

    /// The winner of a round, given its six heights as written and whether each hand is of one suit.
    pub fn winner(&self, heights: &[usize; 6], flushes: [bool; 2]) -> Winner {
        let strength = |hand: usize| {
            let heights = &heights[3 * hand..][..3];
            let category = self.category(heights, flushes[hand]);
            (Reverse(self.categories.iter().position(|&listed| listed == category)), heights)
        };
        match strength(0).cmp(&strength(1)) {
            Ordering::Greater => Winner::First,
            Ordering::Less => Winner::Second,
            Ordering::Equal => Winner::Split,
        }
    }

    /// The category of each hand in a round, and its winner.
    pub fn play(&self, cards: &[Card; 6]) -> ([Category; 2], Winner) {
        let (heights, flushes) = (cards.map(|card| self.height(card)), flushes(cards.map(|card| card.suit)));
        ([0, 1].map(|hand| self.category(&heights[3 * hand..], flushes[hand])), self.winner(&heights, flushes))
    }

    /// The ranks that do not count as their own digit, from high to low: `A = 1, K = 13`.
    pub fn written_values(&self) -> String {
        let values = self.ranks.iter().zip(&self.values).rev();
        let unusual = values.filter(|&(rank, &value)| rank.to_digit(10).map(u64::from) != Some(value));
        unusual.map(|(rank, value)| format!("{rank} = {value}")).join(", ")
    }
}

impl fmt::Display for Poker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ranks, categories) = (self.ranks.iter().rev().format(""), self.categories.iter().format(" > "));
        write!(f, "ranks {ranks}; {}; {categories}", self.written_values())?;
        if self.ace_low_straight { f.write_str("; ace-low straight") } else { Ok(()) }
    }
}

/// Whether each hand of a round is of one suit.
pub(super) fn flushes(suits: [usize; 6]) -> [bool; 2] {
    [0, 3].map(|at| suits[at] == suits[at + 1] && suits[at] == suits[at + 2])
}

/// Puts a hand in the order in which it is written: a pair first, and otherwise from high to low.
pub(super) fn write_hand<T>(hand: &mut [T], height: impl Fn(&T) -> usize) {
    hand.sort_by_key(|card| Reverse(height(card)));
    if height(&hand[0]) != height(&hand[1]) && height(&hand[1]) == height(&hand[2]) {
        hand.rotate_left(1);
    }
}
