//! `reachmap puzzles`.

use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use super::rule_flags::{ArithmeticFlags, PoolFlags};
use super::{Answer, progress};
use crate::puzzle_set::{Extras, SetWriter};
use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use polars::prelude::{Column, DataFrame, PolarsResult};
use reachmap_analysis::answers::ColumnNames;
use reachmap_analysis::puzzles::{Balance, Excluded, GivenSet, Grade, MAX_WORKSHEET, MeasureRange};
use reachmap_analysis::puzzles::{Puzzle, Request, SetFacts, SplitBy};
use reachmap_analysis::study::Study;
use reachmap_enumerator::dataset::Progress;
use reachmap_enumerator::measure::Measure;
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::rules::{MAX_HAND, Numbers, RuleSpec, Rules, RulesError, TargetRange};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  reachmap puzzles twenty-four --count 10 --seed 1
  reachmap puzzles countdown --quota 2:25-100 --count 365 --seed 2030 --out year --csv --worksheet
  reachmap puzzles countdown --count 1825 --levels 5 --minimal-solutions 1 --distinct-hands --out daily --csv
  reachmap puzzles countdown --file mine.csv --out sheet --worksheet --title 'Friday club'
  reachmap puzzles --pool 1-100x4 --hand 3-4 --targets 1-100 --count 100000 --seed 7 --test 0.1 --out set
  reachmap puzzles countdown --balance grade --unsolvable 0.1 --count 100 --seed 3 --out quiz

The same rules and seed give the same puzzles on any machine, and a larger --count extends a smaller one.";

/// The puzzles that are handed on at a time: enough to hide the cost of each frame.
const FRAME_PUZZLES: usize = 4096;

/// Draw a set of distinct, solvable puzzles, each with a checked answer and its measures
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PuzzlesArgs {
    /// A built-in study or a study file, with :SET for one of its rule sets; flags override it
    study: Option<String>,
    /// The number of puzzles, unsolvable ones included
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), required_unless_present = "file")]
    count: Option<u64>,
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
    /// The worksheet's title
    #[arg(long, value_name = "TEXT", requires = "worksheet", allow_hyphen_values = true)]
    title: Option<String>,
    /// Draw nothing, and make the set of the puzzles in this file
    #[arg(long, conflicts_with_all = ["count", "seed", "test", "Selection"])]
    file: Option<PathBuf>,
    /// The column of tiles in --file or --exclude [default: nums, numbers, tiles or hand]
    #[arg(long, value_name = "NAME")]
    nums_column: Option<String>,
    /// The column of targets there [default: target]
    #[arg(long, value_name = "NAME")]
    target_column: Option<String>,
    /// Split into train.parquet and test.parquet, with about this share for testing, such as 0.1
    #[arg(long, value_name = "SHARE")]
    test: Option<f64>,
    /// What train and test never share [default: hand]
    #[arg(long, requires = "test", value_parser = either(("hand", SplitBy::Hand), ("target", SplitBy::Target)))]
    split_by: Option<SplitBy>,
    /// Draw each target from the tiles that the hand leaves in the pool, as in Krypto [default: the study's choice]
    #[arg(long, value_name = "yes|no",
        value_parser = clap::builder::BoolishValueParser::new(), num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    dealt_target: Option<bool>,
    #[command(flatten)]
    selection: Selection,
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

/// The flags that say which of a game's puzzles are drawn.
#[derive(clap::Args)]
#[command(next_help_heading = "Which puzzles")]
struct Selection {
    /// Keep only these thirds of the game's difficulty: any of easy, medium and hard, between commas
    #[arg(long, value_name = "GRADES", value_delimiter = ',')]
    grade: Vec<Grade>,
    /// Keep only puzzles whose shortest solution has this many tiles, such as 6, 4-6 or 3,5
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = range_of(Measure::FewestTiles))]
    fewest_tiles: Vec<MeasureRange>,
    /// Keep only puzzles with this many distinct solutions, such as 1, 1-3, or 10- for at least 10
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = range_of(Measure::Solutions))]
    solutions: Vec<MeasureRange>,
    /// The same for the solutions whose tiles include no smaller set that also makes the target
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = range_of(Measure::MinimalSolutions))]
    minimal_solutions: Vec<MeasureRange>,
    /// Keep only puzzles whose largest step need be just this large, such as 0-1000 or 1001-
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = range_of(Measure::LargestStep))]
    largest_step: Vec<MeasureRange>,
    /// Keep only puzzles of this difficulty, such as 12.5-15 or 20-
    #[arg(long, value_name = "RANGE", value_delimiter = ',', value_parser = range_of(Measure::Difficulty))]
    difficulty: Vec<MeasureRange>,
    /// Draw equally many puzzles for each value of this column
    #[arg(long, value_parser = either(("grade", Balance::Grade), ("fewest-tiles", Balance::FewestTiles)))]
    balance: Option<Balance>,
    /// Draw equally many puzzles from N bands of difficulty, in rising rounds of N
    #[arg(long, value_name = "N", conflicts_with = "balance")]
    levels: Option<usize>,
    /// Use no hand twice
    #[arg(long)]
    distinct_hands: bool,
    /// Leave out the puzzles of this file, such as last year's set; may be repeated
    #[arg(long, value_name = "FILE")]
    exclude: Vec<PathBuf>,
    /// The share of the puzzles that are proven unsolvable, even with fractions, such as 0.1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    unsolvable: f64,
}

fn range_of(measure: Measure) -> impl Fn(&str) -> Result<MeasureRange, String> + Clone {
    move |text| MeasureRange::parse(measure, text)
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
    /// The rules that the flags and the study give, and whether targets are dealt.
    fn spec(&self) -> anyhow::Result<(RuleSpec, bool)> {
        let (mut spec, mut dealt_target) =
            (RuleSpec { targets: self.targets, ..self.pool.spec(&self.arithmetic) }, self.dealt_target);
        if let Some(name) = &self.study {
            let study = Study::load(name)?;
            let set = study.selected()?;
            (spec, dealt_target) = (spec.or(&set.spec), dealt_target.or(set.dealt_target));
        }
        Ok((spec, dealt_target.unwrap_or(false)))
    }

    fn columns(&self, spec: &RuleSpec) -> ColumnNames {
        let default_target = spec.targets.filter(|targets| targets.width() == 1).map(TargetRange::low);
        ColumnNames {
            nums: self.nums_column.clone(),
            target: self.target_column.clone(),
            default_target: default_target.map(Into::into),
            ..Default::default()
        }
    }

    fn games(&self, spec: &RuleSpec) -> Result<Vec<Rules>, RulesError> {
        let sizes = self.hand.map_or(vec![spec.hand], |sizes| sizes.iter().map(|size| Some(size as usize)).collect());
        sizes.into_iter().map(|hand| RuleSpec { hand, ..spec.clone() }.rules()).collect()
    }

    fn request(&self, count: u64, memory: Memory) -> anyhow::Result<Request> {
        let ((spec, has_dealt_target), chosen) = (self.spec()?, &self.selection);
        let rules = self.games(&spec)?;
        let ranges = [
            &chosen.fewest_tiles,
            &chosen.solutions,
            &chosen.minimal_solutions,
            &chosen.largest_step,
            &chosen.difficulty,
        ];
        Ok(Request {
            excluded: Excluded::read(
                &chosen.exclude,
                &self.columns(&spec),
                rules[0].arithmetic().order,
                memory.into(),
            )?,
            rules,
            count,
            seed: self.seed,
            grades: chosen.grade.clone(),
            ranges: ranges.into_iter().flatten().copied().collect(),
            has_distinct_hands: chosen.distinct_hands,
            has_dealt_target,
            balance: chosen.levels.map(Balance::Levels).or(chosen.balance),
            unsolvable: chosen.unsolvable,
            test: self.test.map(|share| (share, self.split_by.unwrap_or_default())),
            memory,
        })
    }
}

pub fn run(args: PuzzlesArgs) -> anyhow::Result<Answer> {
    let memory = args.resources.apply()?;
    if let Some(path) = &args.file {
        // As in `solve`, a step may be any rational number unless a study or a flag says otherwise.
        let (mut spec, has_dealt_target) = args.spec()?;
        spec.numbers = spec.numbers.or(args.study.is_none().then_some(Numbers::Rational));
        let given = GivenSet::read(path, &args.columns(&spec), spec.arithmetic(Numbers::default()), memory.into())?;
        let games = if spec.pool.is_some() { args.games(&spec)? } else { Vec::new() };
        let solve = || given.solve(games.first().map(|rules| (rules, has_dealt_target)), memory.into());
        return write(&args, &given.facts(), |take| solve()?.into_iter().try_for_each(take));
    }
    let request = args.request(args.count.unwrap_or_default(), memory)?;
    ensure!(
        !args.worksheet || request.count <= MAX_WORKSHEET,
        "a worksheet has at most {MAX_WORKSHEET} puzzles; lower --count"
    );
    request.on_threads(|| write(&args, &request.facts(), |take| request.draw(take)))
}

/// Saves or prints the puzzles that `make` hands on.
fn write(
    args: &PuzzlesArgs,
    facts: &SetFacts,
    make: impl FnOnce(&mut dyn FnMut(Puzzle) -> anyhow::Result<()>) -> anyhow::Result<()>,
) -> anyhow::Result<Answer> {
    let extras = Extras { csv: args.csv, worksheet: args.worksheet, title: args.title.clone() };
    let inputs = args.file.iter().chain(&args.selection.exclude).cloned().collect_vec();
    let create = |dir| SetWriter::create(dir, facts, &inputs, extras, args.output.force);
    let mut set = args.out.as_deref().map(create).transpose()?;
    let mut printer = args.output.open(&inputs.iter().fold(Origin::new(&facts.made_by), Origin::reading))?;

    let (bar, mut puzzles, mut done, mut for_testing) = (progress::Bar::new("puzzles"), Vec::new(), 0, 0);
    make(&mut |puzzle| {
        (done, for_testing) = (done + 1, for_testing + u64::from(facts.is_test(&puzzle)));
        if done < 1000 || done % 100 == 0 {
            bar.show(Progress { done, total: facts.count });
        }
        puzzles.push(puzzle);
        if puzzles.len() == FRAME_PUZZLES || done == facts.count {
            match &mut set {
                Some(set) => set.push(&puzzles)?,
                None => printer.push(&printed_rows(facts, &puzzles)?)?,
            }
            puzzles.clear();
        }
        Ok(())
    })?;
    drop(bar);

    if facts.split.is_some() && [0, facts.count].contains(&for_testing) {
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
fn printed_rows(facts: &SetFacts, puzzles: &[Puzzle]) -> PolarsResult<DataFrame> {
    let mut frame = facts.frame(&Vec::from_iter(puzzles));
    if facts.split.is_some() {
        let side = |puzzle| if facts.is_test(puzzle) { "test" } else { "train" };
        frame.with_column(Column::new("split".into(), Vec::from_iter(puzzles.iter().map(side))))?;
    }
    Ok(frame)
}
