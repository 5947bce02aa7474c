//! Text from a table, and text on a drawing.

use crate::plots::{Area, PlotError, TEXT_SIZE, font};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use polars::prelude::DataFrame;

pub fn texts<'a>(table: &'a DataFrame, column: &str) -> Result<Vec<&'a str>, PlotError> {
    Ok(table.column(column)?.str()?.iter().map(Option::unwrap_or_default).collect())
}

/// Writes `text` centred on a point.
pub fn label(area: &Area, text: &str, at: (i32, i32), colour: RGBColor) -> Result<(), PlotError> {
    large_label(area, text, at, TEXT_SIZE, colour)
}

/// The same in a larger size.
pub fn large_label(area: &Area, text: &str, at: (i32, i32), size: u32, colour: RGBColor) -> Result<(), PlotError> {
    let style = font().font.resize(size.into()).color(&colour).pos(Pos::new(HPos::Center, VPos::Center));
    Ok(area.draw_text(text, &style, at)?)
}
