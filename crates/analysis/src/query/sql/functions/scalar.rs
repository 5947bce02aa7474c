//! The table of functions that give a value for each row. Of the rows with one name, the first that fits is used.

use super::compare::{Comparison, extreme};
use super::signature::Signature;
use super::signature::Slot::{self, *};
use crate::query::error::Result;
use crate::query::sql::values::cells::{Arguments, Cell, Outcome};
use crate::query::sql::values::lists::Items;
use itertools::Itertools;
use polars::prelude::{IntoSeries, Series};

pub const OVERFLOW: &str = "overflow: the result does not fit a BIGINT; CAST AS DOUBLE to get an approximate one";

/// Floats hold every whole number below this.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

#[derive(Debug)]
pub struct Function {
    pub signature: Signature,
    pub run: Run,
}

type Run = fn(&Arguments) -> Result<Series>;

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.signature == other.signature
    }
}

const fn function(names: &'static str, takes: &'static [Slot], gives: Slot, run: Run) -> Function {
    Function { signature: Signature { names, takes, repeats: false, gives }, run }
}

/// A function whose last argument may come any number of times.
const fn repeating(names: &'static str, takes: &'static [Slot], gives: Slot, run: Run) -> Function {
    Function { signature: Signature { names, takes, repeats: true, gives }, run }
}

#[rustfmt::skip]
pub static FUNCTIONS: &[Function] = &[
    // Logic
    function("(NOT)", &[Boolean], Boolean, |given| Ok((!given.values[0].bool()?).into_series())),
    repeating("(AND)", &[Boolean], Boolean, |given| fold(given, |all, next| Ok((all.bool()? & next.bool()?).into_series()))),
    repeating("(OR)", &[Boolean], Boolean, |given| fold(given, |any, next| Ok((any.bool()? | next.bool()?).into_series()))),
    function("(NULL)", &[Any], Boolean, |given| Ok(given.values[0].is_null().into_series())),
    repeating("least", &[Ordered], Ordered, |given| extreme(given, Comparison::Less)),
    repeating("greatest", &[Ordered], Ordered, |given| extreme(given, Comparison::Greater)),

    // Arithmetic
    function("+", &[Integer, Integer], Integer, |given| checked(given, i64::checked_add)),
    function("+", &[Float, Float], Float, |given| float2(given, |left, right| left + right)),
    function("-", &[Integer, Integer], Integer, |given| checked(given, i64::checked_sub)),
    function("-", &[Float, Float], Float, |given| float2(given, |left, right| left - right)),
    function("*", &[Integer, Integer], Integer, |given| checked(given, i64::checked_mul)),
    function("*", &[Float, Float], Float, |given| float2(given, |left, right| left * right)),
    function("/", &[Float, Float], Float, |given| float2(given, |left, right| left / right)),
    function("//", &[Integer, Integer], Integer, |given| divided(given, i64::checked_div)),
    function("% mod", &[Integer, Integer], Integer, |given| divided(given, i64::checked_rem)),
    function("-", &[Integer], Integer, |given| given.map1(|value: i64| value.checked_neg().ok_or(OVERFLOW))),
    function("-", &[Float], Float, |given| float1(given, |value| -value)),
    function("abs", &[Integer], Integer, |given| given.map1(|value: i64| value.checked_abs().ok_or(OVERFLOW))),
    function("abs", &[Float], Float, |given| float1(given, f64::abs)),
    function("round", &[Integer, Integer], Integer, |given| checked(given, round_integer)),
    function("round", &[Float, Integer], Float, |given| given.map2(round_float)),
    function("(decimal)", &[Float, Integer], Float, |given| given.map2(nearest_decimal)),
    function("floor", &[Float], Float, |given| float1(given, f64::floor)),
    function("ceil ceiling", &[Float], Float, |given| float1(given, f64::ceil)),
    function("pow power", &[Float, Float], Float, |given| float2(given, f64::powf)),
    function("sqrt", &[Float], Float, |given| float1(given, f64::sqrt)),
    function("exp", &[Float], Float, |given| float1(given, f64::exp)),
    function("ln", &[Float], Float, |given| float1(given, f64::ln)),
    function("log log10", &[Float], Float, |given| float1(given, f64::log10)),
    function("log", &[Float, Float], Float, |given| float2(given, |base, value| value.log10() / base.log10())),
    function("log2", &[Float], Float, |given| float1(given, f64::log2)),

    // Text
    function("||", &[AsText, AsText], Text, |given| given.map2(|left: &str, right: &str| Ok([left, right].concat()))),
    repeating("concat", &[AsText], Text, concat),
    function("length char_length", &[Text], Integer, |given| given.map1(|text| Ok(length(text)))),
    function("lower", &[Text], Text, |given| given.map1(|text: &str| Ok(String::from_iter(text.chars().map(lower))))),
    function("upper", &[Text], Text, |given| given.map1(|text: &str| Ok(String::from_iter(text.chars().map(upper))))),
    function("left", &[Text, Integer], Text, |given| given.map2(left)),
    function("right", &[Text, Integer], Text, |given| given.map2(right)),
    function("(LIKE)", &[Text, Text], Boolean, |given| given.map2(|text, pattern| Ok(is_like(text, pattern)))),

    // Lists
    function("[...]", &[], List, list),
    repeating("[...]", &[Integer], List, list),
    function("[n]", &[List, Integer], Integer, |given| given.map2(item)),
    function("length array_length", &[List], Integer, |given| given.map1(|list: Items| Ok(list.iter().len() as i64))),
    function("list_sort", &[List], List, sort),
    function("list_contains array_contains", &[List, Integer], Boolean, contains),
    function("list_min array_lower", &[List], Integer, |given| given.map1(|list: Items| Ok(list.known().min()))),
    function("list_max array_upper", &[List], Integer, |given| given.map1(|list: Items| Ok(list.known().max()))),
    function("list_sum array_sum", &[List], Integer, |given| given.map1(sum)),
    function("tiles_between", &[List, Integer, Integer], Integer, tiles_between),
    function("array_to_string", &[List, Text], Text, |given| given.map2(join)),
];

fn fold(given: &Arguments, combine: impl Fn(Series, &Series) -> Result<Series>) -> Result<Series> {
    given.values[1..].iter().try_fold(given.values[0].clone(), combine)
}

fn checked(given: &Arguments, operation: impl Fn(i64, i64) -> Option<i64>) -> Result<Series> {
    given.map2(|left, right| operation(left, right).ok_or(OVERFLOW))
}

fn divided(given: &Arguments, operation: impl Fn(i64, i64) -> Option<i64>) -> Result<Series> {
    given.map2(|left, right| operation(left, right).ok_or(if right == 0 { "division by zero" } else { OVERFLOW }))
}

fn float1(given: &Arguments, function: impl Fn(f64) -> f64) -> Result<Series> {
    given.map1(|value| Ok(function(value)))
}

fn float2(given: &Arguments, function: impl Fn(f64, f64) -> f64) -> Result<Series> {
    given.map2(|left, right| Ok(function(left, right)))
}

/// Rounds to tens, hundreds and so on if `places` is negative, with halves away from zero.
fn round_integer(value: i64, places: i64) -> Option<i64> {
    let (value, unit) = (i128::from(value), 10i128.pow(places.clamp(-30, 0).unsigned_abs() as u32));
    ((value + value.signum() * (unit / 2)) / unit * unit).try_into().ok()
}

/// Halves go away from zero.
fn round_float(value: f64, places: i64) -> Outcome<f64> {
    let unit = 10f64.powf(places.unsigned_abs() as f64);
    let rounded = if places < 0 { (value / unit).round() * unit } else { (value * unit).round() / unit };
    Ok(match rounded.is_finite() {
        true => rounded,
        false if places < 0 && value.is_finite() => 0.0,
        false => value,
    })
}

/// Removes the error of float arithmetic from a result that is known to have `places` decimal places.
fn nearest_decimal(value: f64, places: i64) -> Outcome<f64> {
    let unit = 10f64.powi(places as i32);
    // Adding zero turns -0 into 0.
    Ok(if (value * unit).abs() < EXACT_FLOATS { (value * unit).round() / unit + 0.0 } else { value })
}

/// Skips nulls.
fn concat(given: &Arguments) -> Result<Series> {
    let parts = given.values.iter().map(Option::<&str>::reader).collect_vec();
    given.compute(None, |row| Ok(String::from_iter(parts.iter().filter_map(|part| part(row)))))
}

fn length(text: &str) -> i64 {
    text.chars().count() as i64
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn upper(character: char) -> char {
    if character == 'ß' { 'ẞ' } else { character.to_uppercase().exactly_one().unwrap_or(character) }
}

/// The first `count` characters, or all but the last `-count`.
fn left(text: &str, count: i64) -> Outcome<String> {
    Ok(text.chars().take(if count < 0 { length(text) + count } else { count }.max(0) as usize).collect())
}

/// The last `count` characters, or all but the first `-count`.
fn right(text: &str, count: i64) -> Outcome<String> {
    Ok(text
        .chars()
        .skip(if count < 0 { count.saturating_neg() } else { length(text) - count }.max(0) as usize)
        .collect())
}

/// In a pattern, `%` stands for any text and `_` for any one character.
fn is_like(text: &str, pattern: &str) -> bool {
    let (mut text, mut pattern) = (text.chars(), pattern.chars());
    // Where to start again, with the last `%` taking one more character.
    let mut retry = None;
    loop {
        match pattern.next() {
            Some('%') => retry = Some((text.clone(), pattern.clone())),
            wanted => match (wanted, text.next()) {
                (None, None) => return true,
                (Some(wanted), Some(found)) if wanted == '_' || wanted == found => {}
                _ => {
                    let Some((later_text, after_percent)) = &mut retry else { return false };
                    if later_text.next().is_none() {
                        return false;
                    }
                    (text, pattern) = (later_text.clone(), after_percent.clone());
                }
            },
        }
    }
}

fn list(given: &Arguments) -> Result<Series> {
    let items = given.values.iter().map(Option::<i64>::reader).collect_vec();
    given.compute(None, |row| Ok(Some(items.iter().map(|item| item(row)).collect_vec())))
}

/// Places count from 1, or from -1 at the end. One outside the list gives null.
fn item(list: Items, place: i64) -> Outcome<Option<i64>> {
    let before = if place < 0 { list.iter().len() as i64 + place } else { place - 1 };
    Ok(usize::try_from(before).ok().and_then(|before| list.iter().nth(before)?))
}

/// Nulls go last.
fn sort(given: &Arguments) -> Result<Series> {
    let (list, key) = (Items::reader(&given.values[0]), |item: Option<i64>| (item.is_none(), item));
    if (0..given.len).all(|row| list(row).iter().is_sorted_by_key(key)) {
        return Ok(given.values[0].clone());
    }
    given.map1(|list: Items| Ok(Some(list.iter().sorted_by_key(|&item| key(item)).collect_vec())))
}

/// An empty list lacks even a null.
fn contains(given: &Arguments) -> Result<Series> {
    let (list, wanted) = (Option::<Items>::reader(&given.values[0]), Option::<i64>::reader(&given.values[1]));
    let has = |row| match (list(row)?, wanted(row)) {
        (list, Some(wanted)) => Some(list.known().any(|item| item == wanted)),
        (list, None) => (list.iter().len() == 0).then_some(false),
    };
    given.compute(None, |row| Ok(has(row)))
}

/// Both ends are included, and nulls in the list are skipped.
fn tiles_between(given: &Arguments) -> Result<Series> {
    let (list, low, high) =
        (Items::reader(&given.values[0]), i64::reader(&given.values[1]), i64::reader(&given.values[2]));
    let count = |row| list(row).known().filter(|tile| (low(row)..=high(row)).contains(tile)).count() as i64;
    given.compute(given.validity(), |row| Ok(count(row)))
}

/// Skips nulls, but a list of nothing else gives null.
fn join(list: Items, separator: &str) -> Outcome<Option<String>> {
    Ok((list.iter().len() == 0 || list.known().next().is_some()).then(|| list.known().join(separator)))
}

fn sum(list: Items) -> Outcome<Option<i64>> {
    list.known().map(i128::from).sum1::<i128>().map(|sum| sum.try_into().map_err(|_| OVERFLOW)).transpose()
}
