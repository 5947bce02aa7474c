//! A set of values, each with the cost of its simplest expression.

use super::cost::Cost;
use super::grammar::Grammar;
use crate::engine::room::OutOfRoom;
use crate::operators::{Literal, Number, OperatorSet};
use crate::rules::Tile;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Up to this many values, a scan is faster than an index.
const UNINDEXED: usize = 8;

/// What the allocator gives a number beyond 63 bits: its box and two digit strings.
const BIG_NUMBER_BYTES: usize = 192;

/// The same for a number that is not written out: only its box.
const SYMBOLIC_BYTES: usize = 80;

/// Values keep the order in which they came, so that answers are the same on every machine.
#[derive(Debug, Default)]
pub struct ValueSet {
    entries: Vec<(Number, Cost)>,
    /// Open addressing, at most half full: an entry's position plus one, or zero.
    index: Vec<u32>,
    boxed_bytes: usize,
    room: usize,
}

impl ValueSet {
    /// Empties the set, which may then grow to `room` bytes.
    pub fn reset(&mut self, room: usize) {
        if !self.is_short() {
            *self = Self::default();
        }
        self.entries.clear();
        self.index.clear();
        (self.boxed_bytes, self.room) = (0, room);
    }

    /// Whether its allocations are small enough to keep for another set.
    pub fn is_short(&self) -> bool {
        self.entries.capacity() <= 256
    }

    pub fn entries(&self) -> &[(Number, Cost)] {
        &self.entries
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(Number, Cost)>() + self.index.len() * 4 + self.boxed_bytes
    }

    /// The position of `value`, or else the free slot of the index that it would take.
    #[inline(always)]
    fn locate(&self, value: &Number) -> Result<usize, usize> {
        if self.index.is_empty() {
            return self.entries.iter().position(|entry| entry.0 == *value).ok_or(0);
        }
        let mut slot = FxBuildHasher.hash_one(value) as usize;
        loop {
            slot &= self.index.len() - 1;
            match (self.index[slot] as usize).checked_sub(1) {
                None => return Err(slot),
                Some(at) if self.entries[at].0 == *value => return Ok(at),
                Some(_) => slot += 1,
            }
        }
    }

    #[inline(always)]
    pub fn cost(&self, value: &Number) -> Option<Cost> {
        self.locate(value).ok().map(|at| self.entries[at].1)
    }

    /// Gives the value's position if it is new or now cheaper.
    #[inline(always)]
    pub fn insert(&mut self, value: Number, cost: Cost) -> Result<Option<usize>, OutOfRoom> {
        match self.locate(&value) {
            Ok(at) if cost < self.entries[at].1 => {
                self.entries[at].1 = cost;
                Ok(Some(at))
            }
            Ok(_) => Ok(None),
            Err(slot) => {
                let is_big = value.small().is_none();
                self.boxed_bytes +=
                    if value.symbolic().is_some() { SYMBOLIC_BYTES } else { usize::from(is_big) * BIG_NUMBER_BYTES };
                self.entries.push((value, cost));
                if let Some(slot) = self.index.get_mut(slot) {
                    *slot = self.entries.len() as u32;
                }
                if self.entries.len() >= UNINDEXED.max(self.index.len() / 2) {
                    self.grow()?;
                } else if is_big && self.bytes() > self.room {
                    return Err(OutOfRoom);
                }
                Ok(Some(self.entries.len() - 1))
            }
        }
    }

    #[cold]
    fn grow(&mut self) -> Result<(), OutOfRoom> {
        let slots = (self.index.len() * 2).max(128);
        // Growing may copy the entries, so that the old and the new both count for a moment.
        if self.bytes() * 3 > self.room || u32::try_from(slots).is_err() {
            return Err(OutOfRoom);
        }
        self.entries.reserve_exact(slots / 2 - self.entries.len());
        self.index.clear();
        self.index.resize(slots, 0);
        for at in 0..self.entries.len() {
            if let Err(slot) = self.locate(&self.entries[at].0) {
                self.index[slot] = at as u32 + 1;
            }
        }
        Ok(())
    }

    /// Adds what `tiles` make with no operation: a lone tile, or a literal.
    pub fn insert_leaves(&mut self, tiles: &[Tile], grammar: &Grammar) -> Result<(), OutOfRoom> {
        if let &[tile] = tiles {
            self.insert(Number::of_tile(tile), Cost::ZERO)?;
        }
        if grammar.ops.is_basic() {
            return Ok(());
        }
        Literal::each(tiles, grammar.ops, grammar.order, |literal| {
            let Ok(value) = literal.value(grammar.domain) else { return Ok(()) };
            let cost = Cost::step(literal.weight(), &value);
            if cost < grammar.bound { self.insert(value, cost).map(drop) } else { Ok(()) }
        })
    }

    /// Adds every chain of unary operators. A chain that revisits a value is never cheaper, so it ends there.
    ///
    /// Returns true if the grammar's limit on chains kept a value out.
    pub fn close(&mut self, grammar: &Grammar) -> Result<bool, OutOfRoom> {
        if grammar.unaries == OperatorSet::NONE {
            return Ok(false);
        }
        let (limited, others) =
            (grammar.unaries.filter(|op| op.needs_chain_limit()), grammar.unaries.filter(|op| !op.needs_chain_limit()));
        let mut fresh: Vec<u32> = (0..self.entries.len() as u32).collect();
        for round in 0.. {
            let mut next = 0;
            while let Some(&at) = fresh.get(next) {
                self.insert_images(self.entries[at as usize].clone(), others, grammar, &mut fresh)?;
                next += 1;
            }
            if fresh.is_empty() || limited == OperatorSet::NONE {
                break;
            }
            let sources = fresh.drain(..).map(|at| self.entries[at as usize].clone());
            if round == grammar.chain {
                let mut images = sources.flat_map(|entry| images(entry, limited, grammar));
                return Ok(images.any(|(value, _)| self.cost(&value).is_none()));
            }
            let sources: Vec<_> = sources.collect();
            for entry in sources {
                self.insert_images(entry, limited, grammar, &mut fresh)?;
            }
        }
        Ok(false)
    }

    fn insert_images(
        &mut self,
        entry: (Number, Cost),
        ops: OperatorSet,
        grammar: &Grammar,
        fresh: &mut Vec<u32>,
    ) -> Result<(), OutOfRoom> {
        for (value, cost) in images(entry, ops, grammar) {
            fresh.extend(self.insert(value, cost)?.map(|at| at as u32));
        }
        Ok(())
    }
}

fn images((value, cost): (Number, Cost), ops: OperatorSet, grammar: &Grammar) -> impl Iterator<Item = (Number, Cost)> {
    ops.iter().filter_map(move |op| {
        let image = op.unary(&value, grammar.domain).ok()?;
        let cost = cost.plus(Cost::step(op.weight(), &image));
        (cost < grammar.bound).then_some((image, cost))
    })
}
