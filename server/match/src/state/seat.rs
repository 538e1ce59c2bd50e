//! One seat of a match: who holds it, and whether they are connected.

use labcade_game_api::play::{Action, Controller, Save, Setup, SetupError};
use labcade_shared::message::SeatResult;

use super::{Clock, input_queue::InputQueue};
use crate::{Holder, Identity, RoomOptions, Standing};

#[derive(Default)]
pub struct SeatState {
    pub is_bot: bool,
    pub reserved_for: Option<Identity>,
    /// The present holder, or else the last one, who still gets the seat's result.
    pub last_holder: Option<Holder>,
    presence: Presence,
    used_json: bool,
    /// The game may hold saves for this seat, which the next holder's saves must replace.
    has_saves: bool,
    pub inputs: InputQueue,
    /// In lockstep, the holder has sent `step` for the next tick.
    pub has_stepped: bool,
    pub wants_restart: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Presence {
    #[default]
    Free,
    Connected,
    HeldUntil(Clock),
}

impl SeatState {
    /// Makes all the seats of a match.
    pub fn all(setup: &Setup, options: &RoomOptions) -> Result<Vec<Self>, SetupError> {
        let new_seat = |who| Self { is_bot: who != &Controller::Person, ..Self::default() };
        let mut seats: Vec<_> = setup.seats.iter().map(new_seat).collect();
        for (number, player) in &options.reserved {
            let seat = seats.get_mut(usize::from(*number)).filter(|seat| !seat.is_bot);
            let seat = seat.ok_or_else(|| SetupError(format!("seat {number} is no person's")))?;
            seat.reserved_for = Some(player.clone());
        }
        Ok(seats)
    }

    pub fn is_connected(&self) -> bool {
        self.presence == Presence::Connected
    }

    /// Returns true if the seat has a holder, whether or not they are connected.
    pub fn is_held(&self) -> bool {
        self.presence != Presence::Free
    }

    /// Returns true if anyone could take the seat.
    pub fn is_open(&self) -> bool {
        !self.is_bot && !self.is_held() && self.reserved_for.is_none()
    }

    pub fn holder(&self) -> Option<&Holder> {
        self.last_holder.as_ref().filter(|_| self.is_held())
    }

    pub fn take(&mut self, holder: &Holder, json: bool, saves: &[Save]) {
        let is_same = |last: &Holder| last.identity.id == holder.identity.id;
        self.used_json = json || (self.used_json && self.last_holder.as_ref().is_some_and(is_same));
        self.last_holder = Some(holder.clone());
        self.set_presence(Presence::Connected);
        if self.has_saves || !saves.is_empty() {
            self.inputs.replace_saves(Action::Saves { saves: saves.into() });
        }
        self.has_saves = true;
    }

    pub fn reconnect(&mut self, json: bool) {
        if self.is_held() {
            self.set_presence(Presence::Connected);
            self.used_json |= json;
        }
    }

    pub fn hold_until(&mut self, deadline: Clock) {
        if self.is_held() {
            self.set_presence(Presence::HeldUntil(deadline));
        }
    }

    pub fn free(&mut self) {
        self.set_presence(Presence::Free);
        self.wants_restart = false;
    }

    /// Returns when the seat stops waiting for a holder who is away.
    pub fn deadline(&self) -> Option<Clock> {
        if let Presence::HeldUntil(deadline) = self.presence { Some(deadline) } else { None }
    }

    pub fn has_expired(&self, now: Clock) -> bool {
        self.deadline().is_some_and(|deadline| deadline <= now)
    }

    /// Returns the player who gets the seat's result.
    pub fn player(&self) -> Option<&Identity> {
        self.last_holder.as_ref().map(|holder| &holder.identity).or(self.reserved_for.as_ref())
    }

    pub fn rename(&mut self, name: &str) {
        let holder = self.last_holder.iter_mut().map(|holder| &mut holder.identity);
        holder.chain(&mut self.reserved_for).for_each(|player| player.name = name.into());
    }

    /// Returns the name to show, which is empty while anyone could take the seat.
    pub fn shown_name(&self) -> &str {
        let holder = self.holder().map(|holder| &holder.identity);
        holder.or(self.reserved_for.as_ref()).map_or("", |player| &player.name)
    }

    pub fn standing(&self, result: SeatResult) -> Standing {
        let player = self.player();
        Standing {
            player_id: player.map(|player| player.id.clone()),
            name: player.map_or(result.name, |player| player.name.clone()),
            score: result.score,
            outcome: result.outcome,
            showed_up: self.is_bot || self.last_holder.is_some(),
            used_json: self.used_json,
        }
    }

    fn set_presence(&mut self, presence: Presence) {
        self.inputs.release_keys();
        self.has_stepped = false;
        self.presence = presence;
    }
}
