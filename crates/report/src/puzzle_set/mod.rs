//! A puzzle set's folder: Parquet, and on request CSV and a worksheet.
//!
//! Each Parquet file records the request and the checksums of the other files, so that a later run knows which
//! files are its own to replace, and spares one that somebody has edited.

mod worksheet;

use crate::output::{Format, Origin, OutputError, Printer};
use itertools::Itertools;
use polars::prelude::*;
use reachmap_analysis::puzzles::{FILES_KEY, Grade, MAX_WORKSHEET, Puzzle, SetFacts, Solved};
use reachmap_analysis::tables::parquet::{Footer, ParquetFile, RULES_KEY};
use reachmap_enumerator::files::{AtomicFile, FileSet, Notice, Obstacle, Standing, checksum};
use std::path::{Path, PathBuf};
use std::{fs, io};

const STEMS: [&str; 3] = ["puzzles", "train", "test"];
const WORKSHEET: &str = "worksheet.html";

/// The forms to write besides Parquet.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// A CSV file beside each Parquet file.
    pub csv: bool,
    /// A page to print, with its answer key. It is left out of a set of more than [`MAX_WORKSHEET`] puzzles.
    pub worksheet: bool,
    /// That page's title, if not the usual one.
    pub title: Option<String>,
}

/// Takes a set some puzzles at a time. The folder's earlier set stays until [`SetWriter::finish`] succeeds.
pub struct SetWriter<'a> {
    facts: &'a SetFacts,
    title: Option<String>,
    /// The whole set, or else train and then test.
    sides: Vec<Side>,
    /// The worksheet's path, and its puzzles so far.
    worksheet: Option<(PathBuf, Vec<Puzzle>)>,
    files: FileSet,
    /// It is dropped last, once the unfinished files have gone.
    _folder: NewFolder,
}

/// The files that hold the same puzzles.
struct Side {
    path: PathBuf,
    parquet: ParquetFile,
    csv: Option<(AtomicFile, Printer<'static>)>,
    tally: Tally,
}

/// The number of puzzles of each grade, then of those that are unsolvable, and of those with no grade.
type Tally = [i64; Grade::ALL.len() + 2];

/// The set's folder, if it had to be made. It goes again if it is left empty.
struct NewFolder(Option<PathBuf>);

impl Drop for NewFolder {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(fs::remove_dir);
    }
}

impl<'a> SetWriter<'a> {
    /// Starts a set in the forms asked for, and in those that the folder's earlier set has.
    ///
    /// Without `force`, it refuses a folder that holds another set, or other files of the same names. It never
    /// replaces one of the `inputs`.
    pub fn create(
        dir: &Path,
        facts: &'a SetFacts,
        inputs: &[PathBuf],
        extras: Extras,
        force: bool,
    ) -> Result<Self, OutputError> {
        let (place, made_by) = (dir.to_owned(), facts.made_by.clone());
        let names =
            STEMS.iter().flat_map(|stem| ["parquet", "csv"].map(|ending| dir.join(stem).with_extension(ending)));
        let is_input = |path: &PathBuf| {
            path.canonicalize()
                .is_ok_and(|real| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)))
        };
        if let Some(path) = names.into_iter().find(is_input) {
            return Err(Obstacle::Input.at(&path).into());
        }
        let earlier = survey(dir, &made_by);
        let has = |ending: &str| {
            earlier
                .iter()
                .any(|(path, standing)| *standing == Standing::Own && path.extension() == Some(ending.as_ref()))
        };
        let has_csv = extras.csv || has("csv");
        let worksheet =
            ((extras.worksheet || has("html")) && facts.count <= MAX_WORKSHEET).then(|| dir.join(WORKSHEET));
        let stems = if facts.split.is_some() { &STEMS[1..] } else { &STEMS[..1] };
        let tables = stems.iter().map(|stem| dir.join(stem).with_extension("parquet")).collect_vec();
        let copies = tables.iter().filter(|_| has_csv).map(|path| path.with_extension("csv"));
        let files = FileSet::new(dir, force, move || survey(&place, &made_by));
        files.admit(&tables.iter().cloned().chain(copies).chain(worksheet.clone()).collect_vec())?;

        let _folder = NewFolder((!dir.exists()).then(|| dir.into()));
        let sides = tables.into_iter().map(|path| Side::create(path, has_csv)).try_collect()?;
        Ok(Self {
            facts,
            title: extras.title,
            sides,
            worksheet: worksheet.map(|path| (path, Vec::new())),
            files,
            _folder,
        })
    }

    /// Takes the next puzzles.
    pub fn push(&mut self, puzzles: &[Puzzle]) -> Result<(), OutputError> {
        let (test, train): (Vec<_>, Vec<_>) = puzzles.iter().partition(|puzzle| self.facts.is_test(puzzle));
        self.worksheet.iter_mut().for_each(|(_, held)| held.extend_from_slice(puzzles));
        self.sides.iter_mut().zip([train, test]).try_for_each(|(side, puzzles)| side.push(self.facts, &puzzles))
    }

    /// Replaces the earlier set. Gives a row for each file: its `puzzles`, by grade, and those that are `unsolvable`.
    pub fn finish(mut self) -> Result<(DataFrame, Vec<Notice>), OutputError> {
        let mut rows = self.sides.iter().map(|side| (side.path.clone(), side.tally)).collect_vec();
        let mut others = Vec::new();
        for side in &mut self.sides {
            if let Some((file, printer)) = side.csv.take() {
                printer.finish()?;
                rows.push((file.path().into(), side.tally));
                others.push(file);
            }
        }
        if let Some((path, puzzles)) = self.worksheet {
            others.push(AtomicFile::holding(&path, worksheet::render(self.facts, self.title.as_deref(), &puzzles))?);
            rows.push((path, std::array::from_fn(|at| self.sides.iter().map(|side| side.tally[at]).sum())));
        }
        let checksums = others.iter().map(AtomicFile::checksum).collect::<io::Result<Vec<_>>>()?;
        let metadata = [(RULES_KEY, &*self.facts.made_by), (FILES_KEY, &format!("[{}]", checksums.join(" ")))];
        for side in self.sides {
            self.files.add(side.parquet.finish(&metadata)?)?;
        }
        others.into_iter().try_for_each(|file| self.files.add(file))?;
        Ok((contents(&rows)?, self.files.commit()?))
    }
}

impl Side {
    fn create(path: PathBuf, has_csv: bool) -> Result<Self, OutputError> {
        let start_csv = || -> io::Result<_> {
            let file = AtomicFile::create(path.with_extension("csv"))?;
            let printer = Printer::new(file.writer()?, Format::Csv, &Origin::default());
            Ok((file, printer))
        };
        let (parquet, csv) = (ParquetFile::create(&path, 1)?, has_csv.then(start_csv).transpose()?);
        Ok(Self { path, parquet, csv, tally: Tally::default() })
    }

    fn push(&mut self, facts: &SetFacts, puzzles: &[&Puzzle]) -> Result<(), OutputError> {
        for puzzle in puzzles {
            let grade = |solved: &Solved| solved.grade.map_or(Grade::ALL.len() + 1, |grade| grade as usize);
            self.tally[puzzle.solved.as_ref().map_or(Grade::ALL.len(), grade)] += 1;
        }
        let frame = facts.frame(puzzles);
        self.parquet.push(&frame)?;
        self.csv.as_mut().map_or(Ok(()), |(_, printer)| printer.push(&frame))
    }
}

/// The standing of each file that a set may have, for a request whose text is `request`.
fn survey(dir: &Path, request: &str) -> Vec<(PathBuf, Standing)> {
    let (mut files, mut checksums) = (Vec::new(), String::new());
    for path in STEMS.map(|stem| dir.join(stem).with_extension("parquet")) {
        let Some(footer) = Footer::read(&path) else { continue };
        checksums += footer.get(FILES_KEY).unwrap_or_default().trim_matches(['[', ']']);
        let standing = match (footer.standing(FILES_KEY), footer.get(RULES_KEY)) {
            (Standing::Own, Some(other)) if other != request => Standing::Other(format!("another set ({other})")),
            (standing, _) => standing,
        };
        files.push((path, standing));
    }
    for path in STEMS.iter().map(|stem| dir.join(stem).with_extension("csv")).chain([dir.join(WORKSHEET)]) {
        if !checksums.is_empty() && path.is_file() {
            let is_listed = checksum(&path).is_ok_and(|sum| checksums.contains(&sum));
            files.push((path, if is_listed { Standing::Own } else { Standing::Edited }));
        }
    }
    files
}

fn contents(files: &[(PathBuf, Tally)]) -> PolarsResult<DataFrame> {
    let names = files.iter().map(|(path, _)| path.display().to_string()).collect_vec();
    let totals = files.iter().map(|(_, tally)| tally.iter().sum::<i64>()).collect_vec();
    let mut columns = vec![Column::new("file".into(), names), Column::new("puzzles".into(), totals)];
    for (at, name) in Grade::ALL.map(Grade::name).into_iter().chain(["unsolvable"]).enumerate() {
        columns.push(Column::new(name.into(), files.iter().map(|(_, tally)| tally[at]).collect_vec()));
    }
    DataFrame::new(files.len(), columns)
}
