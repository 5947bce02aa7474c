//! One page, made from a study's results or from a dataset.

use super::entry::IndexEntry;
use super::template::{Templates, built_in_text};
use super::{PageError, figures, markdown, rules, tables};
use crate::plots::{self, Plot};
use minijinja::{Value, context};
use polars::prelude::DataFrame;
use reachmap_analysis::study::overview::Overview;
use reachmap_analysis::study::{Results, Study, Verdict};

/// The name of the page in a dataset's own folder.
pub(super) const DATASET_PAGE: &str = "report";

/// A finished page.
#[derive(Debug, Default)]
pub struct Page {
    /// The name of its files, and of the folder of its plots and CSV files.
    pub name: String,
    /// Its headline results: each a label and plain text.
    pub findings: Vec<(String, String)>,
    pub(super) title: String,
    pub(super) rules: String,
    pub(super) markdown: String,
    pub(super) plots: Vec<Plot>,
    /// The CSV files that it may link to, by name.
    pub(super) tables: Vec<(String, DataFrame)>,
    /// What the index says of it. Only a study's page has one.
    pub(super) entry: Option<IndexEntry>,
}

impl Page {
    /// The page of a study that has been run.
    pub fn of_study(study: &Study, results: &Results) -> Result<Self, PageError> {
        let mut plots = results.overview.as_ref().map_or(Ok(Vec::new()), plots::overview::draw)?;
        if let Some(riddle) = &study.riddle {
            plots.extend(plots::riddles::plots(riddle, &results.tables)?);
        }
        // A part with a mistake is left empty, so that the other parts can still be tried.
        let mut mistakes = Vec::new();
        plots.extend(results.unmade_plots.iter().map(|name| Plot { name: name.clone(), ..Plot::default() }));
        for (name, chart) in study.plots.iter().filter(|(name, _)| !results.unmade_plots.contains(name)) {
            plots.retain(|standard| standard.name != *name);
            plots.push(plots::chart::draw(name, chart, &results.tables[&chart.table]).unwrap_or_else(|error| {
                mistakes.push(format!("cannot draw the plot `{name}`: {error}"));
                Plot { name: name.clone(), ..Plot::default() }
            }));
        }
        let folder = markdown::code(&format!("data/runs/{}", study.name));
        let dataset = results.overview.as_ref().map(|overview| (overview, folder.as_str()));
        let templates = Templates::new(&results.name, tables::of_study(study, results), dataset, &plots)
            .excusing(&results.unmade_tables);
        let mut or_empty = |text: Result<String, _>| text.map_err(|found| mistakes.extend(found)).unwrap_or_default();
        let findings: Vec<_> = (study.findings.iter())
            .map(|(label, text)| (label.clone(), or_empty(templates.plain(&format!("the finding `{label}`"), text))))
            .collect();
        let prose = or_empty(match &study.page {
            Some(page) => templates.markdown("the study's `page`", page, context! {}),
            None => {
                let made = study.tables.keys().filter(|name| results.tables.contains_key(*name));
                let [tables, plots] = [made.cloned().collect(), study.plots.keys().cloned().collect::<Value>()];
                templates.markdown("prose.md", built_in_text("prose.md"), context! { tables, plots })
            }
        });
        if !mistakes.is_empty() {
            return Err(PageError::Mistakes(mistakes));
        }
        let verdicts = Verdict::by_kind(&results.comparisons);
        let sections = verdicts.iter().map(|verdict| figures::section(verdict, &results.comparisons));
        let variables = context! {
            title => study.title,
            question => study.question.trim(),
            findings,
            prose => Value::from_safe_string(prose.trim().into()),
            sets => rules::rule_changes(study, results),
            sources => Value::from_iter(study.sources.iter().map(|(name, source)| figures::source(name, source))),
            sections => Value::from_iter(sections),
        };
        Ok(Self {
            name: results.name.clone(),
            findings,
            title: study.title.clone(),
            rules: results.rules[0].clone(),
            markdown: templates.page("study.md", variables)?,
            plots,
            tables: templates.files(),
            entry: Some(IndexEntry {
                title: study.title.clone(),
                question: study.question.trim().into(),
                index: study.index.clone(),
                verdicts,
            }),
        })
    }

    /// The page of a dataset by itself.
    pub fn of_dataset(overview: &Overview) -> Result<Self, PageError> {
        let (name, rules, plots) = (DATASET_PAGE, &overview.rules, plots::overview::draw(overview)?);
        let title = format!("Hands of {} from {}", rules.hand_size(), rules.pool());
        let templates = Templates::new(name, Default::default(), Some((overview, "the dataset's folder")), &plots);
        let markdown = templates.page("dataset.md", context! { title, rules => rules.to_string() })?;
        let (name, rules, tables) = (name.into(), rules.to_string(), templates.files());
        Ok(Self { name, title, rules, markdown, plots, tables, ..Self::default() })
    }
}
