//! One step applied to every value of a bitmap at once: shift, reflect, spread and gather.

use super::strides::{Gather, MAX_STRIDE, Spread, WIDEST};
use arrow_buffer::bit_iterator::BitIndexIterator;
use fearless_simd::prelude::*;

/// The zero bytes on either side of a [`Bits`], so that a pair of vectors may hang over an end.
pub const MARGIN: usize = 2 * WIDEST;

/// A set of small values to read: bit `v` stands for `v`, and bit 0 is clear.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    with_margins: &'a [u8],
}

impl<'a> Bits<'a> {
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

    #[inline(always)]
    fn load<S: Simd>(self, simd: S, byte: i64) -> S::u8s {
        load(simd, self.with_margins, (byte + MARGIN as i64) as usize)
    }

    /// The vector that starts `bit` bits into `byte`.
    #[inline(always)]
    fn load_shifted<S: Simd>(self, simd: S, byte: i64, bit: u32) -> S::u64s {
        let bytes = &self.with_margins[(byte + MARGIN as i64) as usize..][..=S::u8s::LEN];
        load(simd, bytes, 0).bitcast::<S::u64s>() >> bit | load(simd, bytes, 1).bitcast::<S::u64s>() << (8 - bit)
    }
}

/// A stretch of a bitmap to write: whole vectors, from the value `start`, which is a multiple of 8.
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

    /// Adds `value`, which is within the window.
    #[inline(always)]
    pub fn set(&mut self, value: i64) {
        let bit = (value - self.start) as usize;
        self.bytes[bit / 8] |= 1 << (bit % 8);
    }

    /// Adds `v + offset` for each `v` in `source`.
    #[inline(always)]
    pub fn shift<S: Simd>(&mut self, simd: S, source: Bits, offset: i64) {
        let lanes = S::u8s::LEN as i64;
        let first_bit = self.start - offset;
        let (byte, bit) = (first_bit >> 3, (first_bit & 7) as u32);
        let mut at = (-byte - 1).max(0) & -lanes;
        let end = (source.len() - byte).min(self.bytes.len() as i64);
        while at < end {
            self.or::<S>(simd, at, source.load_shifted(simd, byte + at, bit).to_bytes());
            at += lanes;
        }
    }

    /// Adds `minuend - v` for each `v` in `source`.
    #[inline(always)]
    pub fn reflect<S: Simd>(&mut self, simd: S, source: Bits, minuend: i64) {
        let lanes = S::u8s::LEN as i64;
        let first_bit = minuend - self.start + 1 - 8 * lanes;
        let (byte, bit) = (first_bit >> 3, (first_bit & 7) as u32);
        let mut at = (byte - source.len() + lanes).max(0) & -lanes;
        let end = (byte + lanes + 1).min(self.bytes.len() as i64);
        while at < end {
            let forwards: S::u8s = source.load_shifted(simd, byte - at, bit).to_bytes();
            self.or::<S>(simd, at, forwards.reverse().reverse_bits());
            at += lanes;
        }
    }

    /// Adds `v * factor` for each `v` in `source`. The factor is 2 or more.
    #[inline(always)]
    pub fn spread<S: Simd>(&mut self, simd: S, source: Bits, factor: i64) {
        if factor > MAX_STRIDE as i64 {
            for value in source.values((self.end() - 1) / factor) {
                if value * factor >= self.start {
                    self.set(value * factor);
                }
            }
            return;
        }
        let (stride, zero) = (factor as usize, S::u8s::splat(simd, 0));
        let tables = Spread::by(stride);
        let (periods, extra) = tables.steps[S::u8s::LEN / 32];
        let first_byte = (self.start >> 3) as usize;
        let (mut from, mut phase) = (first_byte / stride, first_byte % stride);
        let mut at = 0;
        while at < self.bytes.len() && (from as i64) < source.len() {
            let bytes = source.load(simd, from as i64).swizzle_dyn(load(simd, &tables.sources, phase));
            let mut multiples = zero;
            for (test, set) in &tables.passes {
                multiples |= (bytes & load(simd, test, phase)).simd_eq(zero).select(zero, load(simd, set, phase));
            }
            self.or::<S>(simd, at as i64, multiples);
            let wraps = usize::from(phase + extra >= stride);
            (from, phase, at) = (from + periods + wraps, phase + extra - wraps * stride, at + S::u8s::LEN);
        }
    }

    /// Adds `v / divisor` for each `v` in `source` that is a multiple. The divisor is 2 or more.
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, source: Bits, divisor: i64) {
        if divisor > MAX_STRIDE as i64 {
            for quotient in self.start..self.end().min((8 * source.len() + divisor - 1) / divisor) {
                let (from, to) = ((quotient * divisor) as usize, (quotient - self.start) as usize);
                self.bytes[to / 8] |= (source.bytes()[from / 8] >> (from % 8) & 1) << (to % 8);
            }
            return;
        }
        let (lanes, zero) = (S::u8s::LEN as i64, S::u8s::splat(simd, 0));
        let tables = Gather::by(divisor as usize, S::u8s::LEN);
        let sources = load(simd, &tables.sources, 0);
        let mut from = (self.start >> 3).saturating_mul(divisor);
        for output in self.bytes.chunks_exact_mut(S::u8s::LEN / 8) {
            if from >= source.len() {
                break;
            }
            let (mut found, mut pair) = (zero, from);
            for test in &tables.passes {
                let at = pair.min(source.len());
                let bytes = source.load(simd, at).concat_swizzle_dyn(source.load(simd, at + lanes), sources);
                found |= bytes & load(simd, test, 0);
                pair += 2 * lanes;
            }
            let mut word = [0; 8];
            word[..output.len()].copy_from_slice(output);
            let word = u64::from_le_bytes(word) | found.simd_ne(zero).to_bitmask();
            output.copy_from_slice(&word.to_le_bytes()[..output.len()]);
            from += lanes / 8 * divisor;
        }
    }

    #[inline(always)]
    fn or<S: Simd>(&mut self, simd: S, byte: i64, bits: S::u8s) {
        let output = &mut self.bytes[byte as usize..][..S::u8s::LEN];
        (S::u8s::from_slice(simd, output) | bits).store_slice(output);
    }
}

/// The vector at `bytes[at..]`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> S::u8s {
    S::u8s::from_slice(simd, &bytes[at..at + S::u8s::LEN])
}

/// The bytes of a window that holds `bits` bits.
pub fn window_bytes(bits: i64) -> usize {
    (bits as usize).div_ceil(8 * WIDEST) * WIDEST
}
