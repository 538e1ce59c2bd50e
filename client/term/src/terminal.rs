//! Takes the terminal over, and gives it back however the program ends.

use std::{
    io::{self, BufWriter, Stdout},
    panic,
    sync::atomic::{AtomicBool, Ordering},
};

use ratatui::{
    Frame,
    backend::CrosstermBackend,
    crossterm::{
        cursor::Show,
        event::{DisableMouseCapture, EnableMouseCapture},
        execute,
        style::ResetColor,
        terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen},
    },
};

/// Whether the terminal reports the mouse, which must be undone on a panic or a signal too.
static HAS_MOUSE: AtomicBool = AtomicBool::new(false);

/// The terminal in raw mode, on its alternate screen, until this is dropped.
pub struct Terminal(ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Terminal {
    pub fn take_over() -> io::Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        #[cfg(unix)]
        restore_on_signals()?;

        let backend = CrosstermBackend::new(BufWriter::new(io::stdout()));
        let terminal = Self(ratatui::Terminal::new(backend)?);
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))?;
        Ok(terminal)
    }

    /// Turns the terminal's reports of the mouse on or off.
    pub fn capture_mouse(&mut self, is_wanted: bool) -> io::Result<()> {
        let _whole_change = io::stdout().lock();
        match (HAS_MOUSE.swap(is_wanted, Ordering::Relaxed), is_wanted) {
            (false, true) => execute!(io::stdout(), EnableMouseCapture),
            (true, false) => execute!(io::stdout(), DisableMouseCapture),
            _ => Ok(()),
        }
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        let _whole_frame = io::stdout().lock();
        self.0.draw(draw).map(drop)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Restores the terminal when a signal ends the program. This needs its own thread, since the main
/// one may be stuck reading from a terminal that has hung up.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    use signal_hook::{
        consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM},
        iterator::Signals,
        low_level::emulate_default_handler,
    };
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let watch = move || {
        for signal in &mut signals {
            let _no_more_frames = io::stdout().lock();
            restore();
            emulate_default_handler(signal).ok();
        }
    };
    std::thread::Builder::new().name("signals".into()).spawn(watch).map(drop)
}

/// Leaves raw mode and the alternate screen, trying each step even if another fails. A second call
/// does nothing, since leaving the alternate screen again would put the cursor back over a panic's
/// message.
fn restore() {
    if HAS_MOUSE.swap(false, Ordering::Relaxed) {
        execute!(io::stdout(), DisableMouseCapture).ok();
    }
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        terminal::disable_raw_mode().ok();
        execute!(io::stdout(), ResetColor, LeaveAlternateScreen, Show).ok();
    }
}
