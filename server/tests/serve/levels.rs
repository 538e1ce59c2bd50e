//! Tests how an author edits packs under `--levels`.

use labcade_games::pack::content_hash;
use labcade_harness::{CORRIDOR, Folder, JSON, Server};
use serde_json::json;

#[test]
fn a_broken_pack_is_skipped_with_file_line_and_cause_until_it_is_mended() {
    let folder = Folder::new();
    folder.write("levels/demolition/mine/one.txt", "WWWWW\nWPxGW\nWWWWW\n");
    let server = Server::start_in(folder, &[]);
    assert!(server.log().contains("one.txt:2:3"), "{}", server.log());
    let game = server.get("/api/games")[0].take();
    assert_eq!(game["packs"], json!(["campaign", "corridor"]));
    let problem = &game["problems"][0];
    assert_eq!(
        json!([problem["pack"], problem["file"], problem["line"]]),
        json!(["mine", "one.txt", 2])
    );
    let mut socket = server.socket(JSON);
    socket.send(json!({"type": "join", "game": "demolition", "pack": "mine"}));
    assert!(socket.message("error")["message"].to_string().contains("one.txt:2"));

    server.folder.write("levels/demolition/mine/one.txt", "WWWWW\nWP GW\nWWWWW\n");
    server.play("Mine", &json!({}));
    assert_eq!(server.get("/api/games")[0]["problems"], json!([]));
}

#[test]
fn an_edit_leaves_a_running_match_alone_and_is_there_at_the_restart() {
    let server = Server::start(&[]);
    let mut ada = server.play("corridor", &json!({}));
    server.folder.write("levels/demolition/corridor/map.txt", CORRIDOR.replace("P  G", "PB G"));
    ada.tap_times("right", 3);
    let result = ada.message("result");
    ada.tap("restart");
    assert_eq!(ada.scene(|scene| scene["match"] != result["match"])["grid"][1], "W B GW");
}

#[cfg(unix)]
#[test]
fn a_pack_never_reads_outside_its_folder() {
    let server = Server::start(&[]);
    let folder = &server.folder;
    folder.write("elsewhere/map.txt", CORRIDOR);
    let config =
        |path: &str| json!({"levels": [{"path": path, "time": 9}], "lives": 1}).to_string();
    for (pack, path) in
        [("up", "../corridor/map.txt"), ("file", "map.txt"), ("folder", "in/map.txt")]
    {
        folder.write(&format!("levels/demolition/{pack}/config.json"), config(path));
    }
    for (target, link) in [("elsewhere/map.txt", "file/map.txt"), ("elsewhere", "folder/in")] {
        let link = folder.path(&format!("levels/demolition/{link}"));
        std::os::unix::fs::symlink(folder.path(target), link).unwrap();
    }
    let game = server.get("/api/games")[0].take();
    assert_eq!(game["packs"], json!(["campaign", "corridor"]));
    assert_eq!(game["problems"].as_array().unwrap().len(), 3);
}

#[test]
fn a_packs_pictures_are_served_and_kept_in_its_replays() {
    let server = Server::start(&[]);
    let picture = include_bytes!("../../../assets/web/pictures/demolition.png");
    let unused = include_bytes!("../../../assets/web/pictures/frogger.png");
    server.folder.write("levels/demolition/corridor/sprites/wall.png", picture);
    server.folder.write("levels/demolition/corridor/solution.png", unused);
    let mut ada = server.play("corridor", &json!({}));
    let hash = content_hash(picture);
    assert_eq!(server.fetch(&format!("/api/assets/{hash}"), &[]).ok().body, picture);
    assert_eq!(
        server.fetch(&format!("/api/assets/{}", content_hash(CORRIDOR.as_bytes())), &[]).status,
        404
    );
    let id = ada.message("scene")["match"].take();
    let file = server.fetch(&format!("/api/replays/{}", id.as_str().unwrap()), &[]).body;
    let replay = labcade_shared::replay::Replay::open(file).unwrap();
    assert_eq!(replay.picture(&hash).as_deref(), Some(&picture[..]));
    // A picture that no scene shows is one of the pack's files, which only the instructor gets.
    assert_eq!(replay.picture(&content_hash(unused)), None);
    let whole = labcade_shared::replay::Replay::open(server.replay_file(&id)).unwrap();
    assert_eq!(whole.picture(&content_hash(unused)).as_deref(), Some(&unused[..]));
}
