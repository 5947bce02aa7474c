//! Text to tokens. The operator table gives each operator's own spelling; the others that people use are here.

use super::extract;
use super::numeral::Numeral;
use crate::operators::{Notation, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Numeral(Numeral<'a>),
    /// An infix, prefix or postfix sign. Its place decides which: `-` is `sub` or `neg`.
    Sign(Operator),
    /// An operator written before its operands: `sqrt`, `√`, `\frac`.
    Name(Operator),
    /// `²`, as an exponent.
    Superscript(Numeral<'a>),
    /// An opening bracket, given as the one that closes it.
    Open(char),
    Close(char),
    Equals,
    /// Between a call's operands, or between steps.
    Comma,
    /// Between steps.
    Stop,
    /// Between steps, unless the expression plainly goes on.
    LineBreak,
}

/// Spellings beyond the operator table's. Those that stand for no token are spacing and markup.
const SPELLINGS: &[(&str, Option<Token>)] = {
    use {Operator::*, Token::*};
    &[
        ("x", Some(Sign(Mul))),
        ("×", Some(Sign(Mul))),
        ("✕", Some(Sign(Mul))),
        ("·", Some(Sign(Mul))),
        ("⋅", Some(Sign(Mul))),
        ("∗", Some(Sign(Mul))),
        ("＊", Some(Sign(Mul))),
        ("＋", Some(Sign(Add))),
        ("－", Some(Sign(Sub))),
        ("／", Some(Sign(Div))),
        ("＝", Some(Equals)),
        ("，", Some(Comma)),
        ("\\*", Some(Sign(Mul))),
        ("\\times", Some(Sign(Mul))),
        ("\\cdot", Some(Sign(Mul))),
        ("÷", Some(Sign(Div))),
        (":", Some(Sign(Div))),
        ("∕", Some(Sign(Div))),
        ("⁄", Some(Sign(Div))),
        ("\\div", Some(Sign(Div))),
        ("−", Some(Sign(Sub))),
        ("–", Some(Sign(Sub))),
        ("—", Some(Sign(Sub))),
        ("\\%", Some(Sign(Percent))),
        ("√", Some(Name(Sqrt))),
        ("\\sqrt", Some(Name(Sqrt))),
        ("Γ", Some(Name(Gamma))),
        ("factorial", Some(Name(Factorial))),
        ("\\frac", Some(Name(Div))),
        ("\\dfrac", Some(Name(Div))),
        ("\\tfrac", Some(Name(Div))),
        ("then", Some(Stop)),
        ("and", Some(Stop)),
        ("so", Some(Stop)),
        ("\\\\", Some(LineBreak)),
        ("\\left", None),
        ("\\right", None),
        ("\\boxed", None),
        ("\\(", None),
        ("\\)", None),
        ("\\[", None),
        ("\\]", None),
        ("\\,", None),
        ("\\;", None),
        ("\\ ", None),
        ("$", None),
        ("`", None),
        ("\u{200B}", None),
    ]
};

/// The tokens of `text`, or what cannot be read in it.
pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>, String> {
    let is_dashed_list = extract::is_dashed_list(text);
    let mut tokens = Vec::with_capacity(text.len().min(64));
    let mut rest = extract::without_label(text, is_dashed_list);
    while let Some(first) = rest.chars().next() {
        let single = |token| (Some(token), first.len_utf8());
        let (token, len) = match first {
            '\n' | '\r' => {
                tokens.push(Token::LineBreak);
                rest = extract::without_label(&rest[1..], is_dashed_list);
                continue;
            }
            '0'..='9' | '.' => match Numeral::read(rest) {
                Some(numeral) => (Some(Token::Numeral(numeral)), numeral.text().len()),
                None if rest.starts_with("..") => {
                    return Err("cannot read `..`; write a recurring digit as .(4)".into());
                }
                None => single(Token::Stop),
            },
            '(' => single(Token::Open(')')),
            '[' => single(Token::Open(']')),
            '{' => single(Token::Open('}')),
            '（' => single(Token::Open('）')),
            ')' | ']' | '}' | '）' => single(Token::Close(first)),
            ',' => single(Token::Comma),
            ';' => single(Token::Stop),
            '=' => (Some(Token::Equals), if rest.starts_with("==") { 2 } else { 1 }),
            '*' if rest.starts_with("**") => (Some(Token::Sign(Operator::Pow)), 2),
            '!' if rest.starts_with("!!!") => return Err("cannot read `!!!`; use brackets, as in (3!)!!".into()),
            '!' if rest.starts_with("!!") => (Some(Token::Sign(Operator::DoubleFactorial)), 2),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ => spelled(rest).or_else(|| superscript(first).map(single)).ok_or_else(|| {
                let word: String = rest.chars().take(20).take_while(|c| !c.is_whitespace()).collect();
                format!("cannot read `{}`", word.replace(char::is_control, "\u{FFFD}"))
            })?,
        };
        // `\sqrt[3]{8}` has an index.
        let is_root = token == Some(Token::Name(Operator::Sqrt)) && rest.starts_with("\\sqrt[");
        tokens.extend(if is_root { Some(Token::Name(Operator::Root)) } else { token });
        rest = &rest[len..];
    }
    Ok(tokens)
}

/// The token that `text` starts with, and its length.
fn spelled(text: &str) -> Option<(Option<Token<'static>>, usize)> {
    let starts_with =
        |word: &str| text.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    let own = Operator::ALL.into_iter().filter_map(|operator| match operator.notation() {
        Notation::Infix(sign) | Notation::Postfix(sign) => Some((sign, Some(Token::Sign(operator)))),
        Notation::Call(_) => Some((operator.name(), Some(Token::Name(operator)))),
        Notation::Prefix(_) | Notation::Digits => None,
    });
    own.chain(SPELLINGS.iter().copied()).find(|(word, _)| starts_with(word)).map(|(word, token)| (token, word.len()))
}

fn superscript(c: char) -> Option<Token<'static>> {
    let digit = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|raised| raised == c)?;
    Numeral::read(&"0123456789"[digit..=digit]).map(Token::Superscript)
}
