//! The table `pairs`: a row for each hand and each target that it reaches, with any measures.
//!
//! There can be billions, so conditions act before rows are made where they can. Those on `target` alone become a
//! mask for the bitmaps, and those on `hand` alone filter whole bitmaps:
//!
//! ```text
//! part -> batch of hands -> conditions on hand -> bitmap & mask -> (hand, target)
//! ```

use super::pieces::{Pieces, lazily};
use super::runner::Runner;
use crate::query::error::Result;
use crate::query::sql::expr::Expr;
use crate::query::sql::plan::Scan;
use crate::query::sql::values::cells::column;
use crate::query::sql::values::{ColumnId, ColumnIds, FRAME_ROWS, Held, Rows};
use crate::tables::{hand_column, measure_column, reached_from};
use itertools::Itertools;
use polars_arrow::bitmap::utils::count_zeros;
use reachmap_enumerator::dataset::Dataset;
use reachmap_enumerator::enumerate::Batch;
use reachmap_enumerator::measure::{Measure, MeasureSet};
use reachmap_enumerator::rules::{Rules, TargetRange};
use std::iter;
use std::ops::Range;
use std::sync::Arc;

/// The column of a row's place in its batch. No column of a statement has this number.
const PLACE: ColumnId = ColumnId(0);

/// How bitmaps become rows.
struct Expansion<'a> {
    rules: &'a Rules,
    /// The columns to make.
    hand: Option<ColumnId>,
    target: Option<ColumnId>,
    measures: Vec<(Measure, ColumnId)>,
    /// A bitmap of the targets that meet the conditions.
    mask: Vec<u8>,
    /// Ranges of bytes that hold all the mask's bits, each of at most a frame's bits.
    stretches: Vec<Range<usize>>,
    _held: Held,
}

impl Runner {
    pub(super) fn pairs<'a>(&'a self, dataset: &'a Dataset, scan: &Scan, needed: &ColumnIds) -> Result<Pieces<'a>> {
        let (rules, [hand, target]) = (dataset.rules(), [0, 1].map(|at| scan.columns[at].0));
        let (on_hand, on_target): (Vec<_>, Vec<_>) =
            scan.conditions.iter().cloned().partition(|condition| condition.columns().contains(&hand));
        // However wide the range is, a batch has a whole bitmap, and reading it makes a copy.
        let pieces = self.pieces_at_once.min(dataset.parts());
        let stored = dataset.measures().iter().zip(scan.columns[2..].iter().map(|column| column.0));
        let measures = stored.filter(|(_, id)| needed.contains(id)).collect_vec();
        let wanted = MeasureSet::from_iter(measures.iter().map(|measure| measure.0));
        let measures_bytes =
            measures.len() * size_of::<i64>() * (dataset.totals().pairs / dataset.totals().hands) as usize;
        let _held = self.ledger.hold((rules.targets().bitmap_bytes() + measures_bytes) * (1 + 2 * pieces))?;
        let mask = self.mask(rules.targets(), target, &on_target)?;
        let [wanted_hand, target] = [hand, target].map(|id| needed.contains(&id).then_some(id));
        let expansion =
            Expansion { rules, hand: wanted_hand, target, measures, stretches: stretches(&mask), mask, _held };
        let shared = Arc::new((expansion, on_hand));
        Ok(Box::new((0..dataset.parts()).map(move |part| {
            let shared = shared.clone();
            let expand = move |batch: Batch| -> Result<_> {
                let shared = shared.clone();
                let places = self.places_of_hands(&batch, hand, &shared.1)?;
                let mut work = places.into_iter().cartesian_product(0..shared.0.stretches.len());
                let mut passed = Passed::default();
                Ok(iter::from_fn(move || shared.0.next_frame(&batch, &mut work, &mut passed)))
            };
            lazily(move || {
                Ok(dataset.read_measured(part, wanted)?.map(move |batch| expand(batch?)).flatten_ok().map(|rows| rows?))
            })
        })))
    }

    fn mask(&self, targets: TargetRange, id: ColumnId, conditions: &[Expr]) -> Result<Vec<u8>> {
        if conditions.is_empty() {
            return Ok(vec![u8::MAX; targets.bitmap_bytes()]);
        }
        let mut mask = vec![0; targets.bitmap_bytes()];
        for low in targets.iter().step_by(FRAME_ROWS) {
            let all = column((low..=targets.high()).take(FRAME_ROWS))?;
            let rows = Rows { len: all.len(), columns: vec![(id, all)] };
            for target in self.evaluator.filter(conditions, rows, &[id].into())?.column(id).i64()?.into_no_null_iter() {
                let bit = target.abs_diff(targets.low()) as usize;
                mask[bit / 8] |= 1 << (bit % 8);
            }
        }
        Ok(mask)
    }

    /// The places of the batch's hands that meet the conditions.
    fn places_of_hands(&self, batch: &Batch, id: ColumnId, conditions: &[Expr]) -> Result<Vec<usize>> {
        let len = batch.counts.len();
        if conditions.is_empty() {
            return Ok((0..len).collect());
        }
        let hands = hand_column("", batch.rows().map(|row| row.hand)).take_materialized_series();
        let rows = Rows { len, columns: vec![(id, hands), (PLACE, column(0..len as i64)?)] };
        let kept = self.evaluator.filter(conditions, rows, &[PLACE].into())?;
        Ok(kept.column(PLACE).i64()?.into_no_null_iter().map(|place| place as usize).collect())
    }
}

fn stretches(mask: &[u8]) -> Vec<Range<usize>> {
    let trimmed = |(start, bytes): (usize, &[u8])| {
        let is_set = |byte: &u8| *byte != 0;
        Some(start + bytes.iter().position(is_set)?..start + bytes.iter().rposition(is_set)? + 1)
    };
    (0..).step_by(FRAME_ROWS / 8).zip(mask.chunks(FRAME_ROWS / 8)).filter_map(trimmed).collect()
}

/// How many pairs lie in a batch's bitmaps before a byte, which only moves on.
#[derive(Default)]
struct Passed {
    bytes: usize,
    pairs: usize,
}

impl Passed {
    fn pairs_before(&mut self, batch: &Batch, byte: usize) -> usize {
        self.pairs += ones(&batch.bitmaps[self.bytes..byte]);
        self.bytes = byte;
        self.pairs
    }
}

fn ones(bits: &[u8]) -> usize {
    8 * bits.len() - count_zeros(bits, 0, 8 * bits.len())
}

impl Expansion<'_> {
    /// Takes hands' places and stretches' numbers from `work` until their pairs fill a frame.
    fn next_frame(
        &self,
        batch: &Batch,
        work: &mut impl Iterator<Item = (usize, usize)>,
        passed: &mut Passed,
    ) -> Option<Result<Rows>> {
        let mut measured = vec![Vec::new(); self.measures.len()];
        let (mut len, mut counts, mut targets, mut bits) = (0, Vec::new(), Vec::new(), Vec::new());
        while len < FRAME_ROWS
            && let Some((place, stretch)) = work.next()
        {
            let bytes = self.stretches[stretch].clone();
            let (low, bitmap) = (self.rules.targets().low() + 8 * bytes.start as i64, batch.row(place).bitmap);
            bits.clear();
            bits.extend(
                bitmap[bytes.clone()].iter().zip(&self.mask[bytes.clone()]).map(|(reached, wanted)| reached & wanted),
            );
            let count = ones(&bits);
            if !self.measures.is_empty() && count > 0 {
                let (first, reached) = (passed.pairs_before(batch, place * bitmap.len() + bytes.start), &bitmap[bytes]);
                for (&(measure, _), values) in self.measures.iter().zip(&mut measured) {
                    let stored = &batch.measures[measure as usize][first..];
                    if bits == reached {
                        values.extend_from_slice(&stored[..count]);
                    } else {
                        let is_wanted = |bit: i64| bits[bit as usize / 8] >> (bit % 8) & 1 == 1;
                        values.extend(
                            reached_from(0, reached).zip(stored).filter(|pair| is_wanted(pair.0)).map(|pair| pair.1),
                        );
                    }
                }
            }
            if self.target.is_some() && count > 0 {
                targets.reserve(count);
                targets.extend(reached_from(low, &bits));
            }
            counts.push((place, count));
            len += count;
        }
        let hands = counts.iter().flat_map(|&(place, count)| iter::repeat_n(batch.row(place).hand, count));
        let hands = self.hand.map(|id| Ok((id, hand_column("", hands).take_materialized_series())));
        let columns = hands.into_iter().chain(self.target.map(|id| Ok((id, column(targets)?))));
        let measures = self.measures.iter().zip(measured);
        let columns =
            columns.chain(measures.map(|(&(measure, id), values)| Ok((id, measure_column(measure, values, None)))));
        (len > 0).then(|| Ok(Rows { len, columns: columns.collect::<Result<_>>()? }))
    }
}
