use crate::games::{Game, MEMORY, random_games, rules};
use itertools::Itertools;
use reachmap_enumerator::exact::LimitError;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::operators::{Domain, Operator, OperatorSet};
use reachmap_enumerator::oracle;
use reachmap_enumerator::rules::{Arithmetic, Numbers, Order, TargetRange, Tile, Use};
use reachmap_enumerator::solve::{Limit, SolveError, Solver, climb, hint};

fn solve(hand: &[Tile], target: i64, rules: Arithmetic) -> Option<String> {
    let expression = Solver::new(rules, MEMORY).solve(hand, target).unwrap()?;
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
            for answer in solver.answers(&hand, targets).unwrap() {
                let case = format!("{hand:?}; {answer:?}; {rules}");
                assert_eq!(answer.reached, around.is_reached(&bitmap, answer.target), "{case}");
                let nearest = around.reached(&bitmap).min_by_key(|&v| (v.abs_diff(answer.target), v.abs(), v < 0));
                if !rules.ops.iter().any(Operator::is_prolific)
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
fn no_solution_has_fewer_tiles_or_plainer_operators() {
    for Game { rules, targets, hands } in random_games(300) {
        let hand = &hands[0];
        let reaches = |tiles: &[Tile], rules| oracle::reach(tiles, targets, &rules);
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
            } else if !rules.ops.iter().any(Operator::is_prolific) {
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
    let hand = [2, 3, 5, 7, 11, 13, 17, 19, 23, 25, 50, 75];
    let mut solver = Solver::new(rules(Numbers::Rational, ""), Memory::from_bytes(100_000_000));
    for target in [24, 987_654_323] {
        let expression = solver.solve(&hand, target).unwrap().unwrap();
        assert_eq!(expression.value(Domain::UNBOUNDED), Ok(target.into()));
        assert_eq!(expression.tiles().into_iter().sorted().collect_vec(), hand);
    }
}

#[test]
fn beyond_a_large_hand_the_nearest_value_is_its_greatest() {
    let hand = Vec::from_iter(1..=12);
    let answer = Solver::new(rules(Numbers::Natural, ""), MEMORY).answer(&hand, 99_999_999_999).unwrap();
    assert_eq!((answer.reached, answer.value, answer.limit), (false, Some(3 * (3..=12).product::<i64>()), None));
}

#[test]
fn a_budget_too_small_for_a_proof_is_refused() {
    let memory = Memory::from_bytes(100_000);
    let result = Solver::new(rules(Numbers::Rational, ""), memory).solve(&[2, 3, 5, 7, 11, 13, 17, 19], 9_699_689);
    assert_eq!(result, Err(SolveError::Limit(LimitError::Memory(memory))));
}

#[test]
fn chains_deepen_until_the_target_is_found_or_the_limit_is_stated() {
    let rules = rules(Numbers::Rational, "square,percent");
    assert_eq!(solve(&[2], 65_536, rules).unwrap(), "square(square(square(square(2))))");
    let all = Arithmetic { ops: OperatorSet::ALL, ..rules };
    let answer = Solver::new(all, Memory::from_bytes(80_000_000)).seek(&[4, 4, 4], 1_000_000_000_000_037).unwrap();
    assert!(matches!(answer.limit, Some(Limit::Chain(1..))), "{answer:?}");
}

#[test]
fn a_ladder_names_the_first_rung_that_reaches_each_target() {
    let ladder = ["", "sqrt", "sqrt,concat,pow"].map(|further| rules(Numbers::Rational, further));
    let (hand, targets) = ([2, 0, 1, 9], "0-30".parse().unwrap());
    let bitmaps = ladder.map(|rules| oracle::reach(&hand, targets, &rules));
    let answers = climb(&hand, targets, &ladder, MEMORY).unwrap();
    assert!(answers.iter().map(|(_, answer)| answer.target).eq(targets.iter()));
    for (rung, answer) in answers {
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
    for (hand, target, rules, change) in cases {
        assert_eq!(hint(hand, target, &rules).unwrap().change, change);
    }
}

#[test]
fn difficulty_says_what_every_solution_needs() {
    let mut solver = Solver::new(rules(Numbers::Rational, ""), MEMORY);
    let mut facts = |hand: &[Tile]| {
        solver
            .difficulty(hand, 24, 100)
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
    for hand in [&[][..], &[0, 1], &[-1], &[1; 17]] {
        assert!(matches!(solver.solve(hand, 1), Err(SolveError::Rules(_))), "{hand:?}");
    }
}
