//! The five plots that describe any dataset.

use super::axes::{Axis, HEIGHT, bar, plane, short};
use super::{INK, PALETTE, Plot, PlotError, canvas, font, heat};
use itertools::Itertools;
use plotters::prelude::*;
use reachmap_analysis::study::overview::{Bins, Overview, TileWorth};

/// Up to this many targets, each gets a bar rather than a dot.
const MOST_BARS: usize = 60;

/// The plots that the dataset has the data for.
pub fn draw(overview: &Overview) -> Result<Vec<Plot>, PlotError> {
    let mut plots = Vec::new();
    if overview.totals.hands > 1 {
        plots.push(spread(overview)?);
    }
    plots.push(shares(overview)?);
    if let Some(tiles) = &overview.worth {
        plots.push(worth(tiles, overview.mean_count())?);
        plots.extend(tile_pairs(tiles)?);
    }
    if !overview.draft.is_empty() {
        plots.push(draft(overview)?);
    }
    Ok(plots)
}

/// An axis for bins, and each bin's centre on it. Far from zero it counts from the first bin, where floats are exact.
fn binned_axis(title: &str, bins: Bins) -> (Axis, Vec<f64>) {
    let is_far = bins.low.unsigned_abs() / 1000 > bins.span();
    let (title, origin) = if is_far { (format!("{title}, less {}", bins.low), bins.low) } else { (title.into(), 0) };
    let ends = [bins.low, bins.high].map(|end| (end - origin) as f64);
    let centres = bins.iter().map(|bin| (bin.start() - origin + (bin.end() - origin)) as f64 / 2.0);
    let axis = if bins.span() == 1 { Axis::named(&title, vec![short(ends[0])]) } else { Axis::spanning(&title, ends) };
    (axis.widened(0.5), if bins.span() == 1 { vec![0.0] } else { centres.collect() })
}

fn spread(overview: &Overview) -> Result<Plot, PlotError> {
    let (bins, hands) = &overview.spread;
    // The last run is drawn as wide as the others, though the counts may end within it.
    let high = bins.low + (hands.len() as u64 * bins.width) as i64 - 1;
    let (x, centres) = binned_axis("targets reached", Bins { high, ..*bins });
    let y = Axis::spanning("hands", hands.iter().map(|&hands| hands as f64).chain([0.0]));
    let svg = canvas(HEIGHT, |area| {
        let bars = centres.iter().zip(hands).map(|(&x, &hands)| bar(x, bins.width as f64, hands as f64, PALETTE[0]));
        plane(area, &x.padded(), &y)?.draw_series(bars)?;
        Ok(())
    })?;
    let grouping = if bins.width > 1 { format!(", in steps of {}", bins.width) } else { String::new() };
    Ok(Plot {
        name: "spread".into(),
        caption: format!("Hands by the number of targets that they reach{grouping}."),
        svg,
    })
}

fn shares(overview: &Overview) -> Result<Plot, PlotError> {
    let (bins, shares) = &overview.shares;
    let (x, centres) = binned_axis("target", *bins);
    let is_bars = bins.width == 1 && shares.len() <= MOST_BARS;
    let is_one_hand = overview.totals.hands == 1;
    let title = if is_one_hand { "reached (%)" } else { "hands that reach it (%)" };
    let ends = shares.iter().flat_map(|share| [share.least, share.most]).chain(is_bars.then_some(0.0));
    let y = Axis::spanning(title, ends.map(|share| 100.0 * share));
    let y = if is_bars { y } else { y.padded() };
    let svg = canvas(HEIGHT, |area| {
        let mut plane = plane(area, &x, &y)?;
        let rows = || centres.iter().copied().zip(shares);
        let means = rows().map(|(x, share)| (x, 100.0 * share.mean));
        if is_bars {
            plane.draw_series(means.map(|(x, y)| bar(x, 1.0, y, PALETTE[0])))?;
        } else if bins.width == 1 {
            plane.draw_series(means.map(|point| Circle::new(point, 2, PALETTE[0].mix(0.75).filled())))?;
        } else {
            let (top, bottom) = (rows().map(|(x, share)| (x, share.most)), rows().map(|(x, share)| (x, share.least)));
            let outline = top.chain(bottom.rev()).map(|(x, share)| (x, 100.0 * share)).collect_vec();
            plane.draw_series((!is_one_hand).then(|| Polygon::new(outline, PALETTE[0].mix(0.25))))?;
            plane.draw_series(LineSeries::new(means, PALETTE[0].stroke_width(2)))?;
        }
        Ok(())
    })?;
    let caption = match (bins.width, is_one_hand) {
        (1, true) => "The targets that the hand reaches.".into(),
        (1, false) => "The share of hands that reach each target.".into(),
        (width, true) => format!("The share of each run of {width} targets that the hand reaches."),
        (width, false) => format!(
            "The share of hands that reach a target. The line is the mean of each run of {width} targets, and the band \
             spans its hardest and its easiest."
        ),
    };
    Ok(Plot { name: "shares".into(), caption, svg })
}

fn tile_axis(tiles: &TileWorth) -> Axis {
    Axis::named("tile", tiles.groups.iter().map(|group| group.start().to_string()).collect())
}

fn grouping_note(tiles: &TileWorth) -> &'static str {
    let is_grouped = tiles.groups.iter().any(|group| group.start() != group.end());
    if is_grouped { " Neighbouring tiles are grouped, and named by the least." } else { "" }
}

fn worth(tiles: &TileWorth, mean: f64) -> Result<Plot, PlotError> {
    let gains = (0..tiles.groups.len()).filter_map(|at| Some((at as f64, tiles.single(at)? - mean))).collect_vec();
    let y = Axis::spanning("targets gained or lost", gains.iter().map(|&(_, gain)| gain).chain([0.0])).padded();
    let svg = canvas(HEIGHT, |area| {
        let bars = gains.iter().map(|&(x, gain)| bar(x, 1.0, gain, PALETTE[usize::from(gain < 0.0)]));
        plane(area, &tile_axis(tiles), &y)?.draw_series(bars)?;
        Ok(())
    })?;
    let caption = format!(
        "Each tile's worth: how many more targets the hands that hold it reach, on average, than all hands do.{}",
        grouping_note(tiles)
    );
    Ok(Plot { name: "worth".into(), caption, svg })
}

fn tile_pairs(tiles: &TileWorth) -> Result<Option<Plot>, PlotError> {
    let pairs = (0..tiles.groups.len()).flat_map(|high| (0..=high).map(move |low| (low, high)));
    let cells = pairs.filter_map(|(low, high)| Some((high, low, tiles.pair(low, high)?))).collect_vec();
    if cells.is_empty() {
        return Ok(None);
    }
    let svg = heat::draw(&cells, "mean targets reached", [&tile_axis(tiles); 2], 530)?;
    let caption = format!(
        "How many targets a hand reaches, on average, when it holds both of two tiles.{}",
        grouping_note(tiles)
    );
    Ok(Some(Plot { name: "tile-pairs".into(), caption, svg }))
}

fn draft(overview: &Overview) -> Result<Plot, PlotError> {
    /// The part of a hand's row that its strip fills; its name takes the rest.
    const STRIP: f64 = 0.62;
    let (bins, rows) = (overview.shares.0, overview.draft.len());
    let (x, centres) = binned_axis("target", bins);
    let y = Axis::named("", vec![String::new(); rows]);
    let halves = bins.sizes().map(|size| size / 2.0).collect_vec();
    let (left, right) = (centres[0] - halves[0], centres[centres.len() - 1] + halves[halves.len() - 1]);
    let svg = canvas(70 + 88 * rows as u32, |area| {
        let mut plane = plane(area, &x, &y)?;
        for (at, pick) in overview.draft.iter().enumerate() {
            let floor = (rows - at) as f64 - 1.5;
            let tops =
                centres.iter().zip(&halves).zip(&pick.shares).flat_map(|((centre, half), share)| {
                    [centre - half, centre + half].map(|x| (x, floor + STRIP * share))
                });
            let outline = [(left, floor)].into_iter().chain(tops).chain([(right, floor)]).collect_vec();
            plane.draw_series([Rectangle::new([(left, floor + STRIP), (right, floor)], INK.mix(0.15).filled())])?;
            plane.draw_series([Polygon::new(outline, PALETTE[at % PALETTE.len()])])?;
            let name = format!("{} reaches {}", pick.hand.iter().join(" "), pick.count);
            plane.draw_series([EmptyElement::at((left, floor + STRIP)) + Text::new(name, (6, -22), font())])?;
        }
        Ok(())
    })?;
    let height = match bins.width {
        1 => "A strip is filled at each target that its hand reaches".into(),
        width => format!("A strip's height is the share of each run of {width} targets that its hand reaches"),
    };
    let caption = format!("The first picks of the draft: the best hand, then the best of the tiles left. {height}.");
    Ok(Plot { name: "draft".into(), caption, svg })
}
