//! The search for the simplest expression: a walk that drops each branch which cannot beat the best so far.

use super::partners::Way;
use super::search::{Collection, Outcome, Search};
use super::store::Store;
use super::ways::Chain;
use crate::engine::exact::cost::Cost;
use crate::engine::exact::sub_hands::SubHand;
use crate::engine::room::OutOfRoom;
use crate::expression::Expression;
use crate::operators::{Number, Operator};
use crate::rules::Order;

/// From this many tiles on, a full walk can spend all its work in one branch that has no answer. So narrow walks go
/// first, with up to half of the work. They try only the best 1, 2, 4, ... ways at each level.
const NARROW_WALK_TILES: usize = 9;
const NARROW_WALKS: u32 = 12;

/// In fixed order a hand has far fewer splits, so a full walk can take this many tiles more.
const FIXED_ORDER_TILES: usize = 2;

/// An expression whose parts in stored rows are still to be written out.
enum Outline {
    Stored(SubHand, Number, Cost),
    Leaf(Expression),
    Chain(Vec<Operator>, Box<Self>),
    Step(Box<(Way, Self)>),
}

/// Which expression a walk is after.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Any,
    Simplest,
    /// The simplest that a narrow walk of this breadth finds.
    SimplestNearby(usize),
}

/// The best expression so far.
struct Best {
    outline: Option<Outline>,
    /// Its cost, which a better one must be below.
    bound: Cost,
    goal: Goal,
}

impl Best {
    fn below(bound: Cost, goal: Goal) -> Self {
        Self { outline: None, bound, goal }
    }

    fn offer(&mut self, cost: Cost, outline: impl FnOnce() -> Outline) {
        if cost < self.bound {
            (self.outline, self.bound) = (Some(outline()), cost);
        }
    }
}

impl Collection for Best {
    type Shared = ();

    fn bound(&self) -> Cost {
        self.bound
    }

    fn is_done(&self) -> bool {
        self.goal == Goal::Any && self.outline.is_some()
    }

    fn breadth(&self) -> Option<usize> {
        if let Goal::SimplestNearby(breadth) = self.goal { Some(breadth) } else { None }
    }

    fn most_partner_tiles(&self, store: &Store, sub: SubHand) -> u32 {
        match store.row_up_to(sub, self.bound.weight) {
            // A stored row's costs were found by trying every partner, so rebuilding its expressions must try them all
            // too.
            Some(_) => u32::MAX,
            None if store.grammar().ops.is_basic() && self.goal != Goal::Any => 4,
            None => 2,
        }
    }

    fn for_operand(&self, spent: Cost) -> Self {
        Self::below(self.bound.after(spent), self.goal)
    }

    fn add_leaf(&mut self, leaf: Expression, cost: Cost) {
        self.offer(cost, || Outline::Leaf(leaf));
    }

    fn add_chain(&mut self, _: &mut Search, (): &mut (), chain: Chain, operand: Self) -> Result<(), OutOfRoom> {
        if let Some(outline) = operand.outline {
            self.offer(operand.bound.plus(chain.cost), || Outline::Chain(chain.operators, Box::new(outline)));
        }
        Ok(())
    }

    #[inline]
    fn add_way(&mut self, search: &mut Search, (): &mut (), way: Way, _: &Number) -> Result<(), OutOfRoom> {
        if way.cost >= self.bound {
            return Ok(());
        }
        let partner = search.find(way.partner.0, &way.partner.1, self.for_operand(way.cost))?;
        if let Some(outline) = partner.outline {
            self.offer(partner.bound.plus(way.cost), || Outline::Step(Box::new((way, outline))));
        }
        Ok(())
    }
}

impl Search<'_> {
    /// The simplest expression for `target` that uses exactly `size` tiles.
    pub fn simplest(self, size: usize, target: &Number) -> Outcome<Expression> {
        self.run(|search| {
            let subs = Vec::from_iter(search.store.hand().of_size(size));
            let mut best = Best::below(search.bound, Goal::Simplest);
            let mut improve = |search: &mut Self, goal| {
                subs.iter().try_for_each(|&sub| {
                    let found = search.find(sub, target, Best::below(best.bound, goal))?;
                    if found.outline.is_some() {
                        best = found;
                    }
                    Ok(())
                })
            };
            if size
                >= NARROW_WALK_TILES + if search.store.grammar().order == Order::Free { 0 } else { FIXED_ORDER_TILES }
            {
                search.with_work(search.meter.work_left().div_ceil(2), |search| {
                    (0..NARROW_WALKS).try_for_each(|doublings| improve(search, Goal::SimplestNearby(1 << doublings)))
                })?;
            }
            improve(search, Goal::Simplest)?;
            let expression = best.outline.map(|outline| search.with_work(u64::MAX, |search| search.write_out(outline)));
            Ok(Outcome::new(expression.transpose()?, None))
        })
    }

    /// Whether the tiles of `sub` make `value`. Once the meter has refused work, `false` proves nothing.
    pub(super) fn makes(&mut self, sub: SubHand, value: &Number) -> Result<bool, OutOfRoom> {
        Ok(self.find(sub, value, Best::below(self.bound, Goal::Any))?.outline.is_some())
    }

    /// Fills an empty `best` from the row of `sub`, or else by a walk.
    #[inline]
    fn find(&mut self, sub: SubHand, value: &Number, mut best: Best) -> Result<Best, OutOfRoom> {
        let before = self.meter.work();
        self.meter.spend(1);
        let (row, weight) = (self.store.row(sub), best.bound.weight);
        if let Some(cost) = row.and_then(|row| row.values.cost(value)) {
            best.offer(cost, || Outline::Stored(sub, value.clone(), cost));
        } else if row.is_none_or(|row| row.weight < weight) {
            self.walk(sub, value, &mut best, &mut ())?;
            self.store.note_work(sub, best.bound.weight, self.meter.work() - before, self.meter);
        }
        Ok(best)
    }

    fn write_out(&mut self, outline: Outline) -> Result<Expression, OutOfRoom> {
        Ok(match outline {
            Outline::Leaf(leaf) => leaf,
            Outline::Stored(sub, value, cost) => {
                let mut best = Best::below(Cost { peak: cost.peak + 1, ..cost }, Goal::Any);
                self.walk(sub, &value, &mut best, &mut ())?;
                self.write_out(best.outline.expect("a stored value has an expression at its stored cost"))?
            }
            Outline::Chain(operators, operand) => {
                operators.into_iter().rfold(self.write_out(*operand)?, |operand, op| Expression::unary(op, operand))
            }
            Outline::Step(step) => {
                let (Way { operator, known_is_left, form, known: (side, value), .. }, partner) = *step;
                let cost =
                    self.store.row(side).and_then(|row| row.values.cost(&value)).expect("a known value is in its row");
                let (known, partner) = (self.write_out(Outline::Stored(side, value, cost))?, self.write_out(partner)?);
                let (left, right) = if known_is_left { (known, partner) } else { (partner, known) };
                let unary = |(): &mut (), operator, operand| Expression::unary(operator, operand);
                form.write((operator, left, right), &mut (), unary, |(), op, a, b| Expression::binary(op, a, b))
            }
        })
    }
}
