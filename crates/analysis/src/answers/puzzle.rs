//! The puzzle and the answers that a row's cells hold.

use crate::import::json_value::cell;
use crate::import::names::quoted;
use itertools::Itertools;
use reachmap_enumerator::rules::{Hand, MAX_HAND, Order, RulesError, Target};
use regex::Regex;
use std::{borrow::Cow, sync::LazyLock};

/// What could be read of a row's puzzle.
#[derive(Default)]
pub(super) struct RowPuzzle {
    pub hand: Option<Hand>,
    pub target: Option<Target>,
    /// A hash that two rows share when they set the same puzzle. With 128 bits, no others do. A bad row has none.
    pub key: Option<u128>,
    pub fault: Option<String>,
    /// How many of the targets after this one the row stands for too.
    pub later_targets: i64,
}

impl RowPuzzle {
    pub fn new(hand: Result<Hand, String>, target: Result<Target, String>, order: Order) -> Self {
        let fault = (hand.is_err() || target.is_err())
            .then(|| hand.as_ref().err().into_iter().chain(target.as_ref().err()).join("; and "));
        let (hand, target) = (hand.ok(), target.ok());
        Self {
            key: hand.as_ref().zip(target).map(|(hand, target)| puzzle_key(hand, target, order)),
            hand,
            target,
            fault,
            later_targets: 0,
        }
    }

    /// The same cells, of a row that cannot be trusted.
    pub fn with_fault(self, fault: String) -> Self {
        Self { key: None, fault: Some(fault), ..self }
    }

    /// A puzzle for each of the row's targets. A bad row has just one.
    pub fn for_each_target(self, order: Order) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |puzzle| {
            let (hand, target) = puzzle.parts().filter(|_| puzzle.later_targets > 0)?;
            Some(Self {
                later_targets: puzzle.later_targets - 1,
                ..Self::new(Ok(hand.clone()), Ok((target.whole()? + 1).into()), order)
            })
        })
    }

    /// Whether a tile or the target is a fraction.
    pub fn has_fractions(&self) -> bool {
        self.hand.as_ref().is_some_and(Hand::has_fractions)
            || self.target.is_some_and(|target| target.whole().is_none())
    }

    /// The hand and the target, unless the row is bad.
    pub fn parts(&self) -> Option<(&Hand, Target)> {
        self.hand.as_ref().zip(self.target).filter(|_| self.fault.is_none())
    }
}

/// A hash that is the same for two puzzles exactly when they are.
pub(crate) fn puzzle_key(hand: &Hand, target: Target, order: Order) -> u128 {
    let (target, denominator) = target.parts();
    let mut bytes = [[0; 8]; MAX_HAND + 1];
    for (slot, number) in bytes.iter_mut().zip([&target].into_iter().chain(hand.iter())) {
        *slot = number.to_le_bytes();
    }
    if order == Order::Free {
        bytes[1..=hand.len()].sort_unstable_by_key(|&number| i64::from_le_bytes(number));
    }
    xxhash_rust::xxh3::xxh3_128_with_seed(bytes[..=hand.len()].as_flattened(), denominator as u64 - 1)
}

/// Reads a target as a program or a spreadsheet writes it, or says why it is none.
pub fn read_target(cell: &str) -> Result<Target, String> {
    cell.parse().map_err(|error: RulesError| format!("{} is not a target; {}", quoted(cell), error.problem))
}

pub(super) fn read_hand(cell: &str) -> Result<Hand, String> {
    Hand::with_fractions(cell).map_err(|error| format!("{} is not a hand: {}", quoted(cell), error.problem))
}

/// The answers in a cell of text: those of a list of strings as JSON or Python writes one, or else the cell itself.
pub(super) fn read_answers(text: Cow<'_, str>) -> Vec<Cow<'_, str>> {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|null|None"#).expect("it is valid"));
    let is_bare = |gap: &str| gap.bytes().all(|byte| byte == b',' || byte.is_ascii_whitespace());
    let list = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let Some(list) = list.filter(|list| STRING.split(list).all(is_bare)) else { return vec![text] };
    let content = |string: &str| {
        let inside = string.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let as_json = inside.map(|inside| format!("\"{}\"", inside.replace("\\'", "'").replace('"', "\\\"")));
        let string = as_json.as_deref().unwrap_or(string);
        cell(string).filter(|_| string != "None").unwrap_or_default().into_owned().into()
    };
    let answers = STRING.find_iter(list).map(|string| content(string.as_str()));
    answers.pad_using(1, |_| Cow::default()).collect()
}
