//! Counts of cards by rank, and bounds on them.

use std::array;

/// A set of ranks, one bit a height.
pub(super) type RankSet = u16;

/// A number for each height: sixteen bytes, which the compiler handles as one vector.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Counts(pub [u8; 16]);

impl Counts {
    /// One of each rank in the set.
    pub fn of(ranks: RankSet) -> Self {
        let bytes = ranks.to_le_bytes();
        Self(array::from_fn(|height| u8::from(bytes[height / 8] & (1 << (height % 8)) != 0)))
    }

    fn with(self, other: Self, combine: impl Fn(u8, u8) -> u8) -> Self {
        Self(array::from_fn(|height| combine(self.0[height], other.0[height])))
    }

    pub fn plus(self, other: Self) -> Self {
        self.with(other, u8::wrapping_add)
    }

    /// The difference, or zero where that would be negative.
    pub fn minus(self, other: Self) -> Self {
        self.with(other, u8::saturating_sub)
    }

    pub fn max(self, other: Self) -> Self {
        self.with(other, u8::max)
    }

    pub fn min(self, other: Self) -> Self {
        self.with(other, u8::min)
    }

    pub fn total(self) -> u8 {
        self.0.into_iter().fold(0, u8::wrapping_add)
    }

    /// The ranks of which there are more here than in `other`.
    pub fn above(self, other: Self) -> RankSet {
        // The multiplication gathers the low bit of each of eight bytes into the top byte.
        let gather = |bytes: u64| (bytes.wrapping_mul(0x0102_0408_1020_4080) >> 56) as RankSet;
        let flags = u128::from_le_bytes(self.with(other, |a, b| u8::from(a > b)).0);
        gather(flags as u64) | gather((flags >> 64) as u64) << 8
    }
}

/// How many cards of each rank some cells can hold.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Bounds {
    pub least: Counts,
    pub most: Counts,
}

impl Bounds {
    pub fn and(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.min(other.most) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { least: self.least.plus(other.least), most: self.most.plus(other.most) }
    }

    pub fn holds(self, counts: Counts) -> bool {
        counts.max(self.least).min(self.most) == counts
    }

    pub fn is_empty(self) -> bool {
        self.least.max(self.most) != self.most
    }

    /// These bounds, given that the counts add up to `cells`.
    pub fn filling(self, cells: u8) -> Option<Self> {
        let spare = Counts([self.most.total().checked_sub(cells)?; 16]);
        let free = Counts([cells.checked_sub(self.least.total())?; 16]);
        Some(self.and(Self { least: self.most.minus(spare), most: self.least.plus(free) }))
            .filter(|all| !all.is_empty())
    }
}
