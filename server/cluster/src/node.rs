//! This server as one node of a cluster: joining it, answering its peers, and leaving it.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use async_nats::{Message, Subscriber};
use futures_util::{FutureExt, StreamExt, future::BoxFuture};
use labcade_engine::{
    Command, EngineHandle, Extension, GlobalSetting, HostChannel, Load, Peers, Reply, RoomInfo,
};
use labcade_match::{Refusal, journal::Journal};
use labcade_shared::message::ErrorCode;
use labcade_storage::{
    catalog::Catalog,
    replays::{ReplayRecorder, Replays},
    store::Store,
};
use labcade_support::{StorageHealth, lock};
use tokio::{
    runtime::Handle,
    sync::mpsc,
    task::{JoinSet, spawn_blocking},
    time::{sleep, timeout},
};

use crate::{
    Result, Servers,
    claims::ClusterLock,
    extension::{self, ClusterExtension, TickMessage, TickSender},
    fragments,
    heartbeat::Heartbeat,
    host_tunnel,
    lease::Lease,
    membership::{Membership, heartbeat_interval},
    nats::{Nats, read_key, remove_key},
    pictures::PictureCache,
    relay::{MOVE_TIMEOUT, Publisher, Relay, RelayHost, calls_subject},
    requests::{PeerClient, PeerRequest, encode_reply, parse, requests_subject},
    retry::{CONNECT_WAIT, LEADER_WAIT, retry},
    room_list::{RoomList, RoomLister},
    rooms::{JournalWork, OwnedRooms, Takeover},
    settings::GlobalSettings,
    single_flight::{self, SingleFlight},
    store::SharedStore,
};

/// A node that stops gets this long to release its rooms, and the others as long to take them.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(4);

/// What a node needs in order to join a cluster.
pub struct NodeConfig {
    /// The NATS servers.
    pub servers: Servers,
    /// The name that people call this node.
    pub name: String,
    /// How many NATS servers keep each stream, if this node founds the cluster.
    pub replicas: usize,
    /// The data folder.
    pub data: PathBuf,
    /// The admin token that the cluster gets, if this node founds it.
    pub admin_token: String,
    /// The database, which becomes a copy of the cluster's.
    pub store: Arc<Store>,
    /// The replays, which become a copy of the cluster's.
    pub replays: Replays,
    /// The packs that this server has loaded.
    pub catalog: Arc<Catalog>,
    /// This server's engine.
    pub engine: EngineHandle,
    /// Where failures to save are reported.
    pub health: StorageHealth,
}

/// One server of a cluster. To start one, call [`Node::join`], [`Node::attach`] and
/// [`Node::start`] in that order. To stop it, call [`Node::hand_over`] and then [`Node::leave`].
pub struct Node {
    membership: Arc<Membership>,
    store: Arc<SharedStore>,
    heartbeat: Arc<Heartbeat>,
    peers: Arc<PeerClient>,
    settings: Arc<GlobalSettings>,
    rooms: Arc<OwnedRooms>,
    takeover: Arc<Takeover>,
    lister: Arc<RoomLister>,
    room_lists: SingleFlight<RoomList>,
    contest_room_lists: SingleFlight<RoomList>,
    pictures: PictureCache,
    catalog: Arc<Catalog>,
    tick: TickSender,
    /// These tasks are cancelled when the node hands over.
    tasks: Mutex<JoinSet<()>>,
}

impl Node {
    /// Connects to NATS, and brings the data folder level with the cluster's. This call blocks,
    /// and must be made within a tokio runtime. It returns the node, and the extension and journal
    /// that the engine must be given.
    ///
    /// # Errors
    /// If NATS cannot be reached, or the data folder holds another lab.
    pub fn join(config: NodeConfig) -> Result<(Arc<Self>, Box<dyn Extension>, Journal)> {
        let runtime = Handle::current();
        let nats = Arc::new(runtime.block_on(connect(&config))?);
        let membership = Arc::new(Membership::new(config.name.clone(), nats.clone()));
        let store = SharedStore::join(membership.clone(), &config)?;
        let NodeConfig { replays, catalog, engine, health, .. } = config;

        let (tick, messages) = extension::channel(engine.clone());
        let settings = Arc::new(GlobalSettings::new(engine.clone()));
        let rooms = Arc::new(OwnedRooms::new(membership.clone(), tick.clone(), health));
        let takeover = Takeover::new(rooms.clone(), settings.clone(), catalog.clone(), replays);
        let takeover = Arc::new(takeover);
        let peers = Arc::new(PeerClient {
            membership: membership.clone(),
            recent_commands: Arc::default(),
        });
        let heartbeat = Arc::new(Heartbeat {
            membership: membership.clone(),
            store: store.clone(),
            rooms: rooms.clone(),
            settings: settings.clone(),
            tick: tick.clone(),
        });
        let lister =
            Arc::new(RoomLister { engine, peers: peers.clone(), takeover: takeover.clone() });
        let (room_lists, list_requests) = single_flight::channel();
        let (contest_room_lists, contest_list_requests) = single_flight::channel();
        let mut tasks = JoinSet::new();
        tasks.spawn(lister.clone().serve(list_requests, false));
        tasks.spawn(lister.clone().serve(contest_list_requests, true));

        let (journal_work, queue) = mpsc::unbounded_channel();
        runtime.spawn(rooms.clone().distribute(queue));
        let publisher = Publisher::start(nats);
        let extension = ClusterExtension {
            messages,
            lease: Lease::new(journal_work.clone()),
            relay: Relay::new(membership.clone(), publisher.clone(), tick.clone()),
            host: RelayHost::new(membership.incarnation.clone(), publisher),
            recent_commands: peers.recent_commands.clone(),
        };
        let journal =
            Journal::new(move |batch| drop(journal_work.send(JournalWork::Entries(batch))));
        let node = Self {
            membership,
            store,
            heartbeat,
            peers,
            settings,
            rooms,
            takeover,
            lister,
            room_lists,
            contest_room_lists,
            pictures: PictureCache::default(),
            catalog,
            tick,
            tasks: Mutex::new(tasks),
        };
        Ok((Arc::new(node), Box::new(extension), journal))
    }

    /// Returns the cluster's admin token, which every node must use.
    pub fn admin_token(&self) -> &str {
        self.store.admin_token()
    }

    /// Gives the node the recorder that finishes the replays of its rooms.
    pub fn attach(&self, recorder: ReplayRecorder) {
        self.rooms.set_recorder(Some(recorder));
    }

    /// Makes the node known to the others, once the engine is running.
    ///
    /// # Errors
    /// If NATS cannot be reached.
    pub async fn start(self: &Arc<Self>) -> Result<()> {
        let Membership { nats, incarnation, .. } = &*self.membership;
        let requests = nats.client.subscribe(requests_subject(incarnation)).await?;
        let calls = nats.client.subscribe(calls_subject(incarnation)).await?;
        self.spawn(self.clone().serve_requests(requests));
        self.spawn(pass_on_relay_calls(calls, self.tick.clone()));
        retry(LEADER_WAIT, async || self.membership.refresh().await).await?;
        self.settings.catch_up(&self.membership).await;
        retry(LEADER_WAIT, async || self.heartbeat.beat().await).await?;
        self.spawn(self.heartbeat.clone().run());
        self.peers.ask_all(&PeerRequest::MembersChanged).await;
        retry(LEADER_WAIT, async || self.takeover.check().await).await?;
        self.spawn(self.takeover.clone().run());
        Ok(())
    }

    /// Releases every room once the engine has stopped, and waits until other nodes have them.
    pub async fn hand_over(&self) {
        let mut tasks = std::mem::take(&mut *lock(&self.tasks));
        tasks.shutdown().await;
        self.takeover.cancel().await;
        self.rooms.set_recorder(None);
        if self.membership.nats.is_reachable() {
            let _ = timeout(HANDOVER_TIMEOUT, self.rooms.wait_until_released()).await;
            if !matches!(timeout(HANDOVER_TIMEOUT, self.wait_until_taken()).await, Ok(Ok(()))) {
                tracing::warn!("some rooms are not taken yet; they wait in NATS for another node");
            }
        }
        self.rooms.abort().await;
    }

    /// Stops following the cluster's records. This call blocks, and is the last before the runtime
    /// ends.
    pub fn leave(&self) {
        self.store.stop();
    }

    async fn wait_until_taken(&self) -> Result<()> {
        let Membership { nats, incarnation, .. } = &*self.membership;
        if let Some(own) = read_key(&nats.nodes, incarnation).await? {
            remove_key(&nats.nodes, incarnation, own.sequence).await?;
        }
        self.membership.refresh().await?;
        let answers = self.peers.ask_all(&PeerRequest::MembersChanged).await;
        let has_peers = answers.iter().any(Option::is_some);
        while has_peers && self.takeover.has_orphans_of(incarnation).await? {
            sleep(heartbeat_interval() / 10).await;
        }
        Ok(())
    }

    async fn serve_requests(self: Arc<Self>, mut requests: Subscriber) {
        while let Some(message) = requests.next().await {
            let node = self.clone();
            tokio::spawn(async move { node.reply_to(message).await });
        }
    }

    async fn reply_to(&self, message: Message) -> Result<()> {
        let answer = self.answer(serde_json::from_slice(&message.payload)?).await?;
        let (nats, inbox) = (&self.membership.nats, message.reply.ok_or("no one is waiting")?);
        let mut numbers = 1..;
        let next_number = || numbers.next().unwrap_or_default();
        for fragment in fragments::split(&answer, nats.max_message_bytes(), next_number) {
            nats.client.publish(inbox.clone(), fragment).await?;
        }
        Ok(())
    }

    async fn answer(&self, request: PeerRequest) -> Result<Vec<u8>> {
        Ok(match request {
            PeerRequest::MembersChanged => {
                self.takeover.check_soon().await?;
                Vec::new()
            }
            PeerRequest::ListRooms { contests_only } => {
                serde_json::to_vec(&self.lister.own_rooms(contests_only).await)?
            }
            PeerRequest::Set(number, setting) => {
                self.settings.apply(number, setting).await;
                Vec::new()
            }
            PeerRequest::Picture(hash) => {
                let catalog = self.catalog.clone();
                spawn_blocking(move || catalog.picture(&hash)).await?.unwrap_or_default().to_vec()
            }
            PeerRequest::ResumeHost { token, inbox } => {
                host_tunnel::accept(&self.membership.nats, &self.tick.engine, &token, inbox)
                    .await?
                    .into()
            }
            PeerRequest::Command(command) => {
                lock(&self.peers.recent_commands).note(&command);
                encode_reply(self.tick.engine.run(command).await, &self.membership.name)?
            }
        })
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        lock(&self.tasks).spawn_on(task, &self.membership.nats.runtime);
    }
}

impl Peers for Node {
    fn own_name(&self) -> &str {
        &self.membership.name
    }

    fn outage(&self) -> Option<&'static str> {
        self.heartbeat.outage()
    }

    fn run(&self, command: Command) -> BoxFuture<'_, Vec<Reply>> {
        self.peers.run(command).boxed()
    }

    fn rooms(&self) -> BoxFuture<'_, Vec<RoomInfo>> {
        self.room_lists.request().map(|list| list.unwrap_or_default().rooms).boxed()
    }

    fn contest_rooms(&self) -> BoxFuture<'_, Option<Vec<RoomInfo>>> {
        Box::pin(async {
            let list = self.contest_room_lists.request().await.ok().filter(|it| it.is_complete)?;
            // A match that has left the rooms by now must be found in the store.
            self.store.catch_up().await.ok()?;
            Some(list.rooms)
        })
    }

    fn wait_for_moving_rooms(&self) -> BoxFuture<'_, ()> {
        let settled = async {
            while self.membership.nats.is_reachable()
                && self.contest_room_lists.request().await.is_ok_and(|list| !list.is_complete)
            {
            }
        };
        timeout(labcade_support::timeout(MOVE_TIMEOUT), settled).map(drop).boxed()
    }

    fn loads(&self) -> BoxFuture<'_, Vec<(String, Load)>> {
        Box::pin(async {
            let answers = self.peers.ask_all(&PeerRequest::Command(Command::Load)).await;
            answers.iter().flatten().filter_map(|answer| parse(answer)).collect()
        })
    }

    fn set(&self, setting: GlobalSetting) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let number = self.settings.state().number + 1;
            self.settings.apply(number, setting.clone()).await;
            // A node that is just starting finds the setting in this node's key.
            let _ = self.heartbeat.beat().await;
            self.peers.ask_all(&PeerRequest::Set(number, setting)).await;
        })
    }

    fn announcement(&self) -> Option<String> {
        self.settings.state().announcement
    }

    fn picture<'a>(&'a self, hash: &'a str) -> BoxFuture<'a, Option<Arc<[u8]>>> {
        self.pictures.get(hash, &self.peers).boxed()
    }

    fn catch_up(&self) -> BoxFuture<'_, ()> {
        self.store.catch_up_if_quick().boxed()
    }

    fn lock_quick_joins<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Option<Box<dyn Send>>> {
        Box::pin(async move {
            if !self.membership.nats.is_reachable() {
                return None;
            }
            let lock = ClusterLock::acquire(&self.membership, &format!("quick-{key}")).await;
            Some(Box::new(lock.ok()?) as Box<dyn Send>)
        })
    }

    fn connect_to_host<'a>(&'a self, token: &'a str) -> BoxFuture<'a, Option<HostChannel>> {
        host_tunnel::connect(&self.peers, token).boxed()
    }

    fn reserve_room_code(&self, is_secret: bool) -> Result<String, Refusal> {
        self.membership.nats.block_on(self.rooms.clone().reserve_code(is_secret)).map_err(|error| {
            Refusal::new(ErrorCode::ServerFull, format!("no room can be opened just now: {error}"))
        })
    }
}

async fn connect(config: &NodeConfig) -> Result<Nats> {
    let NodeConfig { servers, name, replicas, .. } = config;
    let client = retry(CONNECT_WAIT, async || Nats::connect(servers, name).await).await?;
    retry(LEADER_WAIT, async || Nats::open(client.clone(), *replicas).await).await
}

async fn pass_on_relay_calls(mut calls: Subscriber, tick: TickSender) {
    while let Some(message) = calls.next().await {
        if let Some(call) = parse(&message.payload) {
            tick.send(TickMessage::RelayCall(call));
        }
    }
}
