//! Running a lab: who may play, classes and rosters, students' packs, results and the dashboard.

mod backup;
mod classes;
mod contests;
mod decide;
mod guesses;
mod identity;
mod leaderboards;
mod links;
pub(crate) mod packs;
mod problem;
mod results;
pub(crate) mod roster;
mod routes;
mod secrets;
mod tag;

use std::{
    io,
    net::SocketAddr,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, atomic::AtomicBool},
};

pub use backup::backup;
use problem::Problem;
pub use routes::router;
pub(crate) use secrets::{keep_token, kept_token};
use serde::Serialize;
pub use tag::Tag;

use crate::{
    catalog::Catalog,
    cluster::{AllRooms, Turn},
    recording::Replays,
    settings::Settings,
    store::{Change, Store, StoreError},
    sync::lock,
};

/// The lab's state. It is the server's [`Authority`](crate::authority::Authority).
pub struct Lab {
    store: Arc<Store>,
    catalog: Arc<Catalog>,
    rooms: AllRooms,
    replays: Replays,
    bound: SocketAddr,
    public_url: Option<String>,
    in_lab_mode: bool,
    given_lab_code: Option<String>,
    admin_token: String,
    /// Where the token is kept, unless it was given.
    token_folder: Option<PathBuf>,
    guesses: Mutex<guesses::Guesses>,
    /// Whether another machine has used the lobby, which opens no socket.
    visited_from_afar: AtomicBool,
    editing: Mutex<()>,
    checker: packs::Checker,
    loaded: Mutex<packs::Loaded>,
    bests: Mutex<Option<leaderboards::Bests>>,
    contests: contests::Contests,
    runtime: tokio::runtime::Handle,
}

/// Why a lab cannot start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain them")]
pub enum OpenError {
    #[error("cannot keep the admin token in the data folder: {0}")]
    Token(#[from] io::Error),
    #[error("cannot keep the lab code: {0}")]
    Code(#[from] StoreError),
}

impl Lab {
    /// Makes up the secrets that are still missing. It must be called within the runtime, which
    /// then conducts its contests.
    pub(crate) fn open(
        settings: &Settings,
        bound: SocketAddr,
        store: Arc<Store>,
        catalog: Arc<Catalog>,
        rooms: AllRooms,
        replays: Replays,
    ) -> Result<Arc<Self>, OpenError> {
        let data = settings.data_folder();
        let given = |flag: &Option<String>| {
            flag.as_deref().map(str::trim).filter(|flag| !flag.is_empty()).map(String::from)
        };
        let (admin_token, token_folder) = match given(&settings.admin_token) {
            Some(token) => (token, None),
            None => (secrets::kept_token(&data)?, Some(data)),
        };
        let lab = Self {
            store,
            catalog,
            rooms,
            replays,
            bound,
            public_url: given(&settings.public_url).map(|url| url.trim_end_matches('/').into()),
            in_lab_mode: settings.lab,
            given_lab_code: given(&settings.lab_code),
            admin_token,
            token_folder,
            guesses: Mutex::default(),
            visited_from_afar: AtomicBool::new(false),
            editing: Mutex::default(),
            checker: packs::Checker::default(),
            loaded: Mutex::default(),
            bests: Mutex::default(),
            contests: contests::Contests::default(),
            runtime: tokio::runtime::Handle::current(),
        };
        if lab.in_lab_mode && lab.lab_code().is_none() {
            let _editing = lab.edit()?;
            // Another node may have been quicker.
            lab.lab_code()
                .map_or_else(|| lab.set("lab_code", secrets::new_lab_code()), |_| Ok(()))?;
        }
        let lab = Arc::new(lab);
        contests::conduct(&lab);
        Ok(lab)
    }

    /// To be held while a change is worked out from what is stored, until it is stored too.
    fn edit(&self) -> Result<(Option<Turn>, MutexGuard<'_, ()>), StoreError> {
        let here = lock(&self.editing);
        Ok((self.rooms.node().map(|node| node.take_turn()).transpose()?, here))
    }

    /// Changes one field of the stored settings.
    fn set(&self, name: &str, value: impl Serialize) -> Result<(), StoreError> {
        self.store
            .commit(Change::Settings(vec![(name.into(), serde_json::json!(value).to_string())]))
    }
}
