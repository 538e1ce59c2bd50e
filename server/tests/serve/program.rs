//! Running the program, as a command or as a server.

use std::{
    ffi::OsString,
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

pub const PATIENCE: Duration = Duration::from_secs(60);
/// The goal is three steps to the right.
pub const CORRIDOR: &str = "WWWWWW\nWP  GW\nWWWWWW\n";
pub const SERVE: &str = "--bind 127.0.0.1:0 --data data --levels levels";

/// `LABCADE_SERVER_PROGRAM` names another build, as when measuring a release.
fn program_path() -> OsString {
    let built = env!("CARGO_BIN_EXE_labcade-server");
    std::env::var_os("LABCADE_SERVER_PROGRAM").unwrap_or_else(|| built.into())
}

pub fn program(folder: &Path) -> Command {
    let mut command = Command::new(program_path());
    command.current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A temporary folder, in which commands run.
pub struct Folder(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, words: &str) {
        assert!(self.status == status && self.err.contains(words), "{}: {}", self.status, self.err);
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// `line` is the arguments, with a space between each.
    pub fn run(&self, line: &str) -> Ran {
        self.run_with(line.split(' '), b"")
    }

    pub fn run_with<'a>(&self, arguments: impl IntoIterator<Item = &'a str>, input: &[u8]) -> Ran {
        let mut child =
            program(self.0.path()).args(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }
}

/// A server with `levels` and `data` in its folder, and the Demolition Man pack `corridor`.
pub struct Server {
    pub folder: Folder,
    pub address: String,
    pub child: Child,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_in(Folder::new(), flags)
    }

    pub fn start_in(folder: Folder, flags: &[&str]) -> Self {
        let command = program(&folder.path(""));
        Self::start_by(command, folder, flags)
    }

    /// Under limits that a shell sets, such as `ulimit -n 64`.
    pub fn start_under(limits: &str, flags: &[&str]) -> Self {
        let (folder, mut command) = (Folder::new(), Command::new("sh"));
        command.args(["-c", &format!(r#"{limits} && exec "$0" "$@""#)]).arg(program_path());
        command.current_dir(folder.path("")).stdout(Stdio::piped());
        Self::start_by(command, folder, flags)
    }

    fn start_by(command: Command, folder: Folder, flags: &[&str]) -> Self {
        folder.write("levels/demolition/corridor/map.txt", CORRIDOR);
        let (child, address) = launch(command, &folder, flags);
        Self { folder, address, child }
    }

    /// Kills it as `kill -9` does, lets the test meddle, and starts it again.
    pub fn crash(&mut self, meanwhile: impl FnOnce(&Folder)) {
        let _ = self.child.kill();
        self.child.wait().unwrap();
        meanwhile(&self.folder);
        (self.child, self.address) = launch(program(&self.folder.path("")), &self.folder, &[]);
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path("log")).unwrap()
    }

    pub fn fetch(&self, path: &str, headers: &[(&str, &str)]) -> (u16, Vec<u8>) {
        let request = ureq::get(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        let config = request.config().http_status_as_error(false).proxy(None);
        let response = config.timeout_global(Some(PATIENCE)).build().call().unwrap();
        (response.status().as_u16(), response.into_body().read_to_vec().unwrap())
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let (status, body) = self.fetch(path, &[]);
        assert_eq!(status, 200, "{path}");
        serde_json::from_slice(&body).unwrap()
    }

    /// What the `replay` command prints for a match.
    pub fn replay(&self, id: &Value) -> Vec<Value> {
        let (status, file) = self.fetch(&format!("/api/replays/{}", id.as_str().unwrap()), &[]);
        assert_eq!(status, 200);
        self.folder.write("fetched.replay", file);
        self.folder.run("replay fetched.replay").lines()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn launch(mut command: Command, folder: &Folder, flags: &[&str]) -> (Child, String) {
    command.args(SERVE.split(' ')).args(flags);
    let mut child = command.stderr(fs::File::create(folder.path("log")).unwrap()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
    let line = line.unwrap_or_else(|| panic!("{:?}", fs::read_to_string(folder.path("log"))));
    (child, line.unwrap().strip_prefix("listening on http://").unwrap().into())
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came to hold");
        thread::sleep(Duration::from_millis(10));
    }
}
