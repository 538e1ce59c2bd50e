//! Three nodes on a real `nats-server`.

mod contests;
mod failures;
mod formats;
mod losses;
mod missed;
mod relay;
mod store;

use std::{
    fs::{self, File},
    path::Path,
    process::{Child, Command},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Lab, MAP, Socket, program, text, until};

const USER: &str = "lab";
const PASSWORD: &str = "s@fe";
/// Two players, and a goal two steps to the right of the first.
const PAIR: &str = "WWWWW\nWP GW\nW   W\nWWWWW\n";

/// A `nats-server` on loopback, which keeps its port and its store when it is started again.
struct Nats {
    folder: TempDir,
    child: Child,
    address: String,
    monitor: String,
}

impl Nats {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let (child, [address, monitor]) = Self::launch(folder.path(), "-1");
        Self { folder, child, address, monitor }
    }

    fn launch(folder: &Path, port: &str) -> (Child, [String; 2]) {
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        let mut command = Command::new("nats-server");
        command.env("PATH", path).args([
            "--addr",
            "127.0.0.1",
            "--port",
            port,
            "--http_port",
            "-1",
        ]);
        command
            .args(["--user", USER, "--pass", PASSWORD, "--jetstream", "--store_dir"])
            .arg(folder);
        command.arg("--ports_file_dir").arg(folder);
        let child = command.stderr(File::create(folder.join("log")).unwrap()).spawn();
        let child = child.expect("nats-server is not installed; make test installs it");
        let ports: Value = until("NATS is ready", || {
            let file = folder.join(format!("nats-server_{}.ports", child.id()));
            serde_json::from_slice(&fs::read(file).ok()?).ok()
        });
        let address = |kind| text(&ports[kind][0]).rsplit('/').next().unwrap().to_owned();
        (child, ["nats", "monitoring"].map(address))
    }

    fn kill(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }

    fn start_again(&mut self) {
        let port = self.address.rsplit(':').next().unwrap();
        (self.child, [self.address, self.monitor]) = Self::launch(self.folder.path(), port);
    }

    fn node(&self, name: &str) -> Command {
        let mut command = Command::new(program());
        let url = format!("nats://{USER}:{}@{}", PASSWORD.replace('@', "%40"), self.address);
        command.args(["--lab", "--nats", &url, "--node", name]);
        command
    }

    /// A node with an empty data folder.
    fn add(&self, name: &str) -> Lab {
        Lab::bare(&mut self.node(name))
    }

    /// Starts three at once, with Demolition Man's packs `short` and `pair`.
    fn three(&self) -> [Lab; 3] {
        let start = |name| move || self.add(name);
        let nodes = std::thread::scope(|scope| {
            ["a", "b", "c"].map(|name| scope.spawn(start(name))).map(|it| it.join().unwrap())
        });
        nodes[0].admin("PUT packs/demolition/short", MAP).ok();
        nodes[1].admin("PUT packs/demolition/pair", PAIR).ok();
        let knows_all = |node: &Lab| node.overview()["nodes"].as_array().unwrap().len() >= 3;
        until("they know each other", || nodes.iter().all(knows_all).then_some(()));
        nodes
    }

    /// How many subscriptions there are to subjects that start so.
    fn listeners(&self, prefix: &str) -> usize {
        let request = ureq::get(format!("http://{}/subsz?subs=1", self.monitor));
        let body =
            request.config().proxy(None).build().call().unwrap().into_body().read_to_string();
        body.unwrap().matches(&format!("\"{prefix}")).count()
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

fn signal(child: &Child, name: &str) {
    let kill = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
    assert!(kill.unwrap().success());
}

impl Lab {
    fn terminate(&mut self) {
        let mut child = self.child.take().unwrap();
        signal(&child, "TERM");
        assert!(child.wait().unwrap().success());
    }

    /// One of its own gauges.
    fn gauge(&self, name: &str) -> u64 {
        let metrics = String::from_utf8(self.http("GET /metrics", &[], "").ok().bytes).unwrap();
        let value = metrics.lines().find_map(|line| line.strip_prefix(&format!("labcade_{name} ")));
        value.unwrap().parse().unwrap()
    }

    /// With the welcome.
    fn enter(&self, first: Value) -> (Socket, Value) {
        let mut socket = self.connect(first);
        let welcome = socket.next("welcome");
        (socket, welcome)
    }

    fn watch(&self, welcome: &Value) -> Socket {
        self.enter(json!({"type": "watch", "room": welcome["room"]})).0
    }

    fn resume(&self, welcome: &Value) -> Socket {
        self.enter(json!({"type": "resume", "token": welcome["token"]})).0
    }

    fn replay(&self, id: &Value) -> Vec<u8> {
        self.admin(&format!("GET /api/replays/{}", text(id)), "").ok().bytes
    }

    /// `results.csv`, less the node's own address in its links.
    fn results(&self) -> String {
        let file = String::from_utf8(self.admin("GET results.csv", "").ok().bytes).unwrap();
        file.replace(&self.address, "")
    }
}

/// Ada opens a match for two on one node, and Bo joins it on another. Each comes with their welcome.
fn pair(adas: &Lab, bos: &Lab, options: Value) -> [(Socket, Value); 2] {
    let mut join =
        json!({"type": "join", "game": "demolition", "pack": "pair", "name": "Ada", "seats": 2});
    join["options"] = options;
    join["options"]["mode"] = json!("coop");
    let ada = adas.enter(join);
    let bo = bos.enter(json!({"type": "join", "room": ada.1["room"], "name": "Bo"}));
    [ada, bo]
}

impl Socket {
    #[track_caller]
    fn phase(&mut self, phase: &str) -> Value {
        self.first(|message| message["phase"] == phase)
    }

    /// Every message up to the result, which is the last.
    fn until_result(&mut self) -> Vec<Value> {
        let mut messages = vec![self.first(|_| true)];
        while messages.last().unwrap()["type"] != "result" {
            assert_ne!(messages.last().unwrap()["type"], "error", "{:?}", messages.last());
            messages.push(self.first(|_| true));
        }
        messages
    }
}

/// Where a seat's character is, in cells.
fn cell(scene: &Value, seat: u64) -> Option<(i64, i64)> {
    let mut entities = scene["entities"].as_array()?.iter();
    let player = entities.find(|it| it["kind"] == "player" && it["seat"] == seat)?;
    Some((player["x"].as_i64()? / 32, player["y"].as_i64()? / 32))
}
