//! Sorted rows, kept from hand to hand, and the memory that they may take.

use super::row::{Coverage, SortedRow};
use crate::rules::Tile;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Rows of fewer tiles than this are so cheap, and so often wanted, that each thread keeps its own.
const SHARED_FROM: usize = 4;

/// Where a row is kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum CacheKind {
    Own,
    Shared,
    /// Shared too. A pruned row costs as much as the rest of a hand, and the hands that use it again are far apart.
    Pruned,
}

impl CacheKind {
    pub const ALL: [Self; 3] = [Self::Own, Self::Shared, Self::Pruned];

    /// The cache for a row of `size` tiles.
    pub fn of(size: usize, is_pruned: bool) -> Self {
        match size {
            _ if is_pruned => Self::Pruned,
            SHARED_FROM.. => Self::Shared,
            _ => Self::Own,
        }
    }

    /// The most bytes that a cache keeps between hands, where each of `threads` threads has `bytes`. The fixed limits
    /// are enough for every row when hands are six of 24 tiles.
    pub fn limit(self, bytes: usize, threads: usize) -> usize {
        match self {
            Self::Own => (bytes / 8).min(100 << 20),
            Self::Shared => (bytes / 8).saturating_mul(threads).min(800 << 20),
            Self::Pruned => (bytes / 2).saturating_mul(threads).min(1200 << 20),
        }
    }
}

#[derive(Debug, Default)]
struct Cache {
    rows: FxHashMap<Box<[Tile]>, Arc<SortedRow>>,
    bytes: usize,
}

impl Cache {
    /// Forgets every row if they take more than `limit`. Returns the bytes that remain.
    fn keep_within(&mut self, limit: usize) -> usize {
        if self.bytes > limit {
            *self = Self::default();
        }
        self.bytes
    }
}

/// One thread's view of the caches, and of its memory.
#[derive(Debug)]
pub(super) struct RowCaches {
    own: Cache,
    shared: Arc<[Mutex<Cache>; 2]>,
    threads: usize,
    /// This thread's share of the memory.
    bytes: usize,
    /// What the shared caches leave of that.
    room: usize,
}

fn lock(cache: &Mutex<Cache>) -> MutexGuard<'_, Cache> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RowCaches {
    /// Empty caches for so many threads, each of which has `bytes`.
    pub fn for_threads(threads: usize, bytes: usize) -> impl Iterator<Item = Self> {
        let shared = Arc::default();
        (0..threads).map(move |_| Self { own: Cache::default(), shared: Arc::clone(&shared), threads, bytes, room: 0 })
    }

    #[inline]
    fn with<T>(&mut self, kind: CacheKind, visit: impl FnOnce(&mut Cache) -> T) -> T {
        match kind {
            CacheKind::Own => visit(&mut self.own),
            CacheKind::Shared => visit(&mut lock(&self.shared[0])),
            CacheKind::Pruned => visit(&mut lock(&self.shared[1])),
        }
    }

    /// Empties each cache that is over its limit. Call it before each hand.
    pub fn trim(&mut self) {
        let (bytes, threads) = (self.bytes, self.threads);
        let [_, shared, pruned] =
            CacheKind::ALL.map(|kind| self.with(kind, |cache| cache.keep_within(kind.limit(bytes, threads))));
        // Other threads may fill the pruned rows up to their limit while this one works.
        self.room = bytes - shared / threads - if threads == 1 { pruned } else { bytes / 2 };
    }

    /// Forgets the rows that no other thread can be using, and returns the bytes that are then free for this one.
    pub fn give_up_room(&mut self) -> usize {
        self.own = Cache::default();
        self.trim();
        if self.threads == 1 {
            (self.shared, self.room) = (Arc::default(), self.bytes);
        }
        self.room
    }

    /// The bytes in which this thread can build a row.
    pub fn room(&self) -> usize {
        self.room.saturating_sub(self.own.bytes)
    }

    /// The row of `tiles`, if there is one that serves this hand.
    pub fn get(&mut self, kind: CacheKind, tiles: &[Tile], hand: Coverage) -> Option<Arc<SortedRow>> {
        let serves = |row: &&Arc<SortedRow>| row.coverage.is_none_or(|coverage| coverage.serves(hand));
        self.with(kind, |cache| cache.rows.get(tiles).filter(serves).cloned())
    }

    pub fn insert(&mut self, kind: CacheKind, tiles: &[Tile], row: Arc<SortedRow>) {
        if kind != CacheKind::Own {
            self.room = self.room.saturating_sub(row.bytes());
        }
        self.with(kind, |cache| {
            cache.bytes += row.bytes();
            cache.bytes -= cache.rows.insert(tiles.into(), row).map_or(0, |old| old.bytes());
        });
    }

    /// The memory of all the rows.
    pub fn bytes(&mut self) -> usize {
        CacheKind::ALL.map(|kind| self.with(kind, |cache| cache.bytes)).iter().sum()
    }

    /// The cache, the number of tiles and the bytes of each row.
    pub fn row_sizes(&mut self) -> Vec<(CacheKind, usize, usize)> {
        let mut sizes = Vec::new();
        for kind in CacheKind::ALL {
            self.with(kind, |cache| {
                sizes.extend(cache.rows.iter().map(|(tiles, row)| (kind, tiles.len(), row.bytes())))
            });
        }
        sizes
    }
}
