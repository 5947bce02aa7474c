//! Steps that call the solver and the checker.

use super::rows::Row;
use crate::study::{Cause, RuleSet};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::check::Checker;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{Hand, Numbers, TargetRange};
use reachmap_enumerator::solve::{self, Solver};

/// The most solutions that a table lists for one puzzle.
const MOST_SOLUTIONS: usize = 10_000;

/// Whether the row's hand makes its target, with the simplest expression for that or for the nearest value.
pub fn solve(row: &Row, set: &RuleSet, memory: Memory) -> Result<DataFrame, Cause> {
    let answer = Solver::new(row.arithmetic(&set.spec)?, memory).answer(&row.hand("hand")?, row.integer("target")?)?;
    let expression = answer.expression.map(|expression| expression.to_string());
    Ok(df!("reached" => [answer.reached], "value" => [answer.value], "expression" => [expression])?)
}

/// Every distinct solution of the row's puzzle.
pub fn solutions(row: &Row, set: &RuleSet, memory: Memory) -> Result<DataFrame, Cause> {
    let (hand, target) = (row.hand("hand")?, row.integer("target")?);
    let found = Solver::new(row.arithmetic(&set.spec)?, memory).all(&hand, target, MOST_SOLUTIONS)?;
    if !found.complete {
        return Err(
            format!("cannot list all the ways for {hand} to make {target}; use the step `solve` for one").into()
        );
    }
    Ok(df!("expression" => found.expressions.iter().map(ToString::to_string).collect_vec())?)
}

/// The verdict on the row's answer.
pub fn check(row: &Row, set: &RuleSet) -> Result<DataFrame, Cause> {
    let checker = Checker::new(&row.arithmetic(&set.spec)?);
    let verdict = checker.check(&row.hand("hand")?, row.integer("target")?, &row.text("answer")?);
    Ok(df!("correct" => [verdict.correct()], "reason" => [verdict.to_string()])?)
}

/// The number of inequivalent expressions in the row's number of independent operands.
pub fn expressions(row: &Row) -> Result<DataFrame, Cause> {
    let count = usize::try_from(row.integer("operands")?).ok().and_then(solve::inequivalent_expressions);
    let count = count.ok_or("expressions are counted by listing them; use 1 to 6 operands")?;
    Ok(df!("expressions" => [count as i64])?)
}

/// Each target's simplest expression under the first rung that reaches it. With no ladder, `set` is the only rung.
pub fn key(
    set: &RuleSet,
    ladder: &[&RuleSet],
    targets: Option<TargetRange>,
    memory: Memory,
) -> Result<DataFrame, Cause> {
    let rules = set.spec.rules()?;
    if rules.pool().size() != rules.hand_size() as u64 {
        return Err("an answer key is for one hand; write that hand as the pool, such as 2,0,1,9".into());
    }
    let hand = Hand::new(rules.pool().as_written().collect())?;
    let rungs = if ladder.is_empty() { &[set] } else { ladder };
    let arithmetics = rungs.iter().map(|rung| rung.spec.arithmetic(Numbers::default())).collect_vec();
    let answers = solve::climb(&hand, targets.unwrap_or(rules.targets()), &arithmetics, memory)?;
    let found = || answers.iter().map(|(rung, answer)| answer.reached.then_some((*rung, answer)));
    Ok(df!(
        "target" => answers.iter().map(|(_, answer)| answer.target).collect_vec(),
        "reached" => found().map(|found| found.is_some()).collect_vec(),
        "expression" => found().map(|found| Some(found?.1.expression.as_ref()?.to_string())).collect_vec(),
        "rules" => found().map(|found| Some(rungs[found?.0].name.as_str())).collect_vec(),
        "rung" => found().map(|found| Some(found?.0 as i64 + 1)).collect_vec(),
    )?)
}
