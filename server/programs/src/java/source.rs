//! Reads just enough of a Java file to tell what it declares and mentions.

use std::collections::BTreeSet;

use labcade_game_api::pack::file_name;

use crate::files::folder_of;

#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    /// The path within the program. If the public class has another name, this has been corrected.
    pub path: String,
    pub text: String,
    pub package: String,
    /// The top-level types, each with the bare name of the class that it extends.
    pub types: Vec<(String, Option<String>)>,
    /// The top-level type that has a `main` method.
    pub main: Option<String>,
    /// The names of the `void` methods of the top-level types.
    pub methods: BTreeSet<String>,
    /// Every word outside comments. Those in strings count, since they may name a class to load.
    pub words: BTreeSet<String>,
}

impl Source {
    pub fn read(path: &str, text: String) -> Self {
        let (tokens, quoted) = tokenize(&text);
        let mut source = Self::default();
        let (mut depth, mut is_public, mut public_type) = (0_usize, false, None);
        for (index, token) in tokens.iter().enumerate() {
            let rest = &tokens[index + 1..];
            match (*token, rest) {
                ("{", _) => depth += 1,
                ("}", _) => depth = depth.saturating_sub(1),
                ("package", _) if depth == 0 => {
                    source.package = rest.iter().copied().take_while(|it| *it != ";").collect();
                }
                ("public", _) if depth == 0 => is_public = true,
                ("class" | "interface" | "enum" | "record", [name, header @ ..])
                    if depth == 0 && name.starts_with(is_word) =>
                {
                    source.types.push(((*name).into(), parent(header)));
                    public_type = public_type.or(std::mem::take(&mut is_public).then_some(*name));
                }
                ("void", [name, "(", ..]) if depth == 1 => {
                    source.methods.insert((*name).into());
                    if *name == "main" && source.main.is_none() {
                        source.main = source.types.last().map(|(name, _)| name.clone());
                    }
                }
                _ => {}
            }
        }
        // Learning platforms rename files, as `Snake-1.java`, which the compiler would refuse.
        let stem = file_name(path).rsplit_once('.').map_or(path, |(stem, _)| stem);
        let name = format!("{}/{}.java", folder_of(path), public_type.unwrap_or(stem));
        source.path = name.trim_start_matches('/').into();
        let words = tokens.into_iter().chain(quoted).filter(|word| word.starts_with(is_word));
        source.words = words.map(String::from).collect();
        Self { text, ..source }
    }

    /// Returns the full name of one of the file's types.
    pub fn qualify(&self, name: &str) -> String {
        if self.package.is_empty() { name.into() } else { format!("{}.{name}", self.package) }
    }

    /// Returns true if this file may use a type of another.
    pub fn uses(&self, other: &Self) -> bool {
        let is_visible = self.package == other.package
            || other.package.split('.').all(|part| self.words.contains(part));
        is_visible && other.types.iter().any(|(name, _)| self.words.contains(name))
    }

    pub fn is_test(&self) -> bool {
        ["junit", "testng"].iter().any(|word| self.words.contains(*word))
            || format!("/{}", self.path).contains("/src/test/")
    }
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Returns the bare name after `extends` in a class's header.
fn parent(header: &[&str]) -> Option<String> {
    let header = header.iter().take_while(|token| **token != "{");
    let after = header.skip_while(|token| **token != "extends").skip(1);
    after
        .take_while(|token| !["<", ">", "implements"].contains(token))
        .last()
        .map(|it| (*it).into())
}

/// Splits code into words and single marks. The words within literals are returned apart.
fn tokenize(text: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut tokens, mut quoted, mut rest) = (Vec::new(), Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let through = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let length = if rest.starts_with("//") {
            through("\n", 2)
        } else if rest.starts_with("/*") {
            through("*/", 2)
        } else if rest.starts_with("\"\"\"") {
            through("\"\"\"", 3)
        } else if first == '"' || first == '\'' {
            let length = literal_length(rest, first);
            quoted.extend(rest[..length].split(|c| !is_word(c)));
            length
        } else {
            let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            let length = word.max(first.len_utf8());
            tokens.push(&rest[..length]);
            length
        };
        rest = rest[length..].trim_start();
    }
    (tokens, quoted)
}

fn literal_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let end = text.char_indices().skip(1).find(|&(_, c)| {
        let ends = c == '\n' || c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn comments_and_literals_declare_nothing() {
        let text = r#"/* package wrong; */ package a . b;
            // class Old extends Nothing {
            class Helper { char c = '{'; String s = "\" class Fake { void main("; }
            public final class App extends processing.core.PApplet implements Runnable {
                static class Inner { public static void main(String[] args) {} }
                public void draw() {}
            }"#;
        let source = Source::read("src/app-1.JAVA", text.into());
        assert_eq!((source.path.as_str(), source.package.as_str()), ("src/App.java", "a.b"));
        assert_eq!(source.types, [("Helper".into(), None), ("App".into(), Some("PApplet".into()))]);
        assert_eq!(source.main, None);
        assert!(source.words.contains("Fake") && !source.words.contains("Old"));
    }

    #[test]
    fn a_file_that_is_cut_short_anywhere_can_be_read() {
        let text = "package é; /* x */ public class É<T extends U> { String s = \"\\é\"; \
            String t = \"\"\"\n\"\"\"; void main(String[] a) { char c = '\\''; } } // end";
        for (end, _) in text.char_indices() {
            assert_eq!(Source::read("A.java", text[..end].into()).text, text[..end]);
        }
        assert_eq!(Source::read("A.java", text.into()).main.as_deref(), Some("É"));
    }
}
