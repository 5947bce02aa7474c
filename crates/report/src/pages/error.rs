//! Why a page could not be made.

use crate::output::OutputError;
use crate::plots::PlotError;
use reachmap_enumerator::files::FileError;
use std::io;

/// Why a page could not be made.
#[derive(Debug, thiserror::Error)]
pub enum PageError {
    /// Every mistake that was found in a study's templates and plots.
    #[error("{}", listed(.0))]
    Mistakes(Vec<String>),
    /// A standard plot could not be drawn.
    #[error("cannot draw a plot")]
    Plot(#[from] PlotError),
    /// A table could not be saved as CSV.
    #[error(transparent)]
    Table(#[from] OutputError),
    /// The file in the page's place is not an earlier version of it.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

fn listed(mistakes: &[String]) -> String {
    match mistakes {
        [only] => only.clone(),
        _ => format!("its page has {} mistakes:\n  {}", mistakes.len(), mistakes.join("\n  ")),
    }
}
