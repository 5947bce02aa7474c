use crate::games::{Game, MEMORY, random_games, rules};
use itertools::Itertools;
use reachmap_enumerator::enumerate;
use reachmap_enumerator::exact::{LimitError, Reacher};
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::oracle;
use reachmap_enumerator::rules::{Arithmetic, Numbers, Rules, TargetRange, Tile, Use};

fn reach(hand: &[Tile], targets: &str, rules: Arithmetic) -> (TargetRange, Vec<u8>) {
    let targets: TargetRange = targets.parse().unwrap();
    let mut bitmap = vec![0; targets.bitmap_bytes()];
    Reacher::new(rules, targets, MEMORY).reach(hand, &mut bitmap).unwrap();
    (targets, bitmap)
}

#[test]
fn random_rules_agree_with_the_oracle() {
    for Game { rules, targets, hands } in random_games(1500) {
        let mut reacher = Reacher::new(rules, targets, MEMORY);
        let mut bitmap = vec![0xff; targets.bitmap_bytes()];
        for hand in hands {
            reacher.reach(&hand, &mut bitmap).unwrap();
            assert_eq!(bitmap, oracle::reach(&hand, targets, &rules), "{hand:?}; {targets}; {rules}");
        }
    }
}

#[test]
fn a_head_start_from_the_kernel_changes_no_bitmap() {
    for Game { rules, targets, hands } in random_games(600) {
        for hand in hands {
            let bitmap = enumerate::reach(&hand, targets, &rules, MEMORY).unwrap();
            assert_eq!(bitmap, oracle::reach(&hand, targets, &rules), "{hand:?}; {targets}; {rules}");
        }
    }
    let pools = [("0-3,3,7,8x2,19", 4), ("0,1,2x2,5,7,12,75", 5), ("1,3x2,5,8,11,13,40", 6), ("1,2x2,3,7,11,13,17", 7)];
    for ((pool, hand_size), usage) in pools.into_iter().cartesian_product([Use::All, Use::Any]) {
        let (targets, arithmetic) = ("0-9000".parse().unwrap(), Arithmetic { usage, ..rules(Numbers::Rational, "") });
        let rules = Rules::new(pool.parse().unwrap(), hand_size, vec![], targets, arithmetic).unwrap();
        let rows = enumerate::rows(&rules, MEMORY).unwrap();
        for (hand, bitmap) in rows.tiles.chunks(hand_size).zip(rows.bitmaps.chunks(targets.bitmap_bytes())) {
            assert!(bitmap == reach(hand, "0-9000", arithmetic).1, "{hand:?}; {arithmetic}");
        }
    }
}

#[test]
fn six_tiles_agree_with_the_oracle_however_large() {
    let cases: [(&[Tile], _, _); 4] = [
        (&[5, 7, 8, 10, 18, 21], "1000-9999", Numbers::Rational),
        (&[1, 2, 2, 3, 9, 100], "-700..300", Numbers::Rational),
        (&[999_983, 999_999, 1_000_000, 1_000_000, 1_000_001, 1_000_003], "0-2000", Numbers::Rational),
        (&[2, 3, 999_999_999_998, 999_999_999_999, 1_000_000_000_000, 1_000_000_000_000], "1-99999", Numbers::Natural),
    ];
    for (hand, targets, numbers) in cases {
        let (targets, bitmap) = reach(hand, targets, rules(numbers, ""));
        assert_eq!(bitmap, oracle::reach(hand, targets, &rules(numbers, "")), "{hand:?}");
    }
}

#[test]
fn regrouping_loses_no_target() {
    let rules = rules(Numbers::Rational, "");
    for hand in [0, 1, 2, 2, 7, 12, 19, 75].into_iter().combinations(5).chain([vec![1, 1, 2, 2, 3, 3, 17]]) {
        for targets in ["0-3000", "-900..-200"] {
            let (targets, bitmap) = reach(&hand, targets, rules);
            assert_eq!(bitmap, oracle::reach(&hand, targets, &rules), "{hand:?}; {targets}");
        }
    }
}

#[test]
fn cached_rows_never_serve_a_hand_that_needs_more() {
    let m = 1_000_000;
    let hands: [&[Tile]; 6] = [
        &[2, 3, 4, 5, 6],
        &[2, 3, 4, 5, 97],
        &[0, 2, 3, 4, 5],
        &[m, m, m, m, 7],
        &[m, m, m, m, m * m - 7, m * m],
        &[2, 3, 4, 5],
    ];
    let (rules, targets) = (rules(Numbers::Rational, ""), "0-60".parse().unwrap());
    let mut reachers = Reacher::siblings(rules, targets, MEMORY, 2);
    for (turn, hand) in hands.iter().chain(&hands[1..]).enumerate() {
        let mut bitmap = vec![0; targets.bitmap_bytes()];
        reachers[turn / 5 % 2].reach(hand, &mut bitmap).unwrap();
        assert_eq!(bitmap, oracle::reach(hand, targets, &rules), "{hand:?}");
    }
}

#[test]
fn fractions_solve_1362_hands_of_the_24_game() {
    let rules = Rules::new("1-13x4".parse().unwrap(), 4, vec![], "24".parse().unwrap(), rules(Numbers::Rational, ""));
    assert_eq!(enumerate::rows(&rules.unwrap(), MEMORY).unwrap().counts.iter().sum::<i64>(), 1362);
}

#[test]
fn four_fours_have_the_published_gaps() {
    let usual = "concat,pow,sqrt,factorial,decimal";
    let (targets, bitmap) = reach(&[4; 4], "0-100", rules(Numbers::Rational, usual));
    assert_eq!(
        Vec::from_iter(targets.iter().filter(|&target| !targets.is_reached(&bitmap, target))),
        [73, 77, 87, 93, 99]
    );
    for (further, gap) in [("repeating", 113), ("repeating,gamma", 197)] {
        let (targets, bitmap) = reach(&[4; 4], "0-200", rules(Numbers::Rational, &format!("{usual},{further}")));
        assert_eq!(targets.first_gap(&bitmap), Some(gap));
    }
}

#[test]
fn a_small_budget_changes_no_bitmap_or_is_refused() {
    let rules = Arithmetic { usage: Use::Any, ..rules(Numbers::Rational, "") };
    let hand = [2, 3, 7, 11, 25, 50];
    let (targets, expected) = reach(&hand, "5000-5099", rules);
    let mut bitmap = vec![0; expected.len()];
    Reacher::new(rules, targets, Memory::from_bytes(200_000)).reach(&hand, &mut bitmap).unwrap();
    assert_eq!(bitmap, expected);
    let tiny = Memory::from_bytes(2000);
    assert_eq!(Reacher::new(rules, targets, tiny).reach(&hand, &mut bitmap), Err(LimitError::Memory(tiny)));
}
