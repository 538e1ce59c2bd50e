//! Parses each fighter once, however many seats and rooms it plays in.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock, PoisonError, Weak},
};

use labcade_shared::Name;

use super::{
    gal::Automaton,
    roles::{find, named, read},
};
use crate::{
    pack::{Finding, MAX_FILE_BYTES, content_hash, normalize_text},
    play::SetupError,
};

type Parsed = OnceLock<Result<Fighter, Finding>>;

/// The fighters that some match is using, by the hash of their text.
static IN_USE: Mutex<BTreeMap<Name, Weak<Parsed>>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct Fighter {
    pub player: Arc<Automaton>,
    pub gun: Option<Arc<Automaton>>,
}

/// Keeps a fighter parsed. Its memory is freed when the last match drops its lease.
#[derive(Clone)]
pub struct Lease {
    _parsed: Arc<Parsed>,
}

/// Parses a fighter, unless a match is already using the same text.
pub fn parse(name: &str, text: &str) -> Result<(Fighter, Lease), SetupError> {
    if text.len() > MAX_FILE_BYTES {
        return Err(SetupError(format!("{name}: the fighter is over the limit of 1 MiB")));
    }
    let parsed = entry(content_hash(text.as_bytes()));
    // The table is not locked here, so a large fighter delays only the matches that it plays in.
    let fighter = parsed.get_or_init(|| {
        let automata = read("", &normalize_text(text.strip_prefix('\u{feff}').unwrap_or(text)))?;
        let player = find("", None, &automata, "Player")?.clone();
        Ok(Fighter { player, gun: named(&automata, "Gun").cloned() })
    });
    let refused = |fault| SetupError(Finding { file: name.into(), ..fault }.to_string());
    Ok((fighter.clone().map_err(refused)?, Lease { _parsed: parsed }))
}

fn entry(hash: Name) -> Arc<Parsed> {
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    in_use.get(&hash).and_then(Weak::upgrade).unwrap_or_else(|| {
        in_use.retain(|_, parsed| parsed.strong_count() > 0);
        let parsed = Arc::default();
        in_use.insert(hash, Arc::downgrade(&parsed));
        parsed
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        play::{Controller, Run, Setup},
        testing::{setup, shipped_pack},
    };

    #[test]
    fn thirty_rooms_share_one_copy_of_a_fighter_which_goes_with_the_last_of_them() {
        let source = "Player(Shared) { * (Shared) | True ? Move :(Shared) }";
        let pack = shipped_pack("arena", "foundry");
        let start = |room: u32| {
            let fighter = Controller::Fighter { name: room.to_string(), source: source.into() };
            let setup = Setup { seats: vec![fighter; 2], ..setup(&pack, 0, None, &[]) };
            Run::start(&pack, &setup).unwrap()
        };
        let rooms: Vec<_> = (0..30).map(start).collect();
        let player = Arc::downgrade(&parse("", source).unwrap().0.player);
        assert_eq!(player.strong_count(), 2 * 30 + 1, "one for each seat, and the table's");
        drop(rooms);
        assert_eq!(player.strong_count(), 0);
    }

    #[test]
    fn a_fault_names_the_fighter_that_was_asked_for() {
        for name in ["ada", "bo"] {
            assert!(parse(name, "Player(").err().unwrap().0.starts_with(name));
        }
    }
}
