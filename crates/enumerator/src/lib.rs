//! Every target that every hand can make.

pub mod check;
pub mod dataset;
pub mod enumerate;
pub mod exact;
pub mod expression;
mod kernel;
pub mod memory;
pub mod operators;
pub mod oracle;
pub mod rules;
pub mod solve;
