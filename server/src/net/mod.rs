//! HTTP, and the handshake after which a WebSocket belongs to the engine.

mod api;
mod credentials;
mod downloads;
mod embedded;
mod guard;
mod listen;
mod metrics;
mod pages;
mod stall;
mod upgrade;

use std::sync::Arc;

use axum::{Router, middleware, routing::get};
use prometheus_client::metrics::histogram::Histogram;

pub use downloads::Downloads;
pub(crate) use embedded::warn_of_missing_parts;
pub use listen::{accept, bind, raise_file_limit};
pub use metrics::lateness_histogram;
pub use pages::BUILD;

use crate::{authority::Authority, catalog::Catalog, cluster::AllRooms, recording::Replays};

/// What handlers work with.
#[derive(Clone)]
pub struct App {
    pub authority: Arc<dyn Authority>,
    pub catalog: Arc<Catalog>,
    pub rooms: AllRooms,
    pub replays: Replays,
    pub lateness: Histogram,
}

/// Every route, the lab's too, behind the checks of `Host` and `Origin`.
pub fn router(app: App, lab: Router, public_url: Option<&str>) -> Router {
    let names = Arc::new(guard::OwnNames::new(public_url));
    let rooms = app.rooms.clone();
    Router::new()
        .route("/ws", get(upgrade::upgrade))
        .route("/healthz", get(metrics::health))
        .route("/metrics", get(metrics::metrics))
        .route("/api/games", get(api::games))
        .route("/api/rooms", get(api::rooms))
        .route("/api/replays", get(api::replays))
        .route("/api/replays/{id}", get(api::replay))
        .route("/api/assets/{hash}", get(api::asset))
        .with_state(app)
        .merge(pages::router())
        .merge(lab)
        .layer(middleware::from_fn_with_state(rooms, api::catch_up))
        .layer(middleware::from_fn_with_state(names, guard::check))
}
