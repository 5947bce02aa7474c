//! The recurrence: a sub-hand's values, painted from the rows of its splits.

use super::TooLarge;
use super::bits::{Bits, MARGIN, Window, window_bytes};
use super::buffer::{Aligned, Span};
use super::canvas::{Canvas, Lists};
use super::combine::Steps;
use super::limits::{Limits, weight};
use super::rows::{Row, Rows, SHORT};
use super::sub_hands::{SubHand, SubHands};
use super::value::Value;
use fearless_simd::prelude::*;

/// What to find of a sub-hand's values.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Values below this go in the bitmap.
    pub bits_end: i64,
    /// Those from here up go in the tail. A sketch has none.
    pub tail_low: i64,
    /// Those above this are dropped.
    pub cap: i64,
    /// The most tiles on the smaller side of a split.
    pub most_small: usize,
    /// The last steps to take.
    pub steps: Steps,
}

impl Extent {
    /// Whether it is only a lower bound, with no list.
    pub fn is_sketch(&self) -> bool {
        self.tail_low == i64::MAX
    }
}

/// One thread's place to paint a row.
#[derive(Default)]
pub struct Easel<V: Value> {
    with_margins: Aligned<u8>,
    len: usize,
    /// The bits that smaller sub-hands had already reached.
    inherited: Vec<u8>,
    lists: Lists<V>,
}

impl<V: Value> Easel<V> {
    /// The row's bitmap, and the lists with its tail.
    #[inline(always)]
    pub fn row(&mut self) -> (Bits<'_>, &mut Lists<V>) {
        (Bits::new(&self.with_margins[..self.len + 2 * MARGIN]), &mut self.lists)
    }

    /// The row's values, ascending, without those in its bitmap that fewer tiles reach.
    #[inline(always)]
    pub fn list(&mut self, list: &mut Vec<V>) {
        list.clear();
        let inherited = self.inherited.as_chunks().0;
        for (at, word) in self.with_margins[MARGIN..][..self.len].as_chunks().0.iter().enumerate() {
            let mut fresh = u64::from_le_bytes(*word) & !inherited.get(at).map_or(0, |word| u64::from_le_bytes(*word));
            while fresh != 0 {
                list.push(V::of(64 * at as i64 + i64::from(fresh.trailing_zeros())));
                fresh &= fresh - 1;
            }
        }
        let tail = self.lists.tail.values();
        tail.sort_unstable();
        list.extend_from_slice(tail);
        list.dedup();
    }
}

/// All that painting reads.
#[derive(Clone, Copy)]
pub struct Painter<'a, S, V> {
    /// The vector level.
    pub simd: S,
    /// The region's limits.
    pub limits: &'a Limits,
    /// The region's sub-hands.
    pub sub_hands: &'a SubHands,
    /// The rows so far.
    pub rows: Rows<'a, V>,
    /// What was found of the rows of each size, from one tile.
    pub extents: &'a [Extent],
    /// The most values that one thread's tail may hold.
    pub tail_limit: usize,
}

impl<'a, S: Simd, V: Value> Painter<'a, S, V> {
    /// The row of a sub-hand of `size` tiles that is not short.
    #[inline(always)]
    pub fn row(&self, size: usize, id: u32) -> Row<'a, V> {
        let extent = &self.extents[size - 1];
        self.rows.row(id, extent.bits_end, if extent.is_sketch() { i64::MAX } else { 1 })
    }

    /// A bound on a sub-hand's values.
    #[inline(always)]
    pub fn weight(&self, sub_hand: &SubHand) -> i64 {
        weight(sub_hand.iter().map(|&index| self.sub_hands.tile(index)))
    }

    /// Paints the values of a sub-hand of two tiles or more, noting if asked which of them it inherited.
    pub fn paint_row(
        &self,
        easel: &mut Easel<V>,
        sub_hand: &SubHand,
        extent: Extent,
        note_inherited: bool,
    ) -> Result<(), TooLarge> {
        let cap = extent.cap.min(self.weight(sub_hand));
        easel.len = window_bytes(extent.bits_end.min(cap + 1));
        easel.inherited.clear();
        easel.lists.tail.clear();
        easel.lists.tail_limit = self.tail_limit;
        let window =
            Window { bytes: &mut easel.with_margins.zeroed(easel.len + 2 * MARGIN)[MARGIN..][..easel.len], start: 0 };
        let near = Span { low: 1, high: cap.min(window.end() - 1) };
        let tail_up_to = |high: i64| (extent.tail_low <= high).then_some(Span { low: extent.tail_low, high });
        let mut canvas = Canvas::new(self.simd, self.rows.table, window, near, &mut easel.lists);
        if self.limits.any {
            // Past the bitmap, an inherited value is of use only as a target.
            canvas.far =
                tail_up_to(cap.min(self.limits.high)).filter(|_| extent.steps == Steps::All && sub_hand.len() > SHORT);
            self.inherit(&mut canvas, sub_hand);
            if note_inherited {
                canvas.settle();
                easel.inherited.extend_from_slice(canvas.window().bytes);
            }
        }
        canvas.far = tail_up_to(cap);
        for small in 1..=extent.most_small {
            self.join(&mut canvas, sub_hand, self.sub_hands.splits(sub_hand, small), extent.steps);
        }
        canvas.settle();
        canvas.window().bytes[0] &= !1;
        if easel.lists.tail.len() > self.tail_limit { Err(TooLarge) } else { Ok(()) }
    }

    /// Paints those of `splits` that differ, given by the places of their smaller sides.
    #[inline(never)]
    pub fn join(&self, canvas: &mut Canvas<S, V>, sub_hand: &SubHand, splits: &[u32], steps: Steps) {
        let small_size = splits.first().map_or(0, |places| places.count_ones() as usize);
        let large_size = sub_hand.len() - small_size;
        let sides = sub_hand.sides(splits);
        if large_size <= SHORT {
            self.simd.vectorize(
                #[inline(always)]
                move || {
                    for (large, small) in sides {
                        canvas.join_short(
                            self.rows.short(large),
                            self.rows.short(small),
                            (large_size, small_size),
                            steps,
                        );
                    }
                },
            )
        } else {
            self.simd.vectorize(
                #[inline(always)]
                move || {
                    for (large, small) in sides {
                        // The next sub-hand mostly differs in its last tile, and so needs the next row.
                        let row = self.row(large_size, large);
                        if row.is_stored() {
                            self.rows.prefetch(self.simd, large + 1);
                        }
                        canvas.join_row(&row, self.rows.typed(small), small_size, steps);
                        if canvas.lists.tail.len() > self.tail_limit {
                            break;
                        }
                    }
                },
            )
        }
    }

    /// Paints what fewer of a sub-hand's tiles make.
    pub fn inherit(&self, canvas: &mut Canvas<S, V>, sub_hand: &SubHand) {
        if sub_hand.len() - 1 > SHORT {
            // A long row already holds what it inherited.
            self.copy(canvas, sub_hand, sub_hand.distinct().map(|at| sub_hand.places() ^ 1 << at));
        } else {
            self.copy(canvas, sub_hand, 1..sub_hand.places());
        }
    }

    /// Paints the values of the tiles at each of these places.
    #[inline(never)]
    pub fn copy(&self, canvas: &mut Canvas<S, V>, sub_hand: &SubHand, each_places: impl Iterator<Item = u32>) {
        self.simd.vectorize(
            #[inline(always)]
            move || {
                for places in each_places {
                    match places.count_ones() as usize {
                        ..=SHORT => canvas.copy_short(self.rows.short(sub_hand.id(places))),
                        size => canvas.copy_row(&self.row(size, sub_hand.id(places))),
                    }
                }
            },
        );
    }
}
