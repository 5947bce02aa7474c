//! Cards in an answer: `Q*2` for `12*2`.

use crate::arithmetic::tile::{Tile, card};
use std::borrow::Cow;

const SIGNS: [char; 10] = ['+', '-', '−', '*', '×', 'x', '·', '/', '÷', '^'];

/// The reply, with the number in place of each card that is in the hand and stands in arithmetic. In "A solution is"
/// or "(A) 8*3" the letter stays.
pub(super) fn as_numbers<'a>(reply: &'a str, hand: &[Tile]) -> Cow<'a, str> {
    let (mut text, mut copied) = (String::new(), 0);
    for (at, byte) in reply.bytes().enumerate() {
        let Some(tile) = card(byte).filter(|tile| hand.contains(tile)) else { continue };
        if is_operand(&reply[..at], &reply[at + 1..]) {
            text.extend([&reply[copied..at], &tile.to_string()]);
            copied = at + 1;
        }
    }
    if copied == 0 { reply.into() } else { (text + &reply[copied..]).into() }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && c != 'x'
}

/// Whether a letter between these two texts stands alone, and is an operand of a sign or is all that there is.
fn is_operand(before: &str, after: &str) -> bool {
    if before.ends_with(is_in_word) || after.starts_with(is_in_word) || after.starts_with(['\'', '’']) {
        return false;
    }
    let (left, right) = (before.trim_end_matches([' ', '(', '[', '{']), after.trim_start_matches([' ', ')', ']', '}']));
    left.strip_suffix(SIGNS).is_some_and(|rest| is_value(rest.trim_end_matches(' ').chars().rev()))
        || right.strip_prefix(SIGNS).is_some_and(|rest| is_value(rest.trim_start_matches(' ').chars()))
        || ["√", "sqrt", "\\times", "\\div", "\\cdot", "\\frac"].iter().any(|name| left.ends_with(name))
        || before.ends_with("}{")
        || ["!", "\\times", "\\div", "\\cdot"].iter().any(|name| right.starts_with(name))
        || (left.is_empty() && right.is_empty())
}

/// Whether these characters, which lead away from a sign, start with something that can be its operand.
fn is_value(mut chars: impl Iterator<Item = char>) -> bool {
    match chars.next() {
        Some(c) if u8::try_from(c).ok().and_then(card).is_some() => !chars.next().is_some_and(is_in_word),
        Some('s') => chars.next() == Some('q'),
        next => next.is_some_and(|c| c.is_ascii_digit() || "()[]{}!√\\".contains(c)),
    }
}
