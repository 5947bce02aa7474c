//! The search for one value, from the whole hand down: branch and bound over the ways to it.

use super::ways::GREEDY_TILES;
use super::{Cost, Full, Store, SubHand, Way};
use crate::expression::Expression;
use crate::operators::{Number, Operator};

/// From this many tiles on, a full descent can sink all its time in one barren branch. So it follows descents that
/// skim: they split off at most `SKIMMED_SIDE` tiles at a time, and try only the best 1, 2, 4, ... ways at each level.
const SKIMMED_TILES: u32 = 9;
const SKIMMED_SIDE: u32 = 3;
const MOST_DOUBLINGS: u32 = 12;

/// An expression whose parts in stored rows are still to be written out.
enum Recipe {
    Stored(SubHand, Number, Cost),
    Leaf(Expression),
    Chain(Vec<Operator>, Box<Self>),
    Step(Box<(Way, Self)>),
}

/// The best recipe so far, and the cost that a better one must be below.
struct Best {
    recipe: Option<Recipe>,
    bound: Cost,
    /// Whether the first recipe will do.
    is_hasty: bool,
}

impl Best {
    fn below(bound: Cost, is_hasty: bool) -> Self {
        Self { recipe: None, bound, is_hasty }
    }

    fn offer(&mut self, cost: Cost, recipe: impl FnOnce() -> Recipe) {
        if cost < self.bound {
            (self.recipe, self.bound) = (Some(recipe()), cost);
        }
    }

    fn is_done(&self) -> bool {
        self.is_hasty && self.recipe.is_some()
    }
}

impl Store {
    /// Whether the tiles of `sub` make `value`. After a late search, `false` proves nothing.
    pub fn makes(&mut self, sub: SubHand, value: &Number) -> Result<bool, Full> {
        Ok(self.find(sub, value, self.grammar.bound, true)?.recipe.is_some())
    }

    /// The simplest expression that any of `subs` has for `value`; after a late search, the simplest seen.
    pub fn simplest(&mut self, subs: &[SubHand], value: &Number) -> Result<Option<Expression>, Full> {
        let mut best = Best::below(self.grammar.bound, false);
        if subs.first().is_some_and(|sub| sub.count_ones() >= SKIMMED_TILES) {
            let deadline = self.deadline;
            self.deadline -= deadline.saturating_sub(self.work) / 2;
            let skimmed = (0..MOST_DOUBLINGS).try_for_each(|doublings| {
                self.breadth = Some(1 << doublings);
                self.improve(subs, value, &mut best)
            });
            (self.deadline, self.is_late, self.breadth) = (deadline, false, None);
            skimmed?;
        }
        self.improve(subs, value, &mut best)?;
        let (deadline, is_late) = (std::mem::replace(&mut self.deadline, u64::MAX), self.is_late);
        let expression = best.recipe.map(|recipe| self.write_out(recipe)).transpose();
        (self.deadline, self.is_late) = (deadline, is_late);
        expression
    }

    fn improve(&mut self, subs: &[SubHand], value: &Number, best: &mut Best) -> Result<(), Full> {
        for &sub in subs {
            let found = self.find(sub, value, best.bound, false)?;
            if found.recipe.is_some() {
                *best = found;
            }
        }
        Ok(())
    }

    #[inline]
    fn find(&mut self, sub: SubHand, value: &Number, bound: Cost, is_hasty: bool) -> Result<Best, Full> {
        let mut best = Best::below(bound, is_hasty);
        let before = self.work;
        self.work += 1;
        if self.slots[sub].is_stored {
            if let Some(cost) = self.slots[sub].row.cost(value) {
                best.offer(cost, || Recipe::Stored(sub, value.clone(), cost));
            }
        } else {
            self.derive(sub, value, &mut best)?;
            self.invest(sub, self.work - before);
        }
        Ok(best)
    }

    fn derive(&mut self, sub: SubHand, value: &Number, best: &mut Best) -> Result<(), Full> {
        self.derive_without_chain(sub, value, best)?;
        if self.grammar.unaries.iter().next().is_none() || best.is_done() {
            return Ok(());
        }
        for origin in self.origins(value, best.bound).into_iter().skip(1) {
            let mut inner = Best::below(best.bound.after(origin.cost), best.is_hasty);
            self.derive_without_chain(sub, &origin.value, &mut inner)?;
            if let Some(recipe) = inner.recipe {
                best.offer(inner.bound.plus(origin.cost), || Recipe::Chain(origin.chain, Box::new(recipe)));
            }
            if best.is_done() {
                break;
            }
        }
        Ok(())
    }

    fn derive_without_chain(&mut self, sub: SubHand, value: &Number, best: &mut Best) -> Result<(), Full> {
        for (leaf, cost) in self.leaves(sub, value) {
            best.offer(cost, || Recipe::Leaf(leaf));
        }
        let tiles = sub.count_ones();
        let least = Cost::step(Operator::Add.weight() * (tiles - 1), value);
        if !self.may_step_to(sub, value) {
            return Ok(());
        }
        let listed = if self.grammar.ops.is_basic() && !best.is_hasty { 4 } else { 2 };
        let breadth = self.breadth.filter(|_| tiles >= GREEDY_TILES);
        for size in 1..=if breadth.is_some() { 1 } else { tiles / 2 } {
            if least >= best.bound || best.is_done() || self.work > self.deadline {
                self.is_late |= least < best.bound && !best.is_done();
                break;
            }
            let outer = self.ways.len();
            // A stored row's costs assume every partner, so its expressions need them all too.
            self.push_ways(sub, size, value, best.bound, if self.slots[sub].is_stored { u32::MAX } else { listed })?;
            if let Some(breadth) = breadth {
                (2..=SKIMMED_SIDE).try_for_each(|size| self.push_ways(sub, size, value, best.bound, listed))?;
                self.rank_ways(sub, outer, breadth);
            }
            while let Some(way) = self.next_way(outer).filter(|_| !best.is_done()) {
                let found = self.find(way.partner.0, &way.partner.1, best.bound.after(way.cost), best.is_hasty)?;
                if let Some(recipe) = found.recipe {
                    best.offer(found.bound.plus(way.cost), || Recipe::Step(Box::new((way, recipe))));
                }
            }
            self.ways.truncate(outer);
        }
        Ok(())
    }

    fn write_out(&mut self, recipe: Recipe) -> Result<Expression, Full> {
        Ok(match recipe {
            Recipe::Leaf(leaf) => leaf,
            Recipe::Stored(sub, value, cost) => {
                let mut best = Best::below(Cost { peak: cost.peak + 1, ..cost }, true);
                self.derive(sub, &value, &mut best)?;
                self.write_out(best.recipe.expect("a stored value has a derivation at its stored cost"))?
            }
            Recipe::Chain(chain, inner) => {
                chain.into_iter().rfold(self.write_out(*inner)?, |inner, op| Expression::unary(op, inner))
            }
            Recipe::Step(step) => {
                let (Way { operator, known_is_left, known: (side, value), .. }, partner) = *step;
                let cost = self.slots[side].row.cost(&value).expect("a known value comes from its row");
                let (known, partner) = (self.write_out(Recipe::Stored(side, value, cost))?, self.write_out(partner)?);
                let (left, right) = if known_is_left { (known, partner) } else { (partner, known) };
                Expression::binary(operator, left, right)
            }
        })
    }
}
