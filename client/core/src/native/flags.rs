//! Defines the command-line flags that the window and terminal clients share.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    rc::Rc,
};

use labcade_shared::{
    address::Link,
    message::MAX_NAME_CHARS,
    replay::{Replay, ReplayError},
};

use super::{FileStorage, Network};
use crate::{Address, AddressError, Client, Fighter, NewMatch, NoStorage, Storage, Target};

const MAX_FIGHTER_MIB: u64 = 1;
const MAX_REPLAY_MIB: u64 = 256;

#[derive(Clone, Debug, clap::Args)]
#[command(
    about = None,
    long_about = None,
    group = clap::ArgGroup::new("new").args(["game", "fighter"]).multiple(true),
    group = clap::ArgGroup::new("existing")
        .args(["room", "watch", "follow", "replay"])
        .conflicts_with_all(["new", "pack", "options", "seats", "seed", "share_keyboard", "quick"]),
)]
/// A client's flags, to be flattened into its parser.
pub struct Flags {
    /// The server: host:port, http(s)://... or ws(s)://..., or the lab's link with its code
    #[arg(long, env = "LABCADE_SERVER", value_name = "URL")]
    #[arg(default_value = "127.0.0.1:7878", value_parser = parse_server)]
    server: Server,
    /// The name to play under (remembered)
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
    /// The lab code (remembered for this server)
    #[arg(long, value_name = "LABCODE")]
    code: Option<String>,
    /// Your personal code from the roster (never remembered)
    #[arg(long, value_name = "CODE")]
    player: Option<String>,
    /// Start a match of this game; with no choice, the lobby shows
    #[arg(long, value_name = "ID")]
    game: Option<String>,
    /// The pack of levels to play
    #[arg(long, requires = "new")]
    pack: Option<String>,
    /// An option of the match, such as difficulty=hard or bots=1; may be repeated
    #[arg(long = "option", value_name = "K=V", requires = "new", value_parser = parse_option)]
    options: Vec<(String, String)>,
    /// The number of seats
    #[arg(long, value_name = "N", requires = "new")]
    seats: Option<u32>,
    /// The seed of the match's random numbers
    #[arg(long, value_name = "N", requires = "new")]
    seed: Option<u64>,
    /// Seat a second player on this keyboard
    #[arg(long, requires = "game", conflicts_with = "fighter")]
    share_keyboard: bool,
    /// Meet whoever is waiting for the same match, or else wait for someone
    #[arg(long, requires = "game", conflicts_with_all = ["fighter", "share_keyboard"])]
    quick: bool,
    /// Send in a .gal fighter and watch it meet a built-in one (--option bot1=NAME picks which)
    #[arg(long, value_name = "FILE")]
    fighter: Option<PathBuf>,
    /// Take a free seat in this room
    #[arg(long)]
    room: Option<String>,
    /// Watch this room
    #[arg(long, value_name = "ROOM")]
    watch: Option<String>,
    /// Watch whichever match this player is in
    #[arg(long, value_name = "NAME")]
    follow: Option<String>,
    /// Play a replay file
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

/// The value of `--server`: an address, and the same text as a link that may carry codes.
#[derive(Clone, Debug)]
struct Server {
    address: Address,
    link: Link,
}

/// Why a file that the flags name cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    /// The file cannot be read.
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, io::Error),
    /// The file is larger than this many MiB.
    #[error("{0} is over the limit of {1} MiB")]
    TooLarge(PathBuf, u64),
    /// The file is not a replay that can be played.
    #[error("{0}: {1}")]
    Replay(PathBuf, ReplayError),
}

impl Flags {
    /// Returns the client, with the user's saved settings, and what to show. No target means the
    /// lobby.
    ///
    /// # Errors
    /// Fails if a replay or fighter file cannot be used.
    pub fn launch(&self) -> Result<(Client, Option<Target>), LaunchError> {
        let target = self.target()?;
        let storage: Rc<dyn Storage> = match FileStorage::in_config_folder() {
            Some(file) => Rc::new(file),
            None => Rc::new(NoStorage),
        };
        let client = Client::new(self.server.address.clone(), Rc::new(Network::default()), storage);
        for (name, value) in self.server.link.fragment_pairs() {
            match &*name {
                "code" => client.set_lab_code(&value),
                "player" => client.set_player(&value),
                _ => {}
            }
        }
        if let Some(name) = &self.name {
            client.set_name(name);
        }
        if let Some(code) = &self.code {
            client.set_lab_code(code);
        }
        if let Some(code) = &self.player {
            client.set_player(code);
        }
        Ok((client, target))
    }

    /// Returns what the flags ask to show.
    ///
    /// # Errors
    /// Fails if a replay or fighter file cannot be used.
    pub fn target(&self) -> Result<Option<Target>, LaunchError> {
        if let Some(path) = &self.replay {
            let bytes = read(path, MAX_REPLAY_MIB)?;
            Replay::open(bytes.clone())
                .map_err(|error| LaunchError::Replay(path.clone(), error))?;
            return Ok(Some(Target::ReplayFile(bytes)));
        }
        if self.game.is_none() && self.fighter.is_none() {
            return Ok((self.room.clone().map(|room| Target::Join { room }))
                .or(self.watch.clone().map(|room| Target::Watch { room }))
                .or(self.follow.clone().map(|name| Target::Follow { name })));
        }
        let new = NewMatch {
            game: self.game.as_deref().unwrap_or_default().trim().to_lowercase(),
            pack: self.pack.clone(),
            options: self.options.iter().cloned().collect(),
            seats: self.seats,
            seed: self.seed,
            shared_keyboard: self.share_keyboard,
            fighter: self.fighter.as_deref().map(read_fighter).transpose()?,
        };
        Ok(Some(Target::Play(if self.quick { new.quick() } else { new })))
    }
}

fn parse_server(text: &str) -> Result<Server, AddressError> {
    Ok(Server { address: Address::parse(text)?, link: Link::parse(text)? })
}

fn parse_name(text: &str) -> Result<String, String> {
    if text.trim().chars().count() > MAX_NAME_CHARS {
        return Err(format!("a name has {MAX_NAME_CHARS} characters at most"));
    }
    Ok(text.into())
}

fn parse_option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

/// Reads a fighter, and names it after its file.
fn read_fighter(path: &Path) -> Result<Fighter, LaunchError> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = stem.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let name = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let name = if name.is_empty() { "fighter" } else { &name };
    let name = name.chars().take(MAX_NAME_CHARS).collect();
    Ok(Fighter { name, text: read(path, MAX_FIGHTER_MIB)? })
}

fn read(path: &Path, max_mib: u64) -> Result<Vec<u8>, LaunchError> {
    let mut bytes = Vec::new();
    let limit = max_mib << 20;
    let length = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if length.map_err(|error| LaunchError::Unreadable(path.into(), error))? as u64 > limit {
        return Err(LaunchError::TooLarge(path.into(), max_mib));
    }
    Ok(bytes)
}
