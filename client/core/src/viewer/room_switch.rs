//! Decides when a spectator goes to another match: the next one in a list, or a followed player's.

use labcade_shared::{
    Name, Seat,
    message::{ReplayListing, RoomListing},
    scene::Scene,
    timeline::Seconds,
};

use crate::{Client, Status, Target, http::PendingRequest, search::search_key, session::sentence};

/// How often the list of rooms is searched for a followed player.
const SEARCH_INTERVAL: Seconds = 2.0;

/// What the viewer is showing, as far as a switch depends on it.
pub(super) struct Showing<'a> {
    /// The code of the room that last welcomed the viewer.
    pub room: Option<&'a str>,
    /// The id of the server's replay that is playing.
    pub replay: Option<&'a str>,
    /// Whether the viewer is connected, and so shows a picture rather than a status.
    pub is_live: bool,
    /// Whether a socket is still opening or a rewind is playing. Following interrupts neither.
    pub is_busy: bool,
    /// Whether the server has refused the viewer.
    pub is_refused: bool,
}

/// What the viewer is to do.
pub(super) enum Switch {
    Show(Target),
    Announce(String),
}

#[derive(Default)]
pub(super) struct RoomSwitcher {
    rooms: Option<PendingRequest>,
    replays: Option<PendingRequest>,
    /// How many matches to move by when the list arrives.
    steps: isize,
    following: Option<String>,
    next_search: Seconds,
    /// Why the last search found no one.
    problem: Option<String>,
    /// The id of the match in which the camera was last put on the followed player.
    camera_set_in: Option<Name>,
}

impl RoomSwitcher {
    /// Starts to follow a player, or with no name stops.
    pub fn follow(&mut self, name: Option<&str>, now: Seconds) {
        let following = name.map(str::trim).filter(|name| !name.is_empty()).map(String::from);
        *self = Self { following, next_search: now, ..Self::default() };
    }

    pub fn following(&self) -> Option<&str> {
        self.following.as_deref()
    }

    /// Stops following, and asks for the list of rooms in order to move along it.
    pub fn step_rooms(&mut self, client: &Client, step: isize) {
        let rooms = Some(client.get("api/rooms"));
        *self = Self { rooms, steps: self.steps + step, ..Self::default() };
    }

    /// Stops following, and asks for the list of replays in order to move along it.
    pub fn step_replays(&mut self, client: &Client, step: isize) {
        let replays = Some(client.get("api/replays"));
        *self = Self { replays, steps: self.steps + step, ..Self::default() };
    }

    /// Returns the status to show while the followed player has no match.
    pub fn status(&self) -> Option<Status> {
        let name = self.following.as_ref()?;
        let looking = || format!("Looking for {name}...");
        Some(Status::Connecting(self.problem.clone().unwrap_or_else(looking)))
    }

    /// Handles a list that has arrived, and starts the next search when it is due.
    pub fn update(
        &mut self,
        client: &Client,
        showing: &Showing<'_>,
        now: Seconds,
    ) -> Option<Switch> {
        let switch = self.handle_replays(showing).or_else(|| self.handle_rooms(showing));
        if self.following.is_some() && self.rooms.is_none() && now >= self.next_search {
            self.next_search = now + SEARCH_INTERVAL;
            self.rooms = Some(client.get("api/rooms"));
        }
        switch
    }

    /// Returns the followed player's seat once for each match, so that the spectator can then
    /// choose another camera.
    pub fn take_followed_seat(&mut self, scene: &Scene) -> Option<Seat> {
        let name = self.following.as_ref()?;
        if self.camera_set_in.as_ref() == Some(&scene.match_id) {
            return None;
        }
        let seat = scene.players.iter().position(|player| player.name == name)?;
        self.camera_set_in = Some(scene.match_id.clone());
        Seat::try_from(seat).ok()
    }

    fn handle_replays(&mut self, showing: &Showing<'_>) -> Option<Switch> {
        match PendingRequest::take_json::<Vec<ReplayListing>>(&mut self.replays)? {
            Ok(replays) => {
                let ids = replays.into_iter().map(|replay| replay.id).collect();
                Some(self.step_among(ids, showing.replay, |id| Target::Replay { id, tick: 0 }))
            }
            Err(error) => self.report(&format!("cannot list replays: {error}"), showing),
        }
    }

    fn handle_rooms(&mut self, showing: &Showing<'_>) -> Option<Switch> {
        match PendingRequest::take_json::<Vec<RoomListing>>(&mut self.rooms)? {
            Ok(rooms) if self.following.is_some() => self.go_to_followed(&rooms, showing),
            Ok(rooms) => {
                let mut codes: Vec<_> = rooms.into_iter().map(|room| room.room).collect();
                codes.sort();
                Some(self.step_among(codes, showing.room, |room| Target::Watch { room }))
            }
            Err(error) => self.report(&format!("cannot list matches: {error}"), showing),
        }
    }

    fn step_among(
        &mut self,
        matches: Vec<String>,
        here: Option<&str>,
        target: impl Fn(String) -> Target,
    ) -> Switch {
        let steps = std::mem::take(&mut self.steps);
        let index = matches.iter().position(|it| Some(it.as_str()) == here);
        let from = index.map_or(if steps > 0 { -1 } else { 0 }, |index| index as isize);
        let to = (from + steps).rem_euclid(matches.len().max(1) as isize) as usize;
        match matches.into_iter().nth(to).filter(|it| Some(it.as_str()) != here) {
            Some(other) => Switch::Show(target(other)),
            None => Switch::Announce("There is no other match.".into()),
        }
    }

    fn go_to_followed(&mut self, rooms: &[RoomListing], showing: &Showing<'_>) -> Option<Switch> {
        let wanted = self.following.as_ref()?;
        let Some((room, name)) = find_player(rooms, wanted, showing.room) else {
            return self.report(&format!("waiting for {wanted} to play..."), showing);
        };
        self.following = Some(name.clone());
        self.problem = None;
        let is_there = showing.room == Some(&room.room) && !showing.is_refused;
        (!is_there && !showing.is_busy)
            .then(|| Switch::Show(Target::Watch { room: room.room.clone() }))
    }

    /// Records why no match was found. A new problem is announced if a picture hides the status.
    fn report(&mut self, problem: &str, showing: &Showing<'_>) -> Option<Switch> {
        let message = sentence(problem);
        let is_new = self.problem.as_ref() != Some(&message);
        self.steps = 0;
        self.problem = Some(message.clone());
        (is_new && showing.is_live).then_some(Switch::Announce(message))
    }
}

/// Returns the room to watch and the player's whole name. It prefers the closest name, then a match
/// that is not over, then the room `here`.
fn find_player<'a>(
    rooms: &'a [RoomListing],
    wanted: &str,
    here: Option<&str>,
) -> Option<(&'a RoomListing, &'a String)> {
    let wanted = search_key(wanted);
    let seated = rooms.iter().flat_map(|room| room.players.iter().map(move |name| (room, name)));
    seated.filter(|(_, name)| search_key(name).contains(&wanted)).max_by_key(|(room, name)| {
        let name = search_key(name);
        (name == wanted, name.starts_with(&wanted), !room.phase.is_over(), here == Some(&room.room))
    })
}
