use itertools::{Itertools, iproduct};
use num_rational::BigRational;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reachmap_analysis::riddles::rendezvous::{Exact, Landing, Schedule, first_overlap};

type Point = [i64; 2];

/// A landing from each trooper's start and waking, all in `1/parts`.
fn landing(troopers: &[(Point, i64)], parts: i64) -> Landing {
    let table = |([x, y], wakes): &(Point, i64)| {
        format!("[[trooper]]\nx = '{x}/{parts}'\ny = '{y}/{parts}'\nwakes = '{wakes}/{parts}'\n")
    };
    Landing::parse(&troopers.iter().map(table).join("")).unwrap()
}

/// Few places and times, so that many troopers share them.
fn crowded(count: usize, side: i64, random: &mut ChaCha8Rng) -> Vec<(Point, i64)> {
    (0..count).map(|_| ([(); 2].map(|()| random.random_range(0..side)), random.random_range(-2..6))).collect()
}

/// Steps a clock until all are awake and standing still at the start of one who woke last.
fn plain_cycles(troopers: &[(Point, i64)], hour: i64) -> (i64, Point) {
    // For each tick of a trooper's lap: where it is, and whether it stays there during the tick.
    let mut laps: Vec<Vec<(Point, bool)>> = vec![Vec::new(); troopers.len()];
    let state = |laps: &[Vec<(Point, bool)>], trooper: usize, time: i64| match (troopers[trooper], &laps[trooper]) {
        ((start, wakes), lap) if lap.is_empty() || time < wakes => (start, false),
        ((_, wakes), lap) => lap[(time - wakes) as usize % lap.len()],
    };
    for trooper in (0..troopers.len()).sorted_by_key(|&trooper| troopers[trooper].1) {
        let (start, wakes) = troopers[trooper];
        let dots = (0..troopers.len()).map(|other| state(&laps, other, wakes).0).collect_vec();
        let candidates = iproduct!(&dots, &dots).map(|(a, b)| [start[0] + a[0] - b[0], start[1] + a[1] - b[1]]);
        let (mut at, lap) = (start, &mut laps[trooper]);
        for stop in candidates.filter(|&stop| stop != start).sorted().dedup().chain([start]) {
            while let Some(axis) = (0..2).find(|&axis| at[axis] != stop[axis]) {
                lap.push((at, false));
                at[axis] += (stop[axis] - at[axis]).signum();
            }
            lap.extend((0..hour).map(|_| (at, true)));
        }
        let length =
            (1..).map(|power| [2, 3, 5, 7i64][trooper].pow(power) * hour).find(|&ticks| ticks >= lap.len() as i64);
        lap.resize(length.unwrap() as usize, (start, true));
    }
    let last = troopers.iter().map(|trooper| trooper.1).max().unwrap();
    let met = |time: i64| {
        let point = state(&laps, 0, time).0;
        let is_together = (0..troopers.len()).all(|trooper| state(&laps, trooper, time) == (point, true));
        (is_together && troopers.contains(&(point, last))).then_some((time, point))
    };
    (last..).find_map(met).unwrap()
}

#[test]
fn cycles_meet_when_a_stepped_clock_says() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for case in 0..240 {
        let (count, hour) = (1 + case % 4, 1 + case as i64 / 4 % 3);
        let troopers = crowded(count, if count == 4 { 2 } else { 4 }, &mut random);
        let (time, point) = plain_cycles(&troopers, hour);
        let cycles = landing(&troopers, hour).cycles().unwrap();
        let exact = |ticks: i64| Exact(BigRational::new(ticks.into(), hour.into()));
        assert_eq!((cycles.time, cycles.point), (exact(time), point.map(exact)), "{troopers:?} in 1/{hour}");
    }
}

#[test]
fn every_random_landing_meets_by_cycles_and_shares_one_hour_a_period() {
    for (count, seed) in iproduct!(1..=12, 0..4) {
        let landing = Landing::random(count, seed).unwrap();
        let cycles = landing.cycles().unwrap();
        let last = landing.troopers().iter().max_set_by_key(|trooper| &trooper.wakes);
        assert!(last.iter().any(|trooper| trooper.start == cycles.point));
        for lap in &cycles.laps {
            let since = &cycles.time.0 - &lap.waits.first;
            assert!(lap.waits.first <= cycles.time.0 && since % &lap.waits.lap < lap.waits.hours);
            assert!(lap.stops <= 1 + count * (count - 1));
        }
        let shared = cycles.shared_stops().unwrap();
        assert_eq!(Exact(shared.iter().map(|(_, hours)| &hours.0).sum()), Exact::from(1));
        assert!(cycles.time <= shared[0].0);
    }
}

#[test]
fn an_overlap_is_the_first_that_a_stepped_clock_finds_whatever_the_laps() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let halves = |halves: i64| BigRational::new(halves.into(), 2.into());
    for _ in 0..300 {
        let laps = [random.random_range(2..14), random.random_range(2..14), 53];
        let waits = laps.map(|lap: i64| (random.random_range(0..40), if lap > 7 { 2 + lap % 5 } else { 2 }, lap));
        let holds = |&time: &i64| {
            waits.iter().all(|&(first, length, lap)| time >= first && (time - first) % (2 * lap) < length)
        };
        let expected = (0..40 + 2 * laps.iter().product::<i64>()).find(holds);
        let schedules =
            waits.map(|(first, length, lap)| Schedule { first: halves(first), hours: halves(length), lap: lap.into() });
        assert_eq!(first_overlap(&schedules, &halves(0)).unwrap(), expected.map(halves), "{waits:?}");
    }
}

/// The least of a convex function on `low..high`, by ternary search.
fn least(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..60 {
        let third = (high - low) / 3.0;
        if function(low + third) < function(high - third) { high -= third } else { low += third }
    }
    function(low)
}

#[test]
fn the_median_strategy_meets_at_the_median_of_the_first_snapshot() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for case in 0..400 {
        let side = [3, 6, 100][case % 3];
        let troopers = crowded(3 + case % 8, side, &mut random);
        let starts = troopers.iter().map(|trooper| trooper.0).sorted().collect_vec();
        let Ok(meeting) = landing(&troopers, 1).median().meeting else {
            let is_flat =
                |(a, b, c): (&Point, &Point, &Point)| (b[0] - a[0]) * (c[1] - a[1]) == (b[1] - a[1]) * (c[0] - a[0]);
            assert!(starts.len() % 2 == 0 && starts.iter().tuple_combinations().all(is_flat), "{troopers:?}");
            continue;
        };
        let distance = |start: &Point, x: f64, y: f64| (start[0] as f64 - x).hypot(start[1] as f64 - y);
        let total = |x, y| starts.iter().map(|start| distance(start, x, y)).sum::<f64>();
        let [x, y] = meeting.point;
        assert!(
            total(x, y) < least(0.0, side as f64, |x| least(0.0, side as f64, |y| total(x, y))) + 1e-7,
            "{troopers:?}"
        );
        let time = troopers.iter().map(|(start, wakes)| *wakes as f64 + distance(start, x, y)).fold(f64::MIN, f64::max);
        assert!((meeting.time - time).abs() < 1e-6, "{troopers:?}");
    }
}

#[test]
fn every_random_landing_of_three_or_more_meets_by_the_median() {
    for (count, seed) in iproduct!((3..=12).chain([40]), 0..100) {
        let meeting = Landing::random(count, seed).unwrap().median().meeting;
        assert!(meeting.is_ok(), "{count} troopers, seed {seed}: {meeting:?}");
    }
}

#[test]
fn troopers_on_one_line_meet_unless_the_middle_two_differ() {
    let on_line = |places: &[i64]| {
        let troopers = places.iter().zip(0..).map(|(&place, wakes)| ([place, 3 * place], wakes)).collect_vec();
        landing(&troopers, 7).median().meeting.map(|meeting| (meeting.point[0] * 7.0).round())
    };
    assert_eq!(on_line(&[0, 1, 5, 20, 400]), Ok(5.0));
    assert_eq!(on_line(&[9, 2, 2, 0]), Ok(2.0));
    assert_eq!(on_line(&[4, 4]), Ok(4.0));
    assert!(on_line(&[0, 1]).unwrap_err().contains("not unique"));
    assert!(on_line(&[0, 1, 5, 20]).unwrap_err().contains("not unique"));
}

#[test]
fn the_construction_is_the_median_only_without_a_wide_angle() {
    for (apex, agrees) in [(9, true), (3, true), (2, false), (1, false), (-5, true)] {
        let landing = landing(&[([-4, 0], 0), ([4, 0], 0), ([0, apex], 4)], 1);
        let median = landing.median().meeting.unwrap().point;
        assert_eq!(landing.fermat().unwrap().meeting.is_ok_and(|meeting| meeting.point == median), agrees, "{apex}");
    }
}

#[test]
fn exact_numbers_read_back_as_they_print() {
    for (text, printed) in [("13/3", "13/3"), ("25/2", "12.5"), ("-0.050", "-0.05"), ("1.5/3", "0.5"), ("8/4", "2")] {
        let number: Exact = text.parse().unwrap();
        assert_eq!(number.to_string(), printed);
        assert_eq!(printed.parse(), Ok(number));
    }
    assert!(["1/0", "", ".", "1.-5", "NaN", "10000000000000000"].iter().all(|text| text.parse::<Exact>().is_err()));
}

#[test]
fn a_bad_prime_is_refused_with_its_line_and_a_missing_one_is_the_least_free() {
    let with = |primes: [&str; 3]| {
        Landing::parse(&primes.map(|prime| format!("[[trooper]]\nx=0\ny=0.1\nwakes=0\n{prime}\n")).join(""))
    };
    let primes = with(["", "prime=2", ""]).unwrap().troopers().iter().map(|trooper| trooper.prime).collect_vec();
    assert_eq!(primes, [3, 2, 5]);
    assert!(with(["prime=3", "prime=3", ""]).unwrap_err().to_string().starts_with("line 10: the prime 3 is repeated"));
    for bad in ["prime=9", "prime=1", "prime=-2"] {
        assert!(with([bad, "", ""]).unwrap_err().to_string().starts_with("line 5: "));
    }
}
