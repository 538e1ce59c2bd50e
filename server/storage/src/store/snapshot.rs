//! The small part of the store that is kept in memory, so that joining never waits for a disk.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rusqlite::{Connection, Result, Row};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    DEFAULT_CLASS, INSTRUCTOR_ID, MatchTag,
    contests::{self, Contest, Entrant, Rules},
    coursework::CourseSnapshot,
    queries::{from_json, rows},
};

/// The settings, classes, players, uploads and contests, as of the latest change.
#[derive(Debug, Default)]
pub struct StoreSnapshot {
    /// What the instructor has chosen.
    pub settings: Settings,
    /// Every class, oldest first.
    pub classes: Vec<Class>,
    /// Every student, and the guests who were renamed or barred, by id.
    pub players: BTreeMap<String, Player>,
    /// Every uploaded pack and fighter, oldest first.
    pub packs: Vec<StoredPack>,
    /// Every contest, oldest first.
    pub contests: Vec<Contest>,
    /// When each erased player was erased.
    pub erasures: BTreeMap<String, u64>,
    /// Whether the instructor has paused every room.
    pub all_paused: bool,
    /// What the instructor has decided about students' own games.
    pub hosting: HostingSettings,
    /// The hand-ins and the staff.
    pub course: CourseSnapshot,
    /// When each contest was last changed, by its id.
    pub contests_saved_at: HashMap<String, u64>,
    /// The ids of the students' versions that were approved, and have not been withdrawn since.
    approved_versions: HashSet<String>,
    /// The deleted versions that a contest uses, by id.
    removed_versions: HashMap<String, RemovedVersion>,
    /// Players' ids by a hash of their code, so that a look-up's time tells nothing of a code.
    codes: HashMap<[u8; 32], String>,
    /// For each version's id, the index of its pack in `packs` and its own index in that pack.
    versions: HashMap<String, (usize, usize)>,
}

#[derive(Debug)]
struct RemovedVersion {
    owner: Option<String>,
    name: String,
    fighter: bool,
}

/// The name and the author of a pack or fighter.
#[derive(Clone, Copy, Debug)]
pub struct Credit<'a> {
    /// The name that the author gave it.
    pub name: &'a str,
    /// The author's id, or `None` for the instructor.
    pub owner: Option<&'a str>,
    /// Whether it is a fighter rather than a pack of levels.
    pub fighter: bool,
}

/// The name of the setting that holds [`StoreSnapshot::all_paused`].
pub const ALL_PAUSED: &str = "all_paused";

/// What the instructor has chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The id of the class that is being taught.
    pub class: String,
    /// The code that `--lab` uses unless one is given.
    pub lab_code: Option<String>,
    /// Whether someone without a personal code may play.
    pub guests: bool,
    /// Whether the wall and the public leaderboards leave names out.
    pub hide_names: bool,
    /// The games and packs that are not on offer, each as `GAME` or `GAME/PACK`.
    pub withheld: BTreeSet<String>,
    /// The id of the contest that the wall shows.
    pub wall_contest: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            class: DEFAULT_CLASS.into(),
            lab_code: None,
            guests: true,
            hide_names: false,
            withheld: BTreeSet::new(),
            wall_contest: None,
        }
    }
}

/// What the instructor has decided about the games that students host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct HostingSettings {
    /// Whether students are kept from hosting.
    pub hosting_off: bool,
    /// The [runs](super::HostedProgram::run) that the lobby and the wall show.
    pub listed_programs: BTreeSet<String>,
}

/// A group of students, with their results and packs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Class {
    /// The class's id.
    pub id: String,
    /// The class's name.
    pub name: String,
    /// Whether the class has ended, which revokes its personal codes.
    pub archived: bool,
}

/// A student or a guest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    /// The player's id, which is no secret.
    pub id: String,
    /// The id of the player's class.
    pub class: String,
    /// The name on the roster, or the name that a guest chose.
    pub name: String,
    /// The name that the instructor gave the player, which overrides `name`.
    pub alias: Option<String>,
    /// The school's id for the student, or empty.
    pub student_id: String,
    /// The student's personal code. A guest has none.
    pub code: Option<String>,
    /// The student's position in the latest roster, if that roster lists the student.
    pub position: Option<u32>,
    /// Whether the instructor has barred the player.
    pub barred: bool,
    /// When the player last signed in or played. A [`StoreSnapshot`] does not keep this up to date.
    pub seen_at: Option<u64>,
}

impl Player {
    pub(super) const SELECT: &str =
        "SELECT id, class, name, alias, student_id, code, position, barred, seen_at FROM players";

    /// Returns the name that everyone sees.
    pub fn shown_name(&self) -> &str {
        self.alias.as_deref().unwrap_or(&self.name)
    }

    pub(super) fn from_row(row: &Row<'_>) -> Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            class: row.get(1)?,
            name: row.get(2)?,
            alias: row.get(3)?,
            student_id: row.get(4)?,
            code: row.get(5)?,
            position: row.get(6)?,
            barred: row.get(7)?,
            seen_at: row.get(8)?,
        })
    }
}

/// An uploaded pack or fighter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StoredPack {
    /// The pack's id.
    pub id: String,
    /// The id of the class that the pack belongs to.
    pub class: String,
    /// The author's id, or `None` for the instructor.
    pub owner: Option<String>,
    /// The game's id.
    pub game: String,
    /// The name that the author gave the pack.
    pub name: String,
    /// Whether the upload is a fighter rather than a pack of levels.
    pub fighter: bool,
    /// The number of the version that everyone may play.
    pub approved: Option<u32>,
    /// The name under which everyone sees the approved version.
    pub public_name: Option<String>,
    /// The versions, oldest first.
    pub versions: Vec<Version>,
}

impl StoredPack {
    /// Finds the version with this number, or the latest if no number is given.
    pub fn version(&self, number: Option<u32>) -> Option<&Version> {
        self.versions.iter().rfind(|version| number.is_none_or(|number| version.number == number))
    }
}

/// One upload of a pack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Version {
    /// The version's id.
    pub id: String,
    /// The version's number, from 1.
    pub number: u32,
    /// How many bytes the version added to the store.
    pub bytes: u64,
    /// When the version was uploaded, in seconds since 1970.
    pub created_at: u64,
}

impl StoreSnapshot {
    /// Finds the class with this id.
    pub fn class(&self, id: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.id == id)
    }

    /// Returns true if the class exists and is not archived, so that its codes and packs work.
    pub fn is_active(&self, class: &str) -> bool {
        self.class(class).is_some_and(|class| !class.archived)
    }

    /// Finds the student whose code is exactly this.
    pub fn student_with_code(&self, code: &str) -> Option<&Player> {
        self.players.get(self.codes.get(&hash(code))?)
    }

    /// Finds the contest with this id, ignoring letter case and surrounding spaces.
    pub fn contest(&self, id: &str) -> Option<&Contest> {
        self.contests.iter().find(|contest| contest.id.eq_ignore_ascii_case(id.trim()))
    }

    /// Finds the pack with this id.
    pub fn pack(&self, id: &str) -> Option<&StoredPack> {
        self.packs.iter().find(|pack| pack.id == id)
    }

    /// Finds the version with this id, and its pack.
    pub fn version(&self, id: &str) -> Option<(&StoredPack, &Version)> {
        let &(pack, version) = self.versions.get(id)?;
        let pack = self.packs.get(pack)?;
        Some((pack, pack.versions.get(version)?))
    }

    /// Returns true if the instructor has approved this version, and has not withdrawn it.
    pub fn is_approved(&self, version: &str) -> bool {
        self.approved_versions.contains(version)
    }

    /// Finds a version's name and author. A deleted version, or a handed-in program, is found only
    /// if a contest uses it.
    pub fn credit(&self, version: &str) -> Option<Credit<'_>> {
        if let Some(program) = self.course.handed_in.get(version) {
            let owner = Some(program.player.as_str()).filter(|it| *it != INSTRUCTOR_ID);
            return Some(Credit { name: program.stem(), owner, fighter: true });
        }
        let (name, owner, fighter) = match self.version(version) {
            Some((pack, _)) => (&pack.name, &pack.owner, pack.fighter),
            None => {
                self.removed_versions.get(version).map(|it| (&it.name, &it.owner, it.fighter))?
            }
        };
        Some(Credit { name, owner: owner.as_deref(), fighter })
    }

    pub(super) fn load(db: &Connection) -> Result<Self> {
        let sql = "SELECT json_group_object(name, json(value)) FROM settings";
        let settings: String = db.query_row(sql, [], |row| row.get(0))?;
        let all_paused = from_json::<serde_json::Value>(&settings)?[ALL_PAUSED] == true;
        let (hosting, settings) = (from_json(&settings)?, from_json(&settings)?);
        let classes =
            rows(db, "SELECT id, name, archived FROM classes ORDER BY rowid", [], |row| {
                let (id, name, archived) = row.try_into()?;
                Ok(Class { id, name, archived })
            })?;
        let sql = format!(
            "{} INDEXED BY players_in_memory WHERE code NOT NULL OR alias NOT NULL OR barred",
            Player::SELECT
        );
        let players = rows(db, &sql, [], Player::from_row)?;
        let codes = players
            .iter()
            .filter_map(|player| Some((hash(player.code.as_ref()?), player.id.clone())))
            .collect();
        let players = players.into_iter().map(|player| (player.id.clone(), player)).collect();
        let packs = load_packs(db)?;
        let mut versions = HashMap::new();
        for (pack_index, pack) in packs.iter().enumerate() {
            let indexed = pack.versions.iter().enumerate();
            versions.extend(indexed.map(|(index, it)| (it.id.clone(), (pack_index, index))));
        }
        let erasures = rows(db, "SELECT player, at FROM erasures", [], |row| row.try_into())?;
        let erasures = erasures.into_iter().collect();
        let contests = contests::load(db)?;
        let sql = "SELECT id, saved_at FROM contests WHERE saved_at NOT NULL";
        let contests_saved_at = rows(db, sql, [], |row| row.try_into())?.into_iter().collect();
        let sql = "SELECT id FROM versions WHERE approved";
        let approved_versions = rows(db, sql, [], |row| row.get(0))?.into_iter().collect();
        let used = versions_used_by(&contests);
        let removed_versions = load_removed_versions(db, &used)?;
        Ok(Self {
            settings,
            classes,
            players,
            packs,
            contests,
            erasures,
            all_paused,
            hosting,
            course: CourseSnapshot::load(db, &used)?,
            contests_saved_at,
            approved_versions,
            removed_versions,
            codes,
            versions,
        })
    }
}

fn hash(code: &str) -> [u8; 32] {
    Sha256::digest(code).into()
}

fn versions_used_by(contests: &[Contest]) -> Vec<String> {
    let mut used = Vec::new();
    for contest in contests {
        used.extend(MatchTag::parse(contest.tag.as_deref()).uploads);
        if let Rules::Tournament(tournament) = &contest.rules {
            used.extend(tournament.entrants.iter().filter_map(|entrant| match entrant {
                Entrant::Fighter(version) => Some(version.clone()),
                Entrant::Player(_) | Entrant::Bot(_) => None,
            }));
        }
    }
    used
}

fn load_removed_versions(
    db: &Connection,
    used: &[String],
) -> Result<HashMap<String, RemovedVersion>> {
    let sql = "SELECT id, owner, name, fighter FROM removed_versions
               WHERE id IN (SELECT value FROM json_each(?1))";
    let removed = rows(db, sql, [serde_json::json!(used).to_string()], |row| {
        let (id, owner, name, fighter) = row.try_into()?;
        Ok((id, RemovedVersion { owner, name, fighter }))
    })?;
    Ok(removed.into_iter().collect())
}

fn load_packs(db: &Connection) -> Result<Vec<StoredPack>> {
    let sql = "SELECT id, class, owner, game, name, fighter, approved, public_name
               FROM packs ORDER BY rowid";
    rows(db, sql, [], |row| {
        let (id, class, owner, game, name, fighter, approved, public_name) = row.try_into()?;
        let sql = "SELECT id, number, bytes, created_at FROM versions WHERE pack = ?1
                   ORDER BY number";
        let versions = rows(db, sql, [&id], |row| {
            let (id, number, bytes, created_at) = row.try_into()?;
            Ok(Version { id, number, bytes, created_at })
        })?;
        Ok(StoredPack { id, class, owner, game, name, fighter, approved, public_name, versions })
    })
}
