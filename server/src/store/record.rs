//! Everything that can change in the store. Times are seconds since 1970.

use labcade_games::play::Save;
use serde::{Deserialize, Serialize};

use super::contests::Contest;
use crate::authority::FinishedMatch;

/// One change, with all that is needed to apply it alike on any copy of the database.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Unique. A record whose id has been seen changes nothing.
    pub id: String,
    /// When it was made.
    pub at: u64,
    /// What it changes.
    pub change: Change,
}

impl From<Change> for Record {
    fn from(change: Change) -> Self {
        let id = match &change {
            // A match may end again after a crash; its first end holds.
            Change::Match(finished) => format!("match:{}", finished.facts.id),
            _ => new_id(),
        };
        Self { id, at: now(), change }
    }
}

/// An id that nothing else has. It is no secret.
pub fn new_id() -> String {
    format!("{:024x}", rand::random::<u128>() >> 32)
}

/// Seconds since 1970.
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

/// The kinds of change.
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
    /// A player came; if they are a guest, under this name.
    Seen { player: String, name: String },
    /// The instructor names a player, or with none lets them have their own name again.
    Rename { player: String, alias: Option<String> },
    /// Bars a player, or lifts the bar.
    Bar { player: String, barred: bool },
    /// Removes a player with their results, saves and packs.
    Erase { player: String },
    /// Adds a version to a pack or fighter, making that if it is new.
    Upload(Upload),
    /// Offers the version of this number to all under this name, or with none withdraws the offer.
    Approve { pack: String, offer: Option<(u32, String)> },
    /// Removes a pack with all its versions. Its results stay.
    RemovePack { pack: String },
    /// Makes a contest, with the path and bytes of each file of its pack.
    AddContest {
        contest: Box<Contest>,
        #[serde(with = "as_base64")]
        files: Vec<(String, Vec<u8>)>,
    },
    /// Replaces what has been decided about a contest.
    Contest(Box<Contest>),
    /// Removes a contest. Its matches stay among the results.
    RemoveContest { id: String },
}

/// A row of a roster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    /// Their id as a player.
    pub id: String,
    /// Their name.
    pub name: String,
    /// Their school's id for them, or empty.
    pub student_id: String,
    /// Their personal code.
    pub code: String,
}

/// A new version of a pack or fighter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    /// The pack's id.
    pub pack: String,
    /// The version's id.
    pub version: String,
    /// The class that it belongs to.
    pub class: String,
    /// Its author; none for the instructor, whose uploads are on offer at once.
    pub owner: Option<String>,
    /// The game's id.
    pub game: String,
    /// Its author's name for it.
    pub name: String,
    /// Whether it is a fighter.
    pub fighter: bool,
    /// The one file that was uploaded, if it was not a zip.
    pub entry: Option<String>,
    /// Each file's path and bytes.
    #[serde(with = "as_base64")]
    pub files: Vec<(String, Vec<u8>)>,
}

/// A list of numbers would be three times as long.
mod as_base64 {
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
