//! The drawings of the riddles, made from their tables.

mod cards;
mod troopers;

use super::{Area, Plot, PlotError, font};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use polars::prelude::DataFrame;
use reachmap_analysis::riddles::Riddle;
use reachmap_analysis::study::Tables;

/// The drawings that a riddle's page may place. `tables` must include the riddle's own.
pub fn plots(riddle: &Riddle, tables: &Tables) -> Result<Vec<Plot>, PlotError> {
    let table = |name: &str| tables.get(name).ok_or_else(|| PlotError::Data(format!("the table `{name}` is missing")));
    match riddle {
        Riddle::Digits(_) => Ok(Vec::new()),
        Riddle::Rendezvous(_) => Ok([troopers::tours(table("tours")?)?, troopers::walks(table("walks")?)?].concat()),
        Riddle::Grid(settings) => cards::plots(settings.puzzle(), table("solution")?, tables.get("anagram_cells")),
    }
}

fn texts<'a>(table: &'a DataFrame, column: &str) -> Result<Vec<&'a str>, PlotError> {
    Ok(table.column(column)?.str()?.iter().map(Option::unwrap_or_default).collect())
}

/// Writes `text` centred on a point.
fn label(area: &Area, text: &str, at: (i32, i32), size: u32, colour: RGBColor) -> Result<(), PlotError> {
    let style = font().font.resize(size.into()).color(&colour).pos(Pos::new(HPos::Center, VPos::Center));
    Ok(area.draw_text(text, &style, at)?)
}
