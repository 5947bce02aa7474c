//! The rules for one hand, from the flags and perhaps a study.

use super::rule_flags::ArithmeticFlags;
use reachmap_analysis::study::Study;
use reachmap_enumerator::rules::{Arithmetic, Numbers, TargetRange};

/// What `solve` and `check` work under.
pub struct RuleSets {
    /// One named set, or a study's ladder with the least permissive first.
    pub sets: Vec<(String, Arithmetic)>,
    /// The study's targets.
    pub targets: Option<TargetRange>,
}

impl RuleSets {
    /// The flags override the study. With no study, numbers are rational, or real if there are roots or powers.
    pub fn new(flags: &ArithmeticFlags, study: Option<&str>) -> anyhow::Result<Self> {
        let Some(study) = study.map(Study::load).transpose()? else {
            return Ok(Self { sets: vec![(String::new(), flags.spec().widest_arithmetic())], targets: None });
        };
        let selected = study.selected()?;
        let sets = study.ladder().unwrap_or_else(|| vec![selected]).into_iter();
        Ok(Self {
            sets: sets
                .map(|set| (set.name.clone(), flags.spec().or(&set.spec).arithmetic(Numbers::default())))
                .collect(),
            targets: selected.spec.targets,
        })
    }

    /// The study's target, if it has only one.
    pub fn lone_target(&self) -> Option<i64> {
        self.targets.filter(|targets| targets.width() == 1).map(|targets| targets.low())
    }
}
