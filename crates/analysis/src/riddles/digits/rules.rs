//! The modulus and the base, numbers as written in that base, and one number's repairs.

use crate::riddles::RiddleError;
use itertools::Itertools;
use std::{fmt, str::FromStr};

/// The largest base.
pub const MAX_BASE: u32 = 1000;

/// The most digits in one result, all its numbers together.
pub const MAX_DIGITS: usize = 100_000_000;

/// Up to this base a digit is one character, from 0 to z. Above it, digits are decimal, between colons.
const LETTERED_BASE: u32 = 36;

/// Whether a repair may turn the first digit into 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeadingZero {
    /// It may.
    Allow,
    /// It may not.
    Forbid,
}

impl FromStr for LeadingZero {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut readings = [Self::Allow, Self::Forbid].into_iter();
        readings
            .find(|reading| reading.to_string().eq_ignore_ascii_case(text))
            .ok_or("write allow or forbid".to_owned())
    }
}

impl fmt::Display for LeadingZero {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Allow { "allow" } else { "forbid" })
    }
}

/// What counts as a repair.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub(super) modulus: u64,
    pub(super) base: u32,
    pub(super) leading_zero: LeadingZero,
}

impl Rules {
    /// Checks the modulus and the base.
    pub fn new(modulus: u64, base: u32, leading_zero: LeadingZero) -> Result<Self, RiddleError> {
        if modulus == 0 {
            return Err(RiddleError::Invalid("the modulus cannot be 0; use 1 or more".into()));
        }
        if !(2..=MAX_BASE).contains(&base) {
            return Err(RiddleError::Invalid(format!("the base cannot be {base}; use 2 to {MAX_BASE}")));
        }
        Ok(Self { modulus, base, leading_zero })
    }

    /// `a * b + c`, modulo the modulus.
    pub(super) fn mul_add(&self, a: u64, b: u64, c: u64) -> u64 {
        let wide = u128::from(a) * u128::from(b) + u128::from(c);
        u64::try_from(wide).map_or_else(|_| (wide % u128::from(self.modulus)) as u64, |narrow| narrow % self.modulus)
    }

    pub(super) fn residue(&self, digits: &[u32]) -> u64 {
        digits.iter().fold(0, |residue, &digit| self.mul_add(residue, self.base.into(), digit.into()))
    }

    /// What a digit counts for at each place, modulo the modulus, from the units up.
    pub(super) fn weights(self) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(1 % self.modulus), move |&weight| Some(self.mul_add(weight, self.base.into(), 0)))
    }

    /// The least digit that a place may be changed to.
    pub(super) fn least_digit(&self, is_first: bool) -> u32 {
        u32::from(is_first && self.leading_zero == LeadingZero::Forbid)
    }

    /// Reads a number's digits, first to last. Spaces, brackets and dashes may group them, as in a phone number.
    pub(super) fn read(&self, text: &str) -> Result<Vec<u32>, RiddleError> {
        let text = text.trim();
        let digits: Option<Vec<u32>> = if self.base > LETTERED_BASE {
            text.split(':').map(|digit| digit.trim().parse().ok().filter(|&digit| digit < self.base)).collect()
        } else {
            // One point is a decimal point; several group a phone number.
            let is_grouping =
                |c: char| c.is_whitespace() || "-–_,()".contains(c) || c == '.' && text.matches('.').nth(1).is_some();
            text.trim_start_matches('+').chars().filter(|&c| !is_grouping(c)).map(|c| c.to_digit(self.base)).collect()
        };
        digits.filter(|digits| !digits.is_empty() && !text.starts_with(['-', '–'])).ok_or_else(|| {
            let (base, last) = (self.base, self.write(&[self.base - 1]));
            let between = if base > LETTERED_BASE { ", between colons" } else { "" };
            RiddleError::Invalid(format!(
                "`{text}` is not a positive whole number in base {base}; write digits from 0 to {last}{between}"
            ))
        })
    }

    pub(super) fn write(&self, digits: &[u32]) -> String {
        if self.base > LETTERED_BASE {
            return digits.iter().join(":");
        }
        digits.iter().filter_map(|&digit| char::from_digit(digit, self.base)).collect()
    }

    /// Every multiple of the modulus that differs from `number` in at most one digit, ascending and at its full length.
    pub fn repairs(&self, number: &str) -> Result<Vec<String>, RiddleError> {
        let digits = self.read(number)?;
        let residue = self.residue(&digits);
        let mut changes = Vec::from_iter((residue == 0).then_some((0, digits[0])));
        for ((at, &old), weight) in digits.iter().enumerate().rev().zip(self.weights()) {
            let without = self.mul_add(self.modulus - weight, old.into(), residue);
            let mends = |&new: &u32| new != old && self.mul_add(weight, new.into(), without) == 0;
            changes.extend((self.least_digit(at == 0)..self.base).filter(mends).map(|new| (at, new)));
            if changes.len() * digits.len() > MAX_DIGITS {
                let problem = format!("the repairs would hold more than {MAX_DIGITS} digits; give a shorter number");
                return Err(RiddleError::Invalid(problem));
            }
        }
        // An earlier place moves the number further, in whichever direction.
        changes.sort_by_key(|&(at, new)| {
            ((i64::from(new) - i64::from(digits[at])).signum() * (digits.len() - at) as i64, new)
        });
        let apply = |&(at, new): &(usize, u32)| self.write(&[&digits[..at], &[new], &digits[at + 1..]].concat());
        Ok(changes.iter().map(apply).collect())
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "modulus {}; base {}; leading-zero {}", self.modulus, self.base, self.leading_zero)
    }
}
