//! Plots, as SVG with a transparent background that reads on light and dark pages alike.

mod axes;
pub mod chart;
mod heat;
pub mod overview;
pub mod riddles;

use plotters::coord::Shift;
use plotters::prelude::*;

/// The width of every plot in pixels.
pub const WIDTH: u32 = 560;

/// The least size of text, in the plotting library's units. It comes to 12 pixels on a screen 390 pixels wide.
pub const TEXT_SIZE: u32 = 23;

/// The colour of text and axes. It passes on white and on black, and the HTML pages replace it with their own.
pub const INK: RGBColor = RGBColor(0x7a, 0x82, 0x8c);

/// The colours of series, which stay apart under the common kinds of colour blindness.
pub const PALETTE: [RGBColor; 6] = [
    RGBColor(0x2f, 0x81, 0xd0),
    RGBColor(0xe0, 0x7b, 0x20),
    RGBColor(0x1f, 0xa5, 0x83),
    RGBColor(0xc9, 0x62, 0xa6),
    RGBColor(0xb5, 0xa1, 0x1c),
    RGBColor(0x8a, 0x74, 0xdb),
];

/// A surface to draw on.
pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// A finished plot.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    /// The name by which a page places it, and its file's.
    pub name: String,
    /// What it shows.
    pub caption: String,
    /// The image.
    pub svg: String,
}

/// Why a plot could not be drawn.
#[derive(Debug, thiserror::Error)]
pub enum PlotError {
    /// A column is missing or of the wrong type.
    #[error(transparent)]
    Column(#[from] polars::error::PolarsError),
    /// The plotting library refused.
    #[error(transparent)]
    Drawing(#[from] DrawingAreaErrorKind<std::io::Error>),
    /// The data does not suit the plot.
    #[error("{0}")]
    Data(String),
}

/// The style of all text in plots.
pub fn font() -> TextStyle<'static> {
    ("sans-serif", TEXT_SIZE).into_font().color(&INK)
}

/// The SVG of whatever `draw` puts on an empty surface of this height.
pub fn canvas(height: u32, draw: impl FnOnce(&Area) -> Result<(), PlotError>) -> Result<String, PlotError> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        draw(&area)?;
        area.present()?;
    }
    Ok(svg)
}
