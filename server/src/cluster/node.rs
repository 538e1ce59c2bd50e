//! This server as one of a cluster: joining it, and leaving it.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize},
    },
    time::{Duration, Instant, UNIX_EPOCH},
};

use labcade_shared::message::ErrorCode;
use tokio::{
    runtime::Handle,
    sync::{Notify, mpsc},
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{
    Outcome, Servers,
    all_rooms::Pictures,
    block_on,
    decrees::InForce,
    nats::{Nats, entry, remove_entry},
    orders::{self, Census, Order},
    presence::{BEAT, View},
    relay::{Post, calls_subject},
    rooms::{Keepers, LateOrders, Packs},
    rounds::{self, Rounds},
    station::Station,
    store::{LOST, Records, leave_folder},
};
use crate::{
    authority::Refusal,
    catalog::Catalog,
    engine::Rooms,
    recording::{Faults, Reels, Replays, journal::Journal},
    settings::Settings,
    store::{Store, StoreError},
    sync::lock,
};

/// Nodes and NATS are often started together.
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// For releasing the rooms, and again for others to take them.
const HANDOVER_PATIENCE: Duration = Duration::from_secs(4);

/// What a node works with.
pub struct Parts {
    pub store: Arc<Store>,
    pub replays: Replays,
    pub catalog: Arc<Catalog>,
    pub rooms: Rooms,
    pub faults: Faults,
}

pub struct Node {
    /// What people call it.
    pub(super) name: String,
    /// Names this run of it. An older node's sorts first.
    pub(super) shift: String,
    pub(super) nats: Arc<Nats>,
    pub(super) runtime: Handle,
    pub(super) post: Post,
    pub(super) records: Arc<Records>,
    pub(super) rooms: Rooms,
    pub(super) replays: Replays,
    pub(super) catalog: Arc<Catalog>,
    pub(super) faults: Faults,
    pub(super) view: Mutex<View>,
    pub(super) looking: tokio::sync::Mutex<()>,
    pub(super) look_now: Notify,
    pub(super) keepers: Keepers,
    pub(super) packs: Packs,
    /// Whether some room may have no owner.
    pub(super) has_orphans: AtomicBool,
    /// How many are under way here.
    pub(super) takeovers: AtomicUsize,
    pub(super) censuses: Rounds<Census>,
    pub(super) contest_censuses: Rounds<Census>,
    pub(super) late_orders: Mutex<LateOrders>,
    pub(super) in_force: tokio::sync::Mutex<InForce>,
    pub(super) announcement: Arc<Mutex<Option<String>>>,
    pub(super) pictures: Mutex<Pictures>,
    /// From its start until it leaves.
    reels: Mutex<Option<Reels>>,
    /// What ends when it leaves.
    tasks: Mutex<JoinSet<()>>,
}

impl Node {
    /// With `--nats`, connects and brings the data folder level with the cluster's. `open_matches`
    /// are those in the folder's own journal. It blocks, within the runtime.
    pub fn join(
        settings: &Settings,
        parts: Parts,
        open_matches: usize,
    ) -> Result<Option<Arc<Self>>, String> {
        let data = settings.data_folder();
        let Some(servers) = &settings.nats else {
            leave_folder(&data);
            return Ok(None);
        };
        if open_matches > 0 {
            tracing::warn!("{open_matches} matches that were open before --nats will not go on");
        }
        let Parts { store, replays, catalog, rooms, faults } = parts;
        let fault = |cause| format!("cannot join the cluster at {}: {cause}", servers.names());
        let (runtime, name) = (Handle::current(), settings.node_name());
        let connecting = connect(servers, &name, settings.nats_replicas.into());
        let nats = Arc::new(runtime.block_on(connecting).map_err(fault)?);
        let joined = Records::join(nats.clone(), &data, store, replays.clone(), faults.clone());
        let records = joined.map_err(fault)?;
        let millis = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let (censuses, askers) = rounds::channel();
        let (contest_censuses, contest_askers) = rounds::channel();
        let node = Arc::new(Self {
            name,
            shift: format!("{millis:012x}{:08x}", rand::random::<u32>()),
            post: Post::start(nats.clone()),
            nats,
            runtime,
            records,
            rooms,
            replays,
            catalog,
            faults,
            view: Mutex::default(),
            looking: tokio::sync::Mutex::default(),
            look_now: Notify::new(),
            keepers: Keepers::default(),
            packs: Packs::default(),
            has_orphans: AtomicBool::new(true),
            takeovers: AtomicUsize::new(0),
            censuses,
            contest_censuses,
            late_orders: Mutex::default(),
            in_force: tokio::sync::Mutex::default(),
            announcement: Arc::default(),
            pictures: Mutex::default(),
            reels: Mutex::default(),
            tasks: Mutex::default(),
        });
        node.spawn(node.clone().take_censuses(askers, false));
        node.spawn(node.clone().take_censuses(contest_askers, true));
        Ok(Some(node))
    }

    /// What the engine needs in order to run this node's rooms.
    pub fn station(self: &Arc<Self>, reels: Reels) -> (Station, Journal) {
        let (work, to_deal) = mpsc::unbounded_channel();
        *lock(&self.reels) = Some(reels);
        self.runtime.spawn(self.clone().deal_entries(to_deal));
        Station::new(self.clone(), work)
    }

    /// Makes itself known, once the engine runs.
    pub async fn start(self: &Arc<Self>) -> Outcome<()> {
        let reels = self.reels()?;
        let orders = self.nats.client.subscribe(orders::subject(&self.shift)).await?;
        let calls = self.nats.client.subscribe(calls_subject(&self.shift)).await?;
        self.spawn(self.clone().take_orders(orders));
        self.spawn(self.clone().take_calls(calls));
        self.look_for_peers().await?;
        self.adopt_missed_decrees().await;
        self.beat().await?;
        self.spawn(self.clone().keep_beating());
        self.ask_peers(&Order::Look).await;
        self.watch_once(&reels).await?;
        self.spawn(self.clone().keep_watch(reels));
        Ok(())
    }

    /// Once the engine has stopped: releases every room, and waits until other nodes have them.
    pub async fn hand_over(&self) {
        let mut tasks = std::mem::take(&mut *lock(&self.tasks));
        tasks.shutdown().await;
        lock(&self.reels).take();
        if self.nats.is_in_touch() {
            let _ = timeout(HANDOVER_PATIENCE, self.keepers.finished()).await;
            if !matches!(timeout(HANDOVER_PATIENCE, self.see_rooms_taken()).await, Ok(Ok(()))) {
                tracing::warn!("some rooms are not taken yet; they wait in NATS for another node");
            }
        }
        self.keepers.give_up().await;
    }

    async fn see_rooms_taken(&self) -> Outcome<()> {
        if let Some(own) = entry(&self.nats.nodes, &self.shift).await? {
            remove_entry(&self.nats.nodes, &self.shift, own.sequence).await?;
        }
        self.look_for_peers().await?;
        if self.ask_peers(&Order::Look).await.iter().all(Option::is_none) {
            return Ok(());
        }
        while self.find_orphans().await?.iter().any(|orphan| orphan.was_of(&self.shift)) {
            sleep(BEAT / 10).await;
        }
        Ok(())
    }

    /// The last thing before the runtime ends. It blocks.
    pub fn leave(&self) {
        self.records.stop();
    }

    pub fn is_in_touch(&self) -> bool {
        self.nats.is_in_touch()
    }

    /// Why it is not in touch.
    pub fn trouble(&self) -> Option<&'static str> {
        let cause = if self.records.is_lost() { LOST } else { "NATS cannot be reached" };
        (!self.is_in_touch()).then_some(cause)
    }

    /// Lets the store take in what other nodes have confirmed, unless NATS is away.
    pub async fn catch_up(&self) {
        self.records.catch_up_if_quick().await;
    }

    /// Has `listener` told of new records, and whether one may have erased a player.
    pub fn on_records(&self, listener: impl Fn(bool) + Send + Sync + 'static) {
        self.records.listen(Box::new(listener));
    }

    /// A code that no other room in the cluster has. It blocks.
    pub fn reserve_code(self: &Arc<Self>) -> Result<String, Refusal> {
        let node = self.clone();
        self.wait_for(async move { node.clone().reserve_room(node.reels()?).await }).map_err(
            |error| {
                Refusal::new(
                    ErrorCode::ServerFull,
                    format!("no room can be opened just now: {error}"),
                )
            },
        )
    }

    fn reels(&self) -> Outcome<Reels> {
        Ok(lock(&self.reels).clone().ok_or("the server is stopping")?)
    }

    pub(super) fn wait_for<T: Send + 'static>(
        &self,
        work: impl Future<Output = Outcome<T>> + Send + 'static,
    ) -> Result<T, StoreError> {
        block_on(&self.runtime, &self.nats, work)
    }

    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let mut tasks = lock(&self.tasks);
        while tasks.try_join_next().is_some() {}
        tasks.spawn_on(task, &self.runtime);
    }
}

async fn connect(servers: &Servers, name: &str, replicas: usize) -> Outcome<Nats> {
    let began = Instant::now();
    loop {
        match Nats::connect(servers, name, replicas).await {
            Err(_) if began.elapsed() < CONNECT_PATIENCE => sleep(BEAT).await,
            outcome => return outcome,
        }
    }
}
