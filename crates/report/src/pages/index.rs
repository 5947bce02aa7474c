//! The index of a folder of pages.
//!
//! Each study's Markdown carries its own entry as one line of JSON in a comment, so running one study keeps the
//! entries of the others, and deleting a page deletes its entry.

use super::entry::IndexEntry;
use super::figures;
use super::files::{self, MARK};
use super::template::{Templates, link};
use super::{Page, PageError};
use itertools::Itertools;
use minijinja::{Value, context};
use reachmap_analysis::study::{IndexPlace, Study};
use reachmap_enumerator::files::{FileError, Notice};
use std::{fs, path::Path};

const NAME: &str = "index";

/// The refusal that [`write_index`] would meet. Ask before long work.
pub fn admit_index(dir: &Path, force: bool) -> Result<(), FileError> {
    files::admit(dir, NAME, force)
}

/// Writes `index.md` and `index.html` for the pages in `dir`, naming the built-in studies that have none yet.
pub fn write_index(dir: &Path, force: bool) -> Result<Vec<Notice>, PageError> {
    let (mut notices, mut page) = (Vec::new(), index(dir)?);
    loop {
        notices.extend(page.prepare(dir, force)?.commit()?);
        // Another run may have added a page meanwhile, and written its index before ours.
        if std::mem::replace(&mut page, index(dir)?).markdown == page.markdown {
            return Ok(notices);
        }
    }
}

fn index(dir: &Path) -> Result<Page, PageError> {
    let files: Vec<_> = fs::read_dir(dir)?.try_collect()?;
    let names = files.iter().filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".md")?.to_owned()));
    let names = names.filter(|name| name != NAME).sorted().collect_vec();
    let listed = names.iter().filter_map(|name| listing(dir, name));
    let listed = listed
        .sorted_by_key(|(place, _)| (place.is_none(), place.as_ref().and_then(|at| at.place).unwrap_or(u32::MAX)));
    let listed = listed.map(|(place, page)| (place.map(|place| place.group), page)).collect_vec();
    let groups = listed.iter().map(|(group, _)| group).unique().map(|heading| {
        let pages = listed.iter().filter(|(group, _)| group == heading).map(|(_, page)| page.clone());
        context! { heading, pages => Value::from_iter(pages) }
    });
    let absent = Study::built_in_names().into_iter().filter(|built_in| names.iter().all(|name| name != built_in));
    let variables = context! { groups => Value::from_iter(groups), absent => Value::from_iter(absent) };
    let markdown = Templates::new(NAME, Default::default(), None, &[]).page("index.md", variables)?;
    let (name, title, rules) = (NAME.into(), "Studies".into(), "the index of this folder".into());
    Ok(Page { name, title, rules, markdown, ..Page::default() })
}

/// Where the index lists a page and what it shows of it, if reachmap wrote it. One with no entry is listed by its name.
fn listing(dir: &Path, name: &str) -> Option<(Option<IndexPlace>, Value)> {
    let text = fs::read_to_string(dir.join(format!("{name}.md"))).ok().filter(|text| text.starts_with(MARK))?;
    let (place, entry) = IndexEntry::find_in(&text)
        .map(|IndexEntry { title, question, index, verdicts }| {
            (index, context! { title, question, verdicts => Value::from_iter(verdicts.iter().map(figures::summary)) })
        })
        .unzip();
    Some((place.flatten(), context! { name, link => Value::from_safe_string(link(name)), entry }))
}
