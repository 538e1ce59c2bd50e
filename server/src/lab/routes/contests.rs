//! Assignments, heats and tournaments. `docs/contests.md` lists these routes.

use axum::{
    extract::{Path, Query, State},
    response::Response,
};
use serde::Deserialize;

use super::{
    Reply, Shared, blocking, done, download,
    extract::{Form, InClass},
    reply,
};
use crate::{
    authority::{Credentials, Viewer},
    lab::{
        Lab, Problem,
        contests::{Amendment, Proposal},
    },
};

/// Who is asking, as a student: the lobby and the wall show no more for holding the admin token.
async fn onlooker(lab: &Lab, credentials: &Credentials) -> Result<Viewer, Problem> {
    let (viewer, stale) = match lab.identify_viewer(credentials)? {
        (Viewer::Instructor, _) => {
            let secret = credentials.player.as_deref().filter(|it| !it.trim().is_empty());
            let person = secret.and_then(|secret| lab.person(secret, credentials.address).ok());
            (person.map_or(Viewer::Anyone, |person| Viewer::Player(person.id)), None)
        }
        other => other,
    };
    if let Some(refusal) = stale {
        tokio::time::sleep(refusal.delay).await;
    }
    Ok(viewer)
}

pub async fn public_list(State(lab): Shared, credentials: Credentials) -> Reply {
    let viewer = onlooker(&lab, &credentials).await?;
    blocking(&lab, move |lab| reply(lab.list_contests(&viewer, None)?)).await
}

pub async fn public_show(
    State(lab): Shared,
    credentials: Credentials,
    Path(id): Path<String>,
) -> Reply {
    let viewer = onlooker(&lab, &credentials).await?;
    blocking(&lab, move |lab| reply(lab.show_contest(&viewer, &id)?)).await
}

/// The contest that is on the wall, or null.
pub async fn on_wall(State(lab): Shared, credentials: Credentials) -> Reply {
    lab.pass_gate(&credentials)?;
    blocking(&lab, |lab| {
        let id = lab.store.directory().settings.wall_contest.clone();
        reply(id.and_then(|id| lab.show_contest(&Viewer::Anyone, &id).ok()))
    })
    .await
}

pub async fn list(State(lab): Shared, Query(wanted): Query<InClass>) -> Reply {
    blocking(&lab, move |lab| {
        reply(lab.list_contests(&Viewer::Instructor, wanted.class.as_deref())?)
    })
    .await
}

fn shown(lab: &Lab, id: &str) -> Reply {
    reply(lab.show_contest(&Viewer::Instructor, id)?)
}

pub async fn create(State(lab): Shared, Form(proposal): Form<Proposal>) -> Reply {
    blocking(&lab, move |lab| shown(lab, &lab.create_contest(&proposal)?)).await
}

pub async fn show(State(lab): Shared, Path(id): Path<String>) -> Reply {
    blocking(&lab, move |lab| shown(lab, &id)).await
}

pub async fn amend(
    State(lab): Shared,
    Path(id): Path<String>,
    Form(new): Form<Amendment>,
) -> Reply {
    blocking(&lab, move |lab| lab.amend_contest(&id, &new).and_then(|()| shown(lab, &id))).await
}

pub async fn remove(State(lab): Shared, Path(id): Path<String>) -> Reply {
    blocking(&lab, move |lab| lab.remove_contest(&id).map(|()| done())).await
}

pub async fn control(State(lab): Shared, Path((id, action)): Path<(String, String)>) -> Reply {
    blocking(&lab, move |lab| {
        match action.as_str() {
            "start" => lab.start_contest(&id)?,
            "end" => lab.end_contest(&id)?,
            "copy" => return shown(lab, &lab.copy_contest(&id)?),
            _ => return Err(Problem::not_found("no-such-route", "route")),
        }
        shown(lab, &id)
    })
    .await
}

pub async fn export(State(lab): Shared, Path(id): Path<String>) -> Result<Response, Problem> {
    blocking(&lab, move |lab| Ok(download("contest.csv", lab.export_contest(&id)?))).await
}

pub async fn rerun(State(lab): Shared, Path((id, player)): Path<(String, String)>) -> Reply {
    blocking(&lab, move |lab| lab.grant_rerun(&id, &player).and_then(|()| shown(lab, &id))).await
}

pub async fn withdraw(State(lab): Shared, Path((id, place)): Path<(String, usize)>) -> Reply {
    blocking(&lab, move |lab| lab.withdraw_entrant(&id, place).and_then(|()| shown(lab, &id))).await
}

#[derive(Deserialize)]
pub struct Award {
    /// By place in the seeding.
    winner: usize,
}

pub async fn award(
    State(lab): Shared,
    Path((id, bout)): Path<(String, usize)>,
    Form(Award { winner }): Form<Award>,
) -> Reply {
    blocking(&lab, move |lab| lab.award_bout(&id, bout, winner).and_then(|()| shown(lab, &id)))
        .await
}
