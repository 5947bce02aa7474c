//! The plain way to find a hand's targets, for tests and `verify`. It shares no arithmetic with the fast code.
//!
//! Every subset of the tiles gets the set of all its values: its literals, every operator on every way to
//! split it in two, and then unary operators until nothing new appears.

mod real;

use crate::arithmetic::tile::parts;
use crate::operators::Operator::{self, *};
use crate::rules::{Arithmetic, Brackets, Hand, Numbers, Order, TargetRange, Tile, Use};
use itertools::{Itertools, iproduct};
use num_bigint::BigInt;
use num_integer::Roots;
use num_rational::Ratio;
use num_traits::{CheckedMul, Signed, ToPrimitive, checked_pow};
use rustc_hash::FxHashSet;
use std::hash::Hash;

/// An integer type that is wide enough for the hand.
trait Wide: Clone + Hash + Roots + Signed + CheckedMul + ToPrimitive + From<i64> {}
impl<T: Clone + Hash + Roots + Signed + CheckedMul + ToPrimitive + From<i64>> Wide for T {}

/// A numerator and a positive denominator, in lowest terms.
type Value<T> = (T, T);

/// The bitmap of `hand`.
pub fn reach(hand: &Hand, targets: TargetRange, arithmetic: &Arithmetic) -> Vec<u8> {
    reach_within(hand, targets, arithmetic, u64::MAX).expect("no memory holds that many values")
}

/// The same, unless the values take more than `bytes`.
pub(crate) fn reach_within(hand: &Hand, targets: TargetRange, arithmetic: &Arithmetic, bytes: u64) -> Option<Vec<u8>> {
    // Under the four operations, |numerator| + denominator is at most this product.
    let bound: BigInt = hand.iter().map(|tile| BigInt::from(parts(*tile).0 + parts(*tile).1)).product();
    match bound.bits() {
        _ if arithmetic.numbers == Numbers::Real && !arithmetic.ops.is_basic() => {
            let leaf = |(n, d): Value<BigInt>| (Ratio::new_raw(n, d), 1);
            let binary = |op, a: &_, b: &_| real::binary(op, a, b, arithmetic);
            let integer = |x: &real::Root| x.0.numer().to_i64().filter(|_| x.0.is_integer() && x.1 == 1);
            let unary = |op, a: &_| real::unary(op, a, arithmetic);
            reach_by(hand, targets, arithmetic, bytes / 256, (leaf, binary, unary, integer))
        }
        ..63 if arithmetic.ops.is_basic() => reach_in::<i64>(hand, targets, arithmetic, bytes / 16),
        bits if bits < 127 || arithmetic.cap().is_some() => reach_in::<i128>(hand, targets, arithmetic, bytes / 32),
        bits => reach_in::<BigInt>(hand, targets, arithmetic, bytes / (128 + bits / 4)),
    }
}

fn reach_in<T: Wide>(hand: &[Tile], targets: TargetRange, rules: &Arithmetic, room: u64) -> Option<Vec<u8>> {
    let of_two = |op, a: &Value<T>, b: &Value<T>| step(binary(op, a.clone(), b.clone())?, rules);
    let of_one = |op, a: &Value<T>| step(unary(op, a.clone())?, rules);
    let integer = |value: &Value<T>| value.0.to_i64().filter(|_| value.1.is_one());
    reach_by(hand, targets, rules, room, (|value| value, of_two, of_one, integer))
}

/// The recurrence, for any kind of value that can be made from a fraction, from two values and from one.
fn reach_by<T: Wide, V: Clone + Eq + Hash, Results: IntoIterator<Item = V>>(
    hand: &[Tile],
    targets: TargetRange,
    rules: &Arithmetic,
    mut room: u64,
    (leaf, of_two, of_one, integer): (
        impl Fn(Value<T>) -> V,
        impl Fn(Operator, &V, &V) -> Results,
        impl Fn(Operator, &V) -> Option<V>,
        impl Fn(&V) -> Option<i64>,
    ),
) -> Option<Vec<u8>> {
    // `room` counts values. A set that is growing takes up to five times its values' own memory.
    let fits = |found: &FxHashSet<_>, room: u64| (5 * found.len() as u64 <= room).then_some(());
    let allowed = |operators: &[Operator]| operators.iter().copied().filter(|&op| rules.ops.contains(op)).collect_vec();
    let binaries = allowed(&[Add, Sub, Mul, Div, Pow, Root]);
    let unaries = allowed(&[Sqrt, Factorial, DoubleFactorial, Subfactorial, Gamma, Percent, Square, Neg]);
    let unaries = [unaries, allowed(&Operator::ALL[TripleFactorial as usize..])].concat();
    let mut bitmap = vec![0; targets.bitmap_bytes()];
    let whole_hand = (1usize << hand.len()) - 1;
    let mut values: Vec<Vec<(V, u8)>> = vec![vec![]];
    // Each value comes with how tightly its last operator binds. That matters only where there are no brackets.
    let binding = |last: Option<Operator>| match last {
        _ if rules.brackets == Brackets::Yes => 0,
        Some(Add | Sub) => 1,
        Some(Mul | Div) => 2,
        Some(Pow | Root | Neg) => 3,
        _ => 4,
    };
    let binds = |op: Operator, left: u8, right: u8| match binding(Some(op)) {
        0 => true,
        3 => left > 3 && right >= 3,
        own => left >= own && right > own,
    };
    for subset in 1..=whole_hand {
        let tiles = (0..hand.len()).filter(|at| subset >> at & 1 == 1).map(|at| hand[at]).collect_vec();
        let mut found: FxHashSet<_> = literals(&tiles, rules)
            .into_iter()
            .filter_map(|raw| step(raw, rules))
            .map(|value| (leaf(value), binding(None)))
            .collect();
        if let [tile] = tiles[..] {
            found.insert((leaf((parts(tile).0.into(), parts(tile).1.into())), binding(None)));
        }
        for left in (1..subset).filter(|left| left & subset == *left) {
            let right = subset - left;
            if rules.order != Order::Fixed || left.ilog2() < right.trailing_zeros() {
                for (a, b) in iproduct!(&values[left], &values[right]) {
                    for &op in binaries.iter().filter(|&&op| binds(op, a.1, b.1)) {
                        found.extend(of_two(op, &a.0, &b.0).into_iter().map(|value| (value, binding(Some(op)))));
                    }
                    fits(&found, room)?;
                }
            }
        }
        let mut fresh = found.iter().cloned().collect_vec();
        while let Some(a) = fresh.pop() {
            let results = unaries
                .iter()
                .filter(|&&op| a.1 >= binding(Some(op)))
                .filter_map(|&op| Some((of_one(op, &a.0)?, binding(Some(op)))));
            fresh.extend(results.filter(|value| found.insert(value.clone())));
            fits(&found, room)?;
        }
        if subset == whole_hand || rules.usage == Use::Any {
            let integers = found.iter().filter_map(|value| integer(&value.0));
            integers.filter_map(|value| targets.bit_of(value)).for_each(|bit| bitmap[bit / 8] |= 1 << (bit % 8));
        }
        room = room.checked_sub(found.len() as u64)?;
        values.push(found.into_iter().collect());
    }
    Some(bitmap)
}

/// A quotient in lowest terms, if the rules allow it as a step.
fn step<T: Wide>((n, d): (T, T), rules: &Arithmetic) -> Option<Value<T>> {
    let (n, d) = match rules.numbers {
        _ if d.is_zero() => return None,
        _ if d.is_one() => (n, d),
        Numbers::Rational | Numbers::Real => Ratio::new(n, d).into_raw(),
        _ if n.is_multiple_of(&d) => (n / d, T::one()),
        _ => return None,
    };
    let signed = match rules.numbers {
        Numbers::Natural => n.is_positive(),
        Numbers::Whole => !n.is_negative(),
        _ => true,
    };
    let capped = rules.cap().is_none_or(|cap| n.abs().max(d.clone()) <= (cap.get() as i64).into());
    (signed && capped).then_some((n, d))
}

fn binary<T: Wide>(operator: Operator, (p, q): Value<T>, (r, s): Value<T>) -> Option<(T, T)> {
    match operator {
        Add => Some((p * s.clone() + r * q.clone(), q * s)),
        Sub => Some((p * s.clone() - r * q.clone(), q * s)),
        Mul => Some((p * r, q * s)),
        Div => Some((p * s, q * r)),
        Root if p.is_zero() => None,
        Root => binary(Pow, (r, s), (q * p.signum(), p.abs())),
        _ if (p.is_zero() && !r.is_positive()) || (p.is_negative() && s.is_even()) => None,
        _ => {
            let raise = |x: T| {
                let index = if x.abs() <= T::one() { 1 } else { s.to_u32().filter(|&index| index < 64)? };
                let root =
                    Some(x.nth_root(index)).filter(|root| checked_pow(root.clone(), index as usize) == Some(x))?;
                checked_pow(root, r.abs().to_usize()?)
            };
            if r.is_negative() { Some((raise(q)?, raise(p)?)) } else { Some((raise(p)?, raise(q)?)) }
        }
    }
}

fn unary<T: Wide>(operator: Operator, a: Value<T>) -> Option<(T, T)> {
    let n = a.0.to_i64().filter(|n| a.1.is_one() && (0..200).contains(n));
    let product = |last: i64, stride| (1..=last).rev().step_by(stride).try_fold(1i64, i64::checked_mul);
    let whole = match operator {
        Sqrt => return binary(Pow, a, (T::one(), 2.into())),
        Percent => return binary(Div, a, (100.into(), T::one())),
        Square => return binary(Mul, a.clone(), a),
        Neg => return Some((-a.0, a.1)),
        Factorial => product(n?, 1),
        Gamma => product(n.filter(|&n| n > 0)? - 1, 1),
        Subfactorial => (1..=n?).try_fold(1i64, |last, k| Some(last.checked_mul(k)? + 1 - k % 2 * 2)),
        _ => product(n?, real::exclamation_marks(operator)),
    };
    Some((whole?.into(), T::one()))
}

/// The numbers that can be written with all of `tiles` as digits.
fn literals<T: Wide>(tiles: &[Tile], rules: &Arithmetic) -> Vec<(T, T)> {
    let len = tiles.len();
    if tiles.iter().any(|tile| !(0..=9).contains(tile)) || (len > 1 && !rules.ops.contains(Concat)) {
        return vec![];
    }
    let read = |digits: &[Tile]| digits.iter().fold(0, |number, digit| number * 10 + digit);
    let orders = tiles.iter().copied().permutations(len).take(if rules.order == Order::Fixed { 1 } else { usize::MAX });
    iproduct!(orders, 0..=len, 0..=len)
        .filter(|(digits, point, block)| point <= block && (*point == 0 || digits[0] != 0))
        .filter(|&(_, point, block)| point == block || rules.ops.contains(Decimal))
        .filter(|&(_, _, block)| block == len || rules.ops.contains(Repeating))
        .map(|(digits, point, block)| {
            let shift = |to: usize| 10i64.pow((to - point) as u32);
            match block == len {
                true => (read(&digits).into(), shift(len).into()),
                false => ((read(&digits) - read(&digits[..block])).into(), (shift(len) - shift(block)).into()),
            }
        })
        .collect()
}
