//! The instructor's control of classes, rosters and players.

use axum::{
    body::Body,
    extract::{Path, Query, State},
    response::Response,
};
use labcade_shared::message::MAX_NAME_CHARS;
use serde_json::{Value, json};

use super::{
    Reply, Shared,
    admin::REMOVED,
    blocking, done, download,
    extract::{Form, InClass, Named, line_of_text, receive},
    reply,
};
use crate::{
    lab::{
        Lab, Problem, identity::short_name, links::qr_svg, results::spreadsheet,
        roster::MAX_ROSTER_BYTES,
    },
    store::{Change, Student},
};

const MAX_CLASS_NAME_CHARS: usize = 80;

fn class_name(named: &Named) -> Result<String, Problem> {
    let name = line_of_text(&named.name, "the name", MAX_CLASS_NAME_CHARS)?;
    name.ok_or_else(|| Problem::invalid("a class needs a name"))
}

pub async fn list(State(lab): Shared) -> Reply {
    reply(lab.class_list())
}

impl Lab {
    pub(super) fn class_list(&self) -> Vec<Value> {
        let directory = self.store.directory();
        let enrolled = || directory.players.values().filter(|player| player.position.is_some());
        let classes = directory.classes.iter().map(|class| {
            let mut row = json!(class);
            row["current"] = (class.id == directory.settings.class).into();
            row["students"] = enrolled().filter(|player| player.class == class.id).count().into();
            row
        });
        classes.collect()
    }

    /// The students of a class's latest roster, in its order.
    fn enrolled(&self, class: Option<&str>) -> Result<Vec<Student>, Problem> {
        let players = self.store.players_of(&self.active_class(class)?.id)?.into_iter();
        let students = players.filter(|player| player.position.is_some()).filter_map(|player| {
            Some(Student {
                id: player.id,
                name: player.name,
                student_id: player.student_id,
                code: player.code?,
            })
        });
        Ok(students.collect())
    }
}

pub async fn add(State(lab): Shared, Form(named): Form<Named>) -> Reply {
    blocking(&lab, move |lab| reply(lab.add_class(class_name(&named)?)?)).await
}

pub async fn rename_class(
    State(lab): Shared,
    Path(id): Path<String>,
    Form(named): Form<Named>,
) -> Reply {
    blocking(&lab, move |lab| {
        lab.store
            .commit(Change::Class { id: lab.class(Some(&id))?.id, name: class_name(&named)? })?;
        Ok(done())
    })
    .await
}

pub async fn control_class(
    State(lab): Shared,
    Path((id, action)): Path<(String, String)>,
) -> Reply {
    let act = move |lab: &Lab| {
        match action.as_str() {
            "archive" => return lab.archive(&id),
            "teach" => lab.set("class", lab.active_class(Some(&id))?.id)?,
            "restore" => lab
                .store
                .commit(Change::Archive { class: lab.class(Some(&id))?.id, archived: false })?,
            _ => return Err(Problem::not_found("no-such-route", "route")),
        }
        Ok(Vec::new())
    };
    for revoked in blocking(&lab, act).await? {
        lab.rooms.kick(&revoked, "your class has ended").await;
    }
    Ok(done())
}

pub async fn import_roster(State(lab): Shared, Query(wanted): Query<InClass>, body: Body) -> Reply {
    let file = receive(body, MAX_ROSTER_BYTES, "8 MiB").await?;
    blocking(&lab, move |lab| reply(lab.import_roster(wanted.class.as_deref(), &file)?)).await
}

pub async fn roster(State(lab): Shared, Query(wanted): Query<InClass>) -> Reply {
    blocking(&lab, move |lab| reply(lab.enrolled(wanted.class.as_deref())?)).await
}

pub async fn roster_csv(
    State(lab): Shared,
    Query(wanted): Query<InClass>,
) -> Result<Response, Problem> {
    blocking(&lab, move |lab| {
        let students = lab.enrolled(wanted.class.as_deref())?.into_iter();
        let rows = students.map(|student| [student.name, student.student_id, student.code]);
        Ok(download("codes.csv", spreadsheet(["name", "student_id", "code"], rows)?))
    })
    .await
}

/// The roster, each student with the QR code of a link that signs them in.
pub async fn slips(State(lab): Shared, Query(wanted): Query<InClass>) -> Reply {
    blocking(&lab, move |lab| {
        let lobby = lab.join_link();
        let joint = if lobby.contains('#') { '&' } else { '#' };
        let slips = lab.enrolled(wanted.class.as_deref())?.into_iter().map(|student| {
            let link = format!("{lobby}{joint}player={}", student.code);
            let mut slip = json!(student);
            slip["qr"] = json!(qr_svg(&link));
            slip["link"] = link.into();
            slip
        });
        reply(slips.collect::<Vec<_>>())
    })
    .await
}

/// An empty name gives a player their own back.
pub async fn rename(State(lab): Shared, Path(id): Path<String>, Form(named): Form<Named>) -> Reply {
    let alias = line_of_text(&named.name, "the name", MAX_NAME_CHARS)?;
    let store = move |lab: &Lab| {
        let player = lab.player(&id)?;
        lab.store.commit(Change::Rename { player: id, alias: alias.clone() })?;
        Ok((player.id, alias.unwrap_or_else(|| short_name(&player.name))))
    };
    let (id, name) = blocking(&lab, store).await?;
    lab.rooms.rename(&id, &name).await;
    reply(json!({ "name": name }))
}

pub async fn control_player(
    State(lab): Shared,
    Path((id, action)): Path<(String, String)>,
) -> Reply {
    let (barred, reason) = match action.as_str() {
        "remove" => (None, Some(REMOVED)),
        "bar" => (Some(true), Some("the instructor has barred you")),
        "unbar" => (Some(false), None),
        _ => return Err(Problem::not_found("no-such-route", "route")),
    };
    if let Some(barred) = barred {
        let id = id.clone();
        let store = move |lab: &Lab| {
            Ok(lab.store.commit(Change::Bar { player: lab.player(&id)?.id, barred })?)
        };
        blocking(&lab, store).await?;
    }
    let removed = match reason {
        Some(reason) => lab.rooms.kick(&id, reason).await,
        None => 0,
    };
    reply(json!({ "removed": removed }))
}

pub async fn erase(State(lab): Shared, Path(id): Path<String>) -> Reply {
    let player = id.clone();
    let replays = blocking(&lab, move |lab| lab.erase(&player)).await?;
    lab.rooms.kick(&id, REMOVED).await;
    lab.rooms.own().forget(&id).await;
    reply(json!({ "replays": replays }))
}
