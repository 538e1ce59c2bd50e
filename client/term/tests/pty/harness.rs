//! Runs the client in a pseudo-terminal whose screen can be read.

use std::{
    io::{Read, Write},
    process::Command,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use labcade_harness::{Server, TIMEOUT};
use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

pub const TERM: &str = env!("CARGO_BIN_EXE_labcade-term");
const KEY_REPEAT: Duration = Duration::from_millis(100);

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
    /// Starts the client in 80 by 24 characters, with no saved settings.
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

    /// Presses keys again and again, until the screen shows some text.
    #[track_caller]
    pub fn press_until(&mut self, keys: &str, text: &str) {
        let deadline = Instant::now() + TIMEOUT;
        while self.place(text).is_none() {
            assert!(Instant::now() < deadline, "waited for {text} on:\n{}", self.text());
            self.press(keys);
            let next_press = Instant::now() + KEY_REPEAT;
            let time_left = || next_press.checked_duration_since(Instant::now());
            while let Some(bytes) = time_left().and_then(|it| self.output.recv_timeout(it).ok()) {
                self.screen.process(&bytes);
            }
        }
    }

    /// Resizes the terminal. The screen that the test reads keeps its size, so a smaller picture is
    /// in its top left corner.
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

    /// Returns the row and column of the first character whose background has an indexed colour.
    pub fn place_of_colour(&self, index: u8) -> Option<(u16, u16)> {
        let mut places = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
        let screen = self.screen.screen();
        places.find(|&(row, column)| {
            screen.cell(row, column).unwrap().bgcolor() == vt100::Color::Idx(index)
        })
    }

    pub fn reports_mouse(&self) -> bool {
        self.screen.screen().mouse_protocol_mode() != vt100::MouseProtocolMode::None
    }

    /// Returns the row and column of some text.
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
        let deadline = Instant::now() + TIMEOUT;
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
            && !self.reports_mouse()
            && mode(&*self.master) == self.first_mode
    }

    /// Waits for the program to end, checks that the terminal is restored, and returns the exit
    /// status.
    #[track_caller]
    pub fn finish(&mut self) -> u32 {
        let deadline = Instant::now() + TIMEOUT;
        while let Ok(bytes) = self.output.recv_timeout(TIMEOUT) {
            assert!(Instant::now() < deadline, "it goes on:\n{}", self.text());
            self.screen.process(&bytes);
        }
        assert!(self.is_restored(), "the terminal was left as it was in play");
        self.process.wait().unwrap().exit_code()
    }

    /// Waits for the screen to be cleared, which a new size causes.
    fn wait_for_redraw(&mut self) {
        let deadline = Instant::now() + TIMEOUT;
        let mut seen = Vec::new();
        while !seen.windows(4).any(|bytes| bytes == b"\x1b[2J") {
            assert!(Instant::now() < deadline, "the screen was not redrawn");
            seen.extend(self.output.recv_timeout(TIMEOUT).unwrap());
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

/// Returns the terminal's local flags, which say whether it echoes, edits lines and so on.
fn mode(master: &dyn MasterPty) -> String {
    format!("{:?}", master.get_termios().unwrap().local_flags)
}
