//! Tests the data folder's lock, its backup, and a disk that fills.

use std::fs;

use labcade_harness::{SHORT, Server, command, shell_command, until};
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
#[test]
fn on_a_full_disk_play_goes_on_and_the_result_waits() {
    let lab = Server::start_lab_by(shell_command("trap '' XFSZ"), &[]);
    let [ada] = lab.enrol(["Ada"]);
    let server = lab.child.id() as i32;
    let most = rlimit::Resource::FSIZE.get_hard().unwrap();
    let limit = |bytes| {
        rlimit::prlimit(server, rlimit::Resource::FSIZE, Some((bytes, most)), None).unwrap()
    };
    limit(0);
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

    limit(most);
    for player in &mut players {
        player.message("result");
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
