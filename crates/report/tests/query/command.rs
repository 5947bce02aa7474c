use reachmap_analysis::tables::parquet::{RULES_KEY, stored_value};
use std::fs;
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// A folder with a dataset named `run`.
struct Folder(TempDir);

impl Folder {
    fn new(rules: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.succeeds(&format!("enumerate {rules} --out run"));
        folder
    }

    /// Words are split at spaces, and `_` stands for a space within one.
    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reachmap"));
        command.current_dir(&self.0).args(words.split(' ').map(|word| word.replace('_', " ")));
        command
    }

    fn succeeds(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn is_refused(&self, words: &str, cause: &str) {
        let output = self.command(words).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{words}: {message}");
        assert!(output.stdout.is_empty(), "{words}");
    }
}

const SMALL: &str = "--pool 1-4 --hand 2 --targets -3..8 --numbers integer";

#[test]
fn each_question_prints_its_columns() {
    let folder = Folder::new(SMALL);
    let ask = |question| folder.succeeds(&format!("query run {question} --format csv"));
    assert_eq!(ask("rank --top 2"), "hand,count,rank\n1 2,4,1\n1 3,4,1\n");
    assert_eq!(ask("draft --limit 1"), "branch,pick,hand,count\n1,1,1 2,4\n1,2,3 4,3\n");
    assert_eq!(ask("supersets 2,1"), "hand,count\n1 2,4\n");
    assert_eq!(ask("subsets 4,3"), "hand,count\n3 4,3\n");
    assert_eq!(ask("diff 1,2 1,3 3,4"), "target\n");
    assert_eq!(ask("hands --reach -1,1 --miss 7-8 --with 2 --without 1,4"), "hand,count\n2 3,4\n");
    assert_eq!(ask("sql SELECT_target_FROM_pairs_WHERE_hand_=_[3,4]"), "target\n-1\n1\n7\n");
    assert_eq!(folder.succeeds("query run --format json diff 3,4 1,2"), "[\n{\"target\":7}\n]\n");
}

#[test]
fn a_question_that_does_not_fit_the_dataset_says_why() {
    let folder = Folder::new(SMALL);
    folder.is_refused("query run supersets 1,2,3", "has 3 tiles");
    folder.is_refused("query run subsets 1,1", "only 1");
    folder.is_refused("query run diff 1,2 1,9", "not in the pool");
    folder.is_refused("query run hands --reach 9", "outside this dataset's targets, -3..8");
    folder.is_refused("query run hands --with 9", "not in the pool");
    folder.is_refused("query run sql SELECT_tiles_FROM_hands", "first_gap");
    folder.is_refused("query run sql SELEC", "SELEC");
    folder.is_refused("query elsewhere rank", "elsewhere");
}

#[test]
fn a_saved_result_carries_its_rules_and_replaces_only_its_like() {
    let folder = Folder::new(SMALL);
    folder.succeeds("enumerate --pool 1-5 --hand 2 --targets 1-9 --out other");
    let stored = || stored_value(&folder.0.path().join("top.parquet"), RULES_KEY).unwrap();
    for _ in 0..2 {
        assert_eq!(folder.succeeds("query run rank --output top.parquet"), "");
    }
    folder.is_refused("query other rank --output top.parquet", "--force");
    assert!(stored().starts_with("pool 1-4;"));
    folder.succeeds("query other rank --output top.parquet --force");
    assert!(stored().starts_with("pool 1-5;"));

    folder.succeeds("query run rank --output top.csv");
    assert_eq!(
        fs::read_to_string(folder.0.path().join("top.csv")).unwrap(),
        folder.succeeds("query run rank --format csv")
    );
    folder.is_refused("query run rank --output top.csv", "--force");
    folder.is_refused("query run rank --output top.xlsx", ".parquet");
}

#[test]
fn no_result_replaces_a_dataset_s_own_file() {
    let folder = Folder::new(SMALL);
    for own in ["run/manifest.json", "run/tables/hands.parquet", "run/bitmaps/../bitmaps/extra.parquet"] {
        folder.is_refused(&format!("query run rank --force --output {own}"), "dataset's own files");
    }
}

#[test]
fn no_result_replaces_a_file_that_its_statement_reads() {
    let folder = Folder::new(SMALL);
    folder.succeeds("query run rank --output top.parquet");
    let mut command = folder.command("query run --output ./top.parquet --force sql");
    let output = command.arg("SELECT hand FROM read_parquet('top.parquet')").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("this command's input"));
}

#[test]
fn a_closed_pipe_ends_a_long_result_quietly() {
    let folder = Folder::new("--pool 1-20 --hand 4 --targets 1-300");
    for question in ["rank --format json", "sql SELECT_*_FROM_pairs"] {
        let mut command = folder.command(&format!("query run {question}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
    }
}
