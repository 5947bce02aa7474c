//! A tile, and the limits on tiles.

use std::fmt;

/// The number on a tile: 0 to [`MAX_TILE`].
///
/// A [hand with fractions](crate::rules::Hand::with_fractions) packs each into a negative number, which no other tile is:
///
/// ```text
/// bit   63   62                     61 ... 31    30 ... 0
///        1   written as a decimal   numerator    denominator
/// ```
pub type Tile = i64;

/// The largest tile.
pub const MAX_TILE: Tile = 1_000_000_000_000;

/// The most tiles in a hand. Memory runs out sooner unless many of them are equal.
pub const MAX_HAND: usize = 16;

/// The largest numerator or denominator of a tile that is a fraction.
pub(crate) const MAX_TILE_PART: i64 = (1 << 31) - 1;

const IS_DECIMAL: Tile = 1 << 62;

/// The tile for a positive fraction in lowest terms that is not whole, unless a part is too large.
pub(crate) fn pack(numerator: i64, denominator: i64, is_decimal: bool) -> Option<Tile> {
    (numerator.max(denominator) <= MAX_TILE_PART)
        .then(|| Tile::MIN | (i64::from(is_decimal) * IS_DECIMAL) | numerator << 31 | denominator)
}

#[inline(always)]
pub(crate) fn is_fraction(tile: Tile) -> bool {
    tile < 0
}

/// A tile's numerator and denominator.
#[inline(always)]
pub(crate) fn parts(tile: Tile) -> (i64, i64) {
    if is_fraction(tile) { (tile >> 31 & MAX_TILE_PART, tile & MAX_TILE_PART) } else { (tile, 1) }
}

/// Whether a tile is written with a `/`.
pub(crate) fn has_slash(tile: Tile) -> bool {
    is_fraction(tile) && tile & IS_DECIMAL == 0
}

/// A tile as it was written: `3`, `1/4` or `2.5`.
pub(crate) fn text(tile: Tile) -> impl fmt::Display {
    fmt::from_fn(move |f| match parts(tile) {
        (whole, 1) => write!(f, "{whole}"),
        (above, below)
            if !has_slash(tile)
                && let Some(text) = decimal_text(above, below) =>
        {
            f.write_str(&text)
        }
        (above, below) => write!(f, "{above}/{below}"),
    })
}

/// A fraction that is not whole as a decimal, if that ends within 18 places.
pub(crate) fn decimal_text(numerator: i64, denominator: i64) -> Option<String> {
    let places = (1..=18).find(|&places| denominator > 1 && 10i64.pow(places) % denominator == 0)?;
    let (whole, rest) =
        (numerator.abs() / denominator, numerator.abs() % denominator * (10i64.pow(places) / denominator));
    Some(format!("{}{whole}.{rest:0places$}", if numerator < 0 { "-" } else { "" }, places = places as usize))
}

/// The tile for a card's letter: the ace is 1, and the jack, the queen and the king are 11, 12 and 13.
#[inline]
pub(crate) fn card(letter: u8) -> Option<Tile> {
    match letter.to_ascii_uppercase() {
        b'A' => Some(1),
        b'J' => Some(11),
        b'Q' => Some(12),
        b'K' => Some(13),
        _ => None,
    }
}
