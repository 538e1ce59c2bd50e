//! The HTTP server: its listening socket, its pages, and the routes that `docs/classes.md`,
//! `docs/contests.md` and `docs/coursework.md` describe.
//!
//! A handler reads the request, calls one part of the [`Lab`], and returns a struct as JSON or an
//! [`ApiError`]. The rules, including who may see what, are the lab's.

mod classes;
mod contests;
mod control;
mod downloads;
mod drafts;
pub(crate) mod embedded;
mod error;
mod extract;
mod gradebook;
mod guard;
mod hand_ins;
mod jobs;
mod kits;
mod library;
mod listen;
mod lobby;
mod marks;
mod metrics;
mod overview;
mod pages;
mod players;
mod previews;
mod replays;
mod results;
mod staff;
mod submissions;
#[cfg(test)]
mod typescript;
mod updates;
mod uploads;
mod warnings;
mod websocket;
mod write_timeout;

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{Request, State},
    http::{HeaderValue, Method, header},
    middleware::{self, Next},
    response::Response,
    routing::{any, delete, get, post, put},
};
pub use embedded::warn_of_missing_parts;
use error::ApiError;
use labcade_engine::Command;
use labcade_lab::{Lab, LabError};
pub use listen::{accept, bind, raise_file_limit};
pub use metrics::lateness_histogram;
pub use pages::BUILD;
use prometheus_client::metrics::histogram::Histogram;
use serde::Serialize;

type LabState = State<Arc<Lab>>;
/// What a handler that answers in JSON returns.
type Answer<T> = Result<Json<T>, ApiError>;

/// The answer to an action that has nothing to report.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Done {
    /// Always true, since a failure is answered with an error.
    ok: bool,
}

const DONE: Json<Done> = Json(Done { ok: true });

/// Returns every route, behind the checks of `Host` and `Origin`.
pub fn router(lab: Arc<Lab>, lateness: Histogram, public_url: Option<&str>) -> Router {
    let host_names = Arc::new(guard::HostNames::new(public_url));
    let api = api_router(lab.clone());
    let updates = updates::Publisher::new(lab.clone(), api.clone());
    Router::new()
        .route("/ws", get(websocket::upgrade).layer(Extension(updates)))
        .route("/healthz", get(metrics::health).options(metrics::health))
        .route("/metrics", get(|lab| metrics::metrics(lab, lateness)))
        .route("/kits/labcade-python.zip", get(kits::python))
        .route("/kits/labcade-java.zip", get(kits::java))
        .with_state(lab)
        .merge(pages::router())
        .merge(api)
        .layer(middleware::from_fn_with_state(host_names, guard::check))
}

/// Returns the routes under `/api/`. Each checks its own credentials.
pub fn api_router(lab: Arc<Lab>) -> Router {
    let admin_routes = admin_routes()
        .route_layer(middleware::from_fn(warnings::report))
        .route_layer(middleware::from_fn_with_state(lab.clone(), check_spectators))
        .route_layer(middleware::from_fn_with_state(lab.clone(), staff::require_staff));
    let worker_routes = Router::new()
        .route("/api/worker/jobs", post(jobs::lease))
        .route("/api/worker/jobs/{id}/renew", post(jobs::renew))
        .route("/api/worker/jobs/{id}/files/{file}", get(jobs::file))
        .route("/api/worker/jobs/{id}/result", put(jobs::finish))
        .route_layer(middleware::from_fn_with_state(lab.clone(), jobs::require_worker));
    Router::new()
        .route("/api/lab", get(lobby::lab_info))
        .route("/api/qr.svg", get(lobby::qr_code))
        .route("/api/me", get(lobby::me).post(lobby::sign_in))
        .route("/api/games", get(lobby::games))
        .route("/api/rooms", get(lobby::rooms))
        .route("/api/leaderboard", get(lobby::leaderboards))
        .route("/api/standing", get(lobby::standing))
        .route("/api/replays", get(replays::list))
        .route("/api/replays/{id}", get(replays::download))
        .route("/api/assets/{hash}", get(replays::picture))
        .route("/api/contests", get(contests::public_list))
        .route("/api/contests/wall", get(contests::on_wall))
        .route("/api/contests/{id}", get(contests::public_details))
        .route("/api/templates/{game}", get(uploads::template))
        .route("/api/packs", get(uploads::list_own))
        .route("/api/packs/{game}", post(uploads::upload))
        .route("/api/packs/{game}/draft", post(uploads::submit_draft))
        .route("/api/packs/{game}/preview", post(previews::preview))
        .route("/api/packs/{game}/solution", post(previews::solve))
        .route("/api/packs/{game}/trial", post(previews::offer_trial))
        .route("/api/uploads/{id}", get(uploads::open).delete(uploads::remove))
        .route("/api/uploads/{id}/zip", get(uploads::zip))
        .route("/api/starters", get(drafts::starters))
        .route("/api/drafts", get(drafts::list).post(drafts::import))
        .route("/api/drafts/claim", post(drafts::claim))
        .route("/api/drafts/{id}", get(drafts::open).put(drafts::update).delete(drafts::remove))
        .route("/api/drafts/{id}/zip", get(drafts::zip))
        .route(
            "/api/drafts/{id}/points",
            get(drafts::restore_points).post(drafts::add_restore_point),
        )
        .route(
            "/api/drafts/{id}/run",
            get(drafts::latest_run).post(drafts::start_run).delete(drafts::stop_run),
        )
        .route("/api/coursework", get(hand_ins::own))
        .route("/api/student-games", get(hand_ins::in_lobby))
        .route("/api/contests/{id}/submissions", post(submissions::hand_in))
        .route("/api/contests/{id}/team", post(hand_ins::join_team).delete(hand_ins::leave_team))
        .route("/api/submissions/{id}/file", get(submissions::download))
        .route("/api/submissions/{id}/files", get(submissions::list_files))
        .route("/api/submissions/{id}/files/{index}", get(submissions::read_file))
        .route("/api/submissions/{id}/checks/{check}/{side}", get(submissions::check_replay))
        .route("/api/submissions/{id}/play", post(submissions::play))
        .merge(admin_routes)
        .route_layer(middleware::from_fn_with_state(lab.clone(), staff::limit_assistants))
        .merge(worker_routes)
        .route_layer(middleware::map_response(error::delay_refusal))
        .route_layer(middleware::map_response(forbid_caching))
        .route_layer(middleware::from_fn_with_state(lab.clone(), catch_up))
        .with_state(lab)
}

/// Returns the routes that need the admin token, or for some an assistant's.
fn admin_routes() -> Router<Arc<Lab>> {
    Router::new()
        .route("/api/admin/overview", get(overview::overview))
        .route("/api/admin/settings", put(control::update_settings))
        .route("/api/admin/lab-code", post(control::change_lab_code))
        .route(
            "/api/admin/announce",
            post(control::announce).delete(control::withdraw_announcement),
        )
        .route("/api/admin/pause", post(control::pause_all))
        .route("/api/admin/resume", post(control::resume_all))
        .route("/api/admin/rooms/{room}/{action}", post(control::control_room))
        .route("/api/admin/connections/{id}", delete(players::disconnect))
        .route("/api/admin/players", get(players::search))
        .route("/api/admin/players/{id}", delete(players::erase))
        .route("/api/admin/players/{id}/name", put(players::rename))
        .route("/api/admin/players/{id}/{action}", post(players::control))
        .route("/api/admin/classes", get(classes::list).post(classes::create))
        .route("/api/admin/classes/{id}", put(classes::rename))
        .route("/api/admin/classes/{id}/{action}", post(classes::control))
        .route("/api/admin/roster", get(classes::roster).put(classes::import_roster))
        .route("/api/admin/roster/preview", post(classes::preview_roster))
        .route("/api/admin/gradebook", get(gradebook::summary))
        .route("/api/admin/gradebook.csv", get(gradebook::csv))
        .route("/api/admin/roster.csv", get(classes::roster_csv))
        .route("/api/admin/slips", get(classes::slips))
        .route("/api/admin/results", get(results::latest))
        .route("/api/admin/results.csv", get(results::csv))
        .route("/api/admin/ledger", get(results::ledger))
        .route("/api/admin/offers", get(library::offers).put(library::update_offer))
        .route("/api/admin/packs", get(library::list))
        .route("/api/admin/packs.zip", get(library::zip))
        .route("/api/admin/packs/{game}/{name}", put(library::upload))
        .route("/api/admin/uploads/{id}/approval", put(library::approve).delete(library::withdraw))
        .route("/api/admin/contests", get(contests::list).post(contests::create))
        .route(
            "/api/admin/contests/{id}",
            get(contests::details).put(contests::update).delete(contests::remove),
        )
        .route("/api/admin/contests/{id}/{action}", post(contests::control))
        .route("/api/admin/contests/{id}/results.csv", get(results::contest_csv))
        .route(
            "/api/admin/contests/{id}/players/{player}/rerun",
            post(contests::grant_attempt).delete(contests::take_back_attempt),
        )
        .route("/api/admin/contests/{id}/entrants/{index}/withdraw", post(contests::withdraw))
        .route("/api/admin/contests/{id}/bouts/{bout}/award", post(contests::award))
        .route("/api/admin/checklists", get(hand_ins::shipped_checklists))
        .route("/api/admin/contests/{id}/checklist", put(hand_ins::upload_checklist))
        .route("/api/admin/contests/{id}/mark-again", post(hand_ins::mark_again))
        .route("/api/admin/contests/{id}/submissions.zip", get(hand_ins::zip))
        .route("/api/admin/contests/{id}/marks", get(marks::of_contest))
        .route("/api/admin/contests/{id}/forfeits", get(marks::forfeits))
        .route("/api/admin/contests/{id}/players/{player}", get(marks::of_student))
        .route("/api/admin/contests/{id}/players/{player}/mark", put(marks::set_mark))
        .route("/api/admin/contests/{id}/players/{player}/deadline", put(marks::set_deadline))
        .route("/api/admin/contests/{id}/players/{player}/speed", put(marks::set_speed))
        .route("/api/admin/contests/{id}/players/{player}/team", put(marks::set_team))
        .route("/api/admin/submissions/{id}", delete(submissions::remove_staff_file))
        .route(
            "/api/admin/submissions/{id}/approval",
            put(submissions::approve).delete(submissions::withdraw),
        )
        .route("/api/admin/staff", get(staff::list).post(staff::add))
        .route("/api/admin/staff/{id}", delete(staff::revoke))
        .route("/api/admin/{*rest}", any(async || ApiError::from(no_such_route())))
}

/// Any change that the instructor makes may hide a match from someone who is watching it.
async fn check_spectators(State(lab): LabState, request: Request, next: Next) -> Response {
    let may_change = request.method() != Method::GET;
    let response = next.run(request).await;
    if may_change && response.status().is_success() {
        // The answer does not wait, since a peer that has just died would hold it up.
        tokio::spawn(async move { lab.rooms.run(Command::CheckSpectators).await });
    }
    response
}

/// In a cluster, waits until this node has every change that any node confirmed before the request.
async fn catch_up(State(lab): LabState, request: Request, next: Next) -> Response {
    lab.rooms.catch_up().await;
    next.run(request).await
}

/// Keeps an answer out of a shared machine's cache, unless its handler chose otherwise.
async fn forbid_caching(mut response: Response) -> Response {
    let no_store = HeaderValue::from_static("no-store");
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(no_store);
    response
}

/// Runs work that may wait for the disk on a thread that may block.
async fn blocking<T: Send + 'static>(
    lab: &Arc<Lab>,
    work: impl FnOnce(&Lab) -> Result<T, LabError> + Send + 'static,
) -> Result<T, ApiError> {
    let lab = lab.clone();
    let done = tokio::task::spawn_blocking(move || work(&lab)).await;
    Ok(done.map_err(|_| LabError::internal("the server failed at this"))??)
}

/// Runs work as [`blocking`] does, and answers with its result as JSON.
async fn answer<T: Send + 'static>(
    lab: &Arc<Lab>,
    work: impl FnOnce(&Lab) -> Result<T, LabError> + Send + 'static,
) -> Answer<T> {
    blocking(lab, work).await.map(Json)
}

/// Runs an action as [`blocking`] does, and answers that it is done.
async fn perform(
    lab: &Arc<Lab>,
    action: impl FnOnce(&Lab) -> Result<(), LabError> + Send + 'static,
) -> Answer<Done> {
    blocking(lab, action).await.map(|()| DONE)
}

fn no_such_route() -> LabError {
    LabError::not_found("no-such-route", "route")
}
