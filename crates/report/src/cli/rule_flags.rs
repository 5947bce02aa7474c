//! The rules as flags.

use reachmap_enumerator::operators::OperatorSet;
use reachmap_enumerator::rules::{Brackets, MaxValue, Numbers, Order, Pool, Quota, RuleSpec, Use};

/// The flags that say which hands there are. Commands add `--hand` and `--targets` in their own words.
#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct PoolFlags {
    /// The tiles, such as 1-24 or 1-10x2,25,50,75,100 (xN: N copies)
    #[arg(long, allow_hyphen_values = true)]
    pub pool: Option<Pool>,
    /// How many of a hand's tiles come from a range, such as 2:25-100 or 0-4:11-100; may be repeated
    #[arg(long, value_name = "COUNT:TILES")]
    pub quota: Vec<Quota>,
}

/// The flags that say what an expression may be.
#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct ArithmeticFlags {
    /// Use all tiles exactly once, or any non-empty subset
    #[arg(long = "use", value_name = "all|any")]
    pub usage: Option<Use>,
    /// What every intermediate must be: natural, whole, integer, rational or real
    #[arg(long)]
    pub numbers: Option<Numbers>,
    /// Operators between commas: add, sub, mul, div (the default four), concat, pow, sqrt, root, factorial,
    /// double-factorial, multifactorial, subfactorial, gamma, decimal, repeating, percent, square, neg
    #[arg(long)]
    pub ops: Option<OperatorSet>,
    /// Whether tiles may be rearranged, or stay as written; with prefer, solve tries them as written first
    #[arg(long, value_name = "free|fixed|prefer")]
    pub order: Option<Order>,
    /// Whether an expression may have brackets
    #[arg(long, value_name = "yes|no")]
    pub brackets: Option<Brackets>,
    /// A cap on every step's numerator and denominator, such as 1000 or 10^6
    #[arg(long, value_name = "N")]
    pub max_value: Option<MaxValue>,
}

impl ArithmeticFlags {
    /// The rules that these flags set.
    pub fn spec(&self) -> RuleSpec {
        let &Self { usage, numbers, ops, order, brackets, max_value } = self;
        RuleSpec { usage, numbers, ops, order, brackets, max_value, ..RuleSpec::default() }
    }
}

impl PoolFlags {
    /// The rules that these flags and `arithmetic` set.
    pub fn spec(&self, arithmetic: &ArithmeticFlags) -> RuleSpec {
        RuleSpec { pool: self.pool.clone(), quota: self.quota.clone(), ..arithmetic.spec() }
    }
}
