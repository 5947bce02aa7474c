//! A page's headings, and the list of them that a long page gets.

use super::markdown::escape;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use std::collections::HashMap;

/// A page is long if it has this many sections and this many lines.
const LEAST_SECTIONS: usize = 4;
const LEAST_LINES: usize = 60;

/// One heading of a page.
pub struct Heading {
    /// The name by which a link finds it: the one that GitHub gives it, so that links work in the Markdown too.
    pub anchor: String,
    level: HeadingLevel,
    text: String,
    byte_offset: usize,
}

/// The headings, in order.
pub fn headings(markdown: &str) -> Vec<Heading> {
    let (mut headings, mut uses) = (Vec::new(), HashMap::new());
    let mut events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, span)) = events.next() {
        let Event::Start(Tag::Heading { level, .. }) = event else { continue };
        let inside = events
            .by_ref()
            .map(|(event, _)| event)
            .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let text: String = inside
            .filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => Some(text.into_string()),
                _ => None,
            })
            .collect();
        let plain =
            text.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "");
        let earlier = *uses.entry(plain.clone()).and_modify(|uses| *uses += 1).or_insert(0);
        let anchor = if earlier == 0 { plain } else { format!("{plain}-{earlier}") };
        headings.push(Heading { anchor, level, text, byte_offset: span.start });
    }
    headings
}

/// The page with a list of its sections, if it is long. The list follows the section "Answer", or else comes first.
pub fn with_contents(mut markdown: String) -> String {
    let sections = headings(&markdown).into_iter().filter(|heading| heading.level == HeadingLevel::H2);
    let sections: Vec<_> = sections.skip_while(|heading| heading.anchor == "answer").collect();
    let has_its_own = sections.iter().any(|heading| heading.anchor == "contents");
    if sections.len() >= LEAST_SECTIONS && markdown.lines().count() >= LEAST_LINES && !has_its_own {
        let links: String =
            sections.iter().map(|heading| format!("- [{}](#{})\n", escape(&heading.text), heading.anchor)).collect();
        let line_start = markdown[..sections[0].byte_offset].rfind('\n').map_or(0, |at| at + 1);
        markdown.insert_str(line_start, &format!("## Contents\n\n{links}\n"));
    }
    markdown
}
