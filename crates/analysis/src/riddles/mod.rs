//! riddles
