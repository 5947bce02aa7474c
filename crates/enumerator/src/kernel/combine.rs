//! One split: every step that joins a value of its larger side to a value of its smaller side.
//!
//! Which steps can be left out is argued in the [parent module](super).

use super::canvas::Canvas;
use super::rows::{List, Row, Typed};
use super::strides::MAX_STRIDE;
use super::value::{Divisor, LINE, Lanes, Value, products, quotients, splat};
use fearless_simd::prelude::*;

/// The bytes of bitmap that can be spread or gathered in the time that one line of a list takes.
const BYTES_PER_LINE: usize = 256;

/// Which last steps to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Steps {
    /// Addition and subtraction.
    Sums,
    /// Multiplication and division.
    Products,
    /// All four.
    All,
}

impl<S: Simd, V: Value> Canvas<'_, S, V> {
    /// Joins two short sub-hands, of which the smaller has `small_size` tiles.
    #[inline(always)]
    pub fn join_lists(&mut self, large: Typed<V>, small: Typed<V>, small_size: usize, steps: Steps) {
        self.simd.vectorize(
            #[inline(always)]
            || self.each_pair(large, small, small_size, steps),
        );
    }

    #[inline(always)]
    fn each_pair(&mut self, large: Typed<V>, small: Typed<V>, small_size: usize, steps: Steps) {
        let (simd, low, high) = (self.simd, self.low, self.high);
        let count = |side: Typed<V>| side.sums.values().len() + side.products.values().len();
        let mut sieve = self.sieve(high, 4 * count(large) * count(small));
        // Beside a lone tile, the other side may be a whole chain of terms or factors.
        let sides: &[(List<V>, List<V>)] = &[(large.products, large.sums), (large.sums, large.products)];
        for &(terms, factors) in &sides[..if small_size == 1 { 2 } else { 1 }] {
            if steps != Steps::Products {
                for terms in terms.vectors::<S>().chunks_exact(Lanes::<S, V>::LEN) {
                    let terms = Lanes::<S, V>::from_slice(simd, terms);
                    for term in small.products.values() {
                        let term = Lanes::<S, V>::splat(simd, *term);
                        sieve.offer(terms + term);
                        sieve.offer(terms.max(term) - terms.min(term));
                    }
                }
            }
            if steps != Steps::Sums {
                for factors in factors.vectors::<S>().chunks_exact(Lanes::<S, V>::LEN) {
                    let factors = Lanes::<S, V>::from_slice(simd, factors);
                    for factor in small.sums.values() {
                        sieve.offer(products::<S, V>(simd, factors, factor.get()));
                        let factor = Lanes::<S, V>::splat(simd, *factor);
                        sieve.offer(quotients::<S, V>(simd, factors.max(factor), factors.min(factor), high));
                    }
                }
            }
        }
        if steps == Steps::Sums || small_size == 1 {
            return;
        }
        for (dividends, divisors) in [(large.products, small.sums), (small.products, large.sums)] {
            for divisors in divisors.vectors::<S>().chunks_exact(Lanes::<S, V>::LEN) {
                let least_dividend = low.saturating_mul(divisors[0].get());
                let divisors = Lanes::<S, V>::from_slice(simd, divisors);
                for dividend in dividends.values().iter().rev().take_while(|value| value.get() >= least_dividend) {
                    sieve.offer(quotients::<S, V>(simd, Lanes::<S, V>::splat(simd, *dividend), divisors, high));
                }
            }
        }
    }

    /// Joins a long row to a sub-hand of `small_size` tiles that is no larger.
    #[inline(always)]
    pub fn join_row(&mut self, large: &Row<V>, small: Typed<V>, small_size: usize, steps: Steps) {
        self.simd.vectorize(
            #[inline(always)]
            || self.each_operand(large, small, small_size, steps),
        );
    }

    #[inline(always)]
    fn each_operand(&mut self, large: &Row<V>, small: Typed<V>, small_size: usize, steps: Steps) {
        for term in small.products.values() {
            if steps != Steps::Products {
                self.add(large, term.get());
                self.subtract(large, term.get());
            }
            if steps != Steps::Sums && small_size > 1 {
                self.divide_into(large, term.get());
            }
        }
        if steps != Steps::Sums {
            for factor in small.sums.values() {
                if factor.get() == 1 {
                    self.add(large, 0);
                } else {
                    self.multiply(large, factor.get());
                    self.divide(large, factor.get());
                    self.divide_into(large, factor.get());
                }
            }
        }
    }

    /// Adds a short sub-hand's own values, up to `high`.
    #[inline(always)]
    pub fn copy_lists(&mut self, lists: Typed<V>, high: i64) {
        self.paint(
            lists.sums.vectors::<S>(),
            high,
            #[inline(always)]
            |values| values,
        );
        self.paint(
            lists.products.vectors::<S>(),
            high,
            #[inline(always)]
            |values| values,
        );
    }

    /// Adds a row's own values, up to `high` at least.
    #[inline(always)]
    pub fn copy_row(&mut self, row: &Row<V>, high: i64) {
        self.window.shift(self.simd, row.bits, 0);
        let lines = row.lines(self.simd, self.low.max(row.bits_end.min(self.window.end())), high);
        self.paint(
            lines,
            high,
            #[inline(always)]
            |values| values,
        );
    }

    /// `v + term`. In each step, the list supplies what the bitmap lacks or the window cannot hold.
    #[inline(always)]
    fn add(&mut self, row: &Row<V>, term: i64) {
        self.window.shift(self.simd, row.bits, term);
        let lines =
            row.lines(self.simd, row.bits_end.min(self.window.end() - term).max(self.low - term), self.high - term);
        let term = splat::<S, V>(self.simd, term);
        self.paint(
            lines,
            self.high,
            #[inline(always)]
            |values| values + term,
        );
    }

    /// `v - term` and `term - v`.
    #[inline(always)]
    fn subtract(&mut self, row: &Row<V>, term: i64) {
        self.window.shift(self.simd, row.bits, -term);
        let mut least = row.bits_end.min(self.window.end() + term).max(self.low + term);
        if term > self.low {
            self.window.reflect(self.simd, row.bits, term);
            if term.min(self.high) >= self.window.end() {
                least = term - self.high;
            } else if term - self.low >= row.bits_end {
                least = row.bits_end.max(term - self.high);
            }
        }
        let lines = row.lines(self.simd, least, self.high + term);
        let term = splat::<S, V>(self.simd, term);
        self.paint(
            lines,
            self.high,
            #[inline(always)]
            |values| values.max(term) - values.min(term),
        );
    }

    /// `v * factor`.
    #[inline(always)]
    fn multiply(&mut self, row: &Row<V>, factor: i64) {
        let simd = self.simd;
        let by_factor = |value: i64| (V::of(value) / V::of(factor)).get();
        let (least, most) = (by_factor(self.low), by_factor(self.high));
        let mut lines = row.lines(simd, least, most);
        let worth_spreading =
            factor <= MAX_STRIDE as i64 && self.window.bytes.len() <= lines.len() / LINE * BYTES_PER_LINE;
        if worth_spreading || row.list_start > 1 {
            self.window.spread(simd, row.bits, factor);
            let spread_end = if self.high < self.window.end() { most + 1 } else { by_factor(self.window.end()) };
            lines = row.lines(simd, least.max(row.bits_end.min(spread_end)), most);
        }
        self.paint(
            lines,
            self.high,
            #[inline(always)]
            |values| products::<S, V>(simd, values, factor),
        );
    }

    /// `v / divisor`.
    #[inline(always)]
    fn divide(&mut self, row: &Row<V>, divisor: i64) {
        let simd = self.simd;
        let (mut least, most) = (self.low.saturating_mul(divisor), self.high.saturating_mul(divisor));
        if least < row.bits_end && row.list_start > 1 {
            self.window.gather(simd, row.bits, divisor);
            least = row.bits_end;
        }
        let lines = row.lines(simd, least, most);
        if !lines.is_empty() {
            let high = if most > V::LIMIT { V::LIMIT / divisor } else { self.high };
            let divisor = Divisor::<S, V>::new(simd, divisor);
            self.paint(
                lines,
                high,
                #[inline(always)]
                |values| divisor.divide(values),
            );
        }
    }

    /// `dividend / v`.
    #[inline(always)]
    fn divide_into(&mut self, row: &Row<V>, dividend: i64) {
        if dividend < self.low {
            return;
        }
        let (simd, high) = (self.simd, self.high.min(dividend));
        let listed = row.lines(simd, dividend >> (high.ilog2() + 1), dividend >> self.low.ilog2());
        let dividend = splat::<S, V>(simd, dividend);
        for lines in [row.divisors, listed] {
            self.paint(
                lines,
                high,
                #[inline(always)]
                |values| quotients::<S, V>(simd, dividend, values, high),
            );
        }
    }
}
