//! The windows in which a region's hands gather their targets.

use super::sign::Sign;
use super::simd::buffer::Span;
use super::simd::bytes::{BLOCK, block_bytes, load};
use super::simd::pages::{prefetch, touched_memory};
use crate::engine::room::OutOfRoom;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use memmap2::MmapMut;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// One window for each hand, in the order of their numbers.
pub struct Windows {
    memory: MmapMut,
    ids: Range<u32>,
    layout: WindowLayout,
}

/// Where the targets lie in a hand's window.
#[derive(Clone, Copy)]
pub struct WindowLayout {
    /// The sign of its targets. The rest is about their sizes.
    pub sign: Sign,
    /// The value of the first bit.
    pub start: i64,
    /// The length.
    pub bytes: usize,
    pub targets: Span,
    /// The bits of the first and last blocks that are not targets.
    spare: [[u8; BLOCK]; 2],
}

impl WindowLayout {
    /// The layout for the targets of one sign.
    pub fn new((sign, targets): (Sign, Span)) -> Self {
        let bytes = Self::bytes_for(targets);
        // A window that starts at zero is simpler to multiply into.
        let start = if targets.high < 8 * bytes as i64 { 0 } else { targets.low & !7 };
        let spare = [0, bytes - BLOCK].map(|first_byte| {
            let mut spare = [0; BLOCK];
            for bit in 0..8 * BLOCK {
                let value = start + (8 * first_byte + bit) as i64;
                spare[bit / 8] |= u8::from(!(targets.low..=targets.high).contains(&value)) << (bit % 8);
            }
            spare
        });
        Self { sign, start, bytes, targets, spare }
    }

    /// The length of a window for these targets.
    pub fn bytes_for(targets: Span) -> usize {
        block_bytes(targets.high + 1 - (targets.low & !7))
    }

    /// Whether a window has every target.
    #[simd]
    pub fn is_full<S: Simd>(&self, simd: S, window: &[u8]) -> bool {
        self.missing(simd, window).is_none()
    }

    /// The targets from the least that a window lacks, unless it is full.
    #[inline(always)]
    pub fn missing<S: Simd>(&self, simd: S, window: &[u8]) -> Option<Span> {
        let last = self.bytes - BLOCK;
        for at in (0..self.bytes / S::u8s::LEN).map(|nth| nth * S::u8s::LEN) {
            let mut bits = load(simd, window, at);
            if at >= last {
                bits |= load(simd, &self.spare[1], at - last);
            } else if at < BLOCK {
                bits |= load(simd, &self.spare[0], at);
            }
            let gaps = bits.simd_ne(u8::MAX).to_bitmask();
            if gaps != 0 {
                let low = self.start + 8 * (at as i64 + i64::from(gaps.trailing_zeros()));
                return Some(Span { low: low.max(self.targets.low), ..self.targets });
            }
        }
        None
    }

    /// Clears the bits of a window that are not targets.
    #[inline(always)]
    pub fn trim(&self, window: &mut [u8]) {
        for (first_byte, spare) in [0, self.bytes - BLOCK].into_iter().zip(&self.spare) {
            window[first_byte..][..BLOCK].iter_mut().zip(spare).for_each(|(byte, spare)| *byte &= !spare);
        }
    }
}

impl Windows {
    /// Empty windows for the hands with these numbers.
    #[inline(never)]
    pub fn new(ids: Range<u32>, layout: WindowLayout) -> Result<Self, OutOfRoom> {
        let bytes = ids.len() * layout.bytes;
        Ok(Self { memory: touched_memory(bytes).map_err(|_| OutOfRoom)?, ids, layout })
    }

    /// Copies one hand's window, and expects the next few hands' to be wanted soon.
    #[inline(always)]
    pub fn copy<S: Simd>(&self, simd: S, id: u32, copy: &mut [u8]) {
        let window = &self.memory[(id - self.ids.start) as usize * self.layout.bytes..][..self.layout.bytes];
        prefetch(simd, window.as_ptr().addr() + 2 * window.len(), window.len());
        copy.copy_from_slice(window);
    }

    /// Lends the windows to many threads at once.
    pub fn share(&mut self) -> SharedWindows<'_> {
        // Neighbours share a lock, so that the locks in use stay in the cache, but threads seldom meet at one.
        let shift = (self.ids.len() / (256 * rayon::current_num_threads())).clamp(1, 64).ilog2();
        let address = self.memory.as_ptr().addr();
        let stripes = self.memory.chunks_mut(self.layout.bytes << shift).map(Mutex::new).collect();
        SharedWindows { stripes, shift, address, first_id: self.ids.start, layout: &self.layout }
    }
}

/// Windows that any thread may write to.
pub struct SharedWindows<'a> {
    stripes: Vec<Mutex<&'a mut [u8]>>,
    shift: u32,
    address: usize,
    first_id: u32,
    pub layout: &'a WindowLayout,
}

impl SharedWindows<'_> {
    /// Starts to bring a hand's window into the cache.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S, id: u32) {
        prefetch(simd, self.address + (id - self.first_id) as usize * self.layout.bytes, self.layout.bytes);
    }

    /// Whether a hand has every target of this sign.
    pub fn is_full<S: Simd>(&self, simd: S, id: u32) -> bool {
        self.with(id, |window| self.layout.is_full(simd, window))
    }

    /// Adds to the window of each hand in `ids` the bits of the next window in `bits`.
    #[simd]
    pub fn merge<S: Simd>(&self, simd: S, ids: impl Iterator<Item = u32>, bits: &[u8]) {
        for (id, bits) in ids.zip(bits.chunks_exact(self.layout.bytes)) {
            self.with(
                id,
                #[inline(always)]
                |window| {
                    for (old, new) in window.chunks_exact_mut(S::u8s::LEN).zip(bits.chunks_exact(S::u8s::LEN)) {
                        (load(simd, old, 0) | load(simd, new, 0)).store_slice(old);
                    }
                },
            );
        }
    }

    /// Lends one hand's window, while no other thread has it.
    #[inline(always)]
    pub fn with<T>(&self, id: u32, visit: impl FnOnce(&mut [u8]) -> T) -> T {
        let nth = (id - self.first_id) as usize;
        let mut stripe = self.stripes[nth >> self.shift].lock().unwrap_or_else(PoisonError::into_inner);
        visit(&mut stripe[(nth & ((1 << self.shift) - 1)) * self.layout.bytes..][..self.layout.bytes])
    }
}
