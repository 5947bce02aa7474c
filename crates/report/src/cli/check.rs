//! `reachmap check`.

use super::Answer;
use super::audit::FileFlags;
use super::print::{Origin, OutputFlags};
use super::resources::ResourceFlags;
use super::rule_flags::ArithmeticFlags;
use super::rule_sets::RuleSets;
use anyhow::Context;
use reachmap_analysis::answers::{Audit, RuleLadder, table};
use reachmap_enumerator::rules::Target;

const EXAMPLES: &str = "\
Examples:
  reachmap check 3 3 8 8 --target 24 --answer '8/(3-8/3)'
  reachmap check 7 8 32 100 --target 24 --answer '7×8=56, 56−32=24' --study countdown
  reachmap check --file answers.csv --output graded.csv
  reachmap check --file rollouts.jsonl --nums-column puzzle.tiles --target 24 --answer-column response
  my-trainer | reachmap check --file -

With no study, a step may be any rational number, or any real one if --ops has a root or a power, and a leading
minus is accepted.
Exit status: 0 every answer is right, 1 not every answer is, 2 bad input or a bad row.";

/// Grade an answer exactly, or every answer in a file, and say why it is wrong
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    /// The hand, such as 3 3 8 8, A 2 3 Q, 1/4 0.5 3, or 7x4 for four 7s
    #[arg(value_name = "TILE", required_unless_present = "file", conflicts_with = "file")]
    tiles: Vec<String>,
    /// The target, such as 24, 7.5 or 3/4 [default: the study's, if it has only one]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    target: Option<Target>,
    /// An expression, a list of steps, or a whole reply that gives one
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        required_unless_present = "file",
        conflicts_with = "file"
    )]
    answer: Option<String>,
    /// A built-in study or a study file, with :SET for one of its rule sets; flags override it
    #[arg(long)]
    study: Option<String>,
    #[command(flatten)]
    file: FileFlags,
    /// The column of answers [default: answer]
    #[arg(long, value_name = "NAME", requires = "file")]
    answer_column: Option<String>,
    /// Solve each row's puzzle too, to tell a wrong answer from a puzzle that has none
    #[arg(long, requires = "file")]
    solve: bool,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    arithmetic: ArithmeticFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl CheckArgs {
    /// The rules for grading, the target of a puzzle that has none of its own, and the rule sets that they come from.
    pub fn rules(&self) -> anyhow::Result<(RuleLadder, Option<Target>, RuleSets)> {
        let rules = RuleSets::new(&self.arithmetic, self.study.as_deref())?;
        let target = self.target.or(rules.lone_target());
        Ok((RuleLadder { sets: rules.sets.clone(), has_leading_minus: self.study.is_none() }, target, rules))
    }
}

pub fn run(args: CheckArgs) -> anyhow::Result<Answer> {
    let (rules, target, sets) = args.rules()?;
    let memory = args.resources.apply_with(args.file.thread_bytes())?;
    if args.file.is_given() {
        let columns = args.file.columns(target, args.answer_column);
        return args.file.audit(
            &Audit { solves: args.solve, grades: true, ..Audit::solving(rules, columns) },
            memory.into(),
            &args.output,
        );
    }
    let hand = sets.hand(&args.tiles.join(" "))?;
    let target = target.context("no target is given; set one, such as --target 24")?;
    rules.widest().admit_tiles(&hand)?;
    let graded = rules.grade(&hand, target, &args.answer.unwrap_or_default());
    let is_right = graded.verdict.fault.is_none();
    args.output.print(&table(&rules.verdict_outputs(), &rules, &[graded.into()]), &Origin::new(&rules))?;
    Ok(is_right.into())
}
