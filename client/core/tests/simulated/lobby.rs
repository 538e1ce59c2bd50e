//! Tests the lobby's lists and choices.

use labcade_client_core::{Lobby, LobbyStatus, NewMatch, Target};

use crate::network::{Simulation, play};

const GAMES: &str = r#"[{"id":"maze","packs":["campaign"],
  "options":{"mode":["solo","versus"],"character0":["cat","dog"]},
  "seats":{"solo":[1,1],"versus":[2,4]},"bots":["hunter"],"bot_modes":["versus"]}]"#;

fn wait(sim: &Simulation, lobby: &mut Lobby) -> LobbyStatus {
    for _ in 0..25 {
        sim.advance(0.1);
        lobby.update(sim.now());
    }
    lobby.status()
}

fn choices(lobby: &Lobby) -> Vec<String> {
    lobby.choices().iter().map(|choice| format!("{}={}", choice.label, choice.value)).collect()
}

#[test]
fn a_mode_brings_its_seats_and_bots_and_choices_outlast_a_refresh() {
    let sim = Simulation::lan();
    sim.server().route("api/games", 200, GAMES);
    let mut lobby = Lobby::new(&sim.client("Ada"));
    wait(&sim, &mut lobby);
    assert_eq!(choices(&lobby), ["Mode=solo", "Pack=campaign", "Character 1=cat"]);
    lobby.cycle(0, -1);
    lobby.cycle(2, 1);
    wait(&sim, &mut lobby);
    assert_eq!(choices(&lobby)[2..4], ["Players=3", "With=hunter bot"]);
    let options = [("mode", "versus"), ("bot1", "hunter"), ("bot2", "hunter")];
    let new = NewMatch { seats: Some(3), ..play("maze", &options) };
    assert_eq!(lobby.target(), Some(Target::Play(new)));
}

#[test]
fn the_lobby_says_what_is_wrong_and_recovers() {
    let sim = Simulation::lan();
    let client = sim.client("Ada");
    let mut lobby = Lobby::new(&client);
    sim.net().refusing = true;
    let why = "Cannot reach http://lab.test:7878: no server is running there";
    assert_eq!(wait(&sim, &mut lobby), LobbyStatus::Unreachable(why.into()));
    sim.net().refusing = false;
    sim.server().route("api/games", 401, "");
    assert_eq!(wait(&sim, &mut lobby), LobbyStatus::NeedsCode);
    wait(&sim, &mut lobby);
    assert_eq!(sim.server().requests.len(), 3, "a wrong code is not tried again");

    sim.server().route("api/games", 200, GAMES);
    client.set_lab_code(" KXQT7M ");
    lobby.refresh();
    assert_eq!(wait(&sim, &mut lobby), LobbyStatus::Ready);
    assert_eq!(sim.server().requests[3].headers, [("X-Lab-Code", "KXQT7M".into())]);
}
