//! A table's cells as plain values, for figures, templates and the input of steps.

use itertools::Itertools;
use polars::prelude::AnyValue;
use serde_json::Value;

/// A cell as null, a Boolean, a number, text or a list of them.
pub fn cell_value(cell: AnyValue) -> Value {
    match cell {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(yes) => yes.into(),
        AnyValue::List(items) | AnyValue::Array(items, _) => items.rechunk().iter().map(cell_value).collect(),
        _ if cell.dtype().is_float() || cell.dtype().is_decimal() => cell.extract::<f64>().into(),
        _ => match cell.extract::<i64>().filter(|_| cell.dtype().is_integer()) {
            Some(integer) => integer.into(),
            None => cell.str_value().as_ref().into(),
        },
    }
}

/// A value as people write it: `24`, `1 2 3`, `yes`, `none`.
pub fn value_text(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => items.iter().map(value_text).join(if items[0].is_array() { "; " } else { " " }),
        Value::Number(_) | Value::Object(_) => value.to_string(),
    }
}
