//! Runs a server under a memory cap, beside one control match that must survive whatever a test
//! does.

use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use labcade_harness::{BINARY, CORRIDOR, Folder, Server, ShortTimeouts, eventually, shell_command};
use serde_json::{Value, json};

/// The cap counts all private memory that the server may write to, whether or not it does.
const MEMORY_CAP_MIB: u64 = 1_024;

pub struct ServerWithControl {
    server: Server,
    pub welcome: Value,
    tick: Arc<AtomicU64>,
    must_win: Arc<AtomicBool>,
    player: JoinHandle<Value>,
}

impl Deref for ServerWithControl {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl ServerWithControl {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_under("true", ShortTimeouts::NONE, flags)
    }

    /// `limits` is a line of shell, such as `ulimit -n 256`.
    pub fn start_under(limits: &str, timeouts: ShortTimeouts, flags: &[&str]) -> Self {
        rlimit::increase_nofile_limit(u64::MAX).unwrap();
        let limits = format!("{limits} && ulimit -d {}", MEMORY_CAP_MIB << 10);
        let server = Server::start_by(timeouts.apply(shell_command(&limits)), Folder::new(), flags);
        server.folder.write_endless_pack("patient", CORRIDOR);
        let mut socket =
            server.enter(BINARY, &json!({"type": "join", "game": "demolition", "pack": "patient"}));
        let (tick, must_win) = (Arc::<AtomicU64>::default(), Arc::<AtomicBool>::default());
        let (welcome, seen, is_told) = (socket.welcome.clone(), tick.clone(), must_win.clone());
        let player = thread::spawn(move || {
            while !is_told.load(Relaxed) {
                let now = socket.message("scene")["tick"].as_u64().unwrap();
                assert!(now <= seen.swap(now, Relaxed) + 1 || now == 0, "it missed a tick");
            }
            socket.tap_times("right", 3);
            socket.message("result")
        });
        Self { server, welcome, tick, must_win, player }
    }

    pub fn tick(&self) -> u64 {
        assert!(!self.player.is_finished(), "the other room's player is gone: {}", self.log());
        self.tick.load(Relaxed)
    }

    #[track_caller]
    pub fn assert_ticks_on(&self, ticks: u64) {
        let from = self.tick();
        eventually(|| self.tick() >= from + ticks);
    }

    /// Has the control match won, and waits for its result. This needs no new connection.
    pub fn end_match(&self) {
        self.assert_ticks_on(10);
        self.must_win.store(true, Relaxed);
        eventually(|| self.player.is_finished());
    }

    /// Asserts that the control match is played to its end and wholly recorded.
    pub fn assert_control_match_survives(self) {
        if !self.must_win.load(Relaxed) {
            self.end_match();
        }
        let Self { server, player, .. } = self;
        let result = player.join().unwrap();
        assert_eq!(result["seats"][0]["outcome"], "won");
        let scenes = server.replay_scenes(&result["replay"]);
        assert!(scenes.iter().zip(0..).all(|(scene, tick)| scene["tick"] == tick));
        assert_eq!(scenes.last().unwrap()["phase"], "won");
        assert!(!server.log().contains("not being saved"), "{}", server.log());
        let (peak, slipped) =
            (server.memory_kib("VmHWM") >> 10, server.metric("slipped_ticks_total"));
        println!("peak memory {peak} MiB; {slipped} ticks slipped beside {} played", scenes.len());
    }
}
