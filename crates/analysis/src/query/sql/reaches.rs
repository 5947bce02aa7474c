//! The SQL function `reaches(hand, target)`.
//!
//! Polars forgets a registered function inside a subquery. So the call is planned in disguise, as a built-in function
//! of the same types with a mark among its arguments, and the marked calls are replaced in the finished plan.

use super::feed::engine_error;
use crate::query::admit_targets;
use itertools::Itertools;
use polars::polars_utils::arena::{Arena, Node};
use polars::prelude::*;
use polars_arrow::array::Array;
use polars_plan::dsl::{BaseColumnUdf, new_column_udf};
use polars_plan::plans::{AExpr, ArenaExprIter, IRFunctionExpr, IRListFunction};
use polars_plan::prelude::FunctionOptions;
use polars_plan::utils::aexpr_to_leaf_names_iter;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::Plan;
use reachmap_enumerator::rules::{Hand, TargetRange, Tile};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Mutex;

/// No target is this large, and a float holds it exactly. It also stands for a null target.
const MARK: i64 = 7 << 60;

/// Parts stay in memory until they take this much: enough for the frames that the engine has in flight.
const CACHE_BYTES: usize = 64 << 20;

/// The call as polars plans it.
pub(super) fn disguise(hand: impl Display, target: impl Display) -> String {
    format!("array_contains({hand}, coalesce(CAST(0 AS BIGINT) + ({target}), CAST({MARK} AS BIGINT)))")
}

/// Replaces each disguised call with the real one.
pub(super) fn unmask(expressions: &mut Arena<AExpr>, dataset: Option<&Dataset>) -> PolarsResult<()> {
    let is_mark = |(_, expression): (Node, &AExpr)| match expression {
        AExpr::Literal(value) => value.to_any_value().and_then(|value| value.extract()) == Some(MARK),
        _ => false,
    };
    let mut shared: Option<Arc<Bitmaps>> = None;
    for node in (0..expressions.len()).map(Node) {
        let AExpr::Function { input, function: IRFunctionExpr::ListExpr(IRListFunction::Contains { .. }), .. } =
            expressions.get(node)
        else {
            continue;
        };
        if !(*expressions).iter(input[1].node()).any(is_mark) {
            continue;
        }
        let bitmaps = match &shared {
            Some(bitmaps) => bitmaps.clone(),
            None => shared.insert(Arc::new(Bitmaps::new(dataset)?)).clone(),
        };
        let is_constant = aexpr_to_leaf_names_iter(input[1].node(), expressions).next().is_none();
        let function = BaseColumnUdf::new(
            move |arguments: &mut [Column]| bitmaps.reaches(&arguments[0], &arguments[1], is_constant),
            |_: &Schema, fields: &[Field]| Ok(Field::new(fields[0].name.clone(), DataType::Boolean)),
        );
        let (input, function, options) = (input.clone(), new_column_udf(function), FunctionOptions::elementwise());
        let fmt_str = Box::new("reaches".into());
        expressions.replace(node, AExpr::AnonymousFunction { input, function, options, fmt_str });
    }
    Ok(())
}

/// Looks up bitmaps by hand.
struct Bitmaps {
    dataset: Dataset,
    plan: Plan,
    /// The parts read last, the oldest first.
    recent: Mutex<VecDeque<Arc<Part>>>,
}

/// All the rows of one part.
struct Part {
    number: usize,
    tiles: Vec<Tile>,
    bitmaps: Vec<u8>,
    /// The rows in lexicographic order of their hands.
    order: Vec<usize>,
}

impl Bitmaps {
    fn new(dataset: Option<&Dataset>) -> PolarsResult<Self> {
        let dataset = dataset.ok_or_else(|| engine_error("reaches needs a dataset, and there is none here"))?.clone();
        dataset.require(Keep::Bitmaps).map_err(engine_error)?;
        Ok(Self { plan: Plan::new(dataset.rules()).map_err(engine_error)?, dataset, recent: Mutex::default() })
    }

    /// Null for a null hand or target, or a computed target out of range. A constant one out of range is a mistake.
    fn reaches(&self, hands: &Column, targets: &Column, is_constant: bool) -> PolarsResult<Column> {
        let (rules, name) = (self.dataset.rules(), hands.name().clone());
        let rows = if hands.len() == 1 { targets.len() } else { hands.len() };
        let hands = hands.strict_cast(&DataType::List(Box::new(DataType::Int64)))?.rechunk();
        let (lists, tiles) = (hands.list()?.downcast_as_array(), hands.list()?.get_inner());
        let tiles = tiles.i64()?.cont_slice().map_err(|_| engine_error("a hand in reaches has a null tile"))?;
        polars_ensure!(targets.dtype().is_integer(), ComputeError: "CAST the target of reaches AS BIGINT");
        let targets = targets.strict_cast(&DataType::Int64)?.rechunk();
        let targets = targets.i64()?.downcast_as_array();
        if let Some(Ok(constant)) = targets.get(0).filter(|_| is_constant).map(|at| TargetRange::new(at, at)) {
            admit_targets(rules, constant).map_err(engine_error)?;
        }

        let hand_at = |row: usize| {
            let row = row % lists.len();
            let (start, end) = lists.offsets().start_end(row);
            lists.is_valid(row).then(|| &tiles[start..end])
        };
        let mut by_part: FxHashMap<usize, Vec<(Hand, Range<usize>)>> = FxHashMap::default();
        let mut end = 0;
        for (repeats, hand) in (0..rows).map(hand_at).dedup_with_count() {
            end += repeats;
            if let Some(hand) = hand {
                let hand = Hand::new(hand.to_vec()).and_then(|hand| rules.admit(&hand)).map_err(engine_error)?;
                by_part.entry(self.plan.part_of(&hand)).or_default().push((hand, end - repeats..end));
            }
        }

        let (range, mut answers) = (rules.targets(), vec![None; rows]);
        for (number, hands) in by_part {
            let part = self.part(number.min(self.dataset.parts() - 1))?;
            for (hand, rows) in hands {
                // The plan is a hint: the dataset may have been cut into parts in another way.
                let bitmap = match part.bitmap(&hand, range.bitmap_bytes()) {
                    Some(bitmap) => bitmap,
                    None => &self.dataset.find(&hand, Keep::Bitmaps).map_err(engine_error)?.bitmaps,
                };
                for row in rows {
                    let target = targets.get(row % targets.len()).filter(|target| range.iter().contains(target));
                    answers[row] = target.map(|target| range.is_reached(bitmap, target));
                }
            }
        }
        Ok(Column::new(name, answers))
    }

    fn part(&self, number: usize) -> PolarsResult<Arc<Part>> {
        let recent = || self.recent.lock().map_err(engine_error);
        if let Some(part) = recent()?.iter().find(|part| part.number == number) {
            return Ok(part.clone());
        }
        let part = Arc::new(Part::read(&self.dataset, number)?);
        let mut recent = recent()?;
        while recent.iter().map(|part| part.bitmaps.len() + 8 * part.tiles.len()).sum::<usize>() > CACHE_BYTES {
            recent.pop_front();
        }
        recent.push_back(part.clone());
        Ok(part)
    }
}

impl Part {
    fn read(dataset: &Dataset, number: usize) -> PolarsResult<Self> {
        let (mut tiles, mut bitmaps) = (Vec::new(), Vec::new());
        for batch in dataset.read(number, Keep::Bitmaps).map_err(engine_error)? {
            let mut batch = batch.map_err(engine_error)?;
            tiles.append(&mut batch.tiles);
            bitmaps.append(&mut batch.bitmaps);
        }
        let hands = tiles.chunks_exact(dataset.rules().hand_size()).zip(0..);
        let order = hands.sorted_unstable().map(|(_, row)| row).collect();
        Ok(Self { number, tiles, bitmaps, order })
    }

    fn bitmap(&self, hand: &Hand, bitmap_bytes: usize) -> Option<&[u8]> {
        let found = self.order.binary_search_by_key(&&hand[..], |row| &self.tiles[row * hand.len()..][..hand.len()]);
        Some(&self.bitmaps[self.order[found.ok()?] * bitmap_bytes..][..bitmap_bytes])
    }
}
