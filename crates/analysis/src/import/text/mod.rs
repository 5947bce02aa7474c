//! CSV and JSON. Each is read twice: once to learn the types of its columns, and once for its rows.

mod csv;
mod cursor;
mod json;
mod rows;
mod shape;

pub use rows::NOT_UTF8;

use super::block::Block;
use super::error::ImportError;
use super::limits::{CELL_BYTES, Limits};
use super::options::Options;
use csv::Header;
use cursor::Cursor;
use indexmap::IndexMap;
use itertools::Itertools;
use json::JsonLayout;
use polars::prelude::*;
use rayon::prelude::*;
use rows::{Faults, RawRows};
use shape::{Columns, MOST_KEYS, Shape, Spelling};
use std::path::{Path, PathBuf};

pub struct TextFile {
    path: PathBuf,
    limits: Limits,
    syntax: Syntax,
    spelling: Spelling,
    shapes: IndexMap<String, Shape>,
    pub schema: Schema,
}

enum Syntax {
    Csv(Header),
    Json(JsonLayout),
}

impl TextFile {
    /// Opens a file as the format that its first characters and the `ending` of its name show.
    pub fn open(path: &Path, ending: &str, options: &Options, limits: Limits) -> Result<Self, ImportError> {
        let open = || Cursor::open(path, 0, limits);
        let first = open()?.skip(u8::is_ascii_whitespace)?.ok_or(ImportError::Empty)?;
        let is_json = matches!(ending, "json" | "jsonl" | "ndjson")
            || (b"{[".contains(&first) && !matches!(ending, "csv" | "tsv"));
        let header =
            if is_json { Header::of_number_lists(open()?, options)? } else { Some(Header::find(open, options)?) };
        let (syntax, spelling) = match header {
            Some(header) => {
                (Syntax::Csv(header), if options.keeps_spelling { Spelling::Kept } else { Spelling::Loose })
            }
            None => (Syntax::Json(JsonLayout::find(open, options)?), Spelling::Json),
        };
        let mut file =
            Self { path: path.into(), limits, syntax, spelling, shapes: IndexMap::new(), schema: Schema::default() };
        file.shapes = file.find_shapes()?;
        let field =
            |(name, shape): (&String, &Shape)| Ok(shape.series(name, &Vec::new(), 0, spelling)?.field().into_owned());
        file.schema = file.shapes.iter().map(field).collect::<PolarsResult<_>>()?;
        Ok(file)
    }

    pub fn repeated_names(&self) -> Vec<&str> {
        let Syntax::Csv(header) = &self.syntax else { return Vec::new() };
        header.names.iter().map(String::as_str).duplicates().collect()
    }

    pub fn blocks(&self) -> impl Iterator<Item = Result<Block, ImportError>> + Send + '_ {
        self.raw_blocks().map(|rows| {
            let (rows, none) = (rows?, Vec::new());
            let (columns, faults) = self.split(&rows, |columns| {
                let column = |&(name, shape): &(&String, &Shape)| {
                    shape
                        .series(name, columns.get(&**name).unwrap_or(&none), rows.len(), self.spelling)
                        .map(Column::from)
                };
                self.shapes.iter().collect_vec().par_iter().map(column).collect::<PolarsResult<_>>()
            });
            Ok(Block { frame: DataFrame::new(rows.len(), columns?)?, places: rows.places, faults })
        })
    }

    fn find_shapes(&self) -> Result<IndexMap<String, Shape>, ImportError> {
        let mut shapes = IndexMap::<String, Shape>::new();
        // The first block has no rows, so that a header with nothing under it still gives its columns.
        let (mut blocks, mut block) = (self.raw_blocks(), Some(RawRows::default()));
        while let Some(rows) = block {
            let widen = |columns: Columns| {
                columns.keys().for_each(|name| _ = shapes.entry(name.to_string()).or_default());
                let filled = shapes.iter_mut().filter_map(|(name, shape)| Some((shape, columns.get(&**name)?)));
                filled.collect_vec().into_par_iter().for_each(|(shape, cells)| shape.widen(cells, self.spelling, 0));
            };
            block = rayon::join(|| blocks.next(), || self.split(&rows, widen)).0.transpose()?;
            if self.spelling == Spelling::Json && shapes.len() > MOST_KEYS {
                return Err(ImportError::TooManyKeys(MOST_KEYS));
            }
        }
        if let Syntax::Csv(header) = &self.syntax {
            let mut names = header.names.iter();
            shapes.retain(|_, shape| names.next().is_some_and(|name| !name.is_empty()) || *shape != Shape::Null);
        }
        Ok(shapes)
    }

    fn raw_blocks(&self) -> impl Iterator<Item = Result<RawRows, ImportError>> + Send + '_ {
        let (start, width) = match &self.syntax {
            Syntax::Csv(header) => (header.end, header.names.len()),
            Syntax::Json(layout) => {
                (layout.start(), self.shapes.values().map(|shape| shape.leaves().unwrap_or(1)).sum())
            }
        };
        let most_rows = self.limits.block_rows(width * CELL_BYTES);
        let next = move |cursor: &mut Cursor| {
            let mut rows = RawRows::default();
            let mut has_more = true;
            while has_more && rows.len() < most_rows && rows.text.len() < self.limits.block_bytes {
                has_more = match &self.syntax {
                    Syntax::Csv(header) => header.read_row(cursor, &mut rows)?,
                    Syntax::Json(layout) => layout.read_row(cursor, &mut rows)?,
                };
            }
            if cursor.is_garbled {
                rows.mark_garbled();
            }
            Ok((rows.len() > 0).then_some(rows))
        };
        let blocks = Cursor::open(&self.path, start, self.limits)
            .map(|mut cursor| std::iter::from_fn(move || next(&mut cursor).transpose()));
        std::iter::once(blocks).flatten_ok().map(Result::flatten)
    }

    /// What `read` makes of the rows' cells, and the faults of the rows.
    fn split<T>(&self, rows: &RawRows, read: impl FnOnce(Columns) -> T) -> (T, Faults) {
        let mut faults = rows.faults.clone();
        let result = match &self.syntax {
            Syntax::Csv(header) => read(header.columns(&header.cells(rows, &mut faults))),
            Syntax::Json(_) => read(json::columns(rows, &mut faults)),
        };
        (result, faults)
    }
}
