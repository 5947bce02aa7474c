//! The values of sub-hands, as they are stored and read.

use super::TooLarge;
use super::bits::{Bits, MARGIN};
use super::buffer::Span;
use super::pages::prefetch;
use super::value::{LINE, Lanes, Value};
use fearless_simd::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The most tiles in a short sub-hand. Its sums fit in one line, and so do its products; it keeps nothing else.
pub const SHORT: usize = 3;

/// A sub-hand's values, by the last step that made them. Each list is ascending. A lone tile is in both.
#[derive(Clone, Copy)]
pub struct Typed<'a, V> {
    /// Sums and differences.
    pub sums: &'a [V],
    /// Products and quotients.
    pub products: &'a [V],
}

/// One of a short sub-hand's two lists.
#[derive(Clone, Copy)]
pub struct Line<'a, V> {
    /// Its place among the lines of the table.
    pub place: usize,
    /// The values, ascending, and then padding.
    pub values: &'a [V; LINE],
    /// The number of values.
    pub len: usize,
}

/// All the values of a sub-hand that is not short.
#[derive(Clone)]
pub struct Row<'a, V> {
    /// The values below `bits_end`.
    pub bits: Bits<'a>,
    /// Where the bitmap stops being complete.
    pub bits_end: i64,
    /// The lines of the table that hold the values from `list_start` up.
    pub lines: Range<usize>,
    /// Where the list starts being complete: 1 in a stored row, and `bits_end` or more in any other.
    pub list_start: i64,
    /// The first value of each line of a stored row, which is in order, padded to whole lines.
    pub fences: &'a [V],
    /// More lines, with the values below `list_start` that may serve as divisors.
    pub divisors: Range<usize>,
}

impl<V: Value> Row<'_, V> {
    /// Whether the list is whole and in order.
    #[inline(always)]
    pub fn is_stored(&self) -> bool {
        self.list_start == 1
    }

    /// Vectors of the table that include the list's values in `span`, which may be empty but is not negative.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self, simd: S, span: Span) -> Range<usize> {
        let lines = match self.is_stored() {
            true => self.fences_up_to(simd, span.low).saturating_sub(1)..self.fences_up_to(simd, span.high),
            false if span.low.max(self.list_start) <= span.high => 0..self.lines.len(),
            false => 0..0,
        };
        vectors_of::<S, V>(self.lines.start + lines.start..self.lines.start + lines.end)
    }

    #[inline(always)]
    fn fences_up_to<S: Simd>(&self, simd: S, value: i64) -> usize {
        let value = value.min(V::LIMIT);
        let Ok(line) = <&[V; LINE]>::try_from(self.fences) else { return search(self.fences, value) };
        let mut count = 0;
        for fences in line.chunks_exact(Lanes::<S, V>::LEN) {
            count += Lanes::<S, V>::from_slice(simd, fences).simd_le(V::of(value)).to_bitmask().count_ones() as usize;
        }
        count
    }
}

#[inline(never)]
fn search<V: Value>(fences: &[V], value: i64) -> usize {
    fences.partition_point(|fence| fence.get() <= value)
}

/// The vectors that make up some lines.
#[inline(always)]
pub fn vectors_of<S: Simd, V: Value>(lines: Range<usize>) -> Range<usize> {
    lines.start * (LINE / Lanes::<S, V>::LEN)..lines.end * (LINE / Lanes::<S, V>::LEN)
}

/// Where one row lies. Its lists follow one another, each in whole lines: sums, products, fences, all values.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    first_line: u32,
    sums: u32,
    products: u32,
    fences_line: u32,
    lines: u32,
    bits_bytes: u32,
    /// The byte at which the bitmap's first margin starts.
    bits_start: usize,
}

/// The stored rows, by the numbers of their sub-hands.
#[derive(Clone, Copy)]
pub struct Rows<'a, V> {
    bytes: &'a [u8],
    /// The same memory, as values.
    pub table: &'a [V],
    entries: &'a [Entry],
}

impl<'a, V: Value> Rows<'a, V> {
    /// Reads the memory that [`Shelf::store`] wrote to.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], entries: &'a [Entry]) -> Self {
        Self { bytes, table: bytemuck::cast_slice(bytes), entries }
    }

    /// The sums and the products of a short sub-hand.
    #[inline(always)]
    pub fn short(&self, id: u32) -> [Line<'a, V>; 2] {
        let entry = &self.entries[id as usize];
        let place = entry.first_line as usize;
        let lines = &self.table.as_chunks().0[place..place + 2];
        [
            Line { place, values: &lines[0], len: entry.sums as usize },
            Line { place: place + 1, values: &lines[1], len: entry.products as usize },
        ]
    }

    /// Starts to fetch a row, if there is one with this number.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S, id: u32) {
        if let Some(entry) = self.entries.get(id as usize) {
            let (address, line_bytes) = (self.bytes.as_ptr().addr(), size_of::<[V; LINE]>());
            prefetch(simd, address + entry.first_line as usize * line_bytes, (entry.lines as usize + 2) * line_bytes);
            prefetch(simd, address + entry.bits_start + MARGIN, entry.bits_bytes as usize);
        }
    }

    /// The typed lists of a sub-hand that is short, or at most half a hand.
    #[inline(always)]
    pub fn typed(&self, id: u32) -> Typed<'a, V> {
        let entry = &self.entries[id as usize];
        let (start, sums) = (entry.first_line as usize * LINE, entry.sums as usize);
        let products_start = start + lines_for(sums) * LINE;
        Typed {
            sums: &self.table[start..start + sums],
            products: &self.table[products_start..products_start + entry.products as usize],
        }
    }

    /// The row of a sub-hand that is not short.
    #[inline(always)]
    pub fn row(&self, id: u32, bits_end: i64, list_start: i64) -> Row<'a, V> {
        let entry = &self.entries[id as usize];
        let (fences_line, lines) = (entry.fences_line as usize, entry.lines as usize);
        let list_line = fences_line + lines.div_ceil(LINE);
        Row {
            bits: Bits::new(&self.bytes[entry.bits_start..][..entry.bits_bytes as usize + 2 * MARGIN]),
            bits_end,
            lines: list_line..list_line + lines,
            list_start,
            fences: &self.table[fences_line * LINE..list_line * LINE],
            divisors: 0..0,
        }
    }
}

/// The lines that a typed list takes: one even if it is empty.
#[inline(always)]
fn lines_for(len: usize) -> usize {
    len.saturating_sub(1) / LINE + 1
}

/// Memory that threads take rows' places from.
pub struct Space<'a> {
    /// What is still free.
    pub free: &'a mut [u8],
    /// The byte at which that starts: the start of a line.
    pub start: usize,
}

/// The rows of some consecutive sub-hands, on their way to memory.
pub struct Shelf<V> {
    entries: Vec<Entry>,
    values: Vec<V>,
    /// Bitmaps, with one margin before, between and after them.
    bits: Vec<u8>,
}

impl<V: Value> Default for Shelf<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), values: Vec::new(), bits: vec![0; MARGIN] }
    }
}

impl<V: Value> Shelf<V> {
    /// Adds the next row, from the parts that it keeps.
    pub fn push(&mut self, typed: Option<Typed<V>>, long: Option<(&[V], &[u8])>) {
        let mut entry = Entry { first_line: (self.values.len() / LINE) as u32, ..Entry::default() };
        if let Some(Typed { sums, products }) = typed {
            (entry.sums, entry.products) = (sums.len() as u32, products.len() as u32);
            for list in [sums, products] {
                self.append(list.iter(), lines_for(list.len()));
            }
        }
        entry.fences_line = (self.values.len() / LINE) as u32;
        if let Some((list, bits)) = long {
            let lines = list.len().div_ceil(LINE);
            self.append(list.iter().step_by(LINE), lines.div_ceil(LINE));
            self.append(list.iter(), lines);
            let bits_bytes = 8 * bits.as_chunks().0.iter().rposition(|word| *word != [0; 8]).map_or(0, |last| last + 1);
            (entry.lines, entry.bits_bytes, entry.bits_start) =
                (lines as u32, bits_bytes as u32, self.bits.len() - MARGIN);
            self.bits.extend_from_slice(&bits[..bits_bytes]);
            self.bits.extend_from_slice(&[0; MARGIN]);
        }
        self.entries.push(entry);
    }

    /// Skips a row that will not be read.
    pub fn skip(&mut self) {
        self.entries.push(Entry::default());
    }

    fn append<'a>(&mut self, values: impl Iterator<Item = &'a V>, lines: usize) {
        let end = self.values.len() + lines * LINE;
        self.values.extend(values);
        self.values.resize(end, V::PADDING);
    }

    /// Moves the rows into `space`, and notes their places in `entries`.
    pub fn store(&mut self, space: &Mutex<Space>, entries: &mut [Entry]) -> Result<(), TooLarge> {
        let (values, line_bytes) = (bytemuck::cast_slice(&self.values), size_of::<[V; LINE]>());
        let (start, memory) = {
            let mut space = space.lock().unwrap_or_else(PoisonError::into_inner);
            let (start, bytes) = (space.start, values.len() + self.bits.len().next_multiple_of(line_bytes));
            space.start += bytes;
            (start, space.free.split_off_mut(..bytes).ok_or(TooLarge)?)
        };
        memory[..values.len()].copy_from_slice(values);
        memory[values.len()..][..self.bits.len()].copy_from_slice(&self.bits);
        let (line, bits_start) = ((start / line_bytes) as u32, start + values.len());
        for (place, entry) in entries.iter_mut().zip(self.entries.drain(..)) {
            let (first_line, fences_line) = (line + entry.first_line, line + entry.fences_line);
            *place = Entry { first_line, fences_line, bits_start: bits_start + entry.bits_start, ..entry };
        }
        self.values.clear();
        self.bits.truncate(MARGIN);
        Ok(())
    }
}
