//! Files in a JetStream object store.

use async_nats::jetstream::{
    Context,
    object_store::{Config, GetErrorKind, InfoErrorKind, ObjectStore},
    stream::Stream,
};
use base64::{Engine, engine::general_purpose::URL_SAFE};
use futures_util::StreamExt;
use tokio::{io::AsyncReadExt, time::timeout};

use crate::{Result, nats::REQUEST_TIMEOUT};

pub struct Objects {
    bucket: &'static str,
    objects: ObjectStore,
    stream: Stream,
}

impl Objects {
    pub async fn open(jetstream: &Context, bucket: &'static str, replicas: usize) -> Result<Self> {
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

    pub async fn put(&self, name: &str, mut bytes: &[u8]) -> Result<()> {
        Ok(self.objects.put(name, &mut bytes).await.map(drop)?)
    }

    pub async fn get(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let mut object = match self.objects.get(name).await {
            Err(error) if error.kind() == GetErrorKind::NotFound => return Ok(None),
            object => object?,
        };
        let mut bytes = Vec::with_capacity(object.info().size + 1);
        while timeout(REQUEST_TIMEOUT, object.read_buf(&mut bytes)).await?? > 0 {}
        Ok(Some(bytes))
    }

    /// Removes a file if it is there, and also the delete marker, which would otherwise stay for ever.
    pub async fn remove(&self, name: &str) -> Result<()> {
        match self.objects.info(name).await {
            Err(error) if error.kind() == InfoErrorKind::NotFound => return Ok(()),
            info => drop(info?),
        }
        self.objects.delete(name).await?;
        let marker = format!("$O.{}.M.{}", self.bucket, URL_SAFE.encode(name));
        Ok(self.stream.purge().filter(marker).await.map(drop)?)
    }

    /// Lists the files' names, oldest first.
    pub async fn names(&self) -> Result<Vec<String>> {
        let (mut list, mut names) = (self.objects.list().await?, Vec::new());
        while let Some(object) = timeout(REQUEST_TIMEOUT, list.next()).await? {
            names.push(object?.name);
        }
        Ok(names)
    }
}
