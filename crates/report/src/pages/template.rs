//! The template engine, and what a template can name: tables, plots and a few filters.

use super::contents::with_contents;
use super::tables::{self, DEFAULT_ROWS, PageTable, PageTables, Whole};
use super::{PageError, markdown, mistakes};
use crate::output::grouped;
use crate::plots::Plot;
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use minijinja::value::{Kwargs, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value, context};
use polars::prelude::DataFrame;
use reachmap_analysis::study::overview::Overview;
use std::fmt::Display;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// The text of a file in `templates/`.
pub fn built_in_text(name: &str) -> &'static str {
    BUILT_IN.get_file(name).and_then(|file| file.contents_utf8()).expect("the template is built in")
}

/// An engine that knows one page's tables and plots.
pub struct Templates {
    engine: Environment<'static>,
    tables: PageTables,
    /// The lists of the page's dataset.
    lists: PageTables,
    /// The tables that a mistake kept from being made.
    unmade: Vec<String>,
}

impl Templates {
    /// `dataset` is the page's dataset, if it has one, and Markdown that says where its folder is.
    pub fn new(page: &str, tables: PageTables, dataset: Option<(&Overview, &str)>, plots: &[Plot]) -> Self {
        let mut engine = Environment::new();
        engine.set_undefined_behavior(UndefinedBehavior::Strict);
        engine.set_trim_blocks(true);
        engine.set_debug(true);
        engine.set_auto_escape_callback(|_| AutoEscape::Custom("markdown"));
        engine.set_formatter(|out, _, value| Ok(out.write_str(&as_markdown(value))?));
        engine.add_filter("code", |value: &Value| Value::from_safe_string(markdown::code(&spaced(value))));
        engine.add_filter("text", |value: &Value| spaced(value));
        engine.add_filter("series", series);
        engine.add_filter("percent", |part: f64, whole: f64| format!("{:.2}%", 100.0 * part / whole));
        engine.add_template("overview.md", built_in_text("overview.md")).expect("the built-in template parses");

        for (name, table) in &tables {
            engine.add_global(name.clone(), Value::from_dyn_object(table.clone()));
        }
        let lists = dataset.map(|(overview, folder)| tables::of_dataset(overview, folder)).unwrap_or_default();
        engine.add_global("dataset", dataset.map_or(Value::from(()), |(overview, _)| totals(overview, &lists)));
        let (known, folder) = (tables.clone(), link(page));
        engine.add_function("table", move |which: &Value, columns: Option<Vec<String>>, options: Kwargs| {
            let rows = options.get::<Option<usize>>("rows")?.unwrap_or(DEFAULT_ROWS);
            options.assert_all_used()?;
            table(&known, which, columns.as_deref(), rows, &folder)
        });

        let image = |plot: &Plot| {
            let (caption, path) = (markdown::escape(&plot.caption), plot_path(page, plot));
            (plot.name.clone(), format!("![{caption}](<{path}>)\n\n*{}*", caption.trim()))
        };
        let images = plots.iter().map(image).collect_vec();
        engine.add_global("drawn", Value::from_iter(images.iter().map(|(name, _)| name.clone())));
        engine.add_function("plot", move |name: &str| match images.iter().find(|(known, _)| known == name) {
            Some((_, image)) => Ok(block(image)),
            None => Err(unknown("plot", name, images.iter().map(|(known, _)| known))),
        });
        Self { engine, tables, lists, unmade: Vec::new() }
    }

    /// The same, where it is no further mistake to name one of these tables, which could not be made.
    pub fn excusing(self, unmade: &[String]) -> Self {
        Self { unmade: unmade.into(), ..self }
    }

    /// Fills in a template as Markdown, or lists its mistakes. `place` names it in those.
    pub fn markdown(&self, place: &str, template: &str, variables: Value) -> Result<String, Vec<String>> {
        mistakes::render(&self.engine, place, template, &variables, &self.unmade, |name| self.columns_of(name))
    }

    /// Fills in one of the files in `templates/` as a whole page.
    pub fn page(&self, name: &str, variables: Value) -> Result<String, PageError> {
        let text = self.markdown(name, built_in_text(name), variables).map_err(PageError::Mistakes)?;
        Ok(with_contents(markdown::without_repeated_blanks(&text)))
    }

    /// Fills in a template as one line of plain text.
    pub fn plain(&self, place: &str, template: &str) -> Result<String, Vec<String>> {
        let mut engine = self.engine.clone();
        engine.set_auto_escape_callback(|_| AutoEscape::None);
        engine.set_formatter(|out, _, value| Ok(out.write_str(&as_text(value))?));
        let text =
            mistakes::render(&engine, place, template, &context! {}, &self.unmade, |name| self.columns_of(name))?;
        Ok(text.split_whitespace().join(" "))
    }

    /// The name and the rows of each CSV file that a page may link to.
    pub fn files(&self) -> Vec<(String, DataFrame)> {
        let files = self.tables.values().chain(self.lists.values()).filter_map(|table| match &table.whole {
            Whole::File(name, rows) => Some((name.clone(), rows.clone())),
            Whole::Absent(_) => None,
        });
        files.unique_by(|(name, _)| name.clone()).collect()
    }

    fn columns_of(&self, name: &str) -> Option<String> {
        let rows = &self.tables.get(name)?.rows;
        let (height, columns) = (rows.height(), rows.get_column_names().iter().join(", "));
        Some(format!("`{name}` has {height} row{}, with the columns {columns}", if height == 1 { "" } else { "s" }))
    }
}

/// Where a page's Markdown finds a plot.
pub fn plot_path(page: &str, plot: &Plot) -> String {
    format!("{}/{}.svg", link(page), plot.name)
}

/// A file's name as it stands in a link.
pub fn link(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    name.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

/// Markdown that stands apart from the lines around it, whether or not the template leaves blank lines there.
fn block(markdown: &str) -> Value {
    Value::from_safe_string(format!("\n\n{markdown}\n\n"))
}

/// A list as its items between spaces, and a number without commas.
fn spaced(value: &Value) -> String {
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => value.try_iter().into_iter().flatten().join(" "),
        ValueKind::Bool => if value.is_true() { "yes" } else { "no" }.into(),
        ValueKind::None => "none".into(),
        _ => value.to_string(),
    }
}

fn as_text(value: &Value) -> String {
    if value.is_number() { grouped(&value.to_string()) } else { spaced(value) }
}

fn as_markdown(value: &Value) -> String {
    match value.kind() {
        _ if value.is_safe() => value.to_string(),
        ValueKind::Seq | ValueKind::Iterable => markdown::code(&spaced(value)),
        _ => markdown::escape(&as_text(value)),
    }
}

/// Items as a sentence lists them: `73, 77 and 87`.
fn series(items: &Value, conjunction: Option<&str>) -> Result<String, Error> {
    let items = items.try_iter()?.map(|item| as_text(&item)).collect_vec();
    Ok(match items.split_last() {
        None => "none".into(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} {} {last}", others.join(", "), conjunction.unwrap_or("and")),
    })
}

fn unknown(kind: &str, name: &str, known: impl IntoIterator<Item = impl Display>) -> Error {
    let known = known.into_iter().join(", ");
    Error::new(ErrorKind::InvalidOperation, format!("there is no {kind} `{name}` among [{known}]"))
}

fn table(
    tables: &PageTables,
    which: &Value,
    columns: Option<&[String]>,
    rows: usize,
    folder: &str,
) -> Result<Value, Error> {
    let name = which.as_str().unwrap_or_default();
    let table = which.downcast_object::<PageTable>().or_else(|| tables.get(name).cloned());
    let table = table.ok_or_else(|| unknown("table", name, tables.keys()))?;
    if let Some(name) = columns.into_iter().flatten().find(|name| table.rows.column(name).is_err()) {
        return Err(unknown("column", name, table.rows.get_column_names()));
    }
    let text = table.markdown(columns, rows, folder);
    text.map(|text| block(&text)).map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
}

fn totals(overview: &Overview, lists: &PageTables) -> Value {
    let lists = lists.iter().map(|(name, list)| (name.clone(), Value::from_dyn_object(list.clone())));
    context! {
        hands => overview.totals.hands,
        pairs => overview.totals.pairs,
        perfect => overview.totals.perfect,
        targets => overview.rules.targets().width(),
        keep => overview.keep.to_string(),
        ..Value::from_iter(lists)
    }
}
