//! Text in a CSV file that a spreadsheet would otherwise run as a formula.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run. [`unescape`] undoes it exactly.
///
/// ```
/// use reachmap_analysis::tables::spreadsheet::{escape, unescape};
///
/// assert_eq!(escape("=1+2"), "'=1+2");
/// assert_eq!(escape("-3"), "-3");
/// assert_eq!(unescape(&escape("'=1+2")), "'=1+2");
/// ```
pub fn escape(text: &str) -> Cow<'_, str> {
    if needs_escape(text) { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

/// The text that [`escape`] was given.
pub fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_escape(text)).unwrap_or(cell)
}

/// Looks past apostrophes, so that text which only seems escaped survives the round trip too.
fn needs_escape(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start_matches(' ');
    match text.as_bytes() {
        [b'=' | b'@' | b'\t' | b'\r' | b'\n', ..] => true,
        [b'+' | b'-', rest @ ..] => !rest.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.'),
        _ => false,
    }
}
