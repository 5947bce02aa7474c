//! Numbers written with single-digit tiles: `44`, `.4`, `4.4`, `.(4)`.

use super::{Domain, Fault, Fraction, Number, Operator, OperatorSet};
use crate::arithmetic::settings::Order;
use crate::arithmetic::tile::{MAX_HAND, Tile};
use std::fmt;

/// Digits, some of them after a point, and the last of those perhaps recurring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    digits: [u8; MAX_HAND],
    shape: Shape,
}

/// How many digits stand before the point, after it, and in the recurring block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Shape {
    whole: u8,
    fixed: u8,
    recurring: u8,
}

impl Shape {
    fn len(self) -> usize {
        (self.whole + self.fixed + self.recurring).into()
    }

    fn operators(self) -> OperatorSet {
        let needs = [
            (Operator::Concat, self.len() > 1),
            (Operator::Decimal, self.fixed > 0),
            (Operator::Repeating, self.recurring > 0),
        ];
        needs.into_iter().filter(|&(_, needed)| needed).map(|(operator, _)| operator).collect()
    }

    /// The shapes that `ops` allow for these tiles. A bare tile is no literal.
    fn all(tiles: &[Tile], ops: OperatorSet) -> impl Iterator<Item = Self> {
        let len = tiles.len() as u8;
        let possible = (len == 1 || ops.contains(Operator::Concat)) && tiles.iter().all(|tile| (0..10).contains(tile));
        let most = move |operator| if ops.contains(operator) { len } else { 0 };
        (0..=most(Operator::Decimal))
            .take_while(move |_| possible)
            .flat_map(move |fixed| {
                (0..=most(Operator::Repeating).min(len - fixed)).map(move |recurring| (fixed, recurring))
            })
            .map(move |(fixed, recurring)| Self { whole: len - fixed - recurring, fixed, recurring })
            .filter(move |shape| len > 1 || shape.whole == 0)
    }

    /// The recurring block's denominator, such as 99 for two digits. It is 1 if no digit recurs.
    fn nines(self) -> i64 {
        (10i64.pow(self.recurring.into()) - 1).max(1)
    }

    fn denominator(self) -> i64 {
        10i64.pow(self.fixed.into()) * self.nines()
    }

    fn filled(self, digits: [u8; MAX_HAND]) -> Option<Literal> {
        (self.whole == 0 || digits[0] != 0).then_some(Literal { digits, shape: self })
    }
}

impl Literal {
    /// `None` if there are no digits or more than a hand has, or a zero leads before the point.
    pub fn new(whole: &[u8], fixed: &[u8], recurring: &[u8]) -> Option<Self> {
        let joined = [whole, fixed, recurring].concat();
        if joined.is_empty() || joined.iter().any(|&digit| digit > 9) {
            return None;
        }
        let mut digits = [0; MAX_HAND];
        digits.get_mut(..joined.len())?.copy_from_slice(&joined);
        Shape { whole: whole.len() as u8, fixed: fixed.len() as u8, recurring: recurring.len() as u8 }.filled(digits)
    }

    /// The tiles that it spends, left to right.
    pub fn digits(&self) -> &[u8] {
        &self.digits[..self.shape.len()]
    }

    /// The operators that it needs.
    pub fn operators(&self) -> OperatorSet {
        self.shape.operators()
    }

    /// Its value, if the domain has it.
    pub fn value(&self, domain: Domain) -> Result<Number, Fault> {
        let read = |digits: &[u8]| digits.iter().fold(0, |number, &digit| number * 10 + i64::from(digit));
        let (head, block) = self.digits().split_at((self.shape.whole + self.shape.fixed).into());
        let value = Fraction::new(read(head) * self.shape.nines() + read(block), self.shape.denominator());
        domain.admit(value.ok_or(Fault::OverCap)?.into())
    }

    /// The weight of its operators, `concat` counting once for each join.
    pub(crate) fn weight(&self) -> u32 {
        let joins = self.shape.len() as u32 - 1;
        self.operators().iter().map(|op| op.weight() * if op == Operator::Concat { joins } else { 1 }).sum()
    }

    /// Visits every literal that spends exactly `tiles`, until `visit` fails. In free order the tiles are ascending.
    pub(crate) fn each<E>(
        tiles: &[Tile],
        ops: OperatorSet,
        order: Order,
        mut visit: impl FnMut(Self) -> Result<(), E>,
    ) -> Result<(), E> {
        for shape in Shape::all(tiles, ops) {
            let mut digits = std::array::from_fn(|at| tiles.get(at).map_or(0, |&tile| tile as u8));
            loop {
                shape.filled(digits).map_or(Ok(()), &mut visit)?;
                if order == Order::Fixed || !next_permutation(&mut digits[..tiles.len()]) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The literals that spend exactly `tiles` and are worth `value`. In free order the tiles are ascending.
    pub(crate) fn worth(value: Fraction, tiles: &[Tile], ops: OperatorSet, order: Order) -> Vec<Self> {
        let mut found = Vec::new();
        if value.numerator() < 0 {
            return found;
        }
        for shape in Shape::all(tiles, ops).filter(|shape| shape.denominator() % value.denominator() == 0) {
            let Some(scaled) = value.numerator().checked_mul(shape.denominator() / value.denominator()) else {
                continue;
            };
            let (head, block) = (scaled / shape.nines(), scaled % shape.nines());
            // 1 is both 1.(0) and .(9).
            let nines = (shape.recurring > 0 && block == 0 && head > 0).then_some((head - 1, shape.nines()));
            for (head, block) in [(head, block)].into_iter().chain(nines) {
                let mut rest = head.saturating_mul(10i64.pow(shape.recurring.into())).saturating_add(block);
                let mut digits = [0; MAX_HAND];
                for digit in digits[..tiles.len()].iter_mut().rev() {
                    (*digit, rest) = ((rest % 10) as u8, rest / 10);
                }
                let mut spent = digits;
                if order == Order::Free {
                    spent[..tiles.len()].sort_unstable();
                }
                if rest == 0 && tiles.iter().zip(spent).all(|(&tile, digit)| tile == i64::from(digit)) {
                    found.extend(shape.filled(digits));
                }
            }
        }
        found
    }
}

/// Steps to the next arrangement in lexicographic order, if there is one. Equal digits cause no repeats.
fn next_permutation(digits: &mut [u8]) -> bool {
    let Some(pivot) = digits.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    digits[pivot + 1..].reverse();
    let successor = pivot + 1 + digits[pivot + 1..].partition_point(|&digit| digit <= digits[pivot]);
    digits.swap(pivot, successor);
    true
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shape { whole, fixed, recurring } = self.shape;
        for (at, digit) in (0..).zip(self.digits()) {
            let point = if at == whole { "." } else { "" };
            let bracket = if at == whole + fixed { "(" } else { "" };
            write!(f, "{point}{bracket}{digit}")?;
        }
        f.write_str(if recurring > 0 { ")" } else { "" })
    }
}
