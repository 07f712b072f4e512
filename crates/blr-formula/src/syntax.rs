//! The grammar. As in R, one grammar serves both terms and arithmetic; the meaning comes later.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use winnow::{
    LocatingSlice, Parser,
    ascii::{digit0, digit1},
    combinator::{alt, delimited, not, opt, repeat, terminated},
    error::ParserError,
    stream::{Location, Stream},
    token::{one_of, take_till, take_while},
};

use crate::error::Fault;

/// A piece of a formula. Two are equal if they differ only in their spacing.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Range<usize>,
    pub form: Form,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Number(f64),
    Name(String),
    Text(String),
    Dot,
    List(Vec<Node>),
    Call(String, Vec<Argument>),
    Negative(Box<Node>),
    Not(Box<Node>),
    /// Operators of one precedence, kept flat so that a long sum does not nest.
    Chain(Box<Node>, Vec<(&'static str, Node)>),
    Power(Box<Node>, Box<Node>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Argument {
    pub name: Option<String>,
    pub value: Node,
}

/// The two sides of the `~`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sides {
    pub left: Option<Node>,
    pub right: Node,
}

type Input<'a> = LocatingSlice<&'a str>;
type Parsed<T> = Result<T, Fault>;

/// A fault with no message only says that another alternative should be tried.
impl ParserError<Input<'_>> for Fault {
    type Inner = Self;

    fn from_input(input: &Input<'_>) -> Self {
        here(input, "")
    }

    fn is_backtrack(&self) -> bool {
        self.message.is_empty()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// Infix operators, from the loosest to the tightest, as in R. Each comes before any that it starts with.
const PRECEDENCE: [&[&str]; 7] = [
    &["||", "|"],
    &["&&", "&"],
    &["<=", ">=", "==", "!=", "<", ">"],
    &["+", "-"],
    &["*", "/"],
    &["%in%"],
    &[":"],
];

/// The precedence of comparisons. A `!` takes a whole one.
pub(crate) const COMPARISON: usize = 2;

/// The precedence of a sign, which binds tighter than any infix operator but `^`.
pub(crate) const SIGN: usize = PRECEDENCE.len();

pub(crate) fn precedence(operator: &str) -> usize {
    PRECEDENCE.iter().position(|operators| operators.contains(&operator)).unwrap_or(SIGN)
}

/// Parses `text`, in which brackets, signs and powers may nest `room` deep.
pub(crate) fn parse(text: &str, room: usize) -> Parsed<Sides> {
    let input = &mut LocatingSlice::new(text);
    let mut left = None;
    if symbol(input, &['~'])?.is_none() {
        left = Some(chain(input, 0, room)?);
        expect(input, '~', "expected `~` between the target and the terms, as in `y ~ x`")?;
    }
    let right = rest(input, room, "expected `+`, `-`, `*`, `:` or the end of the formula")?;
    Ok(Sides { left, right })
}

/// Parses one value, with no `~`.
pub(crate) fn parse_value(text: &str, room: usize) -> Parsed<Node> {
    rest(&mut LocatingSlice::new(text), room, "expected an operator or the end")
}

fn rest(input: &mut Input<'_>, room: usize, expected: &str) -> Parsed<Node> {
    let node = chain(input, 0, room)?;
    spaces(input)?;
    if input.is_empty() { Ok(node) } else { Err(unexpected(input, expected)) }
}

pub(crate) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.') || is_combining_mark(letter)
}

fn here(input: &Input<'_>, message: impl Into<String>) -> Fault {
    let start = input.current_token_start();
    Fault::new(&(start..start + input.chars().next().map_or(0, char::len_utf8)), message)
}

fn unexpected(input: &Input<'_>, expected: &str) -> Fault {
    if input.is_empty() || input.starts_with([')', ']', '~', '+', '*', ':', ',']) {
        here(input, expected)
    } else if input.starts_with('=') {
        here(input, format!("{expected}; to compare, write `==`"))
    } else {
        here(input, format!("{expected}; put a name that has spaces or symbols in `backticks`"))
    }
}

fn spaces(input: &mut Input<'_>) -> Parsed<()> {
    take_while(0.., char::is_whitespace).void().parse_next(input)
}

/// Takes the next character if it is one of `symbols`.
fn symbol(input: &mut Input<'_>, symbols: &[char]) -> Parsed<Option<char>> {
    spaces(input)?;
    opt(one_of(symbols)).parse_next(input)
}

/// Takes the next operator if it is one of `operators`.
fn infix(input: &mut Input<'_>, operators: &[&'static str]) -> Parsed<Option<&'static str>> {
    spaces(input)?;
    let found = operators.iter().copied().find(|operator| input.starts_with(operator));
    input.next_slice(found.map_or(0, str::len));
    Ok(found)
}

fn expect(input: &mut Input<'_>, wanted: char, message: &str) -> Parsed<()> {
    symbol(input, &[wanted])?.map(drop).ok_or_else(|| unexpected(input, message))
}

fn deeper(input: &Input<'_>, room: usize) -> Parsed<usize> {
    room.checked_sub(1)
        .ok_or_else(|| here(input, "the formula nests deeper than the limit of 64 levels"))
}

fn chain(input: &mut Input<'_>, precedence: usize, room: usize) -> Parsed<Node> {
    let Some(operators) = PRECEDENCE.get(precedence) else { return signed(input, room) };
    spaces(input)?;
    let start = input.current_token_start();
    if precedence == COMPARISON && symbol(input, &['!'])?.is_some() {
        let operand = chain(input, COMPARISON, deeper(input, room)?)?;
        return Ok(Node { span: start..operand.span.end, form: Form::Not(Box::new(operand)) });
    }
    let (first, mut rest) = (chain(input, precedence + 1, room)?, Vec::new());
    while let Some(operator) = infix(input, operators)? {
        rest.push((operator, chain(input, precedence + 1, room)?));
    }
    Ok(match rest.last().map(|(_, last)| first.span.start..last.span.end) {
        Some(span) => Node { span, form: Form::Chain(Box::new(first), rest) },
        None => first,
    })
}

fn signed(input: &mut Input<'_>, room: usize) -> Parsed<Node> {
    spaces(input)?;
    let start = input.current_token_start();
    if symbol(input, &['-'])?.is_some() {
        let operand = signed(input, deeper(input, room)?)?;
        return Ok(Node { span: start..operand.span.end, form: Form::Negative(Box::new(operand)) });
    }
    let base = Node { form: atom(input, room)?, span: start..input.current_token_start() };
    spaces(input)?;
    if opt(alt(("^", "**"))).parse_next(input).map_err(|fault: Fault| fault)?.is_none() {
        return Ok(base);
    }
    let exponent = signed(input, deeper(input, room)?)?;
    let span = start..exponent.span.end;
    Ok(Node { span, form: Form::Power(Box::new(base), Box::new(exponent)) })
}

fn atom(input: &mut Input<'_>, room: usize) -> Parsed<Form> {
    let start = here(input, "");
    let fault = |message: &str| Fault::new(&start.span, message);
    if symbol(input, &['('])?.is_some() {
        let inner = chain(input, 0, deeper(input, room)?)?;
        return expect(input, ')', "expected `)`").map(|()| inner.form);
    }
    if symbol(input, &['['])?.is_some() {
        let room = deeper(input, room)?;
        return list(input, ']', |input| chain(input, 0, room)).map(Form::List);
    }
    if input.starts_with('`') {
        return quoted_name(input).map_err(|_| fault("this backtick is never closed"));
    }
    if let Some(quote) = input.chars().next().filter(|letter| matches!(letter, '"' | '\'')) {
        let text = delimited(quote, take_till(0.., quote), quote).parse_next(input);
        let text = text.map_err(|_: Fault| fault("this quote is never closed"))?;
        return Ok(Form::Text(text.to_owned()));
    }
    if let Some(number) = opt(number).parse_next(input)? {
        return if number.is_finite() {
            Ok(Form::Number(number))
        } else {
            Err(fault("this number is too large"))
        };
    }
    let Some(name) = opt(word).parse_next(input)? else {
        return Err(unexpected(input, "expected a column, a number or `(`"));
    };
    if opt((spaces, '(')).parse_next(input)?.is_none() {
        return Ok(if name == "." { Form::Dot } else { Form::Name(name.to_owned()) });
    }
    let room = deeper(input, room)?;
    Ok(Form::Call(name.to_owned(), list(input, ')', |input| argument(input, room))?))
}

fn word<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    take_while(1.., is_name_letter).parse_next(input)
}

/// Digits that run on into letters, as in `2nd`, are a name.
fn number(input: &mut Input<'_>) -> Parsed<f64> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
    terminated((digits, exponent).take(), not(word)).parse_to().parse_next(input)
}

/// Two backticks in a row stand for one.
fn quoted_name(input: &mut Input<'_>) -> Parsed<Form> {
    repeat(1.., delimited('`', take_till(0.., '`'), '`'))
        .map(|pieces: Vec<&str>| Form::Name(pieces.join("`")))
        .parse_next(input)
}

fn argument(input: &mut Input<'_>, room: usize) -> Parsed<Argument> {
    let name = opt(delimited(spaces, word, (spaces, '=', not('=')))).parse_next(input)?;
    Ok(Argument { name: name.map(str::to_owned), value: chain(input, 0, room)? })
}

/// Parses items with commas between them, and then `close`.
fn list<T>(
    input: &mut Input<'_>,
    close: char,
    item: impl Fn(&mut Input<'_>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut items = vec![item(input)?];
    while symbol(input, &[','])?.is_some() {
        items.push(item(input)?);
    }
    expect(input, close, &format!("expected `,` or `{close}`")).map(|()| items)
}
