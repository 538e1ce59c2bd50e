//! `/healthz` and `/metrics`.

use axum::{
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};
use labcade_engine::Command;
use prometheus_client::{
    encoding::text::encode,
    metrics::{counter::ConstCounter, gauge::ConstGauge, histogram::Histogram},
    registry::Registry,
};

use super::LabState;

/// Returns an empty histogram of how late ticks begin. One bucket ends at a tick's length, so the
/// share of ticks that were less than a tick late can be read from it.
pub fn lateness_histogram() -> Histogram {
    Histogram::new([0.001, 0.002, 0.004, 0.008, 0.0167, 0.0334, 0.1, 0.5, 2.0])
}

pub async fn health(State(lab): LabState) -> (StatusCode, String) {
    if !lab.rooms.local().is_running().await {
        (StatusCode::SERVICE_UNAVAILABLE, "stopping\n".into())
    } else if let Some(cause) = lab.rooms.outage() {
        (StatusCode::SERVICE_UNAVAILABLE, format!("{cause}\n"))
    } else {
        (StatusCode::OK, "ok\n".into())
    }
}

pub async fn metrics(State(lab): LabState, lateness: Histogram) -> impl IntoResponse {
    let load = lab.rooms.local().run(Command::Load).await.load();
    let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
    let mut registry = Registry::with_prefix("labcade");
    let gauges = [
        ("rooms", "Open rooms", load.rooms),
        ("connections", "Open WebSockets", load.connections),
        ("players", "Connections with a seat", load.players),
        ("spectators", "Connections that watch", load.spectators),
        ("busy_percent", "Share of the last second spent working", load.busy_percent.into()),
        (
            "spectator_batch_ticks",
            "Ticks in a spectator's write",
            load.spectator_batch_ticks as usize,
        ),
        ("refusing", "Whether overload turns newcomers away", load.refusing.into()),
        ("recording_faults", "Kinds of thing that are not being saved", load.faults.len()),
        ("tasks", "Tasks that serve HTTP or wait on the store", tasks),
    ];
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let slipped = ConstCounter::new(load.slipped_ticks);
    registry.register("slipped_ticks", "Ticks given up after stalls", slipped);
    registry.register("tick_lateness_seconds", "How late ticks began", lateness);
    let mut text = String::new();
    let _ = encode(&mut text, &registry);
    // The library writes OpenMetrics, whose one difference here is how a counter is declared.
    let text = text.replace("labcade_slipped_ticks ", "labcade_slipped_ticks_total ");
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}
