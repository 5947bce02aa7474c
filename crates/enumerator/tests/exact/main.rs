//! The operators, the exact engines and the solver, against the oracle and published figures.

mod bitmaps;
mod checked;
mod distinct;
mod games;
mod measures;
mod players;
mod real;
mod solver;
mod text;
