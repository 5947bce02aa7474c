//! A crossword of cards: blank, solved, and the cards of its anagram.

use super::labels::{label, large_label, texts};
use crate::output::grouped;
use crate::plots::axes::CHARACTER;
use crate::plots::{Area, INK, PALETTE, Plot, PlotError, WIDTH, canvas};
use itertools::Itertools;
use plotters::prelude::*;
use polars::prelude::DataFrame;
use reachmap_analysis::riddles::grid::{COLUMNS, Card, Puzzle};

/// The signs of the suits, each marked as text so that no phone turns it into an emoji.
const SUIT_SIGNS: [&str; 4] = ["♣\u{fe0e}", "♦\u{fe0e}", "♥\u{fe0e}", "♠\u{fe0e}"];

/// A card's face is light on every page, so these colours do not follow the theme.
const FACE: RGBColor = RGBColor(0xfd, 0xfc, 0xf8);
const MARKED_FACE: RGBColor = RGBColor(0xff, 0xe9, 0xa8);
const BLACK_SUIT: RGBColor = RGBColor(0x1b, 0x1f, 0x24);
const RED_SUIT: RGBColor = RGBColor(0xc8, 0x1e, 0x2b);

/// A red that reads on light and dark pages alike.
const RED_HEADING: RGBColor = RGBColor(0xe0, 0x4f, 0x55);

/// Half a card's width and height, and the distance between neighbouring cards' centres.
const HALF_CARD: (i32, i32) = (21, 27);
const PITCH: (i32, i32) = (50, 61);

/// The height of a line of clues.
const LINE: i32 = 24;

fn column_x(column: usize) -> i32 {
    50 + PITCH.0 * column as i32 + if column < COLUMNS / 2 { 0 } else { 12 }
}

fn row_y(row: usize) -> i32 {
    82 + PITCH.1 * row as i32
}

fn is_red(suit: usize) -> bool {
    matches!(suit, 1 | 2)
}

/// Draws a card, or its empty place.
fn draw_card(area: &Area, (x, y): (i32, i32), card: Option<Card>, face: RGBColor) -> Result<(), PlotError> {
    let corners = [(x - HALF_CARD.0, y - HALF_CARD.1), (x + HALF_CARD.0, y + HALF_CARD.1)];
    area.draw(&Rectangle::new(corners, if card.is_some() { face.filled() } else { INK.mix(0.1).filled() }))?;
    area.draw(&Rectangle::new(corners, INK))?;
    let Some(Card { rank, suit }) = card else { return Ok(()) };
    let colour = if is_red(suit) { RED_SUIT } else { BLACK_SUIT };
    large_label(area, &rank.to_string().replace('T', "10"), (x, y - 11), 25, colour)?;
    large_label(area, SUIT_SIGNS[suit], (x, y + 12), 29, colour)
}

/// Draws the labels and the clues: a row's to its right, a column's below it.
fn draw_clues(area: &Area, puzzle: &Puzzle) -> Result<(), PlotError> {
    let [product_x, winner_x] = [380, 536];
    let suit_x = |suit: usize| 434 + 21 * suit as i32;
    let product_y = row_y(puzzle.rows().len()) - 16;
    let suit_y = |suit: usize| product_y + LINE * (2 + suit as i32);
    let clue = |text: Option<String>, at| text.map_or(Ok(()), |text| label(area, &text, at, INK));

    for (player, colour) in PALETTE.into_iter().take(2).enumerate() {
        label(area, &format!("player {}", player + 1), (column_x(3 * player + 1), 11), colour)?;
    }
    label(area, "product", (product_x, 38), INK)?;
    label(area, "won", (winner_x, 38), INK)?;
    label(area, "×", (10, product_y), INK)?;
    for (suit, sign) in SUIT_SIGNS.into_iter().enumerate() {
        for at in [(suit_x(suit), 38), (10, suit_y(suit))] {
            label(area, sign, at, if is_red(suit) { RED_HEADING } else { INK })?;
        }
    }
    for (y, row) in (0..).map(row_y).zip(puzzle.rows()) {
        label(area, &row.label, (10, y), INK)?;
        clue(row.product.map(|product| grouped(&product.to_string())), (product_x, y))?;
        clue(row.winner.map(|winner| winner.to_string()), (winner_x, y))?;
        (0..4).try_for_each(|suit| clue(row.suits[suit].map(|count| count.to_string()), (suit_x(suit), y)))?;
    }
    for (at, column) in puzzle.columns().iter().enumerate() {
        let x = column_x(at);
        label(area, &column.label, (x, 38), INK)?;
        // A product is wider than its column, so neighbours take different lines.
        let product = column.product.map(|product| grouped(&product.to_string()));
        let half_width = product.as_ref().map_or(0, String::len) as i32 * CHARACTER as i32 / 2;
        clue(product, (x.max(half_width), product_y + LINE * (1 - at as i32 % 2)))?;
        (0..4).try_for_each(|suit| clue(column.suits[suit].map(|count| count.to_string()), (x, suit_y(suit))))?;
    }
    Ok(())
}

/// The puzzle with these cards in reading order, if any, and with the cells named in `marked` picked out.
fn grid(puzzle: &Puzzle, cards: &[Card], marked: &[&str]) -> Result<String, PlotError> {
    canvas((row_y(puzzle.rows().len()) + 5 * LINE) as u32, |area| {
        draw_clues(area, puzzle)?;
        puzzle.cells().enumerate().try_for_each(|(at, (name, row, column))| {
            let face = if marked.contains(&name.as_str()) { MARKED_FACE } else { FACE };
            draw_card(area, (column_x(column), row_y(row)), cards.get(at).copied(), face)
        })
    })
}

/// Cards in a row, each above the name of its cell.
fn anagram(cards: &[Card], cells: &[&str]) -> Result<String, PlotError> {
    canvas(96, |area| {
        let pitch = (WIDTH as i32 / cards.len().max(1) as i32).min(70);
        let left = (WIDTH as i32 - pitch * (cards.len() as i32 - 1)) / 2;
        (0..).zip(cards.iter().zip(cells)).try_for_each(|(at, (&card, cell))| {
            draw_card(area, (left + pitch * at, 32), Some(card), MARKED_FACE)?;
            large_label(area, cell, (left + pitch * at, 79), 26, INK)
        })
    })
}

/// The drawings `puzzle` and `solution`, and `anagram` if the study has one.
pub fn plots(puzzle: &Puzzle, solution: &DataFrame, named: Option<&DataFrame>) -> Result<Vec<Plot>, PlotError> {
    let cards = |table| texts(table, "card").map(|cards| cards.into_iter().filter_map(Card::parse).collect_vec());
    let marked = named.map_or(Ok(Vec::new()), |table| texts(table, "cell"))?;
    let title = puzzle.title().map_or(String::new(), |title| format!("{title}. "));
    let undealt = if puzzle.undealt().is_empty() { "not given".into() } else { puzzle.undealt().iter().join(", ") };
    let gold = if marked.is_empty() { "" } else { " The cards of the anagram are gold." };
    let plot = |name: &str, caption: String, svg| Plot { name: name.into(), caption, svg };

    let mut plots = vec![
        plot("puzzle", format!("{title}The blank puzzle. Undealt: {undealt}."), grid(puzzle, &[], &[])?),
        plot("solution", format!("{title}The solved grid.{gold}"), grid(puzzle, &cards(solution)?, &marked)?),
    ];
    if let Some(table) = named {
        let caption = "The cards of the anagram, each above the name of its cell.".into();
        plots.push(plot("anagram", caption, anagram(&cards(table)?, &marked)?));
    }
    Ok(plots)
}
