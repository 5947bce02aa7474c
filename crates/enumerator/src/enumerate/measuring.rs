//! Adds the measures to a batch of bitmaps, and finds out from samples what that takes.

use super::batch::Batch;
use super::error::EnumerateError;
use super::plan::Plan;
use crate::measure::{Measure, MeasureError, MeasureSet, Measurer, Measurers, Measures};
use crate::memory::Budget;
use crate::rules::{Hand, Region, Rules};
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The time after which a sample starts no more hands, and again no more counts by the solver.
const SAMPLE_TIME: Duration = Duration::from_millis(20);

/// The most operations for a hand in a sample: about a second's worth.
const SAMPLE_WORK: u64 = 1 << 28;

/// One measurer for each thread.
pub struct BatchMeasurer<'a> {
    rules: &'a Rules,
    wanted: MeasureSet,
    measurers: Vec<Mutex<Measurer>>,
}

impl<'a> BatchMeasurer<'a> {
    /// Measurers that share `budget`, if the plan has any measures.
    pub fn new(plan: &'a Plan, budget: Budget) -> Option<Self> {
        let (rules, wanted) = (plan.rules(), Some(plan.measures()).filter(|wanted| !wanted.is_empty())?);
        let threads = rayon::current_num_threads().min(plan.hands() as usize);
        let all = plan.measurers(wanted, budget);
        let start = |_| all.start(budget.after(all.kept_bytes()).share(threads)).into();
        Some(Self { rules, wanted, measurers: (0..threads).map(start).collect() })
    }

    pub fn complete(&self, batch: &mut Batch) -> Result<(), EnumerateError> {
        let pairs = batch.pairs_before(batch.len());
        self.wanted.iter().for_each(|measure| batch.measures[measure as usize] = vec![0; pairs]);
        let mut rest = batch.measures.each_mut().map(Vec::as_mut_slice);
        let places = batch.counts.iter().map(|&count| rest.each_mut().map(|rest| rest.split_off_mut(..count as usize)));
        let rows = Vec::from_iter(batch.tiles.chunks(self.rules.hand_size()).zip(&batch.counts).zip(places));
        rows.into_par_iter().filter(|((_, count), _)| **count > 0).try_for_each(|((hand, &count), places)| {
            let (hand, thread) = (Hand::new(hand.to_vec())?, rayon::current_thread_index().unwrap_or(0));
            let measurer =
                &mut self.measurers[thread % self.measurers.len()].lock().unwrap_or_else(PoisonError::into_inner);
            let found = measurer.measure_range(&hand, self.rules.targets())?;
            assert_eq!(found.len() as i64, count, "the bitmap of {hand} has the targets that its measures have");
            for (measure, place) in Measure::ALL.into_iter().zip(places) {
                for (slot, (target, measures)) in place.unwrap_or_default().iter_mut().zip(found) {
                    let unknown = || EnumerateError::Unmeasured { measure, hand: hand.clone(), target: *target };
                    *slot = measures.get(measure).ok_or_else(unknown)?;
                }
            }
            Ok(())
        })
    }
}

/// What it takes to measure the hands around one place.
pub struct MeasuringCost {
    pub seconds_per_hand: f64,
    pub bytes: u64,
    /// The hands that were measured. Where the solver was not asked for a count, the last one that it gave stands in.
    pub rows: Batch,
}

impl Plan {
    fn measurers(&self, wanted: MeasureSet, budget: Budget) -> Measurers {
        // A lone hand has no others to keep rows for.
        let for_rows = if self.hands() == 1 { budget.at_most(0) } else { budget };
        Measurers::new(*self.rules().arithmetic(), wanted, for_rows)
    }

    /// Measures some of a sample's hands on this thread, unless even one is too much for a sample.
    pub(super) fn measuring_cost(
        &self,
        sample: &Batch,
        budget: Budget,
    ) -> Result<Option<MeasuringCost>, EnumerateError> {
        let (all, targets) =
            (self.measurers(self.measures(), budget).with_most_work(SAMPLE_WORK), self.rules().targets());
        let mut measurer = all.start(budget.after(all.kept_bytes()));
        let (start, mut found) = (Instant::now(), Vec::new());
        for row in sample.rows().enumerate().take_while(|&(nth, _)| nth == 0 || start.elapsed() < SAMPLE_TIME) {
            let hand = Hand::new(row.1.hand.to_vec())?;
            match measurer.measure_but_for_solver(&hand, targets) {
                Ok(measures) => found.push((hand, measures.to_vec())),
                Err(MeasureError::Work(_)) => return Ok(None),
                Err(error) => return Err(error.into()),
            }
        }
        let (first_time, hands) = (start.elapsed().as_secs_f64(), found.len() as f64);
        // The same hands again, now that their rows are kept.
        let start = Instant::now();
        found.iter().try_for_each(|(hand, _)| measurer.measure_but_for_solver(hand, targets).map(drop))?;
        let with_rows = start.elapsed().as_secs_f64().min(first_time);

        let sub_hands = Region::whole(self.rules()).sub_hand_counts(self.pool());
        let (mut sampled, mut needed, scale) = (0.0, 0.0, self.hands() as f64 / hands);
        for (size, &in_all) in sub_hands.iter().enumerate() {
            let kept = all.kept(size);
            sampled += kept.bytes as f64;
            needed += kept.bytes as f64 * scale.min(in_all as f64 / kept.count.max(1) as f64);
        }
        // Rows that do not all fit are built again and again, though neighbouring hands still share some.
        let repeats = (needed / all.kept_bytes().max(1) as f64).max(1.0).sqrt();
        let building = (first_time - with_rows) * scale.min(repeats * needed / sampled.max(1.0));
        let counting = count_some(&mut measurer, &mut found)?;

        let mut rows = Batch::default();
        rows.extend_from(sample, 0..found.len());
        for measure in self.measures().iter() {
            let values = found.iter().flat_map(|(_, pairs)| pairs).map(|(_, measures)| measures.get(measure));
            let or_last = |last: &mut Option<i64>, value: Option<i64>| Some(*last.insert(value.or(*last).unwrap_or(1)));
            rows.measures[measure as usize] = values.scan(None, or_last).collect();
        }
        rows.counts = found.iter().map(|(_, pairs)| pairs.len() as i64).collect();
        Ok(Some(MeasuringCost {
            seconds_per_hand: (with_rows + counting) / hands + building / self.hands() as f64,
            bytes: needed.min(all.kept_bytes() as f64).max(sampled) as u64,
            rows,
        }))
    }
}

/// Has the solver count some of the pairs, evenly spread, and returns the seconds that all of them would take.
fn count_some(measurer: &mut Measurer, found: &mut [(Hand, Vec<(i64, Measures)>)]) -> Result<f64, MeasureError> {
    let mut pairs =
        Vec::from_iter(found.iter_mut().flat_map(|(hand, pairs)| pairs.iter_mut().map(|pair| (&*hand, pair))));
    let (len, start, mut done) = (pairs.len(), Instant::now(), 0);
    // The solver is quicker for a hand's later targets, so it gets them in runs.
    for run in pairs.chunks_mut(8).step_by(len / 64 + 1).take_while(|_| start.elapsed() < 4 * SAMPLE_TIME) {
        run.iter_mut()
            .try_for_each(|(hand, (target, measures))| measurer.count_with_solver(hand, *target, measures))?;
        done += run.len();
    }
    Ok(start.elapsed().as_secs_f64() * len as f64 / done.max(1) as f64)
}
