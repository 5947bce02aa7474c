//! A sub-hand's values with their tallies, and the cache that keeps them from hand to hand.

use super::tally::Tally;
use super::value::Value;
use crate::rules::Tile;
use rustc_hash::FxHashMap;
use std::ops::Add;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// Up to this many values, a scan is quicker than an index.
const UNINDEXED: usize = 8;

/// A row's entry in the cache, and what the allocator takes for it and for its lists.
const BYTES_PER_ROW: usize = 300;

#[derive(Debug)]
pub struct Row<V> {
    pub values: Vec<V>,
    pub tallies: Vec<Tally>,
    /// The operations that built it.
    pub work: u64,
    index: OnceLock<FxHashMap<V, u32>>,
}

impl<V: Value> Row<V> {
    pub fn new(values: Vec<V>, tallies: Vec<Tally>, work: u64) -> Self {
        Self { values, tallies, work, index: OnceLock::new() }
    }

    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = (&V, &Tally)> {
        self.values.iter().zip(&self.tallies)
    }

    #[inline(always)]
    pub fn get(&self, value: &V) -> Option<&Tally> {
        if self.values.len() <= UNINDEXED {
            return self.entries().find(|entry| entry.0 == value).map(|entry| entry.1);
        }
        let index = self.index.get_or_init(|| self.values.iter().cloned().zip(0..).collect());
        index.get(value).map(|&at| &self.tallies[at as usize])
    }

    /// The memory that it takes, once it has its index.
    pub fn bytes(&self) -> usize {
        BYTES_PER_ROW + self.values.len() * (size_of::<(V, Tally)>() + 2 * size_of::<(V, u32)>())
    }
}

/// Some rows of a cache.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeptRows {
    pub count: u64,
    pub bytes: u64,
}

impl Add for KeptRows {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { count: self.count + other.count, bytes: self.bytes + other.bytes }
    }
}

type RowsByTiles<V> = FxHashMap<Box<[Tile]>, Arc<Row<V>>>;

/// Rows by their tiles, for any number of threads.
#[derive(Debug)]
pub struct RowCache<V> {
    rows: RwLock<RowsByTiles<V>>,
    /// The bytes of this cache and of those that share its limit.
    bytes: Arc<AtomicU64>,
    limit: u64,
}

impl<V: Value> RowCache<V> {
    pub fn new(bytes: Arc<AtomicU64>, limit: u64) -> Self {
        Self { rows: RwLock::default(), bytes, limit }
    }

    pub fn get(&self, tiles: &[Tile]) -> Option<Arc<Row<V>>> {
        self.rows.read().unwrap_or_else(PoisonError::into_inner).get(tiles).cloned()
    }

    /// Keeps a row. Past the limit it forgets those with the most tiles, which serve the fewest hands.
    pub fn insert(&self, tiles: &[Tile], row: Arc<Row<V>>) {
        let mut rows = self.rows.write().unwrap_or_else(PoisonError::into_inner);
        let forget = |row: &Row<V>| _ = self.bytes.fetch_sub(row.bytes() as u64, Relaxed);
        self.bytes.fetch_add(row.bytes() as u64, Relaxed);
        rows.insert(tiles.into(), row).inspect(|same| forget(same));
        if self.bytes.load(Relaxed) > self.limit {
            while let Some(most) = rows.keys().map(|tiles| tiles.len()).max()
                && self.bytes.load(Relaxed) > self.limit / 2
            {
                rows.extract_if(|tiles, _| tiles.len() == most).for_each(|(_, row)| forget(&row));
            }
        }
    }

    /// The rows of `size` tiles.
    pub fn kept(&self, size: usize) -> KeptRows {
        let rows = self.rows.read().unwrap_or_else(PoisonError::into_inner);
        let of_size = rows.iter().filter(|(tiles, _)| tiles.len() == size);
        of_size.fold(KeptRows::default(), |kept, (_, row)| kept + KeptRows { count: 1, bytes: row.bytes() as u64 })
    }
}
