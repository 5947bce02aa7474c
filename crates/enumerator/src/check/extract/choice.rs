//! Chooses the formulas that a reply commits to, by their place and by the words around them.
//!
//! The answer is the last formula, unless that only works out or follows an earlier *whole* one: a formula that is
//! offered as all of an answer, and not as a step.

use super::Question;
use super::formulas::{self, Formula};
use super::wording::{Label, Lead, Remarks, has_words, mentions, told_result};
use crate::check::parse::{self, Item, MAX_PLAIN_NUMERALS, MAX_STEPS};
use crate::check::token::without_thousands_commas;
use crate::operators::{Domain, Number, Operator};
use crate::rules::{Tile, Use};
use itertools::Itertools;
use std::ops::Range;

/// The most steps that are looked through for those of one answer. A full hand needs 15.
const MAX_LIST: usize = 40;

/// What a reply commits to.
pub(in crate::check) struct Commitment<'a> {
    /// An expression, or steps between semicolons.
    pub answer: String,
    /// The expressions that it offers beside the answer, with no choice among them. They must be right too.
    pub alternatives: Vec<&'a str>,
    /// Whether [`all_steps`] is a fair reading too.
    pub may_rest_on_all: bool,
}

/// What `text` commits to, which is all of it if it has no formula, or else why it commits to nothing.
pub(in crate::check) fn commitment<'a>(text: &'a str, question: Question) -> Result<Commitment<'a>, &'static str> {
    let only =
        |answer: &str| Ok(Commitment { answer: answer.into(), alternatives: Vec::new(), may_rest_on_all: false });
    let mut formulas = formulas::from_the_end(text, question.target, question.rules.ops).peekable();
    let numbers = formulas.peeking_take_while(|formula| formula.is_number).collect_vec();
    let last_end = formulas.peek().map(|last| last.span.end);
    // A closing number is the answer, unless it only repeats the target after a formula.
    if let Some(Formula { span, .. }) = numbers.first() {
        let before = &text[last_end.unwrap_or(0)..span.start];
        let is_offered = Lead::of(before).label == Label::Answer || numbers.len() == 1 && !has_words(before);
        let is_news = last_end.is_none() || !mentions(&text[span.clone()], question.target);
        if is_offered && is_news && !has_words(&text[span.end..]) {
            return only(&text[span.clone()]);
        }
    }
    let mut reply =
        Reply { text, question, rest: formulas.filter(|formula| !formula.is_number).peekable(), seen: Vec::new() };
    if !reply.has(0) {
        return if Remarks::of(text, false).is_denied { Err("the reply gives no expression") } else { only(text) };
    }
    let at = reply.answer();
    reply.confirm(at)?;
    let alternatives = reply.alternatives(at);
    let answer = reply.steps(at).into_iter().rev().map(|step| reply.formula(step)).join("; ");
    Ok(Commitment { answer, alternatives, may_rest_on_all: at == 0 || reply.seen[at].lead.label != Label::Answer })
}

/// All the formulas of `text` as one list of steps, if they are few enough to be one.
pub(in crate::check) fn all_steps(text: &str, question: Question) -> Option<String> {
    let formulas = formulas::from_the_end(text, question.target, question.rules.ops);
    let steps = formulas.filter(|formula| !formula.is_number).take(MAX_LIST).collect_vec();
    (2..MAX_LIST).contains(&steps.len()).then(|| steps.into_iter().rev().map(|step| &text[step.span]).join("; "))
}

/// A formula, with what is needed to place it. One that does not parse has no numbers.
#[derive(Default)]
struct Candidate {
    span: Range<usize>,
    /// The text since the formula before it.
    gap: Range<usize>,
    lead: Lead,
    numbers: Vec<Number>,
    /// The value of each of its parts, the whole last.
    parts: Vec<Number>,
    value: Option<Number>,
    stated: Option<Number>,
    /// How many tiles it spends, if the hand can supply all its numbers.
    tiles: Option<usize>,
}

impl Candidate {
    fn new(text: &str, span: Range<usize>, gap_start: usize, question: Question) -> Self {
        let gap = gap_start..span.start;
        let mut candidate = Self { lead: Lead::of(&text[gap.clone()]), span: span.clone(), gap, ..Self::default() };
        let joined = without_thousands_commas(&text[span.clone()]);
        let steps = parse::steps(joined.as_deref().unwrap_or(&text[span]), question.rules.ops);
        let Some(mut step) = steps.ok().and_then(|mut steps| steps.pop()) else { return candidate };
        let numerals = || step.items.iter().filter_map(Item::numeral);
        if numerals().count() > MAX_PLAIN_NUMERALS {
            return candidate;
        }
        candidate.numbers = numerals().filter_map(|numeral| numeral.value()).collect();
        candidate.parts.reserve(step.items.len());
        candidate.value = parse::plain_value_with(&step.items, |part| candidate.parts.push(part.clone()));
        let mut left = question.hand.to_vec();
        let mut take =
            |tile: Tile| left.iter().position(|&other| other == tile).map(|at| left.swap_remove(at)).is_some();
        let is_supplied = numerals().all(|numeral| {
            let literal = || {
                numeral
                    .literal()
                    .filter(|literal| literal.operators().iter().all(|each| question.rules.ops.contains(each)))
            };
            numeral.tile().is_some_and(&mut take)
                || literal().is_some_and(|literal| literal.digits().iter().all(|&digit| take(digit.into())))
        });
        candidate.tiles = is_supplied.then(|| question.hand.len() - left.len());
        candidate.stated = step.stated.pop().flatten();
        candidate
    }

    /// What a later step would call it.
    fn result(&self) -> Option<&Number> {
        self.stated.as_ref().or(self.value.as_ref())
    }

    /// Where its result is written among `numbers`. A fraction takes two of them, and a minus none.
    fn place_among(&self, numbers: &[Number]) -> Option<Range<usize>> {
        let result = self.result()?;
        let size =
            if result.sign() < 0 { Operator::Neg.unary(result, Domain::UNBOUNDED).ok()? } else { result.clone() };
        let is_fraction = |pair: &[Number]| {
            !size.is_integer() && Operator::Div.binary(&pair[0], &pair[1], Domain::UNBOUNDED).as_ref() == Ok(&size)
        };
        let alone = numbers.iter().position(|number| *number == size).map(|at| at..at + 1);
        alone.or_else(|| numbers.windows(2).position(is_fraction).map(|at| at..at + 2))
    }
}

/// The formulas of a reply, numbered from its end.
struct Reply<'a, 'q, I: Iterator> {
    text: &'a str,
    question: Question<'q>,
    rest: std::iter::Peekable<I>,
    seen: Vec<Candidate>,
}

impl<'a, I: Iterator<Item = Formula>> Reply<'a, '_, I> {
    /// Reads back to the formula `at`, if there is one among the last [`MAX_STEPS`].
    fn has(&mut self, at: usize) -> bool {
        while self.seen.len() <= at.min(MAX_STEPS)
            && let Some(Formula { span, .. }) = self.rest.next()
        {
            let gap_start = self.rest.peek().map_or(0, |before| before.span.end);
            self.seen.push(Candidate::new(self.text, span, gap_start, self.question));
        }
        at < self.seen.len()
    }

    fn formula(&self, at: usize) -> &'a str {
        &self.text[self.seen[at].span.clone()]
    }

    fn gap_before(&self, at: usize) -> &'a str {
        &self.text[self.seen[at].gap.clone()]
    }

    fn is_target(&self, number: Option<&Number>) -> bool {
        number == Some(&self.question.exact_target.number())
    }

    fn states_another_value(&self, at: usize) -> bool {
        self.seen[at].stated.is_some() && !self.is_target(self.seen[at].stated.as_ref())
    }

    /// Whether it has as many numbers as the hand.
    fn is_full(&self, at: usize) -> bool {
        self.seen[at].tiles.unwrap_or(self.seen[at].numbers.len()) >= self.question.hand.len()
    }

    /// Whether the formula is offered as a complete answer: it has as many numbers as the hand; or it is labelled and
    /// feeds no later formula; or it uses only tiles, where not all are required.
    fn is_whole(&self, at: usize) -> bool {
        let this = &self.seen[at];
        let is_used_later = || self.seen[..at].iter().any(|later| this.place_among(&later.numbers).is_some());
        let is_labelled =
            this.lead.label != Label::None && (at == 0 || !self.states_another_value(at) && !is_used_later());
        let is_long_enough = this.stated.as_ref().map_or(this.numbers.len() > 2, |stated| self.is_target(Some(stated)));
        self.is_full(at)
            || is_labelled
            || self.question.rules.usage == Use::Any && this.tiles.is_some() && is_long_enough
    }

    /// Whether the reply gives up the formula `at` before it comes to the formula `later`.
    fn is_dropped(&self, at: usize, later: usize) -> bool {
        let between = &self.text[self.seen[at].span.end..self.seen[later].span.start];
        let value = self.seen[at].value.as_ref().and_then(Number::to_integer);
        self.states_another_value(at)
            || value.is_some_and(|value| value != self.question.target && mentions(between, value))
            || Remarks::of(between, false).is_questioned
    }

    /// Whether the formula `later` only works out a part of the formula `at`, perhaps in rounded numbers, or is no
    /// attempt at all, as the `1-9` of "digits 1-9" is none.
    fn works_out(&self, later: usize, at: usize) -> bool {
        let this = &self.seen[later];
        match &this.value {
            None => later > 0,
            // It goes on from the result.
            Some(_) if self.seen[at].place_among(&this.numbers).is_some() => this.value == self.seen[at].value,
            // Tiles that make the whole result in another way are a new attempt.
            Some(value) if this.tiles.is_some() && this.numbers.len() > 2 => {
                self.seen[at].parts.iter().rev().skip(1).any(|part| part == value)
            }
            Some(value) => {
                self.seen[at].parts.contains(value)
                    || this.numbers.iter().any(|number| !number.is_integer())
                    || this.stated.is_none() && (this.tiles.is_none() || this.numbers.len() == 1)
            }
        }
    }

    /// The formula that is the answer, or its last step.
    fn answer(&mut self) -> usize {
        let Some(whole) = (0..).map_while(|at| self.has(at).then(|| self.is_whole(at))).position(|is_whole| is_whole)
        else {
            return 0;
        };
        let is_worked_out = || {
            !self.states_another_value(whole)
                && !Remarks::of(self.gap_before(whole - 1), false).is_denied
                && (0..whole).all(|later| self.works_out(later, whole))
        };
        let is_labelled = self.seen[whole].lead.label != Label::None;
        let at = if whole == 0 || is_labelled && !self.is_dropped(whole, 0) || is_worked_out() { whole } else { 0 };
        // What was called the answer stays so, whatever follows, until it is dropped or has an alternative.
        let before = &self.text[..self.seen[whole].span.start];
        if self.seen[whole].lead.label == Label::Answer || !(before.contains("nswer") || before.contains("NSWER")) {
            return at;
        }
        let mut earlier = (whole + 1..).map_while(|at| self.has(at).then(|| (at, self.seen[at].lead.label)));
        match earlier.find(|&(_, label)| label == Label::Answer) {
            Some((called, _))
                if self.is_whole(called) && !self.is_dropped(called, at) && !self.is_alternative(called - 1) =>
            {
                called
            }
            _ => at,
        }
    }

    /// Whether it is a whole formula that is only listed after the one before it, or offered beside it.
    fn is_alternative(&self, at: usize) -> bool {
        self.is_whole(at) && (self.seen[at].lead.is_alternative || !has_words(self.gap_before(at)))
    }

    /// Whether it gives a number to the formula after it, or takes one from a formula before it.
    fn is_step(&mut self, at: usize) -> bool {
        let takes = |reply: &Self, step: usize| reply.seen[step].place_among(&reply.seen[at].numbers).is_some();
        !self.is_full(at) && self.seen[at].place_among(&self.seen[at - 1].numbers).is_some()
            || self.seen[at].tiles.is_none() && (at + 1..at + MAX_LIST).any(|step| self.has(step) && takes(self, step))
    }

    /// The whole formulas just before the answer that the reply never gives up, unless it chooses the answer: by a
    /// label, or by stating the result of that one alone.
    fn alternatives(&mut self, mut at: usize) -> Vec<&'a str> {
        let mut alternatives = Vec::new();
        while (self.seen[at].lead.label == Label::None || self.is_alternative(at))
            && self.has(at + 1)
            && (self.is_alternative(at) || self.seen[at].stated.is_none() || self.seen[at + 1].stated.is_some())
            && self.is_whole(at)
            && self.is_whole(at + 1)
            && !self.is_dropped(at + 1, at)
            && !self.is_step(at + 1)
        {
            at += 1;
            alternatives.push(self.formula(at));
        }
        alternatives
    }

    /// Refuses an answer that the reply denies, or leaves in doubt.
    fn confirm(&self, at: usize) -> Result<(), &'static str> {
        let Candidate { span, gap, lead, stated, .. } = &self.seen[at];
        let after = &self.text[span.end..];
        // One guess is an answer. The last of several is one only once it has been tested.
        let is_guess = lead.is_guess && gap.start > 0 && stated.is_none() && !mentions(after, self.question.target);
        let next = at.checked_sub(1).map_or(after, |next| self.gap_before(next));
        let is_missed = told_result(next).is_some_and(|told| told != self.question.target.unsigned_abs());
        match Remarks::of(after, is_guess && lead.label != Label::Answer) {
            remarks if remarks.is_denied || lead.is_denied || is_missed => Err("the reply rejects its last attempt"),
            remarks if remarks.is_left_open => Err("the reply leaves its last attempt in doubt"),
            _ => Ok(()),
        }
    }

    /// The formula `last`, and going back from it, the latest step that gives each number which it needs.
    fn steps(&mut self, last: usize) -> Vec<usize> {
        let Question { hand, target, rules, .. } = self.question;
        let mut steps = vec![last];
        if self.seen[last].tiles == Some(hand.len()) || !self.has(last + 1) {
            return steps;
        }
        let mut needed = self.seen[last].numbers.clone();
        // What follows steps that have reached the target must stand alone, if it is whole.
        if self.is_target(self.seen[last + 1].result())
            && !needed.contains(&target.saturating_abs().into())
            && self.is_whole(last)
        {
            return steps;
        }
        // Nothing in a bare list says that a step was given up.
        let is_bare = !has_words(self.text) && !self.text.contains("\n\n") && !self.text.contains(['❌', '✗']);
        let is_spare = |needed: &[Number], number: &Number| {
            let tiles = hand.iter().filter(|&&tile| number.to_integer() == Some(tile)).count();
            needed.iter().filter(|&other| other == number).count() <= tiles
        };
        for at in last + 1.. {
            let has_enough = rules.usage == Use::Any || needed.len() == hand.len();
            let is_done = has_enough && needed.iter().all(|number| is_spare(&needed, number));
            if is_done && !is_bare || needed.len() > MAX_PLAIN_NUMERALS || !self.has(at) {
                break;
            }
            // A step that was questioned is passed over where a tile can stand for its result.
            let is_passed_over = |place: &Range<usize>| {
                is_spare(&needed, &needed[place.start]) && Remarks::of(self.gap_before(at - 1), false).is_questioned
            };
            if let Some(place) = self.seen[at].place_among(&needed).filter(|place| !is_passed_over(place)) {
                needed.splice(place, self.seen[at].numbers.iter().cloned());
            } else if !is_bare || self.seen[at].stated.is_none() {
                continue;
            }
            steps.push(at);
        }
        steps
    }
}
