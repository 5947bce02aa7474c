use crate::{reachmap, read};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tempfile::{TempDir, tempdir};

const GAME: &str = "format = 1
[rules]
pool = '1-6'
hand = 3
targets = '1-20'
[sets.small]
[sets.large]
hand = 4
on-request = true
[tables.sizes]
sets = ['small', 'large']
sql = 'SELECT COUNT(*) AS hands FROM hands'
[sources]
book = { citation = 'A book.', published = true }
[[figures]]
name = 'Hands'
table = 'sizes'
column = 'hands'
by = 'set'
source = 'book'
published = { small = 20, large = 15 }
";

fn folder_with(study: &str) -> TempDir {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("game.toml"), study).unwrap();
    dir
}

/// Every file below `dir`, with its bytes and when it was written.
fn files(dir: &Path) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let below = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap()))].into(),
    };
    fs::read_dir(dir).unwrap().flat_map(|entry| below(entry.unwrap().path())).collect()
}

#[test]
fn the_built_in_studies_agree_with_their_sources_and_give_the_committed_pages() {
    let dir = tempdir().unwrap();
    let printed = reachmap(dir.path(), "analyze", 0);
    for expected in ["11 14 15 17 20 24", "12 13 16 19 22 23", "5 7 8 10 18 21", "1 2 3 4 6 9", "13141293", "12931314"]
    {
        assert!(printed.contains(expected), "{printed}");
    }
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    // The committed index also lists the studies that run on request.
    for (path, (bytes, _)) in
        files(&dir.path().join("reports")).iter().filter(|(path, _)| path.file_stem().unwrap() != "index")
    {
        let name = path.strip_prefix(&dir).unwrap();
        assert!(fs::read(checkout.join(name)).is_ok_and(|old| old == *bytes), "run `make analyze` to renew {name:?}");
    }
}

#[test]
fn a_second_run_reuses_the_dataset_and_changes_no_byte() {
    let dir = folder_with(GAME);
    reachmap(dir.path(), "analyze game.toml --threads 1", 0);
    let before = files(dir.path());
    reachmap(dir.path(), "analyze game.toml --threads 3", 0);
    let after = files(dir.path());
    assert!(before.keys().eq(after.keys()));
    for ((path, old), new) in before.iter().zip(after.values()) {
        assert!(old.0 == new.0, "{path:?} changed");
        assert!(old.1 == new.1, "{path:?} was written again");
    }
}

#[test]
fn a_disagreement_is_exit_1_unless_it_is_a_listed_erratum() {
    let wrong = GAME.replace("small = 20", "small = 21");
    let dir = folder_with(&wrong);
    assert!(reachmap(dir.path(), "analyze game.toml", 1).contains("published 21, but computed 20"));
    assert!(read(dir.path(), "reports/game.md").contains("| 21 | 20 | book | **no** |"));

    let dir = folder_with(&format!("{wrong}erratum = 'A misprint.'"));
    reachmap(dir.path(), "analyze game.toml", 0);
    assert!(read(dir.path(), "reports/game.md").contains("A misprint."));
}

#[test]
fn a_set_on_request_runs_when_named_and_gets_its_own_page() {
    let dir = folder_with(GAME);
    reachmap(dir.path(), "analyze game.toml", 0);
    assert!(!dir.path().join("data/runs/game/sets/large").exists());
    reachmap(dir.path(), "analyze game.toml:large", 0);
    assert!(dir.path().join("data/runs/game/sets/large/tables/hands.parquet").exists());
    assert!(read(dir.path(), "reports/game.md").ends_with("| 15 |  | book | not checked |\n"));
    assert!(read(dir.path(), "reports/game-large.md").ends_with("| 15 | 15 | book | yes |\n"));
    let index = read(dir.path(), "reports/index.md");
    assert!(index.contains("(game.md)") && index.contains("(game-large.md)") && index.contains("ernie"), "{index}");
}

#[test]
fn a_fault_in_a_study_is_exit_2_and_says_where() {
    let with_page = |page: &str| GAME.replace("format = 1", &format!("format = 1\npage = '{page}'"));
    for (study, expected) in [
        (GAME.replace("FROM hands", "FROM hand"), "table `sizes`"),
        (GAME.replace("column = 'hands'", "column = 'count'"), "no column `count`; use one of set, hands"),
        (GAME.replace("hand = 3", "hand = 7"), "rule set `small`: hand: 7 tiles"),
        (with_page("{{ sizes[0].hnds }}"), "hnds"),
        (with_page("{{ table(\"size\") }}"), "no table `size`"),
        (with_page("{{ plot(\"pie\") }}"), "spread"),
        (with_page("{% if %}"), "syntax error"),
    ] {
        let printed = reachmap(folder_with(&study).path(), "analyze game.toml", 2);
        assert!(printed.contains(expected), "{printed}");
    }
    assert!(reachmap(folder_with(GAME).path(), "analyze game.toml --root game.toml", 2).contains("game.toml/data"));
}

/// The page of a built-in study after some text of its file is replaced, which makes some figures differ.
fn page_with(name: &str, changes: &[(&str, &str)]) -> String {
    let study = reachmap(".".as_ref(), &format!("studies {name} --toml"), 0);
    let dir = folder_with(&changes.iter().fold(study, |study, (old, new)| study.replace(old, new)));
    reachmap(dir.path(), "analyze game.toml", 1);
    read(dir.path(), "reports/game.md")
}

#[test]
fn a_published_extreme_is_still_the_extreme_among_fewer_large_tiles() {
    let page = page_with("large-tiles", &[(",11-100", ",11,12,14,16,17,57"), ("\"11-100", "\"11,12,14,16,17,57")]);
    for value in ["12 14 17 57", "49,493", "11 12 14 16", "4,686,705"] {
        assert!(page.contains(&format!("| {value} | {value} |")), "{page}");
    }
}

#[test]
fn the_hundred_study_runs_on_a_smaller_pool() {
    assert!(page_with("hundred", &[("1-100x6", "1-8x6")]).contains("| 1,609,344,100 | 1716 |"));
}

#[test]
fn a_rule_set_is_listed_by_what_it_changes_unless_it_drops_a_rule() {
    let dir = folder_with(
        "format = 1\n[rules]\npool = '1-6'\nhand = 3\ntargets = '1-20'\n\
         [sets.first]\nquota = '1:1-2,1:5-6'\n[sets.one-quota]\nquota = '1:1-2'\nhand = 4\n[sets.no-quota]\n",
    );
    reachmap(dir.path(), "analyze game.toml", 0);
    let page = read(dir.path(), "reports/game.md");
    assert!(page.contains("**first**: `pool 1-6; hand 3; quota 1:1-2; quota 1:5-6; targets 1-20; use all;"), "{page}");
    assert!(page.contains("**one-quota** changes `hand 4; quota 1:1-2`"), "{page}");
    assert!(page.contains("**no-quota**: `pool 1-6; hand 3; targets 1-20; use all;"), "{page}");
}

#[test]
fn studies_lists_what_is_built_in() {
    assert!(reachmap(".".as_ref(), "studies --format csv", 0).contains("\nhundred,true,"));
    assert!(reachmap(".".as_ref(), "studies records --format csv", 0).contains("\nn11,true,"));
}
