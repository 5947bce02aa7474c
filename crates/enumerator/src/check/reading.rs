//! One way of reading an answer: which tile or earlier result each of its numbers stands for.
//!
//! A 4 in a list of steps may be a tile or an earlier result, and a 12 may be a tile or a 1 and a 2. A reading
//! settles each such choice and does the arithmetic with no rule in force, noting which rules it would need.

use super::numeral::Numeral;
use super::parse::{Item, WrittenStep, plain_value};
use super::real::{Effort, StepValue};
use super::verdict::{Reason, Verdict};
use crate::arithmetic::tile;
use crate::operators::{Domain, Fault, Level, Literal, Number, Operator, OperatorSet};
use crate::rules::{Numbers, Tile};

/// The choices of a reading, which advance like an odometer through all readings.
#[derive(Default)]
pub(super) struct Choices {
    /// The option taken at each choice, and how many there were.
    taken: Vec<(usize, usize)>,
    at: usize,
}

impl Choices {
    fn pick(&mut self, options: usize) -> usize {
        if options < 2 {
            return 0;
        }
        if self.at == self.taken.len() {
            self.taken.push((0, options));
        }
        self.at += 1;
        self.taken[self.at - 1].0
    }

    /// Moves to the next reading, if there is one.
    pub fn advance(&mut self) -> bool {
        self.at = 0;
        while let Some((option, options)) = self.taken.pop() {
            if option + 1 < options {
                self.taken.push((option + 1, options));
                return true;
            }
        }
        false
    }
}

/// What a reading comes to.
pub(super) struct Reading {
    /// The last step's value.
    pub value: Option<StepValue>,
    /// The tiles behind it, left to right.
    pub tiles: Vec<Tile>,
    /// The operators used.
    pub operators: OperatorSet,
    /// Whether it could not be written as one expression without brackets.
    pub needs_brackets: bool,
    /// The first number that was made by joining digits.
    pub joined: Option<String>,
    /// The narrowest domain that holds every step, and a step that needs it.
    pub widest: Option<(Numbers, Number)>,
    /// The largest numerator or denominator of a step.
    pub height: u64,
    /// Why a step has no value.
    pub fault: Option<Fault>,
    /// The first step whose stated result is false, and its value.
    pub misstated: Option<(usize, Number)>,
}

/// A finished step or a tile that is a fraction, which one later step may use.
struct Earlier {
    value: Option<Number>,
    level: Level,
    tiles: Vec<Tile>,
    is_spent: bool,
}

/// A part of an answer: its value if it has one, and what its last operator makes it.
type Operand = (Option<StepValue>, Level);

const NO_OPERAND: Operand = (None, Level::Number);

struct Reader<'a> {
    hand: &'a [Tile],
    may_join: bool,
    effort: Option<&'a Effort>,
    choices: &'a mut Choices,
    /// Bit i is set once the hand's tile i is spent.
    spent: u32,
    earlier: Vec<Earlier>,
    reading: Reading,
}

impl Reading {
    /// Reads `steps` by `choices`. Stops at a number that the hand cannot supply, which bounds the size of values.
    /// With an `effort`, a step may be any real number.
    pub fn new(
        steps: &[WrittenStep],
        hand: &[Tile],
        (may_join, effort): (bool, Option<&Effort>),
        choices: &mut Choices,
    ) -> Result<Self, Verdict> {
        let reading = Self {
            value: None,
            tiles: Vec::new(),
            operators: OperatorSet::NONE,
            needs_brackets: false,
            joined: None,
            widest: None,
            height: 0,
            fault: None,
            misstated: None,
        };
        let fractions = hand.iter().copied().filter(|&each| tile::is_fraction(each));
        let as_earlier = |tile| Earlier {
            value: Some(Number::of_tile(tile)),
            level: Level::Number,
            tiles: vec![tile],
            is_spent: false,
        };
        let mut reader =
            Reader { hand, may_join, effort, choices, spent: 0, earlier: fractions.map(as_earlier).collect(), reading };
        for (at, step) in steps.iter().enumerate() {
            let (value, level) = reader.evaluate(&step.items)?;
            if let Some(StepValue::Fraction(value)) = &value
                && step.stated.iter().any(|stated| stated.as_ref() != Some(value))
            {
                reader.reading.misstated.get_or_insert((at, value.clone()));
            }
            if at + 1 == steps.len() {
                reader.reading.value = value;
            } else {
                let value = step.stated.last().cloned().flatten().or_else(|| value?.fraction().cloned());
                reader.earlier.push(Earlier {
                    value,
                    level,
                    tiles: std::mem::take(&mut reader.reading.tiles),
                    is_spent: false,
                });
            }
        }
        Ok(reader.reading)
    }

    fn note_step(&mut self, result: Result<StepValue, Fault>) -> Option<StepValue> {
        let value = match result {
            Ok(value) => value,
            Err(fault) => {
                // A step that is certainly wrong settles what an inexact one left open.
                if matches!(self.fault, None | Some(Fault::Irrational | Fault::OverCap)) {
                    self.fault = Some(fault);
                }
                return None;
            }
        };
        self.height = self.height.max(value.height());
        let StepValue::Fraction(number) = &value else { return Some(value) };
        let needs = match number.sign() {
            _ if !number.is_integer() => Numbers::Rational,
            -1 => Numbers::Integer,
            0 => Numbers::Whole,
            _ => Numbers::Natural,
        };
        if needs > self.widest.as_ref().map_or(Numbers::Natural, |&(widest, _)| widest) {
            self.widest = Some((needs, number.clone()));
        }
        Some(value)
    }
}

impl Reader<'_> {
    fn evaluate(&mut self, mut items: &[Item]) -> Result<Operand, Verdict> {
        let mut values: Vec<Operand> = Vec::with_capacity(self.hand.len());
        while let [item, rest @ ..] = items {
            match *item {
                Item::Apply(operator) => self.apply(operator, &mut values),
                Item::Numeral(numeral) => match self.take_earlier(items) {
                    None => values.push((self.take_tiles(numeral)?, Level::Number)),
                    Some((len, operand)) => {
                        values.push(operand);
                        if len > 1 && items[1] == Item::Apply(Operator::Mul) {
                            self.apply(Operator::Mul, &mut values);
                        }
                        items = &items[len..];
                        continue;
                    }
                },
            }
            items = rest;
        }
        Ok(values.pop().unwrap_or(NO_OPERAND))
    }

    fn apply(&mut self, operator: Operator, values: &mut Vec<Operand>) {
        self.reading.operators = self.reading.operators.with(operator);
        let ((last, last_level), level) = (values.pop().unwrap_or(NO_OPERAND), Level::of(operator));
        let result = match level.of_operands().filter(|_| operator.operands() == 2) {
            None => {
                self.reading.needs_brackets |= last_level < level;
                last.map(|last| StepValue::apply(operator, &last, None, self.effort))
            }
            Some([left, right]) => {
                let (first, first_level) = values.pop().unwrap_or(NO_OPERAND);
                self.reading.needs_brackets |= first_level < left || last_level < right;
                first.zip(last).map(|(first, last)| StepValue::apply(operator, &first, Some(&last), self.effort))
            }
        };
        values.push((result.and_then(|result| self.reading.note_step(result)), level));
    }

    /// Perhaps spends an earlier result that `items` start by writing out: the number of items, and its value.
    fn take_earlier(&mut self, items: &[Item]) -> Option<(usize, Operand)> {
        if self.earlier.is_empty() {
            return None;
        }
        let mut options = Vec::new();
        for (len, value) in written_numbers(items) {
            let matches =
                |&(_, earlier): &(usize, &Earlier)| !earlier.is_spent && earlier.value.as_ref() == Some(&value);
            options.extend(self.earlier.iter().enumerate().rev().filter(matches).map(|(at, _)| (len, at)));
        }
        let &(len, at) = options.get(self.choices.pick(options.len() + 1))?;
        self.earlier[at].is_spent = true;
        self.reading.tiles.extend(&self.earlier[at].tiles);
        Some((len, (self.earlier[at].value.clone().map(StepValue::Fraction), self.earlier[at].level)))
    }

    /// The tiles that would be spent once `tiles` are, if the hand still has them.
    fn after_spending(&self, tiles: impl IntoIterator<Item = Tile>) -> Option<u32> {
        tiles.into_iter().try_fold(self.spent, |spent, tile| {
            let at = (0..self.hand.len()).find(|&at| self.hand[at] == tile && spent >> at & 1 == 0)?;
            Some(spent | 1 << at)
        })
    }

    fn take_tiles(&mut self, numeral: Numeral) -> Result<Option<StepValue>, Verdict> {
        let as_tile = numeral.tile().and_then(|tile| Some((tile, self.after_spending([tile])?)));
        let literal = (as_tile.is_none() || self.may_join).then(|| numeral.literal()).flatten();
        let digits = || literal.iter().flat_map(|literal| literal.digits()).map(|&digit| Tile::from(digit));
        match (as_tile, literal.zip(self.after_spending(digits()))) {
            (Some((tile, spent)), other) if other.is_none() || self.choices.pick(2) == 0 => {
                self.spent = spent;
                self.reading.tiles.push(tile);
                Ok(Some(StepValue::Fraction(tile.into())))
            }
            (_, Some((literal, spent))) => {
                self.spent = spent;
                self.reading.tiles.extend(digits());
                self.reading.operators = self.reading.operators.union(literal.operators());
                if !numeral.has_point() {
                    self.reading.joined.get_or_insert_with(|| numeral.text().into());
                }
                Ok(self.reading.note_step(literal.value(Domain::UNBOUNDED).map(StepValue::Fraction)))
            }
            _ => Err(unavailable(numeral, self.hand, &self.earlier, self.may_join)),
        }
    }
}

/// The ways in which `items` start with a number as a result is written: `56`, `-2`, `8/3`, `-8/3`.
/// `6*1/3` parses as `(6*1)/3`, but may mean 6 times an earlier 1/3.
fn written_numbers(items: &[Item]) -> impl Iterator<Item = (usize, Number)> {
    use {Item::Apply, Item::Numeral as N, Operator::*};
    let fraction = |len: usize, items: &[Item]| Some((len, plain_value(items).filter(|value| !value.is_integer())?));
    let start = |len: usize| Some((len, plain_value(&items[..len])?));
    let longer = match *items {
        [_, Apply(Neg), N(_), Apply(Div), ..] => [fraction(4, &items[..4]), start(2)],
        [_, N(_), Apply(Div), Apply(Neg), ..] => [fraction(4, &items[..4]), fraction(3, &items[..3])],
        [_, N(_), Apply(Div), ..] => [fraction(3, &items[..3]), None],
        [above, Apply(Mul), below @ N(_), Apply(Div), ..] => [fraction(4, &[above, below, Apply(Div)]), None],
        [_, Apply(Neg), ..] => [start(2), None],
        _ => [None, None],
    };
    longer.into_iter().chain([start(1)]).flatten()
}

fn unavailable(numeral: Numeral, hand: &[Tile], earlier: &[Earlier], may_join: bool) -> Verdict {
    let text = numeral.text();
    let text = if text.len() > 40 { format!("{}...", &text[..text.floor_char_boundary(40)]) } else { text.into() };
    let has_digits = |literal: Literal| literal.digits().iter().all(|&digit| hand.contains(&digit.into()));
    if hand.iter().any(|&tile| {
        numeral.tile() == Some(tile) || tile::is_fraction(tile) && numeral.value() == Some(Number::of_tile(tile))
    }) {
        Verdict::wrong(Reason::Reused, format!("{text} is used more often than the hand has it"))
    } else if earlier.iter().any(|step| step.value.is_some() && step.value == numeral.value()) {
        Verdict::wrong(Reason::Reused, format!("the result {text} is used twice"))
    } else if may_join && numeral.literal().is_some_and(has_digits) {
        Verdict::wrong(Reason::Reused, format!("a digit of {text} is used more often than the hand has it"))
    } else {
        foreign(&text)
    }
}

pub(super) fn foreign(number: &str) -> Verdict {
    Verdict::wrong(Reason::Foreign, format!("{number} is not in the hand"))
}
