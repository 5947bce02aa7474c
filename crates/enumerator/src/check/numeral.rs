//! A number as it is written: `25`, `4.4`, `.4`, `0.(4)`.

use crate::operators::{Literal, Number};
use crate::rules::Tile;
use num_bigint::BigInt;
use num_rational::BigRational;

/// The longest numeral that is given a value. No hand makes a number of more than 200 digits.
const MAX_DIGITS: usize = 256;

/// Digits, then perhaps a point, more digits, and recurring digits in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Numeral<'a>(&'a str);

impl<'a> Numeral<'a> {
    /// The numeral that `text` starts with.
    pub fn read(text: &'a str) -> Option<Self> {
        let bytes = text.as_bytes();
        let digits_end = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let whole = digits_end(0);
        let mut end = whole;
        if bytes.get(whole) == Some(&b'.') {
            end = digits_end(whole + 1);
            if bytes.get(end) == Some(&b'(') {
                let close = digits_end(end + 1);
                if close > end + 1 && bytes.get(close) == Some(&b')') {
                    end = close + 1;
                }
            }
            if end == whole + 1 {
                end = whole;
            }
        }
        (end > 0).then(|| Self(&text[..end]))
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn has_point(self) -> bool {
        self.0.bytes().any(|byte| byte == b'.')
    }

    /// The digits before the point, after it, and that recur.
    fn parts(self) -> [&'a str; 3] {
        let (whole, after) = self.0.split_once('.').unwrap_or((self.0, ""));
        let (fixed, recurring) = after.split_once('(').unwrap_or((after, ""));
        [whole, fixed, recurring.trim_end_matches(')')]
    }

    /// The tile that it would be: 8 for `8` and for `8.0`.
    pub fn tile(self) -> Option<Tile> {
        let [whole, fixed, recurring] = if self.has_point() { self.parts() } else { [self.0, "", ""] };
        let is_whole = recurring.is_empty() && fixed.bytes().all(|digit| digit == b'0');
        whole.parse().ok().filter(|_| is_whole && (whole == "0" || !whole.starts_with('0')))
    }

    /// The literal that it would be, of one tile a digit. The zero of `0.4` is only a way of writing `.4`.
    pub fn literal(self) -> Option<Literal> {
        let [whole, fixed, recurring] = self.parts();
        let digits = |text: &str| text.bytes().map(|digit| digit - b'0').collect::<Vec<_>>();
        let whole = if whole == "0" { "" } else { whole };
        (self.0.len() > 1).then(|| Literal::new(&digits(whole), &digits(fixed), &digits(recurring)))?
    }

    /// Its exact value, unless it is longer than any that a hand can make.
    pub fn value(self) -> Option<Number> {
        if let Ok(integer) = self.0.parse::<i64>() {
            return Some(integer.into());
        }
        if self.0.len() > MAX_DIGITS {
            return None;
        }
        let [whole, fixed, recurring] = self.parts();
        let number = |parts: &[&str]| parts.concat().parse::<BigInt>().ok();
        let nines = if recurring.is_empty() { BigInt::from(1) } else { number(&[&"9".repeat(recurring.len())])? };
        let numerator = number(&["0", whole, fixed])? * &nines + number(&["0", recurring])?;
        Some(BigRational::new(numerator, nines * BigInt::from(10).pow(fixed.len() as u32)).into())
    }
}
