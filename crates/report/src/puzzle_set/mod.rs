//! A puzzle set's folder: Parquet, and on request CSV and a worksheet.
//!
//! Each Parquet file records the request and the checksums of the other files, so that a later run knows which
//! files are its own to replace, and spares one that somebody has edited.

mod worksheet;

use crate::output::{Origin, OutputError, Printer};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_analysis::puzzles::{self, Grade, Puzzle, Request};
use reachmap_analysis::tables::parquet::{ParquetStream, RULES_KEY, stored_value};
use reachmap_enumerator::dataset::{AtomicFile, checksum, write_atomically};
use std::path::{Path, PathBuf};

const STEMS: [&str; 3] = ["puzzles", "train", "test"];
const WORKSHEET: &str = "worksheet.html";

/// The key, in Parquet metadata, of the other files' checksums.
const FILES_KEY: &str = "reachmap.files";

/// The most puzzles on a worksheet: some hundreds of pages.
const MAX_WORKSHEET: u64 = 10_000;

/// The forms to write besides Parquet.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// A CSV file beside each Parquet file.
    pub csv: bool,
    /// A page to print, with its answer key.
    pub worksheet: bool,
}

/// A folder that a set may be written to.
pub struct Folder<'a> {
    dir: &'a Path,
    request: &'a Request,
    extras: Extras,
    /// The files of an earlier set that the new one does not replace, and that would pass for part of it.
    stale: Vec<PathBuf>,
}

impl<'a> Folder<'a> {
    /// Refuses, without `force`, a folder that holds another set or other files of the same names.
    pub fn open(dir: &'a Path, request: &'a Request, extras: Extras, force: bool) -> Result<Self, OutputError> {
        let refuse = |path: &Path, problem: String| Err(OutputError::Refused { path: path.into(), problem });
        if dir.exists() && !dir.is_dir() {
            return refuse(dir, "it is a file; give --out a folder".into());
        }
        if extras.worksheet && request.count > MAX_WORKSHEET {
            return refuse(
                &dir.join(WORKSHEET),
                format!("a worksheet has at most {MAX_WORKSHEET} puzzles; lower --count"),
            );
        }
        let mut own = Vec::new();
        let mut checksums = String::new();
        for path in STEMS.map(|stem| dir.join(format!("{stem}.parquet"))) {
            let (Some(made_by), Some(files)) = (stored_value(&path, RULES_KEY), stored_value(&path, FILES_KEY)) else {
                continue;
            };
            if made_by != request.to_string() && !force {
                return refuse(
                    &path,
                    format!("it holds another set ({made_by}); name another folder, or pass --force to replace it"),
                );
            }
            checksums += &files;
            own.push(path);
        }
        let others = STEMS.iter().map(|stem| dir.join(format!("{stem}.csv"))).chain([dir.join(WORKSHEET)]);
        own.extend(others.filter(|path| checksum(path).is_ok_and(|sum| checksums.contains(&sum))));

        let has = |ending: &str| own.iter().any(|path| path.extension().is_some_and(|own| own == ending));
        let extras = Extras {
            csv: extras.csv || has("csv"),
            worksheet: extras.worksheet || (has("html") && request.count <= MAX_WORKSHEET),
        };
        let folder = Self { dir, request, extras, stale: Vec::new() };
        let paths = folder.paths();
        if let Some(path) = paths.iter().find(|path| !force && path.exists() && !own.contains(path)) {
            return refuse(path, "it exists, and is not this set's file as it was written; name another folder, or pass --force to replace it".into());
        }
        own.retain(|path| !paths.contains(path));
        Ok(Self { stale: own, ..folder })
    }

    fn stems(&self) -> &'static [&'static str] {
        if self.request.test.is_some() { &STEMS[1..] } else { &STEMS[..1] }
    }

    fn path(&self, stem: &str, ending: &str) -> PathBuf {
        self.dir.join(stem).with_extension(ending)
    }

    fn paths(&self) -> Vec<PathBuf> {
        let endings = if self.extras.csv { &["parquet", "csv"][..] } else { &["parquet"] };
        let tables = self.stems().iter().cartesian_product(endings).map(|(stem, ending)| self.path(stem, ending));
        tables.chain(self.extras.worksheet.then(|| self.dir.join(WORKSHEET))).collect()
    }

    /// Writes the set, and gives a row for each file: its `puzzles`, by grade, and those that are `unsolvable`.
    pub fn write(&self, puzzles: &[Puzzle]) -> Result<DataFrame, OutputError> {
        let (test, train): (Vec<_>, Vec<_>) = puzzles.iter().partition(|puzzle| self.request.is_test(puzzle));
        let sides: Vec<_> =
            self.stems().iter().zip([&train, &test]).map(|(stem, side)| (stem, side, puzzles::frame(side))).collect();
        let all: Vec<_> = puzzles.iter().collect();
        let mut written = Vec::new();
        for (stem, side, frame) in sides.iter().filter(|_| self.extras.csv) {
            let path = self.path(stem, "csv");
            let mut printer = Printer::create(&path, &Origin::new(self.request), true)?;
            printer.push(frame)?;
            printer.finish()?;
            written.push((path, *side));
        }
        if self.extras.worksheet {
            write_atomically(self.dir.join(WORKSHEET), worksheet::render(self.request, puzzles).as_bytes())?;
            written.push((self.dir.join(WORKSHEET), &all));
        }
        let checksums: Vec<_> = written.iter().map(|(path, _)| checksum(path)).try_collect()?;
        let metadata = [(RULES_KEY, &*self.request.to_string()), (FILES_KEY, &format!("[{}]", checksums.join(" ")))];
        for (at, (stem, side, frame)) in sides.iter().enumerate() {
            let path = self.path(stem, "parquet");
            let file = AtomicFile::create(&path)?;
            let mut stream = ParquetStream::new(file.file(), frame.schema(), &metadata)?;
            stream.push(frame)?;
            stream.finish()?;
            file.commit()?;
            written.insert(at, (path, side));
        }
        self.stale.iter().try_for_each(std::fs::remove_file)?;
        Ok(contents(&written)?)
    }
}

fn contents(files: &[(PathBuf, &Vec<&Puzzle>)]) -> PolarsResult<DataFrame> {
    let count = |name: &str, counts: &dyn Fn(Option<Grade>) -> bool| {
        let grade = |puzzle: &&Puzzle| puzzle.solved.as_ref().map(|solved| solved.grade);
        let in_file =
            |(_, puzzles): &(_, &Vec<&Puzzle>)| puzzles.iter().map(grade).filter(|&grade| counts(grade)).count() as i64;
        Column::new(name.into(), files.iter().map(in_file).collect_vec())
    };
    let names = files.iter().map(|(path, _)| path.display().to_string()).collect_vec();
    let mut columns = vec![Column::new("file".into(), names), count("puzzles", &|_| true)];
    columns.extend(Grade::ALL.map(|wanted| count(wanted.name(), &|grade| grade == Some(wanted))));
    columns.push(count("unsolvable", &|grade| grade.is_none()));
    DataFrame::new(files.len(), columns)
}
