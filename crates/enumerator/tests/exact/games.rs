//! Rules and hands for the tests: written out, or drawn from a seed.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::operators::{Operator, OperatorSet};
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Order, TargetRange, Tile, Use};

pub const MEMORY: Memory = Memory::from_bytes(1 << 30);

pub fn hand(tiles: &[Tile]) -> Hand {
    Hand::new(tiles.to_vec()).unwrap()
}

/// All tiles, in `numbers`, with the four operations and `further` ones.
pub fn rules(numbers: Numbers, further: &str) -> Arithmetic {
    let ops = format!("add,sub,mul,div,{further}").trim_end_matches(',').parse().unwrap();
    Arithmetic { numbers, ops, ..Arithmetic::default() }
}

#[derive(Debug)]
pub struct Game {
    pub rules: Arithmetic,
    pub targets: TargetRange,
    /// Hands that differ in one tile.
    pub hands: Vec<Hand>,
}

/// Any rules, with hands small enough for the oracle.
pub fn random_games(count: u64) -> impl Iterator<Item = Game> {
    (0..count).map(|seed| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut ops = OperatorSet::BASIC;
        if rng.random_bool(0.4) {
            ops = OperatorSet::from_iter(ops.iter().filter(|_| rng.random_bool(0.6)))
                .with(Operator::ALL[rng.random_range(0..4)]);
        }
        if rng.random_bool(0.5) {
            ops = (0..rng.random_range(1..=5)).fold(ops, |ops, _| ops.with(Operator::ALL[rng.random_range(4..17)]));
        }
        let needs_chain_limit = ops.iter().any(Operator::needs_chain_limit);
        let caps: &[_] = if needs_chain_limit { &["9", "40", "120"] } else { &["", "", "", "12", "100", "10^4"] };
        let numbers = [Numbers::Natural, Numbers::Whole, Numbers::Integer, Numbers::Rational, Numbers::Rational];
        let rules = Arithmetic {
            usage: *[Use::All, Use::Any].choose(rng).unwrap(),
            numbers: *numbers.choose(rng).unwrap(),
            ops,
            order: if rng.random_bool(0.25) { Order::Fixed } else { Order::Free },
            max_value: caps.choose(rng).unwrap().parse().ok(),
            ..Arithmetic::default()
        };
        let is_real = !ops.is_basic() && rules.numbers == Numbers::Rational && seed % 2 == 0;
        let rules = if is_real { Arithmetic { numbers: Numbers::Real, ..rules } } else { rules };
        let least = Tile::from(rules.numbers == Numbers::Natural);
        let greatest = *[3, 9, 9, 9, 13, 100, 3_000_000, 1_000_000_000_000].choose(rng).unwrap();
        let tile = |rng: &mut ChaCha8Rng| match rng.random_range(0..4) {
            0 => greatest - rng.random_range(0..3),
            1 => rng.random_range(least..=greatest),
            _ => rng.random_range(least..=greatest.min(9)),
        };
        let size = rng.random_range(
            1..=if ops.is_basic() {
                5
            } else {
                3 + usize::from(ops.iter().count() < 6 && !needs_chain_limit && !is_real)
            },
        );
        let shared: Vec<_> = (1..size).map(|_| tile(rng)).collect();
        let low = *[-30, -1, 0, 1, 24, 100, greatest - 20].choose(rng).unwrap();
        let targets = TargetRange::new(low, low + rng.random_range(0..70)).unwrap();
        Game { rules, targets, hands: (0..2).map(|_| hand(&[&shared[..], &[tile(rng)]].concat())).collect() }
    })
}
