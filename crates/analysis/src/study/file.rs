//! The keys of a study file. `docs/studies.md` is their reference.

use super::source::FigureSource;
use crate::query::CompareBy;
use indexmap::IndexMap;
use itertools::Itertools;
use reachmap_enumerator::dataset::Keep;
use reachmap_enumerator::measure::MeasureSet;
use reachmap_enumerator::rules::{Clause, Numbers, Pool, RuleSpec, TargetRange};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The newest version of the study format that this build reads.
pub const FORMAT: i64 = 1;

/// A study file as written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct StudyFile {
    #[serde(rename = "format")]
    _format: i64,
    pub kind: Option<String>,
    pub title: Option<String>,
    pub question: String,
    pub on_request: bool,
    pub index: Option<IndexPlace>,
    pub ladder: Vec<String>,
    pub page: Option<String>,
    pub riddle: Option<toml::Table>,
    pub rules: RuleSet,
    pub sets: IndexMap<String, RuleSet>,
    pub tables: IndexMap<String, Table>,
    pub plots: IndexMap<String, Chart>,
    pub findings: IndexMap<String, String>,
    pub sources: IndexMap<String, FigureSource>,
    pub figures: Vec<Figure>,
}

/// Where the index of pages lists a study.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct IndexPlace {
    /// The heading under which it stands.
    pub group: String,
    /// Lower numbers come first. A group stands where its first study does.
    pub place: Option<u32>,
}

/// One named way to play the game.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct RuleSet {
    /// Its name within the study.
    pub name: String,
    /// Its rules, with the study's shared ones filled in.
    pub spec: RuleSpec,
    /// What its dataset stores, if the study says.
    pub keep: Option<Keep>,
    /// What its dataset stores for each pair, if the study says.
    pub measure: Option<MeasureSet>,
    /// Whether a puzzle's target is one of the tiles that its hand leaves in the pool, if the study says.
    pub dealt_target: Option<bool>,
    /// Whether `analyze` runs it only when it is named.
    pub on_request: bool,
}

impl RuleSet {
    /// Its rules one by one: all of them, or only the arithmetic if the set has no whole pool.
    pub fn clauses(&self) -> Vec<Clause> {
        match self.spec.rules() {
            Ok(rules) => rules.clauses(),
            Err(_) => self.spec.arithmetic(Numbers::default()).clauses(),
        }
    }
}

impl TryFrom<toml::Table> for RuleSet {
    type Error = String;

    fn try_from(mut keys: toml::Table) -> Result<Self, String> {
        let (keep, measure) = (take(&mut keys, "keep")?, take(&mut keys, "measure")?);
        let dealt_target = take(&mut keys, "dealt-target")?;
        let on_request = take(&mut keys, "on-request")?.unwrap_or_default();
        Ok(Self { name: String::new(), spec: read(keys.into())?, keep, measure, dealt_target, on_request })
    }
}

/// How to compute one table.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct Table {
    /// The rule set that the step reads, if not the default.
    pub set: Option<String>,
    /// Rule sets to run the step on in turn. Their rows are stacked, under a first column `set`.
    pub sets: Vec<String>,
    /// What to compute.
    pub step: Step,
    /// Its keys, as the file has them.
    pub(super) written: toml::Table,
}

impl TryFrom<toml::Table> for Table {
    type Error = String;

    fn try_from(mut keys: toml::Table) -> Result<Self, String> {
        let written = keys.clone();
        let set = take(&mut keys, "set")?;
        let sets: Vec<String> = take(&mut keys, "sets")?.unwrap_or_default();
        if set.is_some() && !sets.is_empty() {
            return Err("a table takes `set` or `sets`, not both".into());
        }
        if keys.len() != 1 {
            let found = keys.keys().join(", ");
            return Err(format!("a table takes `set` or `sets`, and exactly one step, such as `sql`; found [{found}]"));
        }
        Ok(Self { set, sets, step: read(keys.into())?, written })
    }
}

/// A way to compute a table. A step that holds text takes its input rows from that text, as SQL.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum Step {
    /// The rows themselves.
    Sql(String),
    /// For each `hand`, the targets that it reaches.
    Reach(String),
    /// For each `hand`, the hands that reach all that it does.
    Supersets(String),
    /// For each `hand`, the hands that reach nothing more than it does.
    Subsets(String),
    /// For each `hand` and `other`, the targets that only the first reaches.
    Diff(String),
    /// For each `hand`, the other hands by how alike their targets are.
    Similar(String),
    /// For each `hand`, the other hands by how many targets the two reach together.
    Complements(String),
    /// The targets that every row's `hand` reaches.
    Common(String),
    /// The targets that any row's `hand` reaches.
    Union(String),
    /// For each `hand` and `target`, the simplest expression.
    Solve(String),
    /// For each `hand` and `target`, the distinct solutions.
    Solutions(String),
    /// For each `hand`, `target` and `answer`, whether the answer is right.
    Check(String),
    /// For each number of `operands`, how many inequivalent expressions they form.
    Expressions(String),
    /// The best hand, then the best of the tiles left, and so on.
    Draft {
        /// The most branches to follow.
        limit: Option<usize>,
    },
    /// The hands whose targets are no strict subset of another's.
    Frontier {},
    /// Few hands that together reach all that any hand reaches.
    Cover {},
    /// What another rule set gains and loses.
    Compare {
        /// The other rule set.
        with: String,
        /// What a row stands for.
        #[serde(default)]
        by: CompareBy,
    },
    /// An answer key for one hand: each target's expression, under the first set of the ladder that reaches it.
    Key {
        /// The targets, if not the set's.
        targets: Option<TargetRange>,
    },
    /// How many pairs of hand and target, and of deal and target, lie at each distance from a reached value.
    Distances {
        /// The targets, if not the set's.
        targets: Option<TargetRange>,
        /// The values that count as an answer, if not all the set's targets.
        answers: Option<TargetRange>,
        /// The greatest distance to tell apart.
        within: u16,
    },
    /// The games of each target, when the target is a tile drawn from those that the hand leaves.
    DealtTargets {},
    /// Tries every way to pick `choose` of the tiles `from`, such as four large tiles for Countdown. Gives the best and
    /// the worst choice for each number of the chosen tiles that a hand holds.
    Choices {
        /// How many tiles are chosen.
        choose: usize,
        /// The tiles to choose from.
        from: Pool,
    },
    /// The SHA-256 of all bitmaps, hands in lexicographic order.
    Digest {},
}

/// A plot of one table's columns.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chart {
    /// How rows are drawn.
    pub kind: ChartKind,
    /// The table.
    pub table: String,
    /// The column along the bottom.
    pub x: String,
    /// The column up the side.
    pub y: String,
    /// The column that sorts rows into colours.
    pub series: Option<String>,
    /// The column that colours the cells of a heat map.
    pub value: Option<String>,
    /// What the plot shows.
    pub caption: String,
}

impl Chart {
    /// The columns that it names.
    pub(super) fn columns(&self) -> impl Iterator<Item = &String> {
        [&self.x, &self.y].into_iter().chain(&self.series).chain(&self.value)
    }
}

/// How a [`Chart`] draws its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChartKind {
    /// A bar from zero.
    Bars,
    /// A line through them.
    Lines,
    /// A dot.
    Points,
    /// A cell of a grid, coloured by its value.
    HeatMap,
}

/// A value known beforehand, and the cell that should hold it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    /// What the value is. With `by`, `{}` stands for each key.
    pub name: String,
    /// The cell's table.
    pub table: String,
    /// The cell's column.
    pub column: String,
    /// Values that pick the cell's row. If they pick several, the cells form a list.
    #[serde(default)]
    pub row: IndexMap<String, toml::Value>,
    /// A column that picks one row for each key of `expected`.
    pub by: Option<String>,
    /// The value in the source.
    #[serde(alias = "published")]
    pub expected: toml::Value,
    /// The source's short name.
    pub source: String,
    /// If the source is wrong: what it says, then what is true.
    pub erratum: Option<String>,
}

fn take<T: DeserializeOwned>(keys: &mut toml::Table, key: &str) -> Result<Option<T>, String> {
    keys.remove(key).map(read).transpose().map_err(|problem| format!("{key}: {problem}"))
}

fn read<T: DeserializeOwned>(value: toml::Value) -> Result<T, String> {
    value.try_into().map_err(|error| error.to_string().lines().join(" "))
}
