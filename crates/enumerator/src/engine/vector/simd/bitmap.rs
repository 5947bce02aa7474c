//! One step applied to every value of a bitmap at once.
//!
//! Adding is a shift, subtracting from a number reverses the bits, and multiplying and dividing are byte shuffles.

use super::bytes::{BLOCK, WIDEST, load, or_mask};
use super::strides::{DivideTables, MultiplyTables};
use arrow_buffer::bit_iterator::BitIndexIterator;
use fearless_simd::prelude::*;

pub use super::strides::MAX_STRIDE;

/// The zero bytes on either side of a [`Bitmap`], so that a block and a byte may hang over an end.
pub const MARGIN: usize = BLOCK + WIDEST;

/// From this stride up, a byte holds one multiple at most, and the narrowest vector holds a block's whole source.
const SPARSE_STRIDE: usize = 9;

/// A set of small values to read: bit `v` stands for `v`, and bit 0 is clear.
#[derive(Clone, Copy)]
pub struct Bitmap<'a> {
    with_margins: &'a [u8],
}

impl<'a> Bitmap<'a> {
    /// Wraps bytes that have [`MARGIN`] zeros at each end.
    #[inline(always)]
    pub fn new(with_margins: &'a [u8]) -> Self {
        Self { with_margins }
    }

    /// The bytes between the margins.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.with_margins[MARGIN..self.with_margins.len() - MARGIN]
    }

    /// The values up to `high`, ascending.
    #[inline(always)]
    pub fn values(self, high: i64) -> impl Iterator<Item = i64> {
        BitIndexIterator::new(self.bytes(), 0, (8 * self.len()).min(high + 1) as usize).map(|bit| bit as i64)
    }

    #[inline(always)]
    fn len(self) -> i64 {
        (self.with_margins.len() - 2 * MARGIN) as i64
    }

    /// The chosen bytes of the two vectors at `byte`.
    #[inline(always)]
    fn pick<S: Simd>(self, simd: S, byte: i64, choices: S::u8s) -> S::u8s {
        let pair = &self.with_margins[byte as usize + MARGIN..][..2 * S::u8s::LEN];
        load(simd, pair, 0).concat_swizzle_dyn(load(simd, pair, S::u8s::LEN), choices)
    }

    /// The block that starts at any bit, however far outside.
    #[inline(always)]
    fn block(self, bit: i64) -> Shifted<'a> {
        let last = self.with_margins.len() - BLOCK - 1;
        // Below the start, the place wraps. Either way it is then in the last margin.
        let bytes = &self.with_margins[(((bit >> 3) + MARGIN as i64) as usize).min(last)..][..=BLOCK];
        Shifted { bytes, bit: bit as u32 % 8 }
    }
}

/// A block that need not start on a byte.
struct Shifted<'a> {
    bytes: &'a [u8],
    bit: u32,
}

impl Shifted<'_> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> S::u8s {
        let (low, high): (S::u64s, S::u64s) =
            (load(simd, self.bytes, at).bitcast(), load(simd, self.bytes, at + 1).bitcast());
        (low >> self.bit | high << (8 - self.bit)).to_bytes()
    }
}

/// A stretch of a bitmap to write: whole blocks, from the value `start`, which is a multiple of 8.
pub struct Window<'a> {
    /// The bitmap.
    pub bytes: &'a mut [u8],
    /// The value of its first bit.
    pub start: i64,
}

impl Window<'_> {
    /// The first value past the window.
    #[inline(always)]
    pub fn end(&self) -> i64 {
        self.start + 8 * self.bytes.len() as i64
    }

    /// Takes out every value above `high`, which is not below the start.
    pub fn clear_above(&mut self, high: i64) {
        let bit = (high - self.start) as usize;
        if let Some((last, later)) = self.bytes.get_mut(bit / 8..).and_then(<[u8]>::split_first_mut) {
            *last &= u8::MAX >> (7 - bit % 8);
            later.fill(0);
        }
    }

    /// Adds `value`, which is within the window.
    #[inline(always)]
    fn set(&mut self, value: i64) {
        let bit = (value - self.start) as usize;
        self.bytes[bit / 8] |= 1 << (bit % 8);
    }

    /// Adds `v + offset` for each `v` in `source`.
    #[inline(always)]
    pub fn shift<S: Simd>(&mut self, simd: S, source: Bitmap, offset: i64) {
        for (first, block) in self.blocks(offset, offset + 8 * source.len()) {
            let moved = source.block(first - offset);
            or(
                simd,
                block,
                #[inline(always)]
                |at| moved.load(simd, at),
            );
        }
    }

    /// Adds `v + term` and `v - term` for each `v` in `source`, and `term - v` if that is wanted.
    #[inline(always)]
    pub fn add_and_subtract<S: Simd>(&mut self, simd: S, source: Bitmap, term: i64, reflects: bool) {
        self.combine::<S, true>(simd, source, term, reflects);
    }

    #[inline(always)]
    fn combine<S: Simd, const ADDS: bool>(&mut self, simd: S, source: Bitmap, term: i64, reflects: bool) {
        for (first, block) in self.blocks(term - 8 * source.len(), term + 8 * source.len()) {
            let differences = source.block(first + term);
            let (adds, reflects) = (ADDS && term < first + 8 * BLOCK as i64, reflects && term > first);
            let (sums, backwards) = (source.block(first - term), source.block(term - first + 1 - 8 * BLOCK as i64));
            or(
                simd,
                block,
                #[inline(always)]
                |at| {
                    let mut bits = differences.load(simd, at);
                    if adds {
                        bits |= sums.load(simd, at);
                    }
                    if reflects {
                        bits |= backwards.load(simd, BLOCK - S::u8s::LEN - at).reverse().reverse_bits();
                    }
                    bits
                },
            );
        }
    }

    /// Adds `|v - term|` for each `v` in `source`.
    #[inline(always)]
    pub fn subtract<S: Simd>(&mut self, simd: S, source: Bitmap, term: i64) {
        self.combine::<S, false>(simd, source, term, true);
    }

    /// Adds `v * factor` for each `v` in `source`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, source: Bitmap, factor: i64) {
        if factor == 1 {
            return self.shift(simd, source, 0);
        }
        if factor > MAX_STRIDE as i64 {
            for value in source.values((self.end() - 1) / factor) {
                if value * factor >= self.start {
                    self.set(value * factor);
                }
            }
            return;
        }
        let stride = factor as usize;
        let tables = MultiplyTables::by(stride);
        let first_byte = (self.start >> 3) as usize;
        let (mut from, mut phase) = if first_byte == 0 { (0, 0) } else { (first_byte / stride, first_byte % stride) };
        for block in self.bytes.as_chunks_mut().0 {
            if from as i64 >= source.len() {
                break;
            }
            let (bytes, offset) = (&source.with_margins[MARGIN + from..][..=MARGIN - 1], phase % MAX_STRIDE);
            if stride >= SPARSE_STRIDE {
                or(
                    simd,
                    block,
                    #[inline(always)]
                    |at| tables.multiples(simd, load(simd, bytes, 0), offset + at, 0, 0..1),
                );
            } else {
                or(
                    simd,
                    block,
                    #[inline(always)]
                    |at| {
                        let first = if at == 0 { 0 } else { tables.sources[offset + at] % BLOCK as u8 };
                        // Two passes serve all but the least strides, and cost less than a guess between one and two.
                        let bytes = load(simd, bytes, first.into());
                        let multiples = tables.multiples(simd, bytes, offset + at, first, 0..2);
                        if stride < 4 {
                            multiples | tables.multiples(simd, bytes, offset + at, first, 2..4)
                        } else {
                            multiples
                        }
                    },
                );
            }
            let wraps = usize::from(phase + tables.step.1 >= stride);
            (from, phase) = (from + tables.step.0 + wraps, phase + tables.step.1 - wraps * stride);
        }
    }

    /// Adds `v / divisor` for each `v` in `source` that is a multiple.
    #[inline(always)]
    pub fn divide<S: Simd>(&mut self, simd: S, source: Bitmap, divisor: i64) {
        if divisor > MAX_STRIDE as i64 {
            for quotient in self.start..self.end().min((8 * source.len() + divisor - 1) / divisor) {
                let (from, to) = ((quotient * divisor) as usize, (quotient - self.start) as usize);
                self.bytes[to / 8] |= (source.bytes()[from / 8] >> (from % 8) & 1) << (to % 8);
            }
            return;
        }
        let (lanes, zero) = (S::u8s::LEN as i64, S::u8s::splat(simd, 0));
        let tables = DivideTables::by(divisor as usize, S::u8s::LEN);
        let sources = load(simd, &tables.sources, 0);
        let (mut from, step) = ((self.start >> 3).saturating_mul(divisor), lanes / 8 * divisor);
        let Some((first_test, later_tests)) = tables.passes.split_first() else { return };
        let first_test = load(simd, first_test, 0);
        for output in self.bytes.chunks_exact_mut(S::u8s::LEN / 8) {
            if from >= source.len() {
                break;
            }
            let (mut found, mut pair) = (source.pick(simd, from, sources) & first_test, from);
            for test in later_tests {
                pair += 2 * lanes;
                found |= source.pick(simd, pair.min(source.len()), sources) & load(simd, test, 0);
            }
            or_mask(output, found.simd_ne(zero).to_bitmask());
            from += step;
        }
    }

    /// The blocks that hold any value from `low` up to `end`, each with its first value.
    #[inline(always)]
    fn blocks(&mut self, low: i64, end: i64) -> impl Iterator<Item = (i64, &mut [u8; BLOCK])> {
        let (start, bits, blocks) = (self.start, 8 * BLOCK, self.bytes.as_chunks_mut().0);
        let end = ((end - start).max(0) as usize).div_ceil(bits).min(blocks.len());
        let first = ((low - start).max(0) as usize / bits).min(end);
        blocks[first..end]
            .iter_mut()
            .enumerate()
            .map(move |(nth, block)| (start + ((first + nth) * bits) as i64, block))
    }
}

/// Adds to a block the bits that `vector` gives for each place in it.
#[inline(always)]
fn or<S: Simd>(simd: S, block: &mut [u8; BLOCK], vector: impl Fn(usize) -> S::u8s) {
    for nth in 0..BLOCK / S::u8s::LEN {
        let output = &mut block[nth * S::u8s::LEN..][..S::u8s::LEN];
        (S::u8s::from_slice(simd, output) | vector(nth * S::u8s::LEN)).store_slice(output);
    }
}
