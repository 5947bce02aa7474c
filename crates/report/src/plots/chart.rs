//! The plots that a study declares: one table's columns as bars, lines, points or a heat map.

use super::axes::{Axis, CHARACTER, HEIGHT, bar, plane};
use super::{Area, PALETTE, Plot, PlotError, WIDTH, canvas, font, heat};
use crate::output::column_text;
use itertools::{Itertools, izip};
use plotters::prelude::*;
use polars::prelude::{Column, DataFrame, DataType};
use reachmap_analysis::study::{Chart, ChartKind};
use std::collections::HashMap;

/// Past this, marks hide one another and the page grows by megabytes.
const MOST_ROWS: usize = 10_000;

/// The height of one line of the legend in pixels.
const LEGEND_LINE: u32 = 28;

struct Series {
    name: String,
    points: Vec<(f64, f64)>,
}

/// Draws a declared plot from its table. Rows with an empty `x` or `y` are left out.
pub fn draw(name: &str, chart: &Chart, table: &DataFrame) -> Result<Plot, PlotError> {
    if table.height() > MOST_ROWS {
        let rows = table.height();
        return Err(PlotError::Data(format!("{rows} rows are too many to draw; group them into {MOST_ROWS} or fewer")));
    }
    let svg = match (chart.kind, &chart.value, &chart.series) {
        (ChartKind::HeatMap, Some(value), None) => heat_map(chart, value, table)?,
        (ChartKind::HeatMap, ..) => {
            return Err(PlotError::Data(
                "a heat map takes `value`, the column that colours it, and no `series`".into(),
            ));
        }
        (_, Some(_), _) => return Err(PlotError::Data("`value` goes with kind = \"heat-map\"".into())),
        (_, None, _) => marks(chart, table)?,
    };
    Ok(Plot { name: name.into(), caption: chart.caption.clone(), svg })
}

fn title(column: &str) -> String {
    column.replace('_', " ")
}

fn heat_map(chart: &Chart, value: &str, table: &DataFrame) -> Result<String, PlotError> {
    let has_place = table.column(&chart.x)?.is_not_null() & table.column(&chart.y)?.is_not_null();
    let table = table.filter(&has_place)?;
    let ((columns, across), (rows, up)) = (ordered(table.column(&chart.x)?)?, ordered(table.column(&chart.y)?)?);
    if let Some((&x, &y)) = across.iter().zip(&up).duplicates().next() {
        let cell = format!("{} = {} and {} = {}", chart.x, columns[x], chart.y, rows[y]);
        return Err(PlotError::Data(format!("several rows have {cell}; group them into one row for each cell")));
    }
    let cells = izip!(across, up, numbers(table.column(value)?)?).filter_map(|(x, y, value)| Some((x, y, value?)));
    let height = (70 + 36 * rows.len() as u32).clamp(220, 530);
    let (x, y) = (Axis::named(&title(&chart.x), columns), Axis::named(&title(&chart.y), rows));
    heat::draw(&cells.collect_vec(), &title(value), [&x, &y], height)
}

/// Bars, lines or points.
fn marks(chart: &Chart, table: &DataFrame) -> Result<String, PlotError> {
    let (across, up) = (table.column(&chart.x)?, numbers(table.column(&chart.y)?)?);
    let (names, across) = if across.dtype().is_primitive_numeric() {
        (None, numbers(across)?)
    } else {
        let (names, places) = distinct(across)?;
        (Some(names), places.into_iter().map(|place| Some(place as f64)).collect())
    };
    let (labels, memberships) = match &chart.series {
        Some(name) => distinct(table.column(name)?)?,
        None => (vec![String::new()], vec![0; table.height()]),
    };
    if labels.len() > PALETTE.len() {
        let (found, most) = (labels.len(), PALETTE.len());
        return Err(PlotError::Data(format!("{found} series are too many to tell apart; use {most} or fewer")));
    }
    let mut series = labels.into_iter().map(|name| Series { name, points: Vec::new() }).collect_vec();
    for ((x, y), member) in across.into_iter().zip(up).zip(memberships) {
        series[member].points.extend(x.zip(y));
    }

    let points = || series.iter().flat_map(|series| series.points.iter().copied());
    let gaps = points().map(|(x, _)| x).sorted_by(f64::total_cmp).dedup().tuple_windows().map(|(a, b)| b - a);
    let pitch = gaps.reduce(f64::min).unwrap_or(1.0);
    let is_bars = chart.kind == ChartKind::Bars;
    let x = match (names, Axis::spanning(&title(&chart.x), points().map(|(x, _)| x))) {
        (Some(names), _) => Axis::named(&title(&chart.x), names),
        (None, axis) if is_bars => axis.widened(pitch / 2.0),
        (None, axis) => axis.padded(),
    };
    let y = Axis::spanning(&title(&chart.y), points().map(|(_, y)| y).chain(is_bars.then_some(0.0)));
    let y = if is_bars { y } else { y.padded() };

    let places = if chart.series.is_some() { legend_places(&series) } else { Vec::new() };
    let legend_height = places.last().map_or(0, |&(_, top)| top + LEGEND_LINE);
    canvas(HEIGHT + legend_height, |area| {
        legend(area, &series, &places)?;
        let below = area.margin(legend_height, 0, 0, 0);
        let mut plane = plane(&below, &x, &y)?;
        for (at, (Series { points, .. }, colour)) in series.iter().zip(PALETTE).enumerate() {
            if is_bars {
                let share = pitch * if series.len() > 1 { 0.9 } else { 1.0 } / series.len() as f64;
                let shift = (at as f64 - (series.len() - 1) as f64 / 2.0) * share;
                plane.draw_series(points.iter().map(|&(x, y)| bar(x + shift, share, y, colour)))?;
                continue;
            }
            if chart.kind == ChartKind::Lines {
                plane.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
            }
            if chart.kind == ChartKind::Points || points.len() <= 50 {
                let radius = if points.len() <= 200 { 4 } else { 2 };
                plane.draw_series(points.iter().map(|&point| Circle::new(point, radius, colour.filled())))?;
            }
        }
        Ok(())
    })
}

fn numbers(column: &Column) -> Result<Vec<Option<f64>>, PlotError> {
    let values = column.strict_cast(&DataType::Float64);
    let values = values.map_err(|_| PlotError::Data(format!("the column `{}` must hold numbers", column.name())))?;
    Ok(values.f64()?.iter().map(|value| value.filter(|value| value.abs() < 1e300)).collect())
}

/// A column's distinct values as text, in order of appearance, and each row's place among them.
fn distinct(column: &Column) -> Result<(Vec<String>, Vec<usize>), PlotError> {
    let cells = column_text(column)?;
    Ok(placed(&cells, cells.iter().unique().cloned().collect()))
}

/// As [`distinct`], but numbers ascend.
fn ordered(column: &Column) -> Result<(Vec<String>, Vec<usize>), PlotError> {
    if !column.dtype().is_numeric() {
        return distinct(column);
    }
    let (ascending, _) = distinct(&column.sort(Default::default())?)?;
    let (names, places) = placed(&column_text(column)?, ascending);
    Ok((names.iter().map(|name| name.trim_end_matches(".0").into()).collect(), places))
}

fn placed(cells: &[String], names: Vec<String>) -> (Vec<String>, Vec<usize>) {
    let places: HashMap<_, _> = names.iter().zip(0..).collect();
    let places = cells.iter().map(|cell| places[cell]).collect();
    (names, places)
}

/// The top left corner of each entry, in lines that fit the plot's width.
fn legend_places(series: &[Series]) -> Vec<(u32, u32)> {
    const INDENT: u32 = 40;
    let (mut left, mut top) = (INDENT, 0);
    let place = |series: &Series| {
        let width = series.name.chars().count() as u32 * CHARACTER + 34;
        if left > INDENT && left + width > WIDTH {
            (left, top) = (INDENT, top + LEGEND_LINE);
        }
        left += width;
        (left - width, top)
    };
    series.iter().map(place).collect()
}

fn legend(area: &Area, series: &[Series], places: &[(u32, u32)]) -> Result<(), PlotError> {
    for ((series, colour), &(left, top)) in series.iter().zip(PALETTE).zip(places) {
        let (left, top) = (left as i32, top as i32);
        area.draw(&Rectangle::new([(left, top + 5), (left + 14, top + 19)], colour.filled()))?;
        area.draw_text(&series.name, &font(), (left + 20, top + 5))?;
    }
    Ok(())
}
