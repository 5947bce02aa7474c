//! Sorted rows, kept from hand to hand.

use super::operand::Operand;
use crate::rules::Tile;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A row may lack values that only a larger tile or a larger hand than these could turn into a target, and those whose
/// targets a head start has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    pub largest_tile: Tile,
    pub hand_size: usize,
    pub head_start: bool,
}

impl Coverage {
    pub fn both(self, other: Self) -> Self {
        Self {
            largest_tile: self.largest_tile.min(other.largest_tile),
            hand_size: self.hand_size.min(other.hand_size),
            head_start: self.head_start || other.head_start,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Cache {
    rows: FxHashMap<Box<[Tile]>, Arc<Operand>>,
    bytes: usize,
}

impl Cache {
    /// The row of `tiles`, if there is one that serves a hand of this kind.
    pub fn get(&self, tiles: &[Tile], hand: Coverage) -> Option<Arc<Operand>> {
        let serves = |coverage: Coverage| {
            coverage.largest_tile >= hand.largest_tile
                && coverage.hand_size >= hand.hand_size
                && coverage.head_start <= hand.head_start
        };
        self.rows.get(tiles).filter(|row| row.coverage.is_none_or(serves)).cloned()
    }

    pub fn insert(&mut self, tiles: &[Tile], row: Arc<Operand>) {
        self.bytes += row.bytes();
        self.bytes -= self.rows.insert(tiles.into(), row).map_or(0, |old| old.bytes());
    }

    /// Forgets every row if they take more than `room`. Gives the bytes that remain.
    pub fn keep_within(&mut self, room: usize) -> usize {
        if self.bytes > room {
            *self = Self::default();
        }
        self.bytes
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
