//! Grades an answer under the rules, exactly. The text is parsed, never executed.
//!
//! A reply goes through three stages, each of which knows only those before it:
//!
//! 1. `token`, `numeral` and `parse` turn text into steps.
//! 2. `extract` finds the one answer that a longer reply commits to.
//! 3. `reading` does the arithmetic, with `real` for what is no fraction, and [`Checker`] holds it against the rules.
//!
//! ```
//! use reachmap_enumerator::check::{Checker, Reason};
//!
//! let checker = Checker::new(&Default::default());
//! assert_eq!(checker.check(&"7 8 32".parse()?, 24, "7 × 8 = 56, 56 − 32 = 24").correct(), Some(true));
//! assert_eq!(checker.check(&"1 1 1 81".parse()?, 81, "81*1").reason(), Some(Reason::Unused));
//! # Ok::<(), reachmap_enumerator::rules::RulesError>(())
//! ```

mod cards;
mod extract;
mod numeral;
mod parse;
mod reading;
mod real;
mod token;
mod verdict;

pub use verdict::{Reason, Verdict};

use crate::arithmetic::tile;
use crate::operators::{Domain, Fault, Operator, OperatorSet};
use crate::rules::{Arithmetic, Brackets, Hand, MaxValue, Numbers, Order, Target, Tile, Use};
use extract::Question;
use itertools::Itertools;
use parse::WrittenStep;
use reading::{Choices, Reading};
use real::Effort;

/// How many items may be read, over all readings of one answer: a few hundredths of a second.
const READING_BUDGET: usize = 1 << 19;

/// The [`Effort`] for real numbers, over all readings of one answer: about a tenth of a second.
const REAL_EFFORT: u64 = 200_000;

/// Grades answers under one set of rules.
#[derive(Clone, Copy, Debug)]
pub struct Checker {
    arithmetic: Arithmetic,
    has_leading_minus: bool,
}

impl Checker {
    /// A checker that accepts just what `arithmetic` allows.
    pub fn new(arithmetic: &Arithmetic) -> Self {
        Self { arithmetic: *arithmetic, has_leading_minus: false }
    }

    /// Also accepts a minus before any operand, as in `-2+5`, if the rules have subtraction.
    pub fn with_leading_minus(mut self) -> Self {
        let Arithmetic { ops, numbers, .. } = self.arithmetic;
        self.has_leading_minus = ops.contains(Operator::Sub);
        // With `add` and `sub`, and nothing beyond the four operations, every minus can move to the front without
        // moving a tile: `-2*3+5` is `-(2*3-5)`. Otherwise it can make new values, as in `2^-1`, so it is `neg`.
        let moves_to_front = ops.is_basic() && ops.contains(Operator::Add) && self.arithmetic.brackets == Brackets::Yes;
        if self.has_leading_minus && numbers >= Numbers::Integer && !moves_to_front {
            self.arithmetic.ops = ops.with(Operator::Neg);
        }
        self
    }

    /// The rules to solve under, to learn whether any answer is right. See [`Checker::targets_to_solve`].
    pub fn arithmetic(&self) -> &Arithmetic {
        &self.arithmetic
    }

    /// Some answer for `target` is right exactly when the hand makes one of these under [`Checker::arithmetic`].
    /// They are the target, and its negative too where a leading minus turns one into the other.
    pub fn targets_to_solve(&self, target: i64) -> impl Iterator<Item = i64> + use<> {
        std::iter::once(target).chain(self.negative_to_solve(target.into()).and_then(Target::whole))
    }

    /// The second of [`Checker::targets_to_solve`], for any target.
    pub fn negative_to_solve(&self, target: Target) -> Option<Target> {
        let may_negate = self.has_leading_minus && !self.arithmetic.ops.contains(Operator::Neg);
        let is_allowed = |value: Target| Domain::of(&self.arithmetic).has(&value.number());
        target
            .negated()
            .filter(|&negative| may_negate && negative != target && is_allowed(target) && is_allowed(negative))
    }

    /// Grades the one answer that `reply` commits to, as a way to make `target` from `hand`.
    pub fn check(&self, hand: &Hand, target: impl Into<Target>, reply: &str) -> Verdict {
        let target = target.into();
        let question = Question::new(hand, target, &self.arithmetic);
        let text = &*cards::as_numbers(extract::section(reply, question.target), hand);
        // Most answers are arithmetic alone. Only a wrong one that may have punctuation needs a second look.
        if let Ok(steps) = parse::steps(text, self.arithmetic.ops) {
            let verdict = self.check_list(hand, target, &steps);
            let has_punctuation =
                || text.contains([':', '!', ',', '\n']) || text.starts_with("- ") && text.contains('=');
            if verdict.fault.is_none() || steps.len() < 2 && !has_punctuation() {
                return Verdict { read: (!steps.is_empty()).then(|| text.into()), ..verdict };
            }
        }
        let commitment = match extract::commitment(text, question) {
            Ok(commitment) => commitment,
            Err(why) => return Verdict::wrong(Reason::NoAnswer, why),
        };
        let check = |text: String| self.check_text(hand, target, text);
        let mut verdict = check(commitment.answer);
        // Where several steps have one result, the steps that were picked may be the wrong ones.
        if commitment.may_rest_on_all
            && matches!(verdict.reason(), Some(Reason::Foreign | Reason::Reused | Reason::Unused))
        {
            verdict =
                extract::all_steps(text, question).map(check).filter(|all| all.fault.is_none()).unwrap_or(verdict);
        }
        let others = commitment.alternatives.into_iter().filter(|_| verdict.correct() != Some(false));
        let wrong = others.map(|other| check(other.into())).find(|other| other.fault.is_some());
        wrong.unwrap_or(verdict)
    }

    /// Grades a text that should be arithmetic alone.
    fn check_text(&self, hand: &[Tile], target: Target, text: String) -> Verdict {
        let check = |text: &str| match parse::steps(text, self.arithmetic.ops) {
            Ok(steps) => self.check_list(hand, target, &steps),
            Err(problem) => Verdict::wrong(Reason::Unreadable, problem),
        };
        let mut verdict = check(&text);
        // A comma before three digits separates steps in `7*8=56,100-56=44`, and thousands in `25*40=1,000`.
        if let Some(joined) = verdict.fault.as_ref().and_then(|_| token::without_thousands_commas(&text)) {
            verdict = better(verdict, check(&joined));
        }
        Verdict { read: (verdict.reason() != Some(Reason::NoAnswer)).then_some(text), ..verdict }
    }

    /// Steps that have reached the target may be followed by the whole expression.
    fn check_list(&self, hand: &[Tile], target: Target, steps: &[WrittenStep]) -> Verdict {
        let Some((last, earlier)) = steps.split_last() else {
            return Verdict::wrong(Reason::NoAnswer, "there is no expression");
        };
        let verdict = self.check_steps(hand, target, steps);
        if verdict.fault.is_some() && !earlier.is_empty() && self.check_steps(hand, target, earlier).fault.is_none() {
            return better(verdict, self.check_steps(hand, target, std::slice::from_ref(last)));
        }
        verdict
    }

    /// The verdict on the most favourable reading.
    fn check_steps(&self, hand: &[Tile], target: Target, steps: &[WrittenStep]) -> Verdict {
        let may_join = self.arithmetic.ops.contains(Operator::Concat);
        let effort = Effort::new(REAL_EFFORT);
        let judge = |choices: &mut Choices| {
            Reading::new(
                steps,
                hand,
                (may_join, (self.arithmetic.numbers == Numbers::Real).then_some(&effort)),
                choices,
            )
            .map_or_else(|verdict| verdict, |reading| self.judge(reading, (hand, target), steps.len(), &effort))
        };
        let mut choices = Choices::default();
        let mut best = judge(&mut choices);
        for _ in 0..READING_BUDGET / steps.iter().map(|step| step.items.len()).sum::<usize>() {
            if best.fault.is_none() || !choices.advance() {
                break;
            }
            best = better(best, judge(&mut choices));
        }
        best
    }

    fn judge(&self, reading: Reading, (hand, target): (&[Tile], Target), steps: usize, effort: &Effort) -> Verdict {
        let rules = &self.arithmetic;
        let mut faults = Vec::new();
        let mut changes = Vec::new();
        if rules.usage == Use::All && reading.tiles.len() < hand.len() {
            faults.push((Reason::Unused, format!("left out: {}", written(&unused(hand, &reading.tiles)))));
            changes.push("use any".to_owned());
        }
        let mut later = hand.iter();
        if rules.order == Order::Fixed && !reading.tiles.iter().all(|tile| later.contains(tile)) {
            faults.push((Reason::Order, format!("the tiles come as {}", written(&reading.tiles))));
            changes.push("order free".to_owned());
        }
        if rules.brackets == Brackets::No && reading.needs_brackets {
            faults.push((Reason::Brackets, "without them it would be another expression".into()));
            changes.push("brackets yes".to_owned());
        }
        let allowed = if self.has_leading_minus { rules.ops.with(Operator::Neg) } else { rules.ops };
        let lacking = reading.operators.filter(|operator| !allowed.contains(operator));
        if lacking != OperatorSet::NONE {
            let names = lacking.iter().map(|operator| format!("{} ({})", operator.name(), operator.phrase()));
            faults.push((Reason::Operator, format!("uses {}", names.dedup().format(", "))));
            changes.push(format!("ops +{lacking}"));
        }
        faults.extend(reading.fault.as_ref().map(|fault| match fault {
            Fault::DivisionByZero => (Reason::DivisionByZero, "a divisor is 0".into()),
            Fault::Irrational => {
                (Reason::Irrational, "a root or power is not rational, so it cannot be checked exactly".into())
            }
            Fault::OverCap => (Reason::OverCap, "a step is beyond 10^18, so it cannot be checked exactly".into()),
            Fault::Undefined | Fault::Outside(_) => {
                (Reason::Undefined, "a power, root or factorial has no value".into())
            }
        }));
        if let Some((needs, step)) = reading.widest.filter(|&(needs, _)| needs > rules.numbers) {
            faults.push((Reason::Domain, format!("a step is {step}, but numbers must be {}", rules.numbers)));
            changes.push(format!("numbers {needs}"));
        }
        if let Some(cap) = rules.cap().filter(|cap| reading.height > cap.get()) {
            faults.push((Reason::OverCap, format!("a step is beyond max-value {cap}")));
            changes
                .extend((reading.height <= MaxValue::LARGEST.get()).then(|| format!("max-value {}", reading.height)));
        }
        match reading.value.as_ref().map(|value| (value, value.equals(&target.number(), effort))) {
            Some((value, Some(false))) => faults.push((Reason::Value, format!("it makes {value}, not {target}"))),
            Some((_, None)) => {
                faults.push((Reason::Irrational, "it has no exact form that can be compared with the target".into()))
            }
            _ => {}
        }
        if let Some((at, value)) = &reading.misstated {
            let step = if steps > 1 { format!("step {}", at + 1) } else { "it".into() };
            faults.push((Reason::Misstated, format!("{step} makes {value}, not what follows `=`")));
        }
        // Each change mends one fault, so looser rules accept the answer when no other fault is left.
        let looser = (!faults.is_empty() && changes.len() == faults.len()).then(|| changes.join("; "));
        match reading.joined {
            // Without `concat`, a 24 in a wrong answer is far likelier a foreign number than a 2 and a 4.
            Some(number)
                if lacking.contains(Operator::Concat) && (looser.is_none() || reading.tiles.len() < hand.len()) =>
            {
                reading::foreign(&number)
            }
            _ => Verdict {
                fault: faults.into_iter().min_by_key(|&(reason, _)| (reason.is_undecided(), reason)),
                value: reading.value.and_then(|value| value.fraction().cloned()),
                looser,
                read: None,
            },
        }
    }
}

/// The verdict that is nearer to right, or the first.
fn better(first: Verdict, second: Verdict) -> Verdict {
    let merit = |verdict: &Verdict| (verdict.fault.is_none(), verdict.correct().is_none(), verdict.looser.is_some());
    if merit(&second) > merit(&first) { second } else { first }
}

fn written(tiles: &[Tile]) -> String {
    tiles.iter().copied().map(tile::text).join(" ")
}

fn unused(hand: &[Tile], used: &[Tile]) -> Vec<Tile> {
    let mut used = used.to_vec();
    let mut is_used =
        |tile: &Tile| used.iter().position(|other| other == tile).map(|at| used.swap_remove(at)).is_some();
    hand.iter().copied().filter(|tile| !is_used(tile)).collect()
}
