//! What the suit counts, the winners and the ranks placed so far say about each cell's suit.

use super::board::{self, Board, Conflict, is_settled, members};
use super::cards::{Poker, Winner, flushes};
use super::puzzle::{COLUMNS, Line, MAX_ROWS, Puzzle};
use super::ranks::Ranks;
use itertools::Itertools;
use std::array;

/// For each suit, the cells that may still have it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Suits(pub [Board; 4]);

impl Suits {
    /// The cells that may have a suit other than `suit`.
    pub fn others(&self, suit: usize) -> Board {
        self.0[suit ^ 1] | self.0[suit ^ 2] | self.0[suit ^ 3]
    }

    /// Gives `cells` this suit and no other.
    pub fn settle(&mut self, cells: Board, suit: usize) {
        (1..4).for_each(|other| self.0[suit ^ other] &= !cells);
    }
}

/// One way to give suits to a row, as the features that can rule it out.
///
/// ```text
/// bits  0..32   a byte a suit: the columns that have it
/// bits 32..47   a bit for each pair of columns: they have the same suit
/// bits 48..52   one of four: which of the two hands are flushes
/// ```
type Pattern = u64;

/// The bits of the pairs of columns that hold equal items.
fn equal_pairs(items: [usize; COLUMNS]) -> Pattern {
    let mut pairs = 0;
    for right in 1..COLUMNS {
        for left in 0..right {
            pairs = pairs << 1 | Pattern::from(items[left] == items[right]);
        }
    }
    pairs << 32
}

fn flush_bit([first, second]: [bool; 2]) -> Pattern {
    1 << (48 + 2 * usize::from(first) + usize::from(second))
}

/// The patterns that have a row's suit counts.
fn patterns(row: &Line) -> Vec<Pattern> {
    let every = (0..1 << (2 * COLUMNS)).map(|code: usize| array::from_fn(|column| code >> (2 * column) & 3));
    let counted = every.filter(|suits: &[usize; COLUMNS]| {
        let count = |suit| suits.iter().filter(|&&other| other == suit).count();
        (0..4).all(|suit| row.suits[suit].is_none_or(|wanted| count(suit) == usize::from(wanted)))
    });
    let places =
        |suits: [usize; COLUMNS]| (0..COLUMNS).map(|column| 1 << (8 * suits[column] + column)).sum::<Pattern>();
    counted.map(|suits| places(suits) | equal_pairs(suits) | flush_bit(flushes(suits))).collect()
}

/// Some cells, and the least and most of them that each suit may have.
#[derive(Clone, Copy)]
struct Tally {
    cells: Board,
    least: [u32; 4],
    most: [u32; 4],
}

impl Tally {
    /// Tightens the bounds, given that every cell has one suit.
    fn new(cells: Board, least: [u32; 4], most: [u32; 4]) -> Self {
        let rest = |bounds: [u32; 4], suit: usize| {
            cells.count_ones().saturating_sub(bounds.iter().sum::<u32>() - bounds[suit])
        };
        Self {
            cells,
            least: array::from_fn(|suit| least[suit].max(rest(most, suit))),
            most: array::from_fn(|suit| most[suit].min(rest(least, suit))),
        }
    }

    fn enforce(&self, suits: &mut Suits) -> Result<(), Conflict> {
        for suit in 0..4 {
            let possible = suits.0[suit] & self.cells;
            let sure = possible & !suits.others(suit);
            let (at_least, at_most) = (sure.count_ones(), possible.count_ones());
            if at_least.max(self.least[suit]) > at_most.min(self.most[suit]) {
                return Err(Conflict(self.cells));
            } else if at_least == self.most[suit] {
                suits.0[suit] &= !self.cells | sure;
            } else if at_most == self.least[suit] {
                suits.settle(possible, suit);
            }
        }
        Ok(())
    }
}

/// The ranks that are settled, in the form that the suits need.
#[derive(Clone, Copy, Default)]
pub(super) struct Placed {
    /// All the cells whose rank is settled.
    pub cells: Board,
    /// Those of each height.
    pub by_height: [Board; 13],
    /// For each full row, the features that its ranks rule out.
    ruled_out: [Pattern; MAX_ROWS],
}

/// The clues that bear on suits.
pub(super) struct SuitClues<'a> {
    poker: &'a Poker,
    rows: Vec<(Vec<Pattern>, Option<Winner>)>,
    /// The columns, then the whole grid.
    tallies: Vec<Tally>,
    /// For each height, whether each suit's card is undealt.
    undealt: [[bool; 4]; 13],
    /// The suits, with first the one whose cards have the fewest ways to lie.
    pub tightest_first: [usize; 4],
}

impl<'a> SuitClues<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        let rows = puzzle.rows().len();
        let mut undealt = [[false; 4]; 13];
        puzzle.undealt.iter().for_each(|&card| undealt[puzzle.poker.height(card)][card.suit] = true);

        let tally = |(cells, line): (Board, &Line)| {
            let bound = |absent| line.suits.map(|count| count.map_or(absent, u32::from));
            Tally::new(cells, bound(0), bound(cells.count_ones()))
        };
        let mut tallies = board::lines(rows).into_iter().zip(&puzzle.lines).map(tally).collect_vec();
        let sums = |suit, bound: fn(&Tally) -> [u32; 4]| {
            [&tallies[..rows], &tallies[rows..]].map(|lines| lines.iter().map(|line| bound(line)[suit]).sum::<u32>())
        };
        let in_deck =
            |suit: usize| undealt[..puzzle.poker.ranks.len()].iter().filter(|gone| !gone[suit]).count() as u32;
        let grid = Tally::new(
            (0..rows).map(board::row).sum(),
            array::from_fn(|suit| sums(suit, |line| line.least).into_iter().fold(0, u32::max)),
            array::from_fn(|suit| sums(suit, |line| line.most).into_iter().fold(in_deck(suit), u32::min)),
        );

        let ways = |line: &Tally, suit: usize| -> u128 {
            let counts = line.least[suit]..=line.most[suit];
            counts.map(|count| u128::from(num_integer::binomial(line.cells.count_ones(), count))).sum()
        };
        let mut tightest_first = [0, 1, 2, 3];
        tightest_first.sort_by_key(|&suit| {
            let anywhere = num_integer::binomial(u128::from(grid.cells.count_ones()), grid.most[suit].into());
            tallies.iter().map(|line| ways(line, suit)).product::<u128>() * 1024 / anywhere.max(1)
        });

        tallies.drain(..rows);
        tallies.push(grid);
        let rows = puzzle.rows().iter().map(|row| (patterns(row), row.winner)).collect();
        Self { poker: &puzzle.poker, rows, tallies, undealt, tightest_first }
    }

    /// Every cell of the grid.
    pub fn grid(&self) -> Board {
        self.tallies[COLUMNS].cells
    }

    /// Adds to `placed` the cells whose rank has become settled, and returns them.
    pub fn place(&self, placed: &mut Placed, ranks: &Ranks) -> Board {
        let height = |cell: usize| ranks.cells[cell].trailing_zeros() as usize;
        let mut fresh = 0;
        for cell in members(self.grid() & !placed.cells).filter(|&cell| is_settled(ranks.cells[cell].into())) {
            placed.by_height[height(cell)] |= 1 << cell;
            fresh |= 1 << cell;
        }
        placed.cells |= fresh;
        for row in 0..self.rows.len() {
            if fresh & board::row(row) != 0 && !placed.cells & board::row(row) == 0 {
                placed.ruled_out[row] = self.ruled_out(row, &array::from_fn(|column| height(8 * row + column)));
            }
        }
        fresh
    }

    /// The features that would deal a card twice in a row of these heights, or give it another winner.
    fn ruled_out(&self, row: usize, heights: &[usize; COLUMNS]) -> Pattern {
        let wrong = [[false, false], [false, true], [true, false], [true, true]]
            .into_iter()
            .filter(|&flushes| self.rows[row].1.is_some_and(|winner| winner != self.poker.winner(heights, flushes)));
        equal_pairs(*heights) | wrong.map(flush_bit).sum::<Pattern>()
    }

    /// Whether a row of these heights can be given suits that meet its own clues.
    pub fn is_possible(&self, row: usize, heights: &[usize; COLUMNS]) -> bool {
        let ruled_out = self.ruled_out(row, heights);
        self.rows[row].0.iter().any(|pattern| pattern & ruled_out == 0)
    }

    /// Draws every consequence of a change to the rank or the suits of the cells in `changed`.
    pub fn propagate(&self, suits: &mut Suits, placed: &Placed, mut changed: Board) -> Result<(), Conflict> {
        while changed != 0 {
            let before = *suits;
            for (&cells, undealt) in placed.by_height.iter().zip(self.undealt) {
                if cells & changed != 0 {
                    deal_once(suits, cells, undealt)?;
                }
            }
            for tally in self.tallies.iter().filter(|tally| tally.cells & changed != 0) {
                tally.enforce(suits)?;
            }
            for (row, (patterns, _)) in self.rows.iter().enumerate() {
                if board::row(row) & changed != 0 {
                    fit_row(suits, row, patterns, placed.ruled_out[row])?;
                }
            }
            changed = (0..4).fold(0, |changed, suit| changed | before.0[suit] ^ suits.0[suit]);
        }
        Ok(())
    }
}

/// Cells of one rank have different suits, and none is an undealt card.
fn deal_once(suits: &mut Suits, cells: Board, undealt: [bool; 4]) -> Result<(), Conflict> {
    for (suit, is_undealt) in undealt.into_iter().enumerate() {
        let sure = suits.0[suit] & cells & !suits.others(suit);
        if !is_settled(sure) {
            return Err(Conflict(cells));
        } else if is_undealt {
            suits.0[suit] &= !cells;
        } else if sure != 0 {
            suits.0[suit] &= !cells | sure;
        }
    }
    let available = suits.0.iter().filter(|&&possible| possible & cells != 0).count() as u32;
    if available < cells.count_ones() {
        return Err(Conflict(cells));
    } else if available == cells.count_ones() {
        for suit in 0..4 {
            if is_settled(suits.0[suit] & cells) {
                suits.settle(suits.0[suit] & cells, suit);
            }
        }
    }
    Ok(())
}

/// Leaves each cell of a row the suits that it has in some pattern that still fits.
fn fit_row(suits: &mut Suits, row: usize, patterns: &[Pattern], ruled_out: Pattern) -> Result<(), Conflict> {
    let possible = u32::from_le_bytes(suits.0.map(|cells| (cells >> (8 * row)) as u8));
    let ruled_out = ruled_out | Pattern::from(!possible);
    let supported = patterns.iter().fold(0, |all, &pattern| all | if pattern & ruled_out == 0 { pattern } else { 0 });
    for (cells, columns) in suits.0.iter_mut().zip(supported.to_le_bytes()) {
        *cells &= !board::row(row) | Board::from(columns) << (8 * row);
    }
    if supported == 0 { Err(Conflict(board::row(row))) } else { Ok(()) }
}
