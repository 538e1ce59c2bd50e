//! What a server has on offer, and what the user has picked.

mod picks;

use std::collections::BTreeMap;

use labcade_shared::{
    message::{GameListing, ReplayListing, RoomListing},
    timeline::Seconds,
};
pub use picks::Choice;
use picks::Picks;

use crate::{Client, Target, http::Pending};

/// How often the lists are fetched while the lobby shows.
const REFRESH: Seconds = 2.0;

/// Whether a lobby has anything to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LobbyStatus {
    /// The first answer has yet to come.
    Loading,
    /// The lists are fresh.
    Ready,
    /// The server wants a lab code, or another one.
    NeedsCode,
    /// The server cannot be reached, for this reason. The lobby keeps trying.
    Unreachable(String),
}

/// A server's games, rooms and replays, and the choices for a new match.
pub struct Lobby {
    client: Client,
    status: LobbyStatus,
    games: Vec<GameListing>,
    rooms: Vec<RoomListing>,
    replays: Vec<ReplayListing>,
    /// For games, rooms and replays.
    requests: [Option<Pending>; 3],
    refreshed_at: Option<Seconds>,
    game: usize,
    /// By game, so that looking at another game loses nothing.
    picks: BTreeMap<String, Picks>,
}

impl Lobby {
    /// An empty lobby, which the first update starts to fill.
    pub fn new(client: &Client) -> Self {
        Self {
            client: client.clone(),
            status: LobbyStatus::Loading,
            games: Vec::new(),
            rooms: Vec::new(),
            replays: Vec::new(),
            requests: Default::default(),
            refreshed_at: None,
            game: 0,
            picks: BTreeMap::new(),
        }
    }

    /// Takes in what has arrived, and asks again every two seconds.
    pub fn update(&mut self, now: Seconds) {
        let [games, rooms, replays] = &mut self.requests;
        match Pending::take_json(games) {
            Some(Ok(games)) => (self.games, self.status) = (games, LobbyStatus::Ready),
            Some(Err(failure)) if failure.needs_code() => self.status = LobbyStatus::NeedsCode,
            Some(Err(failure)) => {
                let words = format!("Cannot reach {}: {failure}", self.client.address());
                self.status = LobbyStatus::Unreachable(words);
            }
            None => {}
        }
        if let Some(rooms) = Pending::take_json(rooms) {
            self.rooms = rooms.unwrap_or_default();
            self.rooms.sort_by_key(|it| (it.free_seats == 0, it.phase.is_over(), it.room.clone()));
        }
        if let Some(replays) = Pending::take_json(replays) {
            self.replays = replays.unwrap_or_default();
        }
        // Asking again with a wrong code would only look like guessing.
        let wanted = self.status != LobbyStatus::NeedsCode;
        if wanted && self.refreshed_at.is_none_or(|then| now - then >= REFRESH) {
            self.refreshed_at = Some(now);
            let routes = ["api/games", "api/rooms", "api/replays"];
            for (request, route) in self.requests.iter_mut().zip(routes) {
                request.get_or_insert_with(|| self.client.get(route));
            }
        }
    }

    /// Asks again on the next update, as after a new lab code.
    pub fn refresh(&mut self) {
        (self.requests, self.refreshed_at) = Default::default();
        if self.status != LobbyStatus::Ready {
            self.status = LobbyStatus::Loading;
        }
    }

    /// Whether there is anything to show.
    pub fn status(&self) -> LobbyStatus {
        self.status.clone()
    }

    /// The server's games.
    pub fn games(&self) -> &[GameListing] {
        &self.games
    }

    /// Its rooms: those with free seats, those in play, then those that are over.
    pub fn rooms(&self) -> &[RoomListing] {
        &self.rooms
    }

    /// Its replays.
    pub fn replays(&self) -> &[ReplayListing] {
        &self.replays
    }

    /// The selected game.
    pub fn game(&self) -> Option<&GameListing> {
        self.games.get(self.game_index())
    }

    /// Its place among the games.
    pub fn game_index(&self) -> usize {
        self.game.min(self.games.len().saturating_sub(1))
    }

    /// Selects a game.
    pub fn select_game(&mut self, index: usize) {
        self.game = index;
    }

    /// What can be chosen for the selected game. One choice may add or remove later ones.
    pub fn choices(&self) -> Vec<Choice> {
        self.game().map(|game| self.picks_for(game).choices(game)).unwrap_or_default()
    }

    /// Moves one of the choices on to a later or earlier value, going round.
    pub fn cycle(&mut self, choice: usize, step: i32) {
        if let Some(game) = self.games.get(self.game_index()) {
            self.picks.entry(game.id.clone()).or_default().cycle(game, choice, step);
        }
    }

    /// The match that has been chosen.
    pub fn target(&self) -> Option<Target> {
        self.game().map(|game| Target::Play(self.picks_for(game).new_match(game)))
    }

    fn picks_for(&self, game: &GameListing) -> Picks {
        self.picks.get(&game.id).cloned().unwrap_or_default()
    }
}
