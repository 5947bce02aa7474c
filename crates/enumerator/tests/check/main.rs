//! The checker: what it reads, what it says is wrong, and that no text upsets it.

mod fuzz;
mod leading_minus;
mod notation;
mod real;
mod reasons;
mod replies;

use reachmap_enumerator::check::{Checker, Verdict};
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers};

/// Reads rules such as `natural any +pow,sqrt max=100`. The rest are rational numbers and the four operations.
fn rules(text: &str) -> Arithmetic {
    let mut rules = Arithmetic { numbers: Numbers::Rational, ..Arithmetic::default() };
    for word in text.split_whitespace() {
        match (word, word.strip_prefix('+'), word.strip_prefix("max=")) {
            (_, Some(ops), _) => rules.ops = rules.ops.union(ops.parse().unwrap()),
            (_, _, Some(cap)) => rules.max_value = Some(cap.parse().unwrap()),
            ("any", ..) => rules.usage = word.parse().unwrap(),
            ("fixed", ..) => rules.order = word.parse().unwrap(),
            _ => rules.numbers = word.parse().unwrap(),
        }
    }
    rules
}

fn check(hand: &str, target: i64, rules_text: &str, answer: &str) -> Verdict {
    Checker::new(&rules(rules_text)).check(&hand.parse::<Hand>().unwrap(), target, answer)
}
