//! Markdown as one HTML file that fetches nothing.

use super::contents::headings;
use super::markdown::{FOLD_END, FOLD_START};
use super::template::{built_in_text, plot_path};
use super::{Page, PageError};
use minijinja::{Environment, Value, context};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

/// A longer word, such as a checksum, is folded so that it does not widen its table.
const LONGEST_WORD: usize = 24;

/// The whole file, with the page's plots, its styles and its script inside.
pub fn render(page: &Page) -> Result<String, PageError> {
    let (mut events, mut headings) = (Vec::new(), headings(&page.markdown).into_iter());
    let mut parser = Parser::new_ext(&page.markdown, Options::ENABLE_TABLES);
    while let Some(event) = parser.next() {
        match event {
            Event::Html(ref line) if [FOLD_START, FOLD_END].contains(&line.trim_end()) => events.push(event),
            Event::Start(Tag::Heading { level, classes, attrs, .. }) => {
                let id = headings.next().map(|heading| heading.anchor.into());
                events.push(Event::Start(Tag::Heading { level, id, classes, attrs }));
            }
            Event::Html(markup) | Event::InlineHtml(markup) => events.push(Event::Text(markup)),
            Event::Start(Tag::Image { dest_url, .. }) => {
                let description = parser.by_ref().take_while(|event| *event != Event::End(TagEnd::Image));
                let words: Vec<_> = description.filter(|event| matches!(event, Event::Text(_))).collect();
                match page.plots.iter().find(|plot| plot_path(&page.name, plot) == *dest_url) {
                    // The caption follows as text, which is what a screen reader should get.
                    Some(plot) => {
                        events.push(raw(format!(r#"<span class="plot" aria-hidden="true">{}</span>"#, plot.svg)))
                    }
                    None => events.extend(words),
                }
            }
            Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
                events.push(Event::Start(Tag::Link { link_type, dest_url: destination(&dest_url).into(), title, id }));
            }
            Event::Text(ref word) if word.len() > LONGEST_WORD && word.bytes().all(|c| c.is_ascii_alphanumeric()) => {
                events.extend([raw(r#"<span class="long">"#.into()), event, raw("</span>".into())]);
            }
            // A list such as `add,sub,mul` may break after a comma.
            Event::Code(ref text) if text.contains(',') => {
                let pieces =
                    text.split_inclusive(',').map(|piece| [Event::Text(piece.to_owned().into()), raw("<wbr>".into())]);
                events
                    .extend([raw("<code>".into())].into_iter().chain(pieces.flatten()).chain([raw("</code>".into())]));
            }
            Event::Start(Tag::Table(_)) => events.extend([raw(r#"<div class="table">"#.into()), event]),
            Event::End(TagEnd::Table) => events.extend([event, raw("</div>\n".into())]),
            _ => events.push(event),
        }
    }
    let mut body = String::new();
    push_html(&mut body, events.into_iter());
    let variables = context! {
        title => page.title,
        is_indexed => page.entry.is_some(),
        body => Value::from_safe_string(body),
        style => Value::from_safe_string(built_in_text("page.css").into()),
        script => Value::from_safe_string(built_in_text("tables.js").into()),
    };
    let html = Environment::new().render_named_str("page.html", built_in_text("page.html"), variables);
    html.map_err(|error| PageError::Mistakes(vec![error.to_string()]))
}

fn raw(markup: String) -> Event<'static> {
    Event::InlineHtml(markup.into())
}

/// A link to a neighbouring page goes to its HTML, and one that could run a script goes nowhere.
fn destination(url: &str) -> String {
    match (url.split_once(':'), url.strip_suffix(".md")) {
        (Some(("http" | "https" | "mailto", _)), _) => url.into(),
        (Some(_), _) => "#".into(),
        (None, Some(page)) if !page.contains('/') => format!("{page}.html"),
        (None, _) => url.into(),
    }
}
