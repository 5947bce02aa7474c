//! The nearest value to a target that is not reached.

use super::{Answer, Limit, SolveError, Solver};
use crate::exact::{Full, Store, SubHand};
use crate::operators::Operator;
use crate::rules::{Numbers, Tile};
use std::ops::RangeInclusive;

/// A miss is nearly always this close, and each integer on the way costs less than a list of them all.
const NEAR: u64 = 32;

/// How far to go on integer by integer, for a hand that has too many to list.
const FAR: u64 = 1 << 16;

/// The work of a nearest value, in turns of patience: enough to list the integers of seven tiles.
const TURNS: u64 = 6;

/// Eight different tiles have this many sub-hands. With more, a list of the integers is not worth starting.
const MOST_SUB_HANDS: usize = 255;

impl Solver {
    /// The simplest expression for `target`, or else for the nearest integer that the hand makes.
    pub fn answer(&mut self, hand: &[Tile], target: i64) -> Result<Answer, SolveError> {
        if self.takes_census(hand, target)? {
            return Ok(self.census_answer(target));
        }
        let miss = self.seek(hand, target)?;
        if miss.reached {
            return Ok(miss);
        }
        let (nearest, is_sure) = self.nearest_in_any_chain(target, miss.limit.is_none());
        let miss = Answer { limit: miss.limit.or((!is_sure).then_some(Limit::Nearest)), ..miss };
        Ok(match nearest {
            Some(Some(value)) => {
                let Answer { value, expression, .. } = self.seek(hand, value)?;
                Answer { value, expression, ..miss }
            }
            Some(None) => miss,
            None => self.answer_from_below(hand, miss)?,
        })
    }

    /// For a hand with too many values to list: its greatest by sums and products, if the target lies beyond that.
    /// Among integers, the four operations make nothing greater.
    fn answer_from_below(&mut self, hand: &[Tile], miss: Answer) -> Result<Answer, SolveError> {
        let rules = self.arithmetic;
        let unsure = Answer { limit: miss.limit.or(Some(Limit::Nearest)), ..miss.clone() };
        if !(rules.ops.contains(Operator::Add) && rules.ops.contains(Operator::Mul)) || rules.max_value.is_some() {
            return Ok(unsure);
        }
        let greatest = self.with_store(self.widest(false, self.first_chain()), 0, |store| Ok(store.greatest()));
        let Some(greatest) = greatest.ok().filter(|&greatest| greatest < miss.target) else { return Ok(unsure) };
        let Answer { value, expression, .. } = self.seek(hand, greatest)?;
        let is_nearest = rules.ops.is_basic() && rules.numbers != Numbers::Rational;
        Ok(Answer { value, expression, ..if is_nearest { miss } else { unsure } })
    }

    /// The nearest value, in ever longer unary chains if it `deepens`, and whether no longer one could come nearer.
    fn nearest_in_any_chain(&mut self, target: i64, deepens: bool) -> (Option<Option<i64>>, bool) {
        let (first, end) = (self.first_chain(), self.work + self.patience.turn * TURNS);
        let mut nearest = self.nearest(target, first);
        if first == 0 || !deepens || nearest.is_none() {
            return (nearest, true);
        }
        for chain in first..self.longest_chain {
            if matches!(self.with_store(self.widest(target < 0, chain), 0, |store| Ok(store.is_clipped)), Ok(false)) {
                return (nearest, true);
            }
            self.integers = [None, None];
            let deeper = (self.work < end).then(|| self.nearest(target, chain + 1)).flatten();
            self.integers = [None, None];
            let Some(deeper) = deeper else { break };
            nearest = Some(deeper);
        }
        (nearest, false)
    }

    /// `None` at a limit, and `Some(None)` for a hand that makes no integer of 64 bits.
    fn nearest(&mut self, target: i64, chain: u32) -> Option<Option<i64>> {
        let signed = target < 0;
        let (scope, work) = (self.widest(signed, chain), self.patience.turn * TURNS);
        let sizes = self.sizes();
        let subs = |store: &Store| sizes.clone().rev().flat_map(|size| store.sub_hands(size)).collect::<Vec<_>>();
        let walk = |solver: &mut Self, distances: RangeInclusive<u64>| {
            solver
                .with_store(scope, work, |store| first_made(store, &subs(store), target, distances.clone()))
                .ok()
                .flatten()
        };
        if !matches!(self.integers[usize::from(signed)], Some(Some(_)))
            && let Some(value) = walk(self, 1..=NEAR)
        {
            return Some(Some(value));
        }
        if self.integers[usize::from(signed)].is_none() {
            let listed = self.with_store(scope, work, |store| integers(store, &subs(store)));
            self.integers[usize::from(signed)] = Some(listed.ok().flatten());
        }
        let Some(Some(integers)) = &self.integers[usize::from(signed)] else { return walk(self, 1..=FAR).map(Some) };
        let above = integers.partition_point(|&value| value < target);
        let around = integers[above.saturating_sub(1)..].iter().take(2).copied();
        Some(around.min_by_key(|&value| (value.abs_diff(target), value.abs(), value < 0)))
    }
}

/// The first integer at one of these distances that a sub-hand makes, unless the store runs late first.
fn first_made(
    store: &mut Store,
    subs: &[SubHand],
    target: i64,
    distances: RangeInclusive<u64>,
) -> Result<Option<i64>, Full> {
    let inwards = if target > 0 { -1 } else { 1 };
    for offset in distances.flat_map(|distance| [distance as i64 * inwards, distance as i64 * -inwards]) {
        let Some(value) = target.checked_add(offset) else { continue };
        for &sub in subs {
            if store.makes(sub, &value.into())? {
                return Ok(Some(value));
            }
        }
        if store.is_late || store.work > store.deadline {
            break;
        }
    }
    Ok(None)
}

/// Every integer of the sub-hands, ascending, unless the store runs late.
fn integers(store: &mut Store, subs: &[SubHand]) -> Result<Option<Vec<i64>>, Full> {
    if store.sub_hand_count() > MOST_SUB_HANDS {
        return Ok(None);
    }
    let mut integers = Vec::new();
    for &sub in subs {
        if !store.require(sub)? {
            return Ok(None);
        }
        integers.extend(store.integers(sub));
    }
    integers.sort_unstable();
    integers.dedup();
    Ok(Some(integers))
}
