//! JSON and JSON Lines. Values stay as they were written until something needs them.

use super::AuditError;
use super::sheet::{LineCounter, Sheet, is_same_name};
use indexmap::IndexMap;
use polars::prelude::*;
use rayon::prelude::*;
use regex::{Captures, Regex};
use rustc_hash::FxBuildHasher;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::{borrow::Cow, ffi::CString, fmt, sync::LazyLock};

/// The most distinct keys in a file. Each becomes a column as long as the file.
pub(super) const MAX_KEYS: usize = 1000;

/// Rows parsed at a time: enough to share among threads, and few enough to stay in cache.
const BLOCK_ROWS: usize = 1 << 14;

/// An object's members in order, each value as JSON text.
#[derive(Default)]
pub(super) struct Object<'a>(pub Vec<(Cow<'a, str>, &'a str)>);

#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"nums": [3, 7], "target": 21}"#)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(key), value)) = map.next_entry::<Text, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}

impl<'a> Object<'a> {
    /// Reads one row, or says why it is not an object.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            format!("not a JSON object ({cause}): {}", super::row::quoted(text))
        })
    }

    /// The value of a key, or of a path such as `metadata.numbers`.
    pub fn find(&self, path: &str) -> Option<&'a str> {
        let member = |name: &str| {
            let exact = self.0.iter().find(|(key, _)| key == name);
            exact.or_else(|| self.0.iter().find(|(key, _)| is_same_name(key, name))).map(|&(_, value)| value)
        };
        member(path).or_else(|| path.split_once('.').and_then(|(name, rest)| find_in(member(name)?, rest)))
    }
}

/// The value at `path` inside JSON text.
pub(super) fn find_in<'a>(text: &'a str, path: &str) -> Option<&'a str> {
    serde_json::from_str::<Object>(text).ok()?.find(path)
}

/// A JSON value as a cell: a string's content, nothing for null, and anything else as written.
pub(super) fn cell(value: &str) -> Option<Cow<'_, str>> {
    match value.as_bytes() {
        b"null" => None,
        [b'"', ..] => Some(serde_json::from_str(value).map_or_else(|_| lossy(value), |Text(text)| text)),
        _ => Some(value.into()),
    }
}

/// A JSON string that holds half of a surrogate pair, as text cut in the middle of an emoji does.
fn lossy(string: &str) -> Cow<'_, str> {
    let bytes = serde_json::from_str::<CString>(string);
    bytes.map_or(string.into(), |bytes| bytes.to_string_lossy().into_owned().into())
}

/// The text with null for each `NaN` and `Infinity`, which Python writes though JSON has none.
pub(super) fn without_nans(text: &str) -> Cow<'_, str> {
    static STRING_OR_NAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\\n]|\\.)*"|NaN|-?Infinity"#).expect("it is valid"));
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    STRING_OR_NAN
        .replace_all(text, |found: &Captures| if found[0].starts_with('"') { &found[0] } else { "null" }.to_owned())
}

/// Reads an array of objects, or objects one after another. Every column is JSON text.
pub(super) fn read(text: &str) -> Result<Sheet, AuditError> {
    let text = &*without_nans(text);
    let mut sheet = Sheet { is_json: true, ..Sheet::default() };
    let mut builders = IndexMap::<Cow<str>, (usize, StringChunkedBuilder), FxBuildHasher>::default();
    let mut lines = LineCounter::new(text);
    for block in split_rows(text)?.chunks(BLOCK_ROWS) {
        let objects: Vec<_> = block.par_iter().map(|row| Object::parse(row)).collect();
        for (written, object) in block.iter().zip(objects) {
            let row = sheet.height;
            let line = lines.line_at(written.as_ptr().addr() - text.as_ptr().addr());
            sheet.add_row(line, object.as_ref().err().cloned());
            for (key, value) in object.unwrap_or_default().0 {
                let (filled, builder) =
                    builders.entry(key).or_insert_with(|| (0, StringChunkedBuilder::new("".into(), 1024)));
                if *filled <= row {
                    (*filled..row).for_each(|_| builder.append_null());
                    builder.append_value(value);
                    *filled = row + 1;
                }
            }
            if builders.len() > MAX_KEYS {
                return Err(AuditError::TooManyKeys { line, most: MAX_KEYS });
            }
        }
    }
    for (key, (filled, mut builder)) in builders {
        (filled..sheet.height).for_each(|_| builder.append_null());
        sheet.columns.push(builder.finish().with_name((&*key).into()).into_column());
    }
    Ok(sheet)
}

fn split_rows(text: &str) -> Result<Vec<&str>, AuditError> {
    if text.trim_start().starts_with('[') {
        let rows: Vec<&RawValue> = serde_json::from_str(text)?;
        return Ok(rows.into_iter().map(RawValue::get).collect());
    }
    let lines: Vec<_> = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.first().is_some_and(|line| Object::parse(line).is_err()) {
        // Either the objects are spread over lines, as `jq` prints them, or the first is a bad row.
        let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        if let Ok(rows) = values.map(|value| value.map(RawValue::get)).collect() {
            return Ok(rows);
        }
    }
    Ok(lines)
}
