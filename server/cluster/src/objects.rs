//! Files in a JetStream object store.
//!
//! The client's own object store is not used for reading. It leaves a consumer behind for each
//! file, which NATS limits and may place on a dead server, and it may ask a replica that is behind.

use async_nats::{
    header::NATS_ROLLUP,
    jetstream::{
        Context,
        message::PublishMessage,
        object_store::{Config, ObjectInfo},
        stream::Stream,
    },
};
use base64::{Engine, engine::general_purpose::URL_SAFE};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    Result,
    nats::{last_message, names_under, next_message},
};

/// This is the size that NATS's own clients use.
const CHUNK_BYTES: usize = 128 << 10;
const INFOS_AT_ONCE: usize = 64;

pub struct Objects {
    bucket: &'static str,
    jetstream: Context,
    stream: Stream,
}

impl Objects {
    pub async fn open(jetstream: &Context, bucket: &'static str, replicas: usize) -> Result<Self> {
        if jetstream.get_object_store(bucket).await.is_err() {
            let config =
                Config { bucket: bucket.into(), num_replicas: replicas, ..Config::default() };
            jetstream.create_object_store(config).await?;
        }
        let stream = jetstream.get_stream(format!("OBJ_{bucket}")).await?;
        Ok(Self { bucket, jetstream: jetstream.clone(), stream })
    }

    /// Stores a file. Its chunks' subject starts with its name, so that [`Objects::remove`] also
    /// finds the chunks of an upload that broke off.
    pub async fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let older = self.info(name).await?;
        let nuid = format!("{}.{:016x}", URL_SAFE.encode(name), rand::random::<u64>());
        for chunk in bytes.chunks(CHUNK_BYTES) {
            let subject = self.chunk_subject(&nuid);
            self.jetstream.publish(subject, Bytes::copy_from_slice(chunk)).await?.await?;
        }
        let info = json!({
            "name": name,
            "bucket": self.bucket,
            "nuid": nuid,
            "size": bytes.len(),
            "chunks": bytes.len().div_ceil(CHUNK_BYTES),
            "digest": digest(bytes),
        });
        let message = PublishMessage::build().payload(info.to_string().into());
        let message = message.header(NATS_ROLLUP, "sub");
        self.jetstream.send_publish(self.info_subject(name), message).await?.await?;
        match older {
            Some((_, older)) => self.purge(self.chunk_subject(&older.nuid)).await,
            None => Ok(()),
        }
    }

    pub async fn get(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let mut damaged = None;
        while let Some((sequence, info)) = self.info(name).await?.filter(|(_, it)| !it.deleted) {
            if damaged.replace(sequence) == Some(sequence) {
                return Err(format!("the object {name} in {} is damaged", self.bucket).into());
            }
            // The chunks are not whole if the file was replaced or removed meanwhile.
            let bytes = self.read_chunks(&info).await?;
            if info.digest == Some(digest(&bytes)) {
                return Ok(Some(bytes));
            }
        }
        Ok(None)
    }

    pub async fn contains(&self, name: &str) -> Result<bool> {
        Ok(self.info(name).await?.is_some_and(|(_, info)| !info.deleted))
    }

    /// Removes all that there is of a file, and leaves no delete marker.
    pub async fn remove(&self, name: &str) -> Result<()> {
        let encoded = URL_SAFE.encode(name);
        if let Some((_, info)) = self.info(name).await? {
            self.purge(self.info_subject(name)).await?;
            // An older node's chunks have a random subject.
            if !info.nuid.starts_with(&encoded) {
                self.purge(self.chunk_subject(&info.nuid)).await?;
            }
        }
        let prefix = self.chunk_subject(&format!("{encoded}."));
        for upload in names_under(&self.stream, &prefix).await? {
            self.purge(format!("{prefix}{upload}")).await?;
        }
        Ok(())
    }

    /// Lists the files' names, oldest first.
    pub async fn names(&self) -> Result<Vec<String>> {
        let encoded = names_under(&self.stream, &self.info_subject("")).await?;
        let names = encoded.into_iter().filter_map(|name| URL_SAFE.decode(name).ok());
        let infos = stream::iter(names)
            .map(|name| async move { self.info(&String::from_utf8_lossy(&name)).await });
        let infos: Vec<_> = infos.buffer_unordered(INFOS_AT_ONCE).try_collect().await?;
        let mut infos = Vec::from_iter(infos.into_iter().flatten().filter(|(_, it)| !it.deleted));
        infos.sort_by_key(|(sequence, _)| *sequence);
        Ok(infos.into_iter().map(|(_, info)| info.name).collect())
    }

    /// Reads a file's description, and the sequence of the message that holds it.
    async fn info(&self, name: &str) -> Result<Option<(u64, ObjectInfo)>> {
        let message = last_message(&self.stream, &self.info_subject(name)).await?;
        message.map(|it| Ok((it.sequence, serde_json::from_slice(&it.payload)?))).transpose()
    }

    async fn read_chunks(&self, info: &ObjectInfo) -> Result<Vec<u8>> {
        let (subject, mut bytes, mut after) = (self.chunk_subject(&info.nuid), Vec::new(), 0);
        while bytes.len() < info.size
            && let Some(chunk) = next_message(&self.stream, &subject, after).await?
        {
            bytes.extend_from_slice(&chunk.payload);
            after = chunk.sequence;
        }
        Ok(bytes)
    }

    async fn purge(&self, subject: String) -> Result<()> {
        Ok(self.stream.purge().filter(subject).await.map(drop)?)
    }

    fn info_subject(&self, name: &str) -> String {
        format!("$O.{}.M.{}", self.bucket, URL_SAFE.encode(name))
    }

    fn chunk_subject(&self, nuid: &str) -> String {
        format!("$O.{}.C.{nuid}", self.bucket)
    }
}

fn digest(bytes: &[u8]) -> String {
    format!("SHA-256={}", URL_SAFE.encode(Sha256::digest(bytes)))
}
