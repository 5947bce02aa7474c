//! Checking a whole dataset: every file by its checksum, and some hands by the plain solver.

use super::folder::{Listing, identify};
use super::manifest::{Header, Manifest, SUMMARIES_FOLDER};
use super::{Damage, Dataset, DatasetError, Keep, sealed};
use crate::enumerate::{Batch, HandRow};
use crate::measure::{Measure, MeasureSet, Measurer, Measures};
use crate::memory::{Budget, OverBudget};
use crate::operators::Operator;
use crate::oracle;
use crate::rules::{Arithmetic, Hand, Numbers, Rules};
use crate::solve::Solver;
use itertools::{Either, Itertools};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, IteratorRandom, index};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// What a thread takes to check a file's checksum.
const CHECKSUM_BYTES: u64 = 2_000_000;

/// What is held for each sampled hand, beside its bitmap.
const BYTES_PER_HAND: u64 = 700;

/// The targets of a sampled hand whose measures are recomputed.
const PAIRS_PER_HAND: usize = 3;

/// What [`verify`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inspection {
    /// The dataset's rules.
    pub rules: Rules,
    /// The Arrow files that it should have.
    pub files: usize,
    /// The hands that were recomputed. None are while a file is damaged.
    pub sampled: usize,
    /// Everything that is wrong.
    pub damage: Vec<Damage>,
}

/// Checks every file, then recomputes `sample` hands drawn by `seed`: by default, as many as take about a second.
///
/// Under [`Keep::Summary`] they are drawn from the best and worst hands, since no others are stored.
pub fn verify(
    dir: &Path,
    sample: Option<usize>,
    seed: u64,
    budget: impl Into<Budget>,
) -> Result<Inspection, DatasetError> {
    let budget = budget.into();
    super::swap::finish_interrupted(dir)?;
    let header = identify(dir)?.ok_or_else(|| DatasetError::NoDataset(dir.into()))?;
    let (mut sampled, mut damage) = (0, budget.install(CHECKSUM_BYTES, |_| check_files(dir, &header))?);
    if damage.is_empty() {
        let dataset = Dataset::open(dir)?;
        let sample = sample.unwrap_or_else(|| affordable_sample(&header.rules));
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut check = SampleCheck::new(&dataset, budget, sample.min(dataset.totals().hands as usize))?;
        match header.keep {
            Keep::Summary => check.draw_extremes(random)?,
            _ => check.draw_rows(&header, random)?,
        }
        check.recompute()?;
        (sampled, damage) = (check.recomputed, check.damage);
    }
    Ok(Inspection { files: header.files(), rules: header.rules, sampled, damage })
}

fn check_files(dir: &Path, header: &Header) -> Result<Vec<Damage>, DatasetError> {
    let listing = Listing::new(dir, header);
    let by_their_seals = || {
        let header_json = header.to_json();
        let fault = |file| sealed::inspect_as(dir, &header.name(file), &header_json).err();
        (0..header.files()).into_par_iter().filter_map(fault).collect::<Vec<_>>()
    };
    let mut damage = match Manifest::read(dir) {
        Ok(manifest) if manifest.complete => {
            manifest.files.par_iter().filter_map(|entry| sealed::open_checked(dir, entry).err()).collect()
        }
        Ok(_) => [vec![Manifest::unfinished(dir)], by_their_seals()].concat(),
        Err(DatasetError::Damaged(manifest)) => [vec![manifest], by_their_seals()].concat(),
        Err(error) => return Err(error),
    };
    damage.extend(listing.strays.iter().map(|stray| Damage::stray(&dir.join(stray))));
    Ok(damage)
}

/// The default number of hands to recompute. The plain solver takes some twenty times longer with each tile, so the
/// sample shrinks as hands grow. Fractions and further operators count as extra tiles.
fn affordable_sample(rules: &Rules) -> usize {
    let arithmetic = rules.arithmetic();
    let has_long_chains = [Operator::Percent, Operator::Square].iter().any(|&chained| arithmetic.ops.contains(chained));
    let as_good_as_tiles =
        [(arithmetic.numbers >= Numbers::Rational, 1), (!arithmetic.ops.is_basic(), 3), (has_long_chains, 3)];
    match rules.hand_size() + as_good_as_tiles.iter().filter(|extra| extra.0).map(|extra| extra.1).sum::<usize>() {
        ..=6 => 64,
        7 => 8,
        8 => 1,
        _ => 0,
    }
}

/// A hand as the dataset has it.
struct StoredHand {
    file: PathBuf,
    hand: Hand,
    count: i64,
    /// Empty if it was not kept.
    bitmap: Vec<u8>,
    /// A few of its targets, with their measures.
    pairs: Vec<(i64, Measures)>,
}

/// Draws hands from a dataset, and recomputes them a few at a time.
struct SampleCheck<'a> {
    dataset: &'a Dataset,
    sample: usize,
    waiting: Vec<StoredHand>,
    most_waiting: usize,
    /// What is left for the plain solver.
    budget: Budget,
    recomputed: usize,
    damage: Vec<Damage>,
}

impl<'a> SampleCheck<'a> {
    fn new(dataset: &'a Dataset, budget: Budget, sample: usize) -> Result<Self, DatasetError> {
        let bitmap_bytes = dataset.rules().targets().bitmap_bytes() as u64;
        // Drawing a place takes a few words, whichever way the library does it.
        let budget = budget.after(dataset.reading_bytes() + sample as u64 * 48);
        let most_waiting = (budget.share(4).bytes() / (bitmap_bytes + BYTES_PER_HAND)).clamp(1, 4096);
        let budget = budget.after(most_waiting * (bitmap_bytes + BYTES_PER_HAND)).with_thread_cost(bitmap_bytes);
        if sample > 0 && budget.after_threads(1).bytes() == 0 {
            return Err(DatasetError::SampleTooLarge(budget.exceeded()));
        }
        let most_waiting = most_waiting as usize;
        Ok(Self { dataset, sample, waiting: Vec::new(), most_waiting, budget, recomputed: 0, damage: Vec::new() })
    }

    fn draw_rows(&mut self, header: &Header, random: &mut ChaCha8Rng) -> Result<(), DatasetError> {
        let dataset = self.dataset;
        let mut drawn =
            index::sample(random, dataset.totals().hands as usize, self.sample).into_iter().sorted().peekable();
        let mut start = 0;
        for part in 0..dataset.parts() {
            let end = start + dataset.hands_in(part) as usize;
            if drawn.peek().is_some_and(|&row| row < end) {
                let batches = match dataset.keep() {
                    Keep::Bitmaps => Either::Left(dataset.read_measured(part, header.measure)?),
                    keep => Either::Right(dataset.read(part, keep)?),
                };
                for batch in batches {
                    let batch = batch?;
                    for row in drawn.peeking_take_while(|&row| row < start + batch.len()) {
                        let pairs = draw_pairs(header, &batch, row - start, random);
                        self.add(&header.name(part), batch.row(row - start), pairs)?;
                    }
                    start += batch.len();
                }
            }
            start = end;
        }
        Ok(())
    }

    fn draw_extremes(&mut self, random: &mut ChaCha8Rng) -> Result<(), DatasetError> {
        let summary = self.budget.install(self.dataset.reading_bytes(), |_| self.dataset.summary())?;
        let stored = summary.best().iter().chain(summary.worst()).unique_by(|scored| &scored.hand).collect_vec();
        stored.sample(random, self.sample).try_for_each(|scored| {
            self.add(SUMMARIES_FOLDER, HandRow { hand: &scored.hand, count: scored.count, bitmap: &[] }, Vec::new())
        })
    }

    fn add(&mut self, file: &str, row: HandRow, pairs: Vec<(i64, Measures)>) -> Result<(), DatasetError> {
        let (file, hand) = (self.dataset.dir().join(file), Hand::new(row.hand.to_vec())?);
        self.waiting.push(StoredHand { file, hand, count: row.count, bitmap: row.bitmap.to_vec(), pairs });
        if self.waiting.len() >= self.most_waiting { self.recompute() } else { Ok(()) }
    }

    fn recompute(&mut self) -> Result<(), DatasetError> {
        let check = |share: &mut Budget, stored: &StoredHand| disagreement(self.dataset.rules(), stored, *share);
        for finding in self.budget.map(&self.waiting, |share| share, check, Result::is_err) {
            self.damage.extend(finding.map_err(DatasetError::SampleTooLarge)?);
            self.recomputed += 1;
        }
        self.waiting.clear();
        Ok(())
    }
}

/// How a stored hand differs from the plain solver's, if it does.
fn disagreement(rules: &Rules, stored: &StoredHand, budget: Budget) -> Result<Option<Damage>, OverBudget> {
    let StoredHand { file, hand, count, bitmap, pairs } = stored;
    let right =
        oracle::reach_within(hand, rules.targets(), rules.arithmetic(), budget.bytes()).ok_or(budget.exceeded())?;
    let problem = match rules.targets().count(&right) as i64 {
        found if found != *count => {
            format!("says that {hand} reaches {count} targets, but the plain solver finds {found}")
        }
        _ if !bitmap.is_empty() && *bitmap != right => {
            format!("gives {hand} other targets than the plain solver finds")
        }
        _ => {
            let wrong =
                pairs.iter().map(|pair| Ok(wrong_measure(rules.arithmetic(), hand, pair, budget)?.zip(Some(pair.0))));
            let Some((measure, target)) = wrong.flatten_ok().next().transpose()? else { return Ok(None) };
            format!("gives {target} from {hand} another {} than is found for that puzzle alone", measure.column())
        }
    };
    Ok(Some(Damage::new(file, problem)))
}

/// A few of a row's targets with their measures, if the dataset has any.
fn draw_pairs(header: &Header, batch: &Batch, row: usize, random: &mut ChaCha8Rng) -> Vec<(i64, Measures)> {
    if header.measure.is_empty() {
        return Vec::new();
    }
    let pairs = header.rules.targets().reached(batch.row(row).bitmap).zip(batch.pairs_before(row)..);
    let with_measures = |(target, at): (i64, usize)| {
        let mut measures = Measures::default();
        header
            .measure
            .iter()
            .for_each(|measure| measures.set(measure, batch.measures[measure as usize].get(at).copied()));
        (target, measures)
    };
    pairs.sample(random, PAIRS_PER_HAND).into_iter().map(with_measures).collect()
}

/// A stored measure that differs from that of the puzzle alone. The solver, and not the recurrence, gives the counts.
fn wrong_measure(
    arithmetic: &Arithmetic,
    hand: &Hand,
    &(target, stored): &(i64, Measures),
    budget: Budget,
) -> Result<Option<Measure>, OverBudget> {
    let mut right = match Measurer::new(*arithmetic, MeasureSet::ALL.without_counts(), budget).measure(hand, target) {
        Ok(measures) => measures,
        Err(_) => return Err(budget.exceeded()),
    };
    if stored.get(Measure::Solutions).or(stored.get(Measure::MinimalSolutions)).is_some() {
        let counts = Solver::new(*arithmetic, budget).count_solutions(hand, target).map_err(|_| budget.exceeded())?;
        right.set(Measure::Solutions, counts.map(|counts| counts.all as i64));
        right.set(Measure::MinimalSolutions, counts.map(|counts| counts.minimal as i64));
    }
    Ok(Measure::ALL
        .into_iter()
        .find(|&measure| stored.get(measure).zip(right.get(measure)).is_some_and(|(a, b)| a != b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_count_or_a_wrong_bit_disagrees_with_the_plain_solver() {
        let rules = Rules::new("2,3".parse().unwrap(), 2, vec![], "1-8".parse().unwrap(), Default::default()).unwrap();
        let problem = |count, bitmap: &[u8]| {
            let stored = StoredHand {
                file: "part".into(),
                hand: "2 3".parse().unwrap(),
                count,
                bitmap: bitmap.into(),
                pairs: Vec::new(),
            };
            disagreement(&rules, &stored, Budget::default()).unwrap().map(|damage| damage.problem)
        };
        let one_five_six = 0b0011_0001;
        assert_eq!(problem(3, &[one_five_six]), None);
        assert_eq!(problem(3, &[]), None);
        assert!(problem(4, &[]).unwrap().contains("finds 3"));
        assert!(problem(3, &[one_five_six << 1]).unwrap().contains("other targets"));
    }

    #[test]
    fn each_wrong_measure_is_found() {
        let (arithmetic, hand, budget) = (Arithmetic::default(), "1 2 3 4".parse().unwrap(), Budget::default());
        let right = Measurer::new(arithmetic, MeasureSet::ALL, budget).measure(&hand, 24).unwrap();
        assert_eq!(wrong_measure(&arithmetic, &hand, &(24, right), budget), Ok(None));
        for measure in Measure::ALL {
            let mut wrong = right;
            wrong.set(measure, right.get(measure).map(|value| value + 1));
            assert_eq!(wrong_measure(&arithmetic, &hand, &(24, wrong), budget), Ok(Some(measure)));
        }
    }
}
