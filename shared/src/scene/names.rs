//! Replaces people's names in a scene.

use super::{Log, Scene};
use crate::Name;

impl Scene {
    /// Gives seats the names that `new_name` returns for their numbers and present names. The old
    /// names are also replaced in the banner, the log and the text on entities.
    pub fn rename_players(&mut self, mut new_name: impl FnMut(usize, &str) -> Option<Name>) {
        let named = self.players.iter_mut().enumerate().filter(|(_, it)| !it.name.is_empty());
        let changes = named.filter_map(|(seat, player)| {
            let name = new_name(seat, &player.name)?;
            Some((std::mem::replace(&mut player.name, name.clone()), name))
        });
        let changes: Vec<_> = changes.collect();
        self.replace_names(&changes);
    }

    /// Replaces each old name with its new one, in the banner, the log and the text on entities.
    pub fn replace_names(&mut self, changes: &[(Name, Name)]) {
        let banner =
            self.banner.iter_mut().flat_map(|it| it.lines.iter_mut().chain([&mut it.title]));
        let labels = self.entities.iter_mut().flat_map(|it| [&mut it.text, &mut it.name]);
        for text in banner.chain(labels).filter(|text| !text.is_empty()) {
            *text = replace(text, changes);
        }
        let mut log = Log::default();
        self.log.lines().for_each(|line| log.push(replace(line, changes)));
        if !log.lines().eq(self.log.lines()) {
            self.log = log;
        }
    }
}

/// Replaces whole words only, in any letter case, so that a player called Al leaves `wall` alone.
fn replace(mut text: &str, changes: &[(Name, Name)]) -> Name {
    let mut out = String::new();
    while let Some(first) = text.chars().next() {
        let at_word = !out.ends_with(char::is_alphanumeric);
        let here = changes.iter().filter(|(name, _)| at_word && !name.is_empty()).filter_map(
            |(name, new_name)| {
                let (start, rest) = text.split_at_checked(name.len())?;
                let whole = !rest.starts_with(char::is_alphanumeric);
                (whole && start.to_lowercase() == name.to_lowercase()).then_some((new_name, rest))
            },
        );
        if let Some((new_name, rest)) = here.min_by_key(|(_, rest)| rest.len()) {
            out.push_str(new_name);
            text = rest;
        } else {
            out.push(first);
            text = &text[first.len_utf8()..];
        }
    }
    out.into()
}
