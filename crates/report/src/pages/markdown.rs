//! Values as Markdown that shows exactly their text.

use crate::output::{column_text, grouped};
use itertools::Itertools;
use polars::prelude::{Column, DataFrame, DataType, PolarsResult};

/// The lines around what a page folds away. They are the only HTML in its Markdown that does not show as text.
pub const FOLD_START: &str = "<details><summary>How this table is made</summary>";
pub const FOLD_END: &str = "</details>";

/// A column of text is set as code if its name ends in one of these words.
const CODE_COLUMNS: [&str; 3] = ["hand", "expression", "answer"];

/// Text on one line, with nothing in it that Markdown or HTML would act on.
pub fn escape(text: &str) -> String {
    let line = text.replace(|c: char| c.is_control(), " ");
    let line = if line.starts_with("    ") { line.trim_start() } else { &line };
    // At the start of a line, `-`, `+` and `1.` open a list, and a run of `-` or `=` is a rule or a heading.
    let after_digits = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let mut rest = after_digits.chars();
    let opens_block = rest.next().is_some_and(|c| "-+=.)".contains(c)) && rest.next().is_none_or(|c| " -=".contains(c));
    let marker = opens_block.then_some(line.len() - after_digits.len());
    let mut escaped = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if marker == Some(at) || r"\`*_[]|~#$".contains(c) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Text in a code span, or escaped where a span could not hold it safely in a table.
pub fn code(text: &str) -> String {
    let is_unsafe = text.trim().is_empty() || text.contains(|c: char| c.is_control() || "`|<\\".contains(c));
    if is_unsafe { escape(text) } else { format!("`{text}`") }
}

/// Lines of code, between fences longer than any run of backticks among them.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).fold(2, usize::max) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// The text with one blank line where it had several, outside fenced code.
pub fn without_repeated_blanks(text: &str) -> String {
    let (mut is_code, mut was_blank) = (false, false);
    let mut kept = text.lines().filter(|line| {
        is_code ^= line.starts_with("```");
        let is_blank = line.is_empty() && !is_code;
        !(std::mem::replace(&mut was_blank, is_blank) && is_blank)
    });
    kept.join("\n")
}

/// A table, with numbers aligned right, and hands and expressions as code.
pub fn table(shown: &DataFrame) -> PolarsResult<String> {
    let columns: Vec<Vec<String>> = shown.columns().iter().map(cells).try_collect()?;
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let heading = |column: &Column| escape(&column.name().replace('_', " "));
    let rule = |column: &Column| if column.dtype().is_numeric() { "---:" } else { "---" }.to_owned();
    let mut lines =
        vec![line(shown.columns().iter().map(heading).collect()), line(shown.columns().iter().map(rule).collect())];
    lines.extend((0..shown.height()).map(|row| line(columns.iter().map(|cells| cells[row].clone()).collect())));
    Ok(lines.join("\n"))
}

fn cells(column: &Column) -> PolarsResult<Vec<String>> {
    let texts = column_text(column)?;
    // The numbers of a column all get as many decimals, so that their digits line up.
    let decimals = |text: &String| text.trim_end_matches(".0").split_once('.').map_or(0, |(_, tail)| tail.len());
    let decimals = texts.iter().map(decimals).max().unwrap_or(0).min(6);
    let cell = |text: &String| match column.dtype() {
        _ if text.is_empty() => String::new(),
        DataType::Boolean => if text == "true" { "yes" } else { "no" }.into(),
        kind if kind.is_float() => text.parse().map_or(text.clone(), |x: f64| grouped(&format!("{x:.decimals$}"))),
        kind if kind.is_numeric() => grouped(text),
        kind if kind.is_nested() || CODE_COLUMNS.iter().any(|&name| column.name().rsplit('_').next() == Some(name)) => {
            code(text)
        }
        _ => escape(text),
    };
    Ok(texts.iter().map(cell).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    #[test]
    fn escaped_text_is_one_paragraph_of_that_text() {
        let pieces =
            ["<b>", "|", "*", "_", "`", "# ", "- ", "1. ", "2) ", "---", "&lt;", "[a](b)", "![", "\\", "~~", "x"];
        for text in pieces.iter().cartesian_product(pieces).map(|(a, b)| format!("{a}{b}").trim().to_owned()) {
            let mut shown = String::new();
            for event in Parser::new_ext(&escape(&text), Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
                match event {
                    Event::Text(piece) => shown.push_str(&piece),
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    markup => panic!("{text} became {markup:?}"),
                }
            }
            assert_eq!(shown, text);
        }
    }
}
