//! `reachmap query`.

use super::Answer;
use super::caller::Caller;
use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use crate::output::Printer;
use polars::prelude::DataFrame;
use reachmap_analysis::query::{self, FileAccess, HandFilter, QueryError, Selection, Sql, TargetSet};
use reachmap_analysis::tables::parquet::ENCODER_BYTES;
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Hand, Pool, Quota, TargetRange};
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// The bytes of budget that SQL needs for each thread that it uses. This leaves most of the budget for the rows that a
/// statement must hold.
const SQL_THREAD_BYTES: u64 = 64_000_000;

/// Ask a dataset which hands are best, what they share, or anything in SQL
#[derive(clap::Args)]
#[command(
    mut_arg("threads", |flag| flag.global(true)),
    mut_arg("memory", |flag| flag.global(true)),
    subcommand_value_name = "QUESTION",
    subcommand_help_heading = "Questions",
    after_help = "Examples:
  reachmap query data/runs/ernie rank --top 10
  reachmap query data/runs/ernie diff 1,2,3,4,6,9 11,14,15,17,20,24
  reachmap query data/runs/countdown hands --reach 952 --with 100 --format csv
  reachmap query data/runs/countdown sql \"SELECT * FROM targets ORDER BY hands LIMIT 5\""
)]
pub struct QueryArgs {
    /// A folder that `enumerate` or `analyze` wrote
    dir: PathBuf,
    #[command(subcommand)]
    question: Question,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(clap::Subcommand)]
enum Question {
    /// Hands by the number of targets reached, ties in lexicographic order
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie rank --top 10")]
    Rank(Top),
    /// The best hand, then the best of the tiles left, until none fits; ties branch
    #[command(after_help = "Example:\n  reachmap query data/runs/countdown draft --limit 3")]
    Draft {
        /// Stop after this many branches
        #[arg(long, value_name = "N", default_value = "100")]
        limit: NonZeroUsize,
    },
    /// Hands that reach every target that HAND does, itself included
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie supersets 1,2,3,4,6,9 --top 5")]
    Supersets(HandAndTop),
    /// Hands that reach only targets that HAND does, itself included
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie subsets 5,7,8,10,18,21")]
    Subsets(HandAndTop),
    /// Targets of the first hand that none of the others reaches
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie diff 1,2,3,4,6,9 11,14,15,17,20,24")]
    Diff {
        /// Tiles between commas, in any order
        hand: Hand,
        /// The hands whose targets are taken away
        #[arg(required = true, value_name = "OTHER")]
        others: Vec<Hand>,
    },
    /// Targets that every one of the hands reaches
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie common 1,2,3,4,6,9 11,14,15,17,20,24")]
    Common(SomeHands),
    /// Targets that any of the hands reaches
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie union 1,2,3,4,6,9 11,14,15,17,20,24")]
    Union(SomeHands),
    /// The other hands, by the targets that they share with HAND over those that either reaches
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie similar 1,2,3,4,6,9 --top 5")]
    Similar(HandAndTop),
    /// The other hands, by how many targets they and HAND reach together
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie complements 11,14,15,17,20,24 --top 5")]
    Complements(HandAndTop),
    /// Hands whose targets are no strict subset of another hand's
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie frontier --output frontier.parquet")]
    Frontier(Top),
    /// Few hands that together reach all that any hand reaches, and whether fewer might do
    #[command(after_help = "Example:\n  reachmap query data/runs/ernie cover")]
    Cover,
    /// Hands that meet every condition given, best first
    #[command(after_help = "Examples:
  reachmap query data/runs/countdown hands --reach 947,952 --without 75,100
  reachmap query data/runs/countdown hands --reach 100-499 --miss 500 --with 10,10
  reachmap query data/runs/countdown hands --quota 2:25-100 --top 10")]
    Hands {
        /// It reaches all of these targets or ranges
        #[arg(long, value_name = "T,..", value_delimiter = ',', allow_hyphen_values = true)]
        reach: Vec<TargetRange>,
        /// It reaches none of these targets or ranges
        #[arg(long, value_name = "T,..", value_delimiter = ',', allow_hyphen_values = true)]
        miss: Vec<TargetRange>,
        /// It holds all of these tiles; 5,5 asks for two fives
        #[arg(long, value_name = "TILES")]
        with: Vec<Hand>,
        /// It holds none of these tiles or ranges of tiles
        #[arg(long, value_name = "TILES")]
        without: Vec<Pool>,
        /// It holds so many tiles from a range, such as 2:25-100 or 0-1:11-100
        #[arg(long = "quota", value_name = "COUNT:TILES", value_delimiter = ',')]
        quotas: Vec<Quota>,
        #[command(flatten)]
        top: Top,
    },
    /// One SQL statement over the tables hands, targets and pairs
    #[command(after_help = "Tables:
  hands        hand, count, rank, deals, first_gap
  targets      target, hands, deals
  pairs        hand, target: a row for each target that each hand reaches
  histogram    count, hands, deals
  best, worst  hand, count: 100 rows each
The function reaches(hand, target) says whether a hand reaches a target, and
tiles_between(hand, 25, 100) counts its tiles from 25 to 100.

Examples:
  reachmap query data/runs/countdown sql \"SELECT * FROM targets ORDER BY hands LIMIT 5\"
  reachmap query data/runs/countdown sql \"SELECT sum(deals) FROM hands WHERE reaches(hand, 952)\"
  reachmap query data/runs/ernie sql \"SELECT target FROM pairs WHERE hand = [1,2,3,4,6,9]\"")]
    Sql {
        /// One SELECT statement, in the subset of SQL that docs/queries.md lists
        #[arg(allow_hyphen_values = true)]
        statement: String,
    },
}

#[derive(clap::Args)]
struct Top {
    /// Only the best N hands
    #[arg(long, visible_alias = "limit", value_name = "N")]
    top: Option<usize>,
}

#[derive(clap::Args)]
struct HandAndTop {
    /// Tiles between commas, in any order
    hand: Hand,
    #[command(flatten)]
    top: Top,
}

#[derive(clap::Args)]
struct SomeHands {
    /// Each is tiles between commas, in any order
    #[arg(required = true, value_name = "HAND")]
    hands: Vec<Hand>,
}

impl Top {
    fn print(&self, selection: Selection<'_>, budget: Budget, printer: Printer<'_>) -> anyhow::Result<()> {
        print_frames(selection.within(printer.leaves(budget)).top(self.top.unwrap_or(usize::MAX)).frames()?, printer)
    }
}

fn print_frames(
    frames: impl IntoIterator<Item = Result<DataFrame, QueryError>>,
    mut printer: Printer<'_>,
) -> anyhow::Result<()> {
    for frame in frames {
        printer.push(&frame?)?;
    }
    Ok(printer.finish()?)
}

pub fn run(QueryArgs { dir, question, resources, output }: QueryArgs) -> anyhow::Result<Answer> {
    let budget = Budget::from(resources.apply()?);
    let dataset = &Dataset::open(&dir)?;
    let origin = Origin::new(dataset.rules());
    let open = || output.open(&origin);
    match question {
        Question::Rank(top) => top.print(Selection::ranking(dataset), budget, open()?)?,
        Question::Supersets(HandAndTop { hand, top }) => {
            top.print(Selection::supersets(dataset, &hand)?, budget, open()?)?
        }
        Question::Subsets(HandAndTop { hand, top }) => {
            top.print(Selection::subsets(dataset, &hand)?, budget, open()?)?
        }
        Question::Diff { hand, others } => {
            print_frames(TargetSet::diff(dataset, &hand, &others, budget)?.frames(), open()?)?
        }
        Question::Common(SomeHands { hands }) => {
            print_frames(TargetSet::common(dataset, &hands, budget)?.frames(), open()?)?
        }
        Question::Union(SomeHands { hands }) => {
            print_frames(TargetSet::union(dataset, &hands, budget)?.frames(), open()?)?
        }
        Question::Similar(HandAndTop { hand, top }) => {
            top.print(Selection::similar(dataset, &hand)?, budget, open()?)?
        }
        Question::Complements(HandAndTop { hand, top }) => {
            top.print(Selection::complements(dataset, &hand)?, budget, open()?)?
        }
        Question::Frontier(top) => top.print(Selection::frontier(dataset), budget, open()?)?,
        Question::Cover => {
            let printer = open()?;
            let cover = query::cover(dataset, printer.leaves(budget))?;
            let proof = if cover.is_proven_least() { "proven least" } else { "not proven least" };
            let (size, lower_bound) = (cover.frame.height(), cover.lower_bound);
            print_frames([Ok(cover.frame)], printer)?;
            print::note(format_args!("cover of {size}, lower bound {lower_bound}: {proof}"));
        }
        Question::Hands { reach, miss, with, without, quotas, top } => {
            let with = with.iter().flat_map(|tiles| tiles.iter().copied()).collect();
            let without = without.iter().flat_map(Pool::as_written).collect();
            let filter = HandFilter { reach, miss, with, without, quotas };
            top.print(Selection::filter(dataset, &filter)?, budget, open()?)?;
        }
        Question::Draft { limit } => {
            let printer = open()?;
            let draft = query::draft(dataset, limit.get(), budget)?;
            print_frames([Ok(draft.frame)], printer)?;
            if !draft.is_complete {
                print::note(format_args!("stopped at --limit {limit}; the draft has more branches"));
            }
        }
        Question::Sql { statement } => {
            // The printer holds a block of rows, and as much again for each thread that encodes them.
            let budget = budget.after((1 + budget.threads(SQL_THREAD_BYTES) as u64) * ENCODER_BYTES);
            budget.install(SQL_THREAD_BYTES, |_| {
                let mut sql = Sql::new(Some(dataset), FileAccess::Anywhere, budget);
                for (name, frame) in Caller::current().iter().flat_map(|caller| &caller.tables) {
                    sql.register(name, frame.clone());
                }
                let statement = sql.prepare(&statement)?;
                let mut printer = output.open(&statement.files().iter().fold(origin, Origin::reading))?;
                statement.run(|frame| anyhow::Ok(printer.push(&frame)?))?;
                anyhow::Ok(printer.finish()?)
            })?;
        }
    }
    Ok(Answer::Yes)
}
