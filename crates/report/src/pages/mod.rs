//! Pages: a study's or a dataset's results as Markdown, as one self-contained HTML file, and as an index.
//!
//! Templates write Markdown, and the HTML is made from that, so the two never differ. Every value that a template
//! prints is escaped, and the HTML takes no raw markup from the Markdown.

mod files;
mod html;
mod index;
mod markdown;
mod template;

pub use index::write_index;

use crate::plots::{self, Plot, PlotError};
use minijinja::{Value, context};
use reachmap_analysis::study::overview::Overview;
use reachmap_analysis::study::{Agreement, Results, Study, Verdict};
use std::{io, path::PathBuf};
use template::Templates;

/// Why a page could not be made.
#[derive(Debug, thiserror::Error)]
pub enum PageError {
    /// A template is malformed, or names something that does not exist.
    #[error("{0}")]
    Template(String),
    /// A plot could not be drawn.
    #[error("cannot draw the plot `{name}`")]
    Plot {
        /// The plot's name.
        name: String,
        /// What went wrong.
        source: PlotError,
    },
    /// The file in the page's place is not an earlier version of it.
    #[error("{0} was not written by reachmap under these rules; move it away, or pass --force to replace it")]
    Occupied(PathBuf),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A finished page.
#[derive(Debug)]
pub struct Page {
    /// The name of its files, and of the folder of its plots.
    pub name: String,
    /// Its headline results: each a label and plain text.
    pub findings: Vec<(String, String)>,
    title: String,
    rules: String,
    markdown: String,
    plots: Vec<Plot>,
    is_indexed: bool,
}

impl Page {
    /// The page of a study that has been run.
    pub fn of_study(study: &Study, results: &Results) -> Result<Self, PageError> {
        let mut plots = results.overview.as_ref().map_or(Ok(Vec::new()), overview_plots)?;
        if let Some(riddle) = &study.riddle {
            plots.extend(plots::riddles::plots(riddle, &results.tables).map_err(in_plot(&study.name))?);
        }
        for (name, chart) in &study.plots {
            plots.retain(|standard| standard.name != *name);
            plots.push(plots::chart::draw(name, chart, &results.tables[&chart.table]).map_err(in_plot(name))?);
        }
        let templates = Templates::new(&results.name, results.tables.clone(), results.overview.as_ref(), &plots);
        let finding = |(label, text): (&String, &String)| {
            Ok((label.clone(), templates.plain(&format!("the finding `{label}`"), text)?))
        };
        let findings = study.findings.iter().map(finding).collect::<Result<Vec<_>, PageError>>()?;
        let prose = match &study.page {
            Some(page) => templates.markdown("the study's `page`", page, context! {})?,
            None => {
                let (tables, plots) = (Value::from_iter(study.tables.keys().cloned()), study.plots.keys().cloned());
                templates.built_in("prose.md", context! { tables, plots => Value::from_iter(plots) })?
            }
        };
        let variables = context! {
            title => study.title,
            question => study.question.trim(),
            findings,
            prose => Value::from_safe_string(prose.trim().into()),
            sets => rule_changes(results),
            sources => study.sources.iter().collect::<Vec<_>>(),
            figures => results.comparisons,
            verdict => Verdict::of(&results.comparisons).to_string(),
            errata => Value::from_iter(
                results.comparisons.iter().filter(|figure| figure.agreement == Agreement::Erratum).map(Value::from_serialize)
            ),
        };
        Ok(Self {
            name: results.name.clone(),
            findings,
            title: study.title.clone(),
            rules: results.rules[0].clone(),
            markdown: templates.built_in("study.md", variables)?,
            plots,
            is_indexed: true,
        })
    }

    /// The page of a dataset by itself.
    pub fn of_dataset(overview: &Overview) -> Result<Self, PageError> {
        let (name, rules, plots) = ("report", &overview.rules, overview_plots(overview)?);
        let title = format!("Hands of {} from {}", rules.hand_size(), rules.pool());
        let variables = context! { title, rules => rules.to_string() };
        let markdown =
            Templates::new(name, Default::default(), Some(overview), &plots).built_in("dataset.md", variables)?;
        let (name, rules) = (name.into(), rules.to_string());
        Ok(Self { name, findings: Vec::new(), title, rules, markdown, plots, is_indexed: false })
    }
}

fn overview_plots(overview: &Overview) -> Result<Vec<Plot>, PageError> {
    plots::overview::draw(overview).map_err(in_plot("overview"))
}

fn in_plot(name: &str) -> impl FnOnce(PlotError) -> PageError {
    move |source| PageError::Plot { name: name.into(), source }
}

/// Each rule set: the first in full, and the others by what they change, unless they drop a rule of the first.
fn rule_changes(results: &Results) -> Vec<Value> {
    let first: Vec<&str> = results.rules[0].split("; ").collect();
    let describe = |(name, rules): (&String, &String)| {
        let clauses: Vec<&str> = rules.split("; ").collect();
        let changes: Vec<&str> = clauses.iter().copied().filter(|clause| !first.contains(clause)).collect();
        let is_kept = |rule: &&str| clauses.iter().any(|clause| clause.split(' ').next() == rule.split(' ').next());
        let is_change = !changes.is_empty() && first.iter().all(is_kept);
        context! { name, is_change, rules => if is_change { changes.join("; ") } else { rules.clone() } }
    };
    results.rules.iter().map(describe).collect()
}
