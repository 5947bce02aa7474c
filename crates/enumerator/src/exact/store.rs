//! The rows of one hand, built when they pay and within budgets of memory and work.

use super::row::Row;
use super::subhands::{Split, SubHands};
use super::{Cost, Full, Grammar, SubHand, Way};
use crate::rules::Tile;

/// The work of asking a sub-hand for values, in operations, after which its row is first considered.
const FIRST_REVIEW: u64 = 48;

/// What is known of one sub-hand.
#[derive(Debug, Default)]
pub(super) struct Slot {
    pub row: Row,
    pub is_stored: bool,
    /// Empty until they are needed.
    pub splits: Vec<Split>,
    /// No value has a greater height.
    pub ceiling: u64,
    /// The work spent on it for want of its row.
    spent: u64,
    next_review: u64,
}

#[derive(Debug)]
pub(crate) struct Store {
    pub grammar: Grammar,
    pub(super) hand: SubHands,
    pub(super) slots: Vec<Slot>,
    /// The ways that each level of a descent has yet to try, outermost first.
    pub ways: Vec<Way>,
    /// Operations so far: the clock of every budget, which is the same on any machine.
    pub work: u64,
    /// The `work` at which a descent makes do with what it has.
    pub deadline: u64,
    /// Whether the deadline has cut something short.
    pub is_late: bool,
    /// Whether the limit on chains has hidden a value of this hand.
    pub is_clipped: bool,
    /// Whether one operand has stood in for the many that would do, as in `0*x`.
    pub is_sampled: bool,
    /// For a descent that only skims a large hand: the number of ways that it tries at each level.
    pub(super) breadth: Option<usize>,
    /// The bytes that it may hold.
    pub room: usize,
    row_bytes: usize,
}

impl Store {
    pub fn new(grammar: Grammar) -> Self {
        Self {
            grammar,
            hand: SubHands::default(),
            slots: Vec::new(),
            ways: Vec::new(),
            work: 0,
            deadline: u64::MAX,
            is_late: false,
            is_clipped: false,
            is_sampled: false,
            breadth: None,
            room: 0,
            row_bytes: 0,
        }
    }

    /// Starts on another hand, keeping small allocations.
    pub fn load(&mut self, hand: &[Tile]) {
        self.hand.load(hand, self.grammar.order);
        self.slots.resize_with(1 << hand.len(), Slot::default);
        self.ways.clear();
        (self.row_bytes, self.is_clipped) = (self.slots.len() * size_of::<Slot>(), false);
        let tiles = self.hand.tiles(self.hand.whole());
        for sub in 0..self.slots.len() {
            // The four operations multiply |numerator| + denominator at most, and integers of 2 or more likewise.
            let ceiling = match tiles.get(sub.trailing_zeros() as usize) {
                _ if !self.grammar.ops.is_basic() => u64::MAX,
                None => 1,
                Some(&tile) => {
                    let factor = if self.grammar.domain.has_fractions() { tile + 1 } else { tile.max(2) };
                    self.slots[sub & (sub - 1)].ceiling.saturating_mul(factor as u64)
                }
            };
            let slot = &mut self.slots[sub];
            slot.row.reset(0);
            slot.splits.clear();
            (slot.is_stored, slot.ceiling, slot.spent, slot.next_review) = (false, ceiling, 0, FIRST_REVIEW);
        }
    }

    /// Allows `work` more operations.
    pub fn allow(&mut self, work: u64) {
        (self.deadline, self.is_late) = (self.work.saturating_add(work), false);
    }

    pub fn bytes(&self) -> usize {
        self.row_bytes + self.ways.capacity() * size_of::<Way>()
    }

    /// The sub-hands of `size` tiles.
    pub fn sub_hands(&self, size: usize) -> impl Iterator<Item = SubHand> {
        self.hand.of_size(size)
    }

    /// The integers of a sub-hand whose row is stored.
    pub fn integers(&self, sub: SubHand) -> impl Iterator<Item = i64> {
        self.slots[sub].row.entries().iter().filter_map(|(value, _)| value.to_integer())
    }

    /// The number of distinct sub-hands.
    pub fn sub_hand_count(&self) -> usize {
        (1..=self.hand.whole().count_ones() as usize).map(|size| self.hand.of_size(size).count()).sum()
    }

    /// The greatest value that sums and products make of the whole hand, or `i64::MAX`.
    pub fn greatest(&self) -> i64 {
        let mut greatest = vec![0i64; self.slots.len()];
        let mut splits = Vec::new();
        for sub in (1..=self.hand.whole().count_ones() as usize).flat_map(|size| self.hand.of_size(size)) {
            self.hand.split(sub, &mut splits);
            let sides = splits.iter().map(|split| (greatest[split.small], greatest[split.large]));
            let best = sides.map(|(a, b)| a.saturating_add(b).max(a.saturating_mul(b))).max();
            greatest[sub] = best.unwrap_or_else(|| self.hand.tiles(sub)[0]);
        }
        greatest[self.hand.whole()]
    }

    /// The number of splits of `sub`, which are then in its slot.
    #[inline]
    pub(super) fn split(&mut self, sub: SubHand) -> usize {
        let splits = &mut self.slots[sub].splits;
        if splits.is_empty() && !sub.is_power_of_two() {
            self.hand.split(sub, splits);
            self.row_bytes += splits.capacity() * size_of::<Split>();
        }
        splits.len()
    }

    /// Stores the row of `sub`, unless that would pass the deadline.
    #[inline]
    pub fn require(&mut self, sub: SubHand) -> Result<bool, Full> {
        if self.slots[sub].is_stored { Ok(true) } else { self.build_upwards(sub) }
    }

    fn build_upwards(&mut self, sub: SubHand) -> Result<bool, Full> {
        for at in 0..self.split(sub) {
            let split = self.slots[sub].splits[at];
            if !(self.require(split.small)? && self.require(split.large)?) {
                return Ok(false);
            }
        }
        if self.work.saturating_add(self.price(sub)) > self.deadline {
            self.is_late = true;
            return Ok(false);
        }
        self.build(sub, self.room).map(|()| true)
    }

    /// Notes work spent on `sub` for want of its row. Once that is as much as the row would cost, builds it: so the
    /// total is within a small factor of the better choice, for one target or a million.
    #[inline]
    pub(super) fn invest(&mut self, sub: SubHand, work: u64) {
        let slot = &mut self.slots[sub];
        slot.spent = slot.spent.saturating_add(work);
        if slot.spent >= slot.next_review && !slot.is_stored {
            self.review(sub);
        }
    }

    fn review(&mut self, sub: SubHand) {
        let (splits, spent) = (self.split(sub), self.slots[sub].spent);
        let mut is_ready = true;
        for at in 0..splits {
            let split = self.slots[sub].splits[at];
            for side in [split.small, split.large] {
                self.invest(side, spent / (2 * splits as u64));
                is_ready &= self.slots[side].is_stored;
            }
        }
        self.slots[sub].next_review = match self.price(sub) {
            _ if !is_ready => spent.saturating_mul(2),
            price if price > spent => price,
            _ => {
                // Half of the room is kept for rows that a descent cannot do without. This one it can.
                let _ = self.build(sub, self.room / 2);
                u64::MAX
            }
        };
    }

    /// The operations that build a row from stored ones. Prolific chains multiply them.
    fn price(&self, sub: SubHand) -> u64 {
        let len = |side: SubHand| self.slots[side].row.entries().len() as u64;
        let moves = |split: &Split| self.grammar.moves(split.sides).len() as u64;
        let steps: u64 =
            self.slots[sub].splits.iter().map(|split| len(split.small) * len(split.large) * moves(split)).sum();
        let prolific = self.grammar.unaries.iter().filter(|op| op.is_prolific()).count() as u64;
        steps.saturating_mul(1 + prolific * u64::from(self.grammar.chain.min(8)))
    }

    fn build(&mut self, sub: SubHand, room: usize) -> Result<(), Full> {
        self.work += self.price(sub);
        let mut row = std::mem::take(&mut self.slots[sub].row);
        row.reset(room.saturating_sub(self.bytes()));
        let grammar = &self.grammar;
        row.insert_leaves(&self.hand.tiles(sub), grammar)?;
        for split in &self.slots[sub].splits {
            for (a, a_cost) in self.slots[split.small].row.entries() {
                for (b, b_cost) in self.slots[split.large].row.entries() {
                    let operands = a_cost.plus(*b_cost);
                    if operands >= grammar.bound {
                        continue;
                    }
                    for &(op, a_is_left) in grammar.moves(split.sides) {
                        let Some(value) = Grammar::apply(op, a, a_is_left, b, grammar.domain) else { continue };
                        let cost = operands.plus(Cost::step(op.weight(), &value));
                        if cost < grammar.bound {
                            row.insert(value, cost)?;
                        }
                    }
                }
            }
        }
        self.is_clipped |= row.close(grammar)?;
        self.row_bytes += row.bytes();
        (self.slots[sub].row, self.slots[sub].is_stored) = (row, true);
        Ok(())
    }
}
