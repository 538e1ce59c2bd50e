//! The fields `holds` and `quick` of a join.

use labcade_shared::message::Join;
use serde::Deserialize;

const HOLDS: &str = "join.holds";
const QUICK: &str = "join.quick";

/// What a join asks of its room. [`Join`] is released and can gain no field, so inside the server
/// the flags travel among its options, and reach journals, rematches and other servers with them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct JoinFlags {
    /// A lone player's match waits for their first press, and rests at deaths and levels.
    pub holds: bool,
    /// The player would rather meet someone who is waiting than open a room.
    pub quick: bool,
}

impl JoinFlags {
    /// Reads the flags that [`JoinFlags::write_to`] has put in a join.
    pub fn of(join: &Join) -> Self {
        Self { holds: join.options.contains_key(HOLDS), quick: join.options.contains_key(QUICK) }
    }

    /// Replaces a join's flags with these.
    pub fn write_to(self, join: &mut Join) {
        for (name, is_set) in [(HOLDS, self.holds), (QUICK, self.quick)] {
            join.options.remove(name);
            join.options.extend(is_set.then(|| (name.into(), String::new())));
        }
    }
}
