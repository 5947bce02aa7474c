//! The template engine, and what a template can name: tables, plots and a few filters.

use super::{PageError, markdown};
use crate::plots::Plot;
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value, context};
use polars::prelude::DataFrame;
use reachmap_analysis::study::overview::Overview;
use reachmap_analysis::study::{Tables, cell_value};
use std::sync::Arc;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// The text of a file in `templates/`.
pub fn built_in_text(name: &str) -> &'static str {
    BUILT_IN.get_file(name).and_then(|file| file.contents_utf8()).expect("the template is built in")
}

/// An engine that knows one page's tables and plots.
pub struct Templates(Environment<'static>);

impl Templates {
    pub fn new(page: &str, tables: Tables, overview: Option<&Overview>, plots: &[Plot]) -> Self {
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

        for (name, frame) in &tables {
            engine.add_global(name.clone(), rows(frame));
        }
        engine.add_global("dataset", overview.map_or(Value::from(()), dataset));
        let tables = Arc::new(tables);
        engine.add_function("table", move |which: &Value, columns: Option<Vec<String>>| table(&tables, which, columns));

        let image = |plot: &Plot| {
            let (caption, path) = (markdown::escape(&plot.caption), plot_path(page, plot));
            (plot.name.clone(), format!("![{caption}](<{path}>)\n\n*{}*", caption.trim()))
        };
        let images = plots.iter().map(image).collect_vec();
        engine.add_global("drawn", Value::from_iter(images.iter().map(|(name, _)| name.clone())));
        engine.add_function("plot", move |name: &str| match images.iter().find(|(known, _)| known == name) {
            Some((_, image)) => Ok(Value::from_safe_string(image.clone())),
            None => Err(unknown("plot", name, images.iter().map(|(known, _)| known))),
        });
        Self(engine)
    }

    /// Fills in a template as Markdown. `place` names it in errors.
    pub fn markdown(&self, place: &str, template: &str, variables: Value) -> Result<String, PageError> {
        render(&self.0, place, template, variables)
    }

    /// Fills in one of the files in `templates/`.
    pub fn built_in(&self, name: &str, variables: Value) -> Result<String, PageError> {
        self.markdown(name, built_in_text(name), variables)
    }

    /// Fills in a template as one line of plain text.
    pub fn plain(&self, place: &str, template: &str) -> Result<String, PageError> {
        let mut engine = self.0.clone();
        engine.set_auto_escape_callback(|_| AutoEscape::None);
        engine.set_formatter(|out, _, value| Ok(out.write_str(&as_text(value))?));
        Ok(render(&engine, place, template, context! {})?.split_whitespace().join(" "))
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

fn render(engine: &Environment, place: &str, template: &str, variables: Value) -> Result<String, PageError> {
    engine.render_named_str(place, template, variables).map_err(|error| {
        let line = error.line().and_then(|line| template.lines().nth(line.checked_sub(1)?));
        let span = error.range().and_then(|range| template.get(range)).or(line).unwrap_or_default();
        PageError::Template(format!("{error}, at `{}`", span.trim()))
    })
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
    if value.is_number() { markdown::grouped(&value.to_string()) } else { spaced(value) }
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

fn unknown<'a>(kind: &str, name: &str, mut known: impl Iterator<Item = &'a String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, format!("there is no {kind} `{name}` among [{}]", known.join(", ")))
}

fn table(tables: &Tables, which: &Value, columns: Option<Vec<String>>) -> Result<Value, Error> {
    let name = which.as_str().unwrap_or_default();
    let frame = which.downcast_object_ref::<Rows>().map(|rows| &rows.0).or(tables.get(name));
    let frame = frame.ok_or_else(|| unknown("table", name, tables.keys()))?;
    let shown = columns.map_or(Ok(frame.clone()), |columns| frame.select(columns));
    let text = shown.and_then(|frame| markdown::table(&frame));
    text.map(Value::from_safe_string).map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
}

fn dataset(overview: &Overview) -> Value {
    let targets = overview.rules.targets();
    context! {
        hands => overview.totals.hands,
        pairs => overview.totals.pairs,
        perfect => overview.totals.perfect,
        targets => targets.width(),
        keep => overview.keep.to_string(),
        best => rows(&overview.best),
        worst => rows(&overview.worst),
        hardest => rows(&overview.hardest),
    }
}

fn rows(frame: &DataFrame) -> Value {
    Value::from_object(Rows(frame.clone()))
}

/// A table as a list of rows, each converted only when a template reads it.
#[derive(Debug)]
struct Rows(DataFrame);

impl Object for Rows {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let cells = self.0.get(key.as_usize().filter(|&row| row < self.0.height())?)?;
        let names = self.0.columns().iter().map(|column| column.name().to_string());
        Some(names.zip(cells.into_iter().map(|cell| Value::from_serialize(cell_value(cell)))).collect())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.0.height())
    }
}
