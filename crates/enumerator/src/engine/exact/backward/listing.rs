//! The search for every distinct solution: a walk that keeps the simplest expression of each [`Form`].

use super::levels;
use super::partners::Way;
use super::search::{Collection, Outcome, Search, Stop};
use super::store::Store;
use super::ways::Chain;
use crate::engine::exact::cost::Cost;
use crate::engine::exact::form::Form;
use crate::engine::exact::sub_hands::{SubHand, TileSets};
use crate::engine::room::OutOfRoom;
use crate::expression::Expression;
use crate::operators::{Number, Operator};
use crate::rules::Order;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;
use std::ops::{Range, RangeInclusive};

/// From this many tiles on, it pays to ask whether a value can be made before listing the ways.
const ASK_FIRST_TILES: u32 = 5;

/// The last step of an expression. Operands are places among the nodes.
enum LastStep {
    Leaf(Expression),
    Unary(Operator, usize),
    Binary(Operator, usize, usize),
}

/// An expression that shares its operands with others.
struct Node {
    form: Form,
    cost: Cost,
    last_step: LastStep,
}

/// The expressions of one search.
struct Nodes {
    all: Vec<Node>,
    /// The places of the expressions for each sub-hand and value that has some.
    listed: FxHashMap<(SubHand, Number), Range<usize>>,
    /// The number of expressions at which a sub-hand and value get no more.
    most: usize,
    /// Whether some were left out.
    is_cut: bool,
}

/// The expressions for one value of one sub-hand: the simplest of each form.
struct Distinct {
    nodes: Vec<Node>,
    places: FxHashMap<Form, usize>,
    bound: Cost,
    is_done: bool,
    /// Whether it is of use only if it lacks nothing.
    needs_all: bool,
}

impl Distinct {
    fn below(bound: Cost, needs_all: bool) -> Self {
        Self { nodes: Vec::new(), places: FxHashMap::default(), bound, is_done: false, needs_all }
    }

    fn add(&mut self, node: Node) {
        match self.places.entry(node.form) {
            Entry::Occupied(at) if node.cost < self.nodes[*at.get()].cost => self.nodes[*at.get()] = node,
            Entry::Occupied(_) => {}
            Entry::Vacant(place) => {
                place.insert(self.nodes.len());
                self.nodes.push(node);
            }
        }
    }

    /// Ends the collection if it is full, or the work is used up.
    fn check_limits(&mut self, search: &mut Search, nodes: &mut Nodes) -> Result<(), OutOfRoom> {
        // Each node also has an entry in a map, and vectors grow by doubling.
        if (nodes.all.len() + 2 * self.nodes.len()) * 3 * size_of::<Node>() > search.room_left() {
            return Err(OutOfRoom);
        }
        self.is_done = self.nodes.len() >= nodes.most || search.meter.refuses(0);
        nodes.is_cut |= self.is_done;
        Ok(())
    }
}

impl Collection for Distinct {
    type Shared = Nodes;

    fn bound(&self) -> Cost {
        self.bound
    }

    fn is_done(&self) -> bool {
        self.is_done
    }

    fn most_partner_tiles(&self, store: &Store, _: SubHand) -> u32 {
        if self.needs_all || store.grammar().ops.is_basic() { 6 } else { 3 }
    }

    fn note_stand_in(nodes: &mut Nodes) {
        nodes.is_cut = true;
    }

    fn for_operand(&self, _: Cost) -> Self {
        Self::below(self.bound, self.needs_all)
    }

    fn add_leaf(&mut self, leaf: Expression, cost: Cost) {
        self.add(Node { form: Form::of(&leaf), cost, last_step: LastStep::Leaf(leaf) });
    }

    fn add_chain(
        &mut self,
        search: &mut Search,
        nodes: &mut Nodes,
        chain: Chain,
        operand: Self,
    ) -> Result<(), OutOfRoom> {
        for mut node in operand.nodes {
            for &operator in chain.operators.iter().rev() {
                let last_step = LastStep::Unary(operator, nodes.all.len());
                let outer = Node { form: node.form.unary(operator), cost: node.cost, last_step };
                nodes.all.push(std::mem::replace(&mut node, outer));
            }
            self.add(Node { cost: node.cost.plus(chain.cost), ..node });
        }
        self.check_limits(search, nodes)
    }

    fn add_way(&mut self, search: &mut Search, nodes: &mut Nodes, way: Way, value: &Number) -> Result<(), OutOfRoom> {
        let partners = search.list(nodes, way.partner.0, &way.partner.1)?;
        if partners.is_empty() {
            return Ok(());
        }
        let step = Cost::step(way.operator.weight() + way.form.weight(), value);
        for known in search.list(nodes, way.known.0, &way.known.1)? {
            search.meter.spend(partners.len() as u64);
            for partner in partners.clone() {
                let (left, right) = if way.known_is_left { (known, partner) } else { (partner, known) };
                let cost = nodes.all[left].cost.plus(nodes.all[right].cost).plus(step);
                if cost < self.bound {
                    way.form.write((way.operator, left, right), nodes, Nodes::push_unary, Nodes::push_binary);
                    self.add(Node { cost, ..nodes.all.pop().expect("the last step was just pushed") });
                }
            }
            self.check_limits(search, nodes)?;
            if self.is_done {
                break;
            }
        }
        Ok(())
    }
}

impl Nodes {
    fn new(most: usize) -> Self {
        Self { all: Vec::new(), listed: FxHashMap::default(), most, is_cut: false }
    }

    /// Adds a node for a part of one step, and returns its place. Only the whole step has a cost.
    fn push(&mut self, form: Form, last_step: LastStep) -> usize {
        self.all.push(Node { form, cost: Cost::ZERO, last_step });
        self.all.len() - 1
    }

    fn push_unary(&mut self, operator: Operator, operand: usize) -> usize {
        self.push(self.all[operand].form.unary(operator), LastStep::Unary(operator, operand))
    }

    fn push_binary(&mut self, operator: Operator, left: usize, right: usize) -> usize {
        self.push(self.all[left].form.binary(operator, self.all[right].form), LastStep::Binary(operator, left, right))
    }

    fn stop(&self) -> Option<Stop> {
        self.is_cut.then_some(Stop::TooMany)
    }

    fn expression(&self, node: usize) -> Expression {
        match self.all[node].last_step {
            LastStep::Leaf(ref leaf) => leaf.clone(),
            LastStep::Unary(operator, operand) => Expression::unary(operator, self.expression(operand)),
            LastStep::Binary(operator, left, right) => {
                Expression::binary(operator, self.expression(left), self.expression(right))
            }
        }
    }
}

/// Distinct solutions, simplest first.
pub struct Listing {
    nodes: Nodes,
    roots: Vec<usize>,
}

impl Listing {
    /// The solutions whose forms are not in `seen`. Each one's form is added as it is taken.
    pub fn unseen(&self, seen: &mut FxHashSet<Form>) -> impl Iterator<Item = Expression> {
        self.roots
            .iter()
            .filter(|&&root| seen.insert(self.nodes.all[root].form))
            .map(|&root| self.nodes.expression(root))
    }
}

impl Search<'_> {
    /// The distinct solutions for `target` that use exactly `size` tiles, until there are about `most`.
    pub fn solutions(self, size: usize, target: &Number, most: usize) -> Outcome<Listing> {
        self.run(|search| {
            let mut nodes = Nodes::new(most);
            let mut roots =
                Vec::from_iter(search.list_size(&mut nodes, size, target, most)?.into_iter().map(|root| root.1));
            roots.sort_by_key(|&root| nodes.all[root].cost);
            let stop = nodes.stop();
            Ok(Outcome::new((!roots.is_empty()).then_some(Listing { nodes, roots }), stop))
        })
    }

    /// The tiles of each distinct solution for `target` with these numbers of tiles, until there are about `limit`.
    pub fn solutions_tiles(self, sizes: RangeInclusive<usize>, target: &Number, limit: usize) -> Outcome<TileSets> {
        self.run(|search| {
            // A factor of zero can merge an operand's expressions in pairs, so twice as many are kept.
            let (mut nodes, mut sets, mut count) = (Nodes::new(limit.saturating_mul(2)), TileSets::new(), 0);
            for size in sizes {
                let roots = search.list_size(&mut nodes, size, target, limit.saturating_sub(count))?;
                count += roots.len();
                let of_sub_hand =
                    |roots: &[(SubHand, usize)]| (search.store.hand().tiles(roots[0].0).to_vec(), roots.len());
                sets.extend(roots.chunk_by(|a, b| a.0 == b.0).map(of_sub_hand));
            }
            Ok(Outcome::new((count > 0).then_some(sets), nodes.stop()))
        })
    }

    /// The solutions of each sub-hand of `size` tiles, each after its sub-hand, until there are `wanted`.
    fn list_size(
        &mut self,
        nodes: &mut Nodes,
        size: usize,
        target: &Number,
        wanted: usize,
    ) -> Result<Vec<(SubHand, usize)>, OutOfRoom> {
        let (mut roots, mut seen) = (Vec::new(), FxHashSet::default());
        for sub in Vec::from_iter(self.store.hand().of_size(size)) {
            if roots.len() >= wanted {
                nodes.is_cut = true;
                break;
            }
            let places = self.list(nodes, sub, target)?;
            // In fixed order, two sub-hands may hold the same tiles.
            let is_free = self.store.grammar().order == Order::Free;
            roots.extend(places.filter(|&root| is_free || seen.insert(nodes.all[root].form)).map(|root| (sub, root)));
        }
        Ok(roots)
    }

    /// The places of the expressions in which the tiles of `sub` make `value`.
    fn list(&mut self, nodes: &mut Nodes, sub: SubHand, value: &Number) -> Result<Range<usize>, OutOfRoom> {
        if let Some(places) = nodes.listed.get(&(sub, value.clone())) {
            return Ok(places.clone());
        }
        if levels::size(sub) >= ASK_FIRST_TILES && !self.makes(sub, value)? {
            return Ok(0..0);
        }
        let bound = self.bound;
        let mut distinct = Distinct::below(bound, nodes.most == usize::MAX);
        self.walk(sub, value, &mut distinct, nodes)?;
        let start = nodes.all.len();
        nodes.all.extend(distinct.nodes.into_iter().filter(|node| node.cost < bound));
        if nodes.all.len() > start {
            nodes.listed.insert((sub, value.clone()), start..nodes.all.len());
        }
        Ok(start..nodes.all.len())
    }
}
