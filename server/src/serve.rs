//! Starts a server's parts in order, and stops them in order.

use std::{
    collections::HashSet, fs, io, net::SocketAddr, sync::Arc, thread::JoinHandle, time::Duration,
};

use labcade_engine::{
    Admission, AllRooms, Authority, Command, EngineConfig, EngineHandle, GlobalSetting, Outbox,
    Services, TickLoop,
};
use labcade_lab::{Lab, LabConfig};
use labcade_storage::{
    CLUSTER_FILE,
    catalog::Catalog,
    disk::{Reserve, network_file_system},
    journal::{self, JournalFile, JournaledMatch, read_pack},
    recovery::recover,
    replays::{ReplayRecorder, Replays},
    store::{MatchTag, Store, contests::AttemptId},
};
use labcade_support::StorageHealth;
use tokio::runtime::{Builder, Handle, Runtime};

use crate::{
    cluster::{self, Joined, Node},
    routes,
    settings::Settings,
};

/// These threads only move HTTP's bytes.
const HTTP_THREADS: usize = 2;
/// These threads wait on the store and the disk, and load packs. A class that waits for one large
/// pack takes a thread each, and must leave some for everyone else.
const BLOCKING_THREADS: usize = 256;
/// A server that is stopping waits this long for the store.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {0}: {1}; choose another address with --bind")]
    Listen(SocketAddr, io::Error),
    /// `--levels` names no folder.
    #[error("--levels: {0} is not a folder")]
    Levels(String),
    /// The data folder or the cluster cannot be used.
    #[error("{0}")]
    Data(String),
    /// The system has no threads or descriptors to give.
    #[error("cannot start: {0}")]
    System(#[from] io::Error),
}

impl StartError {
    fn data(cause: impl ToString) -> Self {
        Self::Data(cause.to_string())
    }
}

/// The data folder, once it is open.
pub(crate) struct Storage {
    pub store: Arc<Store>,
    pub replays: Replays,
    pub catalog: Arc<Catalog>,
    pub health: StorageHealth,
    journal: JournalFile,
    /// The matches that were open when the server last stopped.
    journaled: Vec<JournaledMatch>,
}

impl Storage {
    fn open(settings: &Settings) -> Result<Self, StartError> {
        let (data, health) = (settings.data_folder(), StorageHealth::default());
        let unusable = |error| StartError::Data(format!("cannot use {}: {error}", data.display()));
        let catalog = Arc::new(Catalog::new(settings.levels.clone()));
        let store = Arc::new(Store::open(&data).map_err(StartError::data)?);

        if let Some(kind) = network_file_system(&data) {
            tracing::warn!(
                "the data folder {} is on {kind}, where a crash or a second machine can damage \
                 the database; name a folder on this machine's own disk with --data",
                data.display()
            );
        }
        let (journal, journaled) =
            JournalFile::open(&data.join("journal"), health.clone()).map_err(unusable)?;

        // A node recovers nothing from its own journal, so a replay that has ended stays as it is.
        let is_node = settings.nats.is_some();
        let is_done = |it: &&JournaledMatch| it.is_stored() || (is_node && it.result().is_some());
        let open: HashSet<_> =
            journaled.iter().filter(|it| !is_done(it)).map(|it| it.header.id.clone()).collect();
        let cap_bytes = settings.replay_disk.saturating_mul(1 << 20);
        let replays =
            Replays::new(&data, cap_bytes, store.clone(), catalog.clone(), health.clone());
        replays.open(open.clone()).map_err(unusable)?;

        if is_node && !open.is_empty() {
            tracing::warn!("{} matches that were open before --nats will not go on", open.len());
        }
        // Without --nats the folder's data diverges from the cluster's, so its marker is removed.
        if !is_node && fs::remove_file(data.join(CLUSTER_FILE)).is_ok() {
            tracing::warn!("this data folder was a cluster's copy, and now stands alone");
        }
        Ok(Self { store, replays, catalog, health, journal, journaled })
    }
}

/// A running server. Dropping it stops it cleanly. Its open matches go on at the next start or, in
/// a cluster, on the other nodes.
pub struct Server {
    address: SocketAddr,
    engine: EngineHandle,
    lab: Arc<Lab>,
    outbox: Outbox,
    health: StorageHealth,
    reserve: Reserve,
    node: Option<Arc<Node>>,
    tick_thread: Option<JoinHandle<()>>,
    /// Each of these threads ends once the one before it has.
    recording_threads: Vec<JoinHandle<()>>,
    runtime: Option<Runtime>,
}

impl Server {
    /// Opens the data folder, recovers its matches and begins to serve.
    ///
    /// # Errors
    /// If the address, the data folder or the cluster cannot be used.
    pub fn start(settings: Settings) -> Result<Self, StartError> {
        if let Some(levels) = settings.levels.as_ref().filter(|levels| !levels.is_dir()) {
            return Err(StartError::Levels(levels.display().to_string()));
        }
        let runtime = Builder::new_multi_thread()
            .worker_threads(HTTP_THREADS)
            .max_blocking_threads(BLOCKING_THREADS)
            .enable_all()
            .build()?;
        let (handle, context) = (runtime.handle().clone(), runtime.enter());
        let config = engine_config(&settings);
        let wanted = settings.address();
        let listener = routes::bind(wanted).map_err(|error| StartError::Listen(wanted, error))?;
        let address = listener.local_addr()?;

        let storage = Storage::open(&settings)?;
        let (engine, commands) = labcade_engine::channel();
        let joined =
            settings.nats.as_ref().map(|it| cluster::join(it, &settings, &storage, &engine));
        let joined = joined.transpose().map_err(StartError::Data)?;
        let rooms = AllRooms::new(engine.clone(), joined.as_ref().map(|it| it.peers.clone()));
        let lab = open_lab(&settings, address, &storage, &rooms)?;
        let Storage { store, replays, catalog, health, journal: file, journaled } = storage;

        // A match's end goes from the journal to the recorder, and from there to the outbox.
        let outbox = Outbox::new(lab.clone(), engine.clone(), health.clone(), handle.clone());
        let results = outbox.clone();
        let (recorder, recorder_thread) =
            ReplayRecorder::start(replays.clone(), move |finished| results.store_result(finished))?;
        let mut recording_threads = Vec::new();
        let (node, extension, journal, recovered) = match joined {
            Some(Joined { node, extension, journal, .. }) => {
                node.attach(recorder.clone());
                (Some(node), Some(extension), journal, Vec::new())
            }
            None => {
                let files_of = |header: &_| read_pack(file.folder(), header).ok();
                let recovered = recover(journaled, files_of, &catalog, &replays, &recorder);
                let (journal, threads) = journal::start(file, recorder.clone())?;
                recording_threads.extend(threads);
                (None, None, journal, recovered)
            }
        };
        recording_threads.push(recorder_thread);
        // Listing the packs logs which of those under `--levels` are broken.
        catalog.listings();

        let admission = Admission {
            authority: lab.clone(),
            bundles: catalog.bundles(),
            outbox: outbox.clone(),
            rooms,
            runtime: handle.clone(),
        };
        let replays = Box::new(recorder);
        let services = Services {
            admission,
            outbox: outbox.clone(),
            journal,
            replays,
            health: health.clone(),
        };
        let lateness = routes::lateness_histogram();
        let router = routes::router(lab.clone(), lateness.clone(), settings.public_url.as_deref());
        let record_lateness = move |time: Duration| lateness.observe(time.as_secs_f64());
        let mut tick_loop = TickLoop::new(config, services, commands, extension, record_lateness);
        tick_loop.engine.restore(recovered);
        if node.is_none() && lab.is_all_paused() {
            tick_loop.engine.pause_all(true);
        }
        let tick_thread = Some(tick_loop.spawn()?);

        drop(context);
        let runtime = Some(runtime);
        let reserve = Reserve::keep(&settings.data_folder());
        let server = Self {
            address,
            engine,
            lab,
            outbox,
            health,
            reserve,
            node,
            tick_thread,
            recording_threads,
            runtime,
        };
        if let Some(node) = &server.node {
            let failed = |cause| StartError::Data(format!("cannot join the cluster: {cause}"));
            handle.block_on(node.start()).map_err(failed)?;
        }
        server.bring_rooms_up_to_date(&handle);
        handle.spawn(routes::accept(listener, router));
        // These take longer as the term goes on, so they come last.
        store.watch_for_damage(&server.health);
        server.lab.replays.scan_in_background();
        Ok(server)
    }

    /// Stops the server as dropping it does.
    ///
    /// # Errors
    /// If results or running matches could not be written to the disk. The log names each result.
    pub fn stop(mut self) -> Result<(), String> {
        self.shut_down()
    }

    /// Returns the address that the server listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Returns the handle that runs commands on the server's rooms.
    pub fn rooms(&self) -> &EngineHandle {
        &self.engine
    }

    /// Returns the server's lab.
    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    /// Waits for a future on the server's own runtime.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> Option<T> {
        Some(self.runtime.as_ref()?.block_on(future))
    }

    /// Gives the recovered rooms whatever the instructor did just before the last server stopped.
    fn bring_rooms_up_to_date(&self, runtime: &Handle) {
        let (lab, rooms) = (&self.lab, runtime.block_on(self.engine.run(Command::Rooms)).rooms());
        for command in lab.players.commands_for_recovered(&rooms).unwrap_or_default() {
            runtime.block_on(self.engine.run(command));
        }
        if lab.is_all_paused() {
            tracing::warn!("every room is paused; Resume all is on the dashboard");
            // A cluster that is still running has told this node of the pause.
            if !runtime.block_on(self.engine.run(Command::Load)).load().all_paused {
                runtime.block_on(lab.rooms.set(GlobalSetting::PauseAll(true)));
            }
        }
    }

    fn shut_down(&mut self) -> Result<(), String> {
        if self.runtime.is_none() {
            return Ok(());
        }
        self.reserve.release();
        self.lab.replays.stop();
        self.engine.stop();
        if let Some(thread) = self.tick_thread.take() {
            let _ = thread.join();
        }
        if let Some(node) = &self.node {
            self.block_on(node.hand_over());
        }
        for thread in self.recording_threads.drain(..) {
            let _ = thread.join();
        }
        self.block_on(async { tokio::time::timeout(SHUTDOWN_TIMEOUT, self.outbox.finish()).await });
        if let Some(node) = &self.node {
            node.leave();
        }
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
        }
        self.report_losses()
    }

    fn report_losses(&self) -> Result<(), String> {
        let (results, replays) = (self.outbox.unstored_results(), self.lab.replays.waiting_count());
        results.iter().for_each(|result| tracing::error!("this result was not stored: {result}"));
        if replays > 0 {
            tracing::error!("{replays} replays could not be written");
        }
        if !self.outbox.has_stored_all_saves() {
            tracing::error!("some players' saves could not be stored");
        }
        let count = results.len();
        match (count, self.health.is_failing("journals")) {
            // A node's journal is in NATS, and another node stores its results from there.
            _ if self.node.is_some() => Ok(()),
            (0, false) => Ok(()),
            (0, true) => {
                Err("the journal could not be written, so running matches may be lost".into())
            }
            (_, false) => Err(format!(
                "the {count} results above were not stored; the next start stores those that the journal has"
            )),
            (_, true) => {
                Err(format!("the {count} results above could not be written, and may be lost"))
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(losses) = self.shut_down() {
            tracing::error!("{losses}");
        }
    }
}

fn engine_config(settings: &Settings) -> EngineConfig {
    // The numbers stay below 2^53, so that the dashboard's JavaScript reads them exactly.
    let random_start = || rand::random::<u64>() >> 12;
    EngineConfig {
        max_connections: routes::raise_file_limit(settings.max_connections),
        max_rooms: settings.max_rooms,
        spectator_batch: settings.spectator_batch,
        build: routes::BUILD.clone(),
        connection_numbers_from: if settings.nats.is_some() { random_start() } else { 0 },
        is_contest: |tag| AttemptId::of(tag).is_some(),
        is_guests_attempt: |tag| MatchTag::parse(tag).guest,
    }
}

fn open_lab(
    settings: &Settings,
    bound: SocketAddr,
    Storage { store, catalog, replays, .. }: &Storage,
    rooms: &AllRooms,
) -> Result<Arc<Lab>, StartError> {
    let config = LabConfig {
        data: settings.data_folder(),
        bound,
        public_url: settings.public_url.clone(),
        lab_mode: settings.lab,
        lab_code: settings.lab_code.clone(),
        admin_token: settings.admin_token.clone(),
    };
    let lab = Lab::open(&config, store.clone(), catalog.clone(), rooms.clone(), replays.clone())
        .map_err(StartError::data)?;
    // The lab holds the replays, so they must not hold the lab.
    let weak = Arc::downgrade(&lab);
    replays.protect(move |facts| weak.upgrade().is_none_or(|lab| lab.protects_replay(facts)));
    Ok(lab)
}
