//! Runs the program's commands in a temporary folder.

use std::{
    env, fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Finds the server that was built with the tests, unless `LABCADE_SERVER_PROGRAM` names another.
fn program_path() -> PathBuf {
    if let Some(path) = env::var_os("LABCADE_SERVER_PROGRAM") {
        return path.into();
    }
    // A test program is in `deps`, which is beside the server.
    let deps = env::current_exe().unwrap().parent().unwrap().to_owned();
    let path = deps.with_file_name(format!("labcade-server{}", env::consts::EXE_SUFFIX));
    assert!(path.exists(), "build the server first: cargo build -p labcade-server");
    path
}

/// Prepares a command that runs `labcade-server`.
pub fn command() -> Command {
    Command::new(program_path())
}

/// Prepares a command that runs `labcade-server` after a line of shell, such as `ulimit -n 64`.
pub fn shell_command(setup: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{setup} && exec "$0" "$@""#)]).arg(program_path());
    shell
}

/// Shortens a server's leases and time-outs to a percentage of their real lengths. The second tier
/// of tests sets `LABCADE_TEST_REAL_TIME`, and keeps the real lengths.
#[derive(Clone, Copy)]
pub struct ShortTimeouts(pub u32);

impl ShortTimeouts {
    /// This shortens nothing.
    pub const NONE: Self = Self(100);

    /// Makes a command start its server with these time-outs.
    pub fn apply(self, mut command: Command) -> Command {
        command.env("LABCADE_TIMEOUT_PERCENT", self.percent().to_string());
        command
    }

    /// Returns the length that such a server gives to a time-out of this many seconds.
    pub fn scale(self, real_seconds: u64) -> Duration {
        Duration::from_secs(real_seconds) * self.percent() / 100
    }

    fn percent(self) -> u32 {
        if env::var_os("LABCADE_TEST_REAL_TIME").is_some() { 100 } else { self.0 }
    }
}

/// What a finished command printed.
pub struct Output {
    /// The exit status.
    pub status: i32,
    /// The standard output.
    pub out: String,
    /// The standard error.
    pub err: String,
}

impl Output {
    /// Parses each line of the standard output as JSON.
    #[track_caller]
    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Asserts that the command ended with this status, and that its message has these words.
    #[track_caller]
    pub fn assert_fails(&self, status: i32, words: &str) {
        assert!(self.status == status && self.err.contains(words), "{}: {}", self.status, self.err);
    }
}

/// A temporary folder in which commands run.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self::new()
    }
}

impl Folder {
    /// Creates an empty folder, which is deleted when the value is dropped.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Returns the full path of a name in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and creates the folders above it.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Writes a Demolition Man pack under `levels`, in which neither time nor lives run out.
    pub fn write_endless_pack(&self, name: &str, map: &str) {
        let config = json!({"levels": [{"path": "map.txt", "time": 3_600}], "lives": 999});
        self.write(&format!("levels/demolition/{name}/map.txt"), map);
        self.write(&format!("levels/demolition/{name}/config.json"), config.to_string());
    }

    /// Prepares a command that runs `labcade-server` in the folder, with its output piped.
    pub fn command(&self) -> Command {
        let mut command = command();
        command.current_dir(self.0.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs `labcade-server` to its end. `line` has the arguments, with a space between them.
    pub fn run(&self, line: &str) -> Output {
        self.run_with(line.split(' '), b"")
    }

    /// Runs `labcade-server` to its end, with these arguments and this standard input.
    pub fn run_with<'a>(
        &self,
        arguments: impl IntoIterator<Item = &'a str>,
        input: &[u8],
    ) -> Output {
        let mut child = self.command().args(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Output { status: output.status.code().unwrap(), out, err }
    }
}
