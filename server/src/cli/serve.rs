//! The `serve` command, which runs the server until a signal stops it.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use super::{Failure, allocator, signals, window};
use crate::{Server, Settings, routes::warn_of_missing_parts, worker::LocalWorker};

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    settings: Settings,
    /// Start this many workers, which mark and run students' programs in a sandbox
    #[arg(long, env = "LABCADE_WORKERS", value_name = "N", default_value_t = 0)]
    workers: u8,
}

/// Sends the log to standard error.
pub(super) fn start_log() {
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .finish()
        // The NATS client would log every attempt to reconnect.
        .with(Targets::new().with_default(Level::INFO).with_target("async_nats", LevelFilter::OFF))
        .init();
}

pub(super) fn run(
    ServeArgs { settings, workers }: ServeArgs,
    out: &mut impl Write,
) -> Result<(), Failure> {
    start_log();
    let (opens_window, data) = (settings.open, settings.data_folder());
    allocator::configure();
    let server = Server::start(settings).map_err(|error| Failure::Job(error.to_string()))?;
    warn_of_missing_parts();
    if workers > 0 {
        match LocalWorker::prepare(server.lab(), &data, server.address(), workers) {
            Ok(worker) => worker.keep_running(),
            Err(error) => tracing::error!("cannot start the server's worker: {error}"),
        }
    }
    let outcome = server.block_on(async {
        // The handlers are set before the server says that it is ready, so no signal is missed.
        let signal = signals::stop_signal()?;
        // A server whose output is closed still serves.
        let _ = writeln!(out, "listening on http://{}", server.address());
        let _ = write!(out, "{}", server.lab().links.banner(io::stdout().is_terminal()));
        let _ = out.flush();
        if opens_window {
            window::open(server.address(), server.lab().accounts.lab_code());
        }
        tokio::select! {
            () = signal => Ok(()),
            () = engine_failure(&server) => Err(io::Error::other("the thread that ticks has failed")),
        }
    });
    let stopped = server.stop();
    outcome.transpose().map_err(|error| Failure::Job(error.to_string()))?;
    stopped.map_err(Failure::Job)
}

/// Returns once the engine has stopped. The server then exits, so that whatever supervises it can
/// start it again, which recovers its matches.
async fn engine_failure(server: &Server) {
    while server.rooms().is_running().await {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
