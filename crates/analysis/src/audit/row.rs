//! Which cells of a row hold the puzzle, and what they say.

use super::AuditError;
use itertools::Itertools;
use reachmap_enumerator::rules::{Arithmetic, Hand, MAX_HAND, MAX_TARGET, Order};
use std::borrow::Cow;

/// Where a file keeps its puzzles. A name may be a path into a nested column, such as `metadata.numbers`.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The tiles; by default `nums`, `numbers`, `tiles`, `hand` or `metadata.numbers`.
    pub nums: Option<String>,
    /// The target; by default `target` or `metadata.target`.
    pub target: Option<String>,
    /// The answer to grade; by default `answer`.
    pub answer: Option<String>,
    /// The target of rows that have none.
    pub default_target: Option<i64>,
}

impl Columns {
    pub(super) fn nums_names(&self) -> Vec<&str> {
        names(&self.nums, &["nums", "numbers", "tiles", "hand", "metadata.numbers"])
    }

    /// Finds the columns with `find`. `present` lists those that there are, for an error.
    pub(super) fn layout<C>(
        &self,
        needs_answer: bool,
        find: impl Fn(&str) -> Result<Option<C>, AuditError>,
        present: impl Fn() -> String,
    ) -> Result<Layout<C>, AuditError> {
        let first = |names: &[&str]| names.iter().find_map(|name| find(name).transpose()).transpose();
        let missing =
            |names: &[&str], remedy| AuditError::MissingColumn { name: names[0].into(), present: present(), remedy };
        let required = |names: &[&str], remedy| first(names)?.ok_or_else(|| missing(names, remedy));
        let nums = required(&self.nums_names(), "name the tiles' column with --nums-column")?;
        let target_names = names(&self.target, &["target", "metadata.target"]);
        let (target, generator) = (first(&target_names)?, find("metadata.source_dataset")?);
        if target.is_none() && (self.target.is_some() || (self.default_target.is_none() && generator.is_none())) {
            return Err(missing(&target_names, "name it with --target-column, or give every row one with --target"));
        }
        let answer = needs_answer
            .then(|| required(&names(&self.answer, &["answer"]), "name it with --answer-column"))
            .transpose()?;
        Ok(Layout { nums, target, answer, generator, default_target: self.default_target })
    }
}

fn names<'a>(chosen: &'a Option<String>, usual: &[&'a str]) -> Vec<&'a str> {
    chosen.as_deref().map_or_else(|| usual.to_vec(), |name| vec![name])
}

/// The columns that were found.
pub(super) struct Layout<C> {
    pub nums: C,
    pub target: Option<C>,
    pub answer: Option<C>,
    /// The name of the reasoning-gym generator that made the row. Its `puzzle24` writes no target.
    generator: Option<C>,
    default_target: Option<i64>,
}

impl<C> Layout<C> {
    /// Reads the row whose cells `get` gives.
    pub fn read<'a>(&'a self, rules: &Arithmetic, get: impl Fn(&'a C) -> Option<Cow<'a, str>>) -> Row {
        let filled = |column: &'a C| get(column).filter(|cell| !cell.trim().is_empty());
        let hand = filled(&self.nums).ok_or_else(|| "there are no tiles".to_owned()).and_then(|cell| read_hand(&cell));
        let hand = hand.and_then(|hand| rules.admit_tiles(&hand).map_err(|error| error.to_string()).map(|()| hand));
        let implied = || self.generator.as_ref().and_then(&get).filter(|name| name == "puzzle24").map(|_| 24);
        let target = match self.target.as_ref().and_then(filled) {
            Some(cell) => read_target(&cell),
            None => self.default_target.or_else(implied).ok_or_else(|| "there is no target".to_owned()),
        };
        let fault = (hand.is_err() || target.is_err())
            .then(|| hand.as_ref().err().into_iter().chain(target.as_ref().err()).join("; and "));
        let (hand, target) = (hand.ok(), target.ok());
        Row { key: hand.as_ref().zip(target).map(|(hand, target)| key(hand, target, rules.order)), hand, target, fault }
    }
}

/// What could be read of a row's puzzle.
pub(super) struct Row {
    pub hand: Option<Hand>,
    pub target: Option<i64>,
    /// A hash that two rows share when they set the same puzzle. With 128 bits, no others do.
    pub key: Option<u128>,
    pub fault: Option<String>,
}

impl Row {
    pub fn bad(fault: String) -> Self {
        Self { hand: None, target: None, key: None, fault: Some(fault) }
    }

    pub fn puzzle(&self) -> Option<(&Hand, i64)> {
        self.hand.as_ref().zip(self.target).filter(|_| self.fault.is_none())
    }
}

fn key(hand: &Hand, target: i64, order: Order) -> u128 {
    let mut bytes = [[0; 8]; MAX_HAND + 1];
    for (slot, number) in bytes.iter_mut().zip([&target].into_iter().chain(hand.iter())) {
        *slot = number.to_le_bytes();
    }
    if order == Order::Free {
        bytes[1..=hand.len()].sort_unstable_by_key(|&number| i64::from_le_bytes(number));
    }
    xxhash_rust::xxh3::xxh3_128(bytes[..=hand.len()].as_flattened())
}

/// Reads `24`, and `24.0`, `24,00` or `2.4E+01` as a spreadsheet writes it. `24.000` may be thousands, so it is refused.
fn read_whole(text: &str) -> Option<i64> {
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

fn read_target(cell: &str) -> Result<i64, String> {
    read_whole(cell.trim()).filter(|target| (-MAX_TARGET..=MAX_TARGET).contains(target)).ok_or_else(|| {
        format!(
            "{} is not a target; write a whole number within 10^18 of zero, with no thousands separator or exponent, such as 1024",
            quoted(cell)
        )
    })
}

fn read_hand(cell: &str) -> Result<Hand, String> {
    let is_between =
        |c: char| matches!(c, ',' | ';' | '|' | '[' | ']' | '(' | ')' | '{' | '}' | '"' | '\'') || c.is_whitespace();
    // The `000` of `1,000` is no tile.
    let tile = |word: &str| read_whole(word).filter(|_| !matches!(word.as_bytes(), [b'0', _, _] if word != "0.0"));
    let tiles: Option<Vec<_>> = cell.split(is_between).filter(|word| !word.is_empty()).map(tile).collect();
    // A list that an unquoted comma cut short, or `3,0 8,0` with decimal commas, would read as another hand.
    let is_cut = cell.matches(['[', '(', '{']).count() != cell.matches([']', ')', '}']).count();
    let has_decimal_commas = cell.split_whitespace().nth(1).is_some()
        && cell.split_whitespace().all(|word| word.trim_end_matches([']', ')', ';']).ends_with(",0"));
    let tiles = tiles
        .filter(|_| !is_cut && !has_decimal_commas)
        .ok_or_else(|| format!("{} is not a hand; write whole numbers, such as 3 7 25 or [3, 7, 25]", quoted(cell)))?;
    Hand::new(tiles).map_err(|error| format!("{} is not a hand: {}", quoted(cell), error.problem))
}

/// A cell for a message: on one line, and cut short if it is long.
pub(super) fn quoted(cell: &str) -> String {
    const SHOWN: usize = 200;
    let shown: String = cell.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if cell.chars().nth(SHOWN).is_some() { "..." } else { "" })
}
