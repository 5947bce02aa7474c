use crate::games::{Game, MEMORY, hand, random_games};
use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::measure::{Measure, MeasureSet, Measurer, Measures};
use reachmap_enumerator::operators::{Domain, Number, Operator};
use reachmap_enumerator::oracle;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Order, TargetRange, Tile, Use};
use reachmap_enumerator::solve::Solver;

/// Games that the recurrence counts by itself, with many equal tiles.
fn games_with_equal_tiles(count: u64) -> impl Iterator<Item = Game> {
    (0..count).map(|seed| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let ops = ["add,sub,mul,div", "add,sub,mul,div", "add,sub,mul", "add,mul,div", "add,mul", "add,sub", "mul,div"];
        let usage = *[Use::All, Use::Any].choose(rng).unwrap();
        let rules = Arithmetic { usage, ops: ops.choose(rng).unwrap().parse().unwrap(), ..Arithmetic::default() };
        let largest = *[3, 6, 12, 1_000_000_000].choose(rng).unwrap();
        let kinds = (0..rng.random_range(1..=4)).map(|nth| rng.random_range(1..=if nth == 0 { largest } else { 6 }));
        let kinds: Vec<Tile> = kinds.collect();
        let tiles = (0..rng.random_range(2..=5 + kinds.len().min(2) % 2 * 2 + seed as usize % 2))
            .map(|_| *kinds.choose(rng).unwrap());
        Game { rules, targets: TargetRange::new(1, 40).unwrap(), hands: vec![hand(&tiles.collect_vec())] }
    })
}

fn measured(game: &Game, wanted: MeasureSet) -> Vec<(Hand, Vec<(i64, Measures)>)> {
    let mut measurer = Measurer::new(game.rules, wanted, MEMORY);
    game.hands.iter().map(|hand| (hand.clone(), measurer.measure_range(hand, game.targets).unwrap().to_vec())).collect()
}

fn narrow(games: impl Iterator<Item = Game>) -> impl Iterator<Item = Game> {
    games.map(|game| {
        let targets = TargetRange::new(game.targets.low(), game.targets.high().min(game.targets.low() + 30)).unwrap();
        Game { targets, ..game }
    })
}

#[test]
fn the_targets_that_are_measured_are_those_that_are_reached() {
    for game in random_games(300) {
        for (hand, pairs) in measured(&game, MeasureSet::ALL.without_counts()) {
            let reached = game.targets.reached(&oracle::reach(&hand, game.targets, &game.rules)).collect_vec();
            assert_eq!(pairs.iter().map(|pair| pair.0).collect_vec(), reached, "{hand}; {}", game.rules);
        }
    }
}

#[test]
fn the_counts_are_those_of_the_listed_solutions() {
    let (mut compared, mut unknown) = (0, 0);
    for game in games_with_equal_tiles(400).chain(narrow(random_games(200))) {
        let mut solver = Solver::new(game.rules, MEMORY);
        for (hand, pairs) in measured(&game, MeasureSet::ALL).into_iter().take(1) {
            for (target, measures) in pairs.into_iter().step_by(3) {
                let listed = solver.distinct_solutions(&hand, target, 1 << 20).unwrap();
                if !listed.complete {
                    unknown += 1;
                    continue;
                }
                let sets = listed.expressions.iter().map(|one| one.tiles().into_iter().sorted().collect_vec()).counts();
                let has_smaller = |tiles: &Vec<Tile>| {
                    tiles.iter().copied().powerset().any(|set| set != *tiles && sets.contains_key(&set))
                };
                let minimal: usize = sets.iter().filter(|set| !has_smaller(set.0)).map(|set| set.1).sum();
                let expected = [sets.keys().map(Vec::len).min().unwrap(), listed.expressions.len(), minimal];
                let found =
                    [Measure::FewestTiles, Measure::Solutions, Measure::MinimalSolutions].map(|one| measures.get(one));
                assert_eq!(found, expected.map(|count| Some(count as i64)), "{hand}; {target}; {}", game.rules);
                compared += 1;
            }
        }
    }
    assert!(compared > 700 && unknown * 10 < compared, "{compared} compared, {unknown} not");
}

#[test]
fn the_largest_step_is_the_least_cap_that_leaves_a_solution() {
    for game in narrow(random_games(150)) {
        for (hand, pairs) in measured(&game, MeasureSet::from_iter([Measure::LargestStep])).into_iter().take(1) {
            for (target, measures) in pairs.into_iter().step_by(5) {
                let is_reached = |cap: i64| {
                    let rules = Arithmetic { max_value: cap.to_string().parse().ok(), ..game.rules };
                    oracle::reach(&hand, TargetRange::new(target, target).unwrap(), &rules) == [1]
                };
                match measures.get(Measure::LargestStep).unwrap() {
                    0 => assert!(hand.contains(&target) && (hand.len() == 1 || game.rules.usage == Use::Any)),
                    1_000_000_000_000_000_001.. => {}
                    step => assert!(
                        is_reached(step) && (step == 1 || !is_reached(step - 1)),
                        "{hand}; {target}; {}",
                        game.rules
                    ),
                }
            }
        }
    }
}

#[test]
fn a_puzzle_alone_has_the_measures_that_it_has_in_a_range() {
    for game in games_with_equal_tiles(60).chain(narrow(random_games(200)).filter(|game| game.rules.ops.is_basic())) {
        let mut measurer = Measurer::new(game.rules, MeasureSet::ALL, MEMORY);
        for (hand, pairs) in measured(&game, MeasureSet::ALL).into_iter().take(1) {
            for target in game.targets.iter() {
                let expected = pairs.iter().find(|pair| pair.0 == target).map_or(Measures::UNSOLVABLE, |pair| pair.1);
                assert_eq!(measurer.measure(&hand, target).unwrap(), expected, "{hand}; {target}; {}", game.rules);
            }
        }
    }
}

/// Every expression tree of the tiles as its value and its cost, by the table in the manual.
fn trees(tiles: &[Tile], domain: Domain) -> Vec<(Number, f64)> {
    let mut all = Vec::from_iter((tiles.len() == 1).then(|| (tiles[0].into(), 0.0)));
    for mask in 1..(1 << tiles.len()) - 1 {
        let side = |bit| {
            trees(
                &tiles.iter().enumerate().filter(|tile| mask >> tile.0 & 1 == bit).map(|tile| *tile.1).collect_vec(),
                domain,
            )
        };
        let operators =
            Operator::ALL.into_iter().zip([0.0, 0.02, 0.13, 0.91]).filter(|(op, _)| !op.commutes() || mask % 2 == 1);
        for ((a, a_cost), (b, b_cost), (op, cost)) in iproduct!(side(1), side(0), operators) {
            let Some(value) = op.binary(&a, &b, domain).ok().filter(|value| value.sign() >= 0) else { continue };
            let ones = [a, b].iter().filter(|operand| operand.to_integer() == Some(1)).count() as f64;
            let of_value = 0.44 * (value.height() as f64).ln() + if value.is_integer() { 0.0 } else { 1.55 };
            all.push((value, a_cost + b_cost + 3.0 + cost + of_value - 0.87 * ones));
        }
    }
    all
}

#[test]
fn difficulty_follows_from_the_costs_of_all_trees() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for (usage, numbers, _) in
        iproduct!([Use::All, Use::Any], [Numbers::Natural, Numbers::Whole, Numbers::Rational], 0..8)
    {
        let rules = Arithmetic { usage, numbers, order: Order::Free, ..Arithmetic::default() };
        let tiles = (0..4).map(|_| rng.random_range(1..=6)).collect_vec();
        let subsets =
            tiles.iter().copied().powerset().filter(|set| set.len() == 4 || (usage == Use::Any && !set.is_empty()));
        let all = subsets.flat_map(|set| trees(&set, Domain::of(&rules))).collect_vec();
        let game = Game { rules, targets: TargetRange::new(0, 60).unwrap(), hands: vec![hand(&tiles)] };
        for (target, measures) in measured(&game, MeasureSet::ALL).remove(0).1 {
            let weight: f64 =
                all.iter().filter(|tree| tree.0.to_integer() == Some(target)).map(|tree| (-tree.1).exp()).sum();
            let error = measures.difficulty().unwrap() - (-weight.ln()).max(0.0);
            assert!(error.abs() < 0.0051, "{tiles:?}; {target}; {rules}");
        }
    }
}

#[test]
fn difficulty_agrees_with_common_sense() {
    let mut measurer = Measurer::new(Arithmetic { usage: Use::Any, ..Arithmetic::default() }, MeasureSet::ALL, MEMORY);
    let one_step = measurer.measure(&hand(&[2, 8, 9, 75]), 77).unwrap().difficulty().unwrap();
    let famous = measurer.measure(&hand(&[3, 6, 25, 50, 75, 100]), 952).unwrap().difficulty().unwrap();
    let (rng, pool) =
        (&mut ChaCha8Rng::seed_from_u64(1), (1..=10).chain(1..=10).chain([25, 50, 75, 100]).collect_vec());
    let mut pairs = Vec::new();
    for _ in 0..200 {
        let tiles = hand(&pool.sample(rng, 6).copied().collect_vec());
        pairs.extend(measurer.measure_range(&tiles, "1-999".parse().unwrap()).unwrap().iter().map(|pair| pair.1));
    }
    let mut four_steps = pairs.iter().filter(|measures| measures.get(Measure::FewestTiles) >= Some(5));
    assert!(four_steps.all(|measures| measures.difficulty() > Some(one_step)));
    let harder = pairs.iter().filter(|measures| measures.difficulty() > Some(famous)).count();
    assert!(harder * 100 < pairs.len(), "{harder} of {}", pairs.len());
}
