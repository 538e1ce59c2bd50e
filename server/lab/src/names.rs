//! Looks up the names of people by their ids, as one viewer may see them.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use labcade_engine::Viewer;
use labcade_shared::message::MAX_NAME_CHARS;
use labcade_storage::store::{MatchTag, Player, Store, StoreError, StoreSnapshot};

use super::{
    text::{same_name, short_name},
    visibility::{author_for, is_masked, name_for},
};

/// In a label, the author's name is cut to this length, so that the fighter's has room too.
const MAX_AUTHOR_CHARS: usize = 16;

/// The present names of some people, for one answer.
pub(crate) struct Names<'a> {
    viewer: &'a Viewer,
    pub snapshot: Arc<StoreSnapshot>,
    /// The snapshot has every student, but only the guests who were renamed or barred.
    guests: HashMap<String, Player>,
}

impl<'a> Names<'a> {
    /// Reads these people, and the authors of these versions.
    pub fn load<'b>(
        store: &Store,
        viewer: &'a Viewer,
        people: impl IntoIterator<Item = &'b String>,
        versions: impl IntoIterator<Item = &'b String>,
    ) -> Result<Self, StoreError> {
        let snapshot = store.snapshot();
        let mut ids: BTreeSet<_> = people.into_iter().map(String::as_str).collect();
        ids.extend(versions.into_iter().filter_map(|version| snapshot.credit(version)?.owner));
        let guests =
            store.players(ids.into_iter().filter(|id| !snapshot.players.contains_key(*id)))?;
        Ok(Self { viewer, snapshot, guests })
    }

    /// Knows only the people who are in the snapshot.
    pub fn without_guests(viewer: &'a Viewer, snapshot: Arc<StoreSnapshot>) -> Self {
        Self { viewer, snapshot, guests: HashMap::new() }
    }

    /// Returns the name of the player with this id, unless the store has no such player.
    pub fn of(&self, id: &str) -> Option<String> {
        Some(name_for(self.viewer, self.person(id)?))
    }

    /// Returns the name of a version's author.
    pub fn author_of(&self, version: &str) -> Option<String> {
        author_for(self.viewer, self.author(version)?, &self.snapshot)
    }

    /// Returns true if a version's author is barred, so that the viewer is not shown its name.
    pub fn masks(&self, version: &str) -> bool {
        self.author(version).is_some_and(|author| is_masked(self.viewer, author))
    }

    /// Returns the name of the student who made a match's pack, or hosts its game.
    pub fn pack_author(&self, tag: &MatchTag) -> Option<String> {
        if let Some(program) = &tag.program {
            return author_for(self.viewer, self.person(&program.host)?, &self.snapshot);
        }
        let is_pack =
            |version: &&String| self.snapshot.credit(version).is_some_and(|it| !it.fighter);
        self.author_of(tag.uploads.iter().find(is_pack)?)
    }

    /// Returns the name that a fighter plays under. It includes the author's if someone else has a
    /// fighter of the same name.
    pub fn fighter_label(&self, name: &str, version: &str) -> String {
        let Some((own, _)) = self.snapshot.version(version) else { return short_name(name) };
        let has_namesake = self.snapshot.packs.iter().any(|other| {
            other.fighter
                && (&other.game, &other.class) == (&own.game, &own.class)
                && other.owner != own.owner
                && same_name(&other.name, name)
        });
        let author = self.author_of(version).filter(|_| has_namesake);
        author.map_or_else(|| short_name(name), |author| short_label(name, &author))
    }

    fn author(&self, version: &str) -> Option<&Player> {
        self.person(self.snapshot.credit(version)?.owner?)
    }

    fn person(&self, id: &str) -> Option<&Player> {
        self.snapshot.players.get(id).or_else(|| self.guests.get(id))
    }
}

/// Writes `name (author)` within the length that a game can show.
pub(crate) fn short_label(name: &str, author: &str) -> String {
    let author = format!(" ({})", format!("{author:.MAX_AUTHOR_CHARS$}").trim_end());
    let room = MAX_NAME_CHARS - author.chars().count();
    format!("{}{author}", format!("{name:.room$}").trim_end())
}

#[cfg(test)]
mod tests {
    use super::short_label;

    #[test]
    fn a_label_keeps_part_of_each_name() {
        assert_eq!(short_label("Rocky", "Ada"), "Rocky (Ada)");
        let label = short_label("an-unusually-long-name-for-a-fighter", "Zoé van der Müller-Smith");
        assert_eq!(label, "an-unusually- (Zoé van der Müll)");
    }
}
