//! Saving a page, and knowing an earlier version of it from a file of the user's.
//!
//! The first line of each page and plot ends with a seal: a comment with the checksum of the file's name and of all
//! the rest of its text. So a page proves by itself that nobody has edited it, in a fresh clone too. A CSV file
//! has no room for a comment, so the page that links to it holds its checksum.

use super::entry::IndexEntry;
use super::template::{link, plot_path};
use super::{Page, PageError, html};
use crate::output::{Format, Origin, Printer};
use reachmap_enumerator::files::{
    AtomicFile, FileError, FileSet, Notice, Standing, checksum, checksum_of, name_of, paths_in,
};
use std::fs;
use std::path::{Path, PathBuf};

/// How every page's first line starts. Its rules follow.
pub const MARK: &str = "<!-- Written by reachmap: ";

const SEAL_START: &str = "<!-- xxh3:";

impl Page {
    /// The paths, in `dir`, of its Markdown and its HTML.
    pub fn paths(&self, dir: &Path) -> [PathBuf; 2] {
        page_paths(dir, &self.name)
    }

    /// Its Markdown, its HTML, its plots and its CSV files, ready to replace an earlier version in `dir`.
    pub fn prepare(&self, dir: &Path, force: bool) -> Result<FileSet, PageError> {
        let mark = format!("{MARK}{} -->\n", self.rules.replace(|c: char| c.is_control() || "<>".contains(c), " "));
        let (tables, mut proofs) = (self.csv_files(dir)?, String::new());
        for file in &tables {
            proofs += &format!("{}{} -->\n", proof_start(file.path()), file.checksum()?);
        }
        let entry = self.entry.as_ref().map(IndexEntry::to_line).unwrap_or_default();
        let pages = [(&*entry, &self.markdown), ("", &html::render(self)?)]
            .map(|(entry, text)| format!("{mark}{entry}{proofs}{}\n", text.trim_end()));
        let shown = self.plots.iter().filter(|plot| self.markdown.contains(&plot_path(&self.name, plot)));
        let images = shown.map(|plot| (dir.join(&self.name).join(format!("{}.svg", plot.name)), plot.svg.clone()));
        let texts = Vec::from_iter(self.paths(dir).into_iter().zip(pages).chain(images));
        let mut files = file_set(dir, &self.name, force, texts.iter().map(|(path, text)| seal(path, text)).collect());
        for (path, text) in &texts {
            let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
            files.add(AtomicFile::holding(path, format!("{first}{}{rest}", seal(path, text)))?)?;
        }
        tables.into_iter().try_for_each(|file| files.add(file))?;
        files.check()?;
        Ok(files)
    }

    /// The CSV files that it links to.
    fn csv_files(&self, dir: &Path) -> Result<Vec<AtomicFile>, PageError> {
        let is_linked = |name: &str| self.markdown.contains(&format!("](<{}/{name}>)", link(&self.name)));
        let mut files = Vec::new();
        for (name, rows) in self.tables.iter().filter(|(name, _)| is_linked(name)) {
            let file = AtomicFile::create(dir.join(&self.name).join(name))?;
            let mut printer = Printer::new(file.writer()?, Format::Csv, &Origin::default());
            printer.push(rows)?;
            printer.finish()?;
            files.push(file);
        }
        Ok(files)
    }
}

/// The refusal that any page called `name` would meet in `dir`.
pub(super) fn admit(dir: &Path, name: &str, force: bool) -> Result<(), FileError> {
    file_set(dir, name, force, Vec::new()).admit(&page_paths(dir, name))
}

/// Deletes the page called `name` and its files, as far as they are reachmap's own.
pub(super) fn remove(dir: &Path, name: &str) -> Result<Vec<Notice>, FileError> {
    let notices = file_set(dir, name, false, Vec::new()).commit()?;
    // Only an empty folder goes.
    let _ = fs::remove_dir(dir.join(name));
    Ok(notices)
}

fn page_paths(dir: &Path, name: &str) -> [PathBuf; 2] {
    ["md", "html"].map(|extension| dir.join(format!("{name}.{extension}")))
}

fn seal(path: &Path, text: &str) -> String {
    format!("{SEAL_START}{} -->", checksum_of(format!("{}\n{text}", name_of(path))))
}

/// What stands before a CSV file's checksum, on a line of its page.
fn proof_start(path: &Path) -> String {
    format!("<!-- {} has the checksum ", name_of(path))
}

/// What the text of a page shows of a CSV file.
fn csv_standing(path: &Path, page: &str) -> Option<Standing> {
    let proof = page.split_once(&proof_start(path))?.1;
    let is_same =
        checksum(path).is_ok_and(|sum| proof.starts_with(&sum)) || proof.starts_with(&checksum_of(read(path)));
    Some(if is_same { Standing::Own } else { Standing::Edited })
}

/// An empty set that replaces the page called `name`.
///
/// Files of reachmap 0.1 have no seal. Such a file counts as reachmap's own in two cases: it differs from a new file
/// only in lacking the seal, so that its seal would be among `new_seals`; or it is a plot that the old Markdown links
/// to and the old HTML holds a copy of.
fn file_set(dir: &Path, name: &str, force: bool, new_seals: Vec<String>) -> FileSet {
    let (pages, folder) = (page_paths(dir, name), dir.join(name));
    FileSet::new(dir, force, move || {
        let [markdown, html] = pages.each_ref().map(|path| read(path));
        let standing = |path: &Path| {
            if has_ending(path, "csv") {
                return csv_standing(path, &markdown)
                    .or_else(|| csv_standing(path, &html))
                    .unwrap_or(Standing::Foreign);
            }
            let text = read(path);
            let first_line = text.lines().next().unwrap_or_default();
            let is_shown = || markdown.contains(&format!("/{}>)", name_of(path))) && html.contains(&text);
            match first_line.find(SEAL_START).map(|at| &first_line[at..]) {
                Some(found) if found == seal(path, &text.replacen(found, "", 1)) => Standing::Own,
                Some(_) => Standing::Edited,
                None if new_seals.contains(&seal(path, &text)) => Standing::Own,
                None if text.starts_with(MARK) => Standing::Unproven,
                None if text.starts_with("<svg") && is_shown() => Standing::Own,
                None => Standing::Foreign,
            }
        };
        let others = paths_in(&folder).into_iter().filter(|path| has_ending(path, "svg") || has_ending(path, "csv"));
        pages.iter().cloned().chain(others).map(|path| (path.clone(), standing(&path))).collect()
    })
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found == ending)
}

/// A file's text, or none if it has none. Git may have changed its line endings, which is no edit.
fn read(path: &Path) -> String {
    let text = path.is_file().then(|| fs::read_to_string(path).ok()).flatten();
    text.unwrap_or_default().replace("\r\n", "\n")
}
