//! Reads the input lines that `simulate` plays.

use std::{fs::File, io, path::Path};

use labcade_engine::{no_such_key, parse_message};
use labcade_game_api::{
    pack::{Pack, decode_text},
    play::{Action, TimedInput},
};
use labcade_shared::{
    Name, Seat,
    message::{MAX_COMMAND_CHARS, PAUSE_KEY, RESTART_KEY},
};
use labcade_storage::files::take_within;

/// This is enough for over half a million inputs.
const MAX_INPUT_BYTES: usize = 32 << 20;

/// Reads a file, or standard input if the path is `-`. Returns the inputs in order of tick, and
/// within a tick in the order in which they were written.
pub fn read(path: &Path, pack: &Pack, seats: Seat) -> Result<Vec<TimedInput>, String> {
    let (name, bytes) = if path == Path::new("-") {
        ("standard input".into(), take_within(io::stdin(), MAX_INPUT_BYTES))
    } else {
        let bytes = File::open(path).and_then(|file| take_within(file, MAX_INPUT_BYTES));
        (path.to_string_lossy(), bytes)
    };
    let bytes = bytes.map_err(|error| format!("{name}: {error}"))?;
    let bytes = bytes.ok_or_else(|| format!("{name}: the inputs are over the limit of 32 MiB"))?;
    let text = decode_text(&bytes);
    let keys = pack.info().keys;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let parsed = lines.map(|(line, number)| {
        parse(line.trim(), pack, &keys, seats).map_err(|cause| format!("{name}:{number}: {cause}"))
    });
    let mut inputs = parsed.collect::<Result<Vec<_>, _>>()?;
    inputs.sort_by_key(|timed| timed.tick);
    Ok(inputs)
}

/// Parses one line. The caller passes the pack's `keys`, so that they are listed only once.
fn parse(line: &str, pack: &Pack, keys: &[Name], seats: Seat) -> Result<TimedInput, String> {
    let timed: TimedInput = parse_message(line).map_err(|cause| {
        format!("this is not a key, command or pointer message with a tick: {cause}")
    })?;
    if timed.tick == 0 {
        return Err("ticks count from 1".into());
    }
    if timed.input.seat >= seats {
        return Err(format!("there is no seat {} in a match of {seats}", timed.input.seat));
    }
    match &timed.input.action {
        // A client's log may hold the keys that pause and restart a room, so they are let through.
        // The match ignores them.
        Action::Key { key, .. } if [PAUSE_KEY, RESTART_KEY].contains(&key.as_str()) => Ok(timed),
        Action::Key { key, .. } if !keys.contains(key) => {
            Err(no_such_key(pack.game.info().id, keys, key))
        }
        Action::Command { text } if text.chars().count() > MAX_COMMAND_CHARS => {
            Err(format!("a typed line is over the limit of {MAX_COMMAND_CHARS} characters"))
        }
        _ => Ok(timed),
    }
}
