//! Runs the client as a native program with a window.

use std::{
    env, panic, process,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
        mpsc::Receiver,
    },
    thread,
    time::{Duration, Instant},
};

use clap::Parser;
use labcade_client_core::native::Flags;
use macroquad::{
    miniquad::{conf::LinuxBackend, window},
    prelude::{Conf, Vec2},
};

use super::{Platform, joystick};
use crate::{app, gfx::Rasteriser, input::Input};

/// A window has only the pixel font.
pub const RASTERISER: Option<Rasteriser> = None;

/// The window does not grow past this by itself, so that it fits a laptop's screen.
const LARGEST_WINDOW: Vec2 = Vec2::new(1280.0, 720.0);
/// Frames may come a little sooner than the cap, so that it never fights a screen of that rate.
const CAP_SLACK: f64 = 0.97;
/// The time allowed for a last message to leave before the program ends.
const EXIT_DELAY: Duration = Duration::from_millis(100);

static WINDOW_IS_OPEN: AtomicBool = AtomicBool::new(false);
static SOUND_HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Play and watch Labcade's games in a window. With no game, room or replay, it shows the lobby.
#[derive(Parser)]
#[command(name = "labcade", version)]
struct Arguments {
    #[command(flatten)]
    flags: Flags,
    /// The most frames to draw each second
    #[arg(long, env = "LABCADE_FPS", default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..=1000))]
    fps: u16,
}

/// Reads the command line, opens the window and runs until it closes.
pub fn main() {
    let Arguments { flags, fps } = labcade_cli::parse();
    let (client, target) = flags.launch().unwrap_or_else(|error| {
        eprintln!("labcade: {error}");
        process::exit(1)
    });
    open_window(app::window(), async move {
        let size = Vec2::from(window::screen_size());
        let period = Duration::from_secs_f64(CAP_SLACK / f64::from(fps));
        let native = Native {
            period,
            next_frame: Instant::now(),
            sizes: [size; 2],
            pads: joystick::listen(),
        };
        app::run(native, client, target).await;
        thread::sleep(EXIT_DELAY);
    });
}

/// Runs `work` in a window. If no window can be opened, it prints the reason and exits.
pub fn open_window(mut settings: Conf, work: impl Future<Output = ()> + 'static) {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") {
        if !is_set("WAYLAND_DISPLAY") {
            exit_without_window("there is no display");
        }
        settings.platform.linux_backend = LinuxBackend::WaylandOnly;
    }
    explain_missing_devices();
    macroquad::Window::from_config(settings, async move {
        WINDOW_IS_OPEN.store(true, Ordering::Relaxed);
        work.await;
    });
}

/// Returns whether GNOME or macOS was set to reduce motion when the program started.
pub fn prefers_reduced_motion() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let (program, arguments, yes) = if cfg!(target_os = "macos") {
            ("defaults", ["read", "com.apple.universalaccess", "reduceMotion"], "1")
        } else {
            ("gsettings", ["get", "org.gnome.desktop.interface", "enable-animations"], "false")
        };
        let output = process::Command::new(program).args(arguments).output();
        output.is_ok_and(|output| output.stdout.trim_ascii() == yes.as_bytes())
    });
    *ANSWER
}

fn exit_without_window(cause: &str) -> ! {
    eprintln!("labcade: cannot open a window: {cause}");
    eprintln!("Play in this terminal with labcade-term, which takes the same flags.");
    process::exit(1)
}

/// Catches macroquad's panics for a missing display or sound card. The first gets a plain message,
/// and the second is ignored.
fn explain_missing_devices() {
    silence_alsa();
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |failure| {
        if failure.location().is_some_and(|place| place.file().contains("quad-snd")) {
            SOUND_HAS_FAILED.store(true, Ordering::Relaxed);
            // If this thread ended, every later call to the mixer would print a complaint.
            while thread::current().name() != Some("main") {
                thread::park();
            }
        } else if !WINDOW_IS_OPEN.load(Ordering::Relaxed) {
            exit_without_window(failure.payload_as_str().unwrap_or("the display does not answer"));
        }
        usual(failure);
    }));
}

/// Stops ALSA from printing a dozen lines about a sound card that is not there.
fn silence_alsa() {
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            fn snd_lib_error_set_handler(handler: extern "C" fn()) -> std::ffi::c_int;
        }
        extern "C" fn ignore() {}
        // SAFETY: no other thread uses ALSA yet, and in C's calling convention a function may
        // ignore the arguments that it is called with.
        unsafe { snd_lib_error_set_handler(ignore) };
    }
}

struct Native {
    period: Duration,
    next_frame: Instant,
    /// The last two sizes that the client chose. If the window has any other size, the user chose
    /// it.
    sizes: [Vec2; 2],
    pads: Receiver<Input>,
}

impl Platform for Native {
    fn copy(&mut self, text: &str) {
        window::clipboard_set(text);
    }

    fn paste(&mut self) -> Option<String> {
        window::clipboard_get()
    }

    fn poll_input(&mut self) -> Option<Input> {
        self.pads.try_recv().ok()
    }

    fn fit_window(&mut self, size: Vec2) {
        let size = size.min(LARGEST_WINDOW);
        let pixels = size * window::dpi_scale().floor().max(1.0);
        if pixels != self.sizes[0] && self.sizes.contains(&window::screen_size().into()) {
            self.sizes = [pixels, self.sizes[0]];
            // macOS sizes its windows in points.
            let asked = if cfg!(target_os = "macos") { size } else { pixels };
            window::set_window_size(asked.x as u32, asked.y as u32);
        }
    }

    fn has_sound(&self) -> bool {
        !SOUND_HAS_FAILED.load(Ordering::Relaxed)
    }

    fn end_frame(&mut self) {
        thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        self.next_frame = (self.next_frame + self.period).max(Instant::now());
    }
}
