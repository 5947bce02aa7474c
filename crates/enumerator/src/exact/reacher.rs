//! Bitmaps under any rules, for a run of hands that share sub-hands.

use super::cache::{Cache, Coverage};
use super::operand::{Halves, Operand, Pair, Regrouped, integers, new_integers, results};
use super::row::Row;
use super::sorted::Sorter;
use super::subhands::{Split, SubHands};
use super::{Cost, Full, Grammar, LimitError, Store, SubHand};
use crate::memory::Memory;
use crate::operators::{Fault, Fraction, Number, Operator, OperatorSet};
use crate::rules::{Arithmetic, TargetRange, Tile, Use};
use arrow_buffer::bit_util::set_bit;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The most that siblings keep of whole rows. This holds them all for six of 24 tiles.
const WHOLE_ROW_BYTES: usize = 800 << 20;

/// Rows of fewer tiles than this are so cheap, and so often wanted, that each reacher keeps its own.
const SHARED_FROM: usize = 4;

/// The most that siblings keep of short rows. A short row costs as much as the rest of a hand and serves a hand for
/// each tile of the pool, but far apart: this holds them all for six of 24 tiles.
const SHORT_ROW_BYTES: usize = 1200 << 20;

/// A row that takes more operations than this, and this many more for each missing target, loses to a descent.
const DESCENT_OPERATIONS: (usize, usize) = (1 << 21, 1 << 16);

/// With more targets missing than this, a descent for each loses to the whole hand's row.
const MOST_DESCENTS: usize = 1 << 16;

/// Sorted rows hold numerators up to this, so that a sum of two cannot overflow.
const LARGEST_HEIGHT: u64 = 1 << 61;

/// Sorted rows will not do for this hand: its values are too large or too many.
struct Unwieldy;

impl From<Full> for Unwieldy {
    fn from(_: Full) -> Self {
        Self
    }
}

fn lock(cache: &Mutex<Cache>) -> MutexGuard<'_, Cache> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Computes hands' bitmaps one after another. Keep one for each thread, and give it similar hands in a row.
///
/// ```
/// use reachmap_enumerator::{exact::Reacher, memory::Memory, rules::{Arithmetic, Numbers}};
///
/// let arithmetic = Arithmetic { numbers: Numbers::Rational, ..Arithmetic::default() };
/// let mut bitmap = [0];
/// Reacher::new(arithmetic, "24".parse()?, Memory::default()).reach(&[3, 3, 8, 8], &mut bitmap)?;
/// assert_eq!(bitmap, [1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Reacher {
    grammar: Grammar,
    usage: Use,
    targets: TargetRange,
    memory: Memory,
    hand: SubHands,
    small_rows: Cache,
    whole_rows: Arc<Mutex<Cache>>,
    /// Rows one tile short of a hand, which hold only what one more tile can turn into a target.
    short_rows: Arc<Mutex<Cache>>,
    /// The memory that the short rows leave to this reacher.
    room: usize,
    /// The largest tile that new rows allow for.
    largest_tile: Tile,
    /// Whether this hand's bitmap came with all that needs no fraction, and only fractions can add to it.
    head_start: bool,
    sorter: Sorter,
}

impl Reacher {
    /// A reacher that holds at most `memory`.
    pub fn new(arithmetic: Arithmetic, targets: TargetRange, memory: Memory) -> Self {
        Self {
            grammar: Grammar::new(&arithmetic, targets.low() < 0),
            usage: arithmetic.usage,
            targets,
            memory,
            hand: SubHands::default(),
            small_rows: Cache::default(),
            whole_rows: Arc::default(),
            short_rows: Arc::default(),
            room: 0,
            largest_tile: 0,
            head_start: false,
            sorter: Sorter::default(),
        }
    }

    /// Reachers for `threads` threads, which share `memory` and their costliest rows.
    pub fn siblings(arithmetic: Arithmetic, targets: TargetRange, memory: Memory, threads: usize) -> Vec<Self> {
        let (share, short_rows, whole_rows) =
            (Memory::from_bytes(memory.bytes() / threads as u64), Arc::default(), Arc::default());
        (0..threads)
            .map(|_| Self {
                short_rows: Arc::clone(&short_rows),
                whole_rows: Arc::clone(&whole_rows),
                ..Self::new(arithmetic, targets, share)
            })
            .collect()
    }

    /// Overwrites `bitmap` with the targets that `hand` reaches.
    pub fn reach(&mut self, hand: &[Tile], bitmap: &mut [u8]) -> Result<(), LimitError> {
        bitmap.fill(0);
        self.head_start = false;
        self.mark(hand, bitmap)
    }

    /// Completes a bitmap that holds the targets which the four operations make without fractions or negative numbers.
    pub(crate) fn extend(&mut self, hand: &[Tile], bitmap: &mut [u8]) -> Result<(), LimitError> {
        self.head_start = self.grammar.regroups() && self.targets.low() >= 0;
        if self.targets.first_gap(bitmap).is_none() { Ok(()) } else { self.mark(hand, bitmap) }
    }

    /// Has rows allow for tiles up to this one from the start, so that none is built again for a larger.
    pub(crate) fn expect_tile(&mut self, tile: Tile) {
        self.largest_tile = self.largest_tile.max(tile);
    }

    fn mark(&mut self, hand: &[Tile], bitmap: &mut [u8]) -> Result<(), LimitError> {
        self.hand.load(hand, self.grammar.order);
        let largest = hand.iter().copied().max().unwrap_or(0);
        if largest > self.largest_tile {
            self.largest_tile = largest + largest / 8;
        }
        // Half of the memory is for short rows, and the rest for whole rows and the one being built.
        let (memory, siblings) = (self.memory.bytes() as usize, Arc::strong_count(&self.short_rows));
        let short_bytes = lock(&self.short_rows).keep_within(SHORT_ROW_BYTES.min(memory / 2 * siblings));
        self.room = if siblings == 1 { memory - short_bytes } else { memory / 2 };
        self.room -= lock(&self.whole_rows).keep_within(WHOLE_ROW_BYTES.min(memory / 8 * siblings)) / siblings;
        self.small_rows.keep_within(WHOLE_ROW_BYTES.min(memory) / 8);
        let least_size = if self.usage == Use::Any { 1 } else { hand.len() };
        if self.ascend(least_size, bitmap).is_ok() {
            return Ok(());
        }
        self.small_rows.keep_within(0);
        if siblings == 1 {
            lock(&self.short_rows).keep_within(0);
            lock(&self.whole_rows).keep_within(0);
            self.room = memory;
        }
        self.sorter = Sorter::default();
        self.descend(hand, least_size, bitmap).map_err(|Full| LimitError::Memory(self.memory))
    }

    /// The cache for a row that siblings share.
    fn shared_rows(&self, tiles: usize, is_short: bool) -> Option<MutexGuard<'_, Cache>> {
        (is_short || tiles >= SHARED_FROM).then(|| lock(if is_short { &self.short_rows } else { &self.whole_rows }))
    }

    fn missing(&self, bitmap: &[u8]) -> usize {
        self.targets.width() - bitmap.iter().map(|byte| byte.count_ones() as usize).sum::<usize>()
    }

    /// Marks targets from sorted rows: the even splits first, since a full bitmap then spares the largest rows.
    fn ascend(&mut self, least_size: usize, bitmap: &mut [u8]) -> Result<(), Unwieldy> {
        let (whole, targets) = (self.hand.whole(), self.targets);
        let (least, greatest) = self.grammar.domain.integers();
        let span = (targets.first_gap(bitmap).unwrap_or(targets.high()).max(least), targets.high().min(greatest));
        let mark = |bitmap: &mut [u8], target: i64| set_bit(bitmap, (target - targets.low()) as usize);
        let mark_sub_hands = |reacher: &mut Self, size: usize, bitmap: &mut [u8]| {
            for sub in reacher.hand.of_size(size).collect::<Vec<_>>() {
                let row = reacher.operand(sub, bitmap)?;
                row.values.integers((targets.low(), targets.high()), &mut |target| mark(bitmap, target));
            }
            Ok::<_, Unwieldy>(targets.first_gap(bitmap).is_none())
        };
        let short_size = whole.count_ones() as usize - 1;
        for size in least_size..short_size {
            if mark_sub_hands(self, size, bitmap)? {
                return Ok(());
            }
        }
        let mut splits = Vec::new();
        self.hand.split(whole, &mut splits);
        // The integers that unary operators may yet turn into targets. They make no integer of a fraction.
        let mut seeds = Row::default();
        seeds.reset(self.room / 4);
        if whole == 1 || !self.grammar.ops.is_basic() {
            seeds.insert_leaves(&self.hand.tiles(whole), &self.grammar)?;
        }
        for split in splits.iter().rev() {
            let (small, large) = (self.operand(split.small, bitmap)?, self.operand(split.large, bitmap)?);
            let Grammar { unaries, domain, .. } = self.grammar;
            if unaries != OperatorSet::NONE {
                let mut fits = Ok(());
                integers(&self.grammar, &small, &large, split.sides, (least, greatest), &mut |integer| {
                    targets.bit_of(integer).into_iter().for_each(|bit| set_bit(bitmap, bit));
                    if fits.is_ok() && unaries.iter().any(|op| op.unary(&integer.into(), domain).is_ok()) {
                        fits = seeds.insert(integer.into(), Cost::ZERO).map(drop);
                    }
                });
                fits?;
            } else if span.0 <= span.1 {
                let pair = (small, large, split.sides);
                new_integers(&self.grammar, &pair, span, self.head_start, &mut |target| mark(bitmap, target));
            }
            if targets.first_gap(bitmap).is_none() {
                return Ok(());
            }
        }
        seeds.close(&self.grammar)?;
        let closed = seeds.entries().iter().filter_map(|(value, _)| targets.bit_of(value.to_integer()?));
        closed.for_each(|bit| set_bit(bitmap, bit));
        if least_size <= short_size {
            mark_sub_hands(self, short_size, bitmap)?;
        }
        Ok(())
    }

    /// The row of a proper sub-hand, from the cache or built now.
    fn operand(&mut self, sub: SubHand, bitmap: &[u8]) -> Result<Arc<Operand>, Unwieldy> {
        let (tiles, hand) = (self.hand.tiles(sub), self.hand.tiles(self.hand.whole()));
        // A zero tile turns any value into a target, and so may the further operators.
        let is_short = tiles.len() >= 3
            && tiles.len() + 1 == hand.len()
            && self.grammar.ops.is_basic()
            && self.short_size().is_some()
            && !hand.contains(&0);
        let needed = Coverage {
            largest_tile: hand.iter().copied().max().unwrap_or(0),
            hand_size: hand.len(),
            head_start: self.head_start,
        };
        let shared = self.shared_rows(tiles.len(), is_short).map(|rows| rows.get(&tiles, needed));
        if let Some(row) = shared.unwrap_or_else(|| self.small_rows.get(&tiles, needed)) {
            return Ok(row);
        }
        let mut splits = Vec::new();
        self.hand.split(sub, &mut splits);
        let mut pairs = Vec::with_capacity(splits.len());
        let mut operations = 0;
        for Split { small, large, sides } in splits {
            let (small, large) = (self.operand(small, bitmap)?, self.operand(large, bitmap)?);
            operations += small.values.len() * large.values.len() * self.grammar.moves(sides).len();
            pairs.push((small, large, sides));
        }
        let room = self.room.saturating_sub(self.small_rows.bytes());
        let (base, each) = DESCENT_OPERATIONS;
        // An operation's result may wait in the sorter, whose buffers double, and then stand in two sorted rows.
        if operations * 64 > room
            || operations > u32::MAX as usize
            || (operations > base && operations > base + each * self.missing(bitmap))
        {
            return Err(Unwieldy);
        }
        // A row is good for no more than the rows that it is built from.
        let mut coverage = pairs
            .iter()
            .flat_map(|(small, large, _)| [small.coverage, large.coverage])
            .flatten()
            .reduce(Coverage::both);
        if is_short {
            self.collect_short(&pairs);
        }
        if is_short || !self.collect_whole(&tiles, &pairs, room / 4)? {
            let own = Coverage { largest_tile: self.largest_tile, ..needed };
            coverage = Some(coverage.map_or(own, |parts| parts.both(own)));
        }
        let values = self.sorter.finish();
        if self.grammar.ops.contains(Operator::Div) {
            let divisors = values.values().filter(|value| !is_short || value.numerator().abs() <= self.largest_tile);
            divisors.filter_map(Fraction::reciprocal).for_each(|reciprocal| self.sorter.push(reciprocal));
        }
        let reciprocals = self.sorter.finish();
        let regroups = self.grammar.regroups() && coverage.is_none() && (2..=hand.len() / 2).contains(&tiles.len());
        let regrouped =
            regroups.then(|| Box::new(Regrouped::new(&self.grammar, tiles.len(), &pairs, &mut self.sorter)));
        let mut row = Operand { values, reciprocals, coverage, regrouped, halves: None };
        if self.head_start && !is_short {
            row.halves = Halves::new(&self.grammar, &row, &pairs).map(Box::new);
        }
        let row = Arc::new(row);
        match self.shared_rows(tiles.len(), is_short).map(|mut rows| rows.insert(&tiles, row.clone())) {
            Some(()) => self.room = self.room.saturating_sub(row.bytes()),
            None => self.small_rows.insert(&tiles, row.clone()),
        }
        Ok(row)
    }

    /// Says whether that was every value.
    fn collect_whole(&mut self, tiles: &[Tile], pairs: &[Pair], room: usize) -> Result<bool, Unwieldy> {
        let Self { grammar, sorter, .. } = self;
        let mut row = Row::default();
        row.reset(room);
        row.insert_leaves(tiles, grammar)?;
        let (mut overflows, mut fits) = (false, Ok(()));
        for (small, large, sides) in pairs {
            for &(op, small_is_left) in grammar.moves(*sides) {
                results(op, small, small_is_left, large, |result| match result {
                    Ok(value) if !grammar.domain.holds(value) => {}
                    Ok(value) if grammar.unaries != OperatorSet::NONE => {
                        fits = fits.and_then(|()| row.insert(value.into(), Cost::ZERO).map(drop));
                    }
                    Ok(value) if value.height() > LARGEST_HEIGHT => overflows = true,
                    Ok(value) => sorter.push(value),
                    Err(fault) => overflows |= fault == Fault::OverCap && !grammar.domain.is_capped(),
                });
            }
        }
        fits?;
        row.close(grammar)?;
        row.entries().iter().filter_map(|(value, _)| Number::small(value)).for_each(|value| sorter.push(value));
        if overflows && !self.may_trim(tiles.len()) { Err(Unwieldy) } else { Ok(!overflows) }
    }

    /// Whether no target needs the values that a row of `size` tiles cannot hold.
    ///
    /// A value that the other tiles turn into a target is what they make of that target by the inverse operations,
    /// which bounds its height. Or else it meets a zero, and then the sum of its tiles does as well.
    fn may_trim(&self, size: usize) -> bool {
        let growth = (self.largest_tile as u64 + 1).saturating_pow(self.hand.whole().count_ones() - size as u32);
        growth.saturating_mul(self.largest_target() as u64 + 1) <= LARGEST_HEIGHT
            && self.grammar.ops.contains(Operator::Add)
    }

    fn largest_target(&self) -> i64 {
        self.targets.high().max(-self.targets.low())
    }

    /// The size of the largest integer in a short row, if sorted rows can hold it.
    fn short_size(&self) -> Option<i64> {
        let size = (self.largest_target() + 1).checked_mul(self.largest_tile);
        size.filter(|&size| size as u64 <= LARGEST_HEIGHT)
    }

    /// Collects the values `v` for which a last tile `t` may give a target: integers up to `(target + 1) * t`, and
    /// fractions whose denominator (for `v * t`) or numerator (for `t / v`) is at most `t`.
    ///
    /// Where products regroup freely, those fractions need only be sums and differences: `t * (a * b)` is also
    /// `(t * b) * a`, which a split with two tiles or more on each side finds.
    fn collect_short(&mut self, pairs: &[Pair]) {
        let (size, target) = (self.short_size().unwrap_or(0), self.largest_target());
        let Self { grammar, sorter, largest_tile, targets, head_start, .. } = self;
        let tile = *largest_tile;
        let (least, greatest) = grammar.domain.integers();
        let span = (least.max(-size), greatest.min(size));
        let regroups = grammar.regroups();
        // A fraction that is neither this large nor its reciprocal this large cannot come up to the least target.
        let scale = targets.low().max(-targets.high()).max(0) / tile;
        for pair @ (small, large, sides) in pairs {
            new_integers(grammar, pair, span, *head_start, &mut |integer| sorter.push(Fraction::integer(integer)));
            if !grammar.domain.has_fractions() {
                continue;
            }
            let mut keep = |result: Result<Fraction, Fault>| {
                let Ok(value) = result else { return };
                let (n, d) = (value.numerator().abs(), value.denominator());
                if d > 1 && ((d <= tile && n <= target) || (n <= tile && d <= target)) && grammar.domain.holds(value) {
                    sorter.push(value);
                }
            };
            let moves = grammar.moves(*sides);
            let adds = grammar.ops.contains(Operator::Add);
            let subtracts = [true, false].map(|small_is_left| moves.contains(&(Operator::Sub, small_is_left)));
            large.values.extreme_pairs(&small.values, scale, tile, |x, y, is_sum| match is_sum {
                true if adds => keep(Operator::Add.of_two(x, y)),
                true => {}
                false => {
                    let difference = Operator::Sub.of_two(x, y);
                    if subtracts[0] {
                        keep(difference.clone().map(Fraction::negated))
                    }
                    if subtracts[1] {
                        keep(difference)
                    }
                }
            });
            for &(op, small_is_left) in
                moves.iter().filter(|(op, _)| !regroups && matches!(op, Operator::Mul | Operator::Div))
            {
                results(op, small, small_is_left, large, &mut keep);
            }
        }
    }

    /// Marks the targets still missing from a store, which holds numbers of any size and builds only rows that pay.
    fn descend(&self, hand: &[Tile], least_size: usize, bitmap: &mut [u8]) -> Result<(), Full> {
        let mut store = Store::new(self.grammar.clone());
        store.room = self.room;
        store.load(hand);
        for sub in (least_size..=hand.len()).rev().flat_map(|size| self.hand.of_size(size)) {
            if self.missing(bitmap) > MOST_DESCENTS {
                store.require(sub)?;
                store.integers(sub).filter_map(|value| self.targets.bit_of(value)).for_each(|bit| set_bit(bitmap, bit));
                continue;
            }
            for (bit, target) in self.targets.iter().enumerate() {
                if !self.targets.is_reached(bitmap, target) && store.makes(sub, &target.into())? {
                    set_bit(bitmap, bit);
                }
            }
        }
        Ok(())
    }
}
