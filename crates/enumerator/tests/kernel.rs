//! The enumerator against the plain oracle, on seeded random rules.

use itertools::Itertools;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use reachmap_enumerator::enumerate::{self, Batch, EnumerateError, Plan, VectorLevel};
use reachmap_enumerator::memory::Memory;
use reachmap_enumerator::operators::Operator;
use reachmap_enumerator::oracle;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, Rules, TargetRange, Tile, Use};
use std::ops::RangeInclusive;

const PLENTY: Memory = Memory::from_bytes(4 << 30);

fn rules(pool: &str, hand_size: usize, targets: &str, usage: Use) -> Rules {
    let arithmetic = Arithmetic { usage, ..Default::default() };
    Rules::new(pool.parse().unwrap(), hand_size, vec![], targets.parse().unwrap(), arithmetic).unwrap()
}

/// A pool a little larger than a hand, with repeats, 1s, zeros and tiles of many sizes.
fn random_rules(random: &mut ChaCha8Rng, hand_size: usize, spare_tiles: usize, scales: &[Tile]) -> Rules {
    let numbers = *[Numbers::Natural, Numbers::Whole, Numbers::Integer].choose(random).unwrap();
    let (least, scale) = (Tile::from(numbers == Numbers::Natural), *scales.choose(random).unwrap());
    let tiles = (0..hand_size + random.random_range(0..=spare_tiles)).map(|_| {
        let most = if random.random_bool(0.6) { scale } else { scale.min(6) };
        random.random_range(least..=most)
    });
    let tiles = tiles.collect_vec();
    let low = match random.random_range(0..6) {
        0 => 0,
        1 => -random.random_range(1..700),
        2 => tiles.sample(random, 3).fold(1, |product: Tile, tile| product.saturating_mul(*tile)).min(1 << 59) * 9 / 10,
        3 => (tiles.choose(random).unwrap() - 40).max(0),
        _ => random.random_range(1..1500),
    };
    let widest = *[1, 70, 1100, 1100, 12_000, 300_000].choose(random).unwrap();
    let (low, high) = match (low, low + random.random_range(0..widest)) {
        (low, high) if numbers == Numbers::Integer && random.random_bool(0.6) => (-high, -low),
        ends => ends,
    };
    let targets = TargetRange::new(low, high).unwrap();
    let mut arithmetic =
        Arithmetic { usage: *[Use::All, Use::Any].choose(random).unwrap(), numbers, ..Default::default() };
    if random.random_bool(0.4) {
        arithmetic.ops = (0..3).map(|_| Operator::ALL[random.random_range(0..4)]).collect();
    }
    if random.random_bool(0.3) {
        let size = high.max(-low).max(1);
        let caps = [random.random_range(1..=scale), (size - 20).max(1), size * 3 / 2, 5000];
        arithmetic.max_value = caps.choose(random).unwrap().to_string().parse().ok();
    }
    Rules::new(tiles.iter().join(",").parse().unwrap(), hand_size, vec![], targets, arithmetic).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn plain_hands(rules: &Rules) -> Vec<Vec<Tile>> {
    let hands = rules.pool().as_written().combinations(rules.hand_size()).sorted().dedup();
    hands.filter(|hand| rules.quotas().iter().all(|quota| quota.admits(hand))).collect()
}

fn assert_agrees_with_oracle(rules: &Rules, rows: &Batch, every: usize) {
    let (targets, hands) = (rules.targets(), rows.tiles.chunks(rules.hand_size()).collect_vec());
    hands.par_iter().enumerate().step_by(every).for_each(|(row, hand)| {
        let bitmap = &rows.bitmaps[row * targets.bitmap_bytes()..][..targets.bitmap_bytes()];
        let expected = oracle::reach(&Hand::new(hand.to_vec()).unwrap(), targets, rules.arithmetic());
        let wrong = || targets.iter().find(|&at| targets.is_reached(bitmap, at) != targets.is_reached(&expected, at));
        assert!(bitmap == expected, "{hand:?} is wrong at {:?} under {rules}", wrong());
        assert_eq!(rows.counts[row], targets.reached(bitmap).count() as i64, "{hand:?} under {rules}");
    });
}

fn check_random_rules(cases: u64, hand_sizes: RangeInclusive<usize>, spare_tiles: usize, scales: &[Tile]) {
    for (hand_size, seed) in hand_sizes.cartesian_product(0..cases) {
        let rules =
            random_rules(&mut ChaCha8Rng::seed_from_u64(seed << 8 | hand_size as u64), hand_size, spare_tiles, scales);
        let mut by_level =
            VectorLevel::available().into_iter().zip([1, 2, 5].into_iter().cycle().skip(seed as usize % 3));
        let rows = |(level, threads)| on_threads(threads, || enumerate::rows_at(level, &rules, PLENTY).unwrap());
        let first = rows(by_level.next().unwrap());
        assert_eq!(first.tiles.chunks(hand_size).sorted().collect_vec(), plain_hands(&rules), "{rules}");
        assert_agrees_with_oracle(&rules, &first, 1);
        for (level, threads) in by_level {
            assert!(rows((level, threads)) == first, "{level} on {threads} threads differs under {rules}");
        }
    }
}

#[test]
fn hands_of_up_to_five_tiles_agree_with_the_oracle() {
    check_random_rules(200, 1..=5, 3, &[3, 12, 12, 100, 1000, 1_000_000, 1_000_000_000_000]);
}

#[test]
fn hands_of_six_tiles_agree_with_the_oracle() {
    check_random_rules(200, 6..=6, 2, &[3, 12, 25, 100, 200, 3000, 1_000_000]);
}

#[test]
fn hands_of_seven_tiles_agree_with_the_oracle() {
    check_random_rules(40, 7..=7, 1, &[3, 12, 30, 100, 5000]);
}

#[test]
fn hands_of_eight_and_nine_small_tiles_agree_with_the_oracle() {
    check_random_rules(12, 8..=9, 1, &[2, 4, 9]);
}

#[test]
fn six_tiles_near_a_million_are_exact() {
    for (targets, usage) in
        [("1-3000", Use::All), ("999000-1001000", Use::Any), ("999989990000-999990100000", Use::All)]
    {
        let rules = rules("999995-1000000", 6, targets, usage);
        let rows = enumerate::rows(&rules, PLENTY).unwrap();
        assert!(rows.counts[0] > 0, "{rules}");
        assert_agrees_with_oracle(&rules, &rows, 1);
    }
}

#[test]
fn hands_too_wide_for_the_kernel_join_the_others_in_order() {
    let rules = rules("1-6,999999999998-1000000000000", 5, "1-2000000", Use::Any);
    assert_agrees_with_oracle(&rules, &enumerate::rows(&rules, PLENTY).unwrap(), 1);
}

#[test]
fn hands_that_the_partial_pass_leaves_unfinished_are_finished_exactly() {
    let rules = rules("1-4x2,9,25,50,75", 7, "1-400", Use::Any);
    let rows = enumerate::rows(&rules, PLENTY).unwrap();
    assert!(rows.counts.contains(&400) && rows.counts.iter().any(|&count| count < 400));
    assert_agrees_with_oracle(&rules, &rows, 7);
}

#[test]
fn a_negative_target_needs_a_subtraction_or_a_zero() {
    for (pool, hand_size, targets, usage) in [
        ("0-3,1,7,25,50", 6, "-300..200", Use::All),
        ("1-4,4,9,25,50,75", 6, "-999..999", Use::Any),
        ("0-4,4,9,25,50", 7, "-120..90", Use::Any),
    ] {
        let arithmetic = Arithmetic { usage, numbers: Numbers::Integer, ..Default::default() };
        let rules = Rules::new(pool.parse().unwrap(), hand_size, vec![], targets.parse().unwrap(), arithmetic).unwrap();
        assert_agrees_with_oracle(&rules, &enumerate::rows(&rules, PLENTY).unwrap(), 1);
    }
}

#[test]
fn memory_and_threads_change_no_row() {
    let rules = rules("1-7x2,20,33,47,60,90", 6, "95-4200", Use::All);
    let plan = Plan::new(&rules).unwrap();
    assert!(plan.parts() > 4);
    let roomy = enumerate::rows(&rules, PLENTY).unwrap();
    assert_agrees_with_oracle(&rules, &roomy, 97);
    for threads in [1, 3] {
        on_threads(threads, || {
            let needed = plan.check(Memory::from_bytes(1)).unwrap_err().needed.unwrap();
            let rows_bytes = size_of_val(&roomy.tiles[..]) + size_of_val(&roomy.counts[..]) + roomy.bitmaps.len();
            let needed = Memory::from_bytes(needed.bytes() + rows_bytes as u64);
            for extra in [0, 300_000, 2_000_000] {
                assert!(enumerate::rows(&rules, Memory::from_bytes(needed.bytes() + extra)).unwrap() == roomy);
            }
        });
    }
}

#[test]
fn parts_hold_each_hand_within_the_quotas_once() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    for _ in 0..40 {
        let quota = |_| {
            let (count, tile) = (random.random_range(0..3), random.random_range(1..14));
            format!("{count}-{}:{tile}-{}", count + random.random_range(0..3), tile + random.random_range(0..9))
                .parse()
                .unwrap()
        };
        let quotas = (0..2).map(quota).collect_vec();
        let rules =
            Rules::new("1-5x3,6-12,40".parse().unwrap(), 4, quotas, "1-40000".parse().unwrap(), Default::default())
                .unwrap();
        let expected = plain_hands(&rules);
        let plan = match Plan::new(&rules) {
            Err(EnumerateError::NoHands { .. }) if expected.is_empty() => continue,
            plan => plan.unwrap(),
        };
        let rows = enumerate::rows(&rules, PLENTY).unwrap();
        assert_eq!(rows.tiles.chunks(4).sorted().collect_vec(), expected, "{rules}");
        let parts = (0..plan.parts()).flat_map(|part| std::iter::repeat_n(part, plan.hands_in(part) as usize));
        assert_eq!(rows.tiles.chunks(4).map(|hand| plan.part_of(hand)).collect_vec(), parts.collect_vec(), "{rules}");
    }
}

#[test]
fn a_run_that_could_never_end_is_refused() {
    let refusal = Plan::new(&rules("1-1000000", 12, "1-999", Use::Any)).unwrap_err();
    assert!(matches!(refusal, EnumerateError::TooManyHands { .. }), "{refusal}");
    let refusal =
        enumerate::rows(&rules("101-112", 12, "1-1000000000", Use::All), Memory::from_bytes(1 << 30)).unwrap_err();
    assert!(matches!(refusal, EnumerateError::Memory(_)), "{refusal}");
}
