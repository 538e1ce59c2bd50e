//! The `load` command, which runs a load test and prints its report.

use std::{io::Write, time::Duration};

use clap::value_parser;
use labcade_game_api::game::Game;
use labcade_games::GAMES;
use labcade_shared::message::Join;

use super::{Failure, parse_game, play::parse_option, print_stderr};
use crate::load::{LoadTest, TargetServer};

/// Each user needs a local port, and one IP address has about this many.
const MAX_USERS: i64 = 60_000;

#[derive(clap::Args)]
#[command(after_help = "The server keeps these matches' results and replays, as it does any \
                        others. To keep them out of a class's, start it with a spare --data.")]
pub struct LoadArgs {
    /// The server, as HOST:PORT or http://HOST:PORT
    #[arg(value_name = "URL", value_parser = TargetServer::parse)]
    url: TargetServer,
    /// Matches at once, each with a simulated player in every seat
    #[arg(long, value_name = "N", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u32).range(1..=MAX_USERS))]
    rooms: u32,
    /// Spectators in all, dealt evenly among the rooms
    #[arg(long, value_name = "N", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u32).range(..=MAX_USERS))]
    spectators: u32,
    /// How long to measure, once everyone is in
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    seconds: u32,
    /// The game to play
    #[arg(long, value_name = "ID", default_value = GAMES[0].info().id, value_parser = parse_game)]
    game: &'static dyn Game,
    /// The pack to play [default: the game's first]
    #[arg(long, value_name = "NAME")]
    pack: Option<String>,
    /// An option of every match
    #[arg(long = "option", value_name = "K=V", value_parser = parse_option)]
    options: Vec<(String, String)>,
    /// The seed of every room's first match [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The lab code
    #[arg(long, value_name = "CODE")]
    code: Option<String>,
    /// Print the report as one line of JSON
    #[arg(long)]
    json: bool,
}

impl LoadArgs {
    pub(super) fn run(self, out: &mut impl Write) -> Result<(), Failure> {
        let join = Join {
            game: Some(self.game.info().id.into()),
            pack: self.pack,
            seed: self.seed,
            options: self.options.into_iter().collect(),
            code: self.code.or_else(|| self.url.lab_code.clone()),
            ..Join::default()
        };
        if join.options.get("clock").is_some_and(|clock| clock == "lockstep") {
            return Err(Failure::Usage("simulated players play in real time, not lockstep".into()));
        }
        let test = LoadTest {
            server: self.url,
            join,
            rooms: self.rooms,
            spectators: self.spectators,
            duration: Duration::from_secs(self.seconds.into()),
        };
        let announce = || print_stderr(&format!("measuring for {} s", self.seconds));
        let report = test.run(announce).map_err(Failure::Job)?;
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&report).unwrap_or_default())?;
        } else {
            write!(out, "{report}")?;
        }
        if report.holds { Ok(()) } else { Err(Failure::AlreadyReported) }
    }
}
