//! Files in a JetStream object store.

use async_nats::jetstream::{
    Context,
    object_store::{Config, GetErrorKind, InfoErrorKind, ObjectStore},
    stream::Stream,
};
use base64::{Engine, engine::general_purpose::URL_SAFE};
use futures_util::StreamExt;
use tokio::{io::AsyncReadExt, time::timeout};

use super::{Outcome, nats::PATIENCE};

pub struct Blobs {
    bucket: &'static str,
    objects: ObjectStore,
    stream: Stream,
}

impl Blobs {
    pub async fn open(jetstream: &Context, bucket: &'static str, replicas: usize) -> Outcome<Self> {
        let objects = match jetstream.get_object_store(bucket).await {
            Ok(objects) => objects,
            Err(_) => {
                let config =
                    Config { bucket: bucket.into(), num_replicas: replicas, ..Config::default() };
                jetstream.create_object_store(config).await?
            }
        };
        Ok(Self { bucket, objects, stream: jetstream.get_stream(format!("OBJ_{bucket}")).await? })
    }

    pub async fn put(&self, name: &str, mut bytes: &[u8]) -> Outcome<()> {
        Ok(self.objects.put(name, &mut bytes).await.map(drop)?)
    }

    pub async fn get(&self, name: &str) -> Outcome<Option<Vec<u8>>> {
        let mut object = match self.objects.get(name).await {
            Err(error) if error.kind() == GetErrorKind::NotFound => return Ok(None),
            object => object?,
        };
        let mut bytes = Vec::with_capacity(object.info().size + 1);
        while timeout(PATIENCE, object.read_buf(&mut bytes)).await?? > 0 {}
        Ok(Some(bytes))
    }

    /// Removes a file if it is there, and the marker that would otherwise stay for ever.
    pub async fn remove(&self, name: &str) -> Outcome<()> {
        match self.objects.info(name).await {
            Err(error) if error.kind() == InfoErrorKind::NotFound => return Ok(()),
            info => drop(info?),
        }
        self.objects.delete(name).await?;
        let marker = format!("$O.{}.M.{}", self.bucket, URL_SAFE.encode(name));
        Ok(self.stream.purge().filter(marker).await.map(drop)?)
    }

    /// Oldest first.
    pub async fn names(&self) -> Outcome<Vec<String>> {
        let (mut list, mut names) = (self.objects.list().await?, Vec::new());
        while let Some(object) = timeout(PATIENCE, list.next()).await? {
            names.push(object?.name);
        }
        Ok(names)
    }
}
