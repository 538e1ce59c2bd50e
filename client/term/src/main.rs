//! Labcade in a terminal, for SSH and bare lab machines.

mod app;
mod auto_repeat;
mod capabilities;
mod colour;
mod keys;
mod lobby;
mod plain;
mod screen;
mod terminal;
mod view;
mod widgets;

use std::{
    error::Error,
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::{Duration, Instant},
};

use app::App;
use capabilities::Capabilities;
use clap::Parser;
use labcade_art::Library;
use labcade_client_core::native::Flags;
use ratatui::crossterm::event;
use terminal::Terminal;

/// Thirty frames a second are as many as a grid of characters can use. Keys do not wait for one.
const FRAME_TIME: Duration = Duration::from_millis(33);

/// Play and watch Labcade's games in a terminal.
#[derive(Parser)]
#[command(name = "labcade-term", version, about = "Play and watch Labcade's games in a terminal")]
struct Arguments {
    #[command(flatten)]
    flags: Flags,
    /// Play the adventure or Frogger's turns as lines of text, for a screen reader or a pipe
    #[arg(long)]
    plain: bool,
}

fn main() -> ExitCode {
    let Arguments { flags, plain } = labcade_cli::parse();
    let Err(error) = run(&flags, plain) else { return ExitCode::SUCCESS };
    let message: String =
        error.to_string().chars().filter(|&c| capabilities::is_safe_to_print(c)).collect();
    // There is no one to tell if standard error is gone too.
    writeln!(io::stderr(), "labcade-term: {message}").ok();
    ExitCode::FAILURE
}

fn run(flags: &Flags, is_plain: bool) -> Result<(), Box<dyn Error>> {
    let (client, target) = flags.launch()?;
    let sprites = Library::sprites(include_str!(concat!(env!("OUT_DIR"), "/sprites.txt")))?;
    if is_plain {
        let target = target.ok_or("--plain has no lobby; give it --game or --room")?;
        return plain::run(&client, target, &sprites);
    }
    if !io::stdout().is_terminal() {
        return Err("this needs a terminal; over SSH, use ssh -t, or else use --plain".into());
    }
    let capabilities = Capabilities::of(|name| std::env::var(name).ok());
    let start = Instant::now();
    let now = || start.elapsed().as_secs_f64();
    let mut app = App::new(client.with_holds(), target, now());
    let mut terminal = Terminal::take_over()?;
    loop {
        app.update(now());
        if let Some(outcome) = app.outcome() {
            return Ok(outcome?);
        }
        terminal.capture_mouse(app.wants_mouse())?;
        terminal.draw(|frame| {
            app.draw(frame, &sprites);
            capabilities.adapt(frame.buffer_mut());
        })?;
        let mut timeout = FRAME_TIME;
        while app.outcome().is_none() && event::poll(timeout)? {
            app.handle(&event::read()?, now());
            timeout = Duration::ZERO;
        }
    }
}
