//! The names in a match, and the copy of its replay, that one viewer gets.

use std::{collections::HashMap, sync::Arc};

use labcade_engine::{Command, RoomInfo, Viewer};
use labcade_match::{Event, MatchFacts};
use labcade_shared::{
    Name, Seat,
    replay::{Redaction, Replay},
};
use labcade_storage::{
    replays::{ReplayMeta, Replays},
    store::{MatchTag, Store, contests::REMOVED_NAME},
};

use super::{
    LabError,
    names::{Names, short_label},
    text::short_name,
    visibility::{ReplayAccess, Visibility, is_instructor, is_player},
};

/// Makes the copies of replays that viewers get.
pub struct Matches {
    store: Arc<Store>,
    visibility: Arc<Visibility>,
    replays: Replays,
}

/// Who played a match.
pub struct Cast<'a> {
    /// The match's facts.
    pub facts: &'a MatchFacts,
    /// The id of the last player in each seat.
    pub seat_players: &'a [Option<String>],
    /// Each seat's last name, as it was recorded.
    pub recorded_names: &'a [String],
}

impl<'a> Cast<'a> {
    /// Returns `None` for a replay that has no facts.
    pub fn of(replay: &'a ReplayMeta) -> Option<Self> {
        let (facts, recorded_names) = (replay.facts.as_ref()?, &replay.listing.players);
        Some(Self { facts, seat_players: &replay.seat_players, recorded_names })
    }

    /// Returns the name to show in place of one that was recorded in a seat, if they differ.
    pub(crate) fn rename(
        &self,
        names: &Names<'_>,
        tag: &MatchTag,
        seat: usize,
        recorded: &str,
    ) -> Option<Name> {
        let name = match (self.seat_players.get(seat), fighter_in(tag, seat)) {
            (Some(Some(player)), _) => self.name_of_person(names, player, seat, recorded)?,
            (_, Some(version)) => name_of_fighter(names, version, recorded),
            _ => return None,
        };
        (name != recorded).then(|| name.into())
    }

    fn name_of_person(
        &self,
        names: &Names<'_>,
        player: &str,
        seat: usize,
        recorded: &str,
    ) -> Option<String> {
        let everyone = &self.facts.player_ids;
        if !self.has_changed_hands()
            || self.recorded_names.get(seat).is_some_and(|it| it == recorded)
        {
            return names.of(player);
        }
        // It is not known who had the seat then, so the name stays only if one of them still has it.
        let is_current = everyone.iter().any(|id| names.of(id).is_some_and(|it| it == recorded));
        (!is_current).then(|| format!("Player {}", seat + 1))
    }

    /// Returns true if a viewer may read the notes of the bot that played a seat. If a seat has
    /// changed hands, it is not known whose they are.
    fn shows_notes(&self, viewer: &Viewer, seat: Seat) -> bool {
        let player = self.seat_players.get(usize::from(seat)).and_then(Option::as_deref);
        is_instructor(viewer) || (is_player(viewer, player) && !self.has_changed_hands())
    }

    /// A hosted match's first player is its host, who may never have had a seat.
    fn has_changed_hands(&self) -> bool {
        let host = MatchTag::parse(self.facts.tag.as_deref()).program.map(|it| it.host);
        let mut people = self.facts.player_ids.iter().filter(|id| Some(*id) != host.as_ref());
        people.any(|id| !self.seat_players.contains(&Some(id.clone())))
    }
}

pub(crate) fn fighter_in(tag: &MatchTag, seat: usize) -> Option<&String> {
    tag.fighters.get(&Seat::try_from(seat).ok()?)
}

/// A fighter that played under a label gets its author's present name in it.
fn name_of_fighter(names: &Names<'_>, version: &str, recorded: &str) -> String {
    if names.masks(version) {
        return REMOVED_NAME.into();
    }
    let own_name = names.snapshot.credit(version).map(|it| it.name);
    let unlabelled = recorded.strip_suffix(')').and_then(|it| it.rsplit_once(" (")).map(|it| it.0);
    match (own_name, unlabelled) {
        (Some(name), Some(_)) if short_name(name) != recorded => {
            names.author_of(version).map_or_else(|| short_name(name), |it| short_label(name, &it))
        }
        (None, Some(name)) => name.into(),
        _ => recorded.into(),
    }
}

impl Matches {
    pub(crate) fn new(store: &Arc<Store>, visibility: &Arc<Visibility>, replays: &Replays) -> Self {
        Self { store: store.clone(), visibility: visibility.clone(), replays: replays.clone() }
    }

    /// Lists the commands that give the fighters in these rooms the labels that they now have, and
    /// close the rooms that play an erased person's upload.
    pub fn commands_after_change(
        &self,
        rooms: &[RoomInfo],
        erased_versions: &[String],
    ) -> Result<Vec<Command>, LabError> {
        let tags: Vec<_> =
            rooms.iter().map(|it| MatchTag::parse(it.facts.tag.as_deref())).collect();
        let names = Names::load(
            &self.store,
            &Viewer::Anyone,
            [],
            tags.iter().flat_map(|it| it.fighters.values()),
        )?;
        let mut commands = Vec::new();
        for (RoomInfo { listing, standings, .. }, tag) in rooms.iter().zip(&tags) {
            if tag.uploads.iter().any(|version| erased_versions.contains(version)) {
                commands.push(Command::close(
                    &listing.room,
                    "the instructor has removed what this room plays",
                ));
                continue;
            }
            for (&seat, version) in &tag.fighters {
                let Some(shown) = standings.get(usize::from(seat)).map(|it| &it.name) else {
                    continue;
                };
                let name = name_of_fighter(&names, version, shown);
                if name != *shown {
                    commands.push(Command::Event {
                        room: listing.room.clone(),
                        event: Event::Rename { seat, name },
                    });
                }
            }
        }
        Ok(commands)
    }

    /// Returns a viewer's copy of a finished replay.
    pub fn finished_replay(
        &self,
        viewer: &Viewer,
        replay: &ReplayMeta,
    ) -> Result<Vec<u8>, LabError> {
        let access = self.access(viewer, replay.facts.as_ref())?;
        let file = self.replays.read(&replay.listing.id).map_err(|_| no_such_replay())?;
        match Cast::of(replay) {
            Some(cast) => self.copy_for(viewer, &cast, access, file),
            None => Ok(file),
        }
    }

    /// Decides what a viewer gets of a replay. One that they may not see is reported as missing.
    pub fn access(
        &self,
        viewer: &Viewer,
        facts: Option<&MatchFacts>,
    ) -> Result<ReplayAccess, LabError> {
        self.visibility.replay_access(viewer, facts).ok_or_else(no_such_replay)
    }

    /// Takes out of a replay's file what a viewer may not have, and brings its names up to date.
    pub fn copy_for(
        &self,
        viewer: &Viewer,
        cast: &Cast<'_>,
        access: ReplayAccess,
        file: Vec<u8>,
    ) -> Result<Vec<u8>, LabError> {
        let tag = MatchTag::parse(cast.facts.tag.as_deref());
        let people = cast.facts.player_ids.iter().chain(cast.seat_players.iter().flatten());
        let names = Names::load(&self.store, viewer, people, &tag.uploads)?;
        // Every scene that is encoded again asks for its names.
        let known = std::cell::RefCell::new(HashMap::new());
        let rename = |seat, recorded: &str| {
            let mut known = known.borrow_mut();
            let name = known.entry((seat, Name::from(recorded)));
            name.or_insert_with(|| cast.rename(&names, &tag, seat, recorded)).clone()
        };
        let is_author = |seat| {
            let credit = tag.fighters.get(&seat).and_then(|it| names.snapshot.credit(it));
            is_player(viewer, credit.and_then(|credit| credit.owner))
        };
        let redaction = Redaction {
            keeps_pack: access.pack,
            keeps_provenance: access.seed,
            keeps_notes: &|seat| cast.shows_notes(viewer, seat) || is_author(seat),
            rename: &rename,
        };
        let original = is_instructor(viewer).then(|| file.clone());
        let copy = Replay::open(file).and_then(|replay| replay.redacted(&redaction));
        // A damaged file cannot be redacted, so only the instructor gets it.
        copy.or_else(|error| original.ok_or_else(|| LabError::internal(error)))
    }
}

/// Makes the error for a replay that does not exist, or that the viewer may not see.
pub fn no_such_replay() -> LabError {
    LabError::not_found("not-found", "replay")
}
