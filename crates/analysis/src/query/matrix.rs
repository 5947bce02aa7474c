//! Some hands and targets of a dataset, with a Boolean for each pair.

use super::error::{Result, admit_targets};
use itertools::Itertools;
use reachmap_enumerator::dataset::{Dataset, DatasetError, Keep};
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::{Hand, TargetRange, Tile};
use rustc_hash::FxHashMap;

/// What a chosen hand takes beside its cells: its tiles twice, and its place in a hash table.
const HAND_BYTES: u64 = 400;

/// Whether each of some hands reaches each of some targets.
pub struct Matrix {
    /// The numbers of hands and of targets.
    pub shape: (usize, usize),
    /// A row for each hand, one after another.
    pub cells: Vec<bool>,
}

impl Matrix {
    /// The rows and columns come in the order given, and may repeat. With no choice of hands, the rows are those of the
    /// table `hands`; with none of targets, the columns are all the targets, ascending.
    pub fn new(
        dataset: &Dataset,
        hands: Option<&[Hand]>,
        targets: Option<&[TargetRange]>,
        budget: Budget,
    ) -> Result<Self> {
        dataset.require(Keep::Bitmaps)?;
        let (rules, known) = (dataset.rules(), [dataset.rules().targets()]);
        let targets = targets.unwrap_or(&known);
        targets.iter().try_for_each(|&range| admit_targets(rules, range))?;
        let width = targets.iter().map(|range| range.width()).sum::<usize>();
        let height = hands.map_or(dataset.totals().hands as usize, <[Hand]>::len);
        let row_bytes = width as u64 + hands.map_or(0, |_| HAND_BYTES);
        budget.less(row_bytes.saturating_mul(height as u64).saturating_add(dataset.reading_bytes()))?;

        let mut cells = vec![false; height * width];
        let mut fill = |row: usize, bitmap: &[u8]| {
            let mut cells = cells[row * width..].iter_mut();
            for range in targets {
                let first = range.low().abs_diff(known[0].low()) as usize;
                for (bit, cell) in (first..first + range.width()).zip(&mut cells) {
                    *cell = bitmap[bit / 8] >> (bit % 8) & 1 == 1;
                }
            }
        };
        match hands {
            None => for_each_row(dataset, |row, _, bitmap| fill(row, bitmap))?,
            // To find a hand is to read its part, so only a few are found one by one.
            Some(hands) if hands.len() <= dataset.parts() => {
                for (row, hand) in hands.iter().enumerate() {
                    fill(row, &dataset.find(hand, Keep::Bitmaps)?.bitmaps);
                }
            }
            Some(hands) => {
                let mut rows = FxHashMap::<Vec<Tile>, Vec<usize>>::default();
                let stored: Vec<_> =
                    hands.iter().map(|hand| rules.admit(hand)).try_collect().map_err(DatasetError::from)?;
                stored.iter().zip(0..).for_each(|(hand, row)| rows.entry(hand.to_vec()).or_default().push(row));
                for_each_row(dataset, |_, hand, bitmap| {
                    rows.get(hand).into_iter().flatten().for_each(|&row| fill(row, bitmap));
                })?;
            }
        }
        Ok(Self { shape: (height, width), cells })
    }
}

/// Gives `take` the place, the hand and the bitmap of every row, in order.
fn for_each_row(dataset: &Dataset, mut take: impl FnMut(usize, &[Tile], &[u8])) -> Result<()> {
    let mut places = 0..;
    for part in 0..dataset.parts() {
        for batch in dataset.read(part, Keep::Bitmaps)? {
            batch?.rows().zip(&mut places).for_each(|(row, place)| take(place, row.hand, row.bitmap));
        }
    }
    Ok(())
}
