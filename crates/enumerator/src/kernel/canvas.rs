//! Where the results of steps go: windows of bits for the small ones, and a list for the rest.

use super::bits::{Window, load, or_mask};
use super::buffer::{Aligned, Buffer, Span};
use super::queue::Queue;
use super::steps::{Step, Sweep};
use super::value::{Lanes, Value, splat};
use fearless_simd::prelude::*;
use std::ops::Range;

/// How many results wait before their bits are set. More would leave the first-level cache; fewer, more short loops.
const PENDING: usize = 2048;

/// The most bits of windows that may be set by way of a byte each. Those bytes should fit the first-level cache.
const MOST_FLAGS: usize = 1 << 14;

/// The lists that a canvas works in, kept from one to the next.
#[derive(Default)]
pub struct Lists<V: Value> {
    queues: Box<[Queue<V>; Step::ALL.len()]>,
    /// Results, as places of bits.
    pending: Buffer<V>,
    sifted: Buffer<V>,
    /// A byte for each bit of a small window; zero between uses.
    flags: Aligned<u8>,
    /// The results past the window, unordered and with repeats.
    pub tail: Buffer<V>,
    /// A tail that is longer than this has stopped growing, and is incomplete.
    pub tail_limit: usize,
}

/// Collects results in one of several like windows, which may gain other true results than those wanted.
pub struct Canvas<'a, S: Simd, V: Value> {
    /// The vector level.
    pub simd: S,
    /// The results wanted in a window. None is below 1.
    pub near: Span,
    /// The results wanted in the tail, which are past the window. There is then one window, which starts at zero.
    pub far: Option<Span>,
    /// Where results wait, and the tail.
    pub lists: &'a mut Lists<V>,
    /// The lists that steps read.
    table: &'a [V],
    windows: Window<'a>,
    /// The bytes of the window in use.
    aim: Range<usize>,
}

impl<'a, S: Simd, V: Value> Canvas<'a, S, V> {
    /// A canvas with no tail, aimed at all of `windows` as one.
    #[inline(always)]
    pub fn new(simd: S, table: &'a [V], windows: Window<'a>, near: Span, lists: &'a mut Lists<V>) -> Self {
        Self { simd, table, near, far: None, lists, aim: 0..windows.bytes.len(), windows }
    }

    /// Sends the steps that follow to the `nth` window of `bytes` bytes.
    #[inline(always)]
    pub fn aim(&mut self, nth: usize, bytes: usize) {
        self.aim = nth * bytes..(nth + 1) * bytes;
    }

    /// The window in use.
    #[inline(always)]
    pub fn window(&mut self) -> Window<'_> {
        Window { bytes: &mut self.windows.bytes[self.aim.clone()], start: self.windows.start }
    }

    /// All the results wanted, and those between.
    #[inline(always)]
    pub fn span(&self) -> Span {
        Span { low: self.near.low, high: self.far.unwrap_or(self.near).high }
    }

    /// Queues a step on each of some vectors of the table, with one operand.
    #[inline(always)]
    pub fn queue_vectors(&mut self, step: Step, vectors: Range<usize>, operand: i64) {
        let (simd, lanes, count) = (self.simd, Lanes::<S, V>::LEN, vectors.len());
        if count > lanes {
            return self.sweep(step, vectors, operand);
        }
        let ascending = Lanes::<S, V>::from_fn(
            simd,
            #[inline(always)]
            |lane| V::of(lane as i64),
        );
        self.queue(step, ascending + V::of(vectors.start as i64), splat::<S, V>(simd, operand), count);
    }

    /// Does a step on many vectors at once.
    #[inline(never)]
    fn sweep(&mut self, step: Step, vectors: Range<usize>, operand: i64) {
        let (simd, span, lanes) = (self.simd, self.span(), Lanes::<S, V>::LEN);
        for values in self.table[vectors.start * lanes..vectors.end * lanes].chunks(PENDING) {
            let (mut jobs, pending) = (Sweep::new(values, operand, self.offset()), &mut self.lists.pending);
            simd.vectorize(
                #[inline(always)]
                move || step.run(simd, &mut jobs, &mut pending.sieve(simd, span, 2 * values.len()), span.high),
            );
            self.set_bits_if_many();
        }
    }

    #[inline(always)]
    fn offset(&self) -> i64 {
        8 * self.aim.start as i64 - self.windows.start
    }

    /// Queues a step for each of the first `count` lanes: a vector of the table, and an operand.
    #[inline(always)]
    pub fn queue(&mut self, step: Step, vectors: Lanes<S, V>, operands: Lanes<S, V>, count: usize) {
        let offsets = splat::<S, V>(self.simd, self.offset());
        if self.lists.queues[step as usize].push::<S>([vectors, operands, offsets], count) {
            self.run(step);
        }
    }

    /// Has the steps that follow read another table.
    pub fn switch_table(&mut self, table: &'a [V]) {
        self.run_all();
        self.table = table;
    }

    /// Does all that is queued, and sets its bits. Call it before reading a window or the tail.
    pub fn settle(&mut self) {
        self.run_all();
        self.set_bits();
    }

    fn run_all(&mut self) {
        for step in Step::ALL {
            if self.lists.queues[step as usize].len() > 0 {
                self.run(step);
            }
        }
    }

    #[inline(never)]
    fn run(&mut self, step: Step) {
        let (simd, span, table, Lists { queues, pending, .. }) = (self.simd, self.span(), self.table, &mut *self.lists);
        let queue = &mut queues[step as usize];
        simd.vectorize(
            #[inline(always)]
            move || {
                let mut sieve = pending.sieve(simd, span, 2 * queue.len() * Lanes::<S, V>::LEN);
                step.run(simd, &mut queue.drain(table), &mut sieve, span.high);
            },
        );
        self.set_bits_if_many();
    }

    #[inline(always)]
    fn set_bits_if_many(&mut self) {
        if self.lists.pending.len() > PENDING {
            self.set_bits();
        }
    }

    #[inline(always)]
    fn set_bits(&mut self) {
        set_bits(self.simd, self.windows.bytes, self.far, self.lists);
    }
}

#[inline(never)]
fn set_bits<S: Simd, V: Value>(simd: S, bytes: &mut [u8], far: Option<Span>, lists: &mut Lists<V>) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let Lists { pending, sifted, flags, tail, tail_limit, .. } = lists;
            if tail.len() > *tail_limit {
                return pending.clear();
            }
            let within = Span { low: 0, high: 8 * bytes.len() as i64 - 1 };
            let places = if let Some(far) = far {
                let lines = pending.lines();
                sifted.clear();
                let (mut near, mut far) = (sifted.sieve(simd, within, lines.len()), tail.sieve(simd, far, lines.len()));
                for values in lines.chunks_exact(Lanes::<S, V>::LEN) {
                    near.offer(Lanes::<S, V>::from_slice(simd, values));
                    far.offer(Lanes::<S, V>::from_slice(simd, values));
                }
                drop(near);
                sifted.values()
            } else if bytes.len() == 2 * S::u8s::LEN {
                // Most results are known already. Where two vectors hold the window, those go a vector at a time.
                let (first, second, lines) = (load(simd, bytes, 0), load(simd, bytes, S::u8s::LEN), pending.lines());
                sifted.clear();
                let mut fresh = sifted.sieve(simd, within, lines.len());
                for places in lines.chunks_exact(Lanes::<S, V>::LEN) {
                    let places = Lanes::<S, V>::from_slice(simd, places);
                    let found = first.concat_swizzle_dyn(second, (places >> 3).to_bytes() & (bytes.len() - 1) as u8);
                    let known = Lanes::<S, V>::from_bytes(found) >> (places & V::of(7));
                    fresh.offer(places | known << (V::WIDTH - 1));
                }
                drop(fresh);
                sifted.values()
            } else {
                pending.values()
            };
            scatter(simd, places, bytes, flags);
            pending.clear();
        },
    );
}

/// Sets the bits at `places`. Neighbouring places would wait for each other's word, so many go by way of bytes.
#[inline(always)]
fn scatter<S: Simd, V: Value>(simd: S, places: &[V], bytes: &mut [u8], flags: &mut Aligned<u8>) {
    let bits = 8 * bytes.len();
    if bits > MOST_FLAGS || places.len() < 2 * bits / S::u8s::LEN {
        let words = bytes.as_chunks_mut().0;
        for place in places.iter().map(|place| place.get() as usize) {
            words[place / 32] = (u32::from_le_bytes(words[place / 32]) | 1 << (place % 32)).to_le_bytes();
        }
        return;
    }
    if flags.is_empty() {
        flags.resize(MOST_FLAGS);
    }
    let (flags, zero) = (&mut flags[..MOST_FLAGS], S::u8s::splat(simd, 0));
    places.iter().for_each(|place| flags[place.get() as usize % MOST_FLAGS] = 1);
    for (output, flags) in bytes.chunks_exact_mut(S::u8s::LEN / 8).zip(flags.chunks_exact_mut(S::u8s::LEN)) {
        or_mask(output, load(simd, flags, 0).simd_ne(zero).to_bitmask());
        zero.store_slice(flags);
    }
}
