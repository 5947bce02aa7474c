//! The windows in which a region's hands gather their targets.

use super::TooLarge;
use super::bits::load;
use super::buffer::Span;
use super::limits::Limits;
use super::pages::{prefetch, touched_memory};
use super::strides::PANE;
use fearless_simd::prelude::*;
use memmap2::MmapMut;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// One window for each hand, in the order of their numbers.
pub struct Windows {
    memory: MmapMut,
    ids: Range<u32>,
    shape: Shape,
}

/// Where the targets lie in a hand's window.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The value of the first bit.
    pub start: i64,
    /// The length.
    pub bytes: usize,
    targets: Span,
    /// The bits of the first and last panes that are not targets.
    spare: [[u8; PANE]; 2],
}

impl Shape {
    /// The shape that these limits call for.
    pub fn new(limits: &Limits) -> Self {
        let spare = [0, limits.window_bytes - PANE].map(|first_byte| {
            let mut spare = [0; PANE];
            for bit in 0..8 * PANE {
                let value = limits.window_start + (8 * first_byte + bit) as i64;
                spare[bit / 8] |= u8::from(!(limits.low..=limits.high).contains(&value)) << (bit % 8);
            }
            spare
        });
        Self { start: limits.window_start, bytes: limits.window_bytes, targets: limits.span(), spare }
    }

    /// The targets from the least that a window lacks, unless it is full.
    #[inline(always)]
    pub fn missing<S: Simd>(&self, simd: S, window: &[u8]) -> Option<Span> {
        let last = self.bytes - PANE;
        for at in (0..self.bytes / S::u8s::LEN).map(|nth| nth * S::u8s::LEN) {
            let mut bits = load(simd, window, at);
            if at >= last {
                bits |= load(simd, &self.spare[1], at - last);
            } else if at < PANE {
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
        for (first_byte, spare) in [0, self.bytes - PANE].into_iter().zip(&self.spare) {
            window[first_byte..][..PANE].iter_mut().zip(spare).for_each(|(byte, spare)| *byte &= !spare);
        }
    }
}

impl Windows {
    /// Empty windows for the hands with these numbers.
    pub fn new(ids: Range<u32>, shape: Shape) -> Result<Self, TooLarge> {
        let bytes = ids.len() * shape.bytes;
        Ok(Self { memory: touched_memory(bytes)?, ids, shape })
    }

    /// Copies one hand's window, and expects the next few hands' to be wanted soon.
    #[inline(always)]
    pub fn copy<S: Simd>(&self, simd: S, id: u32, copy: &mut [u8]) {
        let window = &self.memory[(id - self.ids.start) as usize * self.shape.bytes..][..self.shape.bytes];
        prefetch(simd, window.as_ptr().addr() + 2 * window.len(), window.len());
        copy.copy_from_slice(window);
    }

    /// Lends the windows to many threads at once.
    pub fn share(&mut self) -> Shared<'_> {
        // Neighbours share a lock, so that the locks in use stay in the cache, but threads seldom meet at one.
        let shift = (self.ids.len() / (256 * rayon::current_num_threads())).clamp(1, 64).ilog2();
        let address = self.memory.as_ptr().addr();
        let stripes = self.memory.chunks_mut(self.shape.bytes << shift).map(Mutex::new).collect();
        Shared { stripes, shift, address, first_id: self.ids.start, shape: &self.shape }
    }
}

/// Windows that any thread may paint.
pub struct Shared<'a> {
    stripes: Vec<Mutex<&'a mut [u8]>>,
    shift: u32,
    address: usize,
    first_id: u32,
    shape: &'a Shape,
}

impl Shared<'_> {
    /// Starts to bring a hand's window into the cache.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S, id: u32) {
        prefetch(simd, self.address + (id - self.first_id) as usize * self.shape.bytes, self.shape.bytes);
    }

    /// Whether a hand has every positive target.
    pub fn is_full<S: Simd>(&self, simd: S, id: u32) -> bool {
        simd.vectorize(
            #[inline(always)]
            || {
                self.with(
                    id,
                    #[inline(always)]
                    |window| self.shape.missing(simd, window).is_none(),
                )
            },
        )
    }

    /// Adds bits to a hand's window.
    #[inline(always)]
    pub fn merge<S: Simd>(&self, simd: S, id: u32, bits: &[u8]) {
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

    /// Lends one hand's window, while no other thread has it.
    #[inline(always)]
    pub fn with<T>(&self, id: u32, visit: impl FnOnce(&mut [u8]) -> T) -> T {
        let nth = (id - self.first_id) as usize;
        let mut stripe = self.stripes[nth >> self.shift].lock().unwrap_or_else(PoisonError::into_inner);
        visit(&mut stripe[(nth & ((1 << self.shift) - 1)) * self.shape.bytes..][..self.shape.bytes])
    }
}
