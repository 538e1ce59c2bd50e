//! The data folder: its lock, its backup, and a disk that fills.

use std::{fs, process::Command};

use serde_json::json;

use crate::harness::{Lab, PROGRAM};

#[test]
fn a_second_server_on_the_same_data_folder_is_refused() {
    let lab = Lab::start();
    let second = Command::new(PROGRAM)
        .args(["--bind", "127.0.0.1:0", "--data"])
        .arg(lab.data())
        .output()
        .unwrap();
    assert_eq!(second.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&second.stderr).contains("another server is already using"));
    lab.win(json!({}));
}

#[test]
fn a_backup_of_a_running_server_is_a_data_folder() {
    let mut lab = Lab::start();
    let [ada] = lab.enrol(["Ada"]);
    let id = lab.win(json!({"player": ada}));
    let mut running = lab.join(json!({"name": "Bo"}));
    running.first(|scene| scene["tick"].as_u64() > Some(0));
    let (copy, secrets) = (lab.folder.path().join("copy"), (lab.code.clone(), lab.token.clone()));
    let back_up = || {
        Command::new(PROGRAM)
            .arg("backup")
            .arg(&copy)
            .arg("--data")
            .arg(lab.data())
            .output()
            .unwrap()
    };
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
    use crate::harness::{MAP, until};

    let lab = Lab::start_with(Command::new("sh").args([
        "-c",
        r#"trap '' XFSZ; exec "$0" "$@""#,
        PROGRAM,
    ]));
    let [ada] = lab.enrol(["Ada"]);
    let server = lab.child.as_ref().unwrap().id() as i32;
    let most = rlimit::Resource::FSIZE.get_hard().unwrap();
    let limit = |bytes| {
        rlimit::prlimit(server, rlimit::Resource::FSIZE, Some((bytes, most)), None).unwrap()
    };
    limit(0);
    let mut players =
        [json!({"player": ada}), json!({"name": "A guest"})].map(|join| lab.join(join));
    for player in &mut players {
        player.next("welcome");
        player.tap("right");
        player.tap("right");
        player.first(|scene| scene["phase"] == "won");
    }
    let faults = || lab.overview()["load"]["faults"].to_string();
    until("the dashboard says so", || {
        faults().contains("results are not being saved").then_some(())
    });
    assert!(faults().contains("replays are not being saved"), "{}", faults());
    assert_eq!(lab.admin("PUT packs/demolition/other", MAP).status, 507);
    assert_eq!(lab.export("").len(), 0);

    limit(most);
    for player in &mut players {
        player.next("result");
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

    let mut lab = Lab::start();
    let [ada] = lab.enrol(["Ada"]);
    lab.kill();
    let full = r#"trap '' XFSZ; ulimit -f 0; exec "$0" --lab --bind 127.0.0.1:0 --data "$1""#;
    let mut command = Command::new("sh");
    command
        .args(["-c", full, PROGRAM])
        .arg(lab.data())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let output = lab.child.insert(command.spawn().unwrap()).stdout.take().unwrap();
    let first_line = BufReader::new(output).lines().next().unwrap().unwrap();
    lab.address = first_line.replace("listening on http://", "");
    assert_eq!(lab.join(json!({"player": ada})).next("scene")["grid"][0], "WWWWW");
}
