//! What a cluster has left in NATS keeps opening.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufReader, Write},
};

use async_nats::{ConnectOptions, HeaderMap, jetstream};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use futures_util::TryStreamExt;
use labcade_harness::{JSON, SHORT, column, player_cell, text};
use labcade_shared::replay::Replay;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use super::{Nats, PASSWORD, USER};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/cluster-1.json.gz");

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub subject: String,
    pub headers: BTreeMap<String, String>,
    pub payload: Vec<u8>,
}

/// All that JetStream holds.
#[derive(Default, Serialize, Deserialize)]
struct Dump {
    streams: Vec<jetstream::stream::Config>,
    messages: Vec<Stored>,
}

impl Nats {
    pub fn messages(&self) -> Vec<Stored> {
        self.dump().messages
    }

    pub fn holds(&self, words: &str) -> bool {
        self.messages().iter().any(|it| String::from_utf8_lossy(&it.payload).contains(words))
    }

    /// Reads a replay's object with the client's own object store, as released nodes do.
    pub fn replay_object(&self, id: &str) -> Vec<u8> {
        self.with_jetstream(async |jetstream| {
            let objects = jetstream.get_object_store("labcade-replays").await.unwrap();
            let mut bytes = Vec::new();
            objects.get(id).await.unwrap().read_to_end(&mut bytes).await.unwrap();
            bytes
        })
    }

    /// Stores replays' objects by their ids, as released nodes do.
    pub fn put_replay_objects(&self, replays: impl IntoIterator<Item = (String, Vec<u8>)>) {
        self.with_jetstream(async |jetstream| {
            let objects = jetstream.get_object_store("labcade-replays").await.unwrap();
            for (id, bytes) in replays {
                objects.put(id.as_str(), &mut bytes.as_slice()).await.unwrap();
            }
        });
    }

    pub fn with_jetstream<T>(&self, work: impl AsyncFnOnce(jetstream::Context) -> T) -> T {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let options = ConnectOptions::with_user_and_password(USER.into(), PASSWORD.into());
            work(jetstream::new(options.connect(&self.address).await.unwrap())).await
        })
    }

    fn dump(&self) -> Dump {
        self.with_jetstream(async |jetstream| {
            let mut dump = Dump::default();
            for info in jetstream.streams().try_collect::<Vec<_>>().await.unwrap() {
                let stream = jetstream.get_stream(&info.config.name).await.unwrap();
                for sequence in info.state.first_sequence..=info.state.last_sequence {
                    let Ok(message) = stream.get_raw_message(sequence).await else { continue };
                    let headers = message.headers.iter();
                    dump.messages.push(Stored {
                        subject: message.subject.to_string(),
                        headers: headers
                            .map(|(it, all)| (it.to_string(), all[0].to_string()))
                            .collect(),
                        payload: message.payload.into(),
                    });
                }
                dump.streams.push(info.config);
            }
            dump
        })
    }

    fn load(&self, dump: Dump) {
        self.with_jetstream(async |jetstream| {
            for config in dump.streams {
                jetstream.create_stream(config).await.unwrap();
            }
            for Stored { subject, headers, payload } in dump.messages {
                let mut kept = HeaderMap::new();
                let own = headers.iter().filter(|(name, _)| name.starts_with("Labcade"));
                own.for_each(|(name, value)| kept.insert(name.as_str(), value.as_str()));
                let sent = jetstream.publish_with_headers(subject, kept, payload.into()).await;
                sent.unwrap().await.unwrap();
            }
        });
    }
}

#[test]
fn a_cluster_of_version_1_opens_whole() {
    let file = BufReader::new(GzDecoder::new(File::open(FIXTURE).unwrap()));
    let (dump, welcome): (Dump, Value) = serde_json::from_reader(file).unwrap();
    let nats = Nats::start();
    nats.load(dump);
    let node = nats.add("new");
    let ada = text(&welcome["player"]);
    assert_eq!(node.get_as(ada, "/api/me")["name"], "Ada");
    assert_eq!(column(&node.admin("GET contests", "").ok().json(), "kind"), ["heat"]);
    let won = &node.export("")[0];
    let replay = Replay::open(node.replay_file(&json!(won["replay"]))).unwrap();
    assert_eq!([&*won["outcome"], &*won["ticks"]], ["won", &replay.ticks().to_string()]);
    let mut seat = node.resume(&welcome);
    assert_eq!(player_cell(&seat.phase("playing"), 0), Some((2, 1)));
    seat.tap("right");
    assert_eq!(seat.message("result")["seats"][0]["outcome"], "won");
    node.win(json!({"player": ada}));
}

#[test]
#[ignore = "writes the fixture of a new version"]
fn write_a_fixture() {
    let nats = Nats::start();
    let mut node = nats.add("old");
    node.admin("PUT packs/demolition/short", SHORT).ok();
    node.admin("POST contests", r#"{"kind": "heat", "game": "demolition", "pack": "short"}"#).ok();
    let [ada] = node.enrol(["Ada"]);
    node.win(json!({"player": ada}));
    let (mut seat, welcome) = node
        .enter(JSON, &json!({"type": "join", "game": "demolition", "pack": "short", "player": ada}))
        .with_welcome();
    seat.tap("right");
    seat.wait_for(|scene| player_cell(scene, 0) == Some((2, 1)));
    node.terminate();
    let mut file = GzEncoder::new(File::create_new(FIXTURE).unwrap(), Compression::best());
    file.write_all(&serde_json::to_vec(&(nats.dump(), welcome)).unwrap()).unwrap();
    file.finish().unwrap();
}
