//! Deciding joins, watches and restarts. That takes the store, the disk and a pack's loader, so it
//! happens off the thread that ticks.

use std::{net::IpAddr, sync::Arc};

use labcade_games::play::Controller;
use labcade_shared::message::{ClientMessage, ErrorCode, Join, Watch};
use tokio::{runtime::Handle, task::spawn_blocking};

use super::{
    Engine, Rooms,
    connection::ConnectionId,
    rematch::Rematch,
    seating::{Entrance, no_such_room},
};
use crate::{
    authority::{Authority, Credentials, MatchFacts, Placement, Plan, Refusal, Shelf, Viewer},
    catalog::Catalog,
    cluster::{AllRooms, Node},
    recording::{Ask, Clerk, Kit, Live},
};

#[derive(Clone)]
pub struct Desk(Arc<Staff>);

struct Staff {
    authority: Arc<dyn Authority>,
    catalog: Arc<Catalog>,
    clerk: Clerk,
    rooms: Rooms,
    node: Option<Arc<Node>>,
    runtime: Handle,
}

impl Desk {
    pub fn new(
        authority: Arc<dyn Authority>,
        catalog: Arc<Catalog>,
        clerk: Clerk,
        rooms: &AllRooms,
        runtime: Handle,
    ) -> Self {
        let (rooms, node) = (rooms.own().clone(), rooms.node().cloned());
        Self(Arc::new(Staff { authority, catalog, clerk, rooms, node, runtime }))
    }

    pub fn clerk(&self) -> &Clerk {
        &self.0.clerk
    }

    pub(super) fn join(&self, id: ConnectionId, address: IpAddr, join: Join) {
        self.decide(
            move |staff| staff.join(join, address),
            move |engine, it| engine.answer(id, it),
        );
    }

    pub(super) fn watch(&self, id: ConnectionId, address: IpAddr, watch: Watch) {
        self.decide(
            move |staff| staff.watch(watch, address),
            move |engine, it| engine.answer(id, it),
        );
    }

    pub(super) fn restart(&self, code: &str, last: Arc<Kit>, player_ids: Vec<String>) {
        let (code, last_id) = (code.to_owned(), last.opening.id.clone());
        self.decide(
            move |staff| staff.rematch(&last, player_ids),
            move |engine, rematch| engine.restart(&code, &last_id, rematch),
        );
    }

    /// Starts the match of a plan of the lab's.
    pub(super) fn prepare(
        &self,
        plan: Plan,
        then: impl FnOnce(&mut Engine, Result<Live, Refusal>) + Send + 'static,
    ) {
        self.decide(move |staff| staff.open(plan, None), then);
    }

    /// The engine always gets an answer, even if the work panics.
    fn decide<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Staff) -> Result<T, Refusal> + Send + 'static,
        then: impl FnOnce(&mut Engine, Result<T, Refusal>) + Send + 'static,
    ) {
        let (staff, rooms) = (self.0.clone(), self.0.rooms.clone());
        self.0.runtime.spawn(async move {
            if let Some(node) = &staff.node {
                node.catch_up().await;
            }
            let decision = spawn_blocking(move || work(&staff)).await.unwrap_or_else(|_| {
                Err(Refusal::new(ErrorCode::NoSuchPack, "a fault in the server stopped that match"))
            });
            if let Err(refusal) = &decision
                && !refusal.delay.is_zero()
            {
                tokio::time::sleep(refusal.delay).await;
            }
            rooms.tell(move |engine| then(engine, decision));
        });
    }
}

impl Staff {
    fn join(&self, join: Join, address: IpAddr) -> Result<Entrance, Refusal> {
        let admitted = self.authority.admit(&join, address)?;
        let player = &admitted.identity;
        let placement = match &join.room {
            Some(code) => Placement::Enter(code.clone()),
            None => self.authority.place(player, &join)?,
        };
        match placement {
            Placement::Open(plan) => {
                let join = Join { code: None, player: None, ..join };
                let live = self.open(*plan, Some(Ask { opener: player.clone(), join }))?;
                let saves = self.clerk.saves(&live.kit.opening.shelf(&player.id));
                Ok(Entrance::Open(Box::new(live), admitted, saves))
            }
            Placement::Enter(code) => {
                let wanted = code.clone();
                let found = self.rooms.request(move |engine| engine.describe(&wanted));
                let Ok(Some(facts)) = found.blocking_recv() else {
                    // The room's own node admits them again, and must take them for the same guest.
                    let player =
                        join.player.filter(|it| !it.trim().is_empty()).or(Some(admitted.secret));
                    let join = Join { room: Some(code.clone()), player, ..join };
                    return Ok(Entrance::Seek(code, ClientMessage::Join(join)));
                };
                self.check_sight(&Viewer::Player(player.id.clone()), &facts, &code)?;
                let MatchFacts { game, pack, .. } = facts;
                let saves = self.clerk.saves(&Shelf { player_id: player.id.clone(), game, pack });
                Ok(Entrance::Sit(code, admitted, saves))
            }
        }
    }

    fn watch(&self, watch: Watch, address: IpAddr) -> Result<Entrance, Refusal> {
        let Watch { room, every, code, player } = watch.clone();
        let viewer = self.authority.viewer(&Credentials { code, player, bearer: None, address })?;
        let wanted = room.clone();
        let found = self.rooms.request(move |engine| {
            engine.describe(&wanted).or_else(|| engine.mirrored_facts(&wanted))
        });
        let Ok(Some(facts)) = found.blocking_recv() else {
            return Ok(Entrance::Seek(room, ClientMessage::Watch(watch)));
        };
        self.check_sight(&viewer, &facts, &room)?;
        Ok(Entrance::Watch(room, every.unwrap_or(0)))
    }

    /// Asks again as the opener did, which picks up edited levels and, unless one was given, a new
    /// seed.
    fn rematch(&self, last: &Kit, player_ids: Vec<String>) -> Result<Rematch, Refusal> {
        let refusal = |message| Refusal::new(ErrorCode::BadOption, message);
        let ask = last.opening.ask.clone();
        let plan = match ask
            .as_ref()
            .map(|ask| self.authority.place(&ask.opener, &ask.join))
            .transpose()?
        {
            None => last.plan(),
            Some(Placement::Open(plan)) => *plan,
            Some(Placement::Enter(_)) => return Err(refusal("this match cannot be played again")),
        };
        let people =
            |seats: &[Controller]| Vec::from_iter(seats.iter().map(|it| *it == Controller::Person));
        if people(&plan.setup.seats) != people(&last.opening.setup.seats) {
            return Err(refusal("the pack now has other seats, so it needs a new room"));
        }
        let live = self.start(plan, ask)?;
        let with_saves = |id: String| {
            let saves = self.clerk.saves(&live.kit.opening.shelf(&id));
            (id, saves)
        };
        let saves = player_ids.into_iter().map(with_saves).collect();
        Ok(Rematch { live, saves })
    }

    /// Starts the first match of a room.
    fn open(&self, plan: Plan, ask: Option<Ask>) -> Result<Live, Refusal> {
        let mut live = self.start(plan, ask)?;
        live.room_code = self.node.as_ref().map(Node::reserve_code).transpose()?;
        Ok(live)
    }

    fn start(&self, plan: Plan, ask: Option<Ask>) -> Result<Live, Refusal> {
        let kit = Arc::new(Kit::new(plan, ask, &self.catalog));
        Live::new(kit).map_err(|error| Refusal::new(ErrorCode::BadOption, error.0))
    }

    fn check_sight(&self, viewer: &Viewer, facts: &MatchFacts, code: &str) -> Result<(), Refusal> {
        self.authority.may_see(viewer, facts).then_some(()).ok_or_else(|| no_such_room(code))
    }
}
