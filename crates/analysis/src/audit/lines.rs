//! JSON lines, answered one at a time.

use super::findings::{Findings, Output, our_name};
use super::json::{Object, cell, without_nans};
use super::row::{Columns, Row, quoted};
use super::sheet::NOT_UTF8;
use super::{Audit, Solvers, Summary};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::Value;
use std::borrow::Cow;

/// Answers each line with one line, so that a caller can wait for it before it writes the next.
pub struct LineAuditor<'a> {
    audit: &'a Audit,
    columns: &'a Columns,
    outputs: Vec<Output>,
    solvers: Solvers,
    line: usize,
    seen: FxHashSet<u128>,
    summary: Summary,
}

impl<'a> LineAuditor<'a> {
    /// Starts at line 1.
    pub fn new(audit: &'a Audit, columns: &'a Columns) -> Self {
        let (outputs, solvers, summary) = (audit.outputs(), audit.solvers(1), Summary::new(audit));
        Self { audit, columns, outputs, solvers, line: 0, seen: FxHashSet::default(), summary }
    }

    /// The totals of the lines so far.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The line's object with the findings added, or nothing for a blank line.
    pub fn answer(&mut self, line: &[u8]) -> Option<String> {
        self.line += 1;
        let (text, is_garbled) = encoding_rs::UTF_8.decode_with_bom_removal(line);
        let text = without_nans(&text);
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let parsed = if is_garbled { Err(NOT_UTF8.into()) } else { Object::parse(text) };
        let (row, answer) = parsed
            .as_ref()
            .map_err(String::clone)
            .and_then(|object| self.read(object))
            .unwrap_or_else(|fault| (Row::bad(fault), None));
        let solved = row.puzzle().filter(|_| self.audit.solves).map(|(hand, target)| self.solvers.solve(hand, target));
        let fault = row.fault.as_ref().or(solved.as_ref().and_then(|solved| solved.as_ref().err()));
        let findings = Findings {
            solution: solved.as_ref().and_then(|solved| solved.as_ref().ok()),
            graded: row.puzzle().zip(answer).map(|((hand, target), answer)| self.audit.grade(hand, target, &answer)),
            is_duplicate: row.key.map(|key| !self.seen.insert(key)),
            error: fault.map(|fault| format!("line {}: {fault}", self.line)),
        };
        self.summary.add(&findings);

        let object = parsed.unwrap_or_default();
        let theirs: Vec<_> = object.0.iter().map(|(key, _)| &**key).collect();
        let written = (!theirs.is_empty()).then(|| text[1..text.len() - 1].trim().to_owned());
        let member = |output: &Output| {
            format!("{}: {}", Value::from(our_name(output.name, &theirs)), output.json(self.audit, &findings))
        };
        Some(format!("{{{}}}", written.into_iter().chain(self.outputs.iter().map(member)).format(", ")))
    }

    fn read<'t>(&self, object: &Object<'t>) -> Result<(Row, Option<Cow<'t, str>>), String> {
        let present = || object.0.iter().take(30).map(|(key, _)| quoted(key)).join(", ");
        let layout = self.columns.layout(self.audit.grades, |name| Ok(object.find(name)), present);
        let layout = layout.map_err(|error| error.to_string())?;
        let answer = layout.answer.map(|answer| cell(answer).unwrap_or_default());
        Ok((layout.read(self.audit.widest(), |value| cell(value)), answer))
    }
}
