//! The `reachmap` command. Each file here parses one command's arguments, calls the libraries and prints.

pub(crate) mod advice;
mod analyze;
mod answer;
mod audit;
pub mod caller;
mod check;
mod compare;
mod digits;
mod enumerate;
mod grid;
mod merge;
mod print;
mod progress;
mod puzzles;
mod query;
mod rendezvous;
mod report;
mod resources;
mod rule_flags;
pub(crate) mod rule_sets;
mod solve;
mod studies;
mod verify;

use answer::Answer;
use clap::{CommandFactory, Parser};
use std::ffi::OsString;
use std::io::{self, Write};

/// Every target that every hand can make, in Countdown, the 24 game and their kin.
#[derive(Parser)]
#[command(name = "reachmap", version, after_help = "Exit status: 0 yes or done, 1 no, 2 bad input or a failure.")]
pub(crate) enum Command {
    Analyze(analyze::AnalyzeArgs),
    Enumerate(enumerate::EnumerateArgs),
    Query(query::QueryArgs),
    Compare(compare::CompareArgs),
    Solve(solve::SolveArgs),
    Check(check::CheckArgs),
    Puzzles(Box<puzzles::PuzzlesArgs>),
    Merge(merge::MergeArgs),
    Report(report::ReportArgs),
    Verify(verify::VerifyArgs),
    Studies(studies::StudiesArgs),
    Digits(digits::DigitsArgs),
    Rendezvous(rendezvous::RendezvousArgs),
    Grid(grid::GridArgs),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  reachmap completions bash > ~/.local/share/bash-completion/completions/reachmap"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

pub(crate) fn run(command: Command) -> anyhow::Result<Answer> {
    match command {
        Command::Analyze(args) => analyze::run(args),
        Command::Enumerate(args) => enumerate::run(args),
        Command::Query(args) => query::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Solve(args) => solve::run(args),
        Command::Check(args) => check::run(args),
        Command::Puzzles(args) => puzzles::run(*args),
        Command::Merge(args) => merge::run(args),
        Command::Report(args) => report::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Studies(args) => studies::run(args),
        Command::Digits(args) => digits::run(args),
        Command::Rendezvous(args) => rendezvous::run(args),
        Command::Grid(args) => grid::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "reachmap", &mut script);
            io::stdout().write_all(&script)?;
            Ok(Answer::Yes)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Runs a command line, whose first word is the program's name. Returns the exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    match run(Command::parse_from(words)) {
        Ok(answer) => answer as u8,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            print::note(format_args!("error: {}", advice::explain(&error)));
            2
        }
    }
}
