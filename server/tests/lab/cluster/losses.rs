//! Tests what happens when NATS loses data, or never gets it.

use std::process::Command;

use labcade_harness::{Folder, JSON, SHORT, Server, ShortTimeouts, command, signal, text, until};
use serde_json::json;

use super::Nats;

#[test]
fn a_node_follows_no_other_cluster_that_is_founded_where_nats_lost_its_own() {
    let mut nats = Nats::start();
    let [mut a, b, _] = nats.three();
    nats.kill();
    std::fs::remove_dir_all(nats.folder.path().join("jetstream")).unwrap();
    nats.start_again();
    let health = || b.fetch("/healthz", &[]).text();
    until("it says what is wrong", || health().contains("lost this cluster").then_some(()));
    a.kill();
    a.start_again_by(&mut nats.node("a"));
    (0..12)
        .for_each(|number| drop(a.admin(&format!("PUT packs/demolition/p{number}"), SHORT).ok()));
    // The cluster is founded again on all of node a's data, and an empty node joins as usual.
    let packs = |node: &Server| node.admin("GET packs", "").ok().json().as_array().unwrap().len();
    assert_eq!(packs(&nats.add("d")), 14);
    assert_eq!((packs(&b), b.admin("PUT roster", "Name\nDi\n").status), (2, 503));
    assert!(health().contains("lost this cluster"));
}

#[test]
fn a_wrong_address_is_refused_without_repeating_its_password() {
    let refused = command().args(["--nats", "nats://lab:SECRET@127.0.0.1:99999"]).output().unwrap();
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(message.contains("nats://HOST:4222") && !message.contains("SECRET"), "{message}");
    assert_eq!(refused.status.code(), Some(2));
}

#[test]
fn nodes_stop_changing_things_when_nats_returns_with_less_than_they_have() {
    let mut nats = Nats::start();
    let [a, b, _] = &nats.three();
    let [store, older] = ["jetstream", "older"].map(|name| nats.folder.path().join(name));
    nats.kill();
    assert!(Command::new("cp").arg("-r").args([&store, &older]).status().unwrap().success());
    nats.start_again();
    let put =
        |node: &Server, name| node.admin(&format!("PUT packs/demolition/{name}"), SHORT).status;
    until("NATS is back", || (put(a, "later") < 300).then_some(()));
    until("the other has it", || (put(b, "latest") < 300).then_some(()));
    nats.kill();
    std::fs::remove_dir_all(&store).unwrap();
    std::fs::rename(older, store).unwrap();
    nats.start_again();
    for node in [a, b] {
        let faults = || node.overview()["load"]["faults"].to_string();
        until("it says what is wrong", || faults().contains("lost this cluster").then_some(()));
        assert_eq!(put(node, "refused"), 503);
        assert!(node.admin("GET packs", "").ok().json().to_string().contains("later"));
    }
}

#[test]
fn a_save_that_nats_cannot_take_is_said_to_be_unsure() {
    let nats = Nats::start();
    // The save must time out before the lease does, and only the real lease is long enough.
    let node = Server::spawn(ShortTimeouts::NONE.apply(nats.node("a")), Folder::new(), &[]);
    let mut ada = node.enter(JSON, &json!({"type": "join", "game": "adventure"}));
    ada.phase("playing");
    signal(&nats.child, "STOP");
    ada.send(json!({"type": "command", "text": "save one"}));
    assert!(text(&ada.message("notice")["text"]).contains("cannot store your save"));
}
