//! Measures what a whole term does to a server: its history, its open lobbies, its idle rooms, and
//! its students' scripts.

mod client;
mod growth;
mod history;
mod lobbies;
mod resting;
mod scripts;

use std::{
    fmt::Write,
    fs,
    path::Path,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread::{self, sleep},
    time::Duration,
};

use serde_json::json;
use tempfile::TempDir;

use crate::{Bench, Result, machine::ServerProcess};
use client::{Client, ONE_STEP, TOKEN};
use history::Model;

type Trial = fn(&Term<'_>) -> Result<Vec<Row>>;

/// Each trial, after its name for `--only`.
pub const TRIALS: [(&str, Trial); 4] = [
    ("term: history", growth::measure),
    ("term: lobbies", lobbies::measure),
    ("term: rooms at rest", resting::measure),
    ("term: scripts", scripts::measure),
];

/// What the trials share.
pub struct Term<'a> {
    bench: &'a Bench,
    model: Model,
}

/// A figure, beside the one that it is judged against.
pub struct Row {
    what: String,
    unit: &'static str,
    figure: f64,
    /// This is NaN if it was not measured.
    beside: f64,
    target: Target,
}

enum Target {
    Ratio(f64),
    Difference(f64),
}

/// Runs the chosen trials, and returns their table.
pub fn run(bench: &Bench) -> Result<String> {
    let folder = TempDir::new_in(&bench.scratch)?;
    let server = serve(bench, &bench.flags.server, folder.path())?;
    Client::new(&server.address).win(json!({"pack": history::PACK}))?;
    drop(server);
    let term = Term { bench, model: Model::read(&folder.path().join("data"))? };

    let mut text = "\n| Measure | Figure | Beside | Target | Measured | Met |\n".to_owned()
        + &"| --- ".repeat(6)
        + "|\n";
    for (name, trial) in TRIALS.iter().filter(|(name, _)| bench.is_chosen(name)) {
        eprintln!("{name}");
        for Row { what, unit, figure, beside, target } in trial(&term)? {
            let (measured, limit, in_unit) = match target {
                Target::Ratio(limit) => (figure / beside, limit, "×"),
                Target::Difference(limit) => (figure - beside, limit, unit),
            };
            let met = match measured <= limit {
                _ if measured.is_nan() => "needs `--baseline`",
                true => "yes",
                false => "**no**",
            };
            let digits = if limit < 1.0 { 3 } else { 2 };
            writeln!(
                text,
                "| {what} | {figure:.1} {unit} | {beside:.1} {unit} | ≤ {limit} {in_unit} | {measured:.digits$} {in_unit} | {met} |"
            )?;
        }
    }
    Ok(text)
}

fn serve(bench: &Bench, program: &Path, folder: &Path) -> Result<ServerProcess> {
    fs::create_dir_all(folder.join("levels/demolition"))?;
    fs::write(folder.join(format!("levels/demolition/{}.txt", history::PACK)), ONE_STEP)?;
    bench.serve(program, folder, &["--admin-token", TOKEN])
}

impl Term<'_> {
    /// Makes a folder with a class of 600 and this many matches, which `program` has opened once.
    fn folder(&self, program: &Path, matches: u32) -> Result<TempDir> {
        let folder = TempDir::new_in(&self.bench.scratch)?;
        let is_baseline = program != self.bench.flags.server;
        history::write(
            &folder.path().join("data"),
            &self.model,
            matches / self.bench.flags.shrink,
            is_baseline,
        )?;
        self.serve(program, &folder)?;
        // What was just written must not be flushed in the middle of a trial.
        crate::machine::output(std::process::Command::new("sync").arg("-f").arg(folder.path()))?;
        Ok(folder)
    }

    /// Starts a server, and waits until it has done what it does in the background.
    fn serve(&self, program: &Path, folder: &TempDir) -> Result<ServerProcess> {
        let server = serve(self.bench, program, folder.path())?;
        wait_until_idle(&server)?;
        Ok(server)
    }

    fn length(&self) -> Duration {
        Duration::from_secs(self.bench.flags.seconds.into())
    }

    /// Measures the CPU of our server and of any baseline, in turns. `trial` gets the index of one.
    fn beside_baseline(
        &self,
        what: String,
        ratio: f64,
        trial: impl Fn(usize) -> Result<f64>,
    ) -> Result<Row> {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..self.bench.flags.rounds {
            for (index, samples) in samples.iter_mut().enumerate().take(self.bench.programs().len())
            {
                samples.push(trial(index)?);
            }
        }
        let [figure, beside] = samples.map(crate::table::median);
        Ok(Row {
            what: what + ": share of a core, beside the baseline's",
            unit: "%",
            figure,
            beside,
            target: Target::Ratio(ratio),
        })
    }
}

fn wait_until_idle(server: &ServerProcess) -> Result<()> {
    let mut idle_spells = 0;
    while idle_spells < 3 {
        let start = server.cpu_snapshot()?;
        sleep(Duration::from_millis(200));
        idle_spells =
            if server.usage_since(&start)?.cpu_percent < 3.0 { idle_spells + 1 } else { 0 };
    }
    Ok(())
}

/// Has `users` threads each call `user` with its number, again and again, while `meanwhile` runs.
/// Fails if any call does.
fn with_users<T>(
    users: u32,
    user: impl Fn(u32, &AtomicBool) -> Result<()> + Sync,
    meanwhile: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let (is_done, user) = (&AtomicBool::new(false), &user);
    thread::scope(|scope| {
        let live = move |number| {
            while !is_done.load(Relaxed) {
                user(number, is_done).map_err(|error| error.to_string())?;
            }
            Ok::<_, String>(())
        };
        let threads = Vec::from_iter((0..users).map(|number| scope.spawn(move || live(number))));
        let outcome = meanwhile();
        is_done.store(true, Relaxed);
        for thread in threads {
            thread.join().map_err(|_| "a user panicked")??;
        }
        outcome
    })
}
