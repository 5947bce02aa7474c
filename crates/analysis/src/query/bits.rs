//! Whole bitmaps, a word or a vector at a time.

use reachmap_enumerator::enumerate::VectorLevel;
use std::sync::LazyLock;

/// Runs `work` with the CPU's vector and bit-counting instructions. Mark it, and what it calls, `#[inline(always)]`.
#[inline]
pub(super) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    // Every level gives the same answers, so a level that this CPU lacks is no reason to refuse a question.
    static LEVEL: LazyLock<VectorLevel> =
        LazyLock::new(|| VectorLevel::from_env().unwrap_or_else(|_| VectorLevel::available()[0]));
    LEVEL.vectorize(work)
}

/// One bit of a bitmap: 0 or 1.
#[inline(always)]
pub(super) fn bit(bitmap: &[u8], at: usize) -> u8 {
    bitmap[at / 8] >> (at % 8) & 1
}

/// The 64 bits from bit `64 * at` on, with zeros past the end.
#[inline(always)]
pub(super) fn word(bitmap: &[u8], at: usize) -> u64 {
    let rest = bitmap.get(8 * at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The places of the bits that are set in some words, ascending.
#[inline(always)]
pub(super) fn ones_in(mut words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    let (mut bits, mut end) = (0u64, 0);
    std::iter::from_fn(move || {
        while bits == 0 {
            (bits, end) = (words.next()?, end + 64);
        }
        let place = end - 64 + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(place)
    })
}

/// The places of a bitmap's set bits, ascending.
pub(super) fn ones(bitmap: &[u8]) -> impl Iterator<Item = usize> {
    ones_in((0..bitmap.len().div_ceil(8)).map(|at| word(bitmap, at)))
}

/// The number of bits that are set in both of two equally long bitmaps.
pub(super) fn shared(ours: &[u8], theirs: &[u8]) -> i64 {
    vectorized(
        #[inline(always)]
        || {
            let count = |both: u64| i64::from(both.count_ones());
            let (whole, last) = (ours.as_chunks().0.iter().zip(theirs.as_chunks().0), ours.len() / 8);
            let whole = whole.map(|(&ours, &theirs)| count(u64::from_le_bytes(ours) & u64::from_le_bytes(theirs)));
            whole.sum::<i64>() + count(word(ours, last) & word(theirs, last))
        },
    )
}

/// Whether `offending` finds no bit in any pair of bytes. Blocks let it use vectors and still stop early.
#[inline(always)]
pub(super) fn has_none(ours: &[u8], theirs: &[u8], offending: impl Fn(u8, u8) -> u8) -> bool {
    let mut blocks = ours.chunks(64).zip(theirs.chunks(64));
    blocks.all(|(ours, theirs)| ours.iter().zip(theirs).fold(0, |found, (&a, &b)| found | offending(a, b)) == 0)
}

/// Replaces each byte of `ours` by what `operation` makes of it and the same byte of `theirs`.
pub(super) fn combine(ours: &mut [u8], theirs: &[u8], operation: impl Fn(u8, u8) -> u8) {
    ours.iter_mut().zip(theirs).for_each(|(ours, &theirs)| *ours = operation(*ours, theirs));
}

/// Fills `copy` with `bits` bits of a bitmap, from `first_bit` on, and pads its last byte with zeros.
pub(super) fn copy_bits(copy: &mut [u8], bitmap: &[u8], first_bit: usize, bits: usize) {
    let (bytes, shift) = (&bitmap[first_bit / 8..], first_bit % 8);
    copy.copy_from_slice(&bytes[..copy.len()]);
    if shift > 0 {
        copy.iter_mut().for_each(|byte| *byte >>= shift);
        combine(copy, &bytes[1..], |low, next| low | next << (8 - shift));
    }
    if let Some(last) = copy.get_mut(bits / 8) {
        *last &= (1 << (bits % 8)) - 1;
    }
}
