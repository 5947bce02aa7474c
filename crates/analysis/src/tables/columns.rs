//! Hands and targets as columns.

use polars::prelude::*;
use polars_arrow::array::Int64Array;
use polars_arrow::bitmap::Bitmap;
use polars_arrow::offset::Offsets;
use reachmap_enumerator::measure::{Measure, Measures};
use reachmap_enumerator::memory::{Budget, OverBudget};
use reachmap_enumerator::rules::{TargetRange, Tile};

/// A column with one list of Int64 for each hand.
pub fn hand_column<'a>(name: &str, hands: impl IntoIterator<Item = &'a [Tile]>) -> Column {
    let hands = hands.into_iter();
    let mut offsets = Offsets::with_capacity(hands.size_hint().0);
    let mut tiles = Vec::new();
    for hand in hands {
        tiles.extend_from_slice(hand);
        offsets.try_push(hand.len()).expect("a vector's length fits 63 bits");
    }
    let list_type = LargeListArray::default_datatype(ArrowDataType::Int64);
    let lists = LargeListArray::new(list_type, offsets.into(), Int64Array::from_vec(tiles).boxed(), None);
    ListChunked::with_chunk(name.into(), lists).into_column()
}

/// The column of one measure, from the integers that stand for it.
pub(crate) fn measure_column(measure: Measure, values: Vec<i64>, validity: Option<Bitmap>) -> Series {
    let name = measure.column().into();
    match measure.scale() {
        None => Int64Chunked::from_vec_validity(name, values, validity).into_series(),
        Some(scale) => Float64Chunked::from_vec_validity(
            name,
            values.into_iter().map(|value| value as f64 / scale).collect(),
            validity,
        )
        .into_series(),
    }
}

/// The same from the measures of some puzzles. It is null where the measure is not known.
pub(crate) fn measures_column(measure: Measure, puzzles: impl Iterator<Item = Option<Measures>>) -> Column {
    let cells = puzzles.map(|measures| measures?.get(measure));
    let (values, known): (Vec<_>, Vec<_>) = cells.map(|cell| (cell.unwrap_or(0), cell.is_some())).unzip();
    measure_column(measure, values, known.contains(&false).then(|| known.into())).into_column()
}

/// A dataset's column is a list of Int64 if it is `hand`, and otherwise Int64.
pub(super) fn schema(names: &[&str]) -> Schema {
    let dtype = |name| if name == "hand" { DataType::List(Box::new(DataType::Int64)) } else { DataType::Int64 };
    names.iter().map(|&name| Field::new(name.into(), dtype(name))).collect()
}

/// The targets in a stretch of a bitmap whose first bit stands for `low`.
pub(crate) fn reached_from(low: i64, bits: &[u8]) -> impl Iterator<Item = i64> {
    let stretch = TargetRange::new(0, 8 * bits.len() as i64 - 1).expect("a stretch of a bitmap is a valid range");
    stretch.reached(bits).map(move |offset| low + offset)
}

/// What is left of a budget once a frame is kept, with room to copy it when it is joined to others.
pub fn hold(frame: &DataFrame, budget: Budget) -> Result<Budget, OverBudget> {
    /// Each column of a frame has allocations of its own, however few its rows.
    const COLUMN_BYTES: usize = 400;
    let text_views = frame.columns().iter().filter(|column| column.dtype().is_string()).count() * 16 * frame.height();
    let bytes = 2 * (frame.estimated_size() + text_views) + COLUMN_BYTES * frame.width();
    budget.less(bytes as u64).map_err(|_| budget.exceeded())
}

/// As [`join_frames`], but a refusal once the frames outgrow a budget.
pub(crate) fn join_frames_within<E: From<PolarsError> + From<OverBudget>>(
    frames: impl Iterator<Item = Result<DataFrame, E>>,
    mut budget: Budget,
) -> Result<DataFrame, E> {
    join_frames(frames.map(|frame| {
        let frame = frame?;
        budget = hold(&frame, budget)?;
        Ok(frame)
    }))
}

/// Frames of one schema, as one.
pub(crate) fn join_frames<E: From<PolarsError>>(
    mut frames: impl Iterator<Item = Result<DataFrame, E>>,
) -> Result<DataFrame, E> {
    let mut joined = frames.next().transpose()?.unwrap_or_default();
    for frame in frames {
        joined.vstack_mut_owned(frame?)?;
    }
    joined.rechunk_mut();
    Ok(joined)
}
