//! Exact times and coordinates, as files and tables write them.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Pow, Signed, ToPrimitive, Zero};
use serde::Deserialize;
use std::{fmt, str::FromStr};
use toml::Value;

/// A number in a file is at most ten to this power, on either side of zero.
const MAX_EXPONENT: u32 = 15;

/// The most characters in a number.
const MAX_LENGTH: usize = 60;

/// A rational number. It displays as a decimal if that ends, and otherwise as a fraction.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "Value")]
pub struct Exact(pub BigRational);

impl Exact {
    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::NAN)
    }
}

impl From<i64> for Exact {
    fn from(whole: i64) -> Self {
        Self(BigRational::from_integer(whole.into()))
    }
}

fn decimal(text: &str) -> Option<BigRational> {
    let text = text.trim();
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    let numerator = format!("{whole}{decimals}").parse().ok()?;
    let is_plain = decimals.bytes().all(|byte| byte.is_ascii_digit());
    is_plain.then(|| BigRational::new(numerator, Pow::pow(BigInt::from(10), decimals.len())))
}

impl FromStr for Exact {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = format!("keep within 10^{MAX_EXPONENT} of zero and {MAX_LENGTH} characters");
        if text.len() > MAX_LENGTH {
            return Err(format!("the number is too long; {range}"));
        }
        let plain = text.replace('−', "-");
        let (above, below) = plain.split_once('/').unwrap_or((&plain, "1"));
        let Some((above, below)) = decimal(above).zip(decimal(below).filter(|below| !below.is_zero())) else {
            return Err(format!("cannot read `{text}` as a number; write one such as 4, 1.5 or \"13/3\""));
        };
        let value = above / below;
        if value.abs() > Self::from(10i64.pow(MAX_EXPONENT)).0 {
            return Err(format!("{text} is out of range; {range}"));
        }
        Ok(Self(value))
    }
}

impl TryFrom<Value> for Exact {
    type Error = String;

    /// A float stands for the shortest decimal that gives it, so 0.1 is one tenth.
    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => text.parse(),
            Value::Float(float) => float.to_string().parse(),
            other => other.to_string().parse(),
        }
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A decimal that ends has fewer places than its denominator has bits.
        let places = self.0.denom().bits() as usize;
        let shifted = self.0.abs() * Pow::pow(BigInt::from(10), places);
        if self.0.is_integer() || !shifted.is_integer() {
            return self.0.fmt(f);
        }
        let digits = format!("{:0>1$}", shifted.numer(), places + 1);
        let (whole, decimals) = digits.split_at(digits.len() - places);
        write!(f, "{}{whole}.{}", if self.0.is_negative() { "-" } else { "" }, decimals.trim_end_matches('0'))
    }
}
