//! How the lab answers the engine's questions. Each answer comes from one of the lab's parts.

use std::net::IpAddr;

use labcade_engine::{Admitted, Authority, Credentials, Placement, Viewer};
use labcade_game_api::play::Save;
use labcade_match::{FinishedMatch, Identity, MatchFacts, Refusal, SaveKey};
use labcade_shared::message::{ErrorCode, GameListing, Join};
use labcade_storage::store::Change;

use super::{Lab, coursework::HandedInGames};

impl Authority for Lab {
    fn viewer(&self, credentials: &Credentials) -> Result<Viewer, Refusal> {
        Ok(self.accounts.identify(credentials)?.viewer)
    }

    fn admit(&self, join: &Join, address: IpAddr) -> Result<Admitted, Refusal> {
        let (code, player) = (join.code.clone(), join.player.clone());
        let credentials = Credentials { code, player, bearer: None, address };
        Ok(self.accounts.sign_in(&credentials, join.name.as_deref())?.admitted)
    }

    fn place(&self, player: &Identity, join: &Join) -> Result<Placement, Refusal> {
        if let Some(placement) = self.contest_entry.place(player, join)? {
            return Ok(placement);
        }
        let plan = self.offers.plan(&Viewer::Player(player.id.clone()), join)?;
        Ok(Placement::Open(Box::new(plan)))
    }

    fn readmit(&self, player: &Identity) -> Result<(), Refusal> {
        self.accounts.check_may_play(&player.id)
    }

    fn admit_host(&self, host: &Join, address: IpAddr) -> Result<Admitted, Refusal> {
        match host.player.as_deref().and_then(|ticket| self.handed_in_games.admit(ticket)) {
            Some((admitted, _)) => Ok(admitted),
            None => self.admit(host, address),
        }
    }

    fn allow_hosting(&self, host: &Admitted) -> Result<Option<String>, Refusal> {
        if HandedInGames::is_ticket(&host.secret) {
            let ended = || Refusal::new(ErrorCode::BadToken, "this job has ended");
            return Ok(Some(self.handed_in_games.admit(&host.secret).ok_or_else(ended)?.1.text()));
        }
        self.accounts.check_may_play(&host.identity.id)?;
        self.hosting.tag_for_new_run(&host.identity).map(Some)
    }

    fn room_link(&self, room: &str) -> String {
        self.links.room_link(room)
    }

    fn may_see(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        self.visibility.may_see_match(viewer, facts)
    }

    fn offer(&self, viewer: &Viewer, games: &mut Vec<GameListing>) {
        let adjusted = self.offers.adjust_listings(viewer, std::mem::take(games));
        games.extend(adjusted.into_iter().map(|(game, _)| game));
    }

    fn record(&self, finished: &FinishedMatch) -> Result<(), String> {
        self.results.record(finished).map_err(|error| error.to_string())
    }

    fn saves(&self, key: &SaveKey) -> Vec<Save> {
        self.store.confirmed_saves(&key.player_id, &key.game, &key.pack).unwrap_or_else(|error| {
            tracing::error!("cannot read a player's saves: {error}");
            Vec::new()
        })
    }

    fn keep_save(&self, key: &SaveKey, save: &Save) -> Result<(), String> {
        let SaveKey { player_id: player, game, pack } = key.clone();
        let change = Change::Save { player, game, pack, save: save.clone() };
        self.store.commit(change).map_err(|error| error.to_string())
    }

    fn hides_seed(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        self.visibility.hides_seed(viewer, facts)
    }

    fn protects_replay(&self, facts: &MatchFacts) -> bool {
        self.contests.is_graded(facts)
    }
}
