//! Running a teaching lab: accounts, classes, students' packs, contests, coursework and results.
//!
//! [`Lab`] is a set of parts with one job each. The engine reaches them through the
//! [`Authority`](labcade_engine::Authority) trait, and the HTTP routes call them directly. Unless
//! a method says otherwise, it may wait for the disk, so call it on a thread that may block.

pub mod accounts;
mod authority;
mod backup;
pub mod classes;
mod compat;
pub mod contests;
pub mod coursework;
pub mod drafts;
mod edit_lock;
mod error;
pub mod gradebook;
mod guesses;
pub mod hosting;
pub mod leaderboards;
pub mod ledger;
pub mod links;
pub mod lists;
pub mod matches;
mod names;
pub mod packs;
pub mod players;
pub mod results;
pub mod roster;
mod secrets;
mod spreadsheet;
pub mod staff;
pub mod text;
pub mod visibility;

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc};

use accounts::Accounts;
pub use backup::backup;
use classes::Classes;
#[allow(deprecated)]
pub use compat::Tag;
use contests::{ContestEditor, ContestEntry, Contests};
use coursework::{HandIns, HandedInGames, Jobs, Marks, Submissions, Teams};
use drafts::{DraftRuns, Drafts};
use edit_lock::EditLock;
pub use error::LabError;
use hosting::Hosting;
use leaderboards::Leaderboards;
use ledger::Ledger;
use links::Links;
use lists::Lists;
use matches::Matches;
use packs::{CheckQueue, Offers, Uploads};
use players::Players;
use results::Results;
pub use secrets::{keep_token, kept_token};
use serde::{Deserialize, Serialize};
use staff::Staff;
use visibility::Visibility;

use labcade_engine::AllRooms;
use labcade_storage::{
    catalog::Catalog,
    replays::Replays,
    store::{ALL_PAUSED, Change, Generations, Store, StoreError},
};

/// The server's flags that concern the lab.
pub struct LabConfig {
    /// The data folder.
    pub data: PathBuf,
    /// The address that the server listens on.
    pub bound: SocketAddr,
    /// The value of `--public-url`.
    pub public_url: Option<String>,
    /// Whether `--lab` was given.
    pub lab_mode: bool,
    /// The value of `--lab-code`.
    pub lab_code: Option<String>,
    /// The value of `--admin-token`.
    pub admin_token: Option<String>,
}

/// Why a lab cannot start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain them")]
pub enum OpenError {
    #[error("cannot keep the admin token in the data folder: {0}")]
    Token(#[from] io::Error),
    #[error("cannot keep the lab code: {0}")]
    Code(#[from] StoreError),
}

/// A running lab.
pub struct Lab {
    /// The lab code, the admin token and signing in.
    pub accounts: Arc<Accounts>,
    /// Who may see which room or replay.
    pub visibility: Arc<Visibility>,
    /// The rooms and replays that each viewer is shown.
    pub lists: Lists,
    /// The names in matches, and each viewer's copy of a replay.
    pub matches: Matches,
    /// What staff have done.
    pub ledger: Ledger,
    /// The addresses at which users find the server.
    pub links: Arc<Links>,
    /// Classes and their rosters.
    pub classes: Arc<Classes>,
    /// Renaming, barring and erasing players.
    pub players: Arc<Players>,
    /// Which games and packs each viewer may play.
    pub offers: Arc<Offers>,
    /// The games that students host.
    pub hosting: Hosting,
    /// Uploaded packs and fighters.
    pub uploads: Uploads,
    /// What authors have open in the editor.
    pub drafts: Drafts,
    /// Running the drafts that are programs.
    pub draft_runs: DraftRuns,
    /// The queue in which uploads wait to be checked.
    pub check_queue: CheckQueue,
    /// The editor's pictures wait here, so that no one's search holds them up.
    pub preview_queue: CheckQueue,
    /// Storing and exporting results.
    pub results: Results,
    /// Each player's best scores.
    pub leaderboards: Leaderboards,
    /// How each contest stands.
    pub contests: Arc<Contests>,
    /// Creating and changing contests.
    pub contest_editor: ContestEditor,
    /// Setting hand-ins, and reading how they stand.
    pub hand_ins: HandIns,
    /// Receiving and reading students' work.
    pub submissions: Submissions,
    /// Who hands in together.
    pub teams: Teams,
    /// Marks, comments, and students' own deadlines and speeds.
    pub marks: Marks,
    /// The handed-in games that workers host.
    pub handed_in_games: HandedInGames,
    /// The jobs that workers take.
    pub jobs: Jobs,
    /// Assistants and workers.
    pub staff: Staff,
    /// The rooms of every node.
    pub rooms: AllRooms,
    /// The finished replays.
    pub replays: Replays,
    /// The shipped packs and those under `--levels`.
    pub catalog: Arc<Catalog>,
    contest_entry: ContestEntry,
    store: Arc<Store>,
}

/// What the lobby, the wall and the dashboard show about the lab itself.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LabInfo {
    /// A link to the lobby that carries the lab code.
    pub link: String,
    /// The server's address, without the lab code.
    pub address: String,
    /// The lab code, if one is needed.
    pub code: Option<String>,
    /// The name of the class that is being taught.
    pub class: Option<String>,
    /// Whether the wall and the public leaderboards leave names out.
    pub hide_names: bool,
    /// Whether someone without a personal code may play.
    pub guests: bool,
    /// Whether students may host games of their own.
    pub hosting: bool,
    /// Whether any personal code is in force.
    pub roster: bool,
    /// The instructor's current announcement.
    pub announcement: Option<String>,
}

/// A change to the lab's settings. A field that is left out stays as it is.
#[derive(Deserialize)]
pub struct SettingsUpdate {
    guests: Option<bool>,
    hide_names: Option<bool>,
    hosting: Option<bool>,
}

impl Lab {
    /// Opens the lab, creating the admin token and the lab code if they are missing. Call it within
    /// a tokio runtime, on which it starts the task that schedules contests.
    ///
    /// # Errors
    /// Fails if a new secret cannot be stored.
    pub fn open(
        config: &LabConfig,
        store: Arc<Store>,
        catalog: Arc<Catalog>,
        rooms: AllRooms,
        replays: Replays,
    ) -> Result<Arc<Self>, OpenError> {
        let edit_lock = Arc::new(EditLock::new(&store));
        let accounts = Arc::new(Accounts::open(config, &store, &edit_lock)?);
        let links = Arc::new(Links::new(config, &accounts));
        let classes = Arc::new(Classes::new(&store, &edit_lock));
        let offers = Arc::new(Offers::new(&store, &edit_lock, &catalog));
        let contests = Arc::new(Contests::new(&store, &classes, &offers));
        let players = Arc::new(Players::new(&store, &edit_lock, &contests, &offers, &replays));
        let visibility = Arc::new(Visibility::new(&store, &contests));
        let lab = Arc::new(Self {
            matches: Matches::new(&store, &visibility, &replays),
            lists: Lists::new(&store, &visibility, &replays),
            ledger: Ledger::new(&store),
            visibility,
            uploads: Uploads::new(&store, &edit_lock, &catalog),
            drafts: Drafts::new(&store),
            draft_runs: DraftRuns::new(&store),
            hosting: Hosting::new(&store, &edit_lock),
            check_queue: CheckQueue::default(),
            preview_queue: CheckQueue::default(),
            results: Results::new(&store, &contests, &links, &replays),
            leaderboards: Leaderboards::new(&store, &classes),
            contest_editor: ContestEditor::new(&contests, &edit_lock, &players),
            contest_entry: ContestEntry::new(&contests, &rooms),
            hand_ins: HandIns::new(&store, &edit_lock, &classes),
            submissions: Submissions::new(&store),
            teams: Teams::new(&store, &edit_lock, &players),
            marks: Marks::new(&store, &edit_lock, &players, &contests),
            handed_in_games: HandedInGames::new(&store, &accounts),
            jobs: Jobs::new(&store, &accounts, &contests, &replays),
            staff: Staff::new(&store),
            accounts,
            links,
            classes,
            players,
            offers,
            contests,
            rooms,
            replays,
            catalog,
            store,
        });
        contests::start_scheduler(&lab);
        Ok(lab)
    }

    /// Describes the lab as it stands. This never blocks.
    pub fn info(&self) -> LabInfo {
        let snapshot = self.store.snapshot();
        let (settings, address) = (&snapshot.settings, self.links.address());
        let mut students = snapshot.players.values().filter(|player| player.code.is_some());
        LabInfo {
            link: self.links.lobby_link_at(&address),
            address,
            code: self.accounts.lab_code(),
            class: snapshot.class(&settings.class).map(|class| class.name.clone()),
            hide_names: settings.hide_names,
            guests: settings.guests,
            hosting: !snapshot.hosting.hosting_off,
            roster: students.any(|student| snapshot.is_active(&student.class)),
            announcement: self.rooms.announcement(),
        }
    }

    /// Returns the counters of what has changed in the store. This never blocks.
    pub fn generations(&self) -> Generations {
        self.store.generations()
    }

    /// Waits until every visit that has been noted is stored.
    pub fn flush(&self) {
        self.store.flush();
    }

    /// Returns true if every room was paused when that was last stored. This never blocks.
    pub fn is_all_paused(&self) -> bool {
        self.store.snapshot().all_paused
    }

    /// Stores whether every room is paused, so that the pause outlasts a crash.
    pub fn store_all_paused(&self, paused: bool) -> Result<(), LabError> {
        Ok(self.store.commit(Change::setting(ALL_PAUSED, paused))?)
    }

    /// Stores the settings that `update` gives.
    pub fn update_settings(&self, update: &SettingsUpdate) -> Result<(), LabError> {
        let fields = [
            ("guests", update.guests),
            ("hide_names", update.hide_names),
            ("hosting_off", update.hosting.map(|is_on| !is_on)),
        ]
        .into_iter();
        let changed = fields.filter_map(|(name, value)| Some((name.into(), value?.to_string())));
        Ok(self.store.commit(Change::Settings(changed.collect()))?)
    }
}
