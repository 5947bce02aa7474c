//! Rules as people write them: any key may be absent, and one source may override another.

use super::{Arithmetic, Brackets, MaxValue, Numbers, Order, Pool, Quota, Rules, RulesError, TargetRange, Use};
use crate::operators::OperatorSet;
use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// The keys of a study's rule set, which are also the command line's flags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleSpec {
    /// The tiles that hands are drawn from.
    pub pool: Option<Pool>,
    /// The number of tiles in a hand.
    pub hand: Option<usize>,
    /// Bounds on how many tiles come from a range.
    #[serde(deserialize_with = "quotas")]
    pub quota: Vec<Quota>,
    /// The targets.
    pub targets: Option<TargetRange>,
    /// The `use` rule.
    #[serde(rename = "use")]
    pub usage: Option<Use>,
    /// What every intermediate must be.
    pub numbers: Option<Numbers>,
    /// The operators allowed.
    pub ops: Option<OperatorSet>,
    /// Whether tiles may be rearranged.
    pub order: Option<Order>,
    /// Whether an expression may have brackets. It is stored only if it is `no`, so that other rules keep their bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brackets: Option<Brackets>,
    /// The cap on every step.
    pub max_value: Option<MaxValue>,
}

impl RuleSpec {
    /// These rules, with `base` supplying those that are absent.
    pub fn or(self, base: &Self) -> Self {
        Self {
            pool: self.pool.or_else(|| base.pool.clone()),
            hand: self.hand.or(base.hand),
            quota: if self.quota.is_empty() { base.quota.clone() } else { self.quota },
            targets: self.targets.or(base.targets),
            usage: self.usage.or(base.usage),
            numbers: self.numbers.or(base.numbers),
            ops: self.ops.or(base.ops),
            order: self.order.or(base.order),
            brackets: self.brackets.or(base.brackets),
            max_value: self.max_value.or(base.max_value),
        }
    }

    /// The rules for an expression, with `numbers` as the domain if none is given.
    pub fn arithmetic(&self, numbers: Numbers) -> Arithmetic {
        Arithmetic {
            usage: self.usage.unwrap_or_default(),
            numbers: self.numbers.unwrap_or(numbers),
            ops: self.ops.unwrap_or_default(),
            order: self.order.unwrap_or_default(),
            brackets: self.brackets.unwrap_or_default(),
            max_value: self.max_value,
        }
    }

    /// The rules for an expression, with the widest domain that the operators can use if none is given.
    pub fn widest_arithmetic(&self) -> Arithmetic {
        self.arithmetic(if self.ops.is_some_and(OperatorSet::has_roots) { Numbers::Real } else { Numbers::Rational })
    }

    /// The full rules. `pool`, `hand` and `targets` have no default.
    pub fn rules(&self) -> Result<Rules, RulesError> {
        let missing = |rule, example| RulesError {
            is_missing: true,
            ..RulesError::new(rule, format!("none is given, such as {example}"))
        };
        Rules::new(
            self.pool.clone().ok_or_else(|| missing("pool", "1-10x2,25,50,75,100"))?,
            self.hand.ok_or_else(|| missing("hand", "6"))?,
            self.quota.clone(),
            self.targets.ok_or_else(|| missing("targets", "100-999"))?,
            self.arithmetic(Numbers::default()),
        )
    }
}

impl From<Rules> for RuleSpec {
    fn from(rules: Rules) -> Self {
        let Arithmetic { usage, numbers, ops, order, brackets, max_value } = *rules.arithmetic();
        Self {
            pool: Some(rules.pool().clone()),
            hand: Some(rules.hand_size()),
            quota: rules.quotas().into(),
            targets: Some(rules.targets()),
            usage: Some(usage),
            numbers: Some(numbers),
            ops: Some(ops),
            order: Some(order),
            brackets: Some(brackets).filter(|&brackets| brackets == Brackets::No),
            max_value,
        }
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RuleSpec::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RuleSpec::deserialize(deserializer)?.rules().map_err(D::Error::custom)
    }
}

/// A rule's value in a file: `"1-24"`, `24`, or a list that stands for its items between commas.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text, a whole number or a list of them")]
pub(crate) enum RuleValue {
    Text(String),
    Number(i64),
    Flag(bool),
    List(Vec<RuleValue>),
}

impl RuleValue {
    pub(crate) fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => (if flag { Brackets::Yes } else { Brackets::No }).to_string(),
            Self::List(items) => items.into_iter().map(Self::text).join(","),
        }
    }
}

fn quotas<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Quota>, D::Error> {
    let text = RuleValue::deserialize(deserializer)?.text();
    text.split_terminator(',').map(|quota| quota.parse().map_err(D::Error::custom)).collect()
}

/// Has a type stored as its text, and read from a [`RuleValue`].
macro_rules! stored_as_text {
    ($($rule:ty),+) => {$(
        impl Serialize for $rule {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $rule {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::rules::RuleValue::deserialize(deserializer)?.text().parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}

pub(crate) use stored_as_text;

stored_as_text!(Pool, Quota, TargetRange, Use, Numbers, OperatorSet, Order, Brackets, MaxValue);
