//! The rows of one hand, each built when it is needed or when that saves work.

use super::levels;
use super::meter::Meter;
use super::row::{SplitRows, StoredRow};
use super::shared::SharedRows;
use crate::arithmetic::tile;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::sub_hands::{Split, SubHand, SubHands};
use crate::engine::room::OutOfRoom;
use crate::operators::Operator;
use crate::rules::Tile;
use std::convert::Infallible;
use std::sync::Arc;

/// The work of asking a sub-hand for values, in operations, after which its row is first considered.
const FIRST_REVIEW: u64 = 48;

/// With operators beyond the first four, a step of a build takes as long as this many operations of a walk.
const FURTHER_STEP_WORK: u64 = 6;

/// A hand with up to this many sub-hands leaves its small allocations to the next hand.
const REUSED_SLOTS: usize = 256;

/// What is known of one sub-hand.
#[derive(Debug, Default)]
struct Slot {
    row: Option<Arc<StoredRow>>,
    /// No value has a greater height.
    ceiling: u64,
    /// The work that was spent on it because it had no row, for each tier.
    spent: [u64; Grammar::MOST_STAGES],
    /// The work at which to consider building the row of each tier.
    next_review: [u64; Grammar::MOST_STAGES],
}

/// One hand's sub-hands and rows, under one grammar.
///
/// A row may hold only the values up to some weight, its *tier*. A heavy operand needs a light partner, so light rows,
/// which are short, answer most of what a search asks of the large sub-hands.
#[derive(Debug)]
pub struct Store {
    grammar: Grammar,
    /// For each [level](levels): the grammar of each tier.
    tiers: Vec<Vec<Grammar>>,
    /// The tiles as they were given.
    loaded: Vec<Tile>,
    hand: SubHands,
    slots: Vec<Slot>,
    /// Short rows of earlier hands, for their allocations.
    spare: Vec<Arc<StoredRow>>,
    shared: Option<Arc<SharedRows>>,
    /// The solvers that are taken to ask for the same rows as this one.
    askers: u64,
    /// The memory of the rows that are not shared.
    row_bytes: usize,
    /// The bytes that it may hold.
    room: usize,
    lacks_long_chains: bool,
}

impl Store {
    pub fn new(grammar: Grammar, shared: Option<Arc<SharedRows>>) -> Self {
        let (hand, (loaded, slots, spare)) = (SubHands::new(grammar.order), Default::default());
        Self {
            tiers: grammar.levels().iter().map(Grammar::tiers).collect(),
            grammar,
            loaded,
            hand,
            slots,
            spare,
            shared,
            askers: 1,
            row_bytes: 0,
            room: 0,
            lacks_long_chains: false,
        }
    }

    #[inline]
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    #[inline]
    pub fn hand(&self) -> &SubHands {
        &self.hand
    }

    /// The hand, for its splits.
    #[inline]
    pub fn hand_mut(&mut self) -> &mut SubHands {
        &mut self.hand
    }

    /// The steps that may end a sub-hand's expressions.
    #[inline]
    pub fn grammar_of(&self, sub: SubHand) -> &Grammar {
        self.tiers[levels::level_of(sub)].last().unwrap_or(&self.grammar)
    }

    /// The sub-hand whose values this one has too. If there is none, it has its tile or its literals.
    #[inline]
    pub fn inner(&self, sub: SubHand) -> Option<SubHand> {
        if self.grammar.has_brackets { None } else { levels::inner(sub) }
    }

    /// How many values of `nth` to give [`Store::split`].
    #[inline]
    pub fn splits(&mut self, sub: SubHand) -> usize {
        self.hand.splits(levels::tiles_of(sub)).len() << usize::from(!self.grammar.has_brackets)
    }

    /// One of a sub-hand's splits. Without brackets, each side has its level, and that depends on where it stands.
    #[inline]
    pub fn split(&mut self, sub: SubHand, nth: usize) -> Option<Split> {
        if self.grammar.has_brackets {
            return Some(self.hand.split(sub, nth));
        }
        levels::leveled(sub, self.hand.split(levels::tiles_of(sub), nth / 2), nth.is_multiple_of(2))
    }

    /// Visits each sub-hand that a row is built from, until `visit` says to stop. Returns false if it did.
    fn for_sources<E>(
        &mut self,
        sub: SubHand,
        mut visit: impl FnMut(&mut Self, SubHand) -> Result<bool, E>,
    ) -> Result<bool, E> {
        for nth in 0..self.splits(sub) {
            if let Some(split) = self.split(sub, nth)
                && !(visit(self, split.small)? && visit(self, split.large)?)
            {
                return Ok(false);
            }
        }
        self.inner(sub).map_or(Ok(true), |inner| visit(self, inner))
    }

    #[inline(always)]
    fn place(&self, sub: SubHand) -> usize {
        levels::level_of(sub) << self.loaded.len() | levels::tiles_of(sub)
    }

    /// The row of a sub-hand, if one is stored of any tier.
    #[inline]
    pub fn row(&self, sub: SubHand) -> Option<&StoredRow> {
        self.slots[self.place(sub)].row.as_deref()
    }

    /// The row of a sub-hand, if one is stored that has every value up to `weight`.
    #[inline]
    pub fn row_up_to(&self, sub: SubHand, weight: u32) -> Option<&StoredRow> {
        self.row(sub).filter(|row| row.weight >= weight)
    }

    #[inline]
    fn tier(&self, weight: u32) -> usize {
        self.tiers[0].iter().position(|tier| tier.bound.weight >= weight).unwrap_or(self.tiers[0].len() - 1)
    }

    #[inline]
    fn has(&self, sub: SubHand, tier: usize) -> bool {
        self.row_up_to(sub, self.tiers[0][tier].bound.weight).is_some()
    }

    /// No value of the sub-hand has a greater height.
    #[inline]
    pub fn ceiling(&self, sub: SubHand) -> u64 {
        self.slots[levels::tiles_of(sub)].ceiling
    }

    /// Whether the grammar's limit on chains has kept a value out of a stored row.
    pub fn lacks_long_chains(&self) -> bool {
        self.lacks_long_chains
    }

    /// The memory that it holds.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.row_bytes + self.slots.capacity() * size_of::<Slot>() + self.hand.bytes()
    }

    /// Lets it hold `bytes`, of which a quarter may be lists of splits.
    #[inline]
    pub fn set_room(&mut self, bytes: usize) {
        self.room = bytes;
        self.hand.set_split_room(bytes / 4);
    }

    /// Starts on `hand`, unless that is the hand it has.
    pub fn load(&mut self, hand: &[Tile]) -> Result<(), OutOfRoom> {
        if self.loaded == hand {
            // Only a search that comes again is likely to come to the other solvers too.
            self.askers = self.shared.as_ref().map_or(1, |shared| shared.sharers.min(self.askers * 2));
            return Ok(());
        }
        let sub_hands = 1 << hand.len();
        if sub_hands * self.tiers.len() * size_of::<Slot>() > self.room {
            return Err(OutOfRoom);
        }
        if self.slots.len() > REUSED_SLOTS {
            self.slots = Vec::new();
        }
        let rows = self.slots.iter_mut().filter_map(|slot| slot.row.take());
        self.spare.extend(rows.filter(|row| row.values.is_short() && Arc::strong_count(row) == 1));
        hand.clone_into(&mut self.loaded);
        self.hand.load(hand);
        self.slots.clear();
        self.slots.resize_with(sub_hands * self.tiers.len(), Slot::default);
        (self.row_bytes, self.lacks_long_chains) = (self.spare.iter().map(|row| row.bytes()).sum(), false);
        let tiles = self.hand.tiles(self.hand.whole());
        let has_fractions = self.grammar.domain.has_fractions() || tiles.iter().copied().any(tile::is_fraction);
        for sub in 0..sub_hands {
            // Under the four operations, a step at most multiplies its operands' sums of numerator and denominator. So
            // a value's height is at most the product of `tile + 1`; among integers, of the tiles, with 2 for 0 and 1.
            let ceiling = match tiles.get(sub.trailing_zeros() as usize) {
                _ if !self.grammar.ops.is_basic() => u64::MAX,
                None => 1,
                Some(&tile) => {
                    let (above, below) = tile::parts(tile);
                    let factor = if has_fractions { above + below } else { tile.max(2) };
                    self.slots[sub & (sub - 1)].ceiling.saturating_mul(factor as u64)
                }
            };
            self.slots[sub].ceiling = ceiling;
        }
        Ok(())
    }

    /// Stores the row of `sub`, up to `weight` at least. Returns false if the meter refuses the work.
    #[inline]
    pub fn require(&mut self, sub: SubHand, weight: u32, meter: &mut Meter) -> Result<bool, OutOfRoom> {
        if self.row_up_to(sub, weight).is_some() { Ok(true) } else { self.build_with_sides(sub, weight, meter) }
    }

    fn build_with_sides(&mut self, sub: SubHand, weight: u32, meter: &mut Meter) -> Result<bool, OutOfRoom> {
        if !self.for_sources(sub, |store, source| store.require(source, weight, meter))? {
            return Ok(false);
        }
        let tier = self.tier(weight);
        let work = self.work_to_build(sub, tier).expect("the sides were just stored");
        if meter.refuses(work) {
            return Ok(false);
        }
        meter.spend(work);
        self.build(sub, (tier, work), 1).map(|()| true)
    }

    /// Notes work that was spent on `sub` because it had no row up to `weight`. Once that is as much as building the
    /// row would cost, builds it. So the total work is within a small factor of the cheaper of building and not
    /// building, whether there is one target or a million.
    #[inline]
    pub fn note_work(&mut self, sub: SubHand, weight: u32, work: u64, meter: &mut Meter) {
        let (tier, place) = (self.tier(weight), self.place(sub));
        let slot = &mut self.slots[place];
        slot.spent[tier] = slot.spent[tier].saturating_add(work);
        if slot.spent[tier] >= slot.next_review[tier].max(FIRST_REVIEW) && !self.has(sub, tier) {
            self.review(sub, tier, meter);
        }
    }

    /// Builds a row of `sub`, if the sides of its splits have rows and the work spent for lack of it covers the cost.
    /// A share of that work is counted against the sides too.
    fn review(&mut self, sub: SubHand, tier: usize, meter: &mut Meter) {
        let (place, weight) = (self.place(sub), self.tiers[0][tier].bound.weight);
        let spent = self.slots[place].spent[tier];
        let share = spent / (2 * self.splits(sub).max(1) as u64);
        let Ok(_) = self.for_sources::<Infallible>(sub, |store, source| {
            store.note_work(source, weight, share, meter);
            Ok(true)
        });
        self.slots[place].next_review[tier] = match self.work_to_build(sub, tier) {
            None => spent.saturating_mul(2),
            Some(work) if work / self.askers > spent && self.shared.is_none() => work,
            Some(work) if work / self.askers > spent => (work / self.askers).min(spent.saturating_mul(2)),
            Some(work) => {
                meter.spend(work / self.askers);
                // A search can do without this row, so half of the room is kept for those that it cannot do without.
                let _ = self.build(sub, (tier, work), 2);
                u64::MAX
            }
        };
    }

    /// The operations that build a row, if those of its sides are stored. Unary operators multiply them.
    fn work_to_build(&mut self, sub: SubHand, tier: usize) -> Option<u64> {
        let (level, weight) = (levels::level_of(sub), self.tiers[0][tier].bound.weight);
        let mut steps = self
            .inner(sub)
            .map_or(Some(0), |inner| Some(self.row_up_to(inner, weight)?.values.entries().len() as u64))?;
        for nth in 0..self.splits(sub) {
            let Some(split) = self.split(sub, nth) else { continue };
            steps = steps.saturating_add(StoredRow::steps(self.rows_of(split, weight)?, &self.tiers[level][tier]));
        }
        let grammar = &self.tiers[level][tier];
        let limited = grammar.unaries.without(Operator::Neg).iter().filter(|op| op.needs_chain_limit()).count() as u64;
        let each = FURTHER_STEP_WORK + FURTHER_STEP_WORK / 2 * limited * u64::from(grammar.chain.min(8));
        Some(if grammar.ops.is_basic() { steps } else { steps.saturating_mul(each) })
    }

    /// The rows of a split's sides, if they have every value up to `weight`.
    #[inline]
    fn rows_of(&self, split: Split, weight: u32) -> Option<SplitRows<'_>> {
        Some((self.row_up_to(split.small, weight)?, self.row_up_to(split.large, weight)?, split.sides))
    }

    /// Stores a row of `sub`, in one of `shares` equal shares of the room. It is of a higher tier than the one given,
    /// if that takes less than twice the work.
    fn build(&mut self, sub: SubHand, (tier, work): (usize, u64), shares: usize) -> Result<(), OutOfRoom> {
        let tiers = self.tiers[0].len();
        let mut is_cheap = |tier: usize| self.work_to_build(sub, tier).is_some_and(|more| more / 2 <= work);
        let tier = (tier + 1..tiers).take_while(|&higher| is_cheap(higher)).last().unwrap_or(tier);
        let mut row = self.spare.pop().inspect(|row| self.row_bytes -= row.bytes()).unwrap_or_default();
        let splits = Vec::from_iter((0..self.splits(sub)).filter_map(|nth| self.split(sub, nth)));
        let grammar = &self.tiers[levels::level_of(sub)][tier];
        let build = |room| {
            let inner = self.inner(sub).and_then(|inner| self.row(inner));
            let splits =
                splits.iter().map(|&split| self.rows_of(split, grammar.bound.weight).expect("the sides come first"));
            let own = Arc::get_mut(&mut row).expect("a spare row is not shared");
            own.build((&self.hand.tiles(sub), inner), splits, grammar, room).map(|()| row)
        };
        let row = match &self.shared {
            Some(shared) => shared.get_or_build((grammar.clone(), sub), shares, build)?,
            None => {
                build((self.room / shares).saturating_sub(self.bytes())).inspect(|row| self.row_bytes += row.bytes())?
            }
        };
        self.lacks_long_chains |= row.lacks_long_chains;
        let place = self.place(sub);
        let lighter = self.slots[place].row.replace(row).filter(|_| self.shared.is_none());
        self.row_bytes -= lighter.map_or(0, |row| row.bytes());
        Ok(())
    }
}
