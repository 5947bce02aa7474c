//! Axes, and the marks that several plots share.

use super::{Area, INK, PlotError, WIDTH, font};
use itertools::Itertools;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

/// The height of an ordinary plot in pixels.
pub const HEIGHT: u32 = 340;

/// The width of a character of [`font`] in pixels, near enough to leave room for labels.
pub const CHARACTER: u32 = 11;

/// A longer name on an axis is cut to this many characters.
const LONGEST_NAME: usize = 20;

/// A pair of axes with the space between them.
pub type Plane<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// One axis: what it measures, its ends, and how it words a tick.
pub struct Axis {
    title: String,
    low: f64,
    high: f64,
    ticks: Ticks,
}

enum Ticks {
    Any,
    Whole,
    /// A name for each of 0, 1, 2, ...
    Named(Vec<String>),
}

impl Axis {
    /// An axis that spans `values`, with ticks only at whole numbers if the values are all whole.
    pub fn spanning(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high, mut is_whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for value in values {
            (low, high, is_whole) = (low.min(value), high.max(value), is_whole && value.fract() == 0.0);
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        // The library cannot place ticks on a span that is empty, or lost in the rounding of its ends.
        let least = (high.abs() * 1e-6).max(if high - low < 1e-6 { 1.0 } else { 0.0 });
        let ticks = if is_whole { Ticks::Whole } else { Ticks::Any };
        Self { title: title.into(), low, high: high.max(low + least), ticks }
    }

    /// An axis with these names at 0, 1, 2, ...
    pub fn named(title: &str, names: Vec<String>) -> Self {
        let cut = |name: String| match name.chars().count() {
            ..=LONGEST_NAME => name,
            _ => name.chars().take(LONGEST_NAME - 1).chain(['…']).collect(),
        };
        let names = names.into_iter().map(cut).collect_vec();
        Self { title: title.into(), low: -0.5, high: names.len().max(1) as f64 - 0.5, ticks: Ticks::Named(names) }
    }

    /// The same axis, longer by `room` at each end.
    pub fn widened(self, room: f64) -> Self {
        Self { low: self.low - room, high: self.high + room, ..self }
    }

    /// The same axis, with room for a dot at each end.
    pub fn padded(self) -> Self {
        let room = (self.high - self.low) / 40.0;
        self.widened(room)
    }

    fn label(&self, value: f64) -> String {
        let is_whole = (value - value.round()).abs() < 1e-6;
        match &self.ticks {
            Ticks::Whole | Ticks::Named(_) if !is_whole => String::new(),
            Ticks::Named(_) if value < -0.5 => String::new(),
            Ticks::Named(names) => names.get(value.round() as usize).cloned().unwrap_or_default(),
            _ => short(value),
        }
    }

    /// The pixels that its longest label takes, with a gap.
    fn label_width(&self) -> u32 {
        let longest = match &self.ticks {
            Ticks::Named(names) => names.iter().map(|name| name.chars().count()).max().unwrap_or(1),
            _ => {
                let step = 10f64.powf(((self.high - self.low) / 4.0).log10().floor());
                let tick = |end: f64, steps: f64| short(((end / step).trunc() + steps) * step).len();
                tick(self.low, 1.0).max(tick(self.high, 0.0)).max(tick(self.high, -1.0))
            }
        };
        longest as u32 * CHARACTER + 6
    }

    /// The pixels from one label to the next, side by side. Names stand closer than numbers, since one that is left
    /// out cannot be guessed from its neighbours.
    fn label_pitch(&self) -> u32 {
        let Ticks::Named(names) = &self.ticks else { return self.label_width() + CHARACTER };
        let two_longest: usize = names.iter().map(|name| name.chars().count()).k_largest(2).sum();
        two_longest as u32 * CHARACTER / 2 + 5
    }

    fn most_ticks(&self, pixels: u32, each: u32) -> usize {
        let fitting = (pixels / each).max(2) as usize;
        match self.ticks {
            Ticks::Named(_) => fitting.min((self.high - self.low) as usize + 1),
            Ticks::Whole => fitting.min((self.high - self.low) as usize + 1).min(10),
            Ticks::Any => fitting.min(10),
        }
    }
}

/// A number as a tick: 0.25, 1944, 20k, 1.5M, 3e15.
pub fn short(value: f64) -> String {
    let rounded = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
    match value.abs() {
        1e12.. => format!("{:e}", value as f32),
        1e9.. => format!("{}G", rounded(value / 1e9)),
        1e6.. => format!("{}M", rounded(value / 1e6)),
        1e4.. => format!("{}k", rounded(value / 1e3)),
        _ => rounded(value).to_string(),
    }
}

/// Draws the axes, with a faint line at each tick of `y` unless it holds names.
pub fn plane<'a, 'b>(area: &'a Area<'b>, x: &Axis, y: &Axis) -> Result<Plane<'a, 'b>, PlotError> {
    let side = y.label_width() + 32;
    let mut plane = ChartBuilder::on(area)
        .margin_top(12)
        .margin_left(4)
        .margin_right(26)
        .x_label_area_size(58)
        .y_label_area_size(side)
        .build_cartesian_2d(x.low..x.high, y.low..y.high)?;
    let (x_label, y_label) = (|value: &f64| x.label(*value), |value: &f64| y.label(*value));
    let is_named = matches!(y.ticks, Ticks::Named(_));
    let mut mesh = plane.configure_mesh();
    if is_named {
        mesh.disable_y_mesh().set_tick_mark_size(LabelAreaPosition::Left, if y.title.is_empty() { 0 } else { 5 });
    }
    mesh.disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(INK.mix(0.2))
        .axis_style(INK)
        .label_style(font())
        .axis_desc_style(font())
        .x_desc(&x.title)
        .y_desc(&y.title)
        .x_labels(x.most_ticks(WIDTH - side - 30, x.label_pitch()))
        .y_labels(y.most_ticks(area.dim_in_pixel().1.saturating_sub(70), if is_named { 22 } else { 36 }))
        .x_label_formatter(&x_label)
        .y_label_formatter(&y_label)
        .draw()?;
    Ok(plane)
}

/// A bar from zero up or down to `y`, centred on `x`, which leaves a gap to a neighbour `pitch` away.
pub fn bar(x: f64, pitch: f64, y: f64, colour: RGBColor) -> Rectangle<(f64, f64)> {
    Rectangle::new([(x - 0.42 * pitch, y.max(0.0)), (x + 0.42 * pitch, y.min(0.0))], colour.filled())
}
