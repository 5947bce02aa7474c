//! One step backwards from a value: the leaves, unary chains and splits that can end in it.

use super::subhands::Split;
use super::{Cost, Full, Grammar, Store, SubHand};
use crate::expression::Expression;
use crate::operators::{Literal, Number, Operands, Operator};

/// From this many tiles on, ways are tried with the likeliest partner first, which leads straight to most targets.
pub(super) const GREEDY_TILES: u32 = 7;

/// A last binary step that gives the value sought, provided that the split's larger side makes `partner`.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    pub operator: Operator,
    pub known_is_left: bool,
    /// The smaller side and a value in its row.
    pub known: (SubHand, Number),
    /// The larger side and the value that it must make.
    pub partner: (SubHand, Number),
    /// The cost of the known value and of the step.
    pub cost: Cost,
}

/// A value that a chain of unary operators turns into the one sought.
pub(crate) struct Origin {
    pub value: Number,
    /// Outermost first.
    pub chain: Vec<Operator>,
    pub cost: Cost,
    prolific: u32,
}

impl Store {
    /// The lone tile or the literals of `sub` that are worth `value`.
    pub fn leaves(&self, sub: SubHand, value: &Number) -> impl Iterator<Item = (Expression, Cost)> + use<> {
        let (mut lone, mut literals) = (None, Vec::new());
        if sub.is_power_of_two() || self.grammar.ops.contains(Operator::Concat) {
            let tiles = self.hand.tiles(sub);
            lone = value.to_integer().filter(|&tile| *tiles == [tile]);
            if let Some(value) =
                value.small().filter(|&value| !self.grammar.ops.is_basic() && self.grammar.domain.holds(value))
            {
                literals = Literal::worth(value, &tiles, self.grammar.ops, self.grammar.order);
            }
        }
        let cost = Cost::step(0, value);
        let literals = literals.into_iter().map(move |literal| {
            (Expression::Literal(literal), Cost { weight: cost.weight + literal.weight(), ..cost })
        });
        lone.map(|tile| (Expression::Tile(tile), Cost::ZERO)).into_iter().chain(literals)
    }

    /// `value` itself, then each value that a chain cheaper than `bound` turns into it.
    pub fn origins(&mut self, value: &Number, bound: Cost) -> Vec<Origin> {
        let mut origins = vec![Origin { value: value.clone(), chain: Vec::new(), cost: Cost::ZERO, prolific: 0 }];
        for at in 0.. {
            let Some(origin) = origins.get(at) else { break };
            let Some(result) = origin.value.small().filter(|&result| self.grammar.domain.holds(result)) else {
                continue;
            };
            let (so_far, used) = (origin.cost, origin.prolific);
            self.work += 2 + origins.len() as u64 / 4;
            for op in self.grammar.unaries.iter() {
                let cost = so_far.plus(Cost::step(op.weight(), &result.into()));
                let prolific = used + u32::from(op.is_prolific());
                for operand in op.undo_one(result).filter(|_| cost < bound).map(Number::from) {
                    let mut rivals = origins.iter().filter(|origin| origin.value == operand);
                    if prolific > self.grammar.chain {
                        self.is_clipped |= rivals.next().is_none();
                    } else if !rivals.any(|rival| rival.cost <= cost && rival.prolific <= prolific) {
                        let chain = [&origins[at].chain[..], &[op]].concat();
                        origins.push(Origin { value: operand, chain, cost, prolific });
                    }
                }
            }
        }
        origins
    }

    /// Whether `value` can be the result of a step on the tiles of `sub`.
    #[inline]
    pub fn may_step_to(&self, sub: SubHand, value: &Number) -> bool {
        value.height() <= self.slots[sub].ceiling && value.small().is_none_or(|value| self.grammar.domain.holds(value))
    }

    /// Pushes the ways to `value`, cheaper than `bound`, of the splits of `sub` whose smaller side has `size` tiles.
    ///
    /// Where any partner would do, a larger side of more than `listed` tiles offers only the sum of its tiles.
    pub fn push_ways(&mut self, sub: SubHand, size: u32, value: &Number, bound: Cost, listed: u32) -> Result<(), Full> {
        let outer = self.ways.len();
        for at in 0..self.split(sub) {
            let split = self.slots[sub].splits[at];
            if split.small.count_ones() != size || !self.require(split.small)? {
                continue;
            }
            if split.large.count_ones() <= size {
                self.require(split.large)?;
            }
            for way in self.push_single_partners(split, value, bound)? {
                self.push_many_partners(way, value, listed)?;
            }
            if self.work > self.deadline {
                self.is_late = true;
                break;
            }
        }
        self.rank_ways(sub, outer, usize::MAX);
        Ok(())
    }

    /// Keeps the `most` promising of the ways pushed after the first `outer`, and puts the best on top. A partner is
    /// the likelier the smaller it is, and the more and larger the tiles that are left to make it.
    pub(super) fn rank_ways(&mut self, sub: SubHand, outer: usize, most: usize) {
        if sub.count_ones() < GREEDY_TILES {
            return;
        }
        let half_bits = |number: u64| u128::from(number.max(1)).pow(2).ilog2() as i32;
        self.work += (self.ways.len() - outer) as u64;
        self.ways[outer..].sort_by_cached_key(|way| {
            let (side, partner) = &way.partner;
            let means = half_bits(self.slots[*side].ceiling) + 5 * side.count_ones() as i32;
            means - 2 * half_bits(partner.height()) - Cost::step(0, partner).weight as i32
        });
        self.ways.drain(outer..self.ways.len().saturating_sub(most).max(outer));
    }

    /// Takes the most promising way that was pushed after the first `outer`.
    #[inline]
    pub fn next_way(&mut self, outer: usize) -> Option<Way> {
        if self.ways.len() > outer { self.ways.pop() } else { None }
    }

    /// Returns the ways for which many partners would do.
    fn push_single_partners(&mut self, split: Split, value: &Number, bound: Cost) -> Result<Vec<Way>, Full> {
        let most_ways = (self.room.saturating_sub(self.bytes()) / size_of::<Way>() / 3).max(self.ways.capacity());
        let Self { grammar, slots, ways, work, .. } = self;
        let large = &slots[split.large];
        let large_size = split.large.count_ones();
        // A tile may be over the cap.
        let domain = if large_size == 1 { grammar.domain.without_cap() } else { grammar.domain };
        let least = Cost { weight: Operator::Add.weight() * (large_size - 1), peak: 0 };
        let step = Cost::step(0, value);
        let mut open = Vec::new();
        for (known, known_cost) in slots[split.small].row.entries() {
            *work += 1;
            for &(operator, known_is_left) in grammar.moves(split.sides) {
                let cost = known_cost.plus(Cost { weight: step.weight + operator.weight(), ..step });
                if cost.plus(least) >= bound {
                    continue;
                }
                *work += 1;
                let way = |partner| Way {
                    operator,
                    known_is_left,
                    known: (split.small, known.clone()),
                    partner: (split.large, partner),
                    cost,
                };
                let mut offer = |partner: Number| {
                    if partner.height() <= large.ceiling && (!large.is_stored || large.row.cost(&partner).is_some()) {
                        ways.push(way(partner));
                    }
                };
                match (operator.inverse(known_is_left), known.small(), value.small()) {
                    (Some(_), ..) if known.sign() == 0 && matches!(operator, Operator::Mul | Operator::Div) => {
                        open.extend(
                            (value.sign() == 0 && (known_is_left || operator.commutes())).then(|| way(0.into())),
                        );
                    }
                    (Some((inverse, known_first)), ..) => {
                        Grammar::apply(inverse, known, known_first, value, domain).into_iter().for_each(offer);
                    }
                    (None, Some(small), Some(result)) => match operator.undo_power(small, known_is_left, result) {
                        Operands::Many => open.push(way(0.into())),
                        Operands::Few(partners) => {
                            for partner in partners.into_iter().flatten().filter(|&x| domain.holds(x)).map(Number::from)
                            {
                                if Grammar::apply(operator, known, known_is_left, &partner, grammar.domain).as_ref()
                                    == Some(value)
                                {
                                    offer(partner);
                                }
                            }
                        }
                    },
                    _ => {}
                }
            }
            if ways.len() > most_ways {
                return Err(Full);
            }
        }
        Ok(open)
    }

    fn push_many_partners(&mut self, way: Way, value: &Number, listed: u32) -> Result<(), Full> {
        let (large, domain) = (way.partner.0, self.grammar.domain);
        let fits = |partner: &Number| {
            Grammar::apply(way.operator, &way.known.1, way.known_is_left, partner, domain).as_ref() == Some(value)
        };
        let with = |partner: &Number| Way { partner: (large, partner.clone()), ..way.clone() };
        if large.count_ones() > listed && self.grammar.ops.contains(Operator::Add) {
            let sum = domain.admit(self.hand.tiles(large).iter().sum::<i64>().into());
            if let Some(sum) = sum.ok().filter(fits) {
                self.is_sampled = true;
                self.ways.push(with(&sum));
                return Ok(());
            }
        }
        if self.require(large)? {
            let entries = self.slots[large].row.entries();
            if self.bytes() + 3 * entries.len() * size_of::<Way>() > self.room {
                return Err(Full);
            }
            self.work += entries.len() as u64;
            self.ways.extend(entries.iter().map(|(partner, _)| partner).filter(|partner| fits(partner)).map(with));
        }
        Ok(())
    }
}
