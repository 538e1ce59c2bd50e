//! Works out from a sketch's source which keys it reads, since a game must list its keys.

use labcade_game_api::pack::MAX_KEYS;

const USUAL_KEYS: [&str; 5] = ["up", "down", "left", "right", "space"];
/// The code of each other named key, and what a sketch may call it.
const NAMED_KEYS: [(&str, u8, &[&str]); 4] = [
    ("enter", 10, &["ENTER", "RETURN", "VK_ENTER"]),
    ("shift", 16, &["SHIFT", "VK_SHIFT"]),
    ("tab", 9, &["TAB", "VK_TAB"]),
    ("backspace", 8, &["BACKSPACE", "VK_BACK_SPACE"]),
];

/// Lists a sketch's keys, and then `pointer` if it reads the mouse.
pub fn used_by(sources: &[&str]) -> Vec<String> {
    let tokens: Vec<_> = sources.iter().flat_map(|text| tokenize(text)).collect();
    let has_mouse = tokens.iter().any(|token| token.starts_with("mouse"));
    let key_words = ["key", "keyCode", "keyPressed", "keyReleased", "keyTyped", "KeyEvent"];
    let has_keys = !has_mouse || tokens.iter().any(|token| key_words.contains(token));
    let mut controls = Vec::new();
    if has_keys {
        controls.extend(USUAL_KEYS.map(String::from));
        // Those that are surely keys come first, in case there are too many.
        for key in
            compared_keys(&tokens).into_iter().chain(tokens.iter().filter_map(|it| likely_key(it)))
        {
            if !controls.contains(&key) && controls.len() < MAX_KEYS {
                controls.push(key);
            }
        }
    }
    controls.extend(has_mouse.then(|| "pointer".into()));
    controls
}

/// Splits code into words, character literals and braces, without its line comments.
fn tokenize(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().map(|line| line.split("//").next().unwrap_or(line));
    let is_gap = |c: char| !c.is_alphanumeric() && !"_'".contains(c);
    code.flat_map(move |line| line.split_inclusive(is_gap))
        .flat_map(move |part| {
            let word = part.trim_end_matches(is_gap);
            [word, &part[word.len()..]]
        })
        .filter(|token| !token.trim_matches([' ', '\t', '(', ')', '=', '!']).is_empty())
}

/// Finds what `key` and `keyCode` are compared with, directly or in a `switch`.
fn compared_keys(tokens: &[&str]) -> Vec<String> {
    let is_key = |token: &str| ["key", "keyCode", "getKey", "getKeyCode"].contains(&token);
    let mut keys = Vec::new();
    // The depth of braces within a switch on a key.
    let mut depth = 0_usize;
    for pair in tokens.windows(2) {
        match (pair[0], pair[1]) {
            (subject, "{") if is_key(subject) || depth > 0 => depth += 1,
            (_, "}") => depth = depth.saturating_sub(1),
            ("case", value) if depth > 0 => keys.extend(key_of(value)),
            (subject, value) if is_key(subject) => keys.extend(key_of(value)),
            _ => {}
        }
    }
    keys
}

/// Reads a character literal or a key's code.
fn key_of(token: &str) -> Option<String> {
    let code = match token.as_bytes() {
        &[b'\'', letter, b'\''] => letter,
        _ => token.parse().ok().filter(|&code| code != 0)?,
    };
    let named = NAMED_KEYS.iter().find(|(_, known, _)| *known == code).map(|it| it.0.into());
    named.or(code.is_ascii_alphanumeric().then(|| char::from(code).to_ascii_lowercase().into()))
}

/// A sketch may pass a key on before it compares it. Capitals are more often a map's tiles.
fn likely_key(token: &str) -> Option<String> {
    match token.as_bytes() {
        &[b'\'', letter @ b'a'..=b'z', b'\''] | &[b'V', b'K', b'_', letter] => {
            Some(char::from(letter).to_ascii_lowercase().into())
        }
        _ => NAMED_KEYS.iter().find(|(.., names)| names.contains(&token)).map(|it| it.0.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn others(source: &str) -> String {
        used_by(&[source])[USUAL_KEYS.len()..].join(" ")
    }

    #[test]
    fn keys_are_found_however_they_are_compared() {
        assert_eq!(others("if (key == 'Q' || keyCode != 82 || key=='1') {}"), "q r 1");
        assert_eq!(others("switch (keyCode) { case 87: { a(); } case 10: } case 66:"), "w enter");
        assert_eq!(others("move(key); if (c == 'p' || k == KeyEvent.VK_X || k == TAB)"), "p x tab");
    }

    #[test]
    fn tiles_arrows_and_comments_add_no_keys() {
        assert_eq!(others("if (keyCode == 37) {} switch (tile) { case 'W': } // key == 'q'"), "");
    }

    #[test]
    fn a_sketch_that_reads_only_the_mouse_has_no_keys() {
        assert_eq!(used_by(&["point(mouseX, mouseY);"]), ["pointer"]);
        assert_eq!(others("if (mousePressed || keyPressed) {}"), "pointer");
    }

    #[test]
    fn the_keys_keep_within_the_limit() {
        let letters: String = ('a'..='z').map(|letter| format!("'{letter}',")).collect();
        let keys = used_by(&[&letters, "key == 'z'"]);
        assert_eq!((keys.len(), keys[USUAL_KEYS.len()].as_str()), (MAX_KEYS, "z"));
    }
}
