//! Finds the answer in what a person or a language model wrote around it.

/// The last `<answer>` element, or else the whole text; then its last `\boxed{}`; without the marks around it.
pub(super) fn answer(text: &str) -> &str {
    let text = tagged(text).unwrap_or(text);
    let mut text = without_fence(boxed(text).unwrap_or(text));
    loop {
        let bare = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '`' | '"' | '“' | '”'));
        let bare = bare.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).unwrap_or(bare);
        // A full stop ends a sentence. Two or more may mean that digits recur.
        let bare = bare.strip_suffix('.').filter(|rest| !rest.ends_with('.')).unwrap_or(bare);
        if bare.len() == text.len() {
            return text;
        }
        text = bare;
    }
}

/// A block of code without the line that opens it and may name its language.
fn without_fence(text: &str) -> &str {
    let opened = text.trim_start().strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    opened.filter(|(language, _)| language.trim().chars().all(char::is_alphabetic)).map_or(text, |(_, code)| code)
}

fn tagged(text: &str) -> Option<&str> {
    let last = |text: &str, tag: &str| {
        let is_tag = |at: usize| text.get(at..at + tag.len()).is_some_and(|found| found.eq_ignore_ascii_case(tag));
        text.rmatch_indices('<').map(|(at, _)| at).find(|&at| is_tag(at))
    };
    let text = &text[..last(text, "</answer>")?];
    Some(&text[last(text, "<answer>")? + "<answer>".len()..])
}

fn boxed(text: &str) -> Option<&str> {
    let inside = text.rmatch_indices('\\').find_map(|(at, _)| text[at..].strip_prefix("\\boxed{"))?;
    let mut depth = 1;
    let end = inside.bytes().position(|byte| {
        depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        depth == 0
    })?;
    // Working that ends `= \boxed{24}` boxes only its result.
    Some(&inside[..end]).filter(|inside| inside.trim().parse::<i64>().is_err() || !text.contains('='))
}

/// A line without its bullet, number or label: `- `, `2. `, `2) `, `Step 2:`, `Answer:`.
pub(super) fn without_label(line: &str, is_dashed_list: bool) -> &str {
    let line = line.trim_start_matches([' ', '\t']);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_words = || {
        let words = line.strip_prefix("**").unwrap_or(line);
        let rest = words.trim_start_matches(|c: char| c.is_alphanumeric() || c == ' ').strip_prefix(':')?;
        words.starts_with(char::is_alphabetic).then(|| rest.strip_prefix("**").unwrap_or(rest))
    };
    if after_number.len() < line.len() {
        after_number.strip_prefix(". ").or_else(|| after_number.strip_prefix(") ")).unwrap_or(line)
    } else {
        let after_dash = || without_bullet(line).filter(|_| is_dashed_list);
        line.strip_prefix('•').or_else(after_dash).or_else(after_words).unwrap_or(line)
    }
}

fn without_bullet(line: &str) -> Option<&str> {
    line.strip_prefix("- ").or_else(|| line.strip_prefix("* "))
}

/// Whether a text has several lines that start with a dash or a star, which is a bullet and no operator, since all its
/// other lines are labelled or blank.
pub(super) fn is_dashed_list(text: &str) -> bool {
    let unlabelled =
        || text.lines().map(str::trim).filter(|&line| !line.is_empty() && without_label(line, false) == line);
    unlabelled().nth(1).is_some() && unlabelled().all(|line| without_bullet(line).is_some())
}

/// The text with `1,000` read as one number, if it has such a comma.
pub(super) fn without_thousands_commas(text: &str) -> Option<String> {
    let bytes = text.as_bytes();
    let is_thousands = |at: usize| {
        let digits_after = bytes[at + 1..].iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
        bytes[at] == b',' && at > 0 && bytes[at - 1].is_ascii_digit() && digits_after == 3
    };
    let has_one = text.match_indices(',').any(|(at, _)| is_thousands(at));
    has_one.then(|| text.char_indices().filter(|&(at, _)| !is_thousands(at)).map(|(_, c)| c).collect())
}
