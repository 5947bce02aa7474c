//! The exhaustive engine: hands of up to four tiles under the four operations, which come by the million.
//!
//! Such a hand has under two thousand expressions without negative steps, and a positive target needs no other. Trying
//! them all, with fractions left unreduced and nothing hashed, is faster than a search. One pass gives the nearest
//! value and all its solutions.

use super::cost::Cost;
use super::form::Form;
use super::sub_hands::{Split, SubHands, TileSets};
use crate::arithmetic::tile::is_fraction;
use crate::expression::Expression;
use crate::operators::{Fraction, Operator};
use crate::rules::{Arithmetic, Numbers, Tile, Use};
use itertools::Itertools;
use std::cell::Cell;
use std::ops::Range;

const MOST_TILES: usize = 4;

/// The terms of four tiles, six pairs and four triples, and room for one that is written and not kept.
const MOST_TERMS: usize = 4 + 6 * 5 + 4 * (3 * 5 * 5) + 1;

/// Whether a hand is small enough, and none of its unreduced fractions can overflow.
pub fn can_list(hand: &[Tile]) -> bool {
    // This product bounds the sum of a numerator and its denominator.
    hand.len() <= MOST_TILES
        && hand
            .iter()
            .try_fold(1i64, |bound, tile| bound.checked_mul(tile + 1).filter(|_| !is_fraction(*tile)))
            .is_some()
}

/// An expression and its value. A tile has no step.
#[derive(Clone, Copy, Debug, Default)]
struct Term {
    numerator: u64,
    denominator: u64,
    /// The last operator, and its operands' places among the terms.
    step: Option<(Operator, u16, u16)>,
}

impl Term {
    #[inline(always)]
    fn is_integer(self) -> bool {
        self.numerator.is_multiple_of(self.denominator)
    }
}

/// For each sub-hand: the places of its terms.
type Places = [Range<usize>; 1 << MOST_TILES];

/// The memory for one puzzle after another.
#[derive(Debug, Default)]
pub struct ExhaustiveEngine {
    hand: SubHands,
    /// The expressions of the proper sub-hands, or of a lone tile. Those past the last sub-hand's are left over.
    terms: Vec<Term>,
    /// Their values, rounded.
    rounded: Vec<f64>,
    /// The expressions for the nearest value, each with its number of tiles.
    hits: Vec<(usize, Term)>,
}

/// The nearest integer to a target that a hand makes, with every expression for it.
pub struct Nearest<'a> {
    /// The integer: of two, the lower.
    pub value: i64,
    terms: &'a [Term],
    hits: &'a [(usize, Term)],
}

/// Visits each step that is not negative on two terms, each after its place. A division by zero has the denominator 0.
#[inline(always)]
fn steps((large, a): (usize, Term), (small, b): (usize, Term), mut visit: impl FnMut(Term)) {
    let (p, q, common) = (a.numerator * b.denominator, b.numerator * a.denominator, a.denominator * b.denominator);
    let (forwards, backwards) = ((large as u16, small as u16), (small as u16, large as u16));
    let term = |numerator, denominator, operator, (left, right)| Term {
        numerator,
        denominator,
        step: Some((operator, left, right)),
    };
    visit(term(p + q, common, Operator::Add, forwards));
    visit(term(p.abs_diff(q), common, Operator::Sub, if p >= q { forwards } else { backwards }));
    visit(term(a.numerator * b.numerator, common, Operator::Mul, forwards));
    visit(term(p, q, Operator::Div, forwards));
    visit(term(q, p, Operator::Div, backwards));
}

/// Whether a step on two rounded values may land within `distance` of the target. Only such steps need exact work.
///
/// Each rounding errs by at most 2^-53 of a number no larger than `target + distance + a + b`, and there are about ten.
/// The margin is hundreds of times their sum, so no step that is near enough is passed over.
#[inline(always)]
fn may_be_near(a: f64, b: f64, target: f64, distance: f64) -> bool {
    let reach = distance + 1e-12 * (target + distance + a + b);
    let is_near = |numerator: f64, denominator: f64| (numerator - target * denominator).abs() <= reach * denominator;
    is_near(a + b, 1.0) | is_near((a - b).abs(), 1.0) | is_near(a * b, 1.0) | is_near(a, b) | is_near(b, a)
}

/// Visits the places of each term of a split's larger side and each of its smaller side.
#[inline(always)]
fn for_pairs(places: &Places, splits: impl Iterator<Item = Split>, mut visit: impl FnMut(usize, usize)) {
    for split in splits {
        for small in places[split.small].clone() {
            places[split.large].clone().for_each(|large| visit(large, small));
        }
    }
}

impl ExhaustiveEngine {
    /// Tries every expression of a hand that it [can list](can_list), for a positive target.
    pub fn nearest(&mut self, tiles: &[Tile], target: i64, rules: &Arithmetic) -> Nearest<'_> {
        let least = u64::from(rules.numbers == Numbers::Natural);
        self.hand.load(tiles);
        let places = self.list_sub_hands(least, rules.numbers >= Numbers::Rational);
        let Self { hand, terms, rounded, hits } = self;
        rounded.clear();
        let listed = &terms[..places.iter().map(|places| places.end).max().unwrap_or(0)];
        rounded.extend(listed.iter().map(|term| term.numerator as i64 as f64 / term.denominator as i64 as f64));
        hits.clear();
        let distance = Cell::new(u64::MAX as f64);
        // The nearest integer so far, and any that could replace it, are within `low..=low + width`.
        let (target, mut nearest, mut low, mut width) = (target as u64, u64::MAX, least, u64::MAX - 1);
        let mut consider = |tiles: u32, term: Term| {
            let (numerator, denominator) = (u128::from(term.numerator), u128::from(term.denominator));
            let is_far = numerator.wrapping_sub(u128::from(low) * denominator) > u128::from(width) * denominator;
            if is_far || term.denominator == 0 || !term.is_integer() {
                return;
            }
            let value = term.numerator / term.denominator;
            if (value.abs_diff(target), value) < (nearest.abs_diff(target), nearest) {
                low = target.saturating_sub(value.abs_diff(target)).max(least);
                (nearest, width) = (value, target + value.abs_diff(target) - low);
                distance.set(value.abs_diff(target) as f64);
                hits.clear();
            }
            if value == nearest {
                hits.push((tiles as usize, term));
            }
        };
        let whole = hand.whole();
        for sub in (1..=whole).filter(|&sub| sub == whole || rules.usage == Use::Any) {
            terms[places[sub].clone()].iter().for_each(|&term| consider(sub.count_ones(), term));
        }
        // Of equally simple expressions the first is given, so this order is part of every answer.
        for_pairs(&places, hand.splits(whole).sorted_unstable_by_key(|split| split.small), |large, small| {
            if may_be_near(rounded[large], rounded[small], target as f64, distance.get()) {
                steps((large, terms[large]), (small, terms[small]), |term| consider(whole.count_ones(), term));
            }
        });
        Nearest { value: nearest as i64, terms, hits }
    }

    /// Lists the terms of each proper sub-hand, or of a lone tile. None has a value below `least`.
    fn list_sub_hands(&mut self, least: u64, allows_fractions: bool) -> Places {
        let Self { hand, terms, .. } = self;
        terms.resize(MOST_TERMS, Term::default());
        let (terms, mut places, mut end) = (&mut terms[..], Places::default(), 0);
        for sub in 1..hand.whole().max(2) {
            if !hand.is_name(sub) {
                continue;
            }
            let start = end;
            if sub.is_power_of_two() {
                terms[end] = Term { numerator: hand.tiles(sub)[0] as u64, denominator: 1, step: None };
                end += 1;
            }
            for_pairs(&places, hand.splits(sub), |large, small| {
                // All five results are written, and only the valid ones are counted, so that there is no branch.
                steps((large, terms[large]), (small, terms[small]), |term| {
                    terms[end] = term;
                    let is_valid = term.denominator != 0 && term.numerator >= least;
                    end += usize::from(is_valid && (allows_fractions || term.is_integer()));
                });
            });
            places[sub] = start..end;
        }
        places
    }
}

impl Nearest<'_> {
    /// The simplest expression.
    pub fn simplest(&self) -> Expression {
        let add_step = |term: Term, operator: Operator, a: Cost, b: Cost| {
            let value = Fraction::new(term.numerator as i64, term.denominator as i64);
            a.plus(b).plus(Cost::step(operator.weight(), &value.expect("the numerator is not negative").into()))
        };
        let cost = |&&(tiles, term): &&(usize, Term)| (tiles, self.fold(term, &|_| Cost::ZERO, &add_step));
        let &(_, term) = self.hits.iter().min_by_key(cost).expect("every hand makes its sum");
        self.fold(term, &Expression::Tile, &|_, operator, a, b| Expression::binary(operator, a, b))
    }

    /// The tiles of each distinct solution.
    pub fn solutions_tiles(&self) -> TileSets {
        let of_tile = |tile| Form::of(&Expression::Tile(tile));
        let form = |term: Term| self.fold(term, &of_tile, &|_, operator, a, b| a.binary(operator, b));
        let forms = self.hits.iter().map(|&(_, term)| (form(term), term)).sorted_unstable_by_key(|hit| hit.0);
        let tiles = |term| self.fold(term, &|tile| vec![tile], &|_, _, a, b| itertools::concat([a, b]));
        forms.dedup_by(|a, b| a.0 == b.0).map(|(_, term)| (tiles(term), 1)).collect()
    }

    /// Whether every expression divides.
    pub fn needs_division(&self) -> bool {
        self.each_has_step(|_, operator| operator == Operator::Div)
    }

    /// Whether every expression has a step that is no integer.
    pub fn needs_fraction(&self) -> bool {
        self.each_has_step(|term, _| !term.is_integer())
    }

    fn each_has_step(&self, test: impl Fn(Term, Operator) -> bool) -> bool {
        let step = |term, operator, a, b| a || b || test(term, operator);
        self.hits.iter().all(|&(_, term)| self.fold(term, &|_| false, &step))
    }

    /// Folds an expression from its tiles up.
    fn fold<T>(&self, term: Term, tile: &impl Fn(Tile) -> T, step: &impl Fn(Term, Operator, T, T) -> T) -> T {
        let Some((operator, left, right)) = term.step else { return tile(term.numerator as Tile) };
        let [left, right] = [left, right].map(|at| self.fold(self.terms[usize::from(at)], tile, step));
        step(term, operator, left, right)
    }
}
