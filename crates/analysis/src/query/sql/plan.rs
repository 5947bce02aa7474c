//! Turns a plan over placeholders into a plan over a dataset, and runs it.

use super::feed::{engine_error, feed, map};
use super::{pairs, reaches};
use crate::tables::{Table, pairs_schema};
use itertools::Itertools;
use polars::polars_utils::arena::Node;
use polars::prelude::*;
use polars_plan::dsl::{FileScanIR, SinkTypeIR, sink::CallbackSinkType};
use polars_plan::plans::{AExpr, ArenaLpIter, IR, IRFunctionExpr, IRPlan, MintermIter, expr_ir::ExprIR};
use reachmap_enumerator::dataset::Dataset;
use std::any::Any;

/// What a placeholder stands for.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Table(Table),
    Pairs,
}

impl Source {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Table(table) => table.name(),
            Self::Pairs => "pairs",
        }
    }
}

/// A scan that is planned but never run.
#[derive(Clone)]
pub(super) struct Placeholder {
    dataset: Dataset,
    source: Source,
}

impl Placeholder {
    pub(super) fn frame(dataset: &Dataset, source: Source) -> LazyFrame {
        let schema = match source {
            Source::Table(table) => table.schema(dataset.keep()),
            Source::Pairs => pairs_schema(),
        };
        let arguments = ScanArgsAnonymous { schema: Some(Arc::new(schema)), name: source.name(), ..Default::default() };
        LazyFrame::anonymous_scan(Arc::new(Self { dataset: dataset.clone(), source }), arguments)
            .expect("it fails only for want of a schema")
    }
}

impl AnonymousScan for Placeholder {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn scan(&self, _: AnonymousScanArgs) -> PolarsResult<DataFrame> {
        Err(engine_error(format!("the table {} cannot be read in this place", self.source.name())))
    }

    fn allows_predicate_pushdown(&self) -> bool {
        true
    }

    fn allows_projection_pushdown(&self) -> bool {
        true
    }
}

/// Runs a statement's plan. `take` gets each frame of the result in order, and returns true to stop.
pub(super) fn run(
    frame: LazyFrame,
    dataset: Option<&Dataset>,
    take: impl Fn(DataFrame) -> PolarsResult<bool> + Send + Sync + 'static,
) -> PolarsResult<()> {
    let mut plan = optimise(frame)?;
    reaches::unmask(&mut plan.expr_arena, dataset)?;
    for node in plan.lp_arena.iter(plan.lp_top).map(|(node, _)| node).unique().collect_vec() {
        if let Some(stream) = stream_for(&mut plan, node)? {
            plan.lp_arena.swap(node, stream);
        }
        thin_before_top_rows(&mut plan, node);
    }

    drain(&plan, plan.lp_top, take)
}

/// Under `ORDER BY` columns with a `LIMIT`, keeps only each morsel's own first rows: the engine holds on to morsels whole.
fn thin_before_top_rows(plan: &mut IRPlan, node: Node) {
    let IR::Sort { input, by_column, slice: Some((offset @ 0.., len, _)), sort_options } = plan.lp_arena.get(node)
    else {
        return;
    };
    let name = |key: &ExprIR| match plan.expr_arena.get(key.node()) {
        AExpr::Column(name) => Some(name.clone()),
        _ => None,
    };
    let Some(names) = by_column.iter().map(name).collect::<Option<Vec<_>>>() else { return };
    let (input, rows, options) = (*input, len.saturating_add(*offset as usize), sort_options.clone());
    let schema = plan.lp_arena.get(input).schema(&plan.lp_arena).into_owned();
    let thinned = map(plan, input, schema, move |morsel| match morsel.height() > rows {
        true => morsel.sort_impl(morsel.select(names.clone())?.into_columns(), options.clone(), Some((0, rows))),
        false => Ok(morsel),
    });
    if let IR::Sort { input, .. } = plan.lp_arena.get_mut(node) {
        *input = thinned;
    }
}

fn optimise(frame: LazyFrame) -> PolarsResult<IRPlan> {
    // A scan that two branches share is buffered until the slower has read it; a scan each takes no memory.
    let flags = (frame.get_current_optimizations() | OptFlags::STREAMING) - OptFlags::COMM_SUBPLAN_ELIM;
    let mut plan = optimise_with(frame.clone(), flags)?;
    // Pushing an inequality into a join can make a range join, which this build of the engine lacks.
    let is_range_join = |node: &IR| matches!(node, IR::Join { options, .. } if options.args.how.is_range());
    if plan.lp_arena.iter(plan.lp_top).any(|(_, node)| is_range_join(node)) {
        plan = optimise_with(frame, flags - OptFlags::PREDICATE_PUSHDOWN)?;
    }
    // `ORDER BY .. LIMIT` tells its scan which rows no longer matter. That is only a hint, and fails on empty frames.
    for node in (0..plan.expr_arena.len()).map(Node) {
        if let AExpr::Function { function: IRFunctionExpr::DynamicPred { .. }, .. } = plan.expr_arena.get(node) {
            plan.expr_arena.replace(node, AExpr::Literal(Scalar::from(true).into()));
        }
    }
    Ok(plan)
}

fn optimise_with(frame: LazyFrame, flags: OptFlags) -> PolarsResult<IRPlan> {
    let dsl = Arc::new(frame.logical_plan.clone());
    let IRPlan { lp_top, lp_arena: mut nodes, expr_arena: mut expressions } =
        frame.with_optimizations(flags).to_alp()?;
    // Polars reads `[1, 2, 3]` as a column of one list, and moves a condition to its scan only if that is a constant.
    for node in (0..expressions.len()).map(Node) {
        if let AExpr::Literal(LiteralValue::Series(lists)) = expressions.get(node)
            && lists.len() == 1
            && lists.dtype().is_list()
        {
            let constant = lists.first();
            expressions.replace(node, AExpr::Literal(constant.into()));
        }
    }
    let edited = DslPlan::IR { dsl, version: nodes.version(), node: Some(lp_top), opt_flags: Some(flags) };
    let root = LazyFrame::from_logical_plan(edited, flags).optimize(&mut nodes, &mut expressions)?;
    Ok(IRPlan::new(root, nodes, expressions))
}

/// Adds to `plan` the nodes that yield what `node` does, if it scans a placeholder.
fn stream_for(plan: &mut IRPlan, node: Node) -> PolarsResult<Option<Node>> {
    let scan = plan.lp_arena.get(node);
    let IR::Scan { scan_type, predicate, unified_scan_args, .. } = scan else { return Ok(None) };
    let FileScanIR::Anonymous { function, .. } = &**scan_type else { return Ok(None) };
    let Some(Placeholder { dataset, source }) = function.as_any().downcast_ref().cloned() else { return Ok(None) };
    let schema = scan.schema(&plan.lp_arena).into_owned();
    let slice = unified_scan_args.pre_slice.as_ref().map(|slice| slice.to_signed_offset_len());
    let row_index = unified_scan_args.row_index.as_ref();
    polars_ensure!(row_index.is_none(), ComputeError: "to number rows, put an ORDER BY in the window");
    let mut conditions = predicate.iter().flat_map(|all| MintermIter::new(all.node(), &plan.expr_arena)).collect_vec();

    let mut stream = match source {
        Source::Table(table) => feed(plan, table.frames(&dataset, &schema).map_err(engine_error)?, schema),
        // A slice counts rows before any condition drops them.
        Source::Pairs if slice.is_some() => pairs::stream(plan, &dataset, schema, &mut Vec::new())?,
        Source::Pairs => pairs::stream(plan, &dataset, schema, &mut conditions)?,
    };
    if let Some((offset, len)) = slice {
        stream = plan.lp_arena.add(IR::Slice { input: stream, offset, len });
    }
    Ok(Some(filter(plan, stream, conditions)))
}

/// Adds to `plan` a node with the rows of `input` that meet all the conditions.
pub(super) fn filter(plan: &mut IRPlan, input: Node, conditions: Vec<Node>) -> Node {
    conditions.into_iter().fold(input, |input, condition| {
        plan.lp_arena.add(IR::Filter { input, predicate: ExprIR::from_node(condition, &plan.expr_arena) })
    })
}

/// Runs the part of `plan` that ends at `input`, on a copy that is dropped with `take` when it ends.
pub(super) fn drain(
    plan: &IRPlan,
    input: Node,
    take: impl Fn(DataFrame) -> PolarsResult<bool> + Send + Sync + 'static,
) -> PolarsResult<()> {
    let (mut nodes, mut expressions) = (plan.lp_arena.clone(), plan.expr_arena.clone());
    let callback = CallbackSinkType { function: PlanCallback::new(take), maintain_order: true, chunk_size: None };
    let sink = nodes.add(IR::Sink { input, payload: SinkTypeIR::Callback(callback) });
    polars_stream::run_query(sink, &mut nodes, &mut expressions).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::Sql;
    use reachmap_enumerator::dataset::Job;
    use reachmap_enumerator::rules::Rules;

    /// A condition left above the scan gives the same rows, but only after every pair has been made.
    #[test]
    fn common_conditions_on_pairs_reach_the_scan() {
        let rules = Rules::new("1-4".parse().unwrap(), 2, vec![], "1-9".parse().unwrap(), Default::default());
        let dir = tempfile::tempdir().unwrap();
        Job::new(rules.unwrap()).run(dir.path(), &|_| ()).unwrap();
        let sql = Sql::new(Some(&Dataset::open(dir.path()).unwrap()));
        for condition in ["hand = [1, 2]", "target IN (1, 2)", "reaches([1, 2], target)", "2 = ANY(hand)"] {
            let statement = sql.prepare(&format!("SELECT * FROM pairs WHERE {condition}")).unwrap();
            let plan = optimise(statement.frame).unwrap();
            assert!(!plan.lp_arena.iter(plan.lp_top).any(|(_, node)| matches!(node, IR::Filter { .. })), "{condition}");
        }
    }
}
