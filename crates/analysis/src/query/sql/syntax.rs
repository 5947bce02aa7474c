//! Changes to a statement before polars plans it.

use super::reaches;
use sqlparser::ast::{
    CastKind, DataType, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, Select, SelectItem, TableFactor,
    VisitMut, VisitorMut,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::{Parser, ParserError, ParserOptions};
use std::ops::ControlFlow;
use std::path::PathBuf;

/// A statement for polars.
#[derive(Default)]
pub(super) struct Rewritten {
    pub(super) text: String,
    /// The files that its table functions name.
    pub(super) files: Vec<PathBuf>,
}

/// Disguises each `reaches` as a function that polars knows, and makes each `count` signed.
pub(super) fn rewrite(text: &str) -> Result<Rewritten, String> {
    let mut statements =
        parser(text).and_then(|mut parser| parser.parse_statements()).map_err(|error| error.to_string())?;
    let [statement] = &mut statements[..] else {
        return Err(format!("found {} statements; write one, such as SELECT * FROM hands LIMIT 5", statements.len()));
    };
    let mut rewritten = Rewritten::default();
    match VisitMut::visit(statement, &mut rewritten) {
        ControlFlow::Break(problem) => Err(problem),
        ControlFlow::Continue(()) => Ok(Rewritten { text: statement.to_string(), ..rewritten }),
    }
}

fn parser(text: &str) -> Result<Parser<'static>, ParserError> {
    Parser::new(&GenericDialect).with_options(ParserOptions::new().with_trailing_commas(true)).try_with_sql(text)
}

/// The arguments, if `expr` is a call of `name`.
fn call<'a>(name: &str, expr: &'a Expr) -> Option<&'a [FunctionArg]> {
    let Expr::Function(function) = expr else { return None };
    let FunctionArguments::List(list) = &function.args else { return None };
    function.name.to_string().eq_ignore_ascii_case(name).then_some(&list.args)
}

impl VisitorMut for Rewritten {
    type Break = String;

    /// Polars names a call after its first argument, so `SELECT hand, reaches(hand, 24)` would have two `hand`s.
    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<String> {
        for item in &mut select.projection {
            if let SelectItem::UnnamedExpr(expr) = item
                && call("reaches", expr).is_some()
            {
                let alias = Ident::with_quote('"', expr.to_string());
                *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias };
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<String> {
        if let Some(arguments) = call("reaches", expr) {
            let [hand, target] = arguments else {
                return ControlFlow::Break("reaches takes a hand and a target, as in reaches(hand, 24)".into());
            };
            match parser(&reaches::disguise(hand, target)).and_then(|mut parser| parser.parse_expr()) {
                Ok(disguised) => *expr = disguised,
                Err(error) => return ControlFlow::Break(error.to_string()),
            }
        } else if call("count", expr).is_some() {
            // Polars counts in unsigned integers, whose differences wrap.
            let (kind, data_type) = (CastKind::Cast, DataType::BigInt(None));
            *expr = Expr::Cast { kind, expr: Box::new(expr.clone()), data_type, array: false, format: None };
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<String> {
        if let TableFactor::Table { args: Some(arguments), .. } = table
            && let Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Value(path)))) = arguments.args.first()
        {
            self.files.extend(path.clone().into_string().map(PathBuf::from));
        }
        ControlFlow::Continue(())
    }
}
