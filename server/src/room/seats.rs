//! Who has each seat.

use labcade_games::play::{Action, Controller, Save, Setup, SetupError};
use labcade_shared::{
    Seat,
    message::{Outcome, SeatResult},
};

use super::{Clock, Holder, Room, inbox::Inbox};
use crate::authority::{Identity, Standing, Terms};

/// One seat.
#[derive(Default)]
pub struct Place {
    pub is_bot: bool,
    reserved_for: Option<Identity>,
    /// The present holder, or else the last, whose result it is.
    holder: Option<Holder>,
    presence: Presence,
    used_json: bool,
    /// The match may hold saves for this seat, which the next holder's must replace.
    has_saves: bool,
    pub inbox: Inbox,
    pub ready: bool,
    pub wants_restart: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Presence {
    #[default]
    Free,
    Here,
    HeldUntil(Clock),
}

impl Place {
    pub fn all(setup: &Setup, terms: &Terms) -> Result<Vec<Self>, SetupError> {
        let place = |who| Self { is_bot: who != &Controller::Person, ..Self::default() };
        let mut places: Vec<_> = setup.seats.iter().map(place).collect();
        for (seat, player) in &terms.reserved {
            let place = places.get_mut(usize::from(*seat)).filter(|place| !place.is_bot);
            let place = place.ok_or_else(|| SetupError(format!("seat {seat} is no person's")))?;
            place.reserved_for = Some(player.clone());
        }
        Ok(places)
    }

    pub fn is_present(&self) -> bool {
        self.presence == Presence::Here
    }

    pub fn is_held(&self) -> bool {
        self.presence != Presence::Free
    }

    pub fn arrive(&mut self, json: bool) {
        if self.is_held() {
            self.move_to(Presence::Here);
            self.used_json |= json;
        }
    }

    pub fn hold_until(&mut self, clock: Clock) {
        if self.is_held() {
            self.move_to(Presence::HeldUntil(clock));
        }
    }

    pub fn free(&mut self) {
        self.move_to(Presence::Free);
        self.wants_restart = false;
    }

    /// Frees it if its hold has run out, and says so.
    pub fn expire(&mut self, now: Clock) -> bool {
        let expired = matches!(self.presence, Presence::HeldUntil(until) if until <= now);
        if expired {
            self.free();
        }
        expired
    }

    pub fn rename(&mut self, name: &str) {
        if let Some(holder) = &mut self.holder {
            holder.identity.name = name.into();
        }
    }

    /// The name to show; empty while it is free to anyone.
    pub fn shown_name(&self) -> &str {
        let holder = self.holder().map(|holder| &holder.identity);
        holder.or(self.reserved_for.as_ref()).map_or("", |player| &player.name)
    }

    pub fn standing(&self, result: SeatResult) -> Standing {
        let player = self.holder.as_ref().map(|holder| &holder.identity);
        let player = player.or(self.reserved_for.as_ref());
        Standing {
            player_id: player.map(|player| player.id.clone()),
            name: player.map_or(result.name, |player| player.name.clone()),
            score: result.score,
            outcome: result.outcome,
            showed_up: self.is_bot || self.holder.is_some(),
            used_json: self.used_json,
        }
    }

    pub fn interrupted(&self, name: &str) -> Standing {
        self.standing(SeatResult { name: name.into(), score: 0, outcome: Outcome::Interrupted })
    }

    fn holder(&self) -> Option<&Holder> {
        self.holder.as_ref().filter(|_| self.is_held())
    }

    fn is_open(&self) -> bool {
        !self.is_bot && !self.is_held() && self.reserved_for.is_none()
    }

    fn move_to(&mut self, presence: Presence) {
        self.inbox.release();
        self.ready = false;
        self.presence = presence;
    }
}

impl Room {
    /// The seat that a join gets: one reserved for that player, one held for them, or a free one.
    pub fn seat_for(&self, player_id: &str) -> Option<Seat> {
        let reserved =
            |place: &Place| place.reserved_for.as_ref().is_some_and(|it| it.id == player_id);
        let held = |place: &Place| {
            !place.is_present() && place.holder().is_some_and(|it| it.identity.id == player_id)
        };
        self.find_seat(reserved)
            .or_else(|| self.find_seat(held))
            .or_else(|| self.find_seat(Place::is_open))
    }

    /// The seat that the token with this hash resumes.
    pub fn seat_of_token(&self, token_hash: &str) -> Option<Seat> {
        self.find_seat(|place| place.holder().is_some_and(|it| it.token_hash == token_hash))
    }

    /// Each held seat, here or away, with its holder.
    pub fn holders(&self) -> impl Iterator<Item = (Seat, &Holder)> {
        (0..).zip(&self.places).filter_map(|(seat, place)| Some((seat, place.holder()?)))
    }

    pub fn holder(&self, seat: Seat) -> Option<&Holder> {
        self.places.get(usize::from(seat))?.holder()
    }

    /// Whose a seat's doings are, even if they have just left.
    pub fn last_holder_id(&self, seat: Seat) -> Option<&str> {
        Some(&self.places.get(usize::from(seat))?.holder.as_ref()?.identity.id)
    }

    /// Whether a seat's holder is connected.
    pub fn is_present(&self, seat: Seat) -> bool {
        self.places.get(usize::from(seat)).is_some_and(Place::is_present)
    }

    /// How many seats anyone could take.
    pub fn free_seats(&self) -> Seat {
        self.places.iter().map(|place| Seat::from(place.is_open())).sum()
    }

    /// Whether any seat is a person's.
    pub fn has_people(&self) -> bool {
        self.places.iter().any(|place| !place.is_bot)
    }

    /// Whether a seat has as many inputs waiting as it may.
    pub fn is_swamped(&self, seat: Seat) -> bool {
        self.places.get(usize::from(seat)).is_some_and(|place| place.inbox.is_full())
    }

    /// Whether every seat's holder has asked for a new match, and one of them is here to play it.
    pub fn wants_restart(&self) -> bool {
        let mut held = self.places.iter().filter(|place| place.is_held());
        self.is_over()
            && !self.terms.no_restart
            && self.places.iter().any(Place::is_present)
            && held.all(|place| place.wants_restart)
    }

    /// Forgets who asked for a new match.
    pub fn cancel_restart(&mut self) {
        self.places.iter_mut().for_each(|place| place.wants_restart = false);
    }

    pub(super) fn with_place(&mut self, seat: Seat, change: impl FnOnce(&mut Place)) {
        self.places.get_mut(usize::from(seat)).filter(|place| !place.is_bot).map(change);
        if let Some(player) = self.run.scene_mut().players.get_mut(usize::from(seat)) {
            player.ack = None;
        }
    }

    pub(super) fn take(&mut self, seat: Seat, holder: &Holder, json: bool, saves: &[Save]) {
        if !self.player_ids.contains(&holder.identity.id) {
            self.player_ids.push(holder.identity.id.clone());
        }
        self.with_place(seat, |place| {
            let is_same = |last: &Holder| last.identity.id == holder.identity.id;
            place.used_json =
                json || (place.used_json && place.holder.as_ref().is_some_and(is_same));
            place.holder = Some(holder.clone());
            place.move_to(Presence::Here);
            if place.has_saves || !saves.is_empty() {
                place.inbox.forget_saves();
                place.inbox.push_now(Action::Saves { saves: saves.into() }, false);
            }
            place.has_saves = true;
        });
    }

    fn find_seat(&self, suits: impl Fn(&Place) -> bool) -> Option<Seat> {
        (0..).zip(&self.places).find(|(_, place)| suits(place)).map(|(seat, _)| seat)
    }
}
