//! Steps that call the solver and the checker.

use super::rows::InputRow;
use crate::answers::{Findings, Output, RuleLadder, Solution, table};
use crate::study::{RuleSet, StepError};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_enumerator::dataset::DatasetError;
use reachmap_enumerator::enumerate;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::operators::{Operator, OperatorSet};
use reachmap_enumerator::rules::{Hand, Numbers, Order, TargetRange};
use reachmap_enumerator::solve::{self, Answer, Ladder, RangeSolver, Solver};

/// The most solutions that a table lists for one puzzle.
const MOST_SOLUTIONS: usize = 10_000;

/// A row of an answer key, as an expression and then as text.
const KEY_ROW_BYTES: u64 = 1000;

/// Whether the row's hand makes its target, with the simplest expression for that or for the nearest value.
pub fn solve(row: &InputRow, set: &RuleSet, budget: Budget) -> Result<DataFrame, StepError> {
    let rules = RuleLadder::one(row.arithmetic(&set.spec)?);
    let mut ladder = Ladder::new(rules.sets.iter().map(|set| set.1), budget);
    let (rung, answer) = ladder.solve_or_nearest(&row.hand("hand")?, row.integer("target")?)?;
    Ok(table(&rules.solution_outputs(), &rules, &[Solution::new(rung, answer).into()]))
}

/// Every distinct solution of the row's puzzle.
pub fn solutions(row: &InputRow, set: &RuleSet, budget: Budget) -> Result<DataFrame, StepError> {
    let (hand, target) = (row.hand("hand")?, row.integer("target")?);
    let found = Solver::new(row.arithmetic(&set.spec)?, budget).distinct_solutions(&hand, target, MOST_SOLUTIONS)?;
    if !found.complete {
        return Err(
            format!("cannot list all the ways for {hand} to make {target}; use the step `solve` for one").into()
        );
    }
    Ok(df!("expression" => found.expressions.iter().map(ToString::to_string).collect_vec())?)
}

/// The targets in a range that the row's hand reaches, found with no dataset.
pub fn reach(row: &InputRow, set: &RuleSet, targets: TargetRange, budget: Budget) -> Result<DataFrame, StepError> {
    let bitmap = enumerate::reach(&row.hand("hand")?, targets, &row.arithmetic(&set.spec)?, budget)
        .map_err(DatasetError::from)?;
    budget.less((bitmap.len() + targets.count(&bitmap) * size_of::<i64>()) as u64)?;
    Ok(df!("target" => targets.reached(&bitmap).collect_vec())?)
}

/// The verdict on the row's answer.
pub fn check(row: &InputRow, set: &RuleSet) -> Result<DataFrame, StepError> {
    let rules = RuleLadder::one(row.arithmetic(&set.spec)?);
    let graded = rules.grade(&row.hand("hand")?, row.integer("target")?, &row.text("answer")?);
    Ok(table(&rules.verdict_outputs(), &rules, &[graded.into()]))
}

/// The number of inequivalent expressions in the row's number of independent operands.
pub fn expressions(row: &InputRow) -> Result<DataFrame, StepError> {
    let count = usize::try_from(row.integer("operands")?).ok().and_then(solve::inequivalent_expressions);
    let count = count.ok_or("expressions are counted by listing them; use 1 to 6 operands")?;
    Ok(df!("expressions" => [count as i64])?)
}

/// Each target's simplest expression under the first rung that reaches it. With no ladder, `set` is the only rung.
pub fn key(
    set: &RuleSet,
    ladder: &[&RuleSet],
    targets: Option<TargetRange>,
    budget: Budget,
) -> Result<DataFrame, StepError> {
    let rules = set.spec.rules()?;
    if rules.pool().size() != rules.hand_size() as u64 {
        return Err("an answer key is for one hand; write that hand as the pool, such as 2,0,1,9".into());
    }
    let hand = Hand::new(rules.pool().as_written().collect())?;
    let rungs = if ladder.is_empty() { &[set] } else { ladder };
    let ladder = RuleLadder::new(
        rungs.iter().map(|rung| (rung.name.clone(), rung.spec.arithmetic(Numbers::default()))).collect(),
    );
    let targets = targets.unwrap_or(rules.targets());
    let table_bytes = targets.width() as u64 * KEY_ROW_BYTES;
    budget.less(table_bytes).map_err(|_| budget.exceeded())?;
    let mut solver = RangeSolver::new(ladder.sets.iter().map(|set| set.1), targets.width(), budget.after(table_bytes));
    let answers = solver.map(&targets.iter().collect_vec(), |ladder, &target| ladder.solve(&hand, target))?;
    let further = |answer: &Answer| {
        let used = answer.expression.as_ref().filter(|_| answer.reached)?.operators();
        Some(used.iter().filter(|&operator| !OperatorSet::BASIC.contains(operator)).map(Operator::phrase).join(", "))
    };
    let further =
        Column::new("further_operators".into(), answers.iter().map(|(_, answer)| further(answer)).collect_vec());
    let tiles = |answer: &Answer| Some(answer.expression.as_ref()?.tiles().len() as i64);
    let tiles = Column::new("tiles".into(), answers.iter().map(|(_, answer)| tiles(answer)).collect_vec());
    let rows = answers.into_iter().map(|(rung, answer)| Findings::from(Solution::new(rung, answer))).collect_vec();
    let targets = table(&[Output::TARGET, Output::REACHED], &ladder, &rows);
    // A key shows nothing for a miss, not even the nearest value.
    let hits = rows.into_iter().map(|row| if row.is_reached() == Some(true) { row } else { Findings::default() });
    // Study files of format version 1 know the set's name as `rules`.
    let outputs = [Output::EXPRESSION, Output::SET.named("rules"), Output::RUNG]
        .into_iter()
        .chain(ladder.set_output())
        .chain((ladder.widest().order == Order::Prefer).then_some(Output::IN_ORDER));
    Ok(targets
        .hstack(table(&outputs.collect_vec(), &ladder, &hits.collect_vec()).columns())?
        .hstack(&[further, tiles])?)
}
