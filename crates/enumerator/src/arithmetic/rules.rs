//! The rules that say what an expression may be, whatever the pool.

use super::clause::Clause;
use super::error::RulesError;
use super::operators::{Domain, OperatorSet};
use super::settings::{Brackets, MaxValue, Numbers, Order, Use};
use super::tile::{self, Tile};
use std::fmt;

/// What an expression may be. The default is the four operations on natural numbers, with all tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    /// The `use` rule.
    pub usage: Use,
    /// What every intermediate must be.
    pub numbers: Numbers,
    /// The operators allowed.
    pub ops: OperatorSet,
    /// Whether tiles may be rearranged.
    pub order: Order,
    /// Whether an expression may have brackets.
    pub brackets: Brackets,
    /// The cap that was asked for; [`Arithmetic::cap`] is the one in force.
    pub max_value: Option<MaxValue>,
}

impl Arithmetic {
    /// The cap on every step's numerator and denominator, if there is one.
    pub fn cap(&self) -> Option<MaxValue> {
        self.max_value.or((!self.ops.is_basic() && self.numbers != Numbers::Real).then_some(MaxValue::LARGEST))
    }

    /// Every rule in force, in the order in which they display. A free order, brackets and the lack of a cap go unsaid.
    pub fn clauses(&self) -> Vec<Clause> {
        let mut clauses =
            vec![Clause::new("use", self.usage), Clause::new("numbers", self.numbers), Clause::new("ops", self.ops)];
        clauses.extend((self.order != Order::Free).then(|| Clause::new("order", self.order)));
        clauses.extend((self.brackets == Brackets::No).then(|| Clause::new("brackets", self.brackets)));
        clauses.extend(self.cap().map(|cap| Clause::new("max-value", cap)));
        clauses
    }

    /// The same rules for a search, in which a preferred order is a free one.
    pub(crate) fn without_preference(self) -> Self {
        Self { order: if self.order == Order::Fixed { Order::Fixed } else { Order::Free }, ..self }
    }

    /// Refuses tiles that are not themselves in the number domain.
    pub fn admit_tiles(&self, tiles: &[Tile]) -> Result<(), RulesError> {
        if self.numbers == Numbers::Natural && tiles.contains(&0) {
            return Err(RulesError::new("numbers", "a zero tile is not a natural number; use `whole`"));
        }
        if self.numbers < Numbers::Rational && tiles.iter().copied().any(tile::is_fraction) {
            return Err(RulesError::new("numbers", "a tile is a fraction; use `rational`"));
        }
        Ok(())
    }
}

impl Domain {
    /// The domain that `numbers` and the cap set.
    pub fn of(arithmetic: &Arithmetic) -> Self {
        // The four operations never leave the fractions.
        let most = if arithmetic.ops.is_basic() { Numbers::Rational } else { Numbers::Real };
        Self::new(arithmetic.numbers.min(most), arithmetic.cap())
    }
}

impl fmt::Display for Arithmetic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Clause::join(&self.clauses()))
    }
}
