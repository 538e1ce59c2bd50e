//! A server of the test's own, and a terminal whose screen can be read.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

const TERM: &str = env!("CARGO_BIN_EXE_labcade-term");
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Server {
    folder: TempDir,
    flags: Vec<String>,
    process: Child,
    address: String,
}

impl Server {
    /// With these files in its folder of levels.
    pub fn start(levels: &[(&str, &str)], flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("levels")).unwrap();
        for (name, text) in levels {
            let path = folder.path().join("levels").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
        let (process, address) = spawn(folder.path(), "127.0.0.1:0", &flags);
        Self { folder, flags, process, address }
    }

    /// Waits until a match could be recovered.
    pub fn wait_for_journal(&self) {
        let deadline = Instant::now() + PATIENCE;
        let journals =
            || fs::read_dir(self.folder.path().join("data/journal")).into_iter().flatten();
        while !journals().any(|file| file.unwrap().metadata().unwrap().len() > 0) {
            assert!(Instant::now() < deadline, "no journal was written");
            thread::sleep(Duration::from_millis(50));
        }
    }

    pub fn kill(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }

    pub fn revive(&mut self) {
        (self.process, _) = spawn(self.folder.path(), &self.address, &self.flags);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn(folder: &Path, bind: &str, flags: &[String]) -> (Child, String) {
    let mut process = Command::new(Path::new(TERM).with_file_name("labcade-server"))
        .args(["--bind", bind, "--data", "data", "--levels", "levels"])
        .args(flags)
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("labcade-server is built first: cargo build -p labcade-server");
    let mut line = String::new();
    BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (process, line.trim().strip_prefix("listening on http://").unwrap().into())
}

pub struct Term {
    master: Box<dyn MasterPty + Send>,
    process: Box<dyn portable_pty::Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    screen: vt100::Parser,
    first_mode: String,
    _home: TempDir,
}

impl Term {
    /// In 80 by 24, with no saved settings.
    pub fn start(server: &Server, flags: &[&str]) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let first_mode = mode(&*pty.master);
        let home = tempfile::tempdir().unwrap();
        let mut command = CommandBuilder::new(TERM);
        command.args(["--server", &server.address].iter().chain(flags));
        command.env("HOME", home.path());
        command.env("XDG_CONFIG_HOME", home.path());
        command.env("TERM", "xterm-256color");
        command.env("LC_ALL", "C.UTF-8");
        let process = pty.slave.spawn_command(command).unwrap();

        let mut reader = pty.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut bytes) {
                sender.send(bytes[..length].to_vec()).ok();
            }
        });
        let keyboard = pty.master.take_writer().unwrap();
        let screen = vt100::Parser::new(24, 80, 0);
        Self { master: pty.master, process, keyboard, output, screen, first_mode, _home: home }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// The screen that is read keeps its size, so a smaller picture is in its top left corner.
    pub fn resize(&mut self, rows: u16, cols: u16) {
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self.wait_for_redraw();
    }

    pub fn signal(&self, name: &str) {
        let id = self.process.process_id().unwrap();
        let kill = Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status();
        assert!(kill.unwrap().success());
    }

    pub fn text(&self) -> String {
        self.screen.screen().rows(0, 80).collect::<Vec<_>>().join("\n")
    }

    pub fn title(&self) -> String {
        self.screen.screen().title().into()
    }

    /// The row and column of some text.
    pub fn place(&self, text: &str) -> Option<(usize, usize)> {
        self.text().lines().enumerate().find_map(|(row, line)| Some((row, line.find(text)?)))
    }

    #[track_caller]
    pub fn find(&mut self, text: &str) -> (usize, usize) {
        self.wait(text, |term| term.place(text).is_some());
        self.place(text).unwrap()
    }

    #[track_caller]
    pub fn wait(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            let bytes =
                self.output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let in_time = bytes.ok().filter(|_| Instant::now() < deadline);
            let Some(bytes) = in_time else { panic!("waited for {what} on:\n{}", self.text()) };
            self.screen.process(&bytes);
        }
    }

    pub fn is_restored(&self) -> bool {
        let screen = self.screen.screen();
        !screen.alternate_screen()
            && !screen.hide_cursor()
            && mode(&*self.master) == self.first_mode
    }

    /// Waits for the program to end, checks that the terminal is as it was, and gives the status.
    #[track_caller]
    pub fn finish(&mut self) -> u32 {
        let deadline = Instant::now() + PATIENCE;
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            assert!(Instant::now() < deadline, "it goes on:\n{}", self.text());
            self.screen.process(&bytes);
        }
        assert!(self.is_restored(), "the terminal was left as it was in play");
        self.process.wait().unwrap().exit_code()
    }

    /// A new size clears the screen.
    fn wait_for_redraw(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        let mut seen = Vec::new();
        while !seen.windows(4).any(|bytes| bytes == b"\x1b[2J") {
            assert!(Instant::now() < deadline, "the screen was not redrawn");
            seen.extend(self.output.recv_timeout(PATIENCE).unwrap());
        }
        self.screen.process(&seen);
    }
}

impl Drop for Term {
    fn drop(&mut self) {
        if matches!(self.process.try_wait(), Ok(None)) {
            self.process.kill().ok();
        }
        self.process.wait().ok();
    }
}

/// Whether the terminal echoes, edits lines and so on.
fn mode(master: &dyn MasterPty) -> String {
    format!("{:?}", master.get_termios().unwrap().local_flags)
}
