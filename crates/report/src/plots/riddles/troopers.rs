//! Maps of the paratroopers' tours and walks.

use super::labels::{label, texts};
use crate::plots::{Area, INK, PALETTE, Plot, PlotError, WIDTH, canvas};
use itertools::{Itertools, izip};
use plotters::prelude::*;
use polars::prelude::DataFrame;

type Point = [f64; 2];

/// A part of the plane, at one scale in both directions.
struct Map {
    centre: Point,
    /// Pixels to one unit.
    scale: f64,
    size: [f64; 2],
}

impl Map {
    /// The closest view of `points` that is `width` pixels wide and at most `tallest` high, with a `margin`.
    fn around(points: &[Point], width: u32, tallest: u32, margin: f64) -> Self {
        let ends = [0, 1].map(|axis| points.iter().map(|point| point[axis]).minmax().into_option().unwrap_or_default());
        let [across, up] = ends.map(|(low, high)| high - low);
        let scale = ((f64::from(width) - 2.0 * margin) / across).min((f64::from(tallest) - 2.0 * margin) / up);
        let scale = if scale.is_finite() { scale } else { margin };
        let size = [width.into(), (up * scale + 2.0 * margin).round()];
        Self { centre: ends.map(|(low, high)| low.midpoint(high)), scale, size }
    }

    fn pixel(&self, point: Point) -> (i32, i32) {
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.centre[axis]) * self.scale);
        ((self.size[0] / 2.0 + x).round() as i32, (self.size[1] / 2.0 - y).round() as i32)
    }

    /// The side of the graph paper's squares: the least power of ten that can be seen.
    fn square(&self) -> f64 {
        10f64.powi((7.0 / self.scale).log10().ceil() as i32)
    }

    fn draw_paper(&self, area: &Area) -> Result<(), PlotError> {
        let [right, bottom] = self.size.map(|side| side as i32 - 3);
        for axis in 0..2 {
            let reach = (self.size[axis] / 2.0 - 3.0) / self.scale;
            let [low, high] = [-reach, reach].map(|offset| (self.centre[axis] + offset) / self.square());
            for line in low.ceil() as i64..=high.floor() as i64 {
                let (x, y) = self.pixel([line as f64 * self.square(); 2]);
                let ends = if axis == 0 { [(x, 3), (x, bottom)] } else { [(3, y), (right, y)] };
                area.draw(&PathElement::new(ends, INK.mix(0.13)))?;
            }
        }
        Ok(())
    }

    fn draw_start(&self, area: &Area, point: Point, colour: RGBColor) -> Result<(), PlotError> {
        let (x, y) = self.pixel(point);
        Ok(area.draw(&Rectangle::new([(x - 5, y - 5), (x + 5, y + 5)], colour.filled()))?)
    }

    /// A path, with an arrowhead just short of its end, where a dot or a ring may stand.
    fn draw_arrow(&self, area: &Area, path: &[Point], colour: RGBColor) -> Result<(), PlotError> {
        let pixels = path.iter().map(|&point| self.pixel(point)).dedup().collect_vec();
        let [.., from, to] = pixels[..] else { return Ok(()) };
        let (sin, cos) = f64::from(to.1 - from.1).atan2(f64::from(to.0 - from.0)).sin_cos();
        let corner = |(back, aside): (f64, f64)| {
            (to.0 + (aside * sin - back * cos).round() as i32, to.1 - (aside * cos + back * sin).round() as i32)
        };
        area.draw(&Polygon::new([(12.0, 0.0), (25.0, 6.0), (25.0, -6.0)].map(corner), colour))?;
        Ok(area.draw(&PathElement::new(pixels, colour.stroke_width(2)))?)
    }

    fn draw_ring(&self, area: &Area, point: Point) -> Result<(), PlotError> {
        Ok(area.draw(&Circle::new(self.pixel(point), 10, INK.stroke_width(2)))?)
    }
}

fn points(table: &DataFrame, x: &str, y: &str) -> Result<Vec<Point>, PlotError> {
    let (x, y) = (table.column(x)?.f64()?, table.column(y)?.f64()?);
    Ok(x.iter().zip(y.iter()).map(|(x, y)| [x, y].map(Option::unwrap_or_default)).collect())
}

/// Draws each landing from its own rows of `table`, as the plot `KIND-LANDING`.
fn each_landing(
    kind: &str,
    table: &DataFrame,
    draw: impl Fn(&DataFrame) -> Result<(String, String), PlotError>,
) -> Result<Vec<Plot>, PlotError> {
    let mut first_row = 0;
    let plot = |(rows, landing): (usize, &str)| {
        let (caption, svg) = draw(&table.slice(first_row, rows))?;
        first_row += rows as i64;
        Ok(Plot { name: format!("{kind}-{landing}"), caption, svg })
    };
    texts(table, "landing")?.into_iter().dedup_with_count().map(plot).collect()
}

/// One map a trooper, all of the same ground.
pub fn tours(table: &DataFrame) -> Result<Vec<Plot>, PlotError> {
    const HEADING: u32 = 26;
    each_landing("tours", table, |rows| {
        let places = points(rows, "x", "y")?;
        let stops = izip!(rows.column("trooper")?.i64()?.iter(), &places, rows.column("is_meeting")?.bool()?.iter());
        let stops = stops.collect_vec();
        let tours = stops.chunk_by(|a, b| a.0 == b.0).collect_vec();
        let map = Map::around(&places, WIDTH, 330, 32.0);
        let svg = canvas(tours.len() as u32 * (map.size[1] as u32 + HEADING), |area| {
            for (number, panel, tour, &colour) in
                izip!(1.., area.split_evenly((tours.len(), 1)), &tours, PALETTE.iter().cycle())
            {
                label(&panel, &format!("trooper {number}"), (map.size[0] as i32 / 2, 13), colour)?;
                let panel = panel.margin(HEADING, 0, 0, 0);
                map.draw_paper(&panel)?;
                let legs = tour.iter().map(|stop| *stop.1).collect_vec().into_iter().circular_tuple_windows();
                for (from, to) in legs {
                    map.draw_arrow(&panel, &[from, [to[0], from[1]], to], colour)?;
                }
                for (order, &(_, &point, is_meeting)) in (1..).zip(*tour) {
                    let (x, y) = map.pixel(point);
                    panel.draw(&Circle::new((x, y), 4, colour.filled()))?;
                    label(&panel, &order.to_string(), (x + 17, y - 18), INK)?;
                    if is_meeting == Some(true) {
                        map.draw_ring(&panel, point)?;
                    }
                }
                map.draw_start(&panel, *tour[tour.len() - 1].1, colour)?;
            }
            Ok(())
        })?;
        let key = "Each trooper's lap. It leaves its start, the square, and follows the arrows to its stops in the \
                   order of their numbers. The meeting point is ringed.";
        Ok((format!("{key} The paper's squares have side {}.", map.square()), svg))
    })
}

/// One map of everyone's straight walk.
pub fn walks(table: &DataFrame) -> Result<Vec<Plot>, PlotError> {
    each_landing("walks", table, |rows| {
        let (starts, aims, wakes) = (points(rows, "x", "y")?, points(rows, "aim_x", "aim_y")?, texts(rows, "wakes")?);
        let map = Map::around(&[&starts[..], &aims].concat(), WIDTH, 380, 52.0);
        let svg = canvas(map.size[1] as u32, |area| {
            map.draw_paper(area)?;
            for (&start, &aim, wakes, &colour) in izip!(&starts, &aims, &wakes, PALETTE.iter().cycle()) {
                map.draw_arrow(area, &[start, aim], colour)?;
                map.draw_start(area, start, colour)?;
                let (x, y) = map.pixel(start);
                label(area, &format!("wakes {wakes}"), (x, y + if start[1] < aim[1] { 21 } else { -23 }), colour)?;
            }
            aims.iter().unique_by(|&&aim| map.pixel(aim)).try_for_each(|&aim| map.draw_ring(area, aim))
        })?;
        let key = "Each trooper walks from its square to the ringed point that its own snapshot gives.";
        Ok((format!("{key} The paper's squares have side {}.", map.square()), svg))
    })
}
