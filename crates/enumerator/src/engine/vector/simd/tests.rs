//! Each vector primitive against a scalar version, at every level that this CPU has.

use super::bitmap::{Bitmap, MARGIN, Window};
use super::buffer::{Aligned, Buffer, Span};
use super::bytes::BLOCK;
use super::level::{VectorLevel, VectorTask};
use super::queue::Queue;
use super::set_bits::{keep_unset, set_bits};
use super::steps::{LongJob, Step};
use super::value::{LINE, Lanes, Value, splat};
use arrow_buffer::bit_iterator::BitIndexIterator;
use arrow_buffer::bit_util::set_bit;
use fearless_simd::prelude::*;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeSet;
use std::io::{self, Write};

/// Defines a test that runs `$check` at each vector level, for each seed.
macro_rules! law {
    ($name:ident, $check:ident $(::<$value:ty>)?) => {
        #[test]
        fn $name() {
            struct Check;
            impl VectorTask for Check {
                type Output = ();

                fn run<S: Simd>(self, simd: S) {
                    (0..400).for_each(|seed| $check::<S, $($value)?>(simd, &mut ChaCha8Rng::seed_from_u64(seed)));
                }
            }
            VectorLevel::available().into_iter().for_each(|level| level.run(Check));
            for level in VectorLevel::unavailable() {
                // Written directly, since the test harness hides what a passing test prints.
                writeln!(io::stderr(), "SKIPPED {} at {level}: this CPU lacks it", stringify!($name)).unwrap();
            }
        }
    };
}

law!(steps_on_a_bitmap_are_the_steps_on_its_values, check_bitmap_steps);
law!(steps_on_a_32_bit_list_are_the_steps_on_its_values, check_list_steps::<u32>);
law!(steps_on_a_64_bit_list_are_the_steps_on_its_values, check_list_steps::<u64>);
law!(the_bits_of_32_bit_places_are_set_and_no_others, check_setting_bits::<u32>);
law!(the_bits_of_64_bit_places_are_set_and_no_others, check_setting_bits::<u64>);

/// A number from 1 to `most` whose length in bits is evenly spread.
fn any_size(random: &mut ChaCha8Rng, most: i64) -> i64 {
    let bits = random.random_range(0..=most.ilog2());
    random.random_range(1 << bits..=most.min((2 << bits) - 1))
}

fn ones(bytes: &[u8], start: i64) -> BTreeSet<i64> {
    BitIndexIterator::new(bytes, 0, 8 * bytes.len()).map(|bit| start + bit as i64).collect()
}

fn check_bitmap_steps<S: Simd>(simd: S, random: &mut ChaCha8Rng) {
    let source_bytes = 8 * random.random_range(1..200);
    let count = any_size(random, 3000);
    let values = (0..count).map(|_| random.random_range(1..8 * source_bytes as i64)).collect_vec();
    let mut with_margins = vec![0; source_bytes + 2 * MARGIN];
    values.iter().for_each(|&value| set_bit(&mut with_margins[MARGIN..], value as usize));
    let source = Bitmap::new(&with_margins);
    let start = if random.random_bool(0.5) { 0 } else { 8 * any_size(random, 4000) };
    let (window_bytes, operand) = (BLOCK * random.random_range(1..6), any_size(random, 20_000));
    let small = random.random_range(1..150);

    let check = |name: &str, vector: &dyn Fn(&mut Window), scalar: &dyn Fn(i64) -> Vec<i64>| {
        let mut bytes = vec![0; window_bytes];
        let mut window = Window { bytes: &mut bytes, start };
        vector(&mut window);
        let within = start..window.end();
        let expected = values.iter().flat_map(|&value| scalar(value)).filter(|result| within.contains(result));
        assert_eq!(ones(&bytes, start), expected.collect(), "{name} with {operand} or {small}, from {start}");
    };
    check("shift", &|window| window.shift(simd, source, operand), &|v| vec![v + operand]);
    check("shift down", &|window| window.shift(simd, source, -operand), &|v| vec![v - operand]);
    for reflects in [false, true] {
        let scalar = |v| [v + operand, v - operand, operand - v][..2 + usize::from(reflects)].to_vec();
        check("add and subtract", &|window| window.add_and_subtract(simd, source, operand, reflects), &scalar);
    }
    check("subtract", &|window| window.subtract(simd, source, operand), &|v| vec![(v - operand).abs()]);
    for by in [small, operand] {
        check("multiply", &|window| window.multiply(simd, source, by), &|v| vec![v * by]);
        check("divide", &|window| window.divide(simd, source, by), &|v| Vec::from_iter((v % by == 0).then(|| v / by)));
    }
}

fn scalar_step(step: Step, value: i64, operand: i64) -> Vec<i64> {
    let quotient = |a: i64, b: i64| (a % b == 0).then(|| a / b);
    match step {
        Step::AddAndSubtract => vec![value + operand, (value - operand).abs()],
        Step::Add => vec![value + operand],
        Step::Subtract => vec![(value - operand).abs()],
        Step::Multiply => Vec::from_iter(value.checked_mul(operand)),
        Step::Divide => Vec::from_iter(quotient(value, operand)),
        Step::DivideEitherWay => Vec::from_iter(quotient(value.max(operand), value.min(operand))),
    }
}

/// The list is padded, and rich in multiples and divisors of the operand. It goes through a queue and as a long job.
fn check_list_steps<S: Simd, V: Value>(simd: S, random: &mut ChaCha8Rng) {
    let (a, b) = (any_size(random, V::LIMIT.isqrt()), any_size(random, V::LIMIT.isqrt()));
    let operand = if random.random_bool(0.5) { a } else { a * b };
    let mut values = vec![a, b, operand, V::LIMIT];
    for _ in 0..random.random_range(0..40) {
        values.extend([any_size(random, V::LIMIT), operand * any_size(random, V::LIMIT / operand)]);
    }
    let mut table = values.iter().map(|&value| V::of(value)).collect_vec();
    table.resize(table.len().next_multiple_of(LINE), V::PADDING);
    let high = any_size(random, V::LIMIT);
    let (span, offset) = (Span { low: any_size(random, high), high }, random.random_range(0..32));

    for step in Step::ALL {
        let results = values.iter().flat_map(|&value| scalar_step(step, value, operand));
        let wanted = results.filter(|result| (span.low..=span.high).contains(result));
        let expected = wanted.map(|result| V::of(result + offset)).sorted().collect_vec();
        let (mut long, mut queued, mut queue) = (Buffer::<V>::default(), Buffer::<V>::default(), Queue::default());
        let most = 2 * table.len();
        step.run(simd, &mut LongJob::new(&table, operand, offset), &mut long.filter(simd, span, most), high);
        for vector in 0..table.len() / Lanes::<S, V>::LEN {
            queue.push::<S>([vector as i64, operand, offset].map(|number| splat::<S, V>(simd, number)), 1);
        }
        step.run(simd, &mut queue.drain(&table), &mut queued.filter(simd, span, most), high);
        for mut found in [long, queued] {
            found.values().sort();
            assert!(found.values() == expected, "{step:?} with {operand} on {values:?}, up to {high}");
        }
    }
}

fn check_setting_bits<S: Simd, V: Value>(simd: S, random: &mut ChaCha8Rng) {
    let mut flags = Aligned::default();
    for len in [2 * S::u8s::LEN, BLOCK * any_size(random, 40) as usize] {
        let mut bytes = vec![0; len];
        let mut expected = BTreeSet::new();
        for _ in 0..2 {
            let mut places = Buffer::default();
            (0..any_size(random, 3000)).for_each(|_| places.push(V::of(random.random_range(0..8 * len as i64))));
            if len == 2 * S::u8s::LEN {
                let mut unset = Buffer::default();
                keep_unset(simd, &mut places, &bytes, &mut unset);
                assert!(unset.values().iter().eq(places.values().iter().filter(|at| !expected.contains(&at.get()))));
            }
            set_bits(simd, places.values(), &mut bytes, &mut flags);
            expected.extend(places.values().iter().map(|place| place.get()));
            assert_eq!(ones(&bytes, 0), expected);
        }
    }
}
