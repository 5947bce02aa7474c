//! `reachmap solve`.

use super::Answer;
use super::audit::FileFlags;
use super::print::{self, Origin, OutputFlags};
use super::progress::Bar;
use super::resources::ResourceFlags;
use super::rule_flags::ArithmeticFlags;
use super::rule_sets::RuleSets;
use anyhow::Context;
use polars::prelude::DataFrame;
use reachmap_analysis::answers::{Audit, ColumnNames, Findings, Output, RangeRequest, RuleLadder, Targets, table};
use reachmap_enumerator::measure::MeasureSet;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{Hand, Target, TargetRange};
use std::io::{self, Write};
use std::num::NonZeroUsize;

const EXAMPLES: &str = "\
Examples:
  reachmap solve 3 3 8 8 --target 24
  reachmap solve 25 50 75 100 3 6 --target 952 --study countdown --steps
  reachmap solve 1 2 3 4 --target 24 --all
  reachmap solve 2 8 9 75 --target 77 --study countdown --measure all
  reachmap solve 4 4 4 4 --targets 0-30 --ops add,sub,mul,div,sqrt,factorial
  reachmap solve 1987 --study year --order prefer
  reachmap solve --file puzzles.csv --output solved.csv

With no study, a step may be any rational number, or any real one if --ops has a root or a power.
Exit status: 0 every target is reached, 1 not every target is, 2 bad input or a failure.";

/// The number of misses that get a hint.
const HINTS: usize = 10;

/// Find the simplest expression for a target, for each of a range, or for every puzzle in a file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct SolveArgs {
    /// The hand, such as 3 3 8 8, A 2 3 Q, 1/4 0.5 3, or 7x4 for four 7s
    #[arg(
        value_name = "TILE",
        required_unless_present = "file",
        conflicts_with = "file",
        allow_negative_numbers = true
    )]
    tiles: Vec<String>,
    /// The target, such as 24, 7.5 or 3/4 [default: the study's targets]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    target: Option<Target>,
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
    let ladder = RuleLadder::new(rules.sets.clone());
    if args.file.is_given() {
        let columns = ColumnNames { default_targets: args.targets, ..args.file.columns(default_target, None) };
        let audit = Audit { shows_steps: args.steps, measures: args.measure, ..Audit::solving(ladder, columns) };
        return args.file.audit(&audit, memory.into(), &args.output);
    }
    let hand = rules.hand(&args.tiles.join(" "))?;
    let targets = args.target.map(Targets::One).or(args.targets.or(rules.targets).map(Targets::Range));
    let targets =
        targets.context("no target is given; set one, such as --target 24, or a range, such as --targets 0-100")?;
    print_answers(&args, &hand, targets, &ladder, memory)
}

fn print_answers(
    args: &SolveArgs,
    hand: &Hand,
    targets: Targets,
    rules: &RuleLadder,
    memory: Memory,
) -> anyhow::Result<Answer> {
    let mut printer = args.output.open(&Origin::new(rules))?;
    let request = RangeRequest {
        hand,
        targets,
        most_solutions: args.all.then_some(args.limit.get()),
        hints: HINTS,
        measures: args.measure,
    };
    let (bar, mut is_first, mut below) = (Bar::counting("targets", "solve"), true, String::new());
    let show = |progress| {
        if targets.count() > 1 {
            bar.show(progress);
        }
    };
    let totals = rules.solve_range(request, memory.into(), show, |rows, is_last| {
        let remarks = match (args.output.is_table() && std::mem::take(&mut is_first) && is_last, &rows[..]) {
            (true, [row]) => {
                let text = |output: Output| output.value(rules, row).as_str().map(|text| format!("{text}\n"));
                let steps = text(Output::STEPS).filter(|_| args.steps).map(|steps| steps.replace("; ", "\n"));
                below.extend(steps.into_iter().chain(text(Output::NOTE)).chain(text(Output::HINT)));
                Remarks::Below
            }
            (true, _) => Remarks::WhereAny,
            (false, _) => Remarks::Always,
        };
        anyhow::Ok(bar.hidden_for(|| printer.push(&frame(&rows, args, rules, remarks)))?)
    })?;
    drop(bar);
    printer.finish()?;
    io::stdout().write_all(below.as_bytes())?;
    if totals.misses > HINTS {
        print::note(format_args!(
            "hints were sought for the first {HINTS} of {} misses; give --target for another",
            totals.misses
        ));
    }
    if totals.has_full_list {
        print::note(format_args!("there may be more solutions: the list stopped at --limit {}", args.limit));
    }
    if totals.has_cut_list {
        print::note("there may be more solutions: the search stopped at its limit on work or on unary chains");
    }
    Ok((totals.misses == 0).into())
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
