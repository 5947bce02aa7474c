//! The vector kernel: any of the four operations, without fractions.
//!
//! # The recurrence
//!
//! ```text
//! values(a lone tile) = {that tile}
//! values(S) = { a + b, |a - b|, a * b, a / b, b / a }    for each split of S into A and B,
//!                                                        a in values(A), b in values(B),
//!                                                        where the result is a natural number
//! ```
//!
//! Under `use = any`, S also inherits the values of its sub-hands. A hand's bitmap is its values within the targets.
//!
//! # The shortcuts, and why each loses no answer
//!
//! 1. **Sub-hands are shared.** Their values depend on nothing else, so each gets a number ([`sub_hands`]) and one
//!    row ([`rows`]) for all the hands of a region.
//! 2. **Values are capped** ([`bounds`]). No value of some tiles is above their product, with 0 and 1 counted as 2.
//!    A step with `b` brings a value down by a factor of at most `max(b, 2)`, or to less than 2. So a value that leads
//!    to a target is at most `max(target, 2)` times that product of the other tiles. Without division it is at most
//!    the target plus that product. The caps choose 32-bit or 64-bit
//!    lanes ([`simd::value`]); a region that fits neither goes to the forward engine.
//! 3. **Small values are bits, the rest a list** ([`rows`], [`collector`]). One step on a whole bitmap is a shift or
//!    a byte shuffle ([`simd::bitmap`]). On a list it is vector arithmetic and a compress ([`simd::steps`]).
//! 4. **Re-associations are skipped** ([`join`]). Take an expression for the value with the fewest tiles allowed,
//!    and then the fewest additions and subtractions.
//!    - If its last step is `+` or `-`, it is a chain of terms, none of them a sum. Take off the term `t` with the
//!      fewest tiles. The rest is not zero, or `t + p - n` could be `t * p / n`. Its size is then natural at each
//!      step if the added terms come first. So only the products and quotients of the smaller side need be added or
//!      subtracted; and if the larger side has under twice its tiles, that side is one term too.
//!    - If its last step is `*` or `/`, it is a chain of factors, none of them a product. If one divides, take it
//!      off: the rest is natural if the multiplications come first. If not, take off the factor with the fewest
//!      tiles. So only sums and differences need be multipliers or divisors. Dividends are not pruned, since
//!      `(6 * 4) / 3` is legal where `4 / 3` is not.
//!
//!    Under a cap on values, or without some of the operations, a regrouping may be illegal. [`last_steps`] says when,
//!    and every value is then taken as a term, or as a factor.
//! 5. **Inherited values are not operands.** In that same expression, no value is one that fewer of its tiles make.
//!    So under `use = any`, lists may leave such values out.
//! 6. **The largest rows are never stored** ([`push`]). Each is computed once and used at once for all its hands.
//!    Only the order of the work changes.
//! 7. **A full window ends the work**, and where that is likely, a cheap pass is tried first ([`partial_pass`]).
//! 8. **Zero is a flag**, not a value ([`zero`]).
//! 9. **Integers are whole numbers**, for targets of zero and up. Replace each value of an expression by its size:
//!    `|a + b|` and `|a - b|` are each the sum or the difference of `|a|` and `|b|`. A negative target needs a
//!    subtraction too ([`sign`]).
//!
//! All of this needs a free order, and 8 and 9 need more: see [`finds_all`]. The
//! code is written once, over the portable vectors of `fearless_simd`, and compiled for each [`VectorLevel`].
//!
//! # The phases
//!
//! Each hand gathers its targets in a *window*: a bitmap that covers them. [`kernel`] runs the phases in order. The
//! tile counts here are for hands of six; a hand of up to four tiles has no phase 3, and takes every split in phase 4.
//!
//! | phase | does | file | in a profile |
//! | --- | --- | --- | --- |
//! | 1. Number | numbers the sub-hands, and makes the windows | [`sub_hands`], [`windows`] | `SubHandIndex`, `Windows` |
//! | 2. Store | stores a row for each sub-hand of up to four tiles | [`row_store`] | `add_exact_rows`, `partial_pass` |
//! | 3. Push | computes each row of five, and takes the splits of 5 + 1 and 4 + 2 | [`push`] | `push_rows`, `push_tiles`, `push_pairs` |
//! | 4. Finish | takes the splits of 3 + 3, and writes each hand's bitmap | [`finish`] | `finish_hand` |
//!
//! Phases 2 to 4 share three layers: [`recurrence`] goes through a sub-hand's splits, [`join`] picks the steps for one
//! split, and [`collector`] does them and records the results. [`bounds`] has what is proven, [`cost_model`] what is
//! guessed, and [`memory`] what a region takes.

mod bounds;
mod collector;
mod cost_model;
mod finish;
mod join;
mod kernel;
mod last_steps;
mod memory;
mod partial_pass;
mod push;
mod recurrence;
mod row_store;
mod row_writer;
mod rows;
mod sign;
mod simd;
mod sub_hands;
mod unfinished;
mod windows;
mod zero;

pub use bounds::{finds_all, fits_lanes, value_bound};
pub use finish::PreparedRegion;
pub use kernel::Kernel;
pub use simd::level::{UnknownVectorLevel, VectorLevel};
