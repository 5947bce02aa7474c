//! The tiles that hands are drawn from.

use super::span::{parse_span, write_span};
use super::{MAX_TILE, RulesError, Tile};
use itertools::Itertools;
use std::{fmt, iter, ops::RangeInclusive, str::FromStr, sync::Arc};

/// The most tiles in a pool, copies included.
pub const MAX_POOL: u64 = 10_000_000;

/// All the copies of one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack {
    /// The number on the tile.
    pub tile: Tile,
    /// How many the pool holds: at least 1.
    pub copies: u32,
}

impl Stack {
    fn is_followed_by(&self, next: &Self) -> bool {
        self.tile + 1 == next.tile && self.copies == next.copies
    }
}

/// A non-empty multiset of tiles, such as `1-10x2,25,50,75,100`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pool {
    written: Arc<Vec<Stack>>,
    stacks: Arc<Vec<Stack>>,
    /// The same stacks, as runs of consecutive tiles with equally many copies. Real pools have very few.
    runs: Arc<Vec<(RangeInclusive<Tile>, u32)>>,
}

impl Pool {
    pub(super) fn new(written: Vec<Stack>) -> Self {
        let merged = |mut stacks: Vec<Stack>| {
            stacks.dedup_by(|next, kept| {
                kept.copies += if next.tile == kept.tile { next.copies } else { 0 };
                next.tile == kept.tile
            });
            Arc::new(stacks)
        };
        let written = merged(written);
        let stacks = match written.is_sorted_by_key(|stack| stack.tile) {
            true => written.clone(),
            false => merged(written.iter().copied().sorted_unstable_by_key(|stack| stack.tile).collect()),
        };
        let runs =
            stacks.chunk_by(Stack::is_followed_by).map(|run| (run[0].tile..=run[run.len() - 1].tile, run[0].copies));
        Self { runs: Arc::new(runs.collect()), written, stacks }
    }

    /// The distinct tiles, ascending.
    pub fn stacks(&self) -> &[Stack] {
        &self.stacks
    }

    /// Every tile, in the order written.
    pub fn as_written(&self) -> impl Iterator<Item = Tile> {
        self.written.iter().flat_map(|stack| iter::repeat_n(stack.tile, stack.copies as usize))
    }

    /// The number of tiles, copies included.
    pub fn size(&self) -> u64 {
        self.stacks.iter().map(|stack| u64::from(stack.copies)).sum()
    }

    /// How many of `tile` the pool holds.
    #[inline]
    pub fn copies(&self, tile: Tile) -> u32 {
        let run = self.runs.get(self.runs.partition_point(|(tiles, _)| *tiles.end() < tile));
        run.filter(|(tiles, _)| tiles.contains(&tile)).map_or(0, |&(_, copies)| copies)
    }

    pub(super) fn sorted(self) -> Self {
        Self { written: self.stacks.clone(), ..self }
    }

    pub(super) fn deals(&self, tiles: &[Tile]) -> u128 {
        let mut ways = 1u128;
        for (at, &tile) in tiles.iter().enumerate() {
            let drawn = tiles[..at].iter().filter(|&&earlier| earlier == tile).count() as u128;
            let left = u128::from(self.copies(tile)).saturating_sub(drawn);
            let Some(product) = ways.checked_mul(left) else { return u128::MAX };
            // Dividing 64 bits is several times faster, and this is done for billions of hands.
            ways = match u64::try_from(product) {
                _ if drawn == 0 => product,
                Ok(small) => (small / (drawn as u64 + 1)).into(),
                Err(_) => product / (drawn + 1),
            };
        }
        ways
    }
}

impl FromStr for Pool {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let refuse = |problem: String| Err(RulesError::new("pool", problem));
        let mut written = Vec::new();
        let mut size = 0u64;
        for item in text.split(',').map(str::trim) {
            let (span, copies) = item.split_once(['x', 'X', '×']).unwrap_or((item, "1"));
            let (Some((low, high)), Ok(copies @ 1..)) = (parse_span(span), copies.trim().parse::<u32>()) else {
                let what = if item.is_empty() { "an item is empty".into() } else { format!("cannot read `{item}`") };
                return refuse(format!(
                    "{what}; write tiles and ranges between commas, with xN for N copies (1 or more), such as 1-10x2,25,50"
                ));
            };
            if low > high {
                return refuse(format!("the range `{span}` is reversed; write {high}-{low}"));
            }
            if low < 0 || high > MAX_TILE {
                return refuse(format!("`{span}` is out of range; tiles are 0 to {MAX_TILE}"));
            }
            size = size.saturating_add((high.abs_diff(low) + 1).saturating_mul(copies.into()));
            if size > MAX_POOL {
                return refuse(format!(
                    "`{item}` takes it past the limit of {MAX_POOL} tiles; use a smaller range or fewer copies"
                ));
            }
            written.extend((low..=high).map(|tile| Stack { tile, copies }));
        }
        Ok(Self::new(written))
    }
}

impl fmt::Display for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.written.chunk_by(Stack::is_followed_by);
        // Two neighbours read better as `1,2` than as `1-2`.
        let items = runs.flat_map(|run| run.chunks(if run.len() == 2 { 1 } else { run.len() }));
        for (at, item) in items.enumerate() {
            f.write_str(if at == 0 { "" } else { "," })?;
            write_span(f, item[0].tile, item[item.len() - 1].tile)?;
            if item[0].copies > 1 {
                write!(f, "x{}", item[0].copies)?;
            }
        }
        Ok(())
    }
}
