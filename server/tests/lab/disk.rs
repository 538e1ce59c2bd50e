//! Tests the data folder's lock, its backup, stopping, and a disk that fills.

use std::fs;

use labcade_harness::{SHORT, Server, command, eventually, shell_command, signal, text, until};
use serde_json::json;

#[test]
fn a_second_server_on_the_same_data_folder_is_refused() {
    let lab = Server::start_lab();
    let second =
        command().args(["--bind", "127.0.0.1:0", "--data"]).arg(lab.data()).output().unwrap();
    assert_eq!(second.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&second.stderr).contains("another server is already using"));
    lab.win(json!({}));
}

#[test]
fn a_backup_of_a_running_server_is_a_data_folder() {
    let mut lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let id = lab.win(json!({"player": ada}));
    let mut running = lab.join(json!({"name": "Bo"}));
    running.wait_for(|scene| scene["tick"].as_u64() > Some(0));
    let (copy, secrets) = (lab.folder.path("copy"), (lab.code.clone(), lab.token.clone()));
    let back_up =
        || command().arg("backup").arg(&copy).arg("--data").arg(lab.data()).output().unwrap();
    assert_eq!(back_up().status.code(), Some(0));
    assert_eq!(back_up().status.code(), Some(1), "it must not overwrite a backup");

    lab.kill();
    fs::remove_dir_all(lab.data()).unwrap();
    fs::rename(copy, lab.data()).unwrap();
    lab.restart();
    assert_eq!((lab.code.clone(), lab.token.clone()), secrets);
    assert_eq!(lab.export("")[0]["replay"], id);
    lab.as_player("", &format!("GET /api/replays/{id}"), "").ok();
    lab.win(json!({"player": ada}));
}

/// A limit of zero on the size of the server's files makes each write fail, as a full disk does.
#[cfg(target_os = "linux")]
fn set_disk_full(lab: &Server, is_full: bool) {
    let most = rlimit::Resource::FSIZE.get_hard().unwrap();
    let limits = Some((if is_full { 0 } else { most }, most));
    rlimit::prlimit(lab.child.id() as i32, rlimit::Resource::FSIZE, limits, None).unwrap();
}

/// Starts a lab whose disk can be filled. Its log goes through a pipe, which the limit spares.
#[cfg(target_os = "linux")]
fn lab_with_a_small_disk() -> Server {
    let setup = "trap '' XFSZ; mkfifo pipe; (cat pipe >&2 &); exec 2>pipe";
    Server::start_lab_by(shell_command(setup), &[])
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_full_disk_play_goes_on_and_the_result_waits() {
    let lab = lab_with_a_small_disk();
    let [ada] = lab.enrol(["Ada"]);
    set_disk_full(&lab, true);
    let mut players =
        [json!({"player": ada}), json!({"name": "A guest"})].map(|join| lab.join(join));
    for player in &mut players {
        player.message("welcome");
        player.tap_times("right", 2);
        player.phase("won");
    }
    let faults = || lab.overview()["load"]["faults"].to_string();
    until("the dashboard says so", || {
        faults().contains("results are not being saved").then_some(())
    });
    assert!(faults().contains("replays are not being saved"), "{}", faults());
    assert_eq!(lab.admin("PUT packs/demolition/other", SHORT).status, 507);
    assert_eq!(lab.export("").len(), 0);

    for player in &mut players {
        assert!(text(&player.message("notice")["text"]).contains("cannot store your result"));
    }

    set_disk_full(&lab, false);
    for player in &mut players {
        let scenes = lab.replay_scenes(&player.message("result")["replay"]);
        assert_eq!(scenes.last().unwrap()["phase"], "won");
    }
    assert_eq!(lab.export("").len(), 2);
    assert!(!faults().contains("results"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_starts_on_a_full_disk() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };

    let mut lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    lab.kill();
    let mut command = shell_command("trap '' XFSZ; ulimit -f 0");
    command
        .args(["--lab", "--bind", "127.0.0.1:0", "--data"])
        .arg(lab.data())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    lab.child = command.spawn().unwrap();
    let output = lab.child.stdout.take().unwrap();
    let first_line = BufReader::new(output).lines().next().unwrap().unwrap();
    lab.address = first_line.replace("listening on http://", "");
    assert_eq!(lab.join(json!({"player": ada})).message("scene")["grid"][0], "WWWWW");
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_that_stops_on_a_full_disk_names_each_result_that_it_could_not_store() {
    let mut lab = lab_with_a_small_disk();
    set_disk_full(&lab, true);
    let names = ["Ada", "Bo", "Cy", "Di", "Ed"];
    let _sockets = names.map(|name| {
        let mut socket = lab.join(json!({"name": name}));
        socket.message("welcome");
        socket.tap_times("right", 2);
        socket.phase("won");
        socket
    });
    signal(&lab.child, "TERM");
    assert_eq!(lab.child.wait().unwrap().code(), Some(1));
    eventually(|| lab.log().contains("the 5 results above"));
    for name in names {
        let is_named = |line: &str| {
            line.contains("was not stored") && line.contains(&format!("\"{name}\" scored"))
        };
        assert!(lab.log().lines().any(is_named), "{}", lab.log());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn recording_picks_up_when_the_disk_has_room_again() {
    let mut lab = lab_with_a_small_disk();
    let lockstep = json!({"options": {"clock": "lockstep"}});
    let mut before = lab.enter(
        labcade_harness::JSON,
        &json!({"type": "join", "game": "frogger", "options": lockstep["options"]}),
    );
    before.step(0, 310);
    set_disk_full(&lab, true);
    let mut during = lab.join(lockstep);
    let welcome = during.message("welcome");
    let id = before.step(310, 650)["match"].take();
    let running_id = during.step(0, 310)["match"].take();
    eventually(|| lab.overview()["load"]["faults"].as_array().unwrap().len() == 3);

    set_disk_full(&lab, false);
    lab.admin(&format!("POST rooms/{}/close", text(&before.welcome["room"])), "").ok();
    before.message("result");
    assert_eq!(lab.replay_scenes(&id).len(), 651);
    eventually(|| lab.overview()["load"]["faults"] == json!([]));
    // A kill loses the ticks since the last checkpoint, and this match may not have had one yet.
    eventually(|| {
        let journal = fs::read_to_string(lab.data().join("journal/rooms.log")).unwrap();
        journal.lines().any(|line| line.contains(text(&running_id)) && line.contains("\"check\""))
    });
    lab.restart();
    assert!(lab.resume(&welcome).message("scene")["tick"].as_u64() > Some(0));
    assert_eq!(lab.export("").len(), 1, "nothing was interrupted");
}

#[cfg(target_os = "linux")]
#[test]
fn an_attempt_whose_result_waits_for_the_disk_cannot_be_played_again() {
    let lab = lab_with_a_small_disk();
    let [ada] = lab.enrol(["Ada"]);
    let contest =
        crate::contests::Contest::create(&lab, json!({"kind": "assignment", "attempts": 1}));
    set_disk_full(&lab, true);
    let mut socket = contest.enter(&lab, &ada);
    socket.tap_times("right", 2);
    socket.phase("won");
    socket.send(json!({"type": "leave"}));
    socket.message("notice");
    contest.refuses(&lab, &ada, "no attempts are left");
}

#[cfg(unix)]
#[test]
fn closing_the_terminal_stops_the_server_cleanly_unless_it_runs_under_nohup() {
    let mut lab = Server::start_lab();
    lab.win(json!({}));
    signal(&lab.child, "HUP");
    assert!(lab.child.wait().unwrap().success());
    assert!(!lab.data().join("labcade.sqlite-wal").exists());

    lab.start_again_by(shell_command("trap '' HUP").arg("--lab"));
    signal(&lab.child, "HUP");
    lab.win(json!({}));
    assert_eq!((lab.export("").len(), lab.child.try_wait().unwrap()), (2, None));
}

#[cfg(target_os = "linux")]
#[test]
fn a_database_that_cannot_be_shared_is_given_its_true_cause() {
    let mut lab = Server::start_lab();
    lab.kill();
    let setup = "trap '' XFSZ; mkfifo pipe; (cat pipe >&2 &); exec 2>pipe >&2; ulimit -f 0";
    lab.start_again_by(shell_command(setup).arg("--lab"));
    assert!(
        lab.log().contains("File too large") && !lab.log().contains("disk seems full"),
        "{}",
        lab.log()
    );
}

#[test]
fn a_replays_facts_are_in_the_database_and_outlast_a_restart() {
    let mut lab = Server::start_lab_by(command(), &["--replay-disk", "0"]);
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let contest = crate::contests::Contest::create(&lab, json!({"kind": "assignment"}));
    let graded = lab.win(contest.join(&ada));
    let files = fs::read_dir(lab.data().join("replays")).unwrap();
    assert!(files.map(|file| file.unwrap().file_name()).eq([format!("{graded}.replay").as_str()]));
    lab.restart();
    lab.win(json!({}));
    assert_eq!([&ada, &bo].map(|it| lab.replay_as(it, &graded).status), [200, 404]);
    assert_eq!(lab.manage("Ada", "DELETE players/ID", "").json()["replays"], 1);
}
