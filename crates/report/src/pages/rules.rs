//! The rules of a study, as its page lists them.

use minijinja::{Value, context};
use reachmap_analysis::study::{Results, Study};
use reachmap_enumerator::rules::Clause;

/// Each rule set that ran: the first in full, and the others by what they change. A riddle has only its settings.
pub fn rule_changes(study: &Study, results: &Results) -> Vec<Value> {
    let changes_of = |name: &str| changes(&study.sets.first()?.clauses(), &study.set(name).ok()?.clauses());
    let describe = |(name, in_full): (&String, &String)| {
        let changes = changes_of(name).map(|changes| Clause::join(&changes));
        let measures = study.set(name).ok().and_then(|set| set.measure).map(|measures| measures.to_string());
        context! { name, is_change => changes.is_some(), rules => changes.as_ref().unwrap_or(in_full), measures }
    };
    results.rules.iter().map(describe).collect()
}

/// The clauses of `other` that differ from those of `first`, with all its quotas if any quota differs.
/// There are none to give if nothing differs, or if `other` drops a rule, which a list of changes could not show.
fn changes(first: &[Clause], other: &[Clause]) -> Option<Vec<Clause>> {
    if first.iter().any(|clause| named(other, clause.name).is_empty()) {
        return None;
    }
    let is_changed = |clause: &&Clause| named(first, clause.name) != named(other, clause.name);
    let changed: Vec<_> = other.iter().filter(is_changed).cloned().collect();
    (!changed.is_empty()).then_some(changed)
}

fn named<'a>(clauses: &'a [Clause], name: &str) -> Vec<&'a Clause> {
    clauses.iter().filter(|clause| clause.name == name).collect()
}
