//! Reads a program's lines, one after another.

use std::{borrow::Cow, collections::BTreeSet, fmt, mem};

use labcade_shared::{
    Name,
    message::{PAUSE_KEY, RESTART_KEY},
};
use serde::Deserialize;

use crate::{
    Assets, Fault, Frame, GameLine, MAX_FRAME_BYTES, MAX_LINE_BYTES,
    assets::Catalog,
    fault::{excerpt, parse},
    fields::{Object, Word, did_you_mean},
    frame::WrittenFrame,
};

const TYPES: [&str; 4] = ["game", "frame", "asset", "error"];
/// The most unknown sprites that an author is told of.
const MAX_WARNINGS: usize = 32;

/// One line from a game program.
#[derive(Clone, Debug)]
pub enum Line {
    /// The program introduces its game, or a new version of it.
    Game(GameLine),
    /// The answer to a `start` or a `tick`.
    Frame(Frame),
    /// A picture or a sound, which the reader has kept.
    Asset,
    /// The program says that it has crashed.
    Error(Crash),
}

/// A program's own report of a crash. Its text is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Crash {
    /// What went wrong.
    #[serde(default)]
    pub message: String,
    /// The source file.
    pub file: Option<String>,
    /// The line in that file, from 1.
    pub line: Option<u32>,
}

impl fmt::Display for Crash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: {}", self.message),
            (Some(file), None) => write!(out, "{file}: {}", self.message),
            (None, _) => out.write_str(&self.message),
        }
    }
}

/// Parses and checks the lines of one program, and holds its assets.
#[derive(Default)]
pub struct Reader {
    game: Option<GameLine>,
    catalog: Catalog,
    /// The unknown sprites that the author has been told of.
    unknown_sprites: BTreeSet<Name>,
    /// The sprites of the `game` line's tiles, whose pictures may come as late as the first frame.
    unchecked_tiles: Vec<Name>,
    warnings: Vec<String>,
}

impl Reader {
    /// Reads one line, with or without its line break.
    ///
    /// # Errors
    /// Fails if the line breaks the protocol or a limit. The reader is then as it was before.
    pub fn read(&mut self, line: &str) -> Result<Line, Fault> {
        #[derive(Deserialize)]
        struct Tag {
            r#type: Word,
        }
        #[derive(Deserialize)]
        struct Asset<'a> {
            name: Word,
            #[serde(borrow)]
            data: Cow<'a, str>,
        }

        let line = line.trim_start_matches('\u{feff}').trim();
        // Nearly every line is a frame, so that is tried before the type is known.
        if line.len() <= MAX_FRAME_BYTES
            && let Ok(Object(frame)) = serde_json::from_str::<Object<WrittenFrame>>(line)
            && frame.r#type == "frame"
        {
            return self.frame(frame);
        }
        if line.len() > MAX_LINE_BYTES {
            return Err(too_long("line", line));
        }
        let Object(Tag { r#type }) = parse(line).map_err(|fault| {
            // A frame with `NaN` in it is not JSON, and only a frame's parser can name the field.
            let is_frame = line.len() <= MAX_FRAME_BYTES && line.contains("\"frame\"");
            is_frame.then(|| parse::<Object<WrittenFrame>>(line).err()).flatten().unwrap_or(fault)
        })?;
        match r#type.0.as_str() {
            "asset" => {
                let Asset { name, data } = parse(line)?;
                self.require_game()?;
                self.catalog.add(&name.0, &data).map(|()| Line::Asset)
            }
            kind if line.len() > MAX_FRAME_BYTES => Err(too_long(kind, line)),
            "frame" => self.frame(parse(line)?),
            "game" => Ok(Line::Game(self.begin(GameLine::parse(line)?))),
            "error" => {
                let Crash { message, file, line } = parse(line)?;
                let (message, file) = (excerpt(&message, 1_000), file.map(|it| excerpt(&it, 200)));
                Ok(Line::Error(Crash { message, file, line }))
            }
            other => {
                let hint = did_you_mean(other, TYPES);
                Err(Fault::new(
                    "type",
                    format!("{other:?} is not game, frame, asset or error{hint}"),
                ))
            }
        }
    }

    /// Returns the last `game` line.
    pub fn game(&self) -> Option<&GameLine> {
        self.game.as_ref()
    }

    /// Returns what the author should be told since the last call. None of it stops the game.
    pub fn take_warnings(&mut self) -> Vec<String> {
        mem::take(&mut self.warnings)
    }

    /// Returns the assets of the last `game` line, including those that are yet to come.
    pub fn assets(&self) -> Assets {
        self.catalog.assets.clone()
    }

    fn begin(&mut self, game: GameLine) -> GameLine {
        let reserved =
            game.keys.iter().filter(|key| [PAUSE_KEY, RESTART_KEY].contains(&key.as_str()));
        let warning = |key| format!("a room keeps the key {key:?} for itself, so rename yours");
        *self = Self {
            warnings: reserved.map(warning).collect(),
            unchecked_tiles: game.world.tile_sprites().collect(),
            game: Some(game.clone()),
            ..Self::default()
        };
        game
    }

    fn require_game(&self) -> Result<(), Fault> {
        let missing = || Fault::new("type", "a program's first line must be its \"game\" line");
        self.game.as_ref().map(drop).ok_or_else(missing)
    }

    fn frame(&mut self, written: WrittenFrame) -> Result<Line, Fault> {
        self.require_game()?;
        let mut frame = written.check(self.catalog.list())?;
        let changes = &mut *frame.0;
        let tiles = mem::take(&mut self.unchecked_tiles);
        for sprite in tiles.into_iter().chain(changes.world.tile_sprites()) {
            self.sprite_size(&sprite);
        }
        for listed in changes.entities.iter_mut().flatten() {
            let sprite = &listed.entity.look.sprite;
            if !sprite.is_empty() {
                listed.picture_size = self.sprite_size(sprite);
            } else if listed.is_bare() {
                listed.picture_size = self.catalog.sprite_size(&listed.entity.kind);
            }
        }
        Ok(Line::Frame(frame))
    }

    /// Returns a sprite's size, or warns the first time that it is found not to exist.
    fn sprite_size(&mut self, name: &Name) -> Option<[i32; 2]> {
        let size = self.catalog.sprite_size(name);
        let may_warn = size.is_none() && self.unknown_sprites.len() < MAX_WARNINGS;
        if may_warn && self.unknown_sprites.insert(name.clone()) {
            self.warnings.push(self.catalog.unknown_sprite(name));
        }
        size
    }
}

fn too_long(kind: &str, line: &str) -> Fault {
    let size = line.len().div_ceil(1 << 10);
    let limits = "a frame has at most 256 KiB, and an asset 8 MiB";
    Fault::new("", format!("the {kind} is too large, at {size} KiB; {limits}"))
}
