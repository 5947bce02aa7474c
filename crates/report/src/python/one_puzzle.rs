//! One puzzle at a time, on the caller's thread. Reading the rules takes far longer than a puzzle, so it is done once.

use super::commands::parse;
use super::values::{self, function, refusal};
use crate::cli::{Command, rule_sets::RuleSets};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use reachmap_analysis::answers::{Findings, Graded, Output, RuleLadder, Solution, read_target};
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{Hand, MAX_TARGET, Target};
use reachmap_enumerator::solve::Ladder;
use serde_json::Value;
use std::{ops::RangeInclusive, sync::Arc};

/// Under the four operations, a hand of so many tiles is solved too soon to need Ctrl-C. A lone number is left to the
/// command, since it may stand for its digits.
const QUICK_HANDS: RangeInclusive<usize> = 2..=6;

/// A reply of fewer bytes takes less time to grade than it may take to get the GIL back.
const LONG_REPLY: usize = 20_000;

/// For the words of a `solve` command, a function from a hand and a target to a row. It gives `None` for any puzzle but
/// a quick one of whole numbers, and the command is then run.
pub fn solver(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    let (Command::Solve(args), _) = parse(arguments.get_item(0)?.extract()?)? else { unreachable!("it is `solve`") };
    let rules = RuleLadder::new(args.rules().map_err(refusal)?.sets);
    let outputs = [vec![Output::TARGET], rules.solution_outputs(), vec![Output::STEPS, Output::NOTE]].concat();
    let solve = move |arguments: &Bound<'_, PyTuple>| {
        let py = arguments.py();
        let tiles = values::whole_tiles(&arguments.get_item(0)?).filter(|tiles| QUICK_HANDS.contains(&tiles.len()));
        let hand = tiles.filter(|_| rules.widest().ops.is_basic()).and_then(|tiles| Hand::new(tiles).ok());
        let Some((hand, target)) = hand.zip(whole_target(&arguments.get_item(1)?)) else { return Ok(py.None()) };
        let sets = rules.sets.iter().map(|set| set.1);
        let solved = py.detach(|| Ladder::new(sets, Memory::default()).solve_or_nearest(&hand, target));
        let (rung, answer) = solved.map_err(refusal)?;
        row(py, &outputs, &rules, &Solution::new(rung, answer).into())
    };
    function(arguments.py(), c"solve", solve)?.into_py_any(arguments.py())
}

/// For the words of a `check` command, two functions of a hand, a target and a reply: its row, and its reward.
pub fn checker(arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
    let (Command::Check(args), _) = parse(arguments.get_item(0)?.extract()?)? else { unreachable!("it is `check`") };
    let grading = Arc::new(args.rules().map_err(refusal)?);
    let (py, outputs, for_rewards) = (arguments.py(), grading.0.verdict_outputs(), grading.clone());
    let check = move |arguments: &Bound<'_, PyTuple>| {
        row(arguments.py(), &outputs, &grading.0, &grade(&grading, arguments)?.into())
    };
    let reward = move |arguments: &Bound<'_, PyTuple>| {
        f64::from(grade(&for_rewards, arguments)?.verdict.fault.is_none()).into_py_any(arguments.py())
    };
    (function(py, c"check", check)?, function(py, c"reward", reward)?).into_py_any(py)
}

fn grade(
    (rules, default_target, sets): &(RuleLadder, Option<Target>, RuleSets),
    arguments: &Bound<'_, PyTuple>,
) -> PyResult<Graded> {
    let (hand, target, reply): (_, Option<Bound<'_, PyAny>>, _) = arguments.extract()?;
    let reply = values::reply_text(&reply);
    let hand = values::hand(&hand, |text| sets.hand(text))?;
    rules.widest().admit_tiles(&hand).map_err(refusal)?;
    let target = match target {
        Some(target) => {
            whole_target(&target).map_or_else(|| read_target(&target.to_string()), |whole| Ok(whole.into()))
        }
        None => default_target.ok_or_else(|| "no target is given; set one, such as target=24".into()),
    };
    let (target, reply) = (target.map_err(PyValueError::new_err)?, reply.to_string_lossy());
    let grade = || rules.grade(&hand, target, &reply);
    Ok(if reply.len() < LONG_REPLY { grade() } else { arguments.py().detach(grade) })
}

fn whole_target(target: &Bound<'_, PyAny>) -> Option<i64> {
    target.extract().ok().filter(|target| (-MAX_TARGET..=MAX_TARGET).contains(target))
}

fn row(py: Python<'_>, outputs: &[Output], rules: &RuleLadder, findings: &Findings) -> PyResult<Py<PyAny>> {
    let row = PyDict::new(py);
    for output in outputs {
        match output.value(rules, findings) {
            Value::Bool(flag) => row.set_item(output.name(), flag),
            Value::String(text) => row.set_item(output.name(), text),
            number => row.set_item(output.name(), number.as_i64()),
        }?;
    }
    row.into_py_any(py)
}
