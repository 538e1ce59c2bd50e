//! What the lobby and the wall ask: the lab, the player, the games, the rooms and the leaderboards.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Query, State},
    http::header,
    response::{IntoResponse, Response},
};
use labcade_games::find_game;
use labcade_lab::{
    LabError, LabInfo,
    accounts::SignedIn,
    leaderboards::{Leaderboard, LeaderboardQuery, OwnStanding},
    links::qr_svg,
    lists::{ListedRoom, OpenRooms},
    packs::Authors,
    text::normalize_field,
};
use labcade_match::Refusal;
use labcade_shared::message::{ErrorCode, GameListing, MAX_NAME_CHARS};
use serde::{Deserialize, Serialize};

use super::{
    Answer, ApiError, LabState, answer,
    extract::{AnyViewer, Caller, Form, NameForm, after_delay},
};

/// The player who has signed in.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Me {
    /// The name that games show.
    name: String,
    /// Whether the player has no personal code.
    guest: bool,
    /// The secret to send as `X-Player` from now on.
    player: String,
}

impl From<SignedIn> for Me {
    fn from(SignedIn { admitted, is_guest }: SignedIn) -> Self {
        Self { name: admitted.identity.name, guest: is_guest, player: admitted.secret }
    }
}

/// A row of `/api/games`: a game that is on offer, and what it can do.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GameEntry {
    /// The game, with the packs and fighters that the viewer may play.
    #[serde(flatten)]
    listing: GameListing,
    /// Who made those packs and fighters.
    #[serde(flatten)]
    authors: Authors,
    /// Whether the game can be played in tournaments.
    duels: bool,
    /// Whether players can save their progress.
    saves: bool,
    /// The extension of a fighter's file, without a dot, or null if the game takes no fighters.
    fighter_extension: Option<&'static str>,
    /// The extensions, without a dot, of the files that are each a pack of one level.
    level_extensions: &'static [&'static str],
}

impl From<(GameListing, Authors)> for GameEntry {
    fn from((listing, authors): (GameListing, Authors)) -> Self {
        let capabilities =
            find_game(&listing.id).map(|game| game.capabilities()).unwrap_or_default();
        Self {
            listing,
            authors,
            duels: capabilities.duel_options.is_some(),
            saves: capabilities.saves,
            fighter_extension: capabilities.fighter_extension,
            level_extensions: capabilities.level_extensions,
        }
    }
}

#[derive(Deserialize)]
pub struct RoomsQuery {
    #[serde(default)]
    fair: bool,
}

#[derive(Deserialize)]
pub struct StandingQuery {
    #[serde(default)]
    r#match: String,
}

pub async fn lab_info(State(lab): LabState, Caller(credentials): Caller) -> Answer<LabInfo> {
    lab.links.record_visitor(credentials.address);
    lab.accounts.check_lab_code(&credentials)?;
    Ok(Json(lab.info()))
}

/// Answers with the QR code of the link to the lobby.
pub async fn qr_code(
    State(lab): LabState,
    Caller(credentials): Caller,
) -> Result<Response, ApiError> {
    lab.accounts.check_lab_code(&credentials)?;
    let svg = qr_svg(&lab.links.lobby_link())
        .ok_or_else(|| LabError::conflict("the link is too long for a QR code"))?;
    Ok(([(header::CONTENT_TYPE, "image/svg+xml")], svg).into_response())
}

/// Says who holds the secret in `X-Player`.
pub async fn me(State(lab): LabState, Caller(credentials): Caller) -> Answer<Me> {
    if credentials.player.is_none() {
        lab.accounts.check_lab_code(&credentials)?;
        return Err(Refusal::new(ErrorCode::BadCode, "this needs the header X-Player").into());
    }
    answer(&lab, move |lab| Ok(lab.accounts.sign_in(&credentials, None)?.into())).await
}

/// Signs a player in under a name, as a new guest if the request has no secret.
pub async fn sign_in(
    State(lab): LabState,
    Caller(credentials): Caller,
    Form(form): Form<NameForm>,
) -> Answer<Me> {
    lab.accounts.check_lab_code(&credentials)?;
    let name = normalize_field(&form.name, "the name", MAX_NAME_CHARS)?;
    answer(&lab, move |lab| {
        let signed_in = lab.accounts.sign_in(&credentials, name.as_deref())?;
        // A join that follows may leave the name out.
        lab.flush();
        Ok(signed_in.into())
    })
    .await
}

pub async fn games(State(lab): LabState, AnyViewer(viewer): AnyViewer) -> Answer<Vec<GameEntry>> {
    answer(&lab, move |lab| Ok(lab.offers.listings(&viewer).into_iter().map(Into::into).collect()))
        .await
}

/// Subscribers share one recent list of the open rooms, which comes with their requests.
pub async fn rooms(
    State(lab): LabState,
    AnyViewer(viewer): AnyViewer,
    Query(query): Query<RoomsQuery>,
    shared: Option<Extension<Arc<OpenRooms>>>,
) -> Answer<Vec<ListedRoom>> {
    let rooms = match shared {
        Some(Extension(rooms)) => rooms,
        None => Arc::new(OpenRooms::new(lab.rooms.listings().await)),
    };
    answer(&lab, move |lab| lab.lists.rooms(&viewer, &rooms, query.fair)).await
}

pub async fn leaderboards(
    State(lab): LabState,
    Caller(credentials): Caller,
    Query(query): Query<LeaderboardQuery>,
) -> Answer<Vec<Leaderboard>> {
    let viewer = after_delay(lab.accounts.identify(&credentials)?).await;
    answer(&lab, move |lab| lab.leaderboards.list(&viewer, &query)).await
}

/// Answers with the caller's place on the leaderboard of one of their matches, or with null.
pub async fn standing(
    State(lab): LabState,
    Caller(credentials): Caller,
    Query(query): Query<StandingQuery>,
) -> Answer<Option<OwnStanding>> {
    let viewer = after_delay(lab.accounts.identify_as_student(&credentials)?).await;
    answer(&lab, move |lab| lab.leaderboards.standing(&viewer, &query.r#match)).await
}
