//! Labcade in a terminal, for SSH and bare lab machines.

mod app;
mod capabilities;
mod colour;
mod keys;
mod lobby;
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
}

fn main() -> ExitCode {
    let Arguments { flags } = labcade_cli::parse();
    let Err(error) = run(&flags) else { return ExitCode::SUCCESS };
    let message: String =
        error.to_string().chars().filter(|&c| capabilities::is_safe_to_print(c)).collect();
    // There is no one to tell if standard error is gone too.
    writeln!(io::stderr(), "labcade-term: {message}").ok();
    ExitCode::FAILURE
}

fn run(flags: &Flags) -> Result<(), Box<dyn Error>> {
    let (client, target) = flags.launch()?;
    if !io::stdout().is_terminal() {
        return Err("this needs a terminal; over SSH, use ssh -t".into());
    }
    let sprites = Library::sprites(include_str!(concat!(env!("OUT_DIR"), "/sprites.txt")))?;
    let capabilities = Capabilities::of(|name| std::env::var(name).ok());
    let start = Instant::now();
    let now = || start.elapsed().as_secs_f64();
    let mut app = App::new(client, target, now());
    let mut terminal = Terminal::take_over()?;
    loop {
        app.update(now());
        if let Some(outcome) = app.outcome() {
            return Ok(outcome?);
        }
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
