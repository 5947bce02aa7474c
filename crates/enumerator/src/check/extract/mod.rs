//! Finds the one answer that a reply commits to. Whether that answer is right is for the caller to judge.
//!
//! 1. [`section`] narrows the reply to the part that it marks as its answer.
//! 2. `formulas` finds the arithmetic among that part's words, from the end backwards.
//! 3. `wording` reads the words between formulas, for labels such as `Answer:` and for denials.
//! 4. [`commitment`] chooses the formula that is the answer, and the steps that it rests on.

mod choice;
mod formulas;
mod wording;

pub(super) use choice::{all_steps, commitment};

use crate::rules::{Arithmetic, Target, Tile};

/// What the reply was asked.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub hand: &'a [Tile],
    /// The target as the words of a reply may mention it. For a fraction it is a number that none does.
    pub target: i64,
    pub exact_target: Target,
    pub rules: &'a Arithmetic,
}

impl<'a> Question<'a> {
    pub fn new(hand: &'a [Tile], exact_target: Target, rules: &'a Arithmetic) -> Self {
        Self { hand, target: exact_target.whole().unwrap_or(i64::MIN), exact_target, rules }
    }
}

/// The last `<answer>` element, or else the whole reply; then its last `\boxed{}`, or else what follows its thinking.
pub(super) fn section(reply: &str, target: i64) -> &str {
    let text = answer_element(reply).unwrap_or(reply);
    let text = boxed(text, target).unwrap_or_else(|| after_thinking(text));
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '`' | '$' | '"' | '“' | '”'))
}

/// The text before and after the last of `tags`, in any letter case, and which of them that is.
fn split_at_last<'a>(text: &'a str, tags: &[&'a str]) -> Option<(&'a str, &'a str, &'a str)> {
    text.rmatch_indices('<').find_map(|(at, _)| {
        let is_here = |tag: &&&str| text.get(at..at + tag.len()).is_some_and(|found| found.eq_ignore_ascii_case(tag));
        tags.iter().find(is_here).map(|&tag| (&text[..at], tag, &text[at + tag.len()..]))
    })
}

fn answer_element(text: &str) -> Option<&str> {
    let (before, _, after) = split_at_last(text, &["</answer>"])?;
    let (_, _, inside) = split_at_last(before, &["<answer>"])?;
    // "I must use <answer> </answer> tags" only speaks of the element.
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    (has_digit(inside) || !has_digit(after)).then_some(inside)
}

/// Nothing follows thinking that never ends.
fn after_thinking(text: &str) -> &str {
    match split_at_last(text, &["</think>", "</thinking>", "<think>", "<thinking>"]) {
        Some((_, tag, after)) if tag.starts_with("</") => after,
        Some(_) => "",
        None => text,
    }
}

fn boxed(text: &str, target: i64) -> Option<&str> {
    let (at, inside) =
        text.rmatch_indices('\\').find_map(|(at, _)| Some((at, text[at..].strip_prefix("\\boxed{")?)))?;
    let mut depth = 1;
    let end = inside.bytes().position(|byte| {
        depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        depth == 0
    })?;
    // A box around the target, or around the number after `=`, holds only a result.
    let is_result = |number: i64| number == target || text[..at].trim_end().ends_with('=');
    Some(&inside[..end]).filter(|inside| !inside.trim().parse().is_ok_and(is_result))
}
