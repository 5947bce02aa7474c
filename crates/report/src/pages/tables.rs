//! The tables that a page may show: their rows, where to find the rows that it leaves out, and how each is made.

use super::markdown::{self, FOLD_END, FOLD_START};
use crate::output::grouped;

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr};
use polars::prelude::{DataFrame, PolarsResult};
use reachmap_analysis::study::overview::{LISTED, Overview};
use reachmap_analysis::study::{Results, Study, cell_value};
use reachmap_enumerator::dataset::Keep;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A page shows this many rows of a table, unless it asks for another number.
pub const DEFAULT_ROWS: usize = 500;

/// A table, which a template reads as a list of rows. Each row is converted only when it is read.
#[derive(Debug)]
pub struct PageTable {
    pub rows: DataFrame,
    /// How many rows there are in all, and what they are. A dataset's lists hold only a few of its hands or targets.
    total: (u64, &'static str),
    pub whole: Whole,
    /// How it is made, as Markdown.
    recipe: String,
}

/// Where to find all the rows of a table.
#[derive(Clone, Debug)]
pub enum Whole {
    /// In a CSV file of this name, which is written beside the page if the page cuts the table.
    File(String, DataFrame),
    /// In no file of the page's, for the reason that this sentence gives.
    Absent(&'static str),
}

/// Tables by the names that a template gives them.
pub type PageTables = BTreeMap<String, Arc<PageTable>>;

/// The tables that a study computed.
pub fn of_study(study: &Study, results: &Results) -> PageTables {
    let table = |(name, frame): (&String, &DataFrame)| {
        let saved = markdown::code(&format!("data/runs/{}/tables/{name}.parquet", study.name));
        let recipe = match study.definition(name) {
            Some(steps) => format!("from this part of the study's file.\n\n{}", markdown::fenced("toml", &steps)),
            None => "from the `[riddle]` section of the study's file.".into(),
        };
        let recipe = format!("`reachmap analyze` makes {saved} {recipe}");
        let (total, whole) = ((frame.height() as u64, "rows"), Whole::File(format!("{name}.csv"), frame.clone()));
        (name.clone(), Arc::new(PageTable { rows: frame.clone(), total, whole, recipe }))
    };
    results.tables.iter().map(table).collect()
}

/// A dataset's `best` and `worst` hands and its `hardest` targets. `folder` says in Markdown where the dataset is.
pub fn of_dataset(overview: &Overview, folder: &str) -> PageTables {
    let hands = match (&overview.all_hands, overview.keep) {
        (Some(frame), _) => Whole::File("hands.csv".into(), frame.clone()),
        (None, Keep::Summary) => Whole::Absent("The dataset keeps only the best 100 and the worst 100."),
        (None, _) => {
            Whole::Absent("To save them all, run `reachmap query . rank --output hands.csv` in the dataset's folder.")
        }
    };
    let targets = match &overview.all_targets {
        Some(frame) => Whole::File("targets.csv".into(), frame.clone()),
        None => Whole::Absent("They are all in `tables/targets.parquet`, in the dataset's folder."),
    };
    let hands = (hands, (overview.totals.hands, "hands"));
    let targets = (targets, (overview.rules.targets().width() as u64, "targets"));
    let lists = [
        ("best", &overview.best, hands.clone(), "hand, count FROM best ORDER BY count DESC, hand"),
        ("worst", &overview.worst, hands, "hand, count FROM worst ORDER BY count, hand"),
        ("hardest", &overview.hardest, targets, "target, hands FROM targets ORDER BY hands, target"),
    ];
    let table = |(name, rows, (whole, total), query): (&str, &DataFrame, _, &str)| {
        let command = markdown::fenced("bash", &format!("reachmap query . sql \"SELECT {query} LIMIT {LISTED}\""));
        let recipe = format!("Run this in {folder}.\n\n{command}");
        (name.into(), Arc::new(PageTable { rows: rows.clone(), total, whole, recipe }))
    };
    lists.into_iter().map(table).collect()
}

impl PageTable {
    /// Its first rows as Markdown, then what they leave out, then its recipe. `folder` is a link to the page's files.
    pub fn markdown(&self, columns: Option<&[String]>, most_rows: usize, folder: &str) -> PolarsResult<String> {
        let first = self.rows.head(Some(most_rows));
        let shown = columns.map_or(Ok(first.clone()), |columns| first.select(columns))?;
        let mut blocks = vec![markdown::table(&shown)?];
        let (total, noun) = self.total;
        if (shown.height() as u64) < total {
            let rest = match &self.whole {
                Whole::File(name, _) => format!("[{}](<{folder}/{name}>) has them all.", markdown::escape(name)),
                Whole::Absent(reason) => (*reason).into(),
            };
            let [shown, total] = [shown.height() as u64, total].map(|rows| grouped(&rows.to_string()));
            blocks.push(format!("This shows {shown} of {total} {noun}. {rest}"));
        }
        blocks.extend([FOLD_START, &self.recipe, FOLD_END].map(String::from));
        Ok(blocks.join("\n\n"))
    }
}

impl Object for PageTable {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let cells = self.rows.get(key.as_usize().filter(|&row| row < self.rows.height())?)?;
        let names = self.rows.columns().iter().map(|column| column.name().to_string());
        Some(names.zip(cells.into_iter().map(|cell| Value::from_serialize(cell_value(cell)))).collect())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.rows.height())
    }
}
