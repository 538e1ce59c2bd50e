//! What makes a cluster one, and what makes a data folder its copy. Both are stored formats.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use async_nats::jetstream::kv::UpdateErrorKind;
use serde::{Deserialize, Serialize};

use crate::cluster::{
    Outcome,
    nats::{Nats, entry, is_missing_stream},
};

/// Of all that a cluster keeps in NATS.
pub const VERSION: u32 = 1;
const KEY: &str = "charter";
const BOOKMARK_FILE: &str = "cluster.json";

/// Written by the first node, and again with each snapshot.
#[derive(Clone, Serialize, Deserialize)]
pub struct Charter {
    pub version: u32,
    pub cluster: String,
    pub admin_token: String,
    /// The object that holds the database.
    pub snapshot: String,
    /// The last record that is in it.
    pub as_of: u64,
}

impl Charter {
    /// With its revision.
    pub async fn read(nats: &Nats) -> Outcome<Option<(Self, u64)>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let entry = match entry(&nats.lab, KEY).await {
            Err(error) if is_missing_stream(&*error) => None,
            entry => entry?,
        };
        let Some(entry) = entry else { return Ok(None) };
        let Versioned { version } = serde_json::from_slice(&entry.payload)?;
        if version > VERSION {
            return Err(format!(
                "the cluster is of version {version}, and this server knows only up to {VERSION}; \
                 upgrade the server"
            )
            .into());
        }
        Ok(Some((serde_json::from_slice(&entry.payload)?, entry.sequence)))
    }

    /// Replaces this revision, or with 0 none, and says whether that was still the latest.
    pub async fn write(&self, nats: &Nats, revision: u64) -> Outcome<bool> {
        match nats.lab.update(KEY, serde_json::to_vec(self)?.into(), revision).await {
            Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => Ok(false),
            written => Ok(written.map(|_| true)?),
        }
    }
}

/// How far a data folder has followed its cluster. It may lag, since a record applies only once.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    pub version: u32,
    pub cluster: String,
    /// The last record applied; none before the first snapshot.
    pub position: Option<u64>,
    /// The last record that erased a player.
    pub erased_at: u64,
}

impl Bookmark {
    pub fn new(cluster: &str, position: Option<u64>) -> Self {
        Self { version: VERSION, cluster: cluster.into(), position, erased_at: 0 }
    }

    pub fn read(data: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path(data)).ok()?).ok()
    }

    pub fn write(&self, data: &Path) -> io::Result<()> {
        let draft = path(data).with_extension("new");
        fs::write(&draft, serde_json::to_vec(self)?)?;
        fs::rename(draft, path(data))
    }
}

/// A folder that is served alone gets records of its own, and so is no cluster's copy any more.
pub fn leave_folder(data: &Path) {
    if fs::remove_file(path(data)).is_ok() {
        tracing::warn!("this data folder was a cluster's copy, and now stands alone");
    }
}

fn path(data: &Path) -> PathBuf {
    data.join(BOOKMARK_FILE)
}
