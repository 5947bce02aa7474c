//! `analyze`, `report` and `studies`, run as a user runs them.

mod analyze;
mod figures;
mod pages;
mod report;

use std::path::Path;
use std::process::Command;

/// Runs a command line in `dir`, checks its exit status, and returns all that it printed.
#[track_caller]
fn reachmap(dir: &Path, line: &str, status: i32) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_reachmap")).args(line.split(' ')).current_dir(dir).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "reachmap {line}\n{printed}");
    printed
}

#[track_caller]
fn read(dir: &Path, file: &str) -> String {
    std::fs::read_to_string(dir.join(file)).expect(file)
}
