//! What to do about an error, in the words of the command line. The libraries say only what is wrong.

use itertools::Itertools;
use reachmap_analysis::answers::{AuditError, Role};
use reachmap_analysis::puzzles::PuzzleError;
use reachmap_analysis::query::{QueryError, Unreadable};
use reachmap_analysis::study::{self, StepError, StudyError};
use reachmap_analysis::tables::TableError;
use reachmap_enumerator::dataset::DatasetError;
use reachmap_enumerator::files::Obstacle;
use reachmap_enumerator::memory::OverBudget;
use reachmap_enumerator::rules::RulesError;
use std::error::Error;

/// An error with its causes, and then what would work.
pub fn explain(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(StudyError::Several(errors)) => study::listed(errors, |error| explain_one(error)),
        _ => explain_one(error.as_ref()),
    }
}

fn explain_one(error: &(dyn Error + 'static)) -> String {
    let causes = anyhow::Chain::new(error).join(": ");
    match anyhow::Chain::new(error).find_map(advise) {
        Some(advice) => format!("{causes}; {advice}"),
        None => causes,
    }
}

fn advise(error: &(dyn Error + 'static)) -> Option<String> {
    (error.downcast_ref().map(obstacle))
        .or_else(|| error.downcast_ref().map(over_budget))
        .or_else(|| error.downcast_ref().and_then(dataset))
        .or_else(|| error.downcast_ref().and_then(puzzles))
        .or_else(|| error.downcast_ref().and_then(audit))
        .or_else(|| error.downcast_ref().and_then(query))
        .or_else(|| error.downcast_ref().and_then(rules))
        .or_else(|| wrapped(error).and_then(advise))
}

/// The error inside a wrapper that only repeats its message. Following `source()` would skip that inner error.
fn wrapped<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    if let Some(Unreadable::Content(inner)) = error.downcast_ref() {
        return Some(inner);
    }
    let step = error.downcast_ref().or_else(|| error.downcast_ref::<Box<StepError>>().map(Box::as_ref));
    match (error.downcast_ref(), error.downcast_ref(), step) {
        (Some(TableError::Dataset(inner)), ..)
        | (_, Some(QueryError::Dataset(inner)), _)
        | (.., Some(StepError::Dataset(inner))) => Some(inner),
        (_, Some(QueryError::Table(inner)), _) | (.., Some(StepError::Table(inner))) => Some(inner),
        (.., Some(StepError::Query(inner))) => Some(inner),
        _ => None,
    }
}

fn obstacle(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Other(_) => "choose another place, or pass --force to write there anyway",
        Obstacle::Edited | Obstacle::Foreign => "move it away, or pass --force, which keeps it as a backup",
        Obstacle::InDataset => "move it away or choose another folder, since not even --force replaces it",
        Obstacle::Input | Obstacle::NotAFile => "name another file",
        Obstacle::Reserved => "name a file outside the dataset",
        Obstacle::Busy => "wait for that to end and run the same command again, or choose another folder",
    }
    .into()
}

fn over_budget(refusal: &OverBudget) -> String {
    refusal.needed.map_or("raise --memory".into(), |needed| format!("pass --memory {needed}"))
}

fn audit(error: &AuditError) -> Option<String> {
    let AuditError::MissingColumn { role, .. } = error else { return None };
    let advice = match role {
        Role::Tiles => "name the tiles' column with --nums-column",
        Role::Target => "name it with --target-column, or give every row one with --target",
        Role::Answer => "name it with --answer-column",
    };
    Some(advice.into())
}

fn dataset(error: &DatasetError) -> Option<String> {
    Some(match error {
        DatasetError::Damaged(_) => "running the same `reachmap enumerate` again repairs the dataset".into(),
        DatasetError::NoDataset(_) => "name a folder that `reachmap enumerate --out` wrote".into(),
        DatasetError::Incomplete { .. } => {
            "run or merge the missing shards, or run the same `reachmap enumerate` again to finish".into()
        }
        DatasetError::MissingShards { .. } => "name every shard's folder".into(),
        DatasetError::Unrelated { .. } => "merge the shards of one run".into(),
        DatasetError::NotKept { needed, .. } => format!("enumerate with --keep {needed}"),
        DatasetError::NotMeasured { measure, .. } => format!("enumerate with --measure {measure}"),
        DatasetError::MeasuresWithoutBitmaps(_) => "pass --keep bitmaps, or --measure none".into(),
        DatasetError::TooWide { .. } => "narrow --targets, and make a dataset for each part of the range".into(),
        DatasetError::TotalsTooLarge(refusal) => {
            format!("{}, or --keep bitmaps, which needs no such totals", over_budget(refusal))
        }
        DatasetError::SampleTooLarge(refusal) => {
            format!("{}, or pass --sample 0 to check only the files", over_budget(refusal))
        }
        DatasetError::Disk { fitting, .. } => {
            let keeps =
                fitting.iter().map(|(keep, size)| format!("pass --keep {keep} (about {}), or ", size.display().si()));
            String::from_iter(keeps)
                + "choose a larger disk with --out, or spread the run over several with --shard I/N"
        }
        _ => return None,
    })
}

fn rules(error: &RulesError) -> Option<String> {
    error.is_missing.then(|| format!("name a study, or pass --{}", error.rule))
}

fn query(error: &QueryError) -> Option<String> {
    let QueryError::OnlyBestKept(kept) = error else { return None };
    Some(format!("pass --top {kept} or less, or enumerate it with --keep counts"))
}

fn puzzles(error: &PuzzleError) -> Option<String> {
    Some(match error {
        PuzzleError::FewestTiles { possible, .. } => {
            format!("give --fewest-tiles a number from {} to {}", possible.start(), possible.end())
        }
        PuzzleError::UnsolvableShare(_) => "give --unsolvable one from 0 to 1, such as 0.1".into(),
        PuzzleError::UnprovenMisses => "drop --unsolvable or the other operators".into(),
        PuzzleError::TestShare(_) => "give --test a share between 0 and 1, such as 0.1".into(),
        PuzzleError::OneTarget => "use --split-by hand".into(),
        PuzzleError::Rounds { levels, .. } => format!("give --count a multiple of {levels}"),
        PuzzleError::UnsolvableLevels => "drop --unsolvable or --levels".into(),
        PuzzleError::Unmeasured => {
            "use fewer tiles or operators, or drop --levels and the filters on measures and grades".into()
        }
        PuzzleError::FileLength(_) => "`reachmap solve --file` takes any number, with --measure and --steps".into(),
        PuzzleError::TooMany => "lower --count".into(),
        PuzzleError::TooFew { .. } => "lower --count, or widen the pool or the targets".into(),
        PuzzleError::TooRare { .. } => "lower --count, or loosen the filters or the rules".into(),
        PuzzleError::Disagreement { .. } => "use fewer operators or a lower --max-value".into(),
        _ => return None,
    })
}
