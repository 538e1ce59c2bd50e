//! Helpers that every game's tests share.

use std::{collections::BTreeMap, fs, path::PathBuf};

use crate::{
    find_game,
    pack::{Pack, PackFiles, shipped_files},
    play::{Request, Run, Setup, TimedInput},
};

/// Loads files that must be valid.
pub fn pack(game: &str, source: PackFiles) -> Pack {
    let (pack, report) = Pack::load(find_game(game).unwrap(), source);
    pack.unwrap_or_else(|| panic!("the pack does not load: {:#?}", report.errors))
}

pub fn shipped_pack(game: &str, name: &str) -> Pack {
    pack(game, shipped_files(game, name).unwrap())
}

pub fn setup(pack: &Pack, seed: u64, seats: Option<u32>, options: &[(&str, &str)]) -> Setup {
    let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Setup::new(pack, Request { seed, options, seats, fighters: Vec::new() }).unwrap()
}

/// Feeds inputs in order of tick, up to the last of them and then `extra_ticks` more.
pub fn play(run: &mut Run, inputs: &[TimedInput], extra_ticks: u32) {
    let end = inputs.last().map_or(run.scene().tick, |last| last.tick) + extra_ticks;
    let mut rest = inputs;
    while run.scene().tick < end && !run.is_over() {
        let due = rest.partition_point(|timed| timed.tick <= run.scene().tick + 1);
        let (now, later) = rest.split_at(due);
        run.step(&now.iter().map(|timed| timed.input.clone()).collect::<Vec<_>>());
        rest = later;
    }
}

/// Lists each row of a corpus folder's `EXPECTED.tsv`, by column, with its file's path. There are
/// no rows unless `LABCADE_CORPUS` is set.
pub fn corpus(folder: &str) -> Vec<(PathBuf, BTreeMap<String, String>)> {
    let Some(root) = std::env::var_os("LABCADE_CORPUS") else { return Vec::new() };
    let folder = PathBuf::from(root).join(folder);
    let table = fs::read_to_string(folder.join("EXPECTED.tsv")).unwrap();
    let mut rows = table.lines().map(|line| line.split('\t').map(String::from));
    let header: Vec<_> = rows.next().unwrap().collect();
    let rows = rows.map(|cells| header.iter().cloned().zip(cells).collect::<BTreeMap<_, _>>());
    rows.map(|row| (folder.join(&row["file"]), row)).collect()
}
