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
    store::{Change, contests::Ticket},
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
        if let Some(placement) = self.enter_contest(player, join)? {
            return Ok(placement);
        }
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
        if Ticket::of(finished.facts.tag.as_deref()).is_some() {
            self.contests.wake();
        }
        // An erasure during the match could not reach its replay.
        let directory = self.store.directory();
        let mut erased = directory.erasures.iter().filter(|(_, at)| **at >= finished.started_at);
        let is_gone = |version: &String| directory.version(version).is_none();
        let lost_an_upload =
            || Tag::parse(finished.facts.tag.as_deref()).uploads.iter().any(is_gone);
        if erased.any(|(player, _)| finished.facts.player_ids.contains(player) || lost_an_upload())
        {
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

    fn hides_seed(&self, viewer: &Viewer, facts: &MatchFacts) -> bool {
        !tag::is_instructor(viewer)
            && Ticket::of(facts.tag.as_deref()).is_some_and(|it| self.is_seed_secret(&it.id))
    }

    fn protects_replay(&self, facts: &MatchFacts) -> bool {
        Ticket::of(facts.tag.as_deref()).is_some_and(|ticket| {
            ticket.graded && self.store.directory().contest(&ticket.id).is_some()
        })
    }
}
