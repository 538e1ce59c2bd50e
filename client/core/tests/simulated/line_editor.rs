//! Tests the line editor.

use labcade_client_core::{Edit, LineEditor};

#[test]
fn editing_works_on_whole_characters_within_the_limit() {
    let mut line = LineEditor::with_limit(10);
    line.insert("caf\u{1b}é\r\nau lait");
    assert_eq!((line.text(), line.cursor()), ("café au la", 10));
    let edits = [Edit::DeleteWord, Edit::DeleteWord, Edit::Left, Edit::Backspace, Edit::Home];
    edits.into_iter().chain([Edit::Backspace, Edit::Delete]).for_each(|edit| line.edit(edit));
    assert_eq!((line.text(), line.cursor()), ("af ", 0));
}

#[test]
fn history_goes_back_and_returns_to_what_was_being_typed() {
    let mut line = LineEditor::default();
    for text in ["north", "look", "look", " "] {
        line.insert(text);
        line.submit();
    }
    line.insert("ta");
    let shown = [Edit::Older, Edit::Older, Edit::Older, Edit::Newer, Edit::Newer].map(|edit| {
        line.edit(edit);
        line.text().to_owned()
    });
    assert_eq!(shown, ["look", "north", "north", "look", "ta"]);
}

#[test]
fn completion_takes_names_of_several_words_and_offers_each_in_turn() {
    let words = ["take", "Brass Key", "Brass Lamp", "lamb"].map(Into::into);
    let mut line = LineEditor::default();
    let shown = ["t", "bra", "", ""].map(|typed| {
        if !typed.is_empty() {
            line.insert(typed);
        }
        line.complete(&words);
        line.text().to_owned()
    });
    assert_eq!(shown, ["take ", "take Brass Key", "take Brass Lamp", "take Brass Key"]);
    line.set_text("take brass la");
    line.complete(&words);
    assert_eq!(line.text(), "take Brass Lamp ");
}
