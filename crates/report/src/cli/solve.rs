//! `reachmap solve`.

use super::Answer;
use super::audit::FileFlags;
use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use super::rule_flags::ArithmeticFlags;
use super::rule_sets::RuleSets;
use anyhow::Context;
use polars::prelude::DataFrame;
use reachmap_analysis::answers::{Audit, ColumnNames, Findings, Output, RuleLadder, Solution, SolutionMeasurer, table};
use reachmap_enumerator::measure::MeasureSet;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{Hand, TargetRange};
use reachmap_enumerator::solve::{self, Ladder};
use std::io::{self, Write};
use std::num::NonZeroUsize;

const EXAMPLES: &str = "\
Examples:
  reachmap solve 3 3 8 8 --target 24
  reachmap solve 25 50 75 100 3 6 --target 952 --study countdown --steps
  reachmap solve 1 2 3 4 --target 24 --all
  reachmap solve 2 8 9 75 --target 77 --study countdown --measure all
  reachmap solve 4 4 4 4 --targets 0-30 --ops add,sub,mul,div,sqrt,factorial
  reachmap solve 1 9 8 7 --study year --targets 0-100
  reachmap solve --file puzzles.csv --output solved.csv

With no study, a step may be any rational number.
Exit status: 0 every target is reached, 1 not every target is, 2 bad input or a failure.";

/// Rows are printed once there are this many, so that a wide range needs no more memory than a narrow one.
const BATCH_ROWS: usize = 1 << 14;

/// The number of misses that get a hint. Each takes a few hundredths of a second.
const HINTS: usize = 10;

/// Find the simplest expression for a target, for each of a range, or for every puzzle in a file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SolveArgs {
    /// The hand, such as 3 3 8 8 or 3,3,8,8
    #[arg(
        value_name = "TILE",
        required_unless_present = "file",
        conflicts_with = "file",
        allow_negative_numbers = true
    )]
    tiles: Vec<String>,
    /// The target [default: the study's targets]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    target: Option<i64>,
    /// A range of targets, such as 0-100 or -20..20; with --file, for each row that has no target
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true, conflicts_with = "target")]
    targets: Option<TargetRange>,
    /// A built-in study or a study file, with :SET for one of its rule sets; flags override it
    #[arg(long)]
    study: Option<String>,
    /// List the distinct solutions, simplest first
    #[arg(long, conflicts_with = "file")]
    all: bool,
    /// The most solutions that --all lists for a target
    #[arg(long, value_name = "N", default_value = "100")]
    limit: NonZeroUsize,
    /// Show each expression as steps too, such as 7 * 8 = 56; 56 - 32 = 24
    #[arg(long)]
    steps: bool,
    /// Add columns that say how hard each puzzle is: all, or any of fewest-tiles, solutions, minimal-solutions,
    /// largest-step and difficulty, between commas
    #[arg(long, value_name = "MEASURES", default_value = "none", hide_default_value = true)]
    measure: MeasureSet,
    #[command(flatten)]
    file: FileFlags,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    arithmetic: ArithmeticFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl SolveArgs {
    /// The rules, from the flags and the study.
    pub fn rules(&self) -> anyhow::Result<RuleSets> {
        RuleSets::new(&self.arithmetic, self.study.as_deref())
    }
}

pub fn run(args: SolveArgs) -> anyhow::Result<Answer> {
    let rules = args.rules()?;
    let memory = args.resources.apply_with(args.file.thread_bytes())?;
    let default_target = args.target.or(rules.lone_target().filter(|_| args.targets.is_none()));
    let ladder = RuleLadder::new(rules.sets);
    if args.file.is_given() {
        let columns = ColumnNames { default_targets: args.targets, ..args.file.columns(default_target, None) };
        let audit = Audit { shows_steps: args.steps, measures: args.measure, ..Audit::solving(ladder, columns) };
        return args.file.audit(&audit, memory.into(), &args.output);
    }
    let hand: Hand = args.tiles.join(" ").parse()?;
    let target = args.target.map(|target| TargetRange::new(target, target)).transpose()?;
    let targets = target.or(args.targets).or(rules.targets);
    let targets =
        targets.context("no target is given; set one, such as --target 24, or a range, such as --targets 0-100")?;
    print_answers(&args, &hand, targets, &ladder, memory)
}

fn print_answers(
    args: &SolveArgs,
    hand: &Hand,
    targets: TargetRange,
    rules: &RuleLadder,
    memory: Memory,
) -> anyhow::Result<Answer> {
    let sets = &rules.sets;
    let mut printer = args.output.open(&Origin::new(rules))?;
    let (mut measurer, budget) = SolutionMeasurer::new(rules, args.measure, memory.into());
    let mut measured = |mut solution: Solution| {
        measurer
            .iter_mut()
            .try_for_each(|measurer| measurer.add_to(&mut solution, hand, targets.high()))
            .map(|()| solution)
    };
    let mut ladder = Ladder::new(sets.iter().map(|set| set.1), budget);
    let (mut rows, mut misses, mut is_first_batch) = (Vec::new(), 0, true);
    let (mut met_limit, mut ran_late) = (false, false);
    for target in targets.iter() {
        if rows.len() >= BATCH_ROWS {
            printer.push(&frame(&std::mem::take(&mut rows), args, rules, Remarks::Always))?;
            is_first_batch = false;
        }
        let (rung, answer) = ladder.solve_or_nearest(hand, target)?;
        let Solution { answer, measures, .. } = measured(Solution::new(rung, answer))?;
        if answer.reached && args.all {
            let solutions = ladder.solver(rung).distinct_solutions(hand, target, args.limit.get())?;
            let is_full = solutions.expressions.len() >= args.limit.get();
            met_limit |= !solutions.complete && is_full;
            ran_late |= !solutions.complete && !is_full;
            let answers = solutions
                .expressions
                .into_iter()
                .map(|expression| solve::Answer { expression: Some(expression), ..answer });
            rows.extend(
                answers.map(|answer| {
                    Findings::from(Solution { measures: measures.clone(), ..Solution::new(rung, answer) })
                }),
            );
        } else {
            misses += usize::from(!answer.reached);
            let hint = (!answer.reached && misses <= HINTS).then(|| ladder.solver(rung).hint(hand, target)).flatten();
            rows.push(Solution { hint: hint.map(Box::new), measures, ..Solution::new(rung, answer) }.into());
        }
    }
    let remarks = match (args.output.is_table() && is_first_batch, rows.len()) {
        (true, 1) => Remarks::Below,
        (true, _) => Remarks::WhereAny,
        (false, _) => Remarks::Always,
    };
    printer.push(&frame(&rows, args, rules, remarks))?;
    printer.finish()?;
    if let (Remarks::Below, [row]) = (remarks, &rows[..]) {
        let text = |output: Output| output.value(rules, row).as_str().map(|text| format!("{text}\n"));
        let steps = text(Output::STEPS).filter(|_| args.steps).map(|steps| steps.replace("; ", "\n"));
        let lines = steps.into_iter().chain(text(Output::NOTE)).chain(text(Output::HINT));
        io::stdout().write_all(String::from_iter(lines).as_bytes())?;
    }
    if misses > HINTS {
        print::note(format_args!(
            "hints were sought for the first {HINTS} of {misses} misses; give --target for another"
        ));
    }
    if met_limit {
        print::note(format_args!("there may be more solutions: the list stopped at --limit {}", args.limit));
    }
    if ran_late {
        print::note("there may be more solutions: the search stopped at its limit on work or on unary chains");
    }
    Ok((misses == 0).into())
}

/// Where steps, notes and hints go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Remarks {
    /// In columns, so that a program always finds the same ones.
    Always,
    /// In those columns that have something to show.
    WhereAny,
    /// In lines below a table of one row.
    Below,
}

fn frame(rows: &[Findings], args: &SolveArgs, rules: &RuleLadder, remarks: Remarks) -> DataFrame {
    let mut outputs =
        [vec![Output::TARGET], rules.solution_outputs(), Output::measures(args.measure).collect()].concat();
    if remarks != Remarks::Below {
        let is_filled = |output: &Output| rows.iter().any(|row| !output.value(rules, row).is_null());
        outputs.extend(args.steps.then_some(Output::STEPS));
        outputs.extend(
            [Output::NOTE, Output::HINT].into_iter().filter(|output| remarks == Remarks::Always || is_filled(output)),
        );
    }
    outputs.extend((!args.output.is_table()).then_some(Output::RULES));
    table(&outputs, rules, rows)
}
