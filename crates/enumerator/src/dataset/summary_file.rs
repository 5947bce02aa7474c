//! A summary file's columns. Each cell is a list, and each row is a record batch of its own.

use super::manifest::Header;
use super::sealed::Template;
use super::{ScoredHand, Summary, TargetTally};
use arrow_array::cast::AsArray;
use arrow_array::types::UInt64Type;
use arrow_array::{ArrayRef, LargeListArray, RecordBatch, UInt64Array};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use itertools::Itertools;
use std::{iter, sync::Arc};

const COLUMNS: [&str; 9] = [
    "target_hands",
    "target_deals",
    "counts",
    "count_hands",
    "count_deals",
    "best_tiles",
    "best_counts",
    "worst_tiles",
    "worst_counts",
];

/// Where the tally's columns and the summary's are in [`COLUMNS`].
pub(super) const TALLY_COLUMNS: [usize; 2] = [0, 1];
pub(super) const SUMMARY_COLUMNS: [usize; 7] = [2, 3, 4, 5, 6, 7, 8];

/// The targets of one row, so that a window of a wide range is read without the rest. The first row has the summary.
pub(super) const ROW_TARGETS: usize = 1 << 16;

fn item() -> FieldRef {
    Arc::new(Field::new_list_field(DataType::UInt64, true))
}

pub(super) fn template(header: &Header) -> Template {
    Template::new(header, COLUMNS.map(|name| Field::new(name, DataType::LargeList(item()), false)).into())
}

pub(super) fn encode(
    template: &Template,
    summary: Summary,
    tally: &TargetTally,
) -> impl Iterator<Item = Result<RecordBatch, ArrowError>> {
    let (hands, deals) = tally.columns();
    let summaries = iter::once(summary).chain(iter::repeat_with(Summary::default));
    let rows = hands.chunks(ROW_TARGETS).zip(deals.chunks(ROW_TARGETS)).zip(summaries);
    rows.map(|(targets, summary)| encode_row(template, targets, &summary))
}

fn encode_row(
    template: &Template,
    (target_hands, target_deals): (&[u64], &[u64]),
    summary: &Summary,
) -> Result<RecordBatch, ArrowError> {
    let bars = summary.bars.iter().map(|(&count, &(hands, deals))| (count as u64, hands, deals));
    let (counts, count_hands, count_deals) = bars.sorted().multiunzip();
    let tiles = |hands: &[ScoredHand]| hands.iter().flat_map(|scored| &scored.hand).map(|&tile| tile as u64).collect();
    let scores = |hands: &[ScoredHand]| hands.iter().map(|scored| scored.count as u64).collect();
    let cells: [Vec<u64>; COLUMNS.len()] = [
        target_hands.to_vec(),
        target_deals.to_vec(),
        counts,
        count_hands,
        count_deals,
        tiles(&summary.best),
        scores(&summary.best),
        tiles(&summary.worst),
        scores(&summary.worst),
    ];
    let column = |cell: Vec<u64>| -> ArrayRef {
        let offsets = OffsetBuffer::from_lengths([cell.len()]);
        Arc::new(LargeListArray::new(item(), offsets, Arc::new(UInt64Array::from(cell)), None))
    };
    RecordBatch::try_new(template.schema.clone(), cells.map(column).into())
}

/// The cells of a row that was read with a projection of `N` columns.
pub(super) fn cells<const N: usize>(row: &RecordBatch) -> Option<[&[u64]; N]> {
    fn cell(column: &ArrayRef) -> Option<&[u64]> {
        Some(column.as_list_opt::<i64>()?.values().as_primitive_opt::<UInt64Type>()?.values())
    }
    row.columns().iter().filter_map(cell).collect_array()
}

/// The summary in a row of [`SUMMARY_COLUMNS`].
pub(super) fn decode_summary(row: &RecordBatch, hand_size: usize) -> Option<Summary> {
    let [counts, hands, deals, best_tiles, best_counts, worst_tiles, worst_counts] = cells(row)?;
    let scored = |tiles: &[u64], counts: &[u64]| {
        let hands = tiles.chunks(hand_size).map(|hand| hand.iter().map(|&tile| tile as i64).collect());
        hands.zip(counts).map(|(hand, &count)| ScoredHand { hand, count: count as i64 }).collect()
    };
    Some(Summary {
        bars: itertools::izip!(counts, hands, deals)
            .map(|(&count, &hands, &deals)| (count as i64, (hands, deals)))
            .collect(),
        best: scored(best_tiles, best_counts),
        worst: scored(worst_tiles, worst_counts),
    })
}
