//! Names the cause of a fault in JSON, where the parser says only what it expected.

use super::Finding;

const UNIT: &str = "a number stands alone, with no unit; write 60, not 60s or 1:00";

/// Makes a finding that points at the character to change.
pub(super) fn explain(file: &str, text: &str, error: &serde_json::Error) -> Finding {
    let message = error.to_string();
    let expected = message.split(" at line ").next().unwrap_or_default();
    let lines_above = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let offset = text.floor_char_boundary(offset);
    let known = foreign_markup(text).or_else(|| cause(text, offset, expected));
    let (offset, cause) = known.unwrap_or((offset, expected));
    let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line = text[..offset].matches('\n').count() as u32 + 1;
    Finding::new("json", file, Some(line), format!("this is not valid JSON: {cause}"))
        .at_column(text[line_start..offset].chars().count() as u32 + 1)
}

/// Finds the first line that another program put in the file. No line of JSON starts like these.
fn foreign_markup(text: &str) -> Option<(usize, &'static str)> {
    const CONFLICT: &str = "it has a merge conflict; keep one version, and remove the lines \
        <<<<<<<, ======= and >>>>>>>";
    const MARKS: [(&str, &str); 5] = [
        (r"{\rtf", "it is rich text (RTF); save it as plain text"),
        ("```", "it is in a Markdown fence; remove the ``` lines, and any text outside them"),
        ("<<<<<<<", CONFLICT),
        ("=======", CONFLICT),
        (">>>>>>>", CONFLICT),
    ];
    text.lines().map(str::trim_start).find_map(|line| {
        let (_, cause) = MARKS.iter().find(|(mark, _)| line.starts_with(mark))?;
        Some((line.as_ptr().addr() - text.as_ptr().addr(), *cause))
    })
}

/// Recognises a number that is not written as JSON writes it, at or just before `offset`.
fn number_slip(text: &str, offset: usize, expected: &str) -> Option<(usize, &'static str)> {
    let is_digit = |it: char| it.is_ascii_digit();
    let (before, rest) = text.split_at(offset);
    if expected == "key must be a string" {
        let is_split = before.strip_suffix(',')?.ends_with(is_digit) && rest.starts_with(is_digit);
        return is_split.then_some((offset - 1, "a number has no comma; write 1.5 or 1500"));
    }
    let is_in_word = |it: char| it.is_alphanumeric() || "+-._%:/".contains(it);
    let start = before.trim_end_matches(|it| it != ':' && is_in_word(it)).len();
    let word = text[start..].split(|it| !is_in_word(it)).next()?;
    let unsigned = word.trim_start_matches('-');
    let has_unit = !word.trim_start_matches(|it| is_digit(it) || "+-.".contains(it)).is_empty();
    let cause = match unsigned.as_bytes() {
        [b'+', b'0'..=b'9', ..] => "a number has no plus sign",
        [b'.', b'0'..=b'9', ..] => "a number needs a digit before its point, as in 0.5",
        [b'0', b'0'..=b'9', ..] => "a number has no zero in front; write 60, not 060",
        [b'0'..=b'9', .., b'.'] => "a number needs a digit after its point, or no point",
        [b'0'..=b'9', ..] if has_unit && start < offset => UNIT,
        _ if before.trim_end_matches(' ').ends_with(is_digit)
            && rest.starts_with(char::is_alphabetic) =>
        {
            UNIT
        }
        _ => return None,
    };
    Some((start, cause))
}

/// Recognises the usual slips from the characters around `offset`, where the parser stopped.
fn cause(text: &str, offset: usize, expected: &str) -> Option<(usize, &'static str)> {
    let (before, rest) = (text[..offset].trim_end(), &text[offset..]);
    let previous = before.floor_char_boundary(before.len().saturating_sub(1));
    let last = text.floor_char_boundary(text.trim_end().len().saturating_sub(1));
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start));
    let wants_comma = expected.starts_with("expected `,`");
    let number = number_slip(text, offset, expected);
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
        Some(';') => (offset, "it has no semicolons; a comma goes between items, and nothing last"),
        Some('\u{ff01}'..='\u{ff5e}' | '、') => {
            (offset, "this is a full-width character; type it again with a Latin keyboard")
        }
        Some(space) if space == '\u{200b}' || (space.is_whitespace() && !space.is_ascii()) => {
            (offset, "this is a special space, as web pages have; type a plain one")
        }
        _ if expected == "trailing characters" => {
            (offset, "there is more after the last closing bracket")
        }
        _ if expected == "expected `:`" => (previous, "a colon is missing after this name"),
        _ if number.is_some() => return number,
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
            ("{\"a\": 1;\n\"b\": 2}", (1, 8), "semicolons"),
            ("{};", (1, 3), "semicolons"),
            ("{\"a\": 1，\"b\": 2}", (1, 8), "full-width"),
            ("{\"a\"：1}", (1, 5), "full-width"),
            ("{\u{a0}\"a\": 1}", (1, 2), "special space"),
            ("{\"a\":60s}", (1, 6), "no unit"),
            ("{\"a\": 60 seconds}", (1, 10), "no unit"),
            ("{\"a\": 1:30}", (1, 7), "no unit"),
            ("{\"a\": 060}", (1, 7), "zero in front"),
            ("{\"a\": .5}", (1, 7), "before its point"),
            ("{\"a\": -.5}", (1, 7), "before its point"),
            ("{\"a\": 5.}", (1, 7), "after its point"),
            ("{\"a\": +5}", (1, 7), "plus sign"),
            ("{\"a\": 1,5}", (1, 8), "no comma"),
            ("{\"a\": level1.txt}", (1, 7), "word goes in double quotes"),
            ("Here it is:\n```json\n{}\n```", (2, 1), "Markdown"),
            (
                "{\n<<<<<<< HEAD\n\"a\": 1\n=======\n\"a\": 2\n>>>>>>> b\n}",
                (2, 1),
                "merge conflict",
            ),
            ("{\\rtf1\\ansi \\{\"a\": 1\\}}", (1, 1), "plain text"),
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
