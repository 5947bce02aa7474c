//! Arrow files that carry their own checksum, since Arrow's zstd frames have none.
//!
//! The footer's metadata holds the dataset's header, the file's name and totals, and a seal: the checksum that the
//! whole file has when the seal's own digits are zeros. The manifest has the checksum of the file as it is.

use super::manifest::{Entry, Header, hex, to_json};
use super::{Damage, DatasetError, Keep, Totals};
use crate::files::BUFFER_BYTES;
use arrow_array::RecordBatch;
use arrow_ipc::CompressionType;
use arrow_ipc::reader::FileReader;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_schema::{Field, Schema, SchemaRef};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::{path::Path, sync::Arc};
use xxhash_rust::xxh3::Xxh3Default;

const HEADER_KEY: &str = "reachmap.header";
const NAME_KEY: &str = "reachmap.name";
const TOTALS_KEY: &str = "reachmap.totals";
const SEAL_KEY: &str = "reachmap.seal";
const SEAL_PREFIX: &str = "xxh3:";

/// Countdown's bitmaps halve at this level and shrink 3.6 times at level 1; ernie's barely shrink at any. Level 1 is
/// two to four times slower, which would be a large share of a run.
const BITMAPS_ZSTD_LEVEL: i32 = -15;

/// Tiles, counts and measures are small numbers, which shrink only by entropy coding.
const COUNTS_ZSTD_LEVEL: i32 = 1;

/// What all of a dataset's files of one kind start from.
pub(super) struct Template {
    pub schema: SchemaRef,
    header_json: String,
    zstd_level: i32,
}

impl Template {
    pub fn new(header: &Header, fields: Vec<Field>) -> Self {
        let metadata = HashMap::from([
            ("reachmap.format_version".to_owned(), header.format_version.to_string()),
            ("reachmap.rules".to_owned(), to_json(&header.rules)),
            ("reachmap.keep".to_owned(), header.keep.to_string()),
        ]);
        Self {
            schema: Arc::new(Schema::new(fields).with_metadata(metadata)),
            header_json: header.to_json(),
            zstd_level: if header.keep == Keep::Bitmaps && header.measure.is_empty() {
                BITMAPS_ZSTD_LEVEL
            } else {
                COUNTS_ZSTD_LEVEL
            },
        }
    }

    pub fn start<W: Write>(&self, output: W) -> Result<SealedWriter<W>, DatasetError> {
        let options = IpcWriteOptions::default()
            .try_with_compression(Some(CompressionType::ZSTD))?
            .try_with_compression_level(Some(self.zstd_level))?;
        let mut writer = FileWriter::try_new_with_options(Hashing::new(BufWriter::new(output)), &self.schema, options)?;
        writer.write_metadata(HEADER_KEY, &self.header_json);
        writer.write_metadata(SEAL_KEY, format!("{SEAL_PREFIX}{}", hex(0)));
        Ok(SealedWriter(writer))
    }
}

pub(super) struct SealedWriter<W: Write>(FileWriter<Hashing<BufWriter<W>>>);

impl<W: Write> SealedWriter<W> {
    pub fn write(&mut self, rows: &RecordBatch) -> Result<(), DatasetError> {
        Ok(self.0.write(rows)?)
    }

    pub fn finish(mut self, name: String, totals: Totals) -> Result<(W, Entry), DatasetError> {
        self.0.write_metadata(NAME_KEY, &name);
        self.0.write_metadata(TOTALS_KEY, to_json(&totals));
        self.0.get_mut().held_back = Some(Vec::new());
        let mut hashing = self.0.into_inner()?;
        let footer = hashing.held_back.take().and_then(|footer| seal(&hashing.hasher, footer));
        hashing.write_all(&footer.expect("the footer has a seal"))?;
        let entry = hashing.entry(name, totals);
        Ok((hashing.output.into_inner().map_err(io::IntoInnerError::into_error)?, entry))
    }
}

/// A writer that passes bytes on and hashes them, or holds them back while the seal is still to be filled in.
struct Hashing<W> {
    output: W,
    hasher: Xxh3Default,
    bytes: u64,
    held_back: Option<Vec<u8>>,
}

impl<W> Hashing<W> {
    fn new(output: W) -> Self {
        Self { output, hasher: Xxh3Default::new(), bytes: 0, held_back: None }
    }

    fn entry(&self, name: String, totals: Totals) -> Entry {
        Entry { name, bytes: self.bytes, xxh3: hex(self.hasher.digest()), totals }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(held_back) = &mut self.held_back {
            return held_back.write(bytes);
        }
        self.output.write_all(bytes)?;
        self.hasher.update(bytes);
        self.bytes += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The end of a file with the right seal in it, given the hash of all that comes before.
fn seal(before: &Xxh3Default, mut end: Vec<u8>) -> Option<Vec<u8>> {
    let start = end.windows(SEAL_PREFIX.len()).position(|bytes| bytes == SEAL_PREFIX.as_bytes())? + SEAL_PREFIX.len();
    let digits = start..start + hex(0).len();
    end.get_mut(digits.clone())?.fill(b'0');
    let mut hasher = before.clone();
    hasher.update(&end);
    end[digits].copy_from_slice(hex(hasher.digest()).as_bytes());
    Some(end)
}

fn sum(input: impl Read) -> io::Result<Hashing<io::Sink>> {
    let mut hashing = Hashing::new(io::sink());
    io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, input), &mut hashing)?;
    Ok(hashing)
}

/// The file and its checksum, if its seal is right.
fn open_sealed(path: &Path) -> io::Result<Option<(File, Hashing<io::Sink>)>> {
    let mut file = File::open(path)?;
    let mut trailer = [0; 10];
    let Some(before_trailer) = file.metadata()?.len().checked_sub(trailer.len() as u64) else { return Ok(None) };
    file.seek(SeekFrom::Start(before_trailer))?;
    file.read_exact(&mut trailer)?;
    let footer_bytes = arrow_ipc::reader::read_footer_length(trailer).ok();
    let Some(before_footer) = footer_bytes.and_then(|bytes| before_trailer.checked_sub(bytes as u64)) else {
        return Ok(None);
    };
    file.rewind()?;
    let mut hashing = sum((&file).take(before_footer))?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    let is_sealed = seal(&hashing.hasher, end.clone()).is_some_and(|right| right == end);
    hashing.write_all(&end)?;
    Ok(is_sealed.then_some((file, hashing)))
}

/// What a file with a right seal says of itself: its dataset's header as JSON, and its entry.
pub(super) fn inspect(path: &Path) -> Result<(String, Entry), Damage> {
    let describe = |(file, hashing): (File, Hashing<io::Sink>)| {
        let reader = FileReader::try_new(file, None).ok()?;
        let text = |key| reader.custom_metadata().get(key).cloned();
        Some((text(HEADER_KEY)?, hashing.entry(text(NAME_KEY)?, serde_json::from_str(&text(TOTALS_KEY)?).ok()?)))
    };
    let sealed = open_sealed(path).map_err(|error| Damage::unreadable(path, error))?;
    sealed
        .and_then(describe)
        .ok_or_else(|| Damage::new(path, "is damaged or cut short: it does not match its checksum"))
}

/// The entry of a file that is sound and is the one that belongs at `name`. This needs no manifest.
pub(super) fn inspect_as(dir: &Path, name: &str, header_json: &str) -> Result<Entry, Damage> {
    let path = dir.join(name);
    match inspect(&path)? {
        (header, _) if header != header_json => Err(Damage::new(&path, "belongs to another dataset")),
        (_, entry) if entry.name != name => Err(Damage::new(&path, format!("is a copy of {}", entry.name))),
        (_, entry) => Ok(entry),
    }
}

/// Opens a file that has the checksum that the manifest gives it.
pub(super) fn open_checked(dir: &Path, entry: &Entry) -> Result<File, Damage> {
    let path = dir.join(&entry.name);
    let summed = File::open(&path).and_then(|file| Ok((sum(&file)?, file)));
    let (hashing, file) = summed.map_err(|error| Damage::unreadable(&path, error))?;
    if hex(hashing.hasher.digest()) != entry.xxh3 {
        return Err(Damage::new(&path, "is damaged or foreign: it does not match its checksum in the manifest"));
    }
    Ok(file)
}
