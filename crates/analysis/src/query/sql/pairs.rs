//! The table `pairs`: a row for each hand and each target that it reaches.
//!
//! There can be billions, so conditions act before rows are made where they can. Those on `target` alone become a
//! mask for the bitmaps, and those on `hand` alone filter whole bitmaps:
//!
//! ```text
//! parts -> (hand, low, bits) & mask -> conditions on hand -> (hand, target) -> other conditions
//! ```

use super::feed::{engine_error, feed, map};
use super::plan::{drain, filter};
use crate::tables::{FRAME_ROWS, Frames, TableError, batches_of, hand_column, pairs_schema, reached_from};
use itertools::{Itertools, izip};
use polars::polars_utils::arena::Node;
use polars::prelude::*;
use polars_arrow::bitmap::{MutableBitmap, utils::count_zeros};
use polars_plan::plans::IRPlan;
use polars_plan::utils::aexpr_to_leaf_names_iter;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::Batch;
use reachmap_enumerator::rules::TargetRange;
use std::iter;
use std::ops::Range;
use std::sync::Mutex;

/// The most pairs in a frame: 30 MB with six-tile hands.
const FRAME_PAIRS: usize = 1 << 19;

/// The most bytes of bitmaps read for a frame, unless it has only one hand.
const FRAME_BITMAP_BYTES: usize = 2 << 20;

/// Adds to `plan` the `schema` columns of the pairs. Removes from `conditions` those that it applies.
pub(super) fn stream(
    plan: &mut IRPlan,
    dataset: &Dataset,
    schema: SchemaRef,
    conditions: &mut Vec<Node>,
) -> PolarsResult<Node> {
    dataset.require(Keep::Bitmaps).map_err(engine_error)?;
    let mut only_on = |column: &str| {
        let is_only_on = |condition: &mut Node| {
            aexpr_to_leaf_names_iter(*condition, &plan.expr_arena).all_equal_value().is_ok_and(|name| name == column)
        };
        conditions.extract_if(.., is_only_on).collect_vec()
    };
    let (on_target, on_hand) = (only_on("target"), only_on("hand"));
    let mask = mask(plan, dataset.rules().targets(), on_target)?;
    let mut stretches_schema = pairs_schema().try_project(["hand"])?;
    stretches_schema.extend([Field::new("low".into(), DataType::Int64), Field::new("bits".into(), DataType::Binary)]);
    let stretches = feed(plan, stretches(dataset, mask), Arc::new(stretches_schema));
    let stretches = filter(plan, stretches, on_hand);
    let hand_size = dataset.rules().hand_size();
    Ok(map(plan, stretches, schema.clone(), move |stretches| expand(stretches, hand_size, &schema)))
}

/// A bitmap of the targets that meet the conditions.
fn mask(plan: &mut IRPlan, targets: TargetRange, conditions: Vec<Node>) -> PolarsResult<Vec<u8>> {
    if conditions.is_empty() {
        return Ok(vec![u8::MAX; targets.bitmap_bytes()]);
    }
    let window = move |low| Ok(df!("target" => (low..=targets.high()).take(FRAME_ROWS).collect_vec())?);
    let frames = Box::new(targets.iter().step_by(FRAME_ROWS).map(window));
    let frames = Frames { len: targets.width().div_ceil(FRAME_ROWS), frames };
    let all = feed(plan, frames, Arc::new(pairs_schema().try_project(["target"])?));
    let chosen = filter(plan, all, conditions);
    let mask = Arc::new(Mutex::new(MutableBitmap::from_len_zeroed(targets.width())));
    let shared = mask.clone();
    drain(plan, chosen, move |frame| {
        let mut mask = shared.lock().map_err(engine_error)?;
        let bits = frame.column("target")?.i64()?.iter().filter_map(|target| targets.bit_of(target?));
        bits.for_each(|bit| mask.set(bit, true));
        Ok(false)
    })?;
    Ok(mask.lock().map_err(engine_error)?.as_slice().to_vec())
}

/// Frames of `hand`, a masked stretch of its bitmap as `bits`, and the stretch's first target as `low`.
fn stretches(dataset: &Dataset, mask: Vec<u8>) -> Frames {
    let (hand_size, targets) = (dataset.rules().hand_size(), dataset.rules().targets());
    let windows = windows(&mask);
    let rows = match windows.len() {
        1 => (FRAME_PAIRS / ones(&mask).max(1)).min(FRAME_BITMAP_BYTES / mask.len()).clamp(1, FRAME_ROWS),
        _ => 1,
    };
    let len = (dataset.totals().hands as usize).div_ceil(rows) * windows.len();
    let frame = move |(batch, window): (Arc<Batch>, Range<usize>)| {
        let masked =
            |bitmap: &[u8]| izip!(&bitmap[window.clone()], &mask[window.clone()]).map(|(a, b)| a & b).collect_vec();
        let low = targets.low() + 8 * window.start as i64;
        let columns = vec![
            hand_column("hand", batch.tiles.chunks_exact(hand_size)),
            Column::new("low".into(), vec![low; batch.counts.len()]),
            BinaryChunked::from_iter_values("bits".into(), batch.bitmaps.chunks_exact(mask.len()).map(masked))
                .into_column(),
        ];
        DataFrame::new_infer_height(columns)
    };
    let pieces = batches_of(rows, dataset, Keep::Bitmaps)
        .map_ok(move |batch| iter::repeat(Arc::new(batch)).zip(windows.clone()))
        .flatten_ok();
    Frames { len, frames: Box::new(pieces.map(move |piece| Ok::<_, TableError>(frame(piece?)?))) }
}

/// Byte ranges that hold all the mask's bits, each of at most [`FRAME_PAIRS`] bits. There is at least one.
fn windows(mask: &[u8]) -> Vec<Range<usize>> {
    let trimmed = |(start, bytes): (usize, &[u8])| {
        let is_set = |byte: &u8| *byte != 0;
        Some(start + bytes.iter().position(is_set)?..start + bytes.iter().rposition(is_set)? + 1)
    };
    let windows = (0..).step_by(FRAME_PAIRS / 8).zip(mask.chunks(FRAME_PAIRS / 8)).filter_map(trimmed);
    windows.pad_using(1, |_| 0..1).collect()
}

fn ones(bits: &[u8]) -> usize {
    8 * bits.len() - count_zeros(bits, 0, 8 * bits.len())
}

/// A row for each set bit.
fn expand(mut stretches: DataFrame, hand_size: usize, schema: &Schema) -> PolarsResult<DataFrame> {
    stretches.rechunk_mut();
    let bits = stretches.column("bits")?.binary()?.downcast_as_array();
    let counts = bits.values_iter().map(ones).collect_vec();
    let pairs = counts.iter().sum();
    let column = |name: &PlSmallStr| {
        if name == "hand" {
            let tiles =
                stretches.column("hand")?.explode(ExplodeOptions { empty_as_null: false, keep_nulls: false })?;
            let hands = tiles.i64()?.cont_slice()?.chunks_exact(hand_size).zip(&counts);
            return Ok(hand_column(name, hands.flat_map(|(hand, &count)| iter::repeat_n(hand, count))));
        }
        let mut targets = Vec::with_capacity(pairs);
        for (low, bits) in stretches.column("low")?.i64()?.into_no_null_iter().zip(bits.values_iter()) {
            targets.extend(reached_from(low, bits));
        }
        Ok(Int64Chunked::from_vec(name.clone(), targets).into_column())
    };
    DataFrame::new(pairs, schema.iter_names().map(column).collect::<PolarsResult<_>>()?)
}
