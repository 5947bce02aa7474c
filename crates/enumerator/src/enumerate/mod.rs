//! Rules to bitmaps: a [`Plan`] cuts a pool's hands into parts and computes any of them.

mod forecast;
mod plan;
mod region;
mod run;
mod source;

pub use crate::kernel::VectorLevel;
pub use plan::Plan;
pub(crate) use region::Region;

use crate::exact::LimitError;
use crate::memory::Memory;
use crate::rules::{Arithmetic, Hand, Pool, Rules, RulesError, TargetRange, Tile};
use std::sync::{Mutex, PoisonError};

/// Why hands could not be enumerated.
#[derive(Debug, thiserror::Error)]
pub enum EnumerateError {
    /// The work does not fit the memory budget.
    #[error(
        "these rules need about {needed} of memory, more than the {budget} allowed; pass --memory {needed}, or use fewer tiles"
    )]
    Memory {
        /// A budget that would do.
        needed: Memory,
        /// The budget given.
        budget: Memory,
    },
    /// The quotas leave no hand.
    #[error("no hand of this pool meets the quota {quotas}; allow other counts, or add tiles from its range")]
    NoHands {
        /// The quotas.
        quotas: String,
    },
    /// There are more hands than a run could finish.
    #[error(
        "these rules have {}{hands} hands, and the limit for their size of hand and range is {most}; use a smaller pool, hand or range, add a quota, or sample with `puzzles`",
        if *hands == u64::MAX { "more than " } else { "" }
    )]
    TooManyHands {
        /// The number of hands, saturating.
        hands: u64,
        /// The limit.
        most: u64,
    },
    /// The quotas cut the pool too finely.
    #[error("the quotas share out a hand's tiles in too many ways; use fewer quotas, or narrower counts")]
    TooManyQuotas,
    /// `REACHMAP_SIMD` names a level that this CPU lacks.
    #[error("REACHMAP_SIMD is `{wanted}`, but this CPU has only: {available}")]
    VectorLevel {
        /// The level named.
        wanted: String,
        /// The levels that would work.
        available: String,
    },
    /// One hand is beyond the exact store.
    #[error(transparent)]
    Limit(#[from] LimitError),
    /// The hand or the rules are not valid.
    #[error(transparent)]
    Rules(#[from] RulesError),
}

/// Consecutive rows of a part. Their number depends only on the rules; their bitmaps take about a megabyte, or one row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// Each row's tiles, joined.
    pub tiles: Vec<Tile>,
    /// Each row's number of targets reached.
    pub counts: Vec<i64>,
    /// Each row's bitmap, joined.
    pub bitmaps: Vec<u8>,
}

impl Batch {
    /// Rows for these hands, with no target reached.
    fn blank(rules: &Rules, tiles: Vec<Tile>) -> Self {
        let rows = tiles.len() / rules.hand_size();
        Self { tiles, counts: vec![0; rows], bitmaps: vec![0; rows * rules.targets().bitmap_bytes()] }
    }

    /// Adds the rows of another batch after these.
    pub fn append(&mut self, mut other: Self) {
        if self.counts.is_empty() {
            *self = other;
        } else {
            self.tiles.append(&mut other.tiles);
            self.counts.append(&mut other.counts);
            self.bitmaps.append(&mut other.bitmaps);
        }
    }
}

/// Receives one part's rows, in order.
pub trait PartSink {
    /// Why the rows could not be taken.
    type Error: From<EnumerateError> + Send;

    /// Takes the next rows.
    fn push(&mut self, batch: Batch) -> Result<(), Self::Error>;

    /// Ends the part.
    fn finish(self) -> Result<(), Self::Error>;
}

/// Every hand's row, in memory, part after part. For a pool of any size, write a [`dataset`](crate::dataset) instead.
///
/// ```
/// use reachmap_enumerator::{enumerate, memory::Memory, rules::Rules};
///
/// let rules = Rules::new("1-13x4".parse()?, 4, vec![], "24".parse()?, Default::default())?;
/// let rows = enumerate::rows(&rules, Memory::default())?;
/// assert_eq!(rows.counts.len(), 1820);
/// assert_eq!(rows.counts.iter().sum::<i64>(), 1346);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn rows(rules: &Rules, budget: Memory) -> Result<Batch, EnumerateError> {
    rows_at(VectorLevel::from_env()?, rules, budget)
}

/// As [`rows`], at a chosen vector level.
pub fn rows_at(level: VectorLevel, rules: &Rules, budget: Memory) -> Result<Batch, EnumerateError> {
    struct Gather<'a>(&'a Mutex<Batch>);

    impl PartSink for Gather<'_> {
        type Error = EnumerateError;

        fn push(&mut self, batch: Batch) -> Result<(), EnumerateError> {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).append(batch);
            Ok(())
        }

        fn finish(self) -> Result<(), EnumerateError> {
            Ok(())
        }
    }

    let plan = Plan::new(rules)?;
    let parts: Vec<Mutex<Batch>> = (0..plan.parts()).map(|_| Mutex::default()).collect();
    plan.run_at(level, &Vec::from_iter(0..plan.parts()), budget, |part| Ok(Gather(&parts[part])))?;
    let mut rows = Batch::default();
    parts.into_iter().for_each(|part| rows.append(part.into_inner().unwrap_or_else(PoisonError::into_inner)));
    Ok(rows)
}

/// The bitmap of one hand.
///
/// ```
/// use reachmap_enumerator::{enumerate::reach, memory::Memory, rules::TargetRange};
///
/// let targets = TargetRange::new(1, 30)?;
/// let bitmap = reach(&[2, 3, 5], targets, &Default::default(), Memory::default())?;
/// assert_eq!(Vec::from_iter(targets.reached(&bitmap)), [1, 4, 5, 6, 7, 9, 10, 11, 13, 16, 17, 21, 25, 30]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reach(
    hand: &[Tile],
    targets: TargetRange,
    arithmetic: &Arithmetic,
    budget: Memory,
) -> Result<Vec<u8>, EnumerateError> {
    Ok(rows(&one_hand(hand, targets, arithmetic)?, budget)?.bitmaps)
}

/// The rules whose only hand is this one.
fn one_hand(hand: &[Tile], targets: TargetRange, arithmetic: &Arithmetic) -> Result<Rules, RulesError> {
    Rules::new(Pool::from(&Hand::new(hand.to_vec())?), hand.len(), Vec::new(), targets, *arithmetic)
}
