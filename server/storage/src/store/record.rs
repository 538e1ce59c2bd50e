//! Everything that can change in the store. Times are seconds since 1970.

use labcade_game_api::play::Save;
use labcade_match::FinishedMatch;
use serde::{Deserialize, Serialize};

use super::{contests::Contest, coursework::CourseRecord};

/// A record of either kind. The store applies both kinds in one order.
#[derive(Clone, Debug)]
pub enum AnyRecord {
    /// A change to the lab's people, packs, contests or results.
    Lab(Box<Record>),
    /// A change to coursework.
    Course(Box<CourseRecord>),
}

impl AnyRecord {
    /// Returns the record's unique id.
    pub fn id(&self) -> &str {
        match self {
            Self::Lab(record) => &record.id,
            Self::Course(record) => &record.id,
        }
    }
}

impl From<Record> for AnyRecord {
    fn from(record: Record) -> Self {
        Self::Lab(Box::new(record))
    }
}

/// One change, with all that is needed to apply it alike on any copy of the database.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// A unique id. A record whose id has been applied before changes nothing.
    pub id: String,
    /// When the record was made.
    pub at: u64,
    /// What the record changes.
    pub change: Change,
}

/// The id of a record that no person asked for starts with this.
const AUTOMATIC: &str = "auto:";
/// The id of a record that no one waits for starts with this.
const NOTE: &str = "note:";

impl Record {
    /// Makes the record of a change that the server makes by itself. The ledger leaves it out.
    pub fn automatic(change: Change) -> Self {
        Self { id: format!("{AUTOMATIC}{}", new_id()), at: now(), change }
    }

    pub(super) fn note(change: Change) -> Self {
        match change {
            Change::Seen { .. } => Self { id: format!("{NOTE}{}", new_id()), at: now(), change },
            _ => change.into(),
        }
    }

    /// Every join notes a visit, and applying that twice does no harm, so its id is not kept.
    pub(super) fn is_note(&self) -> bool {
        self.id.starts_with(NOTE)
    }

    pub(super) fn is_automatic(&self) -> bool {
        self.id.starts_with(AUTOMATIC)
    }
}

impl From<Change> for Record {
    fn from(change: Change) -> Self {
        let id = match &change {
            // A match may end a second time after a crash, and only its first result is kept.
            Change::Match(finished) => format!("match:{}", finished.facts.id),
            _ => new_id(),
        };
        Self { id, at: now(), change }
    }
}

/// Returns a new random id. An id is not a secret.
pub fn new_id() -> String {
    format!("{:024x}", rand::random::<u128>() >> 32)
}

/// Returns the current time in seconds since 1970.
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

/// The kinds of change. Released programs match on all of these, so a new kind belongs in
/// [`CourseChange`](super::coursework::CourseChange).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each kind's line explains its fields")]
pub enum Change {
    /// A match ended.
    Match(FinishedMatch),
    /// A player saved; an earlier save of that name is replaced.
    Save { player: String, game: String, pack: String, save: Save },
    /// Sets fields of [`Settings`](super::Settings), each given by its name and its JSON text.
    Settings(Vec<(String, String)>),
    /// Makes a class, or renames it.
    Class { id: String, name: String },
    /// Archives a class, which revokes its codes, or brings it back.
    Archive { class: String, archived: bool },
    /// Replaces a class's roster. Students who are left out keep their data.
    Roster { class: String, students: Vec<Student> },
    /// A player signed in. A guest's name becomes `name`.
    Seen { player: String, name: String },
    /// The instructor renames a player. With no alias, the player's own name is shown again.
    Rename { player: String, alias: Option<String> },
    /// Bars a player, or lifts the bar.
    Bar { player: String, barred: bool },
    /// Removes a player with their results, saves and packs.
    Erase { player: String },
    /// Adds a version to a pack or fighter, creating the pack if it is new.
    Upload(Upload),
    /// Offers the version with this number to everyone, under this name. `None` withdraws the offer.
    Approve { pack: String, offer: Option<(u32, String)> },
    /// Removes a pack with all its versions. Its results stay.
    RemovePack { pack: String },
    /// Makes a contest, with the path and bytes of each file of its pack.
    AddContest {
        contest: Box<Contest>,
        #[serde(with = "as_base64")]
        files: Vec<(String, Vec<u8>)>,
    },
    /// Replaces the stored contest that has the same id.
    Contest(Box<Contest>),
    /// Removes a contest. Its matches stay among the results.
    RemoveContest { id: String },
}

impl Change {
    /// Returns the change that sets one field of [`Settings`](super::Settings).
    pub fn setting(name: &str, value: impl Serialize) -> Self {
        Self::Settings(vec![(name.into(), serde_json::json!(value).to_string())])
    }
}

/// A row of a roster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Student {
    /// The student's id as a player.
    pub id: String,
    /// The student's name.
    pub name: String,
    /// The school's id for the student, or empty.
    pub student_id: String,
    /// The student's personal code.
    pub code: String,
}

/// A new version of a pack or fighter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    /// The pack's id.
    pub pack: String,
    /// The version's id.
    pub version: String,
    /// The id of the class that the pack belongs to.
    pub class: String,
    /// The author's id, or `None` for the instructor, whose uploads are on offer at once.
    pub owner: Option<String>,
    /// The game's id.
    pub game: String,
    /// The name that the author gave the pack.
    pub name: String,
    /// Whether the upload is a fighter rather than a pack of levels.
    pub fighter: bool,
    /// The file's name, if a single file was uploaded rather than a zip.
    pub entry: Option<String>,
    /// Each file's path and bytes.
    #[serde(with = "as_base64")]
    pub files: Vec<(String, Vec<u8>)>,
}

/// Writes files' bytes as base64, since JSON's list of numbers would be three times as long.
pub(super) mod as_base64 {
    use base64::{Engine, engine::general_purpose::STANDARD};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    type File = (String, Vec<u8>);

    pub fn serialize<S: Serializer>(files: &[File], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(files.iter().map(|(path, bytes)| (path, STANDARD.encode(bytes))))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<File>, D::Error> {
        let files = Vec::<(String, String)>::deserialize(from)?.into_iter();
        let decode = |(path, text)| Ok((path, STANDARD.decode(text).map_err(D::Error::custom)?));
        files.map(decode).collect()
    }
}
