//! Rows of one hand that several engines use, so that each is built once.
//!
//! An engine still decides for itself when it wants a row, and counts the work as if it had built it. So what it finds
//! does not depend on what the others have done, or on how many threads run them.

use super::row::StoredRow;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::sub_hands::SubHand;
use crate::engine::room::OutOfRoom;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type ByRow<T> = FxHashMap<(Grammar, SubHand), T>;

/// The rows that some engines have built for one hand.
#[derive(Debug)]
pub struct SharedRows {
    /// The number of solvers that share them.
    pub sharers: u64,
    rows: Mutex<ByRow<Arc<StoredRow>>>,
    /// The bytes that are left, and the least in which each row is known not to fit. It is locked during a build.
    room: Mutex<(usize, ByRow<usize>)>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedRows {
    /// No rows yet, and `bytes` for them all.
    pub fn new(sharers: usize, bytes: usize) -> Self {
        Self { sharers: sharers as u64, rows: Mutex::default(), room: Mutex::new((bytes, FxHashMap::default())) }
    }

    /// A row that was built before, or else by `build`, which gets one of `shares` equal shares of the bytes left.
    pub(super) fn get_or_build(
        &self,
        key: (Grammar, SubHand),
        shares: usize,
        build: impl FnOnce(usize) -> Result<Arc<StoredRow>, OutOfRoom>,
    ) -> Result<Arc<StoredRow>, OutOfRoom> {
        let built = || lock(&self.rows).get(&key).cloned();
        if let Some(row) = built() {
            return Ok(row);
        }
        let (left, too_little) = &mut *lock(&self.room);
        if let Some(row) = built() {
            return Ok(row);
        }
        let room = *left / shares;
        if too_little.get(&key).is_some_and(|&bytes| room <= bytes) {
            return Err(OutOfRoom);
        }
        let row = build(room).inspect_err(|_| _ = too_little.insert(key.clone(), room))?;
        *left = left.saturating_sub(row.bytes());
        lock(&self.rows).insert(key, row.clone());
        Ok(row)
    }
}
