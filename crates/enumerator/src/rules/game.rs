//! The rules of a whole game.

use super::{Arithmetic, Clause, Hand, MAX_HAND, Order, Pool, Quota, RulesError, TargetRange, Tile};
use itertools::Itertools;
use std::fmt;

/// Everything that decides a dataset's bitmaps. Two ways of writing one game compare equal.
///
/// ```
/// use reachmap_enumerator::rules::Rules;
///
/// let rules = Rules::new("1-13x4".parse()?, 4, vec![], "24".parse()?, Default::default())?;
/// assert_eq!(rules.deals(&[3, 3, 8, 8]), 36);
/// # Ok::<(), reachmap_enumerator::rules::RulesError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    pool: Pool,
    hand_size: usize,
    quotas: Vec<Quota>,
    targets: TargetRange,
    arithmetic: Arithmetic,
}

impl Rules {
    /// Checks that the rules fit together.
    pub fn new(
        pool: Pool,
        hand_size: usize,
        mut quotas: Vec<Quota>,
        targets: TargetRange,
        arithmetic: Arithmetic,
    ) -> Result<Self, RulesError> {
        let tiles = pool.size();
        let most = tiles.min(MAX_HAND as u64);
        if hand_size as u64 > tiles {
            let problem = format!("{hand_size} tiles cannot be drawn from a pool of {tiles}; use 1 to {most}");
            return Err(RulesError::new("hand", problem));
        }
        if !(1..=MAX_HAND).contains(&hand_size) {
            return Err(RulesError::new("hand", format!("{hand_size} tiles is out of range; use 1 to {most}")));
        }
        if arithmetic.order == Order::Fixed && hand_size as u64 != tiles {
            let problem = format!(
                "`fixed` is for one hand, but the pool has {tiles} tiles and a hand {hand_size}; write the hand itself as the pool, such as 2,0,1,9"
            );
            return Err(RulesError::new("order", problem));
        }
        arithmetic.admit_tiles(&[pool.stacks()[0].tile])?;
        quotas.sort();
        quotas.dedup();
        let arithmetic = Arithmetic { max_value: arithmetic.cap(), ..arithmetic.without_preference() };
        let pool = if arithmetic.order == Order::Free { pool.sorted() } else { pool };
        Ok(Self { pool, hand_size, quotas, targets, arithmetic })
    }

    /// The rules whose only hand is this one.
    pub fn of_hand(hand: &Hand, targets: TargetRange, arithmetic: Arithmetic) -> Result<Self, RulesError> {
        hand.require_whole()?;
        Self::new(hand.into(), hand.len(), Vec::new(), targets, arithmetic)
    }

    /// The tiles that hands are drawn from.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The number of tiles in a hand.
    pub fn hand_size(&self) -> usize {
        self.hand_size
    }

    /// The quotas, all of which a hand must meet.
    pub fn quotas(&self) -> &[Quota] {
        &self.quotas
    }

    /// The targets that a bitmap covers.
    pub fn targets(&self) -> TargetRange {
        self.targets
    }

    /// What a step may be.
    pub fn arithmetic(&self) -> &Arithmetic {
        &self.arithmetic
    }

    /// Every rule in force, in the order in which the rules display.
    pub fn clauses(&self) -> Vec<Clause> {
        let mut clauses = vec![Clause::new("pool", &self.pool), Clause::new("hand", self.hand_size)];
        clauses.extend(self.quotas.iter().map(|quota| Clause::new("quota", quota)));
        clauses.push(Clause::new("targets", self.targets));
        clauses.extend(self.arithmetic.clauses());
        clauses
    }

    /// The number of ways to draw `tiles` from the physical pool, saturating at `u128::MAX`.
    pub fn deals(&self, tiles: &[Tile]) -> u128 {
        self.pool.deals(tiles)
    }

    /// Whether [`Rules::admit`] would take these tiles. It is quick enough to ask of every hand of a dataset.
    pub fn has(&self, tiles: &[Tile]) -> bool {
        tiles.len() == self.hand_size && self.deals(tiles) > 0 && self.quotas.iter().all(|quota| quota.admits(tiles))
    }

    /// The hand as a dataset stores it, or the reason why these rules do not have it.
    pub fn admit(&self, hand: &Hand) -> Result<Hand, RulesError> {
        let refuse = |why: String| Err(RulesError::new("hand", format!("{hand} {why}")));
        if hand.len() != self.hand_size {
            return refuse(format!("has {} tiles, but hands here have {}", hand.len(), self.hand_size));
        }
        for (wanted, tile) in hand.sorted().iter().copied().dedup_with_count() {
            match self.pool.copies(tile) {
                0 => return refuse(format!("holds {tile}, which is not in the pool {}", self.pool)),
                copies if (copies as usize) < wanted => {
                    return refuse(format!(
                        "holds {tile} {wanted} times, but the pool {} has only {copies}",
                        self.pool
                    ));
                }
                _ => {}
            }
        }
        if let Some(quota) = self.quotas.iter().find(|quota| !quota.admits(hand)) {
            return refuse(format!("breaks the quota {quota}"));
        }
        match self.arithmetic.order {
            Order::Free | Order::Prefer => Ok(hand.sorted()),
            Order::Fixed => Hand::new(self.pool.as_written().collect()),
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Clause::join(&self.clauses()))
    }
}
