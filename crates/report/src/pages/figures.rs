//! A study's sources and figures as the templates show them, with one section for each kind of source.

use crate::output::grouped;
use minijinja::{Value, context};
use reachmap_analysis::study::{Comparison, FigureSource, SourceKind, Verdict};

/// A source, with its address as a Markdown link. The study checked that the address holds nothing that could end it.
pub fn source(name: &str, source: &FigureSource) -> Value {
    let link = source.link.as_ref().map(|address| Value::from_safe_string(format!("<{address}>")));
    context! { name, citation => source.citation, link }
}

/// The verdict on one kind of figure, as a heading and a sentence.
pub fn summary(verdict: &Verdict) -> Value {
    let heading = match verdict.kind {
        SourceKind::Published => "Published figures",
        SourceKind::Unmarked => "Figures not marked as published",
        SourceKind::Reference => "Reference values",
    };
    context! { kind => verdict.kind, heading, text => verdict.to_string() }
}

/// The summary of one kind of figure, with the figures themselves.
pub fn section(verdict: &Verdict, comparisons: &[Comparison]) -> Value {
    let shown = |figure: &Comparison| {
        let style = if figure.is_number { grouped } else { str::to_owned };
        Comparison { expected: style(&figure.expected), computed: style(&figure.computed), ..figure.clone() }
    };
    let figures: Vec<_> = comparisons.iter().filter(|figure| figure.kind == verdict.kind).map(shown).collect();
    context! { figures, ..summary(verdict) }
}
