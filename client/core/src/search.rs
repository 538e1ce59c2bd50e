//! Compares names without regard to letter case or accents.

/// Each plain spelling, with the Latin letters that stand for it. Unicode's own tables would add
/// a twentieth to the browser's download.
#[rustfmt::skip]
const PLAIN: [(&str, &str); 22] = [
    ("a", "àáâãäåāăąạảấầẩẫậắằẳẵặ"), ("c", "çćĉċč"), ("d", "ďđð"), ("e", "èéêëēĕėęěẹẻẽếềểễệ"),
    ("g", "ĝğġģ"), ("h", "ĥħ"), ("i", "ìíîïĩīĭįıỉị"), ("j", "ĵ"), ("k", "ķ"), ("l", "ĺļľŀł"),
    ("n", "ñńņň"), ("o", "òóôõöøōŏőơọỏốồổỗộớờởỡợ"), ("r", "ŕŗř"), ("s", "śŝşšș"), ("t", "ţťŧț"),
    ("u", "ùúûüũūŭůűųưụủứừửữự"), ("w", "ŵ"), ("y", "ýÿŷỳỵỷỹ"), ("z", "źżž"), ("ss", "ß"),
    ("ae", "æ"), ("oe", "œ"),
];

/// Returns text in lower case, without accents on its Latin letters.
pub(crate) fn search_key(text: &str) -> String {
    let mut key = String::new();
    for letter in text.trim().to_lowercase().chars() {
        match PLAIN.iter().find(|(_, accented)| !letter.is_ascii() && accented.contains(letter)) {
            Some((plain, _)) => key.push_str(plain),
            None if ('\u{300}'..='\u{36f}').contains(&letter) => {}
            None => key.push(letter),
        }
    }
    key
}

/// Returns whether some text holds what a user is searching for.
pub fn matches_search(text: &str, query: &str) -> bool {
    search_key(text).contains(&search_key(query))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accents_and_case_do_not_matter_but_letters_do() {
        for (text, query) in
            [("Zoë", "zoe"), ("Zoe\u{308}", "ZOË"), ("Nguyễn", "nguyen"), ("李明", "明")]
        {
            assert!(matches_search(text, query), "{query} in {text}");
        }
        assert!(!matches_search("Zoë", "zoa"));
    }
}
