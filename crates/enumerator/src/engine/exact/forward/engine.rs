//! From the rows of a hand's splits to its bitmap.

use super::builder::{RowBuilder, RowTooLarge};
use super::cache::{CacheKind, RowCaches};
use super::row::{integers, new_integers};
use crate::engine::exact::cost::Cost;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::value_set::ValueSet;
use crate::engine::room::OutOfRoom;
use crate::operators::OperatorSet;
use crate::rules::{Arithmetic, TargetRange, Tile, Use};
use arrow_buffer::bit_util::set_bit;

/// What a bitmap holds before the engine adds to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KnownTargets {
    None,
    /// Some that are reached. Under all four operations, all that they make without fractions or negative numbers.
    FromKernel,
}

/// Computes hands' bitmaps one after another, on one thread. Similar hands in a row share the most work.
#[derive(Debug)]
pub struct ForwardEngine {
    rows: RowBuilder,
    usage: Use,
    whole_grammar: Grammar,
}

impl ForwardEngine {
    /// Engines for so many threads, which hold `bytes` each and share their costliest rows.
    pub fn for_threads(arithmetic: &Arithmetic, targets: TargetRange, threads: usize, bytes: usize) -> Vec<Self> {
        let grammar = Grammar::new(arithmetic, targets.low() < 0);
        let whole_grammar = Grammar::stages(arithmetic, targets.low() < 0).pop().expect("there is a last stage");
        let engine = |caches| Self {
            rows: RowBuilder::new(grammar.clone(), targets, caches),
            usage: arithmetic.usage,
            whole_grammar: whole_grammar.clone(),
        };
        RowCaches::for_threads(threads, bytes).map(engine).collect()
    }

    /// All that the rules allow, for the backward engine.
    pub fn whole_grammar(&self) -> &Grammar {
        &self.whole_grammar
    }

    fn grammar(&self) -> &Grammar {
        &self.rows.grammar
    }

    pub fn targets(&self) -> TargetRange {
        self.rows.targets
    }

    pub fn usage(&self) -> Use {
        self.usage
    }

    /// Frees what it can, and returns the bytes that another engine may take until the next hand.
    pub fn give_up_room(&mut self) -> usize {
        self.rows.give_up_room()
    }

    /// The memory of the rows that it has kept.
    pub fn bytes(&mut self) -> u64 {
        self.rows.caches.bytes() as u64
    }

    /// The cache, the number of tiles and the bytes of each row that it has kept.
    pub fn row_sizes(&mut self) -> Vec<(CacheKind, usize, usize)> {
        self.rows.caches.row_sizes()
    }

    /// Adds the hand's targets to `bitmap`. On a refusal, it has added only some.
    ///
    /// The rows one tile short of the hand cost the most. So they come last, and a full bitmap spares them.
    pub fn add_targets(&mut self, hand: &[Tile], known: KnownTargets, bitmap: &mut [u8]) -> Result<(), RowTooLarge> {
        let targets = self.targets();
        let is_full = |bitmap: &[u8]| targets.first_gap(bitmap).is_none();
        if is_full(bitmap) {
            return Ok(());
        }
        let lacks_only_fractions = known == KnownTargets::FromKernel && self.grammar().regroups() && targets.low() >= 0;
        self.rows.load(hand, lacks_only_fractions);
        let (least_size, one_short) = (*self.usage.sizes(hand.len()).start(), hand.len() - 1);
        for size in least_size..one_short {
            self.add_sub_hands(size, bitmap)?;
            if is_full(bitmap) {
                return Ok(());
            }
        }
        self.add_whole_hand(lacks_only_fractions, bitmap)?;
        if least_size <= one_short && !is_full(bitmap) {
            self.add_sub_hands(one_short, bitmap)?;
        }
        Ok(())
    }

    /// Adds the targets in the rows of `size` tiles.
    fn add_sub_hands(&mut self, size: usize, bitmap: &mut [u8]) -> Result<(), RowTooLarge> {
        let (low, high) = (self.targets().low(), self.targets().high());
        for sub in Vec::from_iter(self.rows.hand.of_size(size)) {
            let row = self.rows.row(sub)?;
            row.values.integers((low, high), &mut |target| set_bit(bitmap, (target - low) as usize));
        }
        Ok(())
    }

    /// Adds the targets that use every tile, from the most even split on, until the bitmap is full.
    fn add_whole_hand(&mut self, lacks_only_fractions: bool, bitmap: &mut [u8]) -> Result<(), RowTooLarge> {
        let (whole, targets, room) = (self.rows.hand.whole(), self.targets(), self.rows.caches.room());
        let Grammar { unaries, domain, ops, .. } = *self.grammar();
        let (least, greatest) = domain.integers();
        let wanted = (targets.first_gap(bitmap).unwrap_or(targets.high()).max(least), targets.high().min(greatest));
        let too_large = |OutOfRoom| RowTooLarge::needing(room);
        // The integers that unary operators may yet turn into targets. They make no integer of a fraction.
        let mut operands = ValueSet::default();
        operands.reset(room / 4);
        if whole == 1 || !ops.is_basic() {
            operands.insert_leaves(&self.rows.hand.tiles(whole), self.grammar()).map_err(too_large)?;
        }
        let splits = self.rows.hand.splits(whole).len();
        for nth in (0..splits).rev() {
            let split = self.rows.hand.split(whole, nth);
            let pair = self.rows.pair(split)?;
            if unaries != OperatorSet::NONE {
                let mut fits = Ok(());
                integers(self.grammar(), &pair.0, &pair.1, split.sides, (least, greatest), &mut |integer| {
                    targets.bit_of(integer).into_iter().for_each(|bit| set_bit(bitmap, bit));
                    if fits.is_ok() && unaries.iter().any(|op| op.unary(&integer.into(), domain).is_ok()) {
                        fits = operands.insert(integer.into(), Cost::ZERO).map(drop);
                    }
                });
                fits.map_err(too_large)?;
            } else if wanted.0 <= wanted.1 {
                let add = &mut |target: i64| set_bit(bitmap, (target - targets.low()) as usize);
                new_integers(self.grammar(), &pair, wanted, lacks_only_fractions, add);
            }
            if targets.first_gap(bitmap).is_none() {
                return Ok(());
            }
        }
        operands.close(self.grammar()).map_err(too_large)?;
        let closed = operands.entries().iter().filter_map(|(value, _)| targets.bit_of(value.to_integer()?));
        closed.for_each(|bit| set_bit(bitmap, bit));
        Ok(())
    }
}
