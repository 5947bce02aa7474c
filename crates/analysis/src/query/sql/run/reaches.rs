//! The function `reaches(hand, target)`.

use crate::query::error::{Result, admit_targets, mistake};
use crate::query::sql::values::cells::{Arguments, Cell, column};
use crate::query::sql::values::lists::Items;
use crate::query::sql::values::{Held, Ledger};
use itertools::Itertools;
use polars::prelude::Series;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::{Batch, Plan};
use reachmap_enumerator::rules::{Hand, TargetRange};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

/// The most bytes of parts that are kept for later frames, if a quarter of the budget is as much.
const CACHE_BYTES: u64 = 32 << 20;

/// Looks up bitmaps by hand.
pub struct Bitmaps {
    dataset: Dataset,
    plan: OnceLock<Option<Plan>>,
    ledger: Ledger,
    cache_bytes: usize,
    /// The parts read last, the oldest first.
    recent: Mutex<VecDeque<Arc<LoadedPart>>>,
}

struct LoadedPart {
    number: usize,
    rows: Batch,
    /// The rows in lexicographic order of their hands.
    order: Vec<usize>,
    _held: Held,
}

impl Bitmaps {
    pub fn new(dataset: &Dataset, ledger: &Ledger) -> Self {
        let cache_bytes = ledger.free().share(4).bytes().min(CACHE_BYTES) as usize;
        Self {
            dataset: dataset.clone(),
            plan: OnceLock::new(),
            ledger: ledger.clone(),
            cache_bytes,
            recent: Mutex::default(),
        }
    }

    /// Null for a null hand or target, or a computed target out of range. A constant one out of range is a mistake.
    pub fn reaches(&self, given: &Arguments, is_constant: bool) -> Result<Series> {
        let (range, target) = (self.dataset.rules().targets(), Option::<i64>::reader(&given.values[1]));
        if let Some(constant) = target(0).filter(|_| is_constant) {
            admit_targets(self.dataset.rules(), TargetRange::new(constant, constant).map_err(mistake)?)?;
        }
        let mut answers = vec![None; given.len];
        self.for_each_bitmap(given, |rows, bitmap| {
            for row in rows {
                answers[row] =
                    target(row).filter(|at| range.iter().contains(at)).map(|at| range.is_reached(bitmap, at));
            }
        })?;
        column(answers)
    }

    /// Gives `visit` each run of rows whose first argument is one hand, with that hand's bitmap.
    fn for_each_bitmap(&self, given: &Arguments, mut visit: impl FnMut(Range<usize>, &[u8])) -> Result<()> {
        let (rules, list) = (self.dataset.rules(), Option::<Items>::reader(&given.values[0]));
        let plan = self.plan.get_or_init(|| self.dataset.plan());
        let is_same = |ours: &Option<Items>, theirs: &Option<Items>| {
            ours.as_ref().zip(theirs.as_ref()).is_some_and(|(ours, theirs)| ours.iter().eq(theirs.iter()))
        };
        let (mut by_part, mut end) = (BTreeMap::<usize, Vec<_>>::new(), 0);
        for (repeats, tiles) in (0..given.len).map(list).dedup_by_with_count(is_same) {
            end += repeats;
            let Some(tiles) = tiles else { continue };
            let tiles = tiles.iter().collect::<Option<_>>().ok_or_else(|| mistake("a hand has a null tile"))?;
            let hand = Hand::new(tiles).and_then(|hand| rules.admit(&hand)).map_err(mistake)?;
            let part = plan.as_ref().map_or(0, |plan| plan.part_of(&hand)).min(self.dataset.parts() - 1);
            by_part.entry(part).or_default().push((hand, end - repeats..end));
        }
        for (number, hands) in by_part {
            let LoadedPart { rows: stored, order, .. } = &*self.part(number)?;
            for (hand, rows) in hands {
                match order.binary_search_by_key(&&hand[..], |&at| stored.row(at).hand) {
                    Ok(at) => visit(rows, stored.row(order[at]).bitmap),
                    // The plan is a hint: the dataset may have been cut into parts in another way.
                    Err(_) => visit(rows, &self.dataset.find(&hand, Keep::Bitmaps)?.bitmaps),
                }
            }
        }
        Ok(())
    }

    fn part(&self, number: usize) -> Result<Arc<LoadedPart>> {
        let recent = || self.recent.lock().expect("no thread panics with the lock");
        if let Some(part) = recent().iter().find(|part| part.number == number) {
            return Ok(part.clone());
        }
        let (rules, hands) = (self.dataset.rules(), self.dataset.hands_in(number) as usize);
        let row_bytes = rules.targets().bitmap_bytes() + 8 * (rules.hand_size() + 2);
        let (_held, mut rows) = (self.ledger.hold(hands * row_bytes)?, Batch::default());
        for batch in self.dataset.read(number, Keep::Bitmaps)? {
            rows.append(batch?);
            rows.bitmaps.reserve_exact((hands * rules.targets().bitmap_bytes()).saturating_sub(rows.bitmaps.len()));
        }
        let order = (0..hands).sorted_by_key(|&at| rows.row(at).hand).collect();
        let (part, mut recent) = (Arc::new(LoadedPart { number, rows, order, _held }), recent());
        recent.push_back(part.clone());
        while recent.len() > 1
            && recent.iter().map(|part| part.order.len() * row_bytes).sum::<usize>() > self.cache_bytes
        {
            recent.pop_front();
        }
        Ok(part)
    }
}
