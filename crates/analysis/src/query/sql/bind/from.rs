//! `FROM`: tables, files, subqueries and joins.

use super::binder::{Binder, refuse};
use super::scope::{Named, Relation, Scope, make_names_distinct, missing, position};
use crate::import;
use crate::query::error::{QueryError, Result, Unreadable, mistake, unsupported, unsupported_but};
use crate::query::sql::expr::Expr;
use crate::query::sql::functions::compare::Comparison;
use crate::query::sql::plan::{Join, JoinKind, Plan, Scan, Storage};
use crate::query::sql::values::Type;
use crate::tables::pairs_schema;
use itertools::Itertools;
use polars::prelude::{PlSmallStr, Schema};
use reachmap_enumerator::dataset::Keep;
use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, JoinConstraint, JoinOperator, TableFactor};
use std::path::PathBuf;

impl<'a> Binder<'a> {
    pub(super) fn from(&mut self, list: &'a [ast::TableWithJoins]) -> Result<Relation> {
        let Some((first, others)) = list.split_first() else { return Ok(Relation::default()) };
        others.iter().try_fold(self.joined(first)?, |left, right| {
            let right = self.joined(right)?;
            self.join(JoinKind::Inner, false, [left, right], &JoinConstraint::None)
        })
    }

    fn joined(&mut self, tables: &'a ast::TableWithJoins) -> Result<Relation> {
        tables.joins.iter().try_fold(self.table(&tables.relation)?, |left, join| {
            use JoinOperator::*;
            let (kind, constraint) = match &join.join_operator {
                Join(on) | Inner(on) | CrossJoin(on @ JoinConstraint::None) => (JoinKind::Inner, on),
                Left(on) | LeftOuter(on) | Right(on) | RightOuter(on) => (JoinKind::Left, on),
                FullOuter(on) => (JoinKind::Full, on),
                Semi(on) | LeftSemi(on) => (JoinKind::Semi, on),
                Anti(on) | LeftAnti(on) => (JoinKind::Anti, on),
                _ => return Err(unsupported(join.to_string().trim())),
            };
            let is_bare = *constraint == JoinConstraint::None && !matches!(join.join_operator, CrossJoin(_));
            refuse([(is_bare, "JOIN without ON or USING"), (join.global, "GLOBAL JOIN")])?;
            let right = self.table(&join.relation)?;
            self.join(kind, matches!(join.join_operator, Right(_) | RightOuter(_)), [left, right], constraint)
        })
    }

    /// A right join is a left join whose sides `are_swapped`.
    fn join(
        &mut self,
        kind: JoinKind,
        are_swapped: bool,
        [mut left, mut right]: [Relation; 2],
        constraint: &'a JoinConstraint,
    ) -> Result<Relation> {
        let (mut conditions, keeps_right) = (Vec::new(), !matches!(kind, JoinKind::Semi | JoinKind::Anti));
        match constraint {
            JoinConstraint::None => {}
            JoinConstraint::Natural => return Err(unsupported_but("NATURAL JOIN", "name the columns in USING")),
            JoinConstraint::On(condition) => {
                let mut scope = Scope::new([&left.columns[..], &right.columns[..]].concat());
                let condition = self.value(condition, &mut scope)?.require(Type::Boolean, "ON")?;
                conditions = scope.before_groups(condition, "ON")?.conjuncts();
            }
            JoinConstraint::Using(names) => {
                for name in names {
                    let name = plain_name(name)?;
                    let ((at, ours), (_, theirs)) = (hide(&mut left.columns, name)?, hide(&mut right.columns, name)?);
                    conditions.push(Expr::compare(Comparison::Equal, ours.clone(), theirs.clone())?);
                    let merged = match kind {
                        JoinKind::Full => Expr::coalesce(vec![ours, theirs])?,
                        _ if are_swapped => theirs,
                        _ => ours,
                    };
                    left.columns.insert(at, Named::new(left.columns[at].name.clone(), merged));
                }
            }
        }
        let mut join = match are_swapped {
            true => Join::new(kind, right.plan, left.plan),
            false => Join::new(kind, left.plan, right.plan),
        };
        conditions.into_iter().for_each(|condition| join.require(condition));
        left.columns.extend(right.columns.into_iter().filter(|_| keeps_right));
        Ok(Relation { plan: Plan::Join(Box::new(join)), columns: left.columns })
    }

    fn table(&mut self, table: &'a TableFactor) -> Result<Relation> {
        self.count_relation()?;
        let (relation, own_name, alias) = match table {
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                (self.query(subquery)?, None, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => return self.joined(table_with_joins),
            TableFactor::Table {
                name,
                alias,
                args,
                with_hints,
                version: None,
                with_ordinality: false,
                partitions,
                json_path: None,
                sample: None,
                index_hints,
            } if with_hints.is_empty() && partitions.is_empty() && index_hints.is_empty() => {
                let name = plain_name(name)?;
                let relation = match args {
                    Some(arguments) => self.files(name, arguments)?,
                    None => self.named_table(name)?,
                };
                (relation, Some(name), alias)
            }
            TableFactor::UNNEST { .. } => {
                return Err(unsupported_but("UNNEST in FROM", "select UNNEST(...) in a subquery"));
            }
            other => return Err(unsupported(other)),
        };
        renamed(relation, own_name, alias.as_ref())
    }

    fn named_table(&mut self, name: &str) -> Result<Relation> {
        if let Some(at) = self.with_tables.iter().rposition(|table| table.alias.name.value.eq_ignore_ascii_case(name)) {
            // It sees only the tables that were defined before it.
            let later = self.with_tables.split_off(at);
            let relation = renamed(self.query(&later[0].query)?, None, Some(&later[0].alias));
            self.with_tables.extend(later);
            return relation;
        }
        let tables = &self.catalog.tables;
        let found =
            tables.get_key_value(name).or_else(|| tables.iter().find(|table| table.0.eq_ignore_ascii_case(name)));
        let Some((_, storage)) = found else {
            let names = self.with_tables.iter().map(|table| &table.alias.name.value).chain(tables.keys()).join(", ");
            return Err(mistake(format!("there is no table {name}; the tables are {names}")));
        };
        let columns = match storage {
            Storage::Table(dataset, table) => typed(&table.schema(dataset.keep())),
            Storage::Pairs(dataset) => {
                dataset.require(Keep::Bitmaps).map(|()| typed(&pairs_schema(dataset.measures())))?
            }
            Storage::Frame(frame) => typed(frame.schema()),
            Storage::Files(files) => common_columns(files)?,
        };
        Ok(self.scan(storage.clone(), columns))
    }

    fn files(&mut self, function: &str, arguments: &ast::TableFunctionArgs) -> Result<Relation> {
        let extension = match function.to_ascii_lowercase().as_str() {
            "read_csv" => "csv",
            "read_parquet" => "parquet",
            _ => return Err(unsupported_but(format!("the table function {function}"), "use read_csv or read_parquet")),
        };
        let name = match (&arguments.args[..], &arguments.settings) {
            ([FunctionArg::Unnamed(FunctionArgExpr::Expr(ast::Expr::Value(name)))], None) => name.clone().into_string(),
            _ => None,
        };
        let name = name.ok_or_else(|| unsupported(format!("{function} of anything but one name in single quotes")))?;
        let mut files = Vec::new();
        for path in self.catalog.access.expand(&name, extension)? {
            let table = import::InputFile::open(&path, &import::Options::default(), self.catalog.file_budget);
            files.push((path.clone(), table.map_err(|error| QueryError::in_file(&path, error))?));
            self.files.push(path);
        }
        let columns = common_columns(&files)?;
        Ok(self.scan(Storage::Files(files.into()), columns))
    }

    fn scan(&mut self, storage: Storage, columns: Vec<(PlSmallStr, Type)>) -> Relation {
        let columns = columns.into_iter().map(|(name, of_type)| (self.new_id(), name, of_type)).collect_vec();
        let named =
            columns.iter().map(|(id, name, of_type)| Named::new(name.as_str(), Expr::column(*id, of_type.clone())));
        Relation { columns: named.collect(), plan: Plan::Scan(Scan { storage, columns, conditions: Vec::new() }) }
    }
}

fn plain_name(name: &ast::ObjectName) -> Result<&str> {
    match &name.0[..] {
        [ast::ObjectNamePart::Identifier(name)] => Ok(&name.value),
        _ => Err(unsupported(format!("the name {name}, which has several parts,"))),
    }
}

/// Hides the column of this name, and gives its place and its value.
fn hide(columns: &mut [Named], name: &str) -> Result<(usize, Expr)> {
    let at = position(columns, None, name)?.ok_or_else(|| mistake(missing(columns, name)))?;
    columns[at].is_hidden = true;
    Ok((at, columns[at].value.clone()))
}

fn renamed(mut relation: Relation, own_name: Option<&str>, alias: Option<&ast::TableAlias>) -> Result<Relation> {
    if let Some(alias @ ast::TableAlias { explicit: _, name, columns, at }) = alias {
        refuse([(at.is_some() || columns.iter().any(|column| column.data_type.is_some()), &alias.to_string())])?;
        // The parser takes these words for the name of the table before them.
        refuse(["ASOF", "POSITIONAL"].map(|join| (name.to_string().eq_ignore_ascii_case(join), join)))?;
        if columns.len() > relation.columns.len() {
            return Err(mistake(format!("{name} is given more names than it has columns")));
        }
        relation.columns.iter_mut().zip(columns).for_each(|(column, new)| column.name = new.name.value.clone());
    }
    make_names_distinct(&mut relation.columns);
    let table = alias.map(|alias| alias.name.value.as_str()).or(own_name);
    relation.columns.iter_mut().for_each(|column| column.table = table.map(String::from));
    Ok(relation)
}

fn typed(schema: &Schema) -> Vec<(PlSmallStr, Type)> {
    schema.iter().map(|(name, dtype)| (name.clone(), Type::of(name, dtype))).collect()
}

/// The columns of files that are read as one table. All must have the same names, and types that mix.
fn common_columns(files: &[(PathBuf, import::InputFile)]) -> Result<Vec<(PlSmallStr, Type)>> {
    let (first_path, first) = &files[0];
    files[1..].iter().try_fold(typed(first.schema()), |columns, (path, table)| {
        let common = |(name, ours): (PlSmallStr, Type)| {
            let common = ours.common(&Type::of(&name, table.schema().get(&name)?))?;
            Some((name, common))
        };
        let is_as_wide = columns.len() == table.schema().len();
        let common = columns.into_iter().map(common).collect::<Option<Vec<_>>>().filter(|_| is_as_wide);
        common.ok_or_else(|| QueryError::in_file(path, Unreadable::OtherColumns(first_path.clone())))
    })
}
