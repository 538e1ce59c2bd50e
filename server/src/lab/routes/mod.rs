//! The lab's routes. `docs/classes.md` lists them.

mod admin;
mod classes;
mod contests;
mod extract;
mod library;
mod overview;
mod packs;
mod public;

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{any, delete, get, post, put},
};
use labcade_shared::message::ErrorCode;

use super::{Lab, Problem, problem::HeldBack};
use crate::authority::{Credentials, Refusal};

type Shared = State<Arc<Lab>>;

/// Every route of the lab. Each checks its own credentials.
pub fn router(lab: Arc<Lab>) -> Router {
    Router::new()
        .route("/api/lab", get(public::lab))
        .route("/api/qr.svg", get(public::qr))
        .route("/api/me", get(public::me).post(public::become_guest))
        .route("/api/leaderboard", get(public::leaderboard))
        .route("/api/contests", get(contests::public_list))
        .route("/api/contests/wall", get(contests::on_wall))
        .route("/api/contests/{id}", get(contests::public_show))
        .route("/api/templates/{game}", get(packs::template))
        .route("/api/packs", get(packs::own))
        .route("/api/packs/{game}", post(packs::upload))
        .route("/api/packs/{game}/draft", post(packs::draft))
        .route("/api/uploads/{id}", get(packs::files).delete(packs::remove))
        .route("/api/uploads/{id}/zip", get(packs::zip))
        .merge(
            admin_routes().route_layer(middleware::from_fn_with_state(lab.clone(), require_token)),
        )
        .layer(middleware::map_response(finish))
        .with_state(lab)
}

/// All of these want the admin token.
fn admin_routes() -> Router<Arc<Lab>> {
    Router::new()
        .route("/api/admin/overview", get(overview::overview))
        .route("/api/admin/settings", put(admin::change_settings))
        .route("/api/admin/lab-code", post(admin::change_lab_code))
        .route("/api/admin/announce", post(admin::announce).delete(admin::withdraw_announcement))
        .route("/api/admin/pause", post(admin::pause_all))
        .route("/api/admin/resume", post(admin::resume_all))
        .route("/api/admin/rooms/{room}/{action}", post(admin::control_room))
        .route("/api/admin/connections/{id}", delete(admin::disconnect))
        .route("/api/admin/players/{id}", delete(classes::erase))
        .route("/api/admin/players/{id}/name", put(classes::rename))
        .route("/api/admin/players/{id}/{action}", post(classes::control_player))
        .route("/api/admin/classes", get(classes::list).post(classes::add))
        .route("/api/admin/classes/{id}", put(classes::rename_class))
        .route("/api/admin/classes/{id}/{action}", post(classes::control_class))
        .route("/api/admin/roster", get(classes::roster).put(classes::import_roster))
        .route("/api/admin/roster.csv", get(classes::roster_csv))
        .route("/api/admin/slips", get(classes::slips))
        .route("/api/admin/results", get(admin::latest_results))
        .route("/api/admin/results.csv", get(admin::export))
        .route("/api/admin/offers", get(library::offers).put(library::change_offer))
        .route("/api/admin/packs", get(library::list))
        .route("/api/admin/packs.zip", get(library::zip))
        .route("/api/admin/packs/{game}/{name}", put(library::upload))
        .route("/api/admin/uploads/{id}/approval", put(library::approve).delete(library::withdraw))
        .route("/api/admin/contests", get(contests::list).post(contests::create))
        .route(
            "/api/admin/contests/{id}",
            get(contests::show).put(contests::amend).delete(contests::remove),
        )
        .route("/api/admin/contests/{id}/{action}", post(contests::control))
        .route("/api/admin/contests/{id}/results.csv", get(contests::export))
        .route("/api/admin/contests/{id}/players/{player}/rerun", post(contests::rerun))
        .route("/api/admin/contests/{id}/entrants/{place}/withdraw", post(contests::withdraw))
        .route("/api/admin/contests/{id}/bouts/{bout}/award", post(contests::award))
        .route("/api/admin/{*rest}", any(async || Problem::not_found("no-such-route", "route")))
}

async fn require_token(
    State(lab): Shared,
    credentials: Credentials,
    request: Request,
    next: Next,
) -> Response {
    if lab.is_admin_token(credentials.bearer.as_ref()) {
        return next.run(request).await;
    }
    let refusal = match credentials.bearer {
        Some(_) => lab.wrong_token(credentials.address),
        None => {
            Refusal::new(ErrorCode::BadToken, "this needs the header Authorization: Bearer TOKEN")
        }
    };
    ([(header::WWW_AUTHENTICATE, "Bearer")], Problem::from(refusal)).into_response()
}

/// Holds back the answer to a wrong guess, and keeps answers out of a shared machine's cache.
async fn finish(mut response: Response) -> Response {
    if let Some(&HeldBack(delay)) = response.extensions().get() {
        tokio::time::sleep(delay).await;
    }
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// Runs work that may wait for the disk off the threads that serve.
async fn blocking<T: Send + 'static>(
    lab: &Arc<Lab>,
    work: impl FnOnce(&Lab) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let lab = lab.clone();
    let done = tokio::task::spawn_blocking(move || work(&lab)).await;
    done.map_err(|_| Problem::internal("the server failed at this"))?
}

/// A file for the browser to save.
fn download(name: &'static str, bytes: Vec<u8>) -> Response {
    let kind = if name.ends_with(".csv") { "text/csv; charset=utf-8" } else { "application/zip" };
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(header::CONTENT_TYPE, kind.into()), (header::CONTENT_DISPOSITION, disposition)], bytes)
        .into_response()
}

/// The answer to an action that has nothing more to say.
fn done() -> axum::Json<serde_json::Value> {
    axum::Json(serde_json::json!({ "ok": true }))
}

/// What most handlers give.
type Reply = Result<axum::Json<serde_json::Value>, Problem>;

fn reply(value: impl serde::Serialize) -> Reply {
    serde_json::to_value(value).map(axum::Json).map_err(Problem::internal)
}
