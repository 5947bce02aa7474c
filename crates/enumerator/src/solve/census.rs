//! Hands of up to four tiles under the four operations, which come by the million.
//!
//! Such a hand has under two thousand expressions without negative steps. Trying them all, with fractions left
//! unreduced and nothing hashed, is faster than a search, and one pass gives the nearest value and all its solutions.

use super::form::Form;
use crate::exact::Cost;
use crate::expression::Expression;
use crate::operators::{Fraction, Operator, OperatorSet};
use crate::rules::{Arithmetic, Numbers, Order, Tile, Use};
use std::ops::Range;

const MOST_TILES: usize = 4;

/// An expression and its value. A tile has no step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    numerator: u64,
    denominator: u64,
    /// The last operator, and its operands' places among the terms.
    step: Option<(Operator, u16, u16)>,
}

#[derive(Debug, Default)]
pub(super) struct Census {
    /// The expressions of the proper sub-hands, or of a lone tile.
    terms: Vec<Term>,
    /// The nearest integer to the target: of two, the lower.
    pub nearest: u64,
    /// Its expressions, each with its number of tiles.
    pub hits: Vec<(usize, Term)>,
}

/// Visits each step on two terms that is not negative, with a denominator that is zero for a division by zero.
#[inline(always)]
fn steps(terms: &[Term], large: usize, small: usize, mut visit: impl FnMut(Term)) {
    let (a, b) = (terms[large], terms[small]);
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

/// The pairs of places that split `sub`, the side with more or larger tiles first.
#[inline(always)]
fn for_pairs(places: &[Range<usize>], sub: usize, mut visit: impl FnMut(usize, usize)) {
    let rank = |side: usize| (side.count_ones(), side);
    for small in (1..sub).filter(|&small| small & sub == small && rank(small) < rank(sub - small)) {
        for b in places[small].clone() {
            places[sub - small].clone().for_each(|a| visit(a, b));
        }
    }
}

impl Census {
    /// Counts a puzzle's expressions, if it is of this kind. A positive target never needs a negative step.
    pub fn take(&mut self, hand: &[Tile], target: i64, rules: &Arithmetic) -> bool {
        // This bounds the sum of a numerator and its denominator, reduced or not.
        let bound = || hand.iter().try_fold(1i64, |bound, tile| bound.checked_mul(tile + 1));
        let is_plain = rules.ops == OperatorSet::BASIC && rules.order == Order::Free && rules.max_value.is_none();
        if !is_plain || hand.len() > MOST_TILES || target <= 0 || bound().is_none() {
            return false;
        }
        let mut tiles = [Tile::MAX; MOST_TILES];
        tiles[..hand.len()].copy_from_slice(hand);
        tiles.sort_unstable();
        let (whole, least) = ((1 << hand.len()) - 1, u64::from(rules.numbers == Numbers::Natural));
        let Self { terms, nearest, hits } = self;
        terms.clear();
        let mut places = [const { 0..0 }; 1 << MOST_TILES];
        for sub in 1..whole.max(2) {
            let start = terms.len();
            if usize::is_power_of_two(sub) {
                terms.push(Term { numerator: tiles[sub.ilog2() as usize] as u64, denominator: 1, step: None });
            }
            for_pairs(&places, sub, |a, b| {
                let (mut made, mut count) = ([terms[a]; 5], 0);
                steps(terms, a, b, |term| {
                    made[count] = term;
                    let is_valid = term.denominator != 0 && term.numerator >= least;
                    count += usize::from(
                        is_valid
                            && (rules.numbers == Numbers::Rational || term.numerator.is_multiple_of(term.denominator)),
                    );
                });
                let end = terms.len() + count;
                terms.extend(made);
                terms.truncate(end);
            });
            places[sub] = start..terms.len();
        }
        hits.clear();
        // The nearest integer so far, and any that could replace it, are within `low..=low + width`.
        let (target, mut low, mut width) = (target as u64, least, u64::MAX - 1);
        *nearest = u64::MAX;
        let mut consider = |tiles: u32, term: Term| {
            let (numerator, denominator) = (u128::from(term.numerator), u128::from(term.denominator));
            if numerator.wrapping_sub(u128::from(low) * denominator) > u128::from(width) * denominator
                || term.denominator == 0
                || !term.numerator.is_multiple_of(term.denominator)
            {
                return;
            }
            let value = term.numerator / term.denominator;
            if (value.abs_diff(target), value) < (nearest.abs_diff(target), *nearest) {
                low = target.saturating_sub(value.abs_diff(target)).max(least);
                (*nearest, width) = (value, target + value.abs_diff(target) - low);
                hits.clear();
            }
            if value == *nearest {
                hits.push((tiles as usize, term));
            }
        };
        for sub in (1..=whole).filter(|&sub| sub == whole || rules.usage == Use::Any) {
            terms[places[sub].clone()].iter().for_each(|&term| consider(sub.count_ones(), term));
        }
        for_pairs(&places, whole, |a, b| {
            steps(
                terms,
                a,
                b,
                #[inline(always)]
                |term| consider(whole.count_ones(), term),
            )
        });
        true
    }

    /// Folds an expression from its tiles up.
    fn fold<T>(&self, term: Term, tile: &impl Fn(Tile) -> T, step: &impl Fn(Term, Operator, T, T) -> T) -> T {
        let Some((operator, left, right)) = term.step else { return tile(term.numerator as Tile) };
        let [left, right] = [left, right].map(|at| self.fold(self.terms[usize::from(at)], tile, step));
        step(term, operator, left, right)
    }

    /// Whether any step passes `test`, which gets its operator and whether it gives an integer.
    pub fn has_step(&self, term: Term, test: impl Fn(Operator, bool) -> bool) -> bool {
        self.fold(term, &|_| false, &|term, operator, a, b| {
            a || b || test(operator, term.numerator.is_multiple_of(term.denominator))
        })
    }

    pub fn form(&self, term: Term) -> Form {
        self.fold(term, &|tile| Form::of(&Expression::Tile(tile)), &|_, operator, a, b| a.binary(operator, b))
    }

    /// The simplest of the hits.
    pub fn simplest(&self) -> Option<Expression> {
        let add_step = |term: Term, operator: Operator, a: Cost, b: Cost| {
            let value =
                Fraction::new(term.numerator as i64, term.denominator as i64).expect("the numerator is not negative");
            a.plus(b).plus(Cost::step(operator.weight(), &value.into()))
        };
        let &(_, term) =
            self.hits.iter().min_by_key(|&&(tiles, term)| (tiles, self.fold(term, &|_| Cost::ZERO, &add_step)))?;
        Some(self.fold(term, &Expression::Tile, &|_, operator, a, b| Expression::binary(operator, a, b)))
    }
}
