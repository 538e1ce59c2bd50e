//! A player whose socket is on this node and whose room is on another. Their seat is taken again
//! for them whenever the room moves or its stream breaks.

use labcade_match::Clock;
use labcade_shared::{
    Name, Tick,
    message::ClientMessage,
    scene::{Phase, Scene},
};

use super::wire::{ProxyId, RelayRequest};

pub struct ProxiedPlayer {
    pub proxy: ProxyId,
    /// The message that gets the player a seat: their own join or resume at first, and a resume
    /// with the seat's token once they have one.
    pub request: ClientMessage,
    /// Since when the player has waited for their first welcome. It is `None` once they have it.
    pub waiting_since: Option<Clock>,
    messages_sent: u64,
    /// In lockstep, the match and tick that the player's steps so far lead to.
    stepped_to: Option<(Name, Tick)>,
}

/// The steps that a lockstep player sent and the match has not played. The player waits for those
/// ticks, so something must be done about them when the seat is taken again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LostSteps {
    None,
    /// The last step can simply be sent again.
    One,
    /// More was lost, or the match has gone back, so the client must reconnect and look again.
    Several,
}

impl ProxiedPlayer {
    pub fn new(request: ClientMessage, now: Clock) -> Self {
        let (proxy, waiting_since) = (rand::random(), Some(now));
        Self { proxy, request, waiting_since, messages_sent: 0, stepped_to: None }
    }

    pub fn is_seated(&self) -> bool {
        self.waiting_since.is_none()
    }

    /// Gives the player a new proxy id, and returns the old one.
    pub fn renew_proxy(&mut self) -> ProxyId {
        self.messages_sent = 0;
        std::mem::replace(&mut self.proxy, rand::random())
    }

    /// Wraps the player's next message for the owner.
    pub fn wrap(&mut self, message: &ClientMessage) -> RelayRequest {
        self.wrap_text(serde_json::to_string(message).unwrap_or_default())
    }

    pub fn wrap_text(&mut self, text: String) -> RelayRequest {
        self.messages_sent += 1;
        RelayRequest::Message { proxy: self.proxy, number: self.messages_sent, text }
    }

    /// Records a step. Only the steps of a player who is alone can run ahead of the scene.
    pub fn note_step(&mut self, scene: &Scene) {
        let is_alone = scene.players.iter().filter(|player| player.present).count() == 1;
        let ahead =
            if is_alone && scene.phase == Phase::Playing { self.unplayed_steps(scene) } else { 0 };
        self.stepped_to =
            Some((scene.match_id.clone(), scene.tick.saturating_add(ahead).saturating_add(1)));
    }

    pub fn lost_steps(&self, scene: &Scene) -> LostSteps {
        match self.unplayed_steps(scene) {
            0 => LostSteps::None,
            1 => LostSteps::One,
            _ => LostSteps::Several,
        }
    }

    fn unplayed_steps(&self, scene: &Scene) -> Tick {
        let stepped_to = self.stepped_to.as_ref().filter(|(id, _)| *id == scene.match_id);
        let stepped_to = stepped_to.filter(|_| !scene.phase.is_over());
        stepped_to.map_or(0, |(_, tick)| tick.saturating_sub(scene.tick))
    }
}
