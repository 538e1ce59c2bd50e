//! Fuzzes a game's files. The preamble seeds the random choices, and its later lines are typed.

use std::{env, fs, path::Path};

use labcade_games::{
    find_game,
    game::Game,
    pack::{Pack, PackFiles, Report, guess_game, is_picture, normalize_path, shipped},
    play::{Action, Request, Rng, Setup},
};
use labcade_shared::{
    codec::assert_round_trip,
    scene::Scene,
    timeline::{CameraSmoother, Feed, Timeline},
};
use rand::SeedableRng;
use walkdir::WalkDir;

use crate::{Target, bundle, pictures, play};

const TICKS: u32 = 60;
/// One input in this many is played for ten times as long.
const LONG_ONE_IN: u32 = 16;
/// One input in this many is searched for a solution, which takes as long as hundreds of others.
const SEARCHED_ONE_IN: u32 = 128;
/// This preamble marks an input whose first file is the one that the user named.
const NAMED: &[u8] = b"named";
/// This sprite stands in for shipped pictures, which would be most of a seed.
const SMALL_PICTURE: &[u8] = b"sprite a\nscale 20\nframe\nkw\nwk\n";

/// The packs of the game with this id.
pub struct Packs(pub &'static str);

impl Target for Packs {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let game = self.game();
        let mut sources = vec![PackFiles::folder(game.template().iter().copied())];
        sources.extend(shipped(self.0).map(|(_, source)| with_small_pictures(&source)));
        let mut seeds: Vec<_> = sources
            .iter()
            .map(|it| bundle::join(walkthrough(game, it).as_bytes(), it.files()))
            .collect();
        let mut pictured = sources[0].clone();
        for (name, bytes) in pictures::samples() {
            pictured.insert(&format!("sprites/{name}"), bytes);
        }
        seeds.push(bundle::join(b"", pictured.files()));
        if !game.controls().typing {
            let files = sources.iter().flat_map(PackFiles::files);
            seeds.extend(files.map(|file| bundle::join(NAMED, [file])));
        }
        seeds.extend(game.fighter_template().map(|text| bundle::join(NAMED, [("my.gal", text)])));
        seeds.extend(corpus(game));
        seeds
    }

    fn run(&self, input: &[u8]) -> bool {
        let (game, input_hash) = (self.game(), crc32fast::hash(input));
        let (preamble, parts) = bundle::split(input);
        let mut source = bundle::folder(&parts);
        let first = parts.first().filter(|_| preamble.starts_with(NAMED));
        source.entry = first.map(|(name, _)| normalize_path(&String::from_utf8_lossy(name)));
        guess_game(&source);
        let fighter = fighter(game, &source);
        let searches = input_hash.is_multiple_of(SEARCHED_ONE_IN);
        let (pack, report) = if searches { Pack::check } else { Pack::load }(game, source);
        assert_eq!(pack.is_some(), report.is_ok(), "a refusal gives its cause");
        let Some(pack) = pack else { return false };

        let mut rng = Rng::seed_from_u64(crc32fast::hash(preamble).into());
        let ticks = if input_hash % LONG_ONE_IN == 1 { 10 * TICKS } else { TICKS };
        let lines = String::from_utf8_lossy(preamble);
        let any = play::any_setup(&pack, fighter, &mut rng);
        let usual = Setup::new(&pack, Request::default()).ok();
        let mut setups = any.iter().chain(&usual);
        let Some(scenes) = setups.find_map(|it| play::scenes(&pack, it, &lines, ticks)) else {
            return false;
        };
        assert_round_trip(&scenes);
        show(&scenes);
        true
    }
}

impl Packs {
    fn game(&self) -> &'static dyn Game {
        find_game(self.0).expect("each target names a game")
    }
}

/// Returns the text of the named file, if that passes as a fighter.
fn fighter(game: &dyn Game, source: &PackFiles) -> Option<String> {
    let mut report = Report::default();
    game.check_fighter(source, &mut report);
    source.text(source.entry.as_ref().filter(|_| report.is_ok())?).ok()
}

fn show(scenes: &[Scene]) {
    let (mut timeline, mut smoother) = (Timeline::new(Feed::Immediate), CameraSmoother::default());
    for scene in scenes.iter().rev().take(8).rev() {
        let now = f64::from(scene.tick) / 60.0;
        timeline.push(scene);
        timeline.arrived(now);
        smoother.apply(&mut timeline.frame(now, 0).expect("a scene was pushed"), 1.0 / 60.0);
    }
    let json = scenes.last().map(Scene::to_json).unwrap_or_default();
    assert!(serde_json::from_str::<serde_json::Value>(&json).is_ok(), "{json}");
}

fn with_small_pictures(source: &PackFiles) -> PackFiles {
    let files = source.files();
    PackFiles::folder(
        files.map(|(name, it)| (name, if is_picture(name) { SMALL_PICTURE } else { it })),
    )
}

/// Returns the lines that win a typed game, followed by commands that any such game takes.
fn walkthrough(game: &'static dyn Game, source: &PackFiles) -> String {
    let pack = Pack::load(game, source.clone()).0.filter(|_| game.controls().typing);
    let solution =
        pack.and_then(|it| it.levels.solve(&Setup::new(&it, Request::default()).ok()?).ok());
    let lines = solution.into_iter().flatten().filter_map(|timed| match timed.input.action {
        Action::Command { text } => Some(text),
        _ => None,
    });
    let mut lines: Vec<_> = lines.collect();
    if lines.pop().is_some() {
        lines.push("save a\nundo\nmap\ni\nhelp\nlook\nuse\ndrop\nrestore a".into());
    }
    lines.join("\n")
}

/// Makes a seed of each of the game's files under `LABCADE_CORPUS`, with the files that it names.
fn corpus(game: &'static dyn Game) -> Vec<Vec<u8>> {
    let Some(root) = env::var_os("LABCADE_CORPUS") else { return Vec::new() };
    let seed = |path: &Path| {
        let (name, bytes) = (path.file_name()?.to_str()?, fs::read(path).ok()?);
        let source = PackFiles::single(name, &bytes);
        guess_game(&source).filter(|it| it.info().id == game.info().id)?;
        let wanted = Pack::load(game, source).1.errors.into_iter().filter_map(|it| it.wanted);
        let others =
            wanted.filter_map(|it| Some((it.clone(), fs::read(path.with_file_name(it)).ok()?)));
        Some(bundle::join(NAMED, [(name.to_owned(), bytes)].into_iter().chain(others)))
    };
    WalkDir::new(root).into_iter().flatten().filter_map(|entry| seed(entry.path())).collect()
}
