//! A page of puzzles to print, with the answer key on a sheet of its own.

use itertools::Itertools;
use minijinja::{Environment, context};
use reachmap_analysis::puzzles::{Grade, Puzzle, SetFacts};
use reachmap_enumerator::operators::Notation;
use reachmap_enumerator::rules::MaxValue;

const TEMPLATE: &str = include_str!("../../templates/worksheet.html");

/// Signs as they are printed on paper.
fn typeset(text: &str) -> String {
    text.replace('*', "×").replace('/', "÷").replace('-', "−")
}

pub(super) fn render(facts: &SetFacts, title: Option<&str>, puzzles: &[Puzzle]) -> String {
    let arithmetic = facts.arithmetic;
    let operators = arithmetic.ops.iter().map(|operator| match operator.notation() {
        Notation::Infix(sign) => typeset(sign),
        _ => operator.phrase().into(),
    });
    let puzzle = |puzzle: &Puzzle| {
        context! {
            tiles => puzzle.nums,
            target => typeset(&puzzle.target.to_string()),
            answer => puzzle.solved.as_ref().map(|solved| typeset(&solved.expression)),
            steps => puzzle.solved.iter().flat_map(|solved| &solved.steps).map(|step| typeset(step)).collect_vec(),
            grade => puzzle.solved.as_ref().and_then(|solved| solved.grade).map(Grade::name),
            starts_round => puzzle.round_and_level.filter(|&(_, level)| level == 1).map(|(round, _)| round),
        }
    };
    let variables = context! {
        puzzles => puzzles.iter().map(puzzle).collect_vec(),
        operators => operators.collect_vec(),
        usage => arithmetic.usage.to_string(),
        numbers => arithmetic.numbers.to_string(),
        order => arithmetic.order.to_string(),
        cap => arithmetic.max_value.filter(|&cap| cap != MaxValue::LARGEST).map(|cap| cap.get()),
        has_unsolvable => puzzles.iter().any(|puzzle| puzzle.solved.is_none()),
        is_miss_proven => arithmetic.ops.is_basic(),
        title => title.unwrap_or("Make the target"),
        rules => facts.made_by,
    };
    Environment::new().render_named_str("worksheet.html", TEMPLATE, variables).expect("the built-in template renders")
}
