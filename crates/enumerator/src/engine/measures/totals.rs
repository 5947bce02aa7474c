//! From the tallies of a hand's sub-hands to the totals of each target.

use super::costs::{WEIGHTS, difficulty};
use super::recurrence::{Recurrence, TooLarge, Workspace};
use super::row::Row;
use super::table::ValueTable;
use super::tally::Tally;
use super::value::{Span, Value};
use crate::engine::exact::backward::Allowance;
use crate::engine::exact::sub_hands::SubHand;
use crate::rules::{MAX_HAND, TargetRange, Tile, Use};

/// Up to this many targets are quicker to work out one by one than together.
const FEW_TARGETS: usize = 4;

/// No sum that led to a count below this has lost a bit: one is at most `MAX_HAND` times the count, and below 2^53.
const MOST_SOLUTIONS: f64 = ((1 << 53) / MAX_HAND) as f64;

/// What the expressions for one target add up to.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub fewest_tiles: u32,
    /// These two mean something only where the recurrence [counts solutions](super::counts_solutions).
    pub solutions: f64,
    pub minimal_solutions: f64,
    pub largest_step: u64,
    weight: f64,
}

impl Totals {
    const NONE: Self =
        Self { fewest_tiles: u32::MAX, solutions: 0.0, minimal_solutions: 0.0, largest_step: u64::MAX, weight: 0.0 };

    #[inline]
    pub fn difficulty(&self) -> f64 {
        difficulty(self.weight)
    }

    /// Whether the counts are surely exact.
    #[inline]
    pub fn has_exact_counts(&self) -> bool {
        self.solutions < MOST_SOLUTIONS
    }
}

/// Visits the totals of each target that the hand reaches, ascending.
pub fn measure<V: Value>(
    workspace: &mut Workspace<V>,
    (hand, usage): (&[Tile], Use),
    targets: TargetRange,
    allowance: Allowance,
    mut visit: impl FnMut(i64, &Totals),
) -> Result<(), TooLarge> {
    let recurrence = workspace.load(hand, allowance)?;
    let (span, whole) = (Span { low: targets.low(), high: targets.high() }, (1 << hand.len()) - 1);
    let subs = if usage == Use::Any { &recurrence.shape.names[..] } else { &[whole] };
    let mut table = TotalsTable::new(&recurrence, usage);
    if targets.width() <= FEW_TARGETS && recurrence.grammar.ops.is_basic() {
        let stored = if hand.len() <= 4 { 2 } else { recurrence.size() / 2 + 1 };
        table.totals.reset(span.low, targets.width() as u64);
        for (&sub, target) in itertools::iproduct!(subs, targets.iter().map(V::from)) {
            if let Some(tally) = recurrence.tally(sub, &target, stored)? {
                table.add(sub, [(&target, &tally)].into_iter())?;
            }
        }
    } else {
        let top = recurrence.build(whole, Some(span))?;
        recurrence.spend(0, top.bytes())?;
        table.totals.reset(span.low, (targets.width() as u64).min(8 * top.values.len() as u64));
        for &sub in subs {
            let Row { values, tallies, .. } = if sub == whole { &top } else { recurrence.row(sub)? };
            let within = V::within(values, span);
            let entries = values[within.clone()].iter().zip(&tallies[within]);
            table.add(sub, entries.filter(|entry| span.holds(entry.0)))?;
        }
    }
    for (target, totals) in table.totals.entries().filter(|(_, totals)| totals.weight > 0.0) {
        // A target is no operand.
        let totals = Totals { weight: totals.weight / WEIGHTS.operand(target.integer()), ..*totals };
        target.integer().inspect(|&target| visit(target, &totals));
    }
    Ok(())
}

/// The totals so far of each target.
struct TotalsTable<'a, 'hand, V> {
    recurrence: &'a Recurrence<'hand, V>,
    totals: ValueTable<V, Totals>,
    /// For each slot of `totals`, a bit for each sub-hand that includes one which makes the target.
    includes_one: Vec<u64>,
    /// The words of those bits.
    words: usize,
}

impl<'a, 'hand, V: Value> TotalsTable<'a, 'hand, V> {
    fn new(recurrence: &'a Recurrence<'hand, V>, usage: Use) -> Self {
        let words = if usage == Use::Any { recurrence.shape.parts.len().div_ceil(64) } else { 1 };
        Self { recurrence, totals: ValueTable::new(Totals::NONE), includes_one: Vec::new(), words }
    }

    /// Adds the targets of a sub-hand, after those of all its own sub-hands.
    fn add<'e>(&mut self, sub: SubHand, entries: impl Iterator<Item = (&'e V, &'e Tally)>) -> Result<(), TooLarge>
    where
        V: 'e,
    {
        let Self { recurrence, totals, includes_one, words } = self;
        let (size, ways, words) = (sub.count_ones(), recurrence.shape.parts[sub].ways, *words);
        let slots = totals.slots.len() + entries.size_hint().1.unwrap_or(0);
        recurrence.admit(totals.bytes_with(slots - totals.slots.len()) + 2 * slots * words * size_of::<u64>())?;
        // A sub-hand's word is its high bits, and its place in the word the low six.
        let (own_word, supersets) = ((sub / 64) % words, supersets_in_word(sub));
        for (target, tally) in entries {
            let place = totals.place(target.clone());
            if includes_one.len() < (place + 1) * words {
                includes_one.resize(totals.slots.len() * words, 0);
            }
            let (totals, bits) = (&mut totals.slots[place], &mut includes_one[place * words..][..words]);
            let (solutions, is_minimal) = (tally.solutions(size), bits[own_word] >> (sub % 64) & 1 == 0);
            totals.fewest_tiles = totals.fewest_tiles.min(size);
            totals.solutions += solutions;
            totals.minimal_solutions += solutions * f64::from(is_minimal);
            totals.largest_step = totals.largest_step.min(tally.peak);
            totals.weight += tally.weight * ways;
            for (word, bits) in bits.iter_mut().enumerate().skip(own_word) {
                *bits |= if word & own_word == own_word { supersets } else { 0 };
            }
        }
        Ok(())
    }
}

/// A bit for each number below 64 that has all of the low six bits of `sub`.
fn supersets_in_word(sub: SubHand) -> u64 {
    (0..6)
        .fold(1 << (sub % 64), |found: u64, bit| if sub >> bit & 1 == 0 { found | found << (1 << bit) } else { found })
}
