//! Where the results of steps go: a window of bits for the small ones, and a list for the rest.

use super::bits::Window;
use super::buffer::{Buffer, Sieve};
use super::value::{Lanes, Value};
use fearless_simd::prelude::*;

/// How many results wait before their bits are set. More would leave the first-level cache; fewer, more short loops.
const PENDING: usize = 2048;

/// The lists that a canvas works in, kept from one to the next.
#[derive(Default)]
pub struct Lists<V> {
    pending: Buffer<V>,
    within: Buffer<V>,
    /// The results past the window, unordered and with repeats.
    pub tail: Buffer<V>,
    /// Whether the tail outgrew its limit, and so is incomplete.
    pub overflowed: bool,
}

/// Collects the results from `low` to `high`. It may collect other true results too.
pub struct Canvas<'a, S: Simd, V: Value> {
    /// The vector level.
    pub simd: S,
    /// The bits.
    pub window: Window<'a>,
    /// The least result wanted: 1 or more, and within the window.
    pub low: i64,
    /// The greatest result wanted.
    pub high: i64,
    /// The least result wanted of those past the window.
    pub tail_low: i64,
    /// The most values that the tail may hold.
    pub tail_limit: usize,
    lists: &'a mut Lists<V>,
}

impl<'a, S: Simd, V: Value> Canvas<'a, S, V> {
    /// A canvas that adds to `window`, with an empty tail.
    #[inline(always)]
    pub fn new(simd: S, window: Window<'a>, low: i64, high: i64, lists: &'a mut Lists<V>) -> Self {
        lists.tail.clear();
        Self { simd, tail_low: window.end(), tail_limit: usize::MAX, window, low, high, lists }
    }

    /// Starts to take at most `most` results, none above `high`.
    #[inline(always)]
    pub fn sieve(&mut self, high: i64, most: usize) -> Sieve<'_, S, V> {
        if self.lists.pending.len() > PENDING {
            self.settle();
        }
        self.lists.pending.sieve(self.simd, self.low, high, most)
    }

    /// Adds `step` of each of `lines`, unless that is above `high`.
    #[inline(always)]
    pub fn paint(&mut self, lines: &[V], high: i64, step: impl Fn(Lanes<S, V>) -> Lanes<S, V>) {
        let simd = self.simd;
        for stretch in lines.chunks(PENDING) {
            let mut sieve = self.sieve(high, stretch.len());
            for values in stretch.chunks_exact(Lanes::<S, V>::LEN) {
                sieve.offer(step(Lanes::<S, V>::from_slice(simd, values)));
            }
        }
    }

    /// Moves the waiting results to the window and the tail. Call it before reading either.
    #[inline(never)]
    pub fn settle(&mut self) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let Lists { pending, within, tail, overflowed } = &mut *self.lists;
                let mut window = Window { bytes: self.window.bytes, start: self.window.start };
                let small = if self.high < window.end() {
                    pending.values()
                } else {
                    let lines = pending.lines();
                    within.clear();
                    let mut near = within.sieve(simd, self.low, window.end() - 1, lines.len());
                    let mut far = tail.sieve(simd, self.tail_low.min(self.high), self.high, lines.len());
                    for values in lines.chunks_exact(Lanes::<S, V>::LEN) {
                        let values = Lanes::<S, V>::from_slice(simd, values);
                        near.offer(values);
                        far.offer(values);
                    }
                    drop((near, far));
                    within.values()
                };
                for value in small {
                    window.set(value.get());
                }
                pending.clear();
                if tail.len() > self.tail_limit {
                    tail.clear();
                    *overflowed = true;
                }
            },
        );
    }
}
