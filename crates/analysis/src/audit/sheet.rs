//! Someone else's file, as columns, with the place of every row.

use super::{AuditError, column_types, delimited, json};
use polars::prelude::*;
use rustc_hash::FxHashMap;
use std::{borrow::Cow, io::Cursor, path::Path};

pub(super) const NOT_UTF8: &str = "the text is not UTF-8; save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)";

/// A file's columns. Those of CSV and JSON are text until [`Sheet::typed`].
#[derive(Default)]
pub(super) struct Sheet {
    pub columns: Vec<Column>,
    pub height: usize,
    /// Each row's line. Parquet has none.
    pub lines: Vec<usize>,
    /// Why a row could not be split into cells.
    pub faults: FxHashMap<usize, String>,
    /// Names that the header has more than once.
    pub repeated_names: Vec<String>,
    /// Whether cells hold JSON text.
    pub is_json: bool,
    /// Whether some bytes were not text, and became U+FFFD.
    pub is_garbled: bool,
}

/// One column, or one field of a nested column, read as text.
pub(super) struct Cells {
    /// The column's place in the sheet, unless this is only a field of it.
    pub whole_column: Option<usize>,
    texts: StringChunked,
    /// A path into each cell, which is JSON.
    path: Option<String>,
    is_json: bool,
}

impl Cells {
    pub fn get(&self, row: usize) -> Option<Cow<'_, str>> {
        let text = self.texts.get(row)?;
        match &self.path {
            Some(path) => json::cell(json::find_in(text, path)?),
            None if self.is_json => json::cell(text),
            None => Some(text.into()),
        }
    }
}

impl Sheet {
    /// Reads a file in the format that its content shows. A CSV's header is the line that has one of `keys`.
    pub fn read(path: &Path, keys: &[&str]) -> Result<Self, AuditError> {
        let bytes = std::fs::read(path)?;
        match bytes.as_slice() {
            [b'P', b'A', b'R', b'1', ..] => {
                let frame = ParquetReader::new(Cursor::new(bytes)).finish()?;
                return Ok(Self { height: frame.height(), columns: frame.into_columns(), ..Self::default() });
            }
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] | [0x1F, 0x8B, ..] => return Err(AuditError::Packed),
            _ => {}
        }
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        let is_named = |endings: &[&str]| {
            path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
        };
        let is_key = |name: &str| {
            keys.iter().any(|key| {
                is_same_name(name, key) || key.split_once('.').is_some_and(|(outer, _)| is_same_name(name, outer))
            })
        };
        let sheet = if text.trim().is_empty() {
            return Err(AuditError::Empty);
        } else if is_named(&["jsonl", "ndjson", "json"])
            || (text.trim_start().starts_with(['{', '[']) && !is_named(&["csv", "tsv"]))
        {
            json::read(&text)?
        } else {
            delimited::read(&text, is_key)?
        };
        Ok(Self { is_garbled, ..sheet })
    }

    pub fn add_row(&mut self, line: usize, fault: Option<String>) {
        self.faults.extend(fault.map(|fault| (self.height, fault)));
        self.lines.push(line);
        self.height += 1;
    }

    /// Where a person would look for a row.
    pub fn place(&self, row: usize) -> String {
        self.lines.get(row).map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"))
    }

    /// Why a row cannot be trusted, whatever its cells mean.
    pub fn fault(&self, row: usize) -> Option<String> {
        let is_garbled = |column: &Column| {
            column.str().is_ok_and(|cells| cells.get(row).is_some_and(|cell| cell.contains('\u{FFFD}')))
        };
        if self.is_garbled && self.columns.iter().any(is_garbled) {
            return Some(NOT_UTF8.into());
        }
        self.faults.get(&row).cloned()
    }

    /// The column with this name in any letter case, or the field at a path such as `metadata.numbers`.
    pub fn cells(&self, name: &str) -> Result<Option<Cells>, AuditError> {
        if self.repeated_names.iter().any(|repeated| is_same_name(repeated, name)) {
            return Err(AuditError::RepeatedColumn(name.into()));
        }
        let names: Vec<_> = self.columns.iter().map(|column| column.name().as_str()).collect();
        let Some((column, mut path)) = locate(&names, name) else { return Ok(None) };
        let whole_column = path.is_none().then_some(column);
        let mut series = self.columns[column].as_materialized_series().clone();
        while let (Some(rest), Ok(structs)) = (path, series.struct_()) {
            let fields = structs.fields_as_series();
            let names: Vec<_> = fields.iter().map(|field| field.name().as_str()).collect();
            let Some((field, rest)) = locate(&names, rest) else { return Ok(None) };
            (series, path) = (fields[field].clone(), rest);
        }
        let texts = as_text(&series)
            .map_err(|_| AuditError::ColumnType { name: name.into(), found: series.dtype().to_string() })?;
        let is_there = path.is_none_or(|path| texts.iter().flatten().any(|text| json::find_in(text, path).is_some()));
        Ok(is_there.then(|| Cells { whole_column, texts, path: path.map(String::from), is_json: self.is_json }))
    }

    /// A column as it is handed back.
    pub fn typed(&self, column: &Column) -> Column {
        match column.str() {
            Ok(values) if self.is_json => column_types::from_json(values),
            Ok(cells) if !self.lines.is_empty() => column_types::from_csv(cells),
            _ => column.clone(),
        }
    }
}

/// Which of `names` is `path` or begins it, and the rest of the path.
fn locate<'a>(names: &[&str], path: &'a str) -> Option<(usize, Option<&'a str>)> {
    let position = |wanted: &str| {
        names
            .iter()
            .position(|&name| name == wanted)
            .or_else(|| names.iter().position(|name| is_same_name(name, wanted)))
    };
    let inside = || path.split_once('.').and_then(|(outer, rest)| Some((position(outer)?, Some(rest))));
    position(path).map(|at| (at, None)).or_else(inside)
}

/// A column as text, with spaces between a list's items.
fn as_text(series: &Series) -> PolarsResult<StringChunked> {
    if !series.dtype().is_list() && !series.dtype().is_array() {
        return Ok(series.cast(&DataType::String)?.str()?.rechunk().into_owned());
    }
    let lists = series.cast(&DataType::List(Box::new(DataType::String)))?.rechunk();
    let (lists, items) = (lists.list()?.downcast_as_array(), lists.list()?.get_inner());
    let items = items.str()?.downcast_as_array();
    let mut builder = StringChunkedBuilder::new("".into(), lists.len());
    let mut text = String::new();
    for ends in lists.offsets().windows(2) {
        text.clear();
        text.extend((ends[0]..ends[1]).flat_map(|at| [items.get(at as usize).unwrap_or("null"), " "]));
        builder.append_value(text.trim_end());
    }
    Ok(builder.finish())
}

/// Whether two column names differ at most in letter case and in spaces around them.
pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    a.trim().eq_ignore_ascii_case(b.trim())
}

/// `name`, changed by `vary` until it is not taken.
pub(super) fn free_name(mut name: String, vary: fn(&str) -> String, is_taken: impl Fn(&str) -> bool) -> String {
    while is_taken(&name) {
        name = vary(&name);
    }
    name
}

/// Turns rising offsets in a text into line numbers.
pub(super) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> usize {
        let ends_line =
            |&at: &usize| self.text[at] == b'\n' || (self.text[at] == b'\r' && self.text.get(at + 1) != Some(&b'\n'));
        self.line += (self.offset..offset).filter(ends_line).count();
        self.offset = offset;
        self.line
    }
}
