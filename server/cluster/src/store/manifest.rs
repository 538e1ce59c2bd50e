//! The manifest that identifies a cluster, and the file that marks a data folder as its copy. Both
//! are stored formats.

use std::{fs, io, path::Path};

use labcade_storage::{CLUSTER_FILE, disk::replace_file};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    nats::{Nats, is_missing_stream, read_key},
    retry::Permanent,
};

/// The version of everything that a cluster keeps in NATS.
pub const VERSION: u32 = 1;
/// Released clusters keep their manifest under this key.
const KEY: &str = "charter";

/// The first node writes this, and each snapshot writes it again.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClusterManifest {
    pub version: u32,
    /// The cluster's id.
    pub cluster: String,
    pub admin_token: String,
    /// The name of the object that holds the database's snapshot.
    pub snapshot: String,
    /// The sequence of the last record that the snapshot includes.
    pub as_of: u64,
}

impl ClusterManifest {
    /// Reads the manifest and its revision. Returns `None` if there is no cluster yet.
    pub async fn read(nats: &Nats) -> Result<Option<(Self, u64)>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let key = match read_key(&nats.lab, KEY).await {
            Err(error) if is_missing_stream(&*error) => None,
            key => key?,
        };
        let Some(key) = key else { return Ok(None) };
        let Versioned { version } = serde_json::from_slice(&key.payload)?;
        if version > VERSION {
            return Err(Permanent(format!(
                "the cluster is of version {version}, and this server knows only up to {VERSION}; \
                 upgrade the server"
            ))
            .into());
        }
        Ok(Some((serde_json::from_slice(&key.payload)?, key.sequence)))
    }

    /// Replaces this revision, which is 0 for a new cluster. Returns false if another node has
    /// written a later one.
    pub async fn write(&self, nats: &Nats, revision: u64) -> Result<bool> {
        let value = serde_json::to_vec(self)?.into();
        Ok(nats.update_key(&nats.lab, KEY, revision, value).await?.is_some())
    }
}

/// How far a data folder has followed its cluster. It may lag behind the database, because
/// applying a record twice changes nothing.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppliedOffset {
    pub version: u32,
    /// The cluster's id.
    pub cluster: String,
    /// The sequence of the last record applied. There is none before the first snapshot.
    pub position: Option<u64>,
    /// The sequence of the last record that erased a player.
    pub erased_at: u64,
}

impl AppliedOffset {
    pub fn new(cluster: &str, position: Option<u64>) -> Self {
        Self { version: VERSION, cluster: cluster.into(), position, erased_at: 0 }
    }

    pub fn read(data: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(data.join(CLUSTER_FILE)).ok()?).ok()
    }

    pub fn write(&self, data: &Path) -> io::Result<()> {
        replace_file(&data.join(CLUSTER_FILE), &serde_json::to_vec(self)?)
    }
}
