//! A running server: its process, its routes and its sockets.

use std::{
    fs::{self, File},
    io::Write,
    net::TcpStream,
    path::PathBuf,
    process::{Child, Command},
};

use serde_json::{Value, json};

use crate::{
    CORRIDOR, CsvRow, Folder, JSON, Response, SHORT, Socket, command, http, raw, signal, text,
    until,
};

const ANY_PORT: &str = "127.0.0.1:0";

/// A server process on loopback, which is killed when the value is dropped.
pub struct Server {
    /// The working folder, which holds `data`, `log` and perhaps `levels`.
    pub folder: Folder,
    /// The server's process.
    pub child: Child,
    /// The host and port that the server listens on.
    pub address: String,
    /// The lab code that the server printed, or else an empty string.
    pub code: String,
    /// The instructor's token.
    pub token: String,
    /// The flags that a restart repeats.
    flags: Vec<String>,
}

/// These methods start and stop the process.
impl Server {
    /// Starts a server that has the Demolition Man pack `corridor` in its folder of levels.
    pub fn start(flags: &[&str]) -> Self {
        Self::start_in(Folder::new(), flags)
    }

    /// Does what [`start`](Self::start) does, in a folder that the test has prepared.
    pub fn start_in(folder: Folder, flags: &[&str]) -> Self {
        Self::start_by(command(), folder, flags)
    }

    /// Does what [`start_in`](Self::start_in) does, by a command that the test has prepared.
    pub fn start_by(command: Command, folder: Folder, flags: &[&str]) -> Self {
        folder.write("levels/demolition/corridor/map.txt", CORRIDOR);
        Self::spawn(command, folder, &[&["--levels", "levels"], flags].concat())
    }

    /// Starts a server under `--lab`, and uploads the Demolition Man pack `short` to it.
    pub fn start_lab() -> Self {
        Self::start_lab_by(command(), &[])
    }

    /// Does what [`start_lab`](Self::start_lab) does, by a command that the test has prepared.
    pub fn start_lab_by(command: Command, flags: &[&str]) -> Self {
        let lab = Self::spawn(command, Folder::new(), &[&["--lab"], flags].concat());
        lab.admin("PUT packs/demolition/short", SHORT).ok();
        lab
    }

    /// Starts a server that has no packs but the shipped ones.
    pub fn spawn(mut command: Command, folder: Folder, flags: &[&str]) -> Self {
        let child = spawn_in(&folder, command.args(flags), ANY_PORT);
        let [address, code, token] = Default::default();
        let flags = flags.iter().map(ToString::to_string).collect();
        let mut server = Self { folder, child, address, code, token, flags };
        server.read_banner();
        server
    }

    /// Starts a stopped server again by another command, on the same data.
    pub fn start_again_by(&mut self, command: &mut Command) {
        self.child = spawn_in(&self.folder, command, ANY_PORT);
        self.read_banner();
    }

    /// Starts a stopped server again at the address that it had, so that clients can come back.
    pub fn start_again_at_same_address(&mut self) {
        self.child = spawn_in(&self.folder, command().args(&self.flags), &self.address);
        self.read_banner();
    }

    /// Kills the server, and starts it again on a new port.
    pub fn restart(&mut self) {
        self.restart_after(|_| {});
    }

    /// Kills the server, lets the test change its files, and starts it again on a new port.
    pub fn restart_after(&mut self, meanwhile: impl FnOnce(&Folder)) {
        self.kill();
        meanwhile(&self.folder);
        self.start_again_by(command().args(&self.flags));
    }

    /// Kills the server as `kill -9` does.
    pub fn kill(&mut self) {
        // A server that has already ended needs no killing.
        let _ = (self.child.kill(), self.child.wait());
    }

    /// Stops the server with SIGTERM, and asserts that it ends cleanly.
    pub fn terminate(&mut self) {
        signal(&self.child, "TERM");
        assert!(self.child.wait().unwrap().success());
    }

    /// Returns the path of the data folder.
    pub fn data(&self) -> PathBuf {
        self.folder.path("data")
    }

    /// Returns all that the server has printed since it was last started.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path("log")).unwrap()).into()
    }

    /// Reads a line of the process's status in `/proc`. `RssAnon` is the memory in use, and `VmHWM`
    /// is the peak.
    pub fn memory_kib(&self, kind: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        number_after(&status, &format!("{kind}:"))
    }

    /// Counts the process's open file descriptors in `/proc`.
    pub fn descriptors(&self) -> u64 {
        fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap().count() as u64
    }

    fn read_banner(&mut self) {
        // The dashboard's link comes after the address and the lab code.
        let log = until("the server has started", || {
            assert_eq!(self.child.try_wait().unwrap(), None, "{}", self.log());
            Some(self.log()).filter(|log| log.contains("/admin"))
        });
        let after = |label| log.split(label).nth(1).and_then(|rest| rest.split_whitespace().next());
        self.address = after("listening on http://").unwrap().into();
        self.code = after("Lab code").unwrap_or_default().into();
        self.token = fs::read_to_string(self.data().join("admin-token")).unwrap().trim().into();
    }
}

/// These methods call the HTTP routes. A `request` is a method and a path, such as `GET /healthz`.
impl Server {
    /// Sends a request with these headers and no credentials.
    pub fn http(
        &self,
        request: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Response {
        http::send(&self.address, request, headers, body.as_ref())
    }

    /// Sends a GET with these headers and no credentials.
    pub fn fetch(&self, path: &str, headers: &[(&str, &str)]) -> Response {
        self.http(&format!("GET {path}"), headers, "")
    }

    /// Sends a request as the instructor. A path with no leading slash is under `/api/admin/`.
    pub fn admin(&self, request: &str, body: impl AsRef<[u8]>) -> Response {
        let request = if request.contains(" /") {
            request.into()
        } else {
            request.replacen(' ', " /api/admin/", 1)
        };
        self.http(&request, &[("Authorization", &format!("Bearer {}", self.token))], body)
    }

    /// Sends a request with the lab code and a player's secret, which may be empty.
    pub fn as_player(&self, player: &str, request: &str, body: impl AsRef<[u8]>) -> Response {
        self.http(request, &[("X-Lab-Code", &self.code), ("X-Player", player)], body)
    }

    /// Gets the JSON that a visitor with the lab code sees.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.get_as("", path)
    }

    /// Gets the JSON that the player with this secret sees.
    #[track_caller]
    pub fn get_as(&self, player: &str, path: &str) -> Value {
        self.as_player(player, &format!("GET {path}"), "").ok().json()
    }

    /// Gets the dashboard's overview.
    pub fn overview(&self) -> Value {
        self.admin("GET overview", "").ok().json()
    }

    /// Finds the dashboard's row for the person with this name.
    pub fn person(&self, name: &str) -> Value {
        let people = self.overview()["people"].take();
        people.as_array().unwrap().iter().find(|person| person["name"] == name).unwrap().clone()
    }

    /// Imports a roster with ids from 001, and returns the personal codes.
    pub fn enrol<const N: usize>(&self, names: [&str; N]) -> [String; N] {
        let rows = names.iter().zip(1..).map(|(name, id)| format!("{name},{id:03}\n"));
        let roster = self.admin("PUT roster", format!("Name,ID\n{}", rows.collect::<String>()));
        let roster = roster.ok().json();
        std::array::from_fn(|place| text(&roster[place]["code"]).into())
    }

    /// Creates a class, teaches it, and returns its id.
    pub fn teach_new_class(&self, name: &str) -> String {
        let class = self.admin("POST classes", json!({"name": name}).to_string()).ok().json();
        let id = text(&class["id"]).to_owned();
        self.admin(&format!("POST classes/{id}/teach"), "").ok();
        id
    }

    /// Adds an assistant or a worker, and returns their id and token.
    pub fn add_staff(&self, name: &str, role: &str) -> [String; 2] {
        let added =
            self.admin("POST staff", json!({"name": name, "role": role}).to_string()).ok().json();
        ["id", "token"].map(|field| text(&added[field]).into())
    }

    /// Sends a request with a token other than the admin token. Its path is as for [`Server::admin`].
    pub fn as_staff(&self, token: &str, request: &str, body: impl AsRef<[u8]>) -> Response {
        let prefix = if request.contains(" /") { " " } else { " /api/admin/" };
        self.http(
            &request.replacen(' ', prefix, 1),
            &[("Authorization", &format!("Bearer {token}"))],
            body,
        )
    }

    /// Signs a new guest in, and returns their secret.
    pub fn guest(&self, name: &str) -> String {
        let me = self.as_player("", "POST /api/me", json!({"name": name}).to_string()).ok().json();
        text(&me["player"]).into()
    }

    /// Sends a request about the person with this name. `request` has `ID` in place of their id.
    #[track_caller]
    pub fn manage(&self, name: &str, request: &str, body: &str) -> Response {
        self.admin(&request.replace("ID", text(&self.person(name)["id"])), body).ok()
    }

    /// Uploads a player's pack or fighter, and returns its id.
    #[track_caller]
    pub fn upload(&self, player: &str, game: &str, name: &str, body: impl AsRef<[u8]>) -> String {
        let route = format!("POST /api/packs/{game}?name={name}");
        text(&self.as_player(player, &route, body).ok().json()["id"]).into()
    }

    /// Approves the latest version of an upload.
    #[track_caller]
    pub fn approve(&self, id: &str) {
        self.admin(&format!("PUT uploads/{id}/approval"), "").ok();
    }

    /// Asks for a replay as the player with this secret.
    pub fn replay_as(&self, player: &str, id: &str) -> Response {
        self.as_player(player, &format!("GET /api/replays/{id}"), "")
    }

    /// Returns true if any file in the data folder has this text.
    pub fn has_stored(&self, wanted: &str) -> bool {
        let folders =
            ["", "journal", "replays"].map(|it| fs::read_dir(self.data().join(it)).unwrap());
        let folders = folders.into_iter().chain(fs::read_dir(self.data().join("coursework")));
        let mut files = folders.flatten().flat_map(|entry| fs::read(entry?.path()));
        files.any(|body| Response { status: 200, body }.readable().contains(wanted))
    }

    /// Gets the rows of `results.csv`. `query` is empty or starts with `?`.
    pub fn export(&self, query: &str) -> Vec<CsvRow> {
        self.admin(&format!("GET results.csv{query}"), "").ok().csv()
    }

    /// Downloads a match's replay as the instructor.
    #[track_caller]
    pub fn replay_file(&self, id: &Value) -> Vec<u8> {
        self.admin(&format!("GET /api/replays/{}", text(id)), "").ok().body
    }

    /// Downloads a match's replay as a visitor, and returns what the `replay` command prints of it.
    #[track_caller]
    pub fn replay_scenes(&self, id: &Value) -> Vec<Value> {
        let file = self.as_player("", &format!("GET /api/replays/{}", text(id)), "").ok();
        self.folder.write("fetched.replay", file.body);
        self.folder.run("replay fetched.replay").lines()
    }

    /// Reads one of the server's metrics, which is named without `labcade_`.
    #[track_caller]
    pub fn metric(&self, name: &str) -> u64 {
        self.metrics([name])[0]
    }

    /// Reads several metrics at one moment. The connection is closed by the time this returns, so
    /// it does not count among the descriptors.
    #[track_caller]
    pub fn metrics<const N: usize>(&self, names: [&str; N]) -> [u64; N] {
        let text = raw::request(self.raw_stream(""), "GET /metrics", "", b"").unwrap().ok().text();
        names.map(|name| number_after(&text, &format!("labcade_{name} ")))
    }

    /// Closes every room as the instructor.
    pub fn close_every_room(&self) {
        for room in self.admin("GET /api/rooms", "").ok().json().as_array().unwrap() {
            self.admin(&format!("POST rooms/{}/close", text(&room["room"])), "");
        }
    }

    /// Returns the instructor's header line, for [`raw`] requests.
    pub fn authorization_line(&self) -> String {
        format!("Authorization: Bearer {}\r\n", self.token)
    }

    /// Opens a TCP stream, and sends these bytes.
    pub fn raw_stream(&self, first_bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = raw::connect(&self.address).unwrap();
        stream.write_all(first_bytes.as_ref()).unwrap();
        stream
    }
}

/// These methods open WebSockets.
impl Server {
    /// Opens a socket that has sent nothing.
    pub fn socket(&self, protocol: &str) -> Socket {
        Socket::open(&self.address, Some(protocol))
    }

    /// Subscribes to the answers of these paths, whose ids count from 0.
    pub fn subscribe(&self, paths: &[&str], headers: &Value) -> Socket {
        let wanted = paths
            .iter()
            .zip(0..)
            .map(|(path, id)| json!({"id": id, "path": path, "headers": headers}));
        let mut socket = self.socket("labcade.v1.updates");
        socket.send(json!({"subscribe": Vec::from_iter(wanted)}));
        socket
    }

    /// Opens a socket that answers no pings, and sends a first message.
    pub fn raw_socket(&self, first: &Value) -> TcpStream {
        self.raw_stream(raw::handshake(first))
    }

    /// Opens a socket that names no protocol, and sends a first message. The server's lab code is
    /// added, unless the message has a `code`.
    pub fn connect(&self, first: Value) -> Socket {
        let mut socket = Socket::open(&self.address, None);
        socket.send(self.with_lab_code(first));
        socket
    }

    /// Asks to join the Demolition Man pack `short`, unless the fields of `join` say otherwise.
    pub fn join(&self, mut join: Value) -> Socket {
        for (name, usual) in [("type", "join"), ("game", "demolition"), ("pack", "short")] {
            join.as_object_mut().unwrap().entry(name).or_insert(json!(usual));
        }
        self.connect(join)
    }

    /// Opens a socket, sends a first message, and asserts that the answer is a welcome.
    #[track_caller]
    pub fn enter(&self, protocol: &str, first: &Value) -> Socket {
        let mut socket = self.socket(protocol);
        socket.send(self.with_lab_code(first.clone()));
        socket.welcome = socket.read().unwrap();
        assert_eq!(socket.welcome["type"], "welcome", "{}", socket.welcome);
        socket
    }

    /// Seats Ada in a new room of Demolition Man.
    #[track_caller]
    pub fn play(&self, pack: &str, options: &Value) -> Socket {
        let join = json!({
            "type": "join", "game": "demolition", "name": "Ada", "pack": pack, "options": options,
        });
        self.enter(JSON, &join)
    }

    /// Watches the room that a welcome names.
    #[track_caller]
    pub fn watch(&self, protocol: &str, welcome: &Value) -> Socket {
        self.enter(protocol, &json!({"type": "watch", "room": welcome["room"]}))
    }

    /// Resumes the seat that a welcome gave.
    #[track_caller]
    pub fn resume(&self, welcome: &Value) -> Socket {
        self.enter(JSON, &json!({"type": "resume", "token": welcome["token"]}))
    }

    /// Joins as [`join`](Self::join) does, wins in two steps, and returns the match's id.
    #[track_caller]
    pub fn win(&self, join: Value) -> String {
        let mut socket = self.join(join);
        socket.message("welcome");
        socket.tap_times("right", 2);
        text(&socket.message("result")["match"]).into()
    }

    /// Has Ada win a pack whose map is [`CORRIDOR`], and returns the replay's id.
    #[track_caller]
    pub fn win_corridor(&self, pack: &str) -> Value {
        let mut ada = self.play(pack, &json!({}));
        ada.tap_times("right", 3);
        ada.message("result")["replay"].take()
    }

    fn with_lab_code(&self, mut message: Value) -> Value {
        if !self.code.is_empty() {
            message.as_object_mut().unwrap().entry("code").or_insert(json!(self.code));
        }
        message
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn_in(folder: &Folder, command: &mut Command, bind: &str) -> Child {
    let log = File::create(folder.path("log")).unwrap();
    command.args(["--bind", bind, "--data"]).arg(folder.path("data")).current_dir(folder.path(""));
    command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
}

#[track_caller]
fn number_after(text: &str, label: &str) -> u64 {
    let rest = text.lines().find_map(|line| line.strip_prefix(label)).expect(label);
    rest.split_whitespace().next().unwrap().parse().unwrap()
}
