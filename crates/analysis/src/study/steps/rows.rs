//! The input rows of a step, and its output beside them.

use crate::study::cells::{cell_value, value_text};
use crate::study::{StepError, error::unknown};
use crate::tables::hold;
use polars::prelude::*;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, RuleSpec};
use serde_json::{Map, Value};

/// Columns that change the rules for their own row.
const RULE_COLUMNS: [&str; 6] = ["use", "numbers", "ops", "order", "brackets", "max-value"];

/// One input row.
pub struct InputRow(Map<String, Value>);

impl InputRow {
    fn new(input: &DataFrame, at: usize) -> PolarsResult<Self> {
        let cell = |column: &Column| Ok((column.name().to_string(), cell_value(column.get(at)?)));
        input.columns().iter().map(cell).collect::<PolarsResult<_>>().map(Self)
    }

    pub fn text(&self, column: &str) -> Result<String, StepError> {
        Ok(value_text(self.0.get(column).ok_or_else(|| unknown("column", column, self.0.keys()))?))
    }

    /// A list of tiles, or text such as `3 3 8 8`.
    pub fn hand(&self, column: &str) -> Result<Hand, StepError> {
        Ok(self.text(column)?.parse()?)
    }

    pub fn integer(&self, column: &str) -> Result<i64, StepError> {
        let text = self.text(column)?;
        Ok(text.parse().map_err(|_| format!("`{text}` in the column `{column}` should be a whole number"))?)
    }

    /// How many of the best hands the row asks for: all, unless it has a column `top`.
    pub fn top(&self) -> Result<usize, StepError> {
        if !self.0.contains_key("top") {
            return Ok(usize::MAX);
        }
        Ok(self.integer("top")?.try_into().map_err(|_| "the column `top` should be 0 or more")?)
    }

    /// The rules of `spec`, with any that the row changes.
    pub fn arithmetic(&self, spec: &RuleSpec) -> Result<Arithmetic, StepError> {
        let changes =
            self.0.clone().into_iter().filter(|(key, cell)| RULE_COLUMNS.contains(&&key[..]) && !cell.is_null());
        Ok(serde_json::from_value::<RuleSpec>(Value::Object(changes.collect()))?
            .or(spec)
            .arithmetic(Numbers::default()))
    }
}

/// The `hand` of every row.
pub fn hands(input: &DataFrame, budget: Budget) -> Result<Vec<Hand>, StepError> {
    input.column("hand").map_err(|_| unknown("column", "hand", input.get_column_names()))?;
    budget.less((2 * (input.estimated_size() + input.height() * size_of::<Hand>())) as u64)?;
    (0..input.height()).map(|at| InputRow::new(input, at)?.hand("hand")).collect()
}

/// The rows that `answer` gives for each input row, after that row's own columns.
/// An input column whose name the answer needs gets the prefix `given_`.
pub fn for_each(
    input: &DataFrame,
    budget: Budget,
    answer: impl Fn(&InputRow, Budget) -> Result<DataFrame, StepError>,
) -> Result<DataFrame, StepError> {
    let (mut output, mut budget) = (DataFrame::empty(), budget.after(input.estimated_size() as u64));
    for at in 0..input.height() {
        let mut frame = answer(&InputRow::new(input, at)?, budget)?;
        for (place, column) in input.columns().iter().enumerate() {
            let name = column.name();
            let name = if frame.column(name).is_ok() { format!("given_{name}").into() } else { name.clone() };
            frame.insert_column(place, column.new_from_index(at, frame.height()).with_name(name))?;
        }
        budget = hold(&frame, budget)?;
        output.vstack_mut(&frame)?;
    }
    Ok(if input.height() == 0 { input.clone() } else { output })
}
