//! Results, printed as an aligned table, CSV or JSON, or saved to a file.

mod cells;
mod digits;
mod error;
mod format;
mod guard;
mod origin;
mod text;

pub use cells::column_text;
pub(crate) use digits::grouped;
pub use error::OutputError;
pub use format::Format;
pub use guard::save_text;
pub use origin::Origin;

use polars::prelude::*;
use reachmap_analysis::tables::POLARS_BYTES;
use reachmap_analysis::tables::parquet::{ENCODER_BYTES, ParquetFile, RULES_KEY};
use reachmap_enumerator::files::{AtomicFile, FileSet};
use reachmap_enumerator::memory::Budget;
use std::io::Write;
use std::path::Path;
use text::TextStream;

/// The most threads that encode a Parquet result. Each holds a row group, and more would seldom have one to work on.
const ENCODERS: usize = 2;

/// Takes a result a frame at a time, in any format. A file appears only when [`Printer::finish`] succeeds.
pub struct Printer<'a> {
    rules: String,
    route: Route<'a>,
}

enum Route<'a> {
    Printed(TextStream<'a>),
    TextFile(TextStream<'a>, AtomicFile, FileSet),
    Parquet(Box<ParquetFile>, FileSet),
    Taken(Box<Taker<'a>>),
}

type Taker<'a> = dyn FnMut(&DataFrame) -> Result<(), OutputError> + 'a;

impl<'a> Printer<'a> {
    /// Prints to `out`.
    pub fn new(out: impl Write + 'a, format: Format, origin: &Origin) -> Self {
        Self { rules: origin.rules.clone(), route: Route::Printed(TextStream::new(format, out)) }
    }

    /// Gives each frame to `take`, as it is.
    pub fn to_function(take: impl FnMut(&DataFrame) -> Result<(), OutputError> + 'a) -> Self {
        Self { rules: String::new(), route: Route::Taken(Box::new(take)) }
    }

    /// Saves to a `.parquet`, `.csv` or `.json` file.
    ///
    /// It never replaces an input or a dataset's own file, and without `force` only a Parquet file of the same rules.
    pub fn create(path: &Path, origin: &Origin, force: bool) -> Result<Self, OutputError> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("parquet") => None,
            Some("csv") => Some(Format::Csv),
            Some("json") => Some(Format::Json),
            _ => return Err(OutputError::Ending(path.into())),
        };
        let (path, files) = guard::named_file(path, origin, force)?;
        files.admit(std::slice::from_ref(&path))?;
        let route = match format {
            None => Route::Parquet(Box::new(ParquetFile::create(&path, encoders())?), files),
            Some(format) => {
                let file = AtomicFile::create(path)?;
                Route::TextFile(TextStream::new(format, file.writer()?), file, files)
            }
        };
        Ok(Self { rules: origin.rules.clone(), route })
    }

    /// The most memory that it holds, unless a single row is larger.
    pub fn bytes(&self) -> u64 {
        ENCODER_BYTES * if matches!(self.route, Route::Parquet(..)) { encoders() as u64 } else { 1 }
    }

    /// What is left of a budget for making the rows. Standard output gets them as they come, and takes next to nothing.
    pub fn leaves(&self, budget: Budget) -> Budget {
        budget.after(match self.route {
            Route::Printed(_) | Route::Taken(_) => 0,
            Route::TextFile(..) => self.bytes(),
            Route::Parquet(..) => self.bytes() + POLARS_BYTES,
        })
    }

    /// Takes the next rows. The first frame, which may be empty, sets the columns.
    pub fn push(&mut self, frame: &DataFrame) -> Result<(), OutputError> {
        match &mut self.route {
            Route::Printed(text) | Route::TextFile(text, ..) => text.push(frame),
            Route::Parquet(file, _) => Ok(file.push(frame)?),
            Route::Taken(take) => take(frame),
        }
    }

    /// Ends the result.
    pub fn finish(self) -> Result<(), OutputError> {
        let (file, mut files) = match self.route {
            Route::Printed(text) => return text.finish(&self.rules),
            Route::Taken(_) => return Ok(()),
            Route::TextFile(text, file, files) => text.finish(&self.rules).map(|()| (file, files))?,
            Route::Parquet(file, files) => (file.finish(&[(RULES_KEY, &self.rules)])?, files),
        };
        files.add(file)?;
        Ok(files.commit().map(drop)?)
    }
}

fn encoders() -> usize {
    ENCODERS.min(rayon::current_num_threads())
}
