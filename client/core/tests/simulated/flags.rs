//! Tests the command line.

use clap::Parser;
use labcade_client_core::{NewMatch, Target, native::Flags};

use crate::network::play;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    flags: Flags,
}

fn target<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Result<Option<Target>, String> {
    let parsed = Arguments::try_parse_from(["labcade"].into_iter().chain(arguments));
    parsed.map_err(|error| error.to_string())?.flags.target().map_err(|error| error.to_string())
}

#[test]
fn flags_name_what_to_show() {
    assert_eq!(target([]), Ok(None));
    assert_eq!(target(["--watch", "KXQT"]), Ok(Some(Target::Watch { room: "KXQT".into() })));
    let new = NewMatch { seed: Some(7), ..play("frogger", &[("mode", "turns"), ("a", "b=c")]) };
    let line = "--game Frogger --seed 7 --option mode=turns --option a=b=c";
    assert_eq!(target(line.split(' ')), Ok(Some(Target::Play(new))));
}

#[test]
fn a_fighter_is_named_after_its_file_and_its_game_is_left_to_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("My Fighter (2).gal");
    std::fs::write(&path, "Player").unwrap();
    let Ok(Some(Target::Play(new))) = target(["--fighter", path.to_str().unwrap()]) else {
        panic!()
    };
    assert_eq!((&*new.game, &*new.fighter.unwrap().name), ("", "my-fighter-2"));
}

#[test]
fn flags_that_make_no_sense_are_refused_with_the_reason() {
    for (line, reason) in [
        ("--game frogger --watch KXQT", "cannot be used with"),
        ("--room KXQT --watch KXQT", "cannot be used with"),
        ("--pack classic", "required"),
        ("--game frogger --option hard", "NAME=VALUE"),
        ("--server ftp://lab", "unknown scheme"),
        ("--name 123456789012345678901234567890123", "32 characters"),
        ("--replay nowhere.replay", "cannot read nowhere.replay"),
        ("--replay Cargo.toml", "not a Labcade replay"),
    ] {
        let error = target(line.split(' ')).unwrap_err();
        assert!(error.contains(reason), "{line}: {error}");
    }
}
