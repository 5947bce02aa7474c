//! The memory that a region takes: the part that is known, and the part that the cost model expects.

use super::bounds::Bounds;
use super::cost_model::{ALWAYS_EXACT, CostModel};
use super::rows::{RowPlace, TINY, keeps_sums_and_products};
use super::simd::bitmap::MARGIN;
use super::simd::value::LINE;
use super::sub_hands::SubHandIndex;
use super::windows::WindowLayout;

/// The memory of one region.
pub struct RegionMemory<'a> {
    pub bounds: &'a Bounds,
    pub model: &'a CostModel,
    /// The number of sub-hands of each size.
    pub counts: &'a [u64],
}

impl RegionMemory<'_> {
    /// The expected peak on the current rayon pool. Where there is a partial pass, it is taken to finish every hand.
    pub fn expected(&self) -> u64 {
        match self.model.has_partial_pass() {
            true => self.known().saturating_add(self.expected_rows()),
            false => self.expected_if_all_exact(),
        }
    }

    /// The expected peak if every hand needs exact rows.
    pub fn expected_if_all_exact(&self) -> u64 {
        self.known().saturating_add(self.exact_rows(self.counts)).saturating_add(self.threads_working())
    }

    /// What does not depend on the values: the sub-hands' numbers, the places of their rows, and the windows.
    pub fn known(&self) -> u64 {
        let (hands, threads) = (self.counts[self.bounds.hand_size], rayon::current_num_threads() as u64);
        let windows = (if self.model.pushes() { hands } else { 0 }) as f64 + 2.0 * hands.min(threads) as f64;
        let stored = if self.model.has_partial_pass() { self.bounds.hand_size - 1 } else { self.model.stored_size() };
        let window_bytes: usize = self.bounds.targets.iter().map(|&(_, span)| WindowLayout::bytes_for(span)).sum();
        (total(self.counts) * SubHandIndex::BYTES_EACH as f64
            + total(&self.counts[..=stored]) * self.signs() * size_of::<RowPlace>() as f64
            + windows * window_bytes as f64) as u64
    }

    /// The stored rows: partial ones where there is a partial pass, and else exact ones.
    pub fn expected_rows(&self) -> u64 {
        if !self.model.has_partial_pass() {
            return self.exact_rows(self.counts);
        }
        let partial_row = (self.model.partial_bits_end() as usize / 8 + MARGIN) as f64;
        let partial = total(&self.counts[ALWAYS_EXACT + 1..self.bounds.hand_size]) * self.signs() * partial_row;
        self.exact_rows(&self.counts[..=ALWAYS_EXACT]).saturating_add(partial as u64)
    }

    /// Exact rows for so many sub-hands of each size.
    pub fn exact_rows(&self, counts: &[u64]) -> u64 {
        let row = |size: usize| {
            let lists = u8::from(size > TINY) + u8::from(keeps_sums_and_products(size, self.bounds.hand_size));
            let bitmap = if size > TINY { self.model.exact_bits_end(size) as usize / 8 + MARGIN } else { 0 };
            (f64::from(lists) * 1.1 * self.model.values(size) + 2.0 * LINE as f64) * self.value_bytes() + bitmap as f64
        };
        let stored = counts.iter().enumerate().take(self.model.stored_size() + 1).skip(1);
        stored.map(|(size, &count)| count as f64 * self.signs() * row(size)).sum::<f64>() as u64
    }

    /// What the threads work in, for the largest rows.
    fn threads_working(&self) -> u64 {
        let size = self.bounds.hand_size - 1;
        let each = 3.0 * self.model.values(size) * self.value_bytes() + self.model.exact_bits_end(size) as f64 / 4.0;
        (each * self.counts[size].min(rayon::current_num_threads() as u64) as f64) as u64
    }

    /// The rows that each sub-hand has.
    fn signs(&self) -> f64 {
        self.bounds.row_signs().len() as f64
    }

    fn value_bytes(&self) -> f64 {
        if self.bounds.fit::<u32>() { 4.0 } else { 8.0 }
    }
}

fn total(counts: &[u64]) -> f64 {
    counts.iter().map(|&count| count as f64).sum()
}
