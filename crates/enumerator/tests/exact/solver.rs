use crate::games::{Game, MEMORY, hand, random_games, rules};
use itertools::Itertools;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use reachmap_enumerator::check::Checker;
use reachmap_enumerator::memory::{Memory, OverBudget};
use reachmap_enumerator::operators::{Domain, Operator, OperatorSet};
use reachmap_enumerator::oracle;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Order, TargetRange, Tile, Use};
use reachmap_enumerator::solve::{Ladder, Limit, SolveError, Solver};

fn solve(tiles: &[Tile], target: i64, rules: Arithmetic) -> Option<String> {
    let expression = Solver::new(rules, MEMORY).solve(&hand(tiles), target).unwrap()?;
    assert_eq!(expression.value(Domain::of(&rules)), Ok(target.into()));
    Some(expression.to_string())
}

#[test]
fn the_solver_reaches_what_the_oracle_does_and_else_the_nearest() {
    for Game { rules, targets, hands } in random_games(500) {
        let mut solver = Solver::new(rules, MEMORY);
        let around = TargetRange::new(targets.low() - 500, targets.high() + 500).unwrap();
        for hand in hands {
            let bitmap = oracle::reach(&hand, around, &rules);
            for target in targets.iter() {
                let answer = solver.solve_or_nearest(&hand, target).unwrap();
                let case = format!("{hand:?}; {answer:?}; {rules}");
                assert_eq!(answer.reached, around.is_reached(&bitmap, answer.target), "{case}");
                let nearest = around.reached(&bitmap).min_by_key(|&v| (v.abs_diff(answer.target), v.abs(), v < 0));
                if !rules.ops.iter().any(Operator::needs_chain_limit)
                    && nearest.is_some_and(|v| v.abs_diff(answer.target) <= 500)
                {
                    assert_eq!(answer.value, nearest, "{case}");
                }
                let value = answer.expression.map(|expression| expression.value(Domain::of(&rules)).unwrap());
                assert_eq!(value, answer.value.map(Into::into), "{case}");
            }
        }
    }
}

#[test]
fn rounding_loses_no_answer_from_four_large_and_close_tiles() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let rules = Arithmetic { usage: Use::All, numbers: Numbers::Rational, ..Arithmetic::default() };
    let mut solver = Solver::new(rules, MEMORY);
    for _ in 0..200 {
        let n: Tile = rng.random_range(500_000..999_000);
        let small = rng.random_range(2..9);
        // The first is small / (1 - n / (n + 1)), in which nearly equal values cancel.
        let cases = [([1, small, n, n + 1], small * (n + 1)), ([2, n, n + 1, n + 2], n * (n + 1) / 2 + n + 2)];
        for (tiles, middle) in cases {
            let (hand, around) = (hand(&tiles), TargetRange::new(middle - 50, middle + 50).unwrap());
            let bitmap = oracle::reach(&hand, around, &rules);
            for target in middle - 3..=middle + 3 {
                let answer = solver.solve_or_nearest(&hand, target).unwrap();
                let nearest = around.reached(&bitmap).min_by_key(|&v| (v.abs_diff(target), v));
                assert_eq!(answer.value, nearest, "{hand}; {answer:?}");
            }
        }
    }
}

/// Rules for a hand too large for `random_games`. Seven tiles are small, with repeats, so that the oracle is quick.
fn large_game(size: usize, seed: u64) -> (Arithmetic, Hand) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed << 8 | size as u64);
    let ops = ["add,sub,mul,div", "add,sub,mul,div", "add,sub,mul,div", "add,sub,mul", "sub,mul,div", "add,div"];
    let rules = Arithmetic {
        usage: *[Use::All, Use::Any].choose(rng).unwrap(),
        numbers: *[Numbers::Natural, Numbers::Whole, Numbers::Integer, Numbers::Rational].choose(rng).unwrap(),
        ops: ops.choose(rng).unwrap().parse().unwrap(),
        order: if rng.random_bool(0.2) { Order::Fixed } else { Order::Free },
        max_value: ["", "", "", "500"].choose(rng).unwrap().parse().ok(),
        ..Arithmetic::default()
    };
    let (least, greatest) = (Tile::from(rules.numbers == Numbers::Natural), if size == 6 { 25 } else { 7 });
    (rules, hand(&(0..size).map(|_| rng.random_range(least..=greatest)).collect_vec()))
}

#[test]
fn six_and_seven_tiles_agree_with_the_oracle_on_hits_and_misses() {
    let cases = (0..40).map(|seed| (6, seed)).chain((0..12).map(|seed| (7, seed))).collect_vec();
    let misses = cases.into_par_iter().map(|(size, seed)| {
        let (rules, hand) = large_game(size, seed);
        let around = TargetRange::new(-30_000, 30_000).unwrap();
        let bitmap = oracle::reach(&hand, around, &rules);
        let is_reached = |target: &i64| around.is_reached(&bitmap, *target);
        // The first gaps, and the hits after them, are the targets that take the most searching.
        let gaps = (1..10_000).filter(|target| !is_reached(target)).step_by(7).take(4).collect_vec();
        let hits = (gaps[0]..10_000).filter(is_reached).step_by(11).take(4);
        let mut solver = Solver::new(rules, MEMORY);
        for target in gaps.iter().copied().chain(hits).chain([0, -gaps[0], 9973]) {
            let answer = solver.solve_or_nearest(&hand, target).unwrap();
            let case = format!("{hand}; {answer:?}; {rules}");
            assert_eq!((answer.reached, answer.limit), (is_reached(&target), None), "{case}");
            let nearest = around.reached(&bitmap).min_by_key(|&v| (v.abs_diff(target), v.abs(), v < 0));
            assert_eq!(answer.value, nearest, "{case}");
            if let (Some(value), Some(expression)) = (answer.value, answer.expression) {
                let verdict = Checker::new(&rules).check(&hand, value, &expression.to_string());
                assert_eq!(verdict.correct(), Some(true), "{case}");
            }
        }
        gaps.len()
    });
    assert!(misses.sum::<usize>() >= 200);
}

#[test]
fn no_solution_has_fewer_tiles_or_plainer_operators() {
    for Game { rules, targets, hands } in random_games(300) {
        let hand = &hands[0];
        let reaches = |tiles: &[Tile], rules| oracle::reach(&crate::games::hand(tiles), targets, &rules);
        let subsets = hand.iter().copied().powerset().skip(1);
        let by_size =
            subsets.map(|tiles| (tiles.len(), reaches(&tiles, Arithmetic { usage: Use::All, ..rules }))).collect_vec();
        let plain = Arithmetic { ops: rules.ops.filter(|op| op <= Operator::Div), max_value: rules.cap(), ..rules };
        let plainly = reaches(hand, plain);
        let mut solver = Solver::new(rules, MEMORY);
        for target in targets.iter() {
            let Some(expression) = solver.solve(hand, target).unwrap() else { continue };
            if rules.usage == Use::All {
                assert_eq!(
                    expression.operators().is_basic(),
                    targets.is_reached(&plainly, target),
                    "{expression}; {rules}"
                );
            } else if !rules.ops.iter().any(Operator::needs_chain_limit) {
                let fewest = by_size.iter().find(|(_, bitmap)| targets.is_reached(bitmap, target)).unwrap().0;
                assert_eq!(expression.tiles().len(), fewest, "{expression}; {rules}");
            }
        }
    }
}

#[test]
fn of_equally_plain_solutions_the_smallest_steps_win() {
    assert_eq!(solve(&[3, 50, 100], 6, rules(Numbers::Natural, "")).unwrap(), "100/50*3");
}

#[test]
fn puzzles_that_other_solvers_got_wrong_are_solved() {
    assert_eq!(solve(&[3, 3, 8, 8], 24, rules(Numbers::Rational, "")).unwrap(), "8/(3-8/3)");
    assert_eq!(solve(&[3, 3, 8, 8], 24, rules(Numbers::Integer, "")), None);
    assert_eq!(solve(&[5, 5, 5, 5], 24, rules(Numbers::Natural, "")).unwrap(), "5*5-5/5");
    assert!(solve(&[1; 8], 16, rules(Numbers::Natural, "")).is_some());
    assert_eq!(solve(&[1, 2, 12], 4, rules(Numbers::Natural, "")).unwrap().replace("1+2", "2+1"), "12/(2+1)");
}

#[test]
fn steps_beyond_128_bits_are_exact() {
    let t = 1_000_000_000_000;
    let rules = Arithmetic { ops: "mul,div".parse().unwrap(), order: Order::Fixed, ..Arithmetic::default() };
    assert!(solve(&[t, t, t, t, t, t, t, t], 1, rules).is_some());
    let squares = Arithmetic { ops: "mul,sub".parse().unwrap(), ..Arithmetic::default() };
    assert!(solve(&[t - 1, t - 1, t, t - 2], 1, squares).is_some());
}

#[test]
fn twelve_tiles_are_solved_within_a_small_budget() {
    let hand = hand(&[2, 3, 5, 7, 11, 13, 17, 19, 23, 25, 50, 75]);
    let mut solver = Solver::new(rules(Numbers::Rational, ""), Memory::from_bytes(100_000_000));
    for target in [24, 987_654_323] {
        let expression = solver.solve(&hand, target).unwrap().unwrap();
        assert_eq!(expression.value(Domain::UNBOUNDED), Ok(target.into()));
        assert_eq!(expression.tiles().into_iter().sorted().collect_vec(), *hand);
    }
}

#[test]
fn beyond_a_large_hand_the_nearest_value_is_its_greatest() {
    let hand = hand(&Vec::from_iter(1..=12));
    let answer = Solver::new(rules(Numbers::Natural, ""), MEMORY).solve_or_nearest(&hand, 99_999_999_999).unwrap();
    assert_eq!((answer.reached, answer.value, answer.limit), (false, Some(3 * (3..=12).product::<i64>()), None));
}

#[test]
fn a_budget_too_small_for_a_proof_is_refused() {
    let memory = Memory::from_bytes(20_100_000);
    let result =
        Solver::new(rules(Numbers::Rational, ""), memory).solve(&hand(&[2, 3, 5, 7, 11, 13, 17, 19]), 9_699_689);
    assert_eq!(result, Err(SolveError::Memory(OverBudget { limit: memory, needed: None })));
}

#[test]
fn chains_deepen_until_the_target_is_found_or_the_limit_is_stated() {
    let rules = rules(Numbers::Rational, "square,percent");
    assert_eq!(solve(&[2], 65_536, rules).unwrap(), "square(square(square(square(2))))");
    let all = Arithmetic { ops: OperatorSet::ALL, ..rules };
    let answer = Solver::new(all, Memory::from_bytes(80_000_000))
        .solve_or_nearest(&hand(&[4, 4, 4]), 1_000_000_000_000_037)
        .unwrap();
    assert!(matches!(answer.limit, Some(Limit::Chain(1..))), "{answer:?}");
}

#[test]
fn a_ladder_names_the_first_rung_that_reaches_each_target() {
    let ladder = ["", "sqrt", "sqrt,concat,pow"].map(|further| rules(Numbers::Rational, further));
    let (hand, targets) = (hand(&[2, 0, 1, 9]), "0-30".parse().unwrap());
    let bitmaps = ladder.map(|rules| oracle::reach(&hand, targets, &rules));
    let mut ladder = Ladder::new(ladder, MEMORY);
    for target in targets.iter() {
        let (rung, answer) = ladder.solve_or_nearest(&hand, target).unwrap();
        assert_eq!(answer.target, target);
        let first = bitmaps.iter().position(|bitmap| targets.is_reached(bitmap, answer.target));
        assert_eq!((rung, answer.reached), (first.unwrap_or(2), first.is_some()));
    }
}

#[test]
fn a_hint_is_the_smallest_change_of_rules() {
    let (natural, rational) = (rules(Numbers::Natural, ""), rules(Numbers::Rational, ""));
    let cases: [(&[Tile], _, _, _); 8] = [
        (&[3, 3, 8, 8], 24, natural, "with fractions"),
        (&[1, 1, 1, 1], 24, rational, "with a factorial"),
        (&[5, 5, 7], 0, natural, "with zero"),
        (&[2, 5], -3, natural, "with negative numbers"),
        (&[4, 6, 97], 24, rational, "without using every tile"),
        (&[2, 6], 3, Arithmetic { order: Order::Fixed, ..natural }, "with the tiles in another order"),
        (&[4, 6], 24, Arithmetic { max_value: "20".parse().ok(), ..natural }, "with a higher max-value"),
        (&[1, 1], 10, natural, "with fractions and a decimal point"),
    ];
    for (tiles, target, rules, change) in cases {
        assert_eq!(Solver::new(rules, MEMORY).hint(&hand(tiles), target).unwrap().change, change);
    }
}

#[test]
fn difficulty_says_what_every_solution_needs() {
    let mut solver = Solver::new(rules(Numbers::Rational, ""), MEMORY);
    let mut facts = |tiles: &[Tile]| {
        solver
            .difficulty(&hand(tiles), 24, 100)
            .unwrap()
            .map(|facts| (facts.solutions, facts.needs_division, facts.needs_fraction))
    };
    assert_eq!(facts(&[3, 3, 8, 8]), Some((1, true, true)));
    assert_eq!(facts(&[5, 5, 5, 5]), Some((1, true, false)));
    assert_eq!(facts(&[6, 6, 6, 6]), Some((2, false, false)));
    assert_eq!(facts(&[1, 1, 1, 1]), None);
}

#[test]
fn a_hand_outside_the_rules_is_refused() {
    let mut solver = Solver::new(rules(Numbers::Natural, ""), MEMORY);
    assert!(matches!(solver.solve(&hand(&[0, 1]), 1), Err(SolveError::Rules(_))));
    for tiles in [&[][..], &[-1], &[1; 17]] {
        assert!(Hand::new(tiles.to_vec()).is_err(), "{tiles:?}");
    }
}
