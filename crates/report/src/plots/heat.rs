//! Heat maps: a grid of cells, each coloured by a value, under a key to the colours.

use super::axes::{Axis, plane, short};
use super::{Area, PlotError, WIDTH, canvas, font};
use itertools::Itertools;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// From the least value to the greatest. They grow lighter, and the darkest still stands out from a dark page.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0x66, 0x55, 0xd0), RGBColor(0x2a, 0x8f, 0xb8), RGBColor(0x45, 0xbf, 0x70), RGBColor(0xf7, 0xd5, 0x25)];

/// The height of the key in pixels.
const KEY_HEIGHT: u32 = 50;

/// A cell's place along each axis, counted from 0, and its value.
pub type HeatCell = (usize, usize, f64);

/// Draws the cells on two axes of names. `title` says what their values are.
pub fn draw(cells: &[HeatCell], title: &str, [x, y]: [&Axis; 2], height: u32) -> Result<String, PlotError> {
    let (least, most) = cells.iter().map(|&(.., value)| value).minmax().into_option().unwrap_or_default();
    canvas(KEY_HEIGHT + height, |area| {
        let square = |&(x, y, value): &HeatCell| {
            let (x, y, level) = (x as f64, y as f64, if most > least { (value - least) / (most - least) } else { 0.0 });
            Rectangle::new([(x - 0.5, y + 0.5), (x + 0.5, y - 0.5)], colour(level).filled())
        };
        plane(&area.margin(KEY_HEIGHT, 0, 0, 0), x, y)?.draw_series(cells.iter().map(square))?;
        key(area, title, least, most)
    })
}

/// The colour at a level from 0 to 1.
fn colour(level: f64) -> RGBColor {
    DerivedColorMap::new(&COLOURS).get_color(level)
}

/// The title, and below it the colours between the least value and the greatest.
fn key(area: &Area, title: &str, least: f64, most: f64) -> Result<(), PlotError> {
    let (middle, top, steps, step) = (WIDTH as i32 / 2, 28, 24, 10);
    let (left, right) = (middle - steps * step / 2, middle + steps * step / 2);
    area.draw_text(title, &font().pos(Pos::new(HPos::Center, VPos::Top)), (middle, 4))?;
    for at in 0..steps {
        let corners = [(left + at * step, top), (left + (at + 1) * step, top + 16)];
        area.draw(&Rectangle::new(corners, colour(f64::from(at) / f64::from(steps - 1)).filled()))?;
    }
    // Each end is rounded to three digits of the span between them, and no further than to a whole number below 10,000.
    let unit = 10f64.powf((most - least).log10().floor() - 2.0).max(1e-6);
    for (value, x, side) in [(least, left - 8, HPos::Right), (most, right + 8, HPos::Left)] {
        let unit = if value.abs() < 1e4 { unit.min(1.0) } else { unit };
        let text = short((value / unit).round() * unit);
        area.draw_text(&text, &font().pos(Pos::new(side, VPos::Center)), (x, top + 8))?;
    }
    Ok(())
}
