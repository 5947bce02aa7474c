//! Finding which of some ranges holds a tile, once for every tile of every hand.

use reachmap_enumerator::rules::Tile;
use std::ops::RangeInclusive;

/// Tiles below this are looked up in a table, which covers every pool large enough for the speed to matter.
const TABLED_TILES: Tile = 1 << 12;

/// Disjoint, ascending ranges of tiles.
pub struct TileIndex {
    ranges: Vec<RangeInclusive<Tile>>,
    table: Vec<Option<u32>>,
}

impl TileIndex {
    pub fn new(ranges: Vec<RangeInclusive<Tile>>) -> Self {
        let untabled = Self { ranges, table: Vec::new() };
        Self { table: (0..TABLED_TILES).map(|tile| untabled.search(tile)).collect(), ..untabled }
    }

    /// Replaces `places` with those of the ranges that hold the hand's tiles, in the hand's order.
    #[inline]
    pub fn locate(&self, hand: &[Tile], places: &mut Vec<usize>) {
        places.clear();
        for &tile in hand {
            if let Some(place) = self.table.get(tile as usize).copied().unwrap_or_else(|| self.search(tile)) {
                places.push(place as usize);
            }
        }
    }

    fn search(&self, tile: Tile) -> Option<u32> {
        let place = self.ranges.partition_point(|range| *range.end() < tile);
        self.ranges.get(place)?.contains(&tile).then_some(place as u32)
    }
}
