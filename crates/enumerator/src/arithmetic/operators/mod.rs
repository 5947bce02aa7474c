//! The operators, and the exact numbers that they work on.
//!
//! The enumerator, the solver, the printer and the checker all read one table, in `table.rs`.
//!
//! ```
//! use reachmap_enumerator::operators::{Domain, Fault, Operator};
//!
//! let third = Operator::Div.binary(&1.into(), &3.into(), Domain::UNBOUNDED)?;
//! assert_eq!(third.to_string(), "1/3");
//! assert_eq!(Operator::Sqrt.unary(&third, Domain::UNBOUNDED), Err(Fault::Irrational));
//! # Ok::<(), Fault>(())
//! ```

mod domain;
mod fraction;
mod level;
mod literal;
mod multiple;
mod number;
mod radical;
mod real;
mod set;
mod step;
mod table;
mod undo;

pub use domain::Domain;
pub(crate) use fraction::{Fraction, gcd};
pub(crate) use level::Level;
pub use literal::Literal;
pub(crate) use multiple::FactorialMultiple;
pub use number::{Fault, Number};
pub(crate) use radical::Radical;
pub(crate) use real::MOST_ROOTS_OF_POWER;
pub use set::OperatorSet;
pub use table::{Notation, Operator};
pub(crate) use undo::Operands;
