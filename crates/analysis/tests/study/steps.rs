//! Each step that scans a dataset, against the plain oracle and a count by brute force.

use itertools::Itertools;
use reachmap_analysis::study::{Agreement, Results, RunOptions, Study, cell_value};
use reachmap_enumerator::oracle;
use reachmap_enumerator::rules::Hand;
use reachmap_enumerator::rules::{Rules, Tile};
use serde_json::{Value, json};

fn run(text: &str) -> (Rules, Results) {
    let (study, root) = (Study::parse("game", &format!("format = 1\n{text}")).unwrap(), tempfile::tempdir().unwrap());
    let options = RunOptions { root: root.path(), force: false, memory: Default::default(), progress: &|_| () };
    (study.sets[0].spec.rules().unwrap(), study.run(options).unwrap())
}

/// The rows of the table `t`.
fn rows(results: &Results) -> Vec<Value> {
    let frame = &results.tables["t"];
    (0..frame.height()).map(|row| frame.get(row).unwrap().into_iter().map(cell_value).collect()).collect()
}

fn reached(rules: &Rules, hand: &[Tile]) -> Vec<i64> {
    rules
        .targets()
        .reached(&oracle::reach(&Hand::new(hand.into()).unwrap(), rules.targets(), rules.arithmetic()))
        .collect()
}

fn hands(rules: &Rules) -> Vec<(Vec<Tile>, Vec<i64>)> {
    let hands = rules.pool().as_written().collect_vec().into_iter().combinations(rules.hand_size()).unique();
    let admitted = hands.filter(|hand| rules.quotas().iter().all(|quota| quota.admits(hand)));
    admitted.map(|hand| (hand.clone(), reached(rules, &hand))).collect()
}

#[test]
fn choices_equal_playing_every_choice() {
    let candidates = [7, 8, 9, 10, 11, 5000];
    for (choose, quota) in [(1, "0-3"), (2, "0-3"), (3, "0-2"), (4, "0-3")] {
        let (rules, results) = run(&format!(
            "[rules]\npool = '1-3x2,7-11,5000'\nhand = 3\nquota = '{quota}:7-5000'\ntargets = '5-40'\nuse = 'any'\n\
             keep = 'counts'\n[tables.t]\nchoices = {{ choose = {choose}, from = '7-11,5000' }}"
        ));
        let (hands, mut expected) = (hands(&rules), Vec::new());
        for drawn in 1..=choose {
            let score = |choice: Vec<Tile>| {
                let is_played = |hand: &[Tile]| {
                    let large = hand.iter().filter(|&&tile| tile > 3).collect_vec();
                    large.len() == drawn && large.iter().all(|tile| choice.contains(tile))
                };
                let counts =
                    hands.iter().filter(|(hand, _)| is_played(hand)).map(|(_, targets)| targets.len()).collect_vec();
                (!counts.is_empty()).then(|| (counts.iter().sum::<usize>(), 36 * counts.len(), choice))
            };
            let scores = candidates.into_iter().combinations(choose).filter_map(score).collect_vec();
            for (extreme, tied) in
                [("best", scores.iter().max_set_by_key(|s| s.0)), ("worst", scores.iter().min_set_by_key(|s| s.0))]
            {
                let row = |(solved, puzzles, choice): &&(_, _, _)| {
                    json!([drawn, extreme, choice, puzzles, solved, tied.len()])
                };
                expected.extend(tied.first().map(row));
            }
        }
        assert_eq!(rows(&results), expected);
    }
}

#[test]
fn distances_equal_a_search_for_the_nearest_value() {
    for (low, high) in [(-30, 60), (10, 40)] {
        let (rules, results) = run(&format!(
            "[rules]\npool = '1x3,2,5,9'\nhand = 3\ntargets = '-30..60'\nnumbers = 'integer'\n\
             [tables.t]\ndistances = {{ targets = '10-40', answers = '{low}..{high}', within = 4 }}"
        ));
        let (mut pairs, mut deals) = ([0; 6], [0; 6]);
        for ((hand, values), target) in hands(&rules).iter().cartesian_product(10..=40) {
            let distances =
                values.iter().filter(|value| (low..=high).contains(*value)).map(|value| value.abs_diff(target));
            let distance = distances.fold(5, u64::min) as usize;
            pairs[distance] += 1;
            deals[distance] += rules.pool().as_written().combinations(3).filter(|dealt| dealt == hand).count();
        }
        assert_eq!(rows(&results), (0..6).map(|at| json!([at, at == 5, pairs[at], deals[at]])).collect_vec());
    }
}

#[test]
fn steps_about_many_hands_give_the_rows_of_their_questions() {
    // The hands reach: 1 2: 1 2 3. 1 4: 3 4 5. 2 4: 2 6. With any tiles, each also reaches its own.
    let study = "ladder = ['all', 'any-tiles']\n[rules]\npool = '1,2,4'\nhand = 2\ntargets = '1-6'\n\
                 [sets.all]\n[sets.any-tiles]\nuse = 'any'\n[tables.t]\n";
    for (step, expected) in [
        ("common = 'SELECT * FROM hands WHERE tiles_between(hand, 0, 1) = 1'", json!([[3]])),
        ("union = 'SELECT hand FROM hands WHERE hand[1] = 1'", json!([[1], [2], [3], [4], [5]])),
        ("similar = 'SELECT [4, 2] AS hand, 1 AS top'", json!([[[4, 2], 1, [1, 2], 3, 1, 0.25]])),
        ("complements = 'SELECT [2, 4] AS hand'", json!([[[2, 4], [1, 4], 3, 5], [[2, 4], [1, 2], 3, 4]])),
        ("frontier = {}\nset = 'any-tiles'", json!([[[1, 4], 4], [[1, 2], 3], [[2, 4], 3]])),
        ("cover = {}\nset = 'any-tiles'", json!([[1, [1, 4], 4, 2, true], [2, [2, 4], 2, 2, true]])),
        ("compare = { with = 'any-tiles' }", json!([[3, 6, 2, 0]])),
        ("compare = { with = 'any-tiles', by = 'pair' }", json!([[[1, 4], 1, 1, 0], [[2, 4], 4, 1, 0]])),
        (
            "sql = 'SELECT * FROM Any_Tiles_pairs EXCEPT SELECT * FROM all_pairs ORDER BY 1'",
            json!([[[1, 4], 1], [[2, 4], 4]]),
        ),
    ] {
        assert_eq!(Value::from(rows(&run(&format!("{study}{step}")).1)), expected, "{step}");
    }
}

#[test]
fn dealt_targets_equal_dealing_card_by_card() {
    let (rules, results) = run(
        "[rules]\npool = '1x3,2x2,5,7x4,9'\nhand = 3\ntargets = '0-12'\nnumbers = 'whole'\n[tables.t]\ndealt-targets = {}",
    );
    let cards = rules.pool().as_written().collect_vec();
    let mut games = Vec::new();
    for dealt in (0..cards.len()).combinations(3) {
        let targets = reached(&rules, &dealt.iter().map(|&card| cards[card]).collect_vec());
        let left = (0..cards.len()).filter(|card| !dealt.contains(card));
        games.extend(left.map(|card| (cards[card], targets.contains(&cards[card]))));
    }
    let by_target = games.into_iter().into_group_map().into_iter().sorted();
    let expected =
        by_target.map(|(target, games)| json!([target, games.len(), games.iter().filter(|&&won| won).count()]));
    assert_eq!(rows(&results), expected.collect_vec());
}

#[test]
fn an_overview_equals_plain_means() {
    for pool in ["1-3x3,8,9000", "1-101"] {
        let size = if pool == "1-101" { 2 } else { 4 };
        let (rules, results) = run(&format!("[rules]\npool = '{pool}'\nhand = {size}\ntargets = '1-1103'"));
        let (overview, hands) = (results.overview.unwrap(), hands(&rules));
        let worth = overview.worth.unwrap();
        let mean = |groups: &[usize]| {
            let held =
                |hand: &[Tile], group: usize| hand.iter().filter(|tile| worth.groups[group].contains(tile)).count();
            let holds =
                |hand: &[Tile]| groups.iter().dedup_with_count().all(|(times, &group)| held(hand, group) >= times);
            let counts =
                hands.iter().filter(|(hand, _)| holds(hand)).map(|(_, targets)| targets.len() as f64).collect_vec();
            (!counts.is_empty()).then(|| counts.iter().sum::<f64>() / counts.len() as f64)
        };
        for low in (0..worth.groups.len()).take(5) {
            assert_eq!(worth.single(low), mean(&[low]));
            (low..worth.groups.len()).for_each(|high| assert_eq!(worth.pair(low, high), mean(&[low, high])));
        }
        assert_eq!(overview.spread.1.iter().sum::<i64>(), hands.len() as i64);

        let reaching = hands.iter().flat_map(|(_, targets)| targets.clone()).counts();
        for (run, share) in overview.shares.0.iter().zip_eq(overview.shares.1) {
            let shares =
                run.map(|target| *reaching.get(&target).unwrap_or(&0) as f64 / hands.len() as f64).collect_vec();
            assert_eq!(Some((share.least, share.most)), shares.iter().copied().minmax().into_option());
            assert!((share.mean - shares.iter().sum::<f64>() / shares.len() as f64).abs() < 1e-12);
        }
    }
}

#[test]
fn a_figure_agrees_only_with_its_own_cell() {
    let figure = |keys: &str| format!("[[figures]]\nname = 'n'\ntable = 't'\nsource = 's'\n{keys}\n");
    let cases = [
        ("column = 'third'\nrow = { k = 2 }\npublished = 0.67", Agreement::Agrees),
        ("column = 'third'\nrow = { k = 2 }\npublished = 0.666", Agreement::Differs),
        ("column = 'third'\nrow = { k = 2 }\npublished = 1", Agreement::Differs),
        ("column = 'k'\npublished = [1, 2]", Agreement::Agrees),
        ("column = 'k'\npublished = [2, 1]", Agreement::Differs),
        ("column = 'k'\nrow = { k = 3 }\npublished = 3", Agreement::Differs),
        ("column = 'k'\nby = 'k'\npublished = { 2 = 5 }\nerratum = 'a slip'", Agreement::Erratum),
        ("column = 'k'\nrow = { set = 'long' }\npublished = 5", Agreement::NotChecked),
    ];
    let (_, results) = run(&format!(
        "[rules]\npool = '1,2'\nhand = 1\ntargets = '1-2'\n[sets.short]\n[sets.long]\non-request = true\n[sources]\ns = ''\n\
         [tables.t]\nsets = ['short', 'long']\nsql = 'SELECT target AS k, target / 3.0 AS third FROM targets'\n{}",
        cases.iter().map(|(keys, _)| figure(keys)).join("")
    ));
    assert_eq!(
        results.comparisons.iter().map(|comparison| comparison.agreement).collect_vec(),
        cases.map(|case| case.1)
    );
}
