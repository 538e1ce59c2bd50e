//! Offers bots to a player who is waiting alone for others.

use labcade_shared::{
    message::GameListing,
    scene::{Phase, Scene},
};

use crate::{
    Client, NewMatch, http::PendingRequest, session::contest_option, target::QUICK_OPTION,
};

pub(super) struct BotOffer {
    new: NewMatch,
    request: Option<PendingRequest>,
    /// Whether bots can play this mode, once the server has said.
    has_bots: Option<bool>,
}

impl BotOffer {
    /// Returns an offer for the room that was opened with `new`, unless its seats are spoken for.
    pub fn new(mut new: NewMatch) -> Option<Self> {
        new.options.remove(QUICK_OPTION);
        let is_settled = new.shared_keyboard
            || contest_option(&new.options).is_some()
            || new.options.keys().any(|name| name.starts_with("bot"));
        (!is_settled).then_some(Self { new, request: None, has_bots: None })
    }

    pub fn update(&mut self, client: &Client, scene: &Scene) {
        if let Some(games) = PendingRequest::take_json::<Vec<GameListing>>(&mut self.request) {
            let mode = self.new.options.get("mode");
            let game = games.unwrap_or_default().into_iter().find(|game| game.id == scene.game);
            let modes = game.map(|game| game.bot_modes).unwrap_or_default();
            self.has_bots = Some(modes.iter().any(|it| mode.is_none_or(|mode| mode == it)));
        }
        if scene.phase == Phase::Waiting && self.has_bots.is_none() && self.request.is_none() {
            self.request = Some(client.get("api/games"));
        }
    }

    /// Returns the same match with bots in the free seats, while no one else has come.
    pub fn new_match(&self, scene: &Scene) -> Option<NewMatch> {
        let seats = scene.players.len();
        let taken = scene.players.iter().filter(|player| !player.name.is_empty()).count();
        (self.has_bots? && scene.phase == Phase::Waiting && taken == 1 && seats > 1).then(|| {
            let mut new = NewMatch { seats: Some(seats as u32), ..self.new.clone() };
            new.options.insert("bots".into(), (seats - 1).to_string());
            new
        })
    }
}
