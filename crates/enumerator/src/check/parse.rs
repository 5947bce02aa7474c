//! Tokens to steps in postfix form, by the shunting-yard algorithm. Nothing recurses, so no nesting is too deep.

use super::numeral::Numeral;
use super::real::{Effort, StepValue};
use super::token::{Spanned, Token, Tokens};
use crate::operators::{Notation, Number, Operator, OperatorSet};

/// The most steps in an answer. A full hand needs 15, and some more for operators with one operand.
pub(super) const MAX_STEPS: usize = 500;

/// The most numbers that [`plain_value`] is given, which bounds the size of the value. A hand has fewer.
pub(super) const MAX_PLAIN_NUMERALS: usize = 32;

/// The [`Effort`] for one [`plain_value`]. A reply may have many formulas.
const PLAIN_EFFORT: u64 = 5000;

/// One item of an expression in postfix form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Item<'a> {
    Numeral(Numeral<'a>),
    Apply(Operator),
}

impl<'a> Item<'a> {
    pub fn numeral(&self) -> Option<Numeral<'a>> {
        if let Self::Numeral(numeral) = *self { Some(numeral) } else { None }
    }
}

/// An expression, and the results stated for it after `=`. One that has no exact value is `None`.
#[derive(Debug)]
pub(super) struct WrittenStep<'a> {
    pub items: Vec<Item<'a>>,
    pub stated: Vec<Option<Number>>,
}

/// The value of an expression whose numbers are just numbers, whatever the rules, if it is a fraction.
pub(super) fn plain_value(items: &[Item]) -> Option<Number> {
    match items {
        [Item::Numeral(numeral)] => numeral.value(),
        _ => plain_value_with(items, |_| ()),
    }
}

/// The same, showing `each` the value of every part that is a fraction.
pub(super) fn plain_value_with(items: &[Item], mut each: impl FnMut(&Number)) -> Option<Number> {
    let (mut values, effort) = (Vec::new(), Effort::new(PLAIN_EFFORT));
    for item in items {
        let value = match *item {
            Item::Numeral(numeral) => StepValue::Fraction(numeral.value()?),
            Item::Apply(operator) => {
                let second = if operator.operands() == 2 { values.pop() } else { None };
                StepValue::apply(operator, &values.pop()?, second.as_ref(), Some(&effort)).ok()?
            }
        };
        value.fraction().into_iter().for_each(&mut each);
        values.push(value);
    }
    values.pop()?.fraction().cloned()
}

/// The steps of an answer, or why it cannot be read.
pub(super) fn steps(text: &str, ops: OperatorSet) -> Result<Vec<WrittenStep<'_>>, String> {
    let mut tokens = Tokens::new(text, ops).peekable();
    let mut parser = Parser { items: Vec::with_capacity(16), ..Parser::default() };
    while let Some(Spanned { token, start, .. }) = tokens.next() {
        if matches!(token, Token::Unknown | Token::Word | Token::Mark) {
            let word: String = text[start..].chars().take(20).take_while(|c| !c.is_whitespace()).collect();
            return Err(["cannot read `", &word.replace(char::is_control, "\u{FFFD}"), "`"].concat());
        }
        parser.take(token, tokens.peek().map(|next| next.token))?;
        if parser.steps.len() > MAX_STEPS {
            return Err(format!("there are over {MAX_STEPS} steps"));
        }
    }
    parser.end_step()?;
    Ok(parser.steps)
}

/// What waits for its operands to end.
#[derive(Clone, Copy)]
enum Waiting {
    Operator(Operator, Precedence),
    /// The bracket that will close it, and the call that it belongs to, with the operands that are still to start.
    Bracket(char, Option<(Operator, usize)>),
    /// A call whose next operand has brackets of its own.
    Call(Operator, usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Sum,
    Product,
    Sign,
    Power,
    Postfix,
    /// `√9!` is `(√9)!`, as `sqrt(9)!` is.
    Radical,
}

#[derive(Default)]
struct Parser<'a> {
    steps: Vec<WrittenStep<'a>>,
    /// The finished sides of the current step's equals signs.
    sides: Vec<Vec<Item<'a>>>,
    items: Vec<Item<'a>>,
    waiting: Vec<Waiting>,
    depth: usize,
    is_after_operand: bool,
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: Token<'a>, next: Option<Token>) -> Result<(), String> {
        match (token, self.is_after_operand) {
            // LaTeX needs no braces around one digit: `\frac{9+3}2`, `\frac83`.
            (Token::Numeral(numeral), false) if let Some(&Waiting::Call(operator, left)) = self.waiting.last() => {
                let (digit, rest) = numeral.split_digit().ok_or_else(|| needs_operands(operator))?;
                if left == 1 && rest.is_some() {
                    return Err(needs_operands(operator));
                }
                self.take(Token::Open('}'), None)?;
                self.take(Token::Numeral(digit), None)?;
                self.close('}', rest.map(Token::Numeral).or(next))?;
                return rest.map_or(Ok(()), |rest| self.take(Token::Numeral(rest), next));
            }
            (Token::Numeral(numeral), false) => {
                self.items.push(Item::Numeral(numeral));
                self.is_after_operand = true;
            }
            (Token::Numeral(_), true) => return Err("an operator is missing before a number".into()),
            (Token::Open(_) | Token::Name(_), true) => {
                self.infix(Operator::Mul);
                return self.take(token, next);
            }
            (Token::Open(close), false) => {
                let call = match self.waiting.pop_if(|waiting| matches!(waiting, Waiting::Call(..))) {
                    Some(Waiting::Call(operator, left)) => Some((operator, left - 1)),
                    _ => None,
                };
                self.waiting.push(Waiting::Bracket(close, call));
                self.depth += 1;
            }
            (Token::Name(operator), false) => self.waiting.push(match (next, operator.operands()) {
                (Some(Token::Open(_)), operands) => Waiting::Call(operator, operands),
                (_, 1) => Waiting::Operator(operator, Precedence::Radical),
                (Some(Token::Numeral(_)), operands) if operator == Operator::Div => Waiting::Call(operator, operands),
                _ => return Err(needs_operands(operator)),
            }),
            (Token::Sign(Operator::Add), false) => {}
            (Token::Sign(Operator::Sub), false) => {
                self.waiting.push(Waiting::Operator(Operator::Neg, Precedence::Sign))
            }
            (Token::Sign(Operator::Factorial), false) => {
                self.waiting.push(Waiting::Operator(Operator::Subfactorial, Precedence::Radical));
            }
            (Token::Sign(operator), true) if matches!(operator.notation(), Notation::Postfix(_)) => {
                self.apply_from(Precedence::Postfix);
                self.items.push(Item::Apply(operator));
            }
            (Token::Sign(operator), true) => self.infix(operator),
            (Token::Superscript(_), true) if matches!(next, Some(Token::Superscript(_))) => {
                return Err("write an exponent of several digits after `^`".into());
            }
            (Token::Superscript(exponent), true) => {
                self.items.extend([Item::Numeral(exponent), Item::Apply(Operator::Pow)]);
            }
            (Token::Close(close), true) => self.close(close, next)?,
            (Token::Comma, true) if self.depth > 0 => {
                self.apply_from(Precedence::Sum);
                let Some(Waiting::Bracket(_, Some((_, left @ 1..)))) = self.waiting.last_mut() else {
                    return Err("a comma stands inside brackets".into());
                };
                *left -= 1;
                self.is_after_operand = false;
            }
            (Token::LineBreak, _) if self.goes_on(next) => {}
            (Token::Comma | Token::Stop | Token::LineBreak, _) => self.end_step()?,
            // A spreadsheet's formula starts with `=`.
            (Token::Equals, false) if self.is_at_step_start() => {}
            (Token::Equals, _) => self.end_side()?,
            (Token::Sign(_) | Token::Superscript(_) | Token::Close(_), false) => {
                return Err("a number is missing before an operator or a closing bracket".into());
            }
            (Token::Unknown | Token::Word | Token::Mark, _) => unreachable!("`steps` stops at prose"),
        }
        Ok(())
    }

    fn is_at_step_start(&self) -> bool {
        self.sides.is_empty() && self.items.is_empty() && self.waiting.is_empty()
    }

    /// Whether an expression continues past a line break. A line that starts with a minus is a new step.
    fn goes_on(&self, next: Option<Token>) -> bool {
        let joins = match next {
            Some(Token::Sign(operator)) => operator != Operator::Sub,
            Some(Token::Equals | Token::LineBreak) => true,
            _ => false,
        };
        joins || self.depth > 0 || !self.is_after_operand
    }

    fn infix(&mut self, operator: Operator) {
        let (precedence, applies_from) = match operator {
            Operator::Add | Operator::Sub => (Precedence::Sum, Precedence::Sum),
            Operator::Mul | Operator::Div => (Precedence::Product, Precedence::Product),
            _ => (Precedence::Power, Precedence::Postfix),
        };
        self.apply_from(applies_from);
        self.waiting.push(Waiting::Operator(operator, precedence));
        self.is_after_operand = false;
    }

    /// Applies the waiting operators that bind at least this tightly.
    fn apply_from(&mut self, least: Precedence) {
        while let Some(&Waiting::Operator(operator, precedence)) = self.waiting.last()
            && precedence >= least
        {
            self.items.push(Item::Apply(operator));
            self.waiting.pop();
        }
    }

    fn close(&mut self, close: char, next: Option<Token>) -> Result<(), String> {
        self.apply_from(Precedence::Sum);
        match self.waiting.pop() {
            Some(Waiting::Bracket(expected, call)) if expected == close => match call {
                None => {}
                Some((operator, 0)) => self.items.push(Item::Apply(operator)),
                // `\frac{8}{3}`
                Some((operator, left)) if matches!(next, Some(Token::Open('}') | Token::Numeral(_))) => {
                    self.waiting.push(Waiting::Call(operator, left));
                    self.is_after_operand = false;
                }
                Some((operator, _)) => return Err(needs_operands(operator)),
            },
            _ => return Err(format!("`{close}` closes no bracket of its kind")),
        }
        self.depth -= 1;
        Ok(())
    }

    fn end_side(&mut self) -> Result<(), String> {
        if !self.is_after_operand {
            return Err("a number is missing at the end".into());
        }
        if self.depth > 0 {
            return Err("a bracket is not closed".into());
        }
        self.apply_from(Precedence::Sum);
        self.sides.push(std::mem::take(&mut self.items));
        self.is_after_operand = false;
        Ok(())
    }

    fn end_step(&mut self) -> Result<(), String> {
        if self.is_at_step_start() {
            return Ok(());
        }
        self.end_side()?;
        let numerals = |side: &Vec<Item>| side.iter().filter_map(Item::numeral).count();
        // In `24 = 8*3` the result comes first, and in `24 = 8*3 = 8*(1+2)` the longest side is the expression.
        let mut expression = 0;
        if self.sides.len() > 1 && is_integer(&self.sides[0]) && !is_integer(&self.sides[1]) {
            self.sides.rotate_left(1);
            expression = (0..self.sides.len() - 1).rev().max_by_key(|&at| numerals(&self.sides[at])).unwrap_or(0);
        }
        let items = self.sides.remove(expression);
        if self.sides.iter().any(|side| numerals(side) > MAX_PLAIN_NUMERALS) {
            return Err(format!("more than {MAX_PLAIN_NUMERALS} numbers follow `=`"));
        }
        self.steps.push(WrittenStep { items, stated: self.sides.drain(..).map(|side| plain_value(&side)).collect() });
        Ok(())
    }
}

fn is_integer(side: &[Item]) -> bool {
    matches!(side, [Item::Numeral(numeral)] | [Item::Numeral(numeral), Item::Apply(Operator::Neg)] if !numeral.has_point())
}

fn needs_operands(operator: Operator) -> String {
    format!("{} needs two operands in brackets", operator.phrase())
}
