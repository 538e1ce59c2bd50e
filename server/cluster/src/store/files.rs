//! Shares the files of coursework. The object store has each one, and every node keeps a copy, so
//! that any node's backup is whole.

use std::{fs, path::Path};

use labcade_storage::store::Store;

use crate::{Result, nats::Nats};

const PREFIX: &str = "file.";

/// Puts a file in the object store.
pub async fn upload(nats: &Nats, id: &str, path: &Path) -> Result<()> {
    nats.store.put(&format!("{PREFIX}{id}"), &tokio::fs::read(path).await?).await
}

/// Puts all of a store's files in the object store.
pub async fn upload_all(nats: &Nats, store: &Store) -> Result<()> {
    for id in store.course().stored_files()? {
        let path = store.course_files().path(&id);
        if fs::exists(&path)? {
            upload(nats, &id, &path).await?;
        }
    }
    Ok(())
}

/// Copies a file to this node, unless it is here or a later record has removed it.
pub async fn fetch(nats: &Nats, store: &Store, id: &str) -> Result<()> {
    if !fs::exists(store.course_files().path(id))?
        && let Some(bytes) = nats.store.get(&format!("{PREFIX}{id}")).await?
    {
        store.course_files().import(id, &bytes)?;
    }
    Ok(())
}

/// Copies every file that this node lacks, after it has missed records.
pub async fn fetch_all(nats: &Nats, store: &Store) -> Result<()> {
    for id in store.course().stored_files()? {
        fetch(nats, store, &id).await?;
    }
    Ok(())
}

/// Returns those of these objects that hold a file which has been removed.
pub fn removed_objects(store: &Store, names: &[String]) -> Result<Vec<String>> {
    let ids: Vec<_> = names.iter().filter_map(|name| name.strip_prefix(PREFIX)).collect();
    Ok(store.course().removed_among(&ids)?.iter().map(|id| format!("{PREFIX}{id}")).collect())
}
