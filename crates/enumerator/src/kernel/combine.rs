//! One split: every step that joins a value of its larger side to a value of its smaller side.
//!
//! Which steps can be left out is argued in the [parent module](super).

use super::buffer::Span;
use super::canvas::Canvas;
use super::rows::{Line, Row, Typed, vectors_of};
use super::steps::Step;
use super::strides::MAX_STRIDE;
use super::value::{LINE, Lanes, Value, products, splat};
use fearless_simd::prelude::*;

/// The bytes of bitmap that can be spread in the time that one line of a list takes.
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
    /// Joins two short sub-hands, of these sizes.
    #[inline(always)]
    pub fn join_short(&mut self, large: [Line<V>; 2], small: [Line<V>; 2], sizes: (usize, usize), steps: Steps) {
        let ([large_sums, large_products], [small_sums, small_products]) = (large, small);
        if sizes.1 == 1 {
            // Beside a lone tile, the other side may be a whole chain of terms or factors.
            let both = vectors_of::<S, V>(large_sums.place..large_sums.place + sizes.0.min(2));
            for tile in small_sums.values[..small_sums.len.min(1)].iter().map(|tile| tile.get()) {
                if steps != Steps::Products {
                    self.queue_vectors(Step::AddAndSubtract, both.clone(), tile);
                }
                if steps != Steps::Sums {
                    self.queue_vectors(Step::Multiply, both.clone(), tile);
                    self.queue_vectors(Step::DivideEitherWay, both.clone(), tile);
                }
            }
            return;
        }
        if steps != Steps::Products {
            self.queue_with_all(Step::AddAndSubtract, large_products, small_products);
        }
        if steps == Steps::Sums {
            return;
        }
        self.multiply_lines(large_sums, small_sums);
        if sizes.1 == 2 {
            self.queue_with_all(Step::DivideEitherWay, large_sums, small_sums);
            self.queue_with_all(Step::DivideEitherWay, large_sums, small_products);
        } else {
            self.divide_line(large_sums, small_sums);
            self.divide_line(small_sums, large_sums);
            self.divide_line(small_products, large_sums);
        }
        self.divide_line(large_products, small_sums);
    }

    #[inline(always)]
    fn queue_with_all(&mut self, step: Step, values: Line<V>, operands: Line<V>) {
        self.queue_line(
            step,
            values,
            operands,
            #[inline(always)]
            |operands| operands.simd_le(V::of(V::LIMIT)),
        );
    }

    #[inline(always)]
    fn multiply_lines(&mut self, values: Line<V>, factors: Line<V>) {
        let (simd, least, high) = (self.simd, values.values[0].get().min(V::LIMIT), V::of(self.span().high));
        self.queue_line(
            Step::Multiply,
            values,
            factors,
            #[inline(always)]
            |factors| products::<S, V>(simd, factors, least).simd_le(high),
        );
    }

    #[inline(always)]
    fn divide_line(&mut self, values: Line<V>, divisors: Line<V>) {
        let (simd, low) = (self.simd, self.near.low);
        let greatest = values.values[values.len.wrapping_sub(1) % LINE].min(V::of(V::LIMIT));
        self.queue_line(
            Step::Divide,
            values,
            divisors,
            #[inline(always)]
            |divisors| products::<S, V>(simd, divisors, low).simd_le(greatest),
        );
    }

    /// Queues a step on a line, with each operand that is `wanted`. Those must be the least, and not padding.
    #[inline(always)]
    fn queue_line(
        &mut self,
        step: Step,
        values: Line<V>,
        operands: Line<V>,
        wanted: impl Fn(Lanes<S, V>) -> <Lanes<S, V> as SimdBase<S>>::Mask,
    ) {
        let (simd, lanes) = (self.simd, Lanes::<S, V>::LEN);
        for (nth, vector) in vectors_of::<S, V>(values.place..values.place + 1).enumerate() {
            for (later, some) in operands.values.chunks_exact(lanes).enumerate() {
                if (nth == 0 || nth * lanes < values.len) && (later == 0 || later * lanes < operands.len) {
                    let some = Lanes::<S, V>::from_slice(simd, some);
                    self.queue(
                        step,
                        splat::<S, V>(simd, vector as i64),
                        some,
                        wanted(some).to_bitmask().count_ones() as usize,
                    );
                }
            }
        }
    }

    /// Adds a short sub-hand's own values.
    #[inline(always)]
    pub fn copy_short(&mut self, [sums, products]: [Line<V>; 2]) {
        self.queue_vectors(Step::Multiply, vectors_of::<S, V>(sums.place..products.place + 1), 1);
    }

    /// Adds a row's own values.
    #[inline(always)]
    pub fn copy_row(&mut self, row: &Row<V>) {
        let simd = self.simd;
        self.window().shift(simd, row.bits, 0);
        self.each_span(
            row.bits_end,
            #[inline(always)]
            |canvas, span, least| {
                if least <= span.high {
                    canvas.queue_listed(Step::Multiply, row, least.max(span.low), span.high, 1);
                }
            },
        );
    }

    /// Joins a row to a sub-hand of `small_size` tiles. The bitmap gives what it can, and the list the rest.
    #[inline(always)]
    pub fn join_row(&mut self, row: &Row<V>, small: Typed<V>, small_size: usize, steps: Steps) {
        for term in small.products.iter().map(|term| term.get()) {
            if steps != Steps::Products {
                self.add_and_subtract(row, term);
            }
            if steps != Steps::Sums && small_size > 1 {
                self.divide_into(row, term);
            }
        }
        if steps != Steps::Sums {
            for factor in small.sums.iter().map(|factor| factor.get()) {
                self.multiply_and_divide(row, factor);
                self.divide_into(row, factor);
            }
        }
    }

    #[inline(always)]
    fn add_and_subtract(&mut self, row: &Row<V>, term: i64) {
        let (simd, reflects) = (self.simd, term > self.near.low);
        self.window().add_and_subtract(simd, row.bits, term, reflects);
        self.each_span(
            row.bits_end,
            #[inline(always)]
            |canvas, Span { low, high }, least| {
                if least <= high + term {
                    canvas.queue_listed(
                        Step::AddAndSubtract,
                        row,
                        least.max(low - term).max(term - high),
                        high + term,
                        term,
                    );
                }
            },
        );
    }

    #[inline(always)]
    fn multiply_and_divide(&mut self, row: &Row<V>, factor: i64) {
        let simd = self.simd;
        let over_factor = |value: i64| (V::of(value) / V::of(factor)).get();
        let (near, bytes) = (self.near, self.window().bytes.len());
        let mut spreads = !row.is_stored() || (factor <= MAX_STRIDE as i64 && bytes <= BYTES_PER_LINE);
        if !spreads && factor <= MAX_STRIDE as i64 {
            let listed = row.vectors(simd, Span { low: over_factor(near.low), high: over_factor(near.high) });
            spreads = bytes * LINE <= listed.len() * Lanes::<S, V>::LEN * BYTES_PER_LINE;
        }
        if spreads {
            self.window().spread(simd, row.bits, factor);
        }
        if !row.is_stored() && near.low.saturating_mul(factor) < row.bits_end {
            self.window().gather(simd, row.bits, factor);
        }
        self.each_span(
            if spreads { row.bits_end } else { 1 },
            #[inline(always)]
            |canvas, span, least| {
                if least.saturating_mul(factor) <= span.high {
                    canvas.queue_listed(
                        Step::Multiply,
                        row,
                        least.max(over_factor(span.low)),
                        over_factor(span.high),
                        factor,
                    );
                }
            },
        );
        self.queue_listed(
            Step::Divide,
            row,
            near.low.saturating_mul(factor),
            self.span().high.saturating_mul(factor),
            factor,
        );
    }

    #[inline(always)]
    fn divide_into(&mut self, row: &Row<V>, dividend: i64) {
        let Span { low, high } = self.span();
        if dividend >= low {
            self.queue_listed(
                Step::DivideEitherWay,
                row,
                dividend >> (high.ilog2() + 1),
                dividend >> low.ilog2(),
                dividend,
            );
            if !row.is_stored() {
                self.queue_vectors(Step::DivideEitherWay, vectors_of::<S, V>(row.divisors.clone()), dividend);
            }
        }
    }

    /// Visits each span that is wanted, with the least value that the list must supply for it.
    #[inline(always)]
    fn each_span(&mut self, least_for_window: i64, visit: impl Fn(&mut Self, Span, i64)) {
        visit(self, self.near, least_for_window);
        if let Some(far) = self.far {
            visit(self, far, 1);
        }
    }

    #[inline(always)]
    fn queue_listed(&mut self, step: Step, row: &Row<V>, low: i64, high: i64, operand: i64) {
        let vectors = row.vectors(self.simd, Span { low, high });
        if row.is_stored() || !vectors.is_empty() {
            self.queue_vectors(step, vectors, operand);
        }
    }
}
