//! Joins the server to a cluster. A build without the feature `cluster` has only a `--nats` that
//! says so.

#[cfg(not(feature = "cluster"))]
pub use absent::{Node, Servers, join};
#[cfg(feature = "cluster")]
pub use present::{Node, Servers, join};

use std::sync::Arc;

use labcade_engine::{Extension, Peers};
use labcade_match::journal::Journal;

/// A node, with the parts that the engine uses in place of a lone server's.
pub struct Joined {
    pub node: Arc<Node>,
    pub peers: Arc<dyn Peers>,
    pub extension: Box<dyn Extension>,
    pub journal: Journal,
}

#[cfg(feature = "cluster")]
mod present {
    use labcade_cluster::NodeConfig;
    pub use labcade_cluster::{Node, Servers};
    use labcade_engine::EngineHandle;

    use super::Joined;
    use crate::{Settings, serve::Storage};

    /// Connects to NATS, and makes the data folder a copy of the cluster's, admin token included.
    pub fn join(
        servers: &Servers,
        settings: &Settings,
        storage: &Storage,
        engine: &EngineHandle,
    ) -> Result<Joined, String> {
        let joined = || -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
            let data = settings.data_folder();
            let admin_token = labcade_lab::kept_token(&data)?;
            let (node, extension, journal) = Node::join(NodeConfig {
                servers: servers.clone(),
                name: settings.node_name(),
                replicas: settings.nats_replicas.into(),
                data: data.clone(),
                admin_token: admin_token.clone(),
                store: storage.store.clone(),
                replays: storage.replays.clone(),
                catalog: storage.catalog.clone(),
                engine: engine.clone(),
                health: storage.health.clone(),
            })?;
            if node.admin_token() != admin_token {
                labcade_lab::keep_token(&data, node.admin_token())?;
            }
            Ok(Joined { peers: node.clone(), node, extension, journal })
        };
        joined().map_err(|cause| format!("cannot join the cluster at {}: {cause}", servers.names()))
    }
}

#[cfg(not(feature = "cluster"))]
mod absent {
    use std::{convert::Infallible, str::FromStr};

    use labcade_engine::EngineHandle;
    use labcade_storage::replays::ReplayRecorder;

    use super::Joined;
    use crate::{Settings, serve::Storage};

    /// The value of `--nats`, which this build never accepts.
    #[derive(Clone)]
    pub enum Servers {}

    impl FromStr for Servers {
        type Err = &'static str;

        fn from_str(_: &str) -> Result<Self, Self::Err> {
            Err("this server was built without the cluster; use the one that `make build` builds")
        }
    }

    pub enum Node {}

    impl Node {
        pub fn attach(&self, _: ReplayRecorder) {}

        pub async fn start(&self) -> Result<(), Infallible> {
            Ok(())
        }

        pub async fn hand_over(&self) {}

        pub fn leave(&self) {}
    }

    pub fn join(
        servers: &Servers,
        _: &Settings,
        _: &Storage,
        _: &EngineHandle,
    ) -> Result<Joined, String> {
        match *servers {}
    }
}
