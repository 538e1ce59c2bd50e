//! Splits GAL into tokens.

use winnow::{
    Parser,
    ascii::digit1,
    combinator::{alt, opt, repeat},
    error::EmptyError,
    token::{any, one_of, rest, take_till, take_until, take_while},
};

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    fn after(self, text: &str) -> Self {
        text.chars().fold(self, |Self { line, column }, character| match character {
            '\n' => Self { line: line + 1, column: 1 },
            _ => Self { line, column: column + 1 },
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A word that starts in lower case. One letter is a key or a variable, and more is a mistake.
    Lower,
    Number,
    /// Any other character. The parser refuses a stray one when it gets there.
    Mark,
    OpenComment,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub place: Position,
    /// Whether a space or a comment comes before the token.
    pub spaced: bool,
}

/// Returns every token, followed by `End` at the last character. Lines must end in `\n`.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let start = Position { line: 1, column: 1 };
    let (mut input, mut place, mut tokens) = (text, start, Vec::new());
    while let Ok((gap, (kind, text))) = (gap, token.with_taken()).parse_next(&mut input) {
        place = place.after(gap);
        tokens.push(Token { kind, text, place, spaced: !gap.is_empty() });
        place = place.after(text);
    }
    let last = text.char_indices().next_back().map_or(0, |(offset, _)| offset);
    tokens.push(Token {
        kind: Kind::End,
        text: "",
        place: start.after(&text[..last]),
        spaced: true,
    });
    tokens
}

fn gap<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    let space = take_while(1.., [' ', '\t', '\n', '\u{feff}']).void();
    let line_comment = ("//", take_till(0.., '\n')).void();
    let block_comment = ("/*", take_until(0.., "*/"), "*/").void();
    let gaps = repeat::<_, _, (), _, _>(0.., alt((space, line_comment, block_comment)));
    gaps.take().parse_next(input)
}

fn token(input: &mut &str) -> Result<Kind, EmptyError> {
    alt((
        (one_of('A'..='Z'), take_while(0.., ('A'..='Z', 'a'..='z', '0'..='9', '_')))
            .value(Kind::Word),
        (one_of('a'..='z'), take_while(0.., ('A'..='Z', 'a'..='z'))).value(Kind::Lower),
        (opt('-'), digit1).value(Kind::Number),
        ("/*", rest).value(Kind::OpenComment),
        any.value(Kind::Mark),
    ))
    .parse_next(input)
}
