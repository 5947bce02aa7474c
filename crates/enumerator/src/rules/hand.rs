//! A hand of tiles.

use super::{MAX_HAND, MAX_TILE, Pool, RulesError, Stack, Tile};
use crate::arithmetic::tile;
use crate::operators::Fraction;
use itertools::Itertools;
use std::{fmt, ops::Deref, str::FromStr};

/// One to [`MAX_HAND`] tiles, in the order written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hand(Vec<Tile>);

impl Hand {
    /// Checks the number of tiles and the size of each.
    pub fn new(tiles: Vec<Tile>) -> Result<Self, RulesError> {
        admit_size(tiles.len() as u64)?;
        tiles.iter().try_for_each(|&tile| admit_tile(tile).map(drop))?;
        Ok(Self(tiles))
    }

    /// Whether some tile is a fraction.
    pub fn has_fractions(&self) -> bool {
        self.0.iter().copied().any(tile::is_fraction)
    }

    /// Refuses a hand with fractions, for work that is only on whole numbers.
    pub(crate) fn require_whole(&self) -> Result<(), RulesError> {
        if self.has_fractions() {
            return Err(RulesError::new(
                "hand",
                format!("{self} has a fraction; write whole numbers, or use `solve` or `check`"),
            ));
        }
        Ok(())
    }

    /// The same tiles, ascending.
    pub fn sorted(&self) -> Self {
        Self(self.0.iter().copied().sorted().collect())
    }

    /// Reads a hand as [`Hand::from_str`] does, whose tiles may also be fractions such as `1/4` or `2.5`. It is for
    /// [`solve`](crate::solve) and [`check`](crate::check).
    pub fn with_fractions(text: &str) -> Result<Self, RulesError> {
        let refuse = |what: String| {
            RulesError::new("hand", format!("{what}; write numbers from 0 to {MAX_TILE}, such as 3 7 25"))
        };
        // A list that an unquoted comma cut short, or `2,5 8` with a decimal comma, would read as another hand.
        if text.matches(['[', '(', '{']).count() != text.matches([']', ')', '}']).count() {
            return Err(refuse("its brackets do not match".into()));
        }
        let groups = || text.split([' ', '\t', ';']).filter(|group| !group.is_empty());
        let has_decimal_comma = |group: &str| group.matches(',').count() == 1 && !group.starts_with(',');
        if groups().nth(1).is_some() && groups().any(has_decimal_comma) && !groups().any(|group| group.ends_with(',')) {
            return Err(refuse("its commas may be decimal commas".into()));
        }
        let is_between = |c: char| {
            matches!(c, ',' | ';' | '|' | '[' | ']' | '(' | ')' | '{' | '}' | '"' | '\'') || c.is_whitespace()
        };
        let mut tiles = Vec::with_capacity(8);
        for word in text.split(is_between).filter(|word| !word.is_empty()) {
            // The `000` of `1,000` is no tile.
            let whole = whole_number(word).filter(|_| !matches!(word.as_bytes(), [b'0', _, _] if word != "0.0"));
            if let Some(whole) = whole {
                tiles.push(admit_tile(whole)?);
            } else if let Some(tile) = card_or_fraction(word) {
                tiles.push(tile);
            } else {
                let pool = word.parse::<Pool>().ok().filter(|pool| pool.size() > 1 || word.contains(['x', 'X', '×']));
                let pool = pool.ok_or_else(|| refuse(format!("`{word:.40}` is not a tile")))?;
                admit_size(tiles.len() as u64 + pool.size())?;
                tiles.extend(pool.as_written());
            }
        }
        admit_size(tiles.len() as u64).map(|()| Self(tiles))
    }
}

fn admit_size(tiles: u64) -> Result<(), RulesError> {
    if !(1..=MAX_HAND as u64).contains(&tiles) {
        return Err(RulesError::new("hand", format!("{tiles} tiles is out of range; use 1 to {MAX_HAND}")));
    }
    Ok(())
}

fn admit_tile(tile: Tile) -> Result<Tile, RulesError> {
    let refusal = || RulesError::new("hand", format!("the tile {tile} is out of range; use 0 to {MAX_TILE}"));
    Some(tile).filter(|tile| (0..=MAX_TILE).contains(tile)).ok_or_else(refusal)
}

fn card_or_fraction(word: &str) -> Option<Tile> {
    if let [letter] = *word.as_bytes() {
        return tile::card(letter);
    }
    match fraction(word)? {
        value if let Some(whole) = value.to_integer() => admit_tile(whole).ok(),
        value => tile::pack(value.numerator(), value.denominator(), !word.contains('/')),
    }
}

/// Reads `3/4`, `7.5` or `.25`. `1.500` may be thousands, so it is refused.
pub(super) fn fraction(text: &str) -> Option<Fraction> {
    let digits = |text: &str| text.parse::<i64>().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()));
    if let Some((above, below)) = text.split_once('/') {
        return Fraction::new(digits(above)?, digits(below).filter(|&below| below > 0)?);
    }
    let (whole, places) = text.split_once('.')?;
    let may_be_thousands = places.len() == 3 && (1..=3).contains(&whole.len()) && whole != "0";
    let scale = 10i64.checked_pow(places.len().try_into().ok()?).filter(|_| !may_be_thousands)?;
    Fraction::new(digits(&[whole, places].concat())?, scale)
}

impl Deref for Hand {
    type Target = [Tile];

    fn deref(&self) -> &[Tile] {
        &self.0
    }
}

impl FromStr for Hand {
    type Err = RulesError;

    /// Reads `3,7,25`, `3 7 25` or `[3, 7, 25]`, and such lists as programs and spreadsheets write them. A tile may be
    /// a card, `A`, `J`, `Q` or `K`, and several may be written as in a pool: `7x3` or `1-9`.
    fn from_str(text: &str) -> Result<Self, RulesError> {
        let hand = Self::with_fractions(text)?;
        hand.require_whole().map(|()| hand)
    }
}

impl From<&Hand> for Pool {
    /// The pool whose only full hand is `hand`.
    fn from(hand: &Hand) -> Self {
        Self::new(hand.iter().map(|&tile| Stack { tile, copies: 1 }).collect())
    }
}

impl fmt::Display for Hand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.iter().copied().map(tile::text).format(" "))
    }
}

/// Reads `24`, and `24.0`, `24,00` or `2.4E+01` as a spreadsheet writes it. `24.000` may be thousands, so it is
/// refused.
pub fn whole_number(text: &str) -> Option<i64> {
    /// From here on a spreadsheet uses an exponent unasked, and drops digits as it does.
    const ROUNDED: f64 = 1e11;
    text.parse().ok().or_else(|| {
        let text = text.replace('−', "-");
        if text.contains(['e', 'E']) {
            let number = text.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && number.abs() < ROUNDED);
            return number.map(|number| number as i64);
        }
        let (digits, zeros) = text.split_once(['.', ',']).unwrap_or((&text, ""));
        (zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0')).then(|| digits.parse().ok())?
    })
}
