//! A puzzle's clues, and a grid of cards.

use super::cards::{Card, Poker, SUITS, Winner};
use itertools::Itertools;
use std::fmt;

/// The columns of every puzzle: two hands of three cards.
pub const COLUMNS: usize = 6;

/// The most rows that one deck can fill.
pub const MAX_ROWS: usize = 8;

/// A row or a column, with whichever clues it has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// Its name. A cell is named by its row's label, then its column's.
    pub label: String,
    /// The product of its cards' values.
    pub product: Option<u64>,
    /// How many of its cards are of each of [`SUITS`].
    pub suits: [Option<u8>; 4],
    /// The winner of its round. Columns have none.
    pub winner: Option<Winner>,
}

impl Line {
    /// The suit counts that are given, each with its suit's letter.
    pub fn suit_counts(&self) -> impl Iterator<Item = (char, u8)> {
        SUITS.into_iter().zip(self.suits).filter_map(|(suit, count)| Some((suit, count?)))
    }
}

/// The label of a line that has none: A, B, ... down the rows, and on across the columns.
pub(super) fn usual_label(line: usize) -> String {
    char::from(b'A' + line as u8).to_string()
}

/// A crossword of playing cards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub(super) name: Option<String>,
    pub(super) provenance: Option<String>,
    pub(super) poker: Poker,
    pub(super) undealt: Vec<Card>,
    /// The rows, then the columns.
    pub(super) lines: Vec<Line>,
}

impl Puzzle {
    /// Its name on one line, with its provenance unless the name already says it.
    pub fn title(&self) -> Option<String> {
        let title = match (&self.name, &self.provenance) {
            (Some(name), Some(provenance)) if !name.contains(provenance) => format!("{name} ({provenance})"),
            (name, provenance) => name.as_ref().or(provenance.as_ref())?.clone(),
        };
        Some(title.split_whitespace().join(" "))
    }

    /// The rows, from the top.
    pub fn rows(&self) -> &[Line] {
        &self.lines[..self.lines.len() - COLUMNS]
    }

    /// The six columns, from the left.
    pub fn columns(&self) -> &[Line] {
        &self.lines[self.lines.len() - COLUMNS..]
    }

    /// The cards that are known not to be in the grid.
    pub fn undealt(&self) -> &[Card] {
        &self.undealt
    }

    /// Every cell in reading order: its name, row and column.
    pub fn cells(&self) -> impl Iterator<Item = (String, usize, usize)> {
        let places = (0..self.rows().len()).cartesian_product(0..COLUMNS);
        places.map(|(row, column)| (format!("{}{}", self.rows()[row].label, self.columns()[column].label), row, column))
    }
}

impl fmt::Display for Puzzle {
    /// Its title and its rules.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(title) = self.title() {
            write!(f, "{title}; ")?;
        }
        self.poker.fmt(f)
    }
}

/// A filled grid, row by row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grid(pub Vec<[Card; COLUMNS]>);

impl Grid {
    /// Each row as a puzzle file writes it: `9H 5H 3H KH KD 5S`.
    pub fn written(&self) -> Vec<String> {
        self.0.iter().map(|row| row.iter().join(" ")).collect()
    }
}
