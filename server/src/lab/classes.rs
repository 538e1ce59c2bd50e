//! Classes, their rosters and their players.

use std::collections::BTreeSet;

use axum::http::StatusCode;

use super::{Lab, Problem, Tag, roster};
use crate::store::{Change, Class, Player, Student, new_id};

impl Lab {
    /// The class with this id, or else the one being taught.
    pub(super) fn class(&self, id: Option<&str>) -> Result<Class, Problem> {
        let directory = self.store.directory();
        let class = directory.class(id.unwrap_or(&directory.settings.class)).cloned();
        class.ok_or_else(|| Problem::not_found("no-such-class", "class"))
    }

    pub(super) fn active_class(&self, id: Option<&str>) -> Result<Class, Problem> {
        let class = self.class(id)?;
        if class.archived {
            return Err(Problem::conflict(format!("{} is archived; restore it first", class.name)));
        }
        Ok(class)
    }

    pub(super) fn add_class(&self, name: String) -> Result<Class, Problem> {
        let id = new_id();
        self.store.commit(Change::Class { id: id.clone(), name: name.clone() })?;
        Ok(Class { id, name, archived: false })
    }

    /// Revokes a class's codes, and gives the ids of its students. If it was being taught, the
    /// latest other class takes its place, or else a new one.
    pub(super) fn archive(&self, id: &str) -> Result<Vec<String>, Problem> {
        let _editing = self.edit()?;
        let class = self.class(Some(id))?.id;
        let directory = self.store.directory();
        if directory.settings.class == class {
            let next = directory.classes.iter().rfind(|other| other.id != class && !other.archived);
            let next = next.cloned().map_or_else(|| self.add_class("New class".into()), Ok)?;
            self.set("class", next.id)?;
        }
        let students =
            directory.players.values().filter(|it| it.class == class && it.code.is_some());
        let students = students.map(|student| student.id.clone()).collect();
        self.store.commit(Change::Archive { class, archived: true })?;
        Ok(students)
    }

    /// Replaces a class's roster with the one in this file.
    pub(super) fn import_roster(
        &self,
        class: Option<&str>,
        file: &[u8],
    ) -> Result<Vec<Student>, Problem> {
        let rows = roster::read(file).map_err(|fault| Problem {
            line: fault.line,
            ..Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "bad-roster", fault.to_string())
        })?;
        let _editing = self.edit()?;
        let class = self.active_class(class)?.id;
        let students = roster::merge(rows, &self.store.players_of(&class)?);
        self.store.commit(Change::Roster { class, students: students.clone() })?;
        Ok(students)
    }

    pub(super) fn player(&self, id: &str) -> Result<Player, Problem> {
        self.store.player(id)?.ok_or_else(|| Problem::not_found("no-such-player", "player"))
    }

    /// Removes a player, their results, saves and packs, and every replay that shows them or holds
    /// one of their packs. Says how many replays that was.
    pub(super) fn erase(&self, id: &str) -> Result<usize, Problem> {
        let _editing = self.edit()?;
        let player = self.player(id)?.id;
        let directory = self.store.directory();
        let packs = directory.packs.iter().filter(|pack| pack.owner.as_ref() == Some(&player));
        let versions: BTreeSet<_> =
            packs.flat_map(|pack| &pack.versions).map(|it| &it.id).collect();
        self.store.commit(Change::Erase { player: player.clone() })?;
        self.contests.unload_packs();
        self.contests.wake();
        Ok(self.replays.erase(|facts| {
            facts.player_ids.contains(&player)
                || Tag::parse(facts.tag.as_deref())
                    .uploads
                    .iter()
                    .any(|used| versions.contains(used))
        }))
    }
}
