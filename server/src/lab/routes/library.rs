//! The instructor's view of packs: what is on offer, and what students have sent in.

use axum::{
    body::Body,
    extract::{Path, Query, State},
    response::Response,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    Reply, Shared, blocking, done, download,
    extract::{self, Form, InClass},
    packs::{Sent, Which, take_upload},
    reply,
};
use crate::{
    lab::{
        Problem,
        packs::{Answer, Destination, same_name, tidy_pack_name},
    },
    store::Change,
};

pub async fn upload(
    State(lab): Shared,
    Path((game, name)): Path<(String, String)>,
    Query(sent): Query<Sent>,
    body: Body,
) -> Result<Answer, Problem> {
    let to = Destination { owner: None, game: extract::game(&game)?, name: tidy_pack_name(&name)? };
    take_upload(lab, to, sent.file, body).await
}

pub async fn list(State(lab): Shared, Query(wanted): Query<InClass>) -> Reply {
    blocking(&lab, move |lab| {
        let class = lab.class(wanted.class.as_deref())?.id;
        let mut listed = Vec::new();
        for pack in lab.store.directory().packs.iter().filter(|pack| pack.class == class) {
            let author =
                pack.owner.as_ref().map(|owner| lab.store.player(owner)).transpose()?.flatten();
            let mut row = json!(pack);
            row["author"] = json!(author.as_ref().map(|author| author.shown_name()));
            row["student_id"] = json!(author.map(|author| author.student_id));
            listed.push(row);
        }
        reply(listed)
    })
    .await
}

#[derive(Deserialize)]
pub struct Everyones {
    class: Option<String>,
    /// `all`, or else only the latest.
    versions: Option<String>,
}

pub async fn zip(State(lab): Shared, Query(wanted): Query<Everyones>) -> Result<Response, Problem> {
    blocking(&lab, move |lab| {
        let class = lab.class(wanted.class.as_deref())?.id;
        Ok(download(
            "packs.zip",
            lab.zip_of_class(&class, wanted.versions.as_deref() == Some("all"))?,
        ))
    })
    .await
}

pub async fn approve(
    State(lab): Shared,
    Path(id): Path<String>,
    Form(which): Form<Which>,
) -> Reply {
    blocking(&lab, move |lab| reply(json!({ "name": lab.approve(&id, which.version)? }))).await
}

pub async fn withdraw(State(lab): Shared, Path(id): Path<String>) -> Reply {
    blocking(&lab, move |lab| {
        lab.store
            .directory()
            .pack(&id)
            .ok_or_else(|| Problem::not_found("no-such-pack", "pack"))?;
        lab.store.commit(Change::Approve { pack: id, offer: None })?;
        Ok(done())
    })
    .await
}

/// Every game with every pack that could be on offer to all, and whether each is.
pub async fn offers(State(lab): Shared) -> Reply {
    blocking(&lab, |lab| {
        let directory = lab.store.directory();
        let is_offered = |key: &str| !directory.settings.withheld.iter().any(|it| same_name(it, key));
        let games = lab.catalog.listings().into_iter().map(|mut game| {
            let uploads = directory.packs.iter().filter(|pack| pack.game == game.id && !pack.fighter && directory.is_active(&pack.class));
            for name in uploads.filter_map(|pack| pack.public_name.as_ref()) {
                if !game.packs.iter().any(|known| same_name(known, name)) {
                    game.packs.push(name.clone());
                }
            }
            let pack = |name| json!({ "name": name, "offered": is_offered(&format!("{}/{name}", game.id)) });
            json!({
                "id": game.id,
                "title": game.title,
                "offered": is_offered(&game.id),
                "packs": game.packs.iter().map(pack).collect::<Vec<_>>(),
                "problems": game.problems,
            })
        });
        reply(games.collect::<Vec<_>>())
    })
    .await
}

#[derive(Deserialize)]
pub struct Offer {
    game: String,
    /// Without one, the whole game.
    pack: Option<String>,
    offered: bool,
}

pub async fn change_offer(State(lab): Shared, Form(offer): Form<Offer>) -> Reply {
    let game = extract::game(&offer.game)?.info().id;
    let key = offer.pack.map_or_else(|| game.into(), |pack| format!("{game}/{}", pack.trim()));
    blocking(&lab, move |lab| {
        let _editing = lab.edit()?;
        let mut withheld = lab.store.directory().settings.withheld.clone();
        withheld.retain(|withheld| !same_name(withheld, &key));
        withheld.extend((!offer.offered).then_some(key));
        lab.set("withheld", withheld)?;
        Ok(done())
    })
    .await
}
