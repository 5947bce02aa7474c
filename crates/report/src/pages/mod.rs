//! Pages: a study's or a dataset's results as Markdown, as one self-contained HTML file, and as an index.
//!
//! Templates write Markdown, and the HTML is made from that, so the two never differ. Every value that a template
//! prints is escaped, and the HTML takes no raw markup from the Markdown.

mod contents;
mod entry;
mod error;
mod figures;
mod files;
mod html;
mod index;
mod markdown;
mod mistakes;
mod page;
mod rules;
mod tables;
mod template;

pub use error::PageError;
pub use index::{admit_index, write_index};
pub use page::Page;

use page::DATASET_PAGE;
use reachmap_enumerator::files::{FileError, Notice};
use std::path::Path;

/// The refusal that a dataset's page would meet in `dir`. Ask before long work.
pub fn admit_report(dir: &Path, force: bool) -> Result<(), FileError> {
    files::admit(dir, DATASET_PAGE, force)
}

/// Deletes the page, its files and the tables that were made from the dataset in `dir`, as far as they are reachmap's
/// own.
pub fn remove_report(dir: &Path) -> Result<Vec<Notice>, FileError> {
    Ok([files::remove(dir, DATASET_PAGE)?, reachmap_analysis::tables::remove(dir)?].concat())
}
