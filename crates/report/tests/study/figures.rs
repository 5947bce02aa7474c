//! Published figures and reference values are counted apart: in what `analyze` prints, on the page and in the index.

use crate::{reachmap, read};
use std::fs;
use tempfile::{TempDir, tempdir};

/// Analyzes a study, and returns its folder and what was printed, as CSV.
fn analyze(study: &str, status: i32) -> (TempDir, String) {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("game.toml"), study).unwrap();
    let printed = reachmap(dir.path(), "analyze game.toml --format csv", status);
    (dir, printed)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

fn built_in(name: &str) -> String {
    reachmap(".".as_ref(), &format!("studies {name} --toml"), 0)
}

#[test]
fn the_two_kinds_are_counted_apart() {
    let (dir, printed) = analyze(&built_in("twenty-four"), 0);
    let (published, reference) = ("1 figure agrees; 1 is an erratum in its source", "24 values agree");
    assert_has(&printed, &[&format!("game,published,{published}\ngame,reference,{reference}\n")]);
    let listed = format!("- **Published figures:** {published}.\n- **Reference values:** {reference}.\n");
    assert_has(&read(dir.path(), "reports/index.md"), &[&listed]);

    let page = read(dir.path(), "reports/game.md");
    let (above, below) = page.split_once("## Reference values").unwrap();
    assert_has(above, &[published, "| 4nums | yes |", "<https://www.4nums.com/24_game/facts/>"]);
    assert_has(below, &[reference, "| reference | yes |"]);
    assert!(!above.contains("| reference |") && !below.contains("| 4nums |"), "{page}");
}

#[test]
fn a_study_with_only_reference_values_says_that_none_is_published_and_can_still_fail() {
    let (dir, printed) = analyze(&built_in("year").replace("expected = 25", "expected = 26"), 1);
    let verdicts = "game,published,none\ngame,reference,2 values agree; 1 differs\n";
    assert_has(&printed, &[verdicts, "expected 26, but computed 25"]);
    assert_has(&read(dir.path(), "reports/index.md"), &["- **Published figures:** none."]);
    assert_has(&read(dir.path(), "reports/game.md"), &["None of this study's figures is published."]);
}

#[test]
fn a_plain_source_that_starts_with_not_published_gives_reference_values() {
    let (_, printed) = analyze(include_str!("format-1/paratroopers.toml"), 0);
    assert_has(&printed, &["game,reference,10 values agree\n"]);
}

#[test]
fn any_other_plain_source_is_checked_but_not_called_published() {
    let (dir, printed) = analyze(include_str!("format-1/dice.toml"), 0);
    assert_has(&printed, &["game,published,not stated\ngame,unmarked,1 figure agrees\n"]);
    let (page, index) = (read(dir.path(), "reports/game.md"), read(dir.path(), "reports/index.md"));
    assert_has(&page, &["## Figures not marked as published", "| 56 | 56 | formula | yes |"]);
    assert_has(&index, &["- **Figures not marked as published:** 1 figure agrees."]);
    assert!(!page.contains("## Published figures") && !index.contains("**Published figures"));
}

#[test]
fn the_index_reads_a_page_s_entry_and_not_its_prose() {
    let study = "format = 1\ntitle = 'A --> B'\npage = '''## Published figures\n\n99 figures agree.'''\n\
                 [rules]\npool = '1-4'\nhand = 2\ntargets = '1-5'\n";
    let (dir, _) = analyze(study, 0);
    let without_entry = "<!-- Written by reachmap: hand 3 -->\n# Old\n\n## Published figures\n\n98 figures agree.\n";
    fs::write(dir.path().join("reports/old.md"), without_entry).unwrap();
    fs::write(dir.path().join("reports/notes.md"), "# My notes\n").unwrap();
    reachmap(dir.path(), "analyze game.toml", 0);
    let index = read(dir.path(), "reports/index.md");
    assert_has(&index, &["## [A --&gt; B](game.md)", "## [old](old.md)"]);
    assert!(!index.contains("figures agree") && !index.contains("notes"), "{index}");
}
