//! One search: the walk from a value down to the tiles, and how it ends.

use super::estimates::Sought;
use super::levels;
use super::meter::{Allowance, Meter};
use super::partners::{Way, WayRequest};
use super::shared::SharedRows;
use super::store::Store;
use super::ways::{self, Chain, RANKED_TILES, WayStack};
use crate::engine::exact::cost::Cost;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::sub_hands::SubHand;
use crate::engine::room::OutOfRoom;
use crate::expression::Expression;
use crate::operators::{Number, Operator, OperatorSet};
use crate::rules::Tile;
use std::sync::Arc;

/// A walk with a [breadth](Collection::breadth) splits off at most this many tiles at a time.
const NARROW_SPLIT: u32 = 3;

/// Why a search did not cover all that its grammar allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It used up its work.
    Work,
    /// It used up its memory.
    Memory,
    /// There are more solutions than it may list.
    TooMany,
    /// Longer chains of unary operators would give more values.
    Chain,
}

/// How a search ended.
#[derive(Clone, Debug)]
pub enum Outcome<T> {
    /// If it stopped early, there may be a better value, or more.
    Found { value: T, stop: Option<Stop> },
    /// There is nothing to find.
    RuledOut,
    /// It found nothing, and that proves nothing.
    Stopped(Stop),
}

impl<T> Outcome<T> {
    /// The outcome of a search that gave this value, if any, and stopped for this reason, if any.
    pub fn new(value: Option<T>, stop: Option<Stop>) -> Self {
        match value {
            Some(value) => Self::Found { value, stop },
            None => stop.map_or(Self::RuledOut, Self::Stopped),
        }
    }

    /// What was found.
    pub fn found(self) -> Option<T> {
        if let Self::Found { value, .. } = self { Some(value) } else { None }
    }

    /// Why the search stopped early, if it did.
    pub fn stop(&self) -> Option<Stop> {
        match *self {
            Self::Found { stop, .. } => stop,
            Self::RuledOut => None,
            Self::Stopped(stop) => Some(stop),
        }
    }
}

/// Searches under one grammar. It keeps the last hand's rows, so give it a hand's searches in a row.
#[derive(Debug)]
pub struct BackwardEngine {
    store: Store,
    ways: WayStack,
    meter: Meter,
}

impl BackwardEngine {
    pub fn new(grammar: Grammar) -> Self {
        Self::sharing(grammar, None)
    }

    /// An engine that takes its rows from `shared`, if that is given. It must then search one hand only.
    pub fn sharing(grammar: Grammar, shared: Option<Arc<SharedRows>>) -> Self {
        Self { store: Store::new(grammar, shared), ways: WayStack::default(), meter: Meter::default() }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.store.bytes() + self.ways.bytes()
    }

    /// The operations of all its searches.
    pub fn work(&self) -> u64 {
        self.meter.work()
    }

    /// A search of `hand`. One of its methods says what for.
    pub fn search<'a>(&'a mut self, hand: &'a [Tile], allowance: Allowance) -> Search<'a> {
        let Self { store, ways, meter } = self;
        meter.allow(allowance.work);
        ways.start(store, allowance.bytes);
        Search { bound: store.grammar().bound, store, ways, meter, hand, lacks_long_chains: false }
    }
}

/// What a walk keeps of the expressions in which one sub-hand makes one value.
pub(super) trait Collection: Sized {
    /// What all the collections of one search share.
    type Shared;

    /// It wants only expressions cheaper than this.
    fn bound(&self) -> Cost;

    /// Whether it wants no more.
    fn is_done(&self) -> bool;

    /// For a walk that only looks for an easy answer: how many ways to try at each level.
    fn breadth(&self) -> Option<usize> {
        None
    }

    /// See [`WayRequest::most_partner_tiles`].
    fn most_partner_tiles(&self, store: &Store, sub: SubHand) -> u32;

    /// Notes that only one partner was tried where many would do, as in `0 * x`.
    fn note_stand_in(_shared: &mut Self::Shared) {}

    /// An empty collection for the operand of something that costs `spent`.
    fn for_operand(&self, spent: Cost) -> Self;

    fn add_leaf(&mut self, leaf: Expression, cost: Cost);

    fn add_chain(
        &mut self,
        search: &mut Search,
        shared: &mut Self::Shared,
        chain: Chain,
        operand: Self,
    ) -> Result<(), OutOfRoom>;

    /// Looks for the way's partner, and adds what the way makes of it.
    fn add_way(
        &mut self,
        search: &mut Search,
        shared: &mut Self::Shared,
        way: Way,
        value: &Number,
    ) -> Result<(), OutOfRoom>;
}

/// One search of one hand.
pub struct Search<'a> {
    pub(super) store: &'a mut Store,
    pub(super) meter: &'a mut Meter,
    /// It wants only expressions cheaper than this.
    pub(super) bound: Cost,
    ways: &'a mut WayStack,
    hand: &'a [Tile],
    lacks_long_chains: bool,
}

impl Search<'_> {
    /// The same search, for expressions that are cheaper than `bound`.
    pub fn below(self, bound: Cost) -> Self {
        Self { bound: bound.min(self.bound), ..self }
    }

    /// Runs the search's `task`, and says how it ended.
    pub(super) fn run<T>(mut self, task: impl FnOnce(&mut Self) -> Result<Outcome<T>, OutOfRoom>) -> Outcome<T> {
        let Ok(outcome) = self.store.load(self.hand).and_then(|()| task(&mut self)) else {
            *self.ways = WayStack::default();
            return Outcome::Stopped(Stop::Memory);
        };
        let lacks_long_chains = self.lacks_long_chains || self.store.lacks_long_chains();
        let stop = self.meter.has_refused().then_some(Stop::Work).or(outcome.stop());
        Outcome::new(outcome.found(), stop.or(lacks_long_chains.then_some(Stop::Chain)))
    }

    /// Runs `task` with its own limit on work. Meeting that limit does not count as stopping the search.
    pub(super) fn with_work<T>(&mut self, work: u64, task: impl FnOnce(&mut Self) -> T) -> T {
        let deadline = self.meter.allow(work);
        let result = task(self);
        self.meter.restore(deadline);
        result
    }

    /// The memory that a collection may take.
    pub(super) fn room_left(&self) -> usize {
        self.ways.room_left(self.store)
    }

    /// Collects the expressions in which the tiles of `sub` make `value`.
    pub(super) fn walk<C: Collection>(
        &mut self,
        sub: SubHand,
        value: &Number,
        collection: &mut C,
        shared: &mut C::Shared,
    ) -> Result<(), OutOfRoom> {
        self.walk_without_chain(sub, value, collection, shared)?;
        if self.store.grammar_of(sub).unaries == OperatorSet::NONE || collection.is_done() {
            return Ok(());
        }
        let chains = ways::chains(self.store.grammar_of(sub), value, collection.bound(), self.meter);
        self.lacks_long_chains |= chains.lacks_long_chains;
        for chain in chains.found.into_iter().skip(1) {
            let mut operand = collection.for_operand(chain.cost);
            let row = self.store.row_up_to(sub, operand.bound().weight);
            if row.is_some_and(|row| row.values.cost(&chain.operand).is_none()) {
                continue;
            }
            self.walk_without_chain(sub, &chain.operand, &mut operand, shared)?;
            collection.add_chain(self, shared, chain, operand)?;
            if collection.is_done() {
                break;
            }
        }
        Ok(())
    }

    /// The same, for expressions that end in no unary operator. The most lopsided splits go first.
    fn walk_without_chain<C: Collection>(
        &mut self,
        sub: SubHand,
        value: &Number,
        collection: &mut C,
        shared: &mut C::Shared,
    ) -> Result<(), OutOfRoom> {
        match self.store.inner(sub) {
            Some(inner) => self.walk(inner, value, collection, shared)?,
            None => ways::leaves(self.store, sub, value).for_each(|(leaf, cost)| collection.add_leaf(leaf, cost)),
        }
        let domain = self.store.grammar().domain;
        if value.height() > self.store.ceiling(sub) || !domain.has(value) {
            return Ok(());
        }
        let tiles = levels::size(sub);
        let least = Cost::step(Operator::Add.weight() * (tiles - 1), value);
        let breadth = collection.breadth().filter(|_| tiles >= RANKED_TILES);
        let grammar = self.store.grammar();
        let sought =
            (tiles > 1 && !grammar.ops.is_basic() && least < collection.bound()).then(|| Sought::new(value, grammar));
        for size in 1..=if breadth.is_some() { 1 } else { tiles / 2 } {
            if least >= collection.bound() || collection.is_done() || self.meter.refuses(0) {
                break;
            }
            let (outer, most_partner_tiles) = (self.ways.len(), collection.most_partner_tiles(self.store, sub));
            let request =
                WayRequest { sub, value, sought: sought.as_ref(), bound: collection.bound(), most_partner_tiles };
            for size in size..=if breadth.is_some() { NARROW_SPLIT } else { size } {
                if self.ways.push(self.store, self.meter, request, size)? {
                    C::note_stand_in(shared);
                }
            }
            if let Some(breadth) = breadth {
                self.ways.rank(self.store, self.meter, sub, outer, breadth);
            }
            while let Some(way) = self.ways.pop_above(outer).filter(|_| !collection.is_done()) {
                collection.add_way(self, shared, way, value)?;
            }
            self.ways.truncate(outer);
        }
        Ok(())
    }
}
