//! `reachmap grid`.

use super::Answer;
use super::print::{self, Origin, OutputFlags};
use crate::output::save_text;
use anyhow::bail;
use itertools::Itertools;
use polars::df;
use polars::prelude::DataFrame;
use reachmap_analysis::riddles::grid::{DEFAULT_STEPS, Ending, Grid, MAX_ROWS, Puzzle, Solutions};
use std::path::{Path, PathBuf};

/// The most solutions that may be asked for, since all are held in memory.
const MAX_LIMIT: i64 = 1_000_000;

/// Solve, examine or generate a crossword of playing cards, such as Killer Queen
#[derive(clap::Args)]
#[command(after_help = "Examples:
  reachmap grid --generate --seed 7 --out puzzle.toml
  reachmap grid puzzle.toml
  reachmap grid puzzle.toml --cells
  reachmap grid puzzle.toml --clues

Exit status: 1 if the clues contradict each other.")]
pub struct GridArgs {
    /// A puzzle file, or a study file that holds a puzzle
    #[arg(required_unless_present = "generate", conflicts_with_all = ["generate", "seed", "rows", "out"])]
    file: Option<PathBuf>,
    /// Stop after N solutions
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=MAX_LIMIT))]
    limit: u32,
    /// Give up a search after about N steps
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEPS)]
    steps: u64,
    /// List the cells in which the solutions differ, instead of the solutions
    #[arg(long, conflicts_with_all = ["clues", "generate"])]
    cells: bool,
    /// List each clue, and whether the solution would still be unique without it
    #[arg(long, conflicts_with = "generate")]
    clues: bool,
    /// Write a new puzzle that has exactly one solution, and print that solution
    #[arg(long, requires = "out")]
    generate: bool,
    /// The seed of the new puzzle
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The rows of the new puzzle
    #[arg(long, value_name = "N", default_value_t = MAX_ROWS)]
    rows: usize,
    /// The file for the new puzzle
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: GridArgs) -> anyhow::Result<Answer> {
    match (&args.file, &args.out) {
        (Some(path), _) => solve(&args, path),
        (None, Some(path)) => generate(&args, path),
        (None, None) => unreachable!("clap requires one"),
    }
}

fn solve(args: &GridArgs, path: &Path) -> anyhow::Result<Answer> {
    let puzzle = Puzzle::load(path)?;
    let mut printer = args.output.open(&Origin::new(&puzzle).reading(path))?;
    let solutions = puzzle.solve(args.limit as usize, args.steps);
    if solutions.grids.is_empty() && solutions.ending == Ending::OutOfSteps {
        bail!("no solution was found or ruled out in {} steps; raise --steps, or add clues", args.steps);
    }
    let (cells, cards): (Vec<_>, Vec<_>) = puzzle.ambiguous_cells(&solutions).into_iter().unzip();
    let remark = summary(args, &solutions, &cells);
    printer.push(&if args.clues {
        puzzle.clue_table(args.steps)?
    } else if args.cells {
        df!("cell" => cells, "cards" => cards.iter().map(|cards| cards.iter().join(" ")).collect_vec())?
    } else {
        grids(args, &puzzle, &solutions.grids)?
    })?;
    printer.finish()?;
    print::note(remark);
    Ok((!solutions.grids.is_empty()).into())
}

/// People get one row of cards a line; programs get one grid a row.
fn grids(args: &GridArgs, puzzle: &Puzzle, grids: &[Grid]) -> anyhow::Result<DataFrame> {
    Ok(if args.output.is_table() { puzzle.row_table(grids)? } else { Grid::table(grids)? })
}

fn summary(args: &GridArgs, solutions: &Solutions, ambiguous: &[String]) -> String {
    let count = solutions.grids.len();
    let verdict = match (solutions.ending, count) {
        (Ending::Complete, 0) => "no solution: the clues contradict each other".to_owned(),
        (Ending::Complete, 1) => "the solution is unique".to_owned(),
        (Ending::Complete, _) => format!("{count} solutions"),
        (Ending::Limit, _) => format!("stopped at --limit {count}: there are more solutions"),
        (Ending::OutOfSteps, _) => format!("stopped at --steps {} with {count} found: there may be more", args.steps),
    };
    if ambiguous.is_empty() { verdict } else { format!("{verdict}; those found differ in {}", ambiguous.join(" ")) }
}

fn generate(args: &GridArgs, path: &Path) -> anyhow::Result<Answer> {
    let (puzzle, grid) = Puzzle::generate(args.rows, args.seed)?;
    let mut printer = args.output.open(&Origin::new(&puzzle).reading(path))?;
    save_text(path, &puzzle.to_toml(&grid), args.output.force)?;
    printer.push(&grids(args, &puzzle, &[grid])?)?;
    printer.finish()?;
    Ok(Answer::Yes)
}
