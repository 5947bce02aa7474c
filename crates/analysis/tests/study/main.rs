//! Study files and their steps.

mod parsing;
mod steps;
