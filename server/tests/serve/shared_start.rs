//! Rooms that the lab opens itself, driven through the server's Rust interface.

use labcade_engine::{Command, RoomInfo};
use labcade_harness::until;
use labcade_match::{Plan, RoomOptions};
use labcade_server::{Server, Settings};
use labcade_shared::{message::Join, scene::Phase};

fn run(server: &Server, command: Command) -> labcade_engine::Reply {
    server.block_on(server.rooms().run(command)).unwrap()
}

fn room(server: &Server, code: &str) -> Option<RoomInfo> {
    run(server, Command::Rooms).rooms().into_iter().find(|room| room.listing.room == code)
}

#[test]
fn rooms_of_a_contest_start_together_survive_a_restart_and_end_when_time_is_called() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(Settings::local(data.path())).unwrap();
    let (name, pack) = server.lab().catalog.pack("demolition", None).unwrap();
    let plan = Plan {
        terms: RoomOptions { shared_start: true, no_pause: true, ..RoomOptions::default() },
        tag: Some("heat".into()),
        ..Plan::new(&name, pack, &Join::default(), Vec::new()).unwrap()
    };
    let codes =
        [(); 2].map(|()| server.block_on(server.rooms().open(plan.clone())).unwrap().unwrap());
    assert_eq!(room(&server, &codes[0]).unwrap().listing.phase, Phase::Waiting);
    run(&server, Command::Start(codes.to_vec()));
    let ticks = until("the rooms have played for a second", || {
        let ticks = Vec::from_iter(run(&server, Command::Rooms).rooms().iter().map(|it| it.tick));
        (ticks[0] >= 60).then_some(ticks)
    });
    assert_eq!(ticks, [ticks[0]; 2]);

    drop(server);
    let server = Server::start(Settings::local(data.path())).unwrap();
    assert!(run(&server, Command::call_time(&codes[0])).found());
    let second = room(&server, &codes[1]).unwrap();
    assert!(second.tick >= 60 && !second.listing.phase.is_over());
    assert_eq!(second.facts.tag.as_deref(), Some("heat"));
    // With no one in it, the first room closes soon after its end.
    let end = room(&server, &codes[0]).map(|it| (it.listing.phase, it.standings[0].showed_up));
    assert!(end.is_none_or(|end| end == (Phase::Lost, false)), "{end:?}");
}
