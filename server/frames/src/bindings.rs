//! Gives each of a program's keys its buttons.

use std::collections::BTreeMap;

use labcade_shared::Name;

use crate::{Fault, fields::did_you_mean};

/// The buttons that type no character.
const NAMED_BUTTONS: [&str; 12] = [
    "Up",
    "Down",
    "Left",
    "Right",
    "Space",
    "Enter",
    "Shift",
    "Tab",
    "Backspace",
    "MouseLeft",
    "MouseRight",
    "Touch",
];
/// The second button of each arrow, unless another key has it.
const WASD: [(&str, &str); 4] = [("Up", "w"), ("Down", "s"), ("Left", "a"), ("Right", "d")];
/// The buttons for keys whose names suggest none, in the order that they are given out.
const SPARE_BUTTONS: [&str; 20] = [
    "Space", "x", "z", "c", "v", "b", "f", "g", "e", "q", "1", "2", "3", "4", "5", "6", "7", "8",
    "9", "0",
];

type Bindings = BTreeMap<Name, Vec<Name>>;

/// Checks the bindings that the program chose, and adds those of its other keys.
pub fn complete(keys: &[Name], chosen: Bindings) -> Result<Bindings, Fault> {
    let mut bindings = Bindings::new();
    for (key, names) in chosen {
        let fault = |message| Fault::new(format!("bindings.{key}"), message);
        if !keys.contains(&key) {
            let hint = did_you_mean(&key, keys.iter().map(Name::as_str));
            return Err(fault(format!("this is not one of the keys{hint}")));
        }
        let buttons = names.iter().map(|name| {
            let hint = || did_you_mean(name, NAMED_BUTTONS);
            button(name).ok_or_else(|| fault(format!("{name:?} is not a button{}", hint())))
        });
        let buttons = buttons.collect::<Result<_, _>>()?;
        bindings.insert(key, buttons);
    }
    let unbound: Vec<_> = keys.iter().filter(|key| !bindings.contains_key(*key)).collect();
    for &key in &unbound {
        bind(&mut bindings, key, button(key));
    }
    for &key in &unbound {
        let letter = WASD.iter().find(|(arrow, _)| arrow.eq_ignore_ascii_case(key));
        bind(&mut bindings, key, letter.map(|(_, letter)| (*letter).into()));
    }
    for key in unbound {
        if !bindings.contains_key(key) {
            bind(&mut bindings, key, SPARE_BUTTONS.map(Name::new_static));
        }
    }
    Ok(bindings)
}

/// Gives a key the first of these buttons that is free.
fn bind(bindings: &mut Bindings, key: &Name, buttons: impl IntoIterator<Item = Name>) {
    let is_free = |button: &Name| !bindings.values().flatten().any(|taken| taken == button);
    if let Some(button) = buttons.into_iter().find(is_free) {
        bindings.entry(key.clone()).or_default().push(button);
    }
}

/// Returns the button that a name stands for, in any letter case.
fn button(name: &str) -> Option<Name> {
    let name = if name == " " { "Space" } else { name };
    let named = NAMED_BUTTONS.into_iter().find(|it| it.eq_ignore_ascii_case(name));
    named.map(Name::new_static).or((name.chars().count() == 1).then(|| name.to_lowercase().into()))
}
