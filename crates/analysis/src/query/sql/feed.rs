//! Gives polars' streaming engine the frames of an iterator, a few at a time.
//!
//! The engine has no source for that. It does cut a frame into morsels of at most [`MORSEL_ROWS`] rows and map each
//! as it is needed, in order, until a `LIMIT` is met. So the source here is a frame with no columns, which takes no
//! memory, and that many rows for each real frame; the morsel that holds row `n * MORSEL_ROWS` becomes frame `n`.

use crate::tables::Frames;
use polars::polars_utils::arena::Node;
use polars::prelude::*;
use polars_plan::plans::{FunctionIR, IR, IRBuilder, IRPlan};
use rustc_hash::FxHashMap;
use std::sync::Mutex;

/// Polars' default. With another size the result is the same, and only takes more memory or more time.
const MORSEL_ROWS: u64 = 100_000;

/// Hands out frames by number. Threads ask slightly out of order, so a few wait here.
struct Turnstile {
    frames: Frames,
    frames_read: u64,
    waiting: FxHashMap<u64, DataFrame>,
}

impl Turnstile {
    fn take(&mut self, number: u64) -> PolarsResult<DataFrame> {
        loop {
            if let Some(frame) = self.waiting.remove(&number) {
                return Ok(frame);
            }
            let frame =
                self.frames.frames.next().ok_or_else(|| engine_error("the dataset ends before its last row"))?;
            self.waiting.insert(self.frames_read, frame.map_err(engine_error)?);
            self.frames_read += 1;
        }
    }
}

/// Adds to `plan` a node that yields the `schema` columns of `frames`.
pub(super) fn feed(plan: &mut IRPlan, frames: Frames, schema: SchemaRef) -> Node {
    let spacer = Arc::new(DataFrame::empty_with_height(frames.len * MORSEL_ROWS as usize));
    let spacer = IR::DataFrameScan { df: spacer, schema: SchemaRef::default(), output_schema: None };
    let numbered = IRBuilder::from_lp(spacer, &mut plan.expr_arena, &mut plan.lp_arena).row_index("row".into(), None);
    let (numbered, columns) = (numbered.node(), schema.clone());
    let turnstile = Mutex::new(Ok(Turnstile { frames, frames_read: 0, waiting: FxHashMap::default() }));
    map(plan, numbered, schema, move |morsel| {
        let first_row = morsel.column("row")?.u64()?.iter().next().flatten().unwrap_or(0);
        let numbers = first_row.div_ceil(MORSEL_ROWS)..(first_row + morsel.height() as u64).div_ceil(MORSEL_ROWS);
        let mut joined = DataFrame::empty_with_schema(&columns);
        let mut turnstile = turnstile.lock().map_err(engine_error)?;
        for number in numbers {
            // After a failure every thread reports it, and not the missing rows that follow from it.
            let frame = turnstile.as_mut().map_err(|error: &mut PolarsError| error.clone())?.take(number);
            let frame = frame.inspect_err(|error| *turnstile = Err(error.clone()))?;
            joined.vstack_mut_owned(frame.select(columns.iter_names_cloned())?)?;
        }
        Ok(joined)
    })
}

/// Adds to `plan` a node that turns each morsel of `input` into any number of rows of `schema`.
pub(super) fn map(
    plan: &mut IRPlan,
    input: Node,
    schema: SchemaRef,
    function: impl Fn(DataFrame) -> PolarsResult<DataFrame> + Send + Sync + 'static,
) -> Node {
    let function = FunctionIR::Opaque {
        function: Arc::new(function),
        schema: Some(Arc::new(move |_: &Schema| Ok(schema.clone()))),
        predicate_pd: false,
        projection_pd: false,
        streamable: true,
        fmt_str: "dataset".into(),
    };
    plan.lp_arena.add(IR::MapFunction { input, function })
}

/// An error of ours, on its way through the engine.
pub(super) fn engine_error(error: impl ToString) -> PolarsError {
    PolarsError::ComputeError(error.to_string().into())
}
