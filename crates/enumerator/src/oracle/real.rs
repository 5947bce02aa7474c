//! The plain arithmetic of `numbers = real`: each result is written out in full, and then held against the manual's
//! list of the values that a search holds.

use crate::operators::Notation;
use crate::operators::Operator::{self, *};
use crate::rules::{Arithmetic, Brackets};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

/// A fraction and the lowest index that gives the value as a root of one. The fraction has the value's sign.
pub type Root = (BigRational, u32);

fn ratio(above: i64, below: i64) -> BigRational {
    BigRational::new(above.into(), below.into())
}

fn height(x: &BigRational) -> BigInt {
    x.numer().abs().max(x.denom().clone())
}

fn is_large(x: &Root) -> bool {
    height(&x.0) > 1_000_000_000_000_000_000_i64.into()
}

/// The value, if a step may have it. Only some operators `may_pass` the cap.
fn held(x: Root, may_pass: bool, rules: &Arithmetic) -> Option<Root> {
    let is_held = match rules.max_value {
        Some(cap) if height(&x.0) > cap.get().into() => false,
        _ if x.1 > 1 => height(&x.0) <= 2000.into(),
        _ if is_large(&x) => {
            let (mut times, mut n) = (x.0.numer().abs(), 1);
            while (&times % (n + 1_u32)).is_zero() {
                (times, n) = (times / (n + 1), n + 1);
            }
            may_pass && x.0.is_integer() && n <= 150 && times <= 1_000_000.into()
        }
        _ => true,
    };
    is_held.then_some(x)
}

/// `x^exponent`, if it is a root of index up to 4 and not hopelessly large.
fn power((x, index): &Root, exponent: &BigRational) -> Option<Root> {
    if (x.is_zero() && !exponent.is_positive()) || (x.is_negative() && exponent.denom().is_even()) {
        return None;
    }
    let sign = if exponent.numer().is_odd() || x.is_zero() { x.signum() } else { One::one() };
    if height(x).is_one() {
        return Some((sign, 1));
    }
    (1..=4).find_map(|lowest| {
        let exponent = exponent * ratio(lowest.into(), (*index).into());
        let below = exponent.denom().to_u32().filter(|&below| u64::from(below) <= height(x).bits())?;
        let above = exponent.numer().to_i32().filter(|above| above.unsigned_abs() < 64)?;
        let root = |n: &BigInt| Some(n.abs().nth_root(below)).filter(|root| Pow::pow(root, below) == n.abs());
        Some((BigRational::new_raw(root(x.numer())?, root(x.denom())?).pow(above) * &sign, lowest))
    })
}

fn product(a: &Root, b: &Root) -> Option<Root> {
    let index = a.1.lcm(&b.1);
    let raised = |x: &Root| x.0.abs().pow(index / x.1);
    let (size, lowest) =
        if index == 1 { (raised(a) * raised(b), 1) } else { power(&(raised(a) * raised(b), index), &One::one())? };
    Some((size * a.0.signum() * b.0.signum(), lowest))
}

fn quotient(a: &Root, b: &Root) -> Option<Root> {
    (!b.0.is_zero()).then(|| product(a, &(b.0.recip(), b.1)))?
}

fn sum(a: &Root, b: &Root) -> Option<Root> {
    match (a, b) {
        ((a, 1), (b, 1)) => Some((a + b, 1)),
        (other, (zero, _)) | ((zero, _), other) if zero.is_zero() => Some(other.clone()),
        _ => product(b, &(quotient(a, b).filter(|ratio| ratio.1 == 1)?.0 + BigInt::one(), 1)),
    }
}

/// The values of a step on two values. Those of a power include its square roots.
pub fn binary(operator: Operator, a: &Root, b: &Root, rules: &Arithmetic) -> Vec<Root> {
    let large = usize::from(is_large(a)) + usize::from(is_large(b));
    let result = match operator {
        _ if large > 0 && (operator > Div || a.1 > 1 || b.1 > 1) => None,
        Add => sum(a, b),
        Sub => sum(a, &(-&b.0, b.1)),
        Mul => product(a, b),
        Div => quotient(a, b),
        Pow if b.1 == 1 => {
            let has_roots = rules.ops.contains(Sqrt)
                && rules.max_value.is_none()
                && rules.brackets == Brackets::Yes
                && a.0.is_positive();
            let roots = (1..=16).take_while(|_| has_roots).filter_map(|roots| power(a, &(&b.0 * ratio(1, 1 << roots))));
            let all = roots.filter(|root| root.1 == 1).chain(power(a, &b.0));
            return all.filter_map(|x| held(x, false, rules)).collect();
        }
        Operator::Root if a.1 == 1 && !a.0.is_zero() => power(b, &a.0.recip()),
        _ => None,
    };
    Vec::from_iter(result.and_then(|x| held(x, operator <= Sub || (operator <= Div && large < 2), rules)))
}

pub fn exclamation_marks(operator: Operator) -> usize {
    let Notation::Postfix(marks) = operator.notation() else { unreachable!("it is a kind of factorial") };
    marks.len()
}

pub fn unary(operator: Operator, a: &Root, rules: &Arithmetic) -> Option<Root> {
    let n = a.0.to_integer().to_i64().filter(|n| a.0.is_integer() && a.1 == 1 && (0..200).contains(n));
    let whole = |n: BigInt| Some((n.into(), 1));
    let factors = |last: i64, stride| whole((1..=last).rev().step_by(stride).product());
    let result = match operator {
        Neg => Some((-&a.0, a.1)),
        _ if is_large(a) => None,
        Sqrt => power(a, &ratio(1, 2)),
        Square => product(a, a),
        Percent => product(a, &(ratio(1, 100), 1)),
        Factorial => factors(n?, 1),
        Gamma => factors(n.filter(|&n| n > 0)? - 1, 1),
        Subfactorial => whole((1..=n?).fold(BigInt::one(), |last, k| last * k + 1 - k % 2 * 2)),
        _ => factors(n?, exclamation_marks(operator)),
    };
    held(result?, matches!(operator, Neg | Factorial | Gamma), rules)
}
