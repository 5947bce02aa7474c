//! Why hands could not be enumerated.

use crate::engine::vector::UnknownVectorLevel;
use crate::measure::{Measure, MeasureError};
use crate::memory::OverBudget;
use crate::rules::{Hand, RulesError};

/// Why hands could not be enumerated.
#[derive(Debug, thiserror::Error)]
pub enum EnumerateError {
    /// The work does not fit the memory budget.
    #[error("these hands cannot be enumerated in the memory allowed")]
    Memory(#[from] OverBudget),
    /// A hand has too many values to measure.
    #[error(transparent)]
    Measure(MeasureError),
    /// One measure of one pair cannot be known, so a dataset cannot hold it.
    #[error(
        "the measure {measure} of {target} from {hand} is past the limits of the search; leave that measure out, or use fewer tiles or operators"
    )]
    Unmeasured {
        /// The measure.
        measure: Measure,
        /// The hand.
        hand: Hand,
        /// The target.
        target: i64,
    },
    /// The quotas leave no hand.
    #[error("no hand of this pool meets the quota {quotas}; allow other counts, or add tiles from its range")]
    NoHands {
        /// The quotas.
        quotas: String,
    },
    /// There are more hands than a run could finish.
    #[error(
        "these rules have {}{hands} hands, and the limit for their size of hand and range is {most}; use a smaller pool, hand or range, add a quota, or draw a sample of puzzles",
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
    #[error(transparent)]
    VectorLevel(#[from] UnknownVectorLevel),
    /// The hand or the rules are not valid.
    #[error(transparent)]
    Rules(#[from] RulesError),
}

impl From<MeasureError> for EnumerateError {
    fn from(error: MeasureError) -> Self {
        if let MeasureError::Memory(refusal) = error { Self::Memory(refusal) } else { Self::Measure(error) }
    }
}
