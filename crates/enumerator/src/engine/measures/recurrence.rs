//! The tallies of one hand's sub-hands: a whole row at a time, or for one value.

use super::row::{Row, RowCache};
use super::shape::{self, EqualLinks, Shape, Split};
use super::table::ValueTable;
use super::tally::{LastSteps, Step, Tally, kind_of_link};
use super::value::{Span, Value};
use crate::engine::exact::backward::Allowance;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::sub_hands::SubHand;
use crate::operators::{Domain, Literal, Number, Operator, OperatorSet};
use crate::rules::{MAX_HAND, Order, Tile};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

/// The most splits of a hand's sub-hands: those of 12 different tiles, whose rows no memory would hold anyway.
const MOST_SPLITS: u64 = 300_000;

/// The shapes that are kept may take this many bytes, which is enough for all those of seven tiles.
const SHAPES_BYTES: usize = 4 << 20;

/// A row has about one small value, which is worth a slot of its own, for this many operations that build it.
const OPERATIONS_PER_SLOT: u64 = 8;

/// Why a hand was not measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    ForWork,
    ForMemory,
}

/// What one thread keeps from hand to hand.
#[derive(Debug)]
pub struct Workspace<V> {
    grammar: Grammar,
    counts_solutions: bool,
    cache: Arc<RowCache<V>>,
    /// By a mask of the first copy of each tile, with one more bit after the last.
    shapes: FxHashMap<SubHand, Shape>,
    shapes_bytes: usize,
    steps: ValueTable<V, LastSteps>,
}

/// One hand, with the rows that it has needed so far.
pub struct Recurrence<'a, V> {
    pub grammar: &'a Grammar,
    pub shape: &'a Shape,
    counts_solutions: bool,
    cache: &'a RowCache<V>,
    steps: RefCell<&'a mut ValueTable<V, LastSteps>>,
    tiles: Vec<Tile>,
    rows: Vec<OnceCell<Arc<Row<V>>>>,
    /// The tallies that large sub-hands have been asked for.
    asked: RefCell<FxHashMap<(SubHand, V), Option<Tally>>>,
    /// What is left. A row's work counts even if it was cached, so that a refusal does not depend on earlier hands.
    allowance: Cell<Allowance>,
}

impl<V: Value> Workspace<V> {
    pub fn new(grammar: Grammar, counts_solutions: bool, cache: Arc<RowCache<V>>) -> Self {
        let steps = ValueTable::new(LastSteps::NONE);
        Self { grammar, counts_solutions, cache, shapes: FxHashMap::default(), shapes_bytes: 0, steps }
    }

    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// Starts on a hand.
    pub fn load(&mut self, hand: &[Tile], allowance: Allowance) -> Result<Recurrence<'_, V>, TooLarge> {
        let Self { grammar, counts_solutions, cache, shapes, shapes_bytes, steps } = self;
        let mut tiles = hand.to_vec();
        if grammar.order == Order::Free {
            tiles.sort_unstable();
        }
        let splits = shape::split_count(&tiles, grammar.order);
        if splits > MOST_SPLITS {
            return Err(TooLarge::ForWork);
        }
        if *shapes_bytes > SHAPES_BYTES {
            (*shapes, *shapes_bytes) = Default::default();
        }
        let shape_bytes = 2 * splits as usize * size_of::<Split>() + (size_of::<shape::Part>() << tiles.len());
        let bytes = allowance.bytes.checked_sub(*shapes_bytes + shape_bytes).ok_or(TooLarge::ForMemory)?;
        let firsts: SubHand = shape::stacks(&tiles, grammar.order).map(|stack| stack & stack.wrapping_neg()).sum();
        let shape = shapes.entry(firsts | 1 << tiles.len()).or_insert_with(|| {
            let shape = Shape::new(&tiles, grammar.order);
            *shapes_bytes += shape.bytes();
            shape
        });
        let (rows, allowance) = (vec![OnceCell::new(); shape.parts.len()], Allowance { bytes, ..allowance }.into());
        let (counts_solutions, steps, asked) = (*counts_solutions, RefCell::new(steps), RefCell::default());
        Ok(Recurrence { grammar, shape, counts_solutions, cache, steps, tiles, rows, asked, allowance })
    }
}

impl<V: Value> Recurrence<'_, V> {
    pub fn size(&self) -> u32 {
        self.tiles.len() as u32
    }

    /// Takes from the allowance for good.
    #[inline]
    pub fn spend(&self, work: u64, bytes: usize) -> Result<(), TooLarge> {
        crate::task::stop_if_asked();
        let left = self.allowance.get();
        let work = left.work.checked_sub(work).ok_or(TooLarge::ForWork)?;
        self.allowance.set(Allowance { work, bytes: left.bytes.checked_sub(bytes).ok_or(TooLarge::ForMemory)? });
        Ok(())
    }

    /// Refuses bytes that would not fit beside the rows.
    #[inline]
    pub fn admit(&self, bytes: usize) -> Result<(), TooLarge> {
        if bytes > self.allowance.get().bytes { Err(TooLarge::ForMemory) } else { Ok(()) }
    }

    /// Every value of a sub-hand.
    #[inline(always)]
    pub fn row(&self, sub: SubHand) -> Result<&Row<V>, TooLarge> {
        self.rows[sub].get().map_or_else(|| self.find_row(sub), |row| Ok(row))
    }

    fn find_row(&self, sub: SubHand) -> Result<&Row<V>, TooLarge> {
        let (mut tiles, mut len) = ([0; MAX_HAND], 0);
        for (at, &tile) in self.tiles.iter().enumerate() {
            (tiles[len], len) = (tile, len + (sub >> at & 1));
        }
        self.shape.parts[sub].splits.iter().try_for_each(|split| self.sides(split).map(drop))?;
        let row = match self.cache.get(&tiles[..len]) {
            Some(row) => self.spend(row.work, 0).map(|()| row)?,
            None => {
                let row = Arc::new(self.build(sub, None)?);
                self.cache.insert(&tiles[..len], row.clone());
                row
            }
        };
        self.spend(0, row.bytes())?;
        Ok(self.rows[sub].get_or_init(|| row))
    }

    #[inline(always)]
    fn sides(&self, split: &Split) -> Result<(&Row<V>, &Row<V>), TooLarge> {
        Ok((self.row(split.small)?, self.row(split.large)?))
    }

    /// A sub-hand's row. Given `wanted` integers, it may leave out any other value.
    pub fn build(&self, sub: SubHand, wanted: Option<Span>) -> Result<Row<V>, TooLarge> {
        let (part, grammar) = (&self.shape.parts[sub], self.grammar);
        let mut work = 1u64;
        for split in &part.splits {
            let (small, large) = self.sides(split)?;
            let pairs = small.values.len() as u64 * large.values.len() as u64;
            work = work.saturating_add(pairs.saturating_mul(grammar.moves(split.sides).len() as u64));
        }
        self.spend(work, 0)?;
        // Unary operators can turn any value into a wanted one.
        let wanted = wanted.filter(|_| grammar.unaries == OperatorSet::NONE);
        let (least, greatest) = grammar.domain.integers();
        let span = wanted.unwrap_or(Span { low: least, high: greatest });
        let (steps, first) = (&mut **self.steps.borrow_mut(), if wanted.is_some() { span.low } else { 0 });
        steps.reset(first, (work / OPERATIONS_PER_SLOT).min(span.high.abs_diff(first) + 1));
        for split in &part.splits {
            let (small, large) = self.sides(split)?;
            for (known, tally) in small.entries() {
                self.admit(steps.bytes_with(grammar.moves(split.sides).len() * large.values.len()))?;
                for &(operator, is_left) in grammar.moves(split.sides) {
                    let join = Join {
                        known,
                        tally,
                        split,
                        large,
                        span,
                        is_filtered: wanted.is_some(),
                        domain: grammar.domain,
                    };
                    // With constant arguments, each of these is compiled to a loop of its own.
                    match (operator, is_left) {
                        (Operator::Add, _) => join.run(Operator::Add, false, steps),
                        (Operator::Mul, _) => join.run(Operator::Mul, false, steps),
                        (Operator::Sub, true) => join.run(Operator::Sub, true, steps),
                        (Operator::Sub, false) => join.run(Operator::Sub, false, steps),
                        (Operator::Div, true) => join.run(Operator::Div, true, steps),
                        (Operator::Div, false) => join.run(Operator::Div, false, steps),
                        _ => join.run(operator, is_left, steps),
                    }
                }
            }
        }
        if !grammar.ops.is_basic() {
            self.add_literals(sub, steps)?;
        }
        let len = steps.slots.iter().filter(|last| !last.is_none()).count();
        let (mut values, mut tallies) = (Vec::with_capacity(len), Vec::with_capacity(len));
        for (value, last) in steps.entries().filter(|(_, last)| !last.is_none()) {
            tallies.push(self.close(sub, &value, last)?);
            values.push(value);
        }
        if sub.is_power_of_two() {
            let tile = self.tiles[sub.trailing_zeros() as usize];
            // The literals of one digit, `.0` and `.(0)`, may be worth the tile itself.
            values
                .iter()
                .position(|value| *value == tile.into())
                .inspect(|&at| _ = (values.remove(at), tallies.remove(at)));
            values.push(tile.into());
            tallies.push(Tally::of_tile(tile));
        }
        let mut row = Row::new(values, tallies, work);
        if grammar.unaries != OperatorSet::NONE {
            self.add_unary_steps(&mut row)?;
        }
        Ok(row)
    }

    fn add_literals(&self, sub: SubHand, steps: &mut ValueTable<V, LastSteps>) -> Result<(), TooLarge> {
        let tiles = Vec::from_iter((0..self.tiles.len()).filter(|at| sub >> at & 1 == 1).map(|at| self.tiles[at]));
        Literal::each(&tiles, self.grammar.ops, self.grammar.order, |literal| {
            if let Some(value) = literal.value(self.grammar.domain).ok().and_then(V::of) {
                let place = steps.place(value);
                steps.slots[place].add_literal(literal.operators().iter());
            }
            self.admit(steps.bytes_with(1))
        })
    }

    /// Adds what chains of unary operators make. Since a chain can go round in a circle, it adds no weight to a value:
    /// it only takes the place of a lower one.
    fn add_unary_steps(&self, row: &mut Row<V>) -> Result<(), TooLarge> {
        let mut places: FxHashMap<V, usize> = row.values.iter().cloned().zip(0..).collect();
        let mut changed = VecDeque::from_iter(0..row.values.len());
        while let Some(at) = changed.pop_front() {
            let (operand, tally) = (row.values[at].number(), row.tallies[at]);
            for operator in self.grammar.unaries.iter() {
                row.work += 1;
                self.spend(1, 0)?;
                let Ok(result) = operator.unary(&operand, self.grammar.domain) else { continue };
                let tally = tally.after_unary(operator, &result);
                let Some(result) = V::of(result) else { continue };
                let place = *places.entry(result.clone()).or_insert(row.values.len());
                if place == row.values.len() {
                    row.values.push(result);
                    row.tallies.push(tally);
                    changed.push_back(place);
                } else if row.tallies[place].improve(&tally) {
                    changed.push_back(place);
                }
            }
            self.admit(4 * row.bytes())?;
        }
        row.values.shrink_to_fit();
        row.tallies.shrink_to_fit();
        Ok(())
    }

    /// The tally of one value, under the four operations. Sub-hands of over `stored` tiles get no row.
    #[inline(always)]
    pub fn tally(&self, sub: SubHand, value: &V, stored: u32) -> Result<Option<Tally>, TooLarge> {
        if sub.count_ones() <= stored {
            return Ok(self.row(sub)?.get(value).copied());
        }
        // Only the larger sub-hands take longer to ask again than to remember.
        if sub.count_ones() == stored + 1 || sub.count_ones() + 1 >= self.size() {
            return self.work_backwards(sub, value, stored);
        }
        if let Some(&known) = self.asked.borrow().get(&(sub, value.clone())) {
            return Ok(known);
        }
        let tally = self.work_backwards(sub, value, stored)?;
        self.spend(0, 4 * size_of::<(SubHand, V, Tally)>())?;
        self.asked.borrow_mut().insert((sub, value.clone()), tally);
        Ok(tally)
    }

    /// Takes each value of each split's smaller side, and asks the larger side for the one that gives `value` with it.
    fn work_backwards(&self, sub: SubHand, value: &V, stored: u32) -> Result<Option<Tally>, TooLarge> {
        let (domain, mut last) = (self.grammar.domain, LastSteps::NONE);
        if domain.admit(value.number()).is_err() {
            return Ok(None);
        }
        for split in &self.shape.parts[sub].splits {
            let (small, moves) = (self.row(split.small)?, self.grammar.moves(split.sides));
            self.spend((small.values.len() * moves.len()) as u64, 0)?;
            for &(operator, is_left) in moves {
                let (inverse, is_first) =
                    operator.inverse(is_left).expect("each of the four operations has an inverse");
                for (known, tally) in small.entries() {
                    let mut add = |other: &Tally| last.add(&Step::new(operator, tally, split), other);
                    if kind_of_link(operator) == 0 || known.integer() != Some(0) {
                        // A tile may be over the cap.
                        let Some(partner) = known.apply(inverse, is_first, value, domain.of_operands()) else {
                            continue;
                        };
                        self.tally(split.large, &partner, stored)?.inspect(|other| add(other));
                    } else if value.integer() == Some(0) {
                        let gives_zero = |other: &V| known.apply(operator, is_left, other, domain).is_some();
                        self.row(split.large)?
                            .entries()
                            .filter(|entry| gives_zero(entry.0))
                            .for_each(|entry| add(entry.1));
                    }
                }
            }
        }
        (!last.is_none()).then(|| self.close(sub, value, &last)).transpose()
    }

    /// The tally of a value whose last steps have all been added.
    #[inline(always)]
    fn close(&self, sub: SubHand, value: &V, last: &LastSteps) -> Result<Tally, TooLarge> {
        let (part, value) = (&self.shape.parts[sub], value.number());
        if part.equal_links.is_empty() || !self.counts_solutions {
            return Ok(last.close(&value, part.pivots));
        }
        Ok(self.with_equal_links(&part.equal_links, &value, *last)?.close(&value, part.pivots))
    }

    /// Adds the chains that have equal links: see [`tally`](super::tally).
    #[inline(never)]
    fn with_equal_links(&self, all: &[EqualLinks], value: &Number, mut last: LastSteps) -> Result<LastSteps, TooLarge> {
        let Some(value) = V::of(value.clone()) else { return Ok(last) };
        for &EqualLinks { link, pivots, count, rest } in all {
            for (link, tally) in self.row(link)?.entries() {
                for (operator, inverse, identity) in
                    [(Operator::Add, Operator::Sub, 0), (Operator::Mul, Operator::Div, 1)]
                {
                    let (kind, domain) =
                        (kind_of_link(operator), Domain::UNBOUNDED.without_negatives().without_fractions());
                    let remainder =
                        (0..count).try_fold(value.clone(), |value, _| value.apply(inverse, true, link, domain));
                    let chains = match remainder.filter(|_| self.grammar.ops.contains(operator)) {
                        Some(remainder) if rest == 0 => f64::from(remainder.integer() == Some(identity)),
                        Some(remainder) => self.row(rest)?.get(&remainder).map_or(0.0, |rest| rest.counts[kind].chains),
                        None => 0.0,
                    };
                    last.add_chains(operator, pivots * tally.counts[kind].links * chains);
                }
            }
        }
        Ok(last)
    }
}

/// One value of a split's smaller side, and the row of its larger side.
struct Join<'a, V> {
    known: &'a V,
    tally: &'a Tally,
    split: &'a Split,
    large: &'a Row<V>,
    /// The integers that may be results, and whether all others are dropped.
    span: Span,
    is_filtered: bool,
    domain: Domain,
}

impl<V: Value> Join<'_, V> {
    /// Adds the step with each of the row's values.
    #[inline(always)]
    fn run(&self, operator: Operator, is_left: bool, steps: &mut ValueTable<V, LastSteps>) {
        let partners = self.known.partners(operator, is_left, &self.large.values, self.span);
        let step = Step::new(operator, self.tally, self.split);
        let (known, domain) = (self.known.clone(), self.domain);
        let entries = self.large.values[partners.clone()].iter().zip(&self.large.tallies[partners]);
        let mut results =
            entries.filter_map(|(value, tally)| Some((known.apply(operator, is_left, value, domain)?, tally)));
        // The loop over the stretch, which lies within the span, makes no call and so keeps all that it needs in registers.
        while let Some((result, tally)) = steps.fill_stretch(&mut results, |last, tally| last.add(&step, tally)) {
            if !self.is_filtered || self.span.holds(&result) {
                let place = steps.place(result);
                steps.slots[place].add(&step, tally);
            }
        }
    }
}
