//! Tracks the parser's position among the tokens, and words its errors.

use labcade_shared::Name;

use crate::{
    arena::gal::{
        lexer::{Kind, Token, tokens},
        words::RESERVED,
    },
    pack::{Finding, closest_name},
};

/// The longest line that the inspector is given, in characters.
const LABEL_LENGTH: usize = 64;

pub type Parsed<T> = Result<T, Finding>;

pub struct Cursor<'a> {
    file: &'a str,
    /// Every token. The last is `End`, which the cursor never moves past.
    tokens: Vec<Token<'a>>,
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        Self { file, tokens: tokens(text), position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    pub fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    /// Consumes the next token and returns true, if it has this text.
    pub fn take(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str, expected: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { Err(self.unexpected(expected, [])) }
    }

    pub fn name(&mut self, expected: &str) -> Parsed<Token<'a>> {
        let token = self.peek();
        let reason = match token.kind {
            Kind::Word if RESERVED.contains(&token.text) => ", which is the name of a key",
            Kind::Word => return Ok(self.next()),
            Kind::Lower => "; a name starts with a capital letter",
            _ => "",
        };
        let mut fault = self.unexpected(expected, []);
        fault.message.push_str(reason);
        Err(fault)
    }

    /// Consumes the next token if it is a number.
    pub fn number(&mut self) -> Parsed<Option<i32>> {
        let token = self.peek();
        if token.kind != Kind::Number {
            return Ok(None);
        }
        let range = || format!("a number from {} to {}", i32::MIN, i32::MAX);
        let number = token.text.parse().map_err(|_| self.unexpected(&range(), []))?;
        self.next();
        Ok(Some(number))
    }

    /// Makes an error at the next token, and suggests the closest of the `known` words.
    pub fn unexpected(
        &self,
        expected: &str,
        known: impl IntoIterator<Item = &'static str>,
    ) -> Finding {
        let Token { kind, text, .. } = self.peek();
        let found = match kind {
            Kind::End => "the end of the file".into(),
            Kind::OpenComment => "a comment that is never closed with `*/`".into(),
            _ if text.bytes().all(|byte| byte.is_ascii_graphic()) => format!("`{text:.40}`"),
            _ => format!("the character {text:?}, which is not part of GAL"),
        };
        let known: Vec<_> = known.into_iter().collect();
        let recased = known.iter().copied().find(|word| word.eq_ignore_ascii_case(text));
        let is_word = matches!(kind, Kind::Word | Kind::Lower) && text.len() > 2;
        let hint = recased.or_else(|| closest_name(text, known).filter(|_| is_word));
        let hint = hint.map(|word| format!("; did you mean `{word}`?")).unwrap_or_default();
        self.fault(format!("expected {expected}, but found {found}{hint}"))
    }

    /// Makes an error as [`Cursor::unexpected`] does. If the token is a word, the error also lists
    /// the `known` words, which are called `kind`.
    pub fn unknown_word(&self, expected: &str, kind: &str, known: &[&'static str]) -> Finding {
        let mut fault = self.unexpected(expected, known.iter().copied());
        if matches!(self.peek().kind, Kind::Word | Kind::Lower) {
            let stop = if fault.message.ends_with('?') { "" } else { "." };
            fault.message += &format!("{stop} The {kind} are {}", known.join(", "));
        }
        fault
    }

    pub fn fault(&self, message: String) -> Finding {
        let place = self.peek().place;
        Finding::new("syntax", self.file, Some(place.line), message).at_column(place.column)
    }

    /// Returns the tokens from `start` to the cursor, without their layout.
    pub fn bare_text_from(&self, start: usize) -> String {
        self.tokens[start..self.position].iter().flat_map(|token| [token.text, " "]).collect()
    }

    /// Returns the tokens from `start` to the cursor as a short line. A long line keeps its end,
    /// where the action and the target are.
    pub fn label(&self, line: u32, start: usize) -> Name {
        let spaced = |token: &Token<'a>| [if token.spaced { " " } else { "" }, token.text];
        let text: String = self.tokens[start..self.position].iter().flat_map(spaced).collect();
        // Only ASCII gets past the parser, so the text can be cut at any byte.
        let (cut, kept) = text.split_at(text.len().saturating_sub(LABEL_LENGTH));
        format!("line {line}: {}{}", if cut.is_empty() { "" } else { "..." }, kept.trim()).into()
    }
}
