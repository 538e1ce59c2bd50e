//! Fetches a server's games, rooms and replays, and holds the user's choices for a new match.

mod contests;
mod selections;

use std::collections::BTreeMap;

pub use contests::ContestListing;
use labcade_shared::{
    message::{GameListing, ReplayListing, RoomListing},
    timeline::Seconds,
};
pub use selections::Choice;
use selections::Selections;

use crate::{Client, Target, http::PendingRequest};

/// How often the lists are fetched while the lobby shows.
const REFRESH: Seconds = 2.0;

/// Whether a lobby has anything to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LobbyStatus {
    /// The first response has not come yet.
    Loading,
    /// The lists are fresh.
    Ready,
    /// The server wants a lab code, or has refused the one that was sent.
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
    /// The contests, if the front end lists them.
    contests: Option<Vec<ContestListing>>,
    /// The requests for games, rooms, replays and contests, in that order.
    requests: [Option<PendingRequest>; 4],
    refreshed_at: Option<Seconds>,
    game: usize,
    /// The selections for each game, by id, so that looking at another game loses nothing.
    selections: BTreeMap<String, Selections>,
}

impl Lobby {
    /// Creates an empty lobby, which the first update starts to fill.
    pub fn new(client: &Client) -> Self {
        Self {
            client: client.clone(),
            status: LobbyStatus::Loading,
            games: Vec::new(),
            rooms: Vec::new(),
            replays: Vec::new(),
            contests: None,
            requests: Default::default(),
            refreshed_at: None,
            game: 0,
            selections: BTreeMap::new(),
        }
    }

    /// Returns a lobby that fetches the contests too.
    #[must_use]
    pub fn with_contests(self) -> Self {
        Self { contests: Some(Vec::new()), ..self }
    }

    /// Handles the responses that have arrived, and fetches the lists again every two seconds.
    pub fn update(&mut self, now: Seconds) {
        let [games, rooms, replays, contests] = &mut self.requests;
        match PendingRequest::take_json(games) {
            Some(Ok(games)) => (self.games, self.status) = (games, LobbyStatus::Ready),
            Some(Err(failure)) if failure.needs_code() => self.status = LobbyStatus::NeedsCode,
            Some(Err(failure)) => {
                let message = format!("Cannot reach {}: {failure}", self.client.address());
                self.status = LobbyStatus::Unreachable(message);
            }
            None => {}
        }
        if let Some(rooms) = PendingRequest::take_json(rooms) {
            self.rooms = rooms.unwrap_or_default();
            self.rooms.sort_by_key(|it| (it.free_seats == 0, it.phase.is_over(), it.room.clone()));
        }
        if let Some(replays) = PendingRequest::take_json(replays) {
            self.replays = replays.unwrap_or_default();
        }
        if let Some(contests) = PendingRequest::take_json(contests) {
            self.contests = Some(contests.unwrap_or_default());
        }
        // Asking again with a wrong code would only look like guessing.
        let wanted = self.status != LobbyStatus::NeedsCode;
        if wanted && self.refreshed_at.is_none_or(|then| now - then >= REFRESH) {
            self.refreshed_at = Some(now);
            let routes =
                ["api/games", "api/rooms?fair=true", "api/replays?limit=100&fair=true"].into_iter();
            let routes = routes.chain(self.contests.is_some().then_some("api/contests"));
            for (request, route) in self.requests.iter_mut().zip(routes) {
                request.get_or_insert_with(|| self.client.get(route));
            }
        }
    }

    /// Makes the next update fetch the lists again, as is needed after a new lab code.
    pub fn refresh(&mut self) {
        (self.requests, self.refreshed_at) = Default::default();
        if self.status != LobbyStatus::Ready {
            self.status = LobbyStatus::Loading;
        }
    }

    /// Returns whether there is anything to show.
    pub fn status(&self) -> LobbyStatus {
        self.status.clone()
    }

    /// Returns the server's games.
    pub fn games(&self) -> &[GameListing] {
        &self.games
    }

    /// Returns the server's rooms: first those with free seats, then those in play, then those that
    /// are over.
    pub fn rooms(&self) -> &[RoomListing] {
        &self.rooms
    }

    /// Returns the server's replays.
    pub fn replays(&self) -> &[ReplayListing] {
        &self.replays
    }

    /// Returns the server's contests, in a lobby that was made [`Lobby::with_contests`].
    pub fn contests(&self) -> &[ContestListing] {
        self.contests.as_deref().unwrap_or_default()
    }

    /// Returns the selected game.
    pub fn game(&self) -> Option<&GameListing> {
        self.games.get(self.game_index())
    }

    /// Returns the selected game's index in [`Lobby::games`].
    pub fn game_index(&self) -> usize {
        self.game.min(self.games.len().saturating_sub(1))
    }

    /// Selects a game.
    pub fn select_game(&mut self, index: usize) {
        self.game = index;
    }

    /// Returns what can be chosen for the selected game. One choice may add or remove later ones.
    pub fn choices(&self) -> Vec<Choice> {
        self.game().map(|game| self.selections_for(game).choices(game)).unwrap_or_default()
    }

    /// Moves one of the choices to a later or earlier value, wrapping around at the ends.
    pub fn cycle(&mut self, choice: usize, step: i32) {
        if let Some(game) = self.games.get(self.game_index()) {
            self.selections.entry(game.id.clone()).or_default().cycle(game, choice, step);
        }
    }

    /// Returns the match that has been chosen.
    pub fn target(&self) -> Option<Target> {
        self.game().map(|game| Target::Play(self.selections_for(game).new_match(game)))
    }

    fn selections_for(&self, game: &GameListing) -> Selections {
        self.selections.get(&game.id).cloned().unwrap_or_default()
    }
}
