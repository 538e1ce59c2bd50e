//! Saves on their way to the store.

use labcade_game_api::play::Save;
use labcade_match::SaveKey;

use super::server::Server;

#[test]
fn a_players_save_waits_for_no_one_elses() {
    let mut server = Server::new();
    let outbox = server.fixture.engine().services.outbox.clone();
    for player in ["stuck", "ada"] {
        let key =
            SaveKey { player_id: player.into(), game: "adventure".into(), pack: "cave".into() };
        outbox.store_save(key, Save { name: "one".into(), data: String::new() });
    }
    let began = std::time::Instant::now();
    while !outbox.has_stored_saves_of("ada") {
        assert!(began.elapsed().as_secs() < 60, "Ada's save is waiting");
        std::thread::yield_now();
    }
    assert!(!outbox.has_stored_saves_of("stuck") && !outbox.has_stored_all_saves());
}
