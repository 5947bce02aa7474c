//! Changes to a statement before polars plans it, where polars lacks something or would give a wrong answer.

use super::reaches;
use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr, Ident, ObjectNamePart, OrderByKind,
    Query, Select, SelectItem, SetExpr, Statement, TableFactor, VisitMut, VisitorMut, visit_expressions,
    visit_expressions_mut,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::{Parser, ParserError, ParserOptions};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

/// Functions that polars gives an unsigned type, whose differences wrap.
const UNSIGNED: &str = "array_length cardinality count dense_rank length rank row_number";

const AGGREGATES: &str = "array_agg avg corr count covar covar_pop covar_samp first group_concat last listagg max \
    median min quantile_cont quantile_disc stddev stddev_samp stdev stdev_samp string_agg sum total \
    var var_samp variance";

/// A statement for polars.
#[derive(Default)]
pub(super) struct Rewritten {
    pub(super) text: String,
    /// The files that its table functions name.
    pub(super) files: Vec<PathBuf>,
}

/// The statement as polars should see it, or what is wrong with it.
pub(super) fn rewrite(text: &str) -> Result<Rewritten, String> {
    let statements = parser(text).and_then(|mut parser| parser.parse_statements());
    let [statement @ (Statement::Query(_) | Statement::ShowTables { .. })] =
        &mut statements.map_err(|error| error.to_string())?[..]
    else {
        return Err("write one SELECT statement, such as SELECT * FROM hands LIMIT 5".into());
    };
    let _: ControlFlow<()> = visit_expressions_mut(statement, |expr| {
        if let Expr::Function(function) = expr
            && let [ObjectNamePart::Identifier(name)] = &mut function.name.0[..]
        {
            name.value.make_ascii_lowercase();
        }
        Continue(())
    });
    let mut rewritten = Rewritten::default();
    match VisitMut::visit(statement, &mut rewritten) {
        Break(problem) => Err(problem),
        Continue(()) => Ok(Rewritten { text: statement.to_string(), ..rewritten }),
    }
}

fn parser(text: &str) -> Result<Parser<'static>, ParserError> {
    Parser::new(&GenericDialect).with_options(ParserOptions::new().with_trailing_commas(true)).try_with_sql(text)
}

/// The arguments, if `expr` calls one of the functions that `names` lists between spaces.
fn call<'a>(names: &str, expr: &'a Expr) -> Option<&'a [FunctionArg]> {
    let Expr::Function(function) = expr else { return None };
    let FunctionArguments::List(list) = &function.args else { return None };
    let name = function.name.to_string();
    names.split(' ').any(|listed| listed == name).then_some(&list.args)
}

/// The column's name, if `expr` is just a column.
fn column(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Identifier(name) => Some(&name.value),
        Expr::CompoundIdentifier(parts) => Some(&parts.last()?.value),
        _ => None,
    }
}

/// Names each computed column by its text. Polars would give `min(count)` and `max(count)` one name, and refuse them.
fn name_columns(select: &mut Select) {
    for item in &mut select.projection {
        if let SelectItem::UnnamedExpr(expr) = item
            && column(expr).is_none()
            && call("columns unnest", expr).is_none()
        {
            *item = SelectItem::ExprWithAlias { alias: Ident::with_quote('"', expr.to_string()), expr: expr.clone() };
        }
    }
}

/// Polars sorts after it groups, so `ORDER BY count(*)` would count the groups. This sorts by the selected column.
fn order_by_selected(order: &mut Expr, select: &Select) -> ControlFlow<String> {
    struct Selected<'a>(&'a Select);

    impl VisitorMut for Selected<'_> {
        type Break = String;

        fn pre_visit_expr(&mut self, order: &mut Expr) -> ControlFlow<String> {
            let name = self.0.projection.iter().find_map(|item| match item {
                SelectItem::ExprWithAlias { expr, alias } if expr == order => Some(alias.clone()),
                _ => None,
            });
            if let Some(name) = name.filter(|_| column(order).is_none() && !matches!(order, Expr::Value(_))) {
                *order = Expr::Identifier(name);
            }
            Continue(())
        }
    }

    VisitMut::visit(order, &mut Selected(select))?;
    visit_expressions(&*order, |expr| match call(AGGREGATES, expr) {
        Some(_) => Break(format!("to order groups by {expr}, select it too")),
        None => Continue(()),
    })
}

fn replace(expr: &mut Expr, text: &str) -> ControlFlow<String> {
    match parser(text).and_then(|mut parser| parser.parse_expr()) {
        Ok(replacement) => *expr = replacement,
        Err(error) => return Break(error.to_string()),
    }
    Continue(())
}

impl VisitorMut for Rewritten {
    type Break = String;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<String> {
        if let SetExpr::Select(select) = &mut *query.body
            && !matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.is_empty())
            && let Some(OrderByKind::Expressions(orders)) = query.order_by.as_mut().map(|order| &mut order.kind)
        {
            name_columns(select);
            orders.iter_mut().try_for_each(|order| order_by_selected(&mut order.expr, select))?;
        }
        Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<String> {
        name_columns(select);
        Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<String> {
        // The sum of a condition would be unsigned, and so would wrap. Adding a signed zero spares sums of floats.
        if call("sum", expr).is_some()
            && let Expr::Function(Function { args: FunctionArguments::List(list), .. }) = expr
            && let [FunctionArg::Unnamed(FunctionArgExpr::Expr(term))] = &mut list.args[..]
        {
            return replace(term, &format!("({term}) + CAST(0 AS BIGINT)"));
        }
        let text = match (call("reaches", expr), &*expr) {
            (Some([hand, target]), _) => reaches::disguise(hand, target),
            (Some(_), _) => return Break("reaches takes a hand and a target, as in reaches(hand, 24)".into()),
            // Polars cannot seek a list among lists.
            (_, Expr::InSubquery { expr: hand, subquery, negated }) if column(hand) == Some("hand") => format!(
                "array_to_string({hand}, ' ') {} IN \
                 (SELECT array_to_string(listed, ' ') FROM ({subquery}) AS lists(listed))",
                if *negated { "NOT" } else { "" }
            ),
            _ if call(UNSIGNED, expr).is_some() => format!("CAST({expr} AS BIGINT)"),
            _ => return Continue(()),
        };
        replace(expr, &text)
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<String> {
        if let TableFactor::Table { args: Some(arguments), .. } = table
            && let Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Value(path)))) = arguments.args.first()
        {
            self.files.extend(path.clone().into_string().map(PathBuf::from));
        }
        Continue(())
    }
}
