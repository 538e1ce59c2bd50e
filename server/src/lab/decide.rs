//! The lab's answers to the server.

use std::net::IpAddr;

use labcade_games::play::Save;
use labcade_shared::message::{GameListing, Join};

use super::{Lab, Tag, tag};
use crate::{
    authority::{
        Admitted, Authority, Credentials, FinishedMatch, Identity, MatchFacts, Placement, Refusal,
        Shelf, Viewer,
    },
    store::Change,
};

impl Authority for Lab {
    fn viewer(&self, credentials: &Credentials) -> Result<Viewer, Refusal> {
        Ok(self.identify_viewer(credentials)?.0)
    }

    fn admit(&self, join: &Join, address: IpAddr) -> Result<Admitted, Refusal> {
        let (code, player) = (join.code.clone(), join.player.clone());
        let credentials = Credentials { code, player, bearer: None, address };
        Ok(self.sign_in(&credentials, join.name.as_deref())?.0)
    }

    fn place(&self, player: &Identity, join: &Join) -> Result<Placement, Refusal> {
        let plan = self.plan(&Viewer::Player(player.id.clone()), join)?;
        Ok(Placement::Open(Box::new(plan)))
    }

    fn may_see(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        facts.player_ids.iter().any(|player| tag::is(viewer, Some(player)))
            || Tag::parse(facts.tag.as_deref()).shows_to(viewer, &self.store.directory())
    }

    fn offer(&self, viewer: &Viewer, games: &mut Vec<GameListing>) {
        self.adjust_offer(viewer, games);
    }

    fn record(&self, finished: &FinishedMatch) -> Result<(), String> {
        self.store.commit(Change::Match(finished.clone())).map_err(|error| error.to_string())?;
        let erasures = &self.store.directory().erasures;
        let was_erased = |player| erasures.get(player).is_some_and(|at| *at >= finished.started_at);
        if finished.facts.player_ids.iter().any(was_erased) {
            self.replays.erase(|facts| facts.id == finished.facts.id);
        }
        Ok(())
    }

    fn saves(&self, shelf: &Shelf) -> Vec<Save> {
        self.store.saves(&shelf.player_id, &shelf.game, &shelf.pack).unwrap_or_else(|error| {
            tracing::error!("cannot read a player's saves: {error}");
            Vec::new()
        })
    }

    fn keep_save(&self, shelf: &Shelf, save: &Save) -> Result<(), String> {
        let Shelf { player_id: player, game, pack } = shelf.clone();
        let change = Change::Save { player, game, pack, save: save.clone() };
        self.store.commit(change).map_err(|error| error.to_string())
    }

    fn protects_replay(&self, _facts: &MatchFacts) -> bool {
        false
    }
}
