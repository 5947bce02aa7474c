//! The best hand, then the best of the tiles left, and so on until no hand fits. Ties branch.
//!
//! The search walks down the ranking. A page of it is held in memory, and serves every later pick too, since taking
//! tiles away only makes fewer hands fit. The dataset is read again only when a page runs out.

use super::error::QueryError;
use super::ranking::Scored;
use super::selection::rank_hands;
use crate::tables::hand_column;
use polars::prelude::*;
use reachmap_enumerator::dataset::{Dataset, Keep};
use reachmap_enumerator::enumerate::HandRow;
use reachmap_enumerator::memory::Budget;
use reachmap_enumerator::rules::Tile;
use rustc_hash::FxHashMap;
use std::rc::{Rc, Weak};

/// The most hands in a page: 15 MB for six tiles. A larger page saves readings of a large dataset but takes longer to
/// sort.
const PAGE_HANDS: usize = 1 << 18;

/// A branch keeps the page of each of its picks, so a page takes only a small part of the memory.
const PAGES_IN_BUDGET: usize = 16;

/// The most rows in a draft, which is held in memory.
const MOST_PICKS: usize = 5_000_000;

/// The branches of a draft, in lexicographic order.
#[derive(Clone, Debug)]
pub struct Draft {
    /// A row for each pick of each branch: `branch` and `pick`, both from 1, then `hand` and `count`.
    pub frame: DataFrame,
    /// Whether these are all the branches.
    pub is_complete: bool,
}

/// The first `limit` branches of the draft.
pub fn draft(dataset: &Dataset, limit: usize, budget: Budget) -> Result<Draft, QueryError> {
    let page_hands = (budget.share(PAGES_IN_BUDGET).bytes() / row_bytes(dataset)).clamp(1 << 10, PAGE_HANDS as u64);
    DraftSearch::new(dataset, page_hands as usize, budget).branches(limit)
}

/// A hand and its count, in lists that may have grown to twice their length.
fn row_bytes(dataset: &Dataset) -> u64 {
    2 * (size_of::<Tile>() * (dataset.rules().hand_size() + 1)) as u64
}

/// A place in the ranking of the hands that fitted when its page was read.
#[derive(Clone)]
struct PageRow {
    page: Rc<Scored>,
    row: usize,
}

/// One pick of the current branch.
struct Pick {
    /// The first of the tied hands. Nothing before it fits, now or later in the branch.
    first: PageRow,
    taken: PageRow,
}

struct DraftSearch<'a> {
    dataset: &'a Dataset,
    page_hands: usize,
    hand_size: usize,
    copies_left: FxHashMap<Tile, i64>,
    tiles_left: i64,
    /// The pages that have been read. Those that a pick still refers to take memory.
    pages: Vec<Weak<Scored>>,
    /// What the rows so far leave.
    budget: Budget,
}

impl<'a> DraftSearch<'a> {
    fn new(dataset: &'a Dataset, page_hands: usize, budget: Budget) -> Self {
        let (pool, hand_size) = (dataset.rules().pool(), dataset.rules().hand_size());
        let copies_left = pool.stacks().iter().map(|stack| (stack.tile, stack.copies.into())).collect();
        Self { dataset, page_hands, hand_size, copies_left, tiles_left: pool.size() as i64, pages: Vec::new(), budget }
    }

    fn branches(mut self, limit: usize) -> Result<Draft, QueryError> {
        let (mut branches, mut picks, mut scored) = (Vec::<i64>::new(), Vec::<i64>::new(), Scored::default());
        let start = PageRow { page: self.read_page(None)?, row: 0 };
        let mut path: Vec<Pick> = Vec::new();
        let mut is_complete = false;
        for branch in 1..=limit {
            while path.len() <= MOST_PICKS
                && let Some(best) = self.next_fitting(path.last().map_or(&start, |pick| &pick.first).clone(), 0)?
            {
                self.adjust(&best, -1);
                path.push(Pick { first: best.clone(), taken: best });
            }
            if picks.len() + path.len() > MOST_PICKS {
                let problem =
                    format!("this draft has over {MOST_PICKS} rows; ask for fewer branches, or use a smaller pool");
                return Err(QueryError::Question(problem));
            }
            let new_bytes = path.len() as u64 * (2 * row_bytes(self.dataset) + 2 * size_of::<Pick>() as u64);
            self.budget = self.budget.less(new_bytes).map_err(|_| self.budget.exceeded())?;
            for (pick, Pick { taken, .. }) in (1..).zip(&path) {
                branches.push(branch as i64);
                picks.push(pick);
                scored.tiles.extend_from_slice(self.hand(taken));
                scored.scores.push(taken.page.scores[taken.row]);
            }
            is_complete = !self.turn(&mut path)?;
            if is_complete {
                break;
            }
        }
        let columns = vec![
            Column::new("branch".into(), branches),
            Column::new("pick".into(), picks),
            hand_column("hand", scored.tiles.chunks(self.hand_size)),
            Column::new("count".into(), scored.scores),
        ];
        Ok(Draft { frame: DataFrame::new_infer_height(columns)?, is_complete })
    }

    /// Undoes picks until one has another tied hand, and takes that. False if none has.
    fn turn(&mut self, path: &mut Vec<Pick>) -> Result<bool, QueryError> {
        while let Some(Pick { first, taken }) = path.pop() {
            self.adjust(&taken, 1);
            let count = taken.page.scores[taken.row];
            if let Some(tied) = self.next_fitting(PageRow { row: taken.row + 1, ..taken }, count)? {
                self.adjust(&tied, -1);
                path.push(Pick { first, taken: tied });
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first hand at or after `place` that fits, if its count is `least_count` or more.
    fn next_fitting(&mut self, mut place: PageRow, least_count: i64) -> Result<Option<PageRow>, QueryError> {
        if self.tiles_left < self.hand_size as i64 {
            return Ok(None);
        }
        loop {
            match place.page.scores.get(place.row) {
                Some(&count) if count < least_count => return Ok(None),
                Some(_) if fits(self.hand(&place), &self.copies_left) => return Ok(Some(place)),
                Some(_) => place.row += 1,
                None if place.row < self.page_hands => return Ok(None),
                None => {
                    let last = PageRow { row: place.row - 1, ..place };
                    place = PageRow { page: self.read_page(Some(&last))?, row: 0 };
                }
            }
        }
    }

    /// The best hands that fit now and rank below `after`.
    fn read_page(&mut self, after: Option<&PageRow>) -> Result<Rc<Scored>, QueryError> {
        self.pages.retain(|page| page.strong_count() > 0);
        let budget =
            self.budget.after((self.pages.len() as u64 + 1) * self.page_hands as u64 * row_bytes(self.dataset));
        let after = after.map(|place| (-place.page.scores[place.row], self.hand(place)));
        let (copies_left, hands) = (&self.copies_left, self.page_hands);
        let passes = |row: HandRow| Some((-row.count, row.hand)) > after && fits(row.hand, copies_left);
        // How many more pages there will be is not known, so neither is the memory that would do.
        let ranked = rank_hands(self.dataset, Keep::Counts, hands, budget, passes).map_err(|error| match error {
            QueryError::Memory(_) => budget.exceeded().into(),
            other => other,
        });
        let page = Rc::new(ranked?.take(hands)?);
        self.pages.push(Rc::downgrade(&page));
        Ok(page)
    }

    fn hand<'p>(&self, place: &'p PageRow) -> &'p [Tile] {
        &place.page.tiles[place.row * self.hand_size..][..self.hand_size]
    }

    /// Takes a hand from the pool (-1) or puts it back (1).
    fn adjust(&mut self, place: &PageRow, change: i64) {
        self.hand(place).iter().for_each(|&tile| *self.copies_left.entry(tile).or_default() += change);
        self.tiles_left += change * self.hand_size as i64;
    }
}

/// Whether the tiles left hold a hand. Its equal tiles are neighbours, except in a fixed order, where the one hand is
/// the whole pool.
fn fits(hand: &[Tile], copies_left: &FxHashMap<Tile, i64>) -> bool {
    hand.chunk_by(Tile::eq).all(|equal| copies_left.get(&equal[0]) >= Some(&(equal.len() as i64)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use reachmap_enumerator::dataset::Job;
    use reachmap_enumerator::rules::Rules;

    #[test]
    fn the_size_of_pages_changes_no_draft() {
        let rules = Rules::new("1-5x2,6-9".parse().unwrap(), 3, vec![], "1-12".parse().unwrap(), Default::default());
        let dir = tempfile::tempdir().unwrap();
        Job::new(rules.unwrap()).run(dir.path(), &|_| ()).unwrap();
        let dataset = Dataset::open(dir.path()).unwrap();
        let expected = draft(&dataset, 40, Budget::default()).unwrap();
        assert!(expected.frame.height() > 8, "the draft should branch");
        for page_hands in [1, 2, 7] {
            let paged = DraftSearch::new(&dataset, page_hands, Budget::default()).branches(40).unwrap();
            assert_eq!((paged.frame, paged.is_complete), (expected.frame.clone(), expected.is_complete));
        }
    }
}
