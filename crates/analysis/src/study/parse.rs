//! Reading a study's text, where a mistake in one part does not hide those in the others.

use super::file::{FORMAT, StudyFile};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

/// A study file without the parts that could not be read.
pub(super) struct ParsedFile {
    pub file: StudyFile,
    pub unread: Vec<UnreadPart>,
}

/// A key, table or figure with a mistake.
pub(super) struct UnreadPart {
    /// The keys that lead to it, such as `tables` and `odds`.
    pub path: Vec<String>,
    pub problem: String,
}

/// Fails only if the text is not TOML, or not of a format that this build reads.
pub(super) fn parse(text: &str) -> Result<ParsedFile, String> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<i64>,
    }
    // The version comes first, since a newer format may have keys that this one refuses.
    match toml::from_str::<Version>(text).map_err(|error| explain(error, text))?.format {
        Some(1..=FORMAT) => {}
        Some(other) => {
            return Err(format!("it has format {other}, and this reachmap reads format {FORMAT}; use a newer one"));
        }
        None => return Err(format!("it states no format; make its first line `format = {FORMAT}`")),
    }
    let mut whole = DeTable::parse(text).map_err(|error| explain(error, text))?.into_inner();
    let mut unread = Vec::new();
    keep_readable(&mut whole, &[], text, &mut unread);
    Ok(ParsedFile { file: read(whole, text)?, unread })
}

type Key<'a> = Spanned<toml::de::DeString<'a>>;

/// Takes out of the table at `path` each part that would not read, even as all there is of a file.
fn keep_readable<'a>(table: &mut DeTable<'a>, path: &[Key<'a>], text: &str, unread: &mut Vec<UnreadPart>) {
    let readable = std::mem::take(table).into_iter().filter_map(|(key, mut value)| {
        let (path, span) = ([path, std::slice::from_ref(&key)].concat(), value.span());
        let names = Vec::from_iter(path.iter().map(|key| &**key.get_ref()));
        let mut is_readable = |part: DeValue<'a>| {
            let alone = |part, key: &Key<'a>| DeTable::from_iter([(key.clone(), Spanned::new(span.clone(), part))]);
            let file =
                path.iter().rev().skip(1).fold(alone(part, &key), |inner, key| alone(DeValue::Table(inner), key));
            let path = names.iter().map(|&name| name.into()).collect();
            read(file, text).map_err(|problem| unread.push(UnreadPart { path, problem })).is_ok()
        };
        match (&names[..], value.get_mut()) {
            (["rules" | "sets" | "tables" | "plots" | "findings" | "sources"] | ["sets", _], DeValue::Table(parts)) => {
                keep_readable(parts, &path, text, unread);
            }
            (["figures"], DeValue::Array(figures)) => {
                let alone = |figure: &Spanned<DeValue<'a>>| DeValue::Array([figure.clone()].into_iter().collect());
                *figures = figures.iter().filter(|figure| is_readable(alone(figure))).cloned().collect();
            }
            (_, part) => return is_readable(part.clone()).then_some((key, value)),
        }
        Some((key, value))
    });
    *table = readable.collect();
}

fn read(file: DeTable, text: &str) -> Result<StudyFile, String> {
    StudyFile::deserialize(Deserializer::from(Spanned::new(0..text.len(), file))).map_err(|error| explain(error, text))
}

/// The error with the line that it is about.
fn explain(mut error: toml::de::Error, text: &str) -> String {
    error.set_input(Some(text));
    error.to_string().trim_end().to_owned()
}
