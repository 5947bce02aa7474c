//! Solutions as tables.

use super::{Grid, Puzzle};
use crate::riddles::{RiddleError, frame};
use itertools::Itertools;
use polars::prelude::{DataFrame, IntoColumn, ListBuilderTrait, ListStringChunkedBuilder};

impl Grid {
    /// One row a grid: `grid`, a list of strings as in a puzzle file.
    pub fn table(grids: &[Self]) -> Result<DataFrame, RiddleError> {
        let mut lists = ListStringChunkedBuilder::new("grid".into(), grids.len(), 0);
        grids.iter().for_each(|grid| lists.append_values_iter(grid.written().iter().map(String::as_str)));
        Ok(DataFrame::new(grids.len(), vec![lists.finish().into_column()])?)
    }
}

impl Puzzle {
    /// One row for each row of each grid: the `solution` from 1, the `row`'s label, and its cards as `grid`.
    pub fn row_table(&self, grids: &[Grid]) -> Result<DataFrame, RiddleError> {
        let rows_of =
            |(solution, grid): (i64, &Grid)| self.rows().iter().zip(grid.written()).map(move |row| (solution, row));
        let rows = (1..).zip(grids).flat_map(rows_of).collect_vec();
        Ok(frame!((solution, (row, cards)) in rows;
            "solution" => *solution, "row" => row.label.as_str(), "grid" => cards.as_str())?)
    }
}
