//! Results, printed as an aligned table, CSV or JSON, or saved to a file.

mod cells;
mod guard;
mod text;

pub use cells::{cell_text, column_text};

use polars::prelude::*;
use reachmap_analysis::tables::parquet::{ParquetStream, RULES_KEY};
use reachmap_enumerator::dataset::AtomicFile;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use text::TextStream;

/// Why a result could not be printed or saved.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// The file may not be written.
    #[error("cannot save to {}: {problem}", path.display())]
    Refused {
        /// The file asked for.
        path: PathBuf,
        /// Why not, and what would work.
        problem: String,
    },
    /// Writing failed. A closed pipe is a source of kind [`io::ErrorKind::BrokenPipe`].
    #[error("cannot write the result")]
    Io(#[from] io::Error),
    /// The rows could not be encoded.
    #[error("cannot write the result")]
    Encoding(#[from] PolarsError),
}

/// A way to write rows as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns, then the rules
    #[default]
    Table,
    /// A header and a line for each row
    Csv,
    /// One array of row objects
    Json,
}

/// What a result was made from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    rules: String,
    inputs: Vec<PathBuf>,
}

impl Origin {
    /// A result of these rules, as one line that holds the seed too, if there is one. The line may be empty.
    pub fn new(rules: impl Display) -> Self {
        Self { rules: rules.to_string(), inputs: Vec::new() }
    }

    /// Names a file that was read, and that saving must spare.
    pub fn reading(mut self, input: impl AsRef<Path>) -> Self {
        self.inputs.push(input.as_ref().to_owned());
        self
    }
}

/// Takes a result a frame at a time. A file appears only when [`Printer::finish`] succeeds.
pub struct Printer<'a> {
    rules: String,
    route: Route<'a>,
    file: Option<AtomicFile>,
}

/// Each stream starts with the first frame, which gives the columns.
enum Route<'a> {
    Text { format: Format, out: Box<dyn Write + 'a>, stream: Option<TextStream> },
    Parquet { out: File, stream: Option<Box<ParquetStream>> },
}

impl<'a> Printer<'a> {
    /// Prints to `out`.
    pub fn new(out: impl Write + 'a, format: Format, origin: &Origin) -> Self {
        Self {
            rules: origin.rules.clone(),
            route: Route::Text { format, out: Box::new(out), stream: None },
            file: None,
        }
    }

    /// Saves to a `.parquet`, `.csv` or `.json` file.
    ///
    /// It never replaces an input or a dataset's own file, and without `force` only a Parquet file of the same rules.
    pub fn create(path: &Path, origin: &Origin, force: bool) -> Result<Self, OutputError> {
        let refused = |problem| OutputError::Refused { path: path.to_owned(), problem };
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("parquet") => None,
            Some("csv") => Some(Format::Csv),
            Some("json") => Some(Format::Json),
            _ => return Err(refused("end the name with .parquet, .csv or .json".into())),
        };
        guard::permit(path, origin, force).map_err(refused)?;
        let file = AtomicFile::create(path)?;
        let out = file.file().try_clone()?;
        let route = match format {
            None => Route::Parquet { out, stream: None },
            Some(format) => Route::Text { format, out: Box::new(out), stream: None },
        };
        Ok(Self { rules: origin.rules.clone(), route, file: Some(file) })
    }

    /// Takes the next rows. The first frame, which may be empty, sets the columns.
    pub fn push(&mut self, frame: &DataFrame) -> Result<(), OutputError> {
        match &mut self.route {
            Route::Text { format, out, stream } => {
                stream.get_or_insert_with(|| TextStream::new(*format, frame.schema())).push(frame, out)
            }
            Route::Parquet { stream: Some(stream), .. } => Ok(stream.push(frame)?),
            Route::Parquet { out, stream } => {
                let started = ParquetStream::new(out, frame.schema(), &[(RULES_KEY, &self.rules)])?;
                Ok(stream.insert(Box::new(started)).push(frame)?)
            }
        }
    }

    /// Ends the result.
    pub fn finish(mut self) -> Result<(), OutputError> {
        match self.route {
            Route::Text { stream: Some(stream), mut out, .. } => stream.finish(&self.rules, &mut out)?,
            Route::Parquet { stream: Some(stream), .. } => stream.finish()?,
            _ => return self.push(&DataFrame::empty()).and_then(|()| self.finish()),
        }
        Ok(self.file.map_or(Ok(()), AtomicFile::commit)?)
    }
}
