use super::*;
use rand::seq::IteratorRandom;
use reachmap_analysis::query::{Selection, TargetSet, cover};
use reachmap_enumerator::memory::Budget;

#[test]
fn common_and_union_agree_with_sets() {
    for (game, mut random) in random_games(400, 20) {
        let drawn = (0..random.random_range(1..5)).map(|_| game.reached.iter().choose(&mut random).unwrap());
        let (hands, sets): (Vec<_>, Vec<_>) = drawn.map(|(tiles, set)| (backwards(tiles), set.clone())).unzip();
        let targets =
            |set: Result<TargetSet, _>| BTreeSet::from_iter(integers(&set.unwrap().collect().unwrap(), "target"));
        let common = targets(TargetSet::common(&game.dataset, &hands, Budget::default()));
        assert_eq!(common, sets.iter().fold(sets[0].clone(), |common, set| &common & set));
        assert_eq!(targets(TargetSet::union(&game.dataset, &hands, Budget::default())), sets.into_iter().concat());
    }
}

#[test]
fn similar_hands_and_complements_agree_with_sets() {
    for (game, mut random) in random_games(500, 20) {
        let (tiles, ours) = game.reached.iter().choose(&mut random).unwrap();
        let top = random.random_range(0..2 * game.reached.len());
        let others = || game.reached.iter().filter(|other| other.0 != tiles);
        let sizes =
            |theirs: &BTreeSet<i64>| [theirs.len(), (ours & theirs).len(), (ours | theirs).len()].map(|n| n as i64);

        let frame = Selection::complements(&game.dataset, &backwards(tiles)).unwrap().top(top).collect().unwrap();
        let expected = others().map(|(hand, set)| ((hand.clone(), sizes(set)[0]), sizes(set)[2]));
        let expected = expected.sorted_by_key(|row| -row.1).take(top).collect_vec();
        assert_eq!(scored(&frame).into_iter().zip(integers(&frame, "together")).collect_vec(), expected);

        let frame = Selection::similar(&game.dataset, &backwards(tiles)).unwrap().top(top).collect().unwrap();
        let expected = others().map(|(hand, set)| {
            let [count, shared, together] = sizes(set);
            ((hand.clone(), count), shared, if together == 0 { 1.0 } else { shared as f64 / together as f64 })
        });
        let expected = expected.sorted_by(|a, b| b.2.total_cmp(&a.2)).take(top).collect_vec();
        let shares = frame.column("similarity").unwrap().f64().unwrap().into_no_null_iter();
        assert_eq!(itertools::izip!(scored(&frame), integers(&frame, "shared"), shares).collect_vec(), expected);
    }
}

#[test]
fn the_frontier_is_the_hands_that_no_other_outdoes() {
    // Several blocks of sets, and a range too wide to be indexed whole.
    let large = [rules("1-19", 3, "1-200"), rules("1-9,150,160,170,180", 3, "1-40000")];
    let large = large.into_iter().map(|rules| Game::new(&rules, Keep::Bitmaps));
    for game in random_games(600, 20).map(|(game, _)| game).chain(large) {
        let is_outdone = |ours: &BTreeSet<i64>| {
            game.reached.values().any(|theirs| theirs.len() > ours.len() && theirs.is_superset(ours))
        };
        let frame = Selection::frontier(&game.dataset).collect().unwrap();
        assert_eq!(scored(&frame), game.ranked(|_, targets| !is_outdone(targets)));
    }
}

fn has_cover(sets: &[&BTreeSet<i64>], left: &BTreeSet<i64>, picks: usize) -> bool {
    let Some(target) = left.iter().min_by_key(|target| sets.iter().filter(|set| set.contains(target)).count()) else {
        return true;
    };
    picks > 0 && sets.iter().any(|set| set.contains(target) && has_cover(sets, &(left - set), picks - 1))
}

/// Checks the cover's rows, and gives its size and its lower bound.
fn checked_cover(game: &Game) -> (usize, usize) {
    let cover = cover(&game.dataset, Budget::default()).unwrap();
    let mut left = game.reached.values().cloned().concat();
    for (hand, added) in hands(&cover.frame).iter().zip(integers(&cover.frame, "added")) {
        assert!(added > 0 && added as usize == (&left & &game.reached[hand]).len());
        left = &left - &game.reached[hand];
    }
    assert!(left.is_empty());
    assert!(integers(&cover.frame, "pick").into_iter().eq(1..=cover.frame.height() as i64));
    (cover.frame.height(), cover.lower_bound)
}

#[test]
fn a_small_game_gets_a_least_cover_and_its_proof() {
    let mut sizes = BTreeSet::new();
    for seed in 0..40 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let low = random.random_range(1..40);
        let targets = format!("{low}-{}", low + random.random_range(0..30));
        let game = Game::new(&rules(&format!("1-{}", random.random_range(3..9)), 3, &targets), Keep::Bitmaps);
        let (sets, all) = (game.reached.values().collect_vec(), game.reached.values().cloned().concat());
        let least = (0..).find(|&picks| has_cover(&sets, &all, picks)).unwrap();
        assert_eq!(checked_cover(&game), (least, least), "{}", game.dataset.rules());
        sizes.insert(least);
    }
    assert!(sizes.contains(&0) && sizes.len() > 6, "{sizes:?}");
}

#[test]
fn a_large_cover_beats_the_greedy_one() {
    let game = Game::new(&rules("1-20", 3, "1-1500"), Keep::Bitmaps);
    let (mut left, mut greedy) = (game.reached.values().cloned().concat(), 0);
    while !left.is_empty() {
        let best = game.reached.values().max_by_key(|set| set.iter().filter(|target| left.contains(target)).count());
        (left, greedy) = (&left - best.unwrap(), greedy + 1);
    }
    let (size, lower_bound) = checked_cover(&game);
    assert!(lower_bound <= size && size < greedy && 10 * lower_bound > 9 * size, "{lower_bound} {size} {greedy}");
}
