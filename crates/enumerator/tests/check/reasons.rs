use super::check;
use reachmap_enumerator::check::Reason::*;

#[test]
fn answers_that_other_checkers_accept_are_wrong() {
    let said = |hand, target, rules, answer| check(hand, target, rules, answer).to_string();
    assert_eq!(said("1 1 1 81", 81, "", "81*1"), "tile unused: left out: 1 1");
    assert_eq!(said("1 6 11 34", 17, "", "6*34/11-1"), "another value: it makes 193/11, not 17");
    assert_eq!(said("3 44", 47, "natural", "45+2"), "foreign tile: 45 is not in the hand");
    assert_eq!(said("2 3 5", 13, "", "2**3+5"), "operator not allowed: uses pow (a power)");
    assert_eq!(said("3 3 8 8", 24, "", "8/(3-8/3)"), "correct");
}

#[test]
fn a_wrong_answer_has_its_reason_and_the_rules_that_would_accept_it() {
    let cases = [
        ("3 8", 24, "", " <answer></answer> ", NoAnswer, None),
        ("3 8", 24, "", "three eights", Unreadable, None),
        ("3 8", 24, "", "3 8", Unreadable, None),
        ("3 8", 24, "", "(3*8]", Unreadable, None),
        ("3 8", 24, "", "3*8 =", Unreadable, None),
        ("72 3", 24, "", "72//3", Unreadable, None),
        ("3 8", 24, "", "<answer>3*8</answer> or <answer>3+8</answer>", Value, None),
        ("3 8", 24, "", "24", Foreign, None),
        ("2 4 7", 24, "", "24", Foreign, None),
        ("0 4", 4, "+concat", "04", Foreign, None),
        ("3 8", 24, "", "3*8*3/3", Reused, None),
        ("2 2", 16, "", "2+2=4, 4*4=16", Reused, None),
        ("3 4 8", 24, "any", "3+4=7, 3*8=24", Reused, None),
        ("4 4 4", 1, "+concat", "44/44", Reused, None),
        ("1 2 3 8", 24, "", "1+2=3, 3*8=24", Unused, Some("use any")),
        ("0 4 4", 10, "+decimal", "4/0.4", Unused, Some("use any")),
        ("3 8", 24, "fixed", "8*3", Order, Some("order free")),
        ("4 4 4 4", 1, "", "44/44", Operator, Some("ops +concat")),
        ("9 9 9 9", 1, "", "9^9^9^9", Operator, None),
        ("2 3 5", 8, "natural", "2^3", Unused, Some("use any; ops +pow")),
        ("3 3 8", 24, "natural", "8/(3-3)", DivisionByZero, None),
        ("2 1 1 1", 1, "+sqrt", "sqrt(2)+1/(1-1)", DivisionByZero, None),
        ("0 0", 1, "+pow", "0^0", Undefined, None),
        ("1 2", 1, "+factorial", "(1/2)!", Undefined, None),
        ("3 3 8 8", 24, "natural", "8/(3-8/3)", Domain, Some("numbers rational")),
        ("1 2 25", 24, "natural", "1-2+25", Domain, Some("numbers integer")),
        ("1 1 24", 24, "natural", "1-1+24", Domain, Some("numbers whole")),
        ("3 8", 24, "", "3+8=24", Value, None),
        ("3 8", 24, "", "3*8=25", Misstated, None),
        ("7 9 32", 24, "", "7*9=56, 56-32=24", Misstated, None),
    ];
    for (hand, target, rules, answer, reason, looser) in cases {
        let verdict = check(hand, target, rules, answer);
        assert_eq!((verdict.reason(), verdict.looser.as_deref()), (Some(reason), looser), "{answer}: {verdict}");
        assert_eq!(verdict.correct(), Some(false), "{answer}");
    }
}

#[test]
fn what_cannot_be_checked_exactly_is_neither_right_nor_wrong() {
    for (hand, target, rules, answer, reason) in [
        ("2 2", 2, "+sqrt", "√2*√2", Irrational),
        ("9 9 9 9", 1, "+pow", "9^9^9^9", OverCap),
        ("9", 1, "+factorial", "((9!)!)!", OverCap),
        ("50 3 126", 24, "max=100", "50*3-126", OverCap),
    ] {
        let verdict = check(hand, target, rules, answer);
        assert_eq!((verdict.correct(), verdict.reason()), (None, Some(reason)), "{answer}");
    }
}

#[test]
fn the_four_operations_never_wrap() {
    let hand = "1000000000000 ".repeat(7);
    let answer = "T*T*T*T/(T*T*T)".replace('T', "1000000000000");
    assert_eq!(check(&hand, 1_000_000_000_000, "natural", &answer).correct(), Some(true));
    // 2^32 squared is 0 in 64 bits.
    assert_eq!(check("4294967296 4294967296 5", 5, "", "4294967296*4294967296+5").reason(), Some(Value));
}

#[test]
fn huge_answers_get_a_verdict() {
    let many = |text: &str| text.repeat(100_000);
    for (answer, reason) in [
        (format!("{}3*8{}", many("("), many(")")), None),
        (format!("{}3*8", many("(")), Some(Unreadable)),
        (format!("{}3*8", many("-")), Some(Operator)),
        (many("3*") + "8", Some(Reused)),
        (many("9999999999"), Some(Foreign)),
        (format!("3*8={}", many("9999999999")), Some(Misstated)),
        (format!("3*8={}9", many("9*")), Some(Unreadable)),
        (many("3=3,"), Some(Unreadable)),
        (many("<answer>"), Some(Unreadable)),
        (many("\\boxed{"), Some(Unreadable)),
        (many("\n") + "3*8" + &many("`."), None),
    ] {
        assert_eq!(check("3 8", 24, "", &answer).reason(), reason, "{}", &answer[..20]);
    }
}
