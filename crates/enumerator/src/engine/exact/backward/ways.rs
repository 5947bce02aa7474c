//! One step backwards from a value: the leaves, the unary chains and the binary steps that can end in it.

use super::estimates::move_bit;
use super::levels;
use super::meter::Meter;
use super::partners::{PartnerFinder, Way, WayRequest};
use super::store::Store;
use crate::engine::exact::cost::Cost;
use crate::engine::exact::grammar::Grammar;
use crate::engine::exact::sub_hands::{Sides, Split, SubHand};
use crate::engine::room::OutOfRoom;
use crate::expression::Expression;
use crate::operators::{Literal, Number, Operator};

/// From this many tiles on, ways are tried with the likeliest partner first, which leads straight to most targets.
pub const RANKED_TILES: u32 = 7;

/// A vector doubles as it grows, and is copied to do so. So it takes this many times its length for a moment.
const WHILE_GROWING: usize = 3;

/// The lone tile or the literals of `sub` that are worth `value`.
pub fn leaves(store: &Store, sub: SubHand, value: &Number) -> impl Iterator<Item = (Expression, Cost)> + use<> {
    let (grammar, mut lone, mut literals) = (store.grammar(), None, Vec::new());
    if levels::size(sub) == 1 || grammar.ops.contains(Operator::Concat) {
        let tiles = store.hand().tiles(sub);
        lone = Some(tiles[0]).filter(|&tile| tiles.len() == 1 && Number::of_tile(tile) == *value);
        if let Some(value) = value.small().filter(|&value| !grammar.ops.is_basic() && grammar.domain.holds(value)) {
            literals = Literal::worth(value, &tiles, grammar.ops, grammar.order);
        }
    }
    let cost = Cost::step(0, value);
    let with_cost =
        move |literal: Literal| (Expression::Literal(literal), Cost { weight: cost.weight + literal.weight(), ..cost });
    lone.map(|tile| (Expression::Tile(tile), Cost::ZERO)).into_iter().chain(literals.into_iter().map(with_cost))
}

/// Unary operators that turn an operand into the value sought.
pub struct Chain {
    pub operand: Number,
    /// Outermost first.
    pub operators: Vec<Operator>,
    pub cost: Cost,
    /// How many of them count towards the grammar's limit.
    limited: u32,
}

/// The chains to a value, of which the first is empty.
pub struct Chains {
    pub found: Vec<Chain>,
    /// Whether the grammar's limit kept a longer one out.
    pub lacks_long_chains: bool,
}

/// The chains that end in `value` and are cheaper than `bound`.
pub fn chains(grammar: &Grammar, value: &Number, bound: Cost, meter: &mut Meter) -> Chains {
    let mut found = vec![Chain { operand: value.clone(), operators: Vec::new(), cost: Cost::ZERO, limited: 0 }];
    let mut lacks_long_chains = false;
    for at in 0.. {
        let Some(shorter) = found.get(at) else { break };
        let Some(result) = grammar.domain.has(&shorter.operand).then(|| shorter.operand.clone()) else { continue };
        let (so_far, used) = (shorter.cost, shorter.limited);
        meter.spend(2 + found.len() as u64 / 4);
        for op in grammar.unaries.iter() {
            let cost = so_far.plus(Cost::step(op.weight(), &result));
            let limited = used + u32::from(op.needs_chain_limit());
            for operand in (cost < bound).then(|| op.undo_one(&result, grammar.domain)).into_iter().flatten() {
                let mut rivals = found.iter().filter(|chain| chain.operand == operand);
                if limited > grammar.chain {
                    lacks_long_chains |= rivals.next().is_none();
                } else if !rivals.any(|rival| rival.cost <= cost && rival.limited <= limited) {
                    let operators = [&found[at].operators[..], &[op]].concat();
                    found.push(Chain { operand, operators, cost, limited });
                }
            }
        }
    }
    Chains { found, lacks_long_chains }
}

/// The side of a split that gives the known values, as `small`, and the most that they weigh.
///
/// That is the smaller side and all its values, unless two passes try fewer. Most values are heavy, and a heavy one has
/// a light partner. So the second pass finds those ways from the light values of the larger side.
#[inline]
fn passes(store: &Store, request: WayRequest, split: Split) -> [Option<(Split, u32)>; 2] {
    let weight = request.bound.weight;
    let two = || {
        let (small, large) = (store.row(split.small)?, store.row(split.large)?);
        let all = small.up_to(weight).len();
        let tried = |light: u32| small.up_to(weight - light).len() + large.up_to(light).len();
        let lights =
            [weight / 2, weight / 3, weight / 5].into_iter().filter(|&light| all >= 64 && light <= large.weight);
        let (_, light) = lights.map(|light| (tried(light), light)).min().filter(|&(tried, _)| tried < all)?;
        let sides = match split.sides {
            Sides::Left => Sides::Right,
            Sides::Right => Sides::Left,
            Sides::Either => Sides::Either,
        };
        Some([Some((Split { small: split.large, large: split.small, sides }, light)), Some((split, weight - light))])
    };
    request
        .sought
        .filter(|_| weight < store.grammar().bound.weight)
        .and_then(|_| two())
        .unwrap_or([Some((split, weight)), None])
}

/// The ways that each level of a walk has yet to try, outermost first. They share their room with the store.
#[derive(Debug, Default)]
pub struct WayStack {
    ways: Vec<Way>,
    room: usize,
}

impl WayStack {
    /// Empties the stack, and lets it and the store hold `bytes` together.
    pub fn start(&mut self, store: &mut Store, bytes: usize) {
        self.ways.clear();
        self.room = bytes;
        self.leave_rest_to(store);
    }

    #[inline]
    fn leave_rest_to(&self, store: &mut Store) {
        store.set_room(self.room.saturating_sub(self.bytes()));
    }

    /// The memory that it holds.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.ways.capacity() * size_of::<Way>()
    }

    /// The memory that neither it nor the store holds.
    #[inline]
    pub fn room_left(&self, store: &Store) -> usize {
        self.room.saturating_sub(self.bytes() + store.bytes())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ways.len()
    }

    /// Takes the most promising way that was pushed after the first `outer`.
    #[inline]
    pub fn pop_above(&mut self, outer: usize) -> Option<Way> {
        if self.ways.len() > outer { self.ways.pop() } else { None }
    }

    /// Drops the ways that were pushed after the first `outer`.
    #[inline]
    pub fn truncate(&mut self, outer: usize) {
        self.ways.truncate(outer);
    }

    /// Pushes the ways of the splits whose smaller side has `size` tiles. Returns true if some partners were left out:
    /// see [`WayRequest::most_partner_tiles`].
    pub fn push(
        &mut self,
        store: &mut Store,
        meter: &mut Meter,
        request: WayRequest,
        size: u32,
    ) -> Result<bool, OutOfRoom> {
        let (outer, splits, mut has_stand_in) = (self.ways.len(), store.splits(request.sub), false);
        for nth in 0..splits {
            let Some(split) = store.split(request.sub, nth) else { continue };
            if levels::size(split.small) != size || !store.require(split.small, request.bound.weight, meter)? {
                continue;
            }
            if levels::size(split.large) <= size {
                store.require(split.large, request.bound.weight, meter)?;
            }
            for pass in passes(store, request, split).into_iter().flatten() {
                for way in self.push_single_partners(store, meter, request, pass)? {
                    has_stand_in |= self.push_many_partners(store, meter, request, way)?;
                }
            }
            self.leave_rest_to(store);
            if meter.refuses(0) {
                break;
            }
        }
        self.rank(store, meter, request.sub, outer, usize::MAX);
        Ok(has_stand_in)
    }

    /// Keeps the `most` promising of the ways pushed after the first `outer`, and puts the best on top. A partner is
    /// the likelier the smaller it is, and the more and larger the tiles that are left to make it.
    pub fn rank(&mut self, store: &Store, meter: &mut Meter, sub: SubHand, outer: usize, most: usize) {
        if levels::size(sub) < RANKED_TILES {
            return;
        }
        let half_bits = |number: u64| u128::from(number.max(1)).pow(2).ilog2() as i32;
        meter.spend((self.ways.len() - outer) as u64);
        self.ways[outer..].sort_by_cached_key(|way| {
            let (side, partner) = &way.partner;
            let means = half_bits(store.ceiling(*side)) + 5 * levels::size(*side) as i32;
            means - 2 * half_bits(partner.height()) - Cost::step(0, partner).weight as i32
        });
        self.ways.drain(outer..self.ways.len().saturating_sub(most).max(outer));
    }

    /// Pushes the ways of one of a split's [`passes`] that have one partner or two. Returns those for which many partners would do.
    fn push_single_partners(
        &mut self,
        store: &Store,
        meter: &mut Meter,
        request: WayRequest,
        (split, heaviest): (Split, u32),
    ) -> Result<Vec<Way>, OutOfRoom> {
        let most_ways = (self.room_left(store) / size_of::<Way>() / WHILE_GROWING).max(self.ways.capacity());
        let (outer, mut finder) = (self.ways.len(), PartnerFinder::new(store, request, split, &mut self.ways));
        let small = store.row(split.small).expect("the smaller side's row was required");
        let (entries, moves) = (small.values.entries(), store.grammar_of(request.sub).moves(split.sides));
        let mut try_known = |known: &(Number, Cost), wanted: u32| {
            let moves = moves.iter().filter(|&&(operator, is_left)| wanted & move_bit(operator, is_left) != 0);
            moves.for_each(|&(operator, is_left)| finder.try_move(known, operator, is_left));
            if finder.ways.len() > most_ways { Err(OutOfRoom) } else { Ok(()) }
        };
        let Some(sought) = request.sought else {
            let fits = entries.iter().try_for_each(|known| try_known(known, u32::MAX));
            meter.spend(entries.len() as u64 + finder.work);
            return fits.map(|()| finder.with_many);
        };
        let (mut filters, mut partners) =
            (store.row(split.large).map_or(&[][..], |row| &row.filters).iter().peekable(), None);
        let allowed = moves.iter().map(|&(operator, is_left)| move_bit(operator, is_left)).sum::<u32>();
        let weight = request.bound.weight.saturating_sub(Cost::step(0, request.value).weight);
        let (mut fits, mut tried) = (Ok(()), 0);
        for known in small.estimates().iter().take_while(|known| known.weight <= weight.min(heaviest)) {
            // The heavier the known value, the lighter its partner must be.
            while let Some(lighter) = filters.next_if(|filter| filter.weight >= weight - known.weight) {
                partners = Some(lighter);
            }
            let wanted = sought.moves_with(known, partners) & allowed;
            tried += 1;
            if wanted != 0 {
                fits = try_known(&entries[known.at as usize], wanted);
                if fits.is_err() {
                    break;
                }
            }
        }
        meter.spend(tried / 2 + finder.work);
        // The lightest go on top, since they lower the bound the most.
        finder.ways[outer..].reverse();
        fits.map(|()| finder.with_many)
    }

    /// Pushes a way once for each partner that would do, as any would in `0 * x`. For a side with too many tiles, it
    /// tries only the sum of those tiles as the partner. Returns true if it did so.
    fn push_many_partners(
        &mut self,
        store: &mut Store,
        meter: &mut Meter,
        request: WayRequest,
        way: Way,
    ) -> Result<bool, OutOfRoom> {
        let (large, domain) = (way.partner.0, store.grammar().domain);
        let fits = |partner: &Number| {
            Grammar::apply(way.operator, &way.known.1, way.known_is_left, partner, domain).as_ref()
                == Some(request.value)
        };
        let with = |partner: &Number| Way { partner: (large, partner.clone()), ..way.clone() };
        if levels::size(large) > request.most_partner_tiles
            && store.grammar().ops.contains(Operator::Add)
            && store.grammar().has_brackets
        {
            let add = |sum: Number, &tile| Operator::Add.binary(&sum, &Number::of_tile(tile), domain);
            if let Some(sum) = store.hand().tiles(large).iter().try_fold(0.into(), add).ok().filter(fits) {
                self.ways.push(with(&sum));
                return Ok(true);
            }
        }
        self.leave_rest_to(store);
        let weight = request.bound.after(way.cost).weight;
        store.require(large, weight, meter)?;
        let entries = store.row_up_to(large, weight).map_or(&[][..], |row| row.values.entries());
        if WHILE_GROWING * entries.len() * size_of::<Way>() > self.room_left(store) {
            return Err(OutOfRoom);
        }
        meter.spend(entries.len() as u64);
        self.ways.extend(entries.iter().map(|(partner, _)| partner).filter(|partner| fits(partner)).map(with));
        Ok(false)
    }
}
