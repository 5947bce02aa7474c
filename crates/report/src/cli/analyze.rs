//! `reachmap analyze`.

use super::print::{self, Origin, OutputFlags};
use super::resources::ResourceFlags;
use super::{Answer, progress::Bar};
use crate::pages::{Page, PageError, admit_index, remove_report, write_index};
use anyhow::Context;
use polars::df;
use reachmap_analysis::study::{Agreement, Attempt, Comparison, RunOptions, SourceKind, Study, StudyError, Verdict};
use std::path::PathBuf;

/// Run studies: enumerate, compute their tables, check their figures, and write their pages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  reachmap analyze                      every built-in study but the long ones
  reachmap analyze ernie countdown
  reachmap analyze records:n11          with a rule set that runs only on request
  reachmap analyze my-game.toml --root out

Exit status 1 means that a published figure or a reference value differs, and is not listed as an erratum.")]
pub struct AnalyzeArgs {
    /// Built-in names (see `reachmap studies`) or paths of study files
    #[arg(value_name = "STUDY")]
    studies: Vec<String>,
    /// The folder in which to write data/runs/ and reports/
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: AnalyzeArgs) -> anyhow::Result<Answer> {
    let mut studies: Vec<_> = match &args.studies[..] {
        [] => Study::built_in()?.into_iter().filter(|study| !study.on_request).collect(),
        named => named.iter().map(|name| Study::load_with_mistakes(name)).collect::<Result<Vec<_>, _>>()?,
    };
    // A file with mistakes ends the command, so it should not wait for the other studies.
    studies.sort_by_key(|study| study.mistakes().is_empty());
    let (memory, force, reports) = (args.resources.apply()?, args.output.force, args.root.join("reports"));
    let mut printer = args.output.open(&Origin::new(""))?;
    let (mut names, mut labels, mut values, mut all_agree) = (Vec::new(), Vec::new(), Vec::new(), true);
    admit_index(&reports, force)?;
    for study in &studies {
        let Attempt { results, mut files, mut mistakes } = {
            let bar = Bar::new(&study.name);
            study.attempt(RunOptions { root: &args.root, force, memory, progress: &|progress| bar.show(progress) })?
        };
        let page = Page::of_study(study, &results);
        if let Err(PageError::Mistakes(problems)) = &page {
            mistakes.extend(problems.iter().map(|problem| study.invalid(problem)));
        }
        StudyError::refuse_any(mistakes)?;
        let page = page.with_context(|| format!("study {}", study.name))?;
        let page_files = page.prepare(&reports, force)?;
        files.commit(remove_report)?.iter().for_each(print::note);
        page_files.commit()?.iter().for_each(print::note);
        write_index(&reports, force)?.iter().for_each(print::note);
        let [markdown, _] = page.paths(&reports);

        for figure in results.comparisons.iter().filter(|figure| figure.agreement == Agreement::Differs) {
            let Comparison { name, expected, computed, .. } = figure;
            let origin = if figure.kind == SourceKind::Published { "published" } else { "expected" };
            print::note(format_args!("{}: {name}: {origin} {expected}, but computed {computed}", study.name));
            all_agree = false;
        }
        let path = markdown.strip_prefix(".").unwrap_or(&markdown).display().to_string();
        for (label, value) in [page.findings, verdict_rows(&results.comparisons), vec![("page".into(), path)]].concat()
        {
            names.push(study.name.as_str());
            labels.push(label);
            values.push(value);
        }
    }
    printer.push(&df!("study" => names, "finding" => labels, "value" => values)?)?;
    printer.finish()?;
    Ok(all_agree.into())
}

/// A label and a sentence for each kind of figure. A study with any figures always gets a row `published`.
fn verdict_rows(comparisons: &[Comparison]) -> Vec<(String, String)> {
    let verdicts = Verdict::by_kind(comparisons);
    let mut rows = Vec::new();
    if verdicts.first().is_some_and(|first| first.kind == SourceKind::Unmarked) {
        rows.push(("published".into(), "not stated".into()));
    }
    for verdict in verdicts {
        let label = match verdict.kind {
            SourceKind::Published => "published",
            SourceKind::Unmarked => "unmarked",
            SourceKind::Reference => "reference",
        };
        rows.push((label.into(), verdict.to_string()));
    }
    rows
}
