//! A server process, with an instructor's HTTP and students' sockets.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{Cursor, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Child, Command},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::{Message, WebSocket};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_labcade-server");
/// Two steps to the right win it.
pub const MAP: &str = "WWWWW\nWP GW\nWWWWW\n";
const PATIENCE: Duration = Duration::from_secs(60);

/// `LABCADE_SERVER_PROGRAM` names another build, as when measuring a release.
pub fn program() -> std::ffi::OsString {
    std::env::var_os("LABCADE_SERVER_PROGRAM").unwrap_or_else(|| PROGRAM.into())
}

/// Asks again until there is an answer.
pub fn until<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// One field of each row of a list.
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|row| &row[field]).collect()
}

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub struct Answer {
    pub status: u16,
    pub bytes: Vec<u8>,
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.bytes));
        self
    }
}

pub struct Lab {
    pub folder: TempDir,
    pub child: Option<Child>,
    pub address: String,
    pub code: String,
    pub token: String,
}

impl Lab {
    /// Under `--lab`, with the pack `short` for Demolition Man.
    pub fn start() -> Self {
        Self::start_with(Command::new(program()).arg("--lab"))
    }

    pub fn start_with(command: &mut Command) -> Self {
        let lab = Self::bare(command);
        lab.admin("PUT packs/demolition/short", MAP).ok();
        lab
    }

    pub fn bare(command: &mut Command) -> Self {
        let folder = TempDir::new().unwrap();
        let [address, code, token] = Default::default();
        let mut lab = Self { folder, child: None, address, code, token };
        lab.launch(command);
        lab
    }

    pub fn launch(&mut self, command: &mut Command) {
        let log = File::create(self.folder.path().join("log")).unwrap();
        command.args(["--bind", "127.0.0.1:0", "--data"]).arg(self.data());
        self.child = Some(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        let log = until("the banner is printed", || {
            assert_eq!(self.child.as_mut().unwrap().try_wait().unwrap(), None, "{}", self.log());
            Some(self.log()).filter(|log| log.contains("Its token"))
        });
        let after = |label| log.split(label).nth(1).and_then(|rest| rest.split_whitespace().next());
        self.address = after("listening on http://").unwrap().into();
        self.code = after("Lab code").unwrap_or_default().into();
        self.token = fs::read_to_string(self.data().join("admin-token")).unwrap().trim().into();
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        self.launch(Command::new(program()).arg("--lab"));
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// All that the server has printed.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// `request` is a method and a path.
    pub fn http(&self, request: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Answer {
        let (method, path) = request.split_once(' ').unwrap();
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE)).build().new_agent();
        let mut response = match body.as_ref() {
            [] => agent.run(request.body(()).unwrap()),
            body => agent.run(request.body(body).unwrap()),
        }
        .unwrap();
        Answer {
            status: response.status().as_u16(),
            bytes: response.body_mut().read_to_vec().unwrap(),
        }
    }

    /// With the token; a path that does not start with a slash is under `/api/admin/`.
    pub fn admin(&self, request: &str, body: impl AsRef<[u8]>) -> Answer {
        let request = if request.contains(" /") {
            request.into()
        } else {
            request.replacen(' ', " /api/admin/", 1)
        };
        self.http(&request, &[("Authorization", &format!("Bearer {}", self.token))], body)
    }

    /// With the lab code and a player's secret, which may be empty.
    pub fn as_player(&self, player: &str, request: &str, body: impl AsRef<[u8]>) -> Answer {
        self.http(request, &[("X-Lab-Code", &self.code), ("X-Player", player)], body)
    }

    pub fn get(&self, player: &str, path: &str) -> Value {
        self.as_player(player, &format!("GET {path}"), "").ok().json()
    }

    pub fn overview(&self) -> Value {
        self.admin("GET overview", "").ok().json()
    }

    /// The dashboard's row for the person with this name.
    pub fn person(&self, name: &str) -> Value {
        let people = self.overview()["people"].take();
        people.as_array().unwrap().iter().find(|person| person["name"] == name).unwrap().clone()
    }

    /// Imports a roster with ids from 001, and gives the personal codes.
    pub fn enrol<const N: usize>(&self, names: [&str; N]) -> [String; N] {
        let rows = names.iter().zip(1..).map(|(name, id)| format!("{name},{id:03}\n"));
        let roster =
            self.admin("PUT roster", format!("Name,ID\n{}", rows.collect::<String>())).ok().json();
        std::array::from_fn(|place| text(&roster[place]["code"]).into())
    }

    pub fn export(&self, query: &str) -> Vec<BTreeMap<String, String>> {
        let file = self.admin(&format!("GET results.csv{query}"), "").ok().bytes;
        csv::Reader::from_reader(&file[..]).deserialize().map(Result::unwrap).collect()
    }

    /// Opens a socket and sends this first, with the lab code unless it has one.
    pub fn connect(&self, mut first: Value) -> Socket {
        first.as_object_mut().unwrap().entry("code").or_insert(json!(self.code));
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut socket =
            Socket(tungstenite::client(format!("ws://{}/ws", self.address), stream).unwrap().0);
        socket.send(first);
        socket
    }

    /// Joins Demolition Man's pack `short`, unless `join` says otherwise.
    pub fn join(&self, mut join: Value) -> Socket {
        for (name, usual) in [("type", "join"), ("game", "demolition"), ("pack", "short")] {
            join.as_object_mut().unwrap().entry(name).or_insert(json!(usual));
        }
        self.connect(join)
    }

    /// Plays a map like [`MAP`] to its end, and gives the match's id.
    pub fn win(&self, join: Value) -> String {
        let mut socket = self.join(join);
        socket.next("welcome");
        socket.tap("right");
        socket.tap("right");
        text(&socket.next("result")["match"]).into()
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        self.kill();
    }
}

pub struct Socket(WebSocket<TcpStream>);

impl Socket {
    pub fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    pub fn tap(&mut self, key: &str) {
        for down in [true, false] {
            self.send(json!({"type": "key", "key": key, "down": down}));
        }
    }

    /// The next message that passes a test. An error that does not fails the test.
    #[track_caller]
    pub fn first(&mut self, passes: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            assert!(Instant::now() < deadline, "the message never came");
            let Message::Text(text) = self.0.read().unwrap() else { continue };
            let message: Value = serde_json::from_str(&text).unwrap();
            if passes(&message) {
                return message;
            }
            assert_ne!(message["type"], "error", "{message}");
        }
    }

    #[track_caller]
    pub fn next(&mut self, kind: &str) -> Value {
        self.first(|message| message["type"] == kind)
    }

    /// Every message until the server closes the socket.
    pub fn until_closed(&mut self) -> Vec<Value> {
        let messages =
            std::iter::from_fn(|| Some(self.0.read().unwrap()).filter(|it| !it.is_close()));
        messages.filter_map(|message| serde_json::from_slice(&message.into_data()).ok()).collect()
    }

    /// The code of the error that answers a join or a watch, or else `welcome`.
    pub fn verdict(mut self) -> String {
        let answer = self.first(|_| true);
        text(answer.get("code").unwrap_or(&answer["type"])).into()
    }
}
