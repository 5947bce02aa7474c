//! The windows in which a region's hands gather their targets.

use super::TooLarge;
use super::bits::{Window, load};
use super::limits::Limits;
use super::strides::WIDEST;
use fearless_simd::{prelude::*, u8x64};
use memmap2::MmapMut;
use std::sync::{Mutex, PoisonError};

/// One window for each hand, in the order of their numbers.
pub struct Windows {
    memory: MmapMut,
    hands: usize,
    shape: Shape,
}

/// Where the targets lie in a hand's window.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The value of the first bit.
    pub start: i64,
    /// The length.
    pub bytes: usize,
    /// The bits of the first and last 64 bytes that are not targets.
    spare: [[u8; WIDEST]; 2],
}

impl Shape {
    /// The shape that these limits call for.
    pub fn new(limits: &Limits) -> Self {
        let spare = [0, limits.window_bytes - WIDEST].map(|first_byte| {
            let mut spare = [0; WIDEST];
            for bit in 0..8 * WIDEST {
                let value = limits.window_start + (8 * first_byte + bit) as i64;
                spare[bit / 8] |= u8::from(!(limits.low..=limits.high).contains(&value)) << (bit % 8);
            }
            spare
        });
        Self { start: limits.window_start, bytes: limits.window_bytes, spare }
    }

    /// Whether a window holds every positive target.
    #[inline(always)]
    pub fn is_full<S: Simd>(&self, simd: S, window: &[u8]) -> bool {
        let last = self.bytes - WIDEST;
        // From the top, where gaps are likeliest.
        for at in (0..self.bytes / S::u8s::LEN).rev().map(|nth| nth * S::u8s::LEN) {
            let mut bits = load(simd, window, at);
            if at >= last {
                bits |= load(simd, &self.spare[1], at - last);
            } else if at < WIDEST {
                bits |= load(simd, &self.spare[0], at);
            }
            if bits.simd_ne(u8::MAX).any_true() {
                return false;
            }
        }
        true
    }

    /// Clears the bits of a window that are not targets.
    #[inline(always)]
    pub fn trim<S: Simd>(&self, simd: S, window: &mut [u8]) {
        for (first_byte, spare) in [0, self.bytes - WIDEST].into_iter().zip(&self.spare) {
            let bytes = &mut window[first_byte..][..WIDEST];
            (u8x64::from_slice(simd, bytes) & !u8x64::from_slice(simd, spare)).store_slice(bytes);
        }
    }
}

impl Windows {
    /// Empty windows.
    pub fn new(hands: usize, shape: Shape) -> Result<Self, TooLarge> {
        let memory = MmapMut::map_anon(hands * shape.bytes).map_err(|_| TooLarge)?;
        // Huge pages are only faster, so a refusal is no failure.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, hands, shape })
    }

    /// One hand's window.
    #[inline(always)]
    pub fn get(&self, id: u32) -> &[u8] {
        &self.memory[id as usize * self.shape.bytes..][..self.shape.bytes]
    }

    /// Lends the windows to many threads at once.
    pub fn share(&mut self) -> Shared<'_> {
        // Neighbours share a lock, so that the locks in use stay in the cache, but threads seldom meet at one.
        let shift = (self.hands / (256 * rayon::current_num_threads())).clamp(1, 64).ilog2();
        let stripes = self.memory.chunks_mut(self.shape.bytes << shift).map(Mutex::new).collect();
        Shared { stripes, shift, shape: &self.shape }
    }
}

/// Windows that any thread may paint.
pub struct Shared<'a> {
    stripes: Vec<Mutex<&'a mut [u8]>>,
    shift: u32,
    shape: &'a Shape,
}

impl Shared<'_> {
    /// Paints one hand's window, while no other thread can.
    #[inline(always)]
    pub fn with<T>(&self, id: u32, paint: impl FnOnce(Window) -> T) -> T {
        let mut stripe = self.stripes[(id >> self.shift) as usize].lock().unwrap_or_else(PoisonError::into_inner);
        let nth = (id & ((1 << self.shift) - 1)) as usize;
        paint(Window { bytes: &mut stripe[nth * self.shape.bytes..][..self.shape.bytes], start: self.shape.start })
    }
}
