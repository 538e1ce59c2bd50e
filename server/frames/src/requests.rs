//! Writes the lines that a game program reads.

use std::collections::BTreeMap;

use labcade_game_api::{
    pack::{PackFiles, has_extension, is_picture},
    play::{Action, Input, Setup},
};
use labcade_shared::{Seat, Tick, message::Options};
use serde::Serialize;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Request<'a> {
    Start { seed: u64, seats: Seat, options: &'a Options, files: BTreeMap<&'a str, String> },
    Tick { tick: Tick, inputs: Vec<&'a Input> },
}

/// Returns the `start` message, with the text files of a pack and no line break.
pub fn start_line(setup: &Setup, files: &PackFiles) -> String {
    let names = files.files().map(|(name, _)| name);
    let names = names.filter(|name| !is_picture(name) && !has_extension(name, "wav"));
    let texts = names.filter_map(|name| Some((name, files.text(name).ok()?)));
    let files = texts.filter(|(_, text)| !text.contains('\0')).collect();
    let (seed, seats, options) = (setup.seed, setup.seat_count(), &setup.options);
    serde_json::to_string(&Request::Start { seed, seats, options, files }).unwrap_or_default()
}

/// Returns the `tick` message, with no line break.
pub fn tick_line(tick: Tick, inputs: &[Input]) -> String {
    let inputs = inputs.iter().filter(|it| !matches!(it.action, Action::Saves { .. })).collect();
    serde_json::to_string(&Request::Tick { tick, inputs }).unwrap_or_default()
}
