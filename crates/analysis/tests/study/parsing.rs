use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use reachmap_analysis::study::Study;
use std::fs;

const RULES: &str = "[rules]\npool = '1-6'\nhand = 3\ntargets = '1-20'\n";

fn refusal(text: &str) -> String {
    Study::parse("game", text).expect_err(text).to_string()
}

#[test]
fn every_built_in_rule_set_is_whole() {
    for study in Study::built_in().unwrap() {
        assert!(!study.question.is_empty() && !study.figures.is_empty(), "{}", study.name);
        assert!(study.sets.iter().all(|set| set.spec.rules().is_ok()), "{}", study.name);
    }
}

#[test]
fn every_rung_of_a_built_in_ladder_keeps_the_operators_below_it() {
    let studies = Study::built_in().unwrap();
    let ladders = studies.iter().filter_map(Study::ladder).collect_vec();
    assert!(!ladders.is_empty());
    for (lower, upper) in ladders.iter().flat_map(|ladder| ladder.iter().tuple_windows()) {
        let [lower, upper] = [lower, upper].map(|set| set.spec.ops.unwrap_or_default());
        assert!(lower != upper && lower.iter().all(|operator| upper.contains(operator)), "{lower} then {upper}");
    }
}

#[test]
fn a_named_set_is_selected_and_ends_the_ladder() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("a:b.toml");
    fs::write(&path, format!("format = 1\nladder = ['z', 'a']\n{RULES}[sets.z]\n[sets.a]\nhand = 4\n")).unwrap();
    let whole = Study::load(path.to_str().unwrap()).unwrap();
    assert_eq!((whole.selected().unwrap().spec.hand, whole.ladder().unwrap().len()), (Some(3), 2));

    let one = Study::load(&format!("{}:a", path.display())).unwrap();
    let set = one.selected().unwrap();
    assert_eq!(
        set.spec.rules().unwrap().to_string(),
        "pool 1-6; hand 4; targets 1-20; use all; numbers natural; ops add,sub,mul,div"
    );
    assert!(one.ladder().is_none());
    assert_eq!(one.dataset_dir("out".as_ref(), set), std::path::Path::new("out/data/runs/a:b/sets/a"));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = Study::built_in_text("ernie").unwrap();
    let [plain, windows] =
        [text, &format!("\u{feff}{}", text.replace('\n', "\r\n"))].map(|text| Study::parse("e", text).unwrap());
    assert_eq!(format!("{plain:?}"), format!("{windows:?}"));
}

#[test]
fn a_refusal_names_the_cause_and_what_would_work() {
    assert!(refusal(RULES).contains("format = 1"));
    assert!(refusal("format = 2\nnovelty = true").contains("it has format 2, and this reachmap reads format 1"));
    assert!(Study::load("ernei").unwrap_err().to_string().contains("countdown, "));
    assert!(Study::load("ernie:odd").unwrap_err().to_string().contains("use one of natural, whole"));
    let figure = "[tables.t]\nsql = ''\n[[figures]]\nname = 'n'\ncolumn = 'c'\npublished = 1\n";
    for (top, rest, expected) in [
        ("titel = 'x'", "", "`title`"),
        ("", "hnad = 3", "`hand`"),
        ("", "numbers = 'complex'", "rational"),
        ("", "keep = 'all'", "counts"),
        ("kind = 'grid'", "", "takes no rules"),
        ("ladder = ['up']", "", "no rule set `up`"),
        ("", "[sets.'../up']", "letters, digits"),
        ("", "[sets.a]\non-request = true", "always runs"),
        ("", "[sets.a]\n[sets.b]\non-request = true\n[tables.t]\nset = 'b'\nsql = ''", "no set that always runs"),
        ("", "[tables.hands]\nsql = ''", "is taken"),
        ("", "[tables.t]\nsequel = ''", "`sql`"),
        ("", "[tables.t]\nsql = ''\ndraft = {}", "exactly one step"),
        ("", "[tables.t]\ndraft = { limt = 1 }", "limit"),
        ("", &format!("{figure}table = 't'\nsource = 's'"), "no source `s`"),
        ("", &format!("{figure}table = 'u'\nsource = 's'\n[sources]\ns = ''"), "no table `u`; use one of t"),
        ("", &format!("{figure}table = 't'\nsource = 's'\nby = 'c'\n[sources]\ns = ''"), "`by` goes with"),
    ] {
        let message = refusal(&format!("format = 1\n{top}\n{RULES}{rest}"));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_mutated_study_is_read_or_refused_without_a_panic() {
    let words = [
        "0",
        "-1",
        "9223372036854775807",
        "1e999",
        "nan",
        "''",
        "'é'",
        "'..'",
        "'1-9999999999'",
        "'0x0'",
        "true",
        "[]",
        "[[]]",
        "{}",
        "{ a = 1 }",
        "['a', 1]",
        "1979-05-27",
        "\"\\u0000\"",
    ];
    // Without the prose, a mutation nearly always lands on a key.
    let keys = |name| Study::built_in_text(name).unwrap().split("'''").step_by(2).join("''");
    let texts = Study::built_in_names().into_iter().map(keys).collect_vec();
    let (mut random, mut read) = (ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..1500 {
        let mut lines = texts.choose(&mut random).unwrap().lines().map(String::from).collect_vec();
        for _ in 0..random.random_range(1..=3) {
            let [at, other] = [(); 2].map(|()| random.random_range(0..lines.len()));
            let cut = lines[at].floor_char_boundary(random.random_range(0..=lines[at].len()));
            match random.random_range(0..6) {
                0 => lines.swap(at, other),
                1 => lines[at] = lines[other].clone(),
                2 => lines[at].truncate(cut),
                3 => lines[at].insert(cut, *['-', 'x', '9', ':', ',', '.', '×', '"', '['].choose(&mut random).unwrap()),
                4 => lines.truncate(at + 1),
                _ => {
                    lines[at] =
                        format!("{}= {}", lines[at].split('=').next().unwrap(), words.choose(&mut random).unwrap())
                }
            }
        }
        match Study::parse("mutant", &lines.join("\n")) {
            Ok(study) => {
                assert!(study.riddle.is_some() || !study.selected().unwrap().describe().is_empty());
                read += 1;
            }
            Err(error) => assert!(error.to_string().contains("study mutant: ")),
        }
    }
    assert!((100..1400).contains(&read), "{read} were read, so the mutations test only one side");
}
