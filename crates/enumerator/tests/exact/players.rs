//! The rules and the tiles that players use: no brackets, multifactorials, fractions and cards.

use crate::games::{Game, MEMORY, hand, random_games, rules};
use itertools::Itertools;
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::check::{Checker, Reason};
use reachmap_enumerator::operators::Domain;
use reachmap_enumerator::rules::{Arithmetic, Brackets, Hand, Numbers, Order, Target, TargetRange};
use reachmap_enumerator::solve::Solver;
use reachmap_enumerator::{enumerate, oracle};

/// Holds the solver against the oracle, and each of its solutions against the checker. Returns the targets reached.
fn assert_agrees(hand: &Hand, targets: TargetRange, rules: Arithmetic) -> usize {
    let (bitmap, mut solver) = (oracle::reach(hand, targets, &rules), Solver::new(rules, MEMORY));
    for target in targets.iter() {
        let simplest = solver.solve(hand, target).unwrap();
        assert_eq!(simplest.is_some(), targets.is_reached(&bitmap, target), "{hand}; {target}; {rules}; {simplest:?}");
        for expression in solver.distinct_solutions(hand, target, 5).unwrap().expressions {
            for text in [expression.to_string(), expression.steps(Domain::of(&rules)).unwrap().join("; ")] {
                let verdict = Checker::new(&rules).check(hand, target, &text);
                assert_eq!(verdict.correct(), Some(true), "{text}; {hand}; {target}; {rules}; {verdict}");
            }
        }
    }
    targets.count(&bitmap)
}

#[test]
fn without_brackets_every_engine_agrees_with_the_oracle() {
    let mut reached = 0;
    for Game { rules, targets, hands } in random_games(500) {
        let (rules, hand) = (Arithmetic { brackets: Brackets::No, ..rules }, &hands[0]);
        reached += assert_agrees(hand, targets, rules);
        let bitmap = enumerate::reach(hand, targets, &rules, MEMORY).unwrap();
        assert_eq!(bitmap, oracle::reach(hand, targets, &rules), "{hand}; {rules}");
    }
    assert!(reached > 1000, "{reached}");
}

#[test]
fn an_answer_may_not_need_brackets_even_as_steps() {
    let rules = Arithmetic { brackets: Brackets::No, order: Order::Fixed, ..rules(Numbers::Rational, "") };
    let (hand, checker) = (hand(&[5, 2, 3]), Checker::new(&rules));
    assert_eq!(Solver::new(rules, MEMORY).solve(&hand, 21), Ok(None));
    assert_eq!(Solver::new(rules, MEMORY).hint(&hand, 21).unwrap().to_string(), "solvable with brackets: (5+2)*3");
    for answer in ["(5+2)*3", "5+2=7, 7*3=21"] {
        let verdict = checker.check(&hand, 21, answer);
        assert_eq!((verdict.reason(), verdict.looser.as_deref()), (Some(Reason::Brackets), Some("brackets yes")));
    }
    assert_eq!(checker.check(&hand, 13, "(5*2)+3").correct(), Some(true));
}

#[test]
fn multifactorials_agree_with_the_oracle() {
    let rules = Arithmetic { max_value: "10^4".parse().ok(), ..rules(Numbers::Whole, "multifactorial,factorial") };
    for tiles in [&[7][..], &[0, 5], &[3, 9]] {
        assert!(assert_agrees(&hand(tiles), "0-400".parse().unwrap(), rules) > 4);
    }
    assert_eq!(rules.ops.to_string(), "add,sub,mul,div,factorial,multifactorial");
    assert_eq!(Checker::new(&rules).check(&hand(&[9, 8]), 194, "9!!!+8!!!!").correct(), Some(true));
}

#[test]
fn fractional_tiles_agree_with_the_oracle() {
    let (rng, mut reached) = (&mut ChaCha8Rng::seed_from_u64(5), 0);
    for Game { rules, hands, .. } in random_games(300) {
        let mut tile = || *["1/4", "0.5", "1/2", "2.5", "3/4", "7/3", "1", "2", "3", "4", "8"].choose(rng).unwrap();
        let hand = Hand::with_fractions(&hands[0].iter().take(4).map(|_| tile()).join(" ")).unwrap();
        let rules = Arithmetic { numbers: rules.numbers.max(Numbers::Rational), ..rules };
        reached += assert_agrees(&hand, "-3..25".parse().unwrap(), rules);
    }
    assert!(reached > 500, "{reached}");
}

#[test]
fn a_target_may_be_a_fraction() {
    let rules = rules(Numbers::Rational, "");
    let (mut solver, hand) = (Solver::new(rules, MEMORY), hand(&[1, 2, 5]));
    let halves = (-15..=15).step_by(2).map(|above| format!("{above}/2").parse::<Target>().unwrap());
    let mut is_reached = |target: &Target| {
        let answer = solver.solve_or_nearest(&hand, *target).unwrap();
        let check = |text: String| Checker::new(&rules).check(&hand, *target, &text).correct();
        assert_eq!(
            answer.expression.map(|expression| check(expression.to_string())),
            answer.reached.then_some(Some(true))
        );
        answer.reached
    };
    assert_eq!(halves.filter(|target| is_reached(target)).join(" "), "-4.5 -1.5 -0.5 0.5 1.5 2.5 3.5 4.5 5.5");
}

#[test]
fn hands_may_be_cards_pools_or_fractions_but_datasets_stay_whole() {
    assert_eq!("A 2 j Q K".parse::<Hand>().unwrap(), hand(&[1, 2, 11, 12, 13]));
    assert_eq!("7x3 1-3".parse::<Hand>().unwrap(), hand(&[7, 7, 7, 1, 2, 3]));
    let fractions = Hand::with_fractions("2/8 .5 6/2 2.50").unwrap();
    assert_eq!(fractions.to_string(), "1/4 0.5 3 2.5");
    for text in ["7x17", "7x9999999", "1/0", "-1/2", "1.500", "1/99999999999", "1/2/3", "2,5 3", "2,5;3,0"] {
        assert!(Hand::with_fractions(text).is_err(), "{text}");
    }
    assert!("1/4 2".parse::<Hand>().is_err());
    assert!(enumerate::reach(&fractions, "1".parse().unwrap(), &rules(Numbers::Rational, ""), MEMORY).is_err());
    assert!(Solver::new(rules(Numbers::Integer, ""), MEMORY).solve(&fractions, 1).is_err());
}

#[test]
fn cards_and_fractions_are_read_in_answers() {
    let cases = [
        ("A 2 3 Q", "Q*2*(3-A)/2", Some(Reason::Reused)),
        ("A 2 3 Q", "Q*(3+A-2)", None),
        ("A 2 3 Q", "A good try is q x (a + 3 - 2) = 24.", None),
        ("A 8 3", "(A) 8*3", Some(Reason::Unused)),
        ("1/4 1/2 3 1", "3/(1/4)/(1/2)*1", None),
        ("1/4 1/2 3 1", "3/.25/0.5*1", None),
        ("1/4 1/2 3 1", "3/(1/4)/(1/4)*1", Some(Reason::Foreign)),
        ("1/4 1/2 6 1", "6/(1/4)*1", Some(Reason::Unused)),
    ];
    for (tiles, answer, reason) in cases {
        let verdict =
            Checker::new(&rules(Numbers::Rational, "")).check(&Hand::with_fractions(tiles).unwrap(), 24, answer);
        assert_eq!(verdict.reason(), reason, "{answer}: {verdict}");
    }
}
