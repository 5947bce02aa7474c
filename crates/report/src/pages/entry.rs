//! The record that a study's page carries for the index.

use reachmap_analysis::study::{IndexPlace, Verdict};
use serde::{Deserialize, Serialize};

const OPENING: &str = "<!-- Index entry: ";
const CLOSING: &str = " -->";

/// What the index says of one study.
#[derive(Debug, Deserialize, Serialize)]
pub struct IndexEntry {
    pub title: String,
    pub question: String,
    pub index: Option<IndexPlace>,
    pub verdicts: Vec<Verdict>,
}

impl IndexEntry {
    /// The entry as a line for the top of the page's Markdown: JSON inside a comment.
    pub fn to_line(&self) -> String {
        let json = serde_json::to_string(self).expect("an entry holds only text and counts");
        // With its angle brackets escaped, a study's text cannot end the comment.
        format!("{OPENING}{}{CLOSING}\n", json.replace('<', r"\u003c").replace('>', r"\u003e"))
    }

    /// The entry that a page's Markdown carries on its second line, if any. The first line has its rules.
    pub fn find_in(page: &str) -> Option<Self> {
        let json = page.lines().nth(1)?.strip_prefix(OPENING)?.strip_suffix(CLOSING)?;
        serde_json::from_str(json).ok()
    }
}
