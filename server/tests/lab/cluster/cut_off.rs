//! Cuts one node off from NATS, while the others still reach it.

use std::{
    io,
    net::{Shutdown, TcpListener, TcpStream},
    thread::{self, JoinHandle},
};

use labcade_harness::{Folder, JSON, Server};
use serde_json::json;

use super::{Nats, node_of, pair};

/// Passes one connection on to NATS. Returns the address to use, and a thread that returns the
/// connection.
fn forward_once(nats: &Nats) -> (String, JoinHandle<(TcpListener, TcpStream)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, target) = (listener.local_addr().unwrap().to_string(), nats.address.clone());
    let accepting = thread::spawn(move || {
        let (node, nats) = (listener.accept().unwrap().0, TcpStream::connect(target).unwrap());
        for (from, to) in [(&node, &nats), (&nats, &node)] {
            let [mut from, mut to] = [from, to].map(|it| it.try_clone().unwrap());
            to.set_nodelay(true).unwrap();
            thread::spawn(move || io::copy(&mut from, &mut to));
        }
        (listener, node)
    });
    (address, accepting)
}

#[test]
fn the_clients_of_a_node_that_is_cut_off_are_sent_to_another_in_time_to_keep_their_seats() {
    let nats = Nats::start();
    let [b, _, _] = &nats.three();
    let (address, accepting) = forward_once(&nats);
    let a = Server::spawn(node_of(&[&address], "cut"), Folder::new(), &[]);
    let (_listener, link) = accepting.join().unwrap();
    let [(mut ada, welcome), (_bo, _)] = pair(&a, b, json!({}));
    let mut spectator = a.watch(JSON, &welcome);
    ada.phase("playing");
    link.shutdown(Shutdown::Both).unwrap();
    for socket in [&mut ada, &mut spectator] {
        socket.phase("paused");
        assert!(socket.read_until_closed().iter().all(|it| it["type"] != "error"));
    }
    assert_eq!(a.fetch("/healthz", &[]).status, 503);
    let mut ada = b.resume(&welcome);
    ada.phase("playing");
    ada.tap_times("right", 2);
    assert_eq!(ada.message("result")["seats"][0]["outcome"], "won");
}
