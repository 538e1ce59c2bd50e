//! Going from match to match: to the next one, or after a player.

use labcade_shared::{
    Name, Seat,
    message::{ReplayListing, RoomListing},
    timeline::Seconds,
};

use super::Viewer;
use crate::{Status, Target, http::Pending, session::sentence};

/// How often a follower asks where the player is.
const SEARCH_INTERVAL: Seconds = 2.0;

#[derive(Default)]
pub(super) struct Roaming {
    rooms: Option<Pending>,
    replays: Option<Pending>,
    /// How many matches to move by when the list comes.
    steps: isize,
    following: Option<String>,
    next_search: Seconds,
    /// Why the last search found no one.
    trouble: Option<String>,
    /// The match in which the camera has been put on the followed player.
    aimed_in: Option<Name>,
}

impl Roaming {
    /// What to say while there is no match to show.
    pub fn status(&self) -> Option<Status> {
        let name = self.following.as_ref()?;
        let looking = || format!("Looking for {name}...");
        Some(Status::Connecting(self.trouble.clone().unwrap_or_else(looking)))
    }
}

impl Viewer {
    /// Watches whichever match a player is in, from now on; with none, stays in this one. A part
    /// of the name is enough, in any letter case. A player's own match is left alone.
    pub fn follow(&mut self, name: Option<&str>, now: Seconds) {
        if self.seat().is_none() {
            let following = name.map(str::trim).filter(|name| !name.is_empty()).map(String::from);
            self.roaming = Roaming { following, next_search: now, ..Roaming::default() };
        }
    }

    /// Who is being followed.
    pub fn following(&self) -> Option<&str> {
        self.roaming.following.as_deref()
    }

    pub(super) fn browse(&mut self, step: isize) {
        let steps = self.roaming.steps + step;
        self.roaming = Roaming { steps, ..Roaming::default() };
        match &self.playback {
            Some(playback) if self.live.is_none() => {
                self.roaming.replays = playback.id().map(|_| self.client.get("api/replays"));
            }
            _ => self.roaming.rooms = Some(self.client.get("api/rooms")),
        }
    }

    pub(super) fn roam(&mut self, now: Seconds) {
        match Pending::take_json::<Vec<ReplayListing>>(&mut self.roaming.replays) {
            Some(Ok(replays)) => {
                let ids = replays.into_iter().map(|replay| replay.id).collect();
                let here = self.playback.as_ref().and_then(|it| it.id()).map(String::from);
                self.step_among(ids, here, |id| Target::Replay { id, tick: 0 }, now);
            }
            Some(Err(failure)) => self.lost_the_way(&format!("cannot list replays: {failure}")),
            None => {}
        }
        match Pending::take_json::<Vec<RoomListing>>(&mut self.roaming.rooms) {
            Some(Ok(rooms)) if self.roaming.following.is_some() => self.pursue(&rooms, now),
            Some(Ok(rooms)) => {
                let mut codes: Vec<_> = rooms.into_iter().map(|room| room.room).collect();
                codes.sort();
                let here = self.welcome().map(|welcome| welcome.room.clone());
                self.step_among(codes, here, |room| Target::Watch { room }, now);
            }
            Some(Err(failure)) => self.lost_the_way(&format!("cannot list matches: {failure}")),
            None => {}
        }
        let roaming = &mut self.roaming;
        if roaming.following.is_some() && roaming.rooms.is_none() && now >= roaming.next_search {
            roaming.next_search = now + SEARCH_INTERVAL;
            roaming.rooms = Some(self.client.get("api/rooms"));
        }
        self.aim_at_followed();
    }

    fn step_among(
        &mut self,
        matches: Vec<String>,
        here: Option<String>,
        target: impl Fn(String) -> Target,
        now: Seconds,
    ) {
        let steps = std::mem::take(&mut self.roaming.steps);
        let index = matches.iter().position(|it| Some(it) == here.as_ref());
        let from = index.map_or(if steps > 0 { -1 } else { 0 }, |index| index as isize);
        let to = (from + steps).rem_euclid(matches.len().max(1) as isize) as usize;
        match matches.into_iter().nth(to).filter(|it| Some(it) != here.as_ref()) {
            Some(other) => self.show(target(other), now),
            None => self.announce("There is no other match.".into()),
        }
    }

    fn pursue(&mut self, rooms: &[RoomListing], now: Seconds) {
        let Some(wanted) = self.roaming.following.clone() else { return };
        let here = self.welcome().map(|welcome| welcome.room.as_str());
        let Some((room, name)) = find_player(rooms, &wanted, here) else {
            return self.lost_the_way(&format!("waiting for {wanted} to play..."));
        };
        // A socket that is still opening, and a rewind, are not to be interrupted.
        let busy = self.live.as_ref().is_some_and(|live| {
            self.playback.is_some() || matches!(live.status(), Status::Connecting(_))
        });
        if !busy && (here != Some(&room.room) || self.refusal().is_some()) {
            self.show(Target::Watch { room: room.room.clone() }, now);
        }
        self.roaming.following = Some(name.clone());
        self.roaming.trouble = None;
    }

    fn lost_the_way(&mut self, why: &str) {
        let words = sentence(why);
        if self.roaming.trouble.as_ref() != Some(&words) && self.status() == Status::Live {
            self.announce(words.clone());
        }
        self.roaming.steps = 0;
        self.roaming.trouble = Some(words);
    }

    fn aim_at_followed(&mut self) {
        let (Some(name), Some(frame)) = (&self.roaming.following, &self.frame) else { return };
        let seat = frame.scene.players.iter().position(|player| player.name == name);
        let fresh = self.roaming.aimed_in.as_ref() != Some(&frame.scene.match_id);
        if let Some(seat) = seat.and_then(|seat| Seat::try_from(seat).ok()).filter(|_| fresh) {
            self.camera = seat;
            self.roaming.aimed_in = Some(frame.scene.match_id.clone());
        }
    }
}

/// The room to watch and the player's whole name. The closest name counts first, then a match
/// that is not over, then staying `here`.
fn find_player<'a>(
    rooms: &'a [RoomListing],
    wanted: &str,
    here: Option<&str>,
) -> Option<(&'a RoomListing, &'a String)> {
    let wanted = wanted.to_lowercase();
    let seated = rooms.iter().flat_map(|room| room.players.iter().map(move |name| (room, name)));
    seated.filter(|(_, name)| name.to_lowercase().contains(&wanted)).max_by_key(|(room, name)| {
        let name = name.to_lowercase();
        (name == wanted, name.starts_with(&wanted), !room.phase.is_over(), here == Some(&room.room))
    })
}
