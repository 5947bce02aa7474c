//! `reachmap puzzles`.

use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use super::rule_flags::{ArithmeticFlags, PoolFlags};
use super::{Answer, progress};
use crate::puzzle_set::{Extras, MAX_WORKSHEET, SetWriter};
use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use polars::prelude::{Column, DataFrame, PolarsResult};
use reachmap_analysis::puzzles::{self, Balance, Grade, Puzzle, Request, SplitBy};
use reachmap_analysis::study::Study;
use reachmap_enumerator::dataset::Progress;
use reachmap_enumerator::rules::{MAX_HAND, RuleSpec, TargetRange};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  reachmap puzzles twenty-four --count 10 --seed 1
  reachmap puzzles countdown --quota 2:25-100 --count 365 --seed 2030 --out year --csv --worksheet
  reachmap puzzles --pool 1-100x4 --hand 3-4 --targets 1-100 --count 100000 --seed 7 --test 0.1 --out set
  reachmap puzzles countdown --balance grade --unsolvable 0.1 --count 100 --seed 3 --out quiz

The same rules and seed give the same puzzles on any machine, and a larger --count extends a smaller one.";

/// The puzzles that are handed on at a time: enough to hide the cost of each frame.
const FRAME_PUZZLES: usize = 4096;

/// Draw a set of distinct, solvable puzzles, each with a checked answer and its difficulty
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PuzzlesArgs {
    /// A built-in study or a study file, with :SET for one of its rule sets; flags override it
    study: Option<String>,
    /// The number of puzzles, unsolvable ones included
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The seed
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The folder for puzzles.parquet; without it, the puzzles are printed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write a CSV file beside each Parquet file
    #[arg(long, requires = "out")]
    csv: bool,
    /// Write worksheet.html, a page to print with its answer key
    #[arg(long, requires = "out")]
    worksheet: bool,
    /// Split into train.parquet and test.parquet, with about this share for testing, such as 0.1
    #[arg(long, value_name = "SHARE")]
    test: Option<f64>,
    /// What train and test never share [default: hand]
    #[arg(long, requires = "test", value_parser = either(("hand", SplitBy::Hand), ("target", SplitBy::Target)))]
    split_by: Option<SplitBy>,
    /// Keep only these grades: any of easy, medium and hard, between commas
    #[arg(long, value_name = "GRADES", value_delimiter = ',')]
    grade: Vec<Grade>,
    /// Keep only puzzles whose shortest solution has this many tiles, such as 6, 4-6 or 3,5
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = sizes)]
    fewest_tiles: Vec<TargetRange>,
    /// Draw equally many puzzles for each value of this column
    #[arg(long, value_parser = either(("grade", Balance::Grade), ("fewest-tiles", Balance::FewestTiles)))]
    balance: Option<Balance>,
    /// The share of the puzzles that are proven unsolvable, even with fractions, such as 0.1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    unsolvable: f64,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    pool: PoolFlags,
    /// The number of tiles in a hand, or a range such as 3-4 to mix sizes evenly
    #[arg(long, value_name = "N", value_parser = sizes)]
    hand: Option<TargetRange>,
    /// The targets, both ends included, such as 24, 100-999 or -20..20
    #[arg(long, alias = "target", value_name = "RANGE", allow_hyphen_values = true)]
    targets: Option<TargetRange>,
    #[command(flatten)]
    arithmetic: ArithmeticFlags,
    #[command(flatten)]
    output: OutputFlags,
}

fn either<T: Copy + Send + Sync + 'static>(
    first: (&'static str, T),
    second: (&'static str, T),
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new([first.0, second.0]).map(move |word| if word == first.0 { first.1 } else { second.1 })
}

/// Reads numbers of tiles, which are written as targets are.
fn sizes(text: &str) -> Result<TargetRange, String> {
    let sizes = text.parse::<TargetRange>().ok().filter(|sizes| sizes.low() >= 1 && sizes.high() <= MAX_HAND as i64);
    sizes.ok_or_else(|| format!("write a number from 1 to {MAX_HAND} or a rising range, such as 4 or 3-4"))
}

impl PuzzlesArgs {
    fn request(&self) -> anyhow::Result<Request> {
        let mut spec = RuleSpec { targets: self.targets, ..self.pool.spec(&self.arithmetic) };
        if let Some(name) = &self.study {
            spec = spec.or(&Study::load(name)?.selected()?.spec);
        }
        let sizes = self.hand.map_or(vec![spec.hand], |sizes| sizes.iter().map(|size| Some(size as usize)).collect());
        Ok(Request {
            rules: sizes.into_iter().map(|hand| RuleSpec { hand, ..spec.clone() }.rules()).collect::<Result<_, _>>()?,
            count: self.count,
            seed: self.seed,
            grades: self.grade.clone(),
            fewest_tiles: self.fewest_tiles.iter().flat_map(|sizes| sizes.iter()).map(|size| size as usize).collect(),
            balance: self.balance,
            unsolvable: self.unsolvable,
            test: self.test.map(|share| (share, self.split_by.unwrap_or_default())),
            memory: self.resources.apply()?,
        })
    }
}

pub fn run(args: PuzzlesArgs) -> anyhow::Result<Answer> {
    let request = args.request()?;
    ensure!(
        !args.worksheet || request.count <= MAX_WORKSHEET,
        "a worksheet has at most {MAX_WORKSHEET} puzzles; lower --count"
    );
    request.on_threads(|| draw(&args, &request))
}

fn draw(args: &PuzzlesArgs, request: &Request) -> anyhow::Result<Answer> {
    let extras = Extras { csv: args.csv, worksheet: args.worksheet };
    let mut set =
        args.out.as_deref().map(|dir| SetWriter::create(dir, request, extras, args.output.force)).transpose()?;
    let mut printer = args.output.open(&Origin::new(request))?;

    let (bar, mut for_testing) = (progress::Bar::new("puzzles"), 0);
    let drawn = request.puzzles()?.zip(0..).map(|(puzzle, done)| {
        if done < 1000 || done % 100 == 0 {
            bar.show(Progress { done, total: request.count });
        }
        puzzle
    });
    for puzzles in &drawn.chunks(FRAME_PUZZLES) {
        let puzzles: Vec<_> = puzzles.try_collect()?;
        for_testing += puzzles.iter().filter(|puzzle| request.is_test(puzzle)).count() as u64;
        match &mut set {
            Some(set) => set.push(&puzzles)?,
            None => printer.push(&printed_rows(request, &puzzles)?)?,
        }
    }
    drop(bar);

    if request.test.is_some() && [0, request.count].contains(&for_testing) {
        print::note("note: every puzzle fell on one side of the split; raise --count, or bring --test nearer 0.5");
    }
    if let Some(set) = set {
        let (contents, notices) = set.finish()?;
        notices.iter().for_each(print::note);
        printer.push(&contents)?;
    }
    printer.finish()?;
    Ok(Answer::Yes)
}

/// With no folder to hold train and test apart, a column says which each puzzle is for.
fn printed_rows(request: &Request, puzzles: &[Puzzle]) -> PolarsResult<DataFrame> {
    let mut frame = puzzles::frame(&Vec::from_iter(puzzles));
    if request.test.is_some() {
        let side = |puzzle| if request.is_test(puzzle) { "test" } else { "train" };
        frame.with_column(Column::new("split".into(), Vec::from_iter(puzzles.iter().map(side))))?;
    }
    Ok(frame)
}
