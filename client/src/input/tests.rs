use super::*;

const PLAIN: KeyMods = KeyMods { shift: false, ctrl: false, alt: false, logo: false };

impl Translator {
    fn type_key(&mut self, code: KeyCode, character: char, mods: KeyMods) {
        if self.text_comes_first {
            self.char_event(character, mods, false);
            self.key_down_event(code, mods, false);
        } else {
            self.key_down_event(code, mods, false);
            self.char_event(character, mods, false);
        }
    }
}

/// Returns the inputs that some events produce, and checks that they are the same for either order
/// of key and character.
fn translated(events: impl Fn(&mut Translator)) -> String {
    let [first, second] = [true, false].map(|text_comes_first| {
        let mut translator = Translator { text_comes_first, ..Translator::default() };
        events(&mut translator);
        let words = translator.take().into_iter().map(|input| match input {
            Input::Button(Button { name, repeat: true, .. }) => format!("~{name}"),
            Input::Button(Button { name, alias, down, .. }) => {
                let alias = alias.map(|alias| format!("|{alias}")).unwrap_or_default();
                format!("{}{name}{alias}", if down { '+' } else { '-' })
            }
            Input::Text(text) => format!("'{text}'"),
            other => format!("{other:?}"),
        });
        words.collect::<Vec<_>>().join(" ")
    });
    assert_eq!(first, second);
    first
}

#[test]
fn taps_within_one_frame_all_count_and_repeats_are_marked() {
    let translated = translated(|keys| {
        keys.key_down_event(KeyCode::Right, PLAIN, false);
        keys.key_up_event(KeyCode::Right, PLAIN);
        keys.key_down_event(KeyCode::Right, PLAIN, false);
        keys.key_down_event(KeyCode::Right, PLAIN, true);
    });
    assert_eq!(translated, "+Right -Right +Right ~Right");
}

#[test]
fn a_key_is_named_by_what_it_types_and_released_by_that_name() {
    let translated = translated(|keys| {
        keys.type_key(KeyCode::Q, 'a', PLAIN);
        keys.type_key(KeyCode::Period, '>', KeyMods { shift: true, ..PLAIN });
        keys.type_key(KeyCode::F, 'А', PLAIN);
        keys.key_up_event(KeyCode::Q, PLAIN);
    });
    assert_eq!(translated, "+a 'a' +>|. '>' +а|f 'А' -a");
}

#[test]
fn a_key_whose_release_was_missed_can_be_pressed_again() {
    let translated = translated(|keys| {
        keys.key_down_event(KeyCode::Up, PLAIN, false);
        keys.window_minimized_event();
        keys.key_down_event(KeyCode::Up, PLAIN, true);
    });
    assert_eq!(translated, "+Up FocusLost +Up");
}

#[test]
fn a_shortcut_types_nothing_and_holds_nothing() {
    let translated = translated(|keys| {
        keys.type_key(KeyCode::V, 'v', KeyMods { logo: true, ..PLAIN });
        keys.type_key(KeyCode::V, 'v', PLAIN);
    });
    assert_eq!(translated, "Paste +v 'v'");
}
