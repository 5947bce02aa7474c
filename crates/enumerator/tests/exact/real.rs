//! `numbers = real`, and ranges of targets.

use crate::games::{MEMORY, hand, random_games, rules};
use itertools::Itertools;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use reachmap_enumerator::check::Checker;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::operators::{Domain, Operator, OperatorSet};
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Order, TargetRange, Tile, Use};
use reachmap_enumerator::solve::{Answer, RangeSolver, Solver};
use reachmap_enumerator::{enumerate, oracle};

/// Rules with roots, powers and factorials, and tiles that make much of them.
fn real_game(seed: u64) -> (Arithmetic, Hand) {
    use Operator::*;
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let chances = [(Add, 0.8), (Sub, 0.8), (Mul, 0.8), (Div, 0.9), (Pow, 0.7), (Sqrt, 0.7), (Factorial, 0.6)];
    let others = [(Neg, 0.4), (Root, 0.2), (Concat, 0.2), (Gamma, 0.1), (Decimal, 0.1)];
    let ops = chances.into_iter().chain(others).filter(|&(_, chance)| rng.random_bool(chance)).map(|(op, _)| op);
    let rules = Arithmetic {
        ops: OperatorSet::from_iter(ops),
        usage: *[Use::All, Use::Any].choose(rng).unwrap(),
        numbers: Numbers::Real,
        order: if rng.random_bool(0.3) { Order::Fixed } else { Order::Free },
        max_value: ["", "", "", "", "500"].choose(rng).unwrap().parse().ok(),
        ..Arithmetic::default()
    };
    let tiles = [0, 1, 2, 2, 3, 4, 4, 5, 6, 8, 12, 18, 19, 20, 22, 24, 48, 64, 256];
    (rules, hand(&(0..rng.random_range(2..=3)).map(|_| *tiles.choose(rng).unwrap()).collect_vec()))
}

#[test]
fn every_engine_agrees_with_the_oracle_and_a_wider_domain_never_loses_a_target() {
    let gains = (0..400).into_par_iter().map(|seed| {
        let (rules, hand) = real_game(seed);
        let targets = TargetRange::new(if seed % 3 == 0 { -200 } else { 0 }, 700).unwrap();
        let bitmap = oracle::reach(&hand, targets, &rules);
        assert!(enumerate::reach(&hand, targets, &rules, MEMORY).unwrap() == bitmap, "{hand}; {rules}");
        let rational = enumerate::reach(&hand, targets, &Arithmetic { numbers: Numbers::Rational, ..rules }, MEMORY);
        let rational = rational.unwrap();
        assert!(targets.reached(&rational).all(|target| targets.is_reached(&bitmap, target)), "{hand}; {rules}");
        let (mut solver, checker) = (Solver::new(rules, MEMORY), Checker::new(&rules));
        for target in targets.iter() {
            let is_reached = targets.is_reached(&bitmap, target);
            // A new solver has no rows, so it must find the target by walking.
            let fresh = (is_reached && !targets.is_reached(&rational, target)).then(|| Solver::new(rules, MEMORY));
            for solver in fresh.into_iter().collect_vec().iter_mut().chain([&mut solver]) {
                let expression = solver.solve(&hand, target).unwrap();
                assert_eq!(expression.is_some(), is_reached, "{hand}; {target}; {rules}; {expression:?}");
                let Some(expression) = expression else { continue };
                for text in [expression.to_string(), expression.steps(Domain::of(&rules)).unwrap().join("; ")] {
                    let verdict = checker.check(&hand, target, &text);
                    assert_eq!(verdict.correct(), Some(true), "{text}; {hand}; {target}; {rules}; {verdict}");
                }
            }
        }
        targets.count(&bitmap) - targets.count(&rational)
    });
    let gains = gains.sum::<usize>();
    assert!(gains > 50, "{gains}");
}

#[test]
fn players_tricks_need_real_numbers() {
    let cases: [(&[Tile], _, _); 4] = [
        (&[3, 3, 4], 144, "sqrt,pow"),
        (&[5, 4], 25, "sqrt,pow"),
        (&[4; 3], 216, "sqrt,pow,factorial"),
        (&[4; 4], 325, "sqrt,factorial"),
    ];
    for (tiles, target, further) in cases {
        let real = rules(Numbers::Real, further);
        let all = Solver::new(real, MEMORY).distinct_solutions(&hand(tiles), target, 100).unwrap().expressions;
        assert!(all.iter().any(|each| each.value(Domain::of(&rules(Numbers::Rational, further))).is_err()), "{target}");
        for expression in all {
            let verdict = Checker::new(&real).check(&hand(tiles), target, &expression.to_string());
            assert_eq!(verdict.correct(), Some(true), "{expression}");
        }
    }
}

fn solve_range(hand: &Hand, rules: Arithmetic, targets: &[i64], threads: usize, memory: Memory) -> Vec<Answer> {
    let mut solver = RangeSolver::new([rules], targets.len(), memory);
    let solve = || solver.map(targets, |ladder, &target| Ok(ladder.solve_or_nearest(hand, target)?.1)).unwrap();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(solve)
}

#[test]
fn a_range_has_the_answers_of_its_targets_on_any_threads() {
    let fours = (hand(&[4; 4]), rules(Numbers::Real, "concat,pow,sqrt,factorial,neg"), "-20..400".parse().unwrap());
    let games = random_games(150).map(|game| (game.hands[0].clone(), game.rules, game.targets));
    for (hand, rules, targets) in games.chain([fours]) {
        let (targets, mut alone) = (targets.iter().collect_vec(), Solver::new(rules, MEMORY));
        let answers = solve_range(&hand, rules, &targets, 3, MEMORY);
        assert_eq!(answers, solve_range(&hand, rules, &targets, 1, MEMORY), "{hand}; {rules}");
        for answer in answers {
            let facts = |answer: &Answer| (answer.reached, answer.expression.as_ref().map(|each| each.tiles().len()));
            assert_eq!(
                facts(&answer),
                facts(&alone.solve_or_nearest(&hand, answer.target).unwrap()),
                "{hand}; {rules}"
            );
        }
    }
}

#[test]
fn a_minus_never_follows_a_sign() {
    for (ops, order) in ["add,sub,mul,neg,factorial", "add,mul,neg", "sub,div,neg"]
        .iter()
        .cartesian_product([Order::Free, Order::Fixed])
    {
        let rules = Arithmetic { ops: ops.parse().unwrap(), order, ..rules(Numbers::Rational, "") };
        let mut solver = Solver::new(rules, MEMORY);
        for target in -20..20 {
            for expression in solver.distinct_solutions(&hand(&[1, 2, 3, 9]), target, 300).unwrap().expressions {
                let text = expression.to_string();
                assert!(!text.contains("--") && !text.contains("+-"), "{text}");
                assert_eq!(expression.value(Domain::of(&rules)), Ok(target.into()));
            }
        }
    }
}
