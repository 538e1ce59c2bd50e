//! Each limit, just under and just over.

use std::{io::Write, net::TcpStream};

use serde_json::json;
use tungstenite::Message;

use crate::{
    program::{CORRIDOR, Folder, Server, eventually},
    socket::JSON,
};

#[test]
fn a_message_is_at_most_4_kib() {
    let server = Server::start(&[]);
    let mut socket = server.socket(JSON);
    let ping = |length: usize| Message::text(format!("{:length$}", r#"{"type":"ping"}"#));
    socket.raw.send(ping(4_096)).unwrap();
    socket.message("pong");
    socket.raw.send(ping(4_097)).unwrap();
    socket.assert_expelled("bad-message", "4 KiB");
}

#[test]
fn a_burst_of_480_passes_and_a_flood_is_cut_off_with_its_seat_held() {
    let server = Server::start(&[]);
    let mut socket = server.socket(JSON);
    (0..479).for_each(|_| socket.send(&json!({"type": "leave"})));
    socket.ping();

    let mut ada = server.play("corridor", &json!({}));
    (0..4_000).for_each(|_| ada.raw.write(Message::text(r#"{"type":"ping"}"#)).unwrap());
    ada.raw.flush().unwrap();
    ada.assert_expelled("too-fast", "240");
    server.resume(&ada);
}

#[test]
fn a_name_is_at_most_32_characters_and_a_typed_line_256() {
    let server = Server::start(&[]);
    let join = |length| json!({"type": "join", "game": "demolition", "name": "é".repeat(length)});
    let mut socket = server.socket(JSON);
    socket.send(&join(33));
    socket.assert_expelled("bad-message", "32 characters");

    let mut socket = server.enter(JSON, &join(32));
    let command = |length| json!({"type": "command", "text": "é".repeat(length)});
    socket.send(&command(256));
    socket.ping();
    socket.send(&command(257));
    socket.assert_expelled("bad-message", "256 characters");
}

#[test]
fn rooms_and_connections_stop_at_their_flags() {
    let server = Server::start(&["--max-rooms", "2", "--max-connections", "3"]);
    let mut players = [(); 2].map(|()| server.play("corridor", &json!({})));
    let mut third = server.socket(JSON);
    third.ping();
    server.socket(JSON).assert_expelled("server-full", "3 connections");
    third.send(&json!({"type": "join", "game": "demolition"}));
    third.assert_expelled("server-full", "2 rooms");

    players[0].send(&json!({"type": "leave"}));
    players[0].send(&json!({"type": "join", "game": "demolition"}));
    players[0].message("welcome");
    drop(third);
    eventually(|| {
        let mut socket = server.socket(JSON);
        socket.send(&json!({"type": "ping"}));
        socket.next().unwrap()["type"] == "pong"
    });
}

#[test]
fn half_made_requests_and_broken_frames_hold_up_no_one() {
    let server = Server::start(&[]);
    let idle = [(); 50].map(|()| TcpStream::connect(&server.address).unwrap());
    idle.iter().for_each(|mut it| it.write_all(b"GET /ws HTTP/1.1\r\nHo").unwrap());
    let mut garbled = server.socket(JSON);
    garbled.raw.get_mut().write_all(&[0xf3, 0x80, 0, 0, 0, 0]).unwrap();
    let mut enormous = server.socket(JSON);
    enormous.raw.get_mut().write_all(&[0x81, 0xff, 0x7f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]).unwrap();
    enormous.assert_expelled("bad-message", "4 KiB");
    let mut ada = server.play("corridor", &json!({}));
    ada.taps("right", 3);
    ada.message("result");
}

#[test]
fn a_file_is_at_most_1_mib_and_a_pack_32_mib_in_2000_files() {
    let folder = Folder::new();
    let refusal = |path: &str| {
        let verdict = folder.run(&format!("check --json {path}")).lines().remove(0);
        verdict["errors"][0]["message"].as_str().unwrap_or_default().to_owned()
    };
    for (extra, words) in [(0, ""), (1, "the file is over the limit of 1 MiB")] {
        folder.write(
            "map.txt",
            CORRIDOR.to_owned() + &"\n".repeat((1 << 20) - CORRIDOR.len() + extra),
        );
        assert_eq!(refusal("map.txt"), words);
    }
    folder.write("pack/map.txt", CORRIDOR);
    for (extra, words) in [(1, "the pack is over the limit of 32 MiB"), (0, "")] {
        folder.write("pack/filler.bin", vec![0; (32 << 20) - CORRIDOR.len() + extra]);
        assert_eq!(refusal("pack"), words);
    }
    (2..2_000).for_each(|number| folder.write(&format!("pack/more/{number}"), ""));
    assert_eq!(refusal("pack"), "");
    folder.write("pack/more/2000", "");
    assert_eq!(refusal("pack"), "the pack is over the limit of 2,000 files");
}
