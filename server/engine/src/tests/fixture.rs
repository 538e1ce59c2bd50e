//! A tick loop on a simulated clock, whose authority admits everyone and stores nothing.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use labcade_game_api::{pack::Pack, play::Save};
use labcade_games::{find_game, pack::shipped_files};
use labcade_match::{
    FinishedMatch, Identity, MatchContext, MatchFacts, Plan, Refusal, ReplaySegment, ReplaySink,
    SaveKey, journal::Journal,
};
use labcade_shared::{
    message::{GameListing, Join},
    replay::Segment,
};
use labcade_support::StorageHealth;
use tokio::runtime::{Builder, Runtime};

use super::network::{Link, ServerEnd};
use crate::{
    Admission, Admitted, AllRooms, Authority, Credentials, Engine, EngineConfig, EngineHandle,
    Outbox, Placement, Protocol, Services, TickLoop, Viewer, clock,
};

/// Admission and the outbox run on real threads, which get this long to answer.
const THREAD_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Fixture {
    pub tick_loop: TickLoop,
    pub handle: EngineHandle,
    pub runtime: Runtime,
}

impl Fixture {
    pub fn new() -> Self {
        clock::SIMULATED.set(Some(Instant::now()));
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let (handle, receiver) = crate::channel();
        let (authority, health) = (Arc::new(OpenDoor::default()), StorageHealth::default());
        let outbox = Outbox::new(
            authority.clone(),
            handle.clone(),
            health.clone(),
            runtime.handle().clone(),
        );
        let admission = Admission {
            authority,
            bundles: Arc::default(),
            outbox: outbox.clone(),
            rooms: AllRooms::new(handle.clone(), None),
            runtime: runtime.handle().clone(),
        };
        let results = outbox.clone();
        let journal = Journal::new(move |batch| {
            batch.ended.into_iter().for_each(|end| results.store_result(end.finished));
        });
        let services =
            Services { admission, outbox, journal, replays: Box::new(NoReplays), health };
        let config = EngineConfig {
            max_connections: 16_000,
            max_rooms: 4_000,
            spectator_batch: 6,
            build: String::new(),
            connection_numbers_from: 0,
            is_contest: |_| false,
            is_guests_attempt: |_| false,
        };
        Self { tick_loop: TickLoop::new(config, services, receiver, None, drop), handle, runtime }
    }

    pub fn engine(&mut self) -> &mut Engine {
        &mut self.tick_loop.engine
    }

    /// Connects a client whose handshake is done.
    pub fn connect(&mut self, protocol: Protocol, delay: Duration, capacity: usize) -> Link {
        let link = Link::new(delay, capacity);
        let (socket, address) =
            (ServerEnd(link.clone()), SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        let id = self.engine().connect(Box::new(socket), address, Vec::new(), Some(protocol));
        link.state().connection = Some(id);
        link
    }

    /// Waits for admission and the outbox. Their work takes no simulated time, so that a seed always
    /// gives the same run.
    pub fn wait_for_other_threads(&mut self) {
        let is_waiting = |engine: &Engine| {
            engine.connections.open().any(|connection| connection.is_reading_paused)
                || engine.rooms.iter().any(|room| room.local().is_some_and(|it| it.is_restarting))
                || !engine.pending_results.is_empty()
        };
        while is_waiting(self.engine()) {
            self.engine().flush_journal();
            self.receive_message();
        }
        // Whether the flag is set yet depends on real time, and it would change the next pause.
        self.tick_loop.receiver.wakeups.take_message_signal();
    }

    pub fn receive_message(&mut self) {
        let message = self.tick_loop.receiver.messages.recv_timeout(THREAD_TIMEOUT).unwrap();
        self.engine().receive(message);
    }
}

/// Plans a match of a game's default pack.
pub fn plan(join: &Join) -> Result<Plan, Refusal> {
    let game = find_game(join.game.as_deref().unwrap()).unwrap();
    let name = game.info().default_pack;
    let pack = Pack::load(game, shipped_files(game.info().id, name).unwrap()).0.unwrap();
    Plan::new(name, pack, join, Vec::new())
}

#[derive(Default)]
struct OpenDoor {
    guests: AtomicU64,
}

impl Authority for OpenDoor {
    fn viewer(&self, _: &Credentials) -> Result<Viewer, Refusal> {
        Ok(Viewer::Anyone)
    }

    fn admit(&self, join: &Join, _: IpAddr) -> Result<Admitted, Refusal> {
        let new_guest = || format!("guest-{}", self.guests.fetch_add(1, Ordering::Relaxed));
        let secret = join.player.clone().unwrap_or_else(new_guest);
        Ok(Admitted { identity: Identity { id: secret.clone(), name: "Guest".into() }, secret })
    }

    fn place(&self, _: &Identity, join: &Join) -> Result<Placement, Refusal> {
        Ok(Placement::Open(Box::new(plan(join)?)))
    }

    fn may_see(&self, _: &Viewer, _: &MatchFacts) -> bool {
        true
    }

    fn offer(&self, _: &Viewer, _: &mut Vec<GameListing>) {}

    fn record(&self, _: &FinishedMatch) -> Result<(), String> {
        Ok(())
    }

    fn saves(&self, _: &SaveKey) -> Vec<Save> {
        Vec::new()
    }

    fn keep_save(&self, key: &SaveKey, _: &Save) -> Result<(), String> {
        if key.player_id == "stuck" {
            Err("this player's saves are never stored".into())
        } else {
            Ok(())
        }
    }

    fn protects_replay(&self, _: &MatchFacts) -> bool {
        false
    }
}

struct NoReplays;

impl ReplaySink for NoReplays {
    fn append(&self, _: &Arc<MatchContext>, _: ReplaySegment) {}

    fn abandon(&self, _: &Arc<MatchContext>) {}

    fn read_so_far(&self, _: &Arc<MatchContext>, _: Segment, _: Box<dyn FnOnce(Vec<u8>) + Send>) {}
}
