//! The values of sub-hands, as they are stored and read.

use super::bits::{Bits, MARGIN};
use super::buffer::Aligned;
use super::value::{LINE, Lanes, Value, splat};
use fearless_simd::prelude::*;
use std::iter;

/// The most tiles in a sub-hand whose few values are best kept as [`Typed`] lists alone.
pub const SHORT: usize = 3;

/// Ascending values, padded to whole lines.
#[derive(Clone, Copy)]
pub struct List<'a, V> {
    lines: &'a [V],
    len: usize,
}

impl<'a, V: Value> List<'a, V> {
    /// The values alone.
    #[inline(always)]
    pub fn values(self) -> &'a [V] {
        &self.lines[..self.len]
    }

    /// The values, padded to whole vectors.
    #[inline(always)]
    pub fn vectors<S: Simd>(self) -> &'a [V] {
        &self.lines[..self.len.next_multiple_of(Lanes::<S, V>::LEN)]
    }
}

/// A sub-hand's values, by the last step that made them. A lone tile is in both lists.
#[derive(Clone, Copy)]
pub struct Typed<'a, V> {
    /// Sums and differences.
    pub sums: List<'a, V>,
    /// Products and quotients.
    pub products: List<'a, V>,
}

/// All the values of a sub-hand of more than [`SHORT`] tiles.
#[derive(Clone, Copy)]
pub struct Row<'a, V> {
    /// The values below `bits_end`.
    pub bits: Bits<'a>,
    /// Where the bitmap stops being complete.
    pub bits_end: i64,
    /// The values from `list_start` up, in whole lines.
    pub list: &'a [V],
    /// Where the list starts being complete: 1 in a stored row, and `bits_end` or more in a passing one.
    pub list_start: i64,
    /// The first value of each line if the list is in order, padded to whole lines. Otherwise empty.
    pub fences: &'a [V],
    /// The values below `list_start` that may serve as divisors, in whole lines.
    pub divisors: &'a [V],
}

impl<'a, V: Value> Row<'a, V> {
    /// Lines of the list that include all its values from `low` to `high`.
    #[inline(always)]
    pub fn lines<S: Simd>(&self, simd: S, low: i64, high: i64) -> &'a [V] {
        let high = high.min(V::LIMIT);
        if low.max(self.list_start) > high {
            return &[];
        }
        if self.fences.is_empty() {
            return self.list;
        }
        let first = self.fences_up_to(simd, low.max(0)).saturating_sub(1);
        &self.list[first * LINE..self.fences_up_to(simd, high) * LINE]
    }

    #[inline(always)]
    fn fences_up_to<S: Simd>(&self, simd: S, value: i64) -> usize {
        let Ok(line) = <&[V; LINE]>::try_from(self.fences) else {
            return self.fences.partition_point(|fence| fence.get() <= value);
        };
        let mut count = 0;
        for fences in line.chunks_exact(Lanes::<S, V>::LEN) {
            let passed = Lanes::<S, V>::from_slice(simd, fences).simd_le(splat::<S, V>(simd, value));
            count += passed.to_bitmask().count_ones() as usize;
        }
        count
    }
}

/// Where one row lies in its shelf. Its lists follow one another: sums, products, all values, fences.
#[derive(Clone, Copy, Default)]
struct Entry {
    values_start: usize,
    bits_start: usize,
    bits_len: u32,
    sums: u32,
    products: u32,
    list: u32,
}

/// The rows of some consecutive sub-hands, while they are being added.
pub struct ShelfBuilder<V> {
    entries: Vec<Entry>,
    values: Vec<V>,
    bits: Vec<u8>,
}

impl<V: Value> ShelfBuilder<V> {
    /// An empty builder.
    pub fn new() -> Self {
        Self { entries: Vec::new(), values: Vec::new(), bits: vec![0; MARGIN] }
    }

    /// Adds the next row, from ascending lists and a bitmap. Any of them may be empty.
    pub fn push(&mut self, [sums, products, list]: [&[V]; 3], bits: &[u8]) {
        let words = bits.chunks(8).rposition(|word| word != [0; 8]).map_or(0, |last| last + 1);
        self.entries.push(Entry {
            values_start: self.values.len(),
            bits_start: if words == 0 { 0 } else { self.bits.len() - MARGIN },
            bits_len: 8 * words as u32,
            sums: sums.len() as u32,
            products: products.len() as u32,
            list: list.len() as u32,
        });
        for values in [sums, products, list] {
            self.values.extend_from_slice(values);
            self.pad();
        }
        self.values.extend(list.iter().step_by(LINE));
        self.pad();
        if words > 0 {
            self.bits.extend_from_slice(&bits[..8 * words]);
            self.bits.extend(iter::repeat_n(0, MARGIN));
        }
    }

    fn pad(&mut self) {
        self.values.resize(self.values.len().next_multiple_of(LINE), V::PADDING);
    }

    /// The rows added so far. The builder starts again.
    pub fn finish(&mut self) -> Shelf<V> {
        let shelf =
            Shelf { entries: self.entries.clone(), values: Aligned::copy_of(&self.values), bits: self.bits.clone() };
        self.entries.clear();
        self.values.clear();
        self.bits.truncate(MARGIN);
        shelf
    }
}

/// The rows of some consecutive sub-hands.
pub struct Shelf<V> {
    entries: Vec<Entry>,
    values: Aligned<V>,
    bits: Vec<u8>,
}

impl<V: Value> Shelf<V> {
    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.entries) + size_of_val(&*self.values) + self.bits.len()) as u64
    }
}

/// The rows of all the sub-hands of one size.
pub struct Tier<V> {
    /// Each holds `1 << shelf_shift` rows.
    pub shelves: Vec<Shelf<V>>,
    /// The base-2 logarithm of the rows on a shelf.
    pub shelf_shift: u32,
    /// Where each row's bitmap stops being complete.
    pub bits_end: i64,
    /// Where each row's list starts being complete.
    pub list_start: i64,
}

impl<V: Value> Tier<V> {
    /// The typed lists of a sub-hand that is short, or at most half a hand.
    #[inline(always)]
    pub fn typed(&self, id: u32) -> Typed<'_, V> {
        let (shelf, entry) = self.entry(id);
        let (sums, products) = shelf.values[entry.values_start..].split_at(padded(entry.sums));
        Typed {
            sums: List { lines: sums, len: entry.sums as usize },
            products: List { lines: products, len: entry.products as usize },
        }
    }

    /// The row of a sub-hand that is not short.
    #[inline(always)]
    pub fn row(&self, id: u32) -> Row<'_, V> {
        let (shelf, entry) = self.entry(id);
        let list_at = entry.values_start + padded(entry.sums) + padded(entry.products);
        let (list, rest) = shelf.values[list_at..].split_at(padded(entry.list));
        let bits = match entry.bits_len as usize {
            0 => &[0; 2 * MARGIN],
            len => &shelf.bits[entry.bits_start..][..len + 2 * MARGIN],
        };
        Row {
            bits: Bits::new(bits),
            bits_end: self.bits_end,
            list,
            list_start: self.list_start,
            fences: &rest[..(list.len() / LINE).next_multiple_of(LINE)],
            divisors: &[],
        }
    }

    #[inline(always)]
    fn entry(&self, id: u32) -> (&Shelf<V>, &Entry) {
        let shelf = &self.shelves[(id >> self.shelf_shift) as usize];
        (shelf, &shelf.entries[(id & ((1 << self.shelf_shift) - 1)) as usize])
    }
}

#[inline(always)]
fn padded(len: u32) -> usize {
    (len as usize).next_multiple_of(LINE)
}
