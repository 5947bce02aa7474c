//! One split: every step that joins a value of its larger side to a value of its smaller side.
//!
//! Shortcut 4 of the [parent module](super) leaves these last steps, where `f` is a sum or a lone tile, `t` is a
//! product or a lone tile, and `x` is any value:
//!
//! | step | smaller side | larger side |
//! | --- | --- | --- |
//! | add, subtract | `t` | `x`; only `t`, if it has under twice the tiles of the smaller |
//! | multiply | `f` | `x`; only `f`, if it has under twice the tiles of the smaller |
//! | larger / smaller | `f` | `x` |
//! | smaller / larger | `x` | `f` |
//!
//! Where [sums or products cannot be regrouped](LastSteps), `x` stands in for each `t` or each `f`. Any other step that the
//! rules allow is harmless, since its result is a true value too. Each function says which it takes.

use super::collector::Collector;
use super::last_steps::LastSteps;
use super::rows::{FullRow, SumsAndProducts, TinyList, vectors_of};
use super::simd::bitmap::MAX_STRIDE;
use super::simd::buffer::Span;
use super::simd::steps::Step;
use super::simd::value::{LINE, Lanes, Value, products, splat};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// The bytes of bitmap that can be multiplied in the time that one line of a list takes.
const BYTES_PER_LINE: usize = 256;

/// The step on lists that makes the sums and differences wanted, if any are.
#[inline(always)]
fn sum_step(steps: LastSteps) -> Step {
    match (steps.adds, steps.subtracts) {
        (true, true) => Step::AddAndSubtract,
        (true, false) => Step::Add,
        (false, _) => Step::Subtract,
    }
}

impl<S: Simd, V: Value> Collector<'_, S, V> {
    /// Joins two tiny sub-hands, each given as its sums and its products.
    ///
    /// Beside a lone tile it takes every step. Otherwise the larger side has at most three tiles and the smaller at
    /// least two, which is under twice as many. So the table above leaves: products plus or minus products, sums times
    /// sums, and four divisions, of either list of one side by the sums of the other.
    #[inline(always)]
    pub fn join_tiny(
        &mut self,
        [large_sums, large_products]: [TinyList<V>; 2],
        [small_sums, small_products]: [TinyList<V>; 2],
        (large_size, small_size): (usize, usize),
        steps: LastSteps,
    ) {
        if small_size == 1 {
            // A lone tile's two lists are the same, so one of them is enough.
            let both = vectors_of::<S, V>(large_sums.line..large_sums.line + large_size.min(2));
            for tile in small_sums.values[..small_sums.len.min(1)].iter().map(|tile| tile.get()) {
                if steps.makes_sums() {
                    self.queue_vectors(sum_step(steps), both.clone(), tile);
                }
                if steps.multiplies {
                    self.queue_vectors(Step::Multiply, both.clone(), tile);
                }
                if steps.divides {
                    self.queue_vectors(Step::DivideEitherWay, both.clone(), tile);
                }
            }
            return;
        }
        if steps.makes_sums() {
            self.queue_with_all(sum_step(steps), large_products, small_products);
        }
        if steps.multiplies {
            self.multiply_lists(large_sums, small_sums);
        }
        if steps.divides {
            if small_size == 2 {
                // A side of two tiles has so few values that two steps of `DivideEitherWay` are quicker than the three
                // divisions below.
                self.queue_with_all(Step::DivideEitherWay, large_sums, small_sums);
                self.queue_with_all(Step::DivideEitherWay, large_sums, small_products);
            } else {
                self.divide_lists(large_sums, small_sums);
                self.divide_lists(small_sums, large_sums);
                self.divide_lists(small_products, large_sums);
            }
            self.divide_lists(large_products, small_sums);
        }
        if steps.takes_any_term | steps.takes_any_factor {
            self.join_tiny_without_regrouping(
                self.simd,
                [large_sums, large_products],
                [small_sums, small_products],
                steps,
            );
        }
    }

    /// The steps that [`Collector::join_tiny`] leaves to a regrouping.
    #[simd]
    #[inline(never)]
    fn join_tiny_without_regrouping(
        &mut self,
        _simd: S,
        large: [TinyList<V>; 2],
        small: [TinyList<V>; 2],
        steps: LastSteps,
    ) {
        let ([large_sums, large_products], [small_sums, small_products]) = (large, small);
        let mixed = [(large_sums, small_products), (large_products, small_sums)];
        if steps.takes_any_term && steps.makes_sums() {
            for (large, small) in [mixed[0], mixed[1], (large_sums, small_sums)] {
                self.queue_with_all(sum_step(steps), large, small);
            }
        }
        if steps.takes_any_factor && steps.multiplies {
            for (large, small) in [mixed[0], mixed[1], (large_products, small_products)] {
                self.multiply_lists(large, small);
            }
        }
        if steps.takes_any_factor && steps.divides {
            let by_products = [(large_sums, small_products), (large_products, small_products)];
            for (dividends, divisors) in
                [by_products[0], by_products[1], (small_sums, large_products), (small_products, large_products)]
            {
                self.divide_lists(dividends, divisors);
            }
        }
    }

    #[inline(always)]
    fn queue_with_all(&mut self, step: Step, values: TinyList<V>, operands: TinyList<V>) {
        self.queue_list(
            step,
            values,
            operands,
            #[inline(always)]
            |operands| operands.simd_le(V::of(V::LIMIT)),
        );
    }

    /// Skips each factor that takes even the least value above all that is wanted.
    #[inline(always)]
    fn multiply_lists(&mut self, values: TinyList<V>, factors: TinyList<V>) {
        let (simd, least, high) = (self.simd, values.values[0].get().min(V::LIMIT), V::of(self.wanted().high));
        self.queue_list(
            Step::Multiply,
            values,
            factors,
            #[inline(always)]
            |factors| products::<S, V>(simd, factors, least).simd_le(high),
        );
    }

    /// Skips each divisor that takes even the greatest dividend below all that is wanted.
    #[inline(always)]
    fn divide_lists(&mut self, dividends: TinyList<V>, divisors: TinyList<V>) {
        let (simd, low) = (self.simd, self.in_window.low);
        let greatest = dividends.values[dividends.len.wrapping_sub(1) % LINE].min(V::of(V::LIMIT));
        self.queue_list(
            Step::Divide,
            dividends,
            divisors,
            #[inline(always)]
            |divisors| products::<S, V>(simd, divisors, low).simd_le(greatest),
        );
    }

    /// Queues a step on a list, with each operand that is `wanted`. Those must be the least ones, and not padding.
    #[inline(always)]
    fn queue_list(
        &mut self,
        step: Step,
        values: TinyList<V>,
        operands: TinyList<V>,
        wanted: impl Fn(Lanes<S, V>) -> <Lanes<S, V> as SimdBase<S>>::Mask,
    ) {
        let (simd, lanes) = (self.simd, Lanes::<S, V>::LEN);
        for (nth, vector) in vectors_of::<S, V>(values.line..values.line + 1).enumerate() {
            for (later, some) in operands.values.chunks_exact(lanes).enumerate() {
                if (nth == 0 || nth * lanes < values.len) && (later == 0 || later * lanes < operands.len) {
                    let some = Lanes::<S, V>::from_slice(simd, some);
                    let count = wanted(some).to_bitmask().count_ones() as usize;
                    self.queue(step, splat::<S, V>(simd, vector as i64), some, count);
                }
            }
        }
    }

    /// Adds a tiny sub-hand's own values.
    #[inline(always)]
    pub fn copy_tiny(&mut self, [sums, products]: [TinyList<V>; 2]) {
        self.queue_vectors(Step::Multiply, vectors_of::<S, V>(sums.line..products.line + 1), 1);
    }

    /// Adds a row's own values.
    #[inline(always)]
    pub fn copy_row(&mut self, row: &FullRow<V>) {
        let simd = self.simd;
        self.window().shift(simd, row.bits, 0);
        self.for_window_and_list(
            row.bits_end,
            #[inline(always)]
            |collector, span, least| {
                if least <= span.high {
                    collector.queue_listed(Step::Multiply, row, Span { low: least.max(span.low), ..span }, 1);
                }
            },
        );
    }

    /// Joins a row to a sub-hand of `small_size` tiles. The row's bitmap gives what it can, and its list the rest.
    ///
    /// The row is not divided into sums and products, so it stands for `x` in every line of the table above.
    #[inline(always)]
    pub fn join_row(&mut self, row: &FullRow<V>, small: SumsAndProducts<V>, small_size: usize, steps: LastSteps) {
        for term in small.products.iter().map(|term| term.get()) {
            if steps.makes_sums() {
                self.add_and_subtract(row, term, steps);
            }
            // A lone tile is among the sums too, and is divided there.
            if steps.divides && small_size > 1 {
                self.divide_by_row(term, row);
            }
        }
        if steps.makes_products() {
            for factor in small.sums.iter().map(|factor| factor.get()) {
                self.multiply_and_divide(row, factor, steps);
                if steps.divides {
                    self.divide_by_row(factor, row);
                }
            }
        }
        if (steps.takes_any_term | steps.takes_any_factor) && small_size > 1 {
            self.join_row_without_regrouping(self.simd, row, small, steps);
        }
    }

    /// The steps that [`Collector::join_row`] leaves to a regrouping.
    #[simd]
    #[inline(never)]
    fn join_row_without_regrouping(&mut self, _simd: S, row: &FullRow<V>, small: SumsAndProducts<V>, steps: LastSteps) {
        if steps.takes_any_term && steps.makes_sums() {
            for term in small.sums {
                self.add_and_subtract(row, term.get(), steps);
            }
        }
        if steps.takes_any_factor && steps.makes_products() {
            for factor in small.products {
                self.multiply_and_divide(row, factor.get(), steps);
            }
        }
    }

    /// The results for a value `v` are `v + term` and `|v - term|`. If either is from `low` to `high`, then the greater
    /// is at least `low` and the lesser at most `high`. So `v` is at least `low - term`, and within `high` of `term`.
    #[inline(always)]
    fn add_and_subtract(&mut self, row: &FullRow<V>, term: i64, steps: LastSteps) {
        let (simd, reflects, step) = (self.simd, term > self.in_window.low, sum_step(steps));
        match step {
            Step::AddAndSubtract => self.window().add_and_subtract(simd, row.bits, term, reflects),
            _ => self.add_or_subtract_bitmap(simd, row, term, step),
        }
        self.for_window_and_list(
            row.bits_end,
            #[inline(always)]
            |collector, Span { low, high }, least| {
                if least <= high + term {
                    let values = Span { low: least.max(low - term).max(term - high), high: high + term };
                    collector.queue_listed(step, row, values, term);
                }
            },
        );
    }

    #[simd]
    #[inline(never)]
    fn add_or_subtract_bitmap(&mut self, simd: S, row: &FullRow<V>, term: i64, step: Step) {
        match step {
            Step::Add => self.window().shift(simd, row.bits, term),
            _ => self.window().subtract(simd, row.bits, term),
        }
    }

    #[inline(always)]
    fn multiply_and_divide(&mut self, row: &FullRow<V>, factor: i64, steps: LastSteps) {
        if steps.multiplies {
            self.multiply_row(row, factor);
        }
        if steps.divides {
            self.divide_row(row, factor);
        }
    }

    /// An exact row's list has every value, so its bitmap is used only where that is quicker. Any other row needs both.
    #[inline(always)]
    fn multiply_row(&mut self, row: &FullRow<V>, factor: i64) {
        let simd = self.simd;
        let over_factor = |value: i64| (V::of(value) / V::of(factor)).get();
        let (in_window, bytes) = (self.in_window, self.window().bytes.len());
        let mut uses_bitmap = !row.is_exact() || (factor <= MAX_STRIDE as i64 && bytes <= BYTES_PER_LINE);
        if !uses_bitmap && factor <= MAX_STRIDE as i64 {
            let listed = row.vectors(simd, Span { low: over_factor(in_window.low), high: over_factor(in_window.high) });
            uses_bitmap = bytes * LINE <= listed.len() * Lanes::<S, V>::LEN * BYTES_PER_LINE;
        }
        if uses_bitmap {
            self.window().multiply(simd, row.bits, factor);
        }
        self.for_window_and_list(
            if uses_bitmap { row.bits_end } else { 1 },
            #[inline(always)]
            |collector, span, least| {
                if least.saturating_mul(factor) <= span.high {
                    let values = Span { low: least.max(over_factor(span.low)), high: over_factor(span.high) };
                    collector.queue_listed(Step::Multiply, row, values, factor);
                }
            },
        );
    }

    /// An exact row's list has every dividend. Any other row needs its bitmap too.
    #[inline(always)]
    fn divide_row(&mut self, row: &FullRow<V>, factor: i64) {
        let (simd, in_window) = (self.simd, self.in_window);
        if !row.is_exact() && in_window.low.saturating_mul(factor) < row.bits_end {
            self.window().divide(simd, row.bits, factor);
        }
        let Span { low, high } = self.wanted();
        let dividends = Span { low: low.saturating_mul(factor), high: high.saturating_mul(factor) };
        self.queue_listed(Step::Divide, row, dividends, factor);
    }

    /// For a quotient from `low` to `high`, the divisor is from `dividend / high` to `dividend / low`. Shifts stand in
    /// for those divisions: by a power of two above `high`, and by one no greater than `low`. Both widen the span.
    ///
    /// A bitmap cannot serve as divisors, so a transient row lists those of its bitmap apart.
    #[inline(always)]
    fn divide_by_row(&mut self, dividend: i64, row: &FullRow<V>) {
        let Span { low, high } = self.wanted();
        if dividend >= low {
            let divisors = Span { low: dividend >> (high.ilog2() + 1), high: dividend >> low.ilog2() };
            self.queue_listed(Step::DivideEitherWay, row, divisors, dividend);
            if !row.is_exact() {
                self.queue_vectors(Step::DivideEitherWay, vectors_of::<S, V>(row.divisors.clone()), dividend);
            }
        }
    }

    /// Visits the results wanted in the window, then any wanted in the list, each with the least value that a row's
    /// list must supply for them. A step on a bitmap reaches only the window.
    #[inline(always)]
    fn for_window_and_list(&mut self, least_for_window: i64, visit: impl Fn(&mut Self, Span, i64)) {
        visit(self, self.in_window, least_for_window);
        if let Some(in_list) = self.in_list {
            visit(self, in_list, 1);
        }
    }

    /// Queues a step on the values of a row's list that are in a span, and perhaps on a few beside them.
    #[inline(always)]
    fn queue_listed(&mut self, step: Step, row: &FullRow<V>, values: Span, operand: i64) {
        let vectors = row.vectors(self.simd, values);
        if row.is_exact() || !vectors.is_empty() {
            self.queue_vectors(step, vectors, operand);
        }
    }
}
