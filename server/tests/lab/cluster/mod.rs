//! Runs nodes on a real `nats-server`, or on the one that `LABCADE_NATS_SERVER` names.

mod contests;
mod coursework;
mod cut_off;
mod failures;
mod formats;
mod hosted;
mod losses;
mod missed;
mod relay;
mod replicas;
mod store;

use std::{
    env,
    fs::{self, File},
    path::Path,
    process::{Child, Command},
};

use labcade_harness::{Folder, JSON, SHORT, Server, ShortTimeouts, Socket, command, text, until};
use serde_json::{Value, json};
use tempfile::TempDir;

/// The lease stays long enough for a node on a busy machine to renew it.
const TIMEOUTS: ShortTimeouts = ShortTimeouts(70);
const USER: &str = "lab";
const PASSWORD: &str = "s@fe";
/// A map for two players, whose goal is two steps to the right of the first.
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
        Self::start_with(&[])
    }

    fn start_with(flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let (child, [address, monitor]) = Self::launch(folder.path(), "-1", flags);
        Self { folder, child, address, monitor }
    }

    fn launch(folder: &Path, port: &str, flags: &[&str]) -> (Child, [String; 2]) {
        let path = format!("{}:/usr/sbin", env::var("PATH").unwrap());
        let mut command =
            Command::new(env::var_os("LABCADE_NATS_SERVER").unwrap_or("nats-server".into()));
        command.env("PATH", path).args(flags).args([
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
            // The file's name starts with the program's.
            let end = format!("_{}.ports", child.id());
            let mut paths = fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path());
            let file = paths.find(|path| path.to_string_lossy().ends_with(&end))?;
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
        (self.child, [self.address, self.monitor]) = Self::launch(self.folder.path(), port, &[]);
    }

    fn node(&self, name: &str) -> Command {
        node_of(&[&self.address], name)
    }

    /// Starts a node with an empty data folder.
    fn add(&self, name: &str) -> Server {
        Server::spawn(self.node(name), Folder::new(), &[])
    }

    /// Starts three nodes at once, with Demolition Man's packs `short` and `pair`.
    fn three(&self) -> [Server; 3] {
        let start = |name| move || self.add(name);
        let nodes = std::thread::scope(|scope| {
            ["a", "b", "c"].map(|name| scope.spawn(start(name))).map(|it| it.join().unwrap())
        });
        nodes[0].admin("PUT packs/demolition/short", SHORT).ok();
        nodes[1].admin("PUT packs/demolition/pair", PAIR).ok();
        let knows_all = |node: &Server| node.overview()["nodes"].as_array().unwrap().len() >= 3;
        until("they know each other", || nodes.iter().all(knows_all).then_some(()));
        nodes
    }

    /// Counts the subscriptions to subjects that start with `prefix`.
    fn listeners(&self, prefix: &str) -> usize {
        self.monitored("subsz?subs=1").matches(&format!("\"{prefix}")).count()
    }

    /// Gets one of the server's monitoring pages.
    fn monitored(&self, page: &str) -> String {
        let request = ureq::get(format!("http://{}/{page}", self.monitor));
        let body =
            request.config().proxy(None).build().call().unwrap().into_body().read_to_string();
        body.unwrap()
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Prepares the command of a node that uses the NATS servers at these addresses.
fn node_of(addresses: &[&str], name: &str) -> Command {
    let mut command = TIMEOUTS.apply(command());
    let url = |address| format!("nats://{USER}:{}@{address}", PASSWORD.replace('@', "%40"));
    let urls = Vec::from_iter(addresses.iter().map(url)).join(",");
    command.args(["--lab", "--nats", &urls, "--node", name]);
    command
}

/// Gets a node's `results.csv`, without the node's own address in its links.
fn results_csv(node: &Server) -> String {
    node.admin("GET results.csv", "").ok().text().replace(&node.address, "")
}

/// Has Ada open a match on one node and Bo join it on another. Returns their sockets and welcomes.
fn pair(adas: &Server, bos: &Server, options: Value) -> [(Socket, Value); 2] {
    let mut join =
        json!({"type": "join", "game": "demolition", "pack": "pair", "name": "Ada", "seats": 2});
    join["options"] = options;
    join["options"]["mode"] = json!("coop");
    let ada = adas.enter(JSON, &join).with_welcome();
    let bo = bos
        .enter(JSON, &json!({"type": "join", "room": ada.1["room"], "name": "Bo"}))
        .with_welcome();
    [ada, bo]
}
