//! Rows sorted by denominator, and the integers that two of them give.
//!
//! In lowest terms, `x ± y` is an integer only if the denominators are equal, and `x * y` only if each denominator
//! divides the other numerator. So whole groups of a row drop out at once, and in the rest a binary search finds the
//! numerators whose result is in range.

use crate::operators::Fraction;
use std::ops::Range;

/// The least and the greatest integer wanted.
pub(super) type Span = (i64, i64);

/// Denominators below this are collected in buckets, which spares most of the sorting.
const BUCKETS: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Sorted {
    /// Ascending within each group.
    numerators: Vec<i64>,
    /// Ascending by denominator.
    groups: Vec<Group>,
    /// No value is larger in size.
    largest: u64,
}

#[derive(Debug)]
struct Group {
    denominator: i64,
    /// No numerator is larger in size.
    largest: u64,
    members: Range<u32>,
}

/// Values on their way into a [`Sorted`].
#[derive(Debug)]
pub(super) struct Sorter {
    buckets: [Vec<i64>; BUCKETS],
    /// A bit for each bucket in use.
    used: u64,
    /// Denominator and numerator.
    others: Vec<(i64, i64)>,
    seen: Vec<u64>,
}

impl Default for Sorter {
    fn default() -> Self {
        Self { buckets: [const { Vec::new() }; BUCKETS], used: 0, others: Vec::new(), seen: Vec::new() }
    }
}

impl Sorter {
    #[inline(always)]
    pub fn push(&mut self, value: Fraction) {
        match self.buckets.get_mut(value.denominator() as usize) {
            Some(bucket) => {
                bucket.push(value.numerator());
                self.used |= 1 << value.denominator();
            }
            None => self.others.push((value.denominator(), value.numerator())),
        }
    }

    /// The distinct values pushed since the last call.
    pub fn finish(&mut self) -> Sorted {
        let mut sorted = Sorted::default();
        let bucketed = ones(self.used).map(|at| self.buckets[at].len()).sum::<usize>();
        sorted.numerators.reserve(bucketed + self.others.len());
        for denominator in ones(std::mem::take(&mut self.used)) {
            sort_distinct(&mut self.buckets[denominator], &mut self.seen);
            sorted.push_group(denominator as i64, self.buckets[denominator].drain(..));
        }
        self.others.sort_unstable();
        self.others.dedup();
        for group in self.others.chunk_by(|a, b| a.0 == b.0) {
            sorted.push_group(group[0].0, group.iter().map(|value| value.1));
        }
        self.others.clear();
        sorted.numerators.shrink_to_fit();
        sorted
    }
}

fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        at
    })
}

/// Sorts and removes repeats. Numbers near zero, which are most of them, go through a bitmap.
fn sort_distinct(numbers: &mut Vec<i64>, seen: &mut Vec<u64>) {
    let words = if numbers.len() < 32 { 0 } else { numbers.len() };
    let least = if numbers.iter().any(|&number| number < 0) { -32 * words as i64 } else { 0 };
    seen.clear();
    seen.resize(words, 0);
    numbers.retain(|&number| {
        let bit = number.wrapping_sub(least) as usize;
        seen.get_mut(bit / 64).map(|word| *word |= 1 << (bit % 64)).is_none()
    });
    numbers.sort_unstable();
    numbers.dedup();
    let (below, outside) = (numbers.partition_point(|&number| number < least), numbers.len());
    for (at, &word) in seen.iter().enumerate() {
        numbers.extend(ones(word).map(|bit| least + (at * 64 + bit) as i64));
    }
    numbers[below..].rotate_left(outside - below);
}

impl Sorted {
    fn push_group(&mut self, denominator: i64, numerators: impl Iterator<Item = i64>) {
        let start = self.numerators.len();
        self.numerators.extend(numerators);
        let largest =
            self.numerators[start].unsigned_abs().max(self.numerators[self.numerators.len() - 1].unsigned_abs());
        self.largest = self.largest.max(largest.div_ceil(denominator as u64));
        self.groups.push(Group { denominator, largest, members: start as u32..self.numerators.len() as u32 });
    }

    pub fn len(&self) -> usize {
        self.numerators.len()
    }

    pub fn bytes(&self) -> usize {
        self.numerators.capacity() * size_of::<i64>() + self.groups.capacity() * size_of::<Group>()
    }

    #[inline(always)]
    fn members(&self, group: &Group) -> &[i64] {
        &self.numerators[group.members.start as usize..group.members.end as usize]
    }

    #[inline]
    pub fn values(&self) -> impl Iterator<Item = Fraction> {
        self.groups
            .iter()
            .flat_map(|group| self.members(group).iter().filter_map(|&n| Fraction::reduced(n, group.denominator)))
    }

    /// Emits the row's own integers.
    pub fn integers(&self, span: Span, emit: &mut impl FnMut(i64)) {
        if let Some(group) = self.groups.first().filter(|group| group.denominator == 1) {
            multiples(self.members(group), 0, 1, span, emit);
        }
    }

    /// Emits the integers among `sign * x + other_sign * y`, for `x` here and `y` in the smaller row `other`.
    pub fn sums(&self, sign: i64, other: &Self, other_sign: i64, span: Span, emit: &mut impl FnMut(i64)) {
        if self.largest + other.largest < least_size(span) {
            return;
        }
        let Some(quotients) = divided(span, sign) else { return };
        for theirs in &other.groups {
            let Ok(at) = self.groups.binary_search_by_key(&theirs.denominator, |group| group.denominator) else {
                continue;
            };
            let ours = &self.groups[at];
            if ours.largest + theirs.largest < least_size(span).saturating_mul(ours.denominator as u64) {
                continue;
            }
            for &y in other.members(theirs) {
                multiples(self.members(ours), y * other_sign * sign, ours.denominator, quotients, &mut |q| {
                    emit(q * sign)
                });
            }
        }
    }

    /// Emits the integers among `x * y`, for `x` here and `y` in the smaller row `other`.
    pub fn products(&self, other: &Self, span: Span, emit: &mut impl FnMut(i64)) {
        for theirs in &other.groups {
            let needed = least_size(span).saturating_mul(theirs.denominator as u64);
            for &y in other.members(theirs) {
                let size = y.unsigned_abs();
                if self.largest.saturating_mul(size) < needed {
                    continue;
                }
                if y == 0 && self.len() > 0 {
                    emit(0);
                }
                for ours in self.groups.iter().take_while(|group| group.denominator as u64 <= size) {
                    let denominator = ours.denominator as u64;
                    if ours.largest.saturating_mul(size) < needed.saturating_mul(denominator)
                        || !size.is_multiple_of(denominator)
                    {
                        continue;
                    }
                    let factor = y / ours.denominator;
                    if let Some(quotients) = divided(span, factor) {
                        multiples(self.members(ours), 0, theirs.denominator, quotients, &mut |q| emit(q * factor));
                    }
                }
            }
        }
    }
}

fn least_size((low, high): Span) -> u64 {
    low.max(-high).max(0) as u64
}

/// The integers whose product with `factor` is in the span, if there are any.
#[inline(always)]
fn divided((low, high): Span, factor: i64) -> Option<Span> {
    let (low, high) = if factor < 0 { (-high, -low) } else { (low, high) };
    let (low, high) = match factor.abs() {
        1 => (low, high),
        size => (-(-low).div_euclid(size), high.div_euclid(size)),
    };
    (low <= high).then_some((low, high))
}

/// Emits each `q` in the span for which `q * divisor - offset` is among the ascending `numerators`.
#[inline(always)]
fn multiples(numerators: &[i64], offset: i64, divisor: i64, (low, high): Span, emit: &mut impl FnMut(i64)) {
    let end = |q: i64| q.saturating_mul(divisor).saturating_sub(offset);
    let (least, greatest) = (end(low), end(high));
    let within = numerators[numerators.partition_point(|&n| n < least)..].iter().take_while(|&&n| n <= greatest);
    if divisor == 1 {
        within.for_each(|n| emit(n + offset));
    } else {
        within.map(|n| n + offset).filter(|n| n % divisor == 0).for_each(|n| emit(n / divisor));
    }
}
