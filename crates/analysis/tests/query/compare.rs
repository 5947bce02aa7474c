use super::*;
use reachmap_analysis::query::{Changes, CompareBy, QueryError};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::Order;

fn compare(first: &Dataset, second: &Dataset, by: CompareBy) -> Result<DataFrame, QueryError> {
    Changes::new(first, second, Budget::default())?.collect(by)
}

/// Each row's gained and lost pairs, beside its key.
fn changes<K>(keys: impl IntoIterator<Item = K>, frame: &DataFrame) -> Vec<(K, (i64, i64))> {
    keys.into_iter().zip_eq(integers(frame, "gained").into_iter().zip(integers(frame, "lost"))).collect()
}

/// Checks every kind of row against sets, and gives the pairs gained and lost.
fn check(first: &Game, second: &Game) -> (i64, i64) {
    let [ours, theirs] = [first, second].map(|game| game.dataset.rules().targets().iter());
    let targets = BTreeSet::from_iter(ours.filter(|target| theirs.contains(target)));
    let shared = first.reached.keys().filter(|hand| second.reached.contains_key(*hand)).collect_vec();
    let frame = |by| compare(&first.dataset, &second.dataset, by);
    if targets.is_empty() || shared.is_empty() {
        assert!(frame(CompareBy::Total).unwrap_err().to_string().contains("in common"));
        return (0, 0);
    }
    let mut pairs = BTreeMap::new();
    for &hand in &shared {
        for target in &(&first.reached[hand] ^ &second.reached[hand]) & &targets {
            pairs.insert((hand.clone(), target), if first.reached[hand].contains(&target) { (0, 1) } else { (1, 0) });
        }
    }
    let add = |sum: (i64, i64), more: (i64, i64)| (sum.0 + more.0, sum.1 + more.1);

    let by_pair = frame(CompareBy::Pair).unwrap();
    let keys = hands(&by_pair).into_iter().zip(integers(&by_pair, "target"));
    assert!(changes(keys, &by_pair).into_iter().sorted().eq(pairs.clone()));

    let by_hand = frame(CompareBy::Hand).unwrap();
    let expected = pairs.iter().map(|((hand, _), &change)| (hand.clone(), change)).into_grouping_map();
    let expected = expected.reduce(|sum, _, more| add(sum, more)).into_iter();
    let expected = expected.sorted_by_key(|(hand, (gained, lost))| (-gained - lost, hand.clone()));
    assert_eq!(changes(hands(&by_hand), &by_hand), expected.collect_vec());

    let by_target = frame(CompareBy::Target).unwrap();
    let expected = pairs.iter().map(|(&(_, target), &change)| (target, change)).into_grouping_map();
    let expected = expected.reduce(|sum, _, more| add(sum, more)).into_iter().sorted();
    assert_eq!(changes(integers(&by_target, "target"), &by_target), expected.collect_vec());

    let (total, sum) = (frame(CompareBy::Total).unwrap(), pairs.into_values().fold((0, 0), add));
    let sizes = integers(&total, "hands").into_iter().zip(integers(&total, "targets"));
    assert_eq!(changes(sizes, &total), [((shared.len() as i64, targets.len() as i64), sum)]);
    sum
}

#[test]
fn a_comparison_agrees_with_sets() {
    let games = random_games(700, 10).map(|(game, _)| game).collect_vec();
    let sums = games.iter().cartesian_product(&games).map(|(first, second)| check(first, second)).collect_vec();
    assert!(sums.iter().filter(|sum| sum.0 > 0).count() > 5 && sums.iter().any(|sum| sum.1 > 0));
}

#[test]
fn datasets_may_be_cut_into_parts_in_different_ways() {
    let game = |pool: &str, quota: &str, targets: &str, usage| {
        let (quotas, arithmetic) = (vec![quota.parse().unwrap()], Arithmetic { usage, ..Arithmetic::default() });
        let rules = Rules::new(pool.parse().unwrap(), 3, quotas, targets.parse().unwrap(), arithmetic);
        Game::new(&rules.unwrap(), Keep::Bitmaps)
    };
    let (first, second) =
        (game("1-12", "0-2:5-9", "3-90000", Use::All), game("2-14x2", "1-3:3-7", "8-70001", Use::Any));
    assert!([&first, &second].iter().all(|game| game.dataset.parts() > 3));
    let (gained, lost) = check(&first, &second);
    assert!(gained > 0 && check(&second, &first) == (lost, gained));
}

#[test]
fn a_hand_in_a_fixed_order_is_compared_with_the_same_tiles_in_any() {
    let fixed = |pool: &str| {
        let arithmetic = Arithmetic { order: Order::Fixed, ..Arithmetic::default() };
        let rules = Rules::new(pool.parse().unwrap(), 3, vec![], "1-50".parse().unwrap(), arithmetic);
        Game::new(&rules.unwrap(), Keep::Bitmaps)
    };
    let games = [fixed("7,2,3"), fixed("3,7,2"), Game::new(&rules("1-7", 3, "1-50"), Keep::Bitmaps)];
    let reached = |game: &Game| {
        game.reached.iter().find(|row| row.0.iter().product::<i64>() == 42 && row.0.contains(&2)).unwrap().1.clone()
    };
    for (first, second) in games.iter().cartesian_product(&games) {
        let total = compare(&first.dataset, &second.dataset, CompareBy::Total).unwrap();
        let (ours, theirs) = (reached(first), reached(second));
        assert_eq!(changes([()], &total), [((), ((&theirs - &ours).len() as i64, (&ours - &theirs).len() as i64))]);
    }
}

#[test]
fn format_versions_compare_as_equal() {
    let open = |version| Dataset::open(format!("../enumerator/tests/store/format-{version}/bitmaps")).unwrap();
    let total = compare(&open(1), &open(2), CompareBy::Total).unwrap();
    assert_eq!(changes(integers(&total, "hands"), &total), [(open(1).totals().hands as i64, (0, 0))]);
}
