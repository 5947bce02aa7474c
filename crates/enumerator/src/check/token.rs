//! Text to tokens. The operator table gives the names of calls; the signs and the LaTeX that people use are here.

use super::numeral::Numeral;
use crate::operators::{Notation, Operator, OperatorSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Numeral(Numeral<'a>),
    /// An infix, prefix or postfix sign. Its place decides which: `-` is `sub` or `neg`.
    Sign(Operator),
    /// An operator written before its operands: `sqrt`, `√`, `\frac`.
    Name(Operator),
    /// `²`, as an exponent.
    Superscript(Numeral<'a>),
    /// An opening bracket, given as the one that closes it.
    Open(char),
    Close(char),
    Equals,
    /// Between a call's operands, or between steps.
    Comma,
    /// Between steps.
    Stop,
    /// Between steps, unless the expression plainly goes on.
    LineBreak,
    /// Mathematics that is not read, such as `mod` or `±`. It spoils the expression that it stands in.
    Unknown,
    /// A word of prose.
    Word,
    /// Any other part of prose: a quotation mark, an arrow, an emoji.
    Mark,
}

impl Token<'_> {
    /// Whether an operand may end with it.
    pub fn ends_operand(self) -> bool {
        match self {
            Self::Sign(operator) => matches!(operator.notation(), Notation::Postfix(_)),
            _ => matches!(self, Self::Numeral(_) | Self::Superscript(_) | Self::Close(_)),
        }
    }
}

/// A token, and the bytes of the text that spell it.
#[derive(Clone, Copy)]
pub(super) struct Spanned<'a> {
    pub token: Token<'a>,
    pub start: usize,
    pub end: usize,
}

/// The tokens of a text. Spacing, and markup such as `$`, `**` and `\left`, make none.
pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    is_after_operand: bool,
    /// `!!` is the factorial twice where the rules have the factorial and not the double factorial.
    repeats_factorial: bool,
    has_multifactorial: bool,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Spanned<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Spanned<'a>> {
        loop {
            let start = self.at;
            let (token, len) = self.read(&self.text[start..])?;
            self.at += len;
            if let Some(token) = token {
                self.is_after_operand = token.ends_operand();
                return Some(Spanned { token, start, end: self.at });
            }
        }
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, ops: OperatorSet) -> Self {
        let repeats_factorial = ops.contains(Operator::Factorial) && !ops.contains(Operator::DoubleFactorial);
        Self {
            text,
            at: 0,
            is_after_operand: false,
            repeats_factorial,
            has_multifactorial: ops.contains(Operator::TripleFactorial),
        }
    }

    /// The token that `rest` starts with, if it is not spacing or markup, and its length.
    #[inline(always)]
    fn read(&self, rest: &'a str) -> Option<(Option<Token<'a>>, usize)> {
        use {Operator::*, Token::*};
        let (token, len) = match *rest.as_bytes() {
            [b' ', ..] => return Some((None, 1)),
            [b'0'..=b'9' | b'.', ..] if let Some(numeral) = super::numeral::Numeral::read(rest) => {
                (Numeral(numeral), numeral.text().len())
            }
            [b'\\', ..] => return Some(command(rest)),
            [b'a'..=b'z' | b'A'..=b'Z', ..] => self.word(rest),
            [b'*', b'*', b'*', ..] => return Some((None, rest.len() - rest.trim_start_matches('*').len())),
            [b'*', b'*', ..] => return Some((self.is_power(&rest[2..]).then_some(Sign(Pow)), 2)),
            [b'-' | b'=', b'>', ..] | [b'~', b'~', ..] => (Mark, 2),
            [b'-' | b'=', b'-' | b'=', b'>', ..] | [b'=', b'=', b'=', ..] => (Mark, 3),
            [b'=', b'=', ..] => (Equals, 2),
            [b'!', b'=', ..] if self.text[..self.at].ends_with(' ') && !self.repeats_factorial => (Mark, 2),
            [b'!', b'!', b'!', ..] if self.has_multifactorial || !self.repeats_factorial => {
                let marks = &rest[..rest.bytes().take_while(|&byte| byte == b'!').count()];
                let is_written_so =
                    |operator: &Operator| matches!(operator.notation(), Notation::Postfix(sign) if sign == marks);
                let operator = Operator::ALL.into_iter().find(is_written_so).filter(|_| self.has_multifactorial);
                (operator.map_or(Unknown, Sign), marks.len())
            }
            [b'!', b'!', ..] if !self.repeats_factorial => (Sign(DoubleFactorial), 2),
            [b':', ..] if self.is_after_operand => (Sign(Div), 1),
            _ => return rest.chars().next().map(|first| (symbol(first), first.len_utf8())),
        };
        Some((Some(token), len))
    }

    /// `**` is a power between operands, with a space on both sides or on neither. Elsewhere it is bold type.
    fn is_power(&self, after: &str) -> bool {
        self.is_after_operand && self.text[..self.at].ends_with(' ') == after.starts_with(' ') && starts_operand(after)
    }

    fn word(&self, rest: &str) -> (Token<'a>, usize) {
        use {Operator::*, Token::*};
        let (word, after) = rest.split_at(letters(rest));
        let is = |spelling: &str| word.eq_ignore_ascii_case(spelling);
        if let Some(operator) = named(word) {
            return (Name(operator), word.len());
        }
        if is("step") {
            // The number in `Step 2` is no operand.
            let number = after.strip_prefix(' ').unwrap_or(after);
            return (Word, rest.len() - number.trim_start_matches(|c: char| c.is_ascii_digit()).len());
        }
        let token = match () {
            _ if is("minus") => Sign(Sub),
            _ if !self.is_after_operand => Word,
            _ if word.starts_with(['x', 'X']) && (word.len() == 1 || named(&word[1..]).is_some()) => {
                return (Sign(Mul), 1);
            }
            _ if is("plus") => Sign(Add),
            _ if is("times") => Sign(Mul),
            _ if is("multiplied") && after.starts_with(" by") => return (Sign(Mul), word.len() + 3),
            _ if is("divided") && after.starts_with(" by") => return (Sign(Div), word.len() + 3),
            _ if is("equals") && starts_operand(after) => Equals,
            _ if is("mod") || is("squared") || is("cubed") => Unknown,
            _ => Word,
        };
        (token, word.len())
    }
}

/// How many ASCII letters `text` starts with.
fn letters(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_alphabetic).count()
}

fn starts_operand(text: &str) -> bool {
    let text = text.trim_start_matches(' ');
    let text = text.strip_prefix(['-', '−', '+', '.', '!']).unwrap_or(text);
    text.starts_with(|c: char| c.is_ascii_digit() || "([{√Γ".contains(c)) || named(&text[..letters(text)]).is_some()
}

/// The operator that is called by this name.
fn named(word: &str) -> Option<Operator> {
    let is_called =
        |operator: &Operator| matches!(operator.notation(), Notation::Call(_)) || *operator == Operator::Factorial;
    Operator::ALL.into_iter().filter(is_called).find(|operator| word.eq_ignore_ascii_case(operator.name()))
}

/// The LaTeX command, or the character escaped in Markdown, that `text` starts with.
fn command(text: &str) -> (Option<Token<'static>>, usize) {
    use {Operator::*, Token::*};
    let len = 1 + letters(&text[1..]).max(text[1..].chars().next().map_or(0, |c| usize::from(c.is_ascii())));
    let token = match &text[1..len] {
        "times" | "cdot" | "ast" | "*" => Some(Sign(Mul)),
        "div" => Some(Sign(Div)),
        "+" => Some(Sign(Add)),
        "-" => Some(Sign(Sub)),
        "%" => Some(Sign(Percent)),
        "frac" | "dfrac" | "tfrac" | "cfrac" => Some(Name(Div)),
        "sqrt" if text[len..].starts_with('[') => Some(Name(Root)),
        "sqrt" => Some(Name(Sqrt)),
        "Gamma" => Some(Name(Gamma)),
        "{" => Some(Open('}')),
        "}" => Some(Close('}')),
        "\\" | "\n" => Some(LineBreak),
        "(" | ")" | "[" | "]" | "," | ";" | ":" | "!" | " " | "quad" | "qquad" | "displaystyle" | "textstyle" => None,
        "left" | "right" | "big" | "bigl" | "bigr" | "Big" | "Bigl" | "Bigr" => None,
        "bigg" | "biggl" | "biggr" | "Bigg" | "Biggl" | "Biggr" => None,
        "boxed" | "fbox" | "text" | "textbf" | "texttt" | "mathbf" | "mathrm" | "boldsymbol" | "underline" => None,
        "pm" | "mod" | "bmod" | "over" | "lfloor" | "rfloor" | "lceil" | "rceil" | "log" | "ln" | "binom" => {
            Some(Unknown)
        }
        _ => Some(Mark),
    };
    (token, len)
}

#[inline(always)]
fn symbol(symbol: char) -> Option<Token<'static>> {
    use {Operator::*, Token::*};
    Some(match symbol {
        '+' | '＋' | '➕' => Sign(Add),
        '-' | '−' | '–' | '—' | '‐' | '‑' | '－' | '➖' => Sign(Sub),
        '*' | '×' | '✕' | '✖' | '⨯' | '·' | '⋅' | '∙' | '∗' | '＊' => Sign(Mul),
        '/' | '÷' | '∕' | '⁄' | '／' | '➗' => Sign(Div),
        '^' => Sign(Pow),
        '!' => Sign(Factorial),
        '%' => Sign(Percent),
        '√' => Name(Sqrt),
        'Γ' => Name(Gamma),
        '(' | '（' => Open(')'),
        '[' => Open(']'),
        '{' => Open('}'),
        ')' | '）' => Close(')'),
        ']' | '}' => Close(symbol),
        '=' | '＝' | '🟰' => Equals,
        ',' | '，' => Comma,
        '.' | ';' => Stop,
        '\n' | '\r' => LineBreak,
        // The last three are a space of no width, and what makes an emoji of a sign or a digit.
        '$' | '`' | '&' | '~' | '\u{200B}' | '\u{FE0F}' | '\u{20E3}' => return None,
        '∴' | '∵' | '≈' | '≠' => Mark,
        '±' | '⌈'..='⌋' | '∀'..='⋿' | '¼'..='¾' | '\u{300}'..='\u{36F}' => Unknown,
        _ if symbol.is_whitespace() => return None,
        _ if symbol.is_alphabetic() => Word,
        _ => superscript(symbol).unwrap_or(Mark),
    })
}

fn superscript(c: char) -> Option<Token<'static>> {
    let digit = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|raised| raised == c)?;
    Numeral::read(&"0123456789"[digit..=digit]).map(Token::Superscript)
}

/// Whether the byte `at` is a comma that may separate thousands: it has a digit before it, and just three after.
pub(super) fn is_thousands_comma(text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    after[0] == b','
        && before.last().is_some_and(u8::is_ascii_digit)
        && after[1..].iter().take(4).take_while(|byte| byte.is_ascii_digit()).count() == 3
}

/// The text with `1,000` read as one number, if it has such a comma.
pub(super) fn without_thousands_commas(text: &str) -> Option<String> {
    let has_one = text.match_indices(',').any(|(at, _)| is_thousands_comma(text, at));
    has_one.then(|| text.char_indices().filter(|&(at, _)| !is_thousands_comma(text, at)).map(|(_, c)| c).collect())
}
