//! JSON lines, answered one at a time.

use super::audit::{Audit, History};
use super::error::AuditError;
use super::outputs::{Output, our_name};
use super::puzzle::{RowPuzzle, read_answers};
use super::summary::Summary;
use crate::import::json_value::{Object, cell, paths_in, without_nans};
use crate::import::{NOT_UTF8, Place};
use itertools::Itertools;
use reachmap_enumerator::memory::Budget;
use serde_json::Value;

/// Answers each line as it comes, so that a caller can wait for the answer before it writes the next.
pub struct LineAuditor<'a> {
    history: History<'a>,
    outputs: Vec<Output>,
    line: usize,
}

impl<'a> LineAuditor<'a> {
    /// Starts at line 1.
    pub fn new(audit: &'a Audit, budget: Budget) -> Self {
        Self { history: History::new(audit, budget), outputs: audit.outputs(), line: 0 }
    }

    /// The totals of the lines so far.
    pub fn summary(&self) -> &Summary {
        &self.history.summary
    }

    /// The line's object with the findings added: once, or once for each answer of a list or each target of a range,
    /// or not at all if it is blank.
    pub fn answer(&mut self, line: &[u8]) -> Result<Vec<String>, AuditError> {
        self.line += 1;
        let (text, is_garbled) = encoding_rs::UTF_8.decode_with_bom_removal(line);
        let text = without_nans(text.trim());
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let parsed = if is_garbled { Err(NOT_UTF8.into()) } else { Object::parse(&text) };
        let read = parsed
            .as_ref()
            .map_err(String::clone)
            .and_then(|object| self.read(object).map_err(|error| error.to_string()));
        let (puzzle, answers) = read.unwrap_or_else(|fault| (RowPuzzle::default().with_fault(fault), String::new()));
        let (place, object) = (Place::Line(self.line), parsed.unwrap_or_default());
        let theirs = object.0.iter().map(|(key, _)| &**key).collect_vec();
        let written = (!theirs.is_empty()).then(|| text[1..text.len() - 1].trim());
        let (is_range, mut lines) = (puzzle.later_targets > 0, Vec::new());
        for puzzle in puzzle.for_each_target(self.history.audit.rules.widest().order) {
            let is_duplicate = self.history.add(std::slice::from_ref(&puzzle))?[0];
            for reply in read_answers(answers.as_str().into()) {
                let findings = self.history.findings(&puzzle, is_duplicate, place, &reply);
                self.history.summary.add(&findings, place, &reply);
                let member = |output: &Output| {
                    let name = Value::from(our_name(output.name(), &theirs));
                    format!("{name}: {}", output.value(&self.history.audit.rules, &findings))
                };
                let ours = is_range.then_some(&Output::TARGET).into_iter().chain(&self.outputs).map(member);
                lines.push(format!("{{{}}}", written.map(String::from).into_iter().chain(ours).format(", ")));
            }
        }
        Ok(lines)
    }

    /// The object's puzzle, and its cell of answers.
    fn read(&self, object: &Object) -> Result<(RowPuzzle, String), AuditError> {
        let Audit { rules, columns, grades, .. } = self.history.audit;
        let layout = columns.layout(*grades, |name| Ok(object.find(name)))?;
        columns.require(&layout, *grades, || {
            let inside = object.0.iter().flat_map(|(key, value)| paths_in(value, key));
            [object.0.iter().map(|(key, _)| key.to_string()).collect(), inside.collect()]
        })?;
        let answers = layout.answer.as_deref().and_then(cell).unwrap_or_default().into_owned();
        Ok((layout.read(rules.widest(), |value| cell(value)), answers))
    }
}
