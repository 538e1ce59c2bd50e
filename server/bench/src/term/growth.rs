//! Compares a server that has a term's matches with one that has a tenth of them.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::json;
use tempfile::TempDir;

use super::{Client, Row, TOKEN, Target, Term, history, serve, wait_until_idle, with_users};
use crate::{Result, machine::ServerProcess, table::median};

const MATCHES: [u32; 2] = [200_000, 20_000];
const PATHS: [&str; 4] =
    ["api/leaderboard", "api/admin/overview", "api/admin/results", "api/replays?limit=20"];
const REQUESTS: u32 = 40;

/// What one round measured of one server.
struct Round {
    start_ms: f64,
    mib: f64,
    request_micros: [f64; PATHS.len()],
    export_mib: f64,
}

pub fn measure(term: &Term<'_>) -> Result<Vec<Row>> {
    let program = &term.bench.flags.server;
    let folders = [term.folder(program, MATCHES[0])?, term.folder(program, MATCHES[1])?];
    let mut rounds = [Vec::new(), Vec::new()];
    for number in 0..term.bench.flags.rounds {
        for (folder, rounds) in folders.iter().zip(&mut rounds) {
            rounds.push(round(term, folder, number)?);
        }
    }

    let [many, few] = MATCHES.map(|matches| matches / term.bench.flags.shrink);
    let of = |index: usize, figure: &dyn Fn(&Round) -> f64| {
        median(rounds[index].iter().map(figure).collect())
    };
    let row = |what: &str, unit, figure: &dyn Fn(&Round) -> f64| Row {
        what: format!("{what}, at {many} matches beside {few}"),
        unit,
        figure: of(0, figure),
        beside: of(1, figure),
        target: Target::Ratio(1.5),
    };
    let request = |(index, path): (usize, _)| {
        row(&format!("CPU for `{path}`"), "µs", &|it| it.request_micros[index])
    };
    let mut rows = Vec::from_iter(PATHS.iter().enumerate().map(request));
    rows.push(row("time to start", "ms", &|it| it.start_ms));
    rows.push(row("memory after the start", "MiB", &|it| it.mib));
    rows.push(Row {
        what: format!("peak memory during `results.csv` of {many} matches, beside idle"),
        unit: "MiB",
        figure: of(0, &|it| it.export_mib),
        beside: of(0, &|it| it.mib),
        target: Target::Difference(20.0),
    });
    Ok(rows)
}

fn round(term: &Term<'_>, folder: &TempDir, number: u32) -> Result<Round> {
    let began = Instant::now();
    let server = serve(term.bench, &term.bench.flags.server, folder.path())?;
    let start_ms = began.elapsed().as_secs_f64() * 1e3;
    wait_until_idle(&server)?;
    let (mib, client) = (server.resident_kib()? / 1024.0, Client::new(&server.address));

    let mut samples = PATHS.map(|_| Vec::new());
    for request in 0..REQUESTS {
        // Each request follows a result that changes a leaderboard.
        let student = history::code(number * REQUESTS + request);
        client.win(json!({"player": student, "pack": history::PACK}))?;
        sleep(Duration::from_millis(5));
        for (path, samples) in PATHS.iter().zip(&mut samples) {
            let start = server.cpu_snapshot()?;
            client.get(if path.contains("admin") { TOKEN } else { &student }, path)?;
            sleep(Duration::from_millis(1));
            samples.push(server.usage_since(&start)?.cpu_time.as_secs_f64() * 1e6);
        }
    }
    Ok(Round {
        start_ms,
        mib,
        request_micros: samples.map(median),
        export_mib: export_peak(&server, &client)?,
    })
}

fn export_peak(server: &ServerProcess, client: &Client) -> Result<f64> {
    let peak_kib = AtomicU64::new(0);
    let sample = |_, _: &_| {
        peak_kib.fetch_max(server.resident_kib()? as u64, Relaxed);
        sleep(Duration::from_millis(2));
        Ok(())
    };
    with_users(1, sample, || client.get(TOKEN, "api/admin/results.csv"))?;
    Ok(peak_kib.into_inner() as f64 / 1024.0)
}
