//! Printing and saving results, and `reachmap query` as a user runs it.

mod command;
mod formats;
