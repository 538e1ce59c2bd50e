//! Reads the words, numbers and signs of one step.

/// The text of a step that is still to be read. Every method skips spaces first.
pub struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim() }
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Takes the characters that pass a test, which may be none.
    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !test(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest.trim_start();
        taken
    }

    /// Takes a sign, or a word in any letter case, if it comes next.
    pub fn take(&mut self, wanted: &str) -> bool {
        let rest = self.rest.split_at_checked(wanted.len()).filter(|(start, rest)| {
            let runs_on = wanted.ends_with(is_in_name) && rest.starts_with(is_in_name);
            start.eq_ignore_ascii_case(wanted) && !runs_on
        });
        rest.map(|(_, rest)| self.rest = rest.trim_start()).is_some()
    }

    pub fn require(&mut self, wanted: &str) -> Result<(), String> {
        if self.take(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    pub fn name(&mut self) -> Result<&'a str, String> {
        if !self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(self.expected("a name"));
        }
        Ok(self.take_while(is_in_name))
    }

    pub fn number(&mut self) -> Result<u32, String> {
        let missing = self.expected("a whole number");
        self.take_while(|c| c.is_ascii_digit()).parse().map_err(|_| missing)
    }

    /// Takes a text in single or double quotes, which may be curly.
    pub fn quoted(&mut self) -> Result<&'a str, String> {
        let mut chars = self.rest.chars();
        let close = match chars.next() {
            Some(quote @ ('"' | '\'')) => quote,
            Some('“') => '”',
            _ => return Err(self.expected("a text in quotes")),
        };
        let (text, rest) = chars.as_str().split_once(close).ok_or("a quote is not closed")?;
        self.rest = rest.trim_start();
        Ok(text)
    }

    pub fn finish(&self) -> Result<(), String> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at the end of the line"),
            rest => format!("expected {what} at `{rest:.24}`"),
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
