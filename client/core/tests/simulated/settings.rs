//! Tests what is remembered between runs.

use std::{fs, path::Path, rc::Rc};

use labcade_client_core::{Client, Target, native::FileStorage};
use labcade_games::find_game;
use labcade_shared::message::{ClientMessage, Controls};

use crate::network::{Simulation, play};

fn client(sim: &Simulation, folder: &Path) -> Client {
    sim.client_with(Rc::new(FileStorage(folder.join("settings.json"))))
}

fn controls(game: &str) -> Controls {
    find_game(game).unwrap().controls()
}

#[test]
fn settings_of_version_1_still_open() {
    let (sim, folder) = (Simulation::lan(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("settings.json"), include_str!("settings-v1.json")).unwrap();
    let client = client(&sim, folder.path());
    assert!(client.settings().muted);
    let mut viewer = sim.view(&client, Target::Play(play("demolition", &[])));
    assert!(viewer.button("b", true, sim.now()) && !viewer.button("Space", true, sim.now()));
    let (_, ClientMessage::Join(join)) = sim.server().received[0].clone() else { panic!() };
    let sent = [join.name, join.player, join.code].map(Option::unwrap);
    assert_eq!(sent, ["Ada", "guest-kept", "KXQT7M"]);
}

#[test]
fn two_windows_do_not_undo_each_others_changes() {
    let (sim, folder) = (Simulation::lan(), tempfile::tempdir().unwrap());
    let [first, second] = [(); 2].map(|()| client(&sim, folder.path()));
    first.set_player("guest-first");
    first.set_name("Ada");
    second.set_lab_code("KXQT7M");
    second.change_settings(|settings| settings.muted = true);
    let saved = fs::read_to_string(folder.path().join("settings.json")).unwrap();
    for kept in ["guest-first", "Ada", "KXQT7M", r#""muted": true"#] {
        assert!(saved.contains(kept), "{kept} is not in {saved}");
    }
}

#[test]
fn a_broken_file_is_set_aside_and_not_overwritten() {
    let (sim, folder) = (Simulation::lan(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("settings.json"), "{ guest-kept").unwrap();
    client(&sim, folder.path()).set_name("Ada");
    assert_eq!(client(&sim, folder.path()).name(), "Ada");
    assert_eq!(fs::read_to_string(folder.path().join("settings.broken")).unwrap(), "{ guest-kept");
}

#[test]
fn rebinding_leaves_every_key_a_button_and_keeps_the_mouse() {
    let client = Simulation::lan().client("Ada");
    let (maze, runner) = (controls("demolition"), controls("runner"));
    let bombs = maze.bindings["bomb"].clone();
    client.rebind("demolition", &maze, "up", "w");
    client.rebind("demolition", &maze, "bomb", "w");
    let bindings = client.bindings("demolition", &maze);
    assert_eq!((&bindings["bomb"], &bindings["up"]), (&vec!["w".into()], &bombs));
    client.reset_bindings("demolition");
    assert_eq!(client.bindings("demolition", &maze), maze.bindings);

    client.rebind("runner", &runner, "jump", "j");
    assert_eq!(client.bindings("runner", &runner)["jump"], ["j", "MouseLeft", "Touch"]);
}

#[test]
fn a_personal_code_is_sent_but_not_left_for_the_next_student() {
    let (sim, folder) = (Simulation::lan(), tempfile::tempdir().unwrap());
    let student = client(&sim, folder.path());
    student.set_player("guest-earlier");
    student.set_player("ABCDE-FGHJK");
    student.set_name("Ada");
    for user in [student, client(&sim, folder.path())] {
        sim.view(&user, Target::Play(play("demolition", &[])));
    }
    let received = sim.server().received.clone();
    let mut sent = received.into_iter().filter_map(|(_, message)| match message {
        ClientMessage::Join(join) => join.player,
        _ => None,
    });
    assert_eq!([sent.next().unwrap(), sent.next().unwrap()], ["ABCDE-FGHJK", "guest-earlier"]);
}
