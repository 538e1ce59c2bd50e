//! Putting a server together, and taking it apart.

use std::{
    collections::HashSet, io, net::SocketAddr, sync::Arc, thread::JoinHandle, time::Duration,
};

use tokio::runtime::{Builder, Runtime};

use crate::{
    authority::Authority,
    catalog::Catalog,
    cluster::{AllRooms, Node, Parts},
    engine::{self, Desk, Engine, Limits, Rooms, Services},
    lab::{Lab, LabConfig},
    net,
    recording::{
        Clerk, Faults, Reels, Replays,
        journal::{Journal, JournalFile, Logged, read_pack},
        recover,
    },
    routes,
    settings::Settings,
    store::Store,
    sync::spawn,
};

/// They only move HTTP's bytes.
const HTTP_THREADS: usize = 2;
/// They wait on the store and the disk, and load packs.
const BLOCKING_THREADS: usize = 32;
/// Whatever is not stored by then is in the journal for the next start.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(3);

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

/// A running server. Dropping it stops it cleanly, leaving open matches for the next start, or in a
/// cluster to the other nodes.
pub struct Server {
    address: SocketAddr,
    rooms: Rooms,
    lab: Arc<Lab>,
    clerk: Clerk,
    node: Option<Arc<Node>>,
    ticking: Option<JoinHandle<()>>,
    /// In the order in which they end, each when the one before has.
    recording_threads: Vec<JoinHandle<()>>,
    runtime: Option<Runtime>,
}

impl Server {
    /// Opens the data folder, recovers its matches and begins to serve.
    ///
    /// # Errors
    /// If the address or the data folder cannot be used.
    pub fn start(settings: Settings) -> Result<Self, StartError> {
        if let Some(levels) = settings.levels.as_ref().filter(|levels| !levels.is_dir()) {
            return Err(StartError::Levels(levels.display().to_string()));
        }
        let runtime = Builder::new_multi_thread()
            .worker_threads(HTTP_THREADS)
            .max_blocking_threads(BLOCKING_THREADS)
            .enable_all()
            .build()?;
        let context = runtime.enter();
        let limits = Limits {
            connections: net::raise_file_limit(settings.max_connections),
            rooms: settings.max_rooms,
            spectator_batch: settings.spectator_batch,
        };
        let wanted = settings.address();
        let listener = net::bind(wanted).map_err(|error| StartError::Listen(wanted, error))?;
        let address = listener.local_addr()?;

        let data = settings.data_folder();
        let faults = Faults::default();
        let catalog = Arc::new(Catalog::new(settings.levels.clone()));
        let (rooms, inlet) = engine::channel()?;
        let cap_bytes = settings.replay_disk.saturating_mul(1 << 20);
        let replays = Replays::new(&data, cap_bytes, catalog.clone(), faults.clone());
        let store = Arc::new(Store::open(&data).map_err(StartError::data)?);
        let unusable = |error| StartError::Data(format!("cannot use {}: {error}", data.display()));
        let (file, logged) =
            JournalFile::open(&data.join("journal"), faults.clone()).map_err(unusable)?;
        // A node recovers nothing from its folder, so a replay that has ended stands as it is.
        let is_done = |it: &&Logged| it.is_stored() || (settings.nats.is_some() && it.has_ended());
        let unfinished: HashSet<_> =
            logged.iter().filter(|it| !is_done(it)).map(|it| &*it.opening.id).collect();
        replays.open(|id| unfinished.contains(id)).map_err(unusable)?;
        let parts = Parts {
            store: store.clone(),
            replays: replays.clone(),
            catalog: catalog.clone(),
            rooms: rooms.clone(),
            faults: faults.clone(),
        };
        let node = Node::join(&settings, parts, unfinished.len()).map_err(StartError::Data)?;
        let all_rooms = AllRooms::new(rooms.clone(), node.clone());
        let config = LabConfig {
            data: data.clone(),
            bound: address,
            public_url: settings.public_url.clone(),
            lab_mode: settings.lab,
            lab_code: settings.lab_code.clone(),
            admin_token: settings.admin_token.clone(),
        };
        let lab = Lab::open(&config, store, catalog.clone(), all_rooms.clone(), replays.clone())
            .map_err(StartError::data)?;
        let authority: Arc<dyn Authority> = lab.clone();
        replays.answer_to(&authority);

        let handle = runtime.handle();
        let clerk = Clerk::new(authority.clone(), replays.clone(), rooms.clone(), handle.clone());
        let (reels, reels_thread) = Reels::start(replays.clone(), clerk.clone())?;
        let mut recording_threads = Vec::new();
        let (station, journal, recovered) = if let Some(node) = &node {
            let (station, journal) = node.station(reels.clone());
            (Some(station), journal, Vec::new())
        } else {
            let files = |opening: &_| read_pack(file.folder(), opening).ok();
            let recovered = recover(logged, files, &catalog, &replays, &reels);
            let (journal, threads) = Journal::start(file, reels.clone())?;
            recording_threads.extend(threads);
            (None, journal, recovered)
        };
        recording_threads.push(reels_thread);
        // Reading the list says which of the packs under `--levels` are broken.
        catalog.listings();

        let desk = Desk::new(
            authority.clone(),
            catalog.clone(),
            clerk.clone(),
            &all_rooms,
            handle.clone(),
        );
        let lateness = routes::lateness_histogram();
        let services = Services { desk, journal, reels, faults, lateness: lateness.clone() };
        let mut engine = Engine::new(inlet, services, limits);
        station.into_iter().for_each(|station| engine.take_station(station));
        engine.restore(recovered);
        let ticking = Some(spawn("tick", || engine.run())?);

        let router = routes::router(lab.clone(), lateness, settings.public_url.as_deref());
        let handle = handle.clone();
        drop(context);
        let runtime = Some(runtime);
        let server = Self { address, rooms, lab, clerk, node, ticking, recording_threads, runtime };
        if let Some(node) = &server.node {
            let started = handle.block_on(node.start());
            started
                .map_err(|cause| StartError::Data(format!("cannot join the cluster: {cause}")))?;
        }
        handle.spawn(net::accept(listener, router));
        Ok(server)
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Its rooms.
    pub fn rooms(&self) -> &Rooms {
        &self.rooms
    }

    /// Its lab.
    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    /// Waits for something on the server's own runtime.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> Option<T> {
        Some(self.runtime.as_ref()?.block_on(future))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.rooms.stop();
        let _ = self.ticking.take().map(JoinHandle::join);
        self.node.as_ref().and_then(|node| self.block_on(node.hand_over()));
        self.recording_threads.drain(..).for_each(|thread| drop(thread.join()));
        self.block_on(async { tokio::time::timeout(SHUTDOWN_PATIENCE, self.clerk.finish()).await });
        self.node.iter().for_each(|node| node.leave());
        self.runtime.take().into_iter().for_each(|it| it.shutdown_timeout(SHUTDOWN_PATIENCE));
    }
}
