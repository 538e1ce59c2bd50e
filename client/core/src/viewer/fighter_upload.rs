//! Uploads a fighter before its match is opened.

use labcade_shared::message::{ErrorCode, GameListing};
use serde::Deserialize;

use crate::{
    Client, Fighter, NewMatch,
    http::{HttpError, PendingRequest, escape},
    session::sentence,
};

/// A fighter on its way to the server.
pub(super) struct FighterUpload {
    client: Client,
    fighter: Fighter,
    /// The match to open once the server has the fighter.
    new_match: NewMatch,
    step: Step,
    request: Option<PendingRequest>,
}

/// The requests of an upload, in order.
#[derive(Clone, Copy)]
enum Step {
    /// Finds the game that takes fighters. This is skipped if the user named a game.
    FindGame,
    /// Gets a guest's secret to own the fighter. This is skipped if the user has a secret.
    CreateGuest,
    SendFighter,
}

/// Why the server did not take a fighter.
pub(super) struct UploadError {
    pub code: Option<ErrorCode>,
    pub message: String,
}

#[derive(Deserialize)]
struct CreatedGuest {
    player: Option<String>,
}

#[derive(Deserialize)]
struct StoredFighter {
    name: Option<String>,
}

impl FighterUpload {
    pub fn start(client: &Client, fighter: Fighter, new_match: NewMatch) -> Self {
        let client = client.clone();
        let mut upload = Self { client, fighter, new_match, step: Step::FindGame, request: None };
        upload.begin(if upload.new_match.game.is_empty() {
            Step::FindGame
        } else {
            Step::CreateGuest
        });
        upload
    }

    /// Handles a response if one has arrived. Returns the match to open once the upload is done.
    pub fn poll(&mut self) -> Result<Option<NewMatch>, UploadError> {
        match self.step {
            Step::FindGame => {
                let Some(games) = self.response::<Vec<GameListing>>()? else { return Ok(None) };
                let Some(game) = games.into_iter().find(|game| game.fighters.is_some()) else {
                    let message = self.refusal("no game on offer takes fighters");
                    return Err(UploadError { code: None, message });
                };
                self.new_match.game = game.id;
                self.begin(Step::CreateGuest);
            }
            Step::CreateGuest => {
                if let Some(CreatedGuest { player }) = self.response()? {
                    self.client.set_player(&player.unwrap_or_default());
                    self.begin(Step::SendFighter);
                }
            }
            Step::SendFighter => {
                if let Some(StoredFighter { name }) = self.response()? {
                    return Ok(Some(self.match_for(name.as_ref().unwrap_or(&self.fighter.name))));
                }
            }
        }
        Ok(None)
    }

    fn begin(&mut self, step: Step) {
        let request = match step {
            Step::FindGame => self.client.get("api/games"),
            Step::CreateGuest if self.client.secrets().player.is_some() => {
                return self.begin(Step::SendFighter);
            }
            Step::CreateGuest => {
                let guest = serde_json::json!({ "name": self.client.name() });
                self.client.request("api/me", Some(guest.to_string().into()))
            }
            Step::SendFighter => {
                let (game, name) = (escape(&self.new_match.game), escape(&self.fighter.name));
                let text = std::mem::take(&mut self.fighter.text);
                self.client.request(&format!("api/packs/{game}?name={name}"), Some(text))
            }
        };
        (self.step, self.request) = (step, Some(request));
    }

    fn response<T: serde::de::DeserializeOwned>(&mut self) -> Result<Option<T>, UploadError> {
        PendingRequest::take_json(&mut self.request)
            .transpose()
            .map_err(|error| self.explain(&error))
    }

    /// Seats the stored fighter against the default built-in one, unless the user chose another.
    fn match_for(&self, stored_name: &str) -> NewMatch {
        let mut new = self.new_match.clone();
        if !new.options.contains_key("bot1") {
            new.options.entry("bots".into()).or_insert_with(|| "1".into());
        }
        new.options.insert("bot0".into(), stored_name.into());
        new
    }

    fn explain(&self, error: &HttpError) -> UploadError {
        let mut message = self.refusal(&error.to_string());
        if error.code == "name-taken" {
            message += " A fighter is named after its file, so rename that.";
        }
        UploadError { code: error.needs_code().then_some(ErrorCode::BadCode), message }
    }

    fn refusal(&self, reason: &str) -> String {
        sentence(&format!("the fighter {} was not taken: {reason}", self.fighter.name))
    }
}
