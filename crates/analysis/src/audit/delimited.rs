//! CSV, as programs and spreadsheets save it.

use super::AuditError;
use super::sheet::{LineCounter, Sheet, free_name, is_same_name};
use crate::tables::spreadsheet::unescape;
use csv::{Position, ReaderBuilder, StringRecord};
use polars::prelude::*;
use std::io::{Cursor, SeekFrom};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// How many lines are searched for the header, which may follow a title and notes.
const HEADER_LINES: usize = 50;

struct Header {
    separator: u8,
    names: StringRecord,
    body_offset: usize,
}

/// Reads the table under the first line that has a cell which `is_key` accepts. Every column is text.
pub(super) fn read(text: &str, is_key: impl Fn(&str) -> bool) -> Result<Sheet, AuditError> {
    let Header { separator, names, body_offset } = find_header(text, is_key).ok_or(AuditError::Empty)?;
    let mut builders: Vec<_> = names.iter().map(|_| StringChunkedBuilder::new("".into(), 1024)).collect();
    let mut sheet = Sheet::default();
    let mut lines = LineCounter::new(text);
    let mut reader = reader(text, separator);
    let mut record = StringRecord::new();
    seek(&mut reader, body_offset)?;
    loop {
        let before = reader.position().byte() as usize;
        if !reader.read_record(&mut record)? {
            break;
        }
        let written = text[before..reader.position().byte() as usize].trim_start_matches(['\r', '\n']);
        let start = reader.position().byte() as usize - written.len();
        let mut fault = None;
        if let Some(first_line) = runaway_line(written, separator) {
            fault = Some("a quote is opened and not closed".to_owned());
            record = first_line.split(char::from(separator)).collect();
            seek(&mut reader, start + first_line.len())?;
        }
        let Some(last) = (0..record.len()).rfind(|&at| !record[at].trim().is_empty()) else { continue };
        if last >= names.len() {
            fault.get_or_insert(format!(
                "{} cells, but the header has {}; put quotes, with no space before them, around a cell that holds `{}`: {}",
                last + 1,
                names.len(),
                char::from(separator),
                super::row::quoted(written.trim_end())
            ));
        }
        for (at, builder) in builders.iter_mut().enumerate() {
            builder.append_option(record.get(at).filter(|cell| !cell.is_empty()).map(unescape));
        }
        sheet.add_row(lines.line_at(start), fault);
    }
    for (at, (name, builder)) in names.iter().zip(builders).enumerate() {
        let cells = builder.finish();
        let name = match unescape(name.trim()) {
            "" if cells.null_count() == cells.len() => continue,
            "" => format!("column_{}", at + 1),
            name => name.to_owned(),
        };
        if sheet.columns.iter().any(|column| column.name() == &name) {
            sheet.repeated_names.push(name.clone());
        }
        let name = free_name(
            name,
            |name| format!("{name}_again"),
            |name| sheet.columns.iter().any(|column| column.name() == name),
        );
        sheet.columns.push(cells.with_name(name.into()).into_column());
    }
    Ok(sheet)
}

fn reader(text: &str, separator: u8) -> csv::Reader<Cursor<&str>> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(Cursor::new(text))
}

fn seek(reader: &mut csv::Reader<Cursor<&str>>, offset: usize) -> csv::Result<()> {
    let mut position = Position::new();
    position.set_byte(offset as u64);
    reader.seek_raw(SeekFrom::Start(offset as u64), position)
}

/// The best of the first lines: one that has the key, then a target, then the most named cells, then the earliest.
fn find_header(text: &str, is_key: impl Fn(&str) -> bool) -> Option<Header> {
    let mut body_offset = 0;
    let mut best = None;
    let mut best_score = (false, false, 0);
    for line in text.split_inclusive(['\r', '\n']).take(2 * HEADER_LINES) {
        body_offset += line.len();
        for separator in SEPARATORS {
            let Some(Ok(names)) = reader(line, separator).records().next() else { continue };
            let named = names.iter().filter(|name| name.chars().any(char::is_alphabetic)).count();
            let has_key = names.iter().any(&is_key);
            let score = (has_key, has_key && names.iter().any(|name| is_same_name(name, "target")), named + 1);
            if score > best_score {
                (best, best_score) = (Some(Header { separator, names, body_offset }), score);
            }
        }
        // A line with the key but no target may be a title.
        if best_score.1 {
            break;
        }
    }
    best
}

/// The first line of a record that runs over several only because a quote in it was left open.
fn runaway_line(written: &str, separator: u8) -> Option<&str> {
    let written = written.trim_end_matches(['\r', '\n']);
    let first_break = written.bytes().position(|byte| matches!(byte, b'\r' | b'\n'))?;
    let mut bytes = written.bytes().peekable();
    let (mut is_quoted, mut is_cell_start) = (false, true);
    while let Some(byte) = bytes.next() {
        if byte == b'"' && is_quoted {
            match bytes.next_if_eq(&b'"') {
                Some(_) => {}
                None if bytes.peek().is_none_or(|&next| next == separator) => is_quoted = false,
                None => break,
            }
        } else if byte == b'"' && is_cell_start {
            is_quoted = true;
        }
        is_cell_start = byte == separator;
    }
    is_quoted.then(|| &written[..first_break])
}
