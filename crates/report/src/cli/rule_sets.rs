//! The rules for one hand, from the flags and perhaps a study.

use super::rule_flags::ArithmeticFlags;
use reachmap_analysis::study::Study;
use reachmap_enumerator::rules::{Arithmetic, Hand, Numbers, RulesError, Target, TargetRange};

/// What `solve` and `check` work under.
pub struct RuleSets {
    /// One named set, or a study's ladder with the least permissive first.
    pub sets: Vec<(String, Arithmetic)>,
    /// The study's targets.
    pub targets: Option<TargetRange>,
    /// Whether the study is of one hand of several digits, such as a year's.
    is_of_digits: bool,
}

impl RuleSets {
    /// The flags override the study. With no study, numbers are rational, or real if there are roots or powers.
    pub fn new(flags: &ArithmeticFlags, study: Option<&str>) -> anyhow::Result<Self> {
        let Some(study) = study.map(Study::load).transpose()? else {
            return Ok(Self {
                sets: vec![(String::new(), flags.spec().widest_arithmetic())],
                targets: None,
                is_of_digits: false,
            });
        };
        let selected = study.selected()?;
        let sets = study.ladder().unwrap_or_else(|| vec![selected]).into_iter();
        Ok(Self {
            sets: sets
                .map(|set| (set.name.clone(), flags.spec().or(&set.spec).arithmetic(Numbers::default())))
                .collect(),
            targets: selected.spec.targets,
            is_of_digits: selected.spec.rules().is_ok_and(|rules| {
                let (pool, size) = (rules.pool(), rules.hand_size());
                size > 1 && pool.size() == size as u64 && pool.as_written().all(|tile| tile < 10)
            }),
        })
    }

    /// The study's target, if it has only one.
    pub fn lone_target(&self) -> Option<Target> {
        self.targets.filter(|targets| targets.width() == 1).map(|targets| targets.low().into())
    }

    /// The hand that a command's words give. In a study of digits, a lone number such as 2027 stands for its digits.
    pub fn hand(&self, words: &str) -> Result<Hand, RulesError> {
        if self.is_of_digits && words.bytes().all(|byte| byte.is_ascii_digit()) {
            return Hand::new(words.bytes().map(|digit| (digit - b'0').into()).collect());
        }
        Hand::with_fractions(words)
    }
}
