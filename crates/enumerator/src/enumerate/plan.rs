//! How a pool's hands are cut into parts.
//!
//! Regions are halved until each is small enough to be a part. The cuts, the sizes here and the order of the parts
//! decide a dataset's files, so a change to any of them is a new format version.

use super::error::EnumerateError;
use crate::engine::{self, Engine, Task};
use crate::measure::MeasureSet;
use crate::rules::{Group, Region, Rules, Stack, Tile};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The least, the usual and the greatest bound on a part's bytes, before compression.
const PART_BYTES: [u64; 3] = [1 << 19, 1 << 23, 1 << 26];

/// The bytes of rows in a batch, which stays in the cache until it is compressed.
const BATCH_BYTES: u64 = 1 << 20;

/// A small run is cut this many ways, for threads and shards to share.
const FEW_PARTS: u64 = 4;

/// Parts grow past their usual size rather than be more than about this many.
const MANY_PARTS: u64 = 4096;

/// The most bytes of hands, counts and bitmaps in one run, kept or not. Six tiles and 900 targets give 100 billion
/// hands.
const MAX_RUN_BYTES: u64 = 1 << 44;

/// For sizing rows with measures: each tile gives a hand under so many times as many values, up to this many pairs.
const VALUES_GROWTH: u64 = 8;
const MOST_PAIRS: u64 = 1 << 20;

/// A region, and the parts that it is cut into.
#[derive(Debug)]
pub(super) struct Node {
    pub region: Region,
    pub hands: u64,
    pub parts: Range<usize>,
    /// None, if the region is a part.
    pub children: Vec<Node>,
}

/// A pool's hands, cut into parts in a way that depends only on the rules.
#[derive(Debug)]
pub struct Plan {
    rules: Rules,
    measures: MeasureSet,
    pub(super) roots: Vec<Node>,
    part_hands: Vec<u64>,
}

impl Plan {
    /// Cuts the hands into parts, or refuses rules with no hand or too many.
    pub fn new(rules: &Rules) -> Result<Self, EnumerateError> {
        Self::measuring(rules, MeasureSet::NONE)
    }

    /// The same for rows that have these measures too. Their parts have fewer hands.
    pub fn measuring(rules: &Rules, measures: MeasureSet) -> Result<Self, EnumerateError> {
        let mut cutter = Cutter { pool: rules.pool().stacks(), ways: FxHashMap::default(), part_hands: Vec::new() };
        let regions = Region::within_quotas(rules, rules.quotas()).ok_or(EnumerateError::TooManyQuotas)?;
        let hands = regions.iter().fold(0u64, |hands, region| hands.saturating_add(cutter.hands(region)));
        let row_bytes = row_bytes(rules, measures);
        let [least, usual, greatest] = PART_BYTES;
        let most = MAX_RUN_BYTES / row_bytes.min(greatest);
        match hands {
            0 => return Err(EnumerateError::NoHands { quotas: rules.quotas().iter().join(" and ") }),
            _ if hands > most => return Err(EnumerateError::TooManyHands { hands, most }),
            _ => {}
        }
        let bytes = hands * row_bytes;
        let part_bytes = (bytes / FEW_PARTS).clamp(least, (bytes / MANY_PARTS).clamp(usual, greatest));
        let roots = regions.into_iter().map(|region| cutter.cut(region, (part_bytes / row_bytes).max(1))).collect();
        Ok(Self { rules: rules.clone(), measures, roots, part_hands: cutter.part_hands })
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// What is measured of each pair.
    pub fn measures(&self) -> MeasureSet {
        self.measures
    }

    /// The number of hands.
    pub fn hands(&self) -> u64 {
        self.roots.iter().map(|root| root.hands).sum()
    }

    /// The number of parts, which count from 0.
    pub fn parts(&self) -> usize {
        self.part_hands.len()
    }

    /// The number of hands in a part.
    pub fn hands_in(&self, part: usize) -> u64 {
        self.part_hands[part]
    }

    /// The part that holds a hand which the rules admit.
    pub fn part_of(&self, hand: &[Tile]) -> usize {
        let hand = hand.iter().copied().sorted().collect_vec();
        let (mut nodes, mut part) = (&self.roots, 0);
        while let Some(node) = nodes.iter().find(|node| node.region.contains(self.pool(), &hand)) {
            (nodes, part) = (&node.children, node.parts.start);
        }
        part
    }

    /// The hands in the largest part.
    pub(super) fn largest_part(&self) -> u64 {
        self.part_hands.iter().copied().max().unwrap_or(0)
    }

    /// The bytes of one hand, its count, its bitmap and its measures.
    pub(super) fn row_bytes(&self) -> u64 {
        row_bytes(&self.rules, self.measures)
    }

    /// The rows in a batch.
    pub(super) fn batch_rows(&self) -> u64 {
        (BATCH_BYTES / self.row_bytes()).max(1)
    }

    /// The engine for any region whose largest hand is this one.
    pub(super) fn engine_for(&self, hand: &[Tile]) -> Engine {
        engine::choose(Task::Region, self.rules.arithmetic(), hand, self.rules.targets().iter())
    }

    pub(super) fn engine(&self, region: &Region) -> Engine {
        self.engine_for(&region.largest_hand(self.pool()))
    }

    pub(super) fn pool(&self) -> &[Stack] {
        self.rules.pool().stacks()
    }
}

fn row_bytes(rules: &Rules, measures: MeasureSet) -> u64 {
    let values = if rules.arithmetic().ops.is_basic() {
        VALUES_GROWTH.saturating_pow(rules.hand_size() as u32)
    } else {
        MOST_PAIRS
    };
    let pairs = (rules.targets().width() as u64).min(values).min(MOST_PAIRS);
    (rules.targets().bitmap_bytes() + 8 * (rules.hand_size() + 1)) as u64 + pairs * 8 * measures.iter().count() as u64
}

struct Cutter<'a> {
    pool: &'a [Stack],
    ways: FxHashMap<Group, u64>,
    part_hands: Vec<u64>,
}

impl Cutter<'_> {
    fn hands(&mut self, region: &Region) -> u64 {
        let mut ways =
            |group: &Group| *self.ways.entry(group.clone()).or_insert_with(|| group.ways(self.pool)[group.count]);
        region.groups().iter().fold(1, |hands, group| hands.saturating_mul(ways(group)))
    }

    fn cut(&mut self, region: Region, most_hands: u64) -> Node {
        let (hands, first_part) = (self.hands(&region), self.part_hands.len());
        let mut children = Vec::new();
        if hands > most_hands {
            children.extend(region.split(self.pool).into_iter().map(|child| self.cut(child, most_hands)));
        } else {
            self.part_hands.push(hands);
        }
        Node { region, hands, parts: first_part..self.part_hands.len(), children }
    }
}
