//! Answers under `numbers = real`.

use super::rules;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use reachmap_enumerator::check::{Checker, Reason, Verdict};
use reachmap_enumerator::operators::OperatorSet;
use reachmap_enumerator::rules::{Arithmetic, Hand};

/// The verdict on an answer whose numbers are the hand.
fn check(answer: &str, target: i64) -> Verdict {
    let tiles = answer.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok()).collect();
    let rules = Arithmetic { ops: OperatorSet::ALL, ..rules("real") };
    Checker::new(&rules).check(&Hand::new(tiles).unwrap(), target, answer)
}

#[test]
fn identities_are_right_for_their_value_and_no_other() {
    for (answer, target) in [
        ("(√3+√3)^4", 144),
        ("√5^4", 25),
        ("√√√((√4+4)^4!)", 216),
        ("(√4+4!)!/((4!)!*√4)", 325),
        ("(√3+1)*(√3-1)", 2),
        ("1/(√2-1)-√2", 1),
        ("√(3+2*√2)-√2", 1),
        ("√√√((2+√2)^4!)-14*√2", 20),
        ("(√(√2+√3))^2-√3-√2", 0),
        ("(root(3,2)-1)*(root(3,4)+root(3,2)+1)", 1),
        ("root(3,-2)^6", 4),
        ("(2^√2)^√2", 4),
        ("9^9^9/9^(9^9-2)", 81),
        ("9^9^9^9/9^(9^9^9-1)", 9),
        ("(9^9^9+5)-9^9^9", 5),
        ("((9!)!+(9!-1)!)/(9!-1)!", 362_881),
        ("(6!)!/(6!-2)!", 517_680),
        ("(40!!)/(38!!)", 40),
        ("√(1000003*999983)^2-1000003*999983", 0),
        ("√√√√√√√√√√√√√√√√√√√√√√√√(7^8^8)", 7),
        ("1^(9!)!+0*√2", 1),
        ("(√2*√8)!", 24),
    ] {
        assert_eq!(check(answer, target).to_string(), "correct", "{answer}");
        assert_eq!(check(answer, target + 1).reason(), Some(Reason::Value), "{answer}");
    }
}

#[test]
fn bounds_or_signs_tell_another_value() {
    let near_one = "√".repeat(70) + "4";
    for (answer, target, detail) in [
        ("√2", 1, "about 1.41421356"),
        ("9^9^9^9", 1, "a number above 10^300"),
        ("((9!)!)!", 1, "a number above 10^300"),
        ("-(6!)!", 1, "a number below -10^300"),
        ("2^√2", 3, "about 2.66514414"),
        ("4+1/9^9^9", 4, "about 4"),
        (&near_one, 1, "about 1"),
    ] {
        assert_eq!(check(answer, target).to_string(), format!("another value: it makes {detail}, not {target}"));
    }
}

#[test]
fn a_step_with_no_value_is_wrong_however_it_is_hidden() {
    for (answer, reason) in [
        ("1/(√8-2*√2)", Reason::DivisionByZero),
        ("1/(√(3+2*√2)-√2-1)", Reason::DivisionByZero),
        ("0*√(1-√2)", Reason::Undefined),
        ("(√2)!", Reason::Undefined),
        ("(√5-5)^(1+√5)", Reason::Undefined),
        ("(√2-√2)^0", Reason::Undefined),
    ] {
        assert_eq!(check(answer, 0).reason(), Some(reason), "{answer}");
    }
}

#[test]
fn work_is_bounded_whatever_the_answer() {
    let many = |text: &str| text.repeat(20_000);
    let nested = (0..15).fold("2".to_owned(), |inner, _| format!("√√√(3-√√{inner})"));
    for answer in [many("√") + "(2+√3)", format!("{}9{}", many("("), many(")!")), many("square ") + "(1+√2)", nested]
    {
        assert_ne!(check(&answer, 1).correct(), Some(true));
    }
}

/// A random expression, and its value in floating point.
fn random_answer(rng: &mut ChaCha8Rng, leaves: usize) -> (String, f64) {
    if rng.random_bool(0.35) {
        let (text, value) = random_answer(rng, leaves);
        return (format!("√({text})"), value.sqrt());
    }
    if leaves == 1 {
        let tile = *[1, 2, 2, 3, 4, 6, 8].choose(rng).unwrap();
        return (tile.to_string(), tile.into());
    }
    let left = rng.random_range(1..leaves);
    let ((a, x), (b, y)) = (random_answer(rng, left), random_answer(rng, leaves - left));
    let (sign, value) =
        *[('+', x + y), ('-', x - y), ('*', x * y), ('/', x / y), ('^', x.powf(y))].choose(rng).unwrap();
    // Rounding would decide what becomes of a value that is nearly zero, or far from 1.
    let is_tame = |x: f64| (1e-4..1e4).contains(&x.abs());
    (format!("({a}){sign}({b})"), if is_tame(x) && is_tame(y) { value } else { f64::NAN })
}

#[test]
fn random_answers_agree_with_floating_point() {
    let (rng, mut hidden) = (&mut ChaCha8Rng::seed_from_u64(3), 0);
    for round in 0..12_000 {
        let (answer, value) = random_answer(rng, 2 + round % 4);
        let error = (value - value.round()).abs();
        if !(1e-3..1e4).contains(&value.abs()) || (1e-13..1e-8).contains(&error) || value.round() == 1.0 {
            continue;
        }
        assert_eq!(check(&answer, value.round() as i64).correct(), Some(error < 1e-10), "{answer} is {value}");
        hidden += usize::from(error > 0.0 && error < 1e-10);
    }
    assert!(hidden > 20, "{hidden}");
}
