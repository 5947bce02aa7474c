//! Every target that every hand can make, in Countdown, the 24 game and their kin. All arithmetic is exact.
//!
//! ```
//! use reachmap_enumerator::rules::{Arithmetic, Rules, Use};
//! use reachmap_enumerator::{check::Checker, enumerate, memory::Memory, solve::Solver};
//!
//! // Every hand of Countdown.
//! let arithmetic = Arithmetic { usage: Use::Any, ..Arithmetic::default() };
//! let rules = Rules::new("1-10x2,25,50,75,100".parse()?, 6, vec![], "100-999".parse()?, arithmetic)?;
//! let rows = enumerate::rows(&rules, Memory::default())?;
//! assert_eq!(rows.counts.iter().filter(|&&count| count == 900).count(), 1226);
//!
//! // One game.
//! let hand = "25 50 75 100 3 6".parse()?;
//! let answer = Solver::new(arithmetic, Memory::default()).solve(&hand, 952)?.ok_or("no solution")?;
//! assert_eq!(Checker::new(&arithmetic).check(&hand, 952, &answer.to_string()).correct(), Some(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`rules`]. Then [`enumerate`] gives bitmaps in memory, [`dataset`] keeps them on disk, [`solve`] finds
//! expressions, [`measure`] says how hard they are to find, and [`check`] grades them.

mod arithmetic;
pub mod check;
pub mod dataset;
mod engine;
pub mod enumerate;
pub mod files;
pub mod measure;
pub mod memory;
pub mod oracle;
pub mod rules;
pub mod solve;
pub mod task;

pub use arithmetic::{expression, operators};
