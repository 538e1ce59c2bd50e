//! Runs real windows, each on a display of its own.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    rc::Rc,
    time::Instant,
};

use labcade_client_core::{Address, Client, Lobby, NoStorage, Target, Viewer, native::Network};
use labcade_harness::{Folder, Server, signal, until};
use labcade_shared::scene::Scene;
use tempfile::TempDir;

pub const CLIENT: &str = env!("CARGO_BIN_EXE_labcade");

/// A process that ends with the test.
struct ChildGuard(Child);

impl ChildGuard {
    /// Starts a command, and returns the first line that it prints.
    fn spawn_and_read_line(command: &mut Command) -> (Self, String) {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut guard =
            Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}; try `make test`")));
        let mut line = String::new();
        BufReader::new(guard.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (guard, line.trim().into())
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        // Xvfb removes its socket only if it is asked to end.
        if self.0.try_wait().is_ok_and(|status| status.is_none()) {
            signal(&self.0, "TERM");
            signal(&self.0, "CONT");
            self.0.wait().ok();
        }
    }
}

/// Starts a server that also offers the Demolition pack `yard`, an empty field.
pub fn start_server() -> Server {
    let mut rows = ["W             W"; 13];
    (rows[0], rows[12]) = ("WWWWWWWWWWWWWWW", "WWWWWWWWWWWWWWW");
    (rows[3], rows[11]) = ("W P           W", "W            GW");
    let folder = Folder::new();
    folder.write("levels/demolition/yard/yard.txt", rows.join("\n"));
    let config = r#"{"levels":[{"path":"yard.txt","time":999}],"lives":3}"#;
    folder.write("levels/demolition/yard/config.json", config);
    Server::start_in(folder, &[])
}

/// A spectator with no window, through which a test reads the server's scenes.
pub struct Watcher {
    pub room: String,
    viewer: Viewer,
    start: Instant,
}

impl Watcher {
    /// Waits for a room to open, and watches it without a window.
    pub fn new(server: &Server) -> Self {
        let address = Address::parse(&server.address).unwrap();
        let client = Client::new(address, Rc::new(Network::default()), Rc::new(NoStorage));
        let (mut lobby, start) = (Lobby::new(&client), Instant::now());
        let room = until("a room opens", || {
            lobby.update(start.elapsed().as_secs_f64());
            lobby.rooms().first().map(|listing| listing.room.clone())
        });
        let target = Target::Watch { room: room.clone() };
        Self { room, viewer: Viewer::new(&client, target, start.elapsed().as_secs_f64()), start }
    }

    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&Scene) -> bool) -> Scene {
        until(what, || {
            self.viewer.update(self.start.elapsed().as_secs_f64());
            self.viewer.frame().map(|frame| &frame.scene).filter(|scene| holds(scene)).cloned()
        })
    }
}

/// An X display with one window on it, and a home folder of its own.
pub struct Desktop {
    window: Option<ChildGuard>,
    _xvfb: ChildGuard,
    display: String,
    home: TempDir,
}

impl Desktop {
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -screen 0 640x560x24 -nolisten tcp -noreset -fbdir".split(' '));
        let (xvfb, number) = ChildGuard::spawn_and_read_line(xvfb.arg(home.path()));
        Self { window: None, _xvfb: xvfb, display: format!(":{number}"), home }
    }

    /// Runs the client, and gives its window the keyboard.
    pub fn open(&mut self, server: &Server, flags: &str) {
        let output = fs::File::create(self.home.path().join("output")).unwrap();
        let mut client = Command::new(CLIENT);
        let url = format!("http://{}", server.address);
        client.args(["--server", &url, "--fps", "20"]).args(flags.split_whitespace());
        client.env("DISPLAY", &self.display).env("HOME", self.home.path());
        client.env_remove("XDG_CONFIG_HOME").env_remove("XDG_DATA_HOME");
        // This hides the sound card, so that the test behaves the same on every machine.
        client.env("ALSA_CONFIG_PATH", "/dev/null");
        client.env("LABCADE_JOYSTICKS", self.home.path());
        client.stdout(output.try_clone().unwrap()).stderr(output);
        self.window = Some(ChildGuard(client.spawn().unwrap()));
        let id = until("a window opens", || {
            Some(self.xdotool("search --onlyvisible --name ^Labcade")).filter(|id| !id.is_empty())
        });
        self.xdotool(&format!("windowmove --sync {id} 0 0 windowfocus --sync {id}"));
    }

    /// Plugs in a gamepad, which is a pipe that takes the kernel's joystick events.
    pub fn plug_in_gamepad(&self) -> fs::File {
        let path = self.home.path().join("js0");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        fs::File::options().read(true).write(true).open(path).unwrap()
    }

    pub fn xdotool(&self, words: &str) -> String {
        let mut command = Command::new("xdotool");
        let output = command.args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.expect("xdotool is installed").stdout).trim().into()
    }

    /// Runs xdotool while the client is stopped, so that one frame gets all of the events.
    pub fn within_one_frame(&self, words: &str) {
        let window = self.window.as_ref().unwrap();
        signal(&window.0, "STOP");
        self.xdotool(words);
        signal(&window.0, "CONT");
    }

    /// Waits for the client to end by itself, and returns all that it printed.
    pub fn output(&mut self) -> String {
        let mut window = self.window.take().unwrap();
        assert!(until("the client ends", || window.0.try_wait().unwrap()).success());
        fs::read_to_string(self.home.path().join("output")).unwrap()
    }

    pub fn screenshot(&self) -> Screenshot {
        Screenshot(fs::read(self.home.path().join("Xvfb_screen0")).unwrap())
    }
}

/// The screen in X's window dump format.
pub struct Screenshot(Vec<u8>);

impl Screenshot {
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let field = |index: usize| u32::from_be_bytes(self.0.as_chunks().0[index]) as usize;
        let (header, bytes_per_line, colours) = (field(0), field(12), field(19));
        let at = header + 12 * colours + y * bytes_per_line + 4 * x;
        [self.0[at + 2], self.0[at + 1], self.0[at]]
    }
}
