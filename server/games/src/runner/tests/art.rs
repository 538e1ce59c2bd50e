use std::{collections::BTreeSet, fs, path::Path};

use labcade_art::{parse_sounds, read_sheet};
use labcade_shared::message::Outcome;

use super::*;
use crate::{game::Game, runner::Runner};

#[test]
fn all_that_a_race_shows_has_a_sprite_and_all_that_happens_a_sound() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets");
    let sprites = read_sheet(&assets.join("sprites/runner")).unwrap();
    let sounds = fs::read_to_string(assets.join("sounds/runner.sound")).unwrap();
    let sounds = parse_sounds("runner.sound", &sounds).unwrap();

    let trail = trail();
    let setup = setup(&trail, 0, Some(8), &[("difficulty", "hard")]);
    let mut run = Run::start(&trail, &setup).unwrap();
    let script = trail.levels.solve(&setup).unwrap();
    let mut shown: BTreeSet<_> = Runner.controls().legend.into_iter().map(|it| it.0).collect();
    let mut heard = BTreeSet::new();
    for tick in 1..10_000 {
        let due = script.iter().filter(|line| line.tick == tick);
        run.step(&due.map(|line| line.input.clone()).collect::<Vec<_>>());
        let scene = run.scene();
        shown.extend(scene.entities.iter().map(|entity| entity.sprite().clone()));
        shown.extend(scene.stage.backdrops.iter().map(|(name, _)| name.clone()));
        shown.extend(scene.stage.widgets.iter().map(|widget| widget.icon.clone()));
        heard
            .extend(scene.events.iter().filter(|it| !it.is_note()).map(|event| event.kind.clone()));
    }
    assert_eq!(run.results(Outcome::Draw)[0].outcome, Outcome::Won);
    shown.retain(|name| !name.is_empty() && !sprites.iter().any(|it| it.name == **name));
    heard.retain(|name| !sounds.iter().any(|it| it.name == **name));
    // A respawn falls on the tick of a death, whose sound is enough.
    assert_eq!((shown, heard), (BTreeSet::new(), BTreeSet::from(["respawn".into()])));
}
