//! The riddles' solvers, each against a plain oracle.

mod digits;
mod grid;
mod rendezvous;
mod settings;
