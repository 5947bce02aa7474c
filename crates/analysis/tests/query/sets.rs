use super::*;
use rand::seq::IteratorRandom;
use reachmap_analysis::query::{HandFilter, Selection, diff, draft, rank};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::TargetRange;

#[test]
fn a_rank_is_one_plus_the_number_of_better_hands() {
    for (game, mut random) in random_games(0, 10) {
        let expected = game.ranked(|_, _| true);
        let top = random.random_range(0..2 * expected.len());
        let frame = rank(&game.dataset, top).unwrap();
        assert_eq!(scored(&frame), expected[..top.min(expected.len())]);
        for (count, rank) in integers(&frame, "count").into_iter().zip(integers(&frame, "rank")) {
            assert_eq!(rank, 1 + expected.iter().filter(|row| row.1 > count).count() as i64);
        }
    }
}

#[test]
fn ranks_carry_on_from_one_frame_to_the_next() {
    let dir = tempfile::tempdir().unwrap();
    Job::new(rules("1-400", 2, "1-500")).run(dir.path(), &|_| ()).unwrap();
    let frame = rank(&Dataset::open(dir.path()).unwrap(), usize::MAX).unwrap();
    let counts = integers(&frame, "count");
    assert_eq!(counts.len(), 79800);
    let expected = counts.iter().map(|count| 1 + counts.partition_point(|better| better > count) as i64);
    assert_eq!(integers(&frame, "rank"), expected.collect_vec());
}

#[test]
fn set_queries_agree_with_sets() {
    for (game, mut random) in random_games(100, 20) {
        let mut draw = || game.reached.iter().choose(&mut random).unwrap();
        let ((tiles, ours), (second, seconds), (third, thirds)) = (draw(), draw(), draw());
        let (dataset, hand) = (&game.dataset, backwards(tiles));
        let supersets = Selection::supersets(dataset, &hand).unwrap().collect().unwrap();
        assert_eq!(scored(&supersets), game.ranked(|_, theirs| theirs.is_superset(ours)));
        let subsets = Selection::subsets(dataset, &hand).unwrap().collect().unwrap();
        assert_eq!(scored(&subsets), game.ranked(|_, theirs| theirs.is_subset(ours)));
        let only_ours = diff(dataset, &hand, &[backwards(second), backwards(third)], Budget::default()).unwrap();
        assert_eq!(integers(&only_ours, "target"), Vec::from_iter(&(ours - seconds) - thirds));
    }
}

#[test]
fn a_filter_keeps_the_hands_that_meet_every_condition() {
    let mut hands_found = 0;
    for (game, mut random) in random_games(200, 10) {
        let rules = game.dataset.rules();
        for _ in 0..10 {
            let mut targets = || rules.targets().iter().sample(&mut random, 2).split_off(1);
            let (reach, miss) = (targets(), targets());
            let lone = |targets: &[i64]| targets.iter().map(|&at| TargetRange::new(at, at).unwrap()).collect();
            let tiles = random.random_range(0..3);
            let with = rules.pool().as_written().sample(&mut random, tiles);
            let without = rules.pool().as_written().sample(&mut random, 1);
            let (most, below) = (random.random_range(0..4), random.random_range(1..12));
            let copies = |tiles: &[i64], tile| tiles.iter().filter(|&other| other == tile).count();
            let expected = game.ranked(|hand, targets| {
                reach.iter().all(|target| targets.contains(target))
                    && !miss.iter().any(|target| targets.contains(target))
                    && with.iter().all(|tile| copies(hand, tile) >= copies(&with, tile))
                    && !without.iter().any(|tile| hand.contains(tile))
                    && hand.iter().filter(|&&tile| tile <= below).count() <= most
            });
            let quotas = vec![format!("0-{most}:1-{below}").parse().unwrap()];
            let filter = HandFilter { reach: lone(&reach), miss: lone(&miss), with, without, quotas };
            assert_eq!(scored(&Selection::filter(&game.dataset, &filter).unwrap().collect().unwrap()), expected);
            hands_found += expected.len();
        }
    }
    assert!(hands_found > 20, "the filters should not all be empty");
}

type Branch = Vec<(Vec<i64>, i64)>;

fn plain_draft(game: &Game, pool: &[i64], picks: Branch, branches: &mut Vec<Branch>, limit: usize) {
    let take = |hand: &[i64]| {
        hand.iter().try_fold(pool.to_vec(), |mut left, tile| {
            left.remove(left.iter().position(|other| other == tile)?);
            Some(left)
        })
    };
    let best = game.ranked(|hand, _| take(hand).is_some()).into_iter().max_set_by_key(|row| row.1);
    if best.is_empty() {
        branches.push(picks.clone());
    }
    for pick in best {
        if branches.len() < limit {
            plain_draft(game, &take(&pick.0).unwrap(), [picks.clone(), vec![pick]].concat(), branches, limit);
        }
    }
}

#[test]
fn a_draft_takes_the_best_hand_left_and_branches_at_ties() {
    for (game, mut random) in random_games(300, 20) {
        let (limit, mut branches) = (random.random_range(1..30), Vec::new());
        plain_draft(&game, &game.dataset.rules().pool().as_written().collect_vec(), vec![], &mut branches, limit + 1);
        let draft = draft(&game.dataset, limit, Budget::default()).unwrap();
        assert_eq!(draft.is_complete, branches.len() <= limit);
        branches.truncate(limit);
        assert_eq!(scored(&draft.frame), branches.concat());
        let places =
            (1..).zip(&branches).flat_map(|(branch, picks)| (1..=picks.len() as i64).map(move |pick| (branch, pick)));
        assert!(integers(&draft.frame, "branch").into_iter().zip(integers(&draft.frame, "pick")).eq(places));
    }
}

#[test]
fn keeping_less_changes_no_answer_and_says_what_is_lacking() {
    let rules = rules("1-12", 3, "1-60");
    let [bitmaps, counts, summary] = [Keep::Bitmaps, Keep::Counts, Keep::Summary].map(|keep| Game::new(&rules, keep));
    assert_eq!(rank(&counts.dataset, 500).unwrap(), rank(&bitmaps.dataset, 500).unwrap());
    assert_eq!(rank(&summary.dataset, 100).unwrap(), rank(&bitmaps.dataset, 100).unwrap());
    assert_eq!(
        draft(&counts.dataset, 9, Budget::default()).unwrap().frame,
        draft(&bitmaps.dataset, 9, Budget::default()).unwrap().frame
    );

    let hand = backwards(&[1, 2, 3]);
    assert!(rank(&summary.dataset, 101).unwrap_err().to_string().contains("the best 100 hands"));
    assert!(draft(&summary.dataset, 1, Budget::default()).unwrap_err().to_string().contains("no counts"));
    assert!(diff(&counts.dataset, &hand, &[], Budget::default()).unwrap_err().to_string().contains("no bitmaps"));
    let reach = HandFilter { reach: vec!["5".parse().unwrap()], ..HandFilter::default() };
    let refusal = Selection::filter(&counts.dataset, &reach).and_then(|selection| selection.collect()).unwrap_err();
    assert!(refusal.to_string().contains("no bitmaps"));
}
