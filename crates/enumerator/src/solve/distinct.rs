//! Every distinct solution of a puzzle.

use super::form::Form;
use super::search::Scope;
use super::tidy::tidy;
use super::{SolveError, Solver};
use crate::exact::{Cost, Full, LimitError, Store, SubHand};
use crate::expression::Expression;
use crate::operators::{Number, Operator};
use crate::rules::{Order, Tile, Use};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;
use std::ops::Range;

/// Even under a low limit this many solutions are ranked, so that the first ones are the simplest of all.
const LEAST_RANKED: usize = 4096;

/// A listing's work, in turns of patience.
const TURNS: u64 = 16;

/// From this many tiles on, it pays to ask whether a value can be made before listing the ways.
const SCREENED_TILES: u32 = 5;

/// The distinct solutions of a puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solutions {
    /// One expression for each, simplest first.
    pub expressions: Vec<Expression>,
    /// Whether there are no others.
    pub complete: bool,
}

enum Shape {
    Leaf(Expression),
    Unary(Operator, usize),
    Binary(Operator, usize, usize),
}

struct Node {
    form: Form,
    cost: Cost,
    shape: Shape,
}

/// Solutions of one sub-hand and value: the cheapest of each form.
#[derive(Default)]
struct Class {
    nodes: Vec<Node>,
    positions: FxHashMap<Form, usize>,
}

impl Class {
    fn add(&mut self, node: Node) {
        match self.positions.entry(node.form) {
            Entry::Occupied(at) if node.cost < self.nodes[*at.get()].cost => self.nodes[*at.get()] = node,
            Entry::Occupied(_) => {}
            Entry::Vacant(place) => {
                place.insert(self.nodes.len());
                self.nodes.push(node);
            }
        }
    }
}

/// Solutions share their parts, which are nodes here.
struct Listing<'a> {
    store: &'a mut Store,
    nodes: Vec<Node>,
    listed: FxHashMap<(SubHand, Number), Range<usize>>,
    /// The size at which a class stops growing.
    most: usize,
    is_cut: bool,
}

impl<'a> Listing<'a> {
    fn new(store: &'a mut Store, most: usize) -> Self {
        store.is_sampled = false;
        Self { store, nodes: Vec::new(), listed: FxHashMap::default(), most, is_cut: false }
    }

    fn is_complete(&self) -> bool {
        !(self.is_cut || self.store.is_late || self.store.is_sampled)
    }

    /// Whether `class` must stop here.
    fn stops(&mut self, class: &Class) -> Result<bool, Full> {
        if self.store.bytes() + (self.nodes.len() + 2 * class.nodes.len()) * 3 * size_of::<Node>() > self.store.room {
            return Err(Full);
        }
        let stops = class.nodes.len() >= self.most || self.store.work > self.store.deadline;
        self.is_cut |= stops;
        Ok(stops)
    }

    /// The nodes in which the tiles of `sub` make `value`.
    fn list(&mut self, sub: SubHand, value: &Number) -> Result<Range<usize>, Full> {
        if let Some(nodes) = self.listed.get(&(sub, value.clone())) {
            return Ok(nodes.clone());
        }
        if sub.count_ones() >= SCREENED_TILES && !self.store.makes(sub, value)? {
            return Ok(0..0);
        }
        let mut class = self.list_without_chain(sub, value)?;
        if !self.store.grammar.ops.is_basic() {
            for origin in self.store.origins(value, self.store.grammar.bound).into_iter().skip(1) {
                if self.stops(&class)? {
                    break;
                }
                for mut node in self.list_without_chain(sub, &origin.value)?.nodes {
                    for &operator in origin.chain.iter().rev() {
                        let outer = Node {
                            form: node.form.unary(operator),
                            cost: node.cost,
                            shape: Shape::Unary(operator, self.nodes.len()),
                        };
                        self.nodes.push(std::mem::replace(&mut node, outer));
                    }
                    class.add(Node { cost: node.cost.plus(origin.cost), ..node });
                }
            }
        }
        let start = self.nodes.len();
        self.nodes.extend(class.nodes.into_iter().filter(|node| node.cost < self.store.grammar.bound));
        if self.nodes.len() > start {
            self.listed.insert((sub, value.clone()), start..self.nodes.len());
        }
        Ok(start..self.nodes.len())
    }

    fn list_without_chain(&mut self, sub: SubHand, value: &Number) -> Result<Class, Full> {
        let mut class = Class::default();
        for (leaf, cost) in self.store.leaves(sub, value) {
            class.add(Node { form: Form::of(&leaf), cost, shape: Shape::Leaf(leaf) });
        }
        if !self.store.may_step_to(sub, value) {
            return Ok(class);
        }
        let (outer, bound) = (self.store.ways.len(), self.store.grammar.bound);
        let listed = if self.store.grammar.ops.is_basic() { 6 } else { 3 };
        'sizes: for size in 1..=sub.count_ones() / 2 {
            self.store.push_ways(sub, size, value, bound, listed)?;
            while let Some(way) = self.store.next_way(outer) {
                let partners = self.list(way.partner.0, &way.partner.1)?;
                if partners.is_empty() {
                    continue;
                }
                let step = Cost::step(way.operator.weight(), value);
                for known in self.list(way.known.0, &way.known.1)? {
                    self.store.work += partners.len() as u64;
                    for partner in partners.clone() {
                        let (left, right) = if way.known_is_left { (known, partner) } else { (partner, known) };
                        let (a, b) = (&self.nodes[left], &self.nodes[right]);
                        let (form, cost) = (a.form.binary(way.operator, b.form), a.cost.plus(b.cost).plus(step));
                        if cost < bound {
                            class.add(Node { form, cost, shape: Shape::Binary(way.operator, left, right) });
                        }
                    }
                    if self.stops(&class)? {
                        break 'sizes;
                    }
                }
            }
        }
        self.store.ways.truncate(outer);
        Ok(class)
    }

    /// The solutions of every sub-hand of `size` tiles, until there are `wanted`.
    fn list_all(&mut self, size: usize, target: i64, wanted: usize) -> Result<Vec<usize>, Full> {
        let (mut roots, mut seen) = (Vec::new(), FxHashSet::default());
        for sub in self.store.sub_hands(size).collect::<Vec<_>>() {
            if roots.len() >= wanted {
                self.is_cut = true;
                break;
            }
            let nodes = self.list(sub, &target.into())?;
            // In fixed order, two sub-hands may hold the same tiles.
            roots.extend(
                nodes.filter(|&root| self.store.grammar.order == Order::Free || seen.insert(self.nodes[root].form)),
            );
        }
        Ok(roots)
    }

    fn expression(&self, node: usize) -> Expression {
        match self.nodes[node].shape {
            Shape::Leaf(ref leaf) => leaf.clone(),
            Shape::Unary(operator, operand) => Expression::unary(operator, self.expression(operand)),
            Shape::Binary(operator, left, right) => {
                Expression::binary(operator, self.expression(left), self.expression(right))
            }
        }
    }
}

impl Solver {
    /// Up to `limit` distinct solutions. Two are the same when they are equal as rational functions of the tiles,
    /// up to swapping equal tiles.
    pub fn all(&mut self, hand: &[Tile], target: i64, limit: usize) -> Result<Solutions, SolveError> {
        let first = self.seek(hand, target)?;
        let Some(simplest) = first.expression else {
            return Ok(Solutions { expressions: Vec::new(), complete: first.limit.is_none() });
        };
        let (widest, arithmetic) = (self.listing_scope(target), self.arithmetic);
        let (most, end) = (limit.saturating_mul(2).max(LEAST_RANKED), self.work + self.patience.turn * TURNS);
        let mut seen = FxHashSet::from_iter([Form::of(&simplest)]);
        let mut solutions =
            Solutions { expressions: vec![simplest], complete: first.limit.is_none() || arithmetic.usage == Use::All };
        for size in solutions.expressions[0].tiles().len()..=hand.len() {
            for stage in 0..=widest.stage {
                let Solutions { expressions, complete } = &mut solutions;
                if expressions.len() > limit {
                    break;
                }
                let listed = self.with_store(Scope { stage, ..widest }, end.saturating_sub(self.work), |store| {
                    let mut listing = Listing::new(store, most);
                    let mut roots = listing.list_all(size, target, most)?;
                    roots.sort_by_key(|&root| listing.nodes[root].cost);
                    let fresh = roots.into_iter().filter(|&root| seen.insert(listing.nodes[root].form));
                    let wanted = limit.saturating_add(1) - expressions.len();
                    expressions.extend(fresh.take(wanted).map(|root| tidy(listing.expression(root), &arithmetic)));
                    Ok(listing.is_complete() && !listing.store.is_clipped)
                });
                *complete &= listed.map_err(|Full| LimitError::Memory(self.memory))? || stage < widest.stage;
            }
        }
        solutions.complete &= solutions.expressions.len() <= limit;
        solutions.expressions.truncate(limit);
        Ok(solutions)
    }

    /// The number of distinct solutions, up to `limit`, of a target that the current hand reaches with `least` tiles.
    pub(super) fn count(&mut self, target: i64, least: usize, limit: usize) -> Result<usize, SolveError> {
        let sizes = least..=*self.sizes().end();
        let counted = self.with_store(self.listing_scope(target), self.patience.turn * TURNS, |store| {
            // A zero factor can merge a part's solutions in pairs.
            let mut listing = Listing::new(store, limit.saturating_mul(2));
            sizes.clone().try_fold(0, |count: usize, size| {
                Ok(count + listing.list_all(size, target, limit.saturating_sub(count))?.len())
            })
        });
        Ok(counted.map_err(|Full| LimitError::Memory(self.memory))?.max(1).min(limit))
    }

    /// A solution of 0 and its negation are distinct, and one of them may need negative steps.
    fn listing_scope(&self, target: i64) -> Scope {
        self.widest(target <= 0, self.first_chain())
    }
}
