//! A page of puzzles to print, with the answer key on a sheet of its own.

use itertools::Itertools;
use minijinja::{Environment, context};
use reachmap_analysis::puzzles::{Puzzle, Request};
use reachmap_enumerator::operators::Notation;
use reachmap_enumerator::rules::MaxValue;

const TEMPLATE: &str = include_str!("../../templates/worksheet.html");

/// Signs as they are printed on paper.
fn typeset(text: &str) -> String {
    text.replace('*', "×").replace('/', "÷").replace('-', "−")
}

pub(super) fn render(request: &Request, puzzles: &[Puzzle]) -> String {
    let arithmetic = request.rules[0].arithmetic();
    let operators = arithmetic.ops.iter().map(|operator| match operator.notation() {
        Notation::Infix(sign) => typeset(sign),
        _ => operator.phrase().into(),
    });
    let puzzle = |puzzle: &Puzzle| {
        context! {
            tiles => puzzle.nums,
            target => typeset(&puzzle.target.to_string()),
            answer => puzzle.solved.as_ref().map(|solved| typeset(&solved.expression)),
            grade => puzzle.solved.as_ref().map(|solved| solved.grade.name()),
        }
    };
    let variables = context! {
        puzzles => puzzles.iter().map(puzzle).collect_vec(),
        operators => operators.collect_vec(),
        usage => arithmetic.usage.to_string(),
        numbers => arithmetic.numbers.to_string(),
        order => arithmetic.order.to_string(),
        cap => arithmetic.max_value.filter(|&cap| cap != MaxValue::LARGEST).map(|cap| cap.get()),
        has_unsolvable => request.unsolvable > 0.0,
        rules => request.to_string(),
    };
    Environment::new().render_named_str("worksheet.html", TEMPLATE, variables).expect("the built-in template renders")
}
