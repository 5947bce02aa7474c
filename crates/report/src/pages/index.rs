//! The index of a folder of pages.
//!
//! It is read from the pages themselves, so running one study keeps the entries of the others.

use super::files::MARK;
use super::template::{Templates, link};
use super::{Page, PageError};
use itertools::Itertools;
use minijinja::{Value, context};
use reachmap_analysis::study::Study;
use std::{fs, path::Path};

const NAME: &str = "index";

/// Writes `index.md` and `index.html` for the pages in `dir`, naming the built-in studies that have none yet.
pub fn write_index(dir: &Path, force: bool) -> Result<(), PageError> {
    let files: Vec<_> = fs::read_dir(dir)?.try_collect()?;
    let names = files.iter().filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".md")?.to_owned()));
    let names = names.filter(|name| name != NAME).sorted().collect_vec();
    let entries =
        names.iter().filter_map(|name| entry(name, &fs::read_to_string(dir.join(format!("{name}.md"))).ok()?));
    let absent = Study::built_in_names().into_iter().filter(|built_in| names.iter().all(|name| name != built_in));
    let variables = context! { entries => Value::from_iter(entries), absent => Value::from_iter(absent) };
    let markdown = Templates::new(NAME, Default::default(), None, &[]).built_in("index.md", variables)?;
    let (name, title, rules) = (NAME.into(), "Studies".into(), "the index of this folder".into());
    let page = Page { name, findings: Vec::new(), title, rules, markdown, plots: Vec::new(), is_indexed: false };
    page.write(dir, force).map(drop)
}

/// A page's title, question and verdict, which `study.md` puts on lines of their own, already escaped.
fn entry(name: &str, page: &str) -> Option<Value> {
    let lines = page.strip_prefix(MARK)?.lines().skip(1).filter(|line| !line.is_empty()).collect_vec();
    let line = |at: usize| {
        Value::from_safe_string(lines.get(at).filter(|line| !line.starts_with('#')).map_or("", |line| line).into())
    };
    Some(context! {
        link => Value::from_safe_string(link(name)),
        title => Value::from_safe_string(lines.first()?.strip_prefix("# ")?.into()),
        question => line(1),
        verdict => line(lines.iter().rposition(|&line| line == "## Published figures").map_or(lines.len(), |at| at + 1)),
    })
}
