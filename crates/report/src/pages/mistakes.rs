//! Finding all the mistakes in a template, with an engine that stops at the first.
//!
//! After each mistake, the tag that holds it is replaced by one that does nothing, and the template is tried again.

use itertools::Itertools;
use minijinja::{Environment, Error, ErrorKind, Value};
use std::ops::Range;

/// Fills in a template, or lists its mistakes. `place` names the template, and `hint` may say what a name holds.
/// An earlier mistake has left the `excused` names undefined.
pub fn render(
    engine: &Environment,
    place: &str,
    template: &str,
    variables: &Value,
    excused: &[String],
    hint: impl Fn(&str) -> Option<String>,
) -> Result<String, Vec<String>> {
    let (mut text, mut mistakes) = (template.to_owned(), Vec::new());
    // The names that a faulty `set` should have defined. To use one is no further mistake.
    let mut unset: Vec<String> = excused.into();
    loop {
        let error = match engine.render_named_str(place, &text, variables) {
            Ok(filled) if mistakes.is_empty() => return Ok(filled),
            Ok(_) => return Err(mistakes),
            Err(error) => error,
        };
        let Some(span) = faulty_tag(&error, place, &text) else {
            mistakes.push(error.to_string());
            return Err(mistakes);
        };
        let tag = &text[span.clone()];
        if !unset.iter().any(|unset| names(unset).all(|word| names(tag).contains(&word))) {
            let hints = names(tag).unique().filter_map(&hint).filter(|_| error.kind() == ErrorKind::UndefinedError);
            mistakes.push(
                [format!("{error}, at `{}`", tag.split_whitespace().join(" "))].into_iter().chain(hints).join("; "),
            );
        }
        let harmless = match names(tag).next().filter(|_| tag.starts_with("{%")) {
            None | Some("include") => "{# #}",
            // A block that is never closed is at fault whatever its tag holds.
            _ if error.detail().is_some_and(|detail| detail.contains("end of input")) => return Err(mistakes),
            Some("for") => "{% for _ in [] %}",
            Some("if") => "{% if false %}",
            Some("elif") => "{% elif false %}",
            Some("set") => {
                unset.extend(names(tag.split('=').next().unwrap_or_default()).skip(1).map(String::from));
                "{# #}"
            }
            Some(_) => return Err(mistakes),
        };
        // The lines keep their numbers.
        let harmless = harmless.replacen(' ', &format!(" {}", "\n".repeat(tag.matches('\n').count())), 1);
        if harmless == tag {
            return Err(mistakes);
        }
        text.replace_range(span, &harmless);
    }
}

/// Where the `{{ }}` or `{% %}` lies that holds an error, if it is in this template.
fn faulty_tag(error: &Error, place: &str, text: &str) -> Option<Range<usize>> {
    // An error in a tag of several lines may give only its line.
    let line_start = |line: usize| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let at = error.range().map(|range| range.start).or(error.line().map(line_start));
    let at = at.filter(|_| error.name() == Some(place))?;
    let before = text.get(..at)?;
    let (start, closing) = [("{{", "}}"), ("{%", "%}")]
        .into_iter()
        .filter_map(|(opening, closing)| Some((before.rfind(opening)?, closing)))
        .max()?;
    let end = start + text[start..].find(closing)? + closing.len();
    (at < end).then_some(start..end)
}

fn names(tag: &str) -> impl Iterator<Item = &str> {
    tag.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}
