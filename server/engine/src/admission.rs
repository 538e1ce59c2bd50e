//! Decides joins, watches and rematches. That needs the store, the disk and a pack's loader, so it
//! runs off the tick loop's thread, and sends each decision back as a [`Message`].

use std::{collections::HashMap, net::IpAddr, sync::Arc};

use labcade_game_api::play::{Controller, Save};
use labcade_match::{
    BundleCache, Identity, JoinRequest, MatchContext, MatchFacts, Plan, Refusal, RunningMatch,
    SaveKey, ids,
};
use labcade_shared::{
    Tick,
    message::{ClientMessage, ErrorCode, Join, Watch},
};
use labcade_support::unix_time;
use tokio::{runtime::Handle, sync::oneshot, task::spawn_blocking, time::sleep};

use crate::{
    Admitted, AllRooms, Authority, Command, ConnectionId, Credentials, Outbox, Placement, Reply,
    RoomId, Viewer, handle::Message, hosting::HostLink, no_such_room,
};

/// What a join or watch is allowed to do.
pub(crate) enum JoinDecision {
    /// The player opens a room for this match, unless their join is quick and a room here waits.
    Open(Box<NewRoom>, Admitted, Vec<Save>),
    /// The player takes a seat in the room with this code.
    TakeSeat(String, Admitted, Vec<Save>),
    /// The viewer watches the room with this code, with at least this many ticks between JSON scenes.
    Watch(String, Tick, Viewer),
    /// The player hosts a room, as this message asks.
    Host(Admitted, Join),
    /// The room with this code is not here, so another server may have to answer this request.
    LookElsewhere(String, ClientMessage),
}

/// The first match of a room.
pub(crate) struct NewRoom {
    pub running: RunningMatch,
    /// The code that the peers have reserved. Without peers, the engine picks one.
    pub code: Option<String>,
    /// The link to the program that rules the room, if it is hosted.
    pub host: Option<HostLink>,
    /// Other servers' quick joins wait until this room is open, and so they find it.
    _quick_lock: Option<Box<dyn Send>>,
}

/// A room's next match, with each player's saves by their id.
pub(crate) struct Rematch {
    pub running: RunningMatch,
    pub saves: HashMap<String, Vec<Save>>,
    /// The spectators who may not see this match, although they saw the last.
    pub denied: Vec<ConnectionId>,
}

/// A room's spectators, each with who they are.
pub(crate) type Spectators = Vec<(ConnectionId, Viewer)>;

/// A match, and those who are watching it.
pub(crate) struct Audience {
    pub room: RoomId,
    pub facts: MatchFacts,
    pub spectators: Spectators,
}

/// Asks the [`Authority`] on the engine's behalf, and starts the matches that it allows.
#[derive(Clone)]
pub struct Admission {
    /// Decides who may play and watch.
    pub authority: Arc<dyn Authority>,
    /// Holds the hashes of the packs that matches play.
    pub bundles: Arc<BundleCache>,
    /// Knows the saves that have not been stored yet.
    pub outbox: Outbox,
    /// Reaches the engine and its peers.
    pub rooms: AllRooms,
    /// Runs the decisions.
    pub runtime: Handle,
}

impl Admission {
    pub(crate) fn join(&self, connection: ConnectionId, address: IpAddr, join: Join) {
        self.decide(
            move |this| this.decide_join(join, address),
            move |decision| Message::JoinDecided { connection, decision },
        );
    }

    pub(crate) fn host(&self, connection: ConnectionId, address: IpAddr, request: Join) {
        let decide = move |this: &Self| {
            let admitted = this.authority.admit_host(&request, address)?;
            this.authority.allow_hosting(&admitted)?;
            Ok(JoinDecision::Host(admitted, request))
        };
        self.decide(decide, move |decision| Message::JoinDecided { connection, decision });
    }

    pub(crate) fn watch(&self, connection: ConnectionId, address: IpAddr, watch: Watch) {
        self.decide(
            move |this| this.decide_watch(watch, address),
            move |decision| Message::JoinDecided { connection, decision },
        );
    }

    pub(crate) fn rematch(
        &self,
        room: RoomId,
        last: Arc<MatchContext>,
        players: Vec<Identity>,
        spectators: Spectators,
    ) {
        self.decide(
            move |this| this.decide_rematch(&last, players, spectators).map(Box::new),
            move |decision| Message::RematchDecided { room, decision },
        );
    }

    /// Asks again whether each spectator may see their match.
    pub(crate) fn check_audiences(&self, audiences: Vec<Audience>) {
        let denied = move |this: &Self| {
            let denied =
                |Audience { room, facts, spectators }| (room, this.denied(spectators, &facts));
            Ok(audiences.into_iter().map(denied).collect())
        };
        self.decide(denied, |denied| Message::SpectatorsDenied(denied.unwrap_or_default()));
    }

    /// Starts a match that the lab has planned.
    pub(crate) fn open(&self, plan: Plan, reply: oneshot::Sender<Result<String, Refusal>>) {
        self.decide(
            move |this| this.new_room(this.start_match(plan, None)?, None).map(Box::new),
            move |room| Message::RoomPrepared { room, reply },
        );
    }

    /// Runs `work` on a thread that may block. The engine gets an answer even if the work panics.
    fn decide<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Refusal> + Send + 'static,
        to_message: impl FnOnce(Result<T, Refusal>) -> Message + Send + 'static,
    ) {
        let (this, rooms) = (self.clone(), self.rooms.clone());
        self.runtime.spawn(async move {
            rooms.catch_up().await;
            let decision = spawn_blocking(move || work(&this)).await.unwrap_or_else(|_| {
                Err(Refusal::new(ErrorCode::NoSuchPack, "a fault in the server stopped that match"))
            });
            if let Err(refusal) = &decision
                && !refusal.delay.is_zero()
            {
                sleep(refusal.delay).await;
            }
            rooms.local().send(to_message(decision));
        });
    }

    fn decide_join(&self, join: Join, address: IpAddr) -> Result<JoinDecision, Refusal> {
        let admitted = self.authority.admit(&join, address)?;
        let player = &admitted.identity;
        let placement = match &join.room {
            Some(code) => Placement::Enter(code.clone()),
            None => self.authority.place(player, &join)?,
        };
        match placement {
            Placement::Open(plan) => {
                let repeatable = Join { code: None, player: None, ..join.clone() };
                let request = JoinRequest { opener: player.clone(), join: repeatable };
                let running = self.start_match(*plan, Some(request))?;
                let (lock, elsewhere) = self.find_quick_room_elsewhere(&running, player);
                if let Some(code) = elsewhere {
                    return Ok(join_elsewhere(code, join, admitted));
                }
                let room = self.new_room(running, lock)?;
                let saves = self.outbox.saves(&room.running.context.header.save_key(&player.id));
                Ok(JoinDecision::Open(Box::new(room), admitted, saves))
            }
            Placement::Enter(code) => {
                let room = self.rooms.local().find_room(&code).filter(|room| room.is_local);
                let Some(room) = room else { return Ok(join_elsewhere(code, join, admitted)) };
                self.check_viewer(&Viewer::Player(player.id.clone()), &room.facts, &code)?;
                let MatchFacts { game, pack, .. } = room.facts;
                let saves =
                    self.outbox.saves(&SaveKey { player_id: player.id.clone(), game, pack });
                Ok(JoinDecision::TakeSeat(code, admitted, saves))
            }
        }
    }

    /// For a quick join, takes the peers' lock, and returns it with the code of the oldest waiting
    /// room if a peer has that.
    fn find_quick_room_elsewhere(
        &self,
        running: &RunningMatch,
        player: &Identity,
    ) -> (Option<Box<dyn Send>>, Option<String>) {
        let Some((peers, key)) = self.rooms.peers().zip(running.quick_key()) else {
            return (None, None);
        };
        let lock = self.runtime.block_on(peers.lock_quick_joins(key));
        let find = Command::FindQuickRoom { key: key.into(), player: player.id.clone() };
        let Reply::QuickRoom(Some(room)) = self.runtime.block_on(self.rooms.run(find)) else {
            return (lock, None);
        };
        let is_here = self.rooms.local().find_room(&room.code).is_some_and(|it| it.is_local);
        (lock, (!is_here).then_some(room.code))
    }

    fn decide_watch(&self, watch: Watch, address: IpAddr) -> Result<JoinDecision, Refusal> {
        let Watch { room: code, every, code: lab_code, player } = watch.clone();
        let credentials = Credentials { code: lab_code, player, bearer: None, address };
        let viewer = self.authority.viewer(&credentials)?;
        let Some(room) = self.rooms.local().find_room(&code) else {
            return Ok(JoinDecision::LookElsewhere(code, ClientMessage::Watch(watch)));
        };
        self.check_viewer(&viewer, &room.facts, &code)?;
        Ok(JoinDecision::Watch(code, every.unwrap_or(0), viewer))
    }

    /// Repeats the opener's join, which picks up edited levels and, unless it gave one, a new seed.
    fn decide_rematch(
        &self,
        last: &MatchContext,
        players: Vec<Identity>,
        spectators: Spectators,
    ) -> Result<Rematch, Refusal> {
        let refusal = |message| Refusal::new(ErrorCode::BadOption, message);
        self.readmit(&players)?;
        let request = last.header.request.clone().map(|JoinRequest { opener, join }| {
            // The rights of an opener who has left do not pass to those who stay.
            let present = players.iter().find(|it| it.id == opener.id).or(players.first());
            JoinRequest {
                opener: present.cloned().unwrap_or(opener),
                join: Join { name: None, ..join },
            }
        });
        let placement = request.as_ref().map(|it| self.authority.place(&it.opener, &it.join));
        let plan = match placement.transpose()? {
            None => last.plan(),
            Some(Placement::Open(plan)) => *plan,
            Some(Placement::Enter(_)) => return Err(refusal("this match cannot be played again")),
        };
        let people =
            |seats: &[Controller]| Vec::from_iter(seats.iter().map(|it| *it == Controller::Person));
        if people(&plan.setup.seats) != people(&last.header.setup.seats) {
            return Err(refusal("the pack now has other seats, so it needs a new room"));
        }
        let running = self.start_match(plan, request)?;
        let (header, ids) = (&running.context.header, players.into_iter().map(|it| it.id));
        let ids: Vec<_> = ids.collect();
        let before_seating = header.facts(&[]);
        if !ids
            .iter()
            .all(|id| self.authority.may_see(&Viewer::Player(id.clone()), &before_seating))
        {
            return Err(refusal(
                "the next match is not open to everyone here, so it needs a new room",
            ));
        }
        let denied = self.denied(spectators, &header.facts(&ids));
        let with_saves = |id: String| {
            let saves = self.outbox.saves(&header.save_key(&id));
            (id, saves)
        };
        let saves = ids.into_iter().map(with_saves).collect();
        Ok(Rematch { running, saves, denied })
    }

    /// Checks that everyone in a room may still play. The whole room hears the refusal.
    fn readmit(&self, players: &[Identity]) -> Result<(), Refusal> {
        players.iter().try_for_each(|player| {
            self.authority.readmit(player).map_err(|refusal| match players {
                [_] => refusal,
                _ => {
                    let message =
                        format!("{} may no longer play, so this needs a new room", player.name);
                    Refusal::new(ErrorCode::BadOption, message)
                }
            })
        })
    }

    fn denied(&self, mut spectators: Spectators, facts: &MatchFacts) -> Vec<ConnectionId> {
        let is_public = self.authority.may_see(&Viewer::Anyone, facts);
        spectators.retain(|(_, viewer)| match viewer {
            Viewer::Anyone => !is_public,
            viewer => !self.authority.may_see(viewer, facts),
        });
        spectators.into_iter().map(|(connection, _)| connection).collect()
    }

    fn new_room(
        &self,
        running: RunningMatch,
        quick_lock: Option<Box<dyn Send>>,
    ) -> Result<NewRoom, Refusal> {
        let code = self.rooms.peers().map(|peers| peers.reserve_room_code(false)).transpose()?;
        Ok(NewRoom { running, code, host: None, _quick_lock: quick_lock })
    }

    /// This call blocks.
    pub(crate) fn new_hosted_room(
        &self,
        running: RunningMatch,
        host: HostLink,
    ) -> Result<NewRoom, Refusal> {
        let reserved = self.rooms.peers().map(|peers| peers.reserve_room_code(true)).transpose()?;
        let code = Some(reserved.unwrap_or_else(ids::secret_room_code));
        Ok(NewRoom { running, code, host: Some(host), _quick_lock: None })
    }

    fn start_match(
        &self,
        plan: Plan,
        request: Option<JoinRequest>,
    ) -> Result<RunningMatch, Refusal> {
        let bundle = self.bundles.of(&plan.pack);
        let context = Arc::new(MatchContext::new(plan, request, bundle, unix_time()));
        RunningMatch::new(context).map_err(|error| Refusal::new(ErrorCode::BadOption, error.0))
    }

    /// A room that the viewer may not see is refused as if it did not exist.
    fn check_viewer(&self, viewer: &Viewer, facts: &MatchFacts, code: &str) -> Result<(), Refusal> {
        if self.authority.may_see(viewer, facts) { Ok(()) } else { Err(no_such_room(code)) }
    }
}

/// The room's own server admits the player again, and must see the same guest.
fn join_elsewhere(code: String, join: Join, admitted: Admitted) -> JoinDecision {
    let player = join.player.filter(|it| !it.trim().is_empty()).or(Some(admitted.secret));
    let join = Join { room: Some(code.clone()), player, ..join };
    JoinDecision::LookElsewhere(code, ClientMessage::Join(join))
}
