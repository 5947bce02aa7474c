//! Expressions for targets: the simplest, the nearest miss, every distinct one, and what a miss would need.
//!
//! ```
//! use reachmap_enumerator::{memory::Memory, rules::{Arithmetic, Numbers}, solve::Solver};
//!
//! let arithmetic = Arithmetic { numbers: Numbers::Rational, ..Arithmetic::default() };
//! let expression = Solver::new(arithmetic, Memory::default()).solve(&"3 3 8 8".parse()?, 24)?;
//! assert_eq!(expression.unwrap().to_string(), "8/(3-8/3)");
//! # Ok::<(), reachmap_enumerator::solve::SolveError>(())
//! ```

mod answer;
mod difficulty;
mod distinct;
mod hint;
mod ladder;
mod nearest;
mod range;
mod searcher;
mod simplest;
mod solver;
mod tidy;

pub use crate::engine::exact::form::inequivalent_expressions;
pub use answer::{Answer, Limit, SolveError};
pub use difficulty::Difficulty;
pub use distinct::{SolutionCounts, Solutions};
pub use hint::Hint;
pub use ladder::Ladder;
pub use range::RangeSolver;
pub use solver::Solver;
