//! Takes the terminal over, and gives it back however the program ends.

use std::{
    io::{self, BufWriter, Stdout},
    panic,
};

use ratatui::{
    Frame,
    backend::CrosstermBackend,
    crossterm::{
        cursor::Show,
        execute,
        style::ResetColor,
        terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen},
    },
};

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
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        terminal::disable_raw_mode().ok();
        execute!(io::stdout(), ResetColor, LeaveAlternateScreen, Show).ok();
    }
}
