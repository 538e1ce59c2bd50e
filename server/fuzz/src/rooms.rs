//! Fuzzes what rooms are given, live and from a journal.

use labcade_games::GAMES;
use labcade_server::fuzzing;
use serde_json::json;

use crate::Target;

const FIRST_JOURNAL: &str = include_str!("../../tests/fixtures/version-1/journal/rooms.log");
const CHECKSUM_CHARS: usize = 8;
/// These lines cover every other kind of line that a script may have.
const OTHER_LINES: &str = r#"0{"type":"command","text":"save a"}
0{"type":"pointer","x":132.5,"y":200,"down":true,"seq":null}
0{"type":"pointer","x":40,"y":400,"down":false}
0{"type":"step"}
0+2
0-
0{"type":"resume","token":"0"}
0{"type":"key","key":"pause","down":true}
0{"type":"key","key":"restart","down":true}
0{"type":"ping","id":[1]}
0{"type":"leave"}
2{"type":"watch","room":"KXQT","every":6}
0{"type":"join","room":"KXQT","name":"Ada"}
0{"type":"command","text":"restore a"}
0+9
"#;

/// Scripts of clients' messages.
pub struct Messages;

impl Target for Messages {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let mut scripts = Vec::new();
        for info in GAMES.iter().map(|game| game.info()) {
            for (mode, clock) in
                info.modes.iter().flat_map(|it| [(it, "realtime"), (it, "lockstep")])
            {
                let mut options = json!({ "clock": clock });
                for option in info.options {
                    let value = if option.name == "mode" { mode.name } else { option.values[0] };
                    options[option.name] = value.into();
                }
                let seats = *mode.seats.start();
                if mode.bots && clock == "lockstep" {
                    options["bot1"] = info.bots[0].into();
                }
                let join = json!({"type": "join", "game": info.id, "pack": info.default_pack,
                    "name": "Ada", "seed": 1, "seats": seats, "options": options});
                let mut script = format!("{join}\n1{}\n", json!({"type": "join", "room": "KXQT"}));
                script += if seats > 1 { "0+181\n" } else { "0+1\n" };
                for (key, seq) in info.keys.iter().zip(1..) {
                    let edge =
                        json!({"type": "key", "key": key, "down": true, "seq": seq, "tick": seq});
                    script += &format!("0{edge}\n0+3\n");
                }
                scripts.push((script + OTHER_LINES).into_bytes());
            }
        }
        scripts
    }

    fn run(&self, input: &[u8]) -> bool {
        fuzzing::messages(input).is_some_and(|ticks| ticks > 0)
    }
}

/// Journals, whose lines are given their checksums.
pub struct Journals;

impl Target for Journals {
    fn seeds(&self) -> Vec<Vec<u8>> {
        let made = Messages.seeds().into_iter().filter_map(|script| fuzzing::journal_of(&script));
        let first = FIRST_JOURNAL.replace("corridor", "campaign").into_bytes();
        made.chain([first]).collect()
    }

    fn run(&self, input: &[u8]) -> bool {
        let mut file = input.to_vec();
        for line in file.split_mut(|byte| *byte == b'\n').skip(1) {
            if let Some((checksum, [b' ', rest @ ..])) = line.split_at_mut_checked(CHECKSUM_CHARS) {
                checksum.copy_from_slice(format!("{:08x}", crc32fast::hash(rest)).as_bytes());
            }
        }
        let folder = tempfile::tempdir().expect("there is no temporary folder");
        fuzzing::journal(folder.path(), &file).expect("the journal cannot be written") > 0
    }
}
