//! Names the cause of a fault in JSON, where the parser says only what it expected.

use super::Finding;

/// Makes a finding that points at the character to change.
pub(super) fn explain(file: &str, text: &str, error: &serde_json::Error) -> Finding {
    let message = error.to_string();
    let expected = message.split(" at line ").next().unwrap_or_default();
    let lines_above = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let offset = text.floor_char_boundary(offset);
    let (offset, cause) = cause(text, offset, expected).unwrap_or((offset, expected));
    let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line = text[..offset].matches('\n').count() as u32 + 1;
    Finding::new("json", file, Some(line), format!("this is not valid JSON: {cause}"))
        .at_column(text[line_start..offset].chars().count() as u32 + 1)
}

/// Recognises the usual slips from the characters around `offset`, where the parser stopped.
fn cause(text: &str, offset: usize, expected: &str) -> Option<(usize, &'static str)> {
    let (before, rest) = (text[..offset].trim_end(), &text[offset..]);
    let previous = before.floor_char_boundary(before.len().saturating_sub(1));
    let last = text.floor_char_boundary(text.trim_end().len().saturating_sub(1));
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start));
    let wants_comma = expected.starts_with("expected `,`");
    Some(match rest.chars().next() {
        _ if text.trim().is_empty() => (0, "the file is empty"),
        _ if expected.starts_with("control character") => {
            (previous, "a string has no closing quote on its line, or holds a tab")
        }
        _ if expected == "invalid escape" => {
            (offset, r"a backslash in a string is written \\; in a path, write / instead")
        }
        _ if expected == "EOF while parsing a string" => (last, "a string has no closing quote"),
        _ if expected == "EOF while parsing a list" => (last, "a closing ] is missing"),
        _ if expected == "EOF while parsing an object" => (last, "a closing } is missing"),
        _ if expected.starts_with("EOF") => (last, "the file ends too soon"),
        Some('}' | ']') if before.ends_with(',') => {
            (previous, "there is a spare comma after the last item; remove it")
        }
        Some(',') if before.ends_with([',', '[', '{']) || expected == "trailing characters" => {
            (offset, "there is a spare comma; remove it")
        }
        _ if starts_with_any(&["//", "/*", "#"]) => (offset, "it has no comments; remove this one"),
        Some('\'' | '‘' | '’' | '“' | '”' | '„') => {
            (offset, "names and strings go in straight double quotes")
        }
        _ if expected == "trailing characters" => {
            (offset, "there is more after the last closing bracket")
        }
        _ if expected == "expected `:`" => (previous, "a colon is missing after this name"),
        _ if expected == "key must be a string" => (offset, "a field's name goes in double quotes"),
        Some('}') if wants_comma => (offset, "a closing ] is missing before this }"),
        Some(']') if wants_comma => (offset, "a closing } is missing before this ]"),
        Some('"' | '{' | '[' | '-' | '0'..='9') if wants_comma => {
            (previous, "a comma is missing after this")
        }
        Some(letter) if letter.is_alphabetic() && !wants_comma && !before.is_empty() => {
            (offset, "a word goes in double quotes, unless it is true, false or null in lower case")
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::pack::json::parse;

    #[test]
    fn each_usual_slip_is_named_where_it_is() {
        let cases = [
            ("{\n\"é\": 1,\n}", (2, 7), "spare comma"),
            ("[1,\n2 ,\n\n]", (2, 3), "spare comma"),
            ("[1,,2]", (1, 4), "spare comma"),
            ("{},", (1, 3), "spare comma"),
            ("{\"a\": 1\n\"b\": 2}", (1, 7), "comma is missing"),
            ("[{}\n{}]", (1, 3), "comma is missing"),
            ("{\"a\" 1}", (1, 4), "colon"),
            ("{\n// lives\n}", (2, 1), "comments"),
            ("{'a': 1}", (1, 2), "straight double quotes"),
            ("{\"a\": “b”}", (1, 7), "straight double quotes"),
            ("{a: 1}", (1, 2), "name goes in double quotes"),
            ("{\"a\": True}", (1, 7), "lower case"),
            (r#"["maps\level.txt"]"#, (1, 8), "backslash"),
            ("{\"a\": [1}", (1, 9), "] is missing"),
            ("{\"a\": 1\n\n", (1, 7), "} is missing"),
            ("{}\n}", (2, 1), "more after"),
            (" \n", (1, 1), "empty"),
        ];
        for (text, (line, column), cause) in cases {
            let fault = parse("f", text).unwrap_err();
            assert!(fault.message.contains(cause), "{text}: {fault}");
            assert_eq!((fault.line, fault.column), (Some(line), Some(column)), "{text}");
        }
        let unclosed = parse("f", "{\"a\": \"b,\n\"c\": 1}").unwrap_err();
        assert!(unclosed.message.contains("closing quote") && unclosed.line == Some(1));
    }
}
