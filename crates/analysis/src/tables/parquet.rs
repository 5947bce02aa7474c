//! Parquet files, written a frame at a time, that carry the rules which produced them.

use polars::io::parquet::write::BatchedWriter;
use polars::prelude::*;
use rayon::prelude::*;
use reachmap_enumerator::dataset::AtomicFile;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

/// The key, in a Parquet file's metadata, of the rules as one line of text.
pub const RULES_KEY: &str = "reachmap.rules";

/// Rows in a row group: about 10 MB of six-tile hands, which each thread holds while it encodes them.
const GROUP_ROWS: usize = 1 << 17;

/// Writes frames of one schema. The bytes depend on the rows alone, not on how they were cut into frames.
pub struct ParquetStream {
    writer: BatchedWriter<BufWriter<File>>,
    pending: DataFrame,
}

impl ParquetStream {
    /// Starts a file with `metadata` as its keys and values.
    pub fn new(file: &File, schema: &Schema, metadata: &[(&str, &str)]) -> PolarsResult<Self> {
        let metadata = metadata.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
        let writer = ParquetWriter::new(BufWriter::new(file.try_clone()?))
            .with_compression(ParquetCompression::Zstd(None))
            .with_key_value_metadata(Some(KeyValueMetadata::from_static(metadata)))
            .batched(schema)?;
        Ok(Self { writer, pending: DataFrame::empty_with_schema(schema) })
    }

    /// Takes the next rows.
    pub fn push(&mut self, frame: &DataFrame) -> PolarsResult<()> {
        self.pending.vstack_mut(frame)?;
        let round = GROUP_ROWS * rayon::current_num_threads();
        while self.pending.height() >= round {
            self.write_rows(round)?;
        }
        Ok(())
    }

    /// Writes the last rows and the footer.
    pub fn finish(mut self) -> PolarsResult<()> {
        self.write_rows(self.pending.height())?;
        self.writer.finish().map(drop)
    }

    fn write_rows(&mut self, rows: usize) -> PolarsResult<()> {
        let (head, rest) = self.pending.split_at(rows as i64);
        self.pending = rest;
        let encode = |first_row: usize| {
            let mut group = head.slice(first_row as i64, GROUP_ROWS);
            self.writer.encode_and_compress(group.rechunk_mut()).collect::<Vec<_>>()
        };
        let groups = (0..rows).into_par_iter().step_by(GROUP_ROWS).flat_map_iter(encode);
        self.writer.write_row_groups(groups.collect::<PolarsResult<_>>()?)
    }
}

/// Saves a frame with the rules that produced it, replacing `path` in one step.
pub fn save(path: &Path, frame: &DataFrame, rules: &str) -> PolarsResult<()> {
    let file = AtomicFile::create(path)?;
    let mut stream = ParquetStream::new(file.file(), frame.schema(), &[(RULES_KEY, rules)])?;
    stream.push(frame)?;
    stream.finish()?;
    Ok(file.commit()?)
}

/// The value of `key` in a Parquet file's metadata, or `None` if it has none or cannot be read as Parquet.
pub fn stored_value(path: &Path, key: &str) -> Option<String> {
    let mut reader = ParquetReader::new(File::open(path).ok()?);
    let pairs = reader.get_metadata().ok()?.key_value_metadata().as_ref()?;
    pairs.iter().find(|pair| pair.key == key)?.value.clone()
}
