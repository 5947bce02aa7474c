//! Types for the columns that were read as text and are handed back. No value changes.

use super::json::{MAX_KEYS, cell};
use indexmap::IndexMap;
use polars::prelude::*;
use rayon::prelude::*;
use std::io::Cursor;

/// Makes a CSV column Int64 if each cell would be written back as it is, so that `007` stays text.
pub(super) fn from_csv(cells: &StringChunked) -> Column {
    let number = |cell: &str| {
        let is_plain = cell == "0" || !cell.trim_start_matches('-').starts_with(['0', '+']);
        cell.parse::<i64>().ok().filter(|_| is_plain)
    };
    if cells.null_count() == cells.len() || cells.iter().flatten().any(|cell| number(cell).is_none()) {
        return cells.clone().into_column();
    }
    cells.iter().map(|cell| number(cell?)).collect::<Int64Chunked>().with_name(cells.name().clone()).into_column()
}

/// Gives a column of JSON text the type that all its values share. Where they share none, they become text.
pub(super) fn from_json(values: &StringChunked) -> Column {
    let present = || values.iter().flatten().filter(|&value| value != "null");
    let all_start_with = |first: char| present().all(|value| value.starts_with(first));
    let is_exact_float = |value: &str| match value.parse::<f64>() {
        Ok(number) => number.is_finite() && (value.contains(['.', 'e', 'E']) || number.abs() < 2f64.powi(53)),
        Err(_) => false,
    };
    let text = || values.iter().map(|value| cell(value?)).collect::<StringChunked>().into_column();
    let column = if all_start_with('"') {
        text()
    } else if present().all(|value| value.parse::<i64>().is_ok()) {
        values.iter().map(|value| value?.parse().ok()).collect::<Int64Chunked>().into_column()
    } else if present().all(is_exact_float) {
        values.iter().map(|value| value?.parse().ok()).collect::<Float64Chunked>().into_column()
    } else if present().all(|value| value.parse::<bool>().is_ok()) {
        values.iter().map(|value| value?.parse::<bool>().ok()).collect::<BooleanChunked>().into_column()
    } else if all_start_with('{') || all_start_with('[') {
        nested(values).unwrap_or_else(text)
    } else {
        text()
    };
    column.with_name(values.name().clone())
}

/// Lists or objects as a nested column, if one type holds them all unchanged.
fn nested(values: &StringChunked) -> Option<Column> {
    let written: Vec<_> = values.iter().map(|value| value.unwrap_or("null")).collect();
    let shapes = written.par_iter().map(|value| Shape::of(&serde_json::from_str(value).ok()?));
    let data_type = shapes.try_reduce(|| Shape::Unknown, Shape::merge)?.data_type()?;
    let schema = Arc::new(Schema::from_iter([Field::new("v".into(), data_type)]));
    let mut lines = String::new();
    for value in written {
        // JSON has line breaks only between tokens.
        lines.extend([r#"{"v":"#].into_iter().chain(value.split(['\r', '\n'])).chain(["}\n"]));
    }
    let reader = JsonReader::new(Cursor::new(lines)).with_json_format(JsonFormat::JsonLines).with_schema(schema);
    reader.finish().ok()?.drop_in_place("v").ok()
}

/// The type of JSON values. Polars' own inference would turn the numbers of a mixed list into strings.
enum Shape {
    Unknown,
    Scalar(DataType),
    List(Box<Shape>),
    Object(IndexMap<String, Shape>),
}

impl Shape {
    fn of(value: &serde_json::Value) -> Option<Self> {
        use serde_json::Value;
        Some(match value {
            Value::Null => Self::Unknown,
            Value::Bool(_) => Self::Scalar(DataType::Boolean),
            Value::String(_) => Self::Scalar(DataType::String),
            Value::Number(number) if number.is_i64() => Self::Scalar(DataType::Int64),
            Value::Number(number) => {
                number.as_f64().filter(|size| size.abs() < 2f64.powi(53)).map(|_| Self::Scalar(DataType::Float64))?
            }
            Value::Array(items) => {
                Self::List(Box::new(items.iter().try_fold(Self::Unknown, |shape, item| shape.merge(Self::of(item)?))?))
            }
            Value::Object(members) => Self::Object(
                members.iter().map(|(key, value)| Some((key.clone(), Self::of(value)?))).collect::<Option<_>>()?,
            ),
        })
    }

    fn merge(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, shape) | (shape, Self::Unknown) => Some(shape),
            (Self::Scalar(a), Self::Scalar(b)) if a == b => Some(Self::Scalar(a)),
            (Self::Scalar(a), Self::Scalar(b)) => {
                (a.is_primitive_numeric() && b.is_primitive_numeric()).then_some(Self::Scalar(DataType::Float64))
            }
            (Self::List(a), Self::List(b)) => Some(Self::List(Box::new(a.merge(*b)?))),
            (Self::Object(mut members), Self::Object(others)) => {
                for (key, other) in others {
                    let shape = members.entry(key).or_insert(Self::Unknown);
                    *shape = std::mem::replace(shape, Self::Unknown).merge(other)?;
                }
                (members.len() <= MAX_KEYS).then_some(Self::Object(members))
            }
            _ => None,
        }
    }

    /// Nothing for an object that never has a member, which Parquet cannot store.
    fn data_type(self) -> Option<DataType> {
        Some(match self {
            Self::Unknown => DataType::String,
            Self::Scalar(data_type) => data_type,
            Self::List(item) => DataType::List(Box::new(item.data_type()?)),
            Self::Object(members) if members.is_empty() => return None,
            Self::Object(members) => DataType::Struct(
                members
                    .into_iter()
                    .map(|(key, shape)| Some(Field::new(key.into(), shape.data_type()?)))
                    .collect::<Option<_>>()?,
            ),
        })
    }
}
