//! Where results and notes go.

use std::fmt::Display;
use std::io::{self, Write};

/// Writes a line to standard error. A reader that has gone away is no failure.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
