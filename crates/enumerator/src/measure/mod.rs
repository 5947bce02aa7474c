//! How hard a puzzle is: the tiles that it needs, its solutions, its largest step, and its difficulty for a person.
//!
//! ```
//! use reachmap_enumerator::measure::{Measure, MeasureSet, Measurer};
//! use reachmap_enumerator::{memory::Memory, rules::{Arithmetic, Use}};
//!
//! let arithmetic = Arithmetic { usage: Use::Any, ..Arithmetic::default() };
//! let mut measurer = Measurer::new(arithmetic, MeasureSet::ALL, Memory::default());
//! let measures = measurer.measure(&"2 8 9 75".parse()?, 77)?;
//! assert_eq!(measures.get(Measure::Solutions), Some(7));
//! assert_eq!(measures.get(Measure::MinimalSolutions), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod kinds;
mod measurer;

pub use kinds::{Measure, MeasureSet, Measures};
pub use measurer::{MeasureError, Measurer, Measurers};
