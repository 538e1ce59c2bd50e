//! Runs nodes on three NATS servers that each keep a copy of every stream.

use std::{net::TcpListener, thread};

use labcade_harness::{Folder, SHORT, Server, player_cell, until};
use serde_json::json;

use super::{Nats, PAIR, node_of, pair};

struct Replicas([Nats; 3]);

impl Replicas {
    fn start() -> Self {
        // The servers must know each other's ports beforehand. Nothing else takes one at this address.
        let free = [(); 3].map(|()| TcpListener::bind("127.0.0.2:0").unwrap());
        let routes = free.map(|it| format!("nats://{}", it.local_addr().unwrap()));
        let all = routes.join(",");
        let servers = [0, 1, 2].map(|n| {
            let (name, own) = (format!("nats{n}"), &routes[n]);
            Nats::start_with(&[
                "--name",
                &name,
                "--cluster_name",
                "lab",
                "--cluster",
                own,
                "--routes",
                &all,
            ])
        });
        until("NATS has a leader", || {
            servers
                .iter()
                .all(|it| it.monitored("jsz").contains("\"leader\": \"nats"))
                .then_some(())
        });
        Self(servers)
    }

    fn add(&self, name: &str) -> Server {
        let mut command = node_of(&self.0.each_ref().map(|it| it.address.as_str()), name);
        command.args(["--nats-replicas", "3"]);
        Server::spawn(command, Folder::new(), &[])
    }
}

#[test]
fn uploads_that_come_to_three_nodes_at_once_are_all_taken() {
    let nats = Replicas::start();
    let nodes = ["a", "b", "c"].map(|name| nats.add(name));
    thread::scope(|scope| {
        for (node, number) in nodes.iter().cycle().zip(0..12) {
            scope.spawn(move || {
                for round in 0..5 {
                    node.admin(&format!("PUT packs/demolition/p{number}-{round}"), SHORT).ok();
                }
            });
        }
    });
    for node in &nodes {
        assert_eq!(node.admin("GET packs", "").ok().json().as_array().unwrap().len(), 60);
    }
}

#[test]
fn a_node_starts_and_takes_over_rooms_while_one_nats_server_is_dead() {
    let mut nats = Replicas::start();
    let mut a = nats.add("a");
    a.admin("PUT packs/demolition/short", SHORT).ok();
    a.admin("PUT packs/demolition/pair", PAIR).ok();
    // With this many files and rooms, some consumer would be placed on the dead server.
    let welcomes = thread::scope(|scope| {
        let play = || {
            a.win(json!({}));
            let [(_, adas), (_, bos)] = pair(&a, &a, json!({}));
            [adas, bos]
        };
        [(); 8].map(|()| scope.spawn(play)).map(|it| it.join().unwrap())
    });
    a.terminate();
    nats.0[0].kill();
    let b = nats.add("b");
    assert_eq!(b.get("/api/replays").as_array().unwrap().len(), 8);
    until("it has every room", || (b.metric("rooms") == 16).then_some(()));
    let [mut ada, _bo] = welcomes[0].each_ref().map(|welcome| b.resume(welcome));
    assert_eq!(player_cell(&ada.phase("playing"), 0), Some((1, 1)));
}
